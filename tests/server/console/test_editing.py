import httpx
import pytest
from playwright.sync_api import expect
from support.api import serving


def test_a_fault_is_marked_after_characters_of_two_units(console, library):
    query = "SELECT '😀😀' AS faces,\n  d.titel FROM Document d SUCH THAT $url = d"
    page = console.page
    assert console.run(query, url=library) == "Failed"
    assert "".join(page.locator("#sql mark").all_text_contents()) == "d.titel"
    assert page.locator("#sql .keyword").all_text_contents() == "SELECT AS FROM SUCH THAT".split()
    expect(page.get_by_role("alert")).to_contain_text("did you mean title?")

    page.keyboard.type("x")
    assert "  xd.titel" in page.input_value("#query")
    assert page.locator("#sql mark").count() == 0


def test_a_result_outlasts_a_typo_but_not_as_the_new_query_s(console):
    page = console.page
    note = page.locator("#sql").get_by_text("Result of an earlier query")
    console.run("SELECT $n AS n", n="1")
    page.fill('[name="$n"]', "2")
    expect(note).to_be_visible()
    expect(page.locator("#verdict")).to_be_hidden()
    page.fill('[name="$n"]', "1")
    expect(note).to_be_hidden()

    console.start("SELECT $n AS n, nothing")
    expect(page.locator("#sql mark")).to_have_text("nothing")
    expect(note).to_be_visible()
    assert console.rows() == [["1"]]


def test_each_template_answers(console, library):
    cases = [
        ("Site map", "/", None, 37, "Harbour Library"),
        ("Broken links", "/", None, 5, "missing-fragment"),
        ("Table to CSV", "/data/stock.csv", None, 24, "0000000101"),
        ("Search a form", "/", "sea", 3, "The Sea-Wolf"),
        ("Find a word", "/", "Moby-Dick", 4, f"{library}/books/moby-dick"),
        ("Find a word", "/", "') OR true --", 0, None),
    ]
    for title, path, keyword, count, cell in cases:
        console.template(title)
        parameters = {"url": library + path} | ({"keyword": keyword} if keyword else {})
        assert console.page.locator("#parameters input").count() == len(parameters)
        assert console.run(**parameters).startswith("Complete"), title
        assert console.page.text_content("#counts").startswith(f"{count} rows"), title
        assert cell is None or any(cell in row for row in console.rows()), title


def test_undo_brings_back_what_a_template_replaced(console):
    console.page.fill("#query", "SELECT 'my draft'")
    console.template("Broken links")
    console.page.press("#query", "ControlOrMeta+z")
    assert console.page.input_value("#query") == "SELECT 'my draft'"


def test_the_keyboard_reaches_everything(console, library):
    page, press = console.page, console.page.keyboard.press
    page.keyboard.type(library)
    press("Enter")
    expect(page.locator("#verdict")).to_have_text("Complete")
    for _ in ("Copy link", "Run", "Rows", "Filter", "CSV", "JSON", "Parquet", "the grid"):
        press("Tab")
    for key in ("ArrowDown", "Enter"):
        press(key)
    expect(page.get_by_role("dialog")).to_contain_text("Row 2")
    press("Escape")
    expect(page.get_by_role("grid")).to_be_focused()

    page.get_by_role("tab", name="SQL").press("ArrowLeft")
    press("ArrowLeft")
    expect(page.get_by_role("tabpanel", name="Form")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_it_is_switched(open_console, scheme):
    page = open_console(color_scheme=scheme).page

    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").partition(",")[0]) < 128

    assert is_dark() == (scheme == "dark")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    assert is_dark() != (scheme == "dark")


def test_a_narrow_screen_needs_no_sideways_scrolling(open_console, library):
    console = open_console(viewport={"width": 340, "height": 700})
    console.template("Broken links")
    console.run(url=library)
    for name in ("Rows", "Report", "Graph", "Selector", "Form"):
        console.page.get_by_role("tab", name=name, exact=True).click()
        assert console.page.evaluate("document.documentElement.scrollWidth") == 340, name


def test_the_token_is_given_once_and_a_stranger_is_told_where(open_console):
    token = "a-token-of-the-operator"
    with serving(token=token, processes=1) as origin:
        console = open_console(origin, http_credentials={"username": "me", "password": token})
        assert (console.run("SELECT 42"), console.rows()) == ("Complete", [["42"]])

        assert httpx.get(origin, auth=(token, ""), trust_env=False).status_code == 200
        stranger = console.page.context.browser.new_page(
            http_credentials={"username": "me", "password": "a guess"}
        )
        assert stranger.goto(origin).status == 401
        expect(stranger.locator("body")).to_contain_text("paste the token into either box")
        stranger.close()
