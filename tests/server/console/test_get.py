"""The Get rows tab, as someone uses it who writes no SQL."""

import io
import json
import re
import zipfile
from base64 import b64decode

import pytest
from playwright.sync_api import expect

PIXEL = b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")
SHARES_OF_FRAME = """node => {
    scrollBy(0, node.getBoundingClientRect().y - 50);
    const {x, y, width, height} = node.getBoundingClientRect();
    return [(x + width / 2) / innerWidth, (y + height / 2) / innerHeight];
}"""
TITLES = ["Oak", "Ash", "Elm", "Fir", "Yew", "Bay", "Box", "Fig"]
BRANCHES = "".join(
    f'<li><a href="/branch/{n}">{name} branch</a></li>'
    for n, name in enumerate(["North", "South", "East"])
)


def serve_shop(site, *, head="", total=8, pager="<a rel=next href=/shop2>Next</a>", status=200):
    """Two pages of four products. All have one maker, which is therefore no column at first."""
    for page in (1, 2):
        items = "".join(
            f'<li class="product"><h2><a href="/p/{n}">{TITLES[n]} table</a></h2>'
            f'<span class="price">${9 + n}.50</span> <span class="maker">Acme</span> '
            f'<span class="code">0{70 + n}</span></li>'
            for n in range(4 * page - 4, 4 * page)
        )
        stated = f"<p>Showing {4 * page - 3}-{4 * page} of {total} results</p>" if total else ""
        site.serve(
            f"/shop{page}",
            f"<!doctype html>{head}<main>{stated}<ul>{items}</ul>{pager if page == 1 else ''}"
            f"</main><aside><ul>{BRANCHES}</ul></aside>",
            status=200 if page == 1 else status,
        )
    return site.url("/shop1")


class GetTab:
    def __init__(self, console):
        self.console, self.page = console, console.page
        self.frame = self.page.frame_locator("#get-page iframe")
        self.verdict = self.page.locator("#get-verdict")
        self.hint = self.page.locator("#get-hint")

    def get(self, url, verdict="Complete and verified"):
        self.page.get_by_label("URL", exact=True).fill(url)
        with self.page.expect_response("**/find"):
            self.page.keyboard.press("Enter")
        expect(self.verdict).to_have_text(verdict)

    def await_page(self):
        self.page.wait_for_selector("#get-page iframe.ready")

    def click(self, text):
        """Playwright's own click does not allow for the frame's scale."""
        self.await_page()
        frame = self.page.locator("#get-page iframe")
        frame.scroll_into_view_if_needed()
        x, y = self.frame.get_by_text(text).first.evaluate(SHARES_OF_FRAME)
        box = frame.bounding_box()
        self.page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])

    def edit(self, column, *, name=None, type=None):
        self.page.locator(".chip button", has_text=column).click()
        if name:
            self.page.get_by_role("textbox", name="Name").fill(name)
        if type:
            self.page.get_by_role("combobox", name="Type").select_option(label=type)
        self.page.get_by_role("button", name="Apply").click()

    def expect_columns(self, *names, verdict="Complete and verified"):
        expect(self.page.locator("#get-rows [role=columnheader] button")).to_have_text(names)
        expect(self.verdict).to_have_text(verdict)

    @property
    def rows(self):
        return self.console.rows("get-")

    @property
    def sql(self):
        return self.page.input_value("#get-query")


@pytest.fixture
def tab(open_console):
    return GetTab(open_console(tab=None))


