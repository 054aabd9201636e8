"""Settles which boxes are a list's records: it drops the fillers, and adds the odd records."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from statistics import median

from webquery.locate.class_names import class_kind
from webquery.locate.lists.fillers import is_advert, is_filler
from webquery.locate.lists.groups import Group, side_region, similarity
from webquery.locate.lists.links import KeyLink, key_link, url_form
from webquery.locate.lists.outline import HEADINGS, OutlineBox
from webquery.locate.lists.scoring import Scorer

_LEADING = re.compile(r"feature|hero|\blead|latest|newest|highlight|spotlight|sticky|pinned")


def settled(group: Group, boxes: Sequence[OutlineBox]) -> Group:
    key = key_link(group.members, boxes)
    stubs = _stubs(group)
    members = [m for m in group.members if not is_filler(boxes[m.start : m.end], group, key)]
    members = [m for m in members if m not in stubs]
    search = _Search(
        Group(members) if len(members) >= 0.6 * len(group.members) else group, key, boxes
    )
    search.take(group.members)
    members = [*search.group.members, *search.odd_records(is_whole=group.whole is None)]
    members = sorted({*members, *search.replies()}, key=lambda box: box.start)
    kept = [member for member in members if not is_advert(boxes[member.start : member.end])]
    return Group(kept if len(kept) > len(members) / 2 else members, group.whole)


def with_leading(group: Group, scorer: Scorer) -> Group:
    """Add a featured record from outside the list's own part, unless every page shows it."""
    search = _Search(group, key_link(group.members, scorer.boxes), scorer.boxes)
    leading = [box for box in search.leading() if not scorer.share_repeated(Group([box]))]
    return Group([*leading, *group.members], group.whole) if leading else group


def _stubs(group: Group) -> list[OutlineBox]:
    """Give a first member that is only a head, where each other record goes on in siblings."""
    first, *others = group.records
    is_stub = len(first) == 1 and len(others) > 2 and all(len(each) > 1 for each in others)
    is_lesser = group.sizes[0] < min(group.sizes[1:], default=0) / 2
    return first if is_stub and is_lesser and first[0].tag != "dt" else []


