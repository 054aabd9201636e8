"""The token pass: turn a query into text that DuckDB parses, and remember where each part stood.

A range becomes a call of `RANGE_FUNCTION` that holds its number and its SQL expressions.
"""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from webquery.errors import QueryError, Span
from webquery.settings.fields import Settings
from webquery.sql.syntax.arguments import Arguments
from webquery.sql.syntax.paths import PathParser
from webquery.sql.syntax.ranges import RANGE_KINDS, Range
from webquery.sql.syntax.requests import RequestParser, sees_request
from webquery.sql.syntax.tokens import Cursor, Token, tokenize
from webquery.sql_quoting import quote_string

RANGE_FUNCTION = "__wq_range"

# Words after which an operand begins, and words that can follow an alias.
_BEFORE_OPERAND = frozenset(
    """SELECT DISTINCT ALL WHERE AND OR NOT ON CASE WHEN THEN ELSE BY HAVING QUALIFY AS FROM
    JOIN BETWEEN IN IS LIKE ILIKE LIMIT OFFSET WITH RECURSIVE""".split()
)
_AFTER_ALIAS = frozenset(
    """, ) ; FROM WHERE GROUP ORDER LIMIT UNION EXCEPT INTERSECT JOIN ON USING HAVING QUALIFY
    WINDOW OFFSET INNER CROSS FULL NATURAL""".split()
)


@dataclass(slots=True)
class Sql:
    """Rewritten SQL text, with the span of the user's text that each piece came from."""

    pieces: list[str] = field(default_factory=list)
    _offsets: list[int] = field(default_factory=lambda: [0])
    _spans: list[Span] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def write(self, text: str, span: Span) -> None:
        self.pieces.append(text)
        self._spans.append(span)
        self._offsets.append(self._offsets[-1] + len(text.encode()))

    def span_of(self, offset: int, length: int) -> Span:
        """Map a stretch of the rewritten text, in bytes as DuckDB counts, to the user's text."""
        first, last = (
            self._spans[min(bisect_right(self._offsets, at), len(self._spans)) - 1]
            for at in (offset, offset + max(length, 1) - 1)
        )
        return Span(first.start, max(first.end, last.end))


@dataclass(slots=True)
class Statement:
    """A user's query and its DEFINE LINK statements, rewritten for DuckDB's parser."""

    query: Sql = field(default_factory=Sql)
    links: dict[str, Sql] = field(default_factory=dict)
    """For each DEFINE LINK, `SELECT` and its predicate."""
    ranges: list[Range] = field(default_factory=list)
    contains: set[int] = field(default_factory=set)
    """Where a CONTAINS began. It is written as ILIKE to get that operator's precedence."""
    explain: Literal["plan", "analyze"] | None = None


