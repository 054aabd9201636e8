"""One HTTP exchange: what a transport is given, and what it gives back."""

from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Literal

from webquery.fetch.messages import Request
from webquery.fetch.sessions import Session, Submission

Headers = tuple[tuple[str, str], ...]


@dataclass(slots=True, eq=False)
class HttpRequest:
    """One HTTP request. Its `url` holds no user name or password."""

    url: str
    method: str
    body: bytes | None
    headers: Headers
    credentials: Headers
    """More headers, which identify the user. They are never stored."""
    session: Session
    history: tuple[Submission, ...]
    """The session's history when this was sent."""
    max_bytes: int
    wanted: Literal["any", "success", "text"]
    """Which bodies must be read: all, those of 2xx responses, or those of them that hold text."""
    caused_by: Request | None = None
    """The Request that caused this exchange; its redirects and retries share it."""

    @property
    def is_explicit(self) -> bool:
        return self.caused_by is not None and self.caused_by.explicit

    @property
    def is_repeatable(self) -> bool:
        return self.method in ("GET", "HEAD") or bool(self.caused_by and self.caused_by.repeatable)

    def is_served_by(self, stored: "HttpResponse") -> bool:
        """Tell whether a stored response has as much of its body as this request wants."""
        if stored.body is not None or self.wanted == "text":
            return True
        return self.wanted == "success" and not 200 <= stored.status < 300


@dataclass(slots=True)
class HttpResponse:
    """The response to one HTTP request, as it arrived."""

    status: int
    headers: dict[str, str]
    body: bytes | None
    """Still in its content coding. None where it was not wanted, and too long to read anyway."""
    cached: bool = False
    """No request reached a server."""
    lacks_cookies: bool = False
    """The request had no room for some of its session's cookies."""


@dataclass(slots=True)
class TransportError:
    """An exchange that gave no whole response. It is a value, and is never raised."""

    kind: Literal["unreachable", "refused", "absent", "failed", "truncated", "limit", "lost"]
    """`unreachable`: no server is there. `refused`: the address guard stopped it. `absent`: the
    archive lacks it. `lost`, only in an older archive: a cluster's worker died with it."""
    detail: str
    remedy: str | None = None
    transient: bool = False
    """Another try may do better."""
    sent: bool = False
    """The server may have received the request."""
    _: KW_ONLY
    code: str
    setting: str | None = None


Exchange = tuple[HttpRequest, HttpResponse | TransportError]


def wrong_scheme(url: str) -> TransportError:
    """The error for https:// at a server that speaks plain HTTP, or for the reverse."""
    spoken, scheme = ("plain HTTP", "http") if url.startswith("https:") else ("HTTPS", "https")
    detail, remedy = f"the server speaks {spoken} on this port", f"begin the URL with {scheme}://"
    return TransportError("failed", detail, remedy, code="wrong-scheme")


def parse_head(lines: bytes) -> HttpResponse:
    """Read a status line and header fields. What a proxy or a 1xx said before them is skipped."""
    text = lines.decode("latin-1").replace("\r", "")
    block = text[text.rfind("\n\nHTTP/") + 1 :].lstrip("\n").partition("\n\n")[0]
    status_line, *fields = block.split("\n")
    pairs = list(filter(None, map(_parse_field, fields)))
    if len(headers := dict(pairs)) < len(pairs):
        headers = _with_repeats(pairs)
    # It tells how the body travelled, and is untrue of the body that we hold.
    headers.pop("transfer-encoding", None)
    status = status_line.partition(" ")[2].lstrip()[:3]
    return HttpResponse(int(status) if status.isdecimal() else 0, headers, None)


def _with_repeats(pairs: list[tuple[str, str]]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in pairs:
        if name not in headers or name in ("content-type", "content-length"):
            headers[name] = value
        elif name != "location":
            headers[name] += f"\n{value}" if name == "set-cookie" else f", {value}"
    return headers


@lru_cache(maxsize=128)
def _parse_field(line: str) -> tuple[str, str] | None:
    """Parse a header line. Cached, so that the many pages with one line share its strings."""
    name, colon, value = line.partition(":")
    return (name.lower(), value.strip(" \t")) if colon else None