class _Search:
    """Looks for the records that a group lacks."""

    def __init__(self, group: Group, key: KeyLink | None, boxes: Sequence[OutlineBox]) -> None:
        self.group = group
        self._key = key
        self._boxes = boxes
        self._first = first = group.members[0]
        self._parents = {member.parent for member in group.members}
        self._classes = set(first.classes).intersection(*(each.classes for each in group.members))
        self._size = median(group.sizes)
        self._taken = bytearray(len(boxes))
        self.take([part for record in group.records for part in record])
        self._known = {box.href for box in boxes if self._taken[box.start]}
        around = [above for above in first.ancestors() if above.holds(group.members[-1])]
        size = 2 * sum(group.sizes)
        self._near = [around[0], *(above for above in around if above.size < size)][-1]
        """The largest box round the list that holds little else."""

    def take(self, boxes: Sequence[OutlineBox]) -> None:
        for box in boxes:
            self._taken[box.start : box.end] = b"\1" * (box.end - box.start)

    def odd_records(self, *, is_whole: bool) -> Iterator[OutlineBox]:
        """Yield records of another look or in another place, such as a featured first one."""
        featured = []
        for box in self._boxes[self._near.start + 1 : self._near.end]:
            if not self._is_free(box):
                continue
            is_sibling = box.parent in self._parents
            is_like = self._is_peer(box) if is_sibling else is_whole and self._is_copy(box)
            is_record = is_like or ((is_sibling or is_whole) and self._is_featured(box))
            if (
                is_record
                and self._is_in_view(box)
                and not is_filler(self._inside(box), Group([box]), None)
            ):
                self.take([box])
                if is_like:
                    yield box
                else:
                    featured.append(box)
        # More than a few are a list of their own.
        yield from featured if len(featured) <= min(3, len(self.group.members) / 2) else ()

    def leading(self) -> list[OutlineBox]:
        """Give the first record, where it is set apart above the list and marked as featured."""
        found = []
        for box in self._boxes[1 : self._first.start]:
            if box.is_hidden or self._taken.find(1, box.start, box.end) >= 0:
                continue
            if not _is_marked_leading(box):
                continue
            if (side := side_region(box)) and not _is_marked_leading(side):
                continue
            # It has the fields that the others have, which a teaser does not.
            named = {mark for mark in self.group.core if "." in mark}
            if len(named & box.shape) >= max(2, len(named) / 2) and self._is_featured(box, "h1"):
                while len(box.children) == 1 and not box.own_text:
                    box = box.children[0]
                self.take([box])
                found.append(box)
        return found if len(found) == 1 else []

    def replies(self) -> Iterator[OutlineBox]:
        """Yield the records above and below the members, where a list is a tree of threads."""
        first, key = self._first, self._key
        if key is None or not (first.tag == "li" or self._classes):
            return
        branches = takewhile(lambda above: above.tag in ("li", "ul", "ol"), first.ancestors())
        tops = [above for above in branches if above.tag == first.tag]
        tops += [above for above in first.ancestors() if self._is_node(above, key)]
        holders = self._parents | {top.parent for top in tops}
        for holder in filter(None, holders):
            for box in self._boxes[holder.start + 1 : holder.end]:
                is_nested = box.parent not in self._parents and box.tag == first.tag
                if is_nested and self._is_node(box, key) and (tops or self._taken[box.start]):
                    yield box

    def _is_free(self, box: OutlineBox) -> bool:
        if not box.size or box.is_hidden or box.region not in (None, "main") or box.tag in HEADINGS:
            return False
        return self._taken.find(1, box.start, box.end) < 0

    def _is_node(self, box: OutlineBox, key: KeyLink) -> bool:
        """Tell a box of the members' kind that begins with a link of its own, as they do."""
        if box.tag != self._first.tag or not self._classes.issubset(box.classes):
            return False
        own = []
        for each in self._boxes[box.start + 1 : box.end]:
            if each.tag == box.tag and self._classes.issubset(each.classes):
                break
            own.append(each)
        marks = frozenset(each.mark for each in own)
        usual = self.group.core - {self._first.mark, "li>ul", "li>ol", "ul>li", "ol>li"}
        is_alike = len(marks & usual) > 0.6 * len(usual)
        return is_alike and any(url_form(target) == key.form for target in key.targets(own))

    def _is_peer(self, box: OutlineBox) -> bool:
        """Tell a sibling that is a record of another kind, as in a stream of mixed events."""
        if box.tag != self._first.tag:
            return False
        likeness = similarity(self.group.core, box.shape)
        if self._key and len(new := self._new(self._key.targets(self._inside(box)))) == 1:
            is_alike = likeness > 0.4 and not self._classes.isdisjoint(box.classes)
            if is_alike or url_form(new[0]) == self._key.form:
                return True
        is_named = any(class_kind(name) == "naming" for name in self._classes if name)
        is_item = (is_named or box.tag in ("li", "dt", "article")) and self._classes <= {
            *box.classes
        }
        links = self._new([each.href for each in self._inside(box) if each.href])
        is_linked = any(not link.startswith("?") for link in links)
        return is_item and is_linked and likeness > 0.15 and 0.5 < box.size / max(self._size, 1) < 5

    def _is_copy(self, box: OutlineBox) -> bool:
        """Tell a record of the members' own template in another part of the page."""
        if box.tag != self._first.tag or self._classes.isdisjoint(box.classes):
            return False
        if sum("." in mark for mark in self.group.core) <= 2:
            return False
        is_new = self._key is None or self._new(self._key.targets(self._inside(box)))
        return bool(is_new) and similarity(self.group.core, box.shape) > 0.7

    def _is_featured(self, box: OutlineBox, highest: str = "h2") -> bool:
        """Tell a box with one heading, which links to a new page of the records' kind."""
        is_sibling = box.parent in self._parents
        if self._key is None or box.size < self._size / 2:
            return False
        if box.start > self._first.start and not (is_sibling and box.tag == self._first.tag):
            return False
        inside = self._inside(box)
        headings = [each for each in inside if each.tag in HEADINGS]
        if len(headings) != 1 or (headings[0].tag < highest and not is_sibling):
            return False
        heading = headings[0]
        links = [b.href for b in inside if b.href and (heading.holds(b) or b.holds(heading))]
        is_more = box.size > heading.size or box.images > 0
        is_linked = len(self._new(links)) == 1 and url_form(links[0]) == self._key.form
        return is_more and is_linked and box.links <= 3 * self._first.links + 2

    def _is_in_view(self, box: OutlineBox) -> bool:
        is_shown = not any(above.is_hidden for above in box.ancestors())
        return is_shown and side_region(box) is side_region(self._first)

    def _inside(self, box: OutlineBox) -> Sequence[OutlineBox]:
        return self._boxes[box.start : box.end]

    def _new(self, links: list[str]) -> list[str]:
        return [link for link in links if link not in self._known]


def _is_marked_leading(box: OutlineBox) -> bool:
    names = f"{box.element.attr('class') or ''} {box.element.attr('id') or ''}"
    return _LEADING.search(names.lower()) is not None
