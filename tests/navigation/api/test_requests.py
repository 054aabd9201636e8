"""`request()` and `graphql()`: what is sent, to whom and how often, and what is never shown."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.paged_apis import SHAPES, as_json, given_to, serve_api
from support.site import Reply

import webquery
from webquery.cli.repl.history import without_passwords
from webquery.errors import RefusedError
from webquery.fetch.messages import Request
from webquery.navigation.api.parameters import RequestParameters, with_parameters
from webquery.report.secrets import Secrets
from webquery.settings.fields import Confinement, Settings
from webquery.sql.execution import Execution

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

SECRET, TOKEN = "s3cret/of+ann", "tok-4f9a/77"
SIGNED = """SELECT r.n FROM
  Record t SUCH THAT base = request($api || '/token', json := {'user': 'ann', 'secret': $s}),
  Document p SUCH THAT request($api || '/search', json := {'q': 'sea'},
                               headers := {'Authorization': 'Bearer ' || t.token}) [next]* p,
  Record r SUCH THAT base = p"""


def sent(site, web, start, **parameters):
    url = site.route("/a", lambda seen: as_json({"n": 1}))
    query = f"SELECT r.n FROM Record r SUCH THAT base = {start}"
    assert list(web.sql(query, {"url": url, **parameters})) == [(1,)]
    return site.requests[-1]


def posts(site):
    return [seen for seen in site.requests if seen.method == "POST"]


@pytest.fixture
def signed_api(site):
    def search(seen):
        if seen.headers["Authorization"] != f"Bearer {TOKEN}":
            return as_json({"error": "who?"}, 401)
        skipped = given_to(seen).get("cursor", 0)
        more = skipped + 1 if skipped < 2 else None
        return as_json({"items": [{"n": skipped}], "next_cursor": more, "signed": TOKEN})

    site.route("/search", search)
    site.route("/token", lambda seen: as_json({"token": TOKEN, "for": given_to(seen)["secret"]}))
    return {"api": site.url(""), "s": SECRET}


@pytest.mark.parametrize(
    ("arguments", "method", "target", "body", "media_type"),
    [
        ("", "GET", "/a", b"", None),
        (
            ", params := {'q': 'a b', 't': [1, 2], 'x': NULL}",
            "GET",
            "/a?q=a%20b&t=1&t=2",
            b"",
            None,
        ),
        (
            ", json := {'a': [{'b': 1}, {'c': 'é'}]}",
            "POST",
            "/a",
            '{"a":[{"b":1},{"c":"é"}]}',
            "json",
        ),
        (""", json := '{"a": 0.10}'""", "POST", "/a", b'{"a":0.1}', "json"),
        (", json := $value", "POST", "/a", b'{"sort":[{"a":1},"b"]}', "json"),
        (", form := MAP {'a': 'b&c'}", "POST", "/a", b"a=b%26c", "urlencoded"),
        (", body := '<é/>'", "POST", "/a", "<é/>", "xml"),
        (", body := '\\x00\\xFF'::BLOB", "POST", "/a", b"\x00\xff", "plain"),
        (", method => 'post'", "POST", "/a", b"", "urlencoded"),
    ],
)
def test_what_is_sent(site, web, arguments, method, target, body, media_type):
    seen = sent(site, web, f"request($url{arguments})", value={"sort": [{"a": 1}, "b"]})
    body = body.encode() if isinstance(body, str) else body
    assert (seen.method, seen.target, seen.body) == (method, target, body)
    assert (media_type or "none") in seen.headers.get("Content-Type", "none")


def test_graphql_posts_its_query_and_variables(site, web):
    seen = sent(site, web, "(graphql($url, '{ mutation }', variables := {'n': 2}))")
    assert json.loads(seen.body) == {"query": "{ mutation }", "variables": {"n": 2}}


@pytest.mark.parametrize(
    ("start", "place"),
    [
        ("request($url, jsn := {})", "jsn"),
        ("request($url, 'POST')", "'POST'"),
        ("request($url, json := {}, json := [])", "json"),
        ("request($url, json := {}, form := {'a': 1})", "{'a': 1}"),
        ("request($url, method := 'DELETE')", "'DELETE'"),
        ("request($url, method := 'PU' || 'T')", "'PU' || 'T'"),
        ("request($url, method := 'GET', json := {})", "'GET'"),
        ("request($url, headers := [1])", "[1]"),
        ("request($url, headers := {'a': chr(10) || 'b' || chr(10) || 'c'})", "{'a'"),
        ("request($url, json := 'words')", "'words'"),
        ("request($url, repeatable := 'often')", "'often'"),
        ("request('books.json')", "'books.json'"),
        ("request()", "request()"),
        ("graphql($url)", "graphql($url)"),
        ("graphql($url, 'query A { a } mutation B { b }')", "'query A"),
        ("$url NEXT(page += 0)", "0"),
        ("$url NEXT(a = '[[')", "[')"),
        ("$url NEXT()", ")"),
    ],
)
def test_a_wrong_argument_is_an_error_at_its_place(site, web, start, place):
    query = f"SELECT d.url FROM Document d SUCH THAT {start} = d"
    with pytest.raises(webquery.QueryError) as caught:
        list(web.sql(query, {"url": site.url("/a")}))
    assert query[caught.value.span.start :].startswith(place)
    assert caught.value.remedy and not site.requests


def test_the_new_words_stay_free_as_names(site, web):
    result = web.sql(
        """WITH graphql(request, go) AS (SELECT $url, 1)
           SELECT next.title, go FROM graphql, Document next SUCH THAT request (= | ->) next,
             Document go SUCH THAT request ((=)) go""",
        {"url": site.serve("/", html="<title>Home</title>")},
    )
    assert list(result) == [("Home", 1)]


def test_a_token_from_one_request_signs_the_next(site, web, signed_api):
    result = web.sql(SIGNED, signed_api)
    assert (list(result), result.report.gaps, len(posts(site))) == ([(0,), (1,), (2,)], (), 4)


def test_body_and_headers_tell_requests_apart_in_the_run_the_cache_and_archives(site, tmp_path):
    def echo(seen):
        return as_json({"said": f"{given_to(seen)['q']} {seen.headers['X-Shop']}"})

    query = """SELECT r.said FROM (VALUES ('a', 1), ('a', 2), ('b', 1), ('a', 1)) t(q, shop),
      Record r SUCH THAT base = request($url, json := {'q': q}, headers := {'X-Shop': shop},
                                        repeatable := true) ORDER BY 1"""
    cached, archive = {"cache": tmp_path / "cache", "max_age": 60}, tmp_path / "a.warc"
    for chosen in (cached, {**cached, "record": archive}, {"replay": archive}):
        with webquery.connect(**chosen) as web:
            rows = list(web.sql(query, {"url": site.route("/a", echo)}))
        assert (rows, len(posts(site))) == ([("a 1",), ("a 1",), ("a 2",), ("b 1",)], 3)


@pytest.mark.parametrize(("repeatable", "tries"), [("false", 1), ("true", 2)])
def test_only_a_repeatable_post_is_retried(site, repeatable, tries):
    query = (
        f"FROM Record r SUCH THAT base = request($url, json := {{}}, repeatable := {repeatable})"
    )
    with webquery.connect(retries=1) as web, pytest.raises(webquery.SourceError, match="503"):
        list(web.sql(query, {"url": site.serve("/a", status=503)}))
    assert len(posts(site)) == tries


def test_another_post_is_never_cached(site, tmp_path):
    for _ in range(2):
        with webquery.connect(cache=tmp_path, max_age=60) as web:
            sent(site, web, "request($url, json := {})")
    assert len(posts(site)) == 2


def test_a_refused_request_for_one_row_is_a_gap(site, web):
    url = site.route("/a", lambda seen: as_json({"n": 1}, given_to(seen)["status"]))
    result = web.sql(
        "SELECT r.n FROM unnest([200, 400, 401, 404]) t(s),"
        " Record r SUCH THAT base = request($url, json := {'status': s})",
        {"url": url},
    )
    assert list(result) == [(1,)]
    assert {gap.code for gap in result.report.gaps} == {"http-400", "http-401", "http-404"}


def test_headers_stay_with_their_own_server(make_site, web):
    own, other = make_site(), make_site()
    other.route("/3", lambda seen: as_json({"items": [{"n": 3}]}))
    own.route("/1", lambda seen: as_json({"items": [{"n": 1}], "next": "/2"}))
    own.route("/2", lambda seen: as_json({"items": [{"n": 2}], "next": other.url("/3")}))
    own.route("/moved", lambda seen: Reply("", 302, {"Location": other.url("/3")}))
    result = web.sql(
        "SELECT r.n FROM unnest(['/1', '/moved']) t(path), Document p SUCH THAT"
        " request($own || path, headers := {'X-Shop': 'north'}) [next]* p,"
        " Record r SUCH THAT base = p",
        {"own": own.url("")},
    )
    assert sorted(result) == [(1,), (2,), (3,), (3,)]
    assert [s.headers["X-Shop"] for s in own.requests if s.target != "/robots.txt"] == ["north"] * 3
    assert {seen.headers["X-Shop"] for seen in other.requests} == {None}


def test_an_archive_holds_no_secret_and_replays(site, signed_api, tmp_path):
    archive = tmp_path / "a.warc"
    query = SIGNED.replace("SELECT r.n", 'SELECT r.n, t."for"')
    for chosen in ({"record": archive}, {"replay": archive}):
        with webquery.connect(**chosen) as web:
            assert list(web.sql(query, signed_api)) == [(n, SECRET) for n in range(3)]
    assert len(posts(site)) == 4
    assert b"s3cret" not in archive.read_bytes() and b"4f9a/77" not in archive.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        "headers := {'X-Shop-Auth': 'Key hush-hush-hush-hush'}",
        "json := {'login': {'password': 'hush-hush'}}",
        """json := '{"api_key": "hush-hush"}'""",
        "form := {client_secret: 'hush-hush'}",
        "body := 'user=ann&password=hush-hush'",
        "params := {'access_token': 'hush-hush'}",
    ],
)
def test_secrets_stay_out_of_reports_errors_plans_and_history(site, web, arguments):
    def echo(seen):
        return as_json([seen.target, seen.body.decode(), seen.headers["X-Shop-Auth"]], 400)

    query = f"SELECT d.url FROM Document d SUCH THAT request($url, {arguments}) = d"
    parameters = {"url": site.route("/a", echo)}
    result = web.sql(query, parameters)
    with pytest.raises(webquery.SourceError) as refused:
        list(result)
    with pytest.raises(webquery.QueryError) as malformed:
        web.sql(query + " (", parameters)
    shown = [refused.value, malformed.value, malformed.value.text, result.report]
    shown += [list(web.sql(f"EXPLAIN {query}", parameters)), without_passwords(query, Secrets())]
    assert [each for each in map(str, shown) if "hush" in each] == []


@pytest.mark.parametrize("start", ["request($url, json := {})", "graphql($url, '{ a }')"])
def test_the_guard_covers_requests(site, start):
    query, served = f"FROM Record r SUCH THAT base = {start}", Settings(confinement=Confinement())
    with pytest.raises(RefusedError):
        list(Execution(query, {"url": site.url("/a")}, {}, served).batches())
    assert not site.requests


def test_worker_processes_read_the_pages(site):
    query = "SELECT r.n FROM Document p SUCH THAT request($api, json := {}) [next]* p,"
    with webquery.connect(workers=1) as web:
        url = serve_api(site, SHAPES["notion"][0], 95)
        rows = list(web.sql(f"{query} Record r SUCH THAT base = p", {"api": url}))
    assert rows == [(n,) for n in range(1, 96)]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    name=st.from_regex(r"[$a-z_\[\]]{1,8}", fullmatch=True),
    value=st.text(min_size=1),
    body=st.sampled_from([None, b"Q=%E9", b'{"Q": 1}', b'{"params": "Q=1"}']),
)
def test_a_parameter_that_is_set_reads_back_and_leaves_the_others(name, value, body):
    form = (("Content-Type", "application/x-www-form-urlencoded"),)
    request = Request("https://a.example/?Z=%E9+1", "POST" if body else "GET", body, form)
    before = RequestParameters(request)
    slot = before.slots(name)[0]
    after = RequestParameters(changed := with_parameters(request, {slot: value}))
    assert after.value_at(slot) == value
    assert [each for each in after.given if each.name in ("Q", "Z")] == [
        each for each in before.given if each.name in ("Q", "Z")
    ]
    assert "?Z=%E9+1" in changed.url
