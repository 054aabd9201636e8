"""The reader that hands plain GETs to tasks, host by host."""

import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from webquery.documents.page import Page
from webquery.fetch.leases import Lender
from webquery.fetch.messages import Failure, Request, Response
from webquery.pages.body_store import BodyStore, Stored
from webquery.pages.extraction import Extracted, Extractor
from webquery.pages.lookahead import Lookahead, checksum
from webquery.pages.readers.protocol import BodyLocation, LoadedPage, Reader
from webquery.pages.readers.shards.dividing import Divider, Shard
from webquery.pages.readers.shards.messages import (
    CrawlEnd,
    CrawlPart,
    PageOrder,
    ReadPage,
)
from webquery.pages.readers.shards.packing import PartUnpacker
from webquery.pages.readers.shards.queues import HostQueue, page_name
from webquery.pages.readers.shards.task import CrawlTask
from webquery.pages.readers.shards.workers import Workers
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings
from webquery.urls import is_web, server

_TASK_SECONDS = 2.0
_LONG_TASK_SECONDS = 10.0
"""Where results arrive meanwhile, or a browser must be started for each task."""
_MOST_BACKLOG = 4
_BUSY_SHARE = 0.4
_GLANCE_SECONDS = 0.003


@dataclass(frozen=True, slots=True)
class _Compressed:
    """A body that is kept as it came from another machine."""

    stored: Stored


@dataclass(slots=True, eq=False)
class _OpenTask:
    """The run's side of a task, and its `TaskListener`."""

    reader: "ShardingReader"
    shard: Shard
    finished: set[str] = field(default_factory=set)
    unpacker: PartUnpacker = field(default_factory=PartUnpacker)
    ending: CrawlEnd | None = None

    def receive(self, part: bytes) -> None:
        self.reader.take_part(self, self.unpacker.unpack(part))

    def end(self, *, is_lost: bool) -> None:
        self.reader.close_task(self)


