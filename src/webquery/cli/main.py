"""The `webquery` command. A subcommand's module is loaded only when it is called."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import click

from webquery.cli import status
from webquery.cli.output.failures import print_error
from webquery.cli.output.terminal import print_message
from webquery.errors import IncompleteWarning
from webquery.processes import allow_forks
from webquery.report.secrets import Secrets

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_SECTIONS = {
    "Get data": {
        "get": "Scrape a list, an API or a file, from its URL alone.",
        "sql": "Run SQL over web sites and files, or open a prompt.",
        "sync": "Keep a table up to date with a query, and print what changed.",
        "changes": "Print a synced table's history, or the table as it was.",
    },
    "Work on a whole site": {
        "audit": "Find a site's broken links, duplicate titles and orphans.",
        "index": "Add a site to the full-text index that MENTIONS searches.",
    },
    "Look at one page or file": {
        "select": "Pick parts of it with a CSS selector, XPath or XQuery.",
        "convert": "Turn it into XML, JSON or CSV.",
        "suggest": "Print a query for its list of records.",
        "form": "Show what its forms can be asked.",
        "completeness": "Count the elements and values that it lacks.",
    },
    "Serve": {
        "serve": "Serve the console, the manual and the HTTP API.",
        "mashup": "Serve parts of several sites on one page.",
        "mcp": "Serve an AI agent, by the Model Context Protocol.",
        "demo": "Take a tour on the bundled sample web.",
    },
}
COMMANDS = {name: text for section in _SECTIONS.values() for name, text in section.items()}

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_OPEN_FILES = 4096
_COMPLETION = "_WEBQUERY_COMPLETE"

_EPILOG = """\b
Exit status: 0 a complete result, 1 it failed, 2 a wrong call or query,
3 a result with gaps, 4 audit found broken links,
5 sync --exit-code changed something, 130 interrupted."""


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"webquery.cli.commands.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            hint = "".join(f" Did you mean '{n}'?" for n in get_close_matches(args[0], COMMANDS, 1))
            ctx.fail(f"No such command {args[0]!r:.60}.{hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        """Click's own would load every command."""
        from click.shell_completion import CompletionItem

        commands = [
            CompletionItem(name, help=text)
            for name, text in COMMANDS.items()
            if name.startswith(incomplete)
        ]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


@click.group(
    "webquery",
    cls=_LazyGroup,
    epilog=_EPILOG,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="webquery", message="webquery %(version)s")
def webquery() -> None:
    """Query the web like a database, and learn what each result is missing.

    \b
    webquery demo       take a tour
    webquery get URL    scrape a list, with all its pages
    webquery get -h     its common flags; --help explains all
    """


def run(arguments: list[str]) -> int:
    """Run one command in this process, and give its exit status."""
    secrets = Secrets()
    try:
        if instruction := os.environ.get(_COMPLETION):
            from webquery.cli.shell_completion import complete

            complete(webquery, _COMPLETION, instruction)
            return status.COMPLETE
        try:
            with (
                # The summary lists the gaps.
                warnings.catch_warnings(action="ignore", category=IncompleteWarning),
                webquery.make_context("webquery", list(arguments), obj=secrets) as context,
            ):
                return webquery.invoke(context) or status.COMPLETE
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit as exit_request:
        return exit_request.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return status.WRONG_CALL
    except (KeyboardInterrupt, click.Abort):
        print_message("Interrupted.", dim=True)
        return status.INTERRUPTED
    except BrokenPipeError:
        return status.CLOSED_PIPE
    except Exception as error:  # noqa: BLE001 (the last place where a traceback can be avoided)
        return print_error(error, secrets)


def _allow_open_files() -> None:
    """The usual limit of 1,024 would hold a crawl of many hosts to 256 connections."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES and not 0 <= hard < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, hard))


def _skip_teardown(ending: list[int]) -> None:
    """End the process. Freeing every object and module would add a tenth to a small query."""
    if ending:
        sys.stderr.flush()
        os._exit(ending[0])


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Leaving by an exception removes drafts and ends worker processes.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    # A run keeps most of its objects, so frequent garbage collection only wastes time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _allow_open_files()
    allow_forks()
    ending: list[int] = []
    atexit.register(_skip_teardown, ending)  # The first to be registered is the last to run.
    exit_status = run(sys.argv[1:])
    # At exit Python would retry a write that a closed pipe or full disk refused, and complain.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    ending.append(exit_status)
    sys.exit(exit_status)
