"""Input, extraction and layout, as the snapshot shows them."""

import json
from urllib.parse import parse_qs

import pytest
import turbohtml
from support.mashups import query, target, write
from support.site import Reply

from webquery.cli.main import run

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
XSLT = """<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:param name="keyword"/><xsl:template match="/">{}</xsl:template></xsl:stylesheet>"""


@pytest.fixture
def snapshot(tmp_path):
    """Give the page's tree and the report."""

    def take(keyword, *targets, flags=()):
        page, report = tmp_path / "page.html", tmp_path / "report.json"
        file = write(tmp_path, *targets)
        status = run(["mashup", str(file), keyword, f"-o{page}", f"--report={report}", *flags])
        told = json.loads(report.read_text())
        assert status == (0 if told["complete"] else 3)
        return turbohtml.parse(page.read_text("utf-8")), told

    return take


def texts(tree, selector):
    return [element.text.strip() for element in tree.select(selector)]


def echo(seen):
    fields = parse_qs(seen.body.decode() or seen.target.partition("?")[2])
    return Reply(f"<p>{seen.method} {' '.join(f'{k}={v[0]}' for k, v in fields.items())}")


@pytest.mark.parametrize(
    ("html", "input", "area", "answer"),
    [
        ("<form action=/r><input name=q></form>", "InputBox", None, "GET q=Côte"),
        (
            "<form action=/r><input name=a></form><div id=d><form action=/r><input name=b></form>",
            "InputBox",
            "BODY:0:null/DIV:1:d/FORM:0:null/",
            "GET b=Côte",
        ),
        (
            "<select><option value='/r?option=1'>Côte</select><a href='/r?link=1'>Côte</a>",
            "LinkList",
            None,
            "GET link=1",
        ),
        (
            "<select><option value='/r?option=1'>côte</select><a href='/r?link=1'>Côte</a>",
            "OptionList",
            None,
            "GET option=1",
        ),
        (
            "<form action=/r method=post><select name=c><option>A<option value=7>Côte</select>"
            "<button>Go</button></form>",
            "OptionList",
            None,
            "POST c=7",
        ),
        (
            "<a href=/x>Côte</a><p><a href=/y>Mali</a><p><a href='/r?n=2'>Côte</a>",
            "LinkList",
            "//p/a",
            "GET n=2",
        ),
    ],
)
def test_each_type_of_input(site, snapshot, html, input, area, answer):
    site.route("/r", echo)
    tree, report = snapshot(
        "Côte", target("a", site.serve("/", html), "p", "text", input=input, area=area)
    )
    assert texts(tree, ".plain") == [answer]
    assert report["complete"]


def test_each_type_of_content(site, snapshot):
    picture = site.serve("/b.svg", body=SVG, type="image/svg+xml")
    url = site.serve(
        "/",
        """<h1>A &lt;b&gt; title</h1><table><tr><th>Tea<td>3<tr><th>Milk<td></table>
        <div id=p><img src=blank.gif data-src=b.svg alt=B><a href=/x><img src=b.svg></a></div>
        <ul><li><a href=/1>One</a><li>none<li><a href='javascript:x()'>Script</a>
        <li><a href=/2>Two</a></ul><video><source src=v.webm></video>""",
    )
    areas = ("h1", "text", "table", "text list", "#p", "image list", "ul", "link list")
    tree, report = snapshot("", target("a", url, *areas, "video", "object"))
    assert texts(tree, ".plain .text") == ["A <b> title"]
    assert texts(tree, ".plain :is(th, td)") == ["Tea", "3", "Milk", ""]
    assert [image.attr("src") for image in tree.select("img")] == [picture, picture]
    assert tree.select_one("img").attr("srcset").startswith("data:image/svg+xml;base64,")
    links = [(a.text, a.attr("href"), a.attr("target")) for a in tree.select(".link a")]
    assert links == [("One", site.url("/1"), "_blank"), ("Two", site.url("/2"), "_blank")]
    assert tree.select_one("video").attr("src") == site.url("/v.webm")
    assert report["notes"] == ["2 of the 4 items of ul hold no link"]


def test_a_similar_path_is_told_and_a_lost_one_is_a_gap(site, snapshot):
    url = site.serve("/", "<nav>new</nav><div id=main><h1>Head</h1><p id=lead>Lead</p></div>")
    moved = target("moved", url, "BODY:0:null/DIV:0:main/P:1:lead/", "text", ".gone", "text")
    tree, report = snapshot("", moved, target("lost", url, "#gone", "text"))
    assert texts(tree, "[data-name=moved] .text") == ["Lead"]
    assert "similar" in tree.select_one("[data-name=moved] .note").text
    assert ".gone" in tree.select_one("[data-name=moved] .gap").text
    assert "#gone" in tree.select_one("[data-name=lost] .message").text
    assert [gap["kind"] for gap in report["gaps"]] == ["no-records", "failed"]


def test_a_failed_part_costs_no_other(site, snapshot):
    links = site.serve("/", "<a href=/a>Chad</a>")
    tree, _ = snapshot(
        "Peru",
        target("down", site.url("/absent"), "p", "text"),
        target("unlisted", links, "p", "text", input="LinkList"),
        target("fine", links, "a", "text"),
    )
    down, unlisted = texts(tree, ".message")
    assert "404" in down
    assert "no option or link 'Peru'" in unlisted and "Chad" in unlisted
    assert texts(tree, ".plain") == ["Chad"]


