"""The picker in Chromium. Every page is on loopback, and the browser resolves no other name."""

import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from support.mashups import query, target
from support.site import Reply

from webquery.demo.web import DemoWeb
from webquery.mashup.app import running
from webquery.mashup.parts.navigate import load_target
from webquery.mashup.wacdl.file import read_description
from webquery.settings.fields import Settings

RESOLVER = "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
CLOCK = """<title>Counter</title><h1>Counter</h1><div id="app"></div><script>
app.innerHTML = '<button class="counter" onclick="this.textContent += 1">Count </button>'
</script>"""


@pytest.fixture(scope="module")
def browser(require):
    require(shutil.which("chromium"), "Chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = [RESOLVER, "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture(scope="module")
def library():
    with DemoWeb() as web:
        yield web.origins["library"]


class Editor:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.frame = page.frame_locator("#view > iframe")
        page.goto(f"{address}edit/")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def field(self, name):
        return self.page.get_by_label(name, exact=True)

    def enter(self, name, text):
        self.field(name).fill(text)
        self.field(name).press("Enter")

    def wait_for(self, selector):
        """The frame takes picks once its cursor has changed."""
        expect(self.frame.locator(selector).first).to_have_css("cursor", "crosshair")
        return self.frame.locator(selector)

    def save(self):
        self.press("Save")
        expect(self.page.locator("#saved")).to_contain_text("Saved in")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "made.xml"


@pytest.fixture
def edit(browser, path):
    with ExitStack() as stack:

        def start():
            address = stack.enter_context(running(path, Settings(), edit=True))
            page = stack.enter_context(browser.new_page(viewport={"width": 1280, "height": 860}))
            page.on("pageerror", faults.append)
            return Editor(page, address)

        faults = []
        yield start
        assert not faults


def test_a_mashup_is_made_wholly_by_clicking_and_then_runs(edit, path, library, site):
    site.serve("/", CLOCK)
    editor = edit()
    page = editor.page
    editor.field("Title of the mashup").fill("Books")
    editor.enter("URL", f"{library}/")
    editor.wait_for("input[name=q]").click()
    expect(editor.field("Input area")).to_have_value('input[name="q"]')
    editor.enter("Keyword", "verne")
    titles = editor.wait_for(".book h2 a")
    titles.nth(0).click()
    titles.nth(2).click()
    expect(page.get_by_label("List of 4")).to_be_checked()
    expect(editor.field("Type")).to_have_value("link")

    editor.press("As a query")
    expect(editor.field("The query")).to_be_visible()
    editor.press("Add as a part")
    editor.press("Add a page")
    editor.enter("URL", site.url("/"))
    editor.press("This page needs no keyword")
    editor.wait_for(".counter").click()
    expect(editor.field("Type")).to_have_value("dynamic")

    editor.press("Preview")
    expect(editor.frame.locator("[data-state=ready]")).to_have_count(3)
    assert not path.exists()
    editor.save()
    books, query, counter = read_description(path).targets
    assert (books.input_type, books.contents[0].type) == ("InputBox", "link list")
    assert books.contents[0].area.signature and not books.browser
    assert "SUBMIT($keyword)" in query.query
    assert counter.contents[0].area.path == "button.counter"

    with running(path, Settings()) as address:
        page.goto(f"{address}?q=melville")
        books, query, counter = (
            page.frame_locator(f".part >> nth={n} >> iframe") for n in range(3)
        )
        expect(books.get_by_role("link", name="Moby-Dick")).to_be_visible()
        expect(query.locator("body")).to_contain_text("/books/moby-dick")
        counter.locator(".counter").click()
        expect(counter.locator(".counter")).to_have_text("Count 1")
        expect(counter.locator("h1")).to_be_hidden()


def test_an_existing_file_is_edited_by_keyboard_and_keeps_the_rest(edit, path, site):
    site.serve("/", "<h1>Tides</h1><ul><li>Low<li>High</ul>")
    path.write_text(
        f"<wacdl><!-- mine --><target name='tides' width='5'><StartPage>{site.url('/')}</StartPage>"
        "<ContentArea>BODY:0:null/H1:0:null/</ContentArea><ContentType>text</ContentType>"
        "</target></wacdl>"
    )
    editor = edit()
    page = editor.page
    editor.wait_for("h1")
    expect(page.locator(".samples")).to_have_text("Tides")
    page.get_by_role("button", name="Pick by keyboard").press("Enter")
    expect(page.locator("#spoken")).to_have_text("h1: Tides")
    for key in ["ArrowDown", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".samples").nth(1)).to_have_text("Low")
    for key in ["ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_label("List of 2")).to_be_checked()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Pick by keyboard")).to_be_focused()

    outside = path.read_text().replace("<wacdl>", "<wacdl title='Theirs'>")
    path.write_text(outside)
    page.keyboard.press("Control+s")
    expect(page.get_by_role("alert")).to_contain_text("changed outside this editor")
    assert path.read_text() == outside
    editor.press("Replace it")
    expect(page.locator("#saved")).to_contain_text("Saved in")
    [target] = read_description(path).targets
    assert (target.comments, target.width) == ((" mine ",), 5)
    assert [(each.area.path, each.type) for each in target.contents] == [
        ("BODY:0:null/H1:0:null/", "text"),
        ("body > ul > li", "text list"),
    ]


