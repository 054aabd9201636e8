"""Make one part of the page for a keyword: static, live, or a query's result."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

from turbohtml import Element, Text

from webquery.connection import Connection
from webquery.errors import SourceError
from webquery.mashup.parts.extraction import extract, script_reason
from webquery.mashup.parts.layout import lay_out
from webquery.mashup.parts.navigate import TargetPage, load_target
from webquery.mashup.parts.pictures import with_pictures
from webquery.mashup.wacdl.description import Description, MashupTarget
from webquery.report.effect import cut_short
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.report.report import Report
from webquery.report.secrets import Secrets
from webquery.settings.fields import Settings
from webquery.values import plain_text

MAX_ROWS = 1000

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class MashupPart:
    """One finished part: its content, the URL that it came from, and its report."""

    content: str | TargetPage
    """A fragment of HTML, or the page that a live part is to run."""
    source: str | None
    report: Report


def is_live(target: MashupTarget) -> bool:
    return any(content.kind == "dynamic" for content in target.contents)


def frame_targets(description: Description) -> list[MashupTarget]:
    """Give a target for each frame: one with static and dynamic contents becomes two."""
    return [each for target in description.targets for each in _split(target)]


def _split(target: MashupTarget) -> Iterator[MashupTarget]:
    live = tuple(content for content in target.contents if content.kind == "dynamic")
    static = tuple(content for content in target.contents if content.kind != "dynamic")
    if live and static:
        yield replace(target, contents=static)
        title = target.title or target.name
        place = asdict(target.live_box) if target.live_box else {"left": None, "top": None}
        yield replace(target, contents=live, name=f"{target.name} (live)", title=title, **place)
    else:
        yield target


def start_part(
    target: MashupTarget, keyword: str, settings: Settings, folder: Path
) -> Future[MashupPart]:
    return in_thread(f"part {target.name}", lambda: make_part(target, keyword, settings, folder))


def in_thread(name: str, load: Callable[[], _T]) -> Future[_T]:
    """Load in a thread of its own, so that a slow site holds up neither other work nor Ctrl-C."""
    future: Future[_T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(load())
        except Exception as error:  # noqa: BLE001 (it is raised where the result is read)
            future.set_exception(error)

    threading.Thread(target=work, name=name, daemon=True).start()
    return future


def make_part(target: MashupTarget, keyword: str, settings: Settings, folder: Path) -> MashupPart:
    style = folder / target.style if target.style else None
    xml = Element("part", {"name": target.name, "keyword": keyword})
    if target.query is not None:
        own = replace(settings, browser=settings.browser or target.browser)
        report = _add_rows(xml, target.query, keyword, own)
        return MashupPart(lay_out(xml, style, settings), None, report)
    if is_live(target):
        target_page = load_target(target, keyword, settings, folder)
        return MashupPart(target_page, _masked_url(target_page), target_page.report)
    target_page = load_target(
        target,
        keyword,
        settings,
        folder,
        lambda page: script_reason(page, target, keyword, settings),
    )
    ledger, page = merged_ledger(target_page.report), target_page.page
    try:
        xml.extend(extract(target_page, target.contents, settings, ledger))
    except SourceError as error:
        if unrendered := [gap.detail for gap in page.gaps if gap.kind == "needs-browser"]:
            error.remedy = unrendered[0]
        elif target.input_type:
            error.remedy = f"the site may have nothing for this keyword; if it has, {error.remedy}"
        raise
    xml.attrs.update({"url": _masked_url(target_page), "title": page.title or ""})
    for gap in page.gaps:
        ledger.add(gap)
    html = with_pictures(lay_out(xml, style, settings), target_page, settings, ledger)
    return MashupPart(html, _masked_url(target_page), ledger.report())


def merged_ledger(*reports: Report) -> Ledger:
    """Give a ledger that starts with the counts and entries of these reports."""
    ledger = Ledger()
    for report in reports:
        ledger.rows += report.rows
        ledger.requests += report.requests
        ledger.documents += report.documents
        ledger.completeness |= report.completeness
        ledger.listings += report.listings
        for entries in (report.gaps, report.broken, report.excluded, report.notes):
            for entry in entries:
                ledger.add(entry)
    return ledger


def _masked_url(target_page: TargetPage) -> str:
    return Secrets().mask(target_page.page.url)


def _add_rows(xml: Element, query: str, keyword: str, settings: Settings) -> Report:
    with Connection(settings) as connection:
        result = connection.sql(query, {"keyword": keyword})
        rows = list(islice(result, MAX_ROWS + 1))
        names = result.columns
        result.close()
        report = result.report
    for row in rows[:MAX_ROWS]:
        xml.append(Element("row", {}, list(map(_field, names, row))))
    if len(rows) > MAX_ROWS:
        cut = Gap(
            "truncated",
            None,
            f"a part shows {MAX_ROWS:,} rows; use LIMIT to choose them",
            code="part-rows",
        )
        others = (gap for gap in report.gaps if gap.kind != "truncated" or gap.url)
        report = replace(
            report, rows=MAX_ROWS, gaps=(cut, *others), effect=cut_short(report.effect)
        )
    xml.attrs["complete"] = str(report.complete).lower()
    xml.attrs["verdict"] = report.verdict
    return report


def _field(name: str, value: object) -> Element:
    if value is None:
        return Element("field", {"name": name, "null": "true"})
    return Element("field", {"name": name}, [Text(plain_text(value))])
