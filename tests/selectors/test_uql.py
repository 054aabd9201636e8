import subprocess
import sys

import pytest
from support.selecting import page_of, selected

from webquery.errors import LimitError, QueryError
from webquery.selectors.selector import compile_selector, item_text

PROFILE = """{"meta": {"code": 200}, "data": {"username": "chris_sharma",
  "counts": {"media": 243, "followed_by": 119135, "follows": 425}, "id": "264724726"}}"""
RESULTS = """rank,event,date
18,Rock Master (L) - Arco (ITA),16.07.2010
1,World Cup (B) - Munich (GER),20.07.2001
8,Rock Master (L) - Arco (ITA),10.09.1999
6,Rock Master (B) - Arco (ITA),10.09.1999
"""
FEED = """<rss xmlns:dc="urn:dc" xmlns:m="urn:media"><channel>
  <item xml:lang="de-AT"><title>A</title><m:title>B</m:title>
    <dc:creator m:role="x">C</dc:creator></item>
  <item><title>D</title><creator xmlns="urn:dc" role="y">E</creator><pubDate>F</pubDate></item>
</channel></rss>"""
BOOKS = """<!doctype html><div class=shelf>
<div class=book data-isbn=1>first <h2><a href=../a>Emma</a></h2> <a href=b>more</a></div><p>one</p>
<div class=book data-isbn=2><h2>Kim<br>II</h2><img src=/k.png></div><p>two</p></div>"""


def test_figure_3_followers_from_json():
    assert list(selected(PROFILE, "followed_by", "json")) == [119135]
    assert selected(PROFILE, "followed_by", "json").to_xml(wrap=False) == (
        '<followed_by type="number">119135</followed_by>\n'
    )


def test_figure_4_a_column_from_csv():
    assert list(selected(RESULTS, "r > rank", "csv")) == ["18", "1", "8", "6"]
    assert selected(RESULTS, "rank", "csv")[0] == "rank"


def test_figure_5_the_xpath_extension_equals_the_papers_translation():
    uql = """r:xpath('[ event/starts-with( ., "Rock Master" ) ]')"""
    xpath = '//*[local-name()="r" and event/starts-with(.,"Rock Master")]'
    found = selected(RESULTS, uql, "csv")
    assert [row["date"][-4:] for row in found] == ["2010", "1999", "1999"]
    assert list(found) == list(selected(RESULTS, xpath, "csv"))


@pytest.mark.parametrize(
    ("query", "ranks"),
    [
        ("r:xpath('[2]') > rank", ["1"]),
        ("r:xpath([last()]) rank", ["6"]),
        ("r:not(:xpath('[2]')) > rank", ["1", "8", "6"]),
        ("r:has(> rank:xpath('[. > 7]')) > rank", ["18", "8"]),
        (r"""r > rank:xpath('[matches(., "^\d\d$")]')""", ["18"]),
        ("event:xpath('[contains(., '(GER)')]/..') > rank::text", ["1"]),
        ("r:nth-child(odd):xpath('[rank < 7]') + r rank", ["8"]),
        ("r:contains('Master (B)') rank", ["6"]),
        ("r:nth-child(2 of :contains(Arco)) rank", ["8"]),
    ],
)
def test_extensions_stand_anywhere(query, ranks):
    assert list(selected(RESULTS, query, "csv", language="uql")) == ranks


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("title", "ABD"),
        ("|title", "AD"),
        ("m|title", "B"),
        ("m|*", "B"),
        ("dc|creator", "CE"),
        ("given|creator", "CE"),
        (r"dc\:creator", "C"),
        ("[role]", "E"),
        ("[*|role]", "CE"),
        ("creator::attr(m|role)", "x"),
        ("creator::attr(m:role)", "x"),
        ("title:lang(de)", "AB"),
        ("pubDate", "F"),
        ("pubdate", ""),
        ("//dc:creator", "CE"),
    ],
)
def test_namespaces(query, texts):
    found = selected(FEED, query, "xml", namespaces={"given": "urn:dc"})
    assert found.to_text().split() == list(texts)


@pytest.mark.parametrize(
    ("html", "query", "values"),
    [
        ("<p id=a> </p><p id=b><!-- --></p>", "p:empty::attr(id)", ["b"]),
        ("<template><p>a</p></template><p>b</p>", "p", ["b"]),
        ("<template><p>a</p></template><p>b</p>", "//p", ["b"]),
        ("<div id=a><template><p>x</p></template></div>", ":has(p), div:contains(x)", []),
        ("<p class=A>a<p class=a>b", ".a", ["b"]),
        ("<o:p>a</o:p><p>b", "P", ["b"]),
        ("<p>a<a<b>b</a<b><x:y:z>c</x:y:z><i>d</i>", "//i", ["d"]),
        ("<svg viewBox='0 1'><clipPath id=c>", "svg::attr(viewBox)", ["0 1"]),
        ("<svg viewBox='0 1'><clipPath id=c>", "[viewBox] > clippath::attr(id)", ["c"]),
        ("<input type=TEXT id=a>", "[type=text]::attr(id)", ["a"]),
        ("<p>a\n  b</p><p>ab</p>", "p:contains('a b')", ["a b"]),
        ("<p>a<b>b</b> <i>c</i>d", "p::text", ["a", "d"]),
        ("<p>a<b>b</b> <i>c</i>d", "p ::text", ["a", "b", "c", "d"]),
        ("<p title=t>a<b>b</b>c", "b, p::text, p::attr(title)", ["t", "a", "b", "c"]),
        ("<base href=/x/><a href=y>", "a::attr(href)", ["https://books.example/x/y"]),
        ("<a href=y>", "a:xpath('[1]')::attr(href)", ["https://books.example/list/y"]),
        ("<a href=y>", "//a/@href", ["y"]),
    ],
)
def test_html(html, query, values):
    assert list(selected(html, query)) == values


