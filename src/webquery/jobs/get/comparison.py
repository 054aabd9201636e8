"""Tests a weak choice of list against one more page of the site."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlencode, urlsplit

from webquery import urls
from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.jobs.get.survey import Survey
from webquery.records.auto.choice import ListChoice
from webquery.records.auto.other_page import OtherPage, has_the_same
from webquery.records.signs.walls import layout_marks, wall

_BOXES = "input[value]:is(:not([type]), [type=text i], [type=search i])"
_NO_WORD = "zqxjvkwq"
_STEM = 4


def other_page(seen: Survey) -> OtherPage | None:
    """Fetch the search with no words or the page above; if that lists nothing, one more."""
    page, words = seen.pages[0], _words_sought(seen)
    above = sorted(set(_links_upward(page)), key=lambda url: (len(url), url))
    nearest = [_searched_for(page, words, "")] if words else above[-1:]
    other = None
    for url in dict.fromkeys([*nearest, *above[-2:-1]]):
        if (beside := seen.page_beside(url)) and _looks_alike(page, beside) and not wall(beside):
            other = OtherPage(beside)
            if other.is_listing:
                break
    return other


def unsearched(seen: Survey, choice: ListChoice) -> str | None:
    """Say why the rows may be no results: they lack the words, and any other word gives them."""
    page, words = seen.pages[0], _words_sought(seen)
    if not words or not choice.lists:
        return None
    shown = choice.lists[0]
    stems = [word[:_STEM] for word in re.findall(r"\w+", words.casefold())]
    texts = [" ".join(map(visible_text, record)).casefold() for record in shown.records]
    if not stems or sum(any(stem in text for stem in stems) for text in texts) > len(texts) / 2:
        return None
    other = seen.page_beside(_searched_for(page, words, _NO_WORD))
    if other is None or not has_the_same(other, shown.elements):
        return None
    return (
        f"these rows may be no results for {words!r}: the site shows them for any word, "
        "as it would if scripts did the search"
    )


def _looks_alike(page: Page, other: Page) -> bool:
    """Tell the site's own pages from those of its server, such as the index of a folder."""
    own, others = layout_marks(page) or frozenset(), layout_marks(other) or frozenset()
    return len(own & others) >= len(own) / 4


def _words_sought(seen: Survey) -> str | None:
    """Give the words of `--search`, or those of the URL that the page has put into a text box."""
    page = seen.pages[0]
    asked = [value for _, value in parse_qsl(urlsplit(page.url).query)]
    typed = (box.attr("value") or "" for box in page.tree.select(_BOXES))
    found = [seen.search] if seen.search else [e for e in typed if any(map(str.isalpha, e))]
    return next((each for each in found if each in asked), None)


def _searched_for(page: Page, words: str, other_words: str) -> str:
    parts = urlsplit(page.url)
    asked = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode([(name, other_words if value == words else value) for name, value in asked])
    return parts._replace(query=query, fragment="").geturl()


def _links_upward(page: Page) -> Iterator[str]:
    here = urls.without_fragment(page.url).removesuffix("index.html")
    for link in page.tree.select("a[href]"):
        url = urls.without_fragment(page.resolve(link.attr("href") or "") or "")
        stem = url.removesuffix("index.html").rstrip("/")
        is_above = here.startswith((f"{stem}/", f"{stem}?")) and here.rstrip("/") != stem
        if is_above and urls.is_web(url) and "?" not in url:
            yield url
