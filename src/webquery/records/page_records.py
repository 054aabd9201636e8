"""Reads the records of one page, as text. It keeps no state, so it may run in a worker process."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlsplit

from webquery.documents.page import Page
from webquery.errors import Error, QueryError
from webquery.records.conforming import conforming_fields
from webquery.records.declared import declared_field
from webquery.records.fields import Field, Rows
from webquery.records.finding import matched_rows, natural_rows
from webquery.records.signs.empty import says_empty
from webquery.records.signs.envelope import envelope_of
from webquery.records.sources.files import parts_of
from webquery.records.sources.json_wrappers import shown_fields
from webquery.records.spec import RecordSpec
from webquery.records.tally import PageTally, tally_of
from webquery.records.types.engine import memory_limit
from webquery.report.entries import Gap
from webquery.selectors.selector import compile_selector
from webquery.settings.fields import Settings

_BOUND = "[v-if], [v-show], [v-else], [x-show], [ng-if], [ng-show], [ng-hide], #app, #root, #__next"
_TABLE_PART = re.compile(r"[./> ]*(?:tr|thead|tbody|tfoot|caption)(?![\w-])")


@dataclass(frozen=True, slots=True)
class SamplePage:
    """A page with no records or an empty column, kept unparsed so that a hint can be made later."""

    page: Page
    settings: Settings

    @classmethod
    def of(cls, page: Page, settings: Settings) -> "SamplePage":
        unparsed = Page(
            page.url, page.body, dict(page.headers), options=page.options, root=page.root
        )
        return cls(unparsed, settings)


@dataclass(frozen=True, slots=True)
class PageRecords:
    """The records of one page as untyped fields, with the gaps and notes from reading them."""

    url: str
    count: int
    fields: list[Field]
    """The declared columns in their order, or the source's own."""
    tally: PageTally
    sample: SamplePage | None = None
    findings: list[Gap | str] = field(default_factory=list)
    parts: Sequence[tuple[str | None, int]] = ()
    """The sheets, members or pages that the rows are from, each with its number of them."""


def check(spec: RecordSpec, settings: Settings) -> None:
    """Raise QueryError for a fault in the range itself, such as a bad selector."""
    for selector in (spec.matches, spec.expect):
        if isinstance(selector, str):
            compile_selector(selector, settings=settings)
    names: set[str] = set()
    for column in spec.columns or ():
        if column.name.lower() in names:
            raise QueryError(
                f"COLUMNS names {column.name} twice",
                remedy="rename one of them",
                code="duplicate-column",
            )
        names.add(column.name.lower())
        if column.selector is not None:
            compile_selector(column.selector, relative=True, settings=settings)
    if spec.schema is not None:
        from webquery.schemas.schema import read_schema

        read_schema(spec.schema)


def read_records(page: Page, spec: RecordSpec, settings: Settings) -> PageRecords:
    """Read a page. Raise SourceError if it is unreadable, or has several sets of natural rows."""
    if not page.content or page.content.isspace():
        return PageRecords(page.url, 0, [], PageTally(), sample=SamplePage.of(page, settings))
    with memory_limit(settings):
        if page.model == "json":
            envelope_of(page)  # It parses a large document again, so not beside the rows.
        rows = find_rows(page, spec, settings)
        fields = _fields(page, rows, spec, settings)
        tally = tally_of(page, rows, spec, settings)
    states_none = tally.stated is not None and tally.stated.sure and tally.stated.total == 0
    if not rows.count and (states_none or _says_empty(page, rows, spec)):
        tally = replace(tally, says_empty=True)
    is_explained = tally.says_empty or tally.has_gap
    needs_hint = any(map(is_empty, fields)) if rows.count else not is_explained
    return PageRecords(
        page.url,
        rows.count,
        fields,
        tally,
        SamplePage.of(page, settings) if needs_hint and (spec.columns or not rows.count) else None,
        [*rows.gaps, *(f"{page.url}: {note}" for note in rows.notes)],
        parts=parts_of(page, rows) if page.options.opened else (),
    )


def find_rows(page: Page, spec: RecordSpec, settings: Settings) -> Rows:
    """Give the rows that `MATCHES` picks or, without it, the page's natural rows."""
    if spec.matches is None:
        return natural_rows(page)
    # Columns that look for rows take each matched table as one record.
    seeks_rows = any(_TABLE_PART.match(column.selector or "") for column in spec.columns or ())
    return matched_rows(page, spec.matches, settings, open_tables=not seeks_rows)


def is_empty(column: Field) -> bool:
    values = column.values
    return not any(values) if isinstance(values, list) else values.null_count == len(values)


def _fields(page: Page, rows: Rows, spec: RecordSpec, settings: Settings) -> list[Field]:
    if spec.schema is not None:
        return conforming_fields(page, rows, spec, settings)
    if spec.columns is None:
        is_natural_json = page.model == "json" and spec.matches is None
        return shown_fields(rows.fields, spec.named) if is_natural_json else rows.fields
    if not rows.count:
        return []
    return [declared_field(page, rows, column, settings) for column in spec.columns]


def may_fill_later(page: Page) -> bool:
    """Tell whether a page's word that it has no records may stand only until its scripts run."""
    if page.tree.select_one(_BOUND) is not None:
        return True
    return page.tree.select_one("table:has(th):not(:has(td))") is not None and _awaits_script(page)


def answers_search(page: Page) -> bool:
    """Tell whether the server has put words from the page's URL into one of its boxes."""
    asked = {value for _, value in parse_qsl(urlsplit(page.url).query) if not value.isdecimal()}
    return any(box.attr("value") in asked for box in page.tree.select("input[value]"))


def _awaits_script(page: Page) -> bool:
    """Tell whether a script may yet fill an empty table.

    It is not so where the server has answered a search, and no table has an id or data for one.
    """
    if page.tree.find("script") is None:
        return False
    return not answers_search(page) or any(
        name == "id" or name.startswith(("data-", "hx-", "v-", "x-", "ng-"))
        for table in page.tree.select("table:not(:has(td)), table:not(:has(td)) > tbody")
        for name in table.attrs
    )


def _says_empty(page: Page, rows: Rows, spec: RecordSpec) -> bool:
    if page.model == "html":
        return (rows.stated_empty and not _awaits_script(page)) or says_empty(page)
    if rows.stated_empty:
        return True
    try:
        natural = natural_rows(page) if spec.matches else None
    except Error:
        return False
    return natural is not None and natural.stated_empty and not natural.count
