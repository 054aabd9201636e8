"""Tells whether a listing shows some records on more than one page, as pinned ones are."""

from collections.abc import Sequence

from webquery.documents.page import Page
from webquery.records import row_keys
from webquery.records.page_records import find_rows, read_records
from webquery.records.spec import RecordSpec
from webquery.settings.fields import Settings


def needs_distinct(pages: Sequence[Page], spec: RecordSpec, settings: Settings) -> bool:
    """Tell whether records come again, and `DISTINCT` would drop those and no others."""
    if len(pages) < 2 or spec.auto:
        return False
    found = (find_rows(page, spec, settings).elements for page in pages if page.model == "html")
    keys = [set(row_keys.keys_of_items(elements)) for elements in found]
    distinct = len(set().union(*keys))
    if distinct == sum(map(len, keys)):
        return False
    read = [read_records(page, spec, settings) for page in pages]
    rows = [set(map(repr, zip(*(f.to_list() for f in r.fields), strict=True))) for r in read]
    # Rows that are alike within a page may be so across pages.
    twins = sum(each.count - len(own) for each, own in zip(read, rows, strict=True))
    return twins == 0 and len(set().union(*rows)) >= distinct
