import random
import re
import string

import pytest

import webquery
from webquery.sql.syntax.tokens import loose_tokens

PAGE = "Document d SUCH THAT $s = d"
BOOKS = "Record r SUCH THAT base = $s MATCHES 'li' COLUMNS (title 'b', price INTEGER 'i')"
FILE = "Record r SUCH THAT base = $csv"

# Every word in capitals is a keyword, and so is each kind of range.
QUERIES = [
    f"SELECT DISTINCT d.title FROM {PAGE} WHERE d.title CONTAINS 'a' AND d.depth BETWEEN 0 AND 2",
    """SELECT a.href, count(*) AS n FROM Document d SUCH THAT $s ->* d LEFT JOIN Anchor a
       SUCH THAT base = d WHERE a.label IS NOT NULL GROUP BY a.href HAVING n > 1
       ORDER BY n DESC NULLS LAST LIMIT 5 OFFSET 1""",
    """SELECT r.* FROM Document p SUCH THAT $s SUBMIT ALL(Year BETWEEN 1 AND 2) WITHIN 'form'
       NEXT(page += 1)* p, Record r SUCH THAT base = p MATCHES 'li'
       COLUMNS (title 'b' REQUIRED, price DECIMAL 'i' OPTIONAL) EXPECT '.n' WITH (dates = 'dmy')""",
    """DEFINE LINK [up] AS label ILIKE 'up'; EXPLAIN SELECT CASE WHEN d.depth = 0 THEN 1 ELSE 2 END
       FROM Document d SUCH THAT $s [up] CHOOSE('x') d""",
    """WITH seen AS (SELECT r.title FROM Record r SUCH THAT base = $s MATCHES AUTO)
       SELECT rank() OVER (PARTITION BY title) FROM seen UNION SELECT 1 EXCEPT SELECT 2""",
    "SELECT d.url FROM Document d SUCH THAT d MENTIONS 'sea', Section s SUCH THAT base = d",
]


@pytest.fixture
def fail(site, web):
    page = site.serve("/", "<ul><li><b>Sea</b><i>3</i><li><b>Sky</b><i>4</i></ul><form></form>")
    csv = site.serve("/a.csv", body=b"title,price\nSea,3\n", type="text/csv")

    def run(query):
        with pytest.raises(webquery.QueryError) as caught:
            list(web.sql(query, {"s": page, "csv": csv, "bad": "li > > b"}))
        assert caught.value.text == query
        return query[slice(*caught.value.span)], caught.value

    return run


def misspelt(word, chance):
    at, letter = chance.randrange(len(word) - 1), chance.choice(string.ascii_uppercase)
    return chance.choice(
        [
            word[:at] + word[at + 1] + word[at] + word[at + 2 :],
            word[:at] + word[at + 1 :],
            word[: at + 1] + word[at:],
            word[:at] + letter + word[at + 1 :],
        ]
    )


def slips_in(query, chance):
    for token in loose_tokens(query):
        if (
            token.kind == "word"
            and re.fullmatch(r"[A-Z]\w\w+", token.text)
            and token.text != "Year"
        ):
            wrong = misspelt(token.text, chance)
            if wrong.upper() != token.key:
                yield token.text, wrong, query[: token.start] + wrong + query[token.span.end :]


@pytest.mark.parametrize("number", range(len(QUERIES)))
def test_a_slip_in_any_keyword_is_pointed_at_and_put_right(fail, number):
    for word, wrong, query in slips_in(QUERIES[number], random.Random(number)):
        blamed, error = fail(query)
        assert blamed == wrong, error
        assert re.match(rf"did you mean [\w ]*\b{word}\b", error.remedy, re.I), error


