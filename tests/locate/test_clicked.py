"""The selector for a click finds the element's counterparts, and nothing else."""

import pytest

from webquery.documents.page import Page
from webquery.locate.selector_writer.clicked import selector_for_click
from webquery.records.sources.html_grid import spanned_columns
from webquery.selectors.selection import select
from webquery.settings.fields import Settings

TABLES = """<table><tr><th>Name<th>Size<th>Year
<tr class=odd><td>a<td class=num>1<td class=num>2001
<tr class=even><td><a href=/b>b</a><td class=num>2<td class=num>2002
<tr class="odd last"><td><a href=/c>c</a><td class=num>3<td class=num>2003</table>
<table><tr><td>other<td class=num>9<td class=num>1999</table>"""
SPANS = """<table><tr><td rowspan=2>North<td>Rye<td>1<td>a<tr><td>Lyd<td>2<td>b
<tr><td>South<td>Ely<td colspan=2>none<tr><td colspan=2>All<td>3<td>c</table>"""
POSTS = "<aside><h2>Menu</h2></aside><main>{}</main>".format(
    "".join(
        f'<div class="post-{n}"><h2>t{n}</h2><p>by {n}</p><p>on {n}</p>'
        f"<a class=label>x{n}</a><a class=label>y{n}</a></div>"
        for n in (101, 102, 103)
    )
)
CARD = "<div class=col-6><div><h3>{}</h3><p>text</p><img></div></div>"
GRID = "".join(f"<div class=row>{CARD.format(a)}{CARD.format(b)}</div>" for a, b in ("ab", "cd"))
FEED = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="urn:media"><title>All</title>
<entry><title>A</title><media:title>mA</media:title><category>p</category></entry>
<entry><media:title>mB</media:title><title>B</title><category>q</category><category>r</category>
</entry></feed>"""


@pytest.mark.parametrize(
    ("media_type", "source", "values"),
    [
        ("text/html", TABLES, ["1", "2", "3"]),
        ("text/html", TABLES, ["2001", "2002", "2003"]),
        ("text/html", TABLES, ["b", "c"]),
        ("text/html", TABLES, ["other"]),
        ("text/html", SPANS, ["North", "South", "All"]),
        ("text/html", SPANS, ["Rye", "Lyd", "Ely"]),
        ("text/html", SPANS, ["1", "2", "none", "3"]),
        ("text/html", f"{SPANS}<table><tr><td>other</table>", ["a", "b", "c"]),
        ("text/html", POSTS, ["t101", "t102", "t103"]),
        ("text/html", POSTS, ["on 101", "on 102", "on 103"]),
        ("text/html", POSTS, ["x101", "y101", "x102", "y102", "x103", "y103"]),
        ("text/html", GRID, ["a", "b", "c", "d"]),
        ("text/html", "<title>T</title><svg><title>icon</title></svg>", ["T"]),
        ("application/xml", FEED, ["A", "B"]),
        ("application/xml", FEED, ["mA", "mB"]),
        ("application/xml", FEED, ["p", "q", "r"]),
        ("application/xml", FEED, ["All"]),
        ("application/xml", "<a>only</a>", ["only"]),
        ("text/csv", "1,2\n3,4\n", ["2", "4"]),
        ("text/csv", "r,unit price\n1,2\n3,4\n", ["1", "3"]),
        ("application/json", '{"rows": [[1, 2], [3, 4]]}', ["2", "4"]),
        ("application/json", '[{"id": 1, "of": {"id": 7}}, {"id": 2}]', ["1", "2"]),
    ],
)
def test_a_click_on_any_of_them_selects_them_all(media_type, source, values):
    page = Page("http://site.example/", source.encode(), {"content-type": media_type})
    leaves = {each.text.strip(): each for each in page.tree.select("*") if each.find() is None}
    for value in values:
        selector = selector_for_click(
            page, leaves[value], spanned_columns(page, leaves[value]), Settings()
        )
        assert select(page, selector, settings=Settings()).to_text().split("\n")[:-1] == values


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ooui-php-1", 'input[name="q"]'),
        ("react-select-2-input", 'input[name="q"]'),
        ("j_idt5", 'input[name="q"]'),
        ("search-box", "#search-box"),
    ],
)
def test_an_id_with_a_running_number_is_passed_over(name, expected):
    source = f"<form><input id={name} name=q></form>"
    page = Page("http://site.example/", source.encode(), {"content-type": "text/html"})
    assert selector_for_click(page, page.tree.find("input"), {}, Settings()) == expected
