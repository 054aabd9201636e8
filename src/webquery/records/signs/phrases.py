"""What one line says of a listing's size, whatever its place in the page."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from webquery.records.signs.statement import StatedTotal
from webquery.records.signs.symbols import Symbols, symbols_of


class Claim(IntEnum):
    """How a line gives its total, from the least sure sign of one to the surest."""

    NONE = 0
    NUMBER = 1
    """`437`, `437 widgets`, `950 reviews`."""
    THINGS = 2
    """`437 books`, `Books (437)`, `Total: 437`."""
    RESULTS = 3
    """`437 results`, `437 books found`."""
    PART = 4
    """`20 of 437`."""
    RANGE = 5
    """`1-20 of 437`."""


@dataclass(frozen=True, slots=True)
class Phrase:
    """A line's statement, with what is needed to judge it against the page."""

    stated: StatedTotal
    claim: Claim
    signs: str
    """The symbols of the whole line."""
    written: str = ""
    """The total's digits, as the line has them."""
    noun: str = ""
    noun_sign: str = ""
    shown: int | None = None
    """How many records the line says are in view."""


_HEDGE = r"[~>]?"
_TOTAL = r"(?P<total>N)"
_NO_TOTAL = re.compile(
    r"N[rtcw]{0,2}[eo]p(?![:N])|[rt]?ep:?s?N[rc]?"  # A page's size.
    r"|(?<!N)[UL][o-]?N|FN(?![rt]?o)"  # `Up to 100`, `the first 100`.
)
_SEARCHED = re.compile(r"^([^N]*N\+?[rt]f?q)([^.:sp-]*)")
_PAGE_OF = [
    re.compile(pattern)
    for pattern in (
        r"p:?(?P<page>N)[.:]?[oO][To~]{0,2}(?P<pages>N)(?![rtc])p?",
        r"(?P<page>N)\.?p?\.?[oT]{1,2}(?P<pages>N)p",
        r"(?P<pages>N)pO(?P<page>N)p?",
        r"Tw?:?(?P<pages>N)p",
        r"Tp:(?P<pages>N)",
        r"p(?P<page>N)(?![-rtc])",
    )
]
_RANGE = re.compile(r"(?<![N#]-)(?P<first>N)[rc]?(?:-w?|[wqU]-?(?=N[rt]?oN))(?P<last>N)(?!-N)")
_AFTER_RANGE = re.compile(rf"[rtcxwsf.:]{{0,4}}[oT][oTw~>:-]{{0,4}}{_TOTAL}")
_PARTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<shown>N)[rtcxws]{{0,2}}:?o[oT~>]{{0,3}}{_TOTAL}",
        rf"{_TOTAL}[rtcw]{{0,2}}O(?P<shown>N)",
    )
]
# `The following 200 pages are in this category, out of 260 total`.
_LOOSE_PART = re.compile(rf"(?P<shown>N)[prtw][^N]{{0,12}}o[oT]{{0,2}}{_TOTAL}")
_COUNTS = [
    (claim, re.compile(pattern))
    for claim, pattern in (
        (Claim.RESULTS, rf"{_TOTAL}\+?c?[ofT]?w?r(?!w?x)"),
        (Claim.RESULTS, rf"f[Twrt]?:?[To]{{0,2}}{_HEDGE}{_TOTAL}"),
        (Claim.RESULTS, rf"{_TOTAL}\+?[rtcxwo]{{0,3}}f"),
        (Claim.RESULTS, rf"rT?:{_HEDGE}{_TOTAL}(?![wtx])"),
        (Claim.RESULTS, rf"^w?r-?{_TOTAL}$"),
        (Claim.RESULTS, rf"Tr{_TOTAL}"),
        (Claim.RESULTS, rf"r[w:T]?{_TOTAL}c"),
        (Claim.THINGS, rf"{_TOTAL}\+?c?o?[wt]?t(?!x)"),
        (Claim.THINGS, rf"(?<![ux])T[orwtx]{{0,2}}:?{_HEDGE}{_TOTAL}"),
        (Claim.THINGS, rf"{_TOTAL}[cwx]{{0,3}}T"),
        (Claim.THINGS, rf"t:{_TOTAL}(?![wx])"),
        (Claim.NUMBER, rf"{_TOTAL}\+?[cwx]"),
        (Claim.NUMBER, rf"^[^N]*{_TOTAL}[^N]*$"),
    )
]
_NOUN_AFTER = re.compile(r"\+?c?[ofT]?(?:[wrt]{0,2}(x)|w?([rt])|(w))")
_NOUN_BEFORE = re.compile(r"(?:(x)[^N.]?|([rtw]))[fT]?:?$")
# DataTables adds the size of the whole table to that of the filtered list.
_UNFILTERED = re.compile(r"\((?:filtered|gefiltert|filtr)[^)]*\)", re.IGNORECASE)
_LONGEST_QUOTE = 80


