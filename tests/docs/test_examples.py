"""Every console and pycon block of the README and the manual is run."""

import doctest
import os
import shutil
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from docs.examples import blocks, commands, matches
from docs.launcher import launcher
from docs.shell import Shell
from support.nginx import DEBIAN_SITES, serving

from webquery.demo.web import DemoWeb

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def runnable(page):
    return [
        block
        for block in blocks(page.read_text("utf-8"))
        if "not-run" not in block.marks
        and (block.language in ("console", "pycon") or "file" in block.marks)
    ]


@pytest.fixture(scope="module")
def demo():
    with DemoWeb() as web:
        yield web


@pytest.fixture(scope="module")
def search_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    with launcher(folder):
        yield os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])


class Reader(doctest.OutputChecker):
    """Follows a page as a reader would, and notes where it tells them wrong."""

    def __init__(self, page, variables, shell):
        self.page, self.variables, self.shell = page, variables, shell
        self.names = dict(variables)
        self.faults = []

    def follow(self, block):
        if "file" in block.marks:
            self._save(Path(block.marks["file"].strip()), block.text)
        elif block.language == "console":
            for line, command, expected in commands(block):
                self._run(line, command, expected)
        else:
            self._interpret(block)

    def _save(self, path, text):
        for name, origin in self.variables.items():
            text = text.replace(f"${name}", origin)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def _run(self, line, command, expected):
        output, status = self.shell.run(command)
        owned_up = status == 0 or any(
            word in expected for word in ("Error:", "Incomplete", "broken", "missing fragment")
        )
        if not (owned_up and self.check_output(expected, output, 0)):
            self.faults.append(
                f"{self.page.name}:{line}: $ {command}\n--- expected\n{expected}\n"
                f"--- got, with status {status}\n{self._named(output)}"
            )

    def _interpret(self, block):
        parser = doctest.DocTestParser()
        test = parser.get_doctest(
            block.text, self.names, self.page.name, str(self.page), block.line - 1
        )
        runner = doctest.DocTestRunner(checker=self, verbose=False)
        runner.run(test, out=self.faults.append, clear_globs=False)
        self.names = test.globs

    def check_output(self, want, got, optionflags):
        return matches(want.replace("<BLANKLINE>", ""), self._named(got))

    def _named(self, text):
        for name, origin in self.variables.items():
            text = text.replace(origin, f"${name}")
        return text


@pytest.mark.parametrize(
    "page", [page for page in PAGES if runnable(page)], ids=lambda page: page.stem
)
def test_page(page, demo, search_path, tmp_path, monkeypatch, require):
    examples = runnable(page)
    variables = demo.variables
    monkeypatch.chdir(tmp_path)
    needs = {word for block in examples for word in block.marks.get("needs", "").split()}
    with ExitStack() as stack:
        for need in needs - {"terminal"}:
            if need in DEBIAN_SITES:
                origin = stack.enter_context(serving(DEBIAN_SITES[need], require))
                variables[f"{need.upper()}_DOCS"] = origin
            else:
                require(shutil.which(need), f"{need} is not installed")
        environment = {**os.environ, **variables, "PATH": search_path, "COLUMNS": "100"}
        shell = Shell(tmp_path, environment, terminal="terminal" in needs)
        reader = Reader(page, variables, stack.enter_context(closing(shell)))
        for block in examples:
            reader.follow(block)
    if reader.faults:
        pytest.fail("\n\n".join(reader.faults), pytrace=False)
