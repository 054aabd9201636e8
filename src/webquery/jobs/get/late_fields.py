"""Reports the fields that turn up while a query of `get` runs, too late to be its columns."""

from webquery.pages.store import PageStore, StoredPage
from webquery.records.auto.later_fields import LaterFields
from webquery.records.auto.query_text import column_text
from webquery.report.entries import Gap


def watch_for_fields(store: PageStore, fields: LaterFields, surveyed: set[int]) -> None:
    """Look at each page that the range `r` reads, but for those whose ids are `surveyed`."""

    def look(name: str, document: StoredPage) -> None:
        if name != "r" or document.id in surveyed:
            return
        page = store.page(document)
        for column in fields.see(page):
            detail = (
                "this page is the first to show a field that has no column; to read it, add "
                f"{column_text(column)} to the query of --show-query"
            )
            # A badge on a few records is no reason to call the table incomplete.
            is_common = fields.share_filled(column, page) > 0.5
            gap = Gap("empty-column", page.url, detail, code="late-field", column=column.name)
            store.ledger.add(gap if is_common else f"{page.url}: {detail}")

    if fields.may_grow:
        store.on_records = look
