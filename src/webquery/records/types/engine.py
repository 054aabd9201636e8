"""A second DuckDB, apart from the query's, that reads and types whole columns held in Arrow."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from arro3.core import Array, ChunkedArray, DataType, Table

from webquery.errors import LimitError
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    import duckdb

_memory: ContextVar[int] = ContextVar("sql_memory", default=Settings().sql_memory)


@contextmanager
def memory_limit(settings: Settings) -> Iterator[None]:
    """Hold the queries that this block runs to `sql_memory`, in place of its default."""
    token = _memory.set(settings.sql_memory)
    try:
        yield
    finally:
        _memory.reset(token)


@lru_cache(maxsize=4)
def _database(memory: int, process: int) -> "duckdb.DuckDBPyConnection":
    """Give the process's instance for this limit, which DuckDB cannot set for one query.

    A fork needs its own, as it has none of the threads of its parent's.
    """
    import duckdb

    switches = "autoinstall_known_extensions", "autoload_known_extensions"
    off = dict.fromkeys((*switches, "python_enable_replacements"), False)
    limits = {"memory_limit": f"{memory}B", "temp_directory": ""}
    return duckdb.connect(config={**off, **limits, "arrow_large_buffer_size": True})


def query(sql: str, **tables: Table) -> Table:
    """Run SQL over the named tables. Raise LimitError if it needs more than the memory limit."""
    import duckdb

    memory = _memory.get()
    with _database(memory, os.getpid()).cursor() as cursor:
        for name, table in tables.items():
            cursor.register(name, table)
        try:
            return Table.from_arrow(cursor.sql(sql))
        except duckdb.OutOfMemoryException:
            raise LimitError(
                f"Reading the records needs more than {memory:,} bytes of memory",
                remedy="raise --sql-memory",
                code="sql-memory",
                setting="sql_memory",
            ) from None


def text_array(values: list[Any] | ChunkedArray) -> ChunkedArray:
    return (
        ChunkedArray([Array(values, DataType.large_string())])
        if isinstance(values, list)
        else values
    )


def table_of(columns: Mapping[str, ChunkedArray]) -> Table:
    """Join columns into a table, with the equal chunk sizes that Arrow requires.

    Large chunks are kept as they are, which saves a copy.
    """
    last = list(columns.values())[-1]
    sizes = _chunk_sizes(last) if len(last) > last.num_chunks * 10_000 else [len(last)]
    alike = [
        each if _chunk_sizes(each) == sizes else _rechunked(each, sizes)
        for each in columns.values()
    ]
    return Table.from_arrays(alike, names=list(columns))


def _chunk_sizes(column: ChunkedArray) -> list[int]:
    return [len(chunk) for chunk in column.chunks]


def _rechunked(column: ChunkedArray, sizes: list[int]) -> ChunkedArray:
    whole = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    starts = accumulate(sizes, initial=0)
    return ChunkedArray(
        [whole.slice(start, size) for start, size in zip(starts, sizes, strict=False)]
    )
