"""The HTTP client: it applies the policy to each exchange, redirects and retries included."""

from collections.abc import Callable
from dataclasses import replace

from webquery.errors import UsageError
from webquery.fetch.exchange import Headers, HttpRequest, HttpResponse, TransportError
from webquery.fetch.messages import Failure, Outcome, Request
from webquery.fetch.policy.auth import signed_headers
from webquery.fetch.policy.budget import Budget
from webquery.fetch.policy.credentials import Credentials, is_credential, is_public
from webquery.fetch.policy.job import REDIRECTS, FetchJob
from webquery.fetch.policy.posts import refuse_unless_reading
from webquery.fetch.policy.quota import stated_quota
from webquery.fetch.policy.retries import Retry, asked_rest, judge, out_of_quota
from webquery.fetch.policy.robots import MAX_DOWNLOAD, Robots
from webquery.fetch.policy.robots_rules import USER_AGENT
from webquery.fetch.policy.schedule import Schedule
from webquery.fetch.policy.scope import CrawlScope
from webquery.fetch.policy.unsent import cookie_findings, crowded_gap, header_gap
from webquery.fetch.sessions import Session, Sessions
from webquery.fetch.transports.curl.connections import most_connections
from webquery.fetch.transports.stack import open_transport
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

_ROBOTS_REDIRECTS = 10


