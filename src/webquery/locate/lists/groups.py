"""Sorts a page's boxes into groups that one template could have written."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from webquery.locate.class_names import is_lasting
from webquery.locate.lists.links import url_form
from webquery.locate.lists.outline import EMPHASIS, HEADINGS, SIDE_REGIONS, OutlineBox

_NO_RECORDS = EMPHASIS | {"th", "thead", "tfoot", "img", "button", "label", "input", "option"}
_MOST_TEMPLATES = 40
_LABELLED_ROWS = ":scope > tbody > tr > th:first-child + td:last-child"
_LONGEST_TAIL = 6


@dataclass(eq=False)
class Group:
    """Boxes that may be the records of one list, in document order."""

    members: list[OutlineBox]
    whole: "Group | None" = None
    """The group of which this is the part in one named section."""

    @cached_property
    def core(self) -> frozenset[str]:
        """The marks that most members hold."""
        counts = Counter(mark for member in self.members for mark in member.shape)
        return frozenset(mark for mark, n in counts.items() if n > len(self.members) * 0.6)

    @cached_property
    def records(self) -> list[list[OutlineBox]]:
        """Each member with the siblings that continue it, as a `dd` continues its `dt`."""
        tails = _tails(self.members)
        return [[member, *tails.get(member, ())] for member in self.members]

    @cached_property
    def sizes(self) -> list[int]:
        return [sum(box.size for box in record) for record in self.records]


def similarity(one: frozenset[str], other: frozenset[str]) -> float:
    """Give the share of their marks that two shapes have in common (Dice's coefficient)."""
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


def side_region(box: OutlineBox) -> OutlineBox | None:
    """Give the menu, sidebar or the like that a box lies in, if any."""
    return next((above for above in box.ancestors() if above.is_side), None)


def like_groups(boxes: Sequence[OutlineBox]) -> Iterator[Group]:
    """Yield the groups of boxes that look alike and lie at the same path of tags.

    They need not be siblings, so a list that headings, days or the rows of a grid split is whole.
    """
    paths: dict[tuple[int, str, bool], int] = {}
    path_of = [0] * len(boxes)
    pools: dict[int, list[OutlineBox]] = {}
    for box in boxes[1:]:
        assert box.parent is not None
        step = _table_kind(box) if box.tag == "table" else box.tag
        key = path_of[box.parent.start], step, box.parent.region in SIDE_REGIONS
        path_of[box.start] = path = paths.setdefault(key, len(paths) + 1)
        if (box.size or box.images) and box.tag not in _NO_RECORDS and not is_header_row(box):
            pools.setdefault(path, []).append(box)
    by_class, by_id = _contexts(boxes, with_ids=False), _contexts(boxes, with_ids=True)
    for pool in pools.values():
        for members in _by_template(pool) if len(pool) > 1 else ():
            for kind in _alternating(members, boxes) if len(members) > 1 else ():
                yield from _by_section(Group(kind), by_class, by_id)


def _table_kind(table: OutlineBox) -> str:
    """Tables are parts of one list only if they name the same columns, and have no ids."""
    names = table.element.select(":scope > * > tr:first-child > th:not(:only-of-type)")
    if len(names) == 2 and len(table.element.select(_LABELLED_ROWS)) in range(2, 13):
        names = []  # It is one record, whose first row is its title.
    words = " ".join(word for name in names for word in name.text.split())
    return f"table {_section_id(table)} {words}"


def is_header_row(box: OutlineBox) -> bool:
    if box.tag != "tr" or box.parent is None:
        return False
    is_all_names = all(cell.tag == "th" or not cell.size for cell in box.children)
    # A row's own name may be a header cell, with only a checkbox beside it.
    names = [cell for cell in box.children if cell.size]
    if len(names) == 1 < len(box.children) and names[0].links:
        is_all_names = False
    return is_all_names or box.parent.tag in ("thead", "tfoot")


def _by_template(pool: list[OutlineBox]) -> list[list[OutlineBox]]:
    looks: dict[tuple[tuple[str, ...], frozenset[str]], list[OutlineBox]] = {}
    for box in pool:
        looks.setdefault((box.classes, box.shape), []).append(box)
    templates: list[list[OutlineBox]] = []
    # The commonest look of each template stands for it.
    for same in sorted(looks.values(), key=len, reverse=True):
        best = max(templates, key=lambda members: _fit(members[0], same[0]), default=None)
        if best is not None and _fit(best[0], same[0]) >= 0:
            best += same
        elif len(templates) < _MOST_TEMPLATES:
            templates.append(same)
    return [sorted(members, key=lambda box: box.start) for members in templates]


def _alternating(members: list[OutlineBox], boxes: Sequence[OutlineBox]) -> list[list[OutlineBox]]:
    """Part two kinds of row that take turns, as a title's row and that of its details do."""
    halves = [members[::2], members[1::2]]
    if len(members) < 6 or members[0].shape == members[1].shape:
        return [members]
    looks = []
    for half in halves:
        links = (next((b.href for b in boxes[m.start : m.end] if b.href), "") for m in half[:20])
        form, count = Counter(url_form(link or "") for link in links).most_common(1)[0]
        looks.append(form if count >= 0.8 * len(half[:20]) else None)
    return halves if None not in looks and looks[0] != looks[1] else [members]


def _fit(model: OutlineBox, box: OutlineBox) -> float:
    """Say by how much two boxes are more alike inside than their classes call for."""
    if model.classes[:1] == box.classes[:1]:
        needed = 0.35 if model.classes or model.tag in ("li", "article", "dt") else 0.5
    elif not set(model.classes).isdisjoint(box.classes):
        needed = 0.55
    elif model.mark in box.shape or box.mark in model.shape:
        return -1  # One holds boxes like the other.
    else:
        needed = 0.7 if len(model.shape) > 2 or model.tag in ("li", "dt", "tr") else 1.1
    return similarity(model.shape, box.shape) - needed


def _by_section(group: Group, by_class: list[int], by_id: list[int]) -> Iterator[Group]:
    """Yield a group and its parts. Plain items, such as bare links, join only in like sections."""
    is_distinctive = sum("." in mark for mark in group.core) > 2 or len(group.core) > 5
    for members in [group.members] if is_distinctive else _parts(group.members, by_class):
        yield (whole := Group(members))
        if len(parts := _parts(members, by_id)) <= 6:
            yield from (Group(part, whole) for part in parts if len(part) < len(members))


def _parts(members: list[OutlineBox], contexts: list[int]) -> list[list[OutlineBox]]:
    parts: dict[int, list[OutlineBox]] = {}
    for member in members:
        parts.setdefault(contexts[member.parent.start] if member.parent else 0, []).append(member)
    return [part for part in parts.values() if len(part) > 1]


def _contexts(boxes: Sequence[OutlineBox], *, with_ids: bool) -> list[int]:
    """Number the boxes, equally where they and all their ancestors have the same names."""
    numbers: dict[tuple[object, ...], int] = {}
    contexts: list[int] = []
    for box in boxes:
        above = contexts[box.parent.start] if box.parent else -1
        key = above, box.classes[:1], with_ids and _section_id(box)
        contexts.append(numbers.setdefault(key, len(numbers)))
    return contexts


def _section_id(box: OutlineBox) -> str:
    name = box.element.attr("id") or ""
    return name if name and is_lasting(name, "") and not name[-1].isdecimal() else ""


def _tails(members: list[OutlineBox]) -> dict[OutlineBox, list[OutlineBox]]:
    """Give the siblings after each member, where records are regularly made of several."""
    heads = set(members)
    runs: dict[OutlineBox, list[OutlineBox]] = {}
    for parent in dict.fromkeys(member.parent for member in members):
        run: list[OutlineBox] = []
        for child in parent.children if parent else ():
            if child in heads:
                run = runs[child] = []
            elif (child.size or child.images) and not child.is_hidden:
                run.append(child)
    if members[0].tag == "dt":
        return {head: [box for box in run if box.tag == "dd"] for head, run in runs.items()}
    # What follows a parent's last member may be the rest of the page, and so is no evidence.
    last = {member.parent: member for member in members}
    between = [run for head, run in runs.items() if head is not last[head.parent]]
    counts = Counter(mark for run in between for mark in {box.mark for box in run})
    usual = {mark for mark, n in counts.items() if n >= max(2, 0.6 * len(between))}
    if len(members) == 2 and members[0].tag in HEADINGS:
        usual = set(counts).intersection(box.mark for box in runs[members[1]])
    return {
        head: [box for box in run[:_LONGEST_TAIL] if box.mark in usual]
        for head, run in runs.items()
    }
