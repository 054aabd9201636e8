"""Guesses are checked, and NEXT, GO and LIMIT do what they say."""

import pytest
from support.paged_apis import SHAPES, as_json, serve_api
from support.site import Reply

from webquery.cli.main import run

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

ALL = list(range(1, 26))


def read(web, url, path="[next]*", start="$api", tail=""):
    result = web.sql(
        f"SELECT r.n FROM Document p SUCH THAT {start} {path} p,"
        f" Record r SUCH THAT base = p {tail}",
        {"api": url},
    )
    return [row.n for row in result], result.report


def asked(site):
    return [path for path in site.requested_paths if path != "/robots.txt"]


def odd_cursor(call):
    skipped = call.after("seek")
    return {"items": call.rows(skipped), "meta": {"next_cursor": call.cursor(skipped)}}


def test_an_ignored_guess_is_a_gap_that_shows_the_step_to_write(site, web):
    url = serve_api(site, odd_cursor)
    numbers, report = read(web, url)
    [gap] = report.gaps
    assert (numbers, gap.code, report.documents) == (ALL[:10], "pager-not-followed", 1)
    assert "NEXT(cursor = 'meta > next_cursor')" in gap.detail
    numbers, report = read(web, url, "NEXT(seek = 'meta > next_cursor')*")
    assert (numbers, report.gaps) == (ALL, ())


@pytest.mark.parametrize("header", ["Next-Page", "X-Next-Url", "X-Pagination-Next"])
@pytest.mark.parametrize("kind", ["application/json", "text/csv"])
def test_a_header_names_the_next_url(site, web, header, kind):
    for n in (1, 2, 3):
        body = f'[{{"n": {n}}}]' if "json" in kind else f"n,of\n{n},3\n"
        onward = {header: site.url(f"/api?_token=t{n + 1}")} if n < 3 else {}
        site.serve(f"/api?_token=t{n}" if n > 1 else "/api", body=body, type=kind, headers=onward)
    numbers, report = read(web, site.url("/api"))
    assert (numbers, report.gaps, len(asked(site))) == ([1, 2, 3], (), 3)


def test_a_header_holds_the_totals_as_json(site, web):
    for n in (1, 2, 3):
        told = {"X-Pagination": f'{{"total": 3, "total_pages": 3, "page": {n}}}'}
        body, target = f'[{{"n": {n}}}]', f"/api?page={n}" if n > 1 else "/api"
        site.serve(target, body=body, type="application/json", headers=told)
    numbers, report = read(web, site.url("/api"))
    assert (numbers, report.verified) == ([1, 2, 3], True)


def test_a_written_parameter_that_is_ignored_is_a_gap_too(site, web):
    numbers, report = read(web, serve_api(site, odd_cursor), "NEXT(cursor = 'next_cursor')*")
    assert (numbers, [gap.code for gap in report.gaps]) == (ALL[:10], ["pager-not-followed"])


def test_records_that_change_with_each_call_do_not_pass_for_new(site, web):
    def counting(call):
        rows = [{"id": row["n"], **row, "views": len(site.requests)} for row in call.rows(0)]
        return {"items": rows, "has_more": True}

    numbers, report = read(web, serve_api(site, counting))
    assert (numbers, report.complete) == (ALL[:10], False)


def test_a_guess_that_finds_nothing_does_not_end_a_listing_that_has_more(site, web):
    def after_is_a_date(call):
        return {"items": [], "meta": {}} if "after" in call.given else odd_cursor(call)

    numbers, report = read(web, serve_api(site, after_is_a_date))
    assert (numbers, report.complete) == (ALL[:10], False)


@pytest.mark.parametrize(
    "trouble",
    [
        as_json({}, 400),
        as_json({}, 403),
        as_json({"ok": False, "error": "busy"}),
        Reply("<p>Later"),
    ],
    ids=["400", "403", "error", "html"],
)
@pytest.mark.parametrize(("name", "query"), [("notion", ""), ("bare_offset", "?offset=0")])
@pytest.mark.parametrize("fails_from", [2, 3])
def test_a_page_that_fails_is_a_gap(site, web, name, query, trouble, fails_from):
    def failing(call):
        skipped = call.after("start_cursor") or call.number("offset")
        return trouble if skipped >= (fails_from - 1) * 10 else SHAPES[name][0](call)

    numbers, report = read(web, serve_api(site, failing) + query)
    assert (numbers, report.complete) == (ALL[: (fails_from - 1) * 10], False)


