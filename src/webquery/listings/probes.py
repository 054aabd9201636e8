"""Closer looks at the few pages on which a verdict turns, taken once the rows are counted."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.errors import Error
from webquery.fetch.messages import Failure
from webquery.listings.beyond import is_past_end
from webquery.navigation.notices import fetch_again
from webquery.navigation.pagination.listing import next_url, onward_of
from webquery.navigation.pagination.numbered_pagers import numbered_pager
from webquery.navigation.pagination.page_numbers import position_of
from webquery.navigation.pagination.pager_markup import target
from webquery.navigation.pagination.unknown_pagers import sign_of_more
from webquery.pages.store import PageStore, StoredPage
from webquery.records.finding import natural_rows
from webquery.records.signs.cuts import cut_at
from webquery.records.signs.totals import stated_total
from webquery.records.tally import PageTally

Value = TypeVar("Value")

_LARGE = 1_000_000
_ENDS = 4096
_MANY_LINKS = 2000
_PAGER_MARKS = (b"next", b"pagin", b"pager", b"page=", b"/page/", b"offset=", b"start=", b"more")
_PAGING_WORDS = (b"next", b"cursor", b"more", b"page", b"continu", b"total")


class PageProbe:
    """Reads stored pages again. It finds nothing once the run has been stopped."""

    def __init__(self, pages: PageStore | None) -> None:
        self._pages = pages

    def onward(self, page: StoredPage) -> str | bool:
        """Give the URL of the page's next page or, without one, whether it shows that there is."""
        return self._read(page, _onward) or False

    def main_list(self, page: StoredPage) -> PageTally:
        """Count the list of a page that no Record range reads."""
        return self._read(page, _main_list) or PageTally()

    def sign_of_more(self, first: StoredPage) -> str | None:
        return self._read(first, _sign_of_more)

    def shows_later_pages(self, page: StoredPage) -> bool:
        """Tell whether the page's pager goes on beyond its next page."""
        return bool(self._read(page, _shows_later_pages))

    def numbers_end_here(self, page: StoredPage) -> bool:
        """Tell whether the page's own number is the last in its pager."""
        return bool(self._read(page, _numbers_end_here))

    def cut_at(self, page: StoredPage, rows: int) -> str | None:
        """Give the words, anywhere on the page, that name so many rows as a cap."""
        return self._read(page, partial(cut_at, rows=rows))

    def is_past_end(self, last: StoredPage, missing: Failure) -> bool:
        """Tell whether the page after a missing one is missing too. It costs a request."""
        return self._pages is not None and is_past_end(self._pages, last, missing)

    def is_unchanged(self, page: StoredPage) -> bool:
        """Tell whether the server still gives the same text for a page. It costs a request."""
        request = page.response.request
        if self._pages is None or request.body is not None or self._pages.settings.replay:
            return False
        again = fetch_again(self._pages, request)
        return isinstance(again, Page) and _text(again) == self._read(page, _text)

    def _read(self, page: StoredPage, extractor: Callable[[Page], Value]) -> Value | None:
        if self._pages is None or page.stored is None:
            return None
        try:
            return self._pages.extract_required(page, extractor)
        except Error:
            return None  # The range that read the page has reported it.


def _text(page: Page) -> str | bytes:
    body = page.tree.find("body") if page.model == "html" else None
    return page.content if body is None else visible_text(body)


def _onward(page: Page) -> str | bool:
    if page.model != "html" and len(page.content) > _LARGE and "link" not in page.headers:
        # Parsing a large file a second time would double its cost.
        ends = (page.content[:_ENDS] + page.content[-_ENDS:]).lower()
        if page.content[:1] == b"[" or not any(word in ends for word in _PAGING_WORDS):
            return False
    return page.once(_may_have_pager) and onward_of(page)


def _sign_of_more(page: Page) -> str | None:
    return sign_of_more(page) if page.once(_may_have_pager) else None


def _may_have_pager(page: Page) -> bool:
    """Weighing thousands of links costs more than reading the records, so look for a mark first."""
    if page.model != "html" or "link" in page.headers or page.content.count(b"href") < _MANY_LINKS:
        return True
    source = page.content.lower()
    return any(mark in source for mark in _PAGER_MARKS)


def _main_list(page: Page) -> PageTally:
    from webquery.locate.lists.main import find_lists

    found = find_lists(page.tree) if page.model == "html" else []
    items = [record[0] for record in found[0].records] if found else []
    count = len(items) if page.model == "html" else natural_rows(page).count
    return PageTally(count=count, stated=stated_total(page, count, items), model=page.model)


def _numbers_end_here(page: Page) -> bool:
    pager = numbered_pager(page) if page.model == "html" else None
    return pager is not None and pager.is_sure and not pager.has_more


def _shows_later_pages(page: Page) -> bool:
    following = position_of(next_url(page) or page.url)
    if page.model != "html" or following.number is None:
        return False
    urls = filter(None, (target(link, page) for link in page.tree.select("a[href]")))
    return any(
        there.same_listing(following) and (there.number or 0) > following.number
        for there in map(position_of, urls)
    )
