"""The fetcher, for coroutines. Nothing else carries the browser's traffic."""

import asyncio
from contextlib import suppress

from webquery.errors import Error
from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.messages import Outcome, Request, Response

_PAUSE = 0.002
_KEPT_BYTES = 64_000_000


class Relay:
    """Lets coroutines await the fetcher, and keeps each session's scripts and style sheets."""

    def __init__(self, fetcher: DirectFetcher) -> None:
        self.fetcher = fetcher
        self._assets: dict[tuple[str, int], Response] = {}
        self._asset_bytes = 0
        self._waiting: dict[int, asyncio.Future[Outcome]] = {}
        self._poller: asyncio.Task[None] | None = None

    async def fetch_asset(self, request: Request) -> Outcome:
        """Fetch a script or a style sheet once for all the pages of a session."""
        key = (request.url, request.session)
        if key in self._assets:
            return self._assets[key]
        outcome = await self.fetch(request)
        if isinstance(outcome, Response) and outcome.status == 200:
            size = len(outcome.body or b"")
            if self._asset_bytes + size > _KEPT_BYTES:
                self._assets, self._asset_bytes = {}, 0
            if "no-" not in outcome.headers.get("cache-control", ""):
                self._assets[key] = outcome
                self._asset_bytes += size
        return outcome

    async def fetch(self, request: Request) -> Outcome:
        """Give the outcome of a request, without blocking the event loop."""
        self.fetcher.submit(request)
        future: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting[id(request)] = future
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._drive())
        return await future

    async def _drive(self) -> None:
        try:
            while self._waiting:
                for outcome in self.fetcher.poll(0):
                    with suppress(KeyError, asyncio.InvalidStateError):  # Its tab was closed.
                        self._waiting.pop(id(outcome.request)).set_result(outcome)
                await asyncio.sleep(_PAUSE)
        except Error as error:
            while self._waiting:
                with suppress(asyncio.InvalidStateError):
                    self._waiting.popitem()[1].set_exception(error)
