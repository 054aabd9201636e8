"""Find where in a query a selector stands, whose error knows only the selector's own text."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from webquery.errors import QueryError
from webquery.sql.syntax.tokens import Token

_BEFORE_SELECTOR = ("MATCHES", "EXPECT", "WITHIN")


def move_into_query(error: QueryError, tokens: list[Token], parameters: Mapping[str, Any]) -> None:
    """Make the error point into the query. If the selector is not there, it points nowhere."""

    def value(token: Token) -> str:
        given = parameters.get(token.text[1:].lower()) if token.kind == "parameter" else token.value
        return given if isinstance(given, str) else ""

    selector = error.text or ""
    holders = [
        ((value(token) != selector, before.key not in _BEFORE_SELECTOR), token)
        for before, token in pairwise(tokens)
        if token.kind in ("string", "quoted", "parameter") and selector in value(token)
    ]
    error.span = min(holders, key=lambda each: each[0])[1].span_of(error) if holders else None
    error.text = None
