"""What follows from the account of one listing: how it ended, and which gaps it has.

Whatever stood where a page of records should is a doubt. The site's total settles any doubt, either
way. Without one, a last page that is short settles those that look like an end, and no others.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from webquery.listings.caps import cut_gap, remedy_for_cap
from webquery.listings.counting import Size, is_round, may_be_page_size, size_of
from webquery.listings.endings import Doubt
from webquery.listings.probes import PageProbe
from webquery.listings.reading import Reading, ReadPage
from webquery.navigation.pagination.page_numbers import position_of
from webquery.records.spec import RecordSpec
from webquery.report.entries import Broken, Gap
from webquery.report.listings import Ending, Listing, TotalKind

_MOST_PAGES_NAMED = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class RangeFacts:
    """What all the pages of a Record range show, for the judging of each of its listings."""

    name: str
    spec: RecordSpec
    exhausted: bool
    """False if a LIMIT was met, or the run was stopped."""
    rows: int
    holders: Collection[str]
    """The kinds of element in which its records were found."""
    blocked: Collection[str | None]
    """The URLs at which the report already has a wall."""
    is_narrow: bool
    """Whether `MATCHES` takes only some of the items of a list."""


class Verdict:
    """The judgement of one listing."""

    def __init__(self, reading: Reading, facts: RangeFacts, probe: PageProbe) -> None:
        self.reading = reading
        self._facts = facts
        self._probe = probe
        self._is_asked = facts.spec.expect is not None
        passed_over = sum(map(self._passed_over, reading.pages))
        self.size: Size = size_of(reading, is_asked=self._is_asked, passed_over=passed_over)

    def settles(self, doubt: Doubt) -> bool:
        """Tell whether the listing is whole, although this went wrong."""
        size = self.size
        # A pinned row may be outside the total, and must not stand in for the last page's.
        if size.is_reached and (size.skipped or size.listed - size.count.pinned >= size.total):
            # A page that links on and states just its own rows may be stating its size.
            is_sure = bool(self.reading.filled[1:]) or not is_round(self.size.total)
            return is_sure or doubt.may_be_end
        return doubt.may_be_end and not self.size.missing and self._looks_finished

    def gaps(self, *, is_explained: bool) -> list[Gap]:
        """Give its gaps. `is_explained`: a gap of one of its trails tells why rows are missing."""
        doubts = [*self._pages_without_rows(), *self.repeated_pages(), *self._dead_pages()]
        gaps = [doubt.gap for doubt in doubts if not self.settles(doubt)][:_MOST_PAGES_NAMED]
        if self._is_limited or (self._is_left and not self._is_asked):
            is_doubled = self._moved and self.reading.began != "link"
            # Under a LIMIT, a row that came twice takes the place of another.
            is_harmless = self.size.is_reached and self._facts.exhausted
            return [*gaps, self._shift()] if is_doubled and not is_harmless else gaps
        if cut := cut_gap(self.reading, self.size, self._probe):
            gaps.append(cut)
        is_explained |= bool(gaps) or self._has_page_gap
        if self._is_asked or not is_explained:
            gaps += filter(None, [self._shortfall()])
        return gaps

    def notes(self, *, drops_repeats: bool) -> Iterator[str]:
        size, name = self.size, self._facts.name
        if self._is_limited:
            return
        if not drops_repeats and (again := size.count.rows - size.count.distinct):
            rows = "a row" if again == 1 else f"{again:,} rows"
            yield f"{self._start}: {name} has {rows} again on later pages; DISTINCT drops repeats"
        if self._is_asked and size.is_exceeded:
            says = f"{self._source} {size.total:,}"
            yield f"{self._start}: {name} has {size.count.distinct:,} rows, but {says}"
        elif size.is_reached and size.count.distinct < size.total <= size.listed:
            yield f"{self._start}: MATCHES takes {size.count.distinct:,} of {size.total:,} items"

    def listing(self, *, has_gap: bool) -> Listing:
        size, stated, spec = self.size, self.size.stated, self._facts.spec
        total_is: TotalKind = stated.precision if stated else "exact"
        if isinstance(spec.expect, int) or not spec.seeks_total:
            total_is = "asked" if spec.seeks_total else "unsought"
        return Listing(
            range=self._facts.name,
            start=self._start,
            pages=len(self.reading.filled) or 1,
            rows=size.count.rows,
            distinct=size.count.distinct,
            stated=stated.total if stated else None,
            stated_by=stated.stated_by if stated else None,
            ended=self._ending(has_gap),
            _from_top=size.skipped == 0,
            _total_is=total_is,
        )

    def _ending(self, has_gap: bool) -> Ending:
        is_unexplained = not self._facts.rows and not self.reading.pages[0].tally.says_empty
        if has_gap or is_unexplained or (self._has_page_gap and not self.size.is_borne_out):
            return "gap"
        if self.size.is_borne_out:
            return "total"
        if self._is_left and not self.reading.skips_pages:
            return "not-followed"
        return "limit" if self._is_limited else "last-page"

    @property
    def _start(self) -> str:
        trail = self.reading.trails[0]
        page = self.reading.pages[0].page if self.reading.trails[1:] else trail.pages[0]
        return page.url if trail.began == "form" else page.response.request.url

    @property
    def _source(self) -> str:
        return "EXPECT asks for" if isinstance(self._facts.spec.expect, int) else "the page states"

    @property
    def _has(self) -> str:
        stated = self.size.stated
        due = "the" if stated is None or stated.exact else stated.precision
        has = self.size.listed - self.size.count.pinned * self.size.pins_are_extra
        return f"{self._facts.name} has {has:,} of {due} {self.size.total:,} rows"

    @cached_property
    def _moved(self) -> int:
        """How often a row came again, unless the site's pages overlap while its list is still."""
        size, overlapped = self.size, self.size.count.overlapped
        if overlapped is None or size.missing or size.has_changed:
            return size.count.moved
        return 0 if self._probe.is_unchanged(overlapped.page) else size.count.moved

    @cached_property
    def _is_limited(self) -> bool:
        reading = self.reading
        is_open = any(trail.is_open for trail in reading.trails)
        return not self._facts.exhausted or is_open or reading.skips_pages

    @cached_property
    def _is_left(self) -> bool:
        """Whether there is a next page, which the query does not ask for."""
        reading, (page, tally) = self.reading, self.reading.pages[-1]
        if reading.follows or (reading.lost and self.size.missing):
            return False
        if reading.has_next or self._sign_of_more or (self._pages_left and tally.count):
            return True
        # An API need not say where its next page is.
        is_numbered = position_of(page.url).number is not None
        by_header = (
            tally.stated is not None and tally.stated.stated_by.lower() in page.response.headers
        )
        is_full = tally.count > 0 and not self._ends_short
        is_data = tally.model != "html"
        return is_data and bool(self.size.missing) and is_full and (is_numbered or by_header)

    @property
    def _has_page_gap(self) -> bool:
        is_lost = any(isinstance(entry, Gap) for entry in self.reading.lost)
        return is_lost or any(map(self._is_reported, self.reading.pages))

    def _is_reported(self, read: ReadPage) -> bool:
        page, blocked = read.page, self._facts.blocked
        is_wall = page.url in blocked or page.response.request.url in blocked
        return read.tally.has_gap or bool(page.gaps) or is_wall

    @cached_property
    def _pages_left(self) -> int | None:
        """How many pages follow the last one with rows, where it says `page 3 of 9`."""
        filled = self.reading.filled
        stated = filled[-1].tally.stated if filled else None
        if stated is None or not stated.sure or not stated.pages or not stated.page:
            return None
        return max(0, stated.pages - stated.page)

    @property
    def _page_sizes(self) -> list[int]:
        return [tally.count + tally.passed_over for _, tally in self.reading.filled]

    @property
    def _ends_short(self) -> bool:
        *earlier, last = self._page_sizes or [0]
        trail, pinned = self.reading.trails[-1], self.size.count.pinned
        onward = [trail.failure.request.url] if trail.failure else [e.url for e in trail.repeats]
        if onward and last and not earlier and (asked := position_of(onward[0])).counts_rows:
            # The offset of a second page is the size of the first. It may count from 1.
            return self.size.skipped == 0 and last < (asked.number or 0) - 1
        # Sticky rows may head the first page, so that a full one after it looks short.
        if len(earlier) == 1 and is_round(last - pinned) and not is_round(earlier[0] - pinned):
            return earlier[0] - last > earlier[0] // 3
        full = earlier[1:] if earlier[1:] and earlier[0] > earlier[1] else earlier
        return len(set(full)) == 1 and last < full[0]

    @cached_property
    def _shows_later_pages(self) -> bool:
        filled = self.reading.filled
        if self._pages_left is not None or not filled:
            return bool(self._pages_left)
        return self._probe.shows_later_pages(filled[-1].page)

    @property
    def _looks_finished(self) -> bool:
        filled = self.reading.filled
        if self._pages_left is not None or not filled:
            return self._pages_left == 0
        if self._ends_short:
            return not self._shows_later_pages
        if self._probe.numbers_end_here(filled[-1].page):
            return True
        # A lone page has none to be shorter than. Its odd size is a hint, which a probe must back.
        failure, sizes = self.reading.trails[-1].failure, self._page_sizes
        if failure is None or sizes[1:] or may_be_page_size(sizes[0]) or self._shows_later_pages:
            return False
        return self._probe.is_past_end(filled[-1].page, failure)

    def _passed_over(self, read: ReadPage) -> int:
        if read.tally.count or not self._facts.is_narrow:
            return read.tally.passed_over
        return max((read.tally.holders.get(each, 0) for each in self._facts.holders), default=0)

    def _pages_without_rows(self) -> Iterator[Doubt]:
        reading, name = self.reading, self._facts.name
        if reading.is_crawl:
            return
        filled = reading.filled
        is_trailing = not filled
        for read in reading.pages:
            page, tally = read
            is_trailing = is_trailing or page is filled[-1].page
            if tally.count or self._is_reported(read) or self._passed_over(read):
                continue
            if tally.says_empty:
                # An API may filter a page to nothing. A site that does is holding it back.
                is_inner = bool(filled) and (not is_trailing or self._shows_later_pages)
                if is_inner and tally.model == "html" and not self._facts.is_narrow:
                    detail = "this page says that it has no records, although the listing goes on"
                    yield Doubt(Gap("no-records", page.url, detail, code="no-records"), False)
                continue
            is_hollow = tally.is_bare or any(tally.holders.get(h) == 0 for h in self._facts.holders)
            if not self._facts.rows or (is_trailing and is_hollow and not self._goes_on):
                continue  # With no row anywhere, the selector is in doubt, and is reported.
            detail = f"this page has no records for {name}, and does not say that there are none"
            yield Doubt(Gap("no-records", page.url, detail, code="no-records"), is_trailing)

    @property
    def _goes_on(self) -> bool:
        return bool(self.size.missing) or self._shows_later_pages

    def _dead_pages(self) -> Iterator[Doubt]:
        """A dead link among built URLs is a lost page, if a later one has rows."""
        filled = self.reading.filled
        last = position_of(filled[-1].page.url).number if filled and self.reading.lost else None
        for link in self.reading.lost:
            if isinstance(link, Broken) and (position_of(link.url).number or 0) < (last or 0):
                code = f"http-{link.status}" if link.status else "connection-failed"
                detail = f"a page of the listing is missing: {link.detail}"
                yield Doubt(Gap("failed", link.url, detail, code=code), False)

    def repeated_pages(self) -> Iterator[Doubt]:
        filled = {each.page for each in self.reading.filled}
        for trail in self.reading.trails:
            at_end = [each for each in trail.repeats if each.after == len(trail.pages)]
            # A site that shows its last page for ever links on from each copy.
            is_endless = len(at_end) > 1 and all(each.of_last for each in at_end)
            if is_endless and len(trail.pages) == 1:
                is_endless = not any(map(is_round, self._page_sizes))
            is_end = trail.pages[-1] not in filled or (is_endless and not self._goes_on)
            repeats = [each for each in trail.repeats if each not in at_end]
            for repeat in repeats + ([] if is_end else at_end[:1]):
                detail = "the site gave an earlier page again in place of this one"
                gap = Gap("truncated", repeat.url, detail, code="page-repeated")
                yield Doubt(gap, repeat in at_end)

    def _shortfall(self) -> Gap | None:
        size = self.size
        in_crawl = self.reading.began == "link" and not self.reading.is_walked
        if size.is_reached or (in_crawl and not self._is_asked and self._facts.rows >= size.total):
            return None
        drift = size.total - size.least_stated if size.has_changed and size.missing else 0
        changes = self._moved + drift
        if changes and changes + size.count.pinned >= size.missing and not self.reading.is_crawl:
            return self._shift(f", and {self._has}" if size.missing else "")
        if not size.missing:
            return self._more_unreached() if self.reading.follows else None
        detail = f"{self._has} that {self._source}"
        is_found = size.stated is not None and not self._is_asked
        detail += f" ({size.stated.stated_by})" if size.stated and is_found else ""
        detail += remedy_for_cap(self.reading) if self.reading.follows else ""
        detail += "; if that counts other things, add EXPECT NULL" if is_found else ""
        return Gap("short-of-total", self._start, detail, code="short-of-total")

    def _shift(self, outcome: str = "") -> Gap:
        size, moved = self.size, self.size.count.moved
        how = f"its total went between {size.least_stated:,} and {size.total:,}"
        if moved:
            how = "a row came twice" if moved == 1 else f"{moved:,} rows came twice"
        detail = f"the list changed while it was read: {how}{outcome}; run the query again"
        asked = dict(position_of(size.count.moved_on or "").query)
        if "continue" in asked and "prop" in asked:  # MediaWiki's API.
            detail = f"{how}, with properties split between responses; ask for more, as cllimit=max"
        return Gap("shifted", size.count.moved_on or self._start, detail, code="shifted")

    def _more_unreached(self) -> Gap | None:
        reason = self._sign_of_more
        if self._pages_left and self.reading.pages[-1].tally.count:
            reason = f"the site states {self._pages_left:,} more pages"
        if reason is None:
            return None
        detail = f"[next] stops here, but {reason}; name the link with DEFINE LINK [next]"
        url = self.reading.filled[-1].page.url
        return Gap("truncated", url, detail, code="pager-not-followed")

    @cached_property
    def _sign_of_more(self) -> str | None:
        """What shows that a listing goes on, of which only the first page is known."""
        reading, (page, tally) = self.reading, self.reading.pages[0]
        trail = reading.trails[0]
        has_turned = reading.pages[1:] or trail.repeats or trail.failure
        is_only = not has_turned and self.size.skipped == 0
        is_sought = reading.follows or reading.began in ("given", "form")
        if not (is_only and is_sought and tally.count > 1) or self.size.is_reached:
            return None
        return None if self._pages_left == 0 else self._probe.sign_of_more(page)
