"""`get` on pages whose list is empty, tiny, set apart or missing."""

import pytest
from support.layouts import blurb, card, each, framed, link, title

from webquery.cli.main import run

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

HEADER = "<table><tr><th><a href=?by=a>Name</a><th><a href=?by=b>Owner</a><th><a href=?by=c>Age</a>"
OPTIONS = each(
    lambda n: (
        f"<div class=toggle><b>Option {n}</b><ul><li><a href=?o={n}>Set {n} to all</a></ul></div>"
    ),
    range(4),
)
SCRIPT_DATA = each(lambda n: f'<div class=d-none>{{"key": "{blurb(n)}"}}</div>', range(4))
PROSE = f"<p>{' '.join(map(blurb, range(12)))}</p>"


def got(site, web, html, path="/list", **keywords):
    site.serve(path, html=html)
    result = web.get(site.url(path), **keywords)
    return list(result), [gap.code for gap in result.report.gaps]


@pytest.mark.parametrize(
    "html",
    [
        f"<div style=display:none>{OPTIONS}</div><p>Nothing was found.",
        f"{HEADER}<tr><td colspan=3>There are no items in the table.</table>{SCRIPT_DATA}",
        "<p>No results.<ul><li>Check the spelling.<li>Use fewer words.<li>Try other words.</ul>",
        f"<div>{each(lambda n: f'<a href=/t/{n}>tab{n}</a>', range(6))}</div>{HEADER}</table>",
        f"<input value=zz>{HEADER}</table><script>menu()</script>",
        f"<input value=zz>{HEADER}<tbody></table><p>0 results<script src=/menu.js></script>",
        "<p>No data to display<div id=side-content></div><script src=/menu.js></script>",
        "<input value=zz><nav class=pagination><ul><li>0 results<li>118 total</ul></nav>",
        "<p>No boats have been added. Why not <a href=/add>add one</a>?",
        "<div><div>Name</div><div>Age</div><div>Views</div></div>There are no boats here, yet",
    ],
    ids=[
        "hidden options",
        "data for scripts",
        "tips",
        "tabs",
        "a script elsewhere",
        "a script file",
        "an empty box",
        "a count in the pager",
        "none added",
        "there are none",
    ],
)
def test_an_empty_listing_has_no_rows(site, web, html):
    assert got(site, web, html, "/list?q=zz") == ([], [])


def test_an_empty_table_that_a_script_may_fill_is_a_gap(site, web):
    table = HEADER.replace("<table>", "<table id=grid>")
    rows, gaps = got(site, web, f"<input value=zz>{table}</table><script>f()</script>", "/l?q=zz")
    assert not rows and gaps


@pytest.mark.parametrize("count", [1, 4])
def test_records_beside_a_denial_are_given_with_a_gap(site, web, count):
    html = framed(f"<p>No results found.<div class=list>{each(card, range(1, count + 1))}</div>")
    rows, gaps = got(site, web, html)
    assert (len(rows), gaps) == (count, ["doubtful-list"])


def test_a_slight_list_is_a_gap_until_it_is_asked_for(site, web):
    html = framed(f"{PROSE}<ul>{each(lambda n: f'<li><a href=/t/{n}>tag {n}</a>', range(4))}</ul>")
    assert got(site, web, html)[1] == ["doubtful-list"]
    assert run(["get", site.url("/list")]) == 3
    assert run(["get", site.url("/list"), "--list", "1"]) == 0
    auto = web.sql("FROM Record r SUCH THAT base = $u MATCHES AUTO", {"u": site.url("/list")})
    assert [gap.code for gap in auto.report.gaps] == ["doubtful-list"]


def test_one_row_is_the_list_beside_switches_and_a_legend(site, web):
    switches = each(lambda n: f"<span class=s><a href=?h{n}=1>Hide</a> kind {n}</span>", range(5))
    legend = each(lambda n: f"<dt>{'Nmbx'[n]}<dd>{blurb(n)}", range(4))
    html = (
        f"<fieldset>{switches}</fieldset><dl class=legend>{legend}</dl>"
        f"{HEADER.replace('<table>', '<table class=list>')}<tr><td>{link(1)}<td>Ann<td>4</table>"
    )
    rows, gaps = got(site, web, html)
    assert ([row.name for row in rows], gaps) == ([title(1)], [])


