import json

import pytest
from lxml import etree
from support.selecting import selected

from webquery.cli.main import run
from webquery.errors import IncompleteWarning

SHOP = '{"items": [{"name": "a\\nb <c>", "price": 1.10, "tags": []}, {"name": null}]}'


@pytest.fixture
def select(tmp_path, capsys):
    def call(text, *arguments, name="shop.json"):
        (tmp_path / name).write_text(text)
        status = run(["select", str(tmp_path / name), *map(str, arguments)])
        return status, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("query", "format", "output"),
    [
        ("price", "json", "[\n  1.10\n]\n"),
        ("name", "json", '[\n  "a\\nb <c>",\n  null\n]\n'),
        ("name", "text", "a b <c>\n\n"),
        ("tags", "json", "[]\n"),
        ("price", "xml", '<response>\n<price type="number">1.10</price>\n</response>\n'),
        ("string((//name)[1])", "xml", "<response>\na\nb &lt;c&gt;\n</response>\n"),
    ],
)
def test_formats(select, query, format, output):
    assert select(SHOP, query, "--format", format, "-q") == (0, output, "")


def test_xml_output_is_well_formed_for_parts_of_a_feed():
    feed = '<feed xmlns="urn:a" xmlns:m="urn:m"><entry><m:x/></entry></feed>'
    response = etree.fromstring(selected(feed, "entry, x", "xml").to_xml())
    assert [part.tag for part in response] == ["{urn:a}entry", "{urn:m}x"]


def test_the_report_says_which_language_ran(select, tmp_path):
    report, answer = tmp_path / "report.json", tmp_path / "answer.json"
    for flags, language, values in [
        ([], "UQL", [1.1]),
        (["--language", "xpath"], "XPath 3.1", [False]),
    ]:
        select(SHOP, "items > price", *flags, "--report", report, "-o", answer)
        assert json.loads(report.read_text())["notes"] == [f"the query ran as {language}"]
        assert json.loads(answer.read_text()) == values


def test_no_match_is_a_gap_that_tells_why_uql_did_not_run(select):
    status, output, errors = select("<td colspan=2>", "td[colspan=2]", name="a.html")
    assert (status, output) == (3, "<response>\n</response>\n")
    assert "no-records" in errors
    assert "put the value in quotes" in errors


def test_no_match_on_a_page_that_scripts_fill_suggests_the_browser(select):
    shell = '<title>App</title><div id="root"></div><script src="app.js"></script>'
    assert "needs-browser" in select(shell, "h1", name="a.html")[2]
    assert select(shell, "title", name="a.html")[0] == 0


def test_what_the_csv_reader_left_out_is_reported():
    found = selected("Stock report\n\nisbn,stock\n1,2\n3,4\n", "r > stock", "csv")
    assert list(found) == ["2", "4"]
    assert any("Stock report" in note for note in found.report.notes)


def test_explain_prints_an_xpath_that_gives_the_same(select):
    _, xpath, _ = select(SHOP, "items:first-child > price", "--explain")
    assert xpath == "//items[not(preceding-sibling::*)]/price\n"
    assert select(SHOP, xpath, "--format", "text")[1] == "1.10\n"


def test_reading_options_and_namespaces(select):
    flags = ["--from", "csv", "--separator", "~", "--no-round-trip"]
    assert "<h><a>a</a><b>b</b></h>" in select("a~b\n1~2\n", "h", *flags, name="a.dat")[1]
    xml = '<r><a xmlns="urn:1">1</a><a xmlns="urn:2">2</a></r>'
    assert select(xml, "n|a", "--ns", "n=urn:2", "--format", "text", name="a.xml")[1] == "2\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["a["],
        [" "],
        ["a", "--ns", "n"],
        ["a", "--ns", "1=urn:a"],
        ["<a/>", "--explain"],
        ["true#0"],
    ],
)
def test_a_wrong_call_exits_2(select, arguments):
    status, output, errors = select(SHOP, *arguments)
    assert (status, output) == (2, "")
    assert "Error" in errors


def test_web_select(site, web):
    url = site.serve("/shop", body=SHOP, type="application/json")
    found = web.select(url, "items:has(price)")
    assert list(found) == [{"name": "a\nb <c>", "price": 1.1, "tags": []}]
    assert (found.language, found.report.complete, found.report.rows) == ("uql", True, 1)
    with pytest.warns(IncompleteWarning):
        assert not web.select(url, "cost").report.complete


def test_python_too_says_when_an_empty_selection_needs_a_browser(site, web):
    site.serve("/", html="<div id=root></div><script src=app.js></script>")
    with pytest.warns(IncompleteWarning):
        found = web.select(site.url("/"), ".book")
    assert "needs-browser" in [gap.kind for gap in found.report.gaps]


@pytest.mark.parametrize("query", ["table > tr", "//table[1]/tr"])
def test_rows_sought_right_below_a_table_get_a_hint(site, web, query):
    site.serve("/", html="<table><tr><td>1</table>")
    with pytest.warns(IncompleteWarning):
        [gap] = web.select(site.url("/"), query).report.gaps
    assert "<tbody>" in gap.detail
