"""The jobs that make a copy of a page for the frame: styled, but with nothing that runs or loads.

The frame's sandbox and Content-Security-Policy forbid all that anyway. Taking it out here spares
the browser the attempts.
"""

import re
from collections.abc import Sequence
from typing import Any

from turbohtml import Element

from webquery import urls
from webquery.documents.page import Page
from webquery.documents.visible.deferred import reveal_deferred
from webquery.report.ledger import Ledger
from webquery.server.console.listing.first_page import FirstPage, numbered
from webquery.server.framing.resources import (
    PICTURE_ATTRIBUTES,
    fetch_resources,
    picture_as_url,
    resource_fetcher,
)
from webquery.settings.fields import Settings

_MOST_SHEETS = 30
_MOST_PICTURES = 60
_MOST_PICTURE_BYTES = 12_000_000
_SECONDS_A_ROUND = 6.0
_DEEPEST_IMPORT = 3
_REMOVED = "script, noscript, base, meta, link, object, embed, frameset, source, track, template"
# A `name` could stand in for a member of `document`, which the frame's own script uses.
_ACTIVE = re.compile(r"on\w+|src\w*|poster|background|ping|\w*action|name|autofocus|xlink:href")
_IMPORT = re.compile(
    r"""@import\s*+(?:url\(\s*+)?["']?([^"')\s]{1,2000}+)["']?\s*+\)?([^;{}]{0,200}+);?""", re.I
)
_LOADED_URL = re.compile(r"""\burl\(\s*+(?!["']?(?:data:|#))[^()]{0,2000}+\)""", re.I)
# Some pages hide themselves until a script has run.
_SHOWN = "html, body { visibility: visible !important; opacity: 1 !important; }"


def run_copy(settings: Settings, first: FirstPage) -> dict[str, Any]:
    """Give the copy's `html`, and the URLs of the `pictures` that it has numbered places for."""
    page = first.opened(settings)
    root = page.tree.root
    assert root is not None
    _ = page.base_url  # Read now, as <base> is removed.
    for element, number in numbered(page).items():
        element.attrs["data-webquery-n"] = str(number)
    reveal_deferred(root)
    _inline_styles(page, settings)
    pictures = _numbered_pictures(page)
    root.remove(_REMOVED)
    for element in page.tree.iter_elements():
        _disarm(element)
    root.append(Element("style"))
    root.select("style")[-1].set_text(_SHOWN)
    return {"html": page.tree.serialize(), "pictures": pictures}


def run_pictures(settings: Settings, page: str, wanted: Sequence[str]) -> list[str | None]:
    """Give each picture of the page at this URL as a data URL, or None if it fails to load."""
    copies, room = {}, _MOST_PICTURE_BYTES
    web = filter(urls.is_web, filter(None, map(urls.resolve, wanted[:_MOST_PICTURES])))
    with resource_fetcher(settings, Ledger()) as fetcher:
        for response in fetch_resources(fetcher, page, web, 2 * _SECONDS_A_ROUND):
            if (room := room - len(response.body or b"")) < 0:
                break
            copies[response.request.url] = picture_as_url(response)
    return [copies.get(url) for url in wanted]


def _inline_styles(page: Page, settings: Settings) -> None:
    for link in page.tree.select("link[rel~=stylesheet i][href]:not([rel~=alternate i])"):
        if url := page.resolve(link.attr("href") or ""):
            link.tag = "style"
            link.set_text(f'@import "{url}";')
    styles = page.tree.select("style")
    sheets = _fetch_sheets(page, "\n".join(each.text for each in styles), settings)
    for style in styles:
        css = _without_loads(_expanded(style.text, page.base_url, sheets))
        style.set_text(css.replace("</", "<\\/"))


def _fetch_sheets(page: Page, css: str, settings: Settings) -> dict[str, tuple[str, str]]:
    """Give each sheet that this one imports, however indirectly, as its text and final URL."""
    sheets: dict[str, tuple[str, str]] = {}
    latest, asked = [(css, page.base_url)], set[str]()
    with resource_fetcher(settings, Ledger()) as fetcher:
        for _ in range(_DEEPEST_IMPORT):
            found = (
                _sheet_url(each, base) for text, base in latest for each in _IMPORT.finditer(text)
            )
            new = [url for url in dict.fromkeys(found) if urls.is_web(url) and url not in asked]
            wanted = new[: _MOST_SHEETS - len(asked)]
            asked.update(wanted)
            loaded = {
                each.request.url: ((each.body or b"").decode("utf-8-sig", "replace"), each.url)
                for each in fetch_resources(fetcher, page.url, wanted, _SECONDS_A_ROUND)
                if each.headers.get("content-type", "").lower().startswith("text/css")
            }
            sheets |= loaded
            latest = list(loaded.values())
    return sheets


def _sheet_url(found: re.Match[str], base: str) -> str:
    return urls.without_fragment(urls.resolve(found[1], base) or "")


def _expanded(css: str, base: str, sheets: dict[str, tuple[str, str]]) -> str:
    """Put each imported sheet in the place of its first `@import`, and take it out of `sheets`."""

    def imported(found: re.Match[str]) -> str:
        text = _expanded(*sheets.pop(_sheet_url(found, base), ("", "")), sheets)
        media = re.sub(r"layer(?:\([^)]*\))?", "", found[2]).strip()
        return f"@media {media} {{{text}}}" if media else text

    return _IMPORT.sub(imported, css)


def _without_loads(css: str) -> str:
    return _LOADED_URL.sub("none", css)


def _numbered_pictures(page: Page) -> list[str]:
    numbers: dict[str, int] = {}
    for image in page.tree.select("img"):
        written = next(filter(None, map(image.attr, PICTURE_ATTRIBUTES)), "")
        url = page.resolve(written) if written else None
        if url and url.startswith("data:"):
            image.attrs["src"] = url
        elif url and urls.is_web(url) and (url in numbers or len(numbers) < _MOST_PICTURES):
            image.attrs["data-webquery-picture"] = str(numbers.setdefault(url, len(numbers)))
    return list(numbers)


def _disarm(element: Element) -> None:
    for name in [name for name in element.attrs if _ACTIVE.fullmatch(name)]:
        if not (name == "src" and element.matches("img[src^='data:']")):
            del element.attrs[name]
    if (href := element.attr("href")) and not href.startswith("#"):
        element.attrs["href"] = "#"
    if style := element.attr("style"):
        element.attrs["style"] = _without_loads(style)
