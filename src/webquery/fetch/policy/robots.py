"""Each origin's robots.txt in a run: fetched once, before any of its pages (RFC 9309)."""

from dataclasses import replace

from webquery.fetch.messages import Failure, Outcome, Request, Response
from webquery.fetch.policy.job import FetchJob
from webquery.fetch.policy.robots_rules import RobotsRules
from webquery.fetch.recent import Recent
from webquery.settings.fields import Settings
from webquery.urls import origin

MAX_DOWNLOAD = 20_000_000
_NO_RESPONSE = ("connection-failed", "timeout")

# A server makes a run for every caller, and must not fetch robots.txt each time.
_REMEMBERED: Recent[RobotsRules] = Recent(size=256, seconds=600)


class Robots:
    """The rules of each origin in a run, and the jobs that wait for them."""

    def __init__(self, settings: Settings, user_agent: str) -> None:
        self._settings = settings
        self._user_agent = user_agent
        self.known: dict[str, RobotsRules | Failure] = {}
        self._waiting: dict[str, list[FetchJob]] = {}

    def knows(self, name: str) -> bool:
        if name in self.known or self._settings.ignore_robots:
            return True
        if name not in self._waiting and (rules := _REMEMBERED.get(self._memory_key(name))):
            self.known[name] = rules
        return name in self.known

    def wait(self, job: FetchJob) -> FetchJob | None:
        """Hold a job until `learn`. For an origin's first, give the job that reads its rules."""
        waiting = self._waiting.setdefault(job.origin, [])
        waiting.append(job)
        if len(waiting) > 1:
            return None
        return FetchJob(Request(f"{job.origin}/robots.txt"), reads_robots=True)

    def learn(self, outcome: Outcome, *, redirected: bool) -> list[FetchJob]:
        """Store the outcome of fetching a robots.txt, and give back the jobs that waited."""
        name = origin(outcome.request.url)
        known = self.known[name] = self._read(outcome, redirected)
        if self._settings.confinement and isinstance(known, RobotsRules):
            _REMEMBERED.put(self._memory_key(name), known)
        return self._waiting.pop(name)

    def judge(self, job: FetchJob) -> Failure | None:
        known = self.known.get(job.origin)
        if isinstance(known, Failure):
            return replace(known, request=job.request)
        if known is None:
            return None
        if not known.allow(job.url):
            remedy = "if the site is yours, or its owner agrees, give --ignore-robots"
            return Failure(
                job.request,
                "excluded",
                "robots.txt",
                remedy=remedy,
                code="robots",
                setting="ignore_robots",
            )
        if known.delay > self._settings.max_wait:
            detail = f"robots.txt has a Crawl-delay of {known.delay:g} s, more than --max-wait"
            return Failure(
                job.request,
                "failed",
                detail,
                remedy="raise --max-wait",
                code="max-wait",
                setting="max_wait",
            )
        return None

    def delay(self, name: str) -> float:
        known = self.known.get(name)
        return known.delay if isinstance(known, RobotsRules) else 0.0

    def sitemaps(self, name: str) -> list[str]:
        known = self.known.get(name)
        return known.sitemaps if isinstance(known, RobotsRules) else []

    def _memory_key(self, name: str) -> tuple[object, ...]:
        settings = self._settings
        hooks = settings.hooks if settings.hooks.auth else None
        return (name, self._user_agent, settings.confinement, settings.header, hooks)

    def _read(self, outcome: Outcome, redirected: bool) -> RobotsRules | Failure:
        if isinstance(outcome, Response):
            return RobotsRules(outcome.body or b"", self._user_agent)
        unreachable = outcome.kind == "broken" and outcome.status is None
        has_no_connection = not outcome.connected or outcome.code == "wrong-scheme"
        if (outcome.refused or unreachable or has_no_connection) and not redirected:
            return outcome  # True of every page of the origin.
        # Sections 2.3.1.2 and 2.3.1.3: a 4xx, or redirects without end, mean no rules.
        if (outcome.kind == "broken" and not unreachable) or 300 <= (outcome.status or 0) < 400:
            return RobotsRules()
        # Section 2.3.1.4 forbids everything. No rule said so, so it is a gap and no exclusion.
        detail = f"not asked for, as robots.txt could not be read: {outcome.detail}"
        if outcome.status is None and outcome.code in _NO_RESPONSE and not redirected:
            detail = f"{outcome.detail}, at the first request to this server (for robots.txt)"
        remedy = outcome.remedy or "try later or, if the site is yours, give --ignore-robots"
        setting = outcome.setting if outcome.remedy else "ignore_robots"
        return Failure(
            outcome.request,
            "failed",
            detail,
            remedy=remedy,
            code="robots-unavailable",
            setting=setting,
        )
