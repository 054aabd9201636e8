"""Tells the ids and classes that name an element from those that style it or are generated."""

import re
from functools import lru_cache
from typing import Literal

from turbohtml import Element

PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
"""A name that a selector can hold with no escapes."""

ClassKind = Literal["naming", "layout", "state", "generated"]

_GENERATED = re.compile(
    r"\d\d|\d[a-zA-Z]+\d|^(?:css|sc|jsx|svelte|ember|yui|astro|emotion)[-_\d]|^_|[^\w-]"
    r"|^[a-z]{0,3}[A-Z]{1,3}[a-z]{1,2}[A-Z]{1,3}[a-z]{0,2}$|__(?=[\w-]{5,6}$)[a-z_-]*[A-Z\d]\w*[A-Z]"
)
_STATE = re.compile(
    r"(?:is|has|no|not|ng|status|category|tag|format|product_cat|product_tag)[-_].*|.*--.*"
    r"|(?:.*[-_])?(?:odd|even|first|last|alt|active|selected|current|open|closed|hover|focus|new"
    r"|(?:lazy)?load(?:ed|ing)?|lazy|(?:un)?read|visited|sticky|featured|(?:in|outof)stock"
    r"|visible|disabled|(?:row|bg|alt|color|line)[-_]?\d)",
    re.IGNORECASE,
)
_LAYOUT = re.compile(
    r"(?:col|row|text|[mp][trblxyse]?|[wh]|d|bg|flex|grid|font|gap|border|js|tw|gt|u|uk|fa|fs|fw|lh"
    r"|align|justify|items|self|float|pull|hidden|rounded|shadow|space|leading|tracking|overflow"
    r"|min|max|line-clamp|z|top|left|right|bottom|order|offset|object|opacity|cursor|position"
    r"|pure-u|small|medium|large|color|transition|duration|whitespace|break|shrink|aspect)-.*"
    r"|(?:col|span|grid_?|[smlfhp]|[mp][trblxyavh])\d+|clearfix|clear|cf|flex|grid|row|col|columns?"
    r"|left|right|center|block|inline|inline-block|relative|absolute|ui|small|large|tiny|bold|muted"
    r"|truncate|nowrap|rounded|border|shadow|group|primary|secondary|underline|uppercase|italic"
    r"|text|container|wrapper|wrap|inner|fl|fr|grow|transition"
)
_STYLE_MODULE = re.compile(
    r"([A-Za-z][\w-]*?[a-z]{3}(?:__|___|--|-sc-))(?=[\w-]*[\dA-Z])[\w-]{5,10}"
)
RECORD_WORDS = frozenset(
    """item items entry record result row card tile post product article story listing hit teaser
    thread topic job event review comment offer""".split()
)
"""Words that sites use in the class of any kind of record."""

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+")
_NUMBER = re.compile(r"\d+")
_COUNTER = re.compile(r"[-_]\d(?:[-_]|$)|(?:^|[-_])(?:id|idt|gen|ctl)\d")


@lru_cache(maxsize=8192)
def class_kind(name: str) -> ClassKind:
    """Tell what a class says of its element. Only a naming one says what the element is."""
    if _GENERATED.search(name) or name[0].isdecimal():
        return "generated"
    if _STATE.fullmatch(name):
        return "state"
    return "layout" if _LAYOUT.fullmatch(name) else "naming"


def classes_of(element: Element, kind: ClassKind) -> list[str]:
    return [name for name in (element.attr("class") or "").split() if class_kind(name) == kind]


def lasting_classes(element: Element, keyword: str = "") -> list[str]:
    """Give the classes likely to outlast a redesign and another keyword."""
    return [name for name in classes_of(element, "naming") if not _echoes(name, keyword)]


def lasting_stems(element: Element) -> list[str]:
    """Give the written part of each half-generated class: `Card_title__` of `Card_title__x7Yq2`."""
    found = map(_STYLE_MODULE.fullmatch, classes_of(element, "generated"))
    return [each[1] for each in found if each and PLAIN_NAME.fullmatch(each[1])]


@lru_cache(maxsize=4096)
def template_classes(attribute: str) -> tuple[str, ...]:
    """Give the classes that a template writes on all its items: no stripes, states or numbers."""
    names = [name for name in attribute.split() if class_kind(name) != "state" or "--" in name]
    names.sort(key=lambda name: class_kind(name) != "naming")
    return tuple(dict.fromkeys(_NUMBER.sub("", name.partition("--")[0]) for name in names))


def look_alike(one: Element, other: Element) -> bool:
    """Tell whether two elements have the same tag and the same lasting classes."""
    return one.tag == other.tag and lasting_classes(one) == lasting_classes(other)


def is_lasting(name: str, keyword: str) -> bool:
    """Tell whether a name is not generated, nor made from the keyword as `#france` is."""
    return class_kind(name) != "generated" and not _echoes(name, keyword)


def is_counted(name: str) -> bool:
    """Tell whether an id has a running number, as toolkits give their widgets: `ui-id-3`."""
    return _COUNTER.search(name) is not None


def words_of(name: str) -> list[str]:
    """Split `productCard__sale-price` into its words, in lower case."""
    return _WORD_BREAK.sub(" ", name).lower().split()


def _echoes(name: str, keyword: str) -> bool:
    return any(
        len(word) > 2 and word in name.lower() for word in re.findall(r"\w+", keyword.lower())
    )
