"""The API's page, and the help that every tab has."""

from playwright.sync_api import expect


def test_help_is_within_reach_and_a_call_can_be_tried(open_console, origin):
    console = open_console(tab=None)
    page = console.page
    page.get_by_role("button", name="Syntax", exact=True).press("Enter")
    expect(page.get_by_text("every page of a listing")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_text("every page of a listing")).to_be_hidden()
    for link in page.locator(".help a, #syntax a").all():
        assert page.request.get(link.evaluate("link => link.href")).ok

    page.goto(page.get_by_role("link", name="API").evaluate("link => link.href"))
    sql = page.locator("#post-sql")
    sql.get_by_label("query").fill('SELECT $n AS "it\'s"')
    sql.get_by_label("params").fill('{"n": 9007199254740993}')
    expect(sql.get_by_label("The same call with curl")).to_contain_text("it'\\''s")
    sql.get_by_role("button", name="Send").click()
    expect(sql.get_by_label("The response's body")).to_contain_text('{"row": [9007199254740993]}')

    select = page.locator("#get-select")
    select.locator("summary").first.click()
    select.get_by_role("button", name="Send").click()
    expect(select.get_by_label("The response's body")).to_contain_text("Arco")
    select.locator("[name=query]").fill("a[")
    select.get_by_role("button", name="Send").click()
    expect(select.get_by_role("status")).to_contain_text("400")
    assert all(url.startswith(origin) for url in console.asked)
