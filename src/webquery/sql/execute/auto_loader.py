"""Fill the table of a `Record` range with `MATCHES AUTO`."""

from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from webquery.browser.needs import needs_browser
from webquery.documents.page import Page
from webquery.errors import LimitError, SourceError
from webquery.extractors.records import RecordsLater, RecordsOf
from webquery.listings.book import ListingBook
from webquery.navigation.frontier import ReachedPage
from webquery.navigation.trail import Trail
from webquery.pages.store import PageStore, StoredPage
from webquery.records.auto.choice import EmptyListingError
from webquery.records.auto.idle import idle_columns, left_out_note, without
from webquery.records.auto.later_fields import LaterFields
from webquery.records.auto.merging import merged_columns
from webquery.records.auto.query_text import column_text, selectors_text
from webquery.records.auto.resolving import AutoResolver
from webquery.records.page_records import PageRecords, SamplePage, may_fill_later
from webquery.records.spec import RecordSpec
from webquery.records.table import RecordTable
from webquery.records.tally import PageTally
from webquery.report.entries import Gap, GapKind
from webquery.sql.bind.tables import RangeTable
from webquery.sql.engine.database import Database
from webquery.sql.execute.record_loader import RecordLoader

_MOST_NOTED = 100


class _Waiting(NamedTuple):
    source: int
    reached: ReachedPage
    trails: list[Trail]


