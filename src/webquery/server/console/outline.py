"""The selector tab's job: a source's unified tree as lines, and the matches among them."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from turbohtml import Document, Element, Node, Text

from webquery.documents.page import Page
from webquery.errors import Error, UsageError
from webquery.locate.selector_writer.clicked import selector_for_click
from webquery.records.sources.html_grid import spanned_columns
from webquery.report.entries import gap_json
from webquery.report.ledger import Ledger
from webquery.server.console.matches import listed_matches, shortened, with_attribute
from webquery.service.problems import problem_of
from webquery.service.selecting import SelectRequest, open_source
from webquery.settings.fields import Settings

_MOST_LINES = 100_000


class Click(NamedTuple):
    """A line of the tree that the user picked, the tag seen there, and perhaps an attribute."""

    line: int
    tag: str
    attribute: str


def run_outline(settings: Settings, request: SelectRequest, click: Click | None) -> bytes:
    """Give the tree and the matches as JSON. A wrong selector still gets the tree.

    For a `click`, the selector is written here, and given as `query`.
    """
    ledger = Ledger()
    page = open_source(request.data, request.options, settings, ledger)
    nodes = list(islice(_walk(page.tree), _MOST_LINES + 1))
    shown = nodes[:_MOST_LINES]
    outline: dict[str, Any] = {
        "format": page.format,
        "lines": [_line(node, depth) for node, depth in shown],
        "cut": len(nodes) > len(shown),
    }
    try:
        numbers: dict[Node, int] = {node: number for number, (node, _) in enumerate(shown)}
        query = request.query
        if click:
            query = outline["query"] = _selector(page, list(numbers), click, settings)
        outline |= listed_matches(page, query, numbers, settings, ledger)
    except Error as error:
        outline["error"] = problem_of(error).to_dict()
    outline["gaps"] = [gap_json(gap) for gap in ledger.report().gaps]
    return json.dumps(outline).encode()


def _selector(page: Page, nodes: Sequence[Node], click: Click, settings: Settings) -> str:
    element = nodes[click.line] if 0 <= click.line < len(nodes) else None
    if not isinstance(element, Element) or element.tag != click.tag:
        raise UsageError(
            "The source has changed since its tree was shown",
            remedy="pick the element again",
            code="bad-pick",
        )
    css = selector_for_click(page, element, spanned_columns(page, element), settings)
    if not click.attribute:
        return css
    return with_attribute(f":is({css})" if "," in css else css, click.attribute)


def _walk(document: Document) -> Iterator[tuple[Element | Text, int]]:
    """In document order. The text of an element without child elements stays on its line."""
    waiting: list[tuple[Node, int]] = [(document.root, 0)] if document.root else []
    while waiting:
        node, depth = waiting.pop()
        if isinstance(node, Element):
            yield node, depth
            if not _is_leaf(node):
                waiting += [(child, depth + 1) for child in reversed(node.children)]
        elif isinstance(node, Text) and node.data.strip():
            yield node, depth


def _is_leaf(element: Element) -> bool:
    return not any(isinstance(child, Element) for child in element.children)


def _line(node: Element | Text, depth: int) -> dict[str, Any]:
    if isinstance(node, Text):
        return {"depth": depth, "text": shortened(node.data)}
    return {
        "depth": depth,
        "tag": node.tag,
        "attributes": [(name, shortened(node.attr(name) or "")) for name in node.attrs],
        "text": shortened(node.text) if _is_leaf(node) else "",
    }
