"""Where a result goes and in which format: `--format` and `-o`."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from webquery.atomic import replacing
from webquery.cli.options import Decorator, flag, option_group
from webquery.cli.output import writers
from webquery.cli.output.terminal import escape_controls
from webquery.cli.output.writers import Rows, RowWriter, Write
from webquery.errors import UsageError

ROW_FORMATS = ("table", "json", "jsonl", "csv", "markdown")

_EXTENSIONS = {
    "md": ("markdown",),
    "ndjson": ("jsonl",),
    "txt": ("text", "table"),
    "htm": ("html",),
}


@dataclass(frozen=True, slots=True)
class Destination:
    """Where a command writes its result, and in which format."""

    format: str
    path: Path | None = None
    """None for standard output."""
    keep_formulas: bool = False

    @property
    def on_terminal(self) -> bool:
        return self.path is None and sys.stdout.isatty()

    @contextmanager
    def open(self) -> Iterator[Write]:
        """Give a function that writes text. A file appears only if the block succeeds."""
        if self.path is None:
            yield write_stdout
        else:
            with replacing(self.path) as draft, text_file(draft.path) as write:
                yield write

    def write(self, text: str) -> None:
        """Write a whole result that is text already, ending its last line."""
        with self.open() as write:
            write(text if not text or text.endswith("\n") else text + "\n")

    def write_json(self, value: object) -> None:
        import json

        indent = None if self.format == "jsonl" else 2
        self.write(json.dumps(value, indent=indent, ensure_ascii=False))

    def write_rows(self, columns: Sequence[str], rows: Rows) -> None:
        with self.open() as write:
            writer = self.row_writer(write, columns)
            writer.add(rows)
            writer.finish()

    def row_writer(
        self, write: Write, columns: Sequence[str], types: Sequence[str] = ()
    ) -> RowWriter:
        types = types or [""] * len(columns)
        match self.format:
            case "json":
                return writers.JsonArrayWriter(write, columns, types)
            case "jsonl":
                return writers.JsonLinesWriter(write, columns, types)
            case "csv":
                return writers.CsvWriter(write, columns, keep_formulas=self.keep_formulas)
            case "markdown":
                return writers.MarkdownWriter(write, columns)
        from webquery.cli.output.table import TableWriter

        width = shutil.get_terminal_size().columns if self.on_terminal else None
        return TableWriter(write, columns, width)


def partial_name(path: Path) -> Path:
    """A part of a result must neither pass for the whole nor replace an earlier one."""
    return path.with_stem(f"{path.stem}.partial")


@contextmanager
def text_file(path: Path) -> Iterator[Write]:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        yield file.write


def write_stdout(text: str) -> None:
    sys.stdout.write(escape_controls(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text)
    sys.stdout.flush()


def output_options(
    formats: Sequence[str] = ROW_FORMATS,
    *,
    terminal: str = "table",
    pipe: str = "jsonl",
    format_flag: str = "--format",
) -> Decorator:
    """Add `--format` and `-o`, which the command gets as `output`.

    The format is that of the flag, else of the file's extension, else the default.
    """
    default = terminal if terminal == pipe else f"{terminal} on a terminal, else {pipe}"
    flags = [
        flag(
            "Output",
            format_flag,
            "output_format",
            type=click.Choice(formats, case_sensitive=False),
            metavar="FORMAT",
            help=f"One of {', '.join(formats)}.  [default: {default}]",
        ),
        flag(
            "Output",
            "-o",
            "--output",
            metavar="FILE",
            help="Write to this file, in the format of its extension.",
        ),
    ]
    if "csv" in formats:
        help_text = "In CSV, put no apostrophe before text that a spreadsheet would run."
        flags.append(flag("Output", "--keep-formulas", is_flag=True, help=help_text))

    def gather(arguments: dict[str, Any]) -> None:
        chosen, name = arguments.pop("output_format"), arguments.pop("output")
        path = None if name in (None, "-") else Path(name)
        if chosen is None and path is not None and path.suffix:
            chosen = _format_of(path, formats, format_flag)
        elif chosen is None:
            chosen = terminal if path is None and sys.stdout.isatty() else pipe
        arguments["output"] = Destination(chosen, path, arguments.pop("keep_formulas", False))

    return option_group(flags, gather)


def _format_of(path: Path, formats: Sequence[str], format_flag: str) -> str:
    extension = path.suffix[1:].lower()
    for name in _EXTENSIONS.get(extension, (extension,)):
        if name in formats:
            return name
    raise UsageError(
        f"the extension of {path} names no format that this command writes",
        remedy=f"choose one with {format_flag}: {', '.join(formats)}",
    )
