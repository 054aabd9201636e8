"""Writes the selector for a click in a document's tree: the element, and its counterparts."""

from collections.abc import Iterator, Mapping, Sequence

from turbohtml import Element

from webquery.documents.formats.xml.tree import child_elements, local_name
from webquery.documents.page import Page
from webquery.locate.lists.counterparts import counterparts
from webquery.locate.paths import css_name, lineage
from webquery.locate.selector_writer.picked import of_its_type, selectors_for
from webquery.locate.selector_writer.records import list_selector
from webquery.selectors.selector import compile_selector
from webquery.settings.fields import Settings


def selector_for_click(
    page: Page, element: Element, columns: Mapping[Element, int], settings: Settings
) -> str:
    """Give the first CSS selector that matches just the counterparts, else one that holds them all.

    `columns` is as for `counterparts`.
    """
    wanted = counterparts(element, page.model, columns)
    if page.model == "html":
        found = selectors_for(wanted, "", many=len(wanted) > 1)
        proposed = [each for each in found if not each.startswith("//")]
        if cells := [each for each in lineage(element) if each in columns]:
            proposed += _column_paths(wanted, cells[0])
    else:
        proposed = list(_data_paths(wanted))
    for css in dict.fromkeys(proposed):
        if compile_selector(css, settings=settings).select(page) == wanted:
            return css
    if page.model != "html":
        return proposed[-1]
    return list_selector(wanted) if len(lineage(element)) > 1 else css_name(element.tag)


def _column_paths(elements: Sequence[Element], cell: Element) -> Iterator[str]:
    """Yield paths for what is in a cell's column, where spans give it several places in its rows.

    The last one counts out the rows, and so is exact.
    """
    *above, _, _, _ = lineage(cell)
    names = (each for each in selectors_for(above[-1:], "", many=False) if each[:2] != "//")
    head = next((each for each in names if above[0].select(each) == above[-1:]), "table")
    chains = [lineage(each)[len(above) :] for each in elements]
    tags = [css_name(each.tag) for each in chains[0]]
    from_end = f":nth-last-of-type({len(of_its_type(cell)) - _place(cell) + 1})"
    for place in (from_end, f":nth-of-type({_place(cell)}){from_end}"):
        yield " > ".join([head, *tags[:2], tags[2] + place, *tags[3:]])
    rows: dict[tuple[str, ...], list[str]] = {}
    for chain in chains:
        group, _, *rest = (f"{css_name(each.tag)}:nth-of-type({_place(each)})" for each in chain)
        rows.setdefault((group, *rest), []).append(f":nth-of-type({_place(chain[1])})")
    yield ", ".join(
        " > ".join([head, group, f"tr:is({', '.join(places)})", *rest])
        for (group, *rest), places in rows.items()
    )


def _place(element: Element) -> int:
    return of_its_type(element).index(element) + 1


def _data_paths(elements: Sequence[Element]) -> Iterator[str]:
    """Yield ever longer paths. In data a name is all there is to go by, and it lasts."""
    steps = [_data_step(level) for level in zip(*map(lineage, elements), strict=True)]
    for length in range(2, len(steps) + 1):
        yield " > ".join(steps[-length:])
    yield " > ".join([":root", *steps[1:]])


def _data_step(level: Sequence[Element]) -> str:
    members = dict.fromkeys(level)
    tag = level[0].tag
    parents = dict.fromkeys(each.parent for each in members if each.parent is not None)
    rows = [[e for e in child_elements(p) if tag in (e.tag, local_name(e.tag))] for p in parents]
    rivals = dict.fromkeys(each.tag for row in rows for each in row if each not in members)
    # A bare name matches in every namespace, so `title` would find `media:title` too.
    step = _name(tag) + "".join(f":not({_name(rival)})" for rival in rivals if rival != tag)
    if tag in rivals:
        step += f":nth-of-type({[e for e in rows[0] if e.tag == tag].index(level[0]) + 1})"
    return step


def _name(tag: str) -> str:
    return "|".join(map(css_name, tag.split(":", 1)))
