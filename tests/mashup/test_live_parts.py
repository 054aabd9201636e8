"""Hide and display in Chromium, and what a part's scripts can and cannot do."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support import api
from support.mashups import frame_of, inside, part, target
from support.site import Reply

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


@pytest.fixture
def page(chromium_page):
    return chromium_page


def test_the_whole_page_runs_but_only_its_area_shows_and_loads(page, site, serve_mashup):
    site.serve("/app/shown.svg", body=SVG, type="image/svg+xml")
    site.serve("/app/word.js", body="export default 'module'", type="text/javascript")
    site.route("/app/data", lambda seen: Reply(f"{seen.body.decode()} {seen.headers['Cookie']}"))
    html = f"""<!doctype html><meta http-equiv=Content-Security-Policy content="default-src 'none'">
    <style>#ad {{ display: block !important; background: url(hidden.png) }}</style>
    <div id=ad>Buy <img src=hidden.gif><video src=hidden.webm poster=hidden.jpg autoplay></video>
    <iframe src=hidden.html></iframe><input type=hidden id=outside value=kept></div>
    <main>Loose text <div id=w><img src=shown.svg><button>Go</button><output></output>
    <a href=next>Next</a> <a href=next id=taken>Taken</a></div></main>
    <script type=module>
      import word from "{site.url("/app/word.js")}";
      document.body.insertAdjacentHTML("beforeend", "<p id=late>Late <img src=hidden.svg></p>");
      taken.onclick = (event) => (event.preventDefault(), (taken.textContent = "Handled"));
      document.querySelector("button").onclick = async () => {{
        const before = document.cookie;
        document.cookie = "mine=2";
        const post = async (...request) => (await fetch(...request)).text();
        const sending = (body) => ({{ method: "POST", body }});
        const whole = new Request("{site.url("/app/data")}", sending("absolute"));
        const answers = [before, await post("data", sending("relative")), await post(whole)];
        document.querySelector("output").value = [word, outside.value, ...answers].join("|");
      }};
    </script>"""
    headers = {"Set-Cookie": "site=1", "Content-Security-Policy": "frame-ancestors 'none'"}
    start = site.serve("/app/", html, headers=headers)
    page.goto(serve_mashup(target("a", start, "#w", "dynamic")))
    frame = inside(page, "a")
    frame.locator("#late").wait_for(state="attached")
    frame.get_by_text("Go").click()
    expect(frame.locator("output")).to_contain_text("absolute")
    *first, relative, absolute = frame.locator("output").text_content().split("|")
    assert first == ["module", "kept", "site=1"]
    assert set(relative.replace(";", "").split()) == {"relative", "site=1", "mine=2"}
    assert absolute == relative.replace("relative", "absolute")
    shown = frame.locator("body").inner_text()
    assert "Next" in shown and not any(word in shown for word in ("Buy", "Loose", "Late"))
    expect(frame.locator("#w img")).to_have_js_property("naturalWidth", 9)
    assert [path for path in site.requested_paths if "hidden" in path] == []

    frame.get_by_text("Taken").click()
    expect(frame.locator("#taken")).to_have_text("Handled")
    with page.context.expect_page() as opened:
        frame.get_by_text("Next").click()
    expect(opened.value).to_have_url(site.url("/app/next"))
    assert len(page.context.pages) == 2


def test_areas_are_found_in_the_page_as_scripts_leave_it(page, site, serve_mashup):
    start = site.serve(
        "/",
        """<!doctype html><nav>Menu</nav><div id=app></div><script>
        const draw = (n) => app.innerHTML =
          `<h2>Head</h2><p id=n onclick=draw(${n + 1})>Count ${n}`;
        setTimeout(draw, 300, 1)</script>""",
    )
    page.goto(
        serve_mashup(
            target("xpath", start, "//p[matches(., '^Count')]", "dynamic"),
            target("similar", start, "BODY:0:null/DIV:0:app/P:1:n/", "dynamic"),
            target("lost", start, "#gone", "dynamic"),
        )
    )
    inside(page, "xpath").get_by_text("Count 1").click()
    expect(inside(page, "xpath").get_by_text("Count 2")).to_be_visible()
    expect(inside(page, "xpath").get_by_text("Head")).to_be_hidden()
    expect(part(page, "similar").locator("footer")).to_contain_text("similar")
    expect(inside(page, "similar").get_by_text("Count 1")).to_be_visible()
    expect(part(page, "lost").locator(".cause")).to_contain_text("#gone")
    assert inside(page, "lost").locator("body").inner_text() == ""


def test_a_search_that_only_scripts_answer_is_repeated_in_the_frame(page, site, serve_mashup):
    start = site.serve(
        "/",
        """<!doctype html><input type=search id=q><button id=go>Search</button><p id=out></p>
        <script>out.onclick = () => out.append("!");
        go.onclick = () => { out.textContent = `Found ${q.value}` }
        </script>""",
    )
    page.goto(serve_mashup(target("a", start, "#out", "dynamic", input="InputBox")) + "?q=tea")
    inside(page, "a").get_by_text("Found tea").click()
    expect(inside(page, "a").locator("#out")).to_have_text("Found tea!")


def test_a_form_in_a_part_answers_in_the_part_and_a_file_runs_too(
    page, site, serve_mashup, tmp_path
):
    form = "<h1>Head</h1><form method=post action=/n><button name=n value={0}>At {0}</button>"
    site.route("/n", lambda seen: Reply(form.format(int(seen.body[2:]) + 1)))
    (tmp_path / "word.txt").write_text("From a file")
    (tmp_path / "a.html").write_text(
        "<p id=p></p><script type=module>p.append(await (await fetch('word.txt')).text())</script>"
    )
    page.goto(
        serve_mashup(
            target("form", site.serve("/", form.format(1)), "form", "dynamic"),
            target("file", "a.html", "p", "dynamic"),
        )
    )
    inside(page, "form").get_by_text("At 1").click()
    expect(inside(page, "form").get_by_text("At 2")).to_be_visible()
    expect(inside(page, "form").get_by_text("Head")).to_be_hidden()
    expect(inside(page, "file").get_by_text("From a file")).to_be_visible()


TRIES = """async ([api, mashup, other]) => {
  const outcome = (attempt) => Promise.resolve().then(attempt).then(String, () => "refused");
  const sibling = parent.frames[parent.frames[0] === window ? 1 : 0];
  const read = async (url) => (await fetch(url)).text();
  const outcomes = [
    await outcome(() => parent.document.title),
    await outcome(() => sibling.document.body.innerHTML),
    await outcome(() => (sibling.location = "about:blank")),
    await outcome(() => (top.location = "about:blank")),
  ];
  document.cookie = "planted=1; Domain=localhost";
  for (const url of [api, mashup, other]) {
    outcomes.push(await outcome(() => read(url)));
    await outcome(() => fetch(url, { mode: "no-cors", referrerPolicy: "no-referrer" }));
    const frame = Object.assign(document.createElement("iframe"), { src: url });
    document.querySelector("p").append(frame);
    await new Promise((done) => (frame.onload = done));
  }
  return outcomes;
}"""


def test_a_part_reaches_neither_our_api_nor_the_page_nor_another_part(
    page, make_site, serve_mashup
):
    nosy, neighbour, canary = make_site(), make_site(), make_site()
    url = serve_mashup(
        target("nosy", nosy.serve("/", "<p>Nosy"), "p", "dynamic"),
        target("neighbour", neighbour.serve("/", "<p>Private"), "p", "dynamic"),
        target("asks", canary.serve("/", "<a href=/>a</a>"), "a", "text", input="LinkList"),
    )
    page.goto(url)
    for name in ("nosy", "neighbour"):
        expect(inside(page, name).locator("p")).to_be_visible()
    other = frame_of(page, "neighbour")
    with api.serving() as origin:
        addresses = [
            f"{origin}/select?query=a&data={quote(canary.url('/'))}",
            f"{url}parts?name=asks&q=a",
            other.evaluate("location.origin") + "/private",
        ]
        assert frame_of(page, "nosy").evaluate(TRIES, addresses) == ["refused"] * 7
        assert canary.requests == []
        assert "/private" not in neighbour.requested_paths
        assert (page.url, other.evaluate("document.cookie")) == (url, "")

        # The same addresses do work for those whom they are meant for.
        page.evaluate("url => fetch(url).then((answer) => answer.text())", addresses[1])
        other.evaluate("url => fetch(url)", addresses[2])
        assert "/" in canary.requested_paths and "/private" in neighbour.requested_paths
        assert page.goto(addresses[0]).ok
