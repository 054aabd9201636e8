"""Turn elements of the running page into areas that also hold in the page as it is fetched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from turbohtml import Element

from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.errors import Error, UsageError
from webquery.locate.areas import elements_as_css
from webquery.locate.lists.examples import list_through
from webquery.locate.lists.nearby import like_elements, list_at
from webquery.locate.paths import lineage
from webquery.locate.selector_writer.picked import selectors_for
from webquery.locate.signatures import sign
from webquery.mashup.parts.hits import NOTHING_FOUND, Hits, ResultPage
from webquery.mashup.picker.clicks import input_at, keywords_in, kind_of
from webquery.mashup.wacdl.description import Area, Content, InputType, Search
from webquery.selectors.selector import compile_selector
from webquery.settings.fields import Settings

Change = Literal["wider", "all", "one", "anew"]

_NUMBER = "data-webquery-n"
_SAMPLES = 3


@dataclass(frozen=True, slots=True)
class AreaMatch:
    """What an area matches in the frame: its elements' numbers, samples of them, or a problem."""

    numbers: Sequence[int] = ()
    samples: Sequence[str] = ()
    keywords: Sequence[str] = ()
    """The options or links in it."""
    scripted: bool = False
    """Whether the fetched page lacks it, so that only a browser can read it."""
    note: str | None = None
    problem: str | None = None


class PickedPage:
    """A page in the picker: the frame's DOM, and the same page as it was fetched."""

    def __init__(self, html: str, fetched: Page, search: Search | None, settings: Settings) -> None:
        headers = {"content-type": "text/html; charset=utf-8"}
        self.live = Page(fetched.url, html.encode(errors="replace"), headers)
        self._fetched, self._search, self._settings = fetched, search, settings
        self.keyword = search.keyword if search else ""
        self._numbers: dict[Element, int] = {}
        for element in self.live.tree.select(f"[{_NUMBER}]"):
            if (number := element.attr(_NUMBER) or "").isdecimal():
                self._numbers[element] = int(number[:9])
            del element.attrs[_NUMBER]

    def pick_input(self, number: int) -> tuple[InputType, Area]:
        input_type, element = input_at(self._element(number))
        return input_type, self._area([element], many=False)

    def pick_content(self, number: int, previous: Content | None) -> tuple[Content, bool]:
        """Give the content for a click, and whether it takes the place of the previous one."""
        clicked = self._element(number)
        known = self._found(self.live, previous.area, previous.many) if previous else []
        if previous and clicked in known:
            return previous, True
        if previous and known and (items := list_through(known, clicked)):
            is_same_kind = previous.kind != "dynamic" and known[0] in items
            kind = previous.kind if is_same_kind else kind_of(items[0])
            return Content(self._area(items, many=True), kind, True), True
        return Content(self._area([clicked], many=False), kind_of(clicked)), False

    def change(self, content: Content, change: Change) -> Content:
        elements = self.elements(content)
        if not elements:
            raise UsageError(
                "the list is empty on this page", remedy="try another keyword", code="bad-pick"
            )
        if change == "anew":
            return replace(content, area=self._area(elements, many=content.many))
        if change == "one":
            return Content(self._area(elements[:1], many=False), content.kind)
        if change == "all":
            items = list_at(elements[0]) if content.kind == "text" else like_elements(elements[0])
            return Content(self._area(items, many=True), content.kind, True)
        parents = list(dict.fromkeys(lineage(each)[-2:][0] for each in elements))
        many = content.many and len(parents) > 1
        kind = content.kind if content.kind == "dynamic" else kind_of(parents[0])
        return Content(self._area(parents, many=many), kind, many and kind != "dynamic")

    def elements(self, content: Content) -> list[Element]:
        return self._hits(self.live, content.area, content.many).elements

    def survey(self, area: Area, *, many: bool) -> AreaMatch:
        """Say what an area matches in the frame, and whether the fetched page has the same."""
        try:
            elements, note, doubt = self._hits(self.live, area, many)
        except Error as error:
            return AreaMatch(problem=error.cause)
        if not elements:
            return AreaMatch(problem=": ".join(filter(None, [NOTHING_FOUND, doubt or note])))
        return AreaMatch(
            numbers=[self._numbers[each] for each in elements if each in self._numbers],
            samples=[_sample(each) for each in elements[:_SAMPLES]],
            keywords=keywords_in(elements[0]) if not many else (),
            scripted=not _correspond(elements, self._found(self._fetched, area, many)),
            note=note,
        )

    def _element(self, number: int) -> Element:
        for element, its_number in self._numbers.items():
            if its_number == number and element.closest("body") is not None:
                return element
        raise UsageError(
            "that element cannot be named", remedy="pick the box round it", code="bad-pick"
        )

    def _area(self, elements: list[Element], *, many: bool) -> Area:
        """Prefer a selector that gives the same before and after the page's scripts have run."""
        proposed = dict.fromkeys(selectors_for(elements, self.keyword, many=many))
        fitting = [each for each in proposed if self._select(self.live, each) == elements]
        path, models = fitting[0] if fitting else elements_as_css(elements), elements
        for each in fitting:
            if _correspond(elements, fetched := self._select(self._fetched, each)):
                path, models = each, fetched
                break
        if path.startswith("//"):
            # Where its label is absent, the most similar cell belongs to another label.
            return Area(path)
        # A list's first item is picked for its place, and what answers a keyword varies with it.
        is_item = models[0].closest("li:first-child, article:first-of-type") is not None
        return Area(path, sign(models[0], path, words=not (many or is_item or self.keyword)))

    def _select(self, page: Page, selector: str) -> list[Element]:
        items = compile_selector(selector, settings=self._settings).select(page)
        return [item for item in items if isinstance(item, Element)]

    def _hits(self, page: Page, area: Area, many: bool) -> Hits:
        return ResultPage(page, self._search, self._settings).hits(Content(area, many=many))

    def _found(self, page: Page, area: Area, many: bool) -> list[Element]:
        try:
            return self._hits(page, area, many).elements
        except Error:
            return []


def _correspond(live: Sequence[Element], fetched: Sequence[Element]) -> bool:
    return len(live) == len(fetched) and all(
        one.tag == other.tag
        and (one.text == other.text or visible_text(one) == visible_text(other))
        for one, other in zip(live[:20], fetched, strict=False)
    )


def _sample(element: Element) -> str:
    named = element.select_one("img") or element
    names = (named.attr(name) for name in ("alt", "aria-label", "placeholder", "src", "name"))
    return (visible_text(element) or next(filter(None, names), f"<{element.tag}>"))[:160]
