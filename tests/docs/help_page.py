"""Write every command's --help into docs/reference/command-line.md. `make reference` runs this."""

from pathlib import Path

import click

from webquery.cli.main import COMMANDS, webquery

PAGE = Path(__file__).resolve().parents[2] / "docs/reference/command-line.md"
MARK = "<!-- `make reference` writes all that follows. -->\n"


def reference():
    """A group of flags that reads as it did under an earlier command is only named."""
    parent = click.Context(webquery, info_name="webquery", **webquery.context_settings)
    parent.terminal_width = 96
    parts = [f"\n```text\n{webquery.get_help(parent)}\n```\n"]
    first_under = {}
    for name in COMMANDS:
        command = webquery.get_command(parent, name)
        paragraphs = command.get_help(click.Context(command, parent, name)).split("\n\n")
        own, shared = [], {}
        for text in paragraphs:
            heading = text.partition("\n")[0]
            repeats = heading != "Options:" and first_under.setdefault(text, name) != name
            if repeats and heading.endswith(":"):
                shared.setdefault(first_under[text], []).append(heading[:-1])
            else:
                own.append(text)
        parts.append(f"\n### webquery {name}\n\n```text\n" + "\n\n".join(own) + "\n```\n")
        for other, headings in shared.items():
            parts.append(f"\nAs under [{other}](#webquery-{other}): {', '.join(headings)}.\n")
    return "".join(parts)


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text("utf-8").partition(MARK)[0] + MARK + reference(), "utf-8")
