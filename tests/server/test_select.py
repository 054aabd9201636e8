import json
from urllib.parse import quote
from xml.etree import ElementTree

import pytest

RESULTS = "event,rank\nRock Master 2014,1\nWorld Cup,2\n"
FEED = '<feed xmlns="urn:a" xmlns:g="urn:geo"><title>Café</title><g:lat>45</g:lat></feed>'


def texts(answer):
    assert answer.status_code == 200, answer.text
    assert answer.headers["content-type"].startswith("application/xml")
    response = ElementTree.fromstring(answer.content)
    assert response.tag == "response"
    return ["".join(item.itertext()) for item in response]


@pytest.mark.parametrize(
    ("body", "query"),
    [
        ("<!doctype html><p class=a>one<p>no<p class=a>two", "p.a"),
        ("<?xml version='1.0'?><r><a>one</a><a>two</a></r>", "a"),
        ('{"a": ["one", "two"]}', "a"),
        ("a,n\none,1\ntwo,2\n", "r > a"),
    ],
    ids=["html", "xml", "json", "csv"],
)
def test_each_format_is_detected_at_an_address_and_inline(api, site, body, query):
    for data in (site.serve("/source", body=body), body):
        assert texts(api.get("/select", params={"data": data, "query": query})) == ["one", "two"]


def test_the_papers_request(api, site):
    asked = {
        "data": site.serve("/results.csv", body=RESULTS),
        "format": "csv",
        "header": "present",
        "query": """r:xpath('[event/starts-with(., "Rock Master")]') > rank""",
        "rt": "no",
        "encode": "yes",
        "rfc7159": "yes",
    }
    assert texts(api.get("/processor.xq", params=asked)) == ["1"]


def test_only_the_processor_has_uniques_defaults(api):
    asked = {"data": RESULTS, "query": "r"}
    assert len(texts(api.get("/select", params=asked))) == 2
    assert len(texts(api.get("/processor.xq", params=asked | {"format": "CSV"}))) == 3
    as_json = api.get("/processor.xq", params=asked)
    assert as_json.status_code == 400
    assert "JSON" in as_json.json()["detail"]


def test_rt_wrap_separator_and_quote(api):
    asked = {"data": "'a|b'|c", "format": "csv", "separator": "|", "quote": "'"}
    assert 'separator="|"' in api.get("/processor.xq", params=asked).text
    bare = api.get("/processor.xq", params=asked | {"rt": "no", "wrap": "no"})
    assert bare.text == "<csv><r><v>a|b</v><v>c</v></r></csv>\n"


def test_a_prefix_is_declared_by_a_parameter(api):
    answer = api.get("/select", params={"data": FEED, "query": "//x:lat", "ns-x": "urn:geo"})
    assert texts(answer) == ["45"]
    assert answer.headers["webquery-language"] == "xpath"


@pytest.mark.parametrize(
    ("asked", "accept", "body"),
    [
        ({"output": "json"}, "*/*", '[\n  "Café"\n]\n'),
        ({}, "application/json, text/plain, */*", '[\n  "Café"\n]\n'),
        ({}, "application/json;q=0.5, text/plain", "Café\n"),
        ({"output": "text"}, "application/json", "Café\n"),
    ],
)
def test_json_and_text_on_request(api, asked, accept, body):
    asked = {"data": FEED, "query": "title", **asked}
    assert api.get("/select", params=asked, headers={"Accept": accept}).text == body


def test_every_way_to_post_gives_the_same_answer(api):
    fields = {"data": FEED, "query": "title"}
    saved = FEED.encode("utf-16")
    answers = [
        api.post("/select", data=fields),
        api.post("/select", json=fields | {"wrap": True}),
        api.post("/select", data={"query": "title"}, files={"data": ("feed.xml", saved)}),
        api.post("/select?query=title", content=saved, headers={"Content-Type": "text/xml"}),
        api.get(f"/select?query=title&data={quote(saved)}"),
    ]
    assert [texts(answer) for answer in answers] == [["Café"]] * 5


def test_a_posted_documents_type_tells_its_format_and_encoding(api):
    posted = {"Content-Type": "text/csv; charset=koi8-r"}
    answer = api.post(
        "/select?query=v&header=absent", content="мир".encode("koi8-r"), headers=posted
    )
    assert texts(answer) == ["мир"]


def test_inline_text_is_not_decoded_again(api):
    data = "<?xml version='1.0' encoding='iso-8859-1'?><a>Café</a>"
    assert texts(api.get("/select", params={"data": data, "query": "a"})) == ["Café"]


