"""The rows of HTML tables: which table holds data, and which of its rows name the columns."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, groupby

from turbohtml import Element

from webquery.documents.formats.csv.doubts import total_doubts, unnamed_doubts
from webquery.documents.formats.csv.header import excerpt, joined_labels, naming_evidence
from webquery.documents.formats.html.tree import live_elements
from webquery.documents.page import Page
from webquery.locate.class_names import PLAIN_NAME
from webquery.records.fields import Field, Rows, check_size, distinct_names, flags, grid_fields
from webquery.records.sources.choices import several_choices_error
from webquery.records.sources.html_grid import GridRow, cell_text, form_grid, own_cells, row_groups
from webquery.records.sources.html_other_rows import (
    hidden_rows,
    is_banner,
    is_filter,
    is_page_links,
    split_records,
)

_BOILERPLATE = (
    "nav, [role=navigation], body > header, body > footer, [hidden], table[summary*=navigation i],"
    "table.navbox, table.highlighttable"
)
_SORT_MARKS = " \xa0▲▼△▽▴▾↑↓↕⇅⬆⬇"
_AS_TYPED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")


@dataclass(frozen=True, slots=True)
class _Table:
    labels: list[str]
    rows: list[GridRow]
    notes: list[str]


def html_rows(page: Page) -> Rows:
    tables = data_tables(page)
    if len(tables) > 1:
        raise several_choices_error(page.url, "data tables", describe_tables(page, tables))
    return table_rows(page, tables)


def data_tables(page: Page) -> list[Element]:
    """Leave out tables for layout or navigation, and those inside a data table's cell."""
    found: dict[Element, None] = {}
    for table in live_elements(page.tree, ("table",)):
        if _holds_data(table) and not any(above in found for above in table.ancestors):
            found[table] = None
    return list(found)


def _holds_data(table: Element) -> bool:
    if table.attr("role") in ("presentation", "none") or table.closest(_BOILERPLATE) is not None:
        return False
    groups = row_groups(table)
    rows = [own_cells(row) for _, group in groups for row in group[:50]]
    heads = [sum(cell.tag == "th" for cell in row) for row in rows]
    if (groups[0][0] == "thead" and rows) or any(count > 1 for count in heads):
        return True
    if len(rows) < 2 or any(heads):
        return len(rows) >= 2
    inner = table.select("table")
    is_layout = (table.select_one("table, h1, h2, form") is not None and len(rows) < 5) or (
        0 < len(inner) < len(rows) / 2 and any(each.find("th") is not None for each in inner)
    )
    return not is_layout and sum(len(row) > 1 for row in rows) >= max(2, len(rows) / 2)


def describe_tables(page: Page, tables: list[Element]) -> list[tuple[str, str]]:
    """Give each table's selector, and a few words to know it by."""
    uses = Counter(
        name for table in live_elements(page.tree, ("table",)) for name in _selectors(table)
    )
    choices = []
    for table in tables:
        read = _read_table(page, table)
        selector = next((name for name in _selectors(table) if uses[name] == 1), table.css_path())
        first = read.labels or (read.rows[0].slots if read.rows else [])
        choices.append((selector, f"{len(read.rows):,} rows: {excerpt(first)}"))
    return choices


def _selectors(table: Element) -> list[str]:
    marks = [
        ("#", table.attr("id") or ""),
        *((".", c) for c in (table.attr("class") or "").split()),
    ]
    return ["table", *(f"table{mark}{name}" for mark, name in marks if PLAIN_NAME.fullmatch(name))]


def table_rows(page: Page, tables: list[Element]) -> Rows:
    """The data rows of these tables, with their columns matched by name."""
    read = [_read_table(page, table) for table in tables]
    parts = [(table.labels, table.rows) for table in read]
    elements = [row.element for table in read for row in table.rows]
    notes = [note for table in read for note in table.notes]
    return Rows(len(elements), lambda: _fields(page, parts), lambda: elements, bool(tables), notes)


def row_fields(page: Page, rows: list[Element]) -> list[Field]:
    """The fields of any `<tr>` elements, under the names that their tables give."""
    places: dict[Element, tuple[list[str], GridRow]] = {}
    for table in dict.fromkeys(filter(None, (row.closest("table") for row in rows))):
        labels = _read_table(page, table).labels
        places |= {row.element: (labels, row) for row in form_grid(page, table)}
    runs = groupby((places[row] for row in rows), lambda place: place[0])
    return _fields(page, [(labels, [row for _, row in run]) for labels, run in runs])


