"""Pagers in the styles of real frameworks, and things that only look like them."""

import json
import random
from collections import defaultdict

import pytest

from webquery.documents.page import Page
from webquery.navigation.pagination.fingerprints import fingerprint, sketch
from webquery.navigation.pagination.listing import (
    next_url,
    scripted_next,
    unfollowed,
)
from webquery.navigation.pagination.page_numbers import page_key

ORIGIN = "https://shop.example"


def html(at, body, **headers):
    return Page(ORIGIN + at, body.encode(), {"content-type": "text/html; charset=utf-8", **headers})


def api(at, value):
    return Page(ORIGIN + at, json.dumps(value).encode(), {"content-type": "application/json"})


def xml(at, body):
    return Page(ORIGIN + at, body.encode(), {"content-type": "application/xml"})


def cases(**named):
    return [pytest.param(*case, id=name) for name, case in named.items()]


def links(pattern, *numbers, wrap="{} "):
    return "".join(wrap.format(f'<a href="{pattern.format(n)}">{n}</a>') for n in numbers)


def django(current, *shown):
    entries = [
        "… "
        if n is ...
        else f'<span class="this-page">{n}</span> '
        if n == current
        else links("?o=1&amp;p={}", n)
        for n in shown
    ]
    return f'<p class="paginator">{"".join(entries)} 2000 books <a href="?all=">Show all</a></p>'


ROWS = "<table><tr><td><a href='/l/1'>1</a><tr><td><a href='/l/2'>2</a><td>3</table>"
STEPS = '<article><a href="/guide/next-steps">Next steps</a></article>'
SLIDES = '<div class="carousel"><a class="carousel-control-next" href="/l?slide=2">Next</a></div>'

