"""The manual's Python examples pass mypy, as a user's program against the installed package."""

import doctest
import subprocess
import sys
from pathlib import Path

from docs.examples import blocks

ROOT = Path(__file__).parents[2]
ORIGINS = "SITE: str\nPRESS: str\n"


def programs():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        found = list(blocks(page.read_text("utf-8")))
        sessions = [block.text for block in found if block.language == "pycon"]
        examples = doctest.DocTestParser().get_examples("\n".join(sessions))
        name = page.stem.replace("-", "_")
        if examples:
            yield f"session_{name}", ORIGINS + "".join(example.source for example in examples)
        for block in found:
            if block.language == "python" and "file" in block.marks:
                yield f"file_{name}_{block.line}", block.text


def test_the_examples_pass_mypy(tmp_path):
    for name, source in programs():
        (tmp_path / f"{name}.py").write_text(source, "utf-8")
    files = sorted(tmp_path.glob("*.py"))
    assert len(files) >= 3
    # Reading the data frame libraries' own types would take a minute.
    (config := tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = True\n[mypy-polars.*,pandas.*,pyarrow.*]\n"
        "follow_imports = skip\nignore_missing_imports = True\n"
    )
    options = ["--config-file", config, "--cache-dir", ROOT / ".mypy_cache" / "manual"]
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--follow-imports=silent", *options, *files],
        capture_output=True,
        text=True,
        check=False,
        cwd=tmp_path,
    )
    assert checked.returncode == 0, checked.stdout
