"""`webquery demo`."""

import os
import re
import tempfile
import textwrap
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from webquery.cli import status
from webquery.cli.main import run
from webquery.cli.options import Command
from webquery.cli.output.terminal import styled
from webquery.demo.stop import TourStop, filled
from webquery.demo.tour import all_stops, extra_servers, prepare
from webquery.demo.web import DemoWeb
from webquery.errors import Error

_NEXT = """
  webquery get URL                 scrape a list of your own
  webquery demo --serve --no-tour  keep these sites up, with the console and the tutorial"""


@click.command(cls=Command)
@click.option("--serve", is_flag=True, help="Keep the sample web up after the tour, until Ctrl-C.")
@click.option(
    "--tour/--no-tour", default=True, help="Run the tour, as by default, or leave it out."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The sample library's port; by default a free one.",
)
def command(serve: bool, tour: bool, port: int) -> int:
    """Take a tour on the bundled sample web. Nothing leaves this machine."""
    with _without_user_settings(), DemoWeb(port) as web:
        if tour:
            _tour(web)
        if serve:
            _serve(web)
        else:
            click.echo(styled("\nNext", bold=True) + _NEXT)
    return status.COMPLETE


@contextmanager
def _without_user_settings() -> Iterator[None]:
    """A proxy cannot reach the sample web, and the user's cache or index is no place for it."""
    own = re.compile(r"WEBQUERY_(?!TRACEBACK|CHROMIUM).*|(?:http|all)_proxy", re.I)
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if own.fullmatch(name)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _tour(web: DemoWeb) -> None:
    click.echo(f"A small sample web is up on this machine, with SITE={web.variables['SITE']}")
    with tempfile.TemporaryDirectory(prefix="webquery-demo-") as folder:
        prepare(web, Path(folder))
        for number, stop in enumerate(all_stops(), start=1):
            _run_stop(number, stop, web.variables | {"TMP": folder})


def _run_stop(number: int, stop: TourStop, variables: Mapping[str, str]) -> None:
    click.echo(styled(f"\n{number}. {stop.title}", bold=True))
    click.echo(textwrap.fill(stop.text, 88) + "\n")
    if stop.first:
        _run_command(stop.first, status.COMPLETE, variables)
        click.echo()
    _run_command(stop.arguments, stop.status, variables)


def _run_command(arguments: Sequence[str], expected: int, variables: Mapping[str, str]) -> None:
    click.echo(styled(f"$ webquery {' '.join(map(_shell_quote, arguments))}", fg="cyan"))
    # The tour is for people, also where it is piped into a pager or a log.
    as_table = ("--format", "table") if arguments[0] in ("sql", "audit") else ()
    exit_status = run(filled([*arguments, *as_table], variables))
    if exit_status == status.INTERRUPTED:
        raise KeyboardInterrupt
    if exit_status != expected:
        raise Error(
            f"the tour's {arguments[0]} command ended with status {exit_status}, not {expected}",
            code="demo-failed",
        )


def _shell_quote(argument: str) -> str:
    """Quote for a shell, which is to expand `$SITE` but not a query's `$parameter`."""
    if re.fullmatch(r"(?:[\w./=:-]|\$[A-Z])+", argument):
        return argument
    return '"' + re.sub(r'["`\\]|\$(?![A-Z])', r"\\\g<0>", argument) + '"'


def _serve(web: DemoWeb) -> None:
    with extra_servers(web) as urls:
        click.echo(styled("\nThe sample web is up until Ctrl-C. In another terminal:", bold=True))
        for name, origin in web.variables.items():
            click.echo(f"  export {name}={origin}")
        for label, url in urls.items():
            click.echo(f"{label}: {url}")
        threading.Event().wait()
