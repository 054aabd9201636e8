"""Weighs the evidence that a group of boxes is what a page was made to list."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from turbohtml import Document, Text

from webquery.documents.visible.styles import styles_of
from webquery.locate.lists.groups import Group, side_region
from webquery.locate.lists.outline import EMPHASIS, HEADINGS, OutlineBox

_CONTROLS = "label, select, textarea, input:not([type=hidden], [type=checkbox], [type=submit])"
_FEW_WORDS = 60
_SAMPLED = 16
_LONGEST_RECORD = 300
_BY_FIELD_COUNT = (0.05, 0.4, 0.75, 1.0, 1.15, 1.25, 1.3)
_BY_RECORD_COUNT = {1: 0.3, 2: 0.35, 3: 0.6, 4: 0.8}


@dataclass(frozen=True, slots=True)
class Evidence:
    """What is known of a listing beside its first page."""

    second_page: Document | None = None
    counts: frozenset[int] = frozenset()
    """How many records the page says that it shows."""
    total: int | None = None
    """How many the whole listing is said to have."""


@dataclass(frozen=True, slots=True)
class Traits:
    """What a group's records hold."""

    fields: float
    """How many texts and images most records have, with values that vary."""
    linked: float
    """The share of records that have a link of their own."""
    distinct: float
    has_headings: bool
    is_form: bool
    """Whether they are the fields of a form, or a row of filters."""


