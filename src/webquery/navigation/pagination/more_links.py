"""Links that carry a log or timeline on by a date, a key or a distance, and not by a page."""

import re
from itertools import pairwise
from urllib.parse import urlsplit

from turbohtml import Element

from webquery.documents.page import Page
from webquery.navigation.pagination import pager_markup as markup
from webquery.navigation.pagination.jump_links import jump_url
from webquery.navigation.pagination.page_numbers import leads_back, position_of
from webquery.navigation.pagination.url_formats import changes_format

_MORE = re.compile(
    r"\W*(?:(?:show|load|see|view) )?"
    r"(?:more|earlier|continue|mehr|weitere|plus|más|mais|altri|meer|więcej|ещё|更多|더보기)"
    r"(?: (?:results|items|entries|posts|events|rows|records|changes|messages|anzeigen))?\W*",
    re.IGNORECASE,
)
_UPWARDS = re.compile("[↑▲⬆←«‹<]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PLACE = re.compile(rf"{_DATE.pattern}|\d{{4}}|(?=\D*\d)[\w=-]{{8}}")
_SIZE = re.compile(r"limit|size|count|per|rows|max(?!_?id)|num|show|^n$", re.IGNORECASE)
_SESSION = re.compile(r"sess|sid$|csrf|nonce|sectok|^_$", re.IGNORECASE)
_DISTANCE = re.compile(r"[-+−]\d*[05]")
_SAYS_SIZE = re.compile(r"per page|show|display|size|limit|rows|items|pro seite|par page", re.I)
_LONGEST_LABEL = 30


def continuing_url(page: Page) -> str | None:
    """Give the URL of a bare "More" that sets a date or a key on its own path, or of a jump."""
    for link, label in reversed(_short_links(page)):
        if _MORE.fullmatch(label) and not _UPWARDS.search(label):
            changed = _changes(link, page)
            places = [name for name, value in changed.items() if _PLACE.match(value)]
            if places and not any(map(_SIZE.search, changed)):
                return markup.target(link, page)
    return jump_url(page)


def end_of_countdown(page: Page) -> str | None:
    """Give page 1 after page 2, where pages are numbered from the oldest and so count down."""
    here = position_of(page.url)
    for link in page.tree.select("a[rel~=next i]") if here.number == 2 else ():
        url = markup.target(link, page) or page.url
        there = position_of(url)
        if there.number == 1 and there.same_listing(here) and "older" in link.text.lower():
            return url
    return None


def link_to_more(page: Page) -> str | None:
    """Say which link shows that a first page is only part of its listing, if one does."""
    links = _short_links(page)
    for link, label in links:
        if _MORE.fullmatch(label) and any(map(str.isdecimal, _changes(link, page).values())):
            return f"its link {label!r} shows more of it"
        if _DISTANCE.fullmatch(label) and label[1] != "0" and _steps_along(link, page):
            return f"its link {label!r} leads that many rows on"
    for link in page.tree.select("link[rel~=prev i], a[rel~=prev i], a.prev"):
        # Whoever has set a parameter of the period has asked for just this one.
        url = markup.target(link, page) or page.url
        is_asked = dict(position_of(page.url).query).keys() & dict(position_of(url).query)
        if not is_asked and any(map(_DATE.match, _changes(link, page).values())):
            return f"it shows only the latest period, which its URL can widen, and links to {url}"
    return _offsets(links, page)


def _short_links(page: Page) -> list[tuple[Element, str]]:
    labels = ((link, " ".join(link.text[:200].split())) for link in page.tree.select("a[href]"))
    return [(link, label) for link, label in labels if 0 < len(label) <= _LONGEST_LABEL]


def _changes(link: Element, page: Page) -> dict[str, str]:
    """Give the parameters that a link sets anew, if it leads to the same listing."""
    url = markup.target(link, page)
    if not url or leads_back(page.url, url) or changes_format(page.url, url):
        return {}
    here, there = position_of(page.url), position_of(url)
    is_aside = markup.in_filter(link) or markup.in_widget(link, page) or markup.is_off(link)
    if here.path != there.path or is_aside or _is_in_record(link):
        return {}
    return {k: v for k, v in set(there.query) - set(here.query) if not _SESSION.search(k)}


def _is_in_record(link: Element) -> bool:
    """Tell the "More" that each record has, which opens that one record."""
    body = link.closest("body")
    alike = (each for each in (body.select("a[href]") if body else ()) if each.text == link.text)
    targets = {each.attr("href") for each in alike}
    return len(targets) > 1 or link.closest("aside, article, tr:has(> td + td + td)") is not None


def _steps_along(link: Element, page: Page) -> bool:
    """Tell a link such as `-60` in a bar for navigation from a vote or a change of size."""
    url = markup.target(link, page)
    if url is None or not isinstance(bar := link.parent, Element) or link.closest("td, li"):
        return False
    folders = {urlsplit(each).path.lstrip("/").partition("/")[0] for each in (url, page.url)}
    is_named = markup.in_pager(link) or "nav" in markup.names(bar)
    is_bar = is_named or (len(folders) == 1 and len(bar.select("a")) > 1 and len(bar.text) < 200)
    return is_bar and not _is_in_record(link) and not leads_back(page.url, url)


def _offsets(links: list[tuple[Element, str]], page: Page) -> str | None:
    """Tell `20 40 60` from a choice of page sizes, which is named so and seldom rises evenly."""
    rows: dict[Element | None, list[int]] = {}
    for link, label in links:
        if label.isdecimal() and int(label) % 5 == 0:
            changed = _changes(link, page)
            if label in changed.values() and not any(map(_SIZE.search, changed)):
                rows.setdefault(link.closest("p, div, ul, ol, nav, tr, body"), []).append(
                    int(label)
                )
    for holder, numbers in rows.items():
        is_even = {b - a for a, b in pairwise([0, *numbers])} == {numbers[0]}
        words = f"{markup.names(holder)} {holder.text[:200]}" if holder else ""
        if len(numbers) > 1 and is_even and not _SAYS_SIZE.search(words):
            return f"its links {' '.join(map(str, numbers[:3]))} may lead to later rows"
    return None
