"""The fields of a list's records as a user picks them: by a click, or from all that there are."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, takewhile
from typing import NamedTuple

from turbohtml import Element, Text

from webquery.documents.page import Page
from webquery.locate.alignment import find_fields
from webquery.locate.fields import FoundField, Places
from webquery.locate.lists.counterparts import counterparts
from webquery.locate.paths import lineage
from webquery.records.auto.candidates import ColumnCandidate
from webquery.records.auto.column_names import identifier
from webquery.records.auto.column_types import type_for
from webquery.records.auto.columns import PageList, column_of, values_of
from webquery.records.auto.roles import assign_roles
from webquery.records.declared import declared_field, named_field
from webquery.records.page_records import find_rows
from webquery.records.sources.html_grid import cell_text, own_cells
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.selectors.selector import compile_selector
from webquery.settings.fields import Settings

_PART = re.compile(r"::(?:text|attr\([^)]*\))")
_MOST_RECORDS = 400
_SAMPLED = 60
_MOST_CONTINUING = 3
_MOST_OFFERED = 40


class PickedField(NamedTuple):
    """A field as a column, with its first value. `is_new` if the range has no column for it."""

    column: ColumnSpec
    sample: str
    is_new: bool


class ListFields:
    """The records that a range finds in one HTML page, and their fields."""

    def __init__(self, page: Page, spec: RecordSpec, settings: Settings) -> None:
        self._page, self._spec, self._settings = page, spec, settings
        self._rows = find_rows(page, spec, settings)
        self._read: dict[ColumnSpec, list[str | None]] = {}
        self.records = _with_continuations(self._rows.elements)
        """Each is an element, and the siblings that continue it."""

    def record_at(self, element: Element) -> list[Element] | None:
        """Give the innermost record that holds an element."""
        holders = {part: record for record in self.records for part in record}
        return next((holders[each] for each in lineage(element)[::-1] if each in holders), None)

    def fields_at(self, element: Element, record: list[Element]) -> Iterator[PickedField]:
        """Yield what a click on this element may mean: a link's text comes before its URL."""
        sample = [record, *(each for each in self.records[:_SAMPLED] if each != record)]
        candidates = [each for each in self._candidates(sample) if each.values[0]]
        text = cell_text(element)
        same = [each for each in element.iter_elements() if cell_text(each) == text]
        around = takewhile(lambda each: each != record[0].parent, lineage(element)[-2::-1])
        places = [element, *same, *around]
        found = [
            candidate
            for place in dict.fromkeys(places)
            for candidate in candidates
            if place in candidate.field.places[0]
        ]
        shown = [each for each in found if each.field.kind in ("text", "image")]
        links = [each for each in found if each.field.kind == "link"]
        # Of the texts round it, only the nearest is what the user sees there.
        for choices in (chain(shown[:1], self._at_its_place(element, sample)), links[:1]):
            picked = (self._picked(each, record) for each in choices)
            yield from islice(filter(None, picked), 1)

    def spare_fields(self) -> list[PickedField]:
        """Give the fields that are no column yet, those that vary first."""
        candidates = self._candidates(self.records[:_SAMPLED])
        candidates.sort(key=lambda each: not each.is_informative())
        found = [
            *map(self._compared, self._named_columns),
            *(self._picked(each, None) for each in candidates[:_MOST_OFFERED]),
        ]
        spare = {tuple(self._texts(each.column)): each for each in found if each and each.is_new}
        return list(spare.values())

    def places_of(self, column: ColumnSpec) -> list[Element]:
        """Give the elements from which a column takes its values."""
        heads = self._rows.elements[:_MOST_RECORDS]
        if column.selector is None:
            texts = zip(heads, self._texts(column), strict=False)
            return _cells_holding([(row, text) for row, text in texts if text])
        css = _PART.sub("", column.selector) or ":scope"
        selector = compile_selector(css, relative=True, settings=self._settings)
        most = None if column.type.endswith("[]") else 1
        matches = selector.select_each(self._page, heads)
        return [each for found in matches for each in found[:most] if isinstance(each, Element)]

    def _candidates(self, sample: list[list[Element]]) -> list[ColumnCandidate]:
        fields = find_fields(sample, set(self._rows.elements).__contains__)
        candidates = [each for f in fields if (each := ColumnCandidate(f, len(sample))).texts]
        assign_roles(candidates)
        return candidates

    def _at_its_place(
        self, element: Element, sample: list[list[Element]]
    ) -> Iterator[ColumnCandidate]:
        """Yield a field for a text that the search for fields passed over, such as a caption."""
        if not any(isinstance(each, Text) and each.data.strip() for each in element.children):
            return
        scopes = {record[0]: at for at, record in enumerate(sample)}
        places: Places = {}
        for each in (element, *counterparts(element, "html")):
            if holder := next((e for e in lineage(each)[::-1] if e in scopes), None):
                places.setdefault(scopes[holder], [each])
        if 0 in places:
            field = FoundField("text", places, scopes={at: e for e, at in scopes.items()})
            yield ColumnCandidate(field, len(sample))

    def _picked(
        self, candidate: ColumnCandidate, record: list[Element] | None
    ) -> PickedField | None:
        # The clicked record may lie past those from which a column is typed.
        lists = [PageList(self._page, [*filter(None, [record]), *self.records])]
        column = column_of(candidate, lists, self._settings)
        if column and record and not candidate.field.is_list and candidate.field.kind == "text":
            # A selector may fit most records only, and must not miss the very one clicked.
            [read] = values_of(column, [PageList(self._page, [record])], self._settings)
            if not read or read not in (candidate.values[0] or ""):
                return None
        return self._compared(column) if column else None

    def _compared(self, column: ColumnSpec) -> PickedField:
        """Prefer a column with the same values that the range has, or that a header names."""
        texts = self._texts(column)
        first = next(filter(None, texts), "")
        present = self._spec.columns or ()
        for known in (*present, *self._named_columns):
            if self._texts(known) == texts:
                return PickedField(known, first, known not in present)
        return PickedField(column, first, True)

    @cached_property
    def _named_columns(self) -> list[ColumnSpec]:
        if not self.records or self.records[0][0].tag != "tr":
            return []
        columns = []
        for at, field in enumerate(self._rows.fields, 1):
            texts = list(filter(None, field.to_list()))
            if texts and field.name != f"column{at}":
                name = identifier(field.name)
                name = name if named_field(self._rows, name) is field else field.name
                columns.append(ColumnSpec(name=name, type=type_for(texts, self._page.options)))
        return columns

    def _texts(self, column: ColumnSpec) -> list[str | None]:
        if column not in self._read:
            as_text = replace(column, type="VARCHAR")
            field = declared_field(self._page, self._rows, as_text, self._settings)
            self._read[column] = field.to_list()
        return self._read[column]


def _with_continuations(elements: list[Element]) -> list[list[Element]]:
    """Join to each record the siblings that most have before the next, as a `dt` has its `dd`."""
    heads = set(elements)
    tails = []
    for element in elements:
        siblings = (each for each in element.next_siblings if isinstance(each, Element))
        tails.append(list(islice(takewhile(lambda e: e not in heads, siblings), _MOST_CONTINUING)))
    lengths = sorted(map(len, tails[:-1]))
    usual = lengths[len(lengths) // 4] if lengths else 0
    return [[head, *tail[:usual]] for head, tail in zip(elements, tails, strict=True)]


def _cells_holding(texts: list[tuple[Element, str]]) -> list[Element]:
    """Give the cells of the table's column that has these rows' texts most often."""
    by_place: dict[int, list[Element]] = {}
    for row, text in texts:
        for place, cell in enumerate(own_cells(row)):
            if cell_text(cell) == text:
                by_place.setdefault(place, []).append(cell)
    return max(by_place.values(), key=len, default=[])
