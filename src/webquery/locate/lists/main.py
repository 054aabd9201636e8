"""Finds the lists of a page, the main one first, with no element to start from."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest

from turbohtml import Document, Element

from webquery.locate.class_names import lasting_classes
from webquery.locate.lists.groups import Group, like_groups, similarity
from webquery.locate.lists.lone import lone_records
from webquery.locate.lists.membership import settled, with_leading
from webquery.locate.lists.outline import outline
from webquery.locate.lists.scoring import Evidence, Scorer, is_prose

Record = list[Element]
"""A record's element, and the siblings that continue it."""

_MOST_SCORED = 40
_LIST_TAGS = ("ul", "ol", "dl", "pre")
_NO_EVIDENCE = Evidence()


@dataclass(frozen=True)
class FoundList:
    """One list of a page. Scores compare only with those of the same page."""

    score: float
    is_content: bool
    """False for a menu, a sidebar, the paragraphs of a text, or what the second page repeats."""
    is_slight: bool
    """Whether it has so little of the page's content that the page may be no listing at all."""
    is_stated: bool
    """Whether the page says for sure that it shows this many records."""
    _group: Group
    _scorer: Scorer

    @property
    def is_paged(self) -> bool:
        return self._scorer.is_paged(self._group)

    @property
    def is_rich(self) -> bool:
        return self._scorer.is_rich(self._group)

    @property
    def is_linked(self) -> bool:
        return self._scorer.traits(self._group).linked > 0.5

    @cached_property
    def records(self) -> list[Record]:
        return [[box.element for box in record] for record in self._settled.records]

    @property
    def elements(self) -> list[Element]:
        return [record[0] for record in self.records]

    @property
    def has_sections(self) -> bool:
        return len({member.parent for member in self._group.members}) > 1

    def likeness(self, other: "FoundList") -> float:
        """Say from 0 to 1 how surely a list of another page comes from the same template."""
        paths = [
            frozenset(f"{box.mark}#{box.element.attr('id')}" for box in each.members[0].ancestors())
            for each in (self._group, other._group)
        ]
        if self._group.members[0].tag != other._group.members[0].tag:
            return 0
        return (similarity(self._group.core, other._group.core) + similarity(*paths)) / 2

    @cached_property
    def _settled(self) -> Group:
        return with_leading(_best_named(settled(self._group, self._scorer.boxes)), self._scorer)


def find_lists(tree: Document, evidence: Evidence = _NO_EVIDENCE) -> list[FoundList]:
    """Give a page's lists, the likeliest to be its main one first."""
    boxes = outline(tree)
    scorer = Scorer(boxes, evidence)
    groups = nlargest(_MOST_SCORED, [*like_groups(boxes), *lone_records(boxes)], key=scorer.weight)
    scores = {group: scorer.score(group) for group in groups}
    ranked = sorted(
        _at_record_level(groups, scorer), key=lambda g: (-scores[g], g.members[0].start)
    )
    chosen: list[Group] = []
    for group in ranked:
        if not any(_overlap(group, better) for better in chosen):
            chosen.append(group)
    return [
        FoundList(
            scores[each],
            scorer.is_content(each),
            scorer.is_slight(each),
            len(each.members) in evidence.counts and evidence.total is not None,
            each,
            scorer,
        )
        for each in chosen
    ]


def _at_record_level(groups: list[Group], scorer: Scorer) -> list[Group]:
    """Leave out the groups that only hold records, and those that are the fields of records."""
    holders: set[Group] = set()
    fields_of: dict[Group, list[Group]] = {}
    for outer in groups:
        parts = [(part, at) for at, record in enumerate(outer.records) for part in record]
        starts = [part.start for part, _ in parts]
        for inner in groups:
            if inner is outer or inner.members[0] in outer.members[:1] or inner.whole is outer:
                continue
            places = ((box, parts[bisect_right(starts, box.start) - 1]) for box in inner.members)
            held = [(box, at) for box, (part, at) in places if part.holds(box)]
            if len(held) < 0.5 * len(inner.members) or held[0][0] in outer.members:
                continue
            spread = Counter(at for _, at in held)
            is_all_held = len(held) > 0.9 * len(inner.members)
            if _only_holds(outer, inner, spread, scorer) or _is_a_list(
                outer, inner, spread, scorer
            ):
                holders.add(outer)
            elif len(spread) > max(1, len(outer.members) / 2) and is_all_held:
                is_tail = not any(outer.members[at].holds(box) for box, at in held)
                if not is_tail or outer.members[0].start < inner.members[0].start:
                    fields_of.setdefault(inner, []).append(outer)
    return [g for g in groups if g not in holders and holders.issuperset(fields_of.get(g, ()))]