def test_a_linked_term_is_the_title_of_its_record(site, web):
    hits = each(
        lambda n: f"<div class=hit><dt><a href=/item/{n}>Page {n}</a><dd>{blurb(n)}</div>", range(5)
    )
    rows, _ = got(site, web, f"<dl>{hits}</dl>")
    assert [(r.title, r.url) for r in rows] == [
        (f"Page {n}", site.url(f"/item/{n}")) for n in range(5)
    ]


def test_a_lone_article_is_a_result(site, web):
    html = framed(f"<article><h2>{link(1)}</h2><p>{blurb(1)}</p><time>2025-01-07</time></article>")
    rows, gaps = got(site, web, html)
    assert ([row.title for row in rows], gaps) == ([title(1)], [])


def test_tables_of_labels_under_their_titles_are_records(site, web):
    tables = each(
        lambda n: (
            f"<table class=entry><tr><th>{n} May<th>{blurb(n)}"
            f"<tr><th>page:<td>{link(n)}<tr><th>size:<td>{n * 7}</table>"
        ),
        range(1, 7),
    )
    rows, gaps = got(site, web, tables)
    assert ([row.url for row in rows], gaps) == ([site.url(f"/item/{n}") for n in range(1, 7)], [])


def test_a_link_to_more_that_cannot_be_followed_is_a_gap(site, web):
    html = each(card, range(5)) + "<p><a href=/list/0>(0)</a> <a href=/list/a6a7>-60</a>"
    assert got(site, web, html)[1] == ["pager-not-followed"]


def test_a_short_page_whose_records_were_read_needs_no_browser(site, web):
    menu = "<div id=drop></div><script>document.getElementById('drop').innerHTML = 'x'</script>"
    rows, gaps = got(site, web, f"{menu}{HEADER}<tr><td>{link(1)}<td>Ann<td>4</table>")
    assert (len(rows), gaps) == (1, [])


def post(n):
    return (
        f"<article><h1>{link(n)}</h1><span class=by>By writer {n}</span>"
        f"<span class=views>{n * 7} views</span><p>{blurb(n)}</p></article>"
    )


@pytest.mark.parametrize(("on_second", "first"), [(False, 1), (True, 2)])
def test_a_featured_record_counts_unless_every_page_has_it(site, web, on_second, first):
    def page(numbers, is_featured):
        posts = each(lambda n: f"<li>{post(n)}", numbers)
        return f"<aside id=featured>{post(1)}</aside>" * is_featured + f"<ol id=posts>{posts}</ol>"

    site.serve("/list?page=2", html=page(range(7, 12), on_second))
    rows, gaps = got(site, web, page(range(2, 7), True) + "<a href=?page=2>Next</a>")
    assert ([row.title for row in rows], gaps) == (list(map(title, range(first, 12))), [])


def test_a_lazy_image_has_an_absolute_address(site, web):
    cards = each(lambda n: card(n, extra=f"<img src=/blank.gif data-src=/{n}.jpg>"), range(5))
    rows, _ = got(site, web, framed(cards))
    assert [row.image for row in rows] == [site.url(f"/{n}.jpg") for n in range(5)]


def test_words_go_into_the_first_of_several_boxes_with_a_note(site, web):
    site.serve("/", html="<form action=/find>Title <input name=t> Author <input name=a></form>")
    site.serve("/find?t=sea&a=", html=framed(each(card, range(5))))
    result = web.get(site.url("/"), search="sea")
    assert len(list(result)) == 5
    assert any("'Title'" in note and "'Author'" in note for note in result.report.notes)


