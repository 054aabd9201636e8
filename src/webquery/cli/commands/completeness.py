"""`webquery completeness`: measure what a document lacks, or write that into it."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from webquery.cli.options import Command, reading_options, settings_options
from webquery.cli.output.destination import Destination, output_options
from webquery.cli.output.summary import ReportOptions, report_options
from webquery.documents.options import ReadOptions
from webquery.errors import SourceError, UsageError
from webquery.report.counts import Completeness
from webquery.report.entries import Gap
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.documents.page import Page
    from webquery.report.ledger import Ledger
    from webquery.schemas.schema import Schema

_COLUMNS = ("field", "elements", "missing_elements", "values", "missing_values", "mc", "dc")


@click.command(cls=Command)
@click.argument("source")
@click.option("--schema", metavar="FILE", help="A DTD, an XML Schema or a JSON Schema.")
@click.option(
    "--annotate", is_flag=True, help="Give the document as XML, with a dataQuality element in it."
)
@output_options(("table", "json", "csv", "markdown", "xml"), terminal="table", pipe="table")
@report_options
@settings_options("Cache and archives", "Browser and forms", "Completeness", "Limits")
@reading_options
def command(
    *,
    source: str,
    schema: str | None,
    annotate: bool,
    output: Destination,
    reporting: ReportOptions,
    settings: Settings,
    options: ReadOptions,
) -> int:
    """Count the elements and values that a document lacks.

    Model completeness (MC) is the share of the expected elements that are there, and data
    completeness (DC) the share of the expected values. With no schema, each record is expected to
    have the fields that the records have between them.

    \b
    webquery completeness cars.xml --schema cars.dtd
    """
    from webquery.records.types.engine import memory_limit
    from webquery.report.ledger import Ledger
    from webquery.schemas.annotation import annotated
    from webquery.sources import load

    if annotate and output.format not in ("table", "xml"):
        raise UsageError(
            f"--annotate writes XML, not {output.format}", remedy="ask for one of the two"
        )
    expected = None if schema is None else _load_schema(schema, settings)
    ledger = Ledger()
    page = load(source, settings, ledger, options)
    with memory_limit(settings):
        counts = ledger.completeness["document"] = _measure(page, expected, ledger)
    if annotate or output.format == "xml":
        output.write(annotated(page, counts))
    else:
        _write_counts(counts, output)
    threshold = settings.min_completeness
    if threshold is not None and counts.dc < threshold - 1e-12:
        detail = f"data completeness is {counts.to_dict()['dc']}, below the {threshold:g} asked for"
        ledger.add(Gap("below-threshold", page.url, detail, code="below-threshold"))
    report = ledger.report()
    return replace(reporting, quiet=reporting.quiet or not report.notes).finish(report, noun=None)


def _load_schema(name: str, settings: Settings) -> "Schema":
    from webquery.report.ledger import Ledger
    from webquery.schemas.schema import read_schema
    from webquery.sources import load

    try:
        # The source's own fetch is the one to be recorded or rendered.
        plain = replace(settings, record=None, browser=False)
        return read_schema(load(name, plain, Ledger(), ReadOptions(format="text")).source)
    except SourceError as error:
        raise UsageError(
            f"--schema: {error.cause}",
            remedy=error.remedy,
            code="bad-schema",
            setting=error.setting,
        ) from None


def _measure(page: "Page", schema: "Schema | None", ledger: "Ledger") -> Completeness:
    from webquery.documents.unified import findings
    from webquery.schemas.annotation import stated_counts
    from webquery.schemas.dtd import own_dtd
    from webquery.schemas.grammar import DocumentGrammar
    from webquery.schemas.schema import measure

    wants_json = schema is not None and not isinstance(schema, DocumentGrammar)
    if (page.model == "html" and schema is None) or (wants_json and page.model in ("html", "csv")):
        return measure(_rows_as_json(page, ledger), schema)
    for finding in findings(page):
        ledger.add(finding)
    if page.format == "xml" and schema is None:
        if schema := own_dtd(page.source):
            ledger.add("measured against the DTD in the document")
        elif (stated := stated_counts(page.tree)) is not None:
            ledger.add("these counts are those of the document's annotation; --schema counts anew")
            return stated
    return measure(page, schema)


def _rows_as_json(page: "Page", ledger: "Ledger") -> "Page":
    import json

    from webquery.cli.natural_rows import natural_fields
    from webquery.documents.page import Page

    fields = natural_fields(page, ledger)
    rows = [
        {f.name: v for f, v in zip(fields, row, strict=True) if f.absent[at : at + 1] != b"1"}
        for at, row in enumerate(zip(*(field.to_list() for field in fields), strict=True))
    ]
    return Page(page.url, json.dumps(rows).encode(), options=ReadOptions(format="json"))


def _write_counts(counts: Completeness, output: Destination) -> None:
    total = counts.to_dict()
    if output.format == "json":
        output.write_json(total)
        return
    fields = {name: Completeness({name: each}).to_dict() for name, each in counts.fields.items()}
    with output.open() as write:
        if output.format != "csv":
            write(
                f"Model completeness (MC) {total['mc']:.3f}: "
                f"{counts.missing_elements:,} of {counts.elements:,} elements missing\n"
                f"Data completeness (DC)  {total['dc']:.3f}: "
                f"{counts.missing_values:,} of {counts.values:,} values missing\n\n"
            )
        writer = output.row_writer(write, _COLUMNS)
        writer.add([(name, *(each[key] for key in _COLUMNS[1:])) for name, each in fields.items()])
        writer.finish()