def _only_holds(outer: Group, inner: Group, spread: Counter[int], scorer: Scorer) -> bool:
    """Tell whether the outer boxes are the sections, days or grid rows of the inner list."""
    held, traits = spread.total(), scorer.traits(inner)
    if held <= len(spread) or len(spread) <= len(outer.members) / 2 or is_prose(inner, traits):
        return False
    share = (
        sum(inner.sizes) * held / len(inner.members) / max(1, sum(outer.sizes[at] for at in spread))
    )
    each = held / len(spread)
    tag = inner.members[0].tag
    if tag == "td":
        return share > 0.9 and traits.fields >= 2 and traits.linked > 0.9 and len(inner.core) > 2
    if tag == "tr" and traits.linked < 0.5 and len(inner.members[0].children) < 3:
        return False  # Each outer box is a record, laid out as a table of labels and values.
    if traits.fields >= 1.8 and (traits.linked > 0.7 or each > len(outer.members) or share > 0.85):
        return (
            share > 0.6
            and (each >= 1.5 or share > 0.7)
            and (traits.linked > 0.7 or traits.distinct > 0.9)
        )
    is_item = tag in ("li", "dt", "tr") or each > 6
    return is_item and share > 0.7 and traits.distinct > 0.9 and scorer.traits(outer).fields < 4.5


def _is_a_list(outer: Group, inner: Group, spread: Counter[int], scorer: Scorer) -> bool:
    """Tell a few like lists, or blocks of plain text, of which one is full of linked records."""
    if outer.members[0].tag not in _LIST_TAGS or len(outer.members) > 5:
        return False
    at, count = spread.most_common(1)[0]
    share = count * sum(inner.sizes) / len(inner.members) / max(1, outer.sizes[at])
    return count >= 8 and share > 0.25 and scorer.traits(inner).linked > 0.7


def _overlap(one: Group, other: Group) -> bool:
    """Tell whether most of one group's records are, hold or lie in those of the other."""
    for inner, outer in ((one, other), (other, one)):
        parts = [part for record in outer.records for part in record]
        starts = [part.start for part in parts]
        held = sum(parts[bisect_right(starts, b.start) - 1].holds(b) for b in inner.members)
        if held > 0.5 * len(inner.members):
            return True
    return False


def _best_named(group: Group) -> Group:
    """Step in from unnamed wrappers, such as the cells of a grid, to the one box in each."""
    level = group.members
    # To match a table is to ask for its rows, so a record that is one goes by its body.
    if all([child.tag for child in box.children] == ["tbody"] for box in level):
        return Group([box.children[0] for box in level])
    if all(box.tag == "tbody" and len(box.children) == 1 for box in level):
        return Group([box.children[0] for box in level])
    while all(len(record) == 1 for record in group.records):
        if set.intersection(*(set(lasting_classes(box.element)) for box in level)):
            return Group(level)
        inner = [
            [c for c in box.children if c.size > box.size / 50 or c.links or c.images]
            for box in level
        ]
        alone = Counter(each[0].mark for each in inner if len(each) == 1).most_common(1)
        if alone and alone[0][1] > 0.8 * len(inner):
            # A few wrappers may also hold an advert.
            inner = [[c for c in each if len(each) == 1 or c.mark == alone[0][0]] for each in inner]
        if any(len(each) != 1 for each in inner) or any(box.own_text or box.href for box in level):
            break
        level = [each[0] for each in inner]
        if len({box.tag for box in level}) > 1 or level[0].tag in ("a", "td"):
            break
    return group
