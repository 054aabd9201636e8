"""Run the benchmarks one after another, and show how each target stands."""

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

from measure import ROOT, install_peers

FOLDER = ROOT / "benchmarks"
PAGE = ROOT / "docs/reference/performance.md"
FIRST = ["crawl", "audit", "hosts", "growth", "memory", "startup"]
ON_REAL_PAGES = ["signs", "content/score"]
TOLD_ELSEWHERE = {*ON_REAL_PAGES, "listings", "lists"}
"""The manual has their figures in its prose, so they add only their targets."""
REAL_WEB = ROOT.parent / "shared" / "data" / "real-web"
TABLE_HEAD = ["| Job | Measured | Target | |", "| --- | --- | --- | --- |"]


def scripts():
    programs = {p.stem for p in FOLDER.glob("*.py") if '__name__ == "__main__"' in p.read_text()}
    programs -= {*FIRST, *ON_REAL_PAGES, "run"}
    if not REAL_WEB.is_dir():
        print(f"Left out, as {REAL_WEB} is absent: {', '.join(ON_REAL_PAGES)}")
        return FIRST + sorted(programs)
    return FIRST + sorted(programs) + ON_REAL_PAGES


def output_of(name):
    """Show a script's lines as they come, and give them; None if it fails."""
    print(f"\n== {name}.py", flush=True)
    began, lines = time.monotonic(), []
    command = [sys.executable, "-u", FOLDER / f"{name}.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line.rstrip())
    print(f"({time.monotonic() - began:.0f} s)")
    return None if process.returncode else lines


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Measured on {os.cpu_count()} cores ({model[1] if model else platform.machine()}) with "
        f"{gigabytes:.0f} GB, under Linux and Python {platform.python_version()}. The load "
        f"average was {os.getloadavg()[0]:.1f} at the start."
    )


def is_row(line):
    return line.endswith(("| met |", "| **missed** |"))


def figures(outputs):
    for name, lines in outputs.items():
        if name not in TOLD_ELSEWHERE:
            text = "\n".join(line for line in lines if not is_row(line)).strip()
            yield f"`benchmarks/{name}.py`\n\n```text\n{text}\n```"


def with_earlier(rows, blocks):
    """Add what the page has from the scripts that gave nothing this time."""
    page = PAGE.read_text()
    rows = [*filter(is_row, page.splitlines()), *rows]
    blocks = [*re.findall(r"`benchmarks/\S+`\n\n```text\n.*?\n```", page, re.DOTALL), *blocks]
    by_job = {row.split(" | ")[0]: row for row in rows}
    return by_job.values(), {block.partition("\n")[0]: block for block in blocks}.values()


def write(**parts):
    """Replace what stands between `<!-- NAME -->` and `<!-- /NAME -->`."""
    page = PAGE.read_text()
    for name, text in parts.items():
        before, opening, rest = page.partition(f"<!-- {name} -->\n")
        page = f"{before}{opening}{text}\n{rest[rest.index(f'<!-- /{name} -->') :]}"
    PAGE.write_text(page)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"put the figures into {PAGE.name}")
    parser.add_argument("names", nargs="*", help="run only these scripts, such as crawl")
    parser.add_argument("--skip", action="append", default=[], help="leave out this script")
    arguments = parser.parse_args()
    every, setting = scripts(), machine()
    if unknown := {*arguments.names, *arguments.skip} - {*every}:
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(every)}")
    install_peers()
    names = [name for name in arguments.names or every if name not in arguments.skip]
    outputs = {name: lines for name in names if (lines := output_of(name)) is not None}
    rows = [line for lines in outputs.values() for line in lines if is_row(line)]
    print("", *TABLE_HEAD, *rows, "", setting, sep="\n")
    if arguments.write:
        blocks = figures(outputs)
        if outputs.keys() != {*every}:
            rows, blocks = with_earlier(rows, blocks)
        write(targets="\n".join([*TABLE_HEAD, *rows, "", setting]), figures="\n\n".join(blocks))
    if failed := [name for name in names if name not in outputs]:
        sys.exit(f"These failed, and keep their earlier figures: {', '.join(failed)}")


if __name__ == "__main__":
    main()
