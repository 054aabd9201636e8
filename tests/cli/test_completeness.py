import json
from pathlib import Path

import pytest

from webquery.cli.main import run

CARS = Path(__file__).parents[1] / "schemas" / "cars.xml"
DTD = CARS.with_suffix(".dtd")
TOTALS = ("elements", "missing_elements", "values", "missing_values")


@pytest.fixture
def completeness(capsys):
    def call(*arguments, status=0):
        assert run(["completeness", *map(str, arguments)]) == status
        return capsys.readouterr()

    return call


def totals(printed):
    return [json.loads(printed.out)[name] for name in TOTALS]


def test_table_by_field(completeness):
    out, err = completeness(CARS, "--schema", DTD)
    assert "(MC) 0.952" in out
    assert out.splitlines()[-1].split() == ["price", "4", "1", "4", "2", "0.75", "0.5"]
    assert err == ""


def test_an_annotated_source_keeps_what_its_schema_knew(completeness, tmp_path):
    strict, marked = tmp_path / "strict.dtd", tmp_path / "marked.xml"
    strict.write_text(
        DTD.read_text().replace("price)", "price, year)") + "<!ELEMENT year (#PCDATA)>"
    )
    completeness(CARS, "--schema", strict, "--annotate", "-o", marked)
    assert totals(completeness(marked, "--format", "json")) == [25, 5, 18, 6]
    assert totals(completeness(marked, "--format", "json", "--schema", DTD)) == [21, 1, 14, 2]


def test_a_documents_own_dtd_is_its_schema(completeness, tmp_path):
    source = tmp_path / "a.xml"
    source.write_text("<!DOCTYPE r [<!ELEMENT r (a)><!ELEMENT a (#PCDATA)>]><r/>")
    assert totals(completeness(source, "--format", "json")) == [1, 1, 1, 1]


def test_an_html_page_is_measured_by_its_table(completeness, site):
    url = site.serve("/", "<h1>Trees</h1><table><tr><th>a<th>b<tr><td>1<td><tr><td>2<td>3</table>")
    assert totals(completeness(url, "--format", "json")) == [6, 0, 4, 1]


def test_threshold(completeness):
    completeness(CARS, "--min-completeness", "0.85")
    assert "below-threshold" in completeness(CARS, "--min-completeness", "0.9", status=3).err


def test_an_absent_schema_is_a_wrong_call(completeness, tmp_path):
    assert "--schema" in completeness(CARS, "--schema", tmp_path / "no.dtd", status=2).err