class Client:
    """Takes web requests to their outcomes, through the policy and a stack of transports."""

    def __init__(
        self, settings: Settings, ledger: Ledger, budget: Budget, scope: CrawlScope
    ) -> None:
        user_agent = settings.user_agent or USER_AGENT
        if not user_agent.isprintable():
            raise UsageError(
                "--user-agent holds a control character",
                remedy="give one plain line",
                setting="user_agent",
            )
        self._settings = settings
        self._ledger = ledger
        self.budget = budget
        self._scope = scope
        self._headers: Headers = (
            ("User-Agent", user_agent),
            ("Accept-Encoding", "gzip, deflate, br"),
        )
        self.credentials = Credentials(settings.header, ledger.secrets, settings.header_for)
        if settings.proxy and "@" in settings.proxy:
            ledger.secrets.add(settings.proxy.rpartition("@")[0].rpartition(":")[2])
        self.sessions = Sessions(settings.cookies)
        self.robots = Robots(settings, user_agent)
        self._robots_session = Session()
        self.schedule = Schedule(settings, paced=settings.replay is None)
        self._transport = open_transport(settings, ledger)
        self._most_active = most_connections()
        self._active: dict[HttpRequest, FetchJob] = {}
        self.active_pages = 0
        self._outcomes: list[Outcome] = []
        self._has_dropped_excess = False
        self.asked: dict[str, None] = {}
        """The origins that were asked for a page."""
        self.has_sent_header = False
        self.begun: dict[int, FetchJob] = {}
        """By a request's `id`, the job that another process took as far as a redirect."""
        self.on_redirect: Callable[[FetchJob], Failure | None] | None = None
        """May end a job before the next hop. A worker process keeps to its lease with it."""

    def submit(self, request: Request) -> None:
        job = self.begun.pop(id(request), None) or FetchJob(request)
        confinement = self._settings.confinement
        if confinement and confinement.only_reads and (failure := refuse_unless_reading(job)):
            self._outcomes.append(failure)
        else:
            self._admit(job)

    def poll(self, timeout: float) -> list[Outcome]:
        """Advance the requests once, and give those that ended, which may be none."""
        self._start_jobs()
        wait = 0.0 if self._outcomes else timeout
        if self._has_room():
            wait = min(wait, self.schedule.seconds_to_timer())
        self._receive(wait)
        if self._outcomes:  # Let the servers work while the caller reads these.
            active = len(self._active)
            self._start_jobs()
            if len(self._active) > active:
                self._receive(0.0)
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    def sitemaps(self, origin: str) -> list[str]:
        return self.robots.sitemaps(origin)

    def close(self) -> None:
        self._transport.close()
        if self.asked and self._settings.adds_headers and not self.has_sent_header:
            what = "the --header" if self._settings.header else "what auth= gives"
            self._ledger.add(header_gap(self.asked, what))
        if self.asked and self._settings.cookies:
            sessions = self.sessions
            for finding in cookie_findings(sessions.given, sessions.accepted, self.asked):
                self._ledger.add(finding)

    def _receive(self, timeout: float) -> None:
        for http_request, result in self._transport.receive(timeout):
            self._finish_exchange(http_request, result)

    def _admit(self, job: FetchJob) -> None:
        if job.counts:
            if failure := self._scope.judge(job.request, job.url):
                return self._finish_job(job, failure)
            if not self.budget.covers(job.budget_key):
                return self._finish_job(
                    job, self.robots.judge(job) or self.budget.failure(job.request)
                )
            if not self.robots.knows(job.origin):
                if robots_job := self.robots.wait(job):
                    self.schedule.add(robots_job)
                return None
            if failure := self.robots.judge(job):
                return self._finish_job(job, failure)
            if delay := self.robots.delay(job.origin):
                self.schedule.host(job.origin).delay = max(delay, self._settings.delay)
            if job.visited:
                self.budget.spend(job.budget_key)
        return self.schedule.add(job)

    def _has_room(self) -> bool:
        # Near the end of the budget, one page is kept back for each request that may redirect.
        kept_back = self.active_pages + self.budget.lent
        return len(self._active) < self._most_active and not 0 < self.budget.left <= kept_back

    def _start_jobs(self) -> None:
        while self._has_room() and (job := self.schedule.take()):
            if job.counts and not self.budget.spend(job.budget_key):
                self.schedule.release(job, was_sent=False)
                self._finish_job(job, self.budget.failure(job.request))
                continue
            if seconds := self.schedule.overlong_wait(job):
                self.schedule.release(job, was_sent=False)
                self._finish_job(job, out_of_quota(job.request, seconds))
                continue
            job.tries += 1
            http_request = self._http_request(job)
            self._active[http_request] = job
            self.active_pages += job.counts
            self._transport.send(http_request)
        if not self.budget.left and not self._has_dropped_excess:
            self._has_dropped_excess = True
            for job in self.schedule.remove(self._is_past_budget):
                self._finish_job(job, self.budget.failure(job.request))

    def _is_past_budget(self, job: FetchJob) -> bool:
        return job.counts and not self.budget.covers(job.budget_key)

    def _http_request(self, job: FetchJob) -> HttpRequest:
        request = job.request
        headers, credentials = self._headers, self.credentials.for_origin(job.origin)
        if job.counts:
            self.asked[job.origin] = None
            self.has_sent_header |= bool(credentials) or self._signs(job)
        if job.headers:
            # A browser offers codings that we cannot undo.
            given = [header for header in job.headers if header[0].lower() != "accept-encoding"]
            private = [
                header
                for header in given
                if is_credential(header[0]) or (request.explicit and not is_public(header[0]))
            ]
            headers += tuple(header for header in given if header not in private)
            if request.explicit:  # Its own header takes the place of a --header.
                names = {name.lower() for name, _ in given}
                credentials = tuple(each for each in credentials if each[0].lower() not in names)
            credentials += tuple(private)
        # A replay sends nothing, and the function may need the network for a token.
        if (auth := self._settings.hooks.auth) and self._signs(job) and not self._settings.replay:
            credentials += signed_headers(auth, job, headers + credentials, self._ledger.secrets)
        session = self._robots_session if job.reads_robots else self.sessions[request.session]
        if session.is_new:
            session.note(job.submission)
        return HttpRequest(
            job.url,
            job.method,
            job.body,
            headers,
            credentials,
            session,
            session.history,
            MAX_DOWNLOAD if job.reads_robots else self._settings.max_bytes,
            "any" if not request.follow else "success" if request.whole else "text",
            request,
        )

    def _signs(self, job: FetchJob) -> bool:
        return self._settings.hooks.auth is not None and self.credentials.trusts(job.origin)

    def _finish_exchange(
        self, http_request: HttpRequest, result: HttpResponse | TransportError
    ) -> None:
        job = self._active.pop(http_request)
        self.active_pages -= job.counts
        host = self.schedule.host(job.origin)
        if job.reads_robots and isinstance(result, TransportError) and result.kind == "absent":
            # The tool that made the archive did not fetch robots.txt.
            result = HttpResponse(404, {}, b"", cached=True)
        was_sent = not (isinstance(result, HttpResponse) and result.cached)
        self.schedule.release(job, was_sent=was_sent)
        self._ledger.requests += was_sent
        if isinstance(result, HttpResponse):
            host.has_responded = True
            if result.lacks_cookies:
                self._ledger.add(crowded_gap(job.origin))
            redirects = result.status in REDIRECTS and "location" in result.headers
            if was_sent:
                self.schedule.heed(job, stated_quota(result.headers))
                self.schedule.rest(job, asked_rest(job, result, self._settings))
            if result.status == 401 and was_sent and self._signs(job) and not job.was_rejected:
                # The server did nothing, so even a POST goes again, as none of the --retries.
                job.was_rejected, job.tries = True, job.tries - 1
                return self.schedule.add_later(job, 0.0)
            # A script's POST that changes nothing visible, such as a beacon, differs in each run.
            is_noted = job.request.page or "set-cookie" in result.headers
            # An explicit POST opened its session, and the later pages of its listing add nothing.
            if is_noted and not job.repeatable and not job.request.explicit:
                http_request.session.note(job.submission)
            if redirects and job.counts and job.method == "GET":
                self._ledger.redirects[job.url] = job.location(result) or ""
            if redirects and job.request.follow:
                most = _ROBOTS_REDIRECTS if job.reads_robots else self._settings.max_redirects
                failure = job.redirect(result, most)
                if self.on_redirect and job.counts and not failure:
                    failure = self.on_redirect(job)
                return self._finish_job(job, failure) if failure else self._admit(job)
        elif result.kind == "unreachable" and host.has_responded:
            # The server went away during the run, which does not make its pages dead links.
            result = replace(result, kind="failed", transient=True)
        decision = judge(job, result, http_request.max_bytes, self._settings)
        if not isinstance(decision, Retry):
            return self._finish_job(job, decision)
        return self.schedule.add_later(job, decision.seconds)

    def _finish_job(self, job: FetchJob, outcome: Outcome) -> None:
        if job.reads_robots:
            for waiting in self.robots.learn(outcome, redirected=bool(job.visited)):
                self._admit(waiting)
            return
        moved = job.visited and job.visited[0] != job.url
        if moved and isinstance(outcome, Failure) and outcome.kind != "limit":
            outcome.detail += f" (redirected to {job.url})"
            outcome.reached = job.url
        self._outcomes.append(outcome)
