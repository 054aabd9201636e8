"""Lend hosts to a task in another process, so that pace and --max-pages hold across both.

A `Lender` takes request slots and pages from the run's fetcher, and a `LeasedFetcher` works within
them. The run's own requests wait for what is lent.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import NamedTuple

from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.messages import Failure, Request
from webquery.fetch.policy.job import FetchJob
from webquery.fetch.policy.robots_rules import RobotsRules
from webquery.fetch.sessions import Cookie, Jar, cookie_changes
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings
from webquery.urls import host_and_port, origin, server

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class HostState(NamedTuple):
    """What a fetcher has learnt of one server. Times are seconds from now, as clocks differ."""

    slots: int
    delay: float
    closed_for: float
    refuses_for: float
    outages: int
    remaining: float
    renews_in: float
    has_responded: bool
    robots: dict[str, RobotsRules | Failure]


@dataclass(slots=True)
class Lease:
    """The servers that a task may ask, and the pages that it may spend."""

    hosts: dict[str, HostState] = field(default_factory=dict)
    pages: int = 0
    starts: list[str] = field(default_factory=list)
    cookies: list[Cookie] = field(default_factory=list)


class Usage(NamedTuple):
    """What a leased fetcher has done since it last said so."""

    requests: int
    spent: set[Hashable]
    redirects: dict[str, str]
    cookies: list[Cookie]
    asked: dict[str, None]
    has_sent_header: bool
    gaps: list[Gap]


class Lender:
    """The run's side of its leases."""

    def __init__(self, fetcher: DirectFetcher, ledger: Ledger) -> None:
        self._fetcher = fetcher
        self._client = fetcher.client
        self._ledger = ledger
        self._starts: defaultdict[str, list[str]] = defaultdict(list)
        self._starts_sorted = 0

    @property
    def is_spent(self) -> bool:
        return not self._client.budget.left

    def share_of_pages(self, takers: int) -> int:
        """Divide the free pages, among these takers and the requests that the run has open."""
        budget, own = self._client.budget, self._fetcher.pending
        free = budget.left - budget.lent - own
        return max(1, free // (takers + min(own, takers)))

    def most_parts(self, url: str) -> int:
        """Tell how many tasks may have a URL's server at once. Only one can time its requests."""
        site, robots = origin(url), self._client.robots
        host = self._client.schedule.host(site)
        is_timed = host.delay or host.remaining < math.inf
        return 1 if is_timed or not robots.knows(site) or robots.delay(site) else host.limit

    def lend(self, lease: Lease, name: str, parts: int, most_pages: int) -> int:
        """Add one of so many parts of a server's slots. Give the pages lent, or 0 for a refusal."""
        budget, host = self._client.budget, self._client.schedule.host(f"http://{name}")
        pages = min(most_pages, budget.left - budget.lent - self._fetcher.pending)
        slots = max(1, host.limit // parts)
        if pages <= 0 or host.queue or host.active + slots > host.limit:
            return 0
        host.active += slots
        budget.lent += pages
        lease.pages += pages
        lease.hosts[name] = _state_of(self._fetcher, name, slots)
        return pages

    def add_identity(self, lease: Lease, servers: set[str], *, all_cookies: bool) -> None:
        """Add the starts on these servers, which --header goes to, and the hosts' cookies."""
        for url in self._fetcher.starts[self._starts_sorted :]:
            self._starts[server(url)].append(url)
        self._starts_sorted = len(self._fetcher.starts)
        lease.starts = [url for name in servers for url in self._starts.get(name, ())]
        labels = (host_and_port(f"http://{name}")[0].split(".") for name in lease.hosts)
        domains = {".".join(each[at:]) for each in labels for at in range(len(each))}
        lease.cookies = [
            cookie
            for cookie in self._fetcher.cookies(0)
            if all_cookies or cookie.domain.lstrip(".") in domains
        ]

    def charge(self, lease: Lease, usage: Usage) -> None:
        client, budget = self._client, self._client.budget
        used = min(lease.pages, sum(map(budget.spend, usage.spent)))
        lease.pages -= used
        budget.lent -= used
        self._ledger.requests += usage.requests
        self._ledger.redirects.update(usage.redirects)
        self._fetcher.set_cookies(0, usage.cookies)
        client.asked.update(usage.asked)
        client.has_sent_header |= usage.has_sent_header
        for gap in usage.gaps:
            self._ledger.add(gap)

    def take_back(self, lease: Lease, learnt: dict[str, HostState]) -> None:
        """End a lease. A task that was lost has `learnt` nothing."""
        self._client.budget.lent -= lease.pages
        for name, lent in lease.hosts.items():
            host, state = self._client.schedule.host(f"http://{name}"), learnt.get(name, lent)
            host.limit = max(1, host.limit - (lent.slots - state.slots))
            _adopt(self._fetcher, name, state)
            self._client.schedule.give_back(host, lent.slots)

    def resume(self, request: Request, job: FetchJob) -> None:
        """Have a request go on from the redirect that a task stopped at, once it is submitted."""
        job.request = request
        self._client.begun[id(request)] = job


class LeasedFetcher(DirectFetcher):
    """A fetcher that keeps to a lease, and sends nothing that would do harm if it were repeated.

    A page's scripts may load from any server. Those requests are paced here alone.
    """

    def __init__(self, settings: Settings, ledger: Ledger, lease: Lease) -> None:
        super().__init__(replace(settings, max_pages=sys.maxsize), ledger)
        self.pages_left = lease.pages
        self.refusals = 0
        """How many requests were not sent, as only the run itself may send them."""
        self.moved: dict[int, FetchJob] = {}
        """By a request's `id`, the job that a redirect took out of the lease."""
        self._servers = lease.hosts.keys()
        self.client.on_redirect = self._check_redirect
        for name, state in lease.hosts.items():
            self.client.schedule.host(f"http://{name}").limit = state.slots
            _adopt(self, name, state)
        for url in lease.starts:
            self.trust(url)
        self.set_cookies(0, lease.cookies)
        self._jar = self._present_jar()

    def submit(self, request: Request) -> None:
        if request.method in _SAFE_METHODS and (self.pages_left or not request.page):
            self.pages_left -= request.page
            super().submit(request)
        else:
            self.refusals += 1
            self.pending += 1
            self._outcomes.append(_outside_lease(request))

    def usage(self) -> Usage:
        client, ledger = self.client, self._ledger
        before, self._jar = self._jar, self._present_jar()
        usage = Usage(
            ledger.requests,
            client.budget.spent,
            ledger.redirects,
            list(cookie_changes(before, self._jar).values()),
            client.asked,
            client.has_sent_header,
            ledger.gaps,
        )
        ledger.requests, client.budget.spent, ledger.redirects, client.asked = 0, set(), {}, {}
        return usage

    def learnt(self) -> dict[str, HostState]:
        limits = {name: self.client.schedule.host(f"http://{name}").limit for name in self._servers}
        return {name: _state_of(self, name, limit) for name, limit in limits.items()}

    def _present_jar(self) -> Jar:
        return {cookie[:3]: cookie for cookie in self.cookies(0)}

    def _check_redirect(self, job: FetchJob) -> Failure | None:
        # A page of another leased server is handed back too, or that server would be walked twice.
        name = server(job.url)
        if self.pages_left and name in self._servers and name == server(job.visited[-1]):
            self.pages_left -= 1
            return None
        self.moved[id(job.request)] = job
        return _outside_lease(job.request)


def _outside_lease(request: Request) -> Failure:
    return Failure(request, "failed", "a worker may not send it", code="cluster-failed")


def _state_of(fetcher: DirectFetcher, name: str, slots: int) -> HostState:
    host, now = fetcher.client.schedule.host(f"http://{name}"), monotonic()
    robots, origins = fetcher.client.robots.known, (f"http://{name}", f"https://{name}")
    return HostState(
        slots,
        host.delay,
        host.closed_until - now,
        host.refuses_until - now,
        host.outages,
        host.remaining,
        host.renews_at - now,
        host.has_responded,
        {each: robots[each] for each in origins if each in robots},
    )


def _adopt(fetcher: DirectFetcher, name: str, state: HostState) -> None:
    host, now = fetcher.client.schedule.host(f"http://{name}"), monotonic()
    host.delay = state.delay
    host.closed_until = max(host.closed_until, now + state.closed_for)
    host.refuses_until = max(host.refuses_until, now + state.refuses_for)
    host.outages = state.outages
    host.remaining, host.renews_at = state.remaining, now + state.renews_in
    if state.has_responded:
        # A task may be the repeat of one that died a moment ago, so the whole delay is kept.
        host.has_responded, host.last_response_at = True, now
    fetcher.client.robots.known.update(state.robots)
