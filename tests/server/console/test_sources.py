"""The selector tab and the form tab."""

import json

from playwright.sync_api import expect
from support.capped import Register, make_records
from support.capped_site import RegisterSite


def select(page, source, selector=""):
    page.get_by_role("tab", name="Selector").click()
    page.fill("#source", source)
    page.fill("#selector-text", selector)
    with page.expect_response("**/console/outline"):
        page.keyboard.press("Enter")


def read_forms(page, url):
    page.get_by_role("tab", name="Form").click()
    page.fill("#form-url", url)
    page.keyboard.press("Enter")


def test_matches_are_marked_in_the_tree_and_open_in_sql(console, library):
    page = console.page
    select(page, f"{library}/catalogue", "li[class='book'] .price")
    expect(page.locator("#matches-about")).to_have_text("10 matches · CSS")
    page.locator("#matches").get_by_text("£6.50").click()
    marked = page.get_by_role("treeitem", selected=True).last
    expect(marked).to_have_text('<p class="price">£6.50')
    expect(marked).to_be_in_viewport()

    page.get_by_role("button", name="Open in SQL").click()
    assert console.run() == "Complete"
    assert console.rows()[:2] == [["£14.50"], ["£18.00"]]


def test_picking_an_element_writes_its_selector(console):
    page = console.page
    select(page, '{"crags": [{"name": "<b>Arco</b>", "grade": 6}, {"name": "Orpierre"}]}')
    expect(page.locator("#tree-about")).to_contain_text("JSON")
    page.get_by_role("treeitem").filter(has_text="Arco").click()
    expect(page.locator("#matches [role=option]")).to_have_text(["1<b>Arco</b>", "2Orpierre"])
    assert page.input_value("#selector-text").endswith("> name")

    for key in ("Home", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.get_by_role("treeitem")).to_have_count(1)


def test_a_click_takes_a_column_or_an_attribute_and_matches_download_whole(console):
    page, texts = console.page, console.page.locator("#matches .text")
    long = "word " * 100 + "end"
    rows = [("odd", "/a", long, 1), ("even", "/b", "=b", 2), ("odd", "/c", "c", 3)]
    row = "<tr class={}><td><a href=https://site.example{}>{}</a><td>{}"
    select(page, f"<table>{''.join(row.format(*each) for each in rows)}</table>")
    page.get_by_role("treeitem").filter(has_text="<td>3").click()
    expect(texts).to_have_text(["1", "2", "3"])

    page.locator("#tree [data-attribute=href]").last.click()
    expect(texts).to_have_text([f"https://site.example/{name}" for name in "abc"])
    expect(page.get_by_role("treeitem", selected=True)).to_have_count(3)
    page.get_by_role("button", name="text", exact=True).press("Enter")
    expect(page.locator("#matches .markup").last).to_have_text('href="https://site.example/c"')
    expect(page.get_by_role("button", name="text", exact=True)).to_be_focused()

    with page.expect_download() as started:
        page.locator("#selector").get_by_label("Download as JSON").click()
    assert started.value.suggested_filename == "matches.json"
    saved = json.loads(started.value.path().read_bytes())
    assert (len(saved), saved[0]) == (3, {"text": long, "href": "https://site.example/a"})


def test_open_in_sql_keeps_the_format_and_a_wait_can_be_stopped(console, slow_site):
    page = console.page
    url = slow_site.serve("/list", html="name,size\nsea,1\nsky,2\n")
    for selector, rows in [("r > name", [["sea"], ["sky"]]), ("count(csv/r)", [["2"]])]:
        page.get_by_role("tab", name="Selector").click()
        page.get_by_label("Format").select_option("csv")
        select(page, url, selector)
        expect(page.locator("#matches .text")).to_have_count(len(rows))
        page.get_by_role("button", name="Open in SQL").click()
        assert (console.run().startswith("Complete"), console.rows()) == (True, rows)

    for tab, box in [("Selector", "#source"), ("Form", "#form-url")]:
        page.get_by_role("tab", name=tab).click()
        page.fill(box, slow_site.url("/slow"))
        page.keyboard.press("Enter")
        with page.expect_event("requestfailed"):
            page.get_by_role("button", name="Stop").click()
        expect(page.get_by_role("button", name="Stop")).to_have_count(0)


def test_a_wrong_selector_is_marked_and_still_gets_the_tree(console):
    page = console.page
    select(page, "a,b\n1,2\n", "r:frist-child")
    expect(page.locator("#selector mark")).to_have_text(":frist-child")
    expect(page.get_by_role("treeitem").first).to_contain_text("<csv")

    select(page, "a,b\n1,2\n", "nothing")
    expect(page.locator("#selector-gaps")).to_contain_text("no-records")
    select(page, "a,b\n1,2\n", "sum(//r/*)")
    expect(page.locator("#matches-about")).to_have_text("1 match · XPath")


