"""Fuzz each target in turn with atheris. Only a `webquery.Error` may leave a parser.

The inputs at fault, and the corpus that the next run goes on from, are kept in build/fuzz/TARGET.
"""

import argparse
import ast
import gzip
import os
import re
import subprocess
import sys
import time
import traceback
from hashlib import sha256
from pathlib import Path

import atheris
from targets import TARGETS

from webquery import Error

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "src" / "webquery"
LONGEST_INPUT = 4096
SLOW_SECONDS = 2
"""Of CPU, for one input. It is far more than linear work on a short input can take."""


def files_matching(folder, patterns):
    return [path for pattern in patterns.split() for path in sorted(folder.glob(pattern))]


def strings_in(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value.encode(errors="replace")


def seeds_in(path):
    if path.suffix == ".py":
        return strings_in(path)
    return [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()]


def prepare(target, folder):
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for old in folder.glob("fault-*"):
        old.rename(folder / "corpus" / sha256(old.read_bytes()).hexdigest())
    for path in files_matching(ROOT, target.seeds):
        for seed in seeds_in(path):
            (folder / "corpus" / sha256(seed).hexdigest()).write_bytes(seed)
    strings = [text for path in files_matching(SOURCE, target.sources) for text in strings_in(path)]
    words = {word for text in strings if len(text) < 30 for word in text.split()}
    words |= {b"0", b"-1", b"9" * 30, b"1e999", "²".encode(), "٣".encode(), "İ".encode()}
    lines = ('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words))
    (folder / "words").write_text("".join(lines))


def keep(name, data, story):
    """Keep the shortest input for each kind of fault, and go on fuzzing."""
    path = Path("fault-" + re.sub(r"\W+", "-", name))
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        Path(f"{path.name.removeprefix('fault-')}.txt").write_text(story, errors="replace")


def attempt(read, data):
    modules, began = len(sys.modules), time.process_time()
    try:
        try:
            read(data)
        except Error as error:
            str(error)
    except Exception as error:  # noqa: BLE001 (to find these is the purpose)
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if frame.filename.startswith(str(SOURCE))] or frames
        name = f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].name}"
        keep(name, data, traceback.format_exc())
    seconds = time.process_time() - began
    if seconds > SLOW_SECONDS and len(sys.modules) == modules:
        keep("slow", data, f"{seconds:.1f} s\n")


def fuzz_here(name, seconds, megabytes):
    flags = [f"-max_total_time={seconds}", f"-rss_limit_mb={megabytes}", "-timeout=60"]
    flags += [f"-max_len={LONGEST_INPUT}", "-dict=words", "-artifact_prefix=fault-"]
    others = set(SOURCE.rglob("*.py")) - set(files_matching(SOURCE, TARGETS[name].sources))
    modules = [".".join(path.relative_to(SOURCE.parent).with_suffix("").parts) for path in others]
    with atheris.instrument_imports(include=["webquery"], exclude=modules):
        atheris.Setup([name, *flags, "corpus"], lambda data: attempt(TARGETS[name].read, data))
        atheris.Fuzz()


def fuzz_apart(name, seconds, megabytes):
    """libFuzzer ends its process, so each target gets one. Tell whether it found nothing."""
    folder = ROOT / "build" / "fuzz" / name
    prepare(TARGETS[name], folder)
    command = [sys.executable, Path(__file__).resolve(), name, "--here"]
    command += [f"--seconds={seconds}", f"--megabytes={megabytes}"]
    with (folder / "log").open("wb") as log:
        status = subprocess.call(command, cwd=folder, stdout=log, stderr=log)
    done = re.search(rb"Done (\d+) runs", (folder / "log").read_bytes())
    print(f"{name}: {int(done[1]):,} inputs" if done else f"{name}: ended early, see {log.name}")
    faults = sorted(folder.glob("fault-*"))
    for fault in faults:
        print(f"  {fault.relative_to(ROOT)}: {fault.read_bytes()!r:.200}")
    sys.stdout.flush()
    return status == 0 and not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; by default, all")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--megabytes", type=int, default=2000, help="the cap on its memory")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.targets) - set(TARGETS):
        parser.error(f"there is no target {', '.join(unknown)}")
    if given.here:
        fuzz_here(given.targets[0], given.seconds, given.megabytes)
    os.nice(2)
    clean = [fuzz_apart(name, given.seconds, given.megabytes) for name in given.targets or TARGETS]
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()
