"""The links that a reader can follow from a page."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat
from typing import Literal, NamedTuple

from turbohtml import Element

from webquery import urls
from webquery.documents.content.embedded import embedded_urls
from webquery.documents.formats.html.tree import live_elements
from webquery.documents.page import Page
from webquery.documents.text import collapse_spaces, visible_text

LinkKind = Literal["fragment", "local", "global", "other"]

# HTML, "shared declarative refresh steps".
_REFRESH = re.compile(
    r"""\s*[\d.]++(?=[\s;,])\s*+[;,]?+\s*+(?:url\s*=\s*)?+(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S
)
_NEEDS_WHOLE_BASE = re.compile(r"[\x00-\x20]*+(?:https?:)?[\x00-\x20]*+(?:[?#]|\Z)", re.I)
_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-_a-~]*")
# A link in which resolving changes no character. Its host has no capital, port, Punycode or final
# number, and its path no dot segment after the start and nothing to escape.
_SEGMENT = r"(?!\.|%2[eE])[\w.~%!$&'()*+,;=:@-]*+"
_PLAIN = re.compile(
    r"(?:(https?://(?:(?!xn--)[a-z0-9-]++\.)*+(?!xn--)[a-z][a-z0-9-]*+)(?=/)"
    r"|((?:\.\./)++)(?!/)|(?!//|[?#]|\Z|[^/?#:]*+:))"
    rf"({_SEGMENT}(?:/{_SEGMENT})*+(?:\?[\w.~%!$&()*+,;=:@/?-]*+)?)#?",
    re.A,
)
_MAX_CACHED_PER_FOLDER = 2500


class Anchor(NamedTuple):
    """A link in a page. `href` is absolute, and `raw` is the URL as written."""

    href: str
    label: str
    kind: LinkKind
    rel: str | None
    raw: str
    line: int | None


class Targets(NamedTuple):
    """The distinct URLs that a page links to, without fragments, in source order."""

    fragment: bool
    """Whether the page links to itself."""
    local: tuple[str, ...]
    other_servers: tuple[str, ...]


class Resource(NamedTuple):
    """Something that a page loads, such as an image, a script or a frame."""

    href: str
    tag: str
    raw: str
    line: int | None


_Resolved = tuple[str, LinkKind]
"""A link's URL without its fragment, and its kind. The URL is empty if it cannot be resolved."""


def anchors(page: Page, *, labels: bool = True) -> list[Anchor]:
    """List the links in source order, after a refresh if there is one.

    Labels cost as much as all the rest; without `labels` they are empty.
    """
    resolver = _LinkResolver(page)
    found = []
    if refresh := _refresh(page):
        found.append(resolver.anchor(refresh[0], "", "refresh", refresh[1]))
    links = _link_elements(page)
    for element, raw in zip(links, _hrefs(links), strict=True):
        if raw is not None:
            label = _label(element) if labels else ""
            found.append(resolver.anchor(raw, label, element.attr("rel"), element.source_line))
    return found


def targets(page: Page) -> Targets:
    """Give the URLs that a crawl may follow. This is cheaper than `anchors`."""
    written = dict.fromkeys(_hrefs(_link_elements(page)))
    if refresh := _refresh(page):
        written = {refresh[0]: None, **written}
    # The `#` stays on, or a space before it would be trimmed.
    heads = {raw[: raw.find("#") + 1] or raw: None for raw in written if raw is not None}
    found = dict(_LinkResolver(page).resolve_all(heads))
    fragment = found.pop(page.url, None) is not None
    return Targets(
        fragment,
        tuple([url for url, kind in found.items() if kind == "local"]),
        tuple([url for url, kind in found.items() if kind == "global"]),
    )


def link_target(page: Page, raw: str) -> str:
    """As `Page.resolve`, but sooner, without the fragment, and empty in place of None."""
    return _LinkResolver(page).resolve(raw[: raw.find("#") + 1] or raw)[0]


