"""Indexing PostgreSQL's manual against a crawl that reads its text, and the time of a search."""

import statistics
import tempfile
import time
from pathlib import Path

from measure import WEBQUERY, judge, paired, run, sql
from support.nginx import DEBIAN_SITES, serving

from webquery.index.search import mentions
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

CRAWL = "SELECT sum(length(d.text)) FROM Document d SUCH THAT $site ->* d"
SEARCHES = ["routine vacuuming", '"write-ahead log"', "table", "the", '"of the"']


def search_milliseconds(words: str, settings: Settings) -> float:
    started = time.perf_counter()
    list(mentions(words, settings, Ledger()))
    return (time.perf_counter() - started) * 1000


def main() -> None:
    with serving(DEBIAN_SITES["postgresql"]) as origin, tempfile.TemporaryDirectory() as folder:
        start, index = f"{origin}/index.html", Path(folder, "index")

        def indexing():
            index.unlink(missing_ok=True)
            return run([*WEBQUERY, "index", start, "--index", index])

        label = "PostgreSQL's manual: a crawl that reads the text, and indexing"
        ratio = paired(label, lambda: sql(CRAWL, site=start), indexing)
        judge("Indexing, against a crawl that reads the text", ratio, "times as long", at_most=2)
        settings, times = Settings(index=str(index)), []
        for words in SEARCHES:
            times.append(statistics.median(search_milliseconds(words, settings) for _ in range(21)))
            hits = len(list(mentions(words, settings, Ledger())))
            print(f"search {words}: {times[-1]:.1f} ms, {hits:,} hits")
    judge("The slowest of five searches in that index", max(times), "ms", at_most=20)


if __name__ == "__main__":
    main()
