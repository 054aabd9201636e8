import pytest
from support.datasette_app import ROWS, books


def rows(web, start, path="[next]*", clauses=""):
    query = f"SELECT r.* FROM Document p SUCH THAT $url {path} p, Record r SUCH THAT base = p"
    result = web.sql(f"{query} {clauses}", {"url": start})
    return result.columns, [tuple(row) for row in result], result.report


@pytest.mark.parametrize("suffix", ["", ".json", ".json?_shape=objects", ".json?_shape=array"])
def test_every_row_through_the_pages_equals_the_csv_export(web, datasette, suffix):
    names, exported, _ = rows(web, f"{datasette}.csv?_stream=on", "=")
    assert [(*row[:6], str(row[6]), row[7]) for row in exported] == books()
    columns, paged, report = rows(web, datasette + suffix)
    assert (columns, paged) == (names, exported)
    assert (report.complete, report.documents) == (True, 5)


@pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")
def test_the_first_page_alone_is_short_of_the_stated_total(web, datasette):
    assert rows(web, datasette, clauses="EXPECT 'h3'")[2].complete
    [gap] = rows(web, datasette, "=", "EXPECT 'h3'")[2].gaps
    assert (gap.kind, f"100 of the {ROWS} rows" in gap.detail) == ("short-of-total", True)
