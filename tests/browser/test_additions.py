import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from webquery.browser.additions import additions, is_replaced


def items(*names, kind="item"):
    return "".join(f"<li class={kind}><b>{name}</b> <i>in stock</i></li>" for name in names)


def listed(*parts):
    return f"<h1>Shop</h1><ul class=list>{''.join(parts)}</ul>"


def rows(*names):
    cells = "".join(f"<tr><td><b>{name}</b><td>1" for name in names)
    return f"<table><tr><th>Name<th>Stock{cells}</table>"


def shown(html):
    return html and "".join(element.text for element in turbohtml.parse(html).select("b"))


MORE = "<li class=more>Load more</li>"


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        pytest.param(listed(items(*"ab")), listed(items(*"abcd")), "cd", id="appended"),
        pytest.param(listed(items(*"ab")), listed(items(*"cab")), "c", id="prepended"),
        pytest.param(listed(items(*"ab")), listed(items(*"abb")), "b", id="a-true-duplicate"),
        pytest.param(listed(items(*"ab")), listed(items(*"cd")), "cd", id="replaced"),
        pytest.param(listed(items(*"ab")), listed(items("c")), "c", id="short-last-page"),
        pytest.param(listed(items(*"abc")), listed(items(*"bcde")), "de", id="sliding-window"),
        pytest.param(listed(items("a"), MORE), listed(items(*"ab")), "b", id="button-in-list"),
        pytest.param(
            listed(items("a", kind="offer"), items("b")),
            listed(items("a", kind="offer"), items(*"bc")),
            "c",
            id="mixed-classes",
        ),
        pytest.param(
            listed(items("a")) + listed(items("b")),
            listed(items("a")) + listed(items(*"bc")) + listed(items("d")),
            "cd",
            id="groups",
        ),
        pytest.param("<b>The first story</b>", "<b>The second</b>", "The second", id="one-a-page"),
        pytest.param(rows(*"ab"), rows(*"abc"), "c", id="table"),
        pytest.param(rows(*"ab"), rows(*"cd"), "cd", id="table-replaced"),
        pytest.param(listed(items(*"ab")), listed(items(*"ab")), None, id="unchanged"),
        pytest.param(
            listed(items(*"ab")) + "<button>More</button>",
            listed(items(*"ab")) + "<p>That is all</p>",
            None,
            id="end-notice",
        ),
        pytest.param(
            listed(items(*"ab")) + "<p>12:00</p><p>Footer</p>",
            listed(items(*"ab")) + "<p>12:01</p><p>Footer</p>",
            None,
            id="clock",
        ),
        pytest.param(
            f"<div>{listed(items(*'ab'))}</div>",
            f"<div>{listed(items(*'ab'))}</div><div>That is all</div>",
            None,
            id="end-notice-like-its-neighbour",
        ),
    ],
)
def test_only_new_items_are_left(before, after, new):
    assert shown(additions(before, after) or (after if is_replaced(before, after) else None)) == new


def test_a_table_keeps_its_header_and_its_cells():
    table = turbohtml.parse(additions(rows(*"ab"), rows(*"abc"))).select_one("table")
    assert table.rows() == [["Name", "Stock"], ["c", "1"]]


@given(st.text("abc", min_size=1, max_size=30), st.text("abc", min_size=1, max_size=30))
def test_whatever_is_appended_is_given_once(old, new):
    assert shown(additions(listed(items(*old)), listed(items(*old, *new)))) == new
