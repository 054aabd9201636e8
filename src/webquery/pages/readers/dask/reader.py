"""The reader that fetches in the run's own process, and has the pages read on a cluster."""

import pickle
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import ClassVar, NamedTuple

from webquery.errors import UsageError
from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.leases import Lender
from webquery.fetch.messages import Failure, Request, Response
from webquery.fetch.protocol import Fetcher
from webquery.pages.body_store import Stored
from webquery.pages.extraction import Extractor
from webquery.pages.pickling import NOT_READ, pack_extractors, read_packed, unpack_extracted
from webquery.pages.readers.dask.cluster import Cluster
from webquery.pages.readers.local import LocalReader
from webquery.pages.readers.protocol import LoadedPage, Reader
from webquery.pages.readers.shards.reader import ShardingReader
from webquery.pages.readers.shards.rules import must_fetch_here
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings
from webquery.urls import is_web

_BATCH_BYTES = 4 * 2**20
"""Also of the largest page that is sent, as Dask warns of a task of over 10 MB."""
_BATCH_PAGES = 256
_GATHER_SECONDS = 0.05
_GLANCE_SECONDS = 0.003


def open_cluster(settings: Settings, ledger: Ledger) -> tuple[Reader, ShardingReader | None]:
    """Give the reader for --cluster, and the same again if tasks may fetch."""
    cluster = Cluster(settings, ledger)
    if must_fetch_here(settings):
        return ClusterReader(cluster, settings, ledger), None
    certificates = _certificates(settings)
    inner = ClusterReader(cluster, settings, ledger)
    lender = Lender(inner.direct, ledger)
    shards = ShardingReader(inner, lender, cluster, settings, ledger, certificates=certificates)
    return shards, shards


@dataclass(frozen=True, slots=True)
class ReadTask:
    """A `Task` that runs extractors on pages which it is given, and sends no request."""

    name: ClassVar[str] = "read"
    pages: list[tuple[bytes, str, bytes, dict[str, str]]]

    def run(self, is_wanted: Callable[[], bool]) -> Iterator[bytes]:
        yield pickle.dumps([read_packed(*page) for page in self.pages])


class _Unread(NamedTuple):
    response: Response
    length: int
    stored: Stored
    extractors: Collection[Extractor]
    since: float


class _Batch(NamedTuple):
    """The `TaskListener` of a `ReadTask`."""

    receive: Callable[[bytes], None]
    on_end: Callable[[bool], None]

    def end(self, *, is_lost: bool) -> None:
        self.on_end(is_lost)


class ClusterReader(LocalReader):
    """A `Reader` for the pages that no task may fetch. Local files are also read here."""

    def __init__(self, cluster: Cluster, settings: Settings, ledger: Ledger) -> None:
        super().__init__(settings, ledger)
        self._cluster = cluster
        self._unread: deque[_Unread] = deque()
        self._open_tasks = 0
        self._done: list[LoadedPage | Failure] = []

    def submit(self, request: Request, extractors: Collection[Extractor]) -> None:
        if is_web(request.url):
            self._cluster.capacity()  # A wrong address is told before anything is posted.
        super().submit(request, extractors)

    def poll(self, seconds: float) -> list[LoadedPage | Failure]:
        is_fetching = bool(self.fetcher.pending)
        wait = min(seconds, _GLANCE_SECONDS) if self._open_tasks or self._unread else seconds
        for outcome, extractors in self._fetched(0 if self._done else wait):
            if isinstance(outcome, Failure):
                self._done.append(outcome)
            elif extractors and outcome.body and _is_worth_sending(outcome):
                bare, stored = replace(outcome, body=None), self._bodies.store(outcome.body)
                self._unread.append(
                    _Unread(bare, len(outcome.body), stored, extractors, monotonic())
                )
            else:
                self._done.append(self._take_in(outcome, extractors))
        self._send_batches()
        if self._open_tasks:
            self._cluster.poll(0 if is_fetching or self._done else seconds)
        done, self._done = self._done, []
        return done

    def close(self) -> None:
        try:
            self._cluster.close()
        finally:
            super().close()

    def _open_fetcher(self) -> Fetcher:
        fetcher = self.direct = DirectFetcher(self._settings, self._ledger)
        if not self._settings.browser:
            return fetcher
        from webquery.browser.fetcher import BrowserFetcher

        return BrowserFetcher(fetcher, self._settings, self._ledger, may_stay_unused=True)

    def _send_batches(self) -> None:
        unread = self._unread
        while unread and self._open_tasks < self._cluster.capacity(backlog=4):
            is_fresh = monotonic() - unread[0].since < _GATHER_SECONDS
            if is_fresh and self.fetcher.pending and len(unread) < _BATCH_PAGES:
                return
            batch: list[_Unread] = []
            size = 0
            while unread and size < _BATCH_BYTES and len(batch) < _BATCH_PAGES:
                batch.append(unread.popleft())
                size += batch[-1].length
            self._start(batch)

    def _start(self, batch: list[_Unread]) -> None:
        task = ReadTask(
            [
                (
                    pack_extractors(tuple(page.extractors), self._options),
                    page.response.url,
                    self._bodies.load(page.stored),
                    page.response.headers,
                )
                for page in batch
            ]
        )
        self._open_tasks += 1
        self._cluster.start(task, _Batch(partial(self._take, batch), partial(self._end, batch)))

    def _take(self, batch: list[_Unread], part: bytes) -> None:
        for page, values in zip(batch, pickle.loads(part), strict=True):
            response, length, stored, extractors, _ = page
            if values == NOT_READ:
                extracted = self.extract(response, stored, extractors)
            else:
                extracted = unpack_extracted(extractors, values, partial(self._bodies.load, stored))
            self._done.append(LoadedPage(response, length, stored, extracted))

    def _end(self, batch: list[_Unread], is_lost: bool) -> None:
        self._open_tasks -= 1
        if is_lost and len(batch) > 1:
            for page in batch:
                self._start([page])
        elif is_lost:
            # It is not read here, where it could end the whole run.
            detail = "each worker of the cluster that read it ended"
            request = batch[0].response.request
            self._done.append(Failure(request, "failed", detail, code="worker-died"))


def _is_worth_sending(response: Response) -> bool:
    return is_web(response.url) and len(response.body or b"") <= _BATCH_BYTES


def _certificates(settings: Settings) -> bytes | None:
    try:
        return Path(settings.ca_file).expanduser().read_bytes() if settings.ca_file else None
    except OSError as error:
        raise UsageError(
            f"Cannot read {settings.ca_file}: {error.strerror}",
            remedy="check --ca-file",
            code="unreadable-file",
            setting="ca_file",
        ) from error
