"""Finds the record of a list that has only one, as when a search has one result."""

from collections.abc import Iterator, Sequence

from webquery.locate.class_names import RECORD_WORDS, class_kind, words_of
from webquery.locate.lists.groups import Group, is_header_row, side_region
from webquery.locate.lists.outline import HEADINGS, OutlineBox

_LIST_WORDS = frozenset({"list", "listing", "results", "items", "products", "entries"})
_LONGEST = 1000


def lone_records(boxes: Sequence[OutlineBox]) -> Iterator[Group]:
    """Yield each box that is marked as an item, or as a list's, and has none like it beside it."""
    found = [*_under_only_title(boxes), *_only_items(boxes)]
    return (Group([box]) for box in dict.fromkeys(found))


def _under_only_title(boxes: Sequence[OutlineBox]) -> Iterator[OutlineBox]:
    """Yield the widest item round a linked title, where the page has hardly any other."""
    headings = [box for box in boxes if box.tag in HEADINGS and box.size]
    titles = [box for box in headings if _is_linked(box, boxes)]
    named = (box for box in boxes if box.href and "".join(box.classes[:1]).endswith("title"))
    titles += [box for box in named if not any(each.holds(box) for each in titles[:12])]
    # A record may have a header of its own.
    titles = [t for t in titles if not any(a.is_side and a.tag != "header" for a in t.ancestors())]
    for title in titles if len(titles) < 12 else ():
        others = [e for e in (*titles, *(h for h in headings if h.tag == "h1")) if e is not title]
        items = [
            above
            for above in title.ancestors()
            if above.size <= _LONGEST and not any(map(above.holds, others)) and _is_item(above)
        ]
        if items and side_region(items[-1]) is None and _is_alone(items[-1]):
            yield items[-1]


def _only_items(boxes: Sequence[OutlineBox]) -> Iterator[OutlineBox]:
    for box in boxes[1:]:
        items = [each for each in box.children if each.size and not is_header_row(each)]
        if not 0 < len(items) < 3 or box.size > _LONGEST or box.tag == "table":
            continue
        names = words_of(f"{' '.join(box.classes)} {box.element.attr('id') or ''}")
        is_list = box.tag in ("ul", "ol", "tbody") or not _LIST_WORDS.isdisjoint(names)
        is_item = _has_item_class(items[-1])
        if (is_list and len(items) == 1) or (is_item and items[0].mark != items[-1].mark):
            yield items[-1]
        elif [each.tag for each in items] == ["dt", "dd"]:
            yield items[0]


def _is_linked(heading: OutlineBox, boxes: Sequence[OutlineBox]) -> bool:
    near = (*boxes[heading.start : heading.end], heading.parent)
    return any(box and box.href and box.href[0] != "#" for box in near)


def _is_item(box: OutlineBox) -> bool:
    return box.tag in ("article", "li") or _has_item_class(box)


def _has_item_class(box: OutlineBox) -> bool:
    names = [name for name in box.classes[:1] if name and class_kind(name) != "layout"]
    return not RECORD_WORDS.isdisjoint(words_of("".join(names))[-1:])


def _is_alone(box: OutlineBox) -> bool:
    beside = box.parent.children if box.parent else ()
    return not any(each.mark == box.mark and each.links for each in beside if each is not box)
