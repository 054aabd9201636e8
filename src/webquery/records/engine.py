"""A private DuckDB for work on whole columns, and Arrow arrays to hand to it."""

from functools import cache
from typing import TYPE_CHECKING, Any

from arro3.core import Array, ChunkedArray, DataType, Table

if TYPE_CHECKING:
    import duckdb


@cache
def _database() -> "duckdb.DuckDBPyConnection":
    import duckdb

    switches = "autoinstall_known_extensions", "autoload_known_extensions"
    return duckdb.connect(config=dict.fromkeys((*switches, "python_enable_replacements"), False))


def query(sql: str, **tables: Table) -> Table:
    with _database().cursor() as cursor:
        for name, table in tables.items():
            cursor.register(name, table)
        return Table.from_arrow(cursor.sql(sql))


def text_array(values: list[Any] | ChunkedArray) -> ChunkedArray:
    return ChunkedArray([Array(values, DataType.string())]) if isinstance(values, list) else values


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
