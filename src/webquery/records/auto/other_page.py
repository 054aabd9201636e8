"""What another page of a site shows of a listing's lists: its furniture, and its template."""

from collections.abc import Sequence

from turbohtml import Element

from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.locate.class_names import lasting_classes
from webquery.locate.lists.main import FoundList
from webquery.locate.paths import lineage
from webquery.records.auto.ranking import doubt_of, is_weak, ranked_lists
from webquery.records.signs.empty import denials

_SAMPLED = 50


class OtherPage:
    """The page above a listing, or its search with no words."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._lists = ranked_lists([page])
        self.is_listing = bool(self._lists) and self._lists[0].is_content
        is_sure = not is_weak(self._lists) and doubt_of(self._lists) is None
        self.main = self._lists[0] if is_sure else None

    def has_as_furniture(self, found: FoundList) -> bool:
        """Tell whether it has this very list in the same place, beside a main one of its own."""
        own = found.elements[:_SAMPLED]
        if not self.is_listing:
            return False
        if any(_place(each) == _place(own[0]) for each in self._lists[0].elements[:2]):
            return False
        return has_the_same(self.page, own)

    def denies_alike(self, page: Page) -> bool:
        """Tell whether a page's "No ..." stands here too, beside a full list of records."""
        return self.main is not None and bool(own := denials(page)) and own <= denials(self.page)

    def in_place_of_main(self, page: Page) -> list[Element]:
        """Give the elements that stand in a page where this one has its records."""
        return [] if self.main is None else _in_place_of(self.main.elements[-1], page)


def has_the_same(page: Page, records: Sequence[Element]) -> bool:
    """Tell whether a page has another's records in their place, word for word."""
    first = _place(records[0])
    texts = {visible_text(each) for each in records if _place(each) == first}
    return texts <= set(map(visible_text, _in_place_of(records[0], page)))


def _in_place_of(element: Element, page: Page) -> list[Element]:
    place = _place(element)
    return [each for each in page.tree.iter_elements(element.tag) if _place(each) == place]


def _place(element: Element) -> list[tuple[str, ...]]:
    """Give its path below the body, whose own classes name the kind of page."""
    return [(each.tag, *lasting_classes(each)[:1]) for each in lineage(element)[2:]]
