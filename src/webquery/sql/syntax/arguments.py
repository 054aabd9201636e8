"""The parameters of a query."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from webquery.errors import QueryError, UsageError
from webquery.sql.syntax.spelling import closest, did_you_mean
from webquery.sql.syntax.tokens import Cursor, Token

Parameters = Mapping[str, Any] | Sequence[Any] | None


class Arguments:
    """A query's parameter values, by name in lower case. Those of a list are named 1, 2, ..."""

    def __init__(self, parameters: Parameters) -> None:
        if isinstance(parameters, Mapping):
            self.values = {str(name).lower(): value for name, value in parameters.items()}
        elif isinstance(parameters, list | tuple | None):
            self.values = {str(n): value for n, value in enumerate(parameters or (), 1)}
        else:
            raise UsageError(
                f"The parameters are a {type(parameters).__name__}",
                remedy="give a dict for $name, or a list for $1 and ?",
            )
        for name, value in self.values.items():
            if isinstance(value, os.PathLike):
                self.values[name] = os.fspath(value)
            elif _holds_huge_integer(value):
                raise QueryError(
                    f"The parameter ${name} holds an integer of more than 128 bits",
                    remedy="give it as text, and cast it with ::BIGNUM",
                    code="bad-value",
                )

    def value(self, token: Token, name: str | None = None) -> Any:
        name = name or token.text[1:]
        if name.lower() not in self.values:
            meant = [] if name.isdecimal() else [f"${n}" for n in closest(name, self.values)]
            remedy = (
                f"give it one: --param {name}=VALUE, or {{{name!r}: ...}} in Python "
                'and as "params" at /sql'
            )
            raise QueryError(
                f"The parameter ${name} has no value",
                remedy=did_you_mean(meant, f"or {remedy}") if meant else remedy,
                span=token.span,
                code="missing-parameter",
            )
        return self.values[name.lower()]

    def text(self, cursor: Cursor, what: str) -> str:
        """Read a string or a parameter that holds one."""
        token = cursor.peek()
        if token.kind in ("string", "quoted"):
            return cursor.next().value
        if token.kind != "parameter":
            cursor.fail(what, "write it as a 'string' or a $parameter")
        value = self.value(cursor.next())
        if not isinstance(value, str):
            raise QueryError(
                f"{token.text} is not text", remedy=f"give {what} as a string", span=token.span
            )
        return value


def _holds_huge_integer(parameter: object) -> bool:
    waiting, seen = [parameter], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, int) and value.bit_length() > 128:
            return True
        if isinstance(value, list | tuple | dict) and id(value) not in seen:
            seen.add(id(value))
            waiting += [*value, *value.values()] if isinstance(value, dict) else value
    return False
