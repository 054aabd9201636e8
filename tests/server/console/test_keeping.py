"""What the history, links and reloads keep, and what they leave out."""

import json
from pathlib import Path
from urllib.parse import unquote_plus

from playwright.sync_api import expect

STORED = Path(__file__).parents[2] / "stored"
LOG_IN = "SELECT p.title FROM Document p SUCH THAT $url SUBMIT(Username = 'reader', {}) p"
IN_THE_TEXT = [
    "SUBMIT(\"Your password\" 'is' = 'a''31337')",
    "submit(Kennwort=e'31337', x = 1)",
    "SUBMIT ALL(PIN = 31337)",
    "SUBMIT(Password = 'a' || $$31337$$)",
    "SUBMIT(Password '31337')",
    "SUBMIT(Password: '31337')",
    "SUBMIT(Your password = '31337",
    "SUBMT(pw == '31337')",
    "SELECT {'token': '31337'}",
    "SELECT '31337' AS mypass",
    "SELECT 1 -- SUBMIT(Password = '31337')",
    "SELECT 'http://reader:open#31337@host/'",
    "request($u, headers := {'Authorization': 'Bearer 31337'})",
    "request($u, headers := {'X-Site': 'a1B2c3D4e5F6g7H8i9J0k1L2m3'})",
    'request($u, body := \'{"password": "31337"}\')',
    "FROM (VALUES ('31337')) k(w), Document p SUCH THAT $u SUBMIT(Password = k.w) p",
]
IN_A_VALUE = [
    ("SELECT $url", "url", "http://reader:open#sesame@host/"),
    ("SELECT $url", "url", "http://reader:open/sesame?@host/"),
    ("SELECT $url", "url", "user:pw@host"),
    ("SELECT $url", "url", "http://host/?user[password]=x"),
    ("SELECT $url", "url", "http://host/?user%5Bpassword%5D=x"),
    ("SELECT $url", "url", "http://host/?x=1&key=x"),
    ("SELECT $url", "url", "http://host/?next=http%3A%2F%2Fme%3Ax%40host"),
    ("SELECT $mypass", "mypass", "x"),
    ("SELECT $stripe_key", "stripe_key", "x"),
    ("SELECT $k", "k", "0123456789abcdef0123456789abcdef"),
    ("SUBMIT(Salasana = $P)", "p", "x"),
    ("SELECT 'http://host/?token=' || $t", "t", "x"),
    ("request($u, headers := {'X-Site': $t})", "t", "x"),
]
HARMLESS = [
    ("FROM t WHERE key = 'a' AND token = 'b' AND passengers = '2'", {}),
    ("SELECT 'http://host/?sort_key=title&page_token=2', 'mailto:me@host'", {}),
    ("SUBMIT(\"Key words\" = 'a@b', Secretary = 'x', Passengers = 2) -- a note", {}),
    ("SUBMIT($keyword) NEXT(token = '.token') WITHIN 'input[type=password]'", {"keyword": "sea"}),
    ("SELECT pick(d, '//dc:creator/@id'), $url", {"url": "http://host:8080/@me?sort_key=title"}),
    ("request($url, headers := {'Authorization': 'Bearer ' || t.token})", {"url": "http://host"}),
]


def everything_stored(page):
    return page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_secrets_are_found_however_they_are_written(console):
    calls = [(query, {}) for query in IN_THE_TEXT]
    calls += [(query, {name: value}) for query, name, value in IN_A_VALUE] + HARMLESS
    expected = [["query"]] * len(IN_THE_TEXT) + [[f"${name}"] for _, name, _ in IN_A_VALUE]
    found = console.page.evaluate(
        """async calls => {
            const { secretsOf } = await import("./console/sql/secrets.js");
            const fields = ([query, params]) => secretsOf({ query, params }).map(f => f.field);
            return calls.map(call => [...new Set(fields(call))]);
        }""",
        [list(call) for call in calls],
    )
    expected += [[]] * len(HARMLESS)
    assert [
        call for call, *both in zip(calls, found, expected, strict=True) if both[0] != both[1]
    ] == []


