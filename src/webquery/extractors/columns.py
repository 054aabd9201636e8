"""The `Document` columns that are read from the page itself, and `pick`."""

import json
from dataclasses import dataclass, field

from webquery.documents.page import Page
from webquery.pages.extraction import Extractor
from webquery.settings.fields import Settings


def title(page: Page) -> str | None:
    return page.title


def text(page: Page) -> str | None:
    return page.text


def source(page: Page) -> str | None:
    return page.source if page.handler.is_text else None


def markdown(page: Page) -> str | None:
    from webquery.documents.content import markdown

    return markdown.markdown(page)


def metadata(page: Page) -> str | None:
    from webquery.documents.content import metadata

    return metadata.metadata(page)


def headline(page: Page) -> str | None:
    from webquery.documents.content.facts import headline

    return headline.headline(page)


def author(page: Page) -> str | None:
    from webquery.documents.content.facts import author

    return author.author(page)


def published(page: Page) -> str | None:
    from webquery.documents.content.facts import published

    day = published.published(page)
    return day.isoformat() if day else None


def language(page: Page) -> str | None:
    from webquery.documents.content.facts import language

    return language.language(page)


PAGE_COLUMNS: dict[str, Extractor] = {
    extractor.__name__: extractor
    for extractor in (
        title,
        text,
        source,
        markdown,
        metadata,
        headline,
        author,
        published,
        language,
    )
}


@dataclass(frozen=True, slots=True)
class Pick:
    """The extractor of `pick(d, selector)` or, with `every`, of `pick_all` as a JSON list."""

    selector: str
    every: bool
    settings: Settings = field(hash=False)

    @property
    def sql_type(self) -> str:
        return "VARCHAR[]" if self.every else "VARCHAR"

    def __call__(self, page: Page) -> str | None:
        from webquery.selectors.selector import compile_selector, item_text

        items = []
        if page.model is not None:
            items = compile_selector(self.selector, settings=self.settings).select(page)
        if self.every:
            return json.dumps([item_text(item) for item in items])
        return item_text(items[0]) if items else None
