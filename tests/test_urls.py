import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webquery import urls
from webquery.errors import SourceError, UsageError


def test_web_platform_cases(shared_data):
    cases = json.loads((shared_data / "conformance/url/urltestdata-http.json").read_bytes())
    cases = [case for case in cases if isinstance(case, dict)]
    assert len(cases) == 445
    assert [c for c in cases if urls.resolve(c["input"], c["base"]) != c.get("href")] == []


@pytest.mark.parametrize(
    ("raw", "encoding", "resolved"),
    [
        ("é?q=é#é", "windows-1252", "%C3%A9?q=%E9#%C3%A9"),
        ("?q=日", "windows-1252", "?q=%26%2326085%3B"),
        ("?q=日", "Shift_JIS", "?q=%93%FA"),
        ("?q=é", "UTF-16LE", "?q=%C3%A9"),
        ("#a?é", "windows-1252", "#a?%C3%A9"),
    ],
)
def test_only_the_query_takes_the_pages_encoding(raw, encoding, resolved):
    assert urls.resolve(raw, "http://a.example/", encoding) == f"http://a.example/{resolved}"


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("http://a.example/", "https://a.example/x", True),
        ("http://me:pw@a.example/", "http://a.example:443/", True),
        ("http://a.example/", "http://a.example:8080/", False),
        ("http://a.example/", "http://www.a.example/", False),
        ("http://a.example/", "ftp://a.example/", False),
        ("file:///a", "file:///b", True),
        ("http://a.example/", "file:///b", False),
    ],
)
def test_same_server(a, b, same):
    assert urls.same_server(a, b) is same


def test_host_and_port():
    assert urls.host_and_port("https://[::1]/") == ("::1", 443)
    assert urls.host_and_port("http://u:p@a.example:81/x@y") == ("a.example", 81)


@given(st.text(st.characters(codec="utf-8", exclude_characters="/\0"), min_size=1))
def test_a_path_survives_being_a_url(name):
    path = Path("/site") / f"{name}x"
    assert urls.file_path(urls.file_url(path)) == path


def test_starts_as_users_type_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a b#1.csv").touch()
    assert urls.start_url(" HTTP://A.example#x\n", allow_files=False) == "http://a.example/"
    assert urls.start_url(".", allow_files=True) == f"{tmp_path.as_uri()}/"
    assert urls.start_url("a b#1.csv", allow_files=True) == f"{tmp_path.as_uri()}/a%20b%231.csv"


@pytest.mark.parametrize(
    ("text", "allow_files", "error", "words"),
    [
        ("", True, UsageError, "empty"),
        ("http://", True, UsageError, "not a valid URL"),
        ("ftp://me:hunter2@a.example/", True, UsageError, r"ftp://\*\*\*@a.example"),
        ("a.example/page", True, SourceError, "https://a.example/page"),
        ("absent.csv", True, SourceError, "check the path"),
        ("x\0" * 500, True, SourceError, "no file or folder"),
        (".", False, SourceError, "no local file"),
    ],
)
def test_bad_starts(text, allow_files, error, words):
    with pytest.raises(error, match=words):
        urls.start_url(text, allow_files=allow_files)