def test_a_password_in_the_text_is_shown_and_moved_only_when_asked(console, library):
    page, note = console.page, console.page.get_by_role("note")
    written = LOG_IN.format("Password = 'open-sesame'")
    console.run(written, url=f"{library}/login")
    expect(note).to_contain_text("The whole query: line 1 gives a value for “Password”")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#toast")).to_contain_text("No link was copied")
    assert (page.input_value("#query"), page.locator("#history li").count()) == (written, 0)

    note.get_by_role("button", name="Make it a parameter").click()
    assert page.input_value("#query") == LOG_IN.format("Password = $password")
    expect(note).to_contain_text("$password")
    console.run()
    assert "account" in console.rows()[0][0].lower()
    link = console.copy_link()
    expect(page.locator("#toast")).to_contain_text("Left out, as it may be secret: $password.")

    page.reload()
    assert "sesame" not in everything_stored(page) + link
    page.fill("#query", "SELECT 1")
    page.locator("#history button", has_text="without $password").click()
    assert page.input_value("#query") == LOG_IN.format("Password = $password")
    assert page.input_value('[name="$url"]') == f"{library}/login"
    expect(page.locator('[name="$password"][type=password]')).to_be_focused()


def test_a_value_is_kept_whole_or_not_at_all(console):
    page, url = console.page, "http://127.0.0.1/?key=title"
    console.run("SELECT $url FROM (SELECT 'a' AS key) WHERE key = 'a'", url=url)
    assert "WHERE key = 'a'" in everything_stored(page)
    assert "127.0.0.1" not in everything_stored(page) + console.copy_link().partition("#")[2]
    page.get_by_role("button", name="It is no secret").click()
    assert url in unquote_plus(console.copy_link())
    page.reload()
    assert page.input_value('[name="$url"]') == url

    page.get_by_role("tab", name="Selector").click()
    page.fill("#source", "user,mypass\nme,31337")
    expect(page.get_by_role("note")).to_contain_text("Source: it has the word “mypass”")
    assert "31337" not in console.copy_link()


def test_a_reload_keeps_the_tab_and_all_inputs(open_console, origin):
    page = open_console(f"{origin}/#v=1&tool=sql&query=SELECT+'linked'").page
    page.fill("#query", "SELECT $never_run")
    page.fill('[name="$never_run"]', "7")
    page.get_by_role("tab", name="Selector").click()
    page.fill("#source", "a,b\n1,2")
    page.fill("#selector-text", "r > b")
    page.get_by_label("Format").select_option("csv")
    page.reload()
    expect(page.get_by_role("tabpanel", name="Selector")).to_be_visible()
    boxes = ("#query", '[name="$never_run"]', "#source", "#selector-text", "#selector select")
    assert list(map(page.input_value, boxes)) == [
        "SELECT $never_run",
        "7",
        "a,b\n1,2",
        "r > b",
        "csv",
    ]


def test_history_entries_differ_and_clear_can_be_undone(console):
    page, entries = console.page, console.page.locator("#history button")
    for end in ("i < 2", "i < 3"):
        console.run(f"SELECT i AS a_long_name, i + 1 AS and_another FROM range(9) t(i) WHERE {end}")
    expect(entries.locator("code")).to_contain_text(["WHERE i < 3", "WHERE i < 2"])
    expect(entries.locator("small")).to_contain_text(["3 rows", "2 rows"])

    page.get_by_label("Clear the history").dblclick()
    console.run("SELECT 1")
    expect(entries).to_have_count(1)
    page.get_by_label("Undo Clear").click()
    page.reload()
    expect(entries).to_have_count(3)
    page.get_by_label("Clear the history").click()
    page.reload()
    expect(entries).to_have_count(0)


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
