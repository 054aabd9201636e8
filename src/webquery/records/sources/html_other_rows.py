"""The rows of an HTML table that are no records: captions, pagers, filters and blank templates."""

import re

from turbohtml import Element

from webquery.documents.visible.copying import is_hidden
from webquery.documents.visible.styles import styles_of
from webquery.records.sources.html_grid import GridRow, cell_text

_BOX = "select, input:not([type=checkbox i], [type=radio i], [type=hidden i])"
_PAGER_WORD = r"first|prev(?:ious)?|next|last|pages?|zurück|weiter|seite|précédent|suivant|[«»‹›]"
_PAGER = re.compile(rf"(?:[\W\d]|of|von|sur|{_PAGER_WORD})*+", re.IGNORECASE)
_PAGER_WORDS = re.compile(_PAGER_WORD, re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{.{1,80}\}\}|\$\{.{1,80}\}|<%.{1,80}%>|__\w{1,40}__")
_SCRIPTS = "script:not([type*=json i]), [onclick], [onchange], [href^='javascript:' i]"
_TEMPLATE = "[class*=template i], [id*=template i], .empty-form"


def split_records(
    body: list[GridRow], header: list[list[str]], width: int
) -> tuple[list[GridRow], list[GridRow]]:
    """Part the rows below a header into the records and the others."""
    lone = {at for at, row in enumerate(body) if _has_one_text(row, width)}
    full = [row for at, row in enumerate(body) if at not in lone]
    has_row_headers = any(row.cells and row.cells[0].tag == "th" for row in full[:50])
    others = {at for at in lone if _is_caption(body[at], width, has_row_headers)}
    if not full and len(body) > 1:
        others = {at for at in others if body[at].group == "tfoot"}
    edges = {0, len(body) - 1} if len(body) > 1 else set()
    edges |= {at for at, row in enumerate(body) if row.group == "tfoot"}
    others |= {at for at in edges if _is_pager(body[at]) or _is_stray_filter(at, body)}
    others |= {at for at, row in enumerate(body) if _repeats(row, header)}
    unseen = _never_shown(body)
    others |= {at for at, row in enumerate(body) if unseen and row.element in unseen}
    return (
        [row for at, row in enumerate(body) if at not in others],
        [body[at] for at in sorted(others)],
    )


def hidden_rows(rows: list[GridRow]) -> list[GridRow]:
    """Give the rows that a click or a script may show."""
    if not rows:
        return []
    styles = styles_of(rows[0].element)
    return [row for row in rows if row.element.attrs and is_hidden(row.element, styles)]


def _never_shown(body: list[GridRow]) -> set[Element]:
    """Give the hidden rows that are templates or copies, or that no script is there to show."""
    if not (hidden := hidden_rows(body)):
        return set()
    elements = {row.element for row in hidden}
    shown = {tuple(row.slots) for row in body if row.element not in elements}
    root = body[0].element.closest("html")
    is_still = bool(shown) and root is not None and root.select_one(_SCRIPTS) is None
    return {
        row.element
        for row in hidden
        if _is_template(row)
        or tuple(row.slots) in shown
        or (is_still and row.element.matches("[hidden], [style*=none i]"))
    }


def is_banner(row: GridRow, width: int) -> bool:
    """Tell a row of one cell across all columns."""
    return len(row.cells) == 1 and 1 < width <= len(row.slots) and len(set(row.slots)) == 1


def is_filter(row: GridRow) -> bool:
    """Tell a row of boxes that narrow the table."""
    boxes = [cell.select_one(_BOX) for cell in row.cells]
    return any(box is not None for box in boxes) and all(
        cell_text(cell) in ("", "" if box is None else cell_text(box) or box.attr("value"))
        for cell, box in zip(row.cells, boxes, strict=True)
    )


def _has_one_text(row: GridRow, width: int) -> bool:
    return width > 1 and row.starts[:1] == [0] and not any(row.slots[_first_span(row) :])


def _first_span(row: GridRow) -> int:
    """Count the slots of a row's first cell."""
    end = row.starts[1] if len(row.starts) > 1 else len(row.slots)
    return next((at for at in range(1, end) if row.slots[at] != row.slots[0]), end)


def _is_caption(row: GridRow, width: int, has_row_headers: bool) -> bool:
    """Tell a row that has one text, and by its span or its tag heads or explains the others."""
    first = row.cells[0]
    is_heading = first.tag == "th" and (
        not has_row_headers or first.attr("scope") in ("rowgroup", "colgroup")
    )
    spans_most = _first_span(row) > max(1, width / 2) and first.attr("colspan") is not None
    return is_banner(row, width) or spans_most or (is_heading and first.attr("rowspan") is None)


def is_page_links(row: GridRow) -> bool:
    """Tell a footer that has nothing but links to other pages, and so is no loss."""
    is_bare = _PAGER.fullmatch(" ".join(row.slots)) is not None
    return row.group == "tfoot" and is_bare and row.element.find("a") is not None


def _is_pager(row: GridRow) -> bool:
    text = " ".join(row.slots)
    has_words = len(_PAGER_WORDS.findall(text)) > (len(row.cells) == len(row.slots))
    return has_words and row.element.find("a") is not None and bool(_PAGER.fullmatch(text))


def _is_stray_filter(at: int, body: list[GridRow]) -> bool:
    """Tell a filter outside the header from the row of a table that can be edited."""
    neighbour = body[at - 1 if at else min(1, len(body) - 1)]
    return is_filter(body[at]) and neighbour.element.select_one(_BOX) is None


def _repeats(row: GridRow, header: list[list[str]]) -> bool:
    return row.slots in header and (
        row.group != "tbody" or any(cell.tag == "th" for cell in row.cells)
    )


def _is_template(row: GridRow) -> bool:
    has_placeholder = any(map(_PLACEHOLDER.search, row.slots))
    return has_placeholder or not any(row.slots) or row.element.matches(_TEMPLATE)
