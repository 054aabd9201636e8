import json
from datetime import date
from decimal import Decimal

import pytest

from webquery.cli.main import run

MENU = (
    "<nav><ul>" + "".join(f"<li><a href=/c/{n}>Category {n}</a>" for n in range(40)) + "</ul></nav>"
)
CARDS = "".join(
    f"<li class=col-md-3><article class=card><h3><a href=/b/{n}>Book {n}</a></h3>"
    f"<p>by <span class=author>Author {n}</span><p class=price>£1,20{n}.50<p class=order>No. {n}"
    f"<p>{'<a class=tag>new</a>' * n}<button>Add to basket</button></article>"
    for n in range(5)
)
GRID = "".join(
    "<div class=row>"
    + "".join(f"<div><div>Name {n}</div><div>{n} March 2024</div></div>" for n in (row, row + 1))
    + "</div>"
    for row in (1, 3, 5)
)
TABLE = "<table id={0}><tr><th>name<th>n{1}</table>"


@pytest.fixture
def suggested(web, capsys):
    def rows(source, *flags):
        assert run(["suggest", str(source), *flags]) == 0
        result = web.sql(capsys.readouterr().out)
        found = [dict(zip(result.columns, row, strict=True)) for row in result]
        assert result.report.complete
        return found

    return rows


def test_cards_beside_a_longer_menu(site, suggested):
    rows = suggested(site.serve("/it's", html=f"{MENU}<ol>{CARDS}</ol>"))
    assert len(rows) == 5
    assert rows[2] == {
        "title": "Book 2",
        "url": site.url("/b/2"),
        "author": "Author 2",
        "price": Decimal("1202.50"),
        "order": "No. 2",
        "tags": ["new", "new"],
    }


def test_a_grid_gives_its_cells_and_not_its_rows(site, suggested):
    rows = suggested(site.serve("/", html=GRID))
    assert rows == [{"title": f"Name {n}", "date": date(2024, 3, n)} for n in range(1, 7)]


def test_the_largest_of_several_tables(site, suggested):
    lines = [f"<tr><td>x{n}<td>{n}" for n in range(6)]
    page = TABLE.format("few", lines[0]) + TABLE.format("many", "".join(lines))
    assert suggested(site.serve("/", html=page)) == [{"name": f"x{n}", "n": n} for n in range(6)]


def test_files_with_their_options(tmp_path, suggested):
    (tmp_path / "a.json").write_text(json.dumps({"a": [{"x": 1}], "b": [{"y": 1}, {"y": 2}]}))
    assert suggested(tmp_path / "a.json") == [{"y": 1}, {"y": 2}]
    (tmp_path / "a.csv").write_text("a:b\n1:2\n")
    assert suggested(tmp_path / "a.csv", "--separator", ":") == [{"a": 1, "b": 2}]


def test_a_page_without_records_is_an_error(site, capsys):
    assert run(["suggest", site.serve("/", html="<h1>Hello</h1>")]) == 1
    assert "no repeated records" in capsys.readouterr().err


def test_struck_out_price_is_not_the_price(site, suggested):
    prices = ["<b>$11.00</b>", "<del><b>$20.00</b></del> <ins><b>$12.00</b></ins>", "<b>$13.00</b>"]
    cards = "".join(f"<li class=item><h2>Tea {n}</h2><p>{p}" for n, p in enumerate(prices * 2))
    rows = suggested(site.serve("/", html=f"<ul>{cards}</ul>"))
    assert [row["price"] for row in rows[:3]] == [11, 12, 13]


def test_the_lists_of_a_filter_form_are_no_records(tmp_path, capsys):
    menus = "".join(
        "<div class=menu><select>"
        + "".join(f"<option>choice number {menu} {n}" for n in range(9))
        + "</select></div>"
        for menu in range(4)
    )
    rows = "<tr><th>a<th>b<tr><td>1<td>2<tr><td>3<td>4"
    (tmp_path / "page.html").write_text(f"<form>{menus}</form><table>{rows}</table>")
    run(["suggest", str(tmp_path / "page.html")])
    assert "MATCHES 'table" in capsys.readouterr().out
