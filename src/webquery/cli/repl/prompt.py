"""The prompt of `webquery sql`."""

import re
from dataclasses import replace

import click
from platformdirs import user_data_path
from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from webquery.cli import status
from webquery.cli.options import command_secrets
from webquery.cli.output.destination import ROW_FORMATS, Destination
from webquery.cli.output.failures import print_error
from webquery.cli.output.rows import write_result
from webquery.cli.output.summary import ReportOptions
from webquery.cli.output.terminal import print_message
from webquery.cli.parameters import read_parameters
from webquery.cli.repl.completion import QueryCompleter
from webquery.cli.repl.history import SafeHistory, without_passwords
from webquery.errors import QueryError, UsageError
from webquery.report.report import Report
from webquery.run import Run
from webquery.settings.fields import Settings
from webquery.sql.syntax.tokens import tokenize

_COMMANDS = {
    ".help": "show this",
    ".format": f"FORMAT: write results as {', '.join(ROW_FORMATS)}",
    ".param": "NAME=TEXT: give $NAME a text; the history does not keep it",
    ".report": "show the last result's whole report",
    ".quit": "leave, as Ctrl-D does",
}
_DEFINITION = re.compile(r"\s*DEFINE\s+LINK\s*(\[[^\]]*\])", re.I)


class Prompt:
    """The interactive SQL prompt. It keeps parameters and link definitions between queries."""

    def __init__(
        self,
        settings: Settings,
        parameters: dict[str, object],
        output: Destination,
        reporting: ReportOptions,
    ) -> None:
        if output.path is not None:
            raise UsageError("-o needs a query", remedy="give one, or its file with -f")
        self._settings = settings
        self._parameters = parameters
        self._output = output
        self._reporting = reporting
        self._history = SafeHistory(user_data_path("webquery") / "history")
        self._links: dict[str, str] = {}
        self._report: Report | None = None

    def run(self) -> int:
        keys = KeyBindings()
        keys.add("enter")(_on_enter)
        session: PromptSession[str] = PromptSession(
            "webquery> ",
            prompt_continuation="      ... ",
            multiline=True,
            key_bindings=keys,
            history=self._history,
            completer=QueryCompleter(_COMMANDS, self._parameters),
            complete_while_typing=False,
        )
        print_message(
            "End a query with ; to run it. Tab completes, .help helps, Ctrl-D leaves.", dim=True
        )
        while True:
            try:
                self._execute(session.prompt().strip())
            except KeyboardInterrupt:
                continue
            except EOFError:
                return status.COMPLETE
            except (BrokenPipeError, click.Abort):
                raise
            except Exception as error:  # noqa: BLE001 (a failed query does not end the session)
                print_error(error, command_secrets())

    def _execute(self, text: str) -> None:
        match text.removesuffix(";").split(maxsplit=1):
            case []:
                pass
            case [".quit" | ".exit" | "quit" | "exit"]:
                raise EOFError
            case [".help" | "help"]:
                print_message(
                    "\n".join(f"{name:9}{meaning}" for name, meaning in _COMMANDS.items())
                )
            case [".format", name] if name in ROW_FORMATS:
                self._output = replace(self._output, format=name)
            case [".param", _]:
                self._parameters.update(read_parameters([text.split(maxsplit=1)[1]], []))
            case [".report"] if self._report:
                Destination("json").write_json(self._report.to_dict())
            case [name, *_] if name.startswith("."):
                raise UsageError(f"{name:.20} cannot be used so, or not yet", remedy="see .help")
            case _:
                self._query(text)

    def _query(self, text: str) -> None:
        run = None
        try:
            if query := self._with_links(text):
                with Run(query, self._parameters, self._settings) as run:
                    write_result(run, self._output, self._reporting)
                self._report = run.report()
        finally:
            if entry := without_passwords(text, command_secrets()):
                self._history.keep(run.mask(entry) if run else entry)

    def _with_links(self, text: str) -> str:
        """Remember link definitions, and put those that a query names before it."""
        start = 0
        for token in tokenize(text, self._settings.max_nesting):
            if token.key == ";" and (found := _DEFINITION.match(text, start)):
                self._links[found[1].lower()] = text[start : token.span.end].strip()
                start = token.span.end
        query = text[start:].strip()
        used = [definition for name, definition in self._links.items() if name in query.lower()]
        return query and "\n".join([*used, query])


def _on_enter(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if buffer.complete_state and buffer.complete_state.current_completion:
        buffer.complete_state = None
    elif _is_complete(buffer.text.strip()):
        buffer.validate_and_handle()
    else:
        buffer.newline()


def _is_complete(text: str) -> bool:
    if text.startswith(".") or text in ("", "help", "quit", "exit"):
        return True
    try:
        return [token.key for token in tokenize(text, len(text))][-2:] == [";", ""]
    except QueryError:
        # An open quote or bracket: running it says where, and the entry can be recalled.
        return text.endswith(";")