def test_a_cursor_that_begins_again_is_a_gap(site, web):
    def looping(call):
        skipped = call.number("cursor") % 20
        return {"items": call.rows(skipped), "next_cursor": str(call.number("cursor") + 10)}

    numbers, report = read(web, serve_api(site, looping))
    assert (numbers, report.complete) == (ALL[:20], False)


def test_a_cursor_that_leads_on_for_ever_through_nothing_is_given_up(site, web):
    def endless(call):
        skipped = call.number("cursor")
        return {"items": call.rows(skipped), "next_cursor": str(skipped + 10)}

    numbers, report = read(web, serve_api(site, endless))
    assert numbers == ALL
    assert report.requests < 110


@pytest.mark.parametrize(
    ("name", "query", "requests"),
    [
        ("slack", "", 9),
        ("stripe", "", 3),
        ("google", "", 3),
        ("arcgis", "", 3),
        ("algolia", "", 3),
        ("bare_offset", "", 4),
        ("bare_offset", "?offset=0", 4),
        ("odata", "?$top=10", 3),
    ],
)
def test_no_request_is_wasted_where_the_response_shows_the_way(site, web, name, query, requests):
    read(web, serve_api(site, SHAPES[name][0]) + query)
    assert len(asked(site)) == requests


@pytest.mark.parametrize("member", ["next_chunk", "scroll_id", "resume_from"])
def test_a_cursor_of_an_unusual_name_is_found(site, web, member):
    def paged(call):
        skipped = call.after(member)
        return {"items": call.rows(skipped), member: call.cursor(skipped), "next_run_at": "soon"}

    numbers, report = read(web, serve_api(site, paged))
    assert (numbers, report.gaps) == (ALL, ())


@pytest.mark.parametrize(
    "envelope",
    [
        {"batchcomplete": "", "query": {"searchinfo": {"totalhits": 0}, "search": []}},
        {"batchcomplete": ""},
        {"kind": "drive#fileList"},
        {"ok": True, "members": [], "response_metadata": {"next_cursor": ""}},
    ],
    ids=str,
)
def test_an_envelope_with_no_record_is_no_row(site, web, envelope):
    numbers, report = read(web, serve_api(site, lambda call: envelope))
    assert (numbers, report.gaps, len(asked(site))) == ([], (), 1)


def test_a_year_is_no_offset(site, web):
    numbers, report = read(web, serve_api(site, lambda call: call.rows(0), 7) + "?from=2020")
    assert (numbers, report.gaps, len(asked(site))) == (ALL[:7], (), 1)


@pytest.mark.parametrize(
    ("name", "start", "step"),
    [
        ("bare_page", "$api", "page += 1"),
        ("bare_page_from_zero", "$api", "page += 1"),
        ("last_page_for_ever", "($api || '?page=1')", "page += 1"),
        ("socrata", "$api", '"$offset" += 10'),
        ("socrata_3", "request($api, json := {'page': {'pageNumber': 1}})", "pageNumber += 1"),
        ("stripe", "$api", "starting_after = 'data > id'"),
        ("mediawiki", "$api", "apcontinue = 'apcontinue', continue = 'continue > continue'"),
        ("notion", "request($api, json := {})", "start_cursor = 'next_cursor'"),
        ("elasticsearch", "request($api, json := {'sort': ['n']})", "search_after = 'sort'"),
    ],
)
def test_next_sets_parameters(site, web, name, start, step):
    numbers, report = read(web, serve_api(site, SHAPES[name][0]), f"NEXT({step})*", start)
    assert (numbers, report.gaps, report.broken) == (ALL, (), ())


