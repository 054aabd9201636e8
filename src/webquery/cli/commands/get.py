"""`webquery get`"""

import sys
from dataclasses import replace

import click

from webquery.cli import status
from webquery.cli.options import Command, reading_options, settings_options
from webquery.cli.output.destination import ROW_FORMATS, Destination, output_options
from webquery.cli.output.progress import ProgressLine
from webquery.cli.output.rows import write_result
from webquery.cli.output.summary import ReportOptions, report_options
from webquery.cli.output.terminal import escape_controls, print_message
from webquery.documents.options import ReadOptions
from webquery.errors import UsageError
from webquery.settings.fields import Settings


@click.command(cls=Command)
@click.argument("url")
@click.option(
    "--search", metavar="WORDS", help="Fill in the page's search box, and read the results."
)
@click.option(
    "--all",
    "all_",
    is_flag=True,
    help="Send the page's search form, split as finely as it takes to get past a cap on results.",
)
@click.option(
    "--details", is_flag=True, help="Add the fields of the page that each record links to."
)
@click.option(
    "--list",
    "number",
    type=click.IntRange(min=1),
    metavar="N",
    help="Read another of the page's lists; 1 is the likeliest.",
)
@click.option(
    "--like",
    multiple=True,
    metavar="NAME=VALUE",
    help="Read the list that shows this value, and call its column NAME.",
)
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Stop after this many rows.")
@click.option("--show-query", is_flag=True, help="Print the SQL, in place of the rows.")
@output_options((*ROW_FORMATS, "parquet"))
@report_options
@settings_options()
@reading_options
def command(
    url: str,
    search: str | None,
    all_: bool,
    details: bool,
    number: int | None,
    like: tuple[str, ...],
    limit: int | None,
    show_query: bool,
    output: Destination,
    reporting: ReportOptions,
    settings: Settings,
    options: ReadOptions,
) -> int:
    """Print all rows of all pages of a listing: a page's main list, a feed, an API or a file.

    \b
    webquery get https://example.org/catalogue -o books.csv
    """
    from webquery.jobs.get.query import Wanted, start

    if output.format == "parquet" and output.path is None:
        raise UsageError("Parquet goes to a file", remedy="name one with -o result.parquet")
    examples = {name.strip(): value for name, _, value in (each.partition("=") for each in like)}
    wanted = Wanted(
        url=url,
        search=search,
        all=all_,
        details=details,
        number=number,
        like=examples,
        limit=limit,
        options=options,
    )
    with ProgressLine(enabled=not reporting.quiet) as progress:
        run, query = start(wanted, settings, lambda ledger: progress.watch(ledger.progress))
    if show_query:
        run.close()
        click.echo(escape_controls(query.text), nl=False)
        for note in query.notes:
            print_message(f"-- {note}", dim=True)
        return status.COMPLETE
    exit_status = write_result(run, output, replace(reporting, baseline=settings.baseline))
    if sys.stderr.isatty() and not reporting.quiet:
        print_message(f"\n{query.text.rstrip()}", dim=True)
    return exit_status
