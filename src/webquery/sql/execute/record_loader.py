"""Fill the table of a `Record` range."""

from dataclasses import replace
from typing import Any

from arro3.core import ChunkedArray

from webquery.extractors.records import RecordsOf
from webquery.extractors.rows import TEXT, TEXTS
from webquery.listings.account import RangeAccount
from webquery.listings.book import ListingBook
from webquery.navigation.blocking import check_page
from webquery.navigation.frontier import ReachedPage
from webquery.navigation.trail import Trail
from webquery.pages.store import PageStore, StoredPage
from webquery.records.page_records import PageRecords, check
from webquery.records.table import RecordTable
from webquery.records.types.engine import table_of
from webquery.report.listings import Listing
from webquery.sources import load
from webquery.sql.bind.record_columns import table_columns
from webquery.sql.bind.tables import RangeTable
from webquery.sql.engine.arrow import arrow_table
from webquery.sql.engine.database import Database
from webquery.sql.execute.loaders import Loader

_TEXT_TYPES = (TEXT, TEXTS)


class RecordLoader(Loader):
    """The loader of a Record range. It holds rows back while a column's format is undecided."""

    def __init__(
        self, table: RangeTable, database: Database, pages: PageStore, book: ListingBook
    ) -> None:
        super().__init__(table, database, pages)
        self._book = book
        self._optional = table.optional
        assert table.range.record is not None
        self._spec = table.range.record
        self._schema = table.range.schema
        self._records = RecordTable(table.range.variable, self._spec, pages.ledger, pages.settings)
        self._records_of = RecordsOf(self._spec, pages.settings)
        self._keys: list[Any] = []
        self._bases: list[str] = []
        self._page_ids: list[int] = []
        self._account = RangeAccount(table, table.range.variable, self._spec)
        book.accounts.append(self._account)
        self._written = 0
        self.incomplete_columns: set[int] = set()
        """The columns in which some value is missing; the others need no counting."""
        self.extractors = () if self._schema else (self._records_of,)
        self.may_wait = any(column.type not in _TEXT_TYPES for column in self._spec.columns or ())

    @property
    def expected(self) -> list[tuple[int, str]]:
        """The number and name of each column whose missing values count."""
        names = [column.name for column in self._table.columns]
        return [(number, name) for number, name in enumerate(names) if name not in self._optional]

    def flush(self, *, final: bool) -> None:
        self._bytes = 0
        has_own_columns = self._table.range.has_own_columns
        self.undecided = not final and self._records.undecided
        if self._written == self.sources or self.undecided or (has_own_columns and not final):
            return
        rows = self._records.take()
        first, self._written = 0 if has_own_columns else self._written, self.sources
        if not rows.columns:
            return
        columns, self._optional = table_columns(rows.columns)
        numbers = range(len(rows.columns))
        # Arrow finds a column by a search through the names, which a wide table cannot afford.
        by_name = dict(zip(rows.table.column_names, rows.table.columns, strict=True))
        self.incomplete_columns |= {n for n in numbers if by_name[f"c{n}"].null_count}
        table, batch = self._table, table_of(self._origins(by_name["source"], first) | by_name)
        if table.is_result:  # Its table casts the values as they come in.
            values = ", * EXCLUDE (key, source, position, session, base, dropped, absent, part)"
        else:
            values = "".join(f", c{n}::{rows.columns[n].type}" for n in numbers)
        select = (
            f"SELECT key::{table.key_type}, source, position, NULL::BIGINT, session, base, "
            f"dropped, absent, part{values}"
        )
        if has_own_columns:
            self._database.add_table(f"{table.name}_rows", batch)
            filled = [batch.num_rows - by_name[f"c{n}"].null_count for n in numbers]
            source = f"{select} FROM {table.name}_rows"
            table.bind_late(self._database, columns, self._optional, source, filled)
        else:
            self._database.load(batch, f"INSERT INTO {table.name} {select}")

    def finish(self, *, exhausted: bool) -> None:
        self._records.finish(exhausted)
        self._account.exhausted = exhausted

    def _origins(self, sources: ChunkedArray, first: int) -> dict[str, ChunkedArray]:
        """Give for each row the input key, the session and the URL of its page."""
        keys, sessions = zip(*self._keys[first:], strict=True)
        padding = [None] * first
        bases = self._bases[first:] if "base" in self._table.named else [None] * len(keys)
        origins = arrow_table(
            [[*padding, *column] for column in (keys, sessions, bases)],
            [self._table.key_type, "BIGINT", TEXT],
        )
        places = sources.combine_chunks()
        return {
            name: ChunkedArray([column.combine_chunks().take(places)])
            for name, column in zip(("key", "session", "base"), origins.columns, strict=True)
        }

    def page_of(self, source: int) -> str:
        return self._bases[source]

    def listing_of(self, source: int) -> Listing | None:
        """Give the listing that held a page's rows, if any, once the run has ended."""
        return self._account.listing_of.get(self._page_ids[source])

    def _read(self, reached: ReachedPage) -> None:
        if self._schema is not None:
            self._read_schema(self._schema)
        self._keys.append((reached.start.key, reached.document.session))
        self._bases.append(reached.document.url)
        self._page_ids.append(reached.document.id)
        trails = self._book.trails_of(self._table.start_table, reached.document, reached.trail)
        self._take_in(self.sources, reached, trails)

    def _take_in(self, source: int, reached: ReachedPage, trails: list[Trail]) -> None:
        records = self._extract(reached, self._records_of)
        if records and not records.count and self._is_walled(reached.document):
            records = replace(records, sample=None)  # The selector is not at fault.
        if records := self._account.admit(reached.document, trails, records):
            self._records.add(source, records)
            if records.count and self._pages.on_records:
                self._pages.on_records(self._table.range.variable, reached.document)

    def _is_walled(self, page: StoredPage) -> bool:
        wall = self._pages.extract(page, check_page) if page.stored is not None else None
        urls = (page.url, page.request.url)
        return wall is not None and any(wall.gap(url) in self._pages.ledger for url in urls)

    def _extract(self, reached: ReachedPage, records_of: RecordsOf) -> PageRecords | None:
        read = self._pages.extract_required if reached.start.required else self._pages.extract
        return read(reached.document, records_of, keep=False)

    def _read_schema(self, named: str) -> None:
        pages, self._schema = self._pages, None
        is_inline = named.lstrip().startswith(("<", "{"))
        text = named if is_inline else load(named, pages.settings, pages.ledger).source
        self._spec = replace(self._spec, schema=text)
        check(self._spec, pages.settings)
        self._records = RecordTable(
            self._table.range.variable, self._spec, pages.ledger, pages.settings
        )
        self._records_of = RecordsOf(self._spec, pages.settings)
