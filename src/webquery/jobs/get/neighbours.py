"""Tells the next page of a listing from the next page of a site, such as the next chapter."""

import re

from webquery.documents.page import Page
from webquery.navigation.pagination.page_numbers import position_of


def is_other_listing(first: Page, following: Page) -> bool:
    """Tell whether the page that `[next]` leads to has a name of its own, in its URL and title."""
    if first.model != "html" or following.model != "html":
        return False
    here, there = position_of(first.url), position_of(following.url)
    if there.number is not None or there.query or _words(here.path) == _words(there.path):
        return False
    titles = [_title_words(page) for page in (first, following)]
    return bool(titles[0] - titles[1] and titles[1] - titles[0])


def _title_words(page: Page) -> set[str]:
    title = page.tree.find("title")
    return set() if title is None else _words(title.text)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.casefold()))