GOES_ON = cases(
    head_link=("/l", '<link rel="next" href="/l/b">', "/l/b"),
    relation_among_others=("/l", '<a rel="nofollow NEXT" href="b#top">x</a>', "/b"),
    base_element=("/l", '<base href="/shop/"><a href="b">Next</a>', "/shop/b"),
    django_admin_first=("/l?o=1", ROWS + django(1, 1, 2, 3, 4, ..., 19, 20), "/l?o=1&p=2"),
    django_admin_middle=("/l?o=1&p=9", django(9, 1, 2, ..., 8, 9, 10, ..., 20), "/l?o=1&p=10"),
    django_paginator=(
        "/l?page=2",
        '<a href="?page=1">« first</a><a href="?page=1">previous</a><span>Page 2 of 9.</span>'
        '<a href="?page=3">next</a><a href="?page=9">last »</a>',
        "/l?page=3",
    ),
    drupal_counts_from_zero=(
        "/l",
        '<ul class="pager"><li class="is-active"><a href="?page=0"><span>Current page</span> 1</a>'
        '<li><a href="?page=1"><span>Page</span> 2</a><li><a href="?page=7">Last »</a></ul>',
        "/l?page=1",
    ),
    bootstrap=(
        "/l?page=2",
        '<ul class="pagination"><li><a href="?page=1">«</a><li><a href="?page=1">1</a>'
        '<li class="active"><a href="#">2 <span class="sr-only">(current)</span></a>'
        '<li><a href="?page=3">3</a><li><a href="?page=30">»</a></ul>',
        "/l?page=3",
    ),
    wordpress_numbers=(
        "/blog/",
        '<span class="page-numbers current">1</span>' + links("/blog/page/{}/", 2, 3),
        "/blog/page/2/",
    ),
    wordpress_older=(
        "/page/2/",
        '<div class="nav-previous"><a href="/page/3/">← Older posts</a></div>'
        '<div class="nav-next"><a href="/">Newer posts →</a></div>',
        "/page/3/",
    ),
    wordpress_previous_entries=(
        "/page/2/",
        '<a href="/page/3/">« Previous Entries</a> <a href="/">Next Entries »</a>',
        "/page/3/",
    ),
    comments_before_next_post=(
        "/post",
        '<link rel="next" href="/other-post"><b>1</b>' + links("/post?page={}", 2),
        "/post?page=2",
    ),
    phpbb_offsets=(
        "/f?f=2&start=25",
        '<a href="f?f=2">1</a>, <strong>2</strong>, <a href="f?f=2&start=50">3</a>',
        "/f?f=2&start=50",
    ),
    ranges=("/l", '<b>1-10</b> | <a href="?offset=10">11-20</a>', "/l?offset=10"),
    all_numbers_linked=("/l", links("?page={}", 1, 2, 3), "/l?page=2"),
    all_linked_offsets=(
        "/l?skip=20",
        "".join(f'<a href="?skip={20 * n}&x=1">{n + 1}</a> ' for n in range(4)),
        "/l?skip=40&x=1",
    ),
    current_left_out=("/l?page=2", links("?page={}", 1, 3, 4), "/l?page=3"),
    bare_text_current=(
        "/l?n=2",
        "Pages: " + links("?n={}", 1) + "[2] " + links("?n={}", 3),
        "/l?n=3",
    ),
    unknown_parameter_window=(
        "/l?n=7",
        links("?n={}", 5, 6) + "<b>7</b> " + links("?n={}", 8, 9),
        "/l?n=8",
    ),
    static_files=("/list.html", "<b>1</b>" + links("list_{}.html", 2, 3), "/list_2.html"),
    after_a_post=("/search", '<div class="pager"><b>1</b>' + links("/r/ab/{}", 2), "/r/ab/2"),
    thousands=(
        "/l?page=999",
        '<em>999</em> <a href="?page=1000">1,000</a>',
        "/l?page=1000",
    ),
    next_jumps_a_block=(
        "/l",
        "<b>1</b>" + links("?page={}", 2, 3) + '<a href="?page=11">다음</a>',
        "/l?page=2",
    ),
    ellipsis_is_the_next=(
        "/l?page=10",
        links("?page={}", 9) + '<span>10</span> <a href="?page=11">...</a>',
        "/l?page=11",
    ),
    single_before_double=("/l", '<a href="?page=9">»</a><a href="?page=2">›</a>', "/l?page=2"),
    lone_double=("/l?page=2", '<a href="?page=1">«</a><a href="?page=3">»</a>', "/l?page=3"),
    aria_label=("/l", '<a href="/b" aria-label="Go to next page"><svg></svg></a>', "/b"),
    title=("/l", '<a href="/b" title="Next page">»</a>', "/b"),
    image=("/l", '<a href="/b"><img src="r.gif" alt="Next"></a>', "/b"),
    icon=("/l", '<a href="?page=2"><i class="fa fa-chevron-right"></i></a>', "/l?page=2"),
    class_only=("/l", '<a class="pagination__next" href="/b"></a>', "/b"),
    item_class=("/l", '<ul><li class="next"><a href="/b"><i></i></a></ul>', "/b"),
    tailwind=("/l", '<a class="disabled:opacity-50" href="/b">Next</a>', "/b"),
    mediawiki=("/l", '(previous 50 | <a href="?from=Oak">next 50</a>)', "/l?from=Oak"),
    datasette=("/db/t", ROWS + '<p><a href="/db/t?_next=100">Next page</a>', "/db/t?_next=100"),
    more_by_cursor=("/l", '<a href="?after=t3_x">More</a>', "/l?after=t3_x"),
    htmx=("/l", '<button hx-get="/l?page=2">Load more</button>', "/l?page=2"),
    manual=("/a.html", '<a href="b.html">Next: Installing the last release</a>', "/b.html"),
    comic=("/comic/7/", '<a href="/comic/8/">&gt;</a><a href="/comic/900/">&gt;|</a>', "/comic/8/"),
    unknown_language=(
        "/l?page=2",
        '<a href="?page=1">Nyuma</a><a href="?page=3">Mbele</a>',
        "/l?page=3",
    ),
    events=("/l", '<div class="calendar"><a href="?offset=20">Next</a>', "/l?offset=20"),
    numbers_in_prose=(
        "/l",
        '<a href="/l/1">1</a> 2 <p><a href="?_next=9">Next page</a>',
        "/l?_next=9",
    ),
    beside_decoys=("/l", STEPS + SLIDES + '<a href="?page=2">Next</a>', "/l?page=2"),
    numbers_beside_decoys=(
        "/l",
        '<a href="/tour">Next</a><b>1</b>' + links("?page={}", 2),
        "/l?page=2",
    ),
    other_listing_in_the_sidebar=(
        "/l",
        '<aside><a href="/news?page=2">Next</a></aside><a href="?page=2">Next</a>',
        "/l?page=2",
    ),
    page_sizes=(
        "/l",
        "<b>10</b>" + links("?per_page={}", 20, 50) + '<p>Go <a href="?page=2">Next</a>',
        "/l?page=2",
    ),
    path_changes_and_prev_exists=(
        "/l/page/2",
        '<a href="/l">Previous</a><a href="/l/page/3">Next</a>',
        "/l/page/3",
    ),
)

