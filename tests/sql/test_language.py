import datetime

import pytest

ALL = "Document d SUCH THAT 'SITE/' ->* d"
LINKS = "Anchor a SUCH THAT base = 'SITE/'"

CASES = {
    "depth-and-order": (
        f"SELECT url, depth, position FROM {ALL} LIMIT 4",
        [("/", 0, 1), ("/papers/", 1, 2), ("/about", 1, 3), ("/papers/one", 2, 4)],
    ),
    "bounded-path": (
        "SELECT url FROM Document d SUCH THAT 'SITE/' ->{3} d WHERE url LIKE '%two'",
        [("/papers/one/two",)],
    ),
    "fragment-step": (
        f"SELECT e.url FROM {ALL}, Document e SUCH THAT d #> e",
        [("/",)],
    ),
    "anchor-columns": (
        f"SELECT * , raw, line FROM {LINKS} WHERE position = 2",
        [("/", "/about#team", "About", "local", "about#team", 2)],
    ),
    "resources": ("FROM Resource s SUCH THAT base = 'SITE/'", [("/", "/logo.png", "img")]),
    "left-join-without-on": (
        f"SELECT d.url, s.tag FROM {ALL} LEFT JOIN Resource s SUCH THAT base = d LIMIT 2",
        [("/", "img"), ("/papers/", None)],
    ),
    "unqualified-start": (
        f"SELECT title FROM {LINKS}, Document d SUCH THAT href = d WHERE kind = 'global'",
        [("Friends",)],
    ),
    "start-named-like-a-column": (
        "SELECT a.label FROM (VALUES ('SITE/papers/one')) v(href), Anchor a SUCH THAT base = href",
        [("next",)],
    ),
    "null-start": ("FROM (VALUES (NULL)) v(u), Document d SUCH THAT u = d", []),
    "repeated-start": (
        "SELECT title FROM range(2), Document d SUCH THAT ('SITE/' || 'about') = d",
        [("About",), ("About",)],
    ),
    "group-by": (
        f"SELECT depth, count(*) FROM {ALL} GROUP BY ALL ORDER BY 1",
        [(0, 1), (1, 2), (2, 2), (3, 1)],
    ),
    "order-by-all": (
        f"SELECT depth > 0, count(*) FROM {ALL} GROUP BY ALL ORDER BY ALL DESC",
        [(True, 5), (False, 1)],
    ),
    "window": (
        f"SELECT title FROM {ALL} QUALIFY rank() OVER (ORDER BY depth DESC) = 1",
        [("DATABASE systems",)],
    ),
    "correlated-count": (
        f"SELECT (SELECT count(*) FROM Anchor a SUCH THAT base = d) FROM {ALL} LIMIT 3",
        [(6,), (3,), (0,)],
    ),
    "not-exists": (
        f"SELECT url FROM {ALL} WHERE NOT EXISTS (FROM Anchor a SUCH THAT base = d)",
        [("/about",), ("/papers/web.ps.gz",)],
    ),
    "not-in": (
        f"SELECT url FROM {ALL} WHERE depth < 2 AND url NOT IN (SELECT href FROM {LINKS})",
        [("/",), ("/about",)],
    ),
    "cte-used-twice": (
        f"WITH p AS (SELECT url, depth FROM {ALL}) SELECT count(*) FROM p a JOIN p b USING (depth)",
        [(10,)],
    ),
    "union": (
        "SELECT title FROM Document d SUCH THAT 'SITE/about' = d UNION ALL "
        "SELECT title FROM Document d SUCH THAT 'OTHER/' = d ORDER BY 1",
        [("About",), ("Friends",)],
    ),
    "recursive": (
        """WITH RECURSIVE chain(url, n) AS (
            SELECT 'SITE/papers/', 0 UNION ALL
            SELECT a.href, n + 1 FROM chain, Anchor a SUCH THAT base = chain.url
            WHERE a.label CONTAINS 'next') SELECT * FROM chain ORDER BY n""",
        [("/papers/", 0), ("/papers/one", 1), ("/papers/one/two", 2)],
    ),
    "is-null-under-right-join": (
        """SELECT v.t FROM (VALUES ('SITE/about', 1)) k(u, n) JOIN Document d SUCH THAT u = d
        RIGHT JOIN (VALUES ('About'), ('None')) v(t) ON v.t = d.title WHERE k.n IS NULL""",
        [("None",)],
    ),
    "is-null-beside-a-nested-join": (
        """SELECT v.t FROM (VALUES ('About'), ('None')) v(t)
        LEFT JOIN ((VALUES ('SITE/about', 1)) k(u, n) JOIN Document d SUCH THAT u = d)
        ON v.t = d.title WHERE k.n IS NULL""",
        [("None",)],
    ),
    "random-left-side-is-read-once": (
        """SELECT count(d.url) FROM (SELECT 'SITE/about?' || range AS u FROM range(1000)
        ORDER BY random() LIMIT 5), Document d SUCH THAT u = d""",
        [(5,)],
    ),
    "clock-is-read-once": (
        "SELECT title FROM (SELECT 1 n), Document d SUCH THAT ('SITE/about?' || n || now()) = d",
        [("About",)],
    ),
    "link-status": (
        f"SELECT link_status(href) FROM {LINKS}",
        [(s,) for s in ("ok", "missing-fragment", "broken", "ok", "unchecked", "ok")],
    ),
    "link-status-grouped": (
        f"SELECT link_status(href) s, count(*) FROM {LINKS} GROUP BY s HAVING s = 'ok'",
        [("ok", 3)],
    ),
    "look-up-of-an-alias": (
        f"SELECT href || '/' AS h, link_status(h) FROM {LINKS} WHERE label = 'Old'",
        [("/gone/", "broken")],
    ),
    "look-up-in-on": (
        f"""SELECT label FROM (VALUES ('broken')) v(s)
        LEFT JOIN {LINKS} ON link_status(href) = s WHERE label IS NOT NULL""",
        [("Old",)],
    ),
    "nested-look-ups": (
        "SELECT link_status(doc('SITE/about#x').url), doc('SITE/gone'), doc(NULL) IS NULL",
        [("ok", None, True)],
    ),
    "method-spelling": (
        f"SELECT a.href.link_status(), a.label.upper() FROM {LINKS} LIMIT 1",
        [("ok", "OUR PAPERS")],
    ),
    "pick": (
        "SELECT pick(d, 'p'), len(pick_all(d, 'a')), pick(d, 'h1'), pick('SITE/about', 'title') "
        "FROM Document d SUCH THAT 'SITE/' = d",
        [("A database of books.", 6, None, "About")],
    ),
    "alias-hides-a-rare-column": (
        f"SELECT depth + 1 AS status FROM {ALL} WHERE status = 1",
        [(1,)],
    ),
    "column-hides-the-variable": (
        "SELECT d FROM (VALUES (7)) v(d), Document d SUCH THAT 'SITE/' = d",
        [(7,)],
    ),
    "contains": (
        """SELECT 'a%c' CONTAINS '%', 'abc' CONTAINS '%', 'Éa' CONTAINS 'é' || 'A',
        'x' NOT CONTAINS 'y', NOT 'x' CONTAINS 'y', contains('A', 'a'), 'a' ILIKE '_',
        NULL CONTAINS 'a', 1 contains""",
        [(True, False, True, True, True, False, True, None, 1)],
    ),
    "double-quotes-name-a-column-first": (
        """SELECT count(*) FROM (VALUES ('a', 'a')) v(x, "y z") WHERE x = "y z" AND x <> "q" """,
        [(1,)],
    ),
    "url-functions": (
        """SELECT protocol(u), server(u), path(u), filename(u), fragment(u) FROM (VALUES
        ('HTTPS://me@Shop.example:443/a/b.c?d/e#f'), ('http://h:81'), ('mailto:a@b')) v(u)""",
        [
            ("https", "shop.example", "/a/b.c", "b.c", "f"),
            ("http", "h:81", "/", "", None),
            ("mailto", None, "a@b", "a@b", None),
        ],
    ),
    "comments-and-case": (
        "select /* a /* b */ ' */ D.TITLE from document D such that 'SITE/about' = d -- '",
        [("About",)],
    ),
    "limit-zero": (f"SELECT url FROM {ALL} LIMIT 0", []),
}


