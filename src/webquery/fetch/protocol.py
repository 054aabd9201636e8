"""What the rest of the product may rely on from a fetcher."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

from webquery.fetch.messages import Outcome, Request

if TYPE_CHECKING:  # It loads libcurl.
    from webquery.fetch.sessions import Cookie

Value = TypeVar("Value")


class Fetcher(Protocol):
    """Turns requests into outcomes, many at a time: directly, or through a browser."""

    @property
    def pending(self) -> int:
        """The number of submitted requests whose outcomes have not been handed out."""

    def trust(self, url: str) -> None:
        """Mark a start that the user wrote: --header goes to its server, or its folder is read."""

    def submit(self, request: Request) -> None:
        """Queue a request, without blocking. `poll` gives its outcome."""

    def poll(self, timeout: float) -> list[Outcome]:
        """Give what has finished, waiting at most `timeout` seconds for the first."""

    def fetch(self, request: Request) -> Outcome:
        """Wait for this request. What else finishes meanwhile is kept for `poll`."""

    def new_session(self, parent: int) -> int:
        """Start a session with a copy of its parent's cookies, and give its number."""

    def cookies(self, session: int) -> "list[Cookie]":
        """Give the cookies that a session holds now."""

    def sitemaps(self, origin: str) -> list[str]:
        """Give the Sitemap lines of an origin's robots.txt, once one of its pages was asked for."""

    def call(self, work: Callable[[], Value]) -> Value:
        """Do some work on the thread that advances the requests, and give its result."""

    def close(self) -> None:
        """Abandon the requests under way."""
