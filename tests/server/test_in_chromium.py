"""What a real browser does with the API. Every page here is on loopback, and links nowhere else."""

import shutil
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from webquery.demo.stops.server import serve
from webquery.demo.web import DemoWeb


@pytest.fixture(scope="module")
def browser(require):
    require(shutil.which("chromium"), "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def test_the_climbing_page_draws_on_eight_sources_through_select(browser):
    with DemoWeb() as web, serve(web) as addresses, browser.new_page() as page:
        asked = []
        page.on("request", lambda request: asked.append(urlsplit(request.url)))
        page.goto(addresses["A page on /select"])
        expect(page.locator("#status")).to_contain_text("Eight sources", timeout=60_000)
        sources = [parse_qs(url.query)["data"][0] for url in asked if url.path == "/select"]
        endings = sorted(source.rpartition(".")[2] for source in sources)
        assert endings == ["atom", "csv", "csv", "html", "html", "json", "json", "xml"]
        counts = [panel.locator("li").count() for panel in page.locator(".panel").all()]
        assert counts == [10, 3, 3, 4, 2, 5, 4]
        first = page.locator("#profiles").inner_text()
        page.locator("#ranking button").nth(1).click()
        expect(page.locator("#profiles")).not_to_have_text(
            first, use_inner_text=True, timeout=60_000
        )


def test_fetched_markup_does_not_run_in_our_origin(api, site, browser):
    xhtml = '<b xmlns="http://www.w3.org/1999/xhtml"><script>window.ran = true</script></b>'
    url = site.serve("/", body=xhtml, type="application/xml")
    with browser.new_page() as page:
        page.goto(url)
        assert page.evaluate("window.ran")
        answer = page.goto(f"{api.base_url}/select?{urlencode({'data': url, 'format': 'xml'})}")
        assert xhtml in answer.text()
        assert page.evaluate("[window.ran, window.origin]") == [None, "null"]


def test_another_sites_page_cannot_make_the_server_fetch(api, site, make_site, browser):
    target = make_site()
    call = f"{api.base_url}/select?data={target.serve('/', '<p>x')}"
    with browser.new_page() as page:
        page.goto(site.serve("/", f'<img src="{call}" referrerpolicy="no-referrer">'))
        page.evaluate("call => fetch(call, {method: 'POST', mode: 'no-cors'})", call)
    assert not target.requests