class TokenPass:
    """Rewrites the tokens of one query into a `Statement`."""

    def __init__(
        self, arguments: Arguments, settings: Settings, type_named: Callable[[str, Span], str]
    ) -> None:
        self._arguments = arguments
        self._settings = settings
        self._type_named = type_named
        self._statement = Statement()
        self._question_marks = 0
        self._words: frozenset[str] = frozenset()

    def run(self, text: str) -> Statement:
        cursor = Cursor(tokenize(text, self._settings.max_nesting))
        self._words = frozenset(token.value.lower() for token in cursor.tokens if token.is_name)
        self._explain(cursor)
        while cursor.take("DEFINE"):
            self._define(cursor)
        self._explain(cursor)
        query = cursor.until(";")
        if not query:
            cursor.fail("a query", "write SELECT d.url FROM Document d SUCH THAT 'URL' ->* d")
        while cursor.take(";"):
            pass
        if cursor.peek().kind != "end":
            cursor.fail("the end", "run one SELECT at a time, after any DEFINE LINK statements")
        self._rewrite(query, self._statement.query)
        return self._statement

    def _explain(self, cursor: Cursor) -> None:
        if cursor.take("EXPLAIN"):
            analyze = cursor.take("ANALYZE") or cursor.take("ANALYSE")
            self._statement.explain = "analyze" if analyze else "plan"

    def _define(self, cursor: Cursor) -> None:
        remedy = "write DEFINE LINK [name] AS predicate; with the semicolon"
        cursor.expect("LINK", "[", remedy=remedy)
        name = cursor.name("the link type's name", remedy)
        cursor.expect("]", "AS", remedy=remedy)
        predicate = cursor.until(";", "SELECT", "DEFINE")
        if not predicate:
            cursor.fail("a predicate", remedy)
        cursor.expect(";", remedy=remedy)
        if name.value.lower() in self._statement.links:
            raise QueryError(f"[{name.value}] is defined twice", remedy="keep one", span=name.span)
        sql = Sql()
        sql.write("SELECT (", name.span)
        self._rewrite(predicate, sql)
        sql.write(")", predicate[-1].span)
        self._statement.links[name.value.lower()] = sql

    def _rewrite(self, tokens: list[Token], sql: Sql) -> None:
        cursor = Cursor(tokens)
        while (token := cursor.peek()).kind != "end":
            if cursor.at and cursor.peek(-1).span.end < token.start:
                sql.write(" ", token.span)
            if _sees_range(cursor):
                self._range(cursor, sql)
            elif _sees_contains(cursor):
                self._contains(cursor, sql)
            elif token.kind == "parameter":
                self._arguments.value(cursor.next())
                sql.write(token.text.lower(), token.span)
            elif cursor.take("?"):
                self._question_marks += 1
                self._arguments.value(token, str(self._question_marks))
                sql.write(f"${self._question_marks} ", token.span)
            elif cursor.sees(",", "WHERE"):
                sql.write(" ", cursor.next().span)
            else:
                sql.write(cursor.next().text, token.span)

    def _contains(self, cursor: Cursor, sql: Sql) -> None:
        first = cursor.peek(-1) if cursor.peek(-1).key == "NOT" else cursor.peek()
        self._statement.contains.add(first.start)
        sql.write("ILIKE ", cursor.next().span)
        if cursor.peek().kind == "quoted" and cursor.peek(1).key != ".":
            sql.write(_as_string(cursor.peek()).text, cursor.next().span)

    def _range(self, cursor: Cursor, sql: Sql) -> None:
        needs_on = cursor.peek(-1).key == "JOIN" and not any(
            cursor.peek(back).key in ("CROSS", "NATURAL", "POSITIONAL") for back in (-2, -3, -4)
        )
        first = cursor.next()
        cursor.take("AS")
        variable = cursor.next()
        cursor.take("SUCH", "THAT")
        kind = RANGE_KINDS[first.key]
        range_ = Range(kind=kind, variable=variable.value, span=first.span, start="index")
        number = len(self._statement.ranges)
        self._statement.ranges.append(range_)
        read = self._document if kind == "Document" else self._based
        range_, expressions = read(cursor, range_)
        span = Span(first.start, cursor.peek(-1).span.end)
        self._statement.ranges[number] = replace(range_, span=span)
        sql.write(f"{RANGE_FUNCTION}({number}", span)
        for expression in expressions:
            sql.write(", (", expression[0].span)
            self._rewrite(expression, sql)
            sql.write(")", expression[-1].span)
        sql.write(f") AS {variable.text} ", span)
        if needs_on and cursor.peek().key not in ("ON", "USING"):
            sql.write("ON true ", span)  # The range's start is condition enough.

    def _document(self, cursor: Cursor, range_: Range) -> tuple[Range, list[list[Token]]]:
        name = range_.variable
        if cursor.peek(1).key in ("MENTIONS", "CONFORMS"):
            self._variable(cursor, name, f"write {name} {cursor.peek(1).key} ...")
            if cursor.take("MENTIONS"):
                return replace(range_, mentions=self._arguments.text(cursor, "the words")), []
            cursor.expect("CONFORMS", "TO", remedy=f"write {name} CONFORMS TO 'schema'")
            return replace(range_, schema=self._arguments.text(cursor, "a schema")), []
        range_, start = self._start(cursor, range_)
        parser = PathParser(cursor, self._arguments, self._statement.links, self._settings)
        range_ = replace(range_, path=parser.parse())
        self._variable(cursor, name, f"end the path with the range's own variable, {name}")
        return range_, [start, *parser.values]

    def _based(self, cursor: Cursor, range_: Range) -> tuple[Range, list[list[Token]]]:
        if cursor.peek(1).key == ".":
            self._variable(cursor, range_.variable, f"write {range_.variable}.base = start")
            cursor.next()
        remedy = f"write {range_.kind} {range_.variable} SUCH THAT base = 'URL'"
        cursor.expect("BASE", "=", remedy=remedy)
        range_, start = self._start(cursor, range_)
        if cursor.peek().key in ("(", "|", "+", "-", ":", "[", "="):
            cursor.fail(
                "the end of the start",
                "put a computed start in parentheses; only a Document range takes a path",
            )
        if range_.kind == "Record":
            from webquery.sql.syntax.records import RecordParser

            parser = RecordParser(cursor, self._arguments, self._settings, self._type_named)
            spec, schema = parser.parse()
            if spec.columns is None:
                spec = replace(spec, named=self._words)
            range_ = replace(range_, record=spec, schema=schema)
        return range_, [start]

    def _start(self, cursor: Cursor, range_: Range) -> tuple[Range, list[Token]]:
        mark, token = cursor.at, cursor.peek()
        if token.kind == "quoted" and cursor.peek(1).key != ".":
            return replace(range_, start="given"), [_as_string(cursor.next())]
        if token.kind in ("string", "parameter") or token.key == "?":
            return replace(range_, start="given"), [cursor.next()]
        if sees_request(cursor) or (cursor.sees("(") and sees_request(cursor, 1)):
            is_enclosed = cursor.take("(")
            call, expression = RequestParser(cursor, self._arguments).parse()
            if is_enclosed:
                cursor.expect(")", remedy="a request is a whole start; compute its arguments")
            return replace(range_, start="computed", request=call), expression
        if cursor.take("("):
            if not cursor.until():
                cursor.fail("an expression", "put the URL to start from in the parentheses")
            cursor.next()
        else:
            remedy = "start from a 'string', a $parameter, a column, an (expression) or request()"
            cursor.name("where to start", remedy)
            while cursor.take("."):
                cursor.name("a column", remedy)
        return replace(range_, start="computed"), cursor.tokens[mark : cursor.at]

    def _variable(self, cursor: Cursor, name: str, remedy: str) -> None:
        if not cursor.peek().is_name or cursor.peek().value.lower() != name.lower():
            cursor.fail(name, remedy)
        cursor.next()


