"""`webquery suggest`"""

import click

from webquery.cli.options import Command, reading_options, settings_options
from webquery.cli.output.terminal import escape_controls, print_message
from webquery.documents.options import ReadOptions
from webquery.settings.fields import Settings


@click.command(cls=Command)
@click.argument("source")
@settings_options("Browser and forms", "Cache and archives", "Limits")
@reading_options
def command(source: str, settings: Settings, options: ReadOptions) -> None:
    """Print a Record query for a page's repeated records.

    SOURCE is a URL, a file, or - for standard input.

    \b
    webquery suggest https://example.org/catalogue > books.sql
    """
    from webquery.jobs.get.query import suggestion

    query = suggestion(source, settings, options)
    click.echo(escape_controls(query.text), nl=False)
    for note in query.notes:
        print_message(f"-- {note}", dim=True)
    if query.has_more_pages:
        print_message(
            "-- This reads one page of several. For all of them, write\n"
            "-- FROM Document p SUCH THAT '...' [next]* p, Record r SUCH THAT base = p",
            dim=True,
        )
