"""Bars that page through a log by distance, such as `(0) -300 -60 +60 tip`."""

import re
from urllib.parse import urlsplit

from turbohtml import Element

from webquery.documents.page import Page
from webquery.navigation.pagination import pager_markup as markup
from webquery.navigation.pagination.page_numbers import leads_back

_DISTANCE = re.compile(r"([-+−])([1-9]\d{0,5})")
_NEWEST = re.compile(r"\W*(?:tip|head|latest|newest|now)\W*", re.IGNORECASE)
_OLDEST = re.compile(r"\W*(?:0|oldest)\W*", re.IGNORECASE)
_LEAST_JUMP = 5
_LONGEST_BAR = 200


def jump_url(page: Page) -> str | None:
    """Give the shortest jump towards the oldest rows, in a bar that also links to the newest."""
    for newest in page.tree.select("a[href] ~ a[href]"):
        bar = newest.parent
        if not _NEWEST.fullmatch(newest.text[:20]) or not isinstance(bar, Element):
            continue
        links = bar.select(":scope > a[href]") if len(bar.text) < _LONGEST_BAR else []
        labels = ((_DISTANCE.fullmatch(link.text.strip()), link) for link in links)
        jumps = {(found[1] != "+", int(found[2])): link for found, link in labels if found}
        step = min((distance for _, distance in jumps), default=0)
        if step >= _LEAST_JUMP and _has_rows(page, step, is_last=(True, step) not in jumps):
            link = jumps.get((True, step)) or _unseen_oldest(links, page)
            url = None if link is None else markup.target(link, page)
            return url if url and not leads_back(page.url, url) else None
    return None


def _has_rows(page: Page, count: int, *, is_last: bool) -> bool:
    """A jump that is longer than the page would pass over rows."""
    return is_last or page.tree.select_one(f"body :nth-child({count})") is not None


def _unseen_oldest(links: list[Element], page: Page) -> Element | None:
    """A jump that would land on the oldest row is left out, as that row has a link of its own."""
    oldest = next((link for link in links if _OLDEST.fullmatch(link.text)), None)
    url = None if oldest is None else markup.target(oldest, page)
    key = urlsplit(url or "").path.rpartition("/")[2]
    hrefs = (link.attr("href") or "" for link in page.tree.select("a[href]"))
    own = oldest and oldest.attr("href")
    return oldest if key and not any(key in href for href in hrefs if href != own) else None
