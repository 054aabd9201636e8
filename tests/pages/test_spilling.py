"""Bodies and values that left memory give the result that they would have given there."""

import tempfile
from contextlib import closing
from itertools import count

import pytest

import webquery
from webquery.documents.content.links import targets
from webquery.fetch.messages import Request
from webquery.pages import body_store, spill
from webquery.pages.store import PageStore
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

CRAWL = "FROM Document d SUCH THAT $s ->* d"
pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize(
    "query",
    [
        f"SELECT title, type, label, link_status(href) {CRAWL}, Anchor a SUCH THAT base = d",
        f"SELECT r.* {CRAWL}, Record r SUCH THAT base = d MATCHES 'li' COLUMNS (a 'a', no 'b')",
    ],
    ids=["anchors", "records"],
)
def test_the_answer_and_the_report_stay_the_same(site, monkeypatch, tmp_path, query, workers):
    for n in range(12):
        links = f'<li><a href="/{(n + 1) % 12}#p{n % 2}">Next</a><li><a href="/gone">{n}</a>'
        site.serve(f"/{n}", f"<title>{n}</title><ul id=p0>{links}</ul>")

    def query_once():
        with webquery.connect(workers=workers) as web:
            result = web.sql(f"{query} ORDER BY ALL", {"s": site.url("/0")})
            report = result.report
            return list(result), report.gaps, report.broken

    expected = query_once()
    monkeypatch.setattr(spill, "_BUDGET", 0)
    monkeypatch.setattr(body_store, "_MEMORY_BUDGET", 0)
    folder = keep_temporary_files(monkeypatch, tmp_path)
    got = query_once()
    assert got == expected
    assert len(expected[0]) == 24
    # One file for the bodies, and one for the values.
    assert [file.stat().st_size > 0 for file in folder.iterdir()] == [True, True]


def keep_temporary_files(monkeypatch, folder):
    paths = (folder / str(n) for n in count())
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: next(paths).open("w+b"))
    return folder


def test_spilled_values_leave_memory_and_come_back(site, monkeypatch):
    monkeypatch.setattr(spill, "_BUDGET", 0)
    request = Request(site.serve("/", '<a href="/next">Next</a>'))
    with closing(PageStore(Settings(workers=0), Ledger())) as pages:
        document = pages.wait(pages.want(request, [targets]))
        assert document.spilled and not document.values.keys() & document.spilled
        assert pages.extract(document, targets).local == (site.url("/next"),)
        assert not document.values
        assert document.response.headers["content-type"].startswith("text/html")
    assert (document.request, document.url) == (request, request.url)
