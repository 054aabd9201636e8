"""`webquery select`: UQL, XPath or XQuery on one source."""

import click

from webquery.cli.options import Command, reading_options, settings_options
from webquery.cli.output.destination import Destination, output_options
from webquery.cli.output.summary import ReportOptions, report_options
from webquery.documents.options import ReadOptions
from webquery.errors import UsageError
from webquery.settings.fields import Settings


@click.command(cls=Command)
@click.argument("source")
@click.argument("query")
@click.option(
    "--language",
    type=click.Choice(["uql", "xpath", "xquery"], case_sensitive=False),
    help="The query's language.  [default: the first of these in which it is valid]",
)
@click.option(
    "--ns",
    "declarations",
    multiple=True,
    metavar="PREFIX=URI",
    help="Declare a namespace prefix, beside those that the source declares.",
)
@click.option("--explain", is_flag=True, help="Print the XPath that the selector equals.")
@click.option(
    "--no-round-trip",
    is_flag=True,
    help="Leave out of JSON and CSV the attributes that only serve the way back.",
)
@output_options(("xml", "json", "text"), terminal="xml", pipe="xml")
@report_options
@settings_options("Cache and archives", "Browser and forms", "Limits")
@reading_options
def command(
    *,
    source: str,
    query: str,
    language: str | None,
    declarations: tuple[str, ...],
    explain: bool,
    no_round_trip: bool,
    output: Destination,
    reporting: ReportOptions,
    settings: Settings,
    options: ReadOptions,
) -> int | None:
    """Pick parts of a page, feed or file with a CSS selector (UQL), XPath or XQuery.

    SOURCE is a URL, a file, or - for standard input, in HTML, XML, JSON or CSV. QUERY is a CSS
    selector, which may use :xpath(), :contains(), ::text and ::attr(); or XPath 3.1; or XQuery 3.1.

    \b
    webquery select https://example.org/ 'h2 a::attr(href)' --format text
    """
    from webquery.browser.needs import needs_browser
    from webquery.documents.unified import strip_round_trip
    from webquery.report.ledger import Ledger
    from webquery.selectors import selection
    from webquery.sources import load

    namespaces = dict(map(_declaration, declarations))
    ledger = Ledger()
    page = load(source, settings, ledger, options)
    if no_round_trip:
        strip_round_trip(page.tree)
    if explain:
        output.write(
            selection.explain(
                page, query, language=language, namespaces=namespaces, settings=settings
            )
        )
        return None
    found = selection.select(
        page, query, language=language, namespaces=namespaces, settings=settings, ledger=ledger
    )
    if not found and not settings.browser and (gap := needs_browser(page)):
        ledger.add(gap)
    writers = {"xml": found.to_xml, "json": found.to_json, "text": found.to_text}
    output.write(writers[output.format]())
    return reporting.finish(ledger.report(), noun="item")


def _declaration(text: str) -> tuple[str, str]:
    prefix, equals, uri = text.partition("=")
    if not equals:
        raise UsageError(
            f"--ns {text} is not PREFIX=URI",
            remedy="write it as --ns dc=http://purl.org/dc/elements/1.1/",
        )
    return prefix.strip(), uri.strip()
