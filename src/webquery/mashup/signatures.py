"""A signature: an element's path, with digests of the traits by which it can be known again.

Its form is `1|AREA|TRAITS/TRAITS/...|PATH`: the version, a digest of the area that it was made for,
and a group of traits for each step of the path. A trait is a letter for its kind and four
characters of digest, so no text of the page is kept.
"""

import re
from base64 import b32encode
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from zlib import crc32

from turbohtml import Element, Node

from webquery.errors import QueryError
from webquery.mashup.paths import Step, id_of, lineage, parse_path, path_of, spell_path
from webquery.settings import Settings

CLASS, ATTRIBUTE, BEFORE, AFTER, CHILD, LABEL, WORDS, OPENING = "CABFKLWO"

_SIGNATURE = re.compile(
    r"1\|(?P<area>\w{4})\|(?P<traits>(?:[A-Z][a-z2-7]{4}|/)*+)\|(?P<path>.+)", re.S
)
_TELLING_ATTRIBUTES = ("name", "role", "type", "action", "itemprop", "aria-label", "data-testid")
_LABELS = ("th", "dt", "label", "legend", "caption", "h1", "h2", "h3", "h4", "h5", "h6")
_KEPT_OF_A_KIND = 4
_DESCRIBED_STEPS = 5


def sign(element: Element, area: str, *, words: bool) -> str:
    """Describe an element. Without `words`, its content may change, as it does with a keyword."""
    chain = lineage(element)
    groups = []
    for height, each in zip(range(len(chain) - 1, -1, -1), chain, strict=True):
        kinds = CLASS + ATTRIBUTE
        if height < _DESCRIBED_STEPS:
            kinds += BEFORE + AFTER + CHILD + LABEL + (OPENING if words else "")
        if words and height == 0:
            kinds += WORDS
        groups.append("".join(t for k in kinds for t in sorted(traits(each, k))[:_KEPT_OF_A_KIND]))
    return f"1|{_digest(area.strip())}|{'/'.join(groups)}|{spell_path(path_of(element))}"


def read_signature(signature: str, area: str, settings: Settings) -> list[Step] | None:
    """Give the steps, or None if the area was changed by hand after it was signed."""
    found = _SIGNATURE.fullmatch(signature.strip())
    steps = parse_path(found["path"], settings) if found else []
    groups = found["traits"].split("/") if found else []
    if not found or not steps or len(steps) != len(groups):
        raise QueryError(
            "the signature is damaged, or was written by a newer webquery",
            remedy="remove the signature attribute, or pick the area again with --edit",
        )
    if found["area"] != _digest(area.strip()):
        return None
    return [
        step._replace(traits=frozenset(re.findall(".{5}", group)))
        for step, group in zip(steps, groups, strict=True)
    ]


def traits(element: Element, kind: str) -> set[str]:
    return {kind + _digest(value) for value in _values(element, kind)}


def _digest(text: str) -> str:
    return b32encode(crc32(text.encode(errors="replace")).to_bytes(4))[:4].decode().lower()


def _values(element: Element, kind: str) -> Iterable[str]:
    if kind == CLASS:
        return (element.attr("class") or "").split() or [""]
    if kind == ATTRIBUTE:
        return [
            f"{name}={element.attr(name)}" for name in _TELLING_ATTRIBUTES if element.attr(name)
        ]
    if kind in (BEFORE, AFTER):
        siblings = element.previous_siblings if kind == BEFORE else element.next_siblings
        return [_look(each) for each in islice(_elements(siblings), 1)] or [""]
    if kind == CHILD:
        return [_look(each) for each in islice(_elements(element.children), 50)] or [""]
    if kind == LABEL:
        return _label(element)
    words = element.text[:2000].split()
    if kind == OPENING:
        return [" ".join(words[:8])]
    return map(" ".join, pairwise(["", *words, ""]))


def _elements(nodes: Iterable[Node]) -> Iterator[Element]:
    return (node for node in nodes if isinstance(node, Element))


def _look(element: Element) -> str:
    return f"{element.tag} {element.attr('class') or id_of(element) or ''}"


def _label(element: Element) -> list[str]:
    """Give the caption before an element. One that is a link is a record's title, and varies."""
    for each in islice(_elements(element.previous_siblings), 1):
        text = " ".join(each.text[:200].split())
        is_caption = each.tag in _LABELS or text.endswith(":")
        if is_caption and each.select_one("a[href]:not([href^='#'])") is None:
            return [text]
    return []
