"""Counts a listing's rows, and sets them against the size that its pages state."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from webquery.listings.reading import Reading, ReadPage
from webquery.navigation.pagination.page_numbers import PagePosition, is_cursor, position_of
from webquery.records.signs.statement import StatedTotal

_MOST_STICKY = 5
_ROUGHLY = 0.8
"""The share of an estimate, such as `about 1,000`, below which rows are surely missing."""


class RowCount(NamedTuple):
    """The rows of a listing. Identical rows within one page are each a row of their own."""

    rows: int
    distinct: int
    pinned: int
    """The distinct rows that the site shows again on purpose, on every page or at the top."""
    moved: int
    """How often any other row came again, as when the list shifts."""
    moved_on: str | None
    """The first page where one did."""
    overlapped: ReadPage | None = None
    """Where each page begins with the end of the one before: the last whose end came again."""


def count_rows(pages: Sequence[ReadPage]) -> RowCount:
    rows = sum(each.tally.count for each in pages)
    keyed = [each for each in pages if each.tally.keys]
    if all(each.tally.count == 1 for each in keyed):
        keyed = []  # Each row stands for its page.
    times = Counter(key for each in keyed for key in each.tally.keys or ()) if keyed[1:] else {}
    places: dict[int, list[tuple[int, int]]] = {key: [] for key, n in times.items() if n > 1}
    for number, each in enumerate(keyed if places else ()):
        for index, key in enumerate(each.tally.keys or ()):
            if key in places:
                places[key].append((number, index))
    sizes = [each.tally.count for each in keyed]
    pinned = {key for key, found in places.items() if _is_pinned(found, sizes)}
    if len(pinned) >= max(sizes, default=0):
        pinned = set()  # The same rows all over are the same page all over.
    twins = {key for key, found in places.items() if len(dict(found)) < len(found)}
    if twins - pinned or any(_is_common(places[key]) for key in twins):
        return RowCount(
            rows, rows, 0, 0, None
        )  # What is alike within a page may be so across pages.
    others = [found for key, found in places.items() if key not in pinned]
    again = sum(len(places[key]) - 1 for key in pinned) + sum(len(f) - 1 for f in others)
    moved = [
        number
        for found in others
        for number, index in found[1:]
        if not _overlaps_by_design(keyed[number - 1], keyed[number], index)
    ]
    if moved and keyed[0].tally.model == "html" and not _are_regular(sizes):
        moved = []  # These are no slices of one list, but such as the tags of a run of articles.
    first = keyed[min(moved)].page.url if moved else None
    overlaps = [(a, n) for a, b in pairwise(keyed if moved else ()) if (n := _overlap(a, b))]
    # One overlap alone may come from an unstable order, which loses a row for each that it doubles.
    is_steady = len(overlaps) == len(keyed) - 1 > 1 and len(moved) <= sum(n for _, n in overlaps)
    overlapped = overlaps[-1][0] if is_steady else None
    return RowCount(rows, rows - again, len(pinned), len(moved), first, overlapped)


def _overlap(before: ReadPage, page: ReadPage) -> int:
    """Count the rows at the end of one page with which the next begins."""
    earlier, keys = list(before.tally.keys or ()), list(page.tally.keys or ())
    end = earlier[earlier.index(keys[0]) :] if keys[0] in earlier[1:] else []
    return len(end) if keys[: len(end)] == end else 0


def _is_common(found: list[tuple[int, int]]) -> bool:
    """A pinned row is twice on one page only: that on which it has its own place."""
    return len(found) > len(dict(found)) + 1


def _are_regular(sizes: list[int]) -> bool:
    """Tell whether all pages but the last have one size, apart from rows that head the first."""
    first, *middle, last = sizes
    size = middle[0] if middle else first
    return set(middle) <= {size} and last <= size and 0 <= first - size <= size // 3


def _is_pinned(found: list[tuple[int, int]], sizes: list[int]) -> bool:
    """Tell a row that keeps its place, or that heads the first page besides having its own."""
    (first_page, first_index), pages = found[0], len(dict(found))
    if pages < 2:
        return False
    if pages == len(sizes) > 2 or len({index for _, index in found}) == 1:
        return True
    if len({sizes[page] - index for page, index in found}) == 1 and found[-1][1]:
        return True
    return first_page == 0 and first_index < min(_MOST_STICKY, sizes[0] // 3)


def _overlaps_by_design(before: ReadPage, page: ReadPage, index: int) -> bool:
    """A cursor, key or date may name the last row read, which then heads the next page.

    So may an offset that steps by one less than a page.
    """
    here, earlier = position_of(page.page.url), position_of(before.page.url)
    if here.number is None:
        is_meant = _is_key(here, earlier)
    else:
        step = here.number - (earlier.number or 0)
        is_meant = here.counts_rows and step == before.tally.count - 1
    return index == 0 and (_has_cursor(here) or (is_meant and _overlap(before, page) == 1))


def _is_key(here: PagePosition, earlier: PagePosition) -> bool:
    """Tell a date, a time or a hash in the URL from a page's number under an unknown name."""
    changed = [value for _, value in set(here.query) - set(earlier.query)]
    changed += set(here.path.split("/")) - set(earlier.path.split("/"))
    return any(len(value) > 5 and any(map(str.isdecimal, value)) for value in changed)


