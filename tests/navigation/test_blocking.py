import socket
from itertools import count

import pytest
from support.site import Reply
from support.walls import LOGIN_FORM, WALLS

import webquery

CRAWL = "SELECT d.url FROM Document d SUCH THAT $site ->* d"
DETAILS = """SELECT d.title FROM Anchor a SUCH THAT base = $site, Document d SUCH THAT a.href = d"""


def links(*targets):
    return "".join(f'<a href="{target}">Read</a>' for target in targets)


def outcome(web, query, site):
    result = web.sql(query, {"site": site.url()})
    rows = list(result)
    gaps = [(gap.kind, gap.code, gap.url.removeprefix(site.url())) for gap in result.report.gaps]
    return len(rows), gaps, [link.status for link in result.report.broken]


@pytest.mark.parametrize(("query", "rows"), [(CRAWL, 2), (DETAILS, 1)])
@pytest.mark.parametrize("code", WALLS)
@pytest.mark.parametrize("redirects", [False, True])
def test_a_wall_is_a_gap_and_no_document(site, web, query, rows, code, redirects):
    site.serve("/", links("/a", "/b"))
    site.serve("/a", "<title>A</title>")
    site.serve("/elsewhere" if redirects else "/b", WALLS[code])
    if redirects:
        site.serve("/b", status=302, headers={"Location": "/elsewhere"})
    assert outcome(web, query, site) == (rows, [("blocked", code, "b")], [])


def test_a_redirect_to_a_login_that_asks_for_no_password_yet(site, web):
    site.serve("/", links("/report"))
    site.serve("/report", status=302, headers={"Location": "/sso/login?next=%2Freport"})
    site.serve("/sso/login", "<form><input name=email><button>Continue</button></form>")
    assert outcome(web, DETAILS, site) == (0, [("blocked", "login", "report")], [])


@pytest.mark.parametrize(
    ("target", "label"),
    [("/user/login", "Members"), ("/index.php?title=Special:UserLogin", ""), ("/me", "Anmelden")],
)
def test_the_sites_own_login_page_is_a_document(site, web, target, label):
    site.serve("/", f'<a href="{target}">{label}</a>')
    site.serve(target, WALLS["login"])
    assert outcome(web, CRAWL, site) == (2, [], [])


def test_a_query_may_ask_for_a_login_page(site, web):
    site.serve("/", WALLS["login"])
    assert outcome(web, "FROM Document d SUCH THAT $site = d", site) == (1, [], [])
    assert outcome(web, CRAWL, site) == (0, [("blocked", "login", "")], [])


def test_a_named_page_that_redirects_to_a_login_is_a_gap_unless_its_form_is_read(site, web):
    site.serve("/", status=302, headers={"Location": "/door"})
    site.serve("/door", WALLS["login"])
    page = "FROM Document d SUCH THAT $site = d"
    assert outcome(web, page, site) == (1, [("blocked", "login", "")], [])
    assert outcome(web, f"{page}, Condition c SUCH THAT base = d", site)[1] == []


def test_a_login_box_beside_the_content_is_no_wall(site, web):
    site.serve("/", links("/a"))
    site.serve("/a", f"<div>{LOGIN_FORM}</div><h1>Oaks</h1><p>One.<p>Two.<p>Three.")
    assert outcome(web, CRAWL, site) == (2, [], [])


@pytest.mark.parametrize(
    ("status", "gaps", "broken"),
    [
        (401, [("blocked", "http-401", "a")], []),
        (403, [("blocked", "http-403", "a")], []),
        (404, [], [404]),
    ],
)
def test_a_refused_detail_page_is_a_gap_and_a_missing_one_a_dead_link(
    site, web, status, gaps, broken
):
    site.serve("/", links("/a"))
    site.serve("/a", status=status)
    assert outcome(web, DETAILS, site) == (0, gaps, broken)
    assert outcome(web, CRAWL, site) == (1, [], [status])


def test_a_refused_connection_costs_a_detail_page(site, web):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{bound.getsockname()[1]}/a"
        site.serve("/", links(closed))
        assert outcome(web, DETAILS, site) == (0, [("failed", "connection-refused", closed)], [])


