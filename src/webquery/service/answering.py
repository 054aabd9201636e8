"""The jobs behind the MCP tools, as a worker process runs them. Each emits one `AgentAnswer`."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from webquery.errors import Cancelled, LimitError, SourceError
from webquery.report.effect import cut_short
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger, Progress
from webquery.run import Run
from webquery.service.policy import Limits
from webquery.service.selecting import fetched, forms_of
from webquery.settings.fields import Settings
from webquery.values import embedded_json, json_text

MOST_KEPT = 20_000_000
"""Characters of rows in one answer, which waits in the server's memory to be read on."""
_SHARE_OF_TIME = 0.9
"""Of --max-time. A query stops itself then, so that what it found is not lost with its process."""
_PROGRESS_SECONDS = 0.5
# A reader sees none of these, and a model does: Unicode's tags can spell whole sentences.
_INVISIBLE = re.compile(
    "[\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentAnswer:
    """The whole answer to a tool call, before it is cut into pieces."""

    head: dict[str, Any]
    """What every piece repeats. It has the `report`."""
    lists: Mapping[str, list[str]] = field(default_factory=dict)
    """Each item is JSON text."""
    text: str | None = None


Tell = Callable[[AgentAnswer | Progress], None]


def answer_sql(settings: Settings, tell: Tell, limits: Limits, query: str, params: Any) -> None:
    watched: list[Any] = []
    with _watching(watched, tell, limits) as is_late, Run(query, params, settings) as run:
        watched.append(run)
        answer = _rows(run, limits, is_late, {})
    tell(answer)


def answer_get(settings: Settings, tell: Tell, limits: Limits, wishes: dict[str, Any]) -> None:
    from webquery.jobs.get.query import Wanted, start

    watched: list[Any] = []
    with _watching(watched, tell, limits) as is_late:
        try:
            run, written = start(Wanted(**wishes), settings, watched.append)
        except Cancelled:
            raise _out_of_time(limits) from None
        with run:
            watched.append(run)
            answer = _rows(run, limits, is_late, {"query": written.text})
    tell(answer)


def answer_read(settings: Settings, tell: Tell, _: Limits, url: str) -> None:
    from webquery.browser.needs import needs_browser
    from webquery.documents.content.markdown import markdown

    ledger = Ledger()
    page = fetched(url, settings, ledger)
    if (text := markdown(page)) is None:
        raise SourceError(
            f"{page.url} has no text to read",
            remedy="if it holds a table, read that with the get tool",
            code="unknown-format",
        )
    for gap in filter(None, [*page.gaps, None if settings.browser else needs_browser(page)]):
        ledger.add(gap)
    head = {"url": ledger.secrets.mask(page.url), "title": page.title}
    tell(AgentAnswer(head=_head(head, ledger.report().to_dict()), text=_visible(text)))


def answer_forms(settings: Settings, tell: Tell, _: Limits, url: str) -> None:
    ledger = Ledger()
    forms = _items(forms_of(url, settings, ledger))
    tell(AgentAnswer(head=_head({}, ledger.report().to_dict()), lists={"forms": forms}))


def answer_audit(
    settings: Settings, tell: Tell, limits: Limits, url: str, options: dict[str, Any]
) -> None:
    from webquery.jobs.audit.audit import audit

    watched: list[Any] = []
    with _watching(watched, tell, None):
        found = audit(url, settings, **options, on_start=watched.append)
    head = found.to_dict()
    names = [name for name, value in head.items() if isinstance(value, list) and name != "depths"]
    lists = {name: _items(head.pop(name)) for name in names}
    head["counts"] = {name: len(items) for name, items in lists.items()}
    # The lists have these already.
    report: dict[str, Any] = found.report.to_dict() | {"broken": [], "excluded": []}
    tell(AgentAnswer(head=_head(head, report), lists=lists))


def _rows(run: Run, limits: Limits, is_late: threading.Event, head: dict[str, Any]) -> AgentAnswer:
    encoders = [embedded_json if name == "JSON" else json_text for name in run.types]
    rows: list[str] = []
    room, gap = MOST_KEPT, None
    for row in (row for batch in run.batches() for row in batch):
        text = f"[{', '.join(encode(v) for encode, v in zip(encoders, row, strict=True))}]"
        if (room := room - len(text)) < 0 or len(rows) == limits.max_rows:
            most = f"{MOST_KEPT:,} characters" if room < 0 else f"{len(rows):,} rows (--max-rows)"
            detail = f"the result has more than {most}; aggregate, filter or select less"
            gap = Gap("limit", None, detail, code="max-rows")
            break
        rows.append(_visible(text))
    run.cancel()
    report = run.report()
    if not gap and is_late.is_set() and any(each.code == "stopped" for each in report.gaps):
        error = _out_of_time(limits)
        gap = Gap("limit", None, f"{error.cause}; {error.remedy}", code=error.code)
    if gap:
        gaps, effect = (gap, *report.gaps), cut_short(report.effect)
        report = replace(report, rows=len(rows), filled={}, gaps=gaps, effect=effect)
    head = {"columns": run.columns, "types": run.types, **head}
    return AgentAnswer(head=_head(head, report.to_dict()), lists={"rows": rows})


def _out_of_time(limits: Limits) -> LimitError:
    return LimitError(
        f"The call used up its {limits.max_time:g} s",
        remedy="ask for less at a time, or raise --max-time",
        code="max-time",
    )


@contextmanager
def _watching(watched: list[Any], tell: Tell, limits: Limits | None) -> Iterator[threading.Event]:
    """Tell the progress of the last of `watched`, and stop it within `limits`, if given."""
    done, is_late = threading.Event(), threading.Event()
    seconds = min(limits.max_time * _SHARE_OF_TIME, limits.max_time - 2) if limits else math.inf
    stop_at = time.monotonic() + seconds

    def watch() -> None:
        while not done.wait(_PROGRESS_SECONDS):
            for latest in watched[-1:]:
                tell(latest.progress())
                if time.monotonic() > stop_at:
                    is_late.set()
                    if isinstance(latest, Ledger):
                        latest.cancelled = True
                    else:
                        latest.cancel(wait=False)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield is_late
    finally:
        done.set()
        thread.join()


def _visible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def _items(values: Iterable[object]) -> list[str]:
    return [_visible(json_text(value)) for value in values]


def _head(members: dict[str, Any], report: dict[str, Any]) -> dict[str, Any]:
    head: dict[str, Any] = json.loads(_visible(json_text({**members, "report": report})))
    return head
