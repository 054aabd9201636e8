"""Fallbacks for finding a next page to which no link or button leads."""

import re

from turbohtml import Element

from webquery.documents.page import Page
from webquery.navigation.pagination import pager_markup as markup
from webquery.navigation.pagination.page_numbers import is_next_number, names_page, position_of

_LOADERS = (
    "option[value], turbo-frame[src], [hx-get], [onclick], [data-href], [data-url], [data-next],"
    "[data-next-url], [data-next-page]"
)
_WORD = re.compile(r"""[^\s'"]+""")
_PAGE_OF = re.compile(
    r"\b(?:page|seite|p[aá]gina) (\d{1,6}) (?:of|von|sur|de|di|van|/) (\d{1,6})\b", re.IGNORECASE
)
_LONGEST_STATEMENT = 60


def url_in_attributes(page: Page) -> str | None:
    """The page numbered one higher, where a drop-down or an endless scroll holds its URL."""
    for element in page.tree.select(_LOADERS):
        written = " ".join((element.attr(name) or "")[:2000] for name in element.attrs)
        for raw in _WORD.findall(written):
            url = markup.followable(raw, page) if "/" in raw or "?" in raw else None
            if url and is_next_number(page.url, url) and not markup.is_off(element):
                return url
    return None


def reason_for_more(page: Page) -> str | None:
    own = position_of(page.url).number or 1
    if any(_offers_later_page(box, own) for box in page.tree.select("select")):
        return "a drop-down offers later pages; build their URLs in SQL, or use CHOOSE"
    for text in page.tree.stripped_strings:
        stated = len(text) < _LONGEST_STATEMENT and _PAGE_OF.search(" ".join(text.split()))
        if stated and own == int(stated[1]) < int(stated[2]):
            return f"it says {stated[0]!r}, and has no link to the next one"
    return None


def _offers_later_page(box: Element, own: int) -> bool:
    if not names_page(box.attr("name") or box.attr("id") or ""):
        return False
    labels = [option.text.strip() for option in box.select("option")]
    chosen = box.select_one("option[selected]")
    current = str(own) if chosen is None else chosen.text.strip()
    return labels[:2] == ["1", "2"] and current in labels[:-1]
