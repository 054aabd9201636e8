"""The mashup's page in Chromium."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.datasette_app import books, serve_datasette
from support.mashups import inside, part, query, target
from support.nginx import DEBIAN_SITES, serving
from support.site import Reply

from webquery.demo.stops import mashups
from webquery.demo.web import DemoWeb

# With this index, Datasette offers a search box.
FULL_TEXT = """
    CREATE VIRTUAL TABLE books_fts USING FTS5 (title, content="books");
    INSERT INTO books_fts (books_fts) VALUES ('rebuild');
"""


@pytest.fixture
def page(chromium_page):
    return chromium_page


def test_the_country_mashup(page):
    with DemoWeb() as web, mashups.serve(web) as addresses:
        page.goto(addresses["The country mashup"] + "?q=")
        expect(part(page, "news")).to_contain_text("Type a keyword")
        page.get_by_label("Keyword").fill("costa brisa")
        page.keyboard.press("Enter")
        expect(inside(page, "profile").locator("dd").first).to_have_text("Puerto Alba")
        assert inside(page, "profile").locator("img").evaluate("img => img.naturalWidth") == 150
        expect(inside(page, "rates").locator("tbody tr")).to_have_count(6)
        expect(part(page, "rates")).to_contain_text("Complete, not verified: 6 rows")

        inside(page, "map").get_by_text("Miramonte").click()
        expect(inside(page, "map").locator("figcaption")).to_contain_text("km from Puerto Alba")
        expect(inside(page, "map").locator("h1")).to_be_hidden()
        inside(page, "weather").get_by_text("Show °F").click()
        page.reload()
        expect(inside(page, "weather").locator("li").first).to_contain_text("°F")

        with page.context.expect_page() as opened:
            inside(page, "news").get_by_text("harbour line").click()
        expect(opened.value).to_have_url(web.origins["courier"] + "/stories/5")


def test_a_drag_and_a_resize_survive_a_reload(page, serve_mashup):
    def boxes():
        page.locator(".placed").wait_for()
        found = (part(page, name).bounding_box() for name in "ab")
        return [{side: round(pixels) for side, pixels in box.items()} for box in found]

    def drag(handle, dx, dy):
        handle.hover()
        box = handle.bounding_box()
        page.mouse.down()
        page.mouse.move(
            box["x"] + box["width"] / 2 + dx, box["y"] + box["height"] / 2 + dy, steps=3
        )
        page.mouse.up()

    page.goto(serve_mashup(query("a", "SELECT 1"), query("b", "SELECT 2")))
    a, b = first = boxes()
    drag(part(page, "a").locator("h2"), 630, 0)
    assert boxes() == [b, a]
    drag(page.get_by_label("Resize b"), -210, 100)
    page.get_by_label("Move a").press("ArrowDown")
    page.get_by_label("Move a").press("Shift+ArrowUp")
    arranged = boxes()
    assert arranged[0] == b | {"y": b["y"] + 20, "height": b["height"] - 20}
    assert (arranged[1]["height"], arranged[1]["width"] < 450) == (a["height"] + 100, True)
    page.reload()
    assert boxes() == arranged
    page.get_by_text("Reset layout").click()
    assert boxes() == first

    drag(page.get_by_label("Resize a"), 105, 0)
    wide, squeezed = widened = boxes()
    assert (squeezed["y"], wide["width"] + squeezed["width"]) == (b["y"], 2 * a["width"])
    page.set_viewport_size({"width": 390, "height": 900})
    drag(part(page, "a").locator("h2"), 100, 0)
    page.set_viewport_size({"width": 1280, "height": 900})
    assert boxes() == widened


def test_a_displaced_part_goes_right_below_and_not_to_the_end(page, serve_mashup):
    page.goto(serve_mashup(*(query(name, "SELECT 1") for name in "abcdef")))
    for _ in range(6):
        page.get_by_label("Resize a").press("ArrowRight")
    expect(part(page, "b")).to_have_css("--area", "19 / 7 / span 18 / span 6")
    expect(part(page, "c")).to_have_css("--area", "19 / 1 / span 18 / span 6")
    expect(part(page, "d")).to_have_css("--area", "37 / 7 / span 18 / span 6")


def test_live_parts_say_nothing_found_and_follow_the_theme(page, site, serve_mashup):
    start = site.serve("/", "<form action=/s><input name=q></form><a href=/s>Chad</a>")
    site.serve(
        "/s", "<p>No results.</p><div id=hits></div><h2>Popular</h2><ul><li>Emma<li>Kim</ul>"
    )
    themed = site.serve(
        "/themed",
        """<style>main { background: #fff } main.dusk { background: #400 }
        @media (prefers-color-scheme: dark) { main { background: #111; color: #eee } }</style>
        <main><p onclick="this.parentNode.className = 'dusk'">Tide</p></main>""",
    )
    url = serve_mashup(
        target("blank", start, "#hits", "dynamic", input="InputBox"),
        target("other", start, "ul", "dynamic", input="InputBox"),
        target("unlisted", start, "h2", "text", input="LinkList"),
        target("themed", themed, "p", "dynamic"),
    )
    page.goto(f"{url}?q=zzz")
    backdrop = inside(page, "themed").locator("html")
    expect(backdrop).to_have_css("background-color", "rgb(255, 255, 255)")
    for name in ("blank", "other", "unlisted"):
        expect(part(page, name).locator(".cause")).to_have_text("Nothing found.")
        expect(part(page, name)).to_have_attribute("data-state", "empty")
    expect(inside(page, "other").get_by_text("Emma")).to_be_hidden()
    page.emulate_media(color_scheme="dark")
    expect(backdrop).to_have_css("background-color", "rgb(17, 17, 17)")
    inside(page, "themed").get_by_text("Tide").click()
    expect(backdrop).to_have_css("background-color", "rgb(68, 0, 0)")


def test_slow_and_failed_parts_hold_nothing_up_and_can_be_retried(page, site, serve_mashup):
    release = threading.Event()
    slow = site.route("/slow", lambda seen: release.wait(60) and Reply("<p>At last"))
    page.goto(
        serve_mashup(
            *(target(f"slow{n}", slow, "p", "text") for n in range(8)),
            target("down", site.serve("/down", status=503), "p", "text"),
            target("quick", site.serve("/quick", "<p>At once"), "p", "text"),
            retries=0,
        )
    )
    expect(inside(page, "quick").locator("body")).to_have_text("At once")
    expect(part(page, "down")).to_contain_text("503")
    site.serve("/down", "<p>Up again")
    part(page, "down").get_by_text("Retry").click()
    expect(inside(page, "down").locator("body")).to_have_text("Up again")
    expect(part(page, "slow7")).to_contain_text("no response after")
    expect(part(page, "slow7").get_by_text("Retry")).to_be_visible()
    release.set()
    expect(inside(page, "slow7").locator("body")).to_have_text("At last")


def test_sphinxs_scripted_search_beside_a_datasette_search(page, serve_mashup, require, tmp_path):
    with serving(DEBIAN_SITES["python"], require) as docs, serve_datasette(tmp_path) as table:
        search = f"{docs}/search.html"
        with closing(sqlite3.connect(tmp_path / "library.db")) as database:
            database.executescript(FULL_TEXT)
        url = serve_mashup(
            target("live", search, "#search-results", "dynamic", input="InputBox"),
            target("hits", search, "ul.search > li > a", "link list", input="InputBox"),
            target("books", table, "td.col-title", "text list", input="InputBox"),
        )
        page.goto(f"{url}?q=Salt")
        titles = [book[1] for book in books() if "Salt" in book[1]]
        expect(inside(page, "books").locator("li")).to_have_text(titles[:100])
        expect(part(page, "books")).to_contain_text("has a next page")
        expect(inside(page, "live").locator(".search-summary")).to_contain_text("Search finished")
        expect(inside(page, "live").locator("#search-documentation")).to_be_hidden()
        hits = inside(page, "live").locator("ul.search > li > a")
        assert "crypt.mksalt" in hits.all_text_contents()
        expect(inside(page, "hits").locator("a")).to_have_text(hits.all_text_contents())
        with page.context.expect_page() as opened:
            hits.get_by_text("crypt.mksalt").click()
        opened.value.wait_for_url(f"{docs}/library/crypt.html*", wait_until="commit")


def test_a_layout_of_version_1_is_restored(page, serve_mashup):
    stored = (Path(__file__).parents[1] / "stored" / "layout-1.json").read_text()
    page.goto(serve_mashup(query("a", "SELECT 1"), query("b", "SELECT 2")))
    key = "webquery-layout-" + page.locator("[data-identity]").get_attribute("data-identity")
    page.evaluate("([key, layout]) => localStorage.setItem(key, layout)", [key, stored])
    page.reload()
    expect(part(page, "b")).to_have_css("--area", "3 / 1 / span 10 / span 4")
