"""Tells that a page is one seen before, under another URL."""

import hashlib
import re
from collections.abc import Hashable, Iterator
from urllib.parse import unquote, urlsplit

from turbohtml import Element, Text

from webquery.documents.page import Page
from webquery.errors import Error
from webquery.navigation.api.names import CURSOR, URL
from webquery.navigation.api.signs import paging_signs
from webquery.navigation.pagination.listing import next_url
from webquery.navigation.pagination.page_numbers import position_of
from webquery.navigation.pagination.pager_markup import in_pager, target
from webquery.records.signs.empty import says_no_results

_MOMENT = re.compile(r"\d\d:\d\d:\d\d(?:\.\d+)?|\b1\d{9}\.\d+|\b\d+\.\d+ ?m?s(?:ec\w*)?\b")
"""A time of day, a Unix time, or how long the page took."""
_FRAME = "nav, header, footer, aside"
_FOOTERS = "body > footer, body > #footer, body > .footer"
"""The page's own footer is where clocks and timings stand."""
# Beyond ASCII: the first bytes in UTF-8 of Latin, Greek, Cyrillic, Chinese and Korean letters.
_STEADY = rb"[!-\-/;-`{-~\xc3-\xd1\xe4-\xe9\xeb-\xed]"
_UNSTEADY = re.sub(_STEADY, b"", bytes(range(256)))


def fingerprint(page: Page) -> bytes:
    """Equal for the same content under another URL.

    It leaves out what follows the URL or the moment: pager links, tokens, timings.
    """
    try:
        parts = list(_content(page))
    except Error:
        parts = []
    content = "\0".join(parts).encode(errors="replace") if parts else page.body
    return hashlib.blake2b(content, digest_size=16).digest()


def sketch(page: Page) -> Hashable:
    """Equal wherever `fingerprint` is, and for HTML some twenty times as quick.

    It counts and adds up only those characters that no clock, timing or page number has.
    """
    try:
        if page.model != "html":
            return fingerprint(page)
        nodes = [page.tree, *page.tree.select(_FOOTERS)]
    except Error:
        return fingerprint(page)
    whole, *footers = (n.text.encode(errors="replace").translate(None, _UNSTEADY) for n in nodes)
    left_out = b"".join(footers)
    return len(whole) - len(left_out), sum(whole) - sum(left_out)


def _content(page: Page) -> Iterator[str]:
    if page.format == "json" and (signs := paging_signs(page)):
        yield signs.content.hex()
        if not signs.keys:
            # Under a filter, several pages in a row may be empty; their cursors differ.
            yield repr(position_of(next_url(page) or "").query)
            yield repr([each for each in signs.named(CURSOR) if not URL.match(str(each[1]))])
    elif page.model == "html":
        own_numbers = _numbers_of_empty_page(page)
        footers = page.tree.select(_FOOTERS)
        in_footer = {node for footer in footers for node in footer.descendants}
        for node in page.tree.descendants:
            if in_footer and node in in_footer:
                continue
            if type(node) is Text:
                text = " ".join(node.data.split())
                if _MOMENT.search(text) and not _is_in_item(node):
                    text = _MOMENT.sub("", text)
                yield own_numbers.sub("", text) if own_numbers else text
            elif type(node) is Element and node.tag != "link":
                yield from _content_attributes(node, page)
    elif page.model == "xml":
        entries = page.tree.xpath("//*[local-name() = 'entry' or local-name() = 'item']")
        if isinstance(entries, list):
            yield from (entry.html for entry in entries if isinstance(entry, Element))


def _is_in_item(text: Text) -> bool:
    return isinstance(text.parent, Element) and bool(text.parent.closest("li, tr, dl, article"))


def _numbers_of_empty_page(page: Page) -> re.Pattern[str] | None:
    """Match its own and its neighbours' numbers, all that tells one empty page from the next."""
    position = position_of(page.url)
    if position.may_be_first or position.number is None or position.counts_rows:
        return None
    if not _has_only_empty_lists(page) and not says_no_results(page.text or ""):
        return None
    near = range(position.number - 1, position.number + 2)
    return re.compile(rf"\b(?:{'|'.join(map(str, near))})\b")


def _has_only_empty_lists(page: Page) -> bool:
    lists = [each for each in page.tree.select("ul, ol, table") if not each.closest(_FRAME)]
    lists = [each for each in lists if not in_pager(each)]
    return bool(lists) and all(each.select_one("li, td") is None for each in lists)


def _content_attributes(element: Element, page: Page) -> Iterator[str]:
    if element.tag == "a" and (url := target(element, page)):
        own_path = urlsplit(page.url).path
        returns_here = f"={own_path}" in unquote(urlsplit(url).query)
        if position_of(url).path != position_of(page.url).path and not returns_here:
            yield url
    elif element.tag == "img":
        yield element.attr("src") or ""
    elif element.tag == "input" and element.attr("type") != "hidden":
        yield element.attr("value") or ""
    if element.tag not in ("a", "html", "body", "script", "form"):
        yield from (element.attr(name) or "" for name in element.attrs if name.startswith("data-"))
