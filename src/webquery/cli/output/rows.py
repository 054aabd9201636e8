"""Run a query, and write its rows as they are found."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from webquery.atomic import AtomicFile, replacing
from webquery.cli import status
from webquery.cli.interruption import Interruption
from webquery.cli.output.destination import Destination, partial_name, text_file, write_stdout
from webquery.cli.output.progress import ProgressLine
from webquery.cli.output.summary import ReportOptions
from webquery.cli.output.terminal import count_of, print_message
from webquery.cli.output.writers import Rows, RowWriter, Write
from webquery.report.effect import cut_short
from webquery.report.entries import Gap

if TYPE_CHECKING:
    from webquery.run import Run

# Ctrl-C waits for the rows of one batch to be written.
_ROWS_AT_ONCE = 2048


def write_result(run: "Run", output: Destination, reporting: ReportOptions) -> int:
    """Write the rows and the summary, close the run, and give the exit status.

    After Ctrl-C the rows so far go to a `.partial` file, and the file of `-o` is left alone.
    """
    try:
        return _write_result(run, output, reporting)
    except Exception as error:
        reporting.fail(error, run.report())
        raise


def _write_result(run: "Run", output: Destination, reporting: ReportOptions) -> int:
    interruption = Interruption(run.wrap_up, partial(run.cancel, wait=False))
    with ExitStack() as stack:
        draft = stack.enter_context(replacing(output.path)) if output.path else None
        progress = stack.enter_context(ProgressLine(enabled=not reporting.quiet))
        progress.watch(run.progress)
        stack.enter_context(run)
        if draft and output.format == "parquet":
            with interruption:
                run.write_parquet(draft.path)
            written = run.progress().rows
        else:
            write = stack.enter_context(text_file(draft.path)) if draft else write_stdout
            written = _write_rows(run, output, write, progress, interruption)
        if draft and interruption.happened and not written:
            raise KeyboardInterrupt
        partial_path = _rename_to_partial(draft) if draft and interruption.happened else None
    report = run.report()
    if not interruption.happened:
        return reporting.finish(report)
    # The run itself may have ended, with rows still waiting to be written.
    gaps = [gap for gap in report.gaps if gap.kind != "truncated" or gap.url]
    stopped = Gap("truncated", None, "interrupted before the end", code="interrupted")
    effect = cut_short(report.effect)
    reporting.finish(replace(report, rows=written, gaps=(stopped, *gaps), effect=effect))
    if partial_path:
        print_message(
            f"{output.path} was not written; {count_of(written, 'row')} went to {partial_path}."
        )
    return status.INTERRUPTED


def _write_rows(
    run: "Run",
    output: Destination,
    write: Write,
    progress: ProgressLine,
    interruption: Interruption,
) -> int:
    # A query that fails before its first row must leave no header behind.
    writer: RowWriter | None = None
    written = 0
    with interruption:
        for rows in _small_batches(run):
            with interruption.deferred(), progress.hidden():
                writer = writer or output.row_writer(write, run.columns, run.types)
                writer.add(rows)
                written += len(rows)
                if output.on_terminal:  # A table holds its first rows back for a moment.
                    progress.between_draws = partial(writer.add, [])
    with progress.hidden():
        progress.between_draws = None
        if writer or not interruption.happened:
            (writer or output.row_writer(write, run.columns, run.types)).finish()
        elif output.format == "json":
            write("[]\n")
    return written


def _small_batches(run: "Run") -> Iterator[Rows]:
    for batch in run.batches():
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            yield batch[start : start + _ROWS_AT_ONCE]


def _rename_to_partial(draft: AtomicFile) -> Path | None:
    if draft.path == draft.target:
        return None
    draft.target = partial_name(draft.target)
    return draft.target