@pytest.mark.parametrize(
    "layout", ["<section id=main>{}</section>{}", "<main><div>{}</div>{}</main>"]
)
def test_one_result_is_the_list_beside_a_longer_sidebar(site, web, layout):
    def box(n):
        links = each(lambda m: f"<li><a href=/by/{n}/{m}>{blurb(m)[:30]}</a>", range(n, n + 7))
        return f"<div class=box><h3>Box {n}</h3><ul>{links}</ul></div>"

    result = (
        f"<div class=found-item><header><h1>{link(1)}</h1></header><time>2025-01-07</time></div>"
    )
    html = layout.format(f"<hr>{result}", f"<aside>{each(box, range(4))}</aside>")
    rows, gaps = got(site, web, html)
    assert ([row.title for row in rows], gaps) == ([title(1)], [])


def test_a_log_has_neither_its_own_heading_nor_ages_in_its_titles(site, web):
    entries = each(
        lambda n: (
            f"<div class=head><a class=title href=/item/{n}><span class=age>{n} days ago</span>"
            f"{title(n)}</a></div><div class=message>{blurb(n)}</div>"
        ),
        range(2, 9),
    )
    rows, gaps = got(
        site, web, f"<div class=head><a class=title href=/item/0>Log</a></div>{entries}"
    )
    assert ([row.title for row in rows], gaps) == (list(map(title, range(2, 9))), [])


@pytest.mark.parametrize("row", ["<tr><td>part {}<td>{}", "<tr><th>part {}<td><span>{}</span>"])
def test_details_come_from_unmarked_labels_and_wrapped_values(site, web, row):
    for n in range(4):
        cells = each(lambda m, n=n: row.format("abcdefghij"[m], f"P{m}-{n}"), range(10))
        site.serve(f"/item/{n}", html=f"<table>{cells}</table>")
    rows, _ = got(site, web, framed(each(card, range(4))), details=True)
    assert [found.part_j for found in rows] == [f"P9-{n}" for n in range(4)]


def test_one_result_has_no_columns_from_the_page_round_it(site, web):
    html = f"<div class=row><h1>Search</h1><b>1</b> result<ol><li>{card(1)}</ol></div>"
    rows, _ = got(site, web, html)
    assert rows[0]._fields == ("title", "url", "summary", "price")


def test_details_have_the_paragraphs_and_a_link_after_its_label(site, web):
    for n in range(4):
        text = f"<p>{blurb(n)} {blurb(n + 1)}<p>Filed as {n}."
        site.serve(f"/item/{n}", html=f"<div>Maker: <a href=/m/{n}>Firm {n}</a></div>{text}")
    rows, _ = got(site, web, framed(each(card, range(4))), details=True)
    assert (rows[2].maker, rows[2].paragraphs[1]) == ("Firm 2", "Filed as 2.")


def test_all_the_links_after_a_label_are_its_values(site, web):
    def tagged(n):
        tags = each(lambda m: f"<a href=/t/{m}>t{m}</a> ", range(n, n + 1 + n % 2))
        return card(n, extra=f"<div><b>Topic{'s' * (n % 2)}:</b> {tags}</div>")

    rows, _ = got(site, web, framed(each(tagged, range(6))))
    assert [row.topics for row in rows[:2]] == [["t0"], ["t1", "t2"]]


def test_links_to_people_and_categories_are_named_so(site, web):
    posts = each(
        lambda n: (
            f"<div class=post><a href=/user/{n % 2}>Writer {'AB'[n % 2]}</a><p>{blurb(n)}</p>"
            f"<i><a href=/category/{n % 3}>Kind {'XYZ'[n % 3]}</a></i></div>"
        ),
        range(8),
    )
    rows, _ = got(site, web, framed(posts))
    assert (rows[1].author, rows[1].category) == ("Writer B", "Kind Y")


def test_a_search_form_that_a_page_has_twice_is_one(site, web):
    site.serve("/", html="<form action=/><input name=q></form><form><input name=q></form>")
    site.serve("/?q=sea", html=framed(each(card, range(5))))
    assert len(list(web.get(site.url("/"), search="sea"))) == 5
