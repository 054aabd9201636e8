"""Ask a search engine by its OpenSearch 1.1 description, for results in RSS or Atom."""

import re
from collections.abc import Generator
from dataclasses import dataclass
from itertools import count
from urllib.parse import quote

from turbohtml import Element, Node

from webquery.documents.formats.xml.tree import child_elements, local_name
from webquery.documents.page import Page
from webquery.errors import SourceError
from webquery.fetch.messages import Outcome, Request
from webquery.index.servers import Ranking, ServerSearch, response_page

_DESCRIPTION_TYPE = "application/opensearchdescription+xml"
_FEED_TYPES = ("application/atom+xml", "application/rss+xml")
_PARAMETER = re.compile(r"\{([^{}?]+)(\??)\}")
_NAMESPACE = "http://a9.com/-/spec/opensearch/1.1/"
_PAGE_SIZE = 50


@dataclass(frozen=True)
class _Template:
    """The URL template of an OpenSearch description, and how it counts and encodes."""

    description: Page
    text: str
    first_index: int
    first_page: int
    encoding: str

    def url_for(self, words: str, pages: int, results: int) -> str:
        """Give the URL of the next page, after this many pages and results."""
        try:
            terms = quote(words, safe="", encoding=self.encoding)
        except (LookupError, UnicodeError) as error:
            raise SourceError(
                f"the words cannot be sent in its encoding, {self.encoding}", code="index-server"
            ) from error
        values = {
            "searchTerms": terms,
            "count": str(_PAGE_SIZE),
            "startIndex": str(self.first_index + results),
            "startPage": str(self.first_page + pages),
            "language": "*",
            "inputEncoding": self.encoding,
            "outputEncoding": "UTF-8",
        }

        def fill(parameter: re.Match[str]) -> str:
            if parameter[1] not in values and not parameter[2]:
                raise SourceError(
                    f"it needs {parameter[0]}, which OpenSearch does not define",
                    code="index-server",
                )
            return values.get(parameter[1], "")

        url = self.description.resolve(_PARAMETER.sub(fill, self.text))
        if url is None or not url.startswith(("http:", "https:")):
            raise SourceError(
                f"its template is not an HTTP or HTTPS URL: {self.text}", code="index-server"
            )
        if "searchTerms" not in (name for name, _ in _PARAMETER.findall(self.text)):
            raise SourceError("its template has no place for the words", code="index-server")
        return url.partition("#")[0]


def ask_opensearch(description: str | Page, words: str, ranking: Ranking) -> ServerSearch:
    """Search an engine, given its description, the description's URL, or a page that links it."""
    if isinstance(description, str):
        description = yield from _discover(description)
    template = _read_template(description)
    url, results = template.url_for(words, 0, 0), 0
    for pages in count(1):
        page = response_page((yield Request(url)))
        feed, entries = _read_feed(page)
        wants_more = ranking.extend([_link(entry) for entry in entries], page)
        results += len(entries) if wants_more else 0
        total = _number(_text(feed, "totalResults"), None)
        if len(ranking.result_urls) > ranking.max_hits or (total is not None and results >= total):
            return
        linked = _related(feed, "next")
        following = (linked and page.resolve(linked)) or template.url_for(words, pages, results)
        # Without totalResults a page is the last one, says the specification.
        if not wants_more or following == url or (total is None and not linked):
            if total is not None:
                ranking.add_gap(f"it has {total:,} results and gave {results:,}")
            return
        url = following


def _discover(url: str) -> Generator[Request, Outcome, Page]:
    page = response_page((yield Request(url)))
    if page.format == "html":
        link = page.tree.select_one(f'link[rel~=search i][type="{_DESCRIPTION_TYPE}" i][href]')
        if linked := link and page.resolve(link.attr("href") or ""):
            return response_page((yield Request(linked)))
    return page


def _read_template(description: Page) -> _Template:
    root = description.tree.root if description.format == "xml" else None
    if root is None or local_name(root.tag) != "OpenSearchDescription":
        raise SourceError(
            "it is no OpenSearch description",
            remedy="give --opensearch the description, or a page that links to it",
            code="index-server",
            setting="opensearch",
        )
    if _text(root, "SyndicationRight").lower() in ("closed", "private"):
        raise SourceError(
            "its description forbids asking for results, or showing them (SyndicationRight)",
            code="index-server",
        )
    encodings = [element.text.strip() for element in _children(root, "InputEncoding")]
    takes_utf8 = not encodings or "UTF-8" in map(str.upper, encodings)
    for url in _children(root, "Url"):
        media_type = (url.attr("type") or "").partition(";")[0].strip().lower()
        gives_results = "results" in ((url.attr("rel") or "").split() or ["results"])
        is_get = (url.attr("method") or "get").lower() == "get"
        if media_type in _FEED_TYPES and gives_results and is_get:
            return _Template(
                description,
                _template_text(url, root),
                _number(url.attr("indexOffset"), 1) or 0,
                _number(url.attr("pageOffset"), 1) or 0,
                "UTF-8" if takes_utf8 else encodings[0],
            )
    raise SourceError("its description offers no results in RSS or Atom", code="index-server")


def _template_text(url: Element, root: Element) -> str:
    """Give a Url's template, with Mozilla's Param children, and our names without a prefix."""
    text = url.attr("template") or ""
    for parameter in _children(url, "Param"):
        name, value = parameter.attr("name") or "", parameter.attr("value") or ""
        text += f"{'&' if '?' in text else '?'}{quote(name)}={quote(value, safe='{}?:')}"
    for name in {*root.attrs, *url.attrs}:
        if name.startswith("xmlns:") and (url.attr(name) or root.attr(name)) == _NAMESPACE:
            text = text.replace(f"{{{name.removeprefix('xmlns:')}:", "{")
    return text


def _read_feed(page: Page) -> tuple[Element, list[Element]]:
    root = page.tree.root if page.format == "xml" else None
    if root is None or local_name(root.tag) not in ("rss", "feed", "RDF"):
        raise SourceError("its results are neither RSS nor Atom", code="index-server")
    feed = next(iter(_children(root, "channel")), root)
    return feed, _children(feed, "item") or _children(root, "item") or _children(feed, "entry")


def _link(entry: Element) -> str:
    guids = [guid.text for guid in _children(entry, "guid") if guid.attr("isPermaLink") != "false"]
    return _text(entry, "link") or _related(entry, "alternate") or next(iter(guids), "")


def _related(parent: Element, relation: str) -> str | None:
    links = (e for e in _children(parent, "link") if (e.attr("rel") or "alternate") == relation)
    return next(filter(None, (link.attr("href") for link in links)), None)


def _children(parent: Node, name: str) -> list[Element]:
    return [child for child in child_elements(parent) if local_name(child.tag) == name]


def _text(parent: Element, name: str) -> str:
    return next(filter(None, (child.text.strip() for child in _children(parent, name))), "")


def _number(text: str | None, default: int | None) -> int | None:
    return int(text) if text and re.fullmatch(r"\s*[0-9]{1,18}\s*", text) else default
