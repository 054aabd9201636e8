"""The fetcher's interface, with pages as Chromium has them once they have settled."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Self, TypeVar

from webquery.browser.actions import Act
from webquery.browser.installation import find_chromium
from webquery.browser.lazy_renderer import LazyRenderer
from webquery.browser.loop import LoopThread
from webquery.browser.relay import Relay
from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.messages import Outcome, Request, Response
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.fetch.sessions import Cookie

Value = TypeVar("Value")

_PAGES_IN_HAND = 32


class BrowserFetcher:
    """A fetcher that gives pages as Chromium has rendered them.

    It takes over `fetcher`, and drives it and the browser from a thread of its own. So pages go on
    loading while the caller is busy, and the caller may be in an event loop.
    """

    def __init__(
        self,
        fetcher: DirectFetcher,
        settings: Settings,
        ledger: Ledger,
        *,
        may_stay_unused: bool = False,
    ) -> None:
        """With `may_stay_unused`, a missing Chromium is an error only once a page needs it."""
        if not may_stay_unused:
            find_chromium(settings)
        self.pending = 0
        self._fetcher = fetcher
        self._ledger = ledger
        self._relay = Relay(fetcher)
        self._renderer = LazyRenderer(settings, self._relay)
        self._parents: dict[int, int] = {}
        self._page_slots = asyncio.Semaphore(_PAGES_IN_HAND)
        self._finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
        self._thread = LoopThread()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def trust(self, url: str) -> None:
        self.call(lambda: self._fetcher.trust(url))

    def submit(self, request: Request) -> None:
        self.pending += 1
        self._thread.start(self._get(request)).add_done_callback(self._finished.put)

    def poll(self, timeout: float) -> list[Outcome]:
        outcomes: list[Outcome] = []
        with suppress(Empty):
            while self.pending:
                finished = self._finished.get(timeout=0 if outcomes else timeout)
                self.pending -= 1
                outcomes.append(finished.result())
        return outcomes

    def fetch(self, request: Request) -> Outcome:
        return self._thread.start(self._get(request)).result()

    def new_session(self, parent: int) -> int:
        session = self.call(lambda: self._fetcher.new_session(parent))
        self._parents[session] = parent
        return session

    def cookies(self, session: int) -> "list[Cookie]":
        return self.call(lambda: self._fetcher.cookies(session))

    def sitemaps(self, origin: str) -> list[str]:
        return self.call(lambda: self._fetcher.sitemaps(origin))

    def call(self, work: Callable[[], Value]) -> Value:
        return self._thread.call(work).result()

    def close(self) -> None:
        try:
            self._thread.close(self._renderer.close)
        finally:
            self.pending = 0
            self._fetcher.close()
        for note in self._renderer.notes:
            self._ledger.add(note)

    async def _get(self, request: Request) -> Outcome:
        session = request.session
        if request.actions:
            branched = isinstance(request.actions[-1], Act)
            parent = self._parents.get(session, session) if branched else session
            return await self._renderer.settle(request, None, parent)
        async with self._page_slots:
            outcome = await self._relay.fetch(request)
            if isinstance(outcome, Response) and request.follow:
                return await self._renderer.settle(request, outcome, session)
            return outcome
