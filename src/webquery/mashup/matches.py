"""Areas of which every match counts: an input area, and what a live part shows."""

from turbohtml import Element

from webquery.documents.page import Page
from webquery.mashup.areas import Located, locate
from webquery.mashup.description import Area
from webquery.mashup.paths import is_path
from webquery.selectors.selector import compile_selector
from webquery.settings import Settings


def locate_all(page: Page, area: Area, settings: Settings) -> Located:
    """As `locate`, but a selector keeps all its matches, and a list is not taken apart."""
    located = locate(page, area.path, many=False, signature=area.signature, settings=settings)
    if not is_path(area.path):
        items = compile_selector(area.path, settings=settings).select(page)
        matches = [item for item in items if isinstance(item, Element)]
        if located.elements[0] in matches:
            return Located(matches)
    return located
