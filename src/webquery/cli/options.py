"""Flags that commands share. Each decorator hands its flags to the command as one value."""

import codecs
import functools
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import Field
from typing import Any

import click

from webquery.documents.formats.registry import all_formats, own_formats
from webquery.documents.option_checks import PART_OPTIONS, checked_option
from webquery.documents.options import LIMITS, ReadOptions
from webquery.errors import flag_of
from webquery.report.secrets import Secrets, names_a_secret
from webquery.settings.fields import Settings
from webquery.settings.loading import PUBLIC_FIELDS, make_settings

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]

_GROUPS = {
    "Cache and archives": ("cache", "cache_size", "max_age", "record", "replay"),
    "Browser and forms": ("browser", "chromium", "grammar"),
    "Crawl scope": ("exclude", "include"),
    "Main content": ("content", "drop"),
    "Search": ("index", "searxng", "opensearch", "max_hits"),
    "Completeness": ("min_completeness", "baseline", "max_drift"),
    "Listings": ("strict",),
    "Limits": (
        "max_nesting",
        "max_query",
        "selector_timeout",
        "selector_memory",
        "file_timeout",
        "file_memory",
        "sql_memory",
    ),
    "Processes": ("workers", "cluster"),
}
_GROUP_OF = {name: group for group, names in _GROUPS.items() for name in names}
_COMMON = "Common settings"
_COMMON_NAMES = ("header", "cookies", "browser", "cache", "max_pages", "delay", "strict")
_LESS_COMMON = (
    "Crawl scope",
    "Reading",
    "Fetching",
    *(group for group in _GROUPS if group != "Crawl scope"),
    "Limits of the server",
)
_BRIEF = "webquery.brief-help"
_METAVARS = {"count": "N", "texts": "TEXT"}
_CHARACTER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Flag(click.Option):
    """An option that is listed under a heading in the help."""

    def __init__(self, names: Sequence[str], *, group: str, **arguments: Any) -> None:
        super().__init__(names, **arguments)
        self.group = group


class Command(click.Command):
    """A command whose help lists its flags in groups. `-h` only names the less common ones."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_BRIEF] = "-h" in args and "--help" not in args
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        named = []
        for group, options in self._groups(ctx).items():
            if ctx.meta.get(_BRIEF) and group in _LESS_COMMON:
                named.append((group, [option.opts[-1] for option in options]))
                continue
            records = filter(None, (option.get_help_record(ctx) for option in options))
            with formatter.section(group):
                formatter.write_dl([(names, _without_bounds(text)) for names, text in records])
        if named:
            with formatter.section("More flags, which --help explains"):
                _write_names(formatter, named)

    def _groups(self, ctx: click.Context) -> dict[str, list[click.Option]]:
        groups: dict[str, list[click.Option]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option):
                group = parameter.group if isinstance(parameter, Flag) else "Options"
                groups.setdefault(group, []).append(parameter)
        own = [group for group in groups if group not in (_COMMON, *_LESS_COMMON)]
        return {name: groups[name] for name in (*own, _COMMON, *_LESS_COMMON) if name in groups}


def _without_bounds(text: str) -> str:
    """Drop click's `[x>=1]`. The error for a number out of range tells the bounds."""
    return re.sub(r"  \[(?:\d+<=)?x[<>]=\d+\]|; (?:\d+<=)?x[<>]=\d+", "", text)


def _write_names(formatter: click.HelpFormatter, groups: list[tuple[str, list[str]]]) -> None:
    """Click's own wrapping would break a flag at its hyphens."""
    indent = max(len(group) for group, _ in groups) + 4
    wrapper = textwrap.TextWrapper(
        formatter.width, subsequent_indent=" " * indent, break_on_hyphens=False
    )
    for group, names in groups:
        formatter.write(wrapper.fill(f"  {group}".ljust(indent) + " ".join(names)) + "\n")


def flag(group: str, *names: str, **arguments: Any) -> Decorator:
    return click.option(*names, cls=Flag, group=group, **arguments)


def option_group(flags: Sequence[Decorator], gather: Callable[[dict[str, Any]], None]) -> Decorator:
    """Add flags to a command; `gather` replaces their values in its arguments with one value."""

    def decorate(callback: Callback) -> Callback:
        @functools.wraps(callback)
        def call(**arguments: Any) -> Any:
            gather(arguments)
            return callback(**arguments)

        decorated: Callback = call
        for add in reversed(flags):
            decorated = add(decorated)
        return decorated

    return decorate


def command_secrets() -> Secrets:
    """Give the values that this command's error messages must not show."""
    return click.get_current_context().ensure_object(Secrets)