def _has_cursor(position: PagePosition) -> bool:
    return any(is_cursor(name) and value not in ("", "*") for name, value in position.query)


@dataclass(frozen=True, slots=True)
class Size:
    """A listing's rows, set against what its pages state."""

    count: RowCount
    listed: int
    """The distinct rows, and the items beside them that `MATCHES` leaves out."""
    stated: StatedTotal | None
    """The statement of the greatest total."""
    least_stated: int
    skipped: int | None
    """At most so many rows stand before the first page read. None if that is unknown."""
    pins_are_extra: bool = False
    """The pages show that the total does not count the pinned rows."""

    @property
    def total(self) -> int:
        return (self.stated and self.stated.total) or 0

    @property
    def has_changed(self) -> bool:
        """Whether the pages state different totals."""
        return self.stated is not None and self.stated.exact and self.least_stated < self.total

    @property
    def missing(self) -> int:
        """How many rows the total shows to be missing."""
        if self.stated is None or self.skipped is None:
            return 0
        is_estimate = not (self.stated.exact or self.stated.at_least)
        due = int(self.total * _ROUGHLY) if is_estimate else self.total + self.stated.at_least
        due -= self.skipped
        # A pinned row may be outside the total, and must not make up for one that a shift lost.
        is_doubtful = self.count.moved or self.has_changed or self.pins_are_extra
        doubtful = self.count.pinned if is_doubtful else 0
        return max(0, due - (self.listed - doubtful))

    @property
    def is_exceeded(self) -> bool:
        """Whether there are more rows than the total, which then shows nothing."""
        return self.stated is not None and self.count.distinct - self.count.pinned > self.total

    @property
    def is_reached(self) -> bool:
        """Whether an exact total shows that nothing follows the pages that were read."""
        if self.stated is None or not self.stated.exact or self.skipped is None:
            return False
        return not self.missing and not self.is_exceeded

    @property
    def is_borne_out(self) -> bool:
        return self.is_reached and not self.skipped and self.count.distinct >= self.total


def size_of(reading: Reading, *, is_asked: bool, passed_over: int) -> Size:
    """Count a listing. `is_asked`: EXPECT names the total, so that it is known to be one."""
    count = count_rows(reading.pages)
    found = [s for each in reading.pages if (s := each.tally.stated) and s.total is not None]
    # A page past the end may state that it has none.
    found = [each for each in found if each.total] or ([] if count.rows else found)
    # With one row a page, the rows are the pages themselves and not what the total counts.
    is_list = is_asked or any(each.tally.count != 1 for each in reading.filled) or not count.rows
    sure = [each for each in found if each.sure and (is_list or each.first == each.last == 1)]
    found = sure or [each for each in found if each.total == count.distinct]
    if not is_asked:
        found = [each for each in found if not _is_page_size(each, reading, count)]
    found = [each for each in found if each.exact] or found
    totals = [each.total or 0 for each in found]
    stated = found[totals.index(max(totals))] if found else None
    is_own_number = stated is not None and stated.stated_by == "EXPECT"
    skipped = 0 if reading.is_crawl or is_own_number else _skipped(reading, max(totals, default=0))
    listed, least = count.distinct + passed_over, min(totals, default=0)
    return Size(count, listed, stated, least, skipped, _are_pins_extra(reading, count))


def _are_pins_extra(reading: Reading, count: RowCount) -> bool:
    """Tell whether the pinned rows come on top of each page's range, with no place of their own."""
    tallies = [each.tally for each in reading.filled]
    if not count.pinned or count.rows - count.distinct != count.pinned * (len(tallies) - 1):
        return False
    ranges = [(t.count, s) for t in tallies[:-1] if (s := t.stated) and s.first and s.last]
    return len(ranges) == len(tallies) - 1 and all(
        shown - count.pinned == (s.last or 0) - (s.first or 0) + 1 for shown, s in ranges
    )


def _is_page_size(stated: StatedTotal, reading: Reading, count: RowCount) -> bool:
    """Tell a number that looked like a total from one, by the pages that follow."""
    sizes = {each.tally.count for each in reading.filled}
    goes_on = count.distinct > max(sizes, default=0) or (reading.has_next and is_round(count.rows))
    return stated.total in sizes and goes_on


def _skipped(reading: Reading, total: int) -> int | None:
    page, tally = reading.pages[0]
    stated, position = tally.stated, position_of(page.url)
    if stated and stated.first is not None:
        return max(0, stated.first - 1)
    if not reading.trails[0].gives_first or _has_cursor(position):
        return None
    number = (stated and stated.page) or position.number or 0
    if position.counts_rows and not (stated and stated.page):
        # A `from` or `start` beyond the total is a year or the like.
        return number if not total or number < total else 0
    if number <= 1 or (total and (number - 1) * tally.count >= total):
        return 0
    # Pages may count from 0. The only page that was read may be a short last one.
    return number * (tally.count + tally.passed_over) if reading.filled[1:] else None


def may_be_page_size(size: int) -> bool:
    """Tell whether any site would put so many rows on a page, with or without a pinned one."""
    return size in (2, 3, 4, 8, 9, 18) or is_round(size) or is_round(size - 1)


def is_round(size: int) -> bool:
    """Tell whether so many rows look like a full page."""
    return size % 5 == 0 or size % 12 == 0 or size in (16, 32, 64)
