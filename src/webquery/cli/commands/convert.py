"""`webquery convert`: a source into the unified XML, and back to JSON or CSV."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from webquery.cli.options import Command, reading_options, settings_options
from webquery.cli.output.destination import Destination, output_options
from webquery.cli.output.summary import ReportOptions, report_options
from webquery.documents.options import ReadOptions
from webquery.errors import UsageError
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.documents.page import Page
    from webquery.records.fields import Field
    from webquery.report.ledger import Ledger

_FEED_AND_SITEMAP_ROOTS = ("rss", "feed", "RDF", "urlset", "sitemapindex")


@click.command(cls=Command)
@click.argument("source")
@click.option(
    "--no-round-trip",
    is_flag=True,
    help="Leave out of the XML the attributes that only serve the way back.",
)
@output_options(("xml", "json", "jsonl", "csv"), terminal="xml", pipe="xml", format_flag="--to")
@report_options
@settings_options("Cache and archives", "Browser and forms", "Limits")
@reading_options
def command(
    *,
    source: str,
    no_round_trip: bool,
    output: Destination,
    reporting: ReportOptions,
    settings: Settings,
    options: ReadOptions,
) -> int:
    """Turn a page or a data file into the unified XML, JSON or CSV.

    SOURCE is a URL, a file, or - for standard input. XML that was made from JSON or CSV goes back
    to what it was. A feed, a sitemap, a sheet, or a table in HTML or PDF gives its rows.

    \b
    webquery convert prices.xlsx -o prices.csv
    """
    from webquery.records.types.engine import memory_limit
    from webquery.report.ledger import Ledger
    from webquery.sources import load

    if no_round_trip and output.format != "xml":
        raise UsageError("--no-round-trip concerns XML alone", remedy="drop it, or say --to xml")
    ledger = Ledger()
    page = load(source, settings, ledger, options)
    if _wants_rows(page, output.format):
        with memory_limit(settings):
            _write_rows(page, output, ledger)
    else:
        _write_tree(page, output, ledger, no_round_trip)
    report = ledger.report()
    return replace(reporting, quiet=reporting.quiet or not report.notes).finish(report, noun=None)


def _wants_rows(page: "Page", target: str) -> bool:
    """Whether the conversion goes through the natural rows, and not the whole tree."""
    from webquery.documents.formats.csv.tree import is_csv_root
    from webquery.documents.formats.xml.tree import local_name
    from webquery.records.sources.files import is_plain_list

    if target == "xml" or page.model is None:
        return target != "xml" and is_plain_list(page)
    if page.format == "zip" or page.handler.tables:
        return True
    if page.model == "csv":
        return target != "csv"
    if page.model != "xml":
        return page.model == "html" or target == "csv"
    root = page.tree.root
    assert root is not None
    return not is_csv_root(root) and (
        target == "csv" or local_name(root.tag) in _FEED_AND_SITEMAP_ROOTS
    )


def _write_tree(page: "Page", output: Destination, ledger: "Ledger", no_round_trip: bool) -> None:
    from webquery.documents import unified
    from webquery.documents.formats.csv.tree import csv_lines
    from webquery.documents.formats.json.tree import json_lines, json_text

    for finding in unified.findings(page):
        ledger.add(finding)
    if output.format == "xml" and not no_round_trip:
        output.write(unified.page_as_xml(page))
        return
    root = page.tree.root
    assert root is not None
    if no_round_trip:
        unified.strip_round_trip(page.tree)
        output.write(unified.to_xml(page.tree))
    elif output.format == "json":
        output.write(json_text(root))
    else:
        with output.open() as write:
            write("".join(csv_lines(root) if output.format == "csv" else json_lines(root)))


def _write_rows(page: "Page", output: Destination, ledger: "Ledger") -> None:
    from webquery.cli.natural_rows import holds_json, natural_fields
    from webquery.documents.formats.json.tree import is_json_root, json_text
    from webquery.documents.page import Page
    from webquery.records.fields import Field

    root = page.tree.root if page.model == "xml" and page.handler.is_text else None
    if root is not None and is_json_root(root):
        options = ReadOptions(format="json", max_nesting=page.options.max_nesting)
        page = Page(page.url, json_text(root).encode(), options=options)
    fields = natural_fields(page, ledger)
    if not fields and output.format == "csv":
        output.write("")
        return
    is_delimited = page.model == "csv" and not page.handler.tables
    with output.open() as write:
        types = ["JSON" if holds_json(column) else "VARCHAR" for column in fields]
        writer = output.row_writer(write, [column.name for column in fields], types)
        columns = map(_as_strings if is_delimited else Field.to_list, fields)
        writer.add(list(zip(*columns, strict=True)))
        writer.finish()


def _as_strings(column: "Field") -> list[str | None]:
    """An empty field of CSV is an empty string; only a short record lacks one."""
    return [
        None if column.absent[at : at + 1] == b"1" else value or ""
        for at, value in enumerate(column.to_list())
    ]
