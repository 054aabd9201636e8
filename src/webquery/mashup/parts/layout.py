"""Turn a part's extracted XML into HTML: by the user's XSLT, or in a plain default layout."""

import re
from collections.abc import Iterator
from pathlib import Path

import turbohtml
from turbohtml import E, Element
from turbohtml.clean import OnDisallowed, Policy, sanitize

from webquery.documents.formats.xml.tree import child_elements
from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.documents.unified import to_xml
from webquery.errors import QueryError, SourceError, UsageError
from webquery.mashup.parts.hits import NOTHING_FOUND
from webquery.records.signs.empty import says_no_results
from webquery.selectors.xslt import transform
from webquery.settings.fields import Settings

_SCHEMES = frozenset({"http", "https", "file", "mailto", "tel", "data"})
_FORBIDDEN_TAGS = {"base", "link", "meta", "title", "form"}
_CONTENT = "head > style, body"
_CELL = "field[name=td], field[name=th]"
_CSS_PROPERTY = re.compile(r"[{;\"'\s]([\w-]+)(?=\s*:)")


def lay_out(part: Element, style: Path | None, settings: Settings) -> str:
    """Give a fragment of HTML that holds nothing that runs, and whose links open a new tab."""
    if part.select_one("item, row") is None and style is None:
        return _notice(f"{NOTHING_FOUND}.")
    if style is None:
        return _sanitized(E.div({"class": "plain"}, *_default_layout(part)).html)
    keyword = {"keyword": part.attr("keyword") or ""}
    try:
        html = _sanitized(transform(to_xml(part), read_style(style), settings, keyword))
    except QueryError as error:
        error.cause = f"{style.name}: {error.cause}"
        raise
    if not (count := len(part.select("item, row"))):
        # Most stylesheets are written for items alone, and leave their headings over a blank.
        is_told = says_no_results(visible_text(turbohtml.parse_fragment(html)))
        return html if is_told else _notice(f"{NOTHING_FOUND}.") + html
    if _is_blank(html):
        return _notice(f"{style.name} gave nothing to show. Items found: {count}.")
    return html


def _notice(text: str) -> str:
    return E.div({"class": "plain"}, E.p({"class": "empty"}, text)).html


def _is_blank(html: str) -> bool:
    """Tell whether the HTML has no text, no picture, and no element that CSS may draw."""
    fragment = turbohtml.parse_fragment(html)
    drawn = fragment.select_one("[src], [style], [class], [id], svg, meter, progress")
    return drawn is None and not visible_text(fragment)


def read_style(path: Path) -> str:
    try:
        page = Page(str(path), path.read_bytes(), options=ReadOptions(format="xml"))
        _ = page.tree
        return page.source
    except SourceError as error:
        raise UsageError(
            error.cause, remedy="correct the stylesheet", code=error.code, setting=error.setting
        ) from None
    except OSError as error:
        raise UsageError(
            f"cannot read the stylesheet {path}: {error.strerror}",
            remedy="name an XSLT file, relative to the WACDL file",
            code="unreadable-file",
        ) from error


def _sanitized(html: str) -> str:
    """Remove all that runs or redirects, since a stylesheet can turn a site's text into markup."""
    tree = turbohtml.parse(html)
    fragment = "".join(e.html if e.tag == "style" else e.inner_html for e in tree.select(_CONTENT))
    policy = Policy(
        tags=frozenset({element.tag for element in tree.select("*")} - _FORBIDDEN_TAGS),
        attributes={"*": frozenset({"*"})},
        css_properties=frozenset(_CSS_PROPERTY.findall(html.lower())),
        url_schemes=_SCHEMES,
        on_disallowed_tag=OnDisallowed.REMOVE,
        set_attributes={"a": {"target": "_blank"}},
        add_link_rel=frozenset({"noopener", "noreferrer"}),
    )
    return sanitize(fragment, policy)


def _default_layout(part: Element) -> Iterator[Element]:
    if rows := [child for child in child_elements(part) if child.tag == "row"]:
        yield _table(rows, headed=True)
    for content in part.select("content"):
        kind, _, many = (content.attr("type") or "").partition(" ")
        items = child_elements(content)
        if not items:
            yield E.p({"class": "empty"}, f"{NOTHING_FOUND}.")
        elif not many:
            yield E.div({"class": kind}, *_item_nodes(items[0], kind))
        elif all(item.select_one(_CELL) is not None for item in items):
            yield _table(items, headed=False)
        else:
            yield E.ul({"class": kind}, *(E.li(*_item_nodes(item, kind)) for item in items))


def _table(rows: list[Element], *, headed: bool) -> Element:
    head = E.tr(*(E.th(field.attr("name") or "") for field in child_elements(rows[0])))
    body = [E.tr(*map(_cell, child_elements(row))) for row in rows]
    return E.table(E.thead(head), E.tbody(*body)) if headed else E.table(E.tbody(*body))


def _cell(field: Element) -> Element:
    text = field.text
    if field.attr("name") == "th" and field.closest("item") is not None:
        return E.th(text)
    if re.fullmatch(r"https?://\S+", text):
        return E.td(E.a({"href": text}, text))
    return E.td({"class": "null"}, "NULL") if field.attr("null") else E.td(text)


def _item_nodes(item: Element, kind: str) -> list[Element | str]:
    href, src = item.attr("href"), item.attr("src") or ""
    if kind == "object":
        tag, link = item.attr("tag") or "", E.a({"href": src}, item.text or src)
        poster = {"poster": still} if (still := item.attr("poster")) else {}
        player = {"src": src, "controls": "", "preload": "none"} | poster
        return [E(tag, player), link] if tag in ("video", "audio") else [link]
    first: Element | str
    if kind == "image":
        first, rest = E.img({"src": src, "alt": item.attr("alt") or ""}), []
    else:
        first, *rest = [field.text for field in child_elements(item)] or [item.text]
    # A paragraph that holds a link somewhere is no link itself.
    is_link = href and (kind != "text" or rest or len(item.text) < 120)
    lead = E.a({"href": href}, first) if is_link else first
    return [E.p(E.strong(lead)), *(E.p(text) for text in rest)] if rest else [lead]
