"""Tell the list that was meant from another that a site shows in its place, such as "Popular"."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from turbohtml import Element

from webquery.locate import signatures
from webquery.locate.lists.outline import HEADINGS
from webquery.locate.paths import PathStep, id_of, lineage

_PROMOTION = re.compile(
    r"popul[aä]r|populair|trending|best.?sell|recommend|featured|most.(?:read|viewed|wanted)"
    r"|you (?:may|might) (?:also )?like|also (?:bought|viewed)|top.(?:picks|sellers)|new.arrivals"
    r"|beliebt|empfehlung|empfohlen|meilleures.ventes|recommand|m[aá]s.vendid|recomenda|destacad"
    r"|popolar|consigliat|aanbevolen|популярн|рекоменд|人気|おすすめ|热门|推荐|인기|추천",
    re.IGNORECASE,
)
_ORDER = re.compile(r"sort|order|\bby\b|\d", re.IGNORECASE)  # As in "24 results, by popularity".
_LONGEST_CAPTION = 60
_SIBLINGS_SEARCHED = 200
_NEAR_STEPS = 5


def names_a_promotion(text: str) -> bool:
    return _PROMOTION.search(text) is not None


def promoted(items: Sequence[Element], keyword: str) -> dict[Element, str]:
    """Give the items that stand under a caption, or in a box, such as "Popular", with that name.

    The caption of real results may repeat the keyword, which therefore does not count.
    """
    records = set(map(record_of, items))

    @cache
    def name_at(box: Element) -> str | None:
        if box.tag in ("body", "main") or not isinstance(box.parent, Element):
            return None
        caption = _caption(box, is_item=box in records)
        names = (caption, id_of(box), box.attr("class"), box.attr("aria-label"))
        # A real result may have the class `featured`.
        for name in filter(None, names[:1] if box in records else names):
            if names_a_promotion(name.lower().replace(keyword.lower(), "")):
                return name
        return None if caption else name_at(box.parent)

    found = {item: name_at(record_of(item)) for item in items}
    return {item: name for item, name in found.items() if name}


def record_of(element: Element) -> Element:
    """Give the item of a list that holds this element, or else the element."""
    record = element.closest("li, tr, article")
    return element if record is None else record


def stands_as_signed(element: Element, steps: Sequence[PathStep], *, captions: bool) -> bool:
    """Tell whether the boxes round an element have the ids and classes that its signature has.

    With `captions`, they must also have the same headings, and there must be none that is new.
    """
    chain = lineage(element)[1:]
    kinds = signatures.CLASS + signatures.LABEL * captions
    present = {trait for box in chain for kind in kinds for trait in signatures.traits(box, kind)}
    # The last step is one item, whose names are its own, unless it is the list itself.
    boxes = steps[1:] if steps[-1].tag in ("ul", "ol", "table", "tbody") else steps[1:-1]
    for step in boxes[1 - _NEAR_STEPS :]:
        is_lasting = step.id is not None and not any(map(str.isdigit, step.id))
        if is_lasting and step.id not in map(id_of, chain):
            return False
        for kind in kinds:
            recorded = {trait for trait in step.traits if trait[0] == kind}
            if recorded and recorded.isdisjoint(present):
                return False
    if not captions:
        return True
    recorded = {trait for step in steps for trait in step.traits}
    near = (signatures.traits(box, kind) for box in chain[-_NEAR_STEPS:-1] for kind in kinds)
    return all(not traits or not traits.isdisjoint(recorded) for traits in near)


def _caption(box: Element, *, is_item: bool) -> str | None:
    """Give the text of the heading that a box stands under, among its siblings."""
    for sibling in islice(_elements_before(box), _SIBLINGS_SEARCHED):
        if sibling.tag == box.tag and (is_item or sibling.attr("class") == box.attr("class")):
            if not is_item:
                return None
            continue  # The item before, whose own heading is its title.
        is_heading = sibling.tag in (*HEADINGS, "caption", "legend", "header")
        text = " ".join(sibling.text[: 4 * _LONGEST_CAPTION].split())
        is_plain = len(text) <= _LONGEST_CAPTION and not _ORDER.search(text)
        is_plain = is_plain and sibling.select_one("a, select, button") is None
        if text and is_plain and (is_heading or names_a_promotion(text)):
            return text
        if is_heading or sibling.matches("ul, ol, table"):
            return None
    return None


def _elements_before(element: Element) -> Iterator[Element]:
    return (node for node in element.previous_siblings if isinstance(node, Element))
