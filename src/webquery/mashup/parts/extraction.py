"""Take text, images, links and objects out of a page's areas (WACDL, section 3.3)."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence

from turbohtml import Element, Text

from webquery.browser.needs import browser_reason
from webquery.documents.formats.xml.tree import child_elements
from webquery.documents.page import Page
from webquery.documents.text import UNSEEN, visible_text
from webquery.documents.unified import to_xml
from webquery.errors import SourceError
from webquery.mashup.parts.hits import Hits, ResultPage
from webquery.mashup.parts.navigate import TargetPage
from webquery.mashup.wacdl.description import Content, MashupTarget
from webquery.navigation.pagination.listing import next_url
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.server.framing.resources import PICTURE_ATTRIBUTES
from webquery.settings.fields import Settings

_SCHEMES = ("http:", "https:", "file:", "mailto:", "tel:", "data:image/")


def extract(
    target_page: TargetPage, contents: Sequence[Content], settings: Settings, ledger: Ledger
) -> list[Element]:
    """Give a `<content>` for each area. An area that fails is a gap; if all fail, raise."""
    page = target_page.page
    result = ResultPage(page, target_page.search, settings)
    extracted, errors = [], []
    for content in contents:
        try:
            items = _items(page, content, result.hits(content), ledger)
        except SourceError as error:
            items = []
            errors.append(error)
            ledger.add(
                Gap("no-records", page.url, error.cause, code=error.code, setting=error.setting)
            )
        ledger.rows += len(items)
        attributes = {"type": content.type, "area": content.area.path}
        extracted.append(Element("content", attributes, items))
    if len(errors) == len(contents):
        raise errors[0]
    if ledger.rows and any(content.many for content in contents) and next_url(page):
        ledger.add("the listing has a next page; a Query with [next]* reads them all")
    return extracted


def script_reason(page: Page, target: MashupTarget, keyword: str, settings: Settings) -> str | None:
    """Give a reason to think that the page's scripts add to the target's areas, or None."""
    result = ResultPage(page, target.search_for(keyword), settings)
    for content in target.contents:
        try:
            elements, note, _ = result.hits(content)
        except SourceError:
            elements, note = [], None
        if note or not any(list(_EXTRACTORS[content.kind](page, e)) for e in elements):
            return f"scripts may make or change {content.area.path}"
    return browser_reason(page)


def _items(page: Page, content: Content, hits: Hits, ledger: Ledger) -> list[Element]:
    elements, note, doubt = hits
    if note:
        ledger.add(note)
    if doubt:
        ledger.add(Gap("no-records", page.url, doubt, code="area-not-found"))
    taken = [list(_EXTRACTORS[content.kind](page, element)) for element in elements]
    items = [item for each in taken for item in each]
    if elements and not items:
        raise SourceError(
            f"the area {content.area.path} of {page.url} holds no {content.kind}",
            remedy="check its <ContentType>",
            code="area-not-found",
        )
    if bare := taken.count([]):
        ledger.add(
            f"{bare} of the {len(taken)} items of {content.area.path} hold no {content.kind}"
        )
    if len(items) > 1 and not content.many:
        ledger.add(
            f"{content.area.path} holds {len(items)} {content.kind}s; used the first, "
            f"where '{content.kind} list' takes all"
        )
    return items if content.many else items[:1]


def _texts(page: Page, element: Element) -> Iterator[Element]:
    if text := visible_text(element):
        link = next(_links(page, element), None)
        yield _item(
            _fields(element) or [Text(text)], href=None if link is None else link.attr("href")
        )


def _fields(element: Element) -> list[Element | Text]:
    """Keep apart the cells of a row, or the title and the date of a result."""
    if any(isinstance(node, Text) and node.data.strip() for node in element):
        return []
    is_row = element.tag == "tr"
    texts = [(e, visible_text(e)) for e in child_elements(element) if not e.matches(UNSEEN)]
    texts = [(child, text) for child, text in texts if text or is_row]
    if len(texts) < 2:
        return _fields(texts[0][0]) if texts else []
    nodes: list[Element | Text] = []
    for child, text in texts:
        name = next(iter((child.attr("class") or "").split()), child.tag)
        nodes += [Element("field", {"name": name}, [Text(text)]), Text(" ")]
    return nodes[:-1]


def _images(page: Page, element: Element) -> Iterator[Element]:
    for image in _self_or_descendants(element, "img") or _self_or_descendants(
        element, "svg:not(svg svg)"
    ):
        url = _svg_data_url(image) if image.tag == "svg" else _picture_url(page, image)
        if url:
            link = image.closest("a[href]")
            yield _item([], src=url, alt=image.attr("alt"), href=_url_in(page, link, "href"))


def _picture_url(page: Page, image: Element) -> str | None:
    candidates = (image.attr("srcset") or image.attr("data-srcset") or "").split()
    return _url_in(page, image, *PICTURE_ATTRIBUTES) or _resolved(page, "".join(candidates[:1]))


def _svg_data_url(svg: Element) -> str:
    xml = to_xml(svg).replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
    return f"data:image/svg+xml;base64,{b64encode(xml.encode()).decode()}"


def _links(page: Page, element: Element) -> Iterator[Element]:
    around = element.closest("a[href]")
    for link in (
        [around] if around is not None else _self_or_descendants(element, "a[href], area[href]")
    ):
        if url := _url_in(page, link, "href"):
            pictured = next(iter(link.select("img[alt]")), link)
            yield _item([Text(visible_text(link) or pictured.attr("alt") or url)], href=url)


def _objects(page: Page, element: Element) -> Iterator[Element]:
    for found in _self_or_descendants(element, "video, audio, object, iframe, embed:not(object *)"):
        source = found if found.attr("src") or found.attr("data") else found.select_one("[src]")
        if source is not None and (url := _url_in(page, source, "src", "data")):
            yield _item(
                [Text(found.attr("title") or "")],
                src=url,
                tag=found.tag,
                type=source.attr("type"),
                poster=_url_in(page, found, "poster"),
            )


def _self_or_descendants(element: Element, selector: str) -> list[Element]:
    return [element] if element.matches(selector) else element.select(selector)


def _url_in(page: Page, element: Element | None, *attributes: str) -> str | None:
    written = (element.attr(name) for name in attributes) if element is not None else ()
    return _resolved(page, next(filter(None, written), ""))


def _resolved(page: Page, raw: str) -> str | None:
    url = page.resolve(raw.rstrip(",")) if raw.strip() else None
    return url if url and url.startswith(_SCHEMES) else None


def _item(children: Sequence[Element | Text], **attributes: str | None) -> Element:
    given = {name: value for name, value in attributes.items() if value}
    return Element("item", given, list(children))


_EXTRACTORS: dict[str, Callable[[Page, Element], Iterator[Element]]] = {
    "text": _texts,
    "image": _images,
    "link": _links,
    "object": _objects,
}
