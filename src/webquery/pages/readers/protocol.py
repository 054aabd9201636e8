"""What the page store relies on from a reader, and what a reader gives it."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from webquery.documents.page import Page
from webquery.fetch.messages import Failure, Request, Response
from webquery.fetch.protocol import Fetcher
from webquery.pages.body_store import Stored
from webquery.pages.extraction import Extracted, Extractor

BodyLocation = Stored | None
"""How a reader finds a body again. None where the body went unread."""


class LoadedPage(NamedTuple):
    """A fetched page, with the values that its extractors gave."""

    response: Response
    """Without its body."""
    length: int | None
    stored: BodyLocation
    extracted: Extracted

    @classmethod
    def unread(cls, response: Response, extracted: Extracted) -> "LoadedPage":
        """Give a page whose body was passed by, with the length that its server stated."""
        stated = response.headers.get("content-length", "")
        return cls(response, int(stated) if stated.isdecimal() else None, None, extracted)


class Reader(Protocol):
    """Fetches pages, runs extractors on them, and keeps their bodies until it is closed."""

    @property
    def fetcher(self) -> Fetcher:
        """The fetcher that its requests go through."""

    def submit(self, request: Request, extractors: Collection[Extractor]) -> None:
        """Queue a request, and name the extractors to run on its page."""

    def poll(self, seconds: float) -> list[LoadedPage | Failure]:
        """Give what has been fetched and read, waiting at most this long for the first."""

    def keep(self, body: bytes) -> BodyLocation:
        """Store the body of a page that was fetched and read elsewhere."""

    def page(self, response: Response, stored: BodyLocation) -> Page:
        """Give a page that was loaded earlier."""

    def extract(
        self, response: Response, stored: BodyLocation, extractors: Collection[Extractor]
    ) -> Extracted:
        """Run more extractors on a page that was loaded earlier."""

    def close(self) -> None:
        """Abandon the requests under way, and drop the bodies."""
