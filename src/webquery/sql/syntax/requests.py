"""Read `request(...)` and `graphql(...)`, the starts that say more than a URL."""

import json
from dataclasses import dataclass
from typing import Any

from webquery.errors import QueryError, Span
from webquery.sql.syntax.arguments import Arguments
from webquery.sql.syntax.tokens import Cursor, Token
from webquery.sql_quoting import quote_string

BODY_MACRO = "__wq_body"
"""It gives a body as Base64, since JSON has no bytes."""
_STEP_WORDS = ("SUBMIT", "CHOOSE", "NEXT", "GO")

# For each function, the arguments that it needs, and those that it takes by name.
_SIGNATURES = {
    "REQUEST": (("url",), ("method", "params", "json", "form", "body", "headers", "repeatable")),
    "GRAPHQL": (("url", "query"), ("variables", "headers")),
}
REQUEST_WORDS = (
    *map(str.lower, _SIGNATURES),
    *(name for needed, optional in _SIGNATURES.values() for name in (*needed, *optional)),
)
"""The names of the two functions and of their arguments."""
_BODIES = ("json", "form", "body")


@dataclass(frozen=True, slots=True)
class RequestCall:
    """A `request()` or `graphql()` in a query. Its range's start is a JSON object of arguments."""

    spans: tuple[tuple[str, Span], ...]
    """Where each argument stands."""
    has_fixed_url: bool
    """Whether the URL is made of strings and parameters alone."""

    def error(self, argument: str, cause: str, remedy: str) -> QueryError:
        span = dict(self.spans).get(argument)
        return QueryError(cause, remedy=remedy, span=span, code="bad-argument")


def sees_request(cursor: Cursor, ahead: int = 0) -> bool:
    """Tell a call from a column of that name before a path in parentheses."""
    if cursor.peek(ahead).key not in _SIGNATURES or cursor.peek(ahead + 1).key != "(":
        return False
    at = ahead + 1
    while cursor.peek(at).key == "(":
        at += 1
    return cursor.peek(at).key not in ("=", "#", "-", "[") and not sees_step_word(cursor, at)


def sees_step_word(cursor: Cursor, at: int = 0) -> bool:
    """Tell whether a step such as `SUBMIT(` or `SUBMIT ALL(` begins so many tokens ahead."""
    keys = [cursor.peek(at + ahead).key for ahead in range(3)]
    return (keys[0] in _STEP_WORDS and keys[1] == "(") or keys == ["SUBMIT", "ALL", "("]


