"""Every target here is a canary file, or a loopback server that the test started."""

import json
import os
import shutil

import pytest
from support.api import client_of, command, serving, sql_lines
from support.site import Reply, Site

from webquery.cli.main import run
from webquery.server.console.listing.routes import router as listing_routes
from webquery.settings.fields import Confinement

TOKEN = "operators-token-4711"
CANARY = "canary-in-the-mine"
FRIEND = "http://friend.example"
TITLE = "SELECT d.title FROM Document d SUCH THAT $url = d"


@pytest.fixture(scope="module")
def allowed():
    site = Site()
    yield site
    site.close()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("operator")
    (folder / "canary.xml").write_text(f"<a>{CANARY}</a>")
    (folder / "canary.xml.csv").write_text(f"a\n{CANARY}\n")
    (folder / "cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\t{CANARY}\n")
    return folder


@pytest.fixture(scope="module")
def guarded(allowed, folder):
    flags = ["--allow-private", allowed.server, "--allow-origin", f"{FRIEND}:80/", "-q"]
    flags += ["--allow-host", "query.example", "--cache", "cache", "--max-age", "1h"]
    flags += ["--header", f"X-Key: {CANARY}", "--cookies", "cookies.txt"]
    environment = {"PATH": os.environ["PATH"], "WEBQUERY_TOKEN": TOKEN, "SECRET": CANARY}
    with (
        command(*flags, cwd=folder, env=environment | {"HOME": str(folder)}) as (origin, _),
        client_of(origin, headers={"Authorization": f"Bearer {TOKEN}"}) as client,
    ):
        yield client


def test_by_default_no_private_address_is_reached(site):
    url = site.serve("/", CANARY)
    with serving(confinement=None, processes=1) as origin, client_of(origin) as client:
        answer = client.get("/select", params={"data": url})
    assert answer.status_code == 403
    assert "--allow-private" in answer.json()["remedy"]
    assert not site.requests


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_private_server_that_is_not_named_is_refused(guarded, allowed, site, host):
    direct = site.serve("/", CANARY).replace("127.0.0.1", host)
    moved = allowed.serve(f"/moved?{site.server}", status=302, headers={"Location": direct})
    for url in (direct, moved):
        assert guarded.get("/select", params={"data": url}).status_code == 403
        assert guarded.get("/forms", params={"url": url}).status_code == 403
        assert sql_lines(guarded, TITLE, {"url": url})[-1]["error"]["status"] == 403
    assert not site.requests


def test_the_console_s_own_calls_are_guarded(guarded, allowed, site):
    url, listing = site.serve("/", CANARY, type="text/css"), "/console/listing"
    archive = {"archive": "0" * 32}
    found = guarded.post(f"{listing}/find", json=archive | {"url": url})
    asked = {"query": TITLE, "params": {"url": url}, "doubts": [], "replays": False}
    read = guarded.post(f"{listing}/rows", json=archive | {"asked": asked})
    for answer in (found, read):
        assert json.loads(answer.text.splitlines()[-1])["error"]["status"] == 403

    own = allowed.serve("/own.css", body="p { color: teal }", type="text/css")
    source = f'<link rel=stylesheet href="{url}"><link rel=stylesheet href="{own}">'
    page = {"url": allowed.url(), "media_type": "text/html", "source": source}
    assert "teal" in guarded.post(f"{listing}/copy", json=page).json()["html"]
    pictures = {"page": allowed.url(), "pictures": [url]}
    assert guarded.post(f"{listing}/pictures", json=pictures).json() == [None]
    assert not site.requests

    paths = [route.path for route in listing_routes.routes] + ["/console/parquet", "/api"]
    with client_of(str(guarded.base_url)) as stranger:
        assert {stranger.post(path).status_code for path in paths} == {401}


