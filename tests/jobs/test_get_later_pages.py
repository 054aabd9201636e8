"""`get` and `MATCHES AUTO` on listings whose later pages bring new fields, or rows again."""

import pytest
from support.layouts import card, each, framed, title

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")


@pytest.fixture
def changing(site):
    """Three pages. Only the last has an ISBN, and only there does the state vary."""
    for page in (1, 2, 3):
        extra = "<b class=isbn>isbn-{0}</b><i class=state>lent to {0}</i>"
        extra = extra if page == 3 else "<i class=state>here</i>"
        cards = each(lambda n, e=extra: card(n, extra=e.format(n)), range(page * 5, page * 5 + 5))
        onward = f"<a href=?page={page + 1}>Next</a>" * (page < 3)
        site.serve(f"/list?page={page}", html=framed(cards + onward))
    return site.url("/list?page=1")


def test_fields_that_first_show_on_a_later_page_are_columns(changing, web):
    auto = "FROM Document p SUCH THAT $u [next]* p, Record r SUCH THAT base = p MATCHES AUTO"
    later = [(f"isbn-{n}", f"lent to {n}") for n in range(15, 20)]
    for result in (web.get(changing), web.sql(f"SELECT r.* {auto}", {"u": changing})):
        assert [(row.isbn, row.state) for row in result] == [(None, "here")] * 10 + later
        assert result.report.complete


def test_a_field_that_comes_after_the_columns_are_fixed_is_a_gap(changing, web):
    result = web.get(changing, limit=100)
    assert len(list(result)) == 15
    gaps = {gap.column: gap for gap in result.report.gaps}
    assert {gap.code for gap in gaps.values()} == {"late-field"}
    assert "isbn '.isbn' OPTIONAL" in gaps["isbn"].detail


@pytest.mark.parametrize("second", ["before=2025-01-07", "offset=4"])
def test_a_row_in_which_pages_overlap_is_given_once(site, web, second):
    site.serve("/log", html=framed(f"{each(card, range(5))}<a href=?{second}>Older</a>"))
    site.serve(f"/log?{second}", html=framed(each(card, range(4, 8))))
    result = web.get(site.url("/log"))
    assert [row.title for row in result] == list(map(title, range(8)))
    assert result.report.complete


@pytest.mark.parametrize("has_changed", [False, True])
def test_pages_that_all_overlap_are_a_gap_only_if_the_list_has_changed(site, web, has_changed):
    def page(start, onward):
        return framed(f"{each(card, range(start, start + 9))}<a href=?page={onward}>Next</a>")

    site.serve("/log", html=page(1, 2))
    site.serve("/log?page=2", html=page(7, 3))
    site.serve("/log?page=3", html=framed(each(card, range(13, 19))))
    result = web.get(site.url("/log"))
    site.serve("/log?page=2", html=page(6 if has_changed else 7, 3))
    assert [row.title for row in result] == list(map(title, range(1, 19)))
    assert [gap.code for gap in result.report.gaps] == ["shifted"] * has_changed


def test_pages_may_count_down(site, web):
    for at, (name, older) in enumerate([("", 2), ("index-2.html", 1), ("index-1.html", None)]):
        pager = f"<a rel=next href=index-{older}.html>Older posts</a>" if older else ""
        site.serve(f"/{name}", html=framed(each(card, range(at * 4, at * 4 + 4)) + pager))
    assert [row.title for row in web.get(site.url("/"))] == list(map(title, range(12)))


def test_a_listing_ends_where_the_site_goes_on_to_another(site, web):
    def page(name, numbers, pager=""):
        head = f"<title>{name} - Town</title><link rel=next href=/tag/tools/>"
        return f"{head}{each(card, numbers)}<nav class=pagination>{pager}</nav>"

    site.serve("/blog/", html=page("Blog", range(4), "<b>1</b> <a href=page/2/>2</a>"))
    site.serve("/blog/page/2/", html=page("Blog", range(4, 7), "<a href=/blog/>1</a> <b>2</b>"))
    site.serve("/tag/food/", html=page("Food", range(3)))
    site.serve("/tag/tools/", html=page("Tools", range(20, 24)))
    for path, count in (("/blog/", 7), ("/tag/food/", 3)):
        result = web.get(site.url(path))
        assert [row.title for row in result] == list(map(title, range(count)))
        assert result.report.complete


@pytest.mark.parametrize("count", [13, 11])
def test_a_log_is_followed_by_its_shortest_jump(site, web, count):
    def jump(to, label):
        return f"<a href=/log/c{to}f>{label}</a> " * (0 < to < count)

    for at in range(count):
        jumps = each(lambda by, at=at: jump(at + by, f"{by:+}"), (-10, -5, 5, 10))
        bar = f"<div><a href=/log/c0f>(0)</a> {jumps}<a href=/log/c{count - 1}f>tip</a></div>"
        rows = each(
            lambda n: card(n, extra=f"<a href=/change/c{n}f>see</a>"), range(at, -1, -1)[:5]
        )
        site.serve(f"/log/c{at}f", html=f"{bar}<div>{rows}</div>")
    result = web.get(site.url(f"/log/c{count - 1}f"))
    assert [row.title for row in result] == list(map(title, reversed(range(count))))
    assert result.report.complete