def test_a_table_is_shaped_by_clicks_from_one_crawl(tab, site, open_console):
    page = tab.page
    expect(page.get_by_label("URL", exact=True)).to_be_focused()
    tab.get(serve_shop(site).removeprefix("http://"))
    tab.expect_columns("title", "url", "price", "code")
    expect(page.locator("#get-basis")).to_have_text("all 8 that the site states")
    expect(tab.hint).to_contain_text("4 records marked")

    tab.click("Acme")
    tab.expect_columns("title", "url", "price", "code", "maker")
    tab.click("$10.50")
    expect(tab.hint).to_have_text("That is the column price already.")
    tab.edit("code", name="Item no.", type="Whole number")
    tab.expect_columns("title", "url", "price", "Item no.", "maker")
    tab.edit("maker", name="Price")
    expect(page.get_by_role("alert")).to_contain_text("Two columns are called price")
    page.get_by_label("Remove url").dblclick()
    tab.expect_columns("title", "price", "Item no.", "maker")
    assert tab.rows[-1] == ["Fig table", "16.50", "77", "Acme"]
    expect(page.locator("#get-counts")).to_contain_text("as fetched at")
    assert site.requested_paths == ["/robots.txt", "/shop1", "/shop2"]

    page.fill("#get-query", tab.sql + "WHERE r.price > 15")
    expect(page.get_by_text("Result of an earlier query").first).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#get-counts")).to_contain_text("2 rows")
    page.get_by_label("Remove price").click()
    tab.expect_columns("title", "Item no.", "maker")
    assert tab.rows == [["Box table", "76", "Acme"], ["Fig table", "77", "Acme"]]

    page.get_by_role("button", name="Copy SQL").click()
    assert page.evaluate("navigator.clipboard.readText()") == tab.sql
    link, asked = tab.console.copy_link(), len(site.requested_paths)
    page.get_by_role("button", name="Undo").click()
    tab.expect_columns("title", "price", "Item no.", "maker")

    other = GetTab(open_console(link))
    assert "WHERE r.price > 15" in other.sql
    assert len(site.requested_paths) == asked
    other.page.get_by_role("button", name="Get rows").click()
    other.expect_columns("title", "Item no.", "maker")
    assert len(other.rows) == 2


def test_another_list_is_chosen_and_a_column_added_by_keyboard(tab, site):
    page, press = tab.page, tab.page.keyboard.press
    page.set_viewport_size({"width": 390, "height": 800})
    tab.get(serve_shop(site))
    tab.await_page()
    expect(tab.hint).to_contain_text("4 records marked")
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.get_by_role("button", name="Pick by keyboard").press("Enter")
    expect(tab.hint).to_contain_text("Oak table")
    for key in ("ArrowRight", "ArrowDown", "ArrowDown", "Enter", "Escape"):
        press(key)
    tab.expect_columns("title", "url", "price", "code", "maker")
    expect(page.get_by_role("button", name="Pick by keyboard")).to_be_focused()

    page.get_by_label("Remove price").press("Enter")
    tab.expect_columns("title", "url", "code", "maker")
    page.get_by_role("button", name="Add a column").press("Enter")
    expect(page.get_by_role("button", name="price $9.50")).to_be_focused()
    press("Enter")
    tab.expect_columns("title", "url", "code", "maker", "price")

    tab.click("South branch")
    page.get_by_role("button", name="Read its list instead").click()
    expect(page.locator("#get-rows")).to_contain_text("East branch")
    expect(tab.hint).to_contain_text("3 records marked")
    page.get_by_label("The list to read").select_option(index=0)
    tab.expect_columns("title", "url", "price", "code")


def test_no_two_verdicts_look_alike(tab, site):
    looks = set()

    def note(words):
        expect(tab.page.locator("#get-basis")).to_contain_text(words)
        style = "node => getComputedStyle(node).backgroundColor"
        looks.add(tab.page.locator("#get-outcome").evaluate(style))

    tab.get(serve_shop(site, total=None), "Complete, not verified")
    note("the site states no total")
    tab.get(serve_shop(site, status=403), "Incomplete: 1 gap")
    note(re.compile("4 of 8.*403"))
    assert tab.console.download("CSV")[0] == "incomplete-127.0.0.1.csv"
    tab.get(serve_shop(site))
    note("all 8")
    tab.page.fill("#get-query", tab.sql.replace("[next]*", "="))
    tab.page.get_by_role("button", name="Run SQL").click()
    note("page 1 only: 4 of 8")
    assert len(looks) == 4
    assert tab.console.download("CSV")[0] == "partial-127.0.0.1.csv"

    tab.page.fill("#get-query", tab.sql.replace("r.*", "r.title"))
    expect(tab.page.get_by_role("group", name="Columns")).to_contain_text("as you wrote them")
    tab.page.get_by_role("button", name="Undo").click()
    expect(tab.page.get_by_label("Remove price")).to_be_visible()


