"""What a `Record` range reads from a page."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

from webquery.browser.needs import needs_browser
from webquery.documents.on_demand import opened
from webquery.documents.page import Page
from webquery.records.members import read_opened
from webquery.records.page_records import PageRecords
from webquery.records.spec import RecordSpec
from webquery.settings.fields import Settings


@dataclass(frozen=True, slots=True)
class RecordsLater:
    """Takes nothing, but marks a page as one whose records are read once its list is chosen."""

    kind: ClassVar[str] = "Record"

    def __call__(self, page: Page) -> None:
        return None


@dataclass(frozen=True, slots=True)
class RecordsOf:
    """The extractor of a Record range. It gives a page's records, and any need for scripts."""

    kind: ClassVar[str] = "Record"
    spec: RecordSpec
    settings: Settings = field(hash=False)

    def opened(self, page: Page) -> Page:
        """Give the page as the range's reading options make it."""
        return opened(self._with_options(page))

    def _with_options(self, page: Page) -> Page:
        if page.options == self.spec.options:
            return page
        options = replace(self.spec.options, opened=False)
        return Page(page.url, page.body, page.headers, options=options, root=page.root)

    def __call__(self, page: Page) -> PageRecords:
        page = self._with_options(page)
        records = read_opened(page, self.spec, self.settings)
        explained = records.count or records.tally.says_empty or self.settings.browser
        if explained or (gap := needs_browser(page)) is None:
            return records
        tally = replace(records.tally, has_gap=True)
        return replace(records, tally=tally, findings=[gap, *records.findings])
