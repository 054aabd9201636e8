import os
import subprocess
import sys
from pathlib import Path

import pytest

from webquery.cli.main import run


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("s", ["plain,sql", "plain,sync", "plain,select", "plain,suggest", "plain,serve"]),
        ("--v", ["plain,--version"]),
        ("nosuch", []),
        ("get --sho", ["plain,--show-query"]),
        ("sql --format j", ["plain,json", "plain,jsonl"]),
        ("sql -f bo", ["file,bo"]),
        ("convert --from xls pri", ["file,pri"]),
    ],
)
def test_candidates(typed, offered, monkeypatch, capsys):
    monkeypatch.setenv("_WEBQUERY_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"webquery {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert run([]) == 0
    assert capsys.readouterr().out.split() == offered


def test_bash_completes_by_the_script():
    script = """eval "$(_WEBQUERY_COMPLETE=bash_source webquery)"
        COMP_WORDS=(webquery au) COMP_CWORD=1
        _webquery_completion webquery; echo "${COMPREPLY[@]}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(["bash", "-c", script], env={**os.environ, "PATH": path})
    assert printed == b"audit\n"


def test_an_unknown_shell_is_told(monkeypatch, capsys):
    monkeypatch.setenv("_WEBQUERY_COMPLETE", "tcsh_source")
    assert run([]) == 2
    assert "zsh_source" in capsys.readouterr().err