@pytest.mark.parametrize(
    ("column", "texts"),
    [
        ("h2", [["Emma"], ["Kim II"]]),
        ("> a", [["more"], []]),
        ("+ p", [["one"], ["two"]]),
        ("~ p", [["one", "two"], ["two"]]),
        ("::attr(data-isbn)", [["1"], ["2"]]),
        ("::text", [["first "], []]),
        (":scope:has(img) > h2", [[], ["Kim II"]]),
        (".book > h2", [["Emma"], ["Kim II"]]),
        (".shelf h2", [[], []]),
        ("div", [[], []]),
        ("h2 a::attr(href)", [["https://books.example/a"], []]),
        ("img::attr(src)", [[], ["https://books.example/k.png"]]),
        ("@data-isbn", [["1"], ["2"]]),
        ("../@class", [["shelf"], ["shelf"]]),
        (".", [["first Emma more"], ["Kim II"]]),
        ("a|h2", [["Emma", "more"], ["Kim II"]]),
        ("count(.//a), position()", [["2", "1"], ["0", "1"]]),
        ("a:xpath('[not(parent::h2)]')", [["more"], []]),
    ],
)
def test_a_column_is_relative_to_its_record(column, texts):
    page = page_of(BOOKS)
    records = compile_selector(".book").select(page)
    found = compile_selector(column, relative=True).select_each(page, records)
    assert [list(map(item_text, items)) for items in found] == texts


def test_saxon_gives_back_the_nodes_of_our_tree():
    page = page_of(BOOKS)
    assert compile_selector("//h2/..").select(page) == page.tree.select(".book")


@pytest.mark.parametrize("column", ["atom:link", "author > atom|name"])
def test_a_prefix_that_one_feed_lacks_is_a_missing_value(column):
    page = page_of(FEED, "xml")
    items = compile_selector("item").select(page)
    assert compile_selector(column, relative=True).select_each(page, items) == [[], []]


@pytest.mark.parametrize(
    ("query", "at_fault", "words"),
    [
        ("li:frist-child", ":frist-child", "did you mean :first-child"),
        ("a:text", ":text", "two colons"),
        ("a::txt", "::txt", "::text"),
        ("p > .5cm", "5", 'class~="5cm"'),
        ("ul > li[1]", "1", ":nth-of-type"),
        ("a[title='x]", "'", "never closed"),
        ("li:nth-child(x)", "x", "2n+1"),
        ("a::text b", "b", "put it last"),
        ("r:xpath('rank')", "'rank'", "must begin with"),
        ("dc|creator", "dc", "--ns dc="),
        ("for $a in //a retrn $a", None, "expected 'return'"),
    ],
)
def test_an_error_points_at_the_fault(query, at_fault, words):
    with pytest.raises(QueryError) as caught:
        selected("<p>", query)
    assert words in str(caught.value)
    start, end = caught.value.span
    assert at_fault in (None, query[start:end])


@pytest.mark.parametrize(
    ("query", "settings", "setting"),
    [
        (":not(" * 20_000 + "a" + ")" * 20_000, {}, "max_nesting"),
        (":is(:is(:is(a)))", {"max_nesting": 2}, "max_nesting"),
        ("a " * 300, {}, "max_nesting"),
        ("(" * 20_000 + "1" + ")" * 20_000, {}, "max_nesting"),
        ("a, " * 10 + "a", {"max_query": 20}, "max_query"),
    ],
    ids=["pseudo-classes", "lowered", "steps", "xpath", "length"],
)
def test_a_limit_names_its_setting(query, settings, setting):
    with pytest.raises(LimitError, match=setting):
        selected("<p>", query, **settings)


@pytest.mark.parametrize("innermost", ["p", "p:contains(a)", "p:xpath('[1]')"])
def test_the_deepest_allowed_selector_runs(innermost):
    assert list(selected("<p>a", ":not(" * 62 + f":is({innermost})" + ")" * 62)) == ["a"]


def test_css_starts_no_process():
    script = """
import sys
from webquery.documents.page import Page
from webquery.selectors.selector import compile_selector
sys.addaudithook(lambda event, _: print(event) if event == "subprocess.Popen" else None)
page = Page("https://a.example/a.html", b"<p>a<p>")
print(compile_selector("p:contains(a):has(~ :empty)::text").select(page))
compile_selector("//p")
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "['a']\nsubprocess.Popen\n"
