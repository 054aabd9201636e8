"""Per-host pacing: which queued request may be sent next."""

import heapq
import math
import re
from collections import deque
from collections.abc import Callable
from itertools import count
from time import monotonic

from webquery.fetch.policy.job import FetchJob
from webquery.fetch.policy.quota import Quota
from webquery.fetch.policy.retries import Rest
from webquery.settings.fields import Settings
from webquery.urls import server

_LOOPBACK = re.compile(r"(127\.\d+\.\d+\.\d+|\[::1\]|(.*\.)?localhost)(:\d+)?")
_OUTAGES_THAT_CLOSE = 3


class Host:
    """One server's queue of requests, and the limits on its pace."""

    def __init__(self, limit: int, delay: float) -> None:
        self.limit = limit
        self.delay = delay
        """The pause from one page's response to the next request. With one, pages go singly."""
        self.queue: deque[FetchJob] = deque()
        self.active = 0
        self.last_response_at = float("-inf")
        self.closed_until = 0.0
        self.refuses_until = 0.0
        """It asked for a rest past --max-wait, so its requests fail until then."""
        self.outages = 0
        """The responses in a row that said "unavailable" for longer than --max-wait."""
        self.remaining = math.inf
        """The requests that the server said it would take until `renews_at`."""
        self.renews_at = 0.0
        self.quota_stated_at = 0.0
        self.has_responded = False
        self.is_ready = False


class Schedule:
    """A round-robin queue over hosts. No call but `remove` looks at a host that is idle."""

    def __init__(self, settings: Settings, *, paced: bool) -> None:
        self._settings = settings
        self._paced = paced
        self._hosts: dict[str, Host] = {}
        self._by_origin: dict[str, Host] = {}
        self._ready: deque[Host] = deque()
        self._timers: list[tuple[float, int, Host | FetchJob]] = []
        self._order = count()

    def host(self, origin: str) -> Host:
        if origin not in self._by_origin:
            name = server(origin)
            limit = self._settings.per_host or (32 if _LOOPBACK.fullmatch(name) else 4)
            new = Host(limit, self._settings.delay)
            self._by_origin[origin] = self._hosts.setdefault(name, new)
        return self._by_origin[origin]

    def add(self, job: FetchJob) -> None:
        """Queue a job. What is already under way, or holds up a page, goes first."""
        host = self.host(job.origin)
        if job.tries or job.visited or not job.request.page:
            host.queue.appendleft(job)
        else:
            host.queue.append(job)
        self._mark_ready(host)

    def add_later(self, job: FetchJob, seconds: float) -> None:
        self._set_timer(monotonic() + (seconds if self._paced else 0.0), job)

    def rest(self, job: FetchJob, rest: Rest | None) -> None:
        """Pause a host as its response asks, and halve its limit; or close it, past --max-wait."""
        host = self._by_origin[job.origin]
        is_long = rest is not None and rest.seconds > self._settings.max_wait
        host.outages = host.outages + 1 if is_long else 0
        if rest is None or not self._paced:
            return
        if not is_long:
            host.limit = max(1, host.limit // 2)
            host.closed_until = max(host.closed_until, monotonic() + rest.seconds)
        elif rest.is_about_us or host.outages >= _OUTAGES_THAT_CLOSE:
            host.refuses_until = max(host.refuses_until, monotonic() + rest.seconds)

    def heed(self, job: FetchJob, quota: Quota | None) -> None:
        """Keep to the allowance that the response to a job states."""
        host, now = self._by_origin[job.origin], monotonic()
        if quota is None:
            # A part of the site may have no limit, while the rest still has one.
            host.remaining = host.remaining if now < host.renews_at else math.inf
        # Of the responses to requests that overlapped, the last to arrive may not be the latest.
        elif job.started_at >= host.quota_stated_at or quota.remaining < host.remaining:
            host.remaining, host.renews_at = quota.remaining, now + quota.seconds
            host.quota_stated_at = now

    def overlong_wait(self, job: FetchJob) -> float | None:
        """Give the seconds until a job's server takes requests again, if past --max-wait."""
        host = self._by_origin[job.origin]
        now = monotonic()
        if host.refuses_until > now:
            return host.refuses_until - now
        if host.remaining > 0 or not self._paced:
            return None
        seconds = host.renews_at - now
        return seconds if seconds > self._settings.max_wait else None

    def take(self) -> FetchJob | None:
        """Give a job that may start now. `release` must follow."""
        now = monotonic()
        while self._timers and self._timers[0][0] <= now:
            due = heapq.heappop(self._timers)[2]
            if isinstance(due, FetchJob):
                self.add(due)
            else:
                self._mark_ready(due)
        while self._ready:
            host = self._ready.popleft()
            host.is_ready = False
            if not host.queue:
                continue
            delay = host.delay if host.queue[0].request.page else 0.0
            if host.active >= (1 if delay else min(host.limit, max(1, host.remaining))):
                continue
            opens = max(host.closed_until, host.last_response_at + delay)
            if host.remaining <= 0 and host.renews_at - now <= self._settings.max_wait:
                opens = max(opens, host.renews_at)
            if opens > now >= host.refuses_until and self._paced:
                self._set_timer(opens, host)
                continue
            host.active += 1
            job = host.queue.popleft()
            job.started_at = now
            self._mark_ready(host)
            return job
        return None

    def release(self, job: FetchJob, *, was_sent: bool) -> None:
        host = self._by_origin[job.origin]
        host.active -= 1
        if was_sent:
            host.last_response_at = monotonic()
        self._mark_ready(host)

    def give_back(self, host: Host, slots: int) -> None:
        """Free the slots of a host that another process had."""
        host.active -= slots
        self._mark_ready(host)

    def remove(self, unwanted: Callable[[FetchJob], bool]) -> list[FetchJob]:
        removed: list[FetchJob] = []
        for host in self._hosts.values():
            queued, host.queue = host.queue, deque()
            for job in queued:
                (removed if unwanted(job) else host.queue).append(job)
        return removed

    def seconds_to_timer(self) -> float:
        return max(0.0, self._timers[0][0] - monotonic()) if self._timers else float("inf")

    def _mark_ready(self, host: Host) -> None:
        if host.queue and not host.is_ready:
            host.is_ready = True
            self._ready.append(host)

    def _set_timer(self, time: float, subject: Host | FetchJob) -> None:
        heapq.heappush(self._timers, (time, next(self._order), subject))
