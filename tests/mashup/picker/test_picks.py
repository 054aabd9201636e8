import pytest
import turbohtml

import webquery
from webquery.documents.page import Page
from webquery.errors import UsageError
from webquery.mashup.picker.picks import PickedPage
from webquery.mashup.picker.record_query import record_query
from webquery.mashup.wacdl.description import Area, Content, MashupTarget, Search
from webquery.settings.fields import Settings

SHOP = """
<nav><ul><li><a href="/">Home</a><li><a href="/help">Help</a></ul></nav>
<form><input name="q" id="input-4821"><button>Find</button></form>
<select name="land"><option value="">Choose<option>Peru<option>Chad</select>
<h1 id="peru" class="css-1x2y3z">Peru</h1>
<p>First words</p><p>Second words</p><p class="lead active">Lead</p>
<table><tr><th>Capital<td>Lima<tr><th>Money<td>Sol</table>
<ul class="books">
  <li class="book odd"><h2><a href="/1">Emma</a></h2><span class="price">£1.50</span>
  <li class="book even"><h2><a href="/2">Kim</a></h2><span class="price">£2.50</span>
  <li class="book odd"><h2><a href="/3">Heidi</a></h2><span class="price">£3.50</span>
</ul>
<section id="grid">
  <div class="row"><div class="card">A</div><div class="card">B</div></div>
  <div class="row"><div class="card">C</div><div class="card">D</div></div>
</section>
<table id="tides"><tr><th>Day<th>High<tr><td>Mon<td>4<tr><td>Tue<td>5<tr><td>Wed<td>6</table>
<figure><img src="/flag.png" alt="Flag"></figure>
"""


class Frame:
    """A scene, and the numbers that the frame's script would give for clicks."""

    def __init__(self, live=SHOP, fetched=SHOP, keyword="Peru"):
        tree = turbohtml.parse(live)
        self.elements = tree.select("*")
        for number, element in enumerate(self.elements):
            element.attrs["data-webquery-n"] = str(number)
        page = Page("http://shop.test/", fetched.encode(), {"content-type": "text/html"})
        self.scene = PickedPage(tree.html, page, Search(keyword, True), Settings())

    def number(self, text):
        fitting = [e for e in self.elements if text in (e.text.strip(), f"<{e.tag}>")]
        return self.elements.index(fitting[-1])

    def click(self, *texts):
        content = None
        for text in texts:
            content, _ = self.scene.pick_content(self.number(text), content)
        return content

    def texts(self, content):
        return [each.text.strip() for each in self.scene.elements(content)]


@pytest.mark.parametrize(
    ("clicks", "area", "type", "count"),
    [
        (["<h1>"], "h1", "text", 1),
        (["Lead"], "p.lead", "text", 1),
        (["Lima"], "//th[normalize-space() = 'Capital']/following-sibling::td[1]", "text", 1),
        (["Second words"], "body > p:nth-of-type(2)", "text", 1),
        (["Kim"], "ul.books > li.book:nth-of-type(2) > h2 > a", "link", 1),
        (["<img>"], "body > figure > img", "image", 1),
        (["Emma", "Heidi"], "li.book > h2 > a", "link list", 3),
        (["£1.50", "£2.50"], "span.price", "text list", 3),
        (["A", "B"], "div.card", "text list", 4),
        (["4", "5"], "#tides > tbody > tr > td:nth-of-type(2)", "text list", 3),
        (["Emma", "£2.50"], "ul.books > li.book:nth-of-type(2) > span.price", "text", 1),
        (["First words", "Lead"], "p.lead", "text", 1),
    ],
)
def test_clicks_give_a_lasting_selector(clicks, area, type, count):
    frame = Frame()
    content = frame.click(*clicks)
    assert (content.area.path, content.type) == (area, type)
    assert len(frame.texts(content)) == count
    assert not frame.scene.survey(content.area, many=content.many).scripted


def test_a_pick_is_widened_to_records_and_narrowed_to_one():
    frame = Frame()
    content = frame.click("Emma", "Kim")
    for _ in range(2):
        content = frame.scene.change(content, "wider")
    assert (content.area.path, content.type) == ("li.book", "text list")
    one = frame.scene.change(content, "one")
    assert frame.texts(one) == ["Emma£1.50"]
    assert frame.scene.change(one, "all") == content
    assert frame.scene.change(content, "wider").area.path == "ul.books"


def test_a_list_of_one_result_is_not_tied_to_its_place():
    html = '<main><ol><li class="hit">Only</ol></main>'
    frame = Frame(html, html)
    assert frame.scene.change(frame.click("Only"), "all").area.path == "li.hit"


