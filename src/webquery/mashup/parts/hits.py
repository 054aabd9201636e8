"""Find an area in the page for a keyword, or find that the keyword has no hits.

Such a page lacks the list of results, and often has another in its place or of the same markup.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from turbohtml import Element

from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.errors import Error, SourceError
from webquery.locate.areas import Located, locate
from webquery.locate.matches import locate_all
from webquery.locate.other_lists import names_a_promotion, promoted, record_of, stands_as_signed
from webquery.locate.paths import PathStep, common_ancestor, follow, is_path, lineage
from webquery.locate.signatures import read_signature
from webquery.mashup.wacdl.description import Area, Content, Search
from webquery.records.signs.empty import says_empty, says_no_results
from webquery.records.signs.folding import folded
from webquery.settings.fields import Settings

NOTHING_FOUND = "Nothing found"

_DRAWN = "img, svg, canvas, video, audio, iframe, object, embed, input, select, button, [style]"
_FRAME = "nav, aside, body > header, body > footer"
_NO_NOTICE = (
    f"{_FRAME}, script, style, template, [hidden], a, button, label, select, [role=menu], "
    "[role=listbox], .menu, [class*=dropdown i]"
)
_NOTICE_DEPTH = 3
_LAST_STEP = re.compile(r"[\s>]+[^\s>]+$|/+[^/]+$")
_LONGEST_NOTICE = 240
_ITEMS_READ = 200


class Hits(NamedTuple):
    """The elements of an area. If there are none, `note` or `doubt` may say how that is known."""

    elements: list[Element]
    note: str | None = None
    doubt: str | None = None
    """Why the lack of elements may not be the site's word."""


