"""Read a robots.txt, and match URLs against it (RFC 9309, section 2.2)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

USER_AGENT = "webquery/0.2"
_MAX_PARSED = 1_000_000  # Section 2.5 asks for at least 500 KiB.

# Owners misspell the names and leave out the colon, and still mean what they wrote.
_LINE = re.compile(
    rb"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>dis+a?l+[oa]w|diasllow)"
    rb"|(?P<delay>crawl[- ]?delay)|(?P<sitemap>site-?map))(?:\s*:|\s|$)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[\w-]+", re.ASCII)
_PRODUCT = re.compile(r"^[\w-]+|(?<=compatible; )[\w-]+|(?<=[ (;])[\w-]+(?=/)", re.ASCII)
_BROWSER_PRODUCTS = frozenset(
    "mozilla applewebkit gecko chrome safari firefox version mobile edg".split()
)
_SPELLING = re.compile(rb"%([0-9A-Fa-f]{2})|[^\w.~:/?\[\]@!&'()+,;=-]")
_UNRESERVED = re.compile(rb"[\w.~-]")
_PATH = re.compile(r"[^:/?#]+://[^/?#]*([^#]*)")


class _Rule(NamedTuple):
    """An Allow or a Disallow. The greater of two that match a URL decides."""

    length: int
    allows: bool
    pieces: list[bytes]
    """The pattern, cut at each `*`."""
    is_anchored: bool

    def matches(self, path: bytes) -> bool:
        if not path.startswith(self.pieces[0]):
            return False
        at = len(self.pieces[0])
        if len(self.pieces) == 1:
            return not self.is_anchored or at == len(path)
        for piece in self.pieces[1:]:
            if (at := path.find(piece, at)) < 0:
                return False
            at += len(piece)
        return not self.is_anchored or path.endswith(self.pieces[-1])


@dataclass(slots=True)
class _Group:
    agents: set[str] = field(default_factory=set)
    rules: list[_Rule] = field(default_factory=list)
    delays: dict[str, float] = field(default_factory=dict)
    """A Crawl-delay holds only for the agents that stand above it."""
    is_closed: bool = False
    """Whether a further User-agent line begins another group."""


class RobotsRules:
    """The rules of one robots.txt for one user agent."""

    def __init__(self, content: bytes = b"", user_agent: str = USER_AGENT) -> None:
        groups = _groups(content)
        agent = product_token(user_agent)
        if not any(agent in group.agents for group in groups):
            agent = "*"
        ours = [group for group in groups if agent in group.agents]
        self._rules = sorted((rule for group in ours for rule in group.rules), reverse=True)
        self.delay = max((group.delays.get(agent, 0.0) for group in ours), default=0.0)
        self.sitemaps = sitemaps(content)

    def allow(self, url: str) -> bool:
        if not self._rules:
            return True
        found = _PATH.match(url)
        path = _normal((found[1] if found else url).encode(errors="replace"))
        path = path if path.startswith(b"/") else b"/" + path
        if path == b"/robots.txt":
            return True
        return next((rule.allows for rule in self._rules if rule.matches(path)), True)


def product_token(user_agent: str) -> str:
    """Give the name by which a robots.txt addresses a user agent.

    >>> product_token("Mozilla/5.0 (compatible; Acme/1.0)")
    'acme'
    """
    products: list[str] = _PRODUCT.findall(user_agent.lower()) or [""]
    return next((name for name in products if name not in _BROWSER_PRODUCTS), products[0])


def sitemaps(content: bytes) -> list[str]:
    """Give the URLs of a robots.txt's Sitemap lines, as written."""
    lines = _lines(content)
    return [value.decode(errors="replace") for name, value in lines if name == "sitemap" and value]


def _lines(content: bytes) -> Iterator[tuple[str | None, bytes]]:
    """Yield the name and value of each line that we know, and None for an empty line."""
    if len(content) > _MAX_PARSED:
        content = content[:_MAX_PARSED].rpartition(b"\n")[0]
    for line in content.lstrip(b"\xef\xbb\xbf").splitlines():
        if found := _LINE.match(line):
            yield found.lastgroup, line[found.end() :].partition(b"#")[0].strip()
        elif not line.strip():
            yield None, b""


def _groups(content: bytes) -> list[_Group]:
    groups = [_Group(is_closed=True)]
    waiting: set[str] = set()
    for name, value in _lines(content):
        group = groups[-1]
        if name == "agent":
            if group.is_closed:
                groups.append(_Group())
                waiting = set()
            if agent := _agent(value.decode("latin-1")):
                groups[-1].agents.add(agent)
                waiting.add(agent)
        elif name in ("allow", "disallow"):
            group.is_closed = True
            if value:
                group.rules.append(_rule(value, allows=name == "allow"))
        elif name == "delay" and re.fullmatch(rb"\d{1,12}(\.\d*)?|\.\d+", value):
            group.delays.update(dict.fromkeys(waiting, float(value)))
            waiting = set()
        elif name is None and group.delays:
            # By the RFC, an agent that has only a delay would share the next agent's rules.
            group.is_closed = True
    return groups


def _agent(value: str) -> str | None:
    if value.split()[:1] == ["*"]:
        return "*"
    found = _TOKEN.match(value)
    return found[0].lower() if found else None


def _rule(pattern: bytes, *, allows: bool) -> _Rule:
    is_anchored = pattern.endswith(b"$")
    pieces = [_normal(piece) for piece in pattern.removesuffix(b"$").split(b"*")]
    return _Rule(len(b"*".join(pieces)) + is_anchored, allows, pieces, is_anchored)


def _normal(path: bytes) -> bytes:
    """Give the one spelling in which paths are compared (section 2.2.2)."""

    def spelled(found: re.Match[bytes]) -> bytes:
        octet = bytes.fromhex(found[1].decode()) if found[1] else found[0]
        return octet if _UNRESERVED.match(octet) else b"%%%02X" % octet[0]

    return _SPELLING.sub(spelled, path)
