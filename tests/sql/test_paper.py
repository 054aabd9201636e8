"""The WebSQL paper's queries, as printed but for their addresses."""

import pytest

import webquery

QUERIES = {
    3: (
        'SELECT d.url, d.title\nFROM Document d SUCH THAT "SITE" -> d',
        [("/papers/", "Papers"), ("/about", "About")],
    ),
    4: (
        """SELECT d.url
        FROM Document d SUCH THAT "SITE" ->* d,
        WHERE d.text CONTAINS "database"
        OR d.title CONTAINS "database" """,
        [("/",), ("/papers/one/two",)],
    ),
    6: (
        """SELECT a1.href, d2.title
        FROM Document d1 SUCH THAT "SITE" ->* d1,
             Anchor a1 SUCH THAT base = d1,
             Document d2 SUCH THAT a1.href -> d2,
        WHERE a1.label CONTAINS "papers" """,
        [("/papers/", "Canada"), ("/papers/", "Home"), ("/papers/", None)],
    ),
    7: (
        """SELECT d1.url, d1.title
        FROM Document d1 SUCH THAT "SITE" ->* d1,
             Anchor a1 SUCH THAT base = d1,
        WHERE filename(a1.href) CONTAINS "ps.gz"
              OR filename(a1.href) CONTAINS "ps.Z";""",
        [("/papers/", "Papers")],
    ),
    8: (
        """DEFINE LINK [next] AS label CONTAINS "Next";
        SELECT d.url
        FROM Document d SUCH THAT "SITE/papers/" [next]* d,
        WHERE d.title CONTAINS "Canada";""",
        [("/papers/one",)],
    ),
    9: (
        """SELECT a.href
        FROM Anchor a SUCH THAT base = "SITE"
        WHERE protocol(a.href) = "http" AND doc(a.href) = null;""",
        [("/gone",)],
    ),
    10: (
        """SELECT d.url, a.href
        FROM Document d SUCH THAT "SITE" ->* d,
        Anchor a SUCH THAT base = d
        WHERE protocol(a.href) = "http" AND doc(a.href) = null;""",
        [("/", "/gone")],
    ),
    11: (
        """DEFINE LINK [Deeper] AS
         server(href) = server(base) AND path(href) CONTAINS path(base);
        SELECT d.url, d.text
        FROM Document d SUCH THAT "SITE/papers/one" [Deeper]* d;""",
        [("/papers/one", "next"), ("/papers/one/two", "About")],
    ),
}


@pytest.mark.parametrize("number", QUERIES)
def test_query(ask, number):
    query, rows = QUERIES[number]
    assert ask(query) == rows


def test_query_12(ask, site, other, make_site):
    third = make_site()
    other.serve("/", f'<a href="{third.url()}">Onward</a>')
    third.serve("/", f'<a href="{site.url("/about")}">Your site</a>')
    query = f"""SELECT d.url
        FROM Document d SUCH THAT "SITE" => d,
             Document d1 SUCH THAT d =>|->=> d1,
             Anchor a SUCH THAT base = d1
        WHERE server(a.href) = "{site.server}" """
    assert ask(query) == [("OTHER/",)]


def test_query_1_is_refused(web):
    query = """SELECT d1.url, d2.url FROM Document d1, Document d2
        WHERE d.title = d2.title AND NOT (d1.url = d2.url)"""
    with pytest.raises(webquery.QueryError, match=r"whole web(?s:.*)SUCH THAT"):
        web.sql(query)
