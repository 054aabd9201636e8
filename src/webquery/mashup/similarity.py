"""Find the element whose path is most like one that no longer matches.

A path is aligned with the page from the top down. Each difference has a cost, roughly the negative
logarithm of how often it befalls a page, so a gap between two costs tells how much likelier one is.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nsmallest
from math import log
from typing import NamedTuple

from turbohtml import Element, Node

from webquery.documents.xml_tree import child_elements
from webquery.mashup import signatures
from webquery.mashup.paths import Step, id_of

_WRAPPER = 2.5
_UNLIKELY_WRAPPER = 5.0
_LOST_WRAPPER = 5.5
_OTHER_TAG = 5.5
_MOVED = 7.0
_SAME_ID = -4.0
_BOXES = frozenset("div span section main article center font aside header footer nav".split())
_GENERATED = re.compile(r"\d|[^aeiouy\W_]{4}")
_TRAITS = {  # The cost where all of a kind agree, and where none does.
    signatures.CLASS: (-0.7, 2.0),
    signatures.ATTRIBUTE: (-1.5, 3.0),
    signatures.BEFORE: (-0.4, 0.8),
    signatures.AFTER: (-0.4, 0.8),
    signatures.CHILD: (-0.8, 1.5),
    signatures.LABEL: (-3.0, 0.5),
    signatures.OPENING: (-2.5, 0.5),
    signatures.WORDS: (-5.0, 1.0),
}
_MOST_WRAPPERS = 3
_BEAM = 40
_BEAM_WIDTH = 14.0


class Candidate(NamedTuple):
    element: Element
    cost: float
    fits: bool
    """Whether it is similar enough to be shown, were it the only candidate."""


def rank(tree: Node, steps: Sequence[Step]) -> list[Candidate]:
    """List the elements that the path may mean, the likeliest first."""
    return _Alignment(tree).rank(steps)


class _Alignment:
    def __init__(self, tree: Node) -> None:
        self._tree = tree
        self._children = cache(child_elements)
        self._traits = cache(signatures.traits)
        self._by_id: dict[str | None, list[Element]] = {}
        for element in tree.select("[id]"):
            self._by_id.setdefault(id_of(element), []).append(element)

    def rank(self, steps: Sequence[Step]) -> list[Candidate]:
        top = self._tree.find(steps[0].tag)
        reached = {} if top is None else {top: self._likeness(top, steps[0], last=False)}
        for depth, step in enumerate(steps[1:], 2):
            reached = self._advance(reached, step, last=depth == len(steps))
        return [
            Candidate(element, cost, self._fits(element, cost, steps))
            for element, cost in reached.items()
        ]

    def _fits(self, element: Element, cost: float, steps: Sequence[Step]) -> bool:
        """Ancestors that agree say little for an element: its neighbours have them too."""
        own = self._likeness(element, steps[-1], last=True)
        signed = bool(steps[-1].traits)
        return cost <= 5 + len(steps) and own <= (_ideal(steps[-1]) / 3 + 1 if signed else 4)

    def _advance(
        self, reached: dict[Element, float], step: Step, *, last: bool
    ) -> dict[Element, float]:
        costs: dict[Element, float] = {}

        def offer(element: Element, cost: float) -> None:
            costs[element] = min(cost, costs.get(element, cost))

        best = min(reached.values(), default=0.0)
        for parent, so_far in reached.items():
            for element, position, wrapping in self._below(parent, step, _MOST_WRAPPERS):
                cost = so_far + wrapping + _shift(position - step.position)
                if cost < best + _BEAM_WIDTH + 4:
                    offer(element, cost)
        for element in self._by_id.get(step.id, []) if step.id else []:
            offer(element, min(best, _MOVED) + _MOVED)
        for element in costs:
            costs[element] += self._likeness(element, step, last=last)
        if not last and (step.tag in _BOXES or step.tag == "tbody"):
            for parent, so_far in reached.items():
                offer(parent, so_far + _LOST_WRAPPER + (2 if step.id else 0))
        kept = nsmallest(_BEAM, costs.items(), key=lambda each: each[1])
        return {element: cost for element, cost in kept if cost < kept[0][1] + _BEAM_WIDTH}

    def _below(
        self, parent: Element, step: Step, wrappers: int
    ) -> Iterator[tuple[Element, int, float]]:
        """Yield what may stand for a step, its position with wrappers undone, and their cost."""
        for position, child in enumerate(self._children(parent)):
            tag = child.tag.lower()
            if tag == step.tag:
                yield child, position, 0.0
            elif _may_replace(tag, step.tag):
                yield child, position, _OTHER_TAG
            if tag == "tbody" and step.tag == "tr":
                yield from self._below(child, step, 0)
            elif wrappers and (tag in _BOXES or tag in ("a", "form") or "-" in tag):
                own = _WRAPPER if tag == "div" or tag == "span" else _UNLIKELY_WRAPPER
                for element, within, cost in self._below(child, step, wrappers - 1):
                    # A wrapper mostly holds one element, or all of them.
                    is_partial = within > 0 and position > 0
                    yield element, position + within, own + cost + 1.5 * is_partial

    def _likeness(self, element: Element, step: Step, *, last: bool) -> float:
        cost = _id_cost(step.id, id_of(element), last=last)
        if step.id in self._by_id and step.id and step.id != id_of(element):
            cost += 4
        for kind, (agreeing, differing) in _TRAITS.items():
            if wanted := {trait for trait in step.traits if trait[0] == kind}:
                share = len(wanted & self._traits(element, kind)) / len(wanted)
                cost += differing + share * (agreeing - differing)
        return cost


def _ideal(step: Step) -> float:
    kinds = {trait[0] for trait in step.traits}
    return sum(agreeing for kind, (agreeing, _) in _TRAITS.items() if kind in kinds)


def _shift(places: int) -> float:
    """Siblings are added more often than removed."""
    if places == 0:
        return 0.0
    return 1.5 + 2.8 * log(places) if places > 0 else 4.0 + 2.0 * log(-places)


def _may_replace(tag: str, old: str) -> bool:
    return {tag, old} <= _BOXES or {tag, old} == {"ul", "ol"} or {tag, old} <= {"h1", "h2", "h3"}


def _id_cost(old: str | None, new: str | None, *, last: bool) -> float:
    if old == new:
        return _SAME_ID if old else 0.0
    if old is None or new is None:
        return 2.0 if new and _GENERATED.search(new) else 3.5
    if old in new or new in old:
        return 0.0
    if _GENERATED.search(new) and old[:3] != new[:3]:
        return 1.0
    # `footer` where `results` stood is more likely its neighbour than its new name.
    return 8.0 if last else 3.0
