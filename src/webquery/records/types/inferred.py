"""Infers the columns of a source from its pages. A type is given only if it changes no value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from arro3.core import ChunkedArray, Table

from webquery.records.fields import Field, absent_field
from webquery.records.shapes import (
    NUMBERS,
    ListOf,
    Shape,
    as_json,
    is_nested,
    merged,
    type_of,
)
from webquery.records.types.casts import from_json, is_compound
from webquery.records.types.engine import query, table_of, text_array

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?(e[-+][0-9]+)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9:.]+)?")
_WHOLE = "-?(0|[1-9][0-9]*)"

TypeTest = tuple[str, str]
"""A type, and the SQL test that each value `{c}` has to pass."""


@dataclass(slots=True)
class InferredColumn:
    """A column that the query did not declare, with its inferred type and all its values."""

    name: str
    type: str
    values: ChunkedArray
    absent: bytes
    optional: bool


def infer_columns(pages: Sequence[tuple[int, Sequence[Field]]]) -> list[InferredColumn]:
    """Merge and type the fields of pages, each given with its number of records."""
    by_name = [{field.name.lower(): field for field in fields} for _, fields in pages]
    names: dict[str, str] = {}
    for _, fields in pages:
        for field in fields:
            names.setdefault(field.name.lower(), field.name)
    columns, type_tests = [], []
    for key, name in names.items():
        parts = [
            (count, fields.get(key) or absent_field(name, count))
            for (count, _), fields in zip(pages, by_name, strict=True)
            if count
        ]
        column, shape = _merge_fields(name, parts)
        column.optional = all(fields[key].optional for fields in by_name if key in fields)
        columns.append(column)
        stored = _stored_type([field for _, field in parts])
        if stored and is_compound(stored):
            sql = f"SELECT {from_json('v', stored)} FROM t"
            column.values = query(sql, t=table_of({"v": column.values})).column(0)
        column.type = stored or column.type
        type_tests.append([] if stored else _type_tests(shape, column.values))
    _settle_types(columns, type_tests)
    return columns


def _stored_type(fields: list[Field]) -> str | None:
    """Give the type that every file with a value has for the column."""
    if not any(field.stored_type for field in fields):
        return None
    types = {f.stored_type for f in fields if f.stored_type or any(f.to_list())}
    return (
        "TIMESTAMP" if types == {"DATE", "TIMESTAMP"} else types.pop() if len(types) == 1 else None
    )


def _merge_fields(name: str, parts: list[tuple[int, Field]]) -> tuple[InferredColumn, Shape]:
    shapes = {field.shape for _, field in parts} - {"null"}
    # XML cannot show that a child which comes once in this page may repeat.
    repeats = any(isinstance(shape, ListOf) for shape in shapes) and "text" in shapes
    fields = [
        _as_lists(field) if repeats and field.shape == "text" else field for _, field in parts
    ]
    nothing: Shape = "null"
    shape = reduce(merged, (field.shape for field in fields), nothing)
    arrays = [
        text_array([text and as_json(text) for text in field.to_list()])
        if is_nested(shape) and field.shape in ("text", "string")
        else text_array(field.values)
        for field in fields
    ]
    if len(arrays) == 1:
        values = arrays[0]
    else:
        chunks = [chunk for array in arrays for chunk in array.chunks]
        values = ChunkedArray(chunks or text_array([]).chunks)
    if not isinstance(shape, str):
        sql = f"SELECT {from_json('v', type_of(shape))} FROM t"
        values = query(sql, t=table_of({"v": values})).column(0)
    absent = b""
    if any(field.absent for _, field in parts):
        absent = b"".join(field.absent or b"0" * count for count, field in parts)
    if shape == "number" and "integer" in shapes:
        shape = "exact"
    elif shape == "string" and "text" in shapes and shapes <= {"text", "boolean", *NUMBERS}:
        shape = "text"
    return InferredColumn(name, type_of(shape), values, absent, False), shape


def _as_lists(field: Field) -> Field:
    lists = [text and as_json([text]) for text in field.to_list()]
    return Field(field.name, lists, field.absent, ListOf("string"))


def _type_tests(shape: Shape, values: ChunkedArray) -> list[TypeTest]:
    """Give the types that the first value allows, the narrowest first."""
    if shape not in ("text", "string", "exact") or values.null_count == len(values):
        return []
    chunk = next(chunk for chunk in values.chunks if chunk.null_count < len(chunk))
    first: str = next(filter(None, (chunk[at].as_py() for at in range(len(chunk)))))
    if shape == "exact":
        return [
            ("HUGEINT", _round_trips("HUGEINT")),
            ("DOUBLE", f"length({{c}}) < 16 AND {{c}} NOT LIKE '%E%' OR {_round_trips('DOUBLE')}"),
            ("DECIMAL(38,20)", r"regexp_full_match({c}, '-?[0-9]{{1,18}}(\.[0-9]{{1,20}})?')"),
        ]
    if day := _DATE.fullmatch(first):
        kind = "TIMESTAMP" if day[1] else "DATE"
        return [(kind, f"{_round_trips(kind)} AND {{c}} BETWEEN '0' AND ':'")]
    if shape == "string":
        return []
    if first in ("true", "false"):
        return [("BOOLEAN", "{c} IN ('true', 'false')")]
    number = _NUMBER.fullmatch(first)
    return _number_tests(number[1]) if number else []


def _number_tests(fraction: str | None) -> list[TypeTest]:
    """`2.50` beside `3.10` is a DECIMAL. `1.10` beside `1.9`, or `2.0` beside `7`, stays text."""
    double = f"regexp_matches({{c}}, '^-?[0-9]') AND {_round_trips('DOUBLE')}"
    digits = r"\.[0-9]*[1-9]"
    bare, pointed = (
        (
            "DOUBLE",
            f"CASE WHEN length({{c}}) < 16 AND regexp_full_match({{c}}, '{_WHOLE}{ending}')"
            f" THEN true ELSE {also} AND {double} END",
        )
        for ending, also in ((f"({digits})?", "{c} NOT LIKE '%.0'"), (rf"({digits}|\.0)", "true"))
    )
    if fraction is None:
        return [("BIGINT", _round_trips("BIGINT")), bare, pointed]
    scale = len(fraction)
    form = rf"{_WHOLE}\.{'[0-9]' * scale}"
    fixed = [
        (
            f"DECIMAL({width},{scale})",
            f"length({{c}}) <= {width} AND regexp_full_match({{c}}, '{form}')",
        )
        for width in (18, 38)
        if scale < width - 1
    ]
    return [bare, pointed, *fixed]


def _round_trips(kind: str) -> str:
    """Give the SQL test that a value is spelled the same after a cast to the type."""
    return f"try_cast({{c}} AS {kind})::VARCHAR = {{c}}"


def _settle_types(columns: list[InferredColumn], type_tests: list[list[TypeTest]]) -> None:
    """Give each column the first type that all its values pass."""
    if not any(type_tests):
        return
    table = table_of({f"c{at}": columns[at].values for at, t in enumerate(type_tests) if t})
    if len(table) > 10_000:
        # Most tests that fail do so in the first rows, at little cost.
        every = [(at, type_test) for at, left in enumerate(type_tests) for type_test in left]
        for (at, type_test), passed in zip(
            every, _run_tests(table.slice(0, 2000), every), strict=True
        ):
            if not passed:
                type_tests[at].remove(type_test)
    while current := [(at, left.pop(0)) for at, left in enumerate(type_tests) if left]:
        for (at, (kind, _)), passed in zip(current, _run_tests(table, current), strict=True):
            if passed:
                columns[at].type = kind
                type_tests[at].clear()


def _run_tests(table: Table, type_tests: list[tuple[int, TypeTest]]) -> list[bool]:
    tests = ", ".join(
        f"bool_and(c{at} IS NULL OR coalesce({test.format(c=f'c{at}')}, false)) AS t{number}"
        for number, (at, (_, test)) in enumerate(type_tests)
    )
    return [column[0].as_py() for column in query(f"SELECT {tests} FROM t", t=table).columns]
