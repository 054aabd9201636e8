"""Read the clauses of a `Record` range."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from webquery.documents.option_checks import OPTION_NAMES, ROW_COUNTS, checked_option
from webquery.documents.options import ReadOptions
from webquery.errors import QueryError, Span, UsageError
from webquery.records.page_records import check
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.settings.fields import Settings
from webquery.sources import with_limits
from webquery.sql.syntax.arguments import Arguments
from webquery.sql.syntax.tokens import Cursor, Token

_COLUMN = "write name [TYPE] ['selector'] [OPTIONAL | REQUIRED]"


class RecordParser:
    """Parses MATCHES, COLUMNS, CONFORMS TO, EXPECT and WITH into a `RecordSpec`."""

    def __init__(
        self,
        cursor: Cursor,
        arguments: Arguments,
        settings: Settings,
        type_named: Callable[[str, Span], str],
    ) -> None:
        self._cursor = cursor
        self._arguments = arguments
        self._settings = settings
        self._type_named = type_named

    def parse(self) -> tuple[RecordSpec, str | None]:
        """Give the range's spec, and the schema that it names, which is not yet read."""
        cursor, settings = self._cursor, self._settings
        limits = with_limits(ReadOptions(), settings)
        clauses: dict[str, Any] = {}
        while True:
            keyword = cursor.peek()
            if cursor.take("MATCHES"):
                name, value = "matches", None if cursor.take("AUTO") else self._selector()
            elif cursor.take("COLUMNS"):
                name, value = "columns", self._columns()
            elif cursor.take("CONFORMS", "TO"):
                name, value = "schema", self._arguments.text(cursor, "a schema")
            elif cursor.take("EXPECT"):
                name, value = "expect", self._expectation()
            elif cursor.take("WITH", "("):
                name, value = "options", self._options(limits)
            else:
                schema = clauses.pop("schema", None)
                if "expect" in clauses and clauses["expect"] is None:
                    clauses["seeks_total"] = False
                clauses["auto"] = clauses.get("matches", "") is None
                return RecordSpec(**{"options": limits, **clauses}), schema
            if name in clauses:
                raise QueryError(
                    f"The range has {keyword.key} twice", remedy="keep one", span=keyword.span
                )
            clauses[name] = value

    def _checked(self, spec: RecordSpec, token: Token) -> None:
        """Check one part alone, so that an error points at that part."""
        try:
            check(spec, self._settings)
        except QueryError as error:
            error.span, error.text = token.span_of(error), None
            raise

    def _selector(self) -> Any:
        token = self._cursor.peek()
        selector = self._arguments.text(self._cursor, "a selector")
        self._checked(RecordSpec(matches=selector), token)
        return selector

    def _expectation(self) -> Any:
        token = self._cursor.peek()
        if self._cursor.take("NULL"):
            return None
        if token.kind == "parameter" and self._arguments.value(token) is None:
            self._cursor.next()
            return None
        if token.kind not in ("number", "parameter"):
            return self._selector()
        text = str(self._arguments.value(token)) if token.kind == "parameter" else token.text
        if not text.isdecimal() or len(text) > 18:
            return self._selector()
        self._cursor.next()
        return int(text)

    def _columns(self) -> Any:
        cursor = self._cursor
        cursor.expect("(", remedy="write COLUMNS (name 'selector', ...)")
        columns: dict[str, ColumnSpec] = {}
        while not (columns and cursor.take(")")):
            name = cursor.name("a column's name", _COLUMN)
            if name.value.lower() in columns:
                raise QueryError(
                    f"Two columns are named {name.value}",
                    remedy="rename one",
                    span=name.span,
                    code="duplicate-column",
                )
            columns[name.value.lower()] = self._column(name)
            if not cursor.sees(")"):
                cursor.expect(",", remedy=_COLUMN)
        return tuple(columns.values())

    def _column(self, name: Token) -> ColumnSpec:
        cursor = self._cursor
        column, error_token = ColumnSpec(name=name.value), name
        if cursor.peek().kind == "word" and cursor.peek().key not in ("OPTIONAL", "REQUIRED"):
            mark = cursor.at
            tokens = cursor.until(",", "OPTIONAL", "REQUIRED")
            if tokens[-1].kind in ("string", "quoted", "parameter"):
                tokens.pop()
            cursor.at = mark + len(tokens)
            span = Span(tokens[0].start, tokens[-1].span.end)
            column = replace(column, type=self._type_named(" ".join(t.text for t in tokens), span))
        if cursor.peek().kind in ("string", "quoted", "parameter"):
            error_token = cursor.peek()
            column = replace(column, selector=self._arguments.text(cursor, "a selector"))
        presences: tuple[Literal["optional", "required"], ...] = ("optional", "required")
        for presence in presences:
            if cursor.take(presence.upper()):
                column = replace(column, presence=presence)
                break
        self._checked(RecordSpec(columns=(column,)), error_token)
        return column

    def _options(self, options: ReadOptions) -> Any:
        cursor, remedy = self._cursor, f"write WITH (name = value) for {', '.join(OPTION_NAMES)}"
        while not cursor.take(")"):
            name = cursor.peek().key.lower()
            if name not in OPTION_NAMES:
                cursor.fail("a reading option", remedy)
            cursor.next()
            cursor.take("=")
            options = replace(options, **{name: self._option(name)})
            if not cursor.sees(")"):
                cursor.expect(",", remedy=remedy)
        return options

    def _option(self, name: str) -> Any:
        token = self._cursor.next()
        value = self._arguments.value(token) if token.kind == "parameter" else token.value
        if name == "sheet" and token.kind == "number" and token.text.isdecimal():
            value = int(token.text[:9])
        if name in ROW_COUNTS:
            text = {"TRUE": "1", "FALSE": "0"}.get(str(value).upper(), str(value))
            value = int(text) if text.isdecimal() and len(text) < 10 else value
        try:
            return checked_option(name, value)
        except UsageError as error:
            raise QueryError(
                error.cause,
                remedy=error.remedy,
                span=token.span,
                code=error.code,
                setting=error.setting,
            ) from None
