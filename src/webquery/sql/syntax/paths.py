"""Read a path regular expression."""

from collections.abc import Collection

from webquery.errors import QueryError, Span
from webquery.navigation import paths
from webquery.navigation.paths import Path
from webquery.settings.fields import Settings
from webquery.sql.syntax.arguments import Arguments
from webquery.sql.syntax.requests import sees_step_word
from webquery.sql.syntax.spelling import closest, did_you_mean
from webquery.sql.syntax.tokens import Cursor, Token

MAX_PATH_SIZE = 1000

_STEPS = "the steps are =, #>, ->, =>, [name], SUBMIT(...), CHOOSE(...), NEXT(...) and GO(...)"
_NEXT = "write NEXT(cursor = 'selector'), NEXT(page += 1), or [next] to have it found"
_SUBMIT = "write SUBMIT(Caption = value, ...), SUBMIT('words') or SUBMIT()"
_ARROWS = {
    "#": paths.LinkStep("fragment"),
    "-": paths.LinkStep("local"),
    "=": paths.LinkStep("global"),
}
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


class PathParser:
    """Parses the path of a Document range, such as `(-> | #>)* [next]`."""

    def __init__(
        self, cursor: Cursor, arguments: Arguments, defined: Collection[str], settings: Settings
    ) -> None:
        self.values: list[list[Token]] = []
        """The SQL expressions of the form steps and of GO, by slot."""
        self._cursor = cursor
        self._arguments = arguments
        self._defined = defined
        self._settings = settings

    def parse(self) -> Path:
        first = self._cursor.peek()
        return self._bounded(self._choice(), first)

    def _bounded(self, path: Path, first: Token) -> Path:
        if paths.unrolled_size(path) > MAX_PATH_SIZE:
            raise QueryError(
                f"Written out, this path has more than {MAX_PATH_SIZE} steps",
                remedy="use * for any number of steps, and --max-pages or LIMIT to bound it",
                span=Span(first.start, self._cursor.peek(-1).span.end),
                code="path-too-long",
            )
        return path

    def _choice(self) -> Path:
        parts = [self._sequence()]
        while self._cursor.take("|"):
            parts.append(self._sequence())
        return parts[0] if len(parts) == 1 else paths.Alternation(tuple(parts))

    def _sequence(self) -> Path:
        parts = [self._repeated()]
        while self._sees_step():
            parts.append(self._repeated())
        return parts[0] if len(parts) == 1 else paths.Sequence(tuple(parts))

    def _sees_step(self) -> bool:
        cursor = self._cursor
        return sees_step_word(cursor) or cursor.peek().key in ("=", "#", "-", "[", "(")

    def _repeated(self) -> Path:
        cursor = self._cursor
        path = self._step()
        if cursor.peek().key in _REPEATS:
            path = paths.Repeat(path, *_REPEATS[cursor.next().key])
        elif cursor.sees("{"):
            path = paths.Repeat(path, *self._bounds())
        if cursor.peek().key in (*_REPEATS, "{"):
            cursor.fail("a step or the variable", "to repeat a repetition, put it in parentheses")
        return path

    def _bounds(self) -> tuple[int, int | None]:
        cursor, remedy = self._cursor, "write {3}, {0,3} or {2,}, the smaller number first"
        opening = cursor.next()
        least = most = self._count()
        if cursor.take(","):
            least, most = least or 0, self._count()
        cursor.expect("}", remedy=remedy)
        if least is None or (most is not None and most < least):
            span = Span(opening.start, cursor.peek(-1).span.end)
            raise QueryError("These bounds allow no number of steps", remedy=remedy, span=span)
        return least, most

    def _count(self) -> int | None:
        token = self._cursor.peek()
        text = str(self._arguments.value(token)) if token.kind == "parameter" else token.text
        if not text.isdecimal() or len(text) > 9:
            return None
        self._cursor.next()
        return int(text)

    def _step(self) -> Path:
        cursor = self._cursor
        for first_character, link in _ARROWS.items():
            if cursor.take(first_character, ">"):
                return link
        if cursor.take("="):
            return paths.STAY
        if cursor.take("("):
            path = self._choice()
            cursor.expect(")", remedy=_STEPS)
            return path
        if cursor.take("["):
            return self._named()
        if cursor.take("SUBMIT", "("):
            fillings = self._fillings()
            return paths.Submit(fillings, self._area(_SUBMIT))
        if cursor.take("SUBMIT", "ALL", "("):
            fillings = self._fillings()
            return paths.Submit(fillings, self._area(_SUBMIT), splits=True)
        if cursor.take("CHOOSE", "("):
            return paths.Choose(self._value(","), self._area("CHOOSE takes one value"))
        if cursor.take("NEXT", "("):
            return paths.NextStep(self._assignments())
        if cursor.take("GO", "("):
            if cursor.sees(")"):
                cursor.fail("a URL", "write GO('/path')")
            step = paths.Go(self._value(","))
            cursor.expect(")", remedy="GO takes one URL")
            return step
        return cursor.fail("a step", _STEPS + "; put a computed start in parentheses")

    def _named(self) -> Path:
        token = self._cursor.name("the name of a link type", "write [next] or [name]")
        self._cursor.expect("]", remedy="a link type has a name of one word")
        name = token.value.lower()
        if name in self._defined:
            return paths.DefinedLink(name)
        if name == "next":
            return paths.NextStep()
        meant = [f"[{each}]" for each in closest(name, ["next", *self._defined])]
        remedy = f"put DEFINE LINK [{token.value}] AS label CONTAINS '...'; before the query"
        raise QueryError(
            f"There is no link type [{token.value}]",
            remedy=did_you_mean(meant) or remedy,
            span=token.span,
            code="unknown-link",
        )

    def _assignments(self) -> tuple[paths.Assignment, ...]:
        assignments: dict[str, paths.Assignment] = {}
        while not assignments or self._cursor.take(","):
            first = self._cursor.peek()
            assignment = self._assignment()
            if assignments.setdefault(assignment.name, assignment) is not assignment:
                cause = f"NEXT sets {assignment.name} twice"
                raise QueryError(cause, remedy="keep one", span=first.span, code="syntax")
        self._cursor.expect(")", remedy=_NEXT)
        return tuple(assignments.values())

    def _assignment(self) -> paths.Assignment:
        from webquery.selectors.selector import compile_selector

        cursor, remedy = self._cursor, f'{_NEXT}; put a name such as "$skip" in double quotes'
        name = cursor.name("a parameter's name", remedy).value
        while cursor.take("."):
            name += "." + cursor.name("a member's name", remedy).value
        if cursor.take("+", "="):
            token = cursor.peek()
            if not (increment := self._count()):
                cause = "NEXT counts on by a whole number from 1"
                raise QueryError(cause, remedy=_NEXT, span=token.span, code="syntax")
            return paths.Assignment(name, increment=increment)
        cursor.expect("=", remedy=remedy)
        token = cursor.peek()
        selector = self._arguments.text(cursor, "a selector")
        try:
            compile_selector(selector, settings=self._settings)
        except QueryError as error:
            error.span, error.text = token.span_of(error), None
            error.remedy = error.remedy or "try it with `webquery select`"
            raise
        return paths.Assignment(name, selector)

    def _area(self, remedy: str) -> str | None:
        self._cursor.expect(")", remedy=remedy)
        if self._cursor.sees("WITHIN") and self._cursor.peek(1).kind in ("string", "parameter"):
            self._cursor.next()
            return self._arguments.text(self._cursor, "a selector")
        return None

    def _fillings(self) -> tuple[paths.Filling, ...]:
        if self._cursor.sees(")"):
            return ()
        fillings = [self._filling()]
        while self._cursor.take(","):
            fillings.append(self._filling())
        return tuple(fillings)

    def _filling(self) -> paths.Filling:
        cursor = self._cursor
        mark = cursor.at
        if cursor.peek().is_name:
            caption = cursor.next().value
            if operator := self._operator():
                return paths.Filling(caption, operator, self._operands(operator))
            if cursor.peek().is_name and cursor.peek(-1).key != "CASE":
                cursor.fail("an operator", 'put a caption with spaces in "double quotes"')
            if cursor.sees("!", "=") or cursor.sees("<", ">") or cursor.sees("LIKE"):
                cursor.fail("an operator", "give the form's own wording: Caption 'is not' = value")
        elif cursor.peek().kind == "string" and cursor.peek(1).key == "=":
            cursor.fail("a caption", 'write a caption bare or in "double quotes"')
        cursor.at = mark
        return paths.Filling(None, "=", (self._value(","),))

    def _operator(self) -> str | None:
        cursor = self._cursor
        if cursor.peek().kind == "string" and cursor.peek(1).key == "=":
            wording = cursor.next().value
            cursor.next()
            return wording
        if cursor.sees("<", ">"):
            return None
        for keys in (("<", "="), (">", "="), "=", "<", ">", ["BETWEEN"], ["IN"], ["CONTAINS"]):
            if cursor.take(*keys):
                return "".join(keys).lower()
        return None

    def _operands(self, operator: str) -> tuple[int, ...]:
        cursor = self._cursor
        if operator == "between":
            low = self._value("AND", ",")
            cursor.expect("AND", remedy="write Caption BETWEEN low AND high")
            return low, self._value(",")
        if operator == "in" and cursor.sees("(") and cursor.peek(1).key not in ("SELECT", "FROM"):
            cursor.next()
            slots = [self._value(",")]
            while cursor.take(","):
                slots.append(self._value(","))
            cursor.expect(")", remedy="write Caption IN (value, value)")
            return tuple(slots)
        return (self._value(","),)

    def _value(self, *stops: str) -> int:
        tokens = self._cursor.until(*stops)
        if not tokens:
            self._cursor.fail("a value", _SUBMIT)
        self.values.append(tokens)
        return len(self.values) - 1
