"""What a query fetches, and what it spares."""

import threading
import time

import pytest
from support.site import Reply

import webquery

EVERY_PAGE = "Document d SUCH THAT $s ->* d"


@pytest.fixture
def big(site):
    links = "".join(f'<a href="/p?{n}">{n}</a>' for n in range(2000))
    site.serve("/p", f"<title>P</title>{links[:500]}")
    return {"s": site.serve("/", links)}


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT d.url FROM {EVERY_PAGE} LIMIT 5",
        f"WITH c AS (FROM {EVERY_PAGE}) SELECT path(url) FROM (FROM c) WHERE title = 'P' LIMIT 5",
        f"SELECT DISTINCT d.url FROM {EVERY_PAGE} WHERE d.title = 'P' LIMIT 5 OFFSET 2",
        f"SELECT link_status(a.href) FROM {EVERY_PAGE}, Anchor a SUCH THAT base = d LIMIT 5",
        "SELECT d.url FROM Anchor a SUCH THAT base = $s, Document d SUCH THAT a.href -> d LIMIT 5",
    ],
)
def test_limit_ends_the_crawl(site, web, big, query):
    result = web.sql(query, big)
    assert len(list(result)) == 5
    assert result.report.complete
    assert len(site.requests) <= 36


@pytest.mark.parametrize(
    ("query", "requested"),
    [
        (
            "SELECT d.url FROM LINKS, Document d SUCH THAT a.href = d WHERE a.label = 'About'",
            ["/", "/about"],
        ),
        (
            "SELECT d.url FROM LINKS LEFT JOIN Document d SUCH THAT a.href = d ON label = 'About'",
            ["/", "/about"],
        ),
        ("SELECT link_status(href) FROM LINKS WHERE label = 'Old'", ["/", "/gone"]),
        ("SELECT CASE WHEN label = 'Old' THEN doc(href) END FROM LINKS", ["/", "/gone"]),
        ("FROM LINKS WHERE label <> 'Old' OR link_status(href) = 'ok'", ["/", "/gone"]),
        ("WITH unused AS (FROM LINKS) SELECT 1", []),
        ("EXPLAIN SELECT link_status(href) FROM LINKS", []),
        ("EXPLAIN FROM Record r SUCH THAT base = 'SITE/'", []),
    ],
)
def test_only_what_is_needed_is_fetched(ask, site, other, query, requested):
    assert ask(query.replace("LINKS", "Anchor a SUCH THAT base = 'SITE/'"))
    assert [path for path in site.requested_paths if path != "/robots.txt"] == requested
    assert other.requests == []


@pytest.fixture
def chain(site):
    for number in range(6):
        site.serve(f"/{number}", f'<a href="/{number + 1}">' * (number < 5))
    return {"s": site.url("/0"), "n": 2, "text": "1.6"}


@pytest.mark.parametrize(
    ("rest", "depths", "pages"),
    [
        ("WHERE d.depth < 2", [0, 1], 2),
        ("WHERE depth <= $n AND depth > 0 AND depth < 9", [1, 2], 3),
        ("WHERE 2 = D.Depth", [2], 3),
        ("WHERE 1.5 > d.depth", [0, 1], 2),
        ("WHERE d.depth <= $text", [0, 1, 2], 3),
        ("WHERE d.depth BETWEEN 1 AND 2", [1, 2], 3),
        ("WHERE d.depth < 0", [], 1),
        ("WHERE d.depth < NULL", [], 6),
        ("WHERE d.depth NOT BETWEEN 0 AND 3", [4, 5], 6),
        ("WHERE d.depth < 1 OR d.depth = 5", [0, 5], 6),
        ("WHERE 4 < d.depth", [5], 6),
        (", range(1) e(depth) WHERE e.depth < 1 AND d.depth > 4", [5], 6),
        ("POSITIONAL JOIN range(9) WHERE d.depth < 1", [0], 6),
    ],
)
def test_a_bound_on_depth_ends_the_crawl(site, web, chain, rest, depths, pages):
    result = web.sql(f"SELECT d.depth FROM {EVERY_PAGE} {rest}", chain)
    assert [depth for (depth,) in result] == depths
    assert site.requested_paths[1:] == [f"/{number}" for number in range(pages)]


def test_a_bound_on_another_table_s_depth_spares_the_range(web, chain):
    query = f"FROM range(1) e(depth) SEMI JOIN {EVERY_PAGE} ON path(d.url) = '/5' WHERE depth < 1"
    assert list(web.sql(query, chain)) == [(0,)]


def test_a_slow_page_does_not_take_the_crawl_past_its_depth(site, web, chain):
    reached = threading.Event()
    site.route("/slow", lambda _: Reply(f"<title>{reached.wait(20) and not time.sleep(0.2)}"))
    site.route("/1", lambda _: reached.set() or Reply('<a href="/2">'))
    start = site.serve("/", '<a href="/slow"></a><a href="/0"></a>')
    query = f"SELECT max(title), count(*) FROM {EVERY_PAGE} WHERE depth <= 2"
    assert list(web.sql(query, {"s": start})) == [("True", 4)]
    assert "/2" not in site.requested_paths