class RequestParser:
    """Parses one call into the SQL expression that gives its arguments."""

    def __init__(self, cursor: Cursor, arguments: Arguments) -> None:
        self._cursor = cursor
        self._arguments = arguments
        self._function = cursor.peek()
        self._needed, self._optional = _SIGNATURES[self._function.key]

    def parse(self) -> tuple[RequestCall, list[Token]]:
        given = self._read_arguments()
        spans = {name: Span(value[0].start, value[-1].span.end) for name, value in given.items()}
        call = RequestCall(tuple(spans.items()), _is_fixed(given["url"]))
        if len(bodies := [name for name in given if name in _BODIES]) > 1:
            cause = f"A request has one body, and this has both {bodies[0]} and {bodies[1]}"
            raise call.error(bodies[1], cause, "keep one of them")
        for name, value in given.items():
            if len(value) == 1 and name != "body":
                self._check(call, name, value[0])
        at = self._function
        members = [
            [*_ours(f"'{name}',", at), *self._argument(name, value)]
            for name, value in given.items()
        ]
        return call, [*_call("json_object", members, at), *_ours("::VARCHAR", at)]

    def _read_arguments(self) -> dict[str, list[Token]]:
        cursor, function = self._cursor, self._function.text.lower()
        named = [f"{name} := ..." for name in self._optional]
        usage = f"write {function}({', '.join([*self._needed, *named])})"
        cursor.at += 2
        given: dict[str, list[Token]] = {}
        while not cursor.sees(")"):
            first = cursor.peek()
            if first.is_name and cursor.peek(1).key + cursor.peek(2).key in (":=", "=>"):
                name, cursor.at = first.value.lower(), cursor.at + 3
            else:
                name = next((each for each in self._needed if each not in given), "")
            if name in given or name not in (*self._needed, *self._optional):
                cause = f"has no argument {name}" if name else "takes this argument only by name"
                raise QueryError(
                    f"{function}() {f'has {name} twice' if name in given else cause}",
                    remedy=usage,
                    span=first.span,
                    code="bad-argument",
                )
            given[name] = cursor.until(",") or cursor.fail("a value", usage)
            if not cursor.take(","):
                break
        if missing := [name for name in self._needed if name not in given]:
            span = Span(self._function.start, cursor.peek().span.end)
            cause = f"{function}() needs its {missing[0]}"
            raise QueryError(cause, remedy=usage, span=span, code="bad-argument")
        cursor.expect(")", remedy=usage)
        return given

    def _check(self, call: RequestCall, name: str, token: Token) -> None:
        """Refuse a wrong string or parameter now, before anything is sent."""
        from webquery.navigation.api.arguments import BadArgument, checked

        value: Any = token.value if token.kind == "string" else None
        if token.kind == "parameter":
            value = json.loads(self._json_text(token))
        try:
            checked(name, value)
        except BadArgument as bad:
            raise call.error(name, bad.cause, bad.remedy) from None

    def _argument(self, name: str, tokens: list[Token]) -> list[Token]:
        if name == "body":
            return _call(BODY_MACRO, [tokens], tokens[0])
        return self._json(tokens)

    def _json(self, tokens: list[Token]) -> list[Token]:
        """Write a value so that it becomes JSON as it stands.

        As a SQL list, `[{'a': 1}, {'b': 2}]` would gain nulls, and `[1, 'a']` would not bind.
        """
        first = tokens[0]
        if len(tokens) == 1 and first.kind == "parameter":
            if isinstance(self._arguments.value(first), dict | list | tuple):
                return _ours(f"{quote_string(self._json_text(first))}::JSON", first)
        elif (items := _literal_items(tokens)) is not None:
            if first.key == "[":
                return _call("json_array", [self._json(item) for item in items], first)
            members = [
                [*_ours(f"{quote_string(item[0].value)},", item[0]), *self._json(item[2:])]
                for item in items
            ]
            return _call("json_object", members, first)
        return [*_ours("(", first), *tokens, *_ours(")", tokens[-1])]

    def _json_text(self, parameter: Token) -> str:
        try:
            return json.dumps(self._arguments.value(parameter), default=str, allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            raise QueryError(
                f"{parameter.text} has no form as JSON",
                remedy="give it text, numbers, lists and dicts with text for keys",
                span=parameter.span,
                code="bad-argument",
            ) from None


def _literal_items(tokens: list[Token]) -> list[list[Token]] | None:
    """Split `[a, b]` or `{'k': v}`, if the tokens are that and no more."""
    cursor, items = Cursor(tokens), []
    if (opening := cursor.next().key) not in ("[", "{"):
        return None
    while item := cursor.until(",", "FOR"):
        items.append(item)
        cursor.take(",")
    if cursor.at != len(tokens) - 1:
        return None
    is_sound = opening == "[" or all(len(item) > 2 and item[1].key == ":" for item in items)
    return items if is_sound else None


def _is_fixed(tokens: list[Token]) -> bool:
    """Whether an expression names no column: each of its words begins a call or is a type."""
    keys = ["", *(token.key for token in tokens), ""]
    return {"SELECT", "FROM", "DOC"}.isdisjoint(keys) and all(
        token.kind == "word"
        and (keys[at + 2] == "(" or keys[max(at - 1, 0) : at + 1] == [":", ":"])
        for at, token in enumerate(tokens)
        if token.is_name
    )


def _call(function: str, arguments: list[list[Token]], at: Token) -> list[Token]:
    listed = [token for each in arguments for token in (*_ours(",", at), *each)][1:]
    return [*_ours(f"{function}(", at), *listed, *_ours(")", at)]


def _ours(sql: str, at: Token) -> list[Token]:
    """Give SQL of our own as one token, which errors place at `at`."""
    return [Token("inserted", sql, at.start)]