ENDS = cases(
    nothing=("/l", "<p>One page"),
    django_admin_last=("/l?o=1&p=20", STEPS + django(20, 1, 2, ..., 19, 20)),
    disabled_item=("/l?page=3", '<li class="disabled"><a href="?page=4">Next</a>'),
    aria_disabled=("/l", '<a rel="next" aria-disabled="true" href="?page=2">Next</a>'),
    dead_link=("/l", '<nav class="pagination"><a href="#">Next</a></nav>'),
    itself=("/l?a=1&page=3", '<a rel="next" href="?page=3&a=1">Next</a>'),
    wraps_to_one=("/l?page=3", '<a rel="next" href="?page=1">Next</a>'),
    wraps_to_bare=("/l/page/3/", '<a href="/l/">Next</a>'),
    wraps_to_offset_zero=("/l?offset=40", '<a href="?offset=0">Next</a>'),
    last_arrow=("/l", '<a href="?page=9" title="Last page">»</a><a href="?page=9">&gt;|</a>'),
    last_class=("/l", '<a class="last" href="?page=9">»</a>'),
    steps=("/l", STEPS + '<a href="/nextjs">Next.js</a><a href="/item/1">Read more »</a>'),
    carousel=("/l", SLIDES),
    row_arrows=("/l", '<a href="/item/oak">›</a><a href="/item/ash">→</a>'),
    products=("/", '<a href="/p/1">Oak</a><a href="/p/2">Ash</a><a href="/p2.html">Elm</a>'),
    chosen_filter=("/l?r=1", '<ul id="changelist-filter">' + links("?r={}", 1, 2, wrap="<li>{}")),
    id_and_count=(
        "/l",
        "<table><tr><td><a href='/l/1'>1</a><td>2<tr><td>1<td><a href='/o/2'>2</a></table>",
    ),
    row_ids=("/l", ROWS),
    footnotes=("/l", links("#note{}", 1, 2)),
    shoe_sizes=("/l", "<b>38</b>" + links("?size={}", 39, 40)),
    ratings=("/l", links("?stars={}", 1, 2, 3)),
    calendar=("/l", '<div class="calendar"><b>1</b>' + links("/day/{}", 2, 3)),
    other_site=("/l", '<a href="https://ring.example/">Next</a>'),
    local_file=("/l", '<link rel="next" href="file:///tmp/a.html"><a href="mailto:a">Next</a>'),
    unrelated_next_after_the_last_number=(
        "/l?page=2",
        links("?page={}", 1) + '<b>2</b><p>See <a href="/tour">Next</a>',
    ),
    unrelated_next_beside_a_disabled_one=(
        "/l?c=x",
        '<nav class="pager"><span class="disabled">Next</span></nav><a href="/tour">Next</a>',
    ),
    unrelated_next_on_a_numbered_page=(
        "/l?page=3",
        '<a href="/tour">Next</a><a href="?page=2">Previous</a>',
    ),
    next_past_the_last_number=(
        "/l?page=2",
        links("?page={}", 1) + '<b>2</b><a href="?page=2">»</a>',
    ),
)


@pytest.mark.parametrize(("at", "body", "expected"), GOES_ON)
def test_html_goes_on(at, body, expected):
    assert next_url(html(at, body)) == ORIGIN + expected


@pytest.mark.parametrize(("at", "body"), ENDS)
def test_html_ends_quietly(at, body):
    assert (next_url(html(at, body)), unfollowed(html(at, body))) == (None, None)


