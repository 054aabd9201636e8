"""Finds the counterparts of one element in a whole document, of any format."""

from collections.abc import Mapping
from itertools import islice

from turbohtml import Element

from webquery.documents.formats.xml.tree import child_elements
from webquery.locate.class_names import lasting_classes, template_classes
from webquery.locate.paths import lineage

_ITEM_TAGS = ("li", "tr", "dt", "option", "article", "tbody")
_PLACED_TAGS = ("td", "th", "table")
_PARTS_OF_AN_ITEM = 3


def counterparts(
    element: Element, model: str | None, columns: Mapping[Element, int] | None = None
) -> list[Element]:
    """Give what stands at this element's place in every item: for a cell, its column.

    `model` is the page's. `columns` has the column of each cell that spans may have pushed aside.
    """
    chain = lineage(element)
    found = chain[:1]
    for step in chain[1:]:
        look = _look(step, model)
        groups = [[e for e in child_elements(each) if _look(e, model) == look] for each in found]
        if _goes_by_place(step, groups, model):
            place = next(group.index(step) for group in groups if step in group)
            groups = [
                [each for each in group if columns.get(each) == columns[step]]
                if columns and step in columns and any(each in columns for each in group)
                else group[place : place + 1]
                for group in groups
            ]
        found = [each for group in groups for each in group]
    return found


def _look(element: Element, model: str | None) -> tuple[str, ...]:
    if model != "html" or element.tag in (*_ITEM_TAGS, *_PLACED_TAGS):
        return (element.tag,)
    return element.tag, *template_classes(element.attr("class") or "")[:1]


def _goes_by_place(step: Element, groups: list[list[Element]], model: str | None) -> bool:
    """Tell fields, which differ by their place among like siblings, from the items of a list."""
    parent = lineage(step)[-2]
    if model == "csv":
        return parent.tag != "csv"
    if model == "json":  # The values of an array of arrays.
        return step.tag == "_" and "array" in parent.attrs
    if model != "html" or step.tag in _ITEM_TAGS:
        return False
    if step.tag in _PLACED_TAGS:
        return True
    sizes = {len(group) for group in groups if group}
    if lasting_classes(step) or len(groups) == 1 or len(sizes) > 1:
        return False
    return len(list(islice(step.iter_elements(), _PARTS_OF_AN_ITEM + 1))) <= _PARTS_OF_AN_ITEM
