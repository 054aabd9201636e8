"""What an element's tag, role and names say of the part of a page that it begins."""

import re
from functools import lru_cache
from typing import Literal

from turbohtml import Element

from webquery.locate.class_names import class_kind, words_of

Region = Literal["main", "furniture", "aside", "widget", "advert", "pager"]
"""Furniture is on every page of a site. An aside or a widget is seldom what its page lists."""

_BY_TAG: dict[str, Region] = {
    "main": "main",
    "nav": "furniture",
    "footer": "furniture",
    "header": "furniture",
    "aside": "aside",
}
_BY_ROLE: dict[str, Region] = {
    "main": "main",
    "complementary": "aside",
    **dict.fromkeys(
        ("navigation", "banner", "contentinfo", "menu", "menubar", "tablist", "dialog", "listbox"),
        "furniture",
    ),
}
_BY_WORDS: dict[Region, re.Pattern[str]] = {
    "pager": re.compile(
        r"pagina(?:tion|tor|te)|\bpager(?! body)|\bpaging|\bpage ?(?:nav|numbers|links)"
    ),
    "advert": re.compile(r"\b(?:ads?|advert\w*|adsbygoogle|adslot|sponsor\w*|promoted|dfp)\b"),
    "furniture": re.compile(
        r"\b(?:\w*nav|navbar|navi|navigation|navbox|\w*menu|\w*footer|masthead|breadcrumbs?|dropdown"
        r"|cookies?|consent|modal|toolbar|toc|(?:site|global|top) ?(?:header|bar)|^header$)\b"
    ),
    "aside": re.compile(
        r"\b(?:side ?bar|aside|related|recommend\w*|similar|popular|trending|share|social"
        r"|tag ?cloud|legend|blogroll|upsells?|random|recently viewed"
        r"|also (?:bought|like|viewed))\b"
    ),
    "widget": re.compile(r"\b(?:carousel|slider|swiper|slick|filters?|facets?|refine\w*)\b"),
}
_MAIN_NAMES = frozenset({"main", "content", "main content", "maincontent", "results"})
_DESCRIBES_LAYOUT = frozenset({"with", "has", "no", "without", "and", "layout", "non", "not"})


def region_of(element: Element) -> Region | None:
    named = _named(element.attr("class") or "") or _named(element.attr("id") or "")
    if named == "pager" or (element.tag == "a" and element.attr("rel") == "next"):
        return "pager"
    return _BY_ROLE.get(element.attr("role") or "") or _BY_TAG.get(element.tag) or named


@lru_cache(maxsize=4096)
def _named(names: str) -> Region | None:
    split = (words_of(name) for name in names.split() if class_kind(name) != "state")
    phrases = [" ".join(words) for words in split if _DESCRIBES_LAYOUT.isdisjoint(words)]
    for region, pattern in _BY_WORDS.items():
        if any(map(pattern.search, phrases)):
            return region
    return None if _MAIN_NAMES.isdisjoint(phrases) else "main"
