"""How rows reach DuckDB."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webquery.run import Run
from webquery.settings.fields import Confinement, Settings
from webquery.sql.engine.arrow import arrow_table
from webquery.sql.engine.database import Database
from webquery.sql.execute import loaders

TYPES = ["VARCHAR", "BIGINT", "DOUBLE", "VARCHAR[]"]
TEXT = st.text() | st.sampled_from(["null", '"a"', "[1]", "\0", "\\u0000", "1e5"])
VALUES = (TEXT, st.integers(-(2**63), 2**63 - 1), st.floats(), TEXT)


def test_json_and_arrow_give_the_same_table():
    database = Database(Settings(), {})

    @settings(max_examples=15, deadline=None)
    @given(st.lists(st.tuples(*(st.none() | each for each in VALUES)), min_size=1))
    def compare(rows):
        columns = [list(column) for column in zip(*rows, strict=True)]
        database.load_columns(columns, TYPES, "CREATE OR REPLACE TABLE j AS SELECT *")
        database.load(arrow_table(columns, TYPES), "CREATE OR REPLACE TABLE a AS SELECT *")
        for query in ("FROM {}", "DESCRIBE {}"):
            by_json, by_arrow = (database.execute(query.format(t)).fetchall() for t in "ja")
            assert repr(by_json) == repr(by_arrow)

    compare()


SCRIPT = """
import sys, webquery
web = webquery.connect()
for page in sys.argv[1:]:
    query = "SELECT count(a.href), arg_max(a.label, a.position) FROM Anchor a SUCH THAT base = $p"
    print(*list(web.sql(query, {"p": page}))[0], "duckdb" in sys.modules)
"""


def test_only_many_rows_load_duckdbs_package(tmp_path):
    pages = [tmp_path / f"{links}.html" for links in (10, 10_000)]
    for page in pages:
        page.write_text("".join(f"<a href={n}>link {n}</a>" for n in range(int(page.stem))))
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, *pages], text=True)
    assert printed.splitlines() == ["10 link 9 False", "10000 link 9999 True"]


@pytest.mark.parametrize("confinement", [None, Confinement(allow_all_private=True)])
def test_compressed_tables_give_the_same_rows(site, monkeypatch, confinement):
    for n in range(6):
        site.serve(f"/{n}", f"<a href=/{(n + 1) % 6}>Next</a><a href=/0>From {n}</a>")
    query = """SELECT d.url, a.label FROM Document d SUCH THAT $s ->* d,
        Anchor a SUCH THAT base = d ORDER BY d.depth, a.position"""

    def rows():
        with Run(query, {"s": site.url("/0")}, Settings(confinement=confinement)) as run:
            return [row for batch in run.batches() for row in batch]

    expected, compressed, compress = rows(), [], Database.compress
    monkeypatch.setattr(loaders, "_ROWS_IN_MEMORY", 1)
    monkeypatch.setattr(loaders, "_UNCOMPRESSED_ROWS", 3)
    monkeypatch.setattr(Database, "compress", lambda *a: compressed.append(compress(*a)))
    assert rows() == expected
    assert (len(expected), len(compressed)) == (12, 4)