class _LinkResolver:
    """Resolves a page's links, sharing the work with the other pages of its folder."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._page_cache: dict[str, _Resolved] = {}
        base = page.base_url.partition("#")[0].partition("?")[0]
        origin = page.root or "/".join(page.url.split("/", 3)[:3])
        self._folder = base.rpartition("/")[0]
        self._folder_cache = _folder_cache(self._folder, origin)
        self._root = origin + "/"
        is_on_own_server = urls.is_web(origin) and base.startswith(self._root)
        self._origin = origin if is_on_own_server else None

    def resolve(self, head: str) -> _Resolved:
        """Resolve a link that has been cut after its `#`, if it has one."""
        return (
            self._folder_cache.get(head) or self._page_cache.get(head) or self._resolve_anew(head)
        )

    def resolve_all(self, heads: Iterable[str]) -> list[_Resolved]:
        """As `resolve`, for links that all differ."""
        known = self._folder_cache.get
        return [known(head) or self._resolve_anew(head) for head in heads]

    def anchor(self, raw: str, label: str, rel: str | None, line: int | None) -> Anchor:
        cut = raw.find("#") + 1
        url, kind = self.resolve(raw[:cut] or raw)
        if not url:
            return Anchor(raw, label, "other", rel, raw, line)
        if url == self._page.url:
            kind = "fragment"
        return Anchor(
            url + _encoded_fragment(raw[cut - 1 :]) if cut else url, label, kind, rel, raw, line
        )

    def _resolve_anew(self, head: str) -> _Resolved:
        if self._origin and (plain := self._put_together(head, self._origin)):
            return self._cache(head, plain)
        if self._origin and head == "#":
            return self._page.base_url.partition("#")[0], "local"
        url = self._page.resolve(head)
        resolved: _Resolved = (
            ("", "other") if url is None else (url.partition("#")[0], self._kind(url))
        )
        # A query beyond ASCII is spelled in the page's own encoding.
        if _NEEDS_WHOLE_BASE.match(head) or ("?" in head and not head.isascii()):
            self._page_cache[head] = resolved
            return resolved
        return self._cache(head, resolved)

    def _put_together(self, head: str, origin: str) -> _Resolved | None:
        """Resolve a plain link, in a tenth of the time that the URL parser takes."""
        if head.startswith(self._root):
            head = head[len(origin) :]
        if (found := _PLAIN.fullmatch(head)) is None:
            return None
        server, ups, path = found.groups()
        if server:
            return server + path, self._kind(server)
        if ups:
            below = self._folder[len(origin) :].rsplit("/", len(ups) // 3)[0]
            return f"{origin}{below}/{path}", "local"
        return origin + path if path[0] == "/" else f"{self._folder}/{path}", "local"

    def _cache(self, head: str, resolved: _Resolved) -> _Resolved:
        if len(self._folder_cache) < _MAX_CACHED_PER_FOLDER and len(head) < 500:
            self._folder_cache[head] = resolved
        return resolved

    def _kind(self, url: str) -> LinkKind:
        if url.startswith(("http:", "https:")):
            return "local" if urls.same_server(url, self._page.url) else "global"
        return "local" if url.startswith(self._page.root or "file:") else "other"


@lru_cache(maxsize=256)
def _folder_cache(folder: str, origin: str) -> dict[str, _Resolved]:
    return {}


def _encoded_fragment(fragment: str) -> str:
    """Percent-encode a fragment, with its `#`, as it is written in a URL."""
    if _PLAIN_FRAGMENT.fullmatch(fragment):
        return fragment
    return (urls.resolve(fragment, "http://a/") or "").removeprefix("http://a/")


def _link_elements(page: Page) -> list[Element]:
    if (tree := page.hypertext) is None:
        return []
    return live_elements(tree, ("a", "area") if tree.find_all("area") else ("a",))


def _hrefs(links: list[Element]) -> list[str | None]:
    hrefs = list(map(Element.attr, links, repeat("href")))
    if None not in hrefs:
        return hrefs
    pairs = zip(links, hrefs, strict=True)
    return [link.attr("xlink:href") if href is None else href for link, href in pairs]


def _label(link: Element) -> str:
    if text := visible_text(link):
        return text
    names = [link.attr("aria-label"), link.attr("alt")]
    for part in link.iter_elements():
        names += [
            part.attr("alt"),
            part.attr("aria-label"),
            part.text if part.tag == "title" else "",
        ]
    names.append(link.attr("title"))
    return next(filter(None, map(collapse_spaces, filter(None, names))), "")


def _refresh(page: Page) -> tuple[str, int | None] | None:
    """Give the URL, as written, and the line of the first refresh that names one."""
    directives: list[tuple[str, int | None]] = []
    if header := page.headers.get("refresh"):
        directives.append((header, None))
    if page.model == "html":
        directives += [
            (meta.attr("content") or "", meta.source_line)
            for meta in live_elements(page.tree, ("meta",))
            if (meta.attr("http-equiv") or "").lower() == "refresh" and not meta.closest("noscript")
        ]
    for content, line in directives:
        if (found := _REFRESH.match(content)) and (raw := found[1] or found[2] or found[3]):
            return raw, line
    return None


def resources(page: Page) -> list[Resource]:
    """List what the page loads or embeds, in source order."""
    if page.hypertext is None:
        return []
    return [
        Resource(page.resolve(raw) or raw, element.tag, raw, element.source_line)
        for element, raw in embedded_urls(page.hypertext)
    ]
