"""`NEXT(...)`: paging by the parameters that the query names."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from turbohtml import Element

from webquery.documents.formats.json.tree import is_empty_array, json_text
from webquery.documents.page import Page
from webquery.navigation.api import names
from webquery.navigation.api.evidence import sign_of_more
from webquery.navigation.api.paginator import ListingPage, Onward, Turn
from webquery.navigation.api.parameters import RequestParameters, Slot, with_parameters
from webquery.navigation.api.rules import is_cursor
from webquery.navigation.api.signs import plain
from webquery.navigation.paths import Assignment
from webquery.records.shapes import read_json
from webquery.selectors.selector import compile_selector, item_text
from webquery.settings.fields import Settings

_PAGE = 10
"""A page with a multiple of so many records looks full."""


@dataclass(frozen=True, slots=True)
class SelectedValues:
    """The extractor of a NEXT step: for each of its selectors, the value of its last match."""

    assignments: tuple[Assignment, ...]
    settings: Settings = field(hash=False)

    def __call__(self, page: Page) -> dict[str, Any]:
        return {a.name: self._value(page, a.selector) for a in self.assignments if a.selector}

    def _value(self, page: Page, selector: str) -> Any:
        items = compile_selector(selector, settings=self.settings).select(page)
        if not items:
            return None
        last = items[-1]
        if page.model != "json" or not isinstance(last, Element):
            field = last.attr("value") if isinstance(last, Element) else None
            return item_text(last).strip() or field
        if is_empty_array(last):
            return None
        array = [item for item in items if isinstance(item, Element) and item.parent == last.parent]
        if array[0].attr("array") is not None:
            return [read_json(json_text(item)) for item in array]
        return read_json(json_text(last))


class WrittenPaginator:
    """A `Paginator` that sends a page's request again, with the parameters that a NEXT sets."""

    def __init__(
        self, assignments: tuple[Assignment, ...], selected: Callable[[], dict[str, Any] | None]
    ) -> None:
        self._assignments = assignments
        self._selected = selected

    def onward(self, here: ListingPage) -> Onward:
        signs, found = here.signs, self._selected() or {}
        if signs.has_more is False or (signs.is_list and not signs.size and not signs.has_more):
            return Onward()
        more = sign_of_more(here) if signs.has_more or here.before is None else None
        if not all(is_cursor(found.get(each.name)) for each in self._assignments if each.selector):
            return Onward(more=more)
        parameters = RequestParameters(here.request, signs.records_at)
        choices = [self._choices(each, parameters, found) for each in self._assignments]
        turns = [
            Turn(request, None, changes, is_probe=more is None and not found)
            for changes in map(dict, product(*choices))
            # The parameters that the request lacks go all into its body, or all into its URL.
            if len({slot.place for slot in changes if parameters.value_at(slot) is None}) <= 1
            if (request := with_parameters(here.request, changes)) != here.request
        ]
        is_full = signs.size >= _PAGE and signs.size % _PAGE == 0
        if more is None and here.before is None and signs.counts_records and is_full:
            # The first page again means that the server does not know the parameter.
            is_all = signs.stated is not None and signs.stated.total == signs.size
            more = None if is_all or not turns else f"it looks full, with {signs.size:,} records"
        return Onward(tuple(turns), more, self._step(), self._skips(here))

    def _step(self) -> str:
        written = (
            f"{each.name} = '{each.selector}'"
            if each.selector
            else f"{each.name} += {each.increment}"
            for each in self._assignments
        )
        return f"NEXT({', '.join(written)})"

    def _skips(self, here: ListingPage) -> str | None:
        size = here.signs.size if here.signs.counts_records else 0
        for each in self._assignments:
            if 0 < size < each.increment and names.OFFSET.fullmatch(plain(each.name)):
                return (
                    f"NEXT moved {each.name} by {each.increment:,} after {size:,} records, "
                    f"and may have passed over some; write [next], or {each.name} += {size}"
                )
        return None

    def _choices(
        self, assignment: Assignment, parameters: RequestParameters, found: dict[str, Any]
    ) -> list[tuple[Slot, Any]]:
        slots = parameters.slots(assignment.name)
        if assignment.selector:
            return [(slot, found[assignment.name]) for slot in slots]
        now, step = parameters.value_at(slots[0]), assignment.increment
        if str(now).isdecimal():
            return [(slots[0], type(now)(int(now) + step))]
        # Without its number, the first page is either page 0 or page 1.
        is_offset = step > 1 or names.OFFSET.fullmatch(plain(assignment.name))
        return list(product(slots, (step,) if is_offset else (1, 2)))
