"""A selector's matches as the selector tab has them: listed beside the tree, and as a table."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from turbohtml import Element, Node

from webquery.browser.needs import needs_browser
from webquery.documents.page import Page
from webquery.errors import LimitError
from webquery.locate.paths import css_name
from webquery.report.ledger import Ledger
from webquery.selectors.items import Item, item_text
from webquery.selectors.parts import attribute_value
from webquery.selectors.selection import Selection, select
from webquery.selectors.selector import compile_selector
from webquery.service.selecting import SelectRequest, open_source
from webquery.service.worker import selector_alarm
from webquery.settings.fields import Settings

_MOST_LISTED = 10_000
_MOST_ATTRIBUTES = 30
_LONGEST_TEXT = 300
_ATTRIBUTE_PART = re.compile(r"::attr\(([^()]*)\)\s*\Z")


def listed_matches(
    page: Page, query: str, lines: Mapping[Node, int], settings: Settings, ledger: Ledger
) -> dict[str, Any]:
    """Give the first matches with their `lines` of the tree, and what else they offer to take."""
    found = _select(page, query, settings, ledger)
    items = owners = found._items[:_MOST_LISTED]
    offers = {}
    uql = compile_selector(query, settings=settings).uql if found.language == "uql" else None
    if uql and len(uql.branches) == 1:
        base = _ATTRIBUTE_PART.sub("", query).strip() or "*"
        elements = items
        if taken := _ATTRIBUTE_PART.search(query):
            elements = _select(page, base, settings, Ledger())._items
            having = [e for e in elements if taken[1] in map(css_name, _attributes(page, e))]
            owners = having if len(having) == len(found) else items
        names = _attribute_names(page, elements)[:_MOST_ATTRIBUTES]
        offers = {"text": base} | {f"@{name}": with_attribute(base, name) for name in names}
    matches = [
        {
            "line": lines.get(owner) if isinstance(owner, Node) else None,
            "text": shortened(item_text(item)),
            "attributes": [(n, shortened(v)) for n, v in _attributes(page, item).items()],
        }
        for item, owner in zip(items, owners, strict=False)
    ]
    return {"language": found.language, "count": len(found), "matches": matches, "offers": offers}


def run_match_table(settings: Settings, request: SelectRequest) -> bytes:
    """Give every match in full, as a row of its text and its attributes."""
    ledger = Ledger()
    page = open_source(request.data, request.options, settings, ledger)
    items = _select(page, request.query, settings, ledger)._items
    names = _attribute_names(page, items)
    rows, size = [], 0
    for item in items:
        rows.append(json.dumps([item_text(item), *map(_attributes(page, item).get, names)]))
        if (size := size + len(rows[-1])) > settings.max_bytes:
            raise LimitError(
                f"The matches are larger than {settings.max_bytes:,} bytes",
                remedy="select less, or raise --max-bytes",
                code="max-bytes",
                setting="max_bytes",
            )
    columns = ["text", *(f"@{name}" if name.lower() == "text" else name for name in names)]
    table = {"columns": columns, "types": ["VARCHAR"] * len(columns), "rows": rows}
    return json.dumps(table | {"report": {"complete": not ledger.gaps}}).encode()


def with_attribute(selector: str, name: str) -> str:
    return f"{selector}::attr({css_name(name)})"


def shortened(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _LONGEST_TEXT else words[:_LONGEST_TEXT] + "…"


def _select(page: Page, query: str, settings: Settings, ledger: Ledger) -> Selection:
    with selector_alarm(settings.selector_timeout + 2):
        found = select(page, query, settings=settings, ledger=ledger)
    if not found and not settings.browser and (gap := needs_browser(page)):
        ledger.add(gap)
    return found


def _attributes(page: Page, item: Item) -> dict[str, str]:
    """Those of JSON and CSV are not the source's: they only lead back to its spelling."""
    if not isinstance(item, Element) or page.model not in ("html", "xml"):
        return {}
    names = [name for name in item.attrs if name.partition(":")[0] != "xmlns"]
    names.sort(key=lambda name: name in ("class", "style"))  # They are long, and seldom data.
    return {name: attribute_value(page, name, item.attr(name) or "", item) for name in names}


def _attribute_names(page: Page, items: Sequence[Item]) -> list[str]:
    return list(dict.fromkeys(name for item in items for name in _attributes(page, item)))
