"""The task that fetches, renders and reads pages of the hosts that it has on lease."""

import tempfile
import zlib
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from webquery.documents.options import ReadOptions
from webquery.fetch.leases import HostState, Lease, LeasedFetcher
from webquery.fetch.messages import Failure, Outcome, Request, Response
from webquery.fetch.protocol import Fetcher
from webquery.pages.extraction import Extracted, Extractor, extract
from webquery.pages.files import for_file
from webquery.pages.lookahead import RoutePlace, SeenSet
from webquery.pages.readers.shards.messages import (
    CrawlEnd,
    CrawlPart,
    HostOrders,
    PageOrder,
    ReadPage,
    UnfinishedPage,
)
from webquery.pages.readers.shards.packing import PartPacker
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings
from webquery.sources import page_of, with_limits

_PART_SECONDS = 0.05
_TURN_SECONDS = 0.005
_CHECK_SECONDS = 0.2
_MOST_BYTES = 32 * 2**20
_MOMENT_SECONDS = 0.5
_PAGES_IN_BROWSER = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlTask:
    """A `Task` that carries out its orders and follows their routes, until a limit is reached."""

    settings: Settings
    certificates: bytes | None
    """The content of --ca-file, for a worker on another machine."""
    lease: Lease
    orders: list[PageOrder]
    hosts: dict[str, HostOrders]
    seconds: float
    is_remote: bool
    """Its result crosses a network in one piece, so the bodies are compressed, and limited."""

    @property
    def name(self) -> str:
        if self.settings.browser:
            return "render"
        return "walk" if any(order.lookahead for order in self.orders) else "fetch"

    def run(self, is_wanted: Callable[[], bool]) -> Iterator[bytes]:
        settings = self.settings
        with ExitStack() as resources:
            if self.certificates is not None:
                file = Path(resources.enter_context(tempfile.TemporaryDirectory()), "ca.pem")
                file.write_bytes(self.certificates)
                settings = replace(settings, ca_file=str(file))
            yield from resources.enter_context(closing(_Crawl(self, settings))).parts(is_wanted)


class _Queued(NamedTuple):
    order: int
    request: Request
    place: RoutePlace | None
    extractors: Collection[Extractor]
    is_ordered: bool = False


@dataclass(slots=True, eq=False)
class _Site:
    name: str
    queue: deque[_Queued]
    seen: SeenSet
    pages: int
    open_requests: int = 0
    latency: float = 0.0
    redirected_to: set[str] = field(default_factory=set)


class _Sent(NamedTuple):
    queued: _Queued
    site: _Site
    time: float
    refusals: int


