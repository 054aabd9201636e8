"""Tell a Python caller that an answer has gaps."""

import sys
import warnings

from webquery.errors import IncompleteWarning, with_keyword
from webquery.report.report import Report


def warn_of_gaps(report: Report) -> None:
    if not report.gaps:
        return
    first, more = report.gaps[0], len(report.gaps) - 1
    # Programs filter warnings by their first words, so these stay as released.
    message = ": ".join(
        filter(None, ("The answer is incomplete", first.kind, first.url, first.detail))
    )
    message = with_keyword(message, first.setting)
    if more:
        message += f" (and {more:,} more)"
    if report.effect.columns:
        message += f". Effect: {report.effect}."
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("webquery."):
        frame = frame.f_back
    # With no registry, each incomplete answer warns, also in a loop whose gaps read the same.
    warnings.warn_explicit(
        message,
        IncompleteWarning,
        frame.f_code.co_filename,
        frame.f_lineno,
        frame.f_globals.get("__name__", ""),
    )
