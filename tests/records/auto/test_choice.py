import gzip
import json
import random

import pytest
from support.layouts import blurb, card, each, framed, link, title

from webquery.documents.page import Page
from webquery.errors import SourceError
from webquery.records.auto.choice import choose
from webquery.records.page_records import read_records
from webquery.settings.fields import Settings

TWELVE = range(1, 13)
DAYS = [(1, 2, 3), (4,), (5, 6, 7, 8), (9,), (10, 11, 12)]
ADVERT = (
    '<div class="card"><span>Sponsored</span><h3><a href="https://ads.example/1">Buy it</a></h3>'
    '<p class="summary">The best there is.</p><span class="cost">£9.99</span></div>'
)
LAYOUTS = {
    "days": each(
        lambda d: f"<h2>Day {d[0]}</h2><ul>{each(lambda n: f'<li>{link(n)}', d)}</ul>", DAYS
    ),
    "wrapped days": each(lambda d: f"<section><h2>Day {d[0]}</h2>{each(card, d)}</section>", DAYS),
    "headings between": each(lambda d: f"<h2>Day {d[0]}</h2>{each(card, d)}", DAYS),
    "grid": each(lambda n: f"<div class=row>{each(card, range(n, n + 3))}</div>", (1, 4, 7, 10)),
    "table as grid": "<table>"
    + each(lambda n: "<tr>" + each(lambda m: f"<td>{card(m)}", range(n, n + 3)), (1, 4, 7, 10))
    + "</table>",
    "terms": f"<dl>{each(lambda n: f'<dt>{link(n)}<dd>{blurb(n)}', TWELVE)}</dl>",
    "flat": each(lambda n: f"<h3>{link(n)}</h3><p>{blurb(n)}</p><hr>", TWELVE),
    "pairs of rows": "<table>"
    + each(
        lambda n: (
            f"<tr class=thing><td>{n}.<td>{link(n)}<tr><td><td class=sub>{blurb(n)}"
            f"<a href=/user/{n}>user{n}</a><tr class=spacer>"
        ),
        TWELVE,
    )
    + "<tr><td><td><a href=/more>More</a></table>",
    "featured": f'<div class="hero"><h2>{link(1)}</h2><img src=/1.png><p>{blurb(1)}</p></div>'
    + each(card, TWELVE[1:]),
    "featured above": f'<div class="lead"><article class="hero"><h2>{link(1)}</h2><p>{blurb(1)}'
    f"</article></div><div class=rest>{each(card, TWELVE[1:])}</div>",
    "striped": each(lambda n: card(n, f"{('odd', 'even')[n % 2]} post-{n + 100}"), TWELVE),
    "adverts": each(card, TWELVE[:4]) + ADVERT + each(card, TWELVE[4:]) + card(99, "card ad"),
    "sentinel": each(card, TWELVE) + '<div class="card" hx-get="?page=2">Loading…</div>',
    "header and pager": "<ul><li class=row><b>Name</b> <b>Notes</b>"
    + each(lambda n: f"<li class=row>{link(n)} <span>{blurb(n)}</span>", TWELVE)
    + "<li class=row><a href=?page=2>Next</a></ul>",
    "generated names": each(lambda n: card(n, "css-1x9k2pq Card_root__a8Zq1"), TWELVE),
    "tags in each": each(
        lambda n: card(
            n,
            extra=f"<ul>{each(lambda t: f'<li><a href=/t/{t}>tag {t}</a>', range(n, n + 6))}</ul>",
        ),
        TWELVE,
    ),
    "bare links": each(lambda n: f"{link(n)}<br>", TWELVE),
    "paragraphs": each(lambda n: f"<p>{link(n)}<br>{blurb(n)}</p>", TWELVE),
    "index": "<pre><a href=../>../</a>\n"
    + each(lambda n: f"{link(n)}     0{n % 9 + 1}-Mar-2024 10:{n + 10}    {n}00\n", TWELVE)
    + "</pre>",
    "plain text": "<pre>"
    + each(lambda n: f"{link(n)}\n 2024-03-{n + 10} 10:00 UTC\n", TWELVE)
    + "</pre><pre>This archive has <a href=/help/mirror/>a mirror</a> that anyone may copy</pre>",
    "a random few above": f"<div class=random-picks><div>{each(card, (40, 41, 42))}</div></div>"
    f"<div class=all><div>{each(card, TWELVE)}</div></div>",
    "a body for each row": "<table><thead><tr><th>Title<th>Notes<th>Size</thead>"
    + each(lambda n: f"<tbody><tr><th>{link(n)}<td>{blurb(n)}<td>{n}</tbody>", TWELVE)
    + "</table>",
    "header and parent": "<ul><li><span class=name>Name</span><span class=size>Size</span>"
    "<li><a href=/><span class=name>..</span><span class=size></span></a>"
    + each(
        lambda n: (
            f"<li><a href=/item/{n}><span class=name>{title(n)}</span>"
            f"<span class=size>{n}0</span></a>"
        ),
        TWELVE,
    )
    + "</ul>",
    "threads": "<ul>"
    + each(
        lambda d: (
            f"<li>{link(d[0])} <i>user{d[0]}</i><ul>"
            + each(lambda n: f"<li>{link(n)} <i>user{n}</i>", d[1:])
            + "</ul>"
        ),
        DAYS,
    )
    + "</ul>",
    "linked cards": each(
        lambda n: f"<a class=tile href=/item/{n}><h3>{title(n)}</h3><p>{blurb(n)}</p></a>", TWELVE
    ),
    "related": each(card, TWELVE) + f"<div class=related>{each(card, range(20, 24))}</div>",
    "a table for each": each(
        lambda n: (
            f"<table class=result><tr><td colspan=2>{link(n)}<tr><th>Notes<td>{blurb(n)}"
            f"<tr><th>Size<td>{n}</table>"
        ),
        TWELVE,
    ),
}


