import pytest

import webquery

PAGE = "Document d SUCH THAT $s = d"
LINKS = "Anchor a SUCH THAT base = $s"


@pytest.mark.parametrize(
    ("query", "blamed", "told"),
    [
        (f"SELECT 'é', d.titel FROM {PAGE}", "d.titel", "did you mean title"),
        (f"SELECT 'é' FROM {PAGE} WHERE url CONTAINS 'é' AND nope = 1", "nope", "not found"),
        (f"SELECT lenght(url) FROM {PAGE}", "lenght", "length"),
        (f"SELECT url FROM {PAGE}\nWHERE 'é' 3", "3", "Syntax error"),
        (f"SELECT url, count(*) FROM {PAGE}", "url", "GROUP BY"),
        ("FROM Document d SUCH THAT $s ->* e", "e", "own variable"),
        ("FROM Document d SUCH THAT $s d", "d", "the steps are"),
        ("FROM Document d SUCH THAT $s ->{3,1} d", "{3,1}", "smaller number first"),
        ("FROM Document d SUCH THAT $s (->{99}){99} d", "(->{99}){99}", "1000 steps"),
        ("FROM Document d SUCH THAT $s [up] d", "up", "DEFINE LINK"),
        ("FROM Document d SUCH THAT $nope = d", "$nope", "--param nope="),
        ("FROM Document d SUCH THAT $s SUBMIT(First name = 'x') d", "name", "double quotes"),
        ("FROM Anchor a SUCH THAT base = $s || 'x'", "|", "parentheses"),
        ("FROM Anchor a SUCH THAT base = nope", "nope", "not found"),
        (f"FROM {LINKS}, Document d SUCH THAT a -> d", "a", "a.href"),
        ("FROM Record r SUCH THAT base = $s COLUMNS (a MONEY '.p')", "MONEY", "no type"),
        ("FROM Record r SUCH THAT base = $s COLUMNS (a, a)", "a", "Two columns"),
        ("FROM Record r SUCH THAT base = $s WITH (dates = 'x')", "'x'", "dmy"),
        (f"SELECT link_status(max(href)) FROM {LINKS}", "link_status(max(href))", "aggregate"),
        ("SELECT doc(unnest([$s]))", "unnest([$s])", "subquery"),
        (f"SELECT completeness(d) FROM {PAGE}", "completeness(d)", "Record"),
        ("DEFINE LINK [x] AS lable = 'a'; SELECT 1", "lable", "label"),
        ("DEFINE LINK [x] AS doc(href) = null; SELECT 1", "doc(href)", "WHERE"),
        (f"FROM Document e SUCH THAT d -> e, {PAGE}", "d", "put d first"),
        (f"SELECT COLUMNS('(.*)') AS \"x_\\1\" FROM {PAGE}", "COLUMNS('(.*)')", "subquery"),
        (
            f"SELECT link_status(coalesce(href, $s)) FROM {LINKS} GROUP BY ROLLUP (href)",
            "link_status(coalesce(href, $s))",
            "ROLLUP",
        ),
        (
            """WITH RECURSIVE r(u) AS (SELECT $s UNION
                SELECT doc(u).url FROM (FROM r ORDER BY u LIMIT 1)) FROM r""",
            "doc(u).url",
            "name r itself",
        ),
        ("SELECT 'abc", "'", "never ends"),
        ("SELECT (1", "(", "never closed"),
        ("SELECT 1; SELECT 2", "SELECT", "one SELECT"),
    ],
)
def test_an_error_points_at_its_cause_before_any_request(site, web, query, blamed, told):
    with pytest.raises(webquery.QueryError) as caught:
        web.sql(query, {"s": site.url()})
    error = caught.value
    assert query[slice(*error.span)] == blamed
    assert told in str(error)
    assert error.remedy
    assert site.requests == []


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ("", "Expected a query"),
        ("CREATE TABLE t AS SELECT 1", "no SELECT"),
        (f"PIVOT (FROM {LINKS}) ON kind", "IN"),
        ("SELECT list_transform([$s], lambda u: link_status(u))", "lambda"),
        ("FROM Document d SUCH THAT ($s || random()) = d", "random"),
        (f"FROM {LINKS} RIGHT JOIN Document d SUCH THAT a.href = d", "LEFT JOIN"),
        ("FROM read_csv($s)", "never uses the network"),
        ("SELECT " + "(" * 300 + "1" + ")" * 300, "--max-nesting"),
        ("SELECT " + "1+" * 5000 + "1", "nested too deeply|depth"),
        ("SELECT 1" + " " * 1_000_000, "--max-query"),
        ("SELECT '\0' a\0", "Syntax|NUL"),
        ("SELECT '\udc80'", "not valid"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_what_cannot_be_answered_is_refused(site, web, query, told):
    with pytest.raises(webquery.Error, match=told):
        list(web.sql(query, {"s": site.url()}))
    assert site.requests == []


def test_a_given_start_that_cannot_be_had_is_an_error(site, web):
    with pytest.raises(webquery.SourceError, match="404"):
        list(web.sql(f"FROM {PAGE}", {"s": site.url()}))


def test_a_computed_start_that_cannot_be_had_is_reported(site, web):
    starts = [site.url(), "shop.example/a", "mailto:a@b.example"]
    result = web.sql("FROM unnest($u) v(u), Document d SUCH THAT u = d", {"u": starts})
    with pytest.warns(webquery.IncompleteWarning):
        assert list(result) == []
    report = result.report
    assert [entries[0].url for entries in (report.broken, report.gaps, report.excluded)] == starts


def test_an_error_shows_no_password(web):
    query = "FROM Document d SUCH THAT 'http://u:hunter2@h/' SUBMIT(Password = 'hunter2') e"
    with pytest.raises(webquery.QueryError) as caught:
        web.sql(query)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("SELECT 1 +* FROM", "syntax"),
        ("CREATE TABLE t AS SELECT 1", "not-select"),
        (f"SELECT nope FROM {PAGE}", "unknown-column"),
        ("SELECT nope", "unknown-column"),
        ("SELECT t.nope FROM (SELECT 1) t", "unknown-column"),
        ("FROM nope", "unknown-table"),
        ("SELECT nope.x FROM range(1) t", "unknown-table"),
        (f"SELECT lenght(url) FROM {PAGE}", "unknown-function"),
        ("FROM nope()", "unknown-function"),
        ("SELECT ambiguous() FROM Record r SUCH THAT base = $s", "unknown-function"),
        ("SELECT 1::MONEY", "unknown-name"),
        ("SELECT range FROM range(1) a, range(1) b", "ambiguous-column"),
        ("SELECT lower(1)", "type-mismatch"),
        ("SELECT 'x'::INTEGER", "bad-value"),
        ("SELECT " + "(" * 300 + "1" + ")" * 300, "max-nesting"),
    ],
    ids=lambda value: value[:32],
)
def test_an_error_has_the_code_of_its_cause(site, web, query, code):
    with pytest.raises(webquery.QueryError) as caught:
        list(web.sql(query, {"s": site.url()}))
    assert caught.value.code == code
    assert site.requests == []
