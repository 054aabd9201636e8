"""A private DuckDB for work on whole columns, and Arrow arrays to hand to it."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from arro3.core import Array, ChunkedArray, DataType, Table

if TYPE_CHECKING:
    import duckdb

_ROW_GROUP = 122_880


@cache
def _database() -> "duckdb.DuckDBPyConnection":
    import duckdb

    switches = "autoinstall_known_extensions", "autoload_known_extensions"
    off = dict.fromkeys((*switches, "python_enable_replacements"), False)
    return duckdb.connect(config={**off, "arrow_large_buffer_size": True, "temp_directory": ""})


def query(sql: str, **tables: Table) -> Table:
    with _database().cursor() as cursor:
        for name, table in tables.items():
            cursor.register(name, table)
        return Table.from_arrow(cursor.sql(sql))


def text_array(values: list[Any] | ChunkedArray) -> ChunkedArray:
    return (
        ChunkedArray([Array(values, DataType.large_string())])
        if isinstance(values, list)
        else values
    )


def table_of(columns: Mapping[str, ChunkedArray]) -> Table:
    """Arrow wants all columns cut alike, and DuckDB gives each cut a thread."""
    whole = [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for column in columns.values()
    ]
    table = Table.from_arrays(whole, names=list(columns))
    return table.rechunk(max_chunksize=_ROW_GROUP) if len(table) > _ROW_GROUP else table


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