def test_an_increment_past_a_lowered_limit_is_a_gap(site, web):
    numbers, report = read(web, serve_api(site, SHAPES["bare_offset"][0]), "NEXT(offset += 20)*")
    assert numbers == ALL[:10] + ALL[20:]
    assert "offset += 10" in report.gaps[0].detail


def test_next_pages_html_until_it_has_no_record(site, web):
    def page(call):
        rows = call.rows((call.number("s", 1) - 1) * 10)
        return Reply(f"<h1>{len(site.requests)}</h1><ul>" + "".join(f"<li>{r['n']}" for r in rows))

    columns = "MATCHES 'li' COLUMNS (n INTEGER '::text')"
    numbers, report = read(web, serve_api(site, page), "NEXT(s += 1)*", tail=columns)
    assert (numbers, report.gaps) == (ALL, ())


@pytest.mark.parametrize("columns", ["", "COLUMNS (n INTEGER)"])
@pytest.mark.parametrize(("limit", "pages"), [("5", 1), ("5 OFFSET 8", 2), ("31", 4)])
def test_limit_stops_the_requests(site, web, columns, limit, pages):
    url = serve_api(site, SHAPES["google"][0], 500)
    numbers, report = read(web, url, tail=f"{columns} LIMIT {limit}")
    first, count = (9, 5) if "OFFSET" in limit else (1, int(limit))
    assert (numbers, report.gaps) == (list(range(first, first + count)), ())
    assert len(asked(site)) == pages
    assert [listing.ended for listing in report.listings] == ["limit"]


def test_limit_reads_on_for_a_column_that_only_a_later_page_has(site, web):
    def late(call):
        rows = call.rows(call.number("offset"))
        return [row | {"note": "x"} if row["n"] > 21 else row for row in rows]

    url = serve_api(site, late, 500) + "?offset=0"
    assert read(web, url, tail="WHERE r.note = 'x' LIMIT 2")[0] == [22, 23]
    assert len(asked(site)) < 9


@pytest.mark.parametrize(
    ("query", "rows", "pages"),
    [
        ("SELECT max(n) FROM ({} LIMIT 12)", [(12,)], 2),
        ("WITH t AS ({}) SELECT n FROM t WHERE n > 9 LIMIT 1", [(10,)], 1),
        ("SELECT max(n) FROM ({}) LIMIT 1", [(95,)], 10),
        ("{} ORDER BY n DESC LIMIT 1", [(95,)], 10),
    ],
)
def test_limit_stops_only_what_cannot_change_the_answer(site, web, query, rows, pages):
    inner = "SELECT r.n FROM Document p SUCH THAT $api [next]* p, Record r SUCH THAT base = p"
    result = web.sql(query.format(inner), {"api": serve_api(site, SHAPES["google"][0], 95)})
    assert (list(result), result.report.gaps, len(asked(site))) == (rows, (), pages)


def test_of_several_lists_the_one_that_is_read_is_paged(site, web):
    def with_authors(call):
        authors = [{"name": f"Author {n}"} for n in range(12)]
        return {"authors": authors, "books": call.rows(call.number("offset"))}

    numbers, report = read(web, serve_api(site, with_authors) + "?offset=0", tail="MATCHES 'books'")
    assert (numbers, report.gaps) == (ALL, ())


@pytest.mark.parametrize(("size", "parameter"), [(100, "$offset"), (50, "offset")])
def test_a_round_number_of_records_is_looked_past(site, web, size, parameter):
    def capped(call):
        return [{"n": n} for n in range(250)][call.number(parameter) :][:size]

    assert read(web, serve_api(site, capped))[0] == list(range(250))


def test_a_wrappers_members_follow_the_records_own_columns(site, web):
    url = serve_api(site, SHAPES["elasticsearch"][0], 1)
    query = "SELECT {} FROM Record r SUCH THAT base = $api"
    wrapper = {"n": 1, "title": "Book 1"}
    assert list(web.sql(query.format("*"), {"api": url})) == [("1", 1.0, wrapper, 1, "Book 1")]
    assert list(web.get(url)) == [("1", 1.0, 1, "Book 1")]
    assert list(web.sql(query.format("r._source.n, r.title"), {"api": url})) == [(1, "Book 1")]


