"""Proposes `COLUMNS` for a list: a name, a type and a selector for each field that informs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from turbohtml import Element

from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.locate.alignment import find_fields
from webquery.locate.surroundings import heading_selector, trailing_selectors
from webquery.records.auto.candidates import ColumnCandidate, without_doubles
from webquery.records.auto.column_names import name_for
from webquery.records.auto.column_types import type_for
from webquery.records.auto.roles import assign_roles
from webquery.records.declared import declared_field
from webquery.records.fields import Rows, distinct_names
from webquery.records.spec import ColumnSpec
from webquery.settings.fields import Settings

_SAMPLED = 30
_TYPED_FROM = 400
_MOST_COLUMNS = 20
_WHOLE = ColumnSpec(name="text", selector=":scope")
_DOWNLOAD = re.compile(r"\.(?:pdf|zip|csv|xlsx?|docx?|epub|mp3|gz)(?:\?|$)|/pdf/", re.IGNORECASE)


class PageList(NamedTuple):
    """A list's records on one page. Each is an element, and the siblings that continue it."""

    page: Page
    records: Sequence[Sequence[Element]]

    @property
    def elements(self) -> list[Element]:
        return [record[0] for record in self.records]


def propose_columns(lists: Sequence[PageList], settings: Settings) -> list[ColumnSpec]:
    """Give the title and link first. No column is rare, constant or a copy of another."""
    chosen = [each for each in field_candidates(lists) if _is_wanted(each)]
    leading = [each for role in ("title", "url") for each in chosen if each.role == role]
    ranked = sorted(chosen, key=lambda each: (each.role is None, -each.share))[:_MOST_COLUMNS]
    ordered = [*leading, *(each for each in chosen if each in ranked and each not in leading)]
    columns = [column_of(each, lists, settings) for each in ordered]
    roles = {each.role for each in ordered}
    read = [each for each, column in zip(ordered, columns, strict=True) if column]
    whole = [_WHOLE] if "title" not in roles and _misses_most(read, lists[0]) else []
    return with_distinct_names(
        [
            replace(column, name=f"other_{column.name}")
            if not each.role and column.name in roles
            else column
            for each, column in zip(ordered, columns, strict=True)
            if column
        ]
        + whole
        + outer_columns(lists, settings)
    ) or [_WHOLE]


def _misses_most(read: Sequence[ColumnCandidate], found: PageList) -> bool:
    """Tell whether these fields leave out most of what the records show."""
    shown = [len(visible_text(each)) for each in found.elements[:_SAMPLED]]
    taken = sum(each.length * each.share for each in read if each.field.kind == "text")
    return taken < 0.3 * sum(shown) / len(shown)


def outer_columns(lists: Sequence[PageList], settings: Settings) -> list[ColumnSpec]:
    """Give the columns for the heading above each record, and for the text after it."""
    columns = []
    for name, selector in (
        ("section", heading_selector([each.records for each in lists])),
        *trailing_selectors(lists[0].elements).items(),
    ):
        column = ColumnSpec(name=name, selector=selector)
        values = values_of(column, lists, settings) if selector else [None]
        if all(values) and len(set(values)) > 1:
            kind = type_for(list(filter(None, values)), lists[0].page.options)
            if kind in ("DATE", "TIMESTAMP"):
                column = replace(column, name=name.replace("description", "date"), type=kind)
            columns.append(column)
    return columns


def column_named(name: str, lists: Sequence[PageList], settings: Settings) -> ColumnSpec | None:
    """Give the field that would have this name, even if it is too rare or constant to propose."""
    candidates = [each for each in _all_fields(lists) if each.texts]
    assign_roles(candidates)
    named = next((each for each in candidates if name_for(each) == name), None)
    return column_of(named, lists, settings) if named else None


def field_candidates(lists: Sequence[PageList]) -> list[ColumnCandidate]:
    """Give the informative fields of a sample of the records, with their roles."""
    candidates = [each for each in _all_fields(lists) if each.is_informative()]
    assign_roles(candidates)
    return without_doubles(candidates)


def _all_fields(lists: Sequence[PageList]) -> list[ColumnCandidate]:
    sample = [each for _, records in lists for each in records[:: len(records) // _SAMPLED or 1]]
    # In a tree of threads a record holds its replies, which are records themselves.
    records = {element for each in lists for element in each.elements}
    return [
        ColumnCandidate(field, len(sample)) for field in find_fields(sample, records.__contains__)
    ]


def column_of(
    candidate: ColumnCandidate, lists: Sequence[PageList], settings: Settings
) -> ColumnSpec | None:
    """Give a field as a column, or None if no selector reads it."""
    if (selector := candidate.field.selector()) is None:
        return None
    column = ColumnSpec(name=name_for(candidate), selector=selector)
    if candidate.field.is_list and candidate.field.kind == "text":
        column = replace(column, type="VARCHAR[]")
    is_text = candidate.role == "title" or candidate.field.kind in ("link", "image")
    is_stamped = candidate.field.first.attr("datetime") is not None and not candidate.field.part
    values = values_of(column, lists, settings)
    if not any(values):
        return None
    if not is_text and column.type == "VARCHAR":
        texts = values_of(replace(column, type="DATE"), lists, settings) if is_stamped else values
        column = replace(column, type=type_for(list(filter(None, texts)), lists[0].page.options))
    return replace(column, presence="optional") if None in values else column


def values_of(
    column: ColumnSpec, lists: Sequence[PageList], settings: Settings
) -> list[str | None]:
    """Read a column's text as a query would."""
    values = []
    for each in lists:
        elements = each.elements[:_TYPED_FROM]
        rows = Rows(len(elements), make_elements=elements.copy)
        values += declared_field(each.page, rows, column, settings).to_list()
    return values


def with_distinct_names(columns: list[ColumnSpec]) -> list[ColumnSpec]:
    names = distinct_names([column.name for column in columns])
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]


def _is_wanted(candidate: ColumnCandidate) -> bool:
    """Of links and images, a record needs its own, and those to files."""
    if candidate.role or candidate.field.kind in ("text", "attribute"):
        return True
    return candidate.field.kind == "link" and all(map(_DOWNLOAD.search, candidate.texts))
