"""The jobs that read a listing: from its URL, and again from its query."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from webquery.documents.page import Page
from webquery.documents.parts import SeveralPartsError
from webquery.documents.text import visible_text
from webquery.errors import Error, SourceError, UsageError
from webquery.jobs.get.query import Wanted, WrittenQuery, start
from webquery.pages.store import PageStore
from webquery.records.auto.choice import NoListError, data_choices
from webquery.records.auto.ranking import ranked_lists
from webquery.records.spec import RecordSpec
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.report.ticking import ticking
from webquery.run import Run, stopped_error
from webquery.server.console.listing.draft import QueryDraft
from webquery.server.console.listing.first_page import FirstPage, numbered
from webquery.service.policy import Limits
from webquery.service.querying import Emit, emit_run, line
from webquery.service.stopping import asked_to_stop
from webquery.settings.fields import Settings
from webquery.sql_quoting import quote_string

_DOUBT = "doubtful-list"
_PROGRESS_SECONDS = 0.25
_LONGEST_SAMPLE = 60
_LONGEST_EXCERPT = 6000


@dataclass(frozen=True, slots=True)
class ListDoubt:
    """Why the list that was found may not be the page's. Other columns do not settle that."""

    url: str | None
    detail: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Rereading:
    """A listing's query, to be run again."""

    query: str
    params: dict[str, str]
    doubts: list[ListDoubt]
    replays: bool


def run_listing(
    settings: Settings, emit: Emit, wanted: Wanted, archive: Path, limits: Limits
) -> None:
    """Emit a `listing` line that tells what was found, and then the lines of /sql."""
    settings = _with_archive(settings, archive, replays=False)
    of_parts: dict[str, Any] = {}
    try:
        run, written = _started(wanted, settings, emit)
    except SeveralPartsError as error:
        wanted, of_parts = _for_one_part(wanted, error)
        run, written = _started(wanted, settings, emit)
    with run:
        # The written query hides a password, and would not run again without it.
        masked = run.mask(wanted.url)
        query = written.text
        if masked != wanted.url:
            query = query.replace(quote_string(masked), "$url", 1)
        listing = {
            "draft": QueryDraft.of(query, written.spec),
            "notes": [_note(each, is_doubt=each == written.doubt) for each in written.notes],
            "doubts": [ListDoubt(g.url, g.detail) for g in run.report().gaps if g.code == _DOUBT],
            **_described(written, settings, limits),
            **of_parts,
        }
        emit(line("listing", to_jsonable_python(listing)))
        emit_run(run, settings, emit, limits.max_rows, True)


def run_again(
    settings: Settings, emit: Emit, asked: Rereading, archive: Path, max_rows: int
) -> None:
    """Run a listing's query: on the pages in the archive if it `replays`, or else on the web."""
    settings = _with_archive(settings, archive, replays=asked.replays)
    ledger = Ledger()
    for doubt in asked.doubts:
        ledger.add(Gap("no-records", doubt.url, doubt.detail, code=_DOUBT))
    with ExitStack() as stack:
        store = stack.enter_context(closing(PageStore(settings, ledger)))
        run = Run(asked.query, asked.params, settings, pages=store)
        stack.pop_all()
    emit_run(run, settings, emit, max_rows, True)


def _started(wanted: Wanted, settings: Settings, emit: Emit) -> tuple[Run, WrittenQuery]:
    """Start as `get` does, which may look at many pages first: tell of those, and heed a stop."""
    stores: list[PageStore] = []

    def tick() -> None:
        for store in stores:
            store.is_stopping = asked_to_stop.is_set()
            counts = {"documents": len(store.documents), "requests": store.ledger.requests}
            emit(line("progress", counts))

    try:
        with ticking(_PROGRESS_SECONDS, tick):
            return start(wanted, settings, on_store=stores.append, names_flags=False)
    except NoListError as error:
        raise SourceError(
            error.cause,
            remedy="start from a page that lists several; if scripts build it, use --browser",
            code="unlikely-lists" if error.has_other_lists else error.code,
            setting=error.setting,
        ) from None
    except Error:
        if asked_to_stop.is_set():
            raise stopped_error() from None
        raise


def _for_one_part(wanted: Wanted, error: SeveralPartsError) -> tuple[Wanted, dict[str, Any]]:
    """Offer a file's parts, such as a ZIP's members, as its lists, and ask for the chosen one."""
    values: list[Any] = [*error.values, "*"] if error.option != "table" else [*error.values]
    value = values[min(wanted.number or 1, len(values)) - 1]
    names = [f"All {error.option}s together" if each == "*" else str(each) for each in values]
    described: dict[str, Any] = {"lists": [{"sample": name} for name in names]}
    if wanted.number is None:
        size = f"{len(error.values)} {error.option}s"
        described["notes"] = [_note(f"this is only the first of the file's {size}", is_doubt=True)]
    options = replace(wanted.options, **{error.option: value})
    return replace(wanted, number=None, options=options), described


def _note(text: str, *, is_doubt: bool) -> dict[str, Any]:
    return {"text": text, "isDoubt": is_doubt}


def _with_archive(settings: Settings, archive: Path, *, replays: bool) -> Settings:
    if settings.replay:
        return settings
    if replays and not archive.exists():
        raise UsageError("The pages are no longer kept", remedy="fetch them", code="bad-archive")
    if replays:
        return replace(settings, replay=str(archive))
    return replace(settings, record=str(archive))


def _described(written: WrittenQuery, settings: Settings, limits: Limits) -> dict[str, Any]:
    """Give the first page's lists, and the page itself or, if it is not HTML, its beginning."""
    page = written.pages[0]
    if page.format != "html":
        choices = data_choices(page, settings)
        text = page.source if page.handler.is_text else ""
        return {
            "format": page.format,
            "excerpt": text[:_LONGEST_EXCERPT],
            "lists": [{"count": count, "sample": _data_name(spec)} for spec, count in choices],
        }
    # The browser sends it back with each click, as JSON, which may double its size.
    fits = len(page.content) < limits.max_request // 2
    return {
        "format": page.format,
        "page": FirstPage.of(page) if fits else None,
        "lists": _html_lists(written.pages),
    }


def _html_lists(pages: Sequence[Page]) -> list[dict[str, Any]]:
    numbers = numbered(pages[0])
    return [
        {
            "count": len(found.records),
            "sample": visible_text(found.elements[0])[:_LONGEST_SAMPLE],
            "isContent": found.is_content,
            "numbers": [numbers[part] for record in found.records for part in record],
        }
        for found in ranked_lists(pages)
    ]


def _data_name(spec: RecordSpec) -> str:
    options = spec.options
    return str(spec.matches or options.sheet or options.member or options.table or "")
