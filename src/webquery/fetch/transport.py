"""Where bytes come from: single exchanges, with no policy. The network is one transport; the
cache and the archives are others."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from webquery.fetch.sessions import Session, Submission

Headers = tuple[tuple[str, str], ...]


@dataclass(slots=True, eq=False)
class Ask:
    """One HTTP request. Its `url` holds no user name or password."""

    url: str
    method: str
    body: bytes | None
    headers: Headers
    credentials: Headers
    """More headers, which say who asks. They are never stored."""
    session: Session
    trail: tuple[Submission, ...]
    """The session's trail when this was asked."""
    max_bytes: int
    wanted: Literal["any", "success", "text"]
    """Which bodies must be read: all, those of 2xx answers, or those of them that hold text."""


@dataclass(slots=True)
class Answer:
    status: int
    headers: dict[str, str]
    body: bytes | None
    """Still in its content coding. None where it was not wanted, and too long to read anyway."""
    cached: bool = False
    """No server was asked."""


@dataclass(slots=True)
class Fault:
    """An exchange that gave no whole answer."""

    kind: Literal["unreachable", "refused", "failed", "truncated", "limit"]
    """`unreachable`: nobody is there. `refused`: the address guard said no."""
    detail: str
    remedy: str | None = None
    passing: bool = False
    """Another try may do better."""
    sent: bool = False
    """The server may have received the request."""


Exchange = tuple[Ask, Answer | Fault]


class Transport(Protocol):
    def send(self, ask: Ask) -> None:
        """Begin an exchange, without blocking."""

    def receive(self, timeout: float) -> list[Exchange]:
        """Give the exchanges that have ended, waiting at most `timeout` for the first."""

    def close(self) -> None:
        """Abandon what is under way."""


def joined_headers(fields: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Give header fields as an Answer holds them."""
    headers: dict[str, str] = {}
    for name, value in fields:
        name = name.lower()
        if name not in headers or name in ("content-type", "content-length"):
            headers[name] = value
        elif name != "location":
            headers[name] += f", {value}"
    # It tells how the body travelled, and is untrue of the body that we hold.
    headers.pop("transfer-encoding", None)
    return headers
