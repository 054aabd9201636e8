"""A request on its way through redirects and retries."""

from collections.abc import Hashable
from urllib.parse import quote_from_bytes

from webquery.fetch.exchange import HttpResponse
from webquery.fetch.messages import Failure, Request
from webquery.fetch.policy.credentials import is_credential, may_follow, split_login
from webquery.fetch.sessions import Submission
from webquery.urls import is_web, origin, resolve, without_fragment

REDIRECTS = (301, 302, 303, 307, 308)
_PRINTABLE = bytes(range(32, 127))


class FetchJob:
    """The state of one request: its current URL, method and headers, and its tries so far."""

    def __init__(self, request: Request, *, reads_robots: bool = False) -> None:
        self.request = request
        self.reads_robots = reads_robots
        self.counts = request.page and not reads_robots
        """Whether robots.txt and --max-pages apply to it."""
        self.url, login = split_login(request.url)
        self.origin = origin(self.url)
        self.method = request.method
        self.body = request.body
        self.headers = request.headers + login
        self.tries = 0
        self.was_rejected = False
        """Its present URL has answered 401 once to what `auth=` gave."""
        self.started_at = 0.0
        self.visited: tuple[str, ...] = ()

    @property
    def budget_key(self) -> Hashable:
        """What --max-pages counts once, however often it is requested."""
        headers = self.headers if self.request.explicit else ()
        if self.method == "GET" and self.body is None and not (self.request.session or headers):
            return self.url  # A tuple for each page would take more memory than its URL.
        return (self.method, self.url, self.body, self.request.session, headers)

    @property
    def repeatable(self) -> bool:
        return self.method in ("GET", "HEAD") or self.request.repeatable

    @property
    def submission(self) -> Submission:
        """The job's present exchange, as a session's history has it."""
        return Submission(self.method, self.url, self.body, self.headers, self.request.explicit)

    def location(self, response: HttpResponse) -> str | None:
        written = quote_from_bytes(response.headers["location"].encode("latin-1"), _PRINTABLE)
        return resolve(written, self.url)

    def redirect(self, response: HttpResponse, max_redirects: int) -> Failure | None:
        """Move on to the response's Location, as the Fetch Standard does, or say why not."""
        status = response.status
        target = self.location(response)
        if target is None:
            return Failure(
                self.request,
                "broken",
                f"{status} to an invalid URL",
                status,
                code="bad-redirect",
            )
        if not is_web(target):
            scheme = target.partition(":")[0]
            return Failure(
                self.request,
                "excluded",
                f"redirects to a {scheme}: URL",
                status,
                code="not-http",
            )
        target, login = split_login(without_fragment(target))
        self.visited += (self.url,)
        # A site may well send us back to an address once or twice, with new cookies.
        if self.visited.count(target) > 2:
            return Failure(
                self.request, "failed", "redirects in a loop", status, code="redirect-loop"
            )
        if len(self.visited) > max_redirects:
            detail = f"more redirects than --max-redirects ({max_redirects})"
            return Failure(
                self.request,
                "failed",
                detail,
                status,
                "raise --max-redirects",
                code="max-redirects",
                setting="max_redirects",
            )
        is_safe = self.method in ("GET", "HEAD")
        if (status == 303 and not is_safe) or (status < 303 and self.method == "POST"):
            self.method, self.body = "GET", None
            self.headers = tuple(
                header
                for header in self.headers
                if not header[0].lower().startswith(("content-", "origin"))
            )
        if not may_follow(self.origin, origin(target)):
            self.headers = tuple(each for each in self.headers if self._goes_anywhere(each[0]))
        self.url, self.origin, self.tries = target, origin(target), 0
        self.was_rejected = False
        self.headers += login
        return None

    def _goes_anywhere(self, header_name: str) -> bool:
        if self.request.explicit:
            return header_name.lower() == "content-type"
        return not is_credential(header_name) and header_name.lower() not in ("referer", "host")
