"""The reader that runs extractors in the run's own process."""

from collections.abc import Collection

from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.messages import Failure, Request, Response
from webquery.fetch.protocol import Fetcher
from webquery.pages.body_store import BodyStore
from webquery.pages.extraction import Extracted, Extractor, extract
from webquery.pages.readers.protocol import BodyLocation, LoadedPage
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings
from webquery.sources import page_of, with_limits


class LocalReader:
    """A `Reader` that needs no other process. The pool and the cluster extend it for a fallback."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self._settings = settings
        self._ledger = ledger
        self._options = with_limits(ReadOptions(), settings)
        self._bodies = BodyStore()
        self._extractors: dict[int, Collection[Extractor]] = {}
        self._last_page: tuple[Response, Page] | None = None
        self.fetcher = self._open_fetcher()

    def submit(self, request: Request, extractors: Collection[Extractor]) -> None:
        self._extractors[id(request)] = extractors
        self.fetcher.submit(request)

    def poll(self, seconds: float) -> list[LoadedPage | Failure]:
        return [
            outcome if isinstance(outcome, Failure) else self._take_in(outcome, extractors)
            for outcome, extractors in self._fetched(seconds)
        ]

    def keep(self, body: bytes) -> BodyLocation:
        return self._bodies.store(body)

    def page(self, response: Response, stored: BodyLocation) -> Page:
        if self._last_page is None or self._last_page[0] is not response:
            whole = response.with_body(self._body(response, stored))
            self._last_page = response, page_of(whole, self._options)
        return self._last_page[1]

    def extract(
        self, response: Response, stored: BodyLocation, extractors: Collection[Extractor]
    ) -> Extracted:
        return extract(self.page(response, stored), extractors)

    def close(self) -> None:
        self._bodies.close()
        self.fetcher.close()

    def _open_fetcher(self) -> Fetcher:
        fetcher = DirectFetcher(self._settings, self._ledger)
        if not self._settings.browser:
            return fetcher
        from webquery.browser.fetcher import BrowserFetcher

        return BrowserFetcher(fetcher, self._settings, self._ledger)

    def _fetched(self, seconds: float) -> list[tuple[Response | Failure, Collection[Extractor]]]:
        return [
            (each, self._extractors.pop(id(each.request))) for each in self.fetcher.poll(seconds)
        ]

    def _take_in(self, response: Response, extractors: Collection[Extractor]) -> LoadedPage:
        """Keep a page and read it, here."""
        body, bare = response.body, response.with_body(None)
        extracted = Extracted({}, ())
        if extractors:
            self._last_page = bare, page_of(response, self._options)
            extracted = extract(self._last_page[1], extractors)
        if body is not None:
            return LoadedPage(bare, len(body), self._bodies.store(body), extracted)
        return LoadedPage.unread(bare, extracted)

    def _body(self, response: Response, stored: BodyLocation) -> bytes | None:
        return self._bodies.load(stored) if isinstance(stored, bytes | tuple) else None