def test_a_host_that_begins_to_refuse_everything(site):
    targets, answers = [f"/{n}/" for n in range(8)], count()
    for target in ("/", *targets):
        site.route(target, lambda _: Reply(links(*targets), 200 if next(answers) < 4 else 403))
    with webquery.connect(per_host=1) as web:
        rows, gaps, _ = outcome(web, CRAWL, site)
    assert (rows, gaps) == (4, [("blocked", "host-refuses", f"{n}/") for n in range(3, 8)])


@pytest.mark.parametrize(("folder", "lost"), [("members", 0), ("books", 12)])
def test_a_long_run_of_refusals_counts_only_where_pages_were_served(site, web, folder, lost):
    closed = [f"/{folder}/{n}" for n in range(12)]
    site.serve("/", links("/books/open", *closed))
    site.serve("/books/open", "Open")
    for target in closed:
        site.serve(target, status=403)
    assert len(outcome(web, CRAWL, site)[1]) == lost


def test_a_body_that_ends_in_mid_tag(site, web):
    site.serve("/", "<html>" + links("/a") + '<a href="/b')
    site.serve("/a", "<p>1 < 2")
    assert outcome(web, CRAWL, site) == (2, [("truncated", "cut-body", "")], [])


def test_an_audit_only_looks_for_a_sitemap(site, web):
    site.serve("/", "<title>Home</title>")
    site.serve("/sitemap.xml", status=403)
    assert web.audit(site.url()).report.complete
    site.serve("/sitemap.xml", WALLS["login"])
    assert web.audit(site.url()).report.complete


@pytest.mark.parametrize(
    ("third", "gaps"),
    [
        ("<h1>Rydym ar gau</h1>", [("blocked", "stand-in", "3")]),
        ("", [("blocked", "stand-in", "3")]),
        ("<div id=page><h1>Ash</h1></div>", []),
    ],
)
def test_a_detail_page_without_the_layout_of_its_fellows(site, web, third, gaps):
    site.serve("/", links("/1", "/2", "/3"))
    for path in ("/1", "/2"):
        site.serve(path, f"<div id=page><a href=/>Home</a><h1 class=name>Oak</h1>{'text ' * 30}")
    site.serve("/3", third)
    assert outcome(web, DETAILS, site)[1] == gaps


@pytest.mark.parametrize(
    ("page", "gaps", "broken"),
    [
        (WALLS["challenge"], [("blocked", "challenge", "a")], []),
        ("<h1>Access denied</h1>", [], [403]),
        (WALLS["login"], [], [403]),
    ],
)
def test_a_lone_403_is_a_gap_only_if_it_is_a_challenge(site, web, page, gaps, broken):
    site.serve("/", links("/a"))
    site.serve("/a", page, status=403)
    assert outcome(web, CRAWL, site) == (1, gaps, broken)


def test_a_redirect_to_a_login_that_robots_txt_forbids(site, web):
    site.serve("/robots.txt", body="User-agent: *\nDisallow: /login", type="text/plain")
    site.serve("/", links("/report"))
    site.serve("/report", status=302, headers={"Location": "/login"})
    assert outcome(web, DETAILS, site) == (0, [("blocked", "login", "report")], [])


@pytest.mark.parametrize(
    "query",
    [
        DETAILS,
        "FROM Document d SUCH THAT ($site || 'a') = d",
        "FROM Document p SUCH THAT ($site || 'a') [next]* p, Record r SUCH THAT base = p",
        "FROM Document d SUCH THAT $site GO('/a') d",
        "FROM Document d SUCH THAT $site SUBMIT('oak') d",
    ],
)
def test_a_needed_page_that_robots_txt_forbids_is_a_gap(site, web, query):
    site.serve("/robots.txt", body="User-agent: *\nDisallow: /a", type="text/plain")
    site.serve("/", links("/a") + "<form action=/a><input type=search name=q></form>")
    rows, gaps, _ = outcome(web, query, site)
    assert (rows, [gap[:2] for gap in gaps]) == (0, [("blocked", "robots")])
    assert outcome(web, CRAWL, site) == (1, [], [])


