"""Move the headers and extracted values of old pages to a temporary file, past a memory budget."""

import io
import pickle
from collections import deque
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol, cast

from webquery.documents.page import Page
from webquery.fetch.messages import Request, Response
from webquery.pages.body_store import BodyStore
from webquery.pages.extraction import Extractor

# The size of a page's values is estimated as that of its body, plus a fixed overhead.
_BUDGET = 128 * 2**20
_FIXED_WEIGHT = 2 * 2**10
_TOO_LARGE_TO_SPILL = 4 * 2**20
_LENGTH_BITS = 40
_NO_VALUES = cast("dict[Extractor, Any]", MappingProxyType({}))
"""Shared by all pages, so a page that gets a value again needs a new dict."""


class SpilledResponse(NamedTuple):
    """What stays in memory of a response that has moved to the file."""

    request: Request
    url: str
    root: str | None
    store: "SpillStore"
    place: int
    """Its offset and length as one number, which takes a quarter of the memory of a pair."""


class Spillable(Protocol):
    """The part of a stored page that the spill store reads and changes."""

    head: Response | SpilledResponse
    length: int | None
    values: dict[Extractor, Any]
    spilled: tuple[Extractor, ...]


class SpillStore:
    """A temporary file for what a later range may still need of the oldest pages."""

    def __init__(self) -> None:
        self._store = BodyStore()
        self._recent: deque[tuple[Spillable, tuple[Extractor, ...], int]] = deque()
        self._weight = 0
        self._budget = _BUDGET
        self._shared: dict[tuple[Extractor, ...], tuple[Extractor, ...]] = {}
        self._last: tuple[SpilledResponse, Response] | None = None

    def admit(self, document: Spillable) -> None:
        """Count a new page toward the budget, and spill the oldest that exceed it."""
        weight = (document.length or 0) + _FIXED_WEIGHT
        if document.values and weight < _TOO_LARGE_TO_SPILL:
            self._recent.append((document, tuple(document.values), weight))
            self._weight += weight
        while self._weight > self._budget:
            oldest, extractors, weight = self._recent.popleft()
            self._weight -= weight
            # A long run needs the room for what it keeps of every URL.
            self._budget = max(_BUDGET // 8, self._budget - weight // 4)
            self._spill(oldest, extractors)

    def response(self, head: SpilledResponse) -> Response:
        # The same object again lets a reader keep the page that it has just parsed.
        if self._last is None or self._last[0] is not head:
            status, headers, gaps = pickle.loads(self._load(head))
            whole = Response(head.request, head.url, status, headers, None, head.root, gaps)
            self._last = head, whole
        return self._last[1]

    def unpack(self, document: Spillable, extractor: Extractor) -> Any:
        assert isinstance(document.head, SpilledResponse)
        packed = io.BytesIO(self._load(document.head))
        pickle.load(packed)
        return pickle.load(packed)[document.spilled.index(extractor)]

    def close(self) -> None:
        self._store.close()

    def _load(self, head: SpilledResponse) -> bytes:
        return self._store.load(divmod(head.place, 1 << _LENGTH_BITS))

    def _spill(self, document: Spillable, extractors: tuple[Extractor, ...]) -> None:
        head, values, packed = document.head, document.values, io.BytesIO()
        assert isinstance(head, Response)
        # Only values extracted on loading are sure to pickle. A form, read later, holds elements.
        spilled = tuple([each for each in extractors if each in values])
        pickle.dump((head.status, head.headers, head.gaps), packed)
        _Packer(packed).dump([values[each] for each in spilled])
        offset, length = self._store.write(packed.getvalue())
        place = offset << _LENGTH_BITS | length
        document.head = SpilledResponse(head.request, head.url, head.root, self, place)
        document.spilled = self._shared.setdefault(spilled, spilled)
        for each in spilled:
            del values[each]
        if not values:
            document.values = _NO_VALUES


def without_tree(page: Page) -> tuple[Any, ...]:
    """Pickle a Page as its URL, body and headers."""
    unread = partial(Page, options=page.options, root=page.root)
    return unread, (page.url, page.body, dict(page.headers))


class _Packer(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        return without_tree(value) if isinstance(value, Page) else NotImplemented
