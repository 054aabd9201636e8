import csv
import io
import json
import re
from decimal import Decimal

from playwright.sync_api import expect
from support.held_site import QUICK, held_up

from webquery.cli.main import run

CRAWL = "SELECT d.title FROM Document d SUCH THAT $url ->* d"
AWKWARD = r"""SELECT * FROM (VALUES
    (170141183460469231731687303715884105727, 0.10000000000000000000000001, '=1+1',
     [9007199254740993], {'a': '], "x\'}, true),
    (-9007199254740993, NULL, '-5', [], NULL, false),
    (0, 2.5, e' @a;"b"\n😀', NULL, {'a': ''}, NULL),
    (1, 1, '', NULL, NULL, NULL)
) t(big, "exact, too", "+text", list, struct, flag)"""


def test_rows_come_as_found_and_stop_keeps_those_of_all_pages_that_arrived(console, site):
    page = console.page
    with held_up(site) as wait_for_quick_pages:
        console.start(CRAWL, url=site.url())
        expect(page.locator("#counts")).to_contain_text("1 row · 1 document")
        assert (page.text_content("#verdict"), console.rows()) == ("Running", [["Home"]])

        wait_for_quick_pages()
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#verdict")).to_have_text("Stopped")
    expect(page.locator("#basis")).to_contain_text(f"waiting for {site.url('/slow')}")
    name, saved = console.download("JSON")
    assert (name, len(json.loads(saved))) == ("incomplete-answer.json", QUICK + 1)

    console.start("SELECT sum(hash(i)) FROM range(1e13::BIGINT) t(i)")
    expect(page.locator("#counts")).to_contain_text(re.compile(r"0 rows.* [1-9]\d*\.\d s"))
    page.keyboard.press("Escape")
    expect(page.locator("#verdict")).to_have_text("Stopped")


def test_a_new_run_replaces_a_running_one_and_escape_stops(console, slow_site):
    console.start(CRAWL, url=slow_site.url())
    expect(console.page.locator("#counts")).to_contain_text("1 row")
    assert (console.run("SELECT 42"), console.rows()) == ("Complete", [["42"]])

    console.start(CRAWL)
    console.page.keyboard.press("Escape")
    expect(console.page.locator("#verdict")).to_have_text("Stopped")


def test_an_answer_without_its_last_line_is_never_complete(console):
    cut = '{"columns": ["n"]}\n{"row": [1]}\n{"row": [2'
    console.page.route("**/sql", lambda route: route.fulfill(body=cut))
    assert (console.run("SELECT 1"), console.rows()) == ("Failed", [["1"]])
    expect(console.page.get_by_role("alert")).to_contain_text("cut off")


def test_only_the_rows_in_view_are_drawn(console):
    page = console.page
    assert console.run("SELECT i, 'row ' || i AS name FROM range(100000) t(i)") == "Complete"
    assert "100,000 rows" in page.text_content("#counts")
    assert len(console.rows()) < 50

    page.get_by_role("grid").press("End")
    expect(page.get_by_text("row 99999")).to_be_in_viewport()
    assert len(console.rows()) < 50
    assert console.download("CSV")[1].count(b"\r\n") == 100_001


def test_a_list_taller_than_a_browser_allows_reaches_its_end(console):
    assert console.run("SELECT i FROM range(400000) t(i)") == "Complete"
    console.page.get_by_role("grid").evaluate("grid => grid.scrollTo(0, 1e9)")
    expect(console.page.get_by_role("gridcell", name="399999")).to_be_in_viewport(ratio=0.9)


def test_downloads_equal_the_command_line(console, capsys):
    def printed(format):
        run(["sql", AWKWARD, "--format", format, "-q"])
        return capsys.readouterr().out

    def fields(text):
        return list(csv.reader(io.StringIO(text, newline="")))

    console.run(AWKWARD)
    assert console.rows()[0][:2] == [str(2**127 - 1), "0.10000000000000000000000001"]

    name, saved = console.download("CSV")
    table = fields(saved.decode("utf-8-sig"))
    assert (name, table) == ("answer.csv", fields(printed("csv")))
    assert [row[2] for row in table] == ["'+text", "'=1+1", "-5", '\' @a;"b"\n😀', ""]

    objects = json.loads(console.download("JSON")[1], parse_float=Decimal)
    assert objects == json.loads(printed("json"), parse_float=Decimal)
    assert objects[0]["list"] == [2**53 + 1]


