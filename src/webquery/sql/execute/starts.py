"""Turn a range's inputs into the requests or pages that a walk starts from."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from webquery import urls
from webquery.browser.views import given_view, linked_view
from webquery.errors import QueryError, SourceError
from webquery.fetch.messages import Request
from webquery.navigation.frontier import Start
from webquery.navigation.paths import STAY
from webquery.pages.store import PageStore
from webquery.report.entries import Broken, Excluded, Gap
from webquery.sql.engine import tree
from webquery.sql.execute.inputs import Input
from webquery.sql.plan.planner import Fill


def starts_of(
    pages: PageStore, fill: Fill, inputs: list[Input], *, whole: bool, may_stop_early: bool
) -> Iterator[Start]:
    range_ = fill.table.range
    for key, start, session, values in inputs:
        if range_.start == "index":
            yield from _indexed(pages, fill, key, whole, may_stop_early)
        elif start is None or any(value is None for value in values):
            continue
        elif fill.table.start_table:
            yield Start(key, pages.documents[start], values, required=_is_given(fill))
        elif range_.request:
            from webquery.sql.execute.requests import request_of

            resolve = partial(given_url if range_.request.has_fixed_url else computed_url, pages)
            if written := request_of(pages, range_.request, start, session or 0, resolve):
                yield Start(key, written, values, required=fill.table.key is None)
        elif range_.start == "given":
            request = Request(given_url(pages, as_url(fill, start)), whole=whole)
            request = given_view(request, start, pages.settings, pages.ledger)
            yield Start(key, request, values, required=True)
        elif computed := computed_url(pages, as_url(fill, start)):
            # No page had a say in where this leads, so it is as much the user's as a string.
            is_constant = tree.is_constant([*fill.url_choices, *fill.table.inputs[:1]])
            if urls.is_web(computed) and is_constant:
                pages.fetcher.trust(computed)
            request = Request(computed, session=session or 0, whole=whole)
            request = linked_view(request, start, pages.settings)
            yield Start(key, request, values, is_written=is_constant and not fill.url_choices)


def _is_given(fill: Fill) -> bool:
    """Tell whether a range starts from the one page that a string or a parameter names."""
    source = fill.table.start_table
    return source is not None and source.range.start == "given" and source.range.path == STAY


def as_url(fill: Fill, value: Any) -> str:
    if not isinstance(value, str):
        raise QueryError(
            f"{fill.label} needs a URL as text, and was given {str(value)[:60]}",
            remedy="give it a column that holds a URL, such as d.url or a.href",
            span=fill.span,
            code="bad-url",
        )
    return value


def given_url(pages: PageStore, text: str) -> str:
    """Resolve a URL that the user wrote. Only these may name files."""
    if text == "-":
        raise SourceError(
            "A query cannot start from standard input",
            remedy="save it as a file, and name that",
            code="no-input",
        )
    url = urls.start_url(text, allow_files=pages.settings.confinement is None)
    pages.fetcher.trust(url)
    return url


def computed_url(pages: PageStore, text: str) -> str | None:
    """Resolve a URL that the query computed, or report why it cannot be fetched."""
    url = urls.resolve(text)
    if url is not None and (urls.is_web(url) or url.startswith("file:")):
        url = urls.without_fragment(url)
        return None if pages.ledger.forbids(url) else url
    if url is not None:
        pages.ledger.add(Excluded(url[:200], "neither HTTP nor HTTPS"))
    elif text.lstrip().lower().startswith(("http:", "https:", "//")):
        pages.ledger.add(Broken(text[:200], None, "not a valid URL"))
    else:
        detail = "not an absolute URL: one that a query computes must begin with http or https"
        pages.ledger.add(Gap("failed", text[:200], detail, code="bad-url"))
    return None


def _indexed(pages: PageStore, fill: Fill, key: Any, whole: bool, lazily: bool) -> Iterator[Start]:
    from webquery.index.search import Hit, conforming, mentions

    range_ = fill.table.range
    hits: Iterable[Hit]
    if range_.mentions is not None:
        hits = mentions(range_.mentions, pages.settings, pages.ledger, lazily=lazily)
    else:
        hits = conforming(range_.schema or "", pages.settings)
    trusted: set[str] = set()
    for hit in hits:
        if hit.root and hit.root not in trusted and pages.settings.confinement is None:
            trusted.add(hit.root)
            pages.fetcher.trust(hit.root)
        if url := computed_url(pages, hit.url):
            yield Start(key, Request(url, whole=whole), score=hit.score)
