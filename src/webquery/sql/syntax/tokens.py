"""Split a query into tokens. DuckDB's own tokenizer would merge the arrows of a path."""

import re
from typing import Literal, NamedTuple, NoReturn, cast

from webquery.errors import QueryError, Span

Kind = Literal["word", "quoted", "string", "number", "parameter", "symbol", "end", "inserted"]
"""`inserted` is SQL that we put among the user's tokens."""

_TOKEN = re.compile(
    r"""(?P<space>\s+|--[^\n]*)
      | (?P<comment>/\*)
      | (?P<string>[eE]'(?:[^'\\]|\\.|'')*+'|'(?:[^']|'')*+'
                  |\$(?P<tag>(?:[^\W\d]\w*)?)\$.*?\$(?P=tag)\$)
      | (?P<quoted>"(?:[^"]|"")*+")
      | (?P<open>['"]|\$(?:[^\W\d]\w*)?\$)
      | (?P<parameter>\$\w+)
      | (?P<number>\d[\d_]*(?:\.\d*)?(?:[eE][-+]?\d+)?|\.\d+)
      | (?P<word>[^\W\d][\w$]*)
      | (?P<symbol>.)""",
    re.VERBOSE | re.DOTALL,
)
_INVALID_CHARACTER = re.compile("[\0\ud800-\udfff]")
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


class Token(NamedTuple):
    """A word, string, number, parameter or symbol, with its offset in the query."""

    kind: Kind
    text: str
    start: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + (1 if self.kind == "inserted" else len(self.text)))

    @property
    def key(self) -> str:
        """The text that the grammar compares: a word in upper case, a symbol, or else nothing."""
        return self.text.upper() if self.kind in ("word", "symbol") else ""

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def value(self) -> str:
        """The text that a string or a name stands for."""
        text = self.text
        if self.kind not in ("string", "quoted"):
            return text
        if text[0] == "$":
            edge = text.index("$", 1) + 1
            return text[edge:-edge]
        if text[0] in "eE":
            return re.sub(
                r"\\(.)|''", lambda m: _ESCAPES.get(m[1], m[1] or "'"), text[2:-1], flags=re.S
            )
        return text[1:-1].replace(text[0] * 2, text[0])

    def span_of(self, error: QueryError) -> Span:
        """Give the place in the query of an error in this string's text, such as a selector's."""
        if self.kind not in ("string", "quoted") or self.text[0] in "eE" or not error.span:
            return self.span
        value, quote = self.value, self.text[0]
        if not error.text or (offset := value.find(error.text)) < 0:
            return self.span
        first = self.start + self.text.index(quote, quote == "$") + 1
        start, end = (
            first + offset + at + (0 if quote == "$" else value.count(quote, 0, offset + at))
            for at in error.span
        )
        return Span(start, min(max(end, start + 1), self.span.end))


def tokenize(text: str, max_nesting: int) -> list[Token]:
    """Give the tokens, the last of kind `end`. Brackets are known to be balanced afterwards."""
    if invalid := _INVALID_CHARACTER.search(text):
        raise QueryError(
            "The query holds a NUL or a byte that is not valid text",
            remedy="save it as UTF-8",
            span=Span(*invalid.span()),
            code="syntax",
        )
    tokens: list[Token] = []
    at = 0
    while match := _TOKEN.match(text, at):
        kind = cast(Kind | Literal["space", "comment", "open"], match.lastgroup)
        at = match.end()
        if kind == "comment":
            at = _comment_end(text, match.start())
        elif kind == "open":
            raise QueryError(
                "This quotation never ends",
                remedy=f"close it with {match[0]}; inside it, write a quote twice",
                span=Span(*match.span()),
                code="syntax",
            )
        elif kind != "space":
            tokens.append(Token(kind, match[0], match.start()))
    _check_brackets(tokens, max_nesting)
    return [*tokens, Token("end", "", len(text))]


def loose_tokens(text: str) -> list[Token]:
    """Give the tokens of a text that may be no valid query. An open quotation takes the rest."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        if match.lastgroup == "open":
            return [*tokens, Token("string", text[match.start() :] + match[0], match.start())]
        if match.lastgroup not in ("space", "comment"):
            tokens.append(Token(cast(Kind, match.lastgroup), match[0], match.start()))
    return tokens


def _comment_end(text: str, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    raise QueryError(
        "This comment never ends",
        remedy="close it with */",
        span=Span(start, start + 2),
        code="syntax",
    )


def _check_brackets(tokens: list[Token], max_nesting: int) -> None:
    opened: list[Token] = []
    for token in tokens:
        if token.key in _CLOSERS:
            opened.append(token)
            if len(opened) > max_nesting:
                raise QueryError(
                    f"The query nests more than {max_nesting} brackets deep",
                    remedy="simplify it, or raise --max-nesting",
                    span=token.span,
                    code="max-nesting",
                    setting="max_nesting",
                )
        elif token.key in _CLOSERS.values() and (
            not opened or _CLOSERS[opened.pop().key] != token.key
        ):
            raise QueryError(
                f"This {token.text} has no partner",
                remedy="check the brackets",
                span=token.span,
                code="syntax",
            )
    if opened:
        raise QueryError(
            f"This {opened[-1].text} is never closed",
            remedy=f"add a {_CLOSERS[opened[-1].key]}",
            span=opened[-1].span,
            code="syntax",
        )


class Cursor:
    """A position in a list of tokens, which a parser moves from left to right."""

    def __init__(self, tokens: list[Token]) -> None:
        if not tokens or tokens[-1].kind != "end":
            tokens = [*tokens, Token("end", "", tokens[-1].span.end if tokens else 0)]
        self.tokens = tokens
        self.at = 0

    def peek(self, ahead: int = 0) -> Token:
        index = self.at + ahead
        return self.tokens[index if 0 <= index < len(self.tokens) else -1]

    def next(self) -> Token:
        token = self.peek()
        if token.kind != "end":
            self.at += 1
        return token

    def sees(self, *keys: str) -> bool:
        return all(self.peek(ahead).key == key for ahead, key in enumerate(keys))

    def take(self, *keys: str) -> bool:
        if not self.sees(*keys):
            return False
        self.at += len(keys)
        return True

    def expect(self, *keys: str, remedy: str) -> None:
        if not self.take(*keys):
            self.fail(" ".join(keys), remedy)

    def name(self, what: str, remedy: str) -> Token:
        return self.next() if self.peek().is_name else self.fail(what, remedy)

    def until(self, *stops: str) -> list[Token]:
        """Take tokens up to a stop or a closing bracket that no bracket among them opened."""
        start, depth = self.at, 0
        while (token := self.peek()).kind != "end":
            closes = token.key in _CLOSERS.values()
            if depth == 0 and (closes or token.key in stops):
                break
            if closes:
                depth -= 1
            elif token.key in _CLOSERS:
                depth += 1
            self.at += 1
        return self.tokens[start : self.at]

    def fail(self, expected: str, remedy: str) -> NoReturn:
        token = self.peek()
        found = {"end": "nothing", "string": "a string"}.get(token.kind, token.text[:40])
        raise QueryError(
            f"Expected {expected}, but found {found}", remedy=remedy, span=token.span, code="syntax"
        )
