"""Records from HTML against parsel, and a large CSV and JSON file: `records.py [css] [csv] [json]`.

Times are CPU seconds inside one process, and each ratio is the median of paired runs.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import duckdb
from measure import PAIRS, PEERS, install_peers, judge

import webquery
from webquery.documents.page import Page
from webquery.records.page_records import read_records
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.records.table import RecordTable
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

SIZE = 50_000_000
SELECTORS = {"isbn": "::attr(data-isbn)", "title": "h2 a", "author": ".author", "price": ".price"}
PEAK_MEMORY = """
import sys, webquery
query = "SELECT count(*), max(COLUMNS(*)) FROM Record r SUCH THAT base = $file"
[row] = webquery.connect().sql(query, {"file": sys.argv[1]})
# ru_maxrss would include the peak of the process that started this one.
print(row[0], int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024)
"""


def compare(label, ours, theirs):
    pairs = []
    for _ in range(PAIRS):
        start = time.process_time()
        answer = ours()
        middle = time.process_time()
        if theirs() != answer:
            sys.exit(f"{label}: the answers differ")
        pairs.append((middle - start, time.process_time() - middle))
    ratio = median(own / other for own, other in pairs)
    own, other = map(median, zip(*pairs, strict=True))
    print(f"{label}: {own:.2f} s against {other:.2f} s")
    return ratio


def css(folder):
    install_peers()
    sys.path += map(str, PEERS.glob("lib/*/site-packages"))
    import parsel

    menu = "".join(f"<li><a href=/c/{n}>Category {n}</a>" for n in range(60))
    pages = [
        f"<!doctype html><meta charset=utf-8><title>Books</title><nav><ul>{menu}</ul></nav>"
        + "".join(
            f"<article class=book data-isbn={n}><img src=/i/{n}.jpg><h2><a href=/b/{n}>Book {n}</a>"
            f"</h2><p>By <span class=author>Author {n % 97}</span></p>"
            f"<p class=price>£{n % 40}.99</p><p>{'Some words about it. ' * 8}</p></article>"
            for n in range(first, first + 50)
        )
        for first in range(0, 10_000, 50)
    ]
    bodies = [page.encode() for page in pages]
    columns = tuple(ColumnSpec(name=name, selector=text) for name, text in SELECTORS.items())
    spec = RecordSpec(matches=".book", columns=columns)
    texts = [text if "::" in text else f"{text}::text" for text in SELECTORS.values()]

    def ours():
        table, settings = RecordTable("r", spec, Ledger()), Settings()
        for number, body in enumerate(bodies):
            page = Page(f"http://shop.example/{number}.html", body)
            table.add(number, read_records(page, spec, settings))
        return list(zip(*(c.to_pylist() for c in table.take().table.columns[5:]), strict=True))

    def theirs():
        books = (book for body in bodies for book in parsel.Selector(body=body).css(".book"))
        return [tuple(book.css(text).get() for text in texts) for book in books]

    job = "10,000 CSS records, against parsel"
    judge(job, 1 / compare(job, ours, theirs), "times as fast", at_least=2)


def orders():
    pick = random.Random(1)
    for number in range(1, SIZE):
        yield {
            "id": number,
            "customer": f"Customer {pick.randrange(10**6)}",
            "town": f"Town, {pick.randrange(1000)}",
            "price": pick.randrange(10**5) / 100,
            "day": f"2024-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}",
            "paid": pick.random() < 0.7,
            "code": f"{pick.randrange(10**5):05}",
        }


def fill(path, first, lines, last=""):
    with path.open("w") as file:
        size = file.write(first)
        while size < SIZE:
            size += file.write(next(lines))
        file.write(last)
    return {"file": str(path)}


def large_csv(folder):
    line = '{id},{customer},"{town}",{price:.2f},{day},{paid},{code}\n'
    lines = (line.format(**order | {"paid": str(order["paid"]).lower()}) for order in orders())
    file = fill(folder / "orders.csv", "id,customer,town,price,day,paid,code\n", lines)
    select = "SELECT count(*), max(COLUMNS(* EXCLUDE price)), max(price)::DOUBLE FROM "

    def ours():
        with webquery.connect() as web:
            return [tuple(row) for row in web.sql(select + "Record r SUCH THAT base = $file", file)]

    def theirs():
        with duckdb.connect() as database:
            return database.execute(select + "read_csv($file)", file).fetchall()

    job = "50 MB of CSV, against DuckDB's `read_csv`"
    judge(job, compare(job, ours, theirs), "times the CPU", at_most=3)


def large_json(folder):
    items = (
        "," + json.dumps(order | {"tags": ["new", "gift"], "at": {"x": order["id"], "y": 0.5}})
        for order in orders()
    )
    file = fill(folder / "orders.json", "[" + next(items)[1:], items, "]")
    run = [sys.executable, "-c", PEAK_MEMORY, file["file"]]
    rows, peak = map(int, subprocess.run(run, check=True, capture_output=True).stdout.split())
    judge(f"50 MB of JSON, {rows:,} rows, memory", peak / 1e6, "MB", at_most=1000)


if __name__ == "__main__":
    cases = {"css": css, "csv": large_csv, "json": large_json}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or cases:
            cases[name](Path(scratch))