@pytest.mark.parametrize(
    ("query", "wrong", "meant"),
    [
        ("SELECT d.title FORM Document d SUCH THAT $s = d", "FORM", "FROM"),
        ("SELECT d.title FROM Documnet d SUCH THAT $s = d", "Documnet", "Document"),
        ("select d.title from Document d such taht $s = d", "taht", "THAT"),
        ("SELECT 'é' FORM Documnet d SUCH TAHT $s = d", "FORM", "FROM"),
        ("FROM Document d SUCHTHAT $s = d", "SUCHTHAT", "SUCH THAT"),
        (f"FROM {PAGE} ORDER title", "ORDER", "ORDER BY"),
        (f"FROM {PAGE} ORDER BY title DSC", "DSC", "ASC or DESC"),
        ("WITH a AS (SELECT 1 n) SELECT a.n FROM a LEFF JOIN a b ON true", "LEFF", "LEFT"),
        ("FROM Documnet d", "Documnet", "Document"),
        ("WITH books AS (SELECT 1) FROM boks", "boks", "books"),
        ("FROM Document d SUCH THAT $s [nxet]* d", "nxet", "[next]"),
        ("FROM Record r SUCH THAT base = $cvs", "$cvs", "$csv"),
        (f"FROM {FILE} WITH (formt = 'csv')", "formt", "format"),
        ("FROM Record r SUCH THAT base = request($s, metod := 'GET')", "metod", "method"),
        (f"SELECT link_stauts(d.url) FROM {PAGE}", "link_stauts", "link_status"),
        (f"SELECT lower(d.url.sevrer()) FROM {PAGE}", "sevrer", "server"),
        (f"SELECT cuont(*) FROM {FILE}", "cuont", "count"),
        ("SELECT 1::INTEGR", "INTEGR", "INTEGER"),
        (f"SELECT titel FROM {PAGE}", "titel", "title"),
        ("SELECT doc($s).titel", "doc($s).titel", "title"),
        (f"SELECT r.prise FROM {BOOKS}", "r.prise", "price"),
        (f"SELECT r.postion FROM {BOOKS}", "r.postion", "position"),
        (f"SELECT r.titel FROM {FILE}", "r.titel", "title"),
        (f"SELECT prise FROM {FILE}", "prise", "price"),
    ],
)
def test_a_wrong_word_is_named_with_what_was_meant(fail, query, wrong, meant):
    blamed, error = fail(query)
    assert (blamed, error.remedy.partition("?")[0]) == (wrong, f"did you mean {meant}")


@pytest.mark.parametrize(
    ("query", "blamed", "told"),
    [
        (f"SELECT d.title d.url FROM {PAGE}", ".", "Syntax error"),
        ("SELECT 1 x Document d SUCH THAT $s = d", "Document d SUCH THAT $s = d", '"Document"'),
        (f"SELECT desc FROM {FILE}", "desc", 'double quotes: "desc"'),
        (f"SELECT r.weight FROM {FILE}", "r.weight", "its columns are title, price"),
        (f"SELECT weight FROM {FILE}", "weight", "r has title, price"),
        ("SELECT xyzzy(1)", "xyzzy", "no function xyzzy"),
        ("FROM xyzzy", "xyzzy", "does not exist"),
    ],
)
def test_nothing_is_offered_where_nothing_is_close(fail, query, blamed, told):
    pointed_at, error = fail(query)
    assert (pointed_at, told in str(error)) == (blamed, True)
    assert "did you mean" not in str(error).lower()


@pytest.mark.parametrize(
    ("rest", "blamed"),
    [
        ("Record r SUCH THAT base = d MATCHES 'li:frist'", ":frist"),  # It may be XPath's prefix.
        ("Record r SUCH THAT base = d MATCHES 'li' COLUMNS (a 'b[c=''é''] > > i')", ">"),
        ("Record r SUCH THAT base = d MATCHES $$li > > b$$", ">"),
        ("Record r SUCH THAT base = d MATCHES $bad", "$bad"),
        ("Record r SUCH THAT base = d WITH (inside = 'b[[')", "b[["),
        ("Document e SUCH THAT d NEXT(page = 'a > > b') e", ">"),
        ("Document e SUCH THAT d SUBMIT() WITHIN 'form > > b' e", ">"),
        ("(SELECT 1) WHERE pick(d, 'h1 > > b') = ''", ">"),
    ],
)
def test_a_bad_selector_is_underlined_where_it_stands(fail, rest, blamed):
    pointed_at, error = fail(f"SELECT *\nFROM {PAGE},\n{rest}")
    assert (pointed_at, error.code) == (blamed, "bad-selector")
    assert "line 3: " in str(error)
