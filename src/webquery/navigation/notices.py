"""Knows a wall in any language: many URLs that suddenly give one and the same short page."""

import re
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.errors import Error
from webquery.fetch.messages import Failure, Request
from webquery.pages.store import PageStore, StoredPage
from webquery.records.signs.walls import Wall, layout_marks, own_part
from webquery.sources import page_of
from webquery.urls import is_web, origin

NOTICE = Wall(
    "stand-in",
    "the site has begun to respond with one short page in place of many; "
    "go slower with --delay, or sign in",
)
_COPIES = 3
_FELLOWS = 2
_SLACK = 64
"""The bytes by which copies may differ, as by a clock or the URL that they repeat."""
_SENTENCE = range(12, 700)
"""The length of a notice's text, in bytes."""
_LAYOUT = 3
"""How many marks pages must share to have a layout."""
_MOST_PROBES = 3
_TICKET = re.compile(r"(?=\S*\d)\S{6,}")
_DIGITS = re.compile(r"\d+")
_NOT_FOUND = re.compile(r"\b404\b|not (?:be )?found|n.t exist|not exist|no longer", re.IGNORECASE)


class _Gist(NamedTuple):
    key: str | bytes
    text: str = ""


def notice_key(page: Page) -> str | bytes | None:
    """Give a value that is equal for copies of a notice. None for a page that is no notice."""
    from webquery.records.signs.empty import says_no_results  # Most crawls never come here.

    gist = _gist(page)
    return None if gist is None or (gist.text and says_no_results(gist.text)) else gist.key


def _gist(page: Page) -> _Gist | None:
    """What a page says, if that is as little as a notice does."""
    body = page.tree.find("body") if page.format == "html" else None
    if body is None or not page.content.strip():
        return _Gist(page.content) if len(page.content) < _SENTENCE.stop else None
    own = own_part(body)
    text = visible_text(own)
    if len(text.encode(errors="replace")) not in _SENTENCE:
        return None
    if _NOT_FOUND.search(f"{page.title} {text}"):
        return None
    # Pages that only forward, or only show a picture, differ in nothing else.
    leads = (*own.select("a, img, iframe"), *page.tree.select("meta[http-equiv=refresh i]"))
    targets = [each.attr("href") or each.attr("src") or each.attr("content") for each in leads]
    places = [target.partition("?")[0] for target in targets if target]
    return _Gist(repr((_TICKET.sub("", text), page.title, places)), text)


def lacks_layout(pages: PageStore, page: StoredPage, fellows: deque[StoredPage]) -> bool:
    """Tell whether a page has nothing of the layout that its fellows share."""
    own, *others = (pages.extract(each, layout_marks) for each in (page, *fellows))
    shared = frozenset.intersection(*(marks or frozenset() for marks in others))
    return own is not None and len(shared) >= _LAYOUT and not own & shared


def fetch_again(pages: PageStore, request: Request) -> Page | Failure:
    """Ask the server itself for a page that it has already served."""
    again = request._replace(headers=(*request.headers, ("Cache-Control", "no-cache")))
    answer = pages.fetch(again)
    return answer if isinstance(answer, Failure) else page_of(answer)


@dataclass(slots=True)
class _Folder:
    """The pages of one folder, which are mostly of one kind."""

    fellows: deque[StoredPage] = field(default_factory=lambda: deque(maxlen=_FELLOWS))
    """The latest that are in no doubt."""
    suspects: list[tuple[str, StoredPage]] = field(default_factory=list)
    """Those of one length that are shorter than the fellows, each with the URL that led to it."""


class NoticeWatch:
    """Compares pages by their lengths, and reads only the few that may be copies of a notice."""

    def __init__(self, pages: PageStore) -> None:
        self._pages = pages
        self._folders: dict[str, _Folder] = {}
        self._notices: list[StoredPage] = []
        self._probes = 0

    def is_notice(self, request: Request, page: StoredPage, *, is_detail: bool) -> bool:
        """Tell whether a page is a notice. The copies that came before it get their gaps now."""
        if page.stored is None or page.length is None or not is_web(page.url):
            return False
        if self._notices and any(self._is_copy(page, each) for each in self._notices):
            return True
        name = _without_digits(request.url.partition("?")[0].rstrip("/").rpartition("/")[0])
        folder = self._folders.get(name) or self._folders.setdefault(name, _Folder())
        fellows, suspects = folder.fellows, folder.suspects
        if not (suspects and _are_as_long(page, suspects[0][1])):
            if len(fellows) < _FELLOWS or any((e.length or 0) <= page.length for e in fellows):
                fellows.append(page)
                return False
            if any(_are_as_long(page, each) for each in fellows):
                return False
            suspects.clear()
        suspects.append((request.url, page))
        if len(suspects) < _COPIES:
            return False
        earlier, folder.suspects = suspects[:-1], []
        is_sudden = all(self._is_copy(page, each) for _, each in earlier)
        # An API may well give one empty answer to many requests. A detail page is its record's own.
        is_sudden &= "html" in fellows[0].response.headers.get("content-type", "")
        if not (is_sudden and (is_detail or self._stands_in(request, page, fellows))):
            fellows.append(page)
            return False
        self._notices.append(page)
        for url, _ in earlier:
            self._pages.ledger.add(NOTICE.gap(url))
        return True

    def _is_copy(self, page: StoredPage, other: StoredPage) -> bool:
        gist = self._pages.extract(page, _gist) if _are_as_long(page, other) else None
        if gist is None or gist.key != getattr(self._pages.extract(other, _gist), "key", None):
            return False
        return self._key_of(page) is not None and self._key_of(other) is not None

    def _stands_in(self, request: Request, page: StoredPage, fellows: deque[StoredPage]) -> bool:
        """Tell a wall from pages that are alike, by its layout or by what it now hides."""
        if page.url == request.url and lacks_layout(self._pages, page, fellows):
            return True
        served = fellows[0].response.request
        if self._probes == _MOST_PROBES or self._pages.settings.replay or served.body is not None:
            return False
        self._probes += 1
        again = fetch_again(self._pages, served)
        try:
            key = None if isinstance(again, Failure) else notice_key(again)
        except Error:
            return False
        return key == self._key_of(page) != self._key_of(fellows[0])

    def _key_of(self, page: StoredPage) -> str | bytes | None:
        return self._pages.extract(page, notice_key)


@lru_cache(maxsize=4096)
def _without_digits(folder: str) -> str:
    """Those of the server stay: like pages on numbered hosts are mirrors, and no notices."""
    site = origin(folder)
    return site + _DIGITS.sub("", folder.removeprefix(site))


def _are_as_long(page: StoredPage, other: StoredPage) -> bool:
    return abs((page.length or 0) - (other.length or 0)) <= _SLACK
