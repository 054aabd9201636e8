"""The reader that shares pages between worker processes and the run's own."""

import math
import pickle
import selectors
import sys
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, islice
from time import monotonic, thread_time
from typing import TYPE_CHECKING

from webquery.errors import Error
from webquery.fetch.messages import Failure, Request, Response
from webquery.pages.body_store import Extent
from webquery.pages.extraction import Extractor
from webquery.pages.pickling import NOT_READ, pack_extractors, unpack_extracted
from webquery.pages.readers.local import LocalReader
from webquery.pages.readers.pool.sizing import usable_cores, workers_for
from webquery.pages.readers.protocol import LoadedPage
from webquery.processes import may_fork
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.pages.readers.pool.process import PoolWorker, Task

_BACKLOG_BYTES = 16 * 2**20
_PAGES_PER_WORKER = 64
_BYTES_PER_WORKER = 8 * 2**20
_SHARE_WHILE_FETCHING = 2**19
_FIXED_WEIGHT = 4096
_QUEUE = 3
"""With fewer pages waiting, it is the network that sets the pace."""
_LARGE_DATA = 2**20
_TURN_SECONDS = 0.004
_BRIEF_WAIT_SECONDS = 0.001


@dataclass(slots=True)
class _Job:
    response: Response
    extractors: Collection[Extractor]
    weight: int
    task: "Task | None" = None
    """Once it is set, the body is in the file and no longer in `response`."""
    has_crashed: bool = False


@dataclass(slots=True, eq=False)
class _Worker:
    process: "PoolWorker"
    is_ready: bool = False
    jobs: deque[_Job] = field(default_factory=deque)
    weight: int = 0

    def take(self, jobs: Collection[_Job]) -> None:
        self.jobs += jobs
        self.weight += sum(job.weight for job in jobs)
        self.process.send(job.task for job in jobs if job.task)