def test_a_doubt_about_the_list_outlasts_a_change_of_columns(tab, site):
    tips = "".join(
        f'<li class="tip"><a href="/p/{n}">{name} table</a> <b class="price">${n}.50</b></li>'
        for n, name in enumerate(TITLES)
    )
    url = site.serve("/none", f"<main><p>No results found.</p><ul>{tips}</ul></main>")
    tab.get(url, "Incomplete: 1 gap")
    tab.page.get_by_label("Remove url").click()
    tab.expect_columns("title", "price", verdict="Incomplete: 1 gap")
    assert "--list" not in tab.page.text_content("#get-work")
    tab.page.get_by_role("button", name="It is the right list").click()
    expect(tab.verdict).to_contain_text("Complete")
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in TITLES)
    tab.page.fill("#get-url", site.serve("/about", f"<nav><ul>{menu}</ul></nav><p>About us."))
    tab.page.keyboard.press("Enter")
    tab.page.get_by_role("button", name="Read the likeliest list anyway").click()
    expect(tab.page.locator("#get-rows")).to_contain_text(TITLES[0])


def test_data_is_shaped_too_and_pages_that_are_gone_are_fetched_anew(tab, site):
    people = [{"id": "007", "name": "Ann", "tags": ["a"]}, {"id": "008", "name": "Bo", "tags": []}]
    site.serve("/people?token=s3cret-t0ken", body=json.dumps(people), type="application/json")
    tab.get(site.url("/people?token=s3cret-t0ken"), re.compile("^Complete"))
    expect(tab.page.locator("#get-page pre")).to_contain_text('"name": "Ann"')
    assert "$url" in tab.sql

    def with_unknown_archive(route):
        route.continue_(post_data=route.request.post_data_json | {"archive": "0" * 32})

    tab.page.route("**/listing/rows", with_unknown_archive, times=1)
    tab.edit("name", name="who")
    tab.expect_columns("id", "who", "tags", verdict=re.compile("^Complete"))
    assert tab.rows[0] == ["007", "Ann", '["a"]']
    assert sum(path.startswith("/people") for path in site.requested_paths) == 2


def test_the_members_of_an_archive_are_its_lists(tab, site):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("north.csv", "town,size\nRye,1\n")
        archive.writestr("south.csv", "town,size\nLyd,2\n")
    tab.get(site.serve("/towns.zip", body=packed.getvalue()), re.compile("^Complete"))
    expect(tab.page.locator("#get-notes")).to_contain_text("only the first of the file's 2 members")
    tab.page.get_by_label("The list to read").select_option("All members together")
    expect(tab.page.locator("#get-rows")).to_contain_text(re.compile("Rye.*Lyd"))


def test_stop_during_the_search_for_the_list_keeps_the_rows_so_far(tab, site, gate):
    tab.get(serve_shop(site, pager=f"<a rel=next href={gate.url}>Next</a>"), "Running")
    expect(tab.page.locator("#get-counts")).to_contain_text("1 document")
    tab.page.keyboard.press("Escape")
    tab.expect_columns("title", "url", "price", "code", verdict="Stopped")
    assert len(tab.rows) == 4


def test_the_page_is_styled_but_neither_runs_nor_loads_anything(tab, site, origin):
    site.serve("/a.css", body='@import "b.css"; p { background: url(/bg.gif) }', type="text/css")
    site.serve("/b.css", body=".price { color: rgb(1, 2, 3) } /* </style><hr> */", type="text/css")
    site.serve("/logo.gif", body=PIXEL, type="image/gif")
    head = (
        '<link rel=stylesheet href="/a.css"><script src="/s.js"></script>'
        "<script>document.title = 'ran'</script><meta http-equiv=refresh content='600;url=/away'>"
        '<img name=body src="/logo.gif" onload="document.title = `ran`"><iframe src="/in"></iframe>'
    )
    tab.get(serve_shop(site, head=head))
    expect(tab.frame.locator(".price").first).to_have_css("color", "rgb(1, 2, 3)")
    expect(tab.frame.locator("img")).to_have_attribute("src", re.compile("^data:image/gif"))
    expect(tab.hint).to_contain_text("4 records marked")
    tab.click("Oak table")
    expect(tab.hint).to_have_text("That is the column title already.")

    [frame] = tab.page.main_frame.child_frames
    assert frame.evaluate("[origin, document.title, document.querySelector('hr')]") == [
        "null",
        "",
        None,
    ]
    fetched = {"/robots.txt", "/shop1", "/shop2", "/a.css", "/b.css", "/logo.gif"}
    assert set(site.requested_paths) == fetched
    assert all(url.startswith((origin, "data:")) for url in tab.console.asked)
