"""A query's result as HTML, for a browser without scripts. A worker process writes it."""

import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from html import escape
from typing import Any

from webquery.report.effect import Effect
from webquery.report.verdicts import LABELS
from webquery.service.problems import Problem
from webquery.service.querying import Emit, run_sql
from webquery.settings.fields import Settings
from webquery.values import plain_text

TABLE_END = "</tbody></table></div>"

_WEB_ADDRESS = re.compile(r"https?://\S+", re.I)


def run_plain(
    settings: Settings, emit: Emit, query: str, parameters: Mapping[str, str], max_rows: int
) -> None:
    def translate(piece: bytes) -> None:
        lines = (json.loads(line, parse_float=Decimal) for line in piece.splitlines())
        emit("".join(map(_html, lines)).encode(errors="replace"))

    run_sql(settings, translate, query, parameters, max_rows, False)


def problem_html(problem: Problem, query: str) -> str:
    parts = [f"<strong>{escape(problem.detail)}</strong>"]
    if problem.span:
        start, end = problem.span
        line = query.count("\n", 0, start) + 1
        before = query[:start].rpartition("\n")[2][-60:]
        after = query[end:].partition("\n")[0][:60]
        fault = f"{escape(before)}<mark>{escape(query[start:end])}</mark>{escape(after)}"
        parts.append(f"<code>Line {line}: {fault}</code>")
    if problem.remedy:
        parts.append(f"<span>Remedy: {escape(problem.remedy)}</span>")
    return f'<div class="problem" role="alert">{"".join(parts)}</div>'


def _html(line: dict[str, Any]) -> str:
    if "row" in line:
        return f"<tr>{''.join(map(_cell, line['row']))}</tr>\n"
    if "columns" in line:
        heads = "".join(f"<th>{escape(name)}</th>" for name in line["columns"])
        return f'<div class="card plain-rows"><table><thead><tr>{heads}</tr></thead><tbody>'
    return TABLE_END + _report(line["report"])


def _cell(value: object) -> str:
    return '<td class="null">NULL</td>' if value is None else f"<td>{_linked(value)}</td>"


def _linked(value: object) -> str:
    text = escape(plain_text(value))
    return f'<a href="{text}" rel="noreferrer">{text}</a>' if _WEB_ADDRESS.fullmatch(text) else text


def _report(report: dict[str, Any]) -> str:
    verdict = report["verdict"]
    effect = [(str(Effect(**report["effect"])),)] if report["gaps"] else []
    counts = ", ".join(f"{name}: {report[name]:,}" for name in ("rows", "documents", "requests"))
    shares = [
        (name, f"fields present (MC) {share['mc']:.1%}, values present (DC) {share['dc']:.1%}")
        for name, share in report["completeness"].items()
    ]
    sections = (
        _list("What the verdict rests on", [(line,) for line in report["basis"].splitlines()]),
        _list("What the gaps may have done", effect),
        _list("Gaps", [(g["kind"], g["url"], g["detail"]) for g in report["gaps"]]),
        _list("Completeness", shares),
        _list("Broken links", [(b["url"], b["detail"]) for b in report["broken"]]),
        _list("Left alone", [(e["url"], e["reason"]) for e in report["excluded"]]),
        _list("Notes", [(note,) for note in report["notes"]]),
    )
    return (
        f'<div class="card report"><p><b class="verdict {verdict}">{LABELS[verdict]}</b> '
        f"{counts}</p>{''.join(sections)}</div>"
    )


def _list(title: str, entries: Iterable[tuple[str | None, ...]]) -> str:
    items = "".join(
        f"<li>{''.join(f'<span>{_linked(part)}</span> ' for part in entry if part)}</li>"
        for entry in entries
    )
    return items and f'<section><h3>{title}</h3><ul class="facts">{items}</ul></section>'
