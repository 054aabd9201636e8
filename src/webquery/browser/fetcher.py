"""The fetcher's interface, with pages as Chromium has them once they have settled."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Self, TypeVar

from webquery.browser.actions import Act
from webquery.browser.installation import find_chromium
from webquery.browser.needs import runs_scripts
from webquery.browser.relay import Relay
from webquery.documents.page import Page
from webquery.errors import Error
from webquery.fetch.fetcher import Fetcher
from webquery.fetch.messages import Outcome, Request, Response
from webquery.report.ledger import Ledger
from webquery.settings import Settings

if TYPE_CHECKING:
    from webquery.fetch.sessions import Cookie

T = TypeVar("T")

_PAGES_IN_HAND = 32


class BrowserFetcher:
    """Takes over `fetcher`, and drives it and the browser from a thread of its own.

    So pages go on loading while the caller is busy, and the caller may be in an event loop.
    """

    def __init__(self, fetcher: Fetcher, settings: Settings, ledger: Ledger) -> None:
        find_chromium(settings)
        from webquery.browser.rendering import Renderer

        self.pending = 0
        self._fetcher = fetcher
        self._ledger = ledger
        self._relay = Relay(fetcher)
        self._renderer = Renderer(settings, self._relay)
        self._parents: dict[int, int] = {}
        self._tasks: set[asyncio.Task[object]] = set()
        self._room = asyncio.Semaphore(_PAGES_IN_HAND)
        self._finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="browser", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def trust(self, url: str) -> None:
        self._on_thread(lambda: self._fetcher.trust(url))

    def submit(self, request: Request) -> None:
        self.pending += 1
        self._start(request).add_done_callback(self._finished.put)

    def poll(self, timeout: float) -> list[Outcome]:
        outcomes: list[Outcome] = []
        with suppress(Empty):
            while self.pending:
                finished = self._finished.get(timeout=0 if outcomes else timeout)
                self.pending -= 1
                outcomes.append(finished.result())
        return outcomes

    def fetch(self, request: Request) -> Outcome:
        return self._start(request).result()

    def new_session(self, parent: int) -> int:
        session = self._on_thread(lambda: self._fetcher.new_session(parent))
        self._parents[session] = parent
        return session

    def cookies(self, session: int) -> "list[Cookie]":
        return self._on_thread(lambda: self._fetcher.cookies(session))

    def close(self) -> None:
        if self._loop.is_closed():
            return
        try:
            asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self.pending = 0
            self._fetcher.close()
        if self._renderer.chromium.lacks_sandbox:
            self._ledger.add("Chromium ran without its sandbox, which cannot start here.")

    def _on_thread(self, call: Callable[[], T]) -> T:
        async def run() -> T:
            return call()

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result()

    def _start(self, request: Request) -> Future[Outcome]:
        return asyncio.run_coroutine_threadsafe(self._get(request), self._loop)

    async def _get(self, request: Request) -> Outcome:
        if task := asyncio.current_task():
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        session = request.session
        if request.actions:
            branched = isinstance(request.actions[-1], Act)
            parent = self._parents.get(session, session) if branched else session
            return await self._renderer.render(request, None, parent)
        async with self._room:
            outcome = await self._relay.fetch(request)
            if isinstance(outcome, Response) and request.follow and _gains_by_browser(outcome):
                return await self._renderer.render(request, outcome, session)
            return outcome

    async def _stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._renderer.chromium.close()
        left = asyncio.all_tasks() - {asyncio.current_task()}
        for task in left:
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)


def _gains_by_browser(response: Response) -> bool:
    """Without scripts or forms, a page is the same in the browser, and far dearer."""
    page = Page(response.url, response.body or b"", response.headers)
    try:
        return runs_scripts(page) or (page.format == "html" and bool(page.tree.find("form")))
    except Error:
        return False