@pytest.mark.parametrize("start", ["request($url, json := {'a': 1})", "graphql($url, '{a}')"])
def test_a_request_to_a_private_server_is_refused(guarded, allowed, site, start):
    direct = site.serve("/", CANARY)
    moved = allowed.serve(f"/again?{site.server}", status=307, headers={"Location": direct})
    for url in (direct, moved):
        lines = sql_lines(guarded, f"FROM Record r SUCH THAT base = {start}", {"url": url})
        assert lines[-1]["error"]["status"] == 403
    assert not site.requests


def test_a_crawl_does_not_follow_a_link_to_a_private_server(guarded, allowed, site):
    start = allowed.serve("/outward", f"<a href='{site.serve('/', CANARY)}'>there</a>")
    query = "SELECT d.text FROM Document d SUCH THAT $url => d"
    _, last = sql_lines(guarded, query, {"url": start})
    assert site.url() in json.dumps(last["report"])
    assert not site.requests


def test_the_browser_is_guarded_too(allowed, site, require):
    require(shutil.which("chromium"), "Chromium is not installed")
    script = f"fetch('{site.serve('/', CANARY)}').catch(() => document.title = 'refused')"
    url = allowed.serve("/scripted", f"<img src='{site.url()}'><script>{script}</script>")
    named = Confinement(private_hosts=frozenset([allowed.server]))
    with serving(confinement=named, browser=True, processes=1) as origin, client_of(origin) as api:
        assert sql_lines(api, TITLE, {"url": url})[1:2] == [{"row": ["refused"]}]
    assert not site.requests


@pytest.mark.parametrize(
    "query",
    [
        "FROM read_text('FILE')",
        "FROM read_csv('FILE')",
        "FROM 'FILE.csv'",
        "FROM glob('FILE')",
        "FROM query('FROM read_text(''FILE'')')",
        "SELECT d.text FROM Document d SUCH THAT 'FILE' = d",
        "FROM Record r SUCH THAT base = 'file://FILE'",
        "COPY (SELECT 1) TO 'FILE'",
        "SET enable_external_access = true",
        "SELECT getenv('SECRET')",
    ],
)
def test_sql_reaches_no_file(guarded, folder, query):
    canary = folder / "canary.xml"
    lines = sql_lines(guarded, query.replace("FILE", str(canary)))
    assert lines[-1]["error"]["status"] in (400, 403)
    assert CANARY not in str(lines)
    assert CANARY in canary.read_text()


@pytest.mark.parametrize(
    "query",
    [
        "SELECT current_setting('temp_directory')",
        "FROM duckdb_settings()",
        "FROM pg_catalog.pg_settings",
        "FROM duckdb_extensions()",
        "SHOW temp_directory",
        "SUMMARIZE pg_settings",
        "FROM query_table('pg_settings')",
        "SELECT json_serialize_plan('SELECT current_setting(''temp_directory'')')",
        "DEFINE LINK [x] AS error(('temp_directory').current_setting()); SELECT 1",
    ],
)
def test_sql_shows_no_path(guarded, query):
    lines = sql_lines(guarded, query)
    assert lines[-1]["error"]["status"] == 403
    assert "/" not in lines[-1]["error"]["detail"]


def test_an_address_from_a_column_or_a_page_is_no_file(guarded, allowed, folder):
    file = (folder / "canary.xml").as_uri()
    start = allowed.serve("/to-file", f"<a href='{file}'>x</a>")
    query = """SELECT d.text FROM (VALUES ($file)) t(u), Document d SUCH THAT t.u = d
               UNION ALL SELECT d.text FROM Document d SUCH THAT $start (-> | =>) d
               UNION ALL SELECT doc($file).text"""
    lines = sql_lines(guarded, query, {"file": file, "start": start})
    assert lines[1:-1] == [{"row": [None]}]


