"""Finds the fields of a list's records, by lining up the elements that have one place in each."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from turbohtml import Element, Text

from webquery.documents.formats.xml.tree import child_elements
from webquery.documents.text import UNSEEN
from webquery.documents.visible.styles import styles_of
from webquery.locate.fields import FoundField, Places, look_of
from webquery.locate.labels import (
    label_before,
    label_prefix,
    label_text,
    label_within,
    plain_label_before,
    words_before,
)
from webquery.locate.lists.outline import EMPHASIS, HEADINGS
from webquery.locate.paths import css_name

_NO_FIELDS = f"{UNSEEN}, select, textarea, input, svg, br, hr, [role=menu], .dropdown-menu"
_IMAGE_SOURCES = ("data-src", "data-original", "data-lazy-src", "src")
_DATA_ATTRIBUTE = re.compile(r"data-(?:[a-z]+-)?(?:id|sku|isbn|ean|price|lat|lng|lon|year|rating)")
_DEEPEST = 30
_MOST_PLACES = 1500


def find_fields(
    records: Sequence[Sequence[Element]], skips: Callable[[Element], bool] = lambda _: False
) -> list[FoundField]:
    """Give the fields of records, each an element and the siblings that continue it, in order.

    `skips` tells the parts in which not to look.
    """
    scopes: dict[str, dict[int, Element]] = {}
    for at, record in enumerate(records):
        for part in record:
            scopes.setdefault(_way(record[0], part), {})[at] = part
    fields = []
    for sibling, parts in scopes.items():
        places = {at: [part] for at, part in parts.items()}
        found = [*_Aligner(skips).fields(places, int(bool(sibling))), *_attributes(places)]
        fields += [replace(each, sibling=sibling, scopes=parts) for each in _merged(found)]
    return fields


def _own_text(element: Element) -> str:
    return " ".join("".join(n.data for n in element.children if type(n) is Text).split())


class _Aligner:
    """Walks down all records at once."""

    def __init__(self, skips: Callable[[Element], bool]) -> None:
        self._skips = skips
        self._visited = 0

    def fields(
        self, places: Places, depth: int = 0, *, in_text: bool = False
    ) -> Iterator[FoundField]:
        self._visited += 1
        elements = [each for found in places.values() for each in found]
        first = elements[0]
        is_list = len(elements) > len(places)
        if first.tag == "img":
            yield FoundField("image", places, part=f"::attr({_image_source(elements)})")
            return
        is_text = _is_text(elements) or _wraps_labelled_value(elements)
        is_markup = in_text and not first.attr("class") and first.tag in EMPHASIS
        if is_text and not is_markup:
            yield _text_field(places, elements, is_nested=depth > 1)
        if first.tag == "a" and not is_list and first.attr("href"):
            yield FoundField("link", places, part="::attr(href)")
        if depth >= _DEEPEST or self._visited > _MOST_PLACES or (is_list and is_text):
            return
        if is_text and depth and _is_prose(elements):
            images = {at: found[0].select("img")[:1] for at, found in places.items()}
            below = [{at: found for at, found in images.items() if found}]
        else:
            below = list(_children(places, self._skips, is_nested=depth > 0))
        for inner in filter(None, below):
            yield from self.fields(inner, depth + 1, in_text=in_text or is_text)


def _text_field(places: Places, elements: list[Element], *, is_nested: bool) -> FoundField:
    is_list = len(elements) > len(places)
    finders: list[tuple[Callable[[Element], Element | None], str]]
    finders = [(label_within, "::text"), (label_before, "")]
    if is_nested and len(places) > 1:
        finders.append((plain_label_before, ""))
    for find, part in finders:
        labels = [label for label in map(find, elements) if label is not None]
        if len(labels) == len(elements) and len(texts := set(map(label_text, labels))) == 1:
            return FoundField("text", places, "", part, texts.pop(), labels, is_list)
    if len(texts := set(map(label_prefix, elements))) == 1 and "" not in texts and len(places) > 1:
        return FoundField("text", places, label=texts.pop(), labels=elements, is_list=is_list)
    heads = [label_before(found[0]) for found in places.values()] if is_list else [None]
    if all(heads) and len(texts := {_stem(label_text(e)) for e in heads if e}) == 1:
        return FoundField("text", places, label=f"{texts.pop()}s", is_list=True)
    words = {words_before(each) for each in elements}
    return FoundField("text", places, label=words.pop() if len(words) == 1 else "", is_list=is_list)


def _is_text(elements: list[Element]) -> bool:
    """Tell whether these elements are values, and not boxes round values or captions of them."""
    first = elements[0]
    if first.tag in HEADINGS or first.tag in ("time", "meta") or first.attr("datetime"):
        return True
    texts = [_own_text(each) for each in elements]
    worded = [text for text in texts if re.search(r"\w", text)]
    if not worded:
        return _is_prose(elements) or (
            first.tag == "a" and bool(first.text.strip()) and _is_plain(first)
        )
    has_values = any(not _is_plain(each) for each in elements[:10]) and first.tag != "a"
    is_caption = has_values and len(set(worded)) <= 1 + len(worded) // 10 and len(worded[0]) < 40
    return not is_caption or (len(set(worded)) > 1 and any(map(str.isdecimal, worded[0])))


def _wraps_labelled_value(elements: list[Element]) -> bool:
    """Tell a cell after a label whose value lies in a `span`, a link or the like."""
    if any(len(each.select("*")) > 3 or each.find("img") is not None for each in elements):
        return False
    labels = {label and label_text(label) for label in map(label_before, elements)}
    return len(labels) == 1 and None not in labels and any(each.text.strip() for each in elements)


def _is_plain(element: Element) -> bool:
    return all(each.tag in EMPHASIS or each.tag == "br" for each in element.iter_elements())


def _is_prose(elements: list[Element]) -> bool:
    """Tell a body of text, whose paragraphs and links differ from record to record."""
    if any(each.select_one("h1 a, h2 a, h3 a, [class*=title] a, time") for each in elements[:3]):
        return False
    counts = [len(each.select(":scope > p:not([class])")) for each in elements]
    is_long = sum(len(_own_text(each)) for each in elements) > 100 * len(elements)
    return is_long or (len(set(counts) - {0}) > 1 and max(counts) > 2)


def _children(
    places: Places, skips: Callable[[Element], bool], *, is_nested: bool
) -> Iterator[Places]:
    """Sort the children of the elements at one place into the places below it."""
    below: dict[tuple[str, ...], Places] = {}
    labels: Counter[str] = Counter()
    children = [
        (at, child, _label_of(child))
        for at, elements in places.items()
        for element in elements
        for child in child_elements(element)[:60]
        if _may_be_field(child) and not skips(child)
    ]
    plain = _plain_labels(children, len(places)) if is_nested else {}
    children = [(at, child, label or plain.get(child, "")) for at, child, label in children]
    # What HTML marks as a label is one, however rare.
    labels.update(label for _, _, label in children)
    labels.update(label for _, child, label in children if child.tag in ("td", "dd"))
    looks = Counter(look_of(child) for _, child, _ in children)
    labelled = Counter(
        look_of(child) for _, child, label in children if label and labels[label] > 1
    )
    # A word before a few of the titles, such as "Sticky:", is no label of theirs.
    keys = {
        child: label
        if labels[label] > 1 and (labelled[look] > looks[look] / 3 or not look[1])
        else ""
        for _, child, label in children
        for look in [look_of(child)]
    }
    are_labels = {label_before(child) or label_within(child) for child in keys if keys[child]}
    are_labels.update(map(plain_label_before, plain))
    keys |= _runs(children)
    for at, child, _ in children:
        if child not in are_labels:
            below.setdefault((*look_of(child), keys[child]), {}).setdefault(at, []).append(child)
    is_in_list = any(len(elements) > 1 for elements in places.values())
    for inner in below.values():
        yield from [inner] if is_in_list else _told_apart(inner)


def _runs(children: list[tuple[int, Element, str]]) -> dict[Element, str]:
    """Give one key to all the links after a label, as in `Tags: a b`, and `Tag: a` elsewhere."""
    keys: dict[Element, str] = {}
    long: set[str] = set()
    for (_, before, _), (_, child, label) in pairwise(children):
        is_like = before.parent == child.parent and look_of(before) == look_of(child)
        if child.tag == "a" and label:
            keys[child] = _stem(label)
        elif before in keys and is_like and not words_before(child):
            keys[child] = keys[before]
            long.add(keys[child])
    return {child: key for child, key in keys.items() if key in long}


def _stem(label: str) -> str:
    return label.removesuffix("s")


def _plain_labels(children: list[tuple[int, Element, str]], records: int) -> dict[Element, str]:
    """Give the cells of a table within a record whose first cells are the same in every record."""
    cells = [child for _, child, label in children if child.tag == "td" and not label]
    found = {cell: label_text(label) for cell in cells if (label := plain_label_before(cell))}
    uses = Counter(found.values())
    return {cell: text for cell, text in found.items() if uses[text] == records > 1}


def _may_be_field(element: Element) -> bool:
    if element.tag == "meta":
        return element.attr("itemprop") is not None
    is_unseen = styles_of(element).look(element) in ("hidden", "spoken")
    return not is_unseen and not element.matches(_NO_FIELDS)


def _label_of(element: Element) -> str:
    label = label_before(element) or label_within(element)
    return label_prefix(element) if label is None else label_text(label)


def _told_apart(places: Places) -> Iterator[Places]:
    """Split like siblings into fields, unless they are a list, such as a post's tags."""
    counts = {len(found) for found in places.values()}
    first = next(iter(places.values()))[0]
    if counts == {1}:
        yield places
        return
    by_content: dict[tuple[object, ...], Places] = {}
    for at, found in places.items():
        for each in found:
            key = tuple(
                look_of(inner) for inner in child_elements(each) if inner.tag not in EMPHASIS
            )
            by_content.setdefault(key[:2], {}).setdefault(at, []).append(each)
    is_one_each = all(len(found) == 1 for each in by_content.values() for found in each.values())
    if len(counts) > 1 and is_one_each and first.tag != "td":
        yield from by_content.values()
    elif first.tag != "td" and (
        max(counts) > 8 or (len(counts) > 1 and first.tag not in ("div", "p"))
    ):
        yield places
    else:
        for place in range(max(counts)):
            yield {at: [found[place]] for at, found in places.items() if place < len(found)}


