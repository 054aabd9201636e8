"""The job that writes a result's rows as Parquet. The browser has the rows, so none is fetched."""

import gzip
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arro3.core import Array, DataType, Table
from pydantic import BaseModel, ValidationError

from webquery.errors import Span, UsageError
from webquery.records.fields import distinct_names
from webquery.settings.fields import Settings
from webquery.sql.engine.database import Database
from webquery.sql_quoting import quote_name, quote_string


class _Column(BaseModel):
    name: str
    type: str
    texts: list[str | None]


class _Result(BaseModel):
    columns: list[_Column]


def run_parquet(settings: Settings, packed: bytes) -> bytes:
    """`packed` is gzipped JSON: `columns`, each with its `name`, SQL `type` and `texts`."""
    columns = _unpacked(packed)
    names = distinct_names([column.name for column in columns])
    texts = Table.from_pydict(
        {f"c{at}": Array(each.texts, DataType.large_utf8()) for at, each in enumerate(columns)}
    )
    # Writing a file is denied to callers' SQL. This SQL is ours, and gets one empty folder.
    unconfined = replace(settings, confinement=None)
    with closing(Database(unconfined, {})) as database, TemporaryDirectory() as folder:
        database.execute(f"SET allowed_directories = [{quote_string(folder)}]")
        database.execute("SET enable_external_access = false")
        database.load(texts, "CREATE TABLE texts AS SELECT *")
        items = [
            f"{_typed(database, f'c{at}', column.type)} AS {quote_name(name)}"
            for at, (column, name) in enumerate(zip(columns, names, strict=True))
        ]
        path = Path(folder, "rows.parquet")
        database.write_parquet(f"(SELECT {', '.join(items)} FROM texts)", str(path))
        return path.read_bytes()


def _unpacked(packed: bytes) -> list[_Column]:
    try:
        columns = _Result.model_validate_json(gzip.decompress(packed)).columns
    except (OSError, EOFError, zlib.error, ValidationError):
        columns = []
    if len({len(column.texts) for column in columns}) != 1:
        raise UsageError("The body is not the columns of a result", remedy="reload the console")
    return columns


def _typed(database: Database, column: str, spelling: str) -> str:
    """Give the column in its type, or as text where that would lose a value or a digit."""
    kind = database.type_named(spelling, Span(0, 0))
    is_nested = kind.endswith("]") or kind.startswith(("STRUCT", "MAP"))
    source = f"TRY_CAST({column} AS JSON)" if is_nested else column
    cast = f"TRY_CAST({source} AS {kind})"
    if kind in ("HUGEINT", "UHUGEINT"):  # Parquet would round it to a DOUBLE.
        cast = f"TRY_CAST({column} AS DECIMAL(38, 0))"
    if kind == "INTERVAL":  # Parquet has no negative ones, and none finer than milliseconds.
        return column
    lost = database.execute(f"SELECT count({column}) - count({cast}) FROM texts").fetchall()
    return column if lost[0][0] else cast
