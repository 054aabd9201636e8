"""Hide and display (WACDL, section 3.3): tell a live part's frame which elements to show."""

from collections.abc import Sequence
from typing import Any

from webquery.documents.page import Page
from webquery.errors import Error, SourceError
from webquery.locate.areas import area_as_css, elements_as_css
from webquery.locate.paths import is_path
from webquery.mashup.parts.hits import ResultPage
from webquery.mashup.wacdl.description import Area, Content, Search
from webquery.settings.fields import Settings


def first_guesses(
    page: Page, areas: Sequence[Area], search: Search | None, settings: Settings
) -> list[str | None]:
    """Give a CSS selector for each area, where there is one, to apply before scripts have run."""
    result = ResultPage(page, search, settings)
    return [_guess(result, area, settings) for area in areas]


def _guess(result: ResultPage, area: Area, settings: Settings) -> str | None:
    css = _as_css(area, settings)
    try:
        elements, note, doubt = result.hits(Content(area, "dynamic"))
    except SourceError:
        return css
    if note or doubt:
        return None
    return css or elements_as_css(elements) or None


def locate_areas(
    page: Page, areas: Sequence[Area], search: Search | None, settings: Settings
) -> list[dict[str, Any]]:
    """Locate each area in the frame's own copy of its DOM, whose elements are numbered."""
    result = ResultPage(page, search, settings)
    return [_locate_area(result, area, settings) for area in areas]


def _locate_area(result: ResultPage, area: Area, settings: Settings) -> dict[str, Any]:
    try:
        elements, note, doubt = result.hits(Content(area, "dynamic"))
    except Error as error:
        return {"error": error.cause, "remedy": error.remedy}
    if not elements:
        # An empty box stays on view, as scripts may be about to measure it and draw in it.
        css = None if note or doubt else _as_css(area, settings)
        return {"empty": True, "css": css, "note": note, "doubt": doubt}
    # A selector also matches what scripts add later, where an element's number would go stale.
    if not note and not is_path(area.path) and (css := _as_css(area, settings)):
        return {"css": css}
    return {"marks": [element.attr("data-webquery-n") for element in elements], "note": note}


def _as_css(area: Area, settings: Settings) -> str | None:
    css = area_as_css(area.path, settings)
    return None if css is None or ":has(" in css.lower() else css  # :has() cannot be nested.
