"""An HTML table as a grid of text, formed as the HTML Standard forms it (section 4.9.12)."""

import re
from dataclasses import dataclass, replace

from turbohtml import Element

from webquery.documents.formats.xml.tree import child_elements
from webquery.documents.page import Page
from webquery.documents.text import collapse_spaces, visible_text
from webquery.documents.visible.copying import is_hidden
from webquery.documents.visible.styles import styles_of
from webquery.records.fields import check_size
from webquery.records.types.interpretations import SeparateFigures

_GROUPS = ("thead", "tbody", "tfoot")
_SPACED_DIGITS = re.compile(r"\d\s\d")
_IMAGES = "img, svg, [role=img]:not(:has(img, svg))"
_TICK_BOX = "input:is([type=checkbox i], [type=radio i])"
_GAUGES = "progress[value], meter[value]"
_SPAN = re.compile(r"\s*\+?0*(\d{1,9})", re.ASCII)


@dataclass(frozen=True, slots=True)
class GridRow:
    """A table row, with its spanning cells laid out."""

    element: Element
    group: str
    cells: list[Element]
    """The cells that begin in this row."""
    slots: list[str]
    """A spanning cell's text stands in each slot that it covers."""
    starts: list[int]
    """The slot in which each of the cells begins."""


def cell_text(cell: Element) -> str:
    """Give what an element shows: its text or, where it has none, what its images stand for."""
    text = visible_text(cell)
    if cell.find() is None:
        if text or not cell.matches(_IMAGES):
            return text
    elif text:
        return SeparateFigures(text) if " " in text and _has_separate_figures(cell, text) else text
    if (gauge := cell.select_one(_GAUGES)) is not None:
        return gauge.attr("value") or ""
    images = [cell] if cell.matches(_IMAGES) else cell.select(_IMAGES)
    labels = (image.attr("alt") or image.attr("aria-label") or "" for image in images)
    return collapse_spaces(" ".join(labels))


def _has_separate_figures(cell: Element, text: str) -> bool:
    """Tell whether a space between digits is where lines or elements meet."""
    if not (spaces := len(_SPACED_DIGITS.findall(text))):
        return False
    return spaces > sum(len(_SPACED_DIGITS.findall(collapse_spaces(s))) for s in cell.strings)


def row_groups(table: Element) -> list[tuple[str, list[Element]]]:
    """The table's own rows, with the head first and the foot last, as they are shown."""
    children = child_elements(table)
    groups = [
        (group.tag, [row for row in child_elements(group) if row.tag == "tr"])
        for group in children
        if group.tag in _GROUPS
    ]
    groups.append(("tbody", [row for row in children if row.tag == "tr"]))
    head = next((group for group in groups if group[0] == "thead"), None)
    return sorted(groups, key=lambda group: (group is not head, group[0] == "tfoot"))


def own_cells(row: Element) -> list[Element]:
    return [cell for cell in child_elements(row) if cell.tag in ("td", "th")]


def form_grid(page: Page, table: Element) -> list[GridRow]:
    """Lay out a table's rows. A column in which no cell begins has no width, and is left out."""
    grid = []
    groups = row_groups(table)
    height = sum(len(rows) for _, rows in groups)
    has_spans = table.select_one("[rowspan], [colspan]") is not None
    hidden = _hidden_cells(table, [row for _, rows in groups for row in rows])
    has_ticks = table.select_one(f"td {_TICK_BOX}[checked]") is not None
    for group, rows in groups:
        rowspans: dict[int, tuple[str, int]] = {}
        read = _text_or_tick if has_ticks and group != "thead" else cell_text
        for number, row in enumerate(rows):
            cells = own_cells(row)
            if hidden:
                cells = [cell for cell in cells if cell not in hidden]
            slots, starts = [read(cell) for cell in cells], list(range(len(cells)))
            if has_spans:
                rowspans = {at: span for at, span in rowspans.items() if span[1] > number}
                slots, starts = _fill_slots(page, cells, slots, rowspans, number, height)
            grid.append(GridRow(row, group, cells, slots, starts))
    return _without_unused_columns(grid) if has_spans else grid


def spanned_columns(page: Page, element: Element) -> dict[Element, int]:
    """Give the column in which each cell begins, in the tables with spans round an element."""
    return {
        cell: start
        for table in element.ancestors
        if isinstance(table, Element) and table.matches("table:has([rowspan], [colspan])")
        for row in form_grid(page, table)
        for cell, start in zip(row.cells, row.starts, strict=True)
    }


def _hidden_cells(table: Element, rows: list[Element]) -> set[Element]:
    """Find the cells that take no slot. A whole hidden column that has a name stays, as data."""
    styles = styles_of(table)
    marked = table.select(":is(td, th):is([hidden], [style], [class])")
    hidden = {cell for cell in marked if is_hidden(cell, styles)}
    if not hidden:
        return hidden
    full = [cells for cells in map(own_cells, rows) if len(cells) > 1]
    patterns = {tuple(cell in hidden for cell in cells) for cells in full}
    is_column = len(patterns) == 1 and all(
        cell.text.strip() and (cell.tag == "th" or cell.closest("thead") is not None)
        for cell in full[0]
        if cell in hidden
    )
    return set() if is_column else hidden


def _text_or_tick(cell: Element) -> str:
    if (text := cell_text(cell)) or cell.tag == "th":
        return text
    boxes = cell.select(_TICK_BOX)
    return str(boxes[0].attr("checked") is not None).lower() if len(boxes) == 1 else ""


def _fill_slots(
    page: Page,
    cells: list[Element],
    texts: list[str],
    rowspans: dict[int, tuple[str, int]],
    number: int,
    height: int,
) -> tuple[list[str], list[int]]:
    """Fill one row. `rowspans` has, by column, a text from above and the row that it stops at."""
    slots: list[str] = []
    starts = []
    for cell, text in zip(cells, texts, strict=True):
        while len(slots) in rowspans:
            slots.append(rowspans[len(slots)][0])
        colspan_width = min(_span(cell, "colspan") or 1, 1000)
        rowspan_height = _span(cell, "rowspan") or height
        check_size(page, height, len(slots) + colspan_width)
        if rowspan_height > 1:
            rowspans |= dict.fromkeys(
                range(len(slots), len(slots) + colspan_width), (text, number + rowspan_height)
            )
        starts.append(len(slots))
        slots += [text] * colspan_width
    rest = range(len(slots), max(rowspans, default=-1) + 1)
    return slots + [rowspans[at][0] if at in rowspans else "" for at in rest], starts


def _without_unused_columns(grid: list[GridRow]) -> list[GridRow]:
    used = sorted({start for row in grid for start in row.starts})
    if len(used) == max((len(row.slots) for row in grid), default=0):
        return grid
    places = {column: at for at, column in enumerate(used)}
    return [
        replace(
            row,
            slots=[text for at, text in enumerate(row.slots) if at in places],
            starts=[places[start] for start in row.starts],
        )
        for row in grid
    ]


def _span(cell: Element, name: str) -> int:
    number = _SPAN.match(cell.attr(name) or "")
    return int(number[1]) if number else 1
