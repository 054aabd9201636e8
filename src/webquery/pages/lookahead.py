"""How a task in another process goes on from a page by itself, ahead of the run's walk."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol
from zlib import crc32

from webquery.fetch.messages import Request, Response
from webquery.pages.extraction import Extractor

RoutePlace = tuple[int, int]
"""The number of a state of the path's automaton, and the steps taken to it."""


def checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


class SeenSet:
    """The URLs and marks that were met on one host. Earlier tasks' come as checksums.

    A checksum may take a new URL for a known one. The run's walk then asks for that page itself.
    """

    def __init__(self, known: set[int]) -> None:
        self.added: list[int] = []
        self._known = known
        self._texts: set[str] = set()

    def add(self, text: str) -> bool:
        """Tell whether it is new."""
        self._texts.add(text)
        if (number := checksum(text)) in self._known:
            return False
        self._known.add(number)
        self.added.append(number)
        return True

    def add_all(self, texts: Iterable[str]) -> list[str]:
        """Give those that are new."""
        met = self._texts
        return [text for text in texts if text not in met and self.add(text)]


class Route(Protocol):
    """A path, as far as a page's values show where it leads. It can be pickled."""

    def follow(
        self, place: RoutePlace, response: Response, values: Mapping[Extractor, Any], seen: SeenSet
    ) -> Iterable[tuple[Request, RoutePlace]]:
        """Give new requests that the walk will make. In doubt, it gives fewer."""


class Lookahead(NamedTuple):
    """The route that a requested page lies on, and its place there."""

    route: Route
    place: RoutePlace
