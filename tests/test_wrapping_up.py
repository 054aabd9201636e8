"""Stop and Ctrl-C end a run with the rows of all pages that have arrived."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.held_site import QUICK, held_up
from support.site import Reply

from webquery.fetch.messages import Request
from webquery.pages.store import PageStore
from webquery.report.ledger import Ledger
from webquery.run import Run
from webquery.settings.fields import Settings

CRAWL = "FROM Document d SUCH THAT $url ->* d"


def wrapped_up(query, url, wait):
    with Run(query, {"url": url}, Settings()) as run, ThreadPoolExecutor() as threads:
        rows = threads.submit(lambda: [row for batch in run.batches() for row in batch])
        wait()
        assert run.wrap_up()
        return rows.result(60), run.report()


def test_a_total_is_of_the_pages_that_arrived_and_says_so(site):
    with held_up(site) as wait:
        rows, report = wrapped_up(f"SELECT count(*) AS n {CRAWL}", site.url(), wait)
    assert rows == [(QUICK + 1,)]
    assert [(gap.kind, gap.code, gap.url) for gap in report.gaps] == [
        ("truncated", "stopped", site.url("/slow"))
    ]
    assert report.effect.columns == {"n": "at-least"}


@pytest.mark.parametrize(
    ("start", "query", "count"),
    [
        ("/", "SELECT r.* FROM Record r SUCH THAT base = ($url || '?page=2')", 0),
        ("/?page=2", "SELECT r.title FROM Record r SUCH THAT base = $url MATCHES AUTO", 0),
        (
            "/",
            "FROM Document p SUCH THAT $url [next]* p, Record r SUCH THAT base = p MATCHES AUTO",
            9,
        ),
        ("/", "SELECT 1 WHERE link_status($url || '?page=2') = 'broken'", 0),
    ],
)
def test_the_page_awaited_is_named_wherever_it_was_wanted(site, start, query, count):
    asked, over = threading.Event(), threading.Event()
    items = "".join(f"<li><h2>Book {n}</h2><p>By someone of {n}</p></li>" for n in range(9))
    site.serve("/", f"<ul>{items}</ul><a rel=next href='/?page=2'>Next</a>")
    site.route("/?page=2", lambda seen: asked.set() or (over.wait(60) and Reply()))
    try:
        rows, report = wrapped_up(query, site.url(start), lambda: asked.wait(60))
    finally:
        over.set()
    assert len(rows) == count
    assert {gap.code for gap in report.gaps} == {"stopped"}
    assert site.url("/?page=2") in [gap.url for gap in report.gaps]


def test_a_second_look_at_a_page_sends_nothing_that_was_given_up(site):
    with closing(PageStore(Settings(per_host=1), Ledger())) as pages:
        pages.wait(pages.want(Request(site.serve("/", "Home"))))
        orders = [pages.want(Request(site.url("/order"), "POST", b"%d" % n)) for n in range(5)]
        pages.is_stopping = True
        assert pages.wait(orders[-1]).code == "stopped"
        again = pages.fetch(Request(site.url("/")))
    assert site.requested_paths.count("/order") <= 2
    assert again.code == "stopped"


def test_ctrl_c_writes_the_pages_behind_a_slow_one(site):
    command = [sys.executable, "-m", "webquery", "sql", f"SELECT d.title {CRAWL} ORDER BY 1 DESC"]
    with held_up(site) as wait:
        process = subprocess.Popen(
            [*command, "--param", f"url={site.url()}", "--format", "json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        wait()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    rows = json.loads(out)
    assert (process.returncode, len(rows), rows[0]) == (130, QUICK + 1, {"title": "Quick 9"})
    assert site.url("/slow") in err
