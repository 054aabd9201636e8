"""`webquery form`: what each form of a page can be asked."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from webquery.cli.options import Command, reading_options, settings_options
from webquery.cli.output.destination import Destination, output_options
from webquery.cli.output.summary import ReportOptions, report_options
from webquery.cli.output.terminal import count_of
from webquery.documents.options import ReadOptions
from webquery.errors import UsageError
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.forms.model import Form

_CONDITION_COLUMNS = ("attribute", "kind", "operators", "domain", "fields")
_TOKEN_COLUMNS = ("type", "text", "left", "top", "right", "bottom", "path")


@click.command(cls=Command)
@click.argument("source")
@click.option("--tokens", is_flag=True, help="Show the tokens too, each with its box and path.")
@click.option("--html", is_flag=True, help="Draw each form with its conditions outlined.")
@output_options(("table", "json", "jsonl", "html"), pipe="json")
@report_options
@settings_options("Cache and archives", "Browser and forms", "Limits")
@reading_options
def command(
    *,
    source: str,
    tokens: bool,
    html: bool,
    output: Destination,
    reporting: ReportOptions,
    settings: Settings,
    options: ReadOptions,
) -> int:
    """Show the conditions, conflicts and missing elements of each form.

    SOURCE is a URL, a file, or - for standard input. A condition's attribute is the caption by
    which SUBMIT names it.

    \b
    webquery form https://example.org/search
    """
    from webquery.browser.needs import needs_browser
    from webquery.forms.picture import picture
    from webquery.forms.understanding import understand
    from webquery.report.ledger import Ledger
    from webquery.sources import load

    wants_picture = html or output.format == "html"
    if wants_picture and tokens:
        raise UsageError("--tokens and a picture do not go together", remedy="ask for one of them")
    ledger = Ledger()
    page = load(source, settings, ledger, options)
    forms = understand(page, settings)
    found = settings.browser or any(form.conditions for form in forms)
    if not found and (gap := needs_browser(page)):
        ledger.add(gap)
    if wants_picture:
        output.write(picture(forms, page.title or "the page"))
    elif output.format == "table":
        _write_tables(forms, output, tokens=tokens)
    else:
        output.write_json({"forms": [_form_json(form, tokens=tokens) for form in forms]})
    return reporting.finish(ledger.report(), noun=None)


def _form_json(form: Form, *, tokens: bool) -> dict[str, object]:
    listed = {"tokens": [token.to_dict() for token in form._tokens]} if tokens else {}
    return form.to_dict() | listed


def _write_tables(forms: list[Form], output: Destination, *, tokens: bool) -> None:
    from webquery.forms.picture import abridged

    with output.open() as write:

        def table(columns: tuple[str, ...], rows: list[tuple[object, ...]]) -> None:
            if rows:
                writer = output.row_writer(write, columns)
                writer.add(rows)
                writer.finish()

        if not forms:
            write("The page has no form.\n")
        for number, form in enumerate(forms, 1):
            where = " (outside any <form>)" if form._element is None else ""
            separator = "\n" if number > 1 else ""
            write(
                f"{separator}Form {number}{where}: {count_of(len(form.conditions), 'condition')}\n"
            )
            table(
                _CONDITION_COLUMNS,
                [
                    (c.attribute, c.kind, *map(abridged, (c.operators, c.domain, c.fields)))
                    for c in form.conditions
                ],
            )
            for heading, items in (("Conflict", form.conflicts), ("Missing", form.missing)):
                write("".join(f"{heading}: {item}\n" for item in items))
            if tokens:
                table(
                    _TOKEN_COLUMNS,
                    [(t.type, t.text or t.name, *map(round, t.box), t.path) for t in form._tokens],
                )
