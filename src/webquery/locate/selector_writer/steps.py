"""The steps from which selectors are made, each with a cost for how likely it is to break."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from turbohtml import Element

from webquery.locate.class_names import (
    RECORD_WORDS,
    classes_of,
    is_counted,
    is_lasting,
    lasting_classes,
    lasting_stems,
    words_of,
)
from webquery.locate.paths import css_name, id_of

NAMING = 1.9
"""The highest cost of a step that says what its element is, and not only how it looks."""

_NAMING_ATTRIBUTES = ("name", "itemprop", "data-testid", "data-test", "role")
_PLAIN_VALUE = re.compile(r"[\w .\[\]-]{1,40}")
_LANDMARKS = ("h1", "main", "article", "form", "table", "nav", "header", "footer", "select")
_MARKER = re.compile(r"itemscope|data-(?:[a-z]+-)*(?:id|key|sku|item|product|result)")


class Step(NamedTuple):
    """A compound selector, such as `li.book`. The lower its cost, the likelier it is to last."""

    cost: float
    css: str


def steps_of(element: Element, keyword: str = "") -> list[Step]:
    """Give the steps that match an element, the best first and its bare tag at or near the end."""
    tag = css_name(element.tag)
    if tag == "body":
        return [Step(3, tag)]
    name = id_of(element)
    steps = []
    if name and is_lasting(name, keyword):
        steps.append(Step(2.2 if is_counted(name) else 0.5, f"#{css_name(name)}"))
    for attribute in element.attrs:
        value = element.attr(attribute) or ""
        if attribute in _NAMING_ATTRIBUTES and _PLAIN_VALUE.fullmatch(value):
            steps.append(Step(0.8, f'{tag}[{attribute}="{value}"]'))
        elif _MARKER.fullmatch(attribute):
            steps.append(Step(2.1, f"{tag}[{attribute}]"))
    for at, each in enumerate(lasting_classes(element, keyword)[:4]):
        steps.append(Step(1 + at / 5, f"{tag}.{css_name(each)}"))
    steps += [Step(1.8, f'{tag}[class*="{stem}"]') for stem in lasting_stems(element)[:1]]
    for each in classes_of(element, "layout")[:3]:
        is_telling = words_of(each)[-1] in RECORD_WORDS or "list" in each
        steps.append(Step(2 if is_telling else 3.5, f"{tag}.{css_name(each)}"))
    plain = 4 if tag in ("div", "span") else 2.5
    return sorted([*steps, Step(NAMING if tag in _LANDMARKS else plain, tag)], key=lambda s: s.cost)


def shared_steps(elements: Sequence[Element], keyword: str = "") -> list[Step]:
    """Give the steps that match all of these elements."""
    steps = steps_of(elements[0], keyword)
    return [step for step in steps if all(each.matches(step.css) for each in elements)]


def css_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ") + '"'