@lru_cache(maxsize=512)
@lru_cache(maxsize=512)
def phrase_of(line: str) -> Phrase | None:
    """Read a line such as `Page 2 of 3: showing 101-200 of 250`. None if it counts nothing."""
    symbols = symbols_of(_UNFILTERED.sub("", line))
    if "N" not in symbols.signs:
        return None
    signs = _NO_TOTAL.sub(lambda found: "." * len(found[0]), symbols.signs)
    # The words that were searched for may hold numbers: `12 results for 2 of hearts`.
    signs = _SEARCHED.sub(lambda found: found[1] + "w" * len(found[2]), signs)
    place: dict[str, int] = {}
    for pattern in _PAGE_OF:
        if found := pattern.search(signs):
            place = _numbers(symbols, found) | place
            signs = _without(signs, found)
    if place.get("page", 0) > place.get("pages", place.get("page", 0)):
        place = {}
    stated = StatedTotal(None, _quote(line), page=place.get("page"), pages=place.get("pages"))
    phrase = Phrase(stated, Claim.NONE, symbols.signs)
    phrase = _ranged(phrase, symbols, signs) or _counted(phrase, symbols, signs) or phrase
    return phrase if phrase.claim or phrase.stated.pages or phrase.stated.last else None


def _ranged(phrase: Phrase, symbols: Symbols, signs: str) -> Phrase | None:
    found = _RANGE.search(signs)
    if found is None:
        return None
    first, last = _numbers(symbols, found).values()
    if first > last:
        return None
    stated = replace(phrase.stated, first=first, last=last)
    phrase = replace(phrase, stated=stated, shown=last - first + 1)
    rest = _without(signs, found)
    if after := _AFTER_RANGE.match(signs, found.end()):
        at = after.start("total")
    elif counted := next(filter(None, (each.search(rest) for _, each in _COUNTS)), None):
        at = counted.start("total")
    else:
        return phrase
    # A last page may state its range as if it were full: `41-60 of 47`.
    return _with_total(phrase, Claim.RANGE, symbols, at) if symbols.number(at) >= first else None


def _counted(phrase: Phrase, symbols: Symbols, signs: str) -> Phrase | None:
    for pattern in _PARTS:
        found = pattern.search(signs)
        if found and (part := _numbers(symbols, found))["shown"] <= part["total"]:
            phrase = replace(phrase, shown=part["shown"])
            return _with_total(phrase, Claim.PART, symbols, found.start("total"))
    for claim, pattern in _COUNTS:
        if claim <= Claim.THINGS and (loose := _LOOSE_PART.search(signs)):
            phrase = replace(phrase, shown=_numbers(symbols, loose)["shown"])
            return _with_total(phrase, Claim.PART, symbols, loose.start("total"))
        if found := pattern.search(signs):
            return _with_total(phrase, claim, symbols, found.start("total"))
    return None


def _with_total(phrase: Phrase, claim: Claim, symbols: Symbols, at: int) -> Phrase:
    before, after = symbols.signs[:at], symbols.signs[at + 1 :]
    at_least = bool(re.search(r">-?$", before) or re.match(r"[rcw]?\+", after))
    is_rough = bool(re.search(r"~[o-]?$", before)) or symbols.tokens[at][-1] == "k"
    stated = replace(
        phrase.stated, total=symbols.number(at), exact=not (at_least or is_rough), at_least=at_least
    )
    # Japanese and Korean put the noun first, and a counter after the number.
    found = re.search("(x):?$", before) or _NOUN_AFTER.match(symbols.signs, at + 1)
    found = found or _NOUN_BEFORE.search(before)
    noun_at = found.start(found.lastindex or 0) if found else None
    return replace(
        phrase,
        stated=stated,
        claim=claim,
        written=symbols.tokens[at],
        noun="" if noun_at is None else symbols.tokens[noun_at],
        noun_sign="" if noun_at is None else symbols.signs[noun_at],
    )


def _numbers(symbols: Symbols, found: re.Match[str]) -> dict[str, int]:
    return {name: symbols.number(found.start(name)) for name in found.groupdict()}


def _without(signs: str, found: re.Match[str]) -> str:
    return signs[: found.start()] + "." * len(found[0]) + signs[found.end() :]


def _quote(line: str) -> str:
    words = " ".join(max(line.split("|"), key=len).split())
    return words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 1] + "…"
