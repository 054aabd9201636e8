"""The fetcher that all traffic passes through, the browser's too."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING, Self, TypeVar

from webquery.fetch.files import Files
from webquery.fetch.messages import Failure, Outcome, Request
from webquery.fetch.policy.budget import Budget
from webquery.fetch.policy.scope import CrawlScope
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings
from webquery.urls import is_web

if TYPE_CHECKING:
    from webquery.fetch.client import Client
    from webquery.fetch.sessions import Cookie

Value = TypeVar("Value")

_FILES_A_POLL = 32


class DirectFetcher:
    """A `Fetcher` that gives files and web pages as they are served, without a browser.

    A run has one, used by one thread at a time. Requests advance only inside `poll` and `fetch`,
    and the time between such calls does not time them out.
    """

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.starts: list[str] = []
        """The web URLs that it was told to trust."""
        self.pending = 0
        """Requests submitted whose outcomes have not been handed out."""
        self._settings = settings
        self._ledger = ledger
        self._budget = Budget(settings.max_pages)
        self._scope = CrawlScope(settings)
        self._files = Files(settings.max_bytes)
        self._local: deque[Request] = deque()
        self._outcomes: list[Outcome] = []

    @cached_property
    def client(self) -> "Client":
        # A run over files alone does not pay for loading libcurl.
        from webquery.fetch.client import Client

        return Client(self._settings, self._ledger, self._budget, self._scope)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def trust(self, url: str) -> None:
        """Mark a start that the user wrote: --header goes to its server, or its folder is read."""
        self._scope.allow(url)
        if is_web(url):
            self.client.credentials.trust(url)
            self.starts.append(url)
        elif url.startswith("file:///") and self._settings.confinement is None:
            self._files.trust(url)

    def submit(self, request: Request) -> None:
        if is_web(request.url):
            self.client.submit(request)
        else:
            self._local.append(request)
        self.pending += 1

    def poll(self, timeout: float) -> list[Outcome]:
        """Give what has finished, waiting at most `timeout` seconds for the first."""
        until = monotonic() + timeout
        while self.pending and not self._outcomes:
            self._advance(max(0.0, until - monotonic()))
            if monotonic() >= until:
                break
        outcomes, self._outcomes = self._outcomes, []
        self.pending -= len(outcomes)
        return outcomes

    def fetch(self, request: Request) -> Outcome:
        """Wait for this request. What else finishes meanwhile is kept for `poll`."""
        looked_at = len(self._outcomes)
        self.submit(request)
        while True:
            self._advance(1.0)
            for position in range(looked_at, len(self._outcomes)):
                if self._outcomes[position].request is request:
                    self.pending -= 1
                    return self._outcomes.pop(position)
            looked_at = len(self._outcomes)

    def spend(self, request: Request) -> Failure | None:
        """Count toward --max-pages a step that sends no request, such as a click in a browser."""
        return None if self._budget.spend(object()) else self._budget.failure(request)

    def new_session(self, parent: int) -> int:
        """Start a session with a copy of its parent's cookies."""
        return self.client.sessions.branch(parent)

    def cookies(self, session: int) -> "list[Cookie]":
        return self.client.sessions[session].cookies()

    def set_cookies(
        self, session: int, cookies: "Iterable[Cookie]", *, replace: bool = False
    ) -> None:
        """Add cookies to a session or, with `replace`, make them its only ones."""
        self.client.sessions[session].add(cookies, replace=replace)

    def sitemaps(self, origin: str) -> list[str]:
        return self.client.sitemaps(origin)

    def call(self, work: Callable[[], Value]) -> Value:
        return work()

    def close(self) -> None:
        self.pending = 0
        self._local.clear()
        self._outcomes.clear()
        if client := vars(self).pop("client", None):
            client.close()

    def _advance(self, timeout: float) -> None:
        if self._local:
            timeout = 0.0
            for _ in range(min(len(self._local), _FILES_A_POLL)):
                self._outcomes.append(self._read_local(self._local.popleft()))
        if self.pending > len(self._local) + len(self._outcomes):
            self._outcomes += self.client.poll(timeout)

    def _read_local(self, request: Request) -> Outcome:
        if not request.url.startswith("file:"):
            return Failure(request, "excluded", "not an HTTP or HTTPS URL", code="not-http")
        if failure := self._scope.judge(request, request.url):
            return failure
        if request.page and not self._budget.spend(request.url):
            return self._budget.failure(request)
        self._ledger.requests += 1
        return self._files.read(request)