class ResultPage:
    """The page that a target gave. `search` is None where it takes no keyword."""

    def __init__(self, page: Page, search: Search | None, settings: Settings) -> None:
        self._page, self._search, self._settings = page, search, settings
        self._typed = search.keyword if search and search.is_typed else None

    def hits(self, content: Content) -> Hits:
        """Raise SourceError if the area is lost, and a lack of hits does not explain that."""
        area = content.area
        try:
            elements, note, is_similar = self._locate(content)
        except SourceError as error:
            if not (self._search or content.many):
                raise
            if self._denies or self._has_empty_holder(area):
                return self._none()
            if self._typed and content.many:
                return self._doubtful(error.cause)
            raise
        if self._are_no_results(elements, content):
            return self._none()
        if self._denies and is_similar and not self._mention(elements):
            return self._none() if self._search or content.many else Hits(elements, note)
        if not (self._typed and (content.many or _is_of_a_list(elements[0]))):
            return Hits(elements, note)
        return self._without_other_lists(Located(elements, note, is_similar), area)

    def _locate(self, content: Content) -> Located:
        path, signature = content.area.path, content.area.signature
        if content.kind == "dynamic":
            return locate_all(self._page, path, signature, self._settings)
        return locate(
            self._page, path, many=content.many, signature=signature, settings=self._settings
        )

    def _are_no_results(self, elements: list[Element], content: Content) -> bool:
        """Tell an empty list, or one whose only item is the notice that it is empty."""
        if not elements:
            return True
        if self._search and all(map(_is_blank, elements)):
            # In a live part, CSS alone may draw on an element that holds nothing.
            is_bare = all(
                each.select_one(":not(ul, ol, table, tbody)") is None for each in elements
            )
            may_lack_hits = content.kind == "dynamic" and bool(self._typed) and is_bare
            return content.many or may_lack_hits or self._denies
        is_alone = content.many and len(elements) == 1
        return is_alone and self._denies and _is_notice(elements[0])

    def _without_other_lists(self, located: Located, area: Area) -> Hits:
        elements, note, is_similar = located
        steps = self._signed(area)
        first = elements[0]
        is_as_picked = (
            bool(steps) and not is_similar and stands_as_signed(first, steps, captions=True)
        )
        others = {} if names_a_promotion(area.path) else promoted(elements, self._typed or "")
        if is_as_picked and (first in others or first.closest(_FRAME) is not None):
            return Hits(elements, note)  # Such a list was picked on purpose.
        own = [each for each in elements if each not in others]
        if others and own:
            left_out = f"left out {len(others)} items under {next(iter(others.values()))!r}"
            return Hits(own, "; ".join(filter(None, [note, left_out])))
        if self._mention(elements):
            return Hits(elements, note)
        has_moved = bool(steps) and not stands_as_signed(first, steps, captions=False)
        is_another = bool(others) or is_similar or has_moved
        if self._denies and (is_another or self._follows_denial(first)):
            return self._none(f"left out another list, which {area.path} also matches")
        if not is_another:
            return Hits(elements, note)
        if self._has_empty_holder(area):
            return self._none()
        under = f"under {others[first]!r}" if others else "elsewhere in the page"
        return self._doubtful(f"{area.path} leads only to a list {under}, without the keyword")

    def _none(self, *notes: str) -> Hits:
        said = [f"the site says: {visible_text(self._denial)}"] if self._denial is not None else []
        return Hits([], "; ".join([*(each.rstrip(".") for each in said), *notes]) or None)

    def _doubtful(self, cause: str) -> Hits:
        return Hits([], doubt=f"the site does not say that it has no results, and {cause}")

    def _mention(self, elements: Sequence[Element]) -> bool:
        """Tell whether some item has all the words of the keyword, and so is a hit."""
        words = re.findall(r"\w+", folded(self._search.keyword if self._search else ""))
        texts = (
            record.text
            for record in map(record_of, elements[:_ITEMS_READ])
            if not (self._denial is not None and record in lineage(self._denial))
        )
        return bool(words) and any(all(w in text for w in words) for text in map(folded, texts))

    @property
    def _denies(self) -> bool:
        return self._denial is not None

    @cached_property
    def _denial(self) -> Element | None:
        """The innermost element of the page's first notice that it has no results."""
        if self._page.model != "html" or not says_empty(self._page):
            return None
        blocks = self._page.tree.select(f"body *:not({_NO_NOTICE}, :is({_NO_NOTICE}) *)")
        notices = [each for each in blocks if _is_notice(each)]
        for notice in notices:
            # A box that only holds a menu's "No project" says nothing itself.
            words = (visible_text(each) for each in notice.select(_NO_NOTICE))
            is_inner = not any(notice in other.ancestors for other in notices)
            if is_inner and not any(map(says_no_results, words)):
                return notice
        return None

    def _follows_denial(self, element: Element) -> bool:
        """A notice further down, or deep in another box, is about something else."""
        if self._denial is None or self._denial in element.iter_elements():
            return False
        around = common_ancestor([self._denial, element])
        if around not in lineage(self._denial)[-1 - _NOTICE_DEPTH :]:
            return False
        return next(e for e in around.iter_elements() if e in (element, self._denial)) != element

    def _has_empty_holder(self, area: Area) -> bool:
        """Tell whether the box that should hold the area is there, with nothing in it."""
        return any(map(_is_blank, self._holders(area)))

    def _holders(self, area: Area) -> Iterator[Element]:
        steps = self._signed(area)
        for depth in range(len(steps) - 1, 1, -1):
            holder = follow(self._page.tree, steps[:depth])
            if holder is not None and (steps[depth - 1].id or holder.matches("ul, ol, tbody")):
                yield holder
        path = area.path.strip().rstrip("/")
        while (shorter := _LAST_STEP.sub("", path)) not in (path, ""):
            path = shorter
            with suppress(Error):  # What is left may be no selector, or have no match.
                found = locate_all(self._page, path + "/" * is_path(path), None, self._settings)
                yield from () if found.is_similar or len(found.elements) > 1 else found.elements

    def _signed(self, area: Area) -> list[PathStep]:
        steps = area.signature and read_signature(area.signature, area.path, self._settings)
        return steps or []


def _is_blank(element: Element) -> bool:
    is_drawn = element.matches(_DRAWN) or element.select_one(_DRAWN) is not None
    return not is_drawn and not visible_text(element)


def _is_notice(element: Element) -> bool:
    if len(element.text) > 10 * _LONGEST_NOTICE:  # Most of it may be white space.
        return False
    text = visible_text(element)
    return len(text) <= _LONGEST_NOTICE and says_no_results(text)


def _is_of_a_list(element: Element) -> bool:
    return element.closest("li, ul, ol") is not None or element.select_one("li") is not None
