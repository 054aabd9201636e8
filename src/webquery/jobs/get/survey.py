"""Fetches the few pages from which a listing's query is written."""

from collections.abc import Iterator, Sequence

from webquery import urls
from webquery.browser.views import given_view, linked_view
from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.extractors.records import RecordsOf
from webquery.fetch.messages import Request
from webquery.jobs.get.neighbours import is_other_listing
from webquery.navigation import paths
from webquery.navigation.frontier import Start
from webquery.navigation.pagination.listing import next_url, unfollowed
from webquery.navigation.steps import Stepper
from webquery.navigation.walk import Walk
from webquery.pages.store import PageStore, StoredPage
from webquery.records.spec import RecordSpec
from webquery.sources import with_limits
from webquery.sql.execute.starts import given_url

_WORDS = (paths.Filling(None, "=", (0,)),)
_ALL_PAGES = paths.Repeat(paths.NextStep(), 0, None)
_DETAILS_SEEN = 8


class Survey:
    """A listing's pages, fetched as they are asked for. The store keeps them for the query."""

    def __init__(
        self,
        store: PageStore,
        url: str,
        search: str | None,
        options: ReadOptions,
        *,
        splits: bool = False,
    ) -> None:
        request = Request(given_url(store, url), whole=True)
        request = given_view(request, url, store.settings, store.ledger)
        submit = paths.Submit(() if search is None else _WORDS, splits=splits)
        path = paths.Sequence((submit, _ALL_PAGES)) if splits or search is not None else _ALL_PAGES
        walk = Walk(Stepper(store, {}, notes_unread=False), path, (), whole=True)
        walk.ahead = 1
        start = Start(None, request, () if search is None else (search,), required=True)
        self._store = store
        self._reader = RecordsOf(
            RecordSpec(options=with_limits(options, store.settings)), store.settings
        )
        self._reached = filter(None, walk.run([start]))
        self.search = search
        self.session = 0
        self._was_posted = False
        self.ids: set[int] = set()
        """Those of the stored pages that it has given."""
        self.pages: list[Page] = []
        """The first page and, if that is HTML and has a next one, the second."""
        self.neighbour: Page | None = None
        """Where `[next]` leads from a listing of one page, if it leads to another listing."""
        for page in self.later_pages():
            if self.pages and is_other_listing(self.pages[0], page):
                self.neighbour = page
                break
            self.pages.append(page)
            if len(self.pages) == 2 or page.model != "html":
                break

    def later_pages(self) -> Iterator[Page]:
        for reached in () if self.neighbour else self._reached:
            self.session = reached.document.session
            self._was_posted |= reached.document.request.body is not None
            self.ids.add(reached.document.id)
            yield self._reader.opened(self._store.page(reached.document))

    def page_beside(self, url: str) -> Page | None:
        """Fetch a page to compare the listing with, unless that answered a POST."""
        pages = [] if self._was_posted else detail_pages(self._store, [url], self.session)
        return next((p for p in pages if p.model == "html" and p.url != self.pages[0].url), None)


def goes_on(page: Page) -> bool:
    return bool(next_url(page) or unfollowed(page))


def detail_pages(store: PageStore, links: Sequence[str], session: int) -> list[Page]:
    """Fetch some of the pages that records link to, from all over the list."""
    known = list(dict.fromkeys(urls.without_fragment(link) for link in links if urls.is_web(link)))
    wanted = [
        store.want(linked_view(Request(link, session=session, whole=True), link, store.settings))
        for link in known[:: -(-len(known) // _DETAILS_SEEN) or 1]
    ]
    loaded = (each for each in map(store.wait, wanted) if isinstance(each, StoredPage))
    return [store.page(each) for each in dict.fromkeys(loaded)]
