"""The ranges that list parts of a page. To add one, add an entry to `PAGE_PARTS`."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.documents.page import Page


@dataclass(frozen=True, slots=True, kw_only=True)
class PagePart:
    """A kind of range with any number of rows for each page, such as `Anchor` or `Section`.

    Every such range also has the columns `base` and `position`, which the loader fills.
    """

    read: Callable[["Page", "RowsOf"], Sequence[Any]]
    """Gives a page's rows, each with an attribute for each column."""
    columns: Mapping[str, str]
    """The name and SQL type of each column that `*` gives."""
    named_columns: Mapping[str, str] = field(default_factory=dict)
    """The columns that a query gets only by naming them."""
    is_costly: bool = False
    """Whether to put off reading a page until it has passed the query's WHERE clause."""


class PageRows(NamedTuple):
    """The rows of one page, stored by column."""

    size: int
    columns: list[list[Any]]


@dataclass(frozen=True, slots=True)
class RowsOf:
    """The extractor of a page part: it reads the columns `names` of the range `kind`."""

    kind: str
    names: tuple[str, ...]
    settings: Settings = field(hash=False)

    def __call__(self, page: "Page") -> PageRows:
        rows = PAGE_PARTS[self.kind].read(page, self)
        return PageRows(len(rows), [[getattr(row, name) for row in rows] for name in self.names])


def _anchors(page: "Page", wanted: RowsOf) -> Sequence[Any]:
    from webquery.documents.content.links import anchors

    return anchors(page, labels="label" in wanted.names)


def _resources(page: "Page", _: RowsOf) -> Sequence[Any]:
    from webquery.documents.content.links import resources

    return resources(page)


def _sections(page: "Page", _: RowsOf) -> Sequence[Any]:
    from webquery.documents.content.sections import sections

    return sections(page)


class _ConditionRow(NamedTuple):
    form: int
    attribute: str
    kind: str
    operators: str
    domain: str
    fields: str


def _conditions(page: "Page", wanted: RowsOf) -> Sequence[Any]:
    from webquery.forms.understanding import understand

    forms = understand(page, wanted.settings) if page.format == "html" else []
    return [
        _ConditionRow(n, c.attribute, c.kind, *map(json.dumps, (c.operators, c.domain, c.fields)))
        for n, form in enumerate(forms, 1)
        for c in form.conditions
    ]


TEXT = "VARCHAR"
TEXTS = "VARCHAR[]"
"""A row holds a list as JSON text."""

PAGE_PARTS: dict[str, PagePart] = {
    "Anchor": PagePart(
        read=_anchors,
        columns={"base": TEXT, "href": TEXT, "label": TEXT, "kind": TEXT},
        named_columns={"rel": TEXT, "raw": TEXT, "line": "INTEGER"},
    ),
    "Resource": PagePart(
        read=_resources,
        columns={"base": TEXT, "href": TEXT, "tag": TEXT},
        named_columns={"raw": TEXT, "line": "INTEGER"},
    ),
    "Section": PagePart(
        read=_sections,
        columns={"url": TEXT, "heading": TEXT, "level": "INTEGER", "markdown": TEXT},
        named_columns={"text": TEXT},
    ),
    "Condition": PagePart(
        read=_conditions,
        columns={
            "form": "INTEGER",
            "attribute": TEXT,
            "kind": TEXT,
            "operators": TEXTS,
            "domain": TEXTS,
            "fields": TEXTS,
        },
        is_costly=True,
    ),
}
