"""Finds the fields that a listing's first pages lack, or in which those pages do not vary."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from turbohtml import Element

from webquery.documents.page import Page
from webquery.locate.fields import look_of
from webquery.records.auto.columns import PageList, propose_columns, values_of, with_distinct_names
from webquery.records.page_records import find_rows
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.settings.fields import Settings

_Look = tuple[str, str]
_FEW_TEXTS = 3


class LaterFields:
    """Looks through the later pages of a listing, and adds columns to its range, `spec`."""

    def __init__(
        self, spec: RecordSpec, first: Callable[[], Sequence[Page]], settings: Settings
    ) -> None:
        """`first` gives the pages from which the range was chosen, so that none need be held."""
        self.spec = spec
        self.rows_seen = 0
        self._first = first
        self._settings = settings
        self._tried: Counter[_Look] = Counter()

    @property
    def may_grow(self) -> bool:
        """False for a table, whose header has named all its fields."""
        return bool(self.spec.columns) and all(each.selector for each in self.spec.columns or ())

    def see(self, page: Page) -> list[ColumnSpec]:
        """Add a column for each field that this page is the first to show, and give those."""
        if not self.may_grow or not (found := self._list_of(page)).records:
            return []
        self.rows_seen += len(found.records)
        # Proposing columns is costly, so what gave none is tried again only once it is commoner.
        novel = Counter(self._novel_looks(found.elements))
        if not any(count > 2 * self._tried[look] for look, count in novel.items()):
            return []
        self._tried |= novel
        known = self.spec.columns or ()
        columns = with_distinct_names([*known, *self._new_columns(found)])
        self.spec = replace(self.spec, columns=tuple(columns))
        return columns[len(known) :]

    def share_filled(self, column: ColumnSpec, page: Page) -> float:
        values = values_of(column, [self._list_of(page)], self._settings)
        return sum(map(bool, values)) / len(values)

    def _list_of(self, page: Page) -> PageList:
        rows = find_rows(page, self.spec, self._settings).elements if page.model == "html" else []
        return PageList(page, [[element] for element in rows])

    @cached_property
    def _usual_texts(self) -> dict[_Look, set[str] | None]:
        """The few texts of each kind of element in the first pages; None where they are many."""
        texts: dict[_Look, set[str]] = {}
        for page in self._first():
            for inner in _inside(self._list_of(page).elements):
                texts.setdefault(look_of(inner), set()).add(_leaf_text(inner))
        return {look: each if len(each) <= _FEW_TEXTS else None for look, each in texts.items()}

    def _novel_looks(self, records: Sequence[Element]) -> Iterator[_Look]:
        for inner in _inside(records):
            usual = self._usual_texts.get(look := look_of(inner), ())
            if usual is not None and _leaf_text(inner) not in usual:
                yield look

    def _new_columns(self, found: PageList) -> Iterator[ColumnSpec]:
        first = [each for each in map(self._list_of, self._first()) if each.records]
        lists, settings = [*first[:1], found], self._settings
        read = [values_of(column, [found], settings) for column in self.spec.columns or ()]
        for column in propose_columns(lists, settings):
            earlier = {str(value) for value in values_of(column, first, settings) if value}
            values = values_of(column, [found], settings)
            is_new = len(earlier) < 2 and any(v and str(v) not in earlier for v in values)
            if is_new and values not in read:
                yield replace(column, presence="optional")


def _inside(records: Sequence[Element]) -> Iterator[Element]:
    return (inner for record in records for inner in record.iter_elements())


def _leaf_text(element: Element) -> str:
    return element.text if element.find() is None else ""
