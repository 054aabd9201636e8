"""Turn the pages that a walk reaches into the rows of a range's table."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

from webquery.extractors.columns import PAGE_COLUMNS
from webquery.extractors.rows import RowsOf
from webquery.listings.book import ListingBook
from webquery.navigation.frontier import ReachedPage
from webquery.pages.extraction import Extractor
from webquery.pages.files import wants_body
from webquery.pages.store import PageStore
from webquery.sql.bind.tables import RangeTable
from webquery.sql.engine.database import Database
from webquery.sql.execute.file_reading import file_reading
from webquery.sql.execute.response_columns import RESPONSE_COLUMNS

_ROWS_IN_MEMORY = 50_000
_BYTES_IN_MEMORY = 64 * 2**20
_UNCOMPRESSED_ROWS = 240_000
"""Two of DuckDB's row groups. Anchors take over 100 bytes each until they are compressed."""


def cast(column: str, type_: str) -> str:
    is_nested = type_.endswith("]") or type_.startswith(("MAP", "STRUCT"))
    return f"{column}::JSON::{type_}" if is_nested else f"{column}::{type_}"


class Loader:
    """The base of the loaders. It buffers rows, and writes them when flushed or when full."""

    extractors: tuple[Extractor, ...] = ()
    may_wait = False
    undecided = False
    """Whether rows are held back until more of a column shows how to read them."""

    def __init__(self, table: RangeTable, database: Database, pages: PageStore) -> None:
        self.sources = 0
        self.first_source: dict[Any, int] = {}
        """For each input that was walked, a source number at or below those of its rows."""
        self._table = table
        self._database = database
        self._pages = pages
        self._types = [
            table.key_type,
            *["BIGINT"] * 4,
            "VARCHAR",
            *(column.type for column in table.columns),
            *(pick.sql_type for pick in table.picks),
        ]
        self._columns: list[list[Any]] = [[] for _ in self._types]
        self._bytes = self._uncompressed = 0

    def add(self, reached: ReachedPage) -> None:
        self._read(reached)
        self.sources += 1
        self._bytes += reached.document.length or 0
        if len(self._columns[0]) > _ROWS_IN_MEMORY or self._bytes > _BYTES_IN_MEMORY:
            self.flush(final=False)

    def flush(self, *, final: bool) -> None:
        self._bytes = 0
        if self._columns[0]:
            columns, self._columns = self._columns, [[] for _ in self._types]
            casts = ", ".join(cast(f"c{n}", type_) for n, type_ in enumerate(self._types))
            insert = f"INSERT INTO {self._table.name} SELECT {casts}"
            self._database.load_columns(columns, self._types, insert)
            self._uncompressed += len(columns[0])
            if self._uncompressed > _UNCOMPRESSED_ROWS and not final:
                self._database.compress(self._table.name)
                self._uncompressed = 0

    def finish(self, *, exhausted: bool) -> None:
        """Report what can be said only of the whole range."""

    def _read(self, reached: ReachedPage) -> None:
        raise NotImplementedError

    def _append(
        self, reached: ReachedPage, positions: Sequence[int], values: Sequence[Any]
    ) -> None:
        page, size = reached.document, len(positions)
        base = page.url if "base" in self._table.named else None
        key, source, doc, session, base_column = (
            repeat(value, size)
            for value in (reached.start.key, self.sources, page.id, page.session, base)
        )
        parts = chain((key, source, positions, doc, session, base_column), values)
        for column, part in zip(self._columns, parts, strict=True):
            column.extend(part)


class DocumentLoader(Loader):
    """The loader of a Document range or a `doc()` look-up: one row for each page."""

    def __init__(
        self, table: RangeTable, database: Database, pages: PageStore, book: ListingBook
    ) -> None:
        super().__init__(table, database, pages)
        names = [column.name for column in table.columns]
        wrapped = file_reading(table)
        self._readers = {n: wrapped(PAGE_COLUMNS[n]) for n in names if n in PAGE_COLUMNS}
        self._picks = [wrapped(pick) for pick in table.picks]
        self.extractors = (*self._readers.values(), *self._picks)
        self._book = book
        self._positions: Counter[Any] = Counter()

    def _read(self, reached: ReachedPage) -> None:
        self._positions[reached.start.key] += 1
        self._book.reach(self._table, reached.document, reached.trail)
        values = [[self._value(reached, column.name)] for column in self._table.columns]
        values += [[self._pages.extract(reached.document, pick)] for pick in self._picks]
        self._append(reached, [self._positions[reached.start.key]], values)

    def _value(self, reached: ReachedPage, name: str) -> Any:
        if name in RESPONSE_COLUMNS:
            return RESPONSE_COLUMNS[name](reached)
        page, reader = reached.document, self._readers[name]
        is_given = reached.start.required and not reached.depth
        is_required = is_given and wants_body(reader, page.url, page.response.headers)
        read = self._pages.extract_required if is_required else self._pages.extract
        return read(page, reader, keep=name == "title")


class PageRowLoader(Loader):
    """The loader of a page part, such as Anchor: any number of rows for each page."""

    def __init__(self, table: RangeTable, database: Database, pages: PageStore) -> None:
        super().__init__(table, database, pages)
        names = tuple(column.name for column in table.columns)
        self._rows_of = file_reading(table)(RowsOf(table.range.kind, names, pages.settings))
        self.extractors = (self._rows_of,)

    def _read(self, reached: ReachedPage) -> None:
        read = self._pages.extract_required if reached.start.required else self._pages.extract
        if rows := read(reached.document, self._rows_of, keep=False):
            self._append(reached, range(1, rows.size + 1), rows.columns)