def test_go_opens_a_url_in_the_session_of_a_login(site, web):
    def log_in(seen):
        return Reply("<p>Hello", headers={"Set-Cookie": f"who={seen.body.decode()[5:]}"})

    site.serve("/a/login", html="<form method=post action=/a/in>User <input name=user></form>")
    site.route("/a/in", log_in)
    site.route("/a/me", lambda seen: Reply(f"<title>{seen.headers['Cookie']}</title>"))
    for login in ("$site SUBMIT(User = u)", "request($in, form := {'user': u})"):
        result = web.sql(
            "SELECT u, d.title FROM unnest(['ann', 'bob']) t(u),"
            f" Document d SUCH THAT {login} GO('me') d",
            {"site": site.url("/a/login"), "in": site.url("/a/in")},
        )
        assert list(result) == [("ann", "who=ann"), ("bob", "who=bob")]


@pytest.mark.parametrize(
    ("target", "code"), [("/gone", "http-404"), ("file:///nowhere.html", "bad-url")]
)
def test_go_to_no_page_is_a_gap(site, web, target, code):
    query = "SELECT d.url FROM Document d SUCH THAT $site GO($to) d"
    result = web.sql(query, {"site": site.serve("/", html="<p>Hi"), "to": target})
    assert (list(result), [gap.code for gap in result.report.gaps]) == ([], [code])


def test_a_recursion_fetches_each_round_once(site, web):
    url = serve_api(site, lambda call: {"onward": (call.number("at") + 1) % 6})
    result = web.sql(
        """WITH RECURSIVE t(at_) AS (SELECT 0 UNION SELECT r.onward FROM t,
             Record r SUCH THAT base = ($api || '?at=' || t.at_) COLUMNS (onward INTEGER))
           SELECT list(at_ ORDER BY at_) FROM t""",
        {"api": url},
    )
    assert (list(result), len(asked(site))) == ([([0, 1, 2, 3, 4, 5],)], 6)


@pytest.mark.parametrize(("name", "query"), [("slack", ""), ("bare_page", "?page=1")])
def test_suggest_prints_the_paged_query(site, web, capsys, name, query):
    run(["suggest", serve_api(site, SHAPES[name][0]) + query])
    assert [row.n for row in web.sql(capsys.readouterr().out)] == ALL


@pytest.mark.parametrize(
    "error", [{"code": 0, "status": "OVER_QUERY_LIMIT"}, {"code": 40001, "msg": "请求过于频繁"}]
)
def test_an_error_beside_an_empty_list_is_no_end(site, web, error):
    def answer(call):
        if "cursor" in call.given:
            return {**error, "items": []}
        return {"code": 0, "items": call.rows(0), "next_cursor": "c10"}

    numbers, report = read(web, serve_api(site, answer))
    assert (numbers, report.complete) == (ALL[:10], False)


@pytest.mark.parametrize(("missing", "is_whole"), [({2}, False), ({2, 3}, True)])
def test_a_404_ends_a_bare_array_only_if_nothing_follows(site, web, missing, is_whole):
    def answer(call):
        number = int(call.given["page"])
        return as_json({}, 404) if number in missing else call.rows(number * 10 - 10)

    numbers, report = read(web, serve_api(site, answer) + "?page=1")
    assert (numbers, report.complete) == (ALL[:10], is_whole)


def test_records_that_are_held_by_their_keys_are_paged(site, web):
    def answer(call):
        rows = call.rows(int(call.given.get("offset", 0)))
        return {"total": len(ALL), "items": {f"k{row['n']}": row for row in rows}}

    numbers, report = read(web, serve_api(site, answer))
    assert (numbers, report.verified) == (ALL, True)


def test_a_counter_that_is_ignored_after_a_full_page_is_a_gap(site, web):
    numbers, report = read(web, serve_api(site, lambda call: call.rows(0)), "NEXT(seite += 1)*")
    assert (numbers, [gap.code for gap in report.gaps]) == (ALL[:10], ["pager-not-followed"])
