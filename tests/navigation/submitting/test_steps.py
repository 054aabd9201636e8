"""SUBMIT and CHOOSE in queries."""

import json
import threading
from email import message_from_bytes

import pytest
from support.shop import LOGIN, PASSWORD, SEARCHES, Shop, three_pages_each
from support.site import Reply

import webquery

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

WORDS = ["ant", "bee", "cat", "dog"]


def walk(web, url, path, column="title"):
    result = web.sql(f"SELECT d.{column} FROM Document d SUCH THAT $url {path} d", {"url": url})
    return [value for (value,) in result], result.report


def echo(seen):
    return Reply(f"<title>{seen.target}</title>")


def posts(site):
    return [seen.target for seen in site.requests if seen.method == "POST"]


def test_the_known_faults_of_other_tools(web, make_site, shared_data):
    cases = json.loads((shared_data / "known-faults.json").read_text())["cases"]
    cases = [case for case in cases if case["kind"] == "form"]
    assert cases
    for case in cases:
        site = make_site()
        for target, page in case["input"]["site"].items():
            site.serve(target, body=page["body"], headers=page["headers"])
        walk(web, site.url(case["input"]["start"]), "SUBMIT()")
        seen = site.requests[-1]
        message = message_from_bytes(
            f"Content-Type: {seen.headers['Content-Type']}\r\n\r\n".encode() + seen.body
        )
        parts = message.get_payload() if message.is_multipart() else []
        got = {
            "method": seen.method,
            "target": seen.target,
            "content_type": message.get_content_type(),
            "body": seen.body.decode(),
            "fields": [
                [p.get_param("name", header="content-disposition"), p.get_payload()] for p in parts
            ],
        }
        assert {name: got[name] for name in case["expected"]} == case["expected"]


@pytest.mark.parametrize("redirects", [True, False], ids=["login-redirects", "login-answers"])
def test_one_login_serves_searches_that_do_not_mix(web, site, redirects):
    shop = Shop(site, redirects=redirects)
    result = web.sql(SEARCHES, {"shop": shop.url, "words": WORDS, "password": PASSWORD})
    assert sorted(result) == three_pages_each(WORDS)
    assert result.report.complete
    assert posts(site) == ["/login"] + ["/find"] * len(WORDS)


def test_pages_asked_for_after_a_later_search_are_a_gap_not_wrong_rows(web, site):
    query = SEARCHES.replace("Document p", "Document first")
    query = query.replace("[next]* p", "first, Document p SUCH THAT first [next]* p")
    parameters = {"shop": Shop(site).url, "words": WORDS, "password": PASSWORD}
    result = web.sql(f"{query} ORDER BY 1, 2", parameters)
    assert set(result) < set(three_pages_each(WORDS))
    assert "later search" in result.report.gaps[0].detail


def test_a_recorded_session_is_replayed(site, tmp_path):
    parameters = {"shop": Shop(site).url, "words": WORDS, "password": PASSWORD}
    for setting in ("record", "replay"):
        site.requests.clear()
        with webquery.connect(**{setting: str(tmp_path / "run.warc")}) as web:
            assert sorted(web.sql(SEARCHES, parameters)) == three_pages_each(WORDS)
    assert site.requests == []


def test_a_wrong_password_is_told_and_not_shown(web, site):
    result = web.sql(SEARCHES, {"shop": Shop(site).url, "words": WORDS, "password": "guess-1234"})
    assert list(result) == []
    [gap] = result.report.gaps
    assert gap.kind == "failed"
    assert "login failed" in gap.detail
    assert "Wrong password" in gap.detail
    assert posts(site) == ["/login"]


@pytest.mark.parametrize("status", [401, 404, 503])
def test_a_refused_login_is_a_gap_and_is_not_sent_again(web, site, status):
    site.serve("/login", "no", status=status)
    titles, report = walk(web, site.serve("/", LOGIN), "SUBMIT(Username = 'a', Password = 'b')")
    assert (titles, [gap.kind for gap in report.gaps], posts(site)) == ([], ["failed"], ["/login"])


def test_a_session_that_ends_between_two_pages_is_a_gap(web, site):
    shop = Shop(site)
    site.serve("/hits?page=2", LOGIN)
    result = web.sql(SEARCHES, {"shop": shop.url, "words": ["ant"], "password": PASSWORD})
    assert list(result) == [("ant", "ant 1")]
    assert [gap.kind for gap in result.report.gaps] == ["failed"]


def test_a_password_in_an_address_stays_out_of_the_report(web, site):
    site.serve("/login", "no", status=500)
    url = site.serve("/", LOGIN.replace("post", "get").replace("pw", "word"))
    _, report = walk(web, url, "SUBMIT(Password = 'tiger~ *lily')")
    assert "word=***" in report.gaps[0].url
    assert "lily" not in json.dumps(report.to_dict())


def test_a_crawl_in_a_session_does_not_log_out(web, site):
    path = f"SUBMIT(Username = 'ann', Password = '{PASSWORD}') ->*"
    titles, report = walk(web, Shop(site).url, path)
    assert titles == ["Home", "None 1", "None 2", "None 3"]
    assert "/bye" not in site.requested_paths
    assert [excluded.url for excluded in report.excluded] == [site.url("/bye")]


def test_cookies_follow_the_path(web, site):
    site.route(
        "/set", lambda s: Reply("<a href=/who>Who</a>", headers={"Set-Cookie": s.target[5:]})
    )
    site.route("/who", lambda seen: Reply(f"<title>{seen.headers['Cookie']}</title>"))
    url = site.serve("/", "<form action=/set><input name=q></form><a href=/who>Who</a>")
    titles, _ = walk(web, url, "(SUBMIT('a') | SUBMIT('b') | =) ->")
    assert sorted(titles) == ["None", "q=a", "q=b"]


