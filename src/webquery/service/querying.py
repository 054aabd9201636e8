"""The job behind /sql, as a worker process runs it: a query's result as JSON Lines."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from webquery.errors import LimitError
from webquery.report.effect import cut_short
from webquery.report.entries import Gap
from webquery.report.report import Report
from webquery.report.ticking import ticking
from webquery.run import Run
from webquery.service.stopping import asked_to_stop
from webquery.settings.fields import Settings
from webquery.values import embedded_json, json_text

Emit = Callable[[bytes], None]

# JSON allows these in a string, but many readers of lines take them for a line's end.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_CHUNK_BYTES = 64_000
_PROGRESS_SECONDS = 0.25
_ENTRY_KINDS = ("gaps", "broken", "excluded", "notes")
"""Sent as they come, since a query that is stopped or fails gets no report."""


def line(name: str, content: object) -> bytes:
    return json.dumps({name: content}).encode() + b"\n"


def run_sql(
    settings: Settings, emit: Emit, query: str, params: Any, max_rows: int, progress: bool
) -> None:
    emit_run(Run(query, params, settings), settings, emit, max_rows, progress)


def emit_run(run: Run, settings: Settings, emit: Emit, max_rows: int, progress: bool) -> None:
    """Emit whole lines: the columns, the rows and the report. The run is closed afterwards."""
    with run:
        with _emitting_progress(run, emit) if progress else nullcontext():
            emit(line("columns", run.columns))
            if progress:
                emit(line("types", run.types))
            is_whole = _emit_rows(run, emit, max_rows, settings.max_bytes)
        report = run.report() if is_whole else _cut_short(run, max_rows)
    emit(line("report", report.to_dict()))


def _emit_rows(run: Run, emit: Emit, rows_left: int, max_bytes: int) -> bool:
    encoders: Sequence[Callable[[Any], str]] = [
        embedded_json if name == "JSON" else json_text for name in run.types
    ]
    for batch in run.batches():
        chunk = bytearray()
        for row in batch[:rows_left]:
            values = ", ".join([encode(value) for encode, value in zip(encoders, row, strict=True)])
            if len(values) > max_bytes:
                raise LimitError(
                    f"A row is larger than {max_bytes:,} bytes",
                    remedy="select less, or raise --max-bytes",
                    code="max-bytes",
                    setting="max_bytes",
                )
            if not values.isascii():
                values = _LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", values)
            chunk += f'{{"row": [{values}]}}\n'.encode(errors="backslashreplace")
            if len(chunk) > _CHUNK_BYTES:
                emit(bytes(chunk))
                chunk.clear()
        if chunk:
            emit(bytes(chunk))
        rows_left -= len(batch)
        if rows_left < 0:
            return False
    return True


def _cut_short(run: Run, max_rows: int) -> Report:
    run.cancel()
    report = run.report()
    gap = Gap(
        "limit",
        None,
        f"the result has more than {max_rows:,} rows; raise --max-rows",
        code="max-rows",
    )
    # The engine counts the rows that it computed, which are more than were sent.
    effect = cut_short(report.effect)
    return replace(report, rows=max_rows, filled={}, gaps=(gap, *report.gaps), effect=effect)


@contextmanager
def _emitting_progress(run: Run, emit: Emit) -> Iterator[None]:
    """Tell the caller how far the run has come, and stop it when the caller asks."""
    began, sent = time.monotonic(), 0

    def emit_progress() -> None:
        nonlocal sent
        if asked_to_stop.is_set() and not run.wrap_up():
            run.cancel(wait=False)
        counts = run.progress()._asdict()
        if counts["total"] is None:
            del counts["found"], counts["total"]
        news = run.entries_after(sent).to_dict()
        entries = {name: news[name] for name in _ENTRY_KINDS}
        sent += sum(map(len, entries.values()))
        seconds = round(time.monotonic() - began, 1)
        emit(line("progress", counts | {"seconds": seconds} | entries))

    with ticking(_PROGRESS_SECONDS, emit_progress):
        yield
