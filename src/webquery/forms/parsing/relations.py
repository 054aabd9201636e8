"""How one token stands to another. The parser joins components along these edges."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from webquery.forms.parsing.scene import Scene
from webquery.forms.parsing.tokens import TICK_TYPES, Token

Edges = Iterator[tuple[Token, Token]]

# Looking no further than this in source order keeps the time linear in the size of the form.
_WINDOW = 30
_TEXTS_BEFORE = 4
_HIGHEST_GAP = 60


class Relation(NamedTuple):
    """Holds between two instances where an edge leads from a token of one to the other."""

    edges: Callable[[Scene], Edges]
    to_start: bool
    """Whether the edge must end at the second one's first token or first control."""


def _labels(scene: Scene) -> Edges:
    return ((token, token.labels) for token in scene.tokens if token.labels)


def _then(scene: Scene) -> Edges:
    return pairwise(scene.tokens)


def _next(scene: Scene) -> Edges:
    return pairwise(token for token in scene.tokens if token.is_field)


def _same_name(scene: Scene) -> Edges:
    latest: dict[tuple[str, str], Token] = {}
    for token in scene.tokens:
        if token.is_field and token.control and token.control.name:
            key = (token.type, token.control.name)
            if key in latest:
                yield latest[key], token
            latest[key] = token


def _before(scene: Scene) -> Edges:
    texts: list[Token] = []
    for token in scene.tokens:
        if token.type == "text" or token.is_field:
            yield from ((text, token) for text in texts[-_TEXTS_BEFORE:])
            texts = [] if token.is_field else [*texts[-_TEXTS_BEFORE:], token]


def _solid(scene: Scene) -> list[Token]:
    """Leave out the marks and icons that a reader's eye passes over."""
    return [t for t in scene.tokens if t.type != "mark" and (t.type != "button" or t.text)]


def _left(scene: Scene) -> Edges:
    tokens = _solid(scene)
    for place, token in enumerate(tokens):
        box = token.box
        level = [
            other
            for other in tokens[max(0, place - _WINDOW) : place + 3]
            if other.box.bottom > box.top
            and other.box.left < box.left
            and other.box.right <= box.left + 4
            and other.box.is_level_with(box)
        ]
        if level:
            yield max(level, key=lambda other: other.box.right), token


def _above(scene: Scene) -> Edges:
    tokens = _solid(scene)
    for place, token in enumerate(tokens):
        box = token.box
        over = [
            other
            for other in tokens[max(0, place - _WINDOW) : place]
            if box.top - _HIGHEST_GAP <= other.box.bottom <= box.top + 4
            and other.box.left < box.right
            and box.left < other.box.right
        ]
        if over:
            yield max(over, key=lambda o: (o.box.bottom, -abs(o.box.left - box.left))), token


def _in_step(scene: Scene) -> Edges:
    """Pair a row of like captions with as many controls after it, as a stylesheet aligns them."""
    tokens = [token for token in scene.tokens if token.type == "text" or token.is_field]
    runs = [list(run) for _, run in groupby(tokens, key=lambda token: token.is_field)]
    for texts, fields in pairwise(runs):
        if len(fields) > 1 and fields[0].is_field and all(f.type not in TICK_TYPES for f in fields):
            row = [text for text in texts if are_peers(text, texts[-1])]
            if len(row) == len(fields):
                yield from zip(row, fields, strict=True)


def are_peers(a: Token, b: Token) -> bool:
    """Tell whether two texts are marked up alike, and so have the same rank."""
    return a.styles == b.styles and (a.scope.tag, a.scope.depth) == (b.scope.tag, b.scope.depth)


RELATIONS = {
    "labels": Relation(_labels, to_start=False),
    "then": Relation(_then, to_start=True),
    "next": Relation(_next, to_start=True),
    "same_name": Relation(_same_name, to_start=True),
    "before": Relation(_before, to_start=True),
    "left": Relation(_left, to_start=True),
    "above": Relation(_above, to_start=True),
    "in_step": Relation(_in_step, to_start=True),
}