@pytest.mark.parametrize(
    ("click", "input_type", "area", "keywords"),
    [
        ("<input>", "InputBox", 'input[name="q"]', []),
        ("Find", "InputBox", 'input[name="q"]', []),
        ("Chad", "OptionList", 'select[name="land"]', ["Peru", "Chad"]),
        ("Help", "LinkList", "nav > ul", ["Home", "Help"]),
    ],
)
def test_a_click_tells_the_kind_of_input(click, input_type, area, keywords):
    frame = Frame(keyword="")
    found, picked = frame.scene.pick_input(frame.number(click))
    assert (found, picked.path) == (input_type, area)
    assert list(frame.scene.survey(picked, many=False).keywords) == keywords


def test_plain_text_is_no_input():
    frame = Frame()
    with pytest.raises(UsageError, match="not a text box"):
        frame.scene.pick_input(frame.number("Lead"))


def test_a_class_that_scripts_add_is_passed_over():
    frame = Frame('<p class="shown note">Hi</p><p>x</p>', '<p class="note">Hi</p><p>x</p>')
    assert frame.click("Hi").area.path == "p.note"


def test_what_scripts_draw_is_told():
    frame = Frame('<div id="now">12 °C</div>', '<div id="now"></div>')
    assert frame.scene.survey(frame.click("12 °C").area, many=False).scripted


def test_a_typed_area_that_is_wrong_is_a_finding():
    assert "valid in no language" in Frame().scene.survey(Area("ul >"), many=False).problem


@pytest.mark.parametrize("with_input", [False, True])
def test_a_list_becomes_a_query_that_runs(site, with_input):
    first = SHOP + '<a rel="next" href="/2">Next</a>'
    site.serve("/", first)
    site.serve("/?q=it%27s", first)
    tips = "<h2>Popular</h2><ol><li class=book><h2><a href=/9>Other</a></h2></ol>" * with_input
    site.serve("/2", SHOP.replace("Emma", "Ivanhoe").replace('href="/', 'href="/b') + tips)
    frame = Frame()
    books = frame.click("£1.50", "£2.50")
    books = frame.scene.change(books, "wider")
    target = MashupTarget(
        name="books",
        start_page=site.url("/"),
        input_type="InputBox" if with_input else None,
        input_area=Area("BODY:0:null/FORM:1:null/") if with_input else None,
    )
    items = frame.scene.elements(books)
    query = record_query(target, books.area.path, frame.scene.live, "", items, Settings())
    with webquery.connect() as web:
        rows = list(web.sql(query, {"keyword": "it's"} if with_input else None))
    assert [row.title for row in rows[3:]] == ["Ivanhoe", "Kim", "Heidi"]
    assert [(row.title, str(row.price)) for row in rows[:3]] == [
        ("Emma", "1.50"),
        ("Kim", "2.50"),
        ("Heidi", "3.50"),
    ]
    assert any("q=it" in path for path in site.requested_paths) == with_input


def test_picks_hold_on_the_page_of_another_keyword():
    def article(name, rows, second):
        return (
            f'<div id="{name}"><div id="about-{name}"><h2>{name}</h2><p>In <b>short</b></p>'
            f"<p>{second}</p><p>More</p><table>{rows}</table></div></div>"
        )

    peru = article("peru", "<tr><th>Capital<td>Lima<tr><th>Coast<td>Long", "High land")
    chad = article("chad", "<tr><th>Lake<td>Wide<tr><th>Capital<td>Ndjamena", "<i>Dry</i> land")
    frame, other = Frame(peru, peru), Frame(chad, chad, "Chad").scene
    findings = [
        other.survey(frame.click(t).area, many=False) for t in ("High land", "Lima", "Long")
    ]
    assert [(list(each.samples), each.note) for each in findings] == [
        (["Dry land"], None),
        (["Ndjamena"], None),
        ([], None),
    ]
    assert "nothing on" in findings[2].problem


def test_clicks_on_words_inside_two_items_select_the_items():
    html = "<ol><li>An <b>old</b> boat<li>A <i>new</i> sail<li>A rope</ol>"
    frame = Frame(html, html)
    assert frame.texts(frame.click("old", "new")) == ["An old boat", "A new sail", "A rope"]


def test_an_area_found_by_similarity_is_mended():
    scene = Frame(keyword="Kim").scene
    stale = Content(Area("BODY:0:null/UL:7:null/"), "text", many=True)
    assert "most similar" in scene.survey(stale.area, many=True).note
    mended = scene.change(stale, "anew")
    assert (mended.area.path, scene.survey(mended.area, many=True).note) == ("li.book", None)