@pytest.mark.parametrize(
    "asked",
    [
        {"data": "FILE"},
        {"data": "<!DOCTYPE a [<!ENTITY x SYSTEM 'FILE'>]><a>&x;</a>", "format": "xml"},
        {"query": "doc('FILE')"},
        {"query": "unparsed-text('FILE')"},
        {"query": "doc('SITE')"},
        {"query": "environment-variable('SECRET')[.]"},
        {"query": "available-environment-variables() ! environment-variable(.)"},
    ],
    ids=str,
)
def test_a_selector_reaches_no_file_server_or_variable(guarded, folder, site, asked):
    file, url = (folder / "canary.xml").as_uri(), site.serve("/", body=f"<a>{CANARY}</a>")
    asked = {name: text.replace("FILE", file).replace("SITE", url) for name, text in asked.items()}
    answer = guarded.get("/select", params={"data": "<a/>", **asked})
    assert answer.status_code in (400, 403) or answer.headers["webquery-complete"] == "false"
    assert CANARY not in answer.text
    assert not site.requests


def test_no_credential_of_the_operator_or_the_caller_is_passed_on(guarded, allowed):
    url = allowed.serve("/curious", "<p>hello")
    answer = guarded.get("/select", params={"data": url}, headers={"Cookie": f"own={CANARY}"})
    assert "hello" in answer.text
    heard = "".join(str(seen.headers) for seen in allowed.requests)
    assert CANARY not in heard
    assert TOKEN not in heard


def test_callers_share_no_cookie_and_no_private_page(guarded, allowed):
    def account(seen):
        who = seen.headers["Cookie"] or seen.headers["Authorization"] or "nobody"
        return Reply(f"<title>{who}</title>", headers={"Cache-Control": "max-age=600"})

    url = allowed.route("/account", account)
    login = allowed.serve("/login", status=302, headers={"Set-Cookie": "id=7", "Location": url})
    with_password = url.replace("//", "//a:b@")
    titles = [sql_lines(guarded, TITLE, {"url": u})[1]["row"] for u in (login, with_password, url)]
    assert titles == [["id=7"], ["Basic YTpi"], ["nobody"]]


def test_the_token_is_a_bearer_token_or_a_password(guarded):
    with client_of(guarded.base_url) as stranger:
        assert stranger.get("/healthz").status_code == 200
        assert stranger.get("/openapi.json", auth=("anyone", TOKEN)).json()["security"]
        for wrong in ("", f"Bearer {TOKEN}x", "Basic !", f"Other {TOKEN}", b"Bearer \xff"):
            for target in ("/", "/select?data=1", f"/forms?token={TOKEN}"):
                answer = stranger.get(target, headers={"Authorization": wrong})
                assert answer.status_code == 401
        assert 'Basic realm="webquery"' in answer.headers.get_list("www-authenticate")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--host", "0.0.0.0"], "--token"),
        (["--token", " "], "empty"),
        (["--allow-origin", "friend.example"], "no origin"),
        (["--allow-private", "http://wiki/"], "names no host"),
        (["--max-rows", "many"], "--max-rows"),
    ],
)
def test_an_unsafe_or_wrong_start_is_refused(capsys, flags, words):
    assert run(["serve", "--port", "0", *flags]) == 2
    assert words in capsys.readouterr().err


def test_a_port_in_use_is_told(capsys, site):
    assert run(["serve", "--port", site.server.partition(":")[2]]) == 1
    assert "--port" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "Query.example"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Host": "127.0.0.1.rebound.example"}, 400),
        ({"Host": "localhost:1@rebound.example"}, 400),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:8"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": f"{FRIEND}.evil.example"}, 403),
        ({"Referer": "http://other.example/page"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "none"}, 200),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Origin": FRIEND}, 200),
    ],
    ids=str,
)
def test_host_and_origin(guarded, headers, status):
    assert guarded.get("/select?data=<a/>", headers=headers).status_code == status


def test_a_named_origin_may_send_the_token_and_read_refusals(guarded):
    asking = {"Access-Control-Request-Method": "POST", "Origin": FRIEND}
    asking["Access-Control-Request-Headers"] = "authorization,content-type"
    with client_of(guarded.base_url) as page:
        answers = [page.options("/sql", headers=asking), page.post("/sql", headers=asking)]
    assert [answer.status_code for answer in answers] == [200, 401]
    assert {answer.headers["access-control-allow-origin"] for answer in answers} == {FRIEND}
