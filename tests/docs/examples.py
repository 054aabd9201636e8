"""Find the examples in a page of the manual, and compare their output."""

import re
from dataclasses import dataclass

_BLOCK = re.compile(
    r"^(?:<!-- *(?P<marks>[^\n]*?) *-->\n+)?(?P<fence>`{3,})(?P<language>\w*)[^\n]*\n"
    r"(?P<text>.*?)^(?P=fence) *$",
    re.M | re.S,
)
_HEREDOC = re.compile(r"<<-?['\"]?(\w+)")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*""")


@dataclass
class Block:
    language: str
    text: str
    line: int
    marks: dict


def blocks(markdown):
    for found in _BLOCK.finditer(markdown):
        marks = dict(re.findall(r"(file|needs|not-run): *([^;]+)", found["marks"] or ""))
        line = markdown.count("\n", 0, found.start("text")) + 1
        yield Block(found["language"], found["text"], line, marks)


def commands(block):
    """Yield the line, the text and the expected output of each command in a console block."""
    lines = block.text.splitlines()
    at = 0
    while at < len(lines):
        assert lines[at].startswith("$ "), f"line {block.line + at}: a command begins with '$ '"
        first, command = at, lines[at][2:]
        at += 1
        while at < len(lines) and _unfinished(command):
            command += "\n" + lines[at]
            at += 1
        output = []
        while at < len(lines) and not lines[at].startswith("$ "):
            output.append(lines[at])
            at += 1
        yield block.line + first, command, "\n".join(output)


def _unfinished(command):
    if heredoc := _HEREDOC.search(command.partition("\n")[0]):
        return not command.endswith("\n" + heredoc[1])
    bare = _QUOTED.sub("", command.replace("\\\n", " "))
    return "'" in bare or '"' in bare or bare.rstrip().endswith(("\\", "|", "&&"))


def matches(expected, actual):
    """`...` stands for any text. The padding and rules of tables vary with a port's number."""
    pieces = re.split(r"\n?\.\.\.\n?", _evened(expected))
    return re.fullmatch(".*".join(map(re.escape, pieces)), _evened(actual), re.S) is not None


def _evened(text):
    lines = (" ".join(re.sub("─+", "─", line).split()) for line in text.splitlines())
    return "\n".join(filter(None, lines))