class ShardingReader:
    """A `Reader` that has plain GETs fetched and read by tasks, and leaves the rest to another.

    A task that is given a `Lookahead` goes on along the path, so `poll` also gives pages that
    nobody has asked for yet. The run still walks over them all, and so order, verdicts and report
    are made in one place.
    """

    def __init__(
        self,
        inner: Reader,
        lender: Lender,
        workers: Workers,
        settings: Settings,
        ledger: Ledger,
        *,
        certificates: bytes | None = None,
        only_walks: bool = False,
    ) -> None:
        """With `only_walks`, a host that was not given to `shard` is left to `inner`."""
        self.fetcher = inner.fetcher
        self._inner = inner
        self._workers = workers
        self._settings = settings
        self._ledger = ledger
        self._certificates = certificates
        self._only_walks = only_walks
        self._lender = lender
        self._divider = Divider(lender, renders=settings.browser)
        self._queues: dict[str, HostQueue] = {}
        self._ready: dict[HostQueue, None] = {}
        self._tasks: set[_OpenTask] = set()
        self._wanted: dict[str, PageOrder] = {}
        """What the run waits for, but for that which `inner` has."""
        self._moved: dict[str, HostQueue] = {}
        """The queue of each page that a redirect has taken to another task."""
        self._at_inner = 0
        self._compressed = BodyStore()
        self._done: list[LoadedPage | Failure] = []
        self._backlog = _MOST_BACKLOG if settings.browser else 1
        """The tasks to keep open for each that runs. It is above 1 while workers lack CPU."""

    def know(self, urls: Iterable[str], *, under_way: int) -> None:
        """Note what `inner` was asked for before this reader took over."""
        self._at_inner += under_way
        for url in urls:
            self._queue(server(url)).known.add(checksum(url))

    def shard(self, servers: Iterable[str]) -> None:
        for name in servers:
            self._queue(name).is_sharded = True

    def submit(self, request: Request, extractors: Collection[Extractor]) -> None:
        order = PageOrder(request, extractors)
        if not _is_plain(request):
            return self._leave_to_inner(order)
        name, queue = page_name(request), self._queue(server(request.url))
        queue.known.add(checksum(request.url))
        queue = self._moved.get(name, queue)
        if found := queue.ahead.pop(name, None):
            order = order._replace(job=found.job)
        if queue.stays_here or (self._only_walks and not queue.is_sharded):
            return self._leave_to_inner(order)
        self._wanted[name] = queue.asked[name] = order
        self._ready[queue] = None
        return None

    def look_ahead(self, request: Request, lookahead: Lookahead) -> None:
        """Let the task that fetches a submitted request go on from its page."""
        name = page_name(request)
        order = self._wanted.get(name)
        if order is not None and order.request is request and order.lookahead is None:
            self._wanted[name] = order._replace(lookahead=lookahead)
            queue = self._queue_of(request)
            if waiting := queue.asked.get(name):
                self._enqueue(queue, waiting)

    def poll(self, seconds: float) -> list[LoadedPage | Failure]:
        self._dispatch()
        if self._at_inner or not self._tasks:
            wait = min(seconds, _GLANCE_SECONDS) if self._tasks else seconds
            outcomes = self._inner.poll(0 if self._done else wait)
            self._at_inner -= len(outcomes)
            self._done += outcomes
            for each in outcomes:
                if isinstance(each, LoadedPage) and each.response.url != each.response.request.url:
                    self.know([each.response.url], under_way=0)
            seconds = 0
        if self._tasks:
            self._workers.poll(0 if self._done else seconds)
            self._dispatch()
        done, self._done = self._done, []
        return done

    def recall(self) -> None:
        """Wait for the tasks under way, so that the fetcher has all its hosts and pages again."""
        while self._tasks:
            self._ledger.raise_if_cancelled()
            self._workers.poll(0.05)

    def keep(self, body: bytes) -> BodyLocation:
        return self._inner.keep(body)

    def page(self, response: Response, stored: BodyLocation) -> Page:
        return self._inner.page(response, self._plain(stored))

    def extract(
        self, response: Response, stored: BodyLocation, extractors: Collection[Extractor]
    ) -> Extracted:
        return self._inner.extract(response, self._plain(stored), extractors)

    def close(self) -> None:
        try:
            self._workers.close()
        finally:
            self._compressed.close()
            self._inner.close()

    def take_part(self, task: _OpenTask, part: CrawlPart) -> None:
        self.fetcher.call(partial(self._lender.charge, task.shard.lease, part.usage))
        for page in part.pages:
            self._take_page(task, page)
        for failure in part.failures:
            if wanted := self._settle(task, page_name(failure.request), failure.request):
                failure.request = wanted.request
            self._done.append(failure)
        task.ending = part.end

    def close_task(self, task: _OpenTask) -> None:
        """Queue again what a task left. One with no ending was lost, and its hosts stay here."""
        ending = task.ending
        self._tasks.remove(task)
        learnt = ending.learnt if ending else {}
        self.fetcher.call(partial(self._lender.take_back, task.shard.lease, learnt))
        if ending:
            self._take_ending(task, ending)
        for name, host in task.shard.hosts.items():
            queue = self._queues[name]
            queue.tasks -= 1
            queue.stays_here |= ending is None or name in ending.needs_run
            asked, ahead = queue.asked, queue.ahead
            queue.asked, queue.ahead = {}, {}
            for order in map(task.shard.orders.__getitem__, host.orders):
                if page_name(order.request) not in task.finished:
                    self._enqueue(queue, order)
            queue.asked |= {key: each for key, each in asked.items() if key not in queue.asked}
            queue.ahead |= ahead
            queue.is_walked &= bool(queue or queue.tasks)
            self._ready[queue] = None

    def _plain(self, stored: BodyLocation | _Compressed) -> BodyLocation:
        if isinstance(stored, _Compressed):
            return zlib.decompress(self._compressed.load(stored.stored))
        return stored

    def _queue(self, name: str) -> HostQueue:
        if name not in self._queues:
            self._queues[name] = HostQueue(name)
        return self._queues[name]

    def _queue_of(self, request: Request) -> HostQueue:
        moved = self._moved.get(page_name(request))
        return self._queue(server(request.url)) if moved is None else moved

    def _enqueue(self, queue: HostQueue, order: PageOrder) -> None:
        name = page_name(order.request)
        if wanted := self._wanted.get(name):
            queue.asked[name] = wanted._replace(job=order.job)
        else:
            queue.ahead[name] = order
        if order.lookahead or (wanted and wanted.lookahead):
            queue.is_walked = queue.is_sharded = True
        self._ready[queue] = None

    def _leave_to_inner(self, order: PageOrder) -> None:
        if order.job:
            self.fetcher.call(partial(self._lender.resume, order.request, order.job))
        self._at_inner += 1
        self._inner.submit(order.request, order.extractors)

    def _dispatch(self) -> None:
        if not self._ready:
            return
        for queue in list(self._ready):
            if not queue.tasks and (queue.stays_here or self._lender.is_spent):
                for name, order in queue.asked.items():
                    del self._wanted[name]
                    self._leave_to_inner(order)
                queue.asked = {}
            if not queue or queue.stays_here or self._lender.is_spent:
                del self._ready[queue]
            elif queue.tasks and (self._backlog == 1 or queue.is_walked):
                del self._ready[queue]  # It is looked at again when its task ends.
        capacity = self._workers.capacity(backlog=self._backlog) if self._ready else 0
        if len(self._tasks) < capacity:
            open_shards = [task.shard for task in self._tasks]
            divide = partial(self._divider.divide, may_split=self._backlog > 1)
            for shard in self.fetcher.call(partial(divide, self._ready, open_shards, capacity)):
                self._start(_OpenTask(self, shard))

    def _start(self, task: _OpenTask) -> None:
        is_long = self._settings.browser or not (self._workers.is_remote or self._at_inner)
        self._tasks.add(task)
        crawl = CrawlTask(
            settings=self._settings,
            certificates=self._certificates,
            lease=task.shard.lease,
            orders=task.shard.orders,
            hosts=task.shard.hosts,
            seconds=_LONG_TASK_SECONDS if is_long else _TASK_SECONDS,
            is_remote=self._workers.is_remote,
        )
        self._workers.start(crawl, task)

    def _take_page(self, task: _OpenTask, page: ReadPage) -> None:
        number, fields, head, body, length, values, gaps = page
        request = Request._make(fields)
        name = page_name(request)
        wanted = self._wanted.get(name)
        if wanted and body is None and wanted.request.whole and not request.whole:
            return  # The run needs the body that the task passed by.
        self._settle(task, name, request)
        response = Response(wanted.request if wanted else request, *head)
        extractors = task.shard.orders[number].extractors
        if isinstance(values, list):
            extracted = Extracted(dict(zip(extractors, values, strict=True)), gaps)
        else:
            some = {each: values[n] for n, each in enumerate(extractors) if n in values}
            extracted = Extracted(some, gaps)
        if body is None:
            self._done.append(LoadedPage.unread(response, extracted))
        elif self._workers.is_remote:
            stored = cast("BodyLocation", _Compressed(self._compressed.store(body)))
            self._done.append(LoadedPage(response, length, stored, extracted))
        else:
            self._done.append(LoadedPage(response, length, self.keep(body), extracted))

    def _settle(self, task: _OpenTask, name: str, request: Request) -> PageOrder | None:
        """Strike off a page that has come, and give the run's order for it, if there is one."""
        task.finished.add(name)
        if wanted := self._wanted.pop(name, None):
            self._queue_of(request).discard(name)
        self._moved.pop(name, None)
        return wanted

    def _take_ending(self, task: _OpenTask, ending: CrawlEnd) -> None:
        for name, checksums in ending.seen.items():
            self._queues[name].known.update(checksums)
        for number, request, place, job in ending.unfinished:
            source, name = task.shard.orders[number], page_name(request)
            lookahead = source.lookahead and place and Lookahead(source.lookahead.route, place)
            queue = self._queue(server(job.url if job else request.url))
            if job:
                task.finished.add(name)
                self._queue_of(request).discard(name)
                self._moved[name] = queue
                queue.known.add(checksum(job.url))
            self._enqueue(queue, PageOrder(request, source.extractors, lookahead, job))
        for note in ending.notes:
            self._ledger.add(note)
        if ending.reading_share is not None and not self._settings.browser:
            if ending.reading_share > _BUSY_SHARE:
                self._backlog = min(2 * self._backlog, _MOST_BACKLOG)
            elif ending.reading_share < _BUSY_SHARE / 2:
                self._backlog = max(self._backlog // 2, 1)


def _is_plain(request: Request) -> bool:
    """Tell a GET that belongs to no session, and so may be repeated on any machine."""
    return (
        request.method == "GET"
        and not (request.session or request.actions or request.headers or request.body)
        and request.follow
        and request.page
        and is_web(request.url)
    )
