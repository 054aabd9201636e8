"""The form in which the browser receives a part."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from webquery.mashup.assets import asset
from webquery.mashup.parts.hits import NOTHING_FOUND
from webquery.mashup.parts.part import MashupPart
from webquery.mashup.wacdl.description import MashupTarget
from webquery.report.entries import Gap
from webquery.report.report import Report
from webquery.report.verdicts import LABELS, Verdict
from webquery.service.problems import problem_of

STATIC_SANDBOX = "allow-popups allow-popups-to-escape-sandbox"
STATIC_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src * data:; media-src *; base-uri 'none'"
)

_GAPS_SHOWN = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """One part as the page's script receives it: its content and gaps, or its error."""

    name: str
    html: str | None = None
    """A static part's document."""
    frame: str | None = None
    """A live part's URL."""
    source: str | None = None
    summary: str | None = None
    verdict: Verdict | None = None
    basis: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    remedy: str | None = None
    is_empty: bool = False
    """The error is only that the site does not list the keyword."""


def card_of(
    target: MashupTarget, part: MashupPart, *, html: str | None = None, frame: str | None = None
) -> Card:
    return Card(
        name=target.name,
        html=html,
        frame=frame,
        source=part.source,
        summary=_summary(part.report) if target.query else None,
        verdict=part.report.verdict if target.query else None,
        basis=part.report.basis.splitlines()[:_GAPS_SHOWN],
        gaps=[*_gaps(part.report), *(_effect(part.report) if target.query else ())],
        notes=[*part.report.notes[:_GAPS_SHOWN], *_losses(part.report)],
    )


def error_card(name: str, error: Exception) -> Card:
    problem = problem_of(error)
    if problem.code == "no-such-option":
        remedy = f"{problem.detail}; {problem.remedy}"
        return Card(name=name, error=f"{NOTHING_FOUND}.", remedy=remedy, is_empty=True)
    return Card(name=name, error=problem.detail, remedy=problem.remedy)


def static_document(fragment: str) -> str:
    return f'<!doctype html><meta charset="utf-8"><style>{asset("part.css")}</style>{fragment}'


def footer(card: Card) -> str:
    """Give a part's footer as HTML, for a snapshot or a browser that runs no scripts."""
    kinds = {
        "summary": [card.summary or ""],
        "basis": card.basis,
        "gap": card.gaps,
        "note": card.notes,
    }
    lines = (f'<p class="{k}">{escape(text)}</p>' for k in kinds for text in kinds[k] if text)
    return f'<footer class="{card.verdict or ""}">{"".join(lines)}</footer>'


def _summary(report: Report) -> str:
    counts = ((report.rows, "row"), (report.documents, "document"), (report.requests, "request"))
    facts = ", ".join(f"{number:,} {noun}{'' if number == 1 else 's'}" for number, noun in counts)
    return f"{LABELS[report.verdict]}: {facts}"


def _effect(report: Report) -> list[str]:
    return [f"effect: {report.effect}"] if report.gaps else []


def _gaps(report: Report) -> list[str]:
    lines = [_gap_line(gap) for gap in report.gaps[:_GAPS_SHOWN]]
    more = len(report.gaps) - _GAPS_SHOWN
    return [*lines, f"and {more:,} more gaps"] if more > 0 else lines


def _gap_line(gap: Gap) -> str:
    line = f"{gap.kind}: {gap.detail}"
    return f"{line} ({gap.url})" if gap.url and gap.url not in gap.detail else line


def _losses(report: Report) -> Iterator[str]:
    for name, completeness in report.completeness.items():
        for column, counts in completeness.fields.items():
            if counts.missing_values:
                yield f"{name}.{column}: {counts.missing_values:,} of {counts.values:,} missing"
    if report.broken:
        yield f"broken links: {len(report.broken):,}, such as {report.broken[0].url}"
    if report.excluded:
        yield f"URLs left out: {len(report.excluded):,}, such as {report.excluded[0].url}"