@pytest.mark.parametrize(
    "label",
    [
        *("NEXT >>", "Next 20 results", "Weiter", "Nächste Seite", "Page suivante", "Siguiente ›"),
        *("Próxima", "Pagina successiva", "Volgende", "Nästa", "Następna", "Další", "Sonraki"),
        *("Следующая →", "Далі", "Επόμενη", "التالي", "הבא", "अगला", "ถัดไป", "Trang sau"),
        *("下一页", "下一頁", "次へ", "次の20件", "다음"),
    ],
)
def test_next_in_other_languages(label):
    assert next_url(html("/a", f'<a href="/z">Zurück</a><a href="/b">{label}</a>')) == f"{ORIGIN}/b"


@pytest.mark.parametrize(
    ("header", "expected"),
    cases(
        github=('</l?page=9>; rel="last", </l?page=2>; rel="next"', "/l?page=2"),
        bare_with_commas=("</l?ids=1,2>;rel=next", "/l?ids=1,2"),
        several_relations=('</b>; title="a, rel=prev"; REL="Next last"', "/b"),
        only_in_a_title=('</b>; title="rel=next"; rel="prev"', None),
        sentry_end=('</l?cursor=1>; rel="next"; results="false"', None),
    ),
)
def test_link_header(header, expected):
    assert next_url(html("/l", "<p>x", link=header)) == (expected and ORIGIN + expected)


ITEMS = [{"id": 1, "next": "/item/2"}, {"id": 2}]


@pytest.mark.parametrize(
    "envelope",
    [
        {"next": "100", "next_url": f"{ORIGIN}/l?c=2"},
        {"count": 9, "next": f"{ORIGIN}/l?c=2", "previous": None},
        {"links": {"next": "/l?c=2"}},
        {"_links": {"next": {"href": "/l?c=2{&sort}"}}},
        {"links": [{"rel": "self", "href": "/l"}, {"rel": "next", "href": "l?c=2"}]},
        {"link": [{"relation": "next", "url": "/l?c=2"}]},
        {"@odata.nextLink": "l?c=2"},
        {"d": {"__next": "/l?c=2"}},
        {"paging": {"cursors": {"after": "x"}, "next": "/l?c=2"}},
        {"paging": {"next": {"after": "x", "link": "/l?c=2"}}},
        {"meta": {"pagination": {"links": {"next": "/l?c=2"}}}},
        {"next_page_url": "/l?c=2"},
        {"hydra:view": {"hydra:next": "/l?c=2"}},
        {"next": "/l?c=2", "facets": {"has_more": False}},
        {"nextRecordsUrl": "/l?c=2"},
        {"search_metadata": {"next_results": "?c=2"}},
    ],
    ids=str,
)
def test_json_next_address(envelope):
    assert next_url(api("/l", {"items": ITEMS, **envelope})) == f"{ORIGIN}/l?c=2"


@pytest.mark.parametrize(
    ("at", "envelope"),
    [
        ("/l", {}),
        ("/l?c=9", {"next": None, "next_url": None, "total_count": 900}),
        ("/l", {"has_more": False, "next_cursor": "x"}),
        ("/l", {"response_metadata": {"next_cursor": ""}}),
        ("/l?c=9", {"paging": {"cursors": {"before": "w", "after": "x"}, "previous": "/l?c=8"}}),
        ("/l?cursorMark=x", {"nextCursorMark": "x"}),
        ("/l?page=2", {"page": 2, "total_pages": 2}),
        ("/l?skip=3", {"skip": 3, "total": 5}),
        ("/l?page=4", {"next": "/l?page=1"}),
        ("/l", {"total_count": 2}),
    ],
    ids=str,
)
def test_json_ends_quietly(at, envelope):
    page = api(at, {"items": ITEMS, **envelope})
    assert (next_url(page), unfollowed(page)) == (None, None)


