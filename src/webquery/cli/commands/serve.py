"""`webquery serve`."""

import logging
import re

import click

from webquery.cli.options import (
    Command,
    command_secrets,
    settings_options,
)
from webquery.cli.serving import (
    HOST,
    allow_private_option,
    limit_options,
    plugins_option,
    serving,
    split_values,
)
from webquery.errors import UsageError
from webquery.service.policy import Access, Limits
from webquery.settings.fields import Settings

_ORIGIN = re.compile(r"\*|[a-z][\w+.-]*://[^/?#@\s*]+")
_DEFAULT_PORT = re.compile(r"(?<=^http://)([^/]*):80$|(?<=^https://)([^/]*):443$")


@click.command(cls=Command)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    envvar="WEBQUERY_HOST",
    help="The address to listen on. Any but loopback needs --token.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    envvar="WEBQUERY_PORT",
    metavar="N",
    help="The port; 0 takes a free one.  [default: 8000]",
)
@click.option(
    "--token",
    envvar="WEBQUERY_TOKEN",
    help="What callers must send. WEBQUERY_TOKEN keeps it out of the list of processes.",
)
@allow_private_option
@plugins_option
@click.option(
    "--allow-origin",
    multiple=True,
    envvar="WEBQUERY_ALLOW_ORIGIN",
    metavar="ORIGIN",
    help="Let pages of this origin call the API.",
)
@click.option(
    "--allow-host",
    multiple=True,
    envvar="WEBQUERY_ALLOW_HOST",
    metavar="NAME",
    help="A further name under which this server is called.",
)
@click.option("-q", "--quiet", is_flag=True, help="Write no access log.")
@limit_options
@settings_options("Cache and archives", "Browser and forms", "Main content", "Search", "Limits")
def command(
    *,
    host: str,
    port: int,
    token: str | None,
    allow_private: tuple[str, ...],
    plugins: bool,
    allow_origin: tuple[str, ...],
    allow_host: tuple[str, ...],
    quiet: bool,
    limits: Limits,
    settings: Settings,
) -> None:
    """Serve the HTTP API and the console, until Ctrl-C or SIGTERM.

    Callers reach public addresses only, and no file. Each flag also reads WEBQUERY_<NAME>.
    """
    settings = serving(settings, allow_private, plugins=plugins)
    from webquery.server.app import make_server
    from webquery.server.listening import listen

    access = Access(
        token=_token(token),
        hosts=_allowed_hosts(host, allow_host),
        origins=frozenset(map(_origin, split_values(allow_origin))),
    )
    with listen(host, port, has_token=access.token is not None) as listener:
        server = make_server(listener, settings, limits, access)
        logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z")
        logging.getLogger("webquery.access").setLevel(logging.WARNING if quiet else logging.INFO)
        click.echo(f"Serving on {server.origin}/ until Ctrl-C.")
        if access.token:
            click.echo("When a browser asks you to sign in, give the token as the password.")
        server.run_until_stopped()


def _token(given: str | None) -> str | None:
    if given is None:
        return None
    command_secrets().add(token := given.strip())
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(
            "the token is empty, or has a space or a character outside ASCII",
            remedy="make one with: python -c 'import secrets; print(secrets.token_urlsafe())'",
        )
    return token


def _allowed_hosts(host: str, given: tuple[str, ...]) -> frozenset[str]:
    names = split_values(given)
    for name in names:
        if name != "*" and not HOST.fullmatch(name):
            raise UsageError(
                f"--allow-host {name} names no host",
                remedy="write it as query.example.org, without a scheme or a path",
            )
    return frozenset(
        re.sub(r"^\[(.*)\].*|^([^:]*):\d+$", r"\1\2", name) for name in (host.lower(), *names)
    )


def _origin(given: str) -> str:
    origin = given.removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise UsageError(
            f"--allow-origin {given} is no origin",
            remedy="write it as https://app.example or http://localhost:5173, without a path",
        )
    return _DEFAULT_PORT.sub(r"\1\2", origin)
