"""Find a misspelt keyword, by trying which correction lets the query parse.

A parser stops where the text can no longer be right, which may be some words past the slip:
in `SELECT title FORM books`, FORM is a fine alias.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

from webquery.documents.option_checks import OPTION_NAMES
from webquery.errors import QueryError
from webquery.sql.engine.python_calls import catalog
from webquery.sql.syntax.ranges import RANGE_KINDS
from webquery.sql.syntax.requests import REQUEST_WORDS
from webquery.sql.syntax.spelling import slips
from webquery.sql.syntax.tokens import Token, loose_tokens

_OURS = """SUCH THAT MATCHES AUTO COLUMNS OPTIONAL REQUIRED CONFORMS EXPECT MENTIONS CONTAINS DEFINE
    LINK SUBMIT CHOOSE NEXT GO WITHIN base""".split()
_PHRASES = ("SUCH THAT", "CONFORMS TO", "GROUP BY", "ORDER BY", "PARTITION BY", "DEFINE LINK")
_PLAIN_NAME = "a_plain_name"
_MOST_WORDS = 120
_MOST_TRIES = 150
_MOST_CHARACTERS_PARSED = 150_000
_MOST_SLIPS = 3
_CLEARLY_FURTHER = 4
"""The tokens by which a correction must put off an error that it does not remove."""


class Correction(NamedTuple):
    """A misspelt word, and the keywords that fit in its place."""

    word: Token
    meant: list[str]


class _Trial(NamedTuple):
    word: Token
    keyword: str
    text: str
    error: QueryError | None


class KeywordSearch:
    """Tries corrections of one query. `parse` gives a text's error, or None if it has none."""

    def __init__(self, text: str, parse: Callable[[str], QueryError | None]) -> None:
        self._text = text
        self._parse = parse
        self._tries_left = min(_MOST_TRIES, _MOST_CHARACTERS_PARSED // max(len(text), 1))

    def find(self, error: QueryError) -> Correction | None:
        """Give the first of the corrections that remove a parser's error."""
        further: list[_Trial] = []
        for trial in self._trials(self._text, error):
            if trial.error is None:
                return Correction(trial.word, self.fitting(trial.word) or [trial.keyword])
            if _is_promising(trial, error):
                further.append(trial)
        further.sort(key=lambda trial: -_advance(trial, error))
        found = chain(
            (
                each
                for more in range(1, _MOST_SLIPS)
                for each in further
                if self._leads_on(each, more)
            ),
            (each for each in further if _advance(each, error) >= _CLEARLY_FURTHER),
        )
        return next((Correction(each.word, [each.keyword]) for each in found), None)

    def fitting(self, word: Token) -> list[str]:
        """Give the nearest keywords with which, in place of this word, the query parses."""
        fewest, fitting = None, []
        for count, keyword in _keywords_near(word.text):
            if fewest in (None, count) and self._parses(_replaced(self._text, word, keyword)):
                fewest = count
                fitting.append(keyword)
        return fitting

    def accepts_name(self, word: Token) -> bool:
        """Tell whether the query parses with a name that is no keyword in place of this word."""
        return self._parse(_replaced(self._text, word, _PLAIN_NAME)) is None

    def _parses(self, text: str) -> bool:
        self._tries_left -= 1
        return self._tries_left >= 0 and self._parse(text) is None

    def _leads_on(self, trial: _Trial, slips_left: int) -> bool:
        if trial.error is None or not slips_left:
            return trial.error is None
        return any(
            self._leads_on(later, slips_left - 1)
            for later in self._trials(trial.text, trial.error)
            if later.error is None or _is_promising(later, trial.error)
        )

    def _trials(self, text: str, error: QueryError) -> Iterator[_Trial]:
        for word, keyword in _candidates(text, error):
            if self._tries_left <= 0:
                return
            self._tries_left -= 1
            corrected = _replaced(text, word, keyword)
            yield _Trial(word, keyword, corrected, self._parse(corrected))


def _candidates(text: str, error: QueryError) -> list[tuple[Token, str]]:
    """Pair the words about an error with keywords, the likeliest pairs first."""
    tokens = loose_tokens(text)
    at = sum(token.start < _position(error, text) for token in tokens)
    dots = [n for n, token in enumerate(tokens) if token.key == "."]
    names = {tokens[n - 1].key for n in dots}
    names |= {after.key for token, after in pairwise(tokens) if token.key in RANGE_KINDS}
    members = {n + 1 for n in dots}
    near = range(max(at - _MOST_WORDS, 0), min(at + 4, len(tokens)))
    ranked = [
        ((count + (tokens[n].key in _usual()), abs(n - at)), tokens[n], keyword)
        for n in near
        if tokens[n].kind == "word" and tokens[n].key not in names and n not in members
        for count, keyword in _keywords_near(tokens[n].text)
    ]
    return [(word, keyword) for _, word, keyword in sorted(ranked, key=lambda each: each[0])]


def _keywords_near(word: str) -> list[tuple[int, str]]:
    """Give keywords with their number of slips, in which a rare keyword counts as one more."""
    near = [
        (count + (keyword.upper() not in _usual()), keyword)
        for keyword in _vocabulary()
        if (count := slips(word, keyword))
    ]
    near += [(1, phrase) for phrase in _PHRASES if word.upper() == phrase.partition(" ")[0]]
    return sorted(near, key=lambda each: each[0])


@cache
def _vocabulary() -> tuple[str, ...]:
    words = [
        *sorted(map(str.upper, catalog().keywords | catalog().types)),
        *(word for word in (*REQUEST_WORDS, *OPTION_NAMES) if word not in catalog().reserved),
        *RANGE_KINDS.values(),
        *_OURS,
        *_PHRASES,
    ]
    return tuple({word.upper(): word for word in words}.values())


@cache
def _usual() -> frozenset[str]:
    words = [*RANGE_KINDS, *_OURS, *_PHRASES, *catalog().reserved, "BY", "EXPLAIN"]
    return frozenset(map(str.upper, words))


def _replaced(text: str, word: Token, keyword: str) -> str:
    return text[: word.start] + keyword + text[word.span.end :]


def _position(error: QueryError, text: str) -> int:
    return error.span.start if error.span else len(text)


def _is_promising(trial: _Trial, error: QueryError) -> bool:
    """In `Documnet d SUCH TAHT`, neither correction alone puts off the error."""
    word = trial.word
    is_like_a_slip = len(word.text) > 3 and word.text.lower() not in catalog().keywords
    return bool(_advance(trial, error)) or (is_like_a_slip and trial.keyword.upper() in _usual())


def _advance(trial: _Trial, error: QueryError) -> int:
    """Count the tokens by which a correction put off an error."""
    if trial.error is None or trial.error.span is None or error.span is None:
        return 0
    grown = len(trial.keyword) - len(trial.word.text)
    start = max(error.span.start + grown * (trial.word.start < error.span.start), trial.word.start)
    return len(loose_tokens(trial.text[start : trial.error.span.start]))