def _merged(fields: list[FoundField]) -> list[FoundField]:
    """Join fields that look alike and never share a record, as a price in and out of a sale."""
    kept: list[FoundField] = []
    for each in fields:
        same = (other for other in kept if _is_same_field(other, each))
        if (other := next(same, None)) is None:
            kept.append(each)
        else:
            other.places = dict(sorted((other.places | each.places).items()))
    return kept


def _is_same_field(one: FoundField, other: FoundField) -> bool:
    if (one.kind, one.part, one.label, one.is_list) != (
        other.kind,
        other.part,
        other.label,
        other.is_list,
    ):
        return False
    if not one.places.keys().isdisjoint(other.places):
        return False
    struck, headed = (
        {each.first.closest(around) is None for each in (one, other)}
        for around in ("del, s", "h1, h2, h3, h4, h5, h6")
    )
    is_named = look_of(one.first)[1] or one.first.tag not in ("div", "span", "p", "li", "td")
    is_alike = look_of(one.first) == look_of(other.first) and bool(is_named)
    is_title = headed == {False} and look_of(one.first)[0] == look_of(other.first)[0] in ("a", "h1")
    return len(struck) == len(headed) == 1 and (is_alike or is_title)


def _attributes(places: Places) -> Iterator[FoundField]:
    for name in filter(_DATA_ATTRIBUTE.fullmatch, next(iter(places.values()))[0].attrs):
        yield FoundField(
            "attribute", places, part=f"::attr({name})", label=name.removeprefix("data-")
        )


def _image_source(images: list[Element]) -> str:
    """Give the attribute with the real address, which a lazily loaded image keeps out of `src`."""
    return max(
        reversed(_IMAGE_SOURCES),
        key=lambda name: len({each.attr(name) for each in images} - {None}),
    )


def _way(record: Element, part: Element) -> str:
    steps = []
    for sibling in () if part == record else record.next_siblings:
        if isinstance(sibling, Element):
            steps.append(f"+ {css_name(sibling.tag)}")
            if sibling == part:
                break
    return " ".join(steps)
