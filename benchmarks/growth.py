"""How cost grows with the number of pages, and the size of one."""

import json
import sys
import tempfile
from pathlib import Path

from made_up_web import LINKS_A_PAGE, made_up_web
from measure import judge, sql

ANCHORS = """SELECT count(a.label) AS anchors, count(DISTINCT a.href) AS targets
    FROM Document d SUCH THAT $site ->* d, Anchor a SUCH THAT base = d"""
ONE_PAGE = """SELECT count(a.label) AS anchors, max(length(d.text)) AS characters
    FROM Document d SUCH THAT $page = d, Anchor a SUCH THAT base = d"""


def show(label, run, anchors, first):
    if json.loads(run.output)["anchors"] != anchors:
        sys.exit(f"{label}: the answer is wrong")
    print(
        f"{label}: {run.wall:.1f} s, {run.cpu:.1f} s of CPU ({run.cpu / first.cpu:.1f} times the "
        f"first), {run.megabytes:.0f} MB"
    )


def crawl(size):
    with made_up_web(size=size) as [origin]:
        return sql(ANCHORS, f"--max-pages={size}", site=f"{origin}/0")


def pages():
    runs = []
    for size in (5_000, 50_000):
        runs.append(crawl(size))
        show(f"{size:,} pages", runs[-1], size * LINKS_A_PAGE, runs[0])
    job = "50,000 pages with a million anchors"
    judge(f"{job}, against 5,000", runs[1].cpu / runs[0].cpu, "times the CPU", at_most=12)
    judge(f"{job}, memory", runs[1].megabytes, "MB", at_most=500)


def one_page():
    runs = []
    for links in (20_000, 200_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "big.html")
            words = "some words " * 19
            path.write_text(
                "".join(f'<p>{words}<a href="/p/{n}">link {n}</a>' for n in range(links))
            )
            runs.append(sql(ONE_PAGE, page=path))
            label = f"a page of {path.stat().st_size / 1e6:.0f} MB and {links:,} links"
            show(label, runs[-1], links, runs[0])
    job = "One page of 50 MB with 200,000 links, against a tenth of it"
    judge(job, runs[1].cpu / runs[0].cpu, "times the CPU", at_most=12)


if __name__ == "__main__":
    pages()
    one_page()