def test_each_request_is_sent_once(ask, site):
    ask(
        """SELECT link_status(a.href), doc(a.href).title, e.text
        FROM Document d SUCH THAT 'SITE/' ->* d, Anchor a SUCH THAT base = d.url,
             Document e SUCH THAT d -> e"""
    )
    assert sorted(site.requested_paths) == sorted(set(site.requested_paths))


def test_max_pages_is_exact_and_is_one_gap(site, big):
    result = webquery.connect(max_pages=15).sql(f"SELECT d.url FROM {EVERY_PAGE}", big)
    with pytest.warns(webquery.IncompleteWarning, match="max-pages"):
        assert len(list(result)) == 15
    assert len(site.requests) == 16
    assert [gap.kind for gap in result.report.gaps] == ["limit"]


def test_rows_come_before_the_crawl_ends(site, web):
    seen = threading.Event()
    site.route("/slow", lambda _: Reply(f"<title>{seen.wait(20)}</title>"))
    rows = iter(
        web.sql(f"SELECT title FROM {EVERY_PAGE}", {"s": site.serve("/", '<a href="/slow">')})
    )
    next(rows)
    seen.set()
    assert list(rows) == [("True",)]


def test_a_slow_page_stalls_nothing_and_keeps_its_depth(site, web):
    reached = threading.Event()
    site.route("/slow", lambda _: Reply(f'<title>{reached.wait(20)}</title><a href="/c">'))
    site.serve("/a", '<a href="/b">')
    site.serve("/b", '<a href="/c">')
    site.route("/c", lambda _: reached.set() or Reply("<title>C</title>"))
    start = site.serve("/", '<a href="/slow"></a><a href="/a"></a>')
    query = f"SELECT title, depth FROM {EVERY_PAGE} WHERE title IS NOT NULL"
    assert list(web.sql(query, {"s": start})) == [("True", 1), ("C", 2)]


def test_a_local_link_that_leaves_the_server_ends_the_walk(ask, site, other):
    site.serve("/about", status=302, headers={"Location": other.url("/moved")})
    other.serve("/moved", '<a href="/deeper">')
    assert ("OTHER/moved",) in ask("SELECT url FROM Document d SUCH THAT 'SITE/' ->* d")
    assert "/deeper" not in other.requested_paths


def test_redirects_to_one_page_give_one_row(site, web):
    for path in ("/a", "/b"):
        site.serve(path, status=301, headers={"Location": "/c"})
    site.serve("/c", "")
    start = site.serve("/", '<a href="/a"></a><a href="/c"></a><a href="/b"></a>')
    assert list(web.sql("SELECT path(url) FROM Document d SUCH THAT ? -> d", [start])) == [("/c",)]


def test_explain_tells_each_range_s_locality(ask):
    plan = ask(
        """EXPLAIN SELECT c.title FROM Document a SUCH THAT 'SITE/' ->* a,
        Document b SUCH THAT a => b, Document c SUCH THAT b (->|=>)* c WHERE a.depth < 2"""
    )
    lines = [line.strip() for (line,) in plan]
    localities = [line.removeprefix("locality: ") for line in lines if "locality" in line]
    assert localities == ["this server", "other servers", "unbounded"]
    assert "only where: (a.depth < 2)" in lines


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT count(*) FROM (FROM {EVERY_PAGE} LIMIT 5)",
        f"""WITH few AS (SELECT d.url FROM {EVERY_PAGE} WHERE d.title = 'P' LIMIT 5 OFFSET 3)
            SELECT count(e.title) FROM few, Document e SUCH THAT few.url = e""",
        f"""SELECT count(*) FROM (FROM {EVERY_PAGE},
            Record r SUCH THAT base = d MATCHES 'title' COLUMNS (t '.') EXPECT 2000 LIMIT 5)""",
    ],
)
def test_a_subquerys_limit_ends_the_crawl(site, web, big, query):
    result = web.sql(query, big)
    assert list(result) == [(5,)]
    assert result.report.complete
    assert len(site.requests) <= 36


@pytest.mark.parametrize("limit", [1, 2, 5, 6, 11])
def test_what_lies_past_the_limit_is_no_gap(big, limit):
    web = webquery.connect(max_pages=limit)
    for query in (f"FROM {EVERY_PAGE} LIMIT {limit}", f"FROM (FROM {EVERY_PAGE} LIMIT {limit})"):
        report = web.sql(query, big).report
        assert (report.rows, report.gaps) == (limit, ())


def test_a_recursion_that_only_a_page_can_end_does_end(site, web):
    site.serve("/p", "")
    site.serve("/p?12", '<a href="/">The end</a>')
    query = """WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r
        WHERE NOT EXISTS (FROM Anchor a SUCH THAT base = ($p || n))) SELECT max(n) FROM r"""
    assert list(web.sql(query, {"p": site.url("/p?")})) == [(12,)]
    assert len(site.requests) <= 24
