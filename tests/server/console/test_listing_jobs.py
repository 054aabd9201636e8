"""What the Get rows tab asks of the server, where no browser is needed to see it."""

import os
from dataclasses import replace

import pytest

import webquery
from webquery.records.auto.query_text import range_text
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.server.console.listing import archives
from webquery.server.console.listing.draft import QueryDraft, ShownColumn, run_rewrite
from webquery.server.console.listing.first_page import FirstPage, numbered
from webquery.server.console.listing.picking import ClickInPage, run_click
from webquery.settings.fields import Settings

SETTINGS = Settings()
NAME, TOWN = ColumnSpec(name="name", selector="b"), ColumnSpec(name="town", selector="i")


@pytest.mark.parametrize(
    ("select", "where", "added", "rows"),
    [
        ("SELECT DISTINCT", "", None, [("Rye",), ("Rye",)]),
        ("SELECT", "WHERE name = 'Bo'", None, [("Rye",)]),
        ("SELECT", "WHERE r.name = 'Bo'", replace(NAME, selector="u"), [("Rye", "2")]),
    ],
)
def test_removing_a_column_changes_no_row(site, select, where, added, rows):
    url = site.serve("/", "<p><b>Ann</b><i>Rye</i><u>1</u><p><b>Bo</b><i>Rye</i><u>2</u>")
    spec = RecordSpec(matches="p", columns=(NAME, TOWN))
    query = f"{select} r.* FROM Document p SUCH THAT $url = p, {range_text('r', 'p', spec)} {where}"
    kept = [ShownColumn(spec=each, label=each.name) for each in (TOWN, added) if each]
    result = webquery.connect().sql(
        run_rewrite(SETTINGS, QueryDraft.of(query, spec), kept).query, {"url": url}
    )
    assert (result.columns, list(result)) == ([each.label for each in kept], rows)


@pytest.mark.parametrize(
    ("record", "matches", "clicked", "samples"),
    [
        ("<li><a href=/{n}>Town {n}</a>", "li", "a", ["Town 1", "https://a.example/1"]),
        ("<li><img src=/{n}.png> Town {n}", "li", "img", ["https://a.example/1.png"]),
        (
            "<li><h2>T{n}</h2><p>The <b>sea</b> at {n} is calm</p>",
            "li",
            "b",
            ["The sea at 1 is calm"],
        ),
        ("<li><h2>T{n}</h2><p>Replies: <a href=/r>{n}</a></p>", "li", "p", ["Replies: 1"]),
        (
            "<li><h2>T{n}</h2><p>by <a href=/u{n}>U{n}</a> on day {n}</p>",
            "li",
            "a",
            ["U1", "https://a.example/u1"],
        ),
        (
            "<li><h2>T{n}</h2><p>No. {n} by <a href=/u>ann</a> was closed",
            "li",
            "a",
            ["ann", "https://a.example/u"],
        ),
        ("<dt>Term {n}<dd><span class=by>Author {n}</span>", "dt", "span", ["Author 1"]),
    ],
)
def test_a_click_gives_the_value_that_was_clicked(record, matches, clicked, samples):
    source = "<ul>" + "".join(record.format(n=n) for n in range(1, 5))
    first = FirstPage(url="https://a.example/", media_type="text/html", source=source)
    page = first.opened(SETTINGS)
    number = numbered(page)[page.tree.select(clicked)[2]]
    click = ClickInPage(page=first, spec=RecordSpec(matches=matches), number=number)
    assert [field["sample"] for field in run_click(SETTINGS, click)["fields"]] == samples


def test_old_archives_go_and_so_do_those_past_the_room(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_MOST_BYTES", 25)
    for name, age, size in [("new", 1, 10), ("older", 2, 10), ("third", 3, 10), ("old", 2000, 0)]:
        (tmp_path / name).write_bytes(b"x" * size)
        os.utime(tmp_path / name, (5000 - age, 5000 - age))
    archives.prune(tmp_path, 5000)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["new", "older"]
    archives.prune(tmp_path, 7000)
    assert not list(tmp_path.iterdir())
