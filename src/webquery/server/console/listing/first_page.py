"""A listing's first page as the browser holds it, and the numbers that name its elements."""

from dataclasses import dataclass
from typing import Self

from turbohtml import Element

from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.settings.fields import Settings
from webquery.sources import with_limits


@dataclass(frozen=True, slots=True, kw_only=True)
class FirstPage:
    """An HTML page's text. Each job parses it anew, and so arrives at the same numbers."""

    url: str
    media_type: str
    source: str

    @classmethod
    def of(cls, page: Page) -> Self:
        return cls(url=page.url, media_type=page.media_type, source=page.source)

    def opened(self, settings: Settings) -> Page:
        options = with_limits(ReadOptions(format="html", encoding="utf-8"), settings)
        body = self.source.encode(errors="replace")
        return Page(self.url, body, {"content-type": self.media_type}, options=options)


def numbered(page: Page) -> dict[Element, int]:
    """Give each element's place in the document."""
    return {element: number for number, element in enumerate(page.tree.iter_elements())}
