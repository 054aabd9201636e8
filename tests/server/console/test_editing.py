import json
from pathlib import Path
from urllib.parse import unquote_plus

import pytest
from playwright.sync_api import expect
from support.api import serving

STORED = Path(__file__).parents[2] / "stored"
LOG_IN = "SELECT p.title FROM Document p SUCH THAT $url SUBMIT(Username = 'reader', {}) p"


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


def test_history_outlasts_the_page_but_not_its_password(console, library):
    page = console.page
    console.run(LOG_IN.format("Password = 'open-sesame'"), url=f"{library}/login")
    assert "account" in console.rows()[0][0].lower()
    assert "sesame" not in json.dumps(page.context.storage_state()) + console.copy_link()

    page.reload()
    page.locator("#history button").click()
    assert page.input_value("#query") == LOG_IN.format("Password = $password")
    assert page.input_value('[name="$url"]') == f"{library}/login"
    expect(page.locator('[name="$password"][type=password]')).to_be_focused()

    page.get_by_label("Clear the history").click()
    page.reload()
    assert page.locator("#history button").count() == 0


def test_passwords_are_found_however_they_are_written(console):
    def kept(query, **params):
        return console.page.evaluate(
            "async call => (await import('./console/sql/secrets.js')).withoutSecrets(call)",
            {"query": query, "params": params},
        )

    for query, params in [
        ("SUBMIT(\"Your password\" 'is' = 'a''31337')", {}),
        ("submit(Kennwort=e'31337', x = 1)", {}),
        ("SUBMIT(PIN = 31337)", {}),
        ("SUBMIT(Password = 'a' || $$31337$$)", {}),
        ("SUBMIT(Password '31337')", {}),
        ("SUBMIT(Password: '31337')", {}),
        ("SUBMIT(Your password = '31337", {}),
        ("SUBMT(pw == '31337')", {}),
        ("SUBMIT(Salasana = $P)", {"p": "31337"}),
        ("SELECT $api_key, {'token': '31337'}", {"api_key": "31337"}),
        ("SELECT 1 -- SUBMIT(Password = '31337')", {}),
        ("SELECT 'http://me:31337@a.example/', $u", {"u": "http://a.example/?x=1&key=31337"}),
        ("FROM (VALUES ('31337')) k(w), Document p SUCH THAT $u SUBMIT(Password = k.w) p", {}),
    ]:
        assert "31337" not in json.dumps(kept(query, **params)), query

    harmless = "SUBMIT(\"Key words\" = 'a@b', Secretary = 'x', Passengers = 2) -- a note\n$url"
    params = {"url": "http://a.example/?page=2"}
    assert kept(harmless, **params) == {"query": harmless, "params": params}


def test_a_link_fills_in_and_runs_nothing(console, open_console, site):
    query = "SELECT d.title, '&#+%😀' FROM Document d SUCH THAT $url = d"
    url = site.serve("/", html="<title>Shared</title>")
    console.page.fill("#query", query)
    console.page.fill('[name="$url"]', url)
    link = console.copy_link()
    assert query in unquote_plus(link.partition("#")[2])

    other = open_console(link)
    other.page.wait_for_load_state("networkidle")
    assert other.page.input_value("#query") == query
    assert not [address for address in other.asked if address.endswith("/sql")]
    assert (other.run(), other.rows()) == ("Complete", [["Shared", "&#+%😀"]])


def test_a_link_gets_no_password_that_was_typed_before(console, origin):
    console.page.fill("#query", "SELECT $password")
    console.page.fill('[name="$password"]', "open-sesame")
    console.page.goto(f"{origin}/#v=1&tool=sql&query=SELECT+upper($password)")
    expect(console.page.locator("#query")).to_have_value("SELECT upper($password)")
    assert console.page.input_value('[name="$password"]') == ""


def test_what_the_first_version_stored_still_opens(open_console, origin):
    sample = json.loads((STORED / "console-1.json").read_text())
    state = {"origins": [{"origin": origin, "localStorage": sample["localStorage"]}]}
    page = open_console(f"{origin}/{sample['link']}", storage_state=state).page
    assert page.input_value('[name="$url"]') == "https://books.example/"
    assert page.get_attribute("html", "data-theme") == "dark"
    page.locator("#history button").click()
    assert (page.input_value("#query"), page.input_value('[name="$n"]')) == ("SELECT $n", "7")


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
        console.page.get_by_role("tab", name=name).click()
        assert console.page.evaluate("document.documentElement.scrollWidth") == 340, name


def test_the_token_is_given_once_as_a_password(open_console):
    token = "a-token-of-the-operator"
    with serving(token=token, processes=1) as origin:
        console = open_console(origin, http_credentials={"username": "me", "password": token})
        assert (console.run("SELECT 42"), console.rows()) == ("Complete", [["42"]])
