"""The reader that has pages fetched and read on a cluster, and leaves their bodies there."""

import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from webquery.errors import Error, SourceError
from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.messages import Failure, Request, Response
from webquery.fetch.protocol import Fetcher
from webquery.pages.extraction import Extracted, Extractor
from webquery.pages.pickling import NOT_READ, pack_extractors, unpack_extracted
from webquery.pages.readers.dask.channel import LostError
from webquery.pages.readers.dask.fleet import Fleet
from webquery.pages.readers.dask.network import RemoteNetwork
from webquery.pages.readers.dask.parcels import Held, Wish
from webquery.pages.readers.local import LocalReader
from webquery.pages.readers.protocol import BodyLocation, LoadedPage
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings


class ClusterReader(LocalReader):
    """A `Reader` that works on a Dask cluster. Local files and cached pages are still read here."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        if find_spec("distributed") is None:
            raise Error(
                "--cluster needs dask.distributed, which is not installed",
                remedy="on each machine, once it has webquery, run pip install 'webquery[cluster]'",
                code="missing-extra",
            )
        self._fleet = Fleet(settings, ledger)
        self._network = RemoteNetwork(self._fleet)
        # A page for the browser is read when it has been rendered, not when it is fetched.
        self._wishes = {} if settings.browser else self._network.wishes
        self._recovered: dict[Held, BodyLocation] = {}
        super().__init__(settings, ledger)

    def submit(self, request: Request, extractors: Collection[Extractor]) -> None:
        settings = self._settings
        is_stored = bool(settings.cache or settings.record) and not settings.browser
        # What cannot be asked for again must not be lost with a worker.
        is_unique = request.method != "GET" or bool(request.actions)
        packed_extractors = pack_extractors(tuple(extractors), self._options)
        self._wishes[id(request)] = Wish(packed_extractors, is_stored or is_unique)
        super().submit(request, extractors)

    def poll(self, seconds: float) -> list[LoadedPage | Failure]:
        return [
            self._receive(outcome, extractors) for outcome, extractors in self._fetched(seconds)
        ]

    def extract(
        self, response: Response, stored: BodyLocation, extractors: Collection[Extractor]
    ) -> Extracted:
        is_at_hand = self._last_page is not None and self._last_page[0] is response
        if isinstance(stored, Held) and not is_at_hand:
            packed_extractors = pack_extractors(tuple(extractors), self._options)
            asked = stored.number, packed_extractors, response.url, response.headers
            with suppress(LostError):
                if (values := stored.link.channel.call("read", *asked).result()) != NOT_READ:
                    return unpack_extracted(
                        extractors, values, partial(self._body, response, stored)
                    )
        return super().extract(response, stored, extractors)

    def close(self) -> None:
        self._fleet.close()
        super().close()

    def _open_fetcher(self) -> Fetcher:
        fetcher = DirectFetcher(self._settings, self._ledger, self._network)
        if not self._settings.browser:
            return fetcher
        from webquery.pages.readers.dask.browser import RemoteBrowser

        return RemoteBrowser(
            fetcher, self._settings, self._ledger, self._fleet, self._wishes, self._network.receipts
        )

    def _receive(
        self, outcome: Response | Failure, extractors: Collection[Extractor]
    ) -> LoadedPage | Failure:
        del self._wishes[id(outcome.request)]
        link, receipt = self._network.receipts.pop(id(outcome.request), (None, None))
        if isinstance(outcome, Failure):
            return outcome
        if link is None or receipt is None:
            return self._take_in(outcome, extractors)
        stored: BodyLocation
        if receipt.number is None:
            stored = self._bodies.store(outcome.body or b"")
        else:
            stored = Held(link, receipt.number, receipt.checksum)
        bare = replace(outcome, body=None)
        if receipt.values != NOT_READ:
            extracted = unpack_extracted(
                extractors, receipt.values, partial(self._body, bare, stored)
            )
            return LoadedPage(bare, receipt.length, stored, extracted)
        try:
            return LoadedPage(
                bare, receipt.length, stored, super().extract(bare, stored, extractors)
            )
        except _GoneError as error:
            return Failure(
                outcome.request, "failed", error.cause, code=error.code, setting=error.setting
            )

    def _body(self, response: Response, stored: BodyLocation) -> bytes | None:
        if not isinstance(stored, Held):
            return super()._body(response, stored)
        if stored not in self._recovered:
            with suppress(LostError):
                body: bytes = stored.link.channel.call("load", stored.number).result()
                return body
            self._recovered[stored] = self._bodies.store(self._ask_again(response, stored))
        return super()._body(response, self._recovered[stored])

    def _ask_again(self, response: Response, held: Held) -> bytes:
        self._fleet.check()
        request = response.request
        again = self.fetcher.fetch(request._replace(whole=True))
        if isinstance(again, Failure):
            trouble = f"asking for it again failed: {again.detail}"
        elif again.url != response.url:
            trouble = "its URL now leads elsewhere"
        elif zlib.crc32(again.body or b"") == held.checksum:
            return again.body or b""
        elif request.session:
            # Behind a form, one address may answer for whichever search came last.
            trouble = "the site now responds with another page"
        else:
            self._ledger.add(f"{response.url} was fetched twice, and had changed in between.")
            return again.body or b""
        cause = f"{response.url} was lost with a worker of the cluster, and {trouble}"
        raise _GoneError(
            self._ledger.secrets.mask(cause), remedy="run the query again", code="cluster-failed"
        )


class _GoneError(SourceError):
    pass
