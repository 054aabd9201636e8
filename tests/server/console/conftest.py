import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from support.api import serving
from support.site import Reply

from webquery.browser.chromium import _FLAGS
from webquery.demo.web import DemoWeb

PATIENCE = 60_000


@pytest.fixture(scope="package")
def origin():
    with serving(processes=2) as origin:
        yield origin


@pytest.fixture(scope="package")
def library():
    with DemoWeb() as demo:
        yield demo.origins["library"]


@pytest.fixture(scope="module")
def browser(require):
    """It resolves no name, so it reaches 127.0.0.1 alone."""
    require(shutil.which("chromium"), "Chromium is not installed")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*_FLAGS, "--no-proxy-server"]
        )


class Console:
    """One open console, and every address that it has asked for."""

    def __init__(self, page, address):
        self.page = page
        self.asked = []
        self.faults = []
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: self.asked.append(request.url))
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note_violation)
        page.goto(address)

    def _note_violation(self, message):
        if self.page.url.endswith("/select"):
            return  # Chromium's own XML viewer styles the answer, which the API's policy forbids.
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.faults.append(message.text)

    def start(self, query=None, **parameters):
        if query is not None:
            self.page.fill("#query", query)
        for name, value in parameters.items():
            self.page.fill(f'[name="${name}"]', value)
        self.page.keyboard.press("Control+Enter")

    def run(self, query=None, **parameters):
        """Give the verdict."""
        self.start(query, **parameters)
        self.page.wait_for_selector(".verdict:not(.running)", state="attached")
        return self.page.text_content("#verdict")

    def template(self, title):
        self.page.locator(".template", has_text=title).click()

    def rows(self, prefix=""):
        """The rows that are drawn, as their cells' texts."""
        return self.page.locator(f"#{prefix}rows .lines > *").evaluate_all(
            "rows => rows.map(row => [...row.children].slice(1).map(cell => cell.textContent))"
        )

    def download(self, format):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=f"Download as {format}").click()
        return started.value.suggested_filename, started.value.path().read_bytes()

    def copy_link(self):
        self.page.get_by_role("button", name="Copy link").click()
        expect(self.page.locator("#toast")).to_contain_text("Link copied")
        return self.page.evaluate("navigator.clipboard.readText()")


@pytest.fixture
def open_console(browser, origin):
    """A script error or a breach of the Content-Security-Policy fails any test."""
    consoles = []

    def open_(address=origin, *, tab="SQL", **options):
        permissions = ["clipboard-read", "clipboard-write"]
        context = browser.new_context(permissions=permissions, **options)
        consoles.append(Console(context.new_page(), address))
        if tab and "#" not in address and options.get("java_script_enabled", True):
            consoles[-1].page.get_by_role("tab", name=tab).click()
            consoles[-1].page.focus('[name="$url"]')
        return consoles[-1]

    yield open_
    for console in consoles:
        console.page.context.close()
    assert [fault for console in consoles for fault in console.faults] == []


@pytest.fixture
def console(open_console):
    return open_console()


@pytest.fixture
def slow_site(site):
    """Its first page links to one that answers only when the test is over."""
    over = threading.Event()
    site.serve("/", html='<title>First</title><a href="/slow">slow</a>')
    site.route("/slow", lambda seen: over.wait(60) and Reply("<title>Slow</title>"))
    yield site
    over.set()