@pytest.mark.parametrize(
    ("page", "named"),
    cases(
        token=(api("/l", {"items": ITEMS, "nextPageToken": "CAUQAA"}), "cursor"),
        token_like_a_path=(api("/l", {"items": ITEMS, "next": "/9j+QA=="}), "cursor"),
        stripe=(api("/l", {"data": ITEMS, "has_more": True}), "more"),
        relay=(api("/l", {"data": {"books": {"pageInfo": {"hasNextPage": True}}}}), "more"),
        pages=(api("/l", {"items": ITEMS, "page": 1, "total_pages": 3}), "page 1 of 3"),
        total=(api("/l", {"items": ITEMS, "total_count": 40}), "2 of 40"),
        oai=(xml("/l", "<o><list><resumptionToken>x</resumptionToken></list></o>"), "cursor"),
        malformed=(xml("/l", "<feed>"), "cannot be read"),
        no_neighbour=(html("/l", "<b>1</b> … " + links("?page={}", 9)), "later pages"),
    ),
)
def test_more_that_cannot_be_followed_is_a_gap(page, named):
    assert next_url(page) is None
    assert unfollowed(page).kind == "truncated"
    assert named in unfollowed(page).detail


@pytest.mark.parametrize(
    "body",
    [
        "<button id=go>Load more</button>",
        '<p class="pager"><b>1</b> <a id=go href="javascript:post(2)">2</a>',
        '<nav aria-label="Pagination"><button>»</button><button id=go>Next</button></nav>',
    ],
)
def test_a_scripted_control_needs_the_browser(body):
    page = html("/l", body)
    assert next_url(page) is None
    assert unfollowed(page).kind == "needs-browser"
    assert scripted_next(page).attr("id") == "go"


@pytest.mark.parametrize(
    ("feed", "expected"),
    [
        ('<feed xmlns="u"><link rel="self" href="a"/><link rel="next" href="b"/></feed>', "/b"),
        ('<rss xmlns:a="u"><channel><a:link rel="next" href="?p=2"/></channel></rss>', "/a?p=2"),
        ('<feed><entry><link rel="next" href="b"/></entry></feed>', None),
    ],
)
def test_feeds(feed, expected):
    assert next_url(xml("/a", feed)) == (expected and ORIGIN + expected)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/l?a=1&b=x%20y", "/l?b=x+y&a=1#top", True),
        ("/l", "/l?offset=0", True),
        ("/l", "/l?page=0", True),
        ("/l", "/l?page=1", False),
        ("/l?sort=a&sort=b", "/l?sort=b&sort=a", False),
        ("/l?c=%E9", "/l?c=%E8", False),
    ],
)
def test_page_key(one, other, same):
    assert (page_key(ORIGIN + one) == page_key(ORIGIN + other)) is same


def test_fingerprint_ignores_what_follows_the_address():
    def listing(at, token, item):
        return html(
            at,
            f'<link rel=canonical href="{at}"><a href="/login?next={at}">Log in</a><!--{token}-->'
            f'<input type=hidden value={token}><a href="{item}">Oak</a><a href="{at}&o=1">Sort</a>',
        )

    first = fingerprint(listing("/l?q=a", 1, "/item?id=1"))
    assert first == fingerprint(listing("/l?q=a&page=1", 2, "/item?id=1"))
    assert first != fingerprint(listing("/l?q=a", 1, "/item?id=2"))


def test_pages_with_one_fingerprint_have_one_sketch():
    parts = [
        "<p>Älter",
        "<p>未来",
        "<li>Row 1",
        "<ul></ul>",
        "<p>No results",
        "<p>a\xa0b",
        "<p>a  b",
    ]
    passing = ["", "<footer>Ä, B!</footer>", "<footer>C</footer>", "<p>Page 2", "<p>Page 3"]
    passing += [f"<p>At {m}" for m in ("10:00:00", "١١:00:07.5", "0.31 seconds", "12.5ms", "")]
    sketches, chance = defaultdict(list), random.Random(1)
    for _ in range(1000):
        body = "".join(chance.choices(parts, k=2)) + "</li>" + chance.choice(passing)
        url, headers = f"http://a.test/l?page={chance.randint(2, 3)}", {"content-type": "text/html"}
        page = Page(url, f"<meta charset=utf-8>{body}".encode(), headers)
        sketches[fingerprint(page)].append(sketch(page))
    assert len(sketches) < 500
    assert all(len(set(each)) == 1 for each in sketches.values())
    assert len({each[0] for each in sketches.values()}) > 20


def test_fingerprint_sees_records_that_only_a_script_holds():
    pages = [html("/l", f"<script>show([{n}])</script><a href=/b>Next</a>") for n in (1, 2)]
    assert fingerprint(pages[0]) != fingerprint(pages[1])


