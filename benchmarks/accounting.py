"""The share of a record query's time that goes into counting what is missing."""

import tempfile
import time
from pathlib import Path
from statistics import median

from measure import PAIRS, judge
from support.nginx import serving

import webquery
from webquery.sql.execution import Execution

QUERY = """SELECT r.* FROM Document d SUCH THAT $site -> d, Record r SUCH THAT base = d
    MATCHES '.book' COLUMNS (title 'h2', author '.author', price DECIMAL '.price')"""
PAGES, RECORDS = 200, 50


def write_site(folder):
    Path(folder, "index.html").write_text("".join(f"<a href={n}.html>.</a>" for n in range(PAGES)))
    for page in range(PAGES):
        Path(folder, f"{page}.html").write_text(
            "".join(
                f"<div class=book><h2>Book {page} {n}</h2><p class=author>Author {n}</p>"
                f"{f'<p class=price>${n}.99</p>' * bool(n % 10)}</div>"
                for n in range(RECORDS)
            )
        )


def main():
    spent, account = [], Execution._account

    def timed(execution):
        started = time.perf_counter()
        account(execution)
        spent.append(time.perf_counter() - started)

    Execution._account = timed
    shares = []
    with tempfile.TemporaryDirectory() as folder:
        write_site(folder)
        with serving(folder) as origin, webquery.connect() as web:
            for _ in range(PAIRS + 1):
                started = time.perf_counter()
                result = web.sql(QUERY, {"site": f"{origin}/index.html"})
                rows = len(list(result))
                shares.append(spent[-1] / (time.perf_counter() - started))
                assert result.report.completeness["r"].missing_values == rows // 10 > 0
    print(f"accounting for {rows:,} rows: {median(spent[1:]) * 1000:.0f} ms")
    judge("Counting what is missing", median(shares[1:]) * 100, "% of a record query", at_most=10)


if __name__ == "__main__":
    main()
