"""`webquery sql`."""

from typing import BinaryIO

import click

from webquery.cli.options import settings_options
from webquery.cli.output.destination import ROW_FORMATS, Destination, output_options
from webquery.cli.output.rows import write_result
from webquery.cli.output.summary import ReportOptions, report_options
from webquery.cli.parameters import read_parameters
from webquery.cli.queries import QueryCommand, query_options, read_query
from webquery.errors import UsageError
from webquery.settings.fields import Settings


@click.command(cls=QueryCommand)
@query_options
@output_options((*ROW_FORMATS, "parquet"))
@report_options
@settings_options()
def command(
    query: str | None,
    file: BinaryIO | None,
    param: tuple[str, ...],
    param_json: tuple[str, ...],
    output: Destination,
    reporting: ReportOptions,
    settings: Settings,
) -> int:
    """Run SQL over web sites and files. With no query, read one from a pipe or open a prompt.

    \b
    webquery sql "SELECT d.url, d.title FROM Document d SUCH THAT 'https://example.org/' ->* d"
    """
    if output.format == "parquet" and output.path is None:
        raise UsageError("Parquet goes to a file", remedy="name one with -o result.parquet")
    parameters = read_parameters(param, param_json)
    if (query := read_query(query, file, settings)) is not None:
        from webquery.sql.engine.opening import open_ahead

        open_ahead(settings)
        from webquery.run import Run

        with Run(query, parameters, settings) as run:
            return write_result(run, output, reporting)
    from webquery.cli.repl.prompt import Prompt

    return Prompt(settings, parameters, output, reporting).run()
