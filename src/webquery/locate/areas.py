"""Find the elements that an area names: by the paper's path, by UQL or by XPath."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from turbohtml import Element

from webquery.documents.page import Page
from webquery.errors import QueryError, SourceError
from webquery.locate.lists.nearby import items_in, like_elements, list_at
from webquery.locate.paths import (
    PathStep,
    follow,
    is_path,
    lineage,
    parse_path,
    path_as_css,
    path_of,
    spell_path,
)
from webquery.locate.signatures import has_words, read_signature, was_a_neighbour, with_wrappers
from webquery.locate.similarity import Candidate, rank
from webquery.selectors.selector import compile_selector
from webquery.settings.fields import Settings

_MARGIN = 1.0
"""How much more the second-best candidate must cost for the best to be trusted."""
_COUNTS_SIBLINGS = re.compile(r":(?:nth|first|last)-|\[\s*\d")
_REMEDY = "pick the area again with `webquery mashup FILE --edit`"


class Located(NamedTuple):
    """The elements that an area stands for in a page."""

    elements: list[Element]
    note: str | None = None
    """Says how they were chosen, where the area did not match just these elements."""
    is_similar: bool = False
    """The area did not lead to them: they are only the most like what it named."""


def check_area(area: str, settings: Settings, signature: str | None = None) -> None:
    """Raise QueryError, or LimitError, for an area or signature that no page could match."""
    if is_path(area):
        parse_path(area, settings)
    else:
        compile_selector(area, settings=settings)
    if signature:
        read_signature(signature, area, settings)


def locate(
    page: Page, area: str, *, many: bool, signature: str | None = None, settings: Settings
) -> Located:
    """Give one element or, with `many`, the items of a list; a list that is empty gives none."""
    path = parse_path(area, settings) if is_path(area) else None
    if path is None:
        exact = _selected(page, area, settings)
    else:
        exact = [found] if (found := follow(page.tree, path)) is not None else []
    signed = read_signature(signature, area, settings) if signature else None
    # An area that counts siblings may match the wrong element, which only a signature shows.
    if exact and not (signed and (path or (_COUNTS_SIBLINGS.search(area) and not many))):
        return _as_written(exact, area, many=many)
    if (steps := signed or path) is None:
        raise SourceError(
            f"nothing on {page.url} matches the area {area}", remedy=_REMEDY, code="area-not-found"
        )
    ranked = rank(page.tree, steps)
    if exact and _is_confirmed(exact, ranked, steps, is_whole_path=path is not None):
        return _as_written(exact, area, many=many)
    problem = f"the area {area} " + ("now leads to another element" if exact else "has no match")
    element = _most_similar(ranked, f"{problem} on {page.url}")
    note = f"{problem}; used the most similar path, {spell_path(path_of(element))}"
    if many:
        is_holder = path or items_in(element) is not None
        return Located(list_at(element) if is_holder else like_elements(element), note, True)
    return Located([element], note, True)


def area_as_css(area: str, settings: Settings) -> str | None:
    """Spell an area for a browser, safe in a `<style>`; None for XPath and for UQL beyond CSS."""
    if is_path(area):
        return path_as_css(parse_path(area, settings))
    uql = compile_selector(area, settings=settings).uql
    if uql is None or uql.has_xpath or any(branch.part for branch in uql.branches):
        return None
    try:
        Element("p").matches(area)
    except ValueError:
        return None
    return area.strip().replace("<", "\\00003c")


def elements_as_css(elements: Sequence[Element]) -> str:
    """Spell located elements as a selector that is both CSS and UQL, and safe in a `<style>`."""
    paths = ([step._replace(id=None) for step in path_of(element)] for element in elements)
    return ", ".join(map(path_as_css, paths))


def _selected(page: Page, area: str, settings: Settings) -> list[Element]:
    items = compile_selector(area, settings=settings).select(page)
    elements = [item for item in items if isinstance(item, Element)]
    if len(elements) < len(items):
        raise QueryError(
            f"the area {area} gives values, not elements",
            remedy="name the elements; the ContentType says what is taken from them",
            code="bad-area",
        )
    return elements


def _as_written(exact: list[Element], area: str, *, many: bool) -> Located:
    if many and is_path(area):
        return Located(list_at(exact[0]))
    if many:
        items = items_in(exact[0]) if len(exact) == 1 else None
        return Located(exact if items is None else items)
    if len(exact) > 1:
        return Located(exact[:1], f"{area} matches {len(exact)} elements; used the first")
    return Located(exact)


def _is_confirmed(
    exact: list[Element],
    ranked: Sequence[Candidate],
    steps: Sequence[PathStep],
    *,
    is_whole_path: bool,
) -> bool:
    """Tell whether the area's exact match agrees with its signature well enough to be used."""
    if not ranked or not ranked[0].fits:
        # A selector leaves out what varies from page to page, which its signature does not.
        return not (is_whole_path or was_a_neighbour(exact[0], steps[-1]))
    matched = next((each for each in ranked if each.element in exact), None)
    if matched is None:
        return False
    # A new wrapper takes over the path of what it holds, and is much like it.
    if matched.element in ranked[0].element.ancestors:
        return False
    return matched.cost - ranked[0].cost < (_MARGIN if has_words(steps[-1]) else 2 * _MARGIN)


def _most_similar(ranked: Sequence[Candidate], problem: str) -> Element:
    if not ranked or not ranked[0].fits:
        raise SourceError(
            f"{problem}, and nothing is similar enough", remedy=_REMEDY, code="area-not-found"
        )
    best, *rivals = (each.element for each in ranked if each.cost - ranked[0].cost < _MARGIN)
    for rival in rivals:
        # An element and a wrapper that holds nothing else are not rivals.
        if with_wrappers(rival) != with_wrappers(best):
            first, second = (spell_path(path_of(each)) for each in (best, rival))
            raise SourceError(
                f"{problem}, and two elements are about as similar: {first} and {second}",
                remedy=_REMEDY,
                code="ambiguous-area",
            )
    return max(best, *rivals, key=lambda each: len(lineage(each))) if rivals else best
