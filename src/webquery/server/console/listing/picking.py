"""The jobs that find a listing's records and fields in its first page. They fetch nothing."""

from dataclasses import dataclass
from typing import Any

from webquery.documents.text import visible_text
from webquery.errors import UsageError
from webquery.locate.paths import lineage
from webquery.records.auto.picked import ListFields, PickedField
from webquery.records.spec import RecordSpec
from webquery.server.console.listing.first_page import FirstPage, numbered
from webquery.settings.fields import Settings

_MOST_MARKED = 1000
_LONGEST_SAMPLE = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class ListInPage:
    """A page, and the range that reads its list."""

    page: FirstPage
    spec: RecordSpec


@dataclass(frozen=True, slots=True, kw_only=True)
class ClickInPage:
    """A click on the element of this number, and the range if one reads the page's elements."""

    page: FirstPage
    spec: RecordSpec | None
    number: int


def run_marks(settings: Settings, asked: ListInPage) -> dict[str, Any]:
    """Give the numbers of the records' elements, and of those that hold each column's values."""
    page = asked.page.opened(settings)
    fields, numbers = ListFields(page, asked.spec, settings), numbered(page)
    return {
        "count": len(fields.records),
        "records": [numbers[part] for record in fields.records[:_MOST_MARKED] for part in record],
        "columns": [[numbers[e] for e in fields.places_of(c)] for c in asked.spec.columns or ()],
    }


def run_spare_fields(settings: Settings, asked: ListInPage) -> list[dict[str, Any]]:
    fields = ListFields(asked.page.opened(settings), asked.spec, settings)
    return [_described(each) for each in fields.spare_fields()]


def run_click(settings: Settings, click: ClickInPage) -> dict[str, Any]:
    """Give the `fields` that were clicked. Outside the records, tell what stands there."""
    page = click.page.opened(settings)
    numbers = numbered(page)
    if not 0 <= click.number < len(numbers):
        raise UsageError("That is no part of the page", remedy="click a value", code="bad-pick")
    element = list(numbers)[click.number]
    fields = click.spec and ListFields(page, click.spec, settings)
    if fields and (record := fields.record_at(element)):
        return {"fields": [_described(each) for each in fields.fields_at(element, record)]}
    around = [numbers[each] for each in lineage(element)[::-1]]
    return {"around": around, "text": visible_text(element)[:_LONGEST_SAMPLE]}


def _described(field: PickedField) -> dict[str, Any]:
    return {"spec": field.column, "sample": field.sample[:_LONGEST_SAMPLE], "isNew": field.is_new}
