"""Python columns as DuckDB takes them: an Arrow table or, for few rows, JSON."""

import json
from collections.abc import Sequence
from typing import Any

from arro3.core import Array, DataType, Table

_ARROW_TYPES = {"BIGINT": DataType.int64, "INTEGER": DataType.int64, "DOUBLE": DataType.float64}
_JSON_TYPES = {"BIGINT": "BIGINT", "INTEGER": "BIGINT", "DOUBLE": "DOUBLE"}
_VALUE_WEIGHT = 50


def arrow_table(columns: Sequence[Sequence[Any]], types: Sequence[str]) -> Table:
    """Build a table of columns c0, c1, ... All but numbers go as text, which DuckDB casts."""
    arrays = [
        Array(values, _ARROW_TYPES.get(type_, DataType.large_string)())
        for values, type_ in zip(columns, types, strict=True)
    ]
    return Table.from_arrays(arrays, names=[f"c{number}" for number in range(len(arrays))])


def json_table(columns: Sequence[list[Any]], types: Sequence[str]) -> tuple[str, list[str]]:
    """Give a query, and its parameters, for the same table as `arrow_table`."""
    items = (
        f"""unnest(from_json(${n + 1}, '["{_JSON_TYPES.get(type_, "VARCHAR")}"]')) AS c{n}"""
        for n, type_ in enumerate(types)
    )
    return f"SELECT {', '.join(items)}", [json.dumps(each, ensure_ascii=False) for each in columns]


def weight_of(columns: Sequence[list[Any]], types: Sequence[str]) -> int:
    """Estimate the cost of `json_table`, in characters of text."""
    texts = (each for each, type_ in zip(columns, types, strict=True) if type_ not in _JSON_TYPES)
    characters = sum(sum(map(len, filter(None, each))) for each in texts)
    return characters + _VALUE_WEIGHT * sum(map(len, columns))
