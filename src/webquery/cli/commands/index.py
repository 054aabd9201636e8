"""`webquery index`."""

from dataclasses import replace

import click

from webquery.cli.options import Command, max_depth_option, settings_options
from webquery.cli.output.destination import Destination, output_options
from webquery.cli.output.progress import ProgressLine
from webquery.cli.output.summary import ReportOptions, report_options
from webquery.cli.output.terminal import count_of, print_message
from webquery.cli.parameters import read_parameters
from webquery.errors import UsageError
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings


@click.command(cls=Command)
@click.argument("source", metavar="[URL|FOLDER]", required=False)
@click.option("--query", metavar="SQL", help="Index the documents in this query's url column.")
@click.option("--param", multiple=True, metavar="NAME=TEXT", help="Give the query's $NAME a text.")
@click.option("--param-json", multiple=True, metavar="NAME=JSON", help="Give it any JSON value.")
@click.option("--name", help="Keep the documents under this name, not under their URL.")
@click.option("--list", "list_sites", is_flag=True, help="List the indexed sites.")
@click.option("--remove", metavar="SITE", help="Take this site out of the index.")
@output_options()
@report_options
@settings_options()
@max_depth_option
def command(
    source: str | None,
    query: str | None,
    param: tuple[str, ...],
    param_json: tuple[str, ...],
    name: str | None,
    list_sites: bool,
    remove: str | None,
    max_depth: int | None,
    output: Destination,
    reporting: ReportOptions,
    settings: Settings,
) -> int | None:
    """Add a site to the index behind MENTIONS, or bring it up to date.

    \b
    webquery index https://docs.example/
    webquery sql "SELECT d.url, d.score FROM Document d SUCH THAT d MENTIONS 'first steps'"
    """
    from webquery.index.store import Site, index_path, open_index
    from webquery.jobs import indexing
    from webquery.run import Run

    if [source, query, remove, list_sites or None].count(None) != 3:
        raise UsageError(
            "index does one thing at a time",
            remedy="give one of: a URL or folder, --query, --list, --remove",
        )
    if query is not None and max_depth is not None:
        raise UsageError("--max-depth is not for --query", remedy="write WHERE d.depth <= N in it")
    if list_sites:
        sites = []
        if index_path(settings).exists():
            with open_index(index_path(settings)) as index:
                sites = index.sites()
        output.write_rows(Site._fields, sites)
        return None
    if remove is not None:
        documents = indexing.remove_site(remove, settings)
        if not reporting.quiet:
            print_message(f"Removed {count_of(documents, 'document')}.")
        return None
    with ProgressLine(enabled=not reporting.quiet) as progress:
        if query is None:
            ledger = Ledger()
            progress.watch(ledger.progress)
            update, report = indexing.index_site(
                source or "", settings, ledger, name, max_depth=max_depth
            )
        else:
            parameters = read_parameters(param, param_json)
            name = name or indexing.query_name(query, parameters)
            with Run(query, parameters, settings) as run:
                progress.watch(run.progress)
                update, report = indexing.index_query(run, settings, name)
    output.write_rows(update._fields, [update])
    if update.kept:
        kept = f"kept {count_of(update.kept, 'document')} that this run may have failed to reach"
        report = replace(report, notes=(*report.notes, kept))
    return reporting.finish(report, noun=None)
