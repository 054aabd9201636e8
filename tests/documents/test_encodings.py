import base64
import json

import pytest

from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.errors import UsageError

RUSSIAN = "Съешь же ещё этих мягких французских булок"


def page(body, content_type, url="http://site.test/a", **options):
    return Page(url, body, {"content-type": content_type}, options=ReadOptions(**options))


def test_the_html5lib_encoding_set(shared_data):
    cases = json.loads((shared_data / "conformance/html-encoding/cases.json").read_bytes())
    every_byte = bytes(range(256))
    wrong = []
    for case in cases:
        chosen = page(base64.b64decode(case["data_base64"]), "text/html").encoding
        allowed = filter(None, [case["encoding"], case.get("chromium")])
        if every_byte.decode(f"whatwg-{chosen}") not in [
            every_byte.decode(f"whatwg-{label}") for label in allowed
        ]:
            wrong.append((case["id"], chosen))
    assert (len(cases), wrong) == (82, [])


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("<p>Grüße €5".encode("utf-8-sig"), "text/html; charset=windows-1252", "Grüße €5"),
        ("<p>Grüße".encode("utf-16"), "text/html; charset=utf-8", "Grüße"),
        (b"<meta charset=utf-8>\x80 5", 'text/html; charset="ISO-8859-1"', "€ 5"),
        (b"<meta charset=koi8-r>\xe1", "text/html; charset=nonsense", "А"),
        (b'<?xml version="1.0" encoding="koi8-r"?><html>\xe1', "text/html", "А"),
        (b'<?xml version="1.0" encoding="koi8-r"?><a>\xe1</a>', "text/xml", "А"),
        ('<?xml version="1.0" encoding="UTF-16"?><a>é</a>'.encode(), "text/xml", "é"),
        ("<p>naïve".encode(), "text/html", "naïve"),
        (b"<p>\xa35", "text/html", "£5"),
        (f"<p>{RUSSIAN}".encode("cp1251"), "text/html", RUSSIAN),
        (b"a,b\n\xa35,\xbd \xb0C", "text/csv", "a,b\n£5,½ °C"),
        ("a\tb\nä\t1".encode("utf-16"), "text/csv; charset=utf-8", "a\tb\nä\t1"),
        ("a,b\nä,1".encode("utf-8-sig"), "text/csv", "a,b\nä,1"),
        ("名前,都市\n田中,東京です".encode("shift_jis"), "text/csv", "名前,都市\n田中,東京です"),
        ('["<meta charset=koi8-r>é"]'.encode(), "application/json", '["<meta charset=koi8-r>é"]'),
    ],
)
def test_text_is_decoded(body, content_type, text):
    assert page(body, content_type).text == text


def test_the_servers_country_settles_a_short_file():
    text = "imię;miasto\nMichał;Łódź\nPaweł;Gdańsk"
    assert page(text.encode("cp1250"), "text/csv", "http://dane.example.pl/a").text == text


@pytest.mark.parametrize("name", ["cp1250", "windows-1250", "latin-1", "utf_16_le", "cp850"])
def test_the_user_names_an_encoding_as_a_browser_or_python_does(name):
    for content_type in ("text/csv; charset=utf-8", "text/html; charset=utf-8"):
        assert page("Jörg".encode(name), content_type, encoding=name).text == "Jörg"


@pytest.mark.parametrize("name", ["klingon", "zlib"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(UsageError, match=name):
        _ = page(b"a", "text/csv", encoding=name).source


@pytest.mark.parametrize(
    ("body", "content_type"),
    [(b"a,b\nJ\xf6rg,1", "text/csv; charset=utf-8"), ("a,b\nx,1".encode("utf-16-le"), "text/csv")],
)
def test_data_in_another_encoding_than_it_seems_is_a_gap(body, content_type):
    found = page(body, content_type)
    assert found.source
    assert [(gap.kind, "--encoding" in gap.detail) for gap in found.gaps] == [("bad-value", True)]