class PoolReader(LocalReader):
    """A reader that shares pages between worker processes and the run's own process.

    Nothing waits for a worker to start: the run reads whatever no worker has taken.
    """

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        super().__init__(settings, ledger)
        self._unstarted = settings.workers or 0
        # A frozen application has no interpreter to start, only itself.
        may_grow = settings.workers is None and not getattr(sys, "frozen", False)
        self._cores = usable_cores() if may_grow else 1
        self._seconds_behind = 0.0
        """The CPU time of the pages that the run read itself while others waited."""
        self._has_read = False
        self._workers: list[_Worker] = []
        self._pipes = selectors.DefaultSelector()
        self._stored_extractors: dict[tuple[Extractor, ...], Extent] = {}
        self._backlog: deque[_Job] = deque()
        self._backlog_weight = 0
        self._done: list[LoadedPage | Failure] = []

    def submit(self, request: Request, extractors: Collection[Extractor]) -> None:
        super().submit(request, extractors)
        if self._unstarted and extractors:
            count, self._unstarted = self._unstarted, 0
            self._start(count, extractors)

    def poll(self, seconds: float) -> list[LoadedPage | Failure]:
        self._collect(0)
        has_busy_worker = any(worker.jobs for worker in self._workers)
        if self._backlog_weight < _BACKLOG_BYTES:
            self._fetch(0 if self._done or self._backlog or has_busy_worker else seconds)
        self._assign_jobs()
        # What is done may lead to more pages, which should be on their way before we read on.
        if not self._done:
            self._read_own_share()
        if not self._done and self._workers and any(worker.jobs for worker in self._workers):
            self._collect(min(seconds, _BRIEF_WAIT_SECONDS) if self.fetcher.pending else seconds)
        done, self._done = self._done, []
        return done

    def close(self) -> None:
        while self._workers:
            self._workers.pop().process.end()
        super().close()

    def _fetch(self, seconds: float) -> None:
        for outcome, extractors in self._fetched(seconds):
            if isinstance(outcome, Failure):
                self._done.append(outcome)
            elif not extractors or not outcome.body or _is_large_data(outcome):
                self._done.append(self._take_in(outcome, extractors))
            else:
                self._backlog.append(_Job(outcome, extractors, len(outcome.body) + _FIXED_WEIGHT))
                self._backlog_weight += self._backlog[-1].weight

    def _read_own_share(self) -> None:
        until = monotonic() + _TURN_SECONDS
        while self._backlog:
            job = self._next_job()
            # The first page pays for imports.
            is_behind = self._has_read and len(self._backlog) >= _QUEUE and self._may_grow()
            began = thread_time() if is_behind else 0.0
            self._done.append(self._take_in(job.response, job.extractors))
            self._has_read = True
            if is_behind:
                self._seconds_behind += thread_time() - began
                earned = workers_for(self._seconds_behind, self._cores, forks=may_fork())
                self._start(earned - len(self._workers), job.extractors)
            if monotonic() > until:
                return

    def _may_grow(self) -> bool:
        workers = self._workers
        return len(workers) < self._cores - 1 and all(worker.is_ready for worker in workers)

    def _next_job(self) -> _Job:
        job = self._backlog.popleft()
        self._backlog_weight -= job.weight
        return job

    def _assign_jobs(self) -> None:
        ready = sorted((each for each in self._workers if each.is_ready), key=lambda w: w.weight)
        for rank, worker in enumerate(ready):
            if jobs := self._share_of(worker, len(ready) - rank):
                try:
                    self._store_tasks(jobs)
                except Error as error:
                    self._stop_scaling(error.cause)
                    return
                worker.take([self._next_job() for _ in jobs])

    def _share_of(self, worker: _Worker, sharers: int) -> list[_Job]:
        """Give the first jobs of the backlog that a worker should take."""
        jobs, held, left = [], worker.weight, self._backlog_weight
        most = min(_PAGES_PER_WORKER - len(worker.jobs), math.ceil(len(self._backlog) / sharers))
        for job in islice(self._backlog, max(0, most)):
            left -= job.weight
            # The run has other work too, so a worker may hold twice what is left to the run.
            share = 2 * left + (_SHARE_WHILE_FETCHING if self.fetcher.pending else 0)
            if held >= min(share, _BYTES_PER_WORKER):
                break
            jobs.append(job)
            held += job.weight
        return jobs

    def _store_tasks(self, jobs: list[_Job]) -> None:
        """Put the pages in the file, all with one write."""
        extractors = [self._store_extractors(job.extractors) for job in jobs]
        parts: list[bytes] = []
        for page in (job.response for job in jobs):
            parts += pickle.dumps((page.url, page.headers, page.root)), page.body or b""
        sizes = list(map(len, parts))
        offsets = accumulate(sizes, initial=self._bodies.write(b"".join(parts))[0])
        extents = zip(offsets, sizes, strict=False)
        for job, packed in zip(jobs, extractors, strict=True):
            job.task = packed, next(extents), next(extents)
            job.response = job.response.with_body(None)

    def _store_extractors(self, extractors: Collection[Extractor]) -> Extent:
        key = tuple(extractors)
        if key not in self._stored_extractors:
            self._stored_extractors[key] = self._bodies.write(pack_extractors(key, self._options))
        return self._stored_extractors[key]

    def _start(self, count: int, extractors: Collection[Extractor]) -> None:
        for _ in range(count):
            from webquery.pages.readers.pool.process import PoolWorker

            try:
                packed_extractors = self._store_extractors(extractors)
                worker = _Worker(PoolWorker(self._bodies.file.fileno(), packed_extractors))
            except (Error, OSError) as error:
                self._stop_scaling(error.cause if isinstance(error, Error) else str(error.strerror))
                return
            self._workers.append(worker)
            self._pipes.register(worker.process.results, selectors.EVENT_READ, worker)

    def _stop_scaling(self, reason: str) -> None:
        self._cores = 1
        self._ledger.add(f"A process for reading pages could not be used ({reason}).")

    def _collect(self, seconds: float) -> None:
        while self._workers and (readable := self._pipes.select(seconds)):
            seconds = 0
            for key, _ in readable:
                worker: _Worker = key.data
                if (results := worker.process.receive()) is None:
                    self._replace_worker(worker)
                for result in results or ():
                    if worker.is_ready:
                        worker.weight -= worker.jobs[0].weight
                        self._finish(worker.jobs.popleft(), result)
                    worker.is_ready = True

    def _finish(self, job: _Job, result: bytes) -> None:
        assert job.task is not None
        stored = job.task[2]
        if result == NOT_READ:
            reading = self.extract(job.response, stored, job.extractors)
        else:
            reading = unpack_extracted(job.extractors, result, partial(self._bodies.load, stored))
        self._done.append(LoadedPage(job.response, stored[1], stored, reading))

    def _replace_worker(self, worker: _Worker) -> None:
        """Replace a worker that died. The page that it was reading gets one more try."""
        exit_reason, jobs = worker.process.exit_reason(), worker.jobs
        self._pipes.unregister(worker.process.results)
        self._workers.remove(worker)
        worker.process.end()
        survivors = len(self._workers)
        if not worker.is_ready:
            self._stop_scaling(exit_reason)
        else:
            self._ledger.add(f"A process that read pages ended ({exit_reason}).")
            if jobs:
                self._start(1, jobs[0].extractors)
        has_replacement = len(self._workers) > survivors
        if jobs and (jobs[0].has_crashed or (worker.is_ready and not has_replacement)):
            # It is not read here, where it could end the whole run.
            detail = f"the process that read it ended ({exit_reason})"
            self._done.append(
                Failure(jobs.popleft().response.request, "failed", detail, code="worker-died")
            )
        elif jobs and worker.is_ready:
            jobs[0].has_crashed = True
        if has_replacement:
            self._workers[-1].take(jobs)
        else:
            for job in jobs:
                self._finish(job, NOT_READ)


def _is_large_data(response: Response) -> bool:
    """Tell a large CSV or JSON file, whose rows cost more to send back than to read here."""
    media_type = response.headers.get("content-type", "").lower()
    return len(response.body or b"") > _LARGE_DATA and not any(
        markup in media_type for markup in ("html", "xml")
    )