class AutoLoader(RecordLoader):
    """Holds a listing's first page back until its second has come, and chooses from both."""

    def __init__(
        self, table: RangeTable, database: Database, pages: PageStore, book: ListingBook
    ) -> None:
        super().__init__(table, database, pages, book)
        self.extractors, self.may_wait = (RecordsLater(),), True
        self._named = [column.name.lower() for column in table.columns]
        self._resolver = AutoResolver(self._spec, self._named, pages.settings)
        self._waiting: deque[_Waiting] = deque()
        self._chosen: dict[Trail, RecordSpec] = {}
        self._later: dict[RecordSpec, tuple[list[StoredPage], LaterFields]] = {}
        """By each range as it was chosen: the pages that it was chosen from, and how it grew."""
        self._noted: set[RecordSpec] = set()
        self._read_pages: list[tuple[int, RecordSpec, PageRecords]] = []
        """Where the columns are found too, all pages are kept until they can be typed together."""

    def flush(self, *, final: bool) -> None:
        # Columns that are still to be found may first show on any page.
        if final or self._spec.columns is not None:
            self._begin_with_fullest_search()
            ready = []
            while self._waiting and (final or not self._awaits_second_page(self._waiting[0])):
                each = self._waiting.popleft()
                ready.append((each, self._spec_for(each)))
            for each, spec in ready:
                self._settle(each, spec)
        if self._waiting:
            self._bytes, self.undecided = 0, True
            return
        if final and self._spec.columns is None and self._written != self.sources:
            self._gather()
        super().flush(final=final)

    def _take_in(self, source: int, reached: ReachedPage, trails: list[Trail]) -> None:
        self._waiting.append(_Waiting(source, reached, trails))

    def _awaits_second_page(self, waiting: _Waiting) -> bool:
        trail = waiting.trails[0]
        is_coming = trail.follows and trail.is_open and len(trail.pages) == 1
        return is_coming and trail not in self._chosen

    def _begin_with_fullest_search(self) -> None:
        """Choose first where the list is plainest, so that searches with few results can follow."""
        searches = [
            (each.trails[0], each.reached.document)
            for each in self._waiting
            if each.trails[0].began == "form" and each.trails[0] not in self._chosen
            if not self._resolver.knows(each.reached.document.url)
        ]
        firsts = [(trail, page) for trail, page in searches if page is trail.pages[0]]
        if len(firsts) > 1:
            with suppress(SourceError, LimitError):  # Its own turn will report it.
                self._choose(*max(firsts, key=lambda each: each[1].length or 0))

    def _spec_for(self, waiting: _Waiting) -> RecordSpec | PageRecords:
        """Give the range that reads a page, or the account of a page that has no list."""
        document, trail = waiting.reached.document, waiting.trails[0]
        try:
            spec = self._chosen.get(trail) or self._choose(trail, document)
            first, later = self._later.get(spec, ((), None))
            if later and later.may_grow and document not in first:
                for column in later.see(self._page(document)):
                    where = f"{self._table.range.variable} on {document.url}"
                    self._pages.ledger.add(f"{where}: AUTO added {column_text(column)}")
        except (SourceError, LimitError) as error:
            if waiting.reached.start.required and error.code != "no-records":
                raise
            return self._without_list(document, trail, error)
        return spec

    def _settle(self, waiting: _Waiting, chosen: RecordSpec | PageRecords) -> None:
        source, reached, trails = waiting
        document = reached.document
        records: PageRecords | None
        if isinstance(chosen, PageRecords):
            spec, records = self._spec, chosen
        else:
            spec = self._later[chosen][1].spec if chosen in self._later else chosen
            records = self._extract(reached, RecordsOf(spec, self._pages.settings))
        if records := self._account.admit(document, trails, records):
            if self._spec.columns is None:
                self._read_pages.append((source, spec, records))
            else:
                self._records.add(source, records)

    def _choose(self, trail: Trail, document: StoredPage) -> RecordSpec:
        at = trail.pages.index(document) if document in trail.pages else len(trail.pages)
        first = [document, *trail.pages[at + 1 : at + 2]]

        def opened() -> list[Page]:
            return [self._page(each) for each in first]

        choice = self._resolver.resolve(opened(), is_search=trail.began == "form")
        self._chosen[trail] = spec = choice.spec
        if self._spec.columns is None and spec not in self._later:
            self._later[spec] = first, LaterFields(spec, opened, self._pages.settings)
        where = f"{self._table.range.variable} on {document.url}"
        if gap := choice.gap(document.url, "if it is the one, write its selector after MATCHES"):
            self._pages.ledger.add(gap)
        if spec not in self._noted and len(self._noted) < _MOST_NOTED:
            self._noted.add(spec)
            self._pages.ledger.add(f"{where}: AUTO chose {selectors_text(spec)}")
            if choice.doubt and not choice.flaw:
                doubt = str(choice.doubt).replace("--list", "webquery get --list")
                self._pages.ledger.add(f"{where}: {doubt}")
        return spec

    def _page(self, document: StoredPage) -> Page:
        return RecordsOf(self._spec, self._pages.settings).opened(self._pages.page(document))

    def _without_list(
        self, document: StoredPage, trail: Trail, error: SourceError | LimitError
    ) -> PageRecords:
        """Account for a page with no list. One that a crawl met need not have any."""
        page, settings = self._pages.page(document), self._pages.settings
        gap = None if settings.browser else needs_browser(page)
        if isinstance(error, EmptyListingError) and not (gap and may_fill_later(page)):
            return PageRecords(page.url, 0, [], PageTally(says_empty=True))
        if trail.began == "link" and error.code == "no-records":
            return PageRecords(page.url, 0, [], PageTally(), SamplePage.of(page, settings))
        kind: GapKind = "no-records" if error.code == "no-records" else "failed"
        gap = gap or Gap(kind, page.url, f"MATCHES AUTO: {error.cause}", code=error.code)
        return PageRecords(page.url, 0, [], PageTally(has_gap=True), findings=[gap])

    def _gather(self) -> None:
        """Make the table of all pages. Files and APIs alone keep the types of their own fields."""
        read = [(spec, records) for _, spec, records in self._read_pages]
        columns, pages = None, [records for _, records in read]
        if any(spec.columns and records.count for spec, records in read):
            columns, pages = merged_columns(read)
            idle = idle_columns(records.fields for records in pages)
            if idle := [name for name in idle if name.lower() not in self._named]:
                self._pages.ledger.add(f"{self._table.range.variable}: {left_out_note(idle)}")
                columns = without(columns, idle)
                pages = [
                    replace(each, fields=[f for f in each.fields if f.name not in idle])
                    for each in pages
                ]
        name, spec = self._table.range.variable, replace(self._spec, columns=columns)
        self._records = RecordTable(name, spec, self._pages.ledger, self._pages.settings)
        for (source, _, _), records in zip(self._read_pages, pages, strict=True):
            self._records.add(source, records)
