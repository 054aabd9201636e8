"""Each query of a file gives what DuckDB gives over plain tables that hold the whole site.

In the files, `@/a` is that page's address as a string, `«D d start path»` a Document range, and
`«A a start»` an Anchor range. Column names are compared too, where DuckDB saw the same text.
"""

import re
from pathlib import Path

import duckdb
import pyarrow
import pytest
from support.site import Site

import webquery

LINKS = {
    "/": ["/a", "/b", "/gone", "/a#x"],
    "/a": ["/b", "/c", "/"],
    "/b": ["/d", "/a#no"],
    "/c": [],
    "/d": ["/"],
    "/z": ["/d"],
}
COLUMNS = {
    "D": ["url", "title", "text", "type", "length", "modif", "depth"],
    "A": ["base", "href", "label", "kind"],
}
RANGE = re.compile(r"«([DA]) (\w+) ([^«»]*?)(?: (=|->\*?))?»")
QUERIES = [
    line
    for line in Path(__file__).with_name("against_duckdb.sql").read_text().splitlines()
    if line and not line.startswith("--")
]


@pytest.fixture(scope="module")
def origin():
    site = Site()
    for path, links in LINKS.items():
        anchors = "".join(f'<a href="{link}">L{link[1:]}</a> ' for link in links)
        site.serve(path, f'<title>T{path[1:]}</title><p id="x">{anchors}')
    yield site.url("")
    site.close()


@pytest.fixture(scope="module")
def keys(origin):
    paths = ["/a", "/b", "/a", None, "/gone", "/z"]
    return pyarrow.table({"u": [path and origin + path for path in paths], "n": range(1, 7)})


@pytest.fixture(scope="module")
def plain(origin, keys):
    """DuckDB with the site in tables D and A, whose private names capture no start."""
    web, database = webquery.connect(), duckdb.connect()
    pages = {"k": pyarrow.table({"u": [origin + path for path in LINKS]})}
    walks = (f"SELECT '{p}', * FROM k, Document d SUCH THAT u {p} d" for p in ("=", "->", "->*"))
    anchors = "SELECT '', * FROM k, Anchor a SUCH THAT base = u"
    for kind, query in (("D", " UNION ALL ".join(walks)), ("A", anchors)):
        names = [f"_{name}" for name in ("path", "start", *COLUMNS[kind])]
        rows = pyarrow.table(web.sql(query, tables=pages)).rename_columns(names)
        database.register(f"_{kind}", rows)
    database.register("k", keys)
    fields = ", ".join(f"'{name}': _{name}" for name in COLUMNS["D"])
    database.execute(f"""
        CREATE MACRO doc(_u) AS (SELECT {{{fields}}} FROM _D
            WHERE _path = '=' AND _start = split_part(_u, '#', 1));
        CREATE MACRO link_status(_u) AS CASE WHEN _u LIKE '%#no' THEN 'missing-fragment'
            WHEN _u LIKE '%/gone' THEN 'broken' WHEN _u IS NOT NULL THEN 'ok' END""")
    return database


def as_range(found):
    kind, name, start, path = found.groups()
    if kind == "D":
        return f"Document {name} SUCH THAT {start} {path} {name}"
    return f"Anchor {name} SUCH THAT base = {start}"


def as_table(found):
    kind, name, start, path = found.groups()
    start += ".url" * (start.lower() in ("d", "e"))
    rows = f"FROM _{kind} WHERE _path = '{path or ''}' AND _start = split_part({start}, '#', 1)"
    return f"(SELECT {', '.join(f'_{c} AS {c}' for c in COLUMNS[kind])} FROM ({rows})) {name}"


@pytest.mark.parametrize("query", QUERIES)
def test_same_answer(origin, keys, plain, web, query):
    text = re.sub(r"@(/\w*)", rf"'{origin}\1'", query)
    result = web.sql(RANGE.sub(as_range, text), tables={"k": keys})
    expected = plain.execute(RANGE.sub(as_table, text))
    for ours, (theirs, *_) in zip(result.columns, expected.description, strict=True):
        assert "__wq" not in ours
        assert ours == theirs or "_start" in theirs
    assert sorted(repr(tuple(row)) for row in result) == sorted(map(repr, expected.fetchall()))
