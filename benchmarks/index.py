"""Indexing PostgreSQL's manual against a crawl that reads its text, and the time of a search."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from webquery.index.search import mentions
from webquery.report.ledger import Ledger
from webquery.settings import Settings

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.nginx import DEBIAN_SITES, serving

PAIRS = 5
CRAWL = "SELECT sum(length(d.text)) FROM Document d SUCH THAT $site ->* d"
SEARCHES = ["routine vacuuming", '"write-ahead log"', "table", "the", '"of the"']


def seconds(*arguments: str) -> tuple[float, float]:
    """Give the wall and CPU time of one whole run of the command."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "webquery", *arguments, "-q"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - started, cpu


def search_milliseconds(words: str, settings: Settings) -> float:
    started = time.perf_counter()
    mentions(words, settings, Ledger())
    return (time.perf_counter() - started) * 1000


def main() -> None:
    with serving(DEBIAN_SITES["postgresql"]) as origin, tempfile.TemporaryDirectory() as folder:
        start = f"{origin}/index.html"
        pairs = [
            (
                seconds("index", start, "--index", f"{folder}/{number}"),
                seconds("sql", CRAWL, "--param", f"site={start}"),
            )
            for number in range(PAIRS)
        ]
        for clock, name in enumerate(("wall", "CPU")):
            indexing = statistics.median(pair[0][clock] for pair in pairs)
            ratio = statistics.median(pair[0][clock] / pair[1][clock] for pair in pairs)
            print(
                f"indexing, {name}: {indexing:.2f} s, {ratio:.2f} times the crawl (aim: 2 at most)"
            )
        settings = Settings(index=f"{folder}/0")
        for words in SEARCHES:
            median = statistics.median(search_milliseconds(words, settings) for _ in range(21))
            hits = len(mentions(words, settings, Ledger()))
            print(f"search {words}: {median:.1f} ms, {hits:,} hits (aim: under 20 ms)")


if __name__ == "__main__":
    main()
