"""The cache and archives, as a query meets them."""

import shutil

import pytest
from support.site import Reply

import webquery

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

CRAWL = "SELECT d.url, d.title, d.text, d.length, d.depth FROM Document d SUCH THAT $site ->* d"
LOGINS = """
    SELECT u.name, d.title
    FROM (VALUES ('ann'), ('bob')) u(name),
         Document d SUCH THAT $site SUBMIT(name = u.name, password = $password) -> d
    ORDER BY ALL
"""
FORM = """<form method=post action=/in><label>Name <input name=name></label>
    <label>Password <input type=password name=password></label><button>Log in</button></form>"""


def answer(query, params, **settings):
    with webquery.connect(**settings) as web:
        result = web.sql(query, params)
        return list(result), result.report


@pytest.fixture
def home(site):
    for n in range(60):
        links = "".join(f"<a href=/{m}>x</a>" for m in (2 * n + 1, 2 * n + 2))
        site.serve(f"/{n}", f"<title>Page {n}</title>{links}")
    return site.serve("/", status=301, headers={"Location": "/0"})


@pytest.mark.parametrize(
    ("limit", "settings"), [("", {}), (" LIMIT 5", {}), ("", {"max_pages": 15})]
)
def test_a_replayed_crawl_equals_the_live_one(site, home, tmp_path, limit, settings):
    archive = tmp_path / "site.warc"
    rows, report = answer(CRAWL + limit, {"site": home}, record=archive, **settings)
    site.close()
    rows_again, report_again = answer(CRAWL + limit, {"site": home}, replay=archive, **settings)
    assert len(rows) >= 5
    assert (rows_again, report_again.gaps, report_again.broken) == (
        rows,
        report.gaps,
        report.broken,
    )


def test_a_cached_crawl_asks_for_nothing(site, home, tmp_path):
    rows, _ = answer(CRAWL, {"site": home}, cache=tmp_path)
    site.requests.clear()
    again, report = answer(CRAWL, {"site": home}, cache=tmp_path, max_age=600)
    assert (len(rows), again, report.requests, site.requests) == (60, rows, 0, [])


def test_logins_stay_apart_in_cache_and_archive(site, tmp_path):
    def log_in(seen):
        return Reply("", 303, {"Location": "/hall", "Set-Cookie": f"u={seen.body[5:8].decode()}"})

    site.route("/in", log_in)
    site.serve("/hall", "<a href=/me>Account</a>")
    site.route("/me", lambda seen: Reply(f"<title>{seen.headers['Cookie']}</title>"))
    params = {"site": site.serve("/", FORM), "password": "open-sesame"}
    archive, expected = tmp_path / "site.warc", [("ann", "u=ann"), ("bob", "u=bob")]
    for _ in range(2):
        assert answer(LOGINS, params, cache=tmp_path, max_age=600, record=archive)[0] == expected
    site.close()
    assert answer(LOGINS, params, replay=archive)[0] == expected
    assert b"open-sesame" not in archive.read_bytes()


def test_a_browser_page_is_replayed(site, tmp_path, require):
    require(shutil.which("chromium"), "Chromium is not installed")
    site.serve("/title.txt", body="Made by script", type="text/plain")
    script = "fetch('/title.txt').then(r => r.text()).then(t => document.title = t)"
    params = {"site": site.serve("/", f"<title>Empty</title><script>{script}</script>")}
    rows, _ = answer(CRAWL, params, browser=True, record=tmp_path / "site.warc")
    site.close()
    assert [row.title for row in rows] == ["Made by script"]
    assert answer(CRAWL, params, browser=True, replay=tmp_path / "site.warc")[0] == rows