class _Crawl:
    """One run of a `CrawlTask`."""

    def __init__(self, task: CrawlTask, settings: Settings) -> None:
        self._task = task
        self._options = with_limits(ReadOptions(), settings)
        self._ledger = Ledger()
        self._leased = LeasedFetcher(settings, self._ledger, task.lease)
        self._fetcher: Fetcher = self._leased
        if settings.browser:
            from webquery.browser.fetcher import BrowserFetcher

            self._fetcher = BrowserFetcher(self._leased, settings, self._ledger)
        self._sites = [self._site(name, host) for name, host in task.hosts.items()]
        self._sent: dict[int, _Sent] = {}
        self._unread: deque[Outcome] = deque()
        self._pages: list[ReadPage] = []
        self._failures: list[Failure] = []
        self._moved: list[UnfinishedPage] = []
        self._needs_run: set[str] = set()
        self._bytes = 0
        self._reading = 0.0
        self._began = monotonic()
        self._deadline = self._began + task.seconds

    def close(self) -> None:
        self._fetcher.close()

    def parts(self, is_wanted: Callable[[], bool]) -> Iterator[bytes]:
        packer = PartPacker()
        due, sites, is_remote = self._began, self._sites, self._task.is_remote
        while True:
            if (now := monotonic()) >= due:
                if not is_wanted():
                    return
                if not is_remote and (self._pages or self._failures):
                    yield packer.pack(self._part())
                due = now + (_CHECK_SECONDS if is_remote else _PART_SECONDS)
            for site in self._to_feed(sites, now):
                self._feed(site, now)
            if not self._sent:
                break
            self._unread += self._fetcher.poll(0 if self._unread else _PART_SECONDS)
            sites = self._take_turn()
        part, learnt = self._part(), self._fetcher.call(self._leased.learnt)
        self.close()  # The browser has notes only now.
        yield packer.pack(part._replace(end=self._end(learnt)))

    def _take_turn(self) -> list[_Site]:
        """Read for a moment only, as a host stands still from its response to our next request."""
        sites, began = [], monotonic()
        now = began
        while self._unread and now < began + _TURN_SECONDS:
            sites.append(self._conclude(self._unread.popleft(), now))
            now = monotonic()
        self._reading += now - began
        return sites

    def _site(self, name: str, host: HostOrders) -> _Site:
        queue: deque[_Queued] = deque()
        for number in host.orders:
            request, extractors, lookahead, _ = self._task.orders[number]
            place, needed = lookahead and lookahead.place, for_file(request, extractors)[1]
            queue.append(_Queued(number, request, place, needed, is_ordered=True))
        return _Site(name, queue, SeenSet(host.known), host.pages)

    def _to_feed(self, answered: list[_Site], now: float) -> list[_Site]:
        if self._bytes > _MOST_BYTES or self._needs_run:
            return []
        if now < self._deadline:
            return answered
        # While a slow server holds up the end, much quicker ones need not stand still.
        held_up = now - next(iter(self._sent.values())).time if self._sent else 0.0
        return [site for site in self._sites if held_up > 2 * site.latency + _MOMENT_SECONDS]

    def _feed(self, site: _Site, now: float) -> None:
        """Keep as many requests waiting as may be under way, so that no slot waits for reading."""
        leased = self._leased
        state = self._task.lease.hosts[site.name]
        most = 1 if state.delay else 2 * state.slots
        if self._task.settings.browser:
            most = _PAGES_IN_BROWSER
        while site.queue and site.open_requests < most:
            if not (site.pages and leased.pages_left):
                return self._end_soon()
            queued = site.queue.popleft()
            request = queued.request
            if queued.is_ordered and (job := self._task.orders[queued.order].job):
                leased.client.begun[id(request)] = job
                job.request = request
            elif request.url in site.redirected_to and not queued.is_ordered:
                continue
            site.pages -= 1
            site.open_requests += 1
            self._sent[id(request)] = _Sent(queued, site, now, leased.refusals)
            self._fetcher.submit(request)
        return None

    def _end_soon(self) -> None:
        """Some work can go on only in another task."""
        self._deadline = min(self._deadline, self._began + _MOMENT_SECONDS)

    def _conclude(self, outcome: Outcome, now: float) -> _Site:
        queued, site, sent_at, refusals = self._sent.pop(id(outcome.request))
        site.open_requests -= 1
        site.latency = now - sent_at
        if job := self._leased.moved.pop(id(outcome.request), None):
            self._moved.append(UnfinishedPage(*queued[:3], job))
            self._end_soon()
        elif self._leased.refusals > refusals:
            self._needs_run.add(site.name)
        elif isinstance(outcome, Failure):
            self._failures.append(outcome)
        else:
            self._read(outcome, queued, site)
        return site

    def _read(self, response: Response, queued: _Queued, site: _Site) -> None:
        request, order = queued.request, self._task.orders[queued.order]
        try:
            values, gaps = extract(page_of(response, self._options), queued.extractors)
        except Exception:  # noqa: BLE001
            # The run has files that this process may lack, and raises an error in its proper place.
            values, gaps = Extracted({}, ())
        packed: list[Any] | dict[int, Any] = list(values.values())
        if len(packed) < len(order.extractors):
            packed = {n: values[each] for n, each in enumerate(order.extractors) if each in values}
        head = response.url, response.status, response.headers, None, None, response.gaps
        body = response.body
        length = len(body or b"")
        if body is not None and self._task.is_remote:
            body = zlib.compress(body, 1)
            self._bytes += max(len(body), length // 4)  # Its values take room too.
        self._pages.append((queued.order, tuple(request), head, body, length, packed, gaps))
        if response.url != request.url:
            site.seen.add(response.url)
            site.redirected_to.add(response.url)
        if order.lookahead and queued.place:
            for onward, place in order.lookahead.route.follow(
                queued.place, response, values, site.seen
            ):
                adapted, extractors = for_file(onward, order.extractors)
                site.queue.append(_Queued(queued.order, adapted, place, extractors))

    def _part(self) -> CrawlPart:
        part = CrawlPart(self._fetcher.call(self._leased.usage), self._pages, self._failures)
        self._pages, self._failures = [], []
        return part

    def _end(self, learnt: dict[str, HostState]) -> CrawlEnd:
        found = [
            UnfinishedPage(*queued[:3], None)
            for site in self._sites
            for queued in site.queue
            if not queued.is_ordered and queued.request.url not in site.redirected_to
        ]
        seconds = monotonic() - self._began
        return CrawlEnd(
            learnt,
            {site.name: site.seen.added for site in self._sites},
            self._moved + found,
            self._needs_run,
            self._ledger.report().notes,
            self._reading / seconds if seconds > _MOMENT_SECONDS else None,
        )