def test_json_fingerprint_is_that_of_the_records():
    def answer(rows, **envelope):
        return fingerprint(api("/l", {"columns": ["id"], "rows": rows, **envelope}))

    assert answer([1], query_ms=1.5, page=1) == answer([1], query_ms=2.5, page=7)
    assert answer([1]) != answer([2])
    empty = [fingerprint(api("/l", {"rows": [], "next": f"/l?c={c}"})) for c in "ab"]
    assert empty[0] != empty[1]


@pytest.mark.parametrize("nothing", ["<p>No results found.</p>", "<ul class=books></ul>"])
def test_listing_that_always_links_onward_ends_at_its_empty_pages(site, web, nothing):
    for number in range(1, 12):
        items = f"<ul class=books><li>Book {number}</ul>" if number < 4 else nothing
        onward = f"<a href='/list/page/{number + 1}'>Next</a>"
        site.serve(f"/list/page/{number}", html=f"<h1>Page {number}</h1>{items}{onward}")
    result = web.sql(
        "SELECT r.text FROM Document p SUCH THAT $start [next]* p,"
        " Record r SUCH THAT base = p MATCHES 'li'",
        {"start": site.url("/list/page/1")},
    )
    assert [row.text for row in result] == ["Book 1", "Book 2", "Book 3"]
    assert result.report.complete
    assert "/list/page/7" not in site.requested_paths


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<a href="/all?from=Bob">Next page (Bob Smith)</a>', "/all?from=Bob"),
        ('<select><option value="/list?page=1">1<option value="/list?page=2">2</select>', None),
        ("<button onclick=\"location.href='/list?page=2'\">Next</button>", None),
        ('<turbo-frame src="/list?page=2" loading=lazy></turbo-frame>', None),
        ('<table><tr hx-get="/list?page=2" hx-trigger=revealed><td>Ann</table>', None),
        ('<button data-url="/grid?start=12">More results</button>', "/grid?start=12"),
    ],
)
def test_address_outside_a_plain_next_link(body, expected):
    assert next_url(html("/list", body)) == ORIGIN + (expected or "/list?page=2")


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("<p>Page 1 of 12</p>", "truncated"),
        ("<select name=page><option selected>1<option>2</select>", "truncated"),
        (
            "<form method=post><input type=hidden name=page value=2><button>Next</button></form>",
            "needs-browser",
        ),
        ("<button id=loadMore>Voir plus</button>", "needs-browser"),
        ("<b>1</b> <a href=\"javascript:__doPostBack('g','Page$2')\">2</a>", "needs-browser"),
        (
            "<ul class=pagination><li class=active><a href=#>1</a><li><a href=#>2</a></ul>"
            "<script src=a.js></script>",
            "needs-browser",
        ),
        ("<p>Page 1 of 1</p>", None),
        ("<select name=page><option>1<option selected>2</select>", None),
        ("<div class=pager><b>10</b> <a href=?size=25>25</a> <a href=?size=50>50</a></div>", None),
    ],
)
def test_sign_of_more_with_no_address(body, kind):
    page = html("/list", body)
    gap = unfollowed(page)
    assert (next_url(page), gap and gap.kind) == (None, kind)


ONE = [{"a": 1}]


@pytest.mark.parametrize(
    ("at", "answer", "has_gap"),
    [
        ("/a", {"features": ONE, "exceededTransferLimit": True}, True),
        ("/a?q=tea", {"result": {"count": 500, "results": ONE}}, True),
        ("/a", {"hits": {"total": {"value": 100}, "hits": ONE}}, True),
        (
            "/a",
            {"data": {"org": {"repo": {"bugs": {"nodes": ONE, "info": {"hasNextPage": True}}}}}},
            True,
        ),
        ("/cart", {"items": ONE, "total": 100, "currency": "EUR"}, False),
        ("/a?after=xyz", {"results": ONE, "count": 100}, False),
        (
            "/a?offset=200",
            {"fields": ONE, "records": [], "_links": {"next": "/a?offset=300"}, "total": 150},
            False,
        ),
    ],
)
def test_answer_that_ends_a_listing(at, answer, has_gap):
    page = api(at, answer)
    assert (next_url(page), unfollowed(page) is not None) == (None, has_gap)
