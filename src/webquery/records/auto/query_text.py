"""Writes a `Record` range as the text of a query."""

import re
from functools import cache

from webquery.documents.option_checks import OPTION_NAMES
from webquery.documents.options import ReadOptions
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.records.types.engine import query
from webquery.sql_quoting import quote_name, quote_string


def as_query(source: str | None, spec: RecordSpec) -> str:
    """Write a range as a query. With no `source`, the query takes the parameter `$source`."""
    start = "$source" if source is None else quote_string(source)
    return f"SELECT r.*\nFROM {range_text('r', start, spec)}\n"


def range_text(variable: str, start: str, spec: RecordSpec) -> str:
    """Write a range, whose `start` is SQL."""
    lines = [f"Record {variable} SUCH THAT base = {start}"]
    if spec.auto:
        lines.append("  MATCHES AUTO")
    elif spec.matches:
        lines.append(f"  MATCHES {quote_string(spec.matches)}")
    if spec.columns:
        columns = ",\n".join(f"    {column_text(column)}" for column in spec.columns)
        lines.append(f"  COLUMNS (\n{columns}\n  )")
    if not spec.seeks_total:
        lines.append("  EXPECT NULL")
    if options := _option_clauses(spec.options):
        lines.append(f"  WITH ({', '.join(options)})")
    return "\n".join(lines)


def selectors_text(spec: RecordSpec) -> str:
    """Write a range's MATCHES and COLUMNS on one line."""
    matches = spec.matches and f"MATCHES {quote_string(spec.matches)}"
    columns = f"COLUMNS ({', '.join(map(column_text, spec.columns))})" if spec.columns else ""
    return " ".join(filter(None, (matches, columns))) or "the natural rows"


def name_text(name: str) -> str:
    """Write a column's name, in quotes only if it needs them."""
    is_plain = re.fullmatch(r"[a-z_]\w*", name) and name not in _reserved_words()
    return name if is_plain else quote_name(name)


@cache
def _reserved_words() -> frozenset[str]:
    keywords = query(
        "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'"
    )
    return frozenset({*keywords.column(0).to_pylist(), "optional", "required"})


def column_text(column: ColumnSpec) -> str:
    parts = [
        name_text(column.name),
        "" if column.type == "VARCHAR" else column.type,
        quote_string(column.selector) if column.selector else "",
        "OPTIONAL" if column.presence == "optional" else "",
    ]
    return " ".join(filter(None, parts))


def _option_clauses(options: ReadOptions) -> list[str]:
    values = {name: getattr(options, name) for name in OPTION_NAMES}
    return [
        f"{name} = {quote_string(value) if isinstance(value, str) else value}"
        for name, value in values.items()
        if value is not None
    ]
