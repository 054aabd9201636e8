"""The rows of JSON and JSON Lines, also where an API wraps them in an envelope."""

from collections import Counter
from typing import Any

from turbohtml import Element

from webquery.documents.formats.csv.header import naming_evidence
from webquery.documents.formats.json.tree import is_empty_array, json_text, member_key
from webquery.documents.formats.xml.names import element_name
from webquery.documents.formats.xml.tree import child_elements
from webquery.documents.page import Page
from webquery.records.fields import Field, Rows, check_size, flags, object_fields, value_field
from webquery.records.shapes import as_json, exact_number, read_json
from webquery.records.sources.choices import several_choices_error
from webquery.records.sources.json_errors import are_errors, may_state_error, stated_error
from webquery.records.sources.json_lists import (
    COLUMN_NAMES,
    MAX_ENVELOPE_DEPTH,
    PAYLOAD_KEY,
    Path,
    content_keys,
    follows_its_envelope,
    omits_its_list,
    record_lists,
)
from webquery.records.sources.json_wrappers import unwrapped
from webquery.report.entries import Gap

_SECOND_ITEMS = ":root > :nth-child(2) > *"


def json_rows(page: Page) -> Rows:
    repeated: dict[str, None] = {}

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            repeated.update((key, None) for key, n in Counter(k for k, _ in pairs).items() if n > 1)
        return found

    assert page.handler.value is not None
    document = page.handler.value(page, parse_float=exact_number, object_pairs_hook=members)
    path = _find_records(page, document)
    error = error_gap(page, document)
    is_only_error = error and (not path or are_errors(str(path[0]), document[path[0]]))
    rows = Rows(0) if is_only_error else _rows_at(page, document, path)
    rows.gaps += filter(None, [error])
    if repeated:
        rows.notes.append(
            f"an object repeats the key {next(iter(repeated))!r}; the last one counts"
        )
    return rows


def error_under_matches(page: Page) -> Gap | None:
    """Give the error that a response states, for a range whose `MATCHES` may pass it by."""
    if page.format != "json" or page.content.lstrip()[:1] != b"{" or page.tree.root is None:
        return None
    if not any(may_state_error(member_key(child)) for child in child_elements(page.tree.root)):
        return None
    assert page.handler.value is not None
    return error_gap(page, page.handler.value(page, parse_float=exact_number))


def error_gap(page: Page, document: Any) -> Gap | None:
    """Give the error that a JSON document states."""
    if not isinstance(document, dict) or not any(map(may_state_error, document)):
        return None
    lists = [key for key, value in document.items() if isinstance(value, list) and value]
    if any(may_state_error(key) and not are_errors(key, document[key]) for key in lists[:1]):
        document = {key: value for key, value in document.items() if key != lists[0]}
    if "jsonrpc" in document:  # Its `id` is the request's, and makes no record of it.
        document = {key: value for key, value in document.items() if key not in ("jsonrpc", "id")}
    content = [key for key in content_keys(document) if not PAYLOAD_KEY.fullmatch(key)]
    error = stated_error(document, [key for key in content if key not in lists[:1]])
    if error is None:
        return None
    return Gap("failed", page.url, f"the response states an error: {error}", code="api-error")


def _rows_at(page: Page, document: Any, path: Path | None) -> Rows:
    if path is None and omits_its_list(document):
        return Rows(0, stated_empty=True)
    if path is None:
        return Rows(1, lambda: _fields(page, [document]), lambda: page.tree.select(":root"))
    if not path and follows_its_envelope(document):
        listed = document[1]
        return Rows(
            len(listed),
            lambda: _fields(page, listed),
            lambda: page.tree.select(_SECOND_ITEMS),
            True,
        )
    container = document
    for key in path:
        container = container[key]
    name = str(path[-1]) if path else ""
    is_doubtful = path and not PAYLOAD_KEY.fullmatch(name) and len(content_keys(document)) > 1
    notes = [f"the rows are those of {_selector(path, container)}"] if is_doubtful else []
    if isinstance(container, dict):
        return Rows(
            len(container),
            lambda: [value_field("key", list(container)), *_fields(page, list(container.values()))],
            lambda: child_elements(_elements_at(page, path)[0]),
            notes=notes,
        )
    labels, skipped = _column_names(document, container), 0
    if labels is None and _begins_with_names(container, page.options.header):
        labels, skipped = [str(label) for label in container[0]], 1
    records = container[skipped:]

    def elements() -> list[Element]:
        found = _elements_at(page, path)
        return (found if path else child_elements(found[0]))[skipped:]

    def fields() -> list[Field]:
        return _fields(page, unwrapped(records, name), labels)

    return Rows(len(records), fields, elements, True, notes)