def page_of(html, url="http://shop.test/list"):
    return Page(url, html.encode(), {"content-type": "text/html; charset=utf-8"})


def read(*htmls, number=None):
    pages = list(map(page_of, htmls))
    choice = choose(pages, Settings(), number=number)
    fields = read_records(pages[0], choice.spec, Settings()).fields
    return choice, {field.name: field.to_list() for field in fields}


def urls(numbers):
    return [f"http://shop.test/item/{n}" for n in numbers]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_record_once_with_its_title_and_link(layout):
    choice, columns = read(framed(LAYOUTS[layout]))
    assert columns["url"] == urls(TWELVE)
    assert columns["title"] == list(map(title, TWELVE))
    assert choice.doubt is None


@pytest.mark.parametrize("layout", ["terms", "flat", "pairs of rows"])
def test_a_record_includes_the_siblings_that_continue_it(layout):
    _, columns = read(framed(LAYOUTS[layout]))
    assert any(all(blurb(n) in v for n, v in zip(TWELVE, c, strict=True)) for c in columns.values())


@pytest.mark.parametrize(
    ("layout", "matches"),
    [
        ("grid", "div.card"),
        ("striped", "#page > div"),
        ("generated names", 'div[class*="Card_root__"]'),
    ],
)
def test_selectors_use_what_lasts(layout, matches):
    assert read(framed(LAYOUTS[layout]))[0].spec.matches == matches


@pytest.mark.parametrize("layout", ["days", "wrapped days", "headings between"])
def test_the_heading_above_a_record_is_a_column(layout):
    sections = [f"Day {day[0]}" for day in DAYS for _ in day]
    assert read(framed(LAYOUTS[layout]))[1]["section"] == sections


def test_the_text_after_a_link_is_a_column():
    columns = read(LAYOUTS["index"])[1]
    assert (columns["date"][0], columns["size"][0]) == ("02-Mar-2024 10:11", "100")
    noted = each(lambda n: f"{link(n)} {blurb(n)}<br>", TWELVE)
    assert read(f"<pre>{noted}</pre>")[1]["description"][0] == blurb(1)


def two_lists(first, second, words=""):
    teasers = each(lambda n: f"<li><b>{link(n)}</b> <i>{blurb(n)}</i> <u>{n} views</u>", second)
    return framed(f"<div><p>{words}</p>{each(card, first)}</div><div><ol>{teasers}</ol></div>")


def test_what_the_second_page_repeats_is_furniture():
    first, second = two_lists(range(1, 5), range(50, 70)), two_lists(range(5, 9), range(50, 70))
    assert read(first)[1]["url"] == urls(range(50, 70))
    choice, columns = read(first, second)
    assert (columns["url"], choice.doubt) == (urls(range(1, 5)), None)


def test_the_stated_count_decides_between_lists():
    html = two_lists(range(1, 7), range(50, 62), "Showing 1-6 of 48 results")
    assert read(html)[1]["url"] == urls(range(1, 7))


def test_close_lists_are_named():
    html = two_lists(range(1, 11), range(50, 60))
    choice, columns = read(html)
    assert "--list 2" in choice.doubt.advice
    assert {columns["url"][0], read(html, number=2)[1]["url"][0]} == set(urls((1, 50)))


def test_one_result_is_a_list_where_the_page_says_so():
    assert read(framed(f"<p>1 result</p>{card(3)}"))[1]["title"] == [title(3)]