@pytest.mark.parametrize("name", CASES)
def test_answer(ask, name):
    query, rows = CASES[name]
    assert ask(query) == rows


@pytest.mark.parametrize(
    ("items", "names"),
    [
        ("*", "url title text type length modif depth base href label kind"),
        ("a.*, d.status, d.url, d.url", "base href label kind status url url_1"),
        ("d.* EXCLUDE (text, type, modif), a.line", "url title length depth line"),
        ("COLUMNS('^[b-h_]')", "depth base href"),
        ("d, link_status(a.href)", "d link_status(a.href)"),
    ],
)
def test_private_columns_stay_hidden(ask, site, web, items, names):
    query = f"SELECT {items} FROM Document d SUCH THAT $s = d, Anchor a SUCH THAT base = d"
    assert web.sql(query, {"s": site.url()}).columns == names.split()


def test_a_variable_is_its_row(site, web):
    headers = {"Last-Modified": "Tue, 02 Jan 2024 09:00:00 GMT", "X-Kind": "test"}
    url = site.serve("/", "<title>T</title>x", headers=headers)
    query = "SELECT d, d.headers['x-kind'], d.source FROM Document d SUCH THAT ? = d"
    [(row, header, source)] = web.sql(query, [url])
    modified = datetime.datetime(2024, 1, 2, 9, tzinfo=datetime.UTC)
    assert list(row.values()) == [url, "T", "x", "text/html", 17, modified, 0]
    assert (header, source) == ("test", "<title>T</title>x")


