"""Where a JSON document has its records, also within the envelope of an API."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

Path = tuple[str | int, ...]

PAYLOAD_KEY = re.compile(
    r"data|rows|results?|items|records|hits|features|entries|values?|docs|edges|nodes|objects"
    r"|content|list|@graph|bindings",
    re.IGNORECASE,
)
COLUMN_NAMES = re.compile(r"col(?:umn)?s|column_?names|fields|headers?", re.IGNORECASE)
_METADATA_KEY = re.compile(
    r"_?(?:links|meta[ _]?(?:data)?|errors?|warnings|included|\w*facets?\w*|aggregations|filters"
    r"|sort|schema|pagination|paging|page_?info|@context|response_?(?:metadata|header)"
    r"|continue|limits|normalized|searchinfo)",
    re.IGNORECASE,
)
_STATUS_KEY = re.compile(
    r"\w*(?:total|count|pages?|cursor|more)|(?:total|page|next|prev|num)\w*|offset|limit|start"
    r"|status|ok|success|code|message|query|took|version|batchcomplete|@odata\.\w+",
    re.IGNORECASE,
)
_NEXT_TOKEN = re.compile(r"next_?(?:page_?)?(?:token|cursor)", re.IGNORECASE)
MAX_ENVELOPE_DEPTH = 8


def record_lists(document: Any) -> dict[Path, Any]:
    """Give the collections with the best claim to be the records, by the keys that lead to them.

    There is none where the document is itself one record.
    """
    if isinstance(document, list) or (_is_keyed(document) and len(document) > 1):
        return {(): document}
    if not isinstance(document, dict):
        return {}
    found = dict(_collections(document))
    paths = [path for path in found if PAYLOAD_KEY.fullmatch(str(path[-1]))]
    full = [path for path in found if found[path]]
    paths = [path for path in paths if found[path]] or paths or full or list(found)
    # A Relay connection may list the same records as `edges` and as `nodes`.
    paths = [p for p in paths if p[-1] != "edges" or (*p[:-1], "nodes") not in paths]
    return {path: found[path] for path in (paths if full else paths[:1])}


def omits_its_list(document: Any) -> bool:
    """Tell an envelope that has no record and so leaves its list out, as Google's do."""
    if not isinstance(document, dict) or len(document) > 5:
        return False
    is_google = re.fullmatch(r"\w+#\w+", str(document.get("kind")))
    content = set(content_keys(document)) - {"kind", "etag"}
    is_envelope = is_google or "batchcomplete" in document or any(map(_NEXT_TOKEN.match, document))
    return not content and "query" not in document and bool(is_envelope)


def main_list(document: Any) -> tuple[Path, Any] | None:
    """Give the records or, of several lists, the first: those after it mostly serve it."""
    if follows_its_envelope(document):
        return (), document[1]
    return next(iter(record_lists(document).items()), None)


def follows_its_envelope(document: Any) -> bool:
    """Tell the form `[{"page": 1, ...}, [records]]`."""
    return (
        isinstance(document, list)
        and len(document) == 2
        and list(map(type, document)) == [dict, list]
        and any(map(_STATUS_KEY.fullmatch, document[0]))
    )


def _collections(container: dict[str, Any], path: Path = ()) -> Iterator[tuple[Path, Any]]:
    content = content_keys(container)
    lone = [key for key in container if isinstance(container[key], list | dict)]
    for key in content or (lone if len(lone) == 1 and isinstance(container[lone[0]], list) else ()):
        value = container[key]
        wrapped = len(content) <= 1 or bool(PAYLOAD_KEY.fullmatch(key))
        if isinstance(value, list):
            if COLUMN_NAMES.fullmatch(key) and len(content) > 1:
                continue
            if is_batch_of_one(value):
                yield (*path, key, 0, "hits"), value[0]["hits"]
            elif wrapped or any(isinstance(item, dict | list) for item in value[:10]):
                yield (*path, key), value
        elif wrapped and _is_keyed(value):
            yield (*path, key), value
        elif isinstance(value, dict) and len(path) < MAX_ENVELOPE_DEPTH:
            inner = _collections(value, (*path, key))
            yield from (each for each in inner if wrapped or _holds_records(each[1]))


def is_batch_of_one(items: Any) -> bool:
    """Tell `[{"hits": [...], "nbHits": 9}]`, the response to a batch that held one search."""
    if not isinstance(items, list) or len(items) != 1 or not isinstance(items[0], dict):
        return False
    return isinstance(items[0].get("hits"), list) and "id" not in items[0]


def content_keys(container: dict[str, Any]) -> list[str]:
    """The keys that are no part of an envelope."""
    return [
        key
        for key, value in container.items()
        if not _METADATA_KEY.fullmatch(key)
        and (not _STATUS_KEY.fullmatch(key) or _leads_to_list(value))
    ]


def _leads_to_list(value: Any) -> bool:
    """Tell the `query` or `message` that holds a response's records from one that describes it."""
    if not isinstance(value, dict):
        return isinstance(value, list)
    return _is_keyed(value) or any(
        _is_keyed(member) or (isinstance(member, list) and (not member or _holds_records(member)))
        for member in value.values()
    )


def _holds_records(collection: Any) -> bool:
    return isinstance(collection, dict) or any(isinstance(i, dict | list) for i in collection[:10])


def _is_keyed(value: Any) -> bool:
    """Tell an object of like objects, such as records by name, from a record or an envelope."""
    if not isinstance(value, dict) or not all(isinstance(each, dict) for each in value.values()):
        return False
    if len(value) < 2:  # A last page may have one record, under its own number.
        return any(
            key.isdecimal() and int(key[:20]) in each.values() for key, each in value.items()
        )
    if any(map(PAYLOAD_KEY.fullmatch, value)) and len(content_keys(value)) < len(value) < 5:
        return False
    shared = max(Counter(chain.from_iterable(value.values())).values(), default=0)
    return shared >= max(2, len(value) / 3)
