"""Hands each call a worker process, and ends those that go past a limit."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from webquery.service.policy import Limits
from webquery.service.problems import Problem, unavailable
from webquery.service.process import ServiceWorker
from webquery.service.stopping import STOP
from webquery.settings.fields import Settings

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_CHECK_SECONDS = 0.05
_ALWAYS_READY = 2
_STARTING_AT_ONCE = 2
_WAIT_BEFORE_START = 0.1
"""A wait shorter than this is cheaper than starting a process."""
_LONGEST_IDLE = 60.0
_PAUSE_AFTER_FAILED_START = 1.0

_log = logging.getLogger("webquery.server")


class _Waiter(NamedTuple):
    since: float
    streams: bool
    worker: asyncio.Future[ServiceWorker]


class WorkerPool:
    """A pool of worker processes, each of which runs one job at a time.

    A job is a module-level function; it, its arguments and its results are pickled. Whatever goes
    wrong with it is raised as a Problem.
    """

    def __init__(self, settings: Settings, limits: Limits) -> None:
        self.limits = limits
        self._settings = settings
        self._idle: list[ServiceWorker] = []
        self._busy: dict[ServiceWorker, bool] = {}
        """Whether the job streams."""
        self._named: dict[str | None, ServiceWorker] = {}
        self._starting = 0
        self._waiters: deque[_Waiter] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing_time: float | None = None
        # Long crawls leave some processes to the short calls.
        self._most_streams = limits.processes - limits.processes // 4

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        watch = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watch.cancel()
            self._closing_time = 0
            for process in self._busy:
                process.kill(_shutting_down())
            while self._idle or self._tasks:
                while self._idle:
                    self._retire(self._idle.pop())
                await asyncio.wait(self._tasks)

    def drain(self) -> None:
        """Let running calls finish within the grace period, and then fail them."""
        self._closing_time = time.monotonic() + self.limits.grace

    async def run(
        self, job: Callable[Concatenate[Settings, Arguments], Value], /, *arguments: Any
    ) -> Value:
        """Give `job(settings, *arguments)`."""
        (value,) = [value async for value in self._call(job, arguments, streams=False)]
        return value  # type: ignore[no-any-return]

    def stream(
        self,
        job: Callable[Concatenate[Settings, Callable[[Value], None], Arguments], None],
        /,
        *arguments: Any,
        name: str | None = None,
    ) -> AsyncGenerator[Value, None]:
        """Yield what `job(settings, emit, *arguments)` emits. Closing this ends the job."""
        return self._call(job, arguments, streams=True, name=name)

    def ask_to_stop(self, name: str) -> bool:
        """Set `asked_to_stop` for the job of this name, and tell whether there is one."""
        if name in self._named:
            self._named[name].send(STOP)
        return name in self._named

    async def _call(
        self, job: object, arguments: tuple[Any, ...], *, streams: bool, name: str | None = None
    ) -> AsyncGenerator[Any, None]:
        process = await self._acquire(streams)
        if name:
            self._named[name] = process
        kind = "piece"
        try:
            process.send((job, arguments, streams))
            while kind == "piece":
                kind, content = await process.receive()
                if kind == "piece":
                    yield content
        finally:
            self._named.pop(name, None)
            self._release(process, has_finished=kind != "piece")
        if kind == "problem":
            raise content
        if not streams:
            yield content

    async def _acquire(self, streams: bool) -> ServiceWorker:
        waiter = _Waiter(time.monotonic(), streams, asyncio.get_running_loop().create_future())
        self._waiters.append(waiter)
        self._assign_workers()
        # Those for whom a process may yet be started are not in the queue.
        capacity = self._most_streams if streams else self.limits.processes
        spare = max(0, capacity - (sum(self._busy.values()) if streams else len(self._busy)))
        queued = sum(w.streams for w in self._waiters) if streams else len(self._waiters)
        try:
            if not waiter.worker.done() and queued > self.limits.max_queue + spare:
                raise unavailable(
                    f"The server is busy, and its queue of {self.limits.max_queue:,} is full",
                    "try again, or raise --processes or --max-queue",
                    code="max-queue",
                )
            return await waiter.worker
        except BaseException:
            if waiter in self._waiters:
                self._waiters.remove(waiter)
            elif not waiter.worker.cancelled() and not waiter.worker.exception():
                self._release(waiter.worker.result(), has_finished=True)
            raise

    def _release(self, process: ServiceWorker, *, has_finished: bool) -> None:
        del self._busy[process]
        process.since = time.monotonic()
        if has_finished and self._closing_time != 0:
            self._idle.append(process)
        else:
            self._retire(process)
        self._assign_workers()

    def _assign_workers(self) -> None:
        while self._idle and (waiter := next(self._servable(), None)):
            process = self._idle.pop()
            if not process.is_alive:
                self._retire(process)
                continue
            self._waiters.remove(waiter)
            self._busy[process] = waiter.streams
            process.since = time.monotonic()
            waiter.worker.set_result(process)

    def _servable(self) -> Iterator[_Waiter]:
        may_stream = sum(self._busy.values()) < self._most_streams
        return (w for w in self._waiters if not w.worker.done() and (may_stream or not w.streams))

    async def _watch(self) -> None:
        while True:
            now = time.monotonic()
            for process in self._busy:
                if reason := self._reason_to_kill(process, now):
                    process.kill(reason)
            self._expire_waiters(now)
            self._shrink(now)
            self._grow(now)
            await asyncio.sleep(_CHECK_SECONDS)

    def _is_closed(self, now: float) -> bool:
        return self._closing_time is not None and now >= self._closing_time

    def _reason_to_kill(self, process: ServiceWorker, now: float) -> Problem | None:
        limits = self.limits
        if now - process.since > limits.max_time:
            detail = f"The call ran for more than {limits.max_time:g} s"
            return Problem(
                422, detail, "ask for less at a time, or raise --max-time", code="max-time"
            )
        if process.memory > limits.max_memory:
            detail = f"The call took more than {limits.max_memory:,} bytes of memory"
            return Problem(
                422, detail, "ask for less at a time, or raise --max-memory", code="max-memory"
            )
        return _shutting_down() if self._is_closed(now) else None

    def _expire_waiters(self, now: float) -> None:
        longest, is_closed = self.limits.max_queue_time, self._is_closed(now)
        while self._waiters and (is_closed or now - self._waiters[0].since > longest):
            worker = self._waiters.popleft().worker
            busy = unavailable(
                f"The server is busy, and no process came free in {longest:g} s",
                "try again, or raise --processes or --max-queue-time",
                code="max-queue-time",
            )
            if not worker.done():
                worker.set_exception(_shutting_down() if is_closed else busy)

    def _shrink(self, now: float) -> None:
        """End idle workers that are dead, not needed, or left large by their last job."""
        for process in list(self._idle):
            unneeded = len(self._idle) > _ALWAYS_READY and now - process.since > _LONGEST_IDLE
            bloated = now - process.since < 1 and process.memory > self.limits.max_memory // 2
            if unneeded or bloated or not process.is_alive:
                self._idle.remove(process)
                self._retire(process)

    def _grow(self, now: float) -> None:
        overdue = sum(now - waiter.since > _WAIT_BEFORE_START for waiter in self._servable())
        while self._starting < _STARTING_AT_ONCE and not self._is_closed(now):
            size = len(self._idle) + len(self._busy) + self._starting
            is_wanted = size < _ALWAYS_READY or self._starting < overdue
            if not is_wanted or size >= self.limits.processes:
                break
            self._starting += 1
            self._in_background(self._start())

    async def _start(self) -> None:
        process = None
        try:
            process = ServiceWorker(self._settings)
            await process.connect()
        except (OSError, Problem) as error:
            _log.error("a worker process did not start: %s", getattr(error, "detail", error))
            if process:
                self._retire(process)
            await asyncio.sleep(_PAUSE_AFTER_FAILED_START)
        else:
            self._idle.append(process)
            self._assign_workers()
        finally:
            self._starting -= 1

    def _retire(self, process: ServiceWorker) -> None:
        process.kill()
        self._in_background(process.close())

    def _in_background(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _shutting_down() -> Problem:
    return unavailable(
        "The server is shutting down (see --grace)", "try again", code="shutting-down"
    )
