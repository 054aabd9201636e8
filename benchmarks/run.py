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
FIRST = ["crawl", "audit", "hosts", "growth", "startup"]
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
    arguments = parser.parse_args()
    setting = machine()
    install_peers()
    outputs = {name: output_of(name) for name in scripts()}
    rows = [line for lines in outputs.values() for line in lines or () if is_row(line)]
    table = "\n".join([*TABLE_HEAD, *rows, "", setting])
    print(f"\n{table}")
    if failed := [name for name, lines in outputs.items() if lines is None]:
        sys.exit(f"These failed: {', '.join(failed)}")
    if arguments.write:
        write(targets=table, figures="\n\n".join(figures(outputs)))


if __name__ == "__main__":
    main()
