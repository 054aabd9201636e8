"""Finds what belongs to a list's records but lies outside them, which only XPath can reach."""

import re
from collections.abc import Sequence

from turbohtml import Element, Text

from webquery.locate.class_names import lasting_classes
from webquery.locate.lists.outline import HEADINGS
from webquery.locate.paths import common_ancestor

_DATE_AND_SIZE = re.compile(r"([\w-]+ \d\d:\d\d(?::\d\d)?)\s+(?:-|[\d.]+[KMGT]?)")


def heading_selector(pages: Sequence[Sequence[Sequence[Element]]]) -> str | None:
    """Give the selector of the heading above each record, where headings split the list.

    `pages` has each page's records, and a record is its elements.
    """
    found = [_headings(records) for records in pages]
    between = [heading for headings in found for heading in headings]
    # The letters of an index say nothing that its titles do not.
    if not between or any(len(each.text.strip()) < 3 for each in between):
        return None
    tag, classes = between[0].tag, lasting_classes(between[0])[:1]
    if any(each.tag != tag or lasting_classes(each)[:1] != classes for each in between):
        return None
    css = ".".join([tag, *classes])
    if any(part.matches(css) or part.select_one(css) for r in pages[0] for part in r):
        return None
    if not classes and not all(_begins_with_heading(records, tag) for records in pages):
        return None
    test = f'[contains(@class, "{classes[0]}")]' if classes else ""
    return f"preceding::{tag}{test}[1]"


def trailing_selectors(records: Sequence[Element]) -> dict[str, str]:
    """Name and select the text after each link: in the index of a directory, a date and a size."""
    texts = {
        after.data.strip() if isinstance(after := each.next_sibling, Text) else ""
        for each in records
    }
    if records[0].tag != "a" or "" in texts or len(texts) < 2:
        return {}
    whole = "normalize-space(following-sibling::text()[1])"
    widths = {found and len(found[1]) for found in map(_DATE_AND_SIZE.fullmatch, texts)}
    if len(widths) == 1 and (width := widths.pop()):
        return {
            "date": f"substring({whole}, 1, {width})",
            "size": f"substring({whole}, {width + 2})",
        }
    return {"description": whole} if len(texts) > 2 else {}


def _begins_with_heading(records: Sequence[Sequence[Element]], tag: str) -> bool:
    """Tell whether the first record has a heading too, and not only some other part of the page."""
    first = records[0][0]
    around = common_ancestor([first, records[-1][0]])
    around = (
        around.parent if isinstance(around.parent, Element) and around == first.parent else around
    )
    for element in around.iter_elements((tag, first.tag)):
        if element == first or element.tag == tag:
            return element != first
    return False


def _headings(records: Sequence[Sequence[Element]]) -> list[Element]:
    """List the headings between the first record and the last."""
    first, last = records[0][0], records[-1][0]
    inner = {e for record in records for part in record for e in part.iter_elements(HEADINGS, True)}
    found: list[Element] = []
    has_begun = False
    for element in common_ancestor([first, last]).iter_elements((*HEADINGS, first.tag, last.tag)):
        has_begun = has_begun or element == first
        if element == last:
            break
        if has_begun and element.tag in HEADINGS and element not in inner:
            found.append(element)
    return found
