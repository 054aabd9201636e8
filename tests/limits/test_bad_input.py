"""Inputs that once gave a traceback or a hang. `make fuzz` looks for more."""

import gzip

import pytest

import webquery
from webquery.values import embedded_json


@pytest.mark.parametrize("value", ["INTERVAL 2000000000 DAYS", "[INTERVAL 100000000 YEARS]"])
def test_a_value_too_large_for_python_is_an_error_whose_remedy_works(web, value):
    with pytest.raises(webquery.QueryError, match="::VARCHAR"):
        list(web.sql(f"SELECT {value}"))
    assert "00000000" in next(iter(web.sql(f"SELECT ({value})::VARCHAR")))[0]


def test_an_answer_that_could_not_be_handed_over_is_not_complete(web):
    result = web.sql("SELECT INTERVAL 2000000000 DAYS")
    for _ in range(2):
        with pytest.raises(webquery.QueryError, match="too large"):
            list(result)
    assert not result.report.complete


def test_a_form_value_too_large_for_python(site, web):
    query = "FROM Document d SUCH THAT $url SUBMIT(INTERVAL 2000000000 DAYS) d"
    with pytest.raises(webquery.QueryError, match="too large"):
        list(web.sql(query, {"url": site.serve("/", "<form><input name=q></form>")}))


def test_json_with_an_exponent_too_large_for_python_is_written_as_text():
    assert embedded_json("1e99999999999999999999") == '"1e99999999999999999999"'


def test_a_path_of_many_optional_steps(site, web):
    url = site.serve("/", "<title>a</title>")
    query = f"SELECT d.title FROM Document d SUCH THAT $url {'->? ' * 300} d"
    assert list(web.sql(query, {"url": url})) == [("a",)]


def test_a_long_label_that_is_named_many_times_is_not_multiplied(site, web):
    label = f"</form><p id=a>{'Name ' * 1000}</p>"
    url = site.serve("/", f"<form><input name=q aria-labelledby='{'a ' * 1000}'>{label}")
    [[condition]] = [form.conditions for form in web.forms(url)]
    assert condition.attribute.startswith("Name")
    assert len(condition.attribute) <= 300


def test_an_archive_whose_answer_is_labelled_as_a_failure(site, tmp_path):
    archive = tmp_path / "a.warc.gz"
    query = f"SELECT d.title FROM Document d SUCH THAT '{site.serve('/', '<p>a')}' = d"
    with webquery.connect(record=archive) as web:
        list(web.sql(query))
    damaged = tmp_path / "b.warc"
    records = gzip.decompress(archive.read_bytes())
    damaged.write_bytes(records.replace(b"WARC-Type: response", b"WARC-Type: metadata"))
    with webquery.connect(replay=damaged) as web, pytest.raises(webquery.Error, match="damaged"):
        list(web.sql(query))
