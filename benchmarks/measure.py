"""Whole-process measurements, in pairs, for the benchmarks to share."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PEERS = Path(os.environ.get("PEERS", ROOT / ".venv-peers"))
PAIRS = int(os.environ.get("PAIRS", 5))
WEBQUERY = [str(Path(sys.executable).with_name("webquery"))]
# A peer that tried another server would meet a proxy that is not there.
LOOPBACK_ONLY = {
    **dict.fromkeys(
        ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:1"
    ),
    **dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1"),
}

sys.path.append(str(ROOT / "tests"))
# An installation does this, and pip has done it for the peers.
compileall.compile_dir(ROOT / "src" / "webquery", quiet=1)


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def run(command, *, statuses=(0,), environment=None):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=output, stderr=errors, env=os.environ | (environment or {})
        )
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in statuses:
            sys.exit(f"{command[:2]} exited with {process.returncode}: {errors.read()[-2000:]}")
        return Run(wall, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, output.read())


def sql(query, *flags, **parameters):
    given = [f"--param={name}={value}" for name, value in parameters.items()]
    return run([*WEBQUERY, "sql", query, *given, *flags])


def install_peers():
    requirements, installed = ROOT / "benchmarks" / "peers" / "requirements.txt", PEERS / "has"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([PEERS / "bin" / "pip", "install", "-q", "-r", requirements], check=True)
        installed.write_text(requirements.read_text())
    wanted, copy = requirements.with_name("package.json").read_text(), PEERS / "package.json"
    if not (PEERS / "node_modules").exists() or copy.read_text() != wanted:
        copy.write_text(wanted)
        npm = ["npm", "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--silent"]
        subprocess.run(npm, cwd=PEERS, check=True)


def peer(program, *arguments, statuses=(0,)):
    install_peers()
    own = PEERS / "bin" / program
    command = [own if own.exists() else program, *arguments]
    environment = LOOPBACK_ONLY | {"NODE_PATH": str(PEERS / "node_modules")}
    return run(command, statuses=statuses, environment=environment)


def paired(label, first, second, answer_of=None, second_answer_of=None, *, pairs=PAIRS, by="wall"):
    """Print two sides' costs, and give the median ratio of their wall times, second over first.

    `answer_of` makes a set of a side's output; the sets of a pair must be equal.
    `by` may be "CPU".
    """
    first()  # This brings the site's files into memory.
    runs = [(first(), second()) for _ in range(pairs)]
    for one, other in runs if answer_of else ():
        expected, got = answer_of(one.output), (second_answer_of or answer_of)(other.output)
        if expected != got or not got:
            sys.exit(f"{label}: the answers are empty, or differ in {list(expected ^ got)[:5]}")
    print(label)
    ratios = {}
    for at, (name, unit) in enumerate((("wall", "s"), ("CPU", "s"), ("memory", "MB"))):
        one, other = (median(pair[side][at] for pair in runs) for side in (0, 1))
        each = [b[at] / a[at] for a, b in runs]
        ratios[name] = median(each)
        print(
            f"  {name:7}{one:7.2f} {unit:3}and{other:8.2f} {unit:3}"
            f"ratio {ratios[name]:5.2f} ({min(each):.2f} to {max(each):.2f})"
        )
    return ratios[by]


def judge(job, figure, unit, *, at_least=None, at_most=None):
    """Print a row of the manual's table of targets."""
    is_met = figure >= at_least if at_most is None else figure <= at_most
    target = f"{at_least:,} or more" if at_most is None else f"{at_most:,} or less"
    shown = f"{figure:.3g}" if figure < 100 else f"{figure:,.0f}"
    print(f"| {job} | {shown} {unit} | {target} | {'met' if is_met else '**missed**'} |")
