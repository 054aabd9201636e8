"""Makes listings of the trails that one Record range read.

A trail along `[next]` is a listing as it stands. Pages that came one by one, from URLs that the
query built or from a crawl's links, are joined by their URLs, their next links and their totals.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from itertools import pairwise

from webquery.listings.account import RangeAccount
from webquery.listings.counting import count_rows
from webquery.listings.probes import PageProbe
from webquery.listings.reading import Reading, ReadPage
from webquery.navigation.pagination.page_numbers import advances, is_cursor, page_key, position_of
from webquery.navigation.trail import Trail
from webquery.records.tally import PageTally
from webquery.report.entries import Broken, Gap

_SAMPLE = 20
"""After so many computed starts with no next page, the rest are taken to have none."""
_DIGITS = re.compile(r"\d+")


def readings_of(
    account: RangeAccount,
    probe: PageProbe,
    failed: Collection[Gap | Broken],
) -> list[Reading]:
    """Give the listings among the pages that a range read. `failed` is the report so far."""
    readings = _joined([_reading(trail, account.tallies) for trail in account.trails], _root)
    is_asked = account.spec.expect is not None
    if not account.reads_lists:
        return [each for each in readings if _is_short_listing(each)]
    if isinstance(account.spec.expect, int):
        readings = _joined(readings, lambda each: each.trails[0].origin)
        for reading in readings:
            reading.is_crawl = any(trail.began == "link" for trail in reading.trails)
    else:
        readings = _joined(readings, _address_key)
        for reading in readings:
            if not reading.is_walked and reading.pages[1:]:
                reading.pages.sort(key=lambda each: position_of(each.page.url).number or 0)
    readings = _by_total(_by_next_link(readings, probe))
    _mark_holes(readings, failed)
    for reading in readings:
        reading.is_crawl |= _is_of_crawl(reading)
    readings = _joined(readings, lambda each: each.trails[0].origin if each.is_crawl else None)
    return [each for each in readings if is_asked or _is_listing(each)]


def _reading(trail: Trail, tallies: Mapping[int, PageTally]) -> Reading:
    pages = [ReadPage(page, tallies[page.id]) for page in trail.pages if page.id in tallies]
    return Reading([trail], pages)


def _joined(readings: list[Reading], key_of: Callable[[Reading], Hashable]) -> list[Reading]:
    """Join the readings that have the same key. Those whose key is None stay apart."""
    groups: dict[Hashable, Reading] = {}
    for reading, key in [(each, key_of(each)) for each in readings]:
        first = groups.setdefault(reading if key is None else key, reading)
        if first is not reading:
            first.absorb(reading)
    return list(groups.values())


def _root(reading: Reading) -> Hashable:
    trail, met = reading.trails[0], set()
    while trail.joins is not None and trail not in met:
        met.add(trail)
        trail = trail.joins
    return trail


def _stands_alone(reading: Reading) -> bool:
    return not reading.is_walked and reading.began != "form"


def _listing_of(url: str) -> Hashable:
    """Equal for URLs that differ only in their page number, offset or cursor."""
    position = position_of(url)
    if position.parameter == "p":  # It numbers posts and products as often as pages.
        return url
    return position.path, tuple(pair for pair in position.query if not is_cursor(pair[0]))


def _address_key(reading: Reading) -> Hashable:
    page = reading.pages[0].page
    is_plain = _stands_alone(reading) and page.request.body is None
    return _listing_of(page.url) if is_plain else None


def _by_next_link(readings: list[Reading], probe: PageProbe) -> list[Reading]:
    """Find which listings have a next page, and join those whose next page was read as well."""
    by_first = {page_key(each.pages[0].page.url): each for each in readings if _stands_alone(each)}
    later: dict[Reading, Reading] = {}
    in_vain = 0
    for reading in readings:
        page, tally = reading.pages[-1]
        is_named = reading.began in ("given", "form")
        is_paged = is_named or tally.stated is not None or bool(reading.pages[1:])
        if reading.follows or not tally.count or not (is_paged or 0 <= in_vain < _SAMPLE):
            continue
        onward = probe.onward(page)
        if isinstance(onward, str) and not is_paged and not _is_next_page(page.url, onward):
            onward = False  # The next product, or the next chapter.
        in_vain = -1 if onward or in_vain < 0 else in_vain + 1
        following = by_first.get(page_key(onward)) if isinstance(onward, str) else None
        reading.has_next = bool(onward)
        if following is not None and following is not reading and _stands_alone(reading):
            later[reading] = by_first.pop(page_key(following.pages[0].page.url))
    followers = set(later.values())
    for first in [each for each in later if each not in followers]:
        following = later.pop(first)
        while following is not None:
            first.absorb(following)
            following.pages = []
            following = later.pop(following, None)
    return [each for each in readings if each.pages]


def _is_next_page(url: str, target: str) -> bool:
    here, there = position_of(url), position_of(target)
    return advances(url, target) or (here.path == there.path and there.query > here.query == ())


def _total(reading: Reading) -> int | None:
    stated = (each.tally.stated for each in reading.pages)
    return max((s.total for s in stated if s and s.sure and s.total), default=None)


def _by_total(readings: list[Reading]) -> list[Reading]:
    """Join pages at like URLs that state one total, and together have no more rows than that."""
    alike: defaultdict[Hashable, list[Reading]] = defaultdict(list)
    for reading in readings:
        if _stands_alone(reading) and (total := _total(reading)):
            url = reading.pages[0].page.url
            alike[_DIGITS.sub("", position_of(url).path), total].append(reading)
    keys: dict[Reading, Hashable] = {}
    for key, group in alike.items():
        count = count_rows([page for reading in group for page in reading.pages])
        # Where each has a next page of its own, they are the first pages of several listings.
        if count.distinct - count.pinned <= (_total(group[0]) or 0) and not all(
            each.has_next and each.pages[0].tally.model == "html" for each in group
        ):
            keys |= dict.fromkeys(group, key)
    return _joined(readings, keys.get)


def _mark_holes(readings: list[Reading], failed: Collection[Gap | Broken]) -> None:
    """Tell pages that the query left out from those that it asked for in vain."""
    lost: defaultdict[Hashable, list[Gap | Broken]] = defaultdict(list)
    for entry in failed:
        if entry.url and entry.url.startswith("http") and position_of(entry.url).number is not None:
            lost[_listing_of(entry.url)].append(entry)
    for reading in filter(_stands_alone, readings):
        urls = {each.page.url for each in reading.pages}
        if lost and reading.began != "given":
            of_listing = lost.get(_listing_of(reading.pages[0].page.url), ())
            reading.lost = [entry for entry in of_listing if entry.url not in urls]
        positions = map(position_of, (*urls, *(entry.url or "" for entry in reading.lost)))
        numbers = sorted(each.number for each in positions if each.number and not each.counts_rows)
        reading.has_next |= any(after > before + 1 for before, after in pairwise(numbers))


def _is_of_crawl(reading: Reading) -> bool:
    """The pages of a crawl count together, but for those that show themselves to be a listing."""
    if reading.began != "link" or reading.is_walked:
        return False
    return not (reading.has_next or reading.pages[1:] or _total(reading))


def _is_listing(reading: Reading) -> bool:
    page, tally = reading.pages[0]
    if reading.is_walked:
        return reading.began != "link" or bool(reading.filled) or tally.says_empty
    if page.url.startswith("file:"):
        return reading.has_next or _total(reading) is not None
    return reading.began in ("given", "form") or bool(reading.filled) or tally.says_empty


def _is_short_listing(reading: Reading) -> bool:
    """Tell a listing from a page about one thing, where no page has two records."""
    page, tally = reading.pages[0]
    if reading.began == "link" or (page.url.startswith("file:") and not reading.is_walked):
        return bool(reading.pages[1:])
    is_all = tally.stated is not None and tally.stated.total == tally.count
    is_sought = reading.began in ("given", "form") and not tally.count
    return reading.is_walked or is_all or is_sought