def test_the_page_of_one_thing_is_not_taken_for_an_empty_or_a_counted_listing():
    choice, _ = read(framed(f"<div class=list>{card(3)}</div><p>1 Participants</p>"))
    assert "may be no listing" in choice.doubt.reason
    choice, _ = read(framed(f"<div class=list>{card(3)}</div><p>No project</p>"))
    assert "may be no listing" in choice.flaw


FILTERS = (
    "<form>"
    + each(
        lambda n: f"<div class=field><label>Narrow the list by {title(n)}</label><input></div>",
        range(6),
    )
    + "</form>"
)


def test_a_form_is_no_list_beside_one_result():
    choice, columns = read(framed(f"{FILTERS}<div class=list>{card(3)}</div>"))
    assert columns["title"] == [title(3)]
    assert "one record" in choice.doubt.reason


def test_rows_whose_only_text_is_a_header_cell():
    rows = each(lambda n: f"<tr><td><input type=checkbox><th>{link(n)}", TWELVE)
    head = "<thead><tr><th><input type=checkbox><th>Report</thead>"
    _, columns = read(framed(f"<form><table>{head}<tbody>{rows}</table></form>"))
    assert columns == {"report": list(map(title, TWELVE)), "url": urls(TWELVE)}


def test_the_menu_of_a_restaurant_is_content():
    assert read(framed(f"<div class=menu>{each(card, TWELVE)}</div>"))[1]["url"] == urls(TWELVE)


def test_menus_and_paragraphs_are_no_records():
    article = each(lambda n: f"<p>{blurb(n) * 6}</p>", TWELVE)
    with pytest.raises(SourceError, match="no repeated records"):
        read(framed(article))


def test_columns_are_named_by_meaning_and_label():
    def record(n):
        return (
            f'<li class="tw-flex result"><img data-src=http://shop.test/{n}.jpg src=/blank.gif>'
            f'<a class=gt-ellipsis href=/item/{n} title="{title(n)}">{title(n)[:9]}...</a>'
            f" by <a href=/u/{n}>Writer {n}</a> <time datetime=2024-03-{n:02}>{n} days ago</time>"
            f"<span>€{n},50</span><span itemprop=isbn>0{n}77</span><p>Stock: {n * 3}</p>"
            f"<dl>{f'<dt>Size class<dd>C{n}' * (n % 2)}<dt>Size<dd>{n} cm</dl>"
            "<span class=shop>The Shop</span><button>Buy</button><span class=none></span>"
        )

    choice, columns = read(framed(f"<ul>{each(record, TWELVE)}</ul>"))
    assert {column.name: column.type for column in choice.spec.columns} == {
        **dict.fromkeys(["title", "url", "image", "author", "isbn", "size_class"], "VARCHAR"),
        "date": "DATE",
        "price": "DECIMAL",
        "stock": "INTEGER",
        "size": "INTEGER",
    }
    assert columns["title"][0] == title(1)
    assert columns["image"][0] == "http://shop.test/1.jpg"
    assert columns["size"][:2] == ["1 cm", "2 cm"]


def test_a_field_that_only_the_second_page_has_is_a_column():
    later = each(lambda n: card(n, extra=f"<span class=rating>{n}</span>"), range(13, 25))
    assert read(framed(each(card, TWELVE)), framed(later))[1]["rating"] == [None] * 12


@pytest.mark.parametrize("seed", range(20))
def test_a_list_is_found_among_random_fillers(seed):
    rng = random.Random(seed)
    numbers = range(1, rng.randint(5, 30))
    classes = rng.choice(["card", "", "col-4 mb-2", "x7k2p9"])
    extras = ["", "<em class=new>New</em>", "<img src=/a.png>", "<p>In stock</p>"]
    parts = [card(n, classes, rng.choice(extras)) for n in numbers]
    fillers = [
        "<div></div>",
        "<h2>More</h2>",
        f'<div class="{classes}"><a href=/join>Join us</a></div>',
    ]
    for filler in rng.sample(fillers, rng.randint(0, 3)):
        parts.insert(rng.randint(0, len(parts)), filler)
    depth = rng.randint(0, 4)
    html = framed("<div>" * depth + "".join(parts) + "</div>" * depth)
    assert read(html)[1]["url"] == urls(numbers)


def test_real_pages(shared_data):
    folder = shared_data / "real-web" / "records"
    exact = 0
    for case in json.loads((folder / "gold.json").read_text())[::3]:
        body = gzip.decompress((folder / "pages" / f"{case['id']}.html.gz").read_bytes())
        page = Page(case["url"], body, {"content-type": f"text/html; charset={case['charset']}"})
        count = read_records(page, choose([page], Settings()).spec, Settings()).count
        exact += case["count"] <= count <= case["count"] + len(case["optional"])
    assert exact >= 13
