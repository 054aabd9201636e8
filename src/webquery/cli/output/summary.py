"""The end of a command: the report's summary, `--report`, and the exit status."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import click

from webquery.atomic import check_writable
from webquery.cli import status
from webquery.cli.options import Callback, command_secrets, flag, option_group
from webquery.cli.output.destination import Destination, partial_name
from webquery.cli.output.failures import gap_of_error
from webquery.cli.output.terminal import count_of, styled
from webquery.errors import Error
from webquery.report.counts import Completeness
from webquery.report.effect import assumed_effect
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.report.report import Report

_SHOWN = 3
_BAR = 20
_MOST_BARS = 12
_LONGEST_DETAIL = 400


@dataclass(frozen=True, slots=True)
class ReportOptions:
    """The flags that say what to do with a report: `--report`, `--allow-partial`, `--quiet`."""

    path: Path | None = None
    allow_partial: bool = False
    quiet: bool = False
    baseline: str | None = None
    saved: set[Path] = field(default_factory=set)
    """The files that a report was written to."""

    def finish(self, report: Report, *, noun: str | None = "row") -> int:
        """Write the report and its summary, and give the exit status. `noun` names a row."""
        if self.path is not None:
            self._save(report, self.path)
        if not (self.quiet and report.complete):
            click.echo("\n".join(summary(report, noun)), err=True)
        return status.COMPLETE if report.complete or self.allow_partial else status.GAPS

    def fail(self, error: Exception, so_far: Report) -> None:
        """Write the report of a command that failed, so that an older one cannot pass for it."""
        if self.path is None:
            return
        gap = gap_of_error(error, command_secrets())
        others = [g for g in so_far.gaps if g.url or g.code not in (gap.code, "stopped")]
        effect = assumed_effect(so_far.filled, has_gaps=True)
        with suppress(Error, OSError):  # The first error is the one to tell of.
            self._save(replace(so_far, gaps=(*others, gap), effect=effect), self.path)

    def _save(self, report: Report, path: Path) -> None:
        # An incomplete run must not replace the baseline, or the next run would accept its loss.
        if (
            not report.complete
            and self.baseline
            and Path(self.baseline).resolve() == path.resolve()
        ):
            path = partial_name(path)
            click.echo(styled(f"The baseline is kept; this run's report is {path}."), err=True)
        Destination("json", path).write_json(report.to_dict())
        self.saved.add(path)


def _collect_options(arguments: dict[str, Any]) -> None:
    path = arguments.pop("report")
    if path is not None:
        check_writable(path)
    baseline = arguments.get("baseline") or os.environ.get("WEBQUERY_BASELINE")
    arguments["reporting"] = ReportOptions(
        path, arguments.pop("allow_partial"), arguments.pop("quiet"), baseline
    )


_FLAGS = [
    flag(
        "Output",
        "--report",
        type=click.Path(readable=False, path_type=Path),
        metavar="FILE",
        help="Write the report to this file, as JSON.",
    ),
    flag("Output", "--allow-partial", is_flag=True, help="Exit 0 although there are gaps."),
    flag("Output", "-q", "--quiet", is_flag=True, help="Say nothing of a complete result."),
]


def report_options(callback: Callback) -> Callback:
    """Add the flags of the report, which the command gets as `reporting`."""

    @functools.wraps(callback)
    def call(*, reporting: ReportOptions, **arguments: Any) -> Any:
        try:
            return callback(reporting=reporting, **arguments)
        except Exception as error:
            if not reporting.saved:
                reporting.fail(error, Ledger().report())
            raise

    return option_group(_FLAGS, _collect_options)(call)


def summary(report: Report, noun: str | None = "row") -> Iterator[str]:
    """Give the verdict, what it rests on, and a few lines for each thing that a result lacks."""
    yield _headline(report, noun)
    for line in report.basis.splitlines()[:_MOST_BARS]:
        yield styled(f"  {_one_line(line)}", dim=report.verified)
    by_kind: dict[str, list[Gap]] = defaultdict(list)
    for gap in report.gaps:
        by_kind[gap.kind].append(gap)
    for kind, gaps in by_kind.items():
        for gap in gaps[:_SHOWN]:
            place = f" ({_one_line(gap.url)})" if gap.url else ""
            yield f"  {styled(kind + ':', fg='yellow')} {styled(_one_line(gap.detail) + place)}"
        if len(gaps) > _SHOWN:
            more = f"and {len(gaps) - _SHOWN:,} more; --report FILE lists them all"
            yield f"  {styled(kind + ':', fg='yellow')} {more}"
    if report.gaps and report.effect.columns:
        yield f"  {styled('effect:', bold=True)} {styled(_one_line(str(report.effect)))}"
    for name, completeness in report.completeness.items():
        yield from _completeness_bars(name, completeness)
    for note in report.notes[:_MOST_BARS]:
        yield styled(f"  note: {_one_line(note)}", dim=True)


def _headline(report: Report, noun: str | None) -> str:
    counts = [count_of(report.rows, noun)] if noun else []
    for number, one, many in (
        (report.documents, "document", None),
        (report.requests, "request", None),
        (len(report.broken), "broken link", None),
        (len(report.excluded), "URL excluded", "URLs excluded"),
    ):
        if number:
            counts.append(count_of(number, one, many))
    ending = f": {', '.join(counts)}." if counts else "."
    if report.complete:
        return styled(f"Complete{ending}", dim=True)
    return (
        styled(f"Incomplete, {count_of(len(report.gaps), 'gap')}", fg="yellow", bold=True) + ending
    )


def _completeness_bars(name: str, completeness: Completeness) -> Iterator[str]:
    incomplete = [
        (_one_line(f"{name}.{column}"), counts)
        for column, counts in completeness.fields.items()
        if counts.missing_values and counts.values
    ]
    width = max((len(label) for label, _ in incomplete[:_MOST_BARS]), default=0)
    for label, counts in incomplete[:_MOST_BARS]:
        present = counts.values - counts.missing_values
        # Rounding down keeps one loss in a million from looking like none.
        filled, percent = _BAR * present // counts.values, 100 * present // counts.values
        bar = styled("█" * filled, fg="green") + styled("░" * (_BAR - filled), fg="red")
        dropped = f" ({counts.dropped_values:,} dropped)" if counts.dropped_values else ""
        yield (
            f"  {styled(label.ljust(width))} {bar} {percent:3}%  "
            f"{counts.missing_values:,} of {counts.values:,} missing{dropped}"
        )
        yield from _example_pages(counts.pages)
    if len(incomplete) > _MOST_BARS:
        yield f"  and {count_of(len(incomplete) - _MOST_BARS, 'more incomplete column')}"


def _example_pages(pages: Sequence[str]) -> Iterator[str]:
    for page in pages[: _SHOWN - 1]:
        yield styled(f"    on {_one_line(page)}", dim=True)


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_DETAIL else text[:_LONGEST_DETAIL] + "…"
