import gzip
import json

import pytest

from webquery.cli.main import run


@pytest.fixture
def convert(tmp_path, capsys):
    def call(name, content, *flags, status=0):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        assert run(["convert", str(tmp_path / name), *flags]) == status
        return capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("json", '{"a": [1.10, [], {"": null}], "é €": "\\u0000"}\n'),
        ("jsonl", '{"a": 1}\n{"a": [2]}\n'),
        ("csv", 'id;note\r\n007;"a;""b"""\r\n008;=1+1\r\n'),
    ],
)
def test_there_and_back(convert, kind, source):
    xml = convert(f"a.{kind}", source, "--to", "xml").out
    assert convert("a.xml", xml, "--to", kind) == (source, "")


def test_no_round_trip(convert):
    assert convert("a.json", '{"a": [1]}', "--no-round-trip").out == "<json><a>1</a></json>\n"


def test_csv_to_json_changes_no_value(convert):
    rows = json.loads(convert("a.csv", "id,id,n\n007,x,1.10\n008,y,\n", "--to", "json").out)
    assert rows == [{"id": "007", "id_1": "x", "n": "1.10"}, {"id": "008", "id_1": "y", "n": ""}]


def test_csv_to_json_is_the_same_for_an_untidy_file(convert):
    clean = convert("a.csv", "name,n\noak,1\nash,2\n", "--to", "json").out
    assert convert("a.csv", "name, n,\noak, 1,\n  \nash, 2,\n,,\n", "--to", "json").out == clean


def test_csv_conformance(convert, shared_data):
    for file in (shared_data / "conformance" / "csv").glob("*.csv"):
        rows = json.loads(convert("a.csv", file.read_bytes(), "--to", "json").out)
        assert rows == json.loads(file.with_suffix(".json").read_bytes()), file.name


def test_json_to_csv_takes_the_records_and_keeps_formulas_text(convert):
    source = '{"total": 2, "items": [{"a": -1, "b": {"c": [1]}}, {"a": 2, "d": "=1+1"}]}'
    expected = 'a,b,d\n-1,"{""c"":[1]}",\n2,,\'=1+1\n'
    assert convert("a.json", source, "--to", "csv").out == expected
    assert convert("a.xml", convert("a.json", source).out, "--to", "csv").out == expected


def test_an_html_table_gives_its_rows(convert):
    table = "<table><tr><th>Tree<th>Code<tr><td>Oak<td>007<tr><td>Ash<td></table>"
    assert convert("a.html", table, "--to", "csv").out == "Tree,Code\nOak,007\nAsh,\n"
    rows = json.loads(convert("a.html", table, "--to", "json").out)
    assert rows == [{"Tree": "Oak", "Code": "007"}, {"Tree": "Ash", "Code": None}]


def test_other_xml_is_converted_whole(convert):
    out = convert("a.xml", '<a k="v"><b>1</b><b>2</b><c/></a>', "--to", "json").out
    assert json.loads(out) == {"@k": "v", "b": ["1", "2"], "c": ""}


def test_published_feeds_give_their_entries(convert, shared_data):
    folder = shared_data / "conformance" / "feeds"
    for feed in json.loads((folder / "expected.json").read_text()):
        out = convert(feed["file"], (folder / feed["file"]).read_bytes(), "--to", "json").out
        assert len(json.loads(out)) == feed["count"], feed["file"]


def test_gzip_from_a_server_into_a_file(site, tmp_path):
    url = site.serve("/a.csv.gz", body=gzip.compress(b"name\noak\n"), type="application/gzip")
    assert run(["convert", url, "-o", str(tmp_path / "a.json")]) == 0
    assert json.loads((tmp_path / "a.json").read_text()) == [{"name": "oak"}]


def test_standard_input(cli):
    assert cli("convert", "-", input="[]").stdout == '<json array="true"/>\n'


def test_a_doubtful_table_has_a_gap_and_a_broken_source_an_error(convert):
    assert "never closed" in convert("a.csv", 'a,b\n1,"x\n2,y\n', status=3).err
    assert "line 2" in convert("a.json", "[1,\nx]", status=1).err
    assert "--max-nesting" in convert("a.json", "[[1]]", "--max-nesting", "1", status=1).err


@pytest.mark.parametrize("target", ["xml", "json"])
def test_guessed_encoding_is_named(convert, target):
    assert "windows-1252" in convert("a.csv", b"town,n\nPlze\xf2,1\n", "--to", target).err


def test_page_with_no_table_is_no_complete_answer(convert):
    assert "no-records" in convert("a.html", "<p>Moved</p>", "--to", "csv", status=3).err
