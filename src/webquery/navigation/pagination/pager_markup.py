"""What the markup around a control says: a pager, a carousel, switched off, the current page."""

import re
from functools import lru_cache
from itertools import islice

from turbohtml import Element

from webquery.documents.content.links import link_target
from webquery.documents.page import Page
from webquery.navigation.pagination.page_numbers import advances

URL_ATTRIBUTES = ("href", "data-href", "data-url", "data-next-url", "hx-get")

_PAGER = re.compile(r"pagina|pager|paging|page ?(?:nav|num|link|list)|\bpages\b|seiten|nav links")
_WIDGET = re.compile(
    r"carousel|slider|slideshow|swiper|slick|splide|glide|\bowl\b|lightbox|calendar|datepicker"
    r"|breadcrumb|wizard"
)
_FILTER = re.compile(r"filter|facet|rating|\bstars\b|\bsizes?\b")
_OFF = re.compile(r"disabled|inactive|unavailable")
_CURRENT = re.compile(r"\b(?:current|active|selected|this page|cur)\b")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_\s]+")


def names(element: Element) -> str:
    """The words of an element's class, id and label, in lower case."""
    attr = element.attr
    label = attr("aria-label") if element.tag in ("nav", "ul", "div", "section") else None
    return _words(attr("class"), attr("id"), label, attr("aria-roledescription"))


@lru_cache(maxsize=1024)
def _words(classes: str | None, *marks: str | None) -> str:
    # Tailwind's `disabled:opacity-50` tells how it would look, and not what it is.
    kinds = [name for name in (classes or "").split() if ":" not in name]
    return _WORD_BREAK.sub(" ", " ".join(filter(None, (*kinds, *marks)))).lower()


def _around(element: Element, levels: int) -> list[Element]:
    outer = islice(element.ancestors, levels)
    return [element, *(e for e in outer if type(e) is Element and e.tag not in ("body", "html"))]


def in_pager(element: Element) -> bool:
    return any(_PAGER.search(names(outer)) for outer in _around(element, 4))


def in_widget(element: Element, page: Page) -> bool:
    """Whether it moves a carousel, a calendar or the like, and not the page's listing."""
    if not any(_WIDGET.search(names(outer)) for outer in _around(element, 3)):
        return False
    return not advances(page.url, target(element, page) or page.url)


def in_filter(element: Element) -> bool:
    return any(_FILTER.search(names(outer)) for outer in _around(element, 4))


def is_off(element: Element) -> bool:
    return any(
        outer.attr("disabled") is not None
        or outer.attr("hidden") is not None
        or outer.attr("aria-disabled") == "true"
        or _OFF.search(names(outer))
        for outer in _around(element, 1)
    )


def is_current(element: Element) -> bool:
    label = element.text.strip()
    return any(
        outer.attr("aria-current") not in (None, "false") or _CURRENT.search(names(outer))
        for outer in _around(element, 2)
        if outer == element or (is_wrapper(outer) and _digits(outer.text) == _digits(label))
    )


def is_wrapper(element: Element) -> bool:
    """Whether it holds so little that its marks may be meant for one thing in it."""
    return next(islice(element.descendants, 12, None), None) is None


def _digits(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def target(control: Element, page: Page) -> str | None:
    """The URL that a control leads to; None where it stays here or needs a script."""
    for name in URL_ATTRIBUTES:
        raw = (control.attr(name) or "").strip()
        if raw and not raw.startswith("#") and (url := followable(raw, page)):
            return url
    return None


def followable(raw: str, page: Page) -> str | None:
    url = link_target(page, raw)
    schemes = ("http:", "https:", "file:") if page.url.startswith("file:") else ("http:", "https:")
    return url if url.startswith(schemes) else None


def is_scripted(control: Element) -> bool:
    """Whether a control with no URL does something all the same."""
    href = (control.attr("href") or "").strip().lower()
    return (
        control.tag in ("button", "input")
        or (href.startswith("javascript:") and "(" in href and "void" not in href)
        or control.attr("onclick") not in (None, "return false", "return false;")
        or control.attr("data-page") is not None
    )