def settings_options(*groups: str) -> Decorator:
    """Add the flags of fetching and of these groups (by default all), passed as `settings`."""
    wanted = dict.fromkeys(["Fetching", *(groups or _GROUPS)])
    names = [n for group in wanted for n in PUBLIC_FIELDS if _GROUP_OF.get(n, "Fetching") == group]

    def gather(arguments: dict[str, Any]) -> None:
        given = {name: arguments.pop(name) for name in names}
        settings = make_settings(**{name: value for name, value in given.items() if value != ()})
        _remember_credentials(settings)
        arguments["settings"] = settings

    headings = {n: _COMMON for n in _COMMON_NAMES if n in names}
    headings |= {n: _GROUP_OF.get(n, "Fetching") for n in names if n not in headings}
    flags = [setting_flag(PUBLIC_FIELDS[name], heading) for name, heading in headings.items()]
    return option_group(flags, gather)


max_depth_option = flag(
    "Crawl scope",
    "--max-depth",
    type=click.IntRange(min=0),
    metavar="N",
    help="Go at most this many clicks from the start.",
)


def _remember_credentials(settings: Settings) -> None:
    for header in settings.header:
        name, _, value = header.partition(":")
        if names_a_secret(name) or name.lower().endswith(("authorization", "cookie")):
            command_secrets().add(value.strip())


def setting_flag(field: Field[Any], group: str) -> Decorator:
    """Make a flag whose value is the text as typed: None, or () where repeatable, if not given."""
    name, kind, help_text = field.name, field.metadata["kind"], field.metadata["help"]
    if kind == "flag":
        return flag(group, flag_of(name), is_flag=True, default=None, help=help_text)
    if isinstance(field.default, int | float) and field.default:
        shown = f"{field.default / 1e6:g}MB" if kind == "size" else f"{field.default:.15g}"
        help_text += f"  [default: {shown}]"
    metavar = "REGEX" if group == "Crawl scope" else _METAVARS.get(kind, kind.upper())
    return flag(group, flag_of(name), metavar=metavar, multiple=kind == "texts", help=help_text)


def _parse_character(
    context: click.Context, parameter: click.Parameter, given: str | None
) -> str | None:
    character = given and _CHARACTER_NAMES.get(given.lower(), given)
    if character is not None and (len(character) != 1 or character in "\r\n"):
        raise click.BadParameter("give one character, or 'tab'.")
    return character


def _check_encoding(
    context: click.Context, parameter: click.Parameter, given: str | None
) -> str | None:
    try:
        if given is not None:
            codecs.lookup(given)
    except LookupError:
        raise click.BadParameter(
            f"{given!r} is unknown; give one such as utf-8, utf-16 or windows-1252."
        ) from None
    return given


class _FormatChoice(click.Choice[str]):
    """Plug-ins add choices, but load only once a value is given: `serve` imports this too."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return click.Choice(list(all_formats()), False).convert(value, param, ctx)


_ROWS = {"type": click.IntRange(min=0), "metavar": "N"}
_READING: dict[str, tuple[str, str, dict[str, Any]]] = {
    "format": (
        "--from",
        "The source's format, if it is detected wrongly.",
        {"type": _FormatChoice(list(own_formats()), False)},
    ),
    "encoding": (
        "--encoding",
        "The source's character encoding.",
        {"metavar": "NAME", "callback": _check_encoding},
    ),
    "separator": (
        "--separator",
        "The delimiter of CSV fields: a character, or 'tab'.",
        {"metavar": "CHAR", "callback": _parse_character},
    ),
    "quote": (
        "--quote",
        "The quote character of CSV fields.",
        {"metavar": "CHAR", "callback": _parse_character},
    ),
    "header": ("--header-rows", "Rows that name the columns; 0 for none.", _ROWS),
    "skip": ("--skip", "Rows to skip above the header.", _ROWS),
    "comment": ("--comment", "Skip the lines that begin with this.", {"metavar": "TEXT"}),
    "decimal": ("--decimal", "The decimal mark.", {"type": click.Choice([".", ","])}),
    "dates": (
        "--dates",
        "The order of day, month and year.",
        {"type": click.Choice(["dmy", "mdy", "ymd"], False)},
    ),
    "sheet": ("--sheet", "A sheet's name, its number from 1, or a pattern.", {"metavar": "NAME"}),
    "member": ("--member", "A ZIP member's name, or a pattern.", {"metavar": "NAME"}),
    "pages": ("--pages", "The pages of a PDF, such as 2-5.", {"metavar": "LIST"}),
    "table": ("--table", "Which table of several, from 1.", {"metavar": "N"}),
    "inside": (
        "--inside",
        "JSON within a page: a CSS selector, a script's variable, or json-ld.",
        {"metavar": "PLACE"},
    ),
}


def _gather_reading(arguments: dict[str, Any]) -> None:
    settings: Settings = arguments["settings"]
    given = {name: arguments.pop(f"read_{name}") for name in _READING}
    given |= {n: checked_option(n, given[n]) for n in PART_OPTIONS if given[n] is not None}
    arguments["options"] = ReadOptions(**given, **{n: getattr(settings, n) for n in LIMITS})


reading_options = option_group(
    [
        flag("Reading", flag_name, f"read_{name}", help=help_text, **arguments)
        for name, (flag_name, help_text, arguments) in _READING.items()
    ],
    _gather_reading,
)
"""Adds the flags of reading, passed as `options`. It must be below `settings_options`."""
