"""Sorting, filtering and downloading rows that the browser already has."""

import duckdb
from playwright.sync_api import expect

BOOKS = """SELECT * FROM (VALUES
    ('Émile', 9007199254740993, DATE '2020-03-01'), ('book 10', NULL, DATE '2019-01-01'),
    ('book 9', 9007199254740992, NULL), ('=Zoo keeper', -2, DATE '2021-01-01')
) t(title, "copies sold", day)"""
TYPED = r"""SELECT * FROM (VALUES
    (9007199254740993, 0.10000000000000000000000001, e'a\n"b"😀', [e'x\n', NULL], {'n': 1.5}, true,
     DATE '2020-01-02', TIMESTAMPTZ '2020-01-02 03:04:05.6+02', '\x00a'::BLOB, '"s"'::JSON,
     'nan'::DOUBLE),
    (NULL, NULL, '', [], NULL, NULL, NULL, NULL, NULL, NULL, 1e300)
) t(big, exact, "te""xt", list, struct, flag, day, moment, bytes, json, real)"""


def test_rows_are_sorted_filtered_and_downloaded_without_a_second_run(console, tmp_path):
    page = console.page
    console.run(BOOKS)

    def titles(*, click=None, filter=None):
        if click:
            page.get_by_role("button", name=click, exact=True).click()
        if filter is not None:
            page.get_by_role("searchbox").fill(filter)
        return [row[0] for row in console.rows()]

    assert titles(click="copies sold") == ["=Zoo keeper", "book 9", "Émile", "book 10"]
    assert titles(click="copies sold") == ["Émile", "book 9", "=Zoo keeper", "book 10"]
    assert titles(click="copies sold") == ["Émile", "book 10", "book 9", "=Zoo keeper"]
    assert titles(click="title") == ["=Zoo keeper", "book 9", "book 10", "Émile"]
    assert titles(filter="EMILE") == ["Émile"]
    assert titles(filter="copies sold > 9007199254740992") == ["Émile"]
    assert titles(filter='title: "k 1"') == ["book 10"]
    assert titles(filter="nothing (") == []
    expect(page.locator("#rows")).to_contain_text("No row passes the filter")
    assert titles(filter="oo day >= 2019-01-01") == ["=Zoo keeper", "book 10"]
    expect(page.locator("#counts")).to_contain_text("2 of 4 rows shown")

    name, saved = console.download("CSV")
    assert name == "answer-filtered.csv"
    assert saved.decode().splitlines()[1:] == ["'=Zoo keeper,-2,2021-01-01", "book 10,,2019-01-01"]

    console.run(TYPED)
    (tmp_path / "saved.parquet").write_bytes(console.download("Parquet")[1])
    saved = f"FROM '{tmp_path}/saved.parquet'"
    assert duckdb.sql(f"DESCRIBE {saved}").fetchall() == duckdb.sql(f"DESCRIBE {TYPED}").fetchall()
    as_text = "SELECT COLUMNS(*)::VARCHAR FROM ({})".format
    assert duckdb.sql(as_text(saved)).fetchall() == duckdb.sql(as_text(TYPED)).fetchall()
    assert sum(url.endswith("/sql") for url in console.asked) == 2
