"""`SELECT *` of one range is read in place. It must give what the ordinary way gives."""

import pytest

SOURCES = {
    "sparse.json": '[{"a": 1, "B": {"x y": [1.5]}}, {"a": null, "c": "2024-05-01", "j": [1, "x"]}]',
    "prices.csv": "name,Name,price,base\nx,,2.50,\ny,z,3.10,\n",
    "header.csv": "name,price\n",
    "nothing.json": "[]",
    "feed.xml": "<l><i><t>a</t><t>b</t></i><i><t>c</t><u>true</u></i></l>",
}


def outcome(web, query):
    result = web.sql(query)
    rows = list(result)
    report = result.report.to_dict()
    return result.columns, result.types, rows, report["filled"], report["completeness"]


@pytest.mark.parametrize("name", SOURCES)
def test_a_whole_range_equals_the_same_under_a_condition(web, tmp_path, name):
    (tmp_path / name).write_text(SOURCES[name])
    query = f"SELECT * FROM Record r SUCH THAT base = '{tmp_path / name}'"
    assert outcome(web, query) == outcome(web, f"{query} WHERE true")


@pytest.mark.parametrize(
    ("select", "ending", "columns", "rows"),
    [
        ("r.*", "", ["a", "b"], [(2, 1), (1, 1), (1, 1)]),
        ("* EXCLUDE (a)", "", ["b"], [(1,), (1,), (1,)]),
        ("* REPLACE (a + 1 AS a)", "", ["a", "b"], [(3, 1), (2, 1), (2, 1)]),
        ("* RENAME (a AS z)", "", ["z", "b"], [(2, 1), (1, 1), (1, 1)]),
        ("* LIKE 'a'", "", ["a"], [(2,), (1,), (1,)]),
        ("COLUMNS('^b$')", "", ["b"], [(1,), (1,), (1,)]),
        ("DISTINCT *", "", ["a", "b"], [(2, 1), (1, 1)]),
        ("*", "ORDER BY ALL", ["a", "b"], [(1, 1), (1, 1), (2, 1)]),
        ("*", "OFFSET 2", ["a", "b"], [(1, 1)]),
        ("*", "QUALIFY rank() OVER (ORDER BY a) = 3", ["a", "b"], [(2, 1)]),
        ("*", "USING SAMPLE 0", ["a", "b"], []),
    ],
)
def test_any_clause_beside_the_star_counts(web, tmp_path, select, ending, columns, rows):
    (tmp_path / "t.csv").write_text("a,b\n2,1\n1,1\n1,1\n")
    result = web.sql(f"SELECT {select} FROM Record r SUCH THAT base = '{tmp_path}/t.csv' {ending}")
    assert (list(result.columns), list(result)) == (columns, rows)