def matched_json_fields(page: Page, elements: list[Element]) -> list[Field]:
    records = [read_json(json_text(element)) for element in elements]
    labels = None
    if page.handler.value and records and isinstance(records[0], list):
        labels = _column_names(page.handler.value(page), records)
    fields = _fields(page, records, labels)
    keys = [member_key(element) for element in elements]
    return [value_field("key", keys), *fields] if len(set(keys)) > 1 else fields


def _fields(page: Page, records: list[Any], labels: list[str] | None = None) -> list[Field]:
    kinds = set(map(type, records)) - {type(None)}
    if dict in kinds:
        objects = [r if type(r) is dict else {} if r is None else {"value": r} for r in records]
        return object_fields(page, objects)
    if kinds != {list} and not labels:
        return [value_field("value", records)] if records else []
    rows = [record or () for record in records]
    names = labels or []
    width = max(len(names), *map(len, rows), 0)
    check_size(page, len(rows), width)
    return [
        value_field(
            names[at] if at < len(names) else "",
            [row[at] if at < len(row) else None for row in rows],
            flags([at >= len(row) for row in rows]),
        )
        for at in range(width)
    ]


def _find_records(page: Page, document: Any) -> Path | None:
    """Give the keys that lead to the records, or None where the document is itself one."""
    found = record_lists(document)
    if len(found) > 1:
        choices = [(_selector(path, each), f"{len(each):,} items") for path, each in found.items()]
        raise several_choices_error(page.url, "lists of records", choices)
    return next(iter(found), None)


def _column_names(container: Any, rows: list[Any], depth: int = 0) -> list[str] | None:
    """Find the names that stand beside an array of arrays."""
    if not isinstance(container, dict) or depth > MAX_ENVELOPE_DEPTH:
        return None
    if not all(isinstance(row, list) for row in rows):
        return None
    for key, value in container.items():
        if COLUMN_NAMES.fullmatch(key) and isinstance(value, list) and value is not rows:
            names = [_name_in(column) for column in value]
            if any(names) and (not rows or len(names) == max(map(len, rows))):
                return names
    inner = (_column_names(value, rows, depth + 1) for value in container.values())
    return next(filter(None, inner), None)


def _name_in(column: Any) -> str:
    if isinstance(column, dict):
        column = next(filter(None, map(column.get, ("name", "id", "label", "title"))), None)
    return column if isinstance(column, str) else ""


def _begins_with_names(records: list[Any], header: int | None) -> bool:
    if header == 0 or not records or not all(isinstance(row, list) for row in records):
        return False
    below = [[c if isinstance(c, str) else as_json(c) for c in row] for row in records[1:50]]
    is_text = all(isinstance(cell, str) for cell in records[0])
    return bool(header) or (is_text and naming_evidence(records[0], below) > 0)


def _elements_at(page: Page, path: Path) -> list[Element]:
    found = page.tree.select(":root")
    for key in (key for key in path if isinstance(key, str)):
        found = [child for child in child_elements(found[-1]) if member_key(child) == key]
    return [element for element in found if not path or not is_empty_array(element)]


def _selector(path: Path, container: Any) -> str:
    steps = [element_name(key).replace(".", "\\.") for key in path if isinstance(key, str)]
    return " > ".join(["json", *steps, *(["*"] if isinstance(container, dict) else [])])
