"""A field that may become a column, with its values, and the rules for leaving one out."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from turbohtml import Element, Text

from webquery.locate.class_names import lasting_classes, lasting_stems, words_of
from webquery.locate.fields import FoundField
from webquery.records.sources.html_grid import cell_text

_ACTIONS = "button, [role=button], .btn, .button"


@dataclass(eq=False)
class ColumnCandidate:
    """A field with its value in each sampled record. `role` is `title`, `url` or the like."""

    field: FoundField
    count: int
    role: str | None = None

    @cached_property
    def values(self) -> list[str | None]:
        places = self.field.places
        return [self._read(places.get(at, ())) or None for at in range(self.count)]

    @cached_property
    def texts(self) -> list[str]:
        return list(filter(None, self.values))

    @property
    def share(self) -> float:
        return len(self.texts) / self.count

    @property
    def variety(self) -> float:
        return len(set(self.texts)) / max(1, len(self.texts))

    @property
    def length(self) -> float:
        return sum(map(len, self.texts)) / max(1, len(self.texts))

    @cached_property
    def around(self) -> list[Element]:
        """Its element in one record, and then that one's ancestors below the record."""
        at, found = next(iter(self.field.places.items()))
        scope, chain = self.field.scopes[at], [found[0]]
        while chain[-1] != scope and isinstance(parent := chain[-1].parent, Element):
            chain.append(parent)
        return chain if self.field.sibling else chain[:-1] or chain

    def words(self, levels: int) -> set[str]:
        """Give the words that the markup says of it and its nearest ancestors."""
        return {
            word for each in self.around[:levels] for n in names_of(each) for word in words_of(n)
        }

    def links_to(self, folders: Set[str]) -> bool:
        """Tell whether it is a link into one of these folders, as `/tag/sea` is into `tag`."""
        links = [found[0].closest("a[href]") for found in self.field.places.values()]
        paths = ((link and link.attr("href")) or "" for link in links)
        return all(not folders.isdisjoint(path.split("/")[:-1]) for path in paths)

    def is_informative(self) -> bool:
        """Tell whether it is neither rare nor constant. A badge informs by being there or not."""
        if not self.texts or (len(self.texts) < max(2, self.count / 12) and self.count > 8):
            return False
        if len(set(self.texts)) > 1:
            return True
        if self.field.kind != "text" or any(each.matches(_ACTIONS) for each in self.around):
            return self.count == 1 and self.field.kind != "text"
        if self.count == 2 and self.share == 1:
            # One label on links to different pages is that of an action.
            return len({found[0].attr("href") for found in self.field.places.values()}) == 1
        return self.count < 3 or (self.share < 0.8 and self.around[0].tag != "a")

    def _read(self, elements: Sequence[Element]) -> str:
        part = self.field.part
        if part == "::text" and self.role:
            return " ".join(own_texts(each)[0] for each in elements)
        if part.startswith("::attr("):
            return " ".join((each.attr(part[7:-1]) or "").strip() for each in elements)
        return " ".join(
            cell_text(each) or each.attr("content") or each.attr("datetime") or ""
            for each in elements
        ).strip()


def names_of(element: Element) -> list[str]:
    """Give what the markup calls an element: its microdata, test id and classes."""
    stated = (element.attr(name) or "" for name in ("itemprop", "data-testid"))
    stems = (stem.rstrip("_-").removesuffix("-sc") for stem in lasting_stems(element))
    return [*filter(None, stated), *lasting_classes(element), *stems]


def own_texts(element: Element) -> list[str]:
    texts = (" ".join(node.data.split()) for node in element.children if type(node) is Text)
    return list(filter(None, texts))


def without_doubles(candidates: list[ColumnCandidate]) -> list[ColumnCandidate]:
    """Leave out each field that another repeats. One with a role stays, and else the fuller."""
    kept: list[ColumnCandidate] = []
    for each in sorted(candidates, key=lambda each: (each.role is None, -each.share)):
        if each.role in ("title", "url") or not any(_repeats(each, other) for other in kept):
            kept.append(each)
    return [each for each in candidates if each in kept and not _only_joins(each, kept)]


def _only_joins(one: ColumnCandidate, others: list[ColumnCandidate]) -> bool:
    """Tell a line that has nothing but other fields and fixed words, as `by Ann on 4 May` has."""
    if one.role or one.field.kind != "text" or one.count < 3 or one.field.first.find() is None:
        return False
    parts = [
        each
        for each in others
        if each is not one and each.field.kind == "text" and one.field.first in each.around[1:]
    ]
    rests = set()
    for at, text in enumerate(one.values):
        for part in parts:
            text = text and text.replace(part.values[at] or "", "", 1)
        rests.add(text)
    return bool(parts) and len(rests - {None}) == 1


def _repeats(one: ColumnCandidate, other: ColumnCandidate) -> bool:
    pairs = [(a, b) for a, b in zip(one.values, other.values, strict=True) if a]
    if sum(a == b for a, b in pairs) >= 0.9 * len(pairs):
        # Two counts may agree by chance, where both are nearly always 0.
        return one.length > 3 or one.values == other.values
    if other.role == "date" and not one.role:
        return all(b and a in b for a, b in pairs)
    if other.role != "title" or one.field.kind != "text" or one.role or one.variety < 0.9:
        return False
    # A title's own words, cut short or with a caption, add nothing.
    return all(
        b and (a.rstrip(".… ") in b or b in a) and 0.5 < len(a) / len(b) < 1.5 for a, b in pairs
    )