def test_the_written_step_asks_the_form(console, library):
    page = console.page
    read_forms(page, f"{library}/search")
    page.get_by_label("Author: operator").select_option("exact name")
    page.get_by_label("Author", exact=True).fill("Patrick O'Brian")
    page.get_by_label("Price: from").fill("5")
    page.get_by_label("Price: to").fill("20.50")
    page.get_by_label("Hardback").check()
    expect(page.locator(".written")).to_have_text(
        "SUBMIT(Author 'exact name' = 'Patrick O''Brian', "
        "Price BETWEEN 5 AND '20.50', Binding IN ('Hardback'))"
    )
    page.get_by_label("Author", exact=True).fill("Jules Verne")
    page.get_by_label("Hardback").uncheck()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#form .verdict")).to_have_text("Complete and verified")
    expect(page.get_by_role("columnheader", name="price")).to_be_visible()
    expect(page.get_by_role("gridcell", name="Around the World in Eighty Days")).to_be_visible()

    written = page.text_content(".written")
    with page.expect_response("**/console/forms"):
        page.press("#form-url", "Control+Enter")
    expect(page.locator(".written")).to_have_text(written)
    page.reload()
    expect(page.locator(".written")).to_have_text(written)


def test_the_second_of_two_like_forms_is_sent_as_it_is_shown(console, site):
    form = """<form action=/{}><p><input name=q> in <select name=column>
        <option value="">All fields<option value=t>Title<option value=a>Author</select>
        <p><label>Town <input name=town value=Leith></label>
        <p><label>Sort by <select name=sort><option>Name<option selected>Date</select></label>
        <p>Binding <label><input type=checkbox name=b value=h checked> Hard</label>
           <label><input type=checkbox name=b value=p> Paper</label>
        <p><label>Cost from <select name=min><option>0<option>5</select></label>
           <label>to <select name=max><option>10<option>99</select></label>
        <p><label>Branch <input name=branch disabled></label>
        <p><button>Search</button></form>"""
    site.serve("/films", html="<p>No results</p>")
    page = console.page
    read_forms(page, site.serve("/", html=form.format("books") + form.format("films")))
    second = page.get_by_role("form", name="Form 2")
    expect(second.get_by_label("Town", exact=True)).to_have_value("Leith")
    expect(second.get_by_label("Sort by", exact=True)).to_have_value("Date")
    second.locator("input:not([type])").first.fill("sea")
    second.get_by_label("Town", exact=True).clear()
    second.get_by_label("Hard").uncheck()
    second.get_by_label("Cost: to").select_option("99")
    expect(second.get_by_label("Branch", exact=True)).to_be_disabled()
    second.get_by_role("button", name="Open in SQL").click()
    console.run()
    assert site.requested_paths[-1] == "/films?q=sea&column=&town=&sort=Date&min=0&max=99"


def test_a_capped_search_offers_to_get_all(console, site):
    page = console.page
    read_forms(page, RegisterSite(site, Register(make_records(50), cap=30, page_size=30)).url)
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#form-1-counts")).to_contain_text("30 rows")
    page.get_by_role("button", name="Get all with SUBMIT ALL").click()
    expect(page.locator("#form .verdict")).to_have_text("Complete and verified")
    expect(page.locator("#form-1-counts")).to_contain_text("50 rows")
    expect(page.locator(".written")).to_have_text("SUBMIT ALL()")


def test_awkward_conditions_reach_their_controls(console, site):
    form = """<form action=/go method=post>
        <p><label><input type=checkbox name=f checked> In stock</label><hr>
        <p><label>Salasana <input type=password name=a></label>
        <p><label>Order <input name=b></label>
        <p><label>Say "hi" &lt;i>there <input name=c></label>
        <p><label>Twice <input name=d></label><p><label>Twice <input name=e></label>
        <p><select name=column><option value="">- column -<option>name<option>price</select>
           <select name=op><option value=is>=<option value=has>contains</select><input name=value>
        <p><button>Go</button></form>"""
    site.serve("/go", html="<title>Done</title>")
    page = console.page
    read_forms(page, site.serve("/", html=form))
    page.get_by_label("Order", exact=True).fill("1")
    page.get_by_label('Say "hi" <i>there', exact=True).fill("2")
    page.get_by_label("Twice", exact=True).last.fill("3")
    page.get_by_label("In stock", exact=True).uncheck()
    page.get_by_label("column: column").select_option("price")
    page.get_by_label("column: operator").select_option("contains")
    page.get_by_label("column", exact=True).fill("4")
    page.get_by_role("button", name="Open in SQL").click()
    assert console.run(password="hidden") == "Complete"
    assert site.requests[-1].body == b"a=hidden&b=1&c=2&d=&e=3&column=price&op=has&value=4"


def test_a_source_that_cannot_be_had_is_explained(console, site):
    read_forms(console.page, site.url("/absent"))
    expect(console.page.get_by_role("alert")).to_contain_text("404")
    select(console.page, site.url("/absent"))
    expect(console.page.get_by_role("alert")).to_contain_text("404")