@dataclass
class Scorer:
    """Scores the groups of one page."""

    boxes: Sequence[OutlineBox]
    evidence: Evidence
    _traits: dict[Group, Traits] = field(default_factory=dict)
    _repeated: dict[str, set[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._pagers = [box for box in self.boxes if box.region == "pager" and box.links][:20]

    def weight(self, group: Group) -> float:
        """Give a quick estimate: its text, of which a long record's counts less, by its place."""
        mass = sum(
            min(size + 15 * bool(member.images), _LONGEST_RECORD) ** 0.8
            for size, member in zip(group.sizes, group.members, strict=True)
        )
        return float(mass * self._place(group) * _BY_RECORD_COUNT.get(len(group.members), 1))

    def score(self, group: Group) -> float:
        traits = self.traits(group)
        return (
            self.weight(group)
            * _BY_FIELD_COUNT[min(round(traits.fields), len(_BY_FIELD_COUNT) - 1)]
            * (0.5 + 0.5 * traits.linked)
            * traits.distinct
            * (1.25 if traits.has_headings else 1)
            * (2 if _has_header(group) else 1)
            * (0.1 if traits.is_form else 1)
            * (0.2 if is_prose(group, traits) else 1)
            * _evenness(group)
            * (1 + self._share_beside_pager(group))
            * (1 - 0.95 * self.share_repeated(group))
            * self._by_stated_count(len(group.members))
        )

    def is_content(self, group: Group) -> bool:
        """Tell records from a menu, a form, the paragraphs of a text or a few stray links."""
        traits = self.traits(group)
        if self.share_repeated(group) > 0.9 or is_prose(group, traits) or traits.is_form:
            return False
        if _is_unseen(group) and traits.linked < 0.5 and not _has_header(group):
            return False
        if all(member.element.closest("thead, th + th, th:has(+ th)") for member in group.members):
            return False
        if side := self._side(group):
            is_long = (
                len(group.members) > 4 and traits.fields >= 2 and side.tag not in ("nav", "footer")
            )
            is_much = is_long and sum(group.sizes) > 0.3 * self.boxes[0].size
            is_full = traits.fields >= 3 and side.region in ("aside", "widget")
            return is_much or (is_full and not _are_menus(group))
        if len(group.members) == 1:
            return traits.fields >= 2 and (traits.linked > 0 or _has_header(group))
        return traits.distinct > 0.5 and (
            len(group.members) > 2 or traits.fields > 1.5 or traits.linked > 0
        )

    def _side(self, group: Group) -> OutlineBox | None:
        member = group.members[len(group.members) // 2]
        # The items of a restaurant's menu may well have that word in their class.
        is_own = member.region == "furniture" and len(group.members) < 5
        return member if is_own else side_region(member)

    def is_paged(self, group: Group) -> bool:
        """Tell whether a stated count, a pager or the second page marks it as the listing."""
        if len(group.members) in self.evidence.counts or self._share_beside_pager(group) > 0.5:
            return True
        return self.evidence.second_page is not None and self.share_repeated(group) < 0.2

    def is_slight(self, group: Group) -> bool:
        if self.is_paged(group):
            return False
        size, traits = sum(group.sizes), self.traits(group)
        if self._side(group) is not None or _is_unseen(group):
            return True
        if traits.fields < 1.5 and len(group.members) < 9 and _are_menus(group):
            return True
        if size < _FEW_WORDS and traits.fields < 1.5:
            is_row_of_links = group.members[0].tag in ("a", "td", "span")
            return is_row_of_links or traits.linked < 0.8 or size < 0.4 * self._content_size
        return size < 0.25 * self._content_size

    def is_rich(self, group: Group) -> bool:
        """Tell records that have a header row, or a link and several fields each."""
        traits = self.traits(group)
        is_full = traits.fields >= 2.5 or (traits.fields >= 1.8 and traits.has_headings)
        if self._side(group) is not None or _is_unseen(group):
            return False
        return _has_header(group) or (traits.linked > 0.7 and is_full)

    @cached_property
    def _content_size(self) -> int:
        """The length of the page's text, but for its menus and sidebars."""
        size, end = self.boxes[0].size, 0
        for box in self.boxes:
            if box.start >= end and (box.is_hidden or box.is_side):
                size, end = size - (0 if box.is_hidden else box.size), box.end
        return size

    def traits(self, group: Group) -> Traits:
        if group not in self._traits:
            self._traits[group] = self._measure(_sample(_without_mirror(group)))
        return self._traits[group]

    def share_repeated(self, group: Group) -> float:
        """Give the share of the members that the second page has too, as it has its furniture."""
        tree, tag = self.evidence.second_page, group.members[0].tag
        if tree is None:
            return 0
        if tag not in self._repeated:
            self._repeated[tag] = {each.text[:400] for each in tree.iter_elements(tag)}
        sample = [record[0] for record in _sample(group.records) if record[0].size]
        same = sum(box.element.text[:400] in self._repeated[tag] for box in sample)
        return same / len(sample) if sample else 0

    def _place(self, group: Group) -> float:
        member = group.members[len(group.members) // 2]
        around = [member, *member.ancestors()]
        factor = 0.1 if any(box.is_hidden for box in around) else 1
        if side := self._side(group):
            return factor * (0.25 if side.region in ("aside", "widget") else 0.08)
        if member.region in ("furniture", "pager"):
            factor *= 0.3
        return factor * (1.3 if any(box.region == "main" for box in around[1:]) else 1)

    def _measure(self, sample: list[list[OutlineBox]]) -> Traits:
        values: dict[tuple[str, int], list[str]] = {}
        links: list[set[str]] = []
        contents, headed = set(), 0
        for record in sample:
            inside = [box for part in record for box in self.boxes[part.start : part.end][:150]]
            seen: Counter[str] = Counter()
            for box in inside:
                value = box.own_text or (box.tag == "img" and str(box.element.attrs))
                if value and not box.is_hidden and not _is_in_running_text(box):
                    mark = "" if box is record[0] else box.mark
                    seen[mark] += 1
                    if seen[mark] <= 2 or box.tag == "td":
                        values.setdefault((mark, seen[mark]), []).append(value)
            links.append({box.href for box in inside if box.href and box.href[0] != "#"})
            contents.add((*(box.own_text for box in inside), *links[-1]))
            headed += any(box.tag in HEADINGS for box in inside)
        uses = Counter(link for own in links for link in own)
        count = len(sample)
        linked = sum(any(uses[link] == 1 for link in own) for own in links) / count
        with_controls = sum(
            record[0].element.select_one(_CONTROLS) is not None for record in sample
        )
        is_in_form = sample[0][0].element.closest("fieldset") is not None
        # A form's switches may be links.
        are_switches = is_in_form and all(sum(b.size for b in record) < 40 for record in sample)
        return Traits(
            sum(
                len(v) / count
                for v in values.values()
                if len(v) > count / 2 and len(set(v)) > (count > 1)
            ),
            linked,
            len(contents) / count,
            headed > 0.7 * count,
            (is_in_form or with_controls > count / 2)
            and (linked < 0.5 or are_switches)
            and not _has_header(Group(sample[0])),
        )

    def _share_beside_pager(self, group: Group) -> float:
        """Give its share of the text in the smallest box that holds both it and a pager."""
        first, last = group.members[0], group.members[-1]
        pagers = [p for p in self._pagers if not first.start <= p.start < last.end]
        for above in last.ancestors():
            if above.holds(first) and any(map(above.holds, pagers)):
                return min(1, sum(group.sizes) / max(above.size, 1))
        return 0

    def _by_stated_count(self, count: int) -> float:
        if count in self.evidence.counts:
            return 4
        total = self.evidence.total
        return 0.5 if total is not None and count > 1.2 * total + 2 else 1


def is_prose(group: Group, traits: Traits) -> bool:
    """Tell the paragraphs or sections of a text from records."""
    first = group.members[0]
    if first.tag == "p":
        # A record begins with its title, and not in the middle of a sentence.
        begun = sum(_begins_with_words(box) for box in group.members)
        return traits.linked < 0.8 or traits.fields < 2 or begun > 0.5 * len(group.members)
    if first.tag not in HEADINGS:
        return False
    # An `edit` beside each heading is no record's link.
    labels = {link.text for box in group.members[:5] for link in box.element.select("a")}
    return traits.linked < 0.8 or len(labels) == 1 < len(group.members)


def _are_menus(group: Group) -> bool:
    """Tell boxes that are each a list of links, as those of a sidebar are."""
    return sum(box.links for box in group.members) > 4 * len(group.members)


def _is_unseen(group: Group) -> bool:
    """Tell whether all of it is hidden, also by a class, as the data for scripts is."""
    styles = styles_of(group.members[0].element)
    return all(
        any(
            box.is_hidden or styles.look(box.element) == "hidden" for box in (one, *one.ancestors())
        )
        for one in (group.members[0], group.members[-1])
    )


def _begins_with_words(box: OutlineBox) -> bool:
    first = next(iter(box.element.children), None)
    return isinstance(first, Text) and any(map(str.isalpha, first.data))


def _has_header(group: Group) -> bool:
    """Tell the rows of a table that names its columns, whose short figures are data too."""
    first = group.members[0]
    table = first.element.closest("table") if first.tag == "tr" else None
    return (
        table is not None
        and table.select_one(":scope > thead, :scope > * > tr > th + th") is not None
    )


def _is_in_running_text(box: OutlineBox) -> bool:
    is_plain = not box.classes and (box.tag in EMPHASIS or box.tag == "a")
    if not is_plain or box.parent is None or len(box.parent.own_text) <= 40:
        return False
    before = box.element.previous_sibling
    return before is not None and (box is not box.parent.children[0] or bool(before.text.strip()))


def _evenness(group: Group) -> float:
    """Give less than 1 where one member has most of the text, as in the columns of a layout."""
    share = max(group.sizes) / max(sum(group.sizes), 1)
    return 1 if share < 0.6 or len(group.sizes) == 1 else max(0.1, (1 - share) / 0.4)


def _without_mirror(group: Group) -> list[list[OutlineBox]]:
    """Of two long parts take the first, since both may list the same, by title and by text."""
    first = [each for each in group.records if each[0].parent is group.members[0].parent]
    is_halved = len({member.parent for member in group.members}) == 2
    return first if is_halved and len(first) >= 8 else group.records


def _sample(records: list[list[OutlineBox]]) -> list[list[OutlineBox]]:
    return records[:: -(-len(records) // _SAMPLED)]