def test_a_dead_start_that_is_made_of_strings_and_parameters_is_a_gap(site, web):
    query = "FROM Document p SUCH THAT ($site || 'typo') [next]* p, Record r SUCH THAT base = p"
    assert outcome(web, query, site) == (0, [("failed", "http-404", "typo")], [404])
    assert outcome(web, "SELECT doc($site || 'typo') IS NULL", site) == (1, [], [404])


def test_an_audit_calls_no_link_broken_that_a_challenge_hides(site, web):
    site.serve("/", links("/a"))
    site.serve("/a", WALLS["challenge"], status=403)
    audit = web.audit(site.url())
    assert (audit.broken, [link.url for link in audit.unchecked]) == ([], [site.url("/a")])


def framed(content):
    return f"<header id=top class=bar><a href=/>Home</a></header><main>{content}</main>"


@pytest.mark.parametrize("query", [CRAWL, DETAILS], ids=["crawl", "details"])
@pytest.mark.parametrize("frame", [str, framed], ids=["bare", "framed"])
def test_many_urls_that_suddenly_give_one_short_page(site, query, frame):
    targets, answers = [f"/books/{n}" for n in range(9)], count()

    def answer(seen):
        if next(answers) < 3:
            return Reply(framed(f"<h1>{seen.target}</h1>{'text ' * 60}"))
        return Reply(frame(f"<p>Liian monta pyyntöä. Tunnus a81f{next(answers):04}</p>"))

    site.serve("/", links(*targets))
    for target in targets:
        site.route(target, answer)
    with webquery.connect(per_host=1) as web:
        _, gaps, _ = outcome(web, query, site)
    assert sorted(gaps) == [("blocked", "stand-in", f"books/{n}") for n in range(3, 9)]


@pytest.mark.parametrize(
    "alike",
    [
        framed("<p>Tätä sivua kirjoitetaan vielä.</p>"),
        "<h1>This page was not found</h1>",
        "<meta http-equiv=refresh content='0;url=/books/0#{n}'><p>This page has moved.</p>",
    ],
    ids=["stubs", "soft-404", "forwards"],
)
def test_pages_that_are_merely_alike_are_no_wall(site, web, alike):
    site.serve("/", links(*(f"/books/{n}" for n in range(7))))
    for n in range(7):
        site.serve(f"/books/{n}", framed(f"{n} {'text ' * 60}") if n < 2 else alike.format(n=n))
    assert outcome(web, CRAWL, site) == (8, [], [])


@pytest.mark.parametrize("query", [CRAWL, DETAILS], ids=["crawl", "details"])
def test_a_login_page_under_many_urls_is_no_notice(site, web, query):
    logins = [f"/login?next=/{n}" for n in range(4)]
    site.serve("/", links("/a", "/b", *logins))
    for target in ("/a", "/b"):
        site.serve(target, framed(f"{target} {'text ' * 99}"))
    for target in logins:
        site.serve(target, f"<h1>Log in to the library</h1>{LOGIN_FORM}")
    assert outcome(web, query, site)[1] == []


def test_detail_pages_that_are_one_notice_need_no_other_sign(site, web):
    site.serve("/", links(*(f"/books/{n}" for n in range(5))))
    for n in range(5):
        site.serve(f"/books/{n}", framed(f"{n} {'text ' * 60}" if n < 2 else "Vain jäsenille."))
    assert [gap[2] for gap in outcome(web, DETAILS, site)[1]] == ["books/2", "books/3", "books/4"]


def test_an_api_may_give_one_empty_answer_many_times(site, web):
    site.serve("/", links(*(f"/tags/{n}" for n in range(5))))
    for n in range(5):
        tags = f'["{n} {"text " * 60}"]' if n < 2 else "[]"
        site.serve(f"/tags/{n}", body=tags, type="application/json")
    assert outcome(web, DETAILS, site) == (5, [], [])
    assert site.requested_paths.count("/tags/0") == 1