def test_parameters_stay_values(ask):
    hostile = "'; DROP TABLE x; --"
    assert ask("SELECT $A, $n + 1", {"a": hostile, "n": 1, "unused": 0}) == [(hostile, 2)]


def test_joins_a_local_file(ask, site, tmp_path):
    (tmp_path / "k.csv").write_text(f"u,n\n{site.url('/about')},1\n{site.url('/gone')},2\n")
    query = "SELECT n, title FROM read_csv($f) LEFT JOIN Document d SUCH THAT u = d ORDER BY n"
    assert ask(query, {"f": str(tmp_path / "k.csv")}) == [(1, "About"), (2, None)]


def test_a_folder_is_a_site(web, tmp_path):
    (tmp_path / "site/docs").mkdir(parents=True)
    (tmp_path / "secret.html").write_text("<title>Secret</title>")
    (tmp_path / "site/index.html").write_text("<title>Top</title><a href=docs/a.html>a</a>")
    (tmp_path / "site/docs/a.html").write_text("<title>A</title><a href=../../secret.html>s</a>")
    query = "SELECT title FROM Document d SUCH THAT $s (->|=>)* d"
    assert list(web.sql(query, {"s": tmp_path / "site"})) == [("Top",), ("A",)]


def test_a_computed_start_reads_no_file(web, tmp_path):
    (tmp_path / "a.html").write_text("<title>Secret</title>")
    query = "SELECT title FROM (VALUES ($u)) v(u), Document d SUCH THAT u = d"
    result = web.sql(query, {"u": (tmp_path / "a.html").as_uri()})
    assert list(result) == []
    assert len(result.report.excluded) == 1


def test_a_sources_own_column_comes_before_the_variable_and_before_position(site, web):
    url = site.serve("/c.csv", body="city,position\nOslo,north\n", type="text/csv")
    query = "SELECT *, city FROM Record city SUCH THAT base = ? ORDER BY position"
    assert list(web.sql(query, [url])) == [("Oslo", "north", "Oslo")]
