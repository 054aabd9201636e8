"""Pickling of a crawl task's result. Most links are on many pages, so each URL is sent once."""

import io
import pickle
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import count, islice
from typing import Any

from webquery.documents.content.links import Targets
from webquery.documents.page import Page
from webquery.pages.readers.shards.messages import CrawlPart
from webquery.pages.spill import without_tree


class PartPacker:
    """Packs the parts of one result, for one `PartUnpacker` to take in their order."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)

    def pack(self, part: CrawlPart) -> bytes:
        sent = len(self._numbers)
        try:
            packed = self._dump(part)
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
            # The run reads these pages itself.
            packed = self._dump(part._replace(pages=[(*page[:5], {}, ()) for page in part.pages]))
        new_urls = list(islice(reversed(self._numbers), len(self._numbers) - sent))
        return pickle.dumps(new_urls[::-1]) + packed

    def _dump(self, part: CrawlPart) -> bytes:
        pickler = pickle.Pickler(packed := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        pickler.dispatch_table = {Page: without_tree, Targets: self._numbered}
        pickler.dump(part)
        return packed.getvalue()

    def _numbered(self, links: Targets) -> tuple[Any, ...]:
        number = self._numbers.__getitem__
        local, others = [*map(number, links.local)], [*map(number, links.other_servers)]
        return _links, (links.fragment, local, others)


class PartUnpacker:
    """Unpacks the parts of one result."""

    def __init__(self) -> None:
        self._urls: list[str] = []

    def unpack(self, packed: bytes) -> CrawlPart:
        file = io.BytesIO(packed)
        self._urls += pickle.load(file)
        part: CrawlPart = _Unpickler(file, self._urls).load()
        return part


def _links(
    url: Callable[[int], str], fragment: bool, local: list[int], others: list[int]
) -> Targets:
    return Targets(fragment, tuple(map(url, local)), tuple(map(url, others)))


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, urls: list[str]) -> None:
        super().__init__(file)
        self._urls = urls

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return partial(_links, self._urls.__getitem__) if found is _links else found