def _fields(page: Page, parts: list[tuple[list[str], list[GridRow]]]) -> list[Field]:
    if len(parts) == 1:
        return grid_fields(page, parts[0][0], [row.slots for row in parts[0][1]])
    objects = []
    for labels, rows in parts:
        width = max((len(row.slots) for row in rows), default=0)
        names = distinct_names(labels + [""] * (width - len(labels)))
        objects += [dict(zip(names, row.slots, strict=False)) for row in rows]
    keys = dict.fromkeys(chain.from_iterable(objects))
    check_size(page, len(objects), len(keys))
    return [
        Field(
            key,
            [text if (text := each.get(key, "")).strip() else None for each in objects],
            flags([key not in each for each in objects]),
        )
        for key in keys
    ]


def _read_table(page: Page, table: Element) -> _Table:
    grid = [row for row in form_grid(page, table) if row.slots]
    skip, height = page.options.skip, page.options.header
    width = max((len(row.slots) for row in grid if len(row.cells) > 1), default=1)
    first = _count_titles(grid, width) if skip is None else skip
    if height is None:
        height = _count_header_rows(grid[first:], width)
    heading = [row for row in grid[first : first + height] if not is_filter(row)]
    header = [row.slots for row in heading]
    left_out = grid[:first] if skip is None else []
    rows = [row for row in grid[first + height :] if any(row.slots) or _shows_something(row)]
    if skip is None:
        rows, others = split_records(rows, header, width)
        left_out += others
    notes = _left_out_notes([row for row in left_out if any(row.slots) and not is_page_links(row)])
    if hidden := hidden_rows(rows):
        notes.append(
            f"kept {len(hidden):,} of the rows that the page hides, such as "
            f"{excerpt(hidden[0].slots)}"
        )
    if rows and not height and page.options.header is None:
        notes += unnamed_doubts(rows[0].slots)
    if rows:
        notes += total_doubts(rows[-1].slots)
    return _Table(joined_labels([_labels(row) for row in heading]), rows, notes)


def _left_out_notes(rows: list[GridRow]) -> list[str]:
    if not rows:
        return []
    more = f", and {len(rows) - 1:,} more like it" if len(rows) > 1 else ""
    return [
        f"left out the row {excerpt(rows[0].slots)}, which is no record{more}; "
        "set skip = 0 to keep them"
    ]


def _shows_something(row: GridRow) -> bool:
    return row.element.select_one("img, a, input") is not None


def _labels(row: GridRow) -> list[str]:
    """Give a header row's names, without the arrows for sorting, and as they are typed: `km2`."""
    raised = {cell_text(cell) for cell in row.cells if cell.find("sup") is not None}
    slots = [slot.translate(_AS_TYPED) if slot in raised else slot for slot in row.slots]
    return [slot.strip(_SORT_MARKS) or slot for slot in slots]


def _is_heading(row: GridRow) -> bool:
    """Tell whether a row has header cells alone, but for a blank corner."""
    heads = [cell for cell in row.cells if cell.tag == "th"]
    others = [cell for cell in row.cells if cell.tag != "th"]
    if others and len(heads) < 2 and heads != row.cells[-1:]:
        return False
    return bool(heads) and not any(map(cell_text, others))


def _count_titles(grid: list[GridRow], width: int) -> int:
    count = next((at for at, row in enumerate(grid) if not is_banner(row, width)), 0)
    return count if _count_header_rows(grid[count:], width) else 0


def _count_header_rows(grid: list[GridRow], width: int) -> int:
    if not grid or is_banner(grid[0], width):
        return 0
    if grid[0].group == "thead":
        count = next((at for at, row in enumerate(grid) if row.group != "thead"), len(grid))
        if count < len(grid):
            return count
        # A <thead> that is never closed holds the data too.
        ends = (at for at, row in enumerate(grid) if not (_is_heading(row) or is_filter(row)))
        return next(ends, count) or 1
    ends = (at for at, row in enumerate(grid) if not _is_heading(row) or is_banner(row, width))
    if count := next(ends, 1):
        return count - 1 if count > 1 and _is_emphasised_data(grid, count - 1) else count
    if any(cell.tag == "th" for cell in grid[0].cells) and len(grid[0].cells) < 3:
        return 0
    is_bold = [all(map(_is_bold, row.cells)) for row in grid[:2]]
    below = [row.slots for row in grid[1:50]]
    return int(is_bold == [True, False] or naming_evidence(grid[0].slots, below) > 0)


def _is_emphasised_data(grid: list[GridRow], at: int) -> bool:
    """Tell a row of figures in header cells, such as "World", below names that need no others."""
    names = grid[at - 1].slots
    below = [row.slots for row in grid[at + 1 : at + 50]]
    return len(set(names)) == len(names) and naming_evidence(grid[at].slots, below) < 0


def _is_bold(cell: Element) -> bool:
    bold = cell.select_one("b, strong")
    return (bold.text if bold is not None else "").strip() == cell.text.strip()