def test_text_from_pages_stays_text_and_only_web_addresses_are_links(console, site, origin):
    markup = "<img src=/x onerror=alert(1)>"
    links = '<a href="javascript:alert(1)">a</a><a href="data:text/html,x">b</a><a href=/c>c</a>'
    url = site.serve("/", html=f"<title>{markup}</title>{links}")
    console.run(
        f'SELECT d.title AS "{markup}", a.href '
        "FROM Document d SUCH THAT $url = d, Anchor a SUCH THAT base = d",
        url=url,
    )
    page = console.page
    assert [row[0] for row in console.rows()] == [markup] * 3
    expect(page.locator("#rows a")).to_have_text([site.url("/c")])
    expect(page.locator("#rows a")).to_have_attribute("rel", "noopener noreferrer")

    page.get_by_role("grid").press("Enter")
    expect(page.locator("dialog dd")).to_have_text([markup, "javascript:alert(1)"])
    assert page.locator("main img, dialog img, dialog a").count() == 0
    assert all(address.startswith(origin) for address in console.asked)


def test_the_report_has_gaps_and_bars(console, library):
    verdict = console.run(
        "SELECT r.price FROM Document p SUCH THAT $url [next]* p, Record r SUCH THAT base = p "
        "MATCHES '.book' COLUMNS (price DECIMAL '.price') EXPECT '.total'",
        url=f"{library}/archive",
    )
    assert verdict == "Incomplete: 1 gap"
    console.page.get_by_role("tab", name="Report").click()
    expect(console.page.locator("#report .facts li").first).to_contain_text("short-of-total")
    bar = console.page.locator(".bar", has_text="r.price")
    expect(bar).to_contain_text("95%19 of 20")
    assert bar.locator("progress").get_attribute("value") == "0.95"


def test_the_graph_marks_broken_links(console, library):
    page = console.page
    console.template("Link graph")
    console.run(url=library)
    broken = page.locator("a.page.broken")
    expect(broken).to_have_count(3)
    assert {"/floor-plan.pdf", "/events/gala.html"} < set(broken.all_text_contents())
    assert page.locator("a.page.missing-fragment").all_text_contents() == ["/visit.html"]
    assert page.locator(".link.broken").count() == 4

    broken.filter(has_text="floor-plan").focus()
    expect(page.locator(".graph footer p")).to_contain_text(f"{library}/events/past.html")
    page.get_by_label("All links").check()
    assert page.locator(".link.other").count() > 100

    for width in (390, 768, 860, 1366):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.locator(".canvas").bounding_box()["height"] >= 180, width
        assert page.locator(".graph footer").bounding_box()["height"] < 180, width


def test_a_large_graph_keeps_its_faults_and_says_what_it_leaves_out(console):
    console.run(
        "SELECT $url || i // 10 AS base, $url || i AS href, if(i = 4999, 'broken', 'ok') "
        "FROM range(1, 5000) t(i)",
        url="https://site.example/",
    )
    console.page.get_by_role("tab", name="Graph").click()
    expect(console.page.locator("a.page.broken")).to_have_text(["/4999"])
    expect(console.page.locator(".graph footer")).to_contain_text("Only 600 are drawn")


def test_a_stopped_query_reports_what_it_met_so_far(console, slow_site):
    start = slow_site.serve("/start", html='<a href="/dead">dead</a><a href="/">on</a>')
    console.start(CRAWL, url=start)
    expect(console.page.locator("#counts")).to_contain_text("2 documents · 4 requests")
    counts = console.page.locator("#counts")
    expect(counts).to_contain_text("2 rows")
    # From here on only a progress line moves the clock. Two more must not repeat the dead link.
    for _ in range(2):
        expect(counts).not_to_have_text(counts.text_content())
    console.page.keyboard.press("Escape")
    expect(console.page.locator("#report")).to_contain_text("stopped before this page arrived")
    expect(console.page.locator("#report")).to_contain_text("Broken links (1)")


def test_the_word_that_an_error_points_at_is_underlined(console):
    record = "SELECT r.*\nFROM Record r SUCH THAT base = $url\n"
    for query, wrong, meant in [
        ("SELECT d.title FORM Document d SUCH THAT $url = d", "FORM", "FROM"),
        ("SELECT d.title FROM Documnet d SUCH THAT $url = d", "Documnet", "Document"),
        (f"{record}MATCHES 'a:frist-child'", ":frist-child", "first-child"),
    ]:
        console.start(query, url=console.page.url)
        expect(console.page.locator("#sql mark")).to_have_text(wrong)
        expect(console.page.get_by_role("alert")).to_contain_text(meant)