def _as_string(token: Token) -> Token:
    return Token("string", quote_string(token.value), token.start)


def _sees_range(cursor: Cursor) -> bool:
    if cursor.peek().key not in RANGE_KINDS:
        return False
    at = 2 if cursor.peek(1).key == "AS" else 1
    such_that = (cursor.peek(at + 1).key, cursor.peek(at + 2).key) == ("SUCH", "THAT")
    return such_that and cursor.peek(at).is_name


def _sees_contains(cursor: Cursor) -> bool:
    """Tell the operator from DuckDB's contains() and from a column or alias of that name."""
    if not cursor.sees("CONTAINS"):
        return False
    if cursor.peek(2).key in ("JOIN", "OUTER") and cursor.peek(1).key in ("LEFT", "RIGHT"):
        return False
    if cursor.peek(1).key == "(":
        inside = Cursor(cursor.tokens)
        inside.at = cursor.at + 2
        inside.until(",", "SELECT", "FROM", "WITH")
        if inside.sees(","):
            return False
    back = -2 if cursor.peek(-1).key == "NOT" else -1
    before, after = cursor.peek(back), cursor.peek(1)
    if before.kind in ("symbol", "end"):
        follows_operand = before.key in (")", "]", "}", "?")
    else:
        follows_operand = before.key not in _BEFORE_OPERAND or cursor.peek(back - 1).key == "."
    return follows_operand and after.kind != "end" and after.key not in _AFTER_ALIAS