def test_csv_that_begins_with_an_address_is_inline(api, site):
    data = f"{site.url('/a')},1\n{site.url('/b')},2\n"
    asked = {"data": data, "format": "csv", "query": "v:last-child"}
    assert texts(api.get("/processor.xq", params=asked)) == ["1", "2"]
    assert not site.requests


def test_the_headers_tell_of_gaps(api):
    found, missed = (api.get("/select", params={"data": FEED, "query": q}) for q in ("title", "x"))
    assert found.headers["webquery-complete"] == "true"
    assert missed.headers["webquery-complete"] == "false"
    assert [gap["kind"] for gap in json.loads(missed.headers["webquery-gaps"])] == ["no-records"]


@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("/select", 400, "data is missing"),
        ("/select?data=1&qurey=a", 400, "write query"),
        ("/select?data=1&query=a&query=b", 400, "twice"),
        ("/select?data=1&format=yaml", 400, "format"),
        ("/select?data=1&separator=ab", 400, "separator"),
        ("/select?data=1&query=%ff", 400, "query"),
        ("/select?data=<a>&format=xml", 400, "line 1"),
        ("/select?data=books.example/list", 400, "http://"),
        ("/select?data=ftp://127.0.0.1/a", 400, "HTTP or HTTPS URL"),
        ("/select?data=SITE/absent", 502, "404"),
        ("/select?data=SITE/damaged.json", 502, "line 1"),
        ("/select?format=json&data=" + "[" * 300 + "]" * 300, 422, "--max-nesting"),
        ("/forms", 400, "url"),
        ("/forms?url=page.html", 400, "HTTP or HTTPS URL"),
        ("/nothing", 404, "no such route"),
        ("/sql", 405, "Not Allowed"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_errors_are_problems(api, site, target, status, words):
    site.serve("/damaged.json", body='{"a": ', type="application/json")
    answer = api.get(target.replace("SITE", site.url("")))
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.status_code == answer.json()["status"] == status
    assert words in answer.text


def test_a_wrong_selector_has_its_span(api):
    query = "title:wobble"
    answer = api.get("/select", params={"data": FEED, "query": query, "language": "uql"})
    assert answer.status_code == 400
    assert "wobble" in query[slice(*answer.json()["span"].values())]


def test_forms_are_as_the_library_gives_them(api, site, web):
    url = site.serve("/", "<form><label>Title <input name=t></label><button>Go</button></form>")
    forms = api.get("/forms", params={"url": url}).json()["forms"]
    assert forms == [form.to_dict() for form in web.forms(url)]
    assert forms[0]["conditions"][0]["attribute"] == "Title"


@pytest.mark.parametrize(
    ("accepted", "coding"),
    [
        ("gzip", "gzip"),
        ("gzip, br", "br"),
        ("br;q=0.2, GZIP", "gzip"),
        ("*, br;q=0", "gzip"),
        ("identity", None),
        ("gzip;q=0", None),
    ],
)
def test_answers_are_compressed_as_the_caller_prefers(api, accepted, coding):
    asked = {"data": json.dumps({"a": ["word"] * 100}), "query": "a"}
    answer = api.get("/select", params=asked, headers={"Accept-Encoding": accepted})
    assert texts(answer) == ["word"] * 100
    assert answer.headers.get("content-encoding") == coding
    assert (answer.num_bytes_downloaded < 200) == bool(coding)


def test_an_etag_holds_until_the_selected_part_changes(api, site):
    asked = {"data": site.serve("/", "<h1>A</h1><p>1"), "query": "h1"}
    known = {"If-None-Match": api.get("/select", params=asked).headers["etag"]}
    site.serve("/", "<h1>A</h1><p>2")
    unchanged = api.get("/select", params=asked, headers=known)
    assert (unchanged.status_code, unchanged.content) == (304, b"")
    site.serve("/", "<h1>B</h1><p>2")
    assert texts(api.get("/select", params=asked, headers=known)) == ["B"]


def test_a_remedy_names_the_parameter_and_no_flag(api):
    answer = api.get("/processor.xq", params={"data": "a,b\n1,2"})
    assert answer.json()["remedy"].endswith("name its real format with `format`")


def test_head_gives_the_headers_of_get(api, site):
    for path, params in (("/select", {"data": "[1]"}), ("/forms", {"url": site.serve("/", "<p>")})):
        head, get = api.head(path, params=params), api.get(path, params=params)
        assert (head.status_code, head.headers["etag"]) == (200, get.headers["etag"])
