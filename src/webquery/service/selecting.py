"""The jobs behind /select and /forms, as a worker process runs them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from webquery.browser.needs import needs_browser
from webquery.documents.on_demand import opened
from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.documents.source import DETECT_ALL
from webquery.documents.unified import strip_round_trip
from webquery.errors import LimitError, RefusedError, SourceError, UsageError
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.selectors.selection import select
from webquery.service.worker import selector_alarm
from webquery.settings.fields import Settings
from webquery.sources import load, with_limits

Output = Literal["xml", "json", "text"]

_URL = re.compile(r"\s*(?:(?:https?://[^\n\r]*)|(?:file:|[a-z][a-z0-9+.-]+://)\S*)\s*", re.I)
_INLINE = "inline:"
_SAXON_HEAD_START = 2.0
"""Seconds by which Saxon's own time limit, which spares this process, may come first."""


class Upload(NamedTuple):
    """A document as it was posted, to be decoded as a fetched one is."""

    body: bytes
    content_type: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class SelectRequest:
    """The input of a select job: a source, a query, and the format of the output."""

    data: str | Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    query: str = "/"
    language: str | None = None
    namespaces: Mapping[str, str] = field(default_factory=dict)
    round_trip: bool = True
    wrap: bool = True
    output: Output = "xml"


class SelectResult(NamedTuple):
    """The output of a select or forms job: the response's body, and the gaps."""

    body: bytes
    gaps: tuple[Gap, ...]
    language: str | None = None


def open_source(
    data: str | Upload, options: ReadOptions, settings: Settings, ledger: Ledger
) -> Page:
    """Give the page that `data` names or is, with its tree built."""
    if isinstance(data, str) and _URL.fullmatch(data):
        return _with_tree(fetched(data, settings, ledger, options))
    if isinstance(data, str):
        # Text is decoded already, whatever character set it declares.
        data, options = Upload(data.encode()), replace(options, encoding="utf-8")
    headers = {"content-type": data.content_type}
    try:
        page = _with_tree(Page(_INLINE, data.body, headers, options=with_limits(options, settings)))
    except SourceError as error:
        raise UsageError(
            error.cause.replace(_INLINE, "The data"),
            remedy=error.remedy,
            code=error.code,
            setting=error.setting,
        ) from None
    for gap in page.gaps:
        ledger.add(gap)
    return page


def _with_tree(page: Page) -> Page:
    page = opened(page)
    if page.model is None:
        raise SourceError(
            f"{page.url} is not HTML, XML, JSON or CSV",
            remedy="if it is one of these, say which, as in format=csv; "
            "a URL begins with http:// or https://",
            code="unknown-format",
        )
    try:
        _ = page.tree
    except SourceError as error:
        if error.remedy:
            error.remedy = error.remedy.replace("--from ", "format=").replace("--from", "`format`")
        raise
    return page


def fetched(
    url: str, settings: Settings, ledger: Ledger, options: ReadOptions = DETECT_ALL
) -> Page:
    scheme = url.strip().partition(":")[0].lower()
    remedy = "give a URL that begins with http:// or https://"
    if scheme == "file":
        raise RefusedError(
            "A server's callers may read no local file", remedy=remedy, code="local-file"
        )
    if scheme not in ("http", "https") or ":" not in url:
        raise UsageError("The source is not an HTTP or HTTPS URL", remedy=remedy, code="bad-url")
    return load(url, settings, ledger, options)


def run_select(settings: Settings, request: SelectRequest, max_items: int) -> SelectResult:
    ledger = Ledger()
    page = open_source(request.data, request.options, settings, ledger)
    if not request.round_trip:
        strip_round_trip(page.tree)
    with selector_alarm(settings.selector_timeout + _SAXON_HEAD_START):
        found = select(
            page,
            request.query,
            language=request.language,
            namespaces=request.namespaces,
            settings=settings,
            ledger=ledger,
        )
    if len(found) > max_items:
        raise LimitError(
            f"The query selects {len(found):,} items, which is more than {max_items:,}",
            remedy="select fewer, or raise --max-rows",
            code="max-rows",
        )
    if not found and not settings.browser and (gap := needs_browser(page)):
        ledger.add(gap)
    if request.output == "xml":
        text = found.to_xml(wrap=request.wrap)
    else:
        text = found.to_json() if request.output == "json" else found.to_text()
    return SelectResult(_body(text, settings), ledger.report().gaps, found.language)


def forms_of(url: str, settings: Settings, ledger: Ledger) -> list[dict[str, Any]]:
    from webquery.forms.understanding import understand

    page = fetched(url, settings, ledger)
    forms = understand(page, settings)
    found = settings.browser or any(form.conditions for form in forms)
    if not found and (gap := needs_browser(page)):
        ledger.add(gap)
    return [form.to_dict() for form in forms]


def run_forms(settings: Settings, url: str) -> SelectResult:
    ledger = Ledger()
    text = json.dumps({"forms": forms_of(url, settings, ledger)}, ensure_ascii=False)
    return SelectResult(_body(text + "\n", settings), ledger.report().gaps)


def _body(text: str, settings: Settings) -> bytes:
    body = text.encode(errors="backslashreplace")
    if len(body) > settings.max_bytes:
        raise LimitError(
            f"The result is larger than {settings.max_bytes:,} bytes",
            remedy="select less, or raise --max-bytes",
            code="max-bytes",
            setting="max_bytes",
        )
    return body