def test_searches_that_share_nothing_go_side_by_side(web, site):
    later_ones = threading.Barrier(3, timeout=20)
    site.route(
        "/find", lambda seen: (seen.target.endswith("ant") or later_ones.wait(), echo(seen))[1]
    )
    url = site.serve("/", "<form action=/find><input name=q></form>")
    query = "SELECT d.title FROM unnest($words) k(w), Document d SUCH THAT $url SUBMIT(k.w) d"
    titles = [title for (title,) in web.sql(query, {"url": url, "words": WORDS})]
    assert sorted(titles) == [f"/find?q={word}" for word in WORDS]
    assert site.requested_paths.count("/") == 1


CHOICES = """
    <form action=/go><select name=c><option>All<option value=fr>France</select>
    <button>Go</button></form>
    <select onchange="location.href = this.value"><option><option value=/go?jump>Peru</select>
    <select onchange="location = '/go?id=' + this.value"><option><option value=7>Chad</select>
    <select onchange="show(this)"><option><option>Togo</select>
    <form method=post action=/go><select name=p><option>Mali</select></form>
    <p id=a><a href=/go?link> New  Zealand</a> <a href=/go?a>Georgia</a>
    <p id=b><a href=/go?b>Georgia</a> <a href=/go?flag><img alt=Fiji></a>
"""


@pytest.mark.parametrize(
    ("step", "target"),
    [
        ("CHOOSE('france')", "/go?c=fr"),
        ("CHOOSE('Peru')", "/go?jump"),
        ("CHOOSE('Chad')", "/go?id=7"),
        ("CHOOSE('New Zealand')", "/go?link"),
        ("CHOOSE('Fiji')", "/go?flag"),
        ("CHOOSE('Georgia') WITHIN '#b'", "/go?b"),
    ],
)
def test_choose_picks_an_option_or_follows_a_link(web, site, step, target):
    site.route("/go", echo)
    assert walk(web, site.serve("/", CHOICES), step)[0] == [target]


@pytest.mark.parametrize(
    ("step", "told"),
    [
        ("CHOOSE('Narnia')", "'France'.*'New Zealand'"),
        ("CHOOSE('Georgia')", "WITHIN"),
        ("CHOOSE('Mali')", "only SUBMIT"),
        ("CHOOSE('Peru') WITHIN '#c'", "input area"),
    ],
)
def test_a_choice_that_cannot_be_made_is_an_error(web, site, step, told):
    with pytest.raises(webquery.QueryError, match=told):
        walk(web, site.serve("/", CHOICES), step)
    assert posts(site) == []


@pytest.mark.parametrize(
    ("html", "step"),
    [
        (CHOICES, "CHOOSE('Togo')"),
        ("<form onsubmit='find(); return false'><input name=q></form>", "SUBMIT('x')"),
        ("<div id=app></div><script src=/app.js></script>", "SUBMIT('x')"),
    ],
)
def test_a_step_that_needs_scripts_is_a_gap(web, site, html, step):
    titles, report = walk(web, site.serve("/", html), step)
    assert (titles, {gap.kind for gap in report.gaps}) == ([], {"needs-browser"})


SIGN_IN = "<form method=post action=/in><input name=u><input name=p type=password>{}</form>"


@pytest.mark.parametrize(
    ("answer", "gaps"),
    [
        ("<p>Invalid user name or password. <a href=/>Try again</a>", ["failed"]),
        (SIGN_IN.format("<input name=captcha>"), ["failed"]),
        ("<p>Welcome. Your last login failed.", []),
        ("<p class=alert>One wrong password since Monday. <a href=/logout>Log out</a>", []),
    ],
)
def test_a_refused_login_is_told_without_its_very_form(web, site, answer, gaps):
    site.serve("/in", answer)
    _, report = walk(web, site.serve("/", SIGN_IN.format("")), "SUBMIT(u = 'ann', p = 'sesame')")
    assert [gap.kind for gap in report.gaps] == gaps


def test_a_refusal_that_no_markup_sets_apart_is_quoted(web, site):
    site.serve("/in", SIGN_IN.format("<div class=red>Incorrect user name or password.</div>"))
    _, report = walk(web, site.serve("/", SIGN_IN.format("")), "SUBMIT(u = 'ann', p = 'sesame')")
    assert 'saying "Incorrect user name or password."' in report.gaps[0].detail


def test_a_session_that_ends_during_a_crawl_is_a_gap(web, site):
    site.serve("/in", "<title>In</title><a href=/orders>Orders</a> <a href=/login>Switch user</a>")
    for target in ("/orders", "/login"):
        site.serve(target, status=302, headers={"Location": "/"})
    url = site.serve("/", "<title>Door</title>" + SIGN_IN.format(""))
    titles, report = walk(web, url, "SUBMIT(u = 'ann', p = 'sesame') ->*")
    assert titles == ["In", "Door"]
    assert [(gap.kind, gap.url) for gap in report.gaps] == [("failed", site.url("/orders"))]


def test_a_form_in_a_frame_is_pointed_to(web, site):
    url = site.serve("/", "<frameset><frame src=/find></frameset>")
    with pytest.raises(webquery.Error) as raised:
        walk(web, url, "SUBMIT('tea')")
    assert site.url("/find") in raised.value.remedy
