"""A keyword with no hits, on the kinds of page that sites give for it."""

import pytest
import turbohtml

from webquery.documents.page import Page
from webquery.locate.signatures import sign
from webquery.mashup.parts.part import make_part
from webquery.mashup.wacdl.description import Area, Content, MashupTarget
from webquery.settings.fields import Settings

PATH = "BODY:0:null/MAIN:1:null/UL:1:null/"
AREAS = ["li.book", "ul.results > li", "ul.results", "li.book > a", PATH, "//main/ul[1]/li"]
DENIAL = "<p>No results for zzz.</p>"


def books(*titles, name="results"):
    items = "".join(f'<li class="book"><a href="/{t}">{t}</a></li>' for t in titles)
    return f'<ul class="{name}">{items}</ul>'


def framed(main, after=""):
    return f"<form action=/s><input name=q></form><main><h1>Search</h1>{main}</main>{after}"


HITS = books("Sea Tales", "Open Sea")
WITH_HITS = framed(HITS)
POPULAR = "<h2>Popular</h2>" + books("Emma", "Kim", "Heidi", name="tips")
UNNAMED = books("Emma", "Kim", "Heidi", name="tips")


@pytest.fixture
def search(site, tmp_path):
    """Give the lines and the report of a part that was picked on a page with hits."""

    def run(area, html, keyword="zzz", *, signed=True, picked_on=WITH_HITS, style=None):
        site.serve("/", framed(""))
        site.serve("/s", html)
        page = Page(site.url(), picked_on.encode(), {"content-type": "text/html"})
        model = page.tree.select_one({PATH: "ul", AREAS[-1]: "li"}.get(area, area))
        content = Content(Area(area, sign(model, area, words=False) if signed else None), many=True)
        target = MashupTarget(
            name="a", start_page=site.url(), input_type="InputBox", contents=(content,), style=style
        )
        part = make_part(target, keyword, Settings(ignore_robots=True), tmp_path)
        shown = turbohtml.parse_fragment(part.content).select("li, p, h3")
        return [each.text for each in shown], part.report

    return run


@pytest.mark.parametrize(
    "html",
    [
        pytest.param(framed(DENIAL), id="a notice"),
        pytest.param(framed(DENIAL + POPULAR), id="and a popular list"),
        pytest.param(framed(DENIAL + UNNAMED), id="and a list with no caption"),
        pytest.param(framed(DENIAL + books("Emma", "Kim")), id="and others in the same box"),
        pytest.param(framed("<p>Keine Treffer</p>", f"<aside>{POPULAR}</aside>"), id="beside"),
        pytest.param(framed('<ul class="results"><li class=book>No results for zzz</ul>'), id="in"),
        pytest.param(framed(books() + POPULAR), id="an empty list, and a popular one"),
    ],
)
def test_a_page_that_shows_that_it_has_no_hits_gives_nothing_and_no_gap(search, html):
    for area in AREAS:
        lines, report = search(area, html)
        assert (lines, report.complete) == (["Nothing found."], True), area
        assert search(area, html, signed=False)[0] == ["Nothing found."], area


@pytest.mark.parametrize("main", ["", POPULAR, UNNAMED, "<h2>Popular</h2>" + books("Emma", "Kim")])
def test_a_page_that_does_not_say_so_gives_nothing_and_a_gap(search, main):
    for area in AREAS:
        lines, report = search(area, framed(main))
        assert lines == ["Nothing found."], area
        assert "does not say that it has no results" in report.gaps[0].detail


@pytest.mark.parametrize(
    ("html", "keyword"),
    [
        pytest.param(framed(HITS), "verne", id="hits by a field that is not shown"),
        pytest.param(framed(HITS + "<p>No reviews found.</p>"), "verne", id="a later notice"),
        pytest.param(framed("<p>No videos found.</p>" + HITS), "sea", id="an earlier notice"),
        pytest.param(framed(f"<div><a href=/>No project</a></div>{HITS}"), "verne", id="a filter"),
        pytest.param(framed(HITS + POPULAR), "verne", id="a popular list as well"),
        pytest.param(framed("<h2>Results for popular</h2>" + HITS), "popular", id="the keyword"),
        pytest.param(framed("<p>Sorted by popularity</p>" + HITS), "verne", id="the order"),
        pytest.param(framed(f"<div>{HITS}</div>"), "verne", id="a new wrapper"),
        pytest.param(framed(HITS.replace("results", "hits")), "sea", id="a new class"),
    ],
)
def test_real_hits_are_shown_and_no_others(search, html, keyword):
    for area in ("li.book", "ul.results > li"):
        lines, report = search(area, html, keyword)
        assert (lines, report.complete) == (["Sea Tales", "Open Sea"], True), area


def test_a_popular_list_that_was_picked_is_shown(search):
    lines, _ = search("ul.tips > li", framed(DENIAL + POPULAR), picked_on=framed(HITS + POPULAR))
    assert lines == ["Emma", "Kim", "Heidi"]


def test_a_stylesheet_does_not_leave_a_blank(search, tmp_path):
    (tmp_path / "s.xslt").write_text(
        '<div xsl:version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><h3>Books</h3></div>'
    )
    lines, report = search("li.book", framed(DENIAL), style="s.xslt")
    assert lines == ["Nothing found.", "Books"]
    assert list(report.notes) == ["the site says: No results for zzz"]
