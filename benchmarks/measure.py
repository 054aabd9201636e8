"""Whole-process measurements, in pairs, for the benchmarks to share."""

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
        return Run(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, output.read())


def sql(query, *flags, **parameters):
    given = [f"--param={name}={value}" for name, value in parameters.items()]
    return run([*WEBQUERY, "sql", query, *given, *flags])


def peer(program, *arguments, statuses=(0,)):
    """Run a program of the peers' environment, which is made on first use."""
    if not (PEERS / "bin" / "lychee").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        requirements = ROOT / "benchmarks" / "peers" / "requirements.txt"
        subprocess.run([PEERS / "bin" / "pip", "install", "-q", "-r", requirements], check=True)
    command = [PEERS / "bin" / program, *arguments]
    return run(command, statuses=statuses, environment=LOOPBACK_ONLY)


def compare(label, ours, theirs, answer_of, their_answer_of=None):
    """Print the median of each paired ratio, theirs over ours, after a pair that warms up."""
    pairs = [(ours(), theirs()) for _ in range(PAIRS + 1)][1:]
    for own, other in pairs:
        expected, got = answer_of(own.output), (their_answer_of or answer_of)(other.output)
        if expected != got:
            sys.exit(f"{label}: the answers differ in {sorted(expected ^ got, key=str)[:5]}")
    print(label)
    for at, (name, unit) in enumerate((("wall", "s"), ("CPU", "s"), ("memory", "MB"))):
        own, other = (median(pair[side][at] for pair in pairs) for side in (0, 1))
        ratio = median(b[at] / a[at] for a, b in pairs)
        print(f"  {name:7}{own:8.2f} {unit:3}against{other:8.2f} {unit:3}ratio {ratio:.2f}")
