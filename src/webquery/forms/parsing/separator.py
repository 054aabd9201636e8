"""Separate a form from its page: which elements hold its controls and their captions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from turbohtml import Element, Node, Text

if TYPE_CHECKING:
    from webquery.forms.controls import HtmlForm

_NEIGHBOURS = 4
_LONGEST_NEIGHBOUR = 300


class Region:
    """A form's element and, for controls that stand outside it, their close surroundings."""

    def __init__(self, form: HtmlForm) -> None:
        self._form = form.element
        self._inside = set() if self._form is None else set(self._form.iter_elements())
        strays = [
            control.element
            for control in form.controls
            if control.type != "hidden" and control.element not in self._inside
        ]
        anchors = strays if self._form is None else [self._form, *strays]
        self._holders: dict[Node, list[Node]] = {}
        for anchor in anchors:
            self._climb_from(anchor)
        self.root = self._lowest_holder(anchors) if strays else self._form

    def children(self, element: Element) -> list[Node]:
        children = list(element.children)
        if element == self._form or element in self._inside or element not in self._holders:
            return children
        held = set(self._holders[element])
        near = {
            neighbour
            for place, child in enumerate(children)
            if child in held
            for neighbour in children[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]
        }
        return [child for child in children if child in held or (child in near and _small(child))]

    def _climb_from(self, node: Node) -> None:
        while isinstance(parent := node.parent, Element):
            known = parent in self._holders
            self._holders.setdefault(parent, []).append(node)
            if known:
                return
            node = parent

    def _lowest_holder(self, anchors: list[Element]) -> Element:
        line = [node for node in anchors[0].ancestors if isinstance(node, Element)]
        forks = [place for place, node in enumerate(line) if len(self._holders[node]) > 1]
        # A caption often stands a level or two above the cell or wrapper of its control.
        return line[min(max(forks, default=0) + 2, len(line) - 1)]


def _small(node: Node) -> bool:
    if isinstance(node, Element) and (node.tag == "form" or node.select_one("form")):
        return False
    return isinstance(node, Element | Text) and len(node.text.strip()) <= _LONGEST_NEIGHBOUR
