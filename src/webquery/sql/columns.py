"""The columns of each kind of range, and what must be read from a page to compute them."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from webquery.documents.links import anchors, resources
from webquery.documents.page import Page
from webquery.navigation.reading import Extractor

if TYPE_CHECKING:  # A worker process imports this module, and starts sooner without these.
    from webquery.navigation.trail import Found
    from webquery.settings import Settings
    from webquery.sql.ranges import RangeKind

TEXT, TEXTS = "VARCHAR", "VARCHAR[]"

STAR_COLUMNS: dict[RangeKind, dict[str, str]] = {
    "Document": {
        **dict.fromkeys(("url", "title", "text", "type"), TEXT),
        "length": "BIGINT",
        "modif": "TIMESTAMPTZ",
        "depth": "INTEGER",
    },
    "Anchor": dict.fromkeys(("base", "href", "label", "kind"), TEXT),
    "Resource": dict.fromkeys(("base", "href", "tag"), TEXT),
    "Section": {"url": TEXT, "heading": TEXT, "level": "INTEGER", "markdown": TEXT},
    "Condition": {
        "form": "INTEGER",
        **dict.fromkeys(("attribute", "kind"), TEXT),
        **dict.fromkeys(("operators", "domain", "fields"), TEXTS),
    },
    "Record": {},
}
NAMED_COLUMNS: dict[RangeKind, dict[str, str]] = {
    "Document": {
        "status": "INTEGER",
        "headers": "MAP(VARCHAR, VARCHAR)",
        "source": TEXT,
        "markdown": TEXT,
        "metadata": "JSON",
        "score": "DOUBLE",
        "position": "BIGINT",
    },
    "Anchor": {"rel": TEXT, "raw": TEXT, "line": "INTEGER", "position": "BIGINT"},
    "Resource": {"raw": TEXT, "line": "INTEGER", "position": "BIGINT"},
    "Section": {"base": TEXT, "text": TEXT, "position": "BIGINT"},
    "Condition": {"base": TEXT, "position": "BIGINT"},
    "Record": {"base": TEXT, "position": "BIGINT"},
}


def title(page: Page) -> str | None:
    return page.title


def text(page: Page) -> str | None:
    return page.text


def source(page: Page) -> str | None:
    return None if page.format == "binary" else page.source


def markdown(page: Page) -> str | None:
    from webquery.documents import markdown

    return markdown.markdown(page)


def metadata(page: Page) -> str | None:
    from webquery.documents import metadata

    return metadata.metadata(page)


def _media_type(found: Found) -> str | None:
    stated = found.document.response.headers.get("content-type", "")
    return stated.partition(";")[0].strip().lower() or None


def _modified(found: Found) -> str | None:
    from datetime import UTC, datetime, timedelta
    from email.utils import parsedate_tz

    if parts := parsedate_tz(found.document.response.headers.get("last-modified")):
        try:
            return str(datetime(*parts[:6], tzinfo=UTC) - timedelta(seconds=parts[9] or 0))
        except (ValueError, OverflowError):
            return None
    return None


READ_FROM_PAGE: dict[str, Extractor] = {
    extractor.__name__: extractor for extractor in (title, text, source, markdown, metadata)
}
KNOWN_ON_ARRIVAL: dict[str, Callable[[Found], Any]] = {
    "url": lambda found: found.document.url,
    "type": _media_type,
    "length": lambda found: found.document.length,
    "modif": _modified,
    "depth": lambda found: found.depth,
    "status": lambda found: found.document.response.status,
    "headers": lambda found: json.dumps(found.document.response.headers),
    "score": lambda found: found.start.score,
}


@dataclass(frozen=True, slots=True)
class Pick:
    """Reads `pick(d, selector)`, or with `every` the JSON of `pick_all`."""

    selector: str
    every: bool
    settings: Settings

    def __call__(self, page: Page) -> str | None:
        from webquery.selectors.selector import compile_selector, item_text

        items = []
        if page.format not in ("binary", "text"):
            items = compile_selector(self.selector, settings=self.settings).select(page)
        if self.every:
            return json.dumps([item_text(item) for item in items])
        return item_text(items[0]) if items else None


class PageRows(NamedTuple):
    size: int
    columns: list[list[Any]]


@dataclass(frozen=True, slots=True)
class RowsOf:
    """Reads the named columns of a page's anchors, resources, sections or conditions."""

    kind: RangeKind
    names: tuple[str, ...]
    settings: Settings

    def __call__(self, page: Page) -> PageRows:
        rows = self._rows(page)
        return PageRows(len(rows), [[getattr(row, name) for row in rows] for name in self.names])

    def _rows(self, page: Page) -> list[Any]:
        if self.kind == "Anchor":
            return anchors(page, labels="label" in self.names)
        if self.kind == "Resource":
            return resources(page)
        if self.kind == "Section":
            from webquery.documents.sections import sections

            return sections(page)
        from webquery.forms.understanding import understand

        forms = understand(page, self.settings) if page.format == "html" else []
        return [
            _Condition(n, c.attribute, c.kind, *map(json.dumps, (c.operators, c.domain, c.fields)))
            for n, form in enumerate(forms, 1)
            for c in form.conditions
        ]


class _Condition(NamedTuple):
    form: int
    attribute: str
    kind: str
    operators: str
    domain: str
    fields: str