def test_the_picked_page_stays_out_of_the_editor_and_cannot_save(edit, path, site):
    editor = edit()
    site.serve(
        "/",
        f"""<p id="x">&lt;img src=x onerror=top.ran=1&gt;</p><p id="tried"></p><script>
        const save = "{editor.address}edit/description";
        for (const type of ["secret", "save"]) parent.postMessage({{type, secret: "mine"}}, "*");
        const body = JSON.stringify({{description: {{title: "Theirs"}}}});
        const headers = {{"content-type": "application/json"}};
        Promise.allSettled([
            fetch(save, {{method: "PUT", headers, body}}),
            fetch(save),
            (async () => parent.document.title)(),
        ]).then((all) => tried.textContent = all.map((each) => each.status));
        </script>""",
    )
    editor.enter("URL", site.url("/"))
    expect(editor.wait_for("#tried")).to_have_text("rejected,rejected,rejected")
    editor.press("This page needs no keyword")
    editor.frame.locator("#x").click()
    expect(editor.page.locator(".samples")).to_have_text("<img src=x onerror=top.ran=1>")
    assert not path.exists()


def test_no_change_is_lost_and_no_site_holds_up_the_editor(edit, path, site):
    release = threading.Event()
    hanging = site.route("/hang", lambda seen: release.wait(90) and Reply("<p>Late"))
    first, second = (site.serve(f"/{name}", f"<p>{name}</p><h1>Head</h1>") for name in "ab")
    parts = [target("slow", hanging, "p", "text"), target("page", first, "p", "text")]
    path.write_text(
        f"<wacdl>{''.join(parts)}{query('x', 'SELECT 1')}{query('y', 'SELECT 2')}</wacdl>"
    )
    editor = edit()
    page, status = editor.page, editor.page.locator("#saved")

    def saved():
        expect(status).to_contain_text("Saved in")
        return {each.name: each for each in read_description(path).targets}

    expect(page.locator("#hint")).to_contain_text("Opening")
    page.get_by_label("Remove x").dblclick()
    expect(page.get_by_role("alert")).to_contain_text("X was removed")
    editor.save()
    assert list(saved()) == ["slow", "page", "y"]
    for name in ("y", "slow"):
        editor.press(f"Remove {name}")
    for name in ("slow", "y", "x"):
        expect(page.get_by_role("alert")).to_contain_text(f"{name} was removed", ignore_case=True)
        editor.press("Undo")

    editor.press("page")
    editor.wait_for("h1").click()
    expect(page.locator(".samples")).to_have_count(2)
    page.keyboard.press("Control+s")
    assert (list(saved()), len(saved()["page"].contents)) == (["slow", "page", "x", "y"], 2)
    editor.field("URL").fill(second)
    expect(status).to_contain_text("Not yet saved")
    editor.save()
    assert saved()["page"].start_page == second

    editor.press("Preview")
    editor.frame.locator(".placed").wait_for()
    for key in ("ArrowDown", "Shift+ArrowLeft"):
        editor.frame.get_by_label("Move y").press(key)
    expect(status).to_contain_text("Not yet saved")
    page.keyboard.press("Control+s")
    assert (saved()["y"].left, saved()["y"].top, saved()["y"].width) == (6, 380, 5)
    release.set()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the mashup").click()
    placed = opened.value.locator("[data-name=y]")
    expect(placed).to_have_css("--area", "20 / 7 / span 18 / span 5")


def test_faults_are_told_with_their_remedy(edit, path, site):
    site.serve("/", "<p>Plain</p>")
    editor = edit()
    alert = editor.page.get_by_role("alert")
    editor.enter("URL", site.url("/absent"))
    expect(alert).to_contain_text("404")
    editor.enter("URL", site.url("/"))
    editor.wait_for("p").click()
    expect(alert).to_contain_text("not a text box")
    editor.press("Save")
    expect(alert).to_contain_text("is empty. Pick what it shows")
    assert not path.exists()


@pytest.mark.parametrize(
    ("html", "clicked", "input_type"),
    [
        (
            "<form action=/c><select name=n><option>Peru<option>Chad</select>",
            "select",
            "OptionList",
        ),
        ("<ul><li><a href='/c?n=Peru'>Peru</a><li><a href='/c?n=Chad'>Chad</a>", "a", "LinkList"),
    ],
)
def test_a_drop_down_or_a_link_takes_the_keyword(edit, path, site, html, clicked, input_type):
    for name in ("Peru", "Chad"):
        site.serve(f"/c?n={name}", f"<h1>About {name}</h1>")
    editor = edit()
    editor.enter("URL", site.serve("/", html))
    editor.wait_for(clicked).first.click()
    editor.enter("Keyword", "Chad")
    editor.wait_for("h1").click()
    expect(editor.page.locator(".samples")).to_have_text("About Chad")
    editor.save()
    [target] = read_description(path).targets
    assert target.input_type == input_type
    assert load_target(target, "Peru", Settings()).page.text == "About Peru"