def test_a_stylesheet_lays_out_but_cannot_make_anything_run(site, snapshot, tmp_path):
    markup = "&lt;script>a()&lt;/script>&lt;i onclick=a()>&lt;a href=javascript:a()>Hi"
    url = site.serve("/", f"<p>{markup}&lt;meta http-equiv=refresh content=0>")
    body = """<html><head><style>body { display: flex }</style></head><body>
        <h3><xsl:value-of select="$keyword, //content/@type"/></h3>
        <xsl:value-of select="//item" disable-output-escaping="yes"/></body></html>"""
    (tmp_path / "s.xslt").write_text(XSLT.format(body), "utf-16")
    tree, _ = snapshot("tea", target("a", url, "p", "text", style="s.xslt"))
    assert texts(tree, ".content :is(h3, i)") == ["tea text", "Hi"]
    assert tree.select("script, [onclick], [href^=javascript], body meta") == []
    assert (
        tree.select_one(".content style").text.replace(" ", "") == "@scope{:scope{display:flex;}}"
    )


def test_characters_that_xml_forbids_do_not_stop_a_stylesheet(site, snapshot, tmp_path):
    (tmp_path / "s.xslt").write_text(XSLT.format('<h3><xsl:value-of select="//item"/></h3>'))
    url = site.serve("/", "<p>a\x08b\uffff")
    tree, _ = snapshot("x\x01", target("a", url, "p", "text", style="s.xslt"))
    assert texts(tree, "h3")[0].startswith("a")


def test_a_stylesheet_reads_no_file(site, snapshot, tmp_path):
    (other := tmp_path / "other.txt").write_text("private words")
    reading = f"""<xsl:value-of select="unparsed-text('{other.as_uri()}')"/>"""
    (tmp_path / "s.xslt").write_text(XSLT.format(reading))
    tree, _ = snapshot("", target("a", site.serve("/", "<p>a"), "p", "text", style="s.xslt"))
    assert "s.xslt" in tree.select_one(".message").text
    assert "private words" not in tree.html


def test_a_query_gets_the_keyword_as_a_parameter_and_shows_its_report(site, snapshot):
    keyword = "x' OR <b>1</b> --"
    url = site.serve("/", "<a href=/down>a</a>")
    site.serve("/down", status=503)
    crawl = f"SELECT $keyword AS k, NULL AS n FROM Document d SUCH THAT '{url}' ->* d"
    many = query("many", "SELECT * FROM range(5000)")
    tree, report = snapshot(keyword, query("crawl", crawl), many, flags=["--retries=0"])
    assert texts(tree, "[data-name=crawl] :is(th, td)") == ["k", "n", keyword, "NULL"]
    assert tree.select_one("[data-name=crawl] .summary").text.startswith("Incomplete: 1 row,")
    assert "503" in tree.select_one("[data-name=crawl] .gap").text
    assert len(tree.select("[data-name=many] td")) == 1000
    assert [gap["kind"] for gap in report["gaps"]] == ["failed", "truncated"]


def test_a_start_page_beside_the_file(snapshot, tmp_path):
    (tmp_path / "local.html").write_text("<p>Here <img src=a.svg>")
    (tmp_path / "a.svg").write_text(SVG)
    tree, _ = snapshot("", target("a", "local.html", "p", "text", "p", "image", "p", "dynamic"))
    assert texts(tree, ".plain") == ["Here"]
    assert tree.select_one("img").attr("srcset")
    assert "live part" in tree.select_one("[data-name='a (live)']").text


def test_a_part_that_needs_chromium_tells_of_its_absence(site, snapshot):
    url = site.serve("/", "<div id=a></div><script>a.innerHTML = '<p>Made</p>'</script>")
    tree, _ = snapshot("", target("a", url, "#a p", "text"), flags=["--chromium=/no/such"])
    assert "install Chromium" in tree.select_one(".message").text


def test_a_snapshot_needs_its_keyword_and_spares_the_description(tmp_path, capsys):
    file = str(write(tmp_path, query("a", "SELECT $keyword")))
    assert run(["mashup", file, "-o", str(tmp_path / "a.html")]) == 2
    assert "needs a keyword" in capsys.readouterr().err
    assert run(["mashup", file, "tea", "-o", file]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["test.wacdl"]


def test_a_single_type_tells_that_its_area_holds_more(snapshot, site):
    start = site.serve("/", "<nav><a href=/1>One</a><a href=/2>Two</a></nav>")
    tree, report = snapshot("", target("a", start, "nav", "link"))
    assert texts(tree, ".content a") == ["One"]
    assert report["notes"] == ["nav holds 2 links; used the first, where 'link list' takes all"]


def test_the_wrong_input_type_is_named(snapshot, site):
    start = site.serve("/", "<select><option value=/peru>Peru</select>")
    _, report = snapshot("Peru", target("a", start, "h1", "text", input="LinkList"))
    assert report["gaps"][0]["detail"].endswith("has no LinkList")


def test_a_stylesheet_that_shows_nothing_is_told(snapshot, site, tmp_path):
    (tmp_path / "a.xslt").write_text(XSLT.format('<ul><xsl:copy-of select="//result"/></ul>'))
    start = site.serve("/", "<p>One<p>Two")
    tree, _ = snapshot("", target("a", start, "p", "text list", style="a.xslt"))
    assert texts(tree, ".content") == ["a.xslt gave nothing to show. Items found: 2."]
