"""Proposes the range for a list that is the rows of a table whose header names its columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from turbohtml import Element

from webquery.locate.lists.links import names_parent
from webquery.locate.selector_writer.records import list_selector
from webquery.records.auto.column_names import identifier
from webquery.records.auto.column_types import type_for
from webquery.records.auto.columns import PageList, column_of, field_candidates, outer_columns
from webquery.records.declared import named_field
from webquery.records.fields import Field, Rows
from webquery.records.sources.html import data_tables, row_fields, table_rows
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.settings.fields import Settings


def as_table(found: PageList) -> tuple[PageList, list[Element]] | None:
    """Give the data tables that a list's rows belong to, with the list as their rows make it.

    A table is read whole unless it has many rows that are no records, such as headings.
    """
    if any(len(record) > 1 or record[0].tag != "tr" for record in found.records):
        return None
    tables = list(dict.fromkeys(filter(None, (row.closest("table") for row in found.elements))))
    if not set(tables).issubset(data_tables(found.page)):
        return None
    rows, known = table_rows(found.page, tables).elements, set(found.elements)
    width = min(_width(row) for row in known)
    rows_kept = [
        row for row in rows if row in known or (_width(row) >= width and not _leads_up(row))
    ]
    if not rows_kept:
        return None
    return PageList(found.page, [[row] for row in rows_kept]), tables if rows_kept == rows else []


def table_spec(
    lists: Sequence[PageList], tables: Sequence[list[Element]], settings: Settings
) -> RecordSpec | None:
    """Give the range, or None if no header names the columns.

    A named column stays even if it is empty here, since later pages may fill it.
    """
    pages = [Rows(len(each.records), _fields_of(each)) for each in lists]
    is_named = [field.name != f"column{at}" for at, field in enumerate(pages[0].fields, 1)]
    added = _link_columns(lists, settings)
    matches = list_selector(*tables) if all(tables) else list_selector(*(e.elements for e in lists))
    if not any(is_named):
        return None if added else RecordSpec(matches=matches)
    columns: dict[str, ColumnSpec] = {}
    seen: list[list[str | None]] = []
    for field, has_name in zip(pages[0].fields, is_named, strict=True):
        values = [v for rows in pages for v in _values(named_field(rows, field.name), rows.count)]
        texts = list(filter(None, values))
        is_idle = not texts or (len(set(values)) == 1 and len(values) > 1)
        is_doubled = values in seen and (len(set(values)) > 3 or not has_name)
        has_no_cells = bool(field.absent) and b"0" not in field.absent
        if (is_idle and not has_name) or is_doubled or has_no_cells:
            continue
        seen.append(values)
        name = identifier(field.name)
        is_found = name not in columns and named_field(pages[0], name) is field
        columns[name if is_found else field.name] = ColumnSpec(
            name=name if is_found else field.name,
            type=type_for(texts, lists[0].page.options),
            presence="optional" if None in values else "expected",
        )
    for column, texts in added:
        cells = (set(values) for values in seen)
        if column.name == "url":
            name = "url" if "url" not in columns else "link_url"
            columns[name] = replace(column, name=name)
        elif not any(each.issuperset(texts) for each in cells):
            columns = {"title": column} | {
                name: c for name, c in columns.items() if name != "title"
            }
    columns |= {c.name: c for c in outer_columns(lists, settings) if c.name not in columns}
    return RecordSpec(matches=matches, columns=tuple(columns.values()) or None)


def _link_columns(
    lists: Sequence[PageList], settings: Settings
) -> list[tuple[ColumnSpec, list[str]]]:
    """Give the row's link, and its title, which may be only a part of a cell."""
    if lists[0].elements[-1].select_one("a[href]") is None:
        return []
    roles = [each for each in field_candidates(lists) if each.role in ("title", "url")]
    found = ((column_of(each, lists, settings), each.texts) for each in roles)
    return [(column, texts) for column, texts in found if column]


def _fields_of(found: PageList) -> Callable[[], list[Field]]:
    return lambda: row_fields(found.page, found.elements)


def _values(field: Field | None, count: int) -> list[str | None]:
    return [None] * count if field is None else field.to_list()


def _leads_up(row: Element) -> bool:
    return any(names_parent(link.text) for link in row.select("a"))


def _width(row: Element) -> int:
    return len(row.select(":scope > td, :scope > th"))
