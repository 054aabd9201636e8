"""A page's elements with what the list finder measures on each, taken in one pass."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from turbohtml import Document, Element, Text

from webquery.documents.text import UNSEEN
from webquery.locate.class_names import template_classes
from webquery.locate.lists.regions import Region, region_of

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
EMPHASIS = frozenset({"b", "i", "em", "strong", "u", "mark", "sub", "sup", "font", "code", "wbr"})
SIDE_REGIONS = ("furniture", "aside", "widget", "pager")

_NO_CONTENT = frozenset(
    "script style template noscript svg select datalist iframe textarea br link meta".split()
)
_MOST_MARKS = 200


@dataclass(eq=False, slots=True)
class OutlineBox:
    """An element that can show something, with the sizes of all that it holds."""

    element: Element
    tag: str
    parent: "OutlineBox | None"
    classes: tuple[str, ...]
    mark: str
    """Its tag with its first class, or else with its parent's tag."""
    region: Region | None
    is_hidden: bool
    href: str | None
    is_side: bool = False
    """Whether it is a menu, a sidebar or the like."""
    start: int = 0
    end: int = 0
    """It holds the boxes whose `start` lies between its own and this."""
    children: list["OutlineBox"] = field(default_factory=list)
    own_text: str = ""
    size: int = 0
    """The length of its visible text."""
    links: int = 0
    images: int = 0
    shape: frozenset[str] = frozenset()
    """The marks of the boxes in it."""

    def holds(self, other: "OutlineBox") -> bool:
        return self.start <= other.start < self.end

    def ancestors(self) -> Iterator["OutlineBox"]:
        box = self.parent
        while box is not None:
            yield box
            box = box.parent


def outline(tree: Document) -> list[OutlineBox]:
    """Give the boxes of a page's body in document order, so that `start` is each one's index."""
    body = tree.find("body")
    if body is None:
        return []
    hidden = set(body.select(UNSEEN))
    boxes: list[OutlineBox] = []
    pending: list[tuple[Element, OutlineBox | None]] = [(body, None)]
    while pending:
        element, parent = pending.pop()
        box = _box(element, parent, element in hidden)
        box.start = len(boxes)
        boxes.append(box)
        texts: list[str] = []
        for child in reversed(element.children):
            if type(child) is Text:
                texts += reversed(child.data.split())
            elif type(child) is Element and child.tag not in _NO_CONTENT:
                pending.append((child, box))
        box.own_text = " ".join(reversed(texts))
    for box in reversed(boxes):
        _add_up(box)
    mains = [box for box in boxes if box.size and (box.region == "main" or box.tag == "article")]
    for box in boxes:
        box.is_side = box.region in SIDE_REGIONS and _is_side(box, boxes[0].size, mains)
    return boxes


def _is_side(box: OutlineBox, page_size: int, mains: list[OutlineBox]) -> bool:
    """What holds most of the page is no sidebar by any name, unless the main part is elsewhere."""
    if box.size < (0.4 if box.region == "widget" else 0.7) * page_size or box.tag == "nav":
        return True
    if _is_named_sidebar(box):
        return True
    is_outside = not any(box.holds(main) for main in mains)
    return box.region != "widget" and is_outside and any(not main.holds(box) for main in mains)


def _is_named_sidebar(box: OutlineBox) -> bool:
    """Tell a sidebar that stands beside some content from a layout that is named after it."""
    names = f"{box.tag} {box.element.attr('class')} {box.element.attr('id')}".lower()
    if box.parent is None or not ("aside" in names or "sidebar" in names):
        return False
    beside = (each for each in box.parent.children if each.region not in SIDE_REGIONS)
    return any(each.links for each in beside) and box.element.select_one("h1, main") is None


def _box(element: Element, parent: OutlineBox | None, is_hidden: bool) -> OutlineBox:
    tag = element.tag
    classes = template_classes(element.attr("class") or "")
    mark = f"{tag}.{classes[0]}" if classes else f"{parent and parent.tag}>{tag}"
    href = element.attr("href") if tag == "a" else None
    if href is not None and (href in ("", "#") or href.startswith("javascript:")):
        href = None
    region = region_of(element) if parent else None
    box = OutlineBox(element, tag, parent, classes, mark, region, is_hidden, href)
    if parent:
        parent.children.append(box)
    return box


def _add_up(box: OutlineBox) -> None:
    box.end = box.children[-1].end if box.children else box.start + 1
    box.size, box.links, box.images = len(box.own_text), box.href is not None, box.tag == "img"
    marks: set[str] = set()
    for child in box.children:
        if child.is_hidden:
            continue
        box.size += child.size
        box.links += child.links
        box.images += child.images
        if len(marks) < _MOST_MARKS:
            marks |= child.shape
            if child.classes or child.tag not in EMPHASIS:
                marks.add(child.mark)
    if box.tag == "tr":
        marks.add(f"{len(box.children)} cells")
    if marks:
        box.shape = frozenset(marks)
