"""The mashup's server and the parts' proxies, without a browser."""

import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest
from support.mashups import query, target, write

from webquery.server.framing.locality import leads_inward

OWN = {"Sec-Fetch-Site": "same-origin"}


def get(url, path=None, method="GET", **headers):
    """Ask as a browser does, which sends `*.localhost` to this machine."""
    parts = urlsplit(url)
    path = path or f"{parts.path}?{parts.query}"
    with httpx.Client(trust_env=False, timeout=60) as client:
        return client.request(
            method,
            f"http://127.0.0.1:{parts.port}/",
            headers={"Host": parts.netloc} | headers,
            extensions={"target": path.encode()},
        )


@pytest.fixture
def frame(site, serve_mashup):
    headers = {"X-Frame-Options": "DENY", "Set-Cookie": ["id=7; Path=/; HttpOnly", "theme=dark"]}
    body = "<!DOCTYPE html PUBLIC 'old'><p>Café".encode("cp1252")
    start = site.serve("/a/", body=body, type="text/html; charset=windows-1252", headers=headers)
    url = serve_mashup(target("a", start, "p", "dynamic"), header=("X-Key: k",))
    return json.loads(get(url, "/parts?name=a").text)["frame"]


def test_a_live_page_keeps_its_doctype_and_encoding_but_not_its_secret_cookies(frame):
    answer = get(frame)
    assert answer.text.startswith("<!DOCTYPE html PUBLIC 'old'><script>")
    assert answer.content.endswith(b"<p>Caf\xe9")
    assert "x-frame-options" not in answer.headers
    assert [c.partition(";")[0] for c in answer.headers.get_list("set-cookie")] == ["theme=dark"]


def test_the_proxy_speaks_to_its_site_in_the_sites_own_terms(site, frame):
    get(frame)
    site.serve("/moved", status=302, headers={"Location": site.url("/new?a=1")})
    origin = f"http://{urlsplit(frame).netloc}"
    answer = get(frame, "/moved", "POST", Origin=origin, Referer=frame, Cookie="id=8; b=1", **OWN)
    assert (answer.status_code, answer.headers["location"]) == (302, "/new?a=1")
    sent = site.requests[-1].headers
    assert (sent["Origin"], sent["Referer"], sent["X-Key"]) == (site.url(""), site.url("/a/"), "k")
    assert {"id=7", "b=1"} <= set(sent["Cookie"].split("; "))


def test_the_proxy_leads_to_no_other_server(site, make_site, frame):
    other = make_site()
    site.serve("/away", status=302, headers={"Location": other.url("/")})
    assert get(frame, "/away", **OWN).headers["location"] == other.url("/")
    for path in (f"//{other.server}/", f"/@{other.server}/", f"/\\{other.server}/", other.url("/")):
        assert get(frame, path, **OWN).status_code in (403, 404)
    assert other.requests == []


def test_only_the_part_uses_its_origin(site, frame):
    asked = len(site.requests)
    assert get(frame, "/a/", **{"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert get(frame, "/a/").status_code == 403
    assert get(frame, "/a/?webquery-ticket=wrong", **OWN).status_code == 403
    assert get(frame, "/w.js", **OWN, **{"Service-Worker": "script"}).status_code == 403
    in_a_tab = get(frame, "/b?c", **{"Sec-Fetch-Dest": "document"})
    assert in_a_tab.headers["location"] == site.url("/b?c")
    assert len(site.requests) == asked


def test_what_a_site_sandboxes_stays_so(site, frame, serve_mashup):
    upload = site.serve(
        "/upload", "<p>a", headers={"Content-Security-Policy": "sandbox; img-src *"}
    )
    answer = get(frame, "/upload", **OWN, **{"Sec-Fetch-Dest": "iframe"})
    assert "sandbox" in answer.headers.get_list("content-security-policy")
    url = serve_mashup(target("b", upload, "p", "dynamic"))
    assert "sandboxed by its site" in json.loads(get(url, "/parts?name=b").text)["error"]


@pytest.mark.parametrize(
    ("source", "address", "inward"),
    [
        ("https://a.example/", "http://127.0.0.1:8000/", True),
        ("https://a.example/", "http://[::1]/", True),
        ("https://a.example/", "http://app.localhost./", True),
        ("https://a.example/", "https://b.example/", False),
        ("http://wiki/", "http://10.0.0.5/", False),
    ],
)
def test_which_addresses_lead_inward(source, address, inward):
    assert leads_inward(source, address) == inward


def test_the_page_refuses_strangers_and_a_link_to_it_runs_nothing(serve_mashup):
    url = serve_mashup(query("a", "SELECT $keyword"))
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert get(url, "/", Host="rebound.example").status_code == 400
    assert get(url, "/parts?name=a", **foreign).status_code == 403
    assert 'data-state="loading"' in get(url, "/?q=tea").text
    assert 'data-state="waiting"' in get(url, "/?q=tea", **foreign).text
    assert "<b>" not in get(url, "/?q=%22%3E%3Cb%3E").text
    assert get(url, "/edit/").status_code == 404


def test_a_change_to_the_file_shows_at_the_next_reload(serve_mashup, tmp_path):
    url = serve_mashup(query("a", "SELECT 'old'"))
    assert "<td>old</td>" in get(url, "/part?name=a").text
    write(tmp_path, query("a", "SELECT 'new'"))
    assert "<td>new</td>" in get(url, "/snapshot").text
    write(tmp_path, "<target/>")
    assert "line 2: the target has no &lt;StartPage&gt;" in get(url, "/").text


def test_the_command_serves_its_keyword_until_interrupted(tmp_path):
    file = write(tmp_path, query("a", "SELECT upper($keyword)"))
    command = [sys.executable, "-m", "webquery", "mashup", file, "green tea", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            url = process.stdout.readline().split()[4]
            assert url.endswith("/?q=green+tea")
            assert "GREEN TEA" in get(url, "/part?name=a").text
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_without_scripts_a_part_still_tells_its_gaps_and_notes(serve_mashup, site):
    start = site.serve("/", "<p>One<p>Two")
    html = get(serve_mashup(target("a", start, "p", "text", "h1", "text")), "/part?name=a").text
    assert '<p class="gap">no-records: nothing on' in html
    assert '<p class="note">p matches 2 elements' in html
