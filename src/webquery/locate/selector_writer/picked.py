"""Writes selectors for picked elements, from which the picker takes the first that fits."""

import re
from collections.abc import Iterator, Sequence

from turbohtml import Element

from webquery.documents.formats.xml.tree import child_elements
from webquery.locate.class_names import lasting_classes
from webquery.locate.paths import css_name, lineage
from webquery.locate.selector_writer.steps import NAMING, shared_steps

_ANCHORS_TRIED = 6
_EXAMPLES = 50


def selectors_for(elements: Sequence[Element], keyword: str, *, many: bool) -> Iterator[str]:
    """Yield selectors for picked elements, those likeliest to outlast a redesign first.

    Each matches these elements and perhaps others. The last ones go by position among siblings.
    """
    own = [step for step in _shared_steps(elements, keyword) if not (many and step[0] == "#")]
    yield from own
    if not many:
        yield from _by_label(elements[0], keyword)
    levels = list(zip(*map(lineage, elements), strict=False))
    heads = [
        (depth, head)
        for depth in range(len(levels) - 2, 0, -1)
        for head in _shared_steps(levels[depth], keyword)
    ][:_ANCHORS_TRIED]
    for depth, head in heads:
        yield from (f"{head}{' > ' if depth == len(levels) - 2 else ' '}{tail}" for tail in own)
    for counting in (False, True):
        steps = [_step_for(level, keyword, counting=counting) for level in levels]
        if many and len(elements) == 1:
            steps[-1] = _step_for(elements, keyword, counting=False)
        for depth, head in [*heads, (0, "body")]:
            yield " > ".join([head, *steps[depth + 1 :]])


def _shared_steps(level: Sequence[Element], keyword: str) -> list[str]:
    return [step.css for step in shared_steps(level, keyword) if step.cost <= NAMING]


def _by_label(element: Element, keyword: str) -> Iterator[str]:
    """Select a cell by the label before it, which holds when rows are added or removed."""
    label = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    if label is not None and (label.tag, element.tag) in (("th", "td"), ("dt", "dd")):
        text = " ".join(label.text.split())
        if re.fullmatch(r"[^\d'&]{1,40}", text) and not (
            keyword and keyword.lower() in text.lower()
        ):
            yield f"//{label.tag}[normalize-space() = '{text}']/following-sibling::{element.tag}[1]"


def _step_for(level: Sequence[Element], keyword: str, *, counting: bool) -> str:
    """Write the step that these elements, all at one depth, have in common."""
    first = level[0]
    classes = [c for c in lasting_classes(first, keyword) if all(e.has_class(c) for e in level)]
    step = ".".join(map(css_name, [first.tag, *classes[:1]]))
    if not counting:
        return step
    places = {of_its_type(element).index(element) for element in level[:_EXAMPLES]}
    has_rivals = any(
        other != element and other.matches(step)
        for element in (level[0], level[-1])
        for other in of_its_type(element)
    )
    return f"{step}:nth-of-type({places.pop() + 1})" if has_rivals and len(places) == 1 else step


def of_its_type(element: Element) -> list[Element]:
    siblings = child_elements(element.parent) if element.parent is not None else [element]
    return [each for each in siblings if each.tag == element.tag]
