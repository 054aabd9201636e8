import random
import re

import pytest
from support.site import Reply

from webquery.cli.main import run
from webquery.jobs.audit.page_links import css_urls


def links(*targets):
    return "".join(f'<a href="{target}">more</a>' for target in targets)


def redirect(site, path, target):
    site.serve(path, status=302, headers={"Location": target})


def test_a_refusal_is_unchecked_here_and_elsewhere(site, make_site, audited):
    other = make_site()
    challenge = {"cf-mitigated": "challenge"}
    far = [other.serve(f"/{n}", "<p>", status=n, headers=challenge) for n in (202, 403, 405)]
    site.serve("/", links("/401", "/403", "/members", *far))
    site.serve("/401", status=401)
    site.serve("/403", status=403)
    redirect(site, "/members", "/login?next=/members")
    site.serve("/login", "<title>Log in</title><form><input name=u><input type=password></form>")
    found = audited("--external")
    assert found["status"] == 0
    assert set(found["listed"].pop("unchecked")) == {"/401", "/403", "/members", *far}
    assert found["listed"] == {}


def test_a_chain_is_advice_and_a_loop_is_broken(site, audited):
    site.serve("/", links("/1", "/2"))
    for path, target in {"/1": "/2", "/2": "/3", "/x": "/y", "/y": "/x"}.items():
        redirect(site, path, target)
    site.serve("/3", "<p>here")
    found = audited()
    assert (found["status"], found["listed"]) == (0, {"redirect_chains": ["/1"]})
    assert found["redirect_chains"][0]["detail"] == "2 redirects: /2 → /3"
    site.serve("/", links("/x"))
    found = audited()
    assert (found["status"], found["complete"], found["listed"]) == (4, True, {"broken": ["/x"]})


@pytest.mark.parametrize(
    ("link", "is_missing"),
    [
        *[(f"/a#{x}", False) for x in ("/inbox", "!inbox", "tab=2", "Install", "L1-L9")],
        *[(f"/a#{x}", True) for x in ("inbox", "user-content-x", "L2-L9")],
        ("/own#gone", False),
        ("/inherits#L1", False),
        ("/inherits#gone", True),
        ("/wrong#L1", True),
    ],
)
def test_fragments(site, audited, link, is_missing):
    site.serve("/", links(link))
    site.serve("/a", "<a id=user-content-install></a><p id=L1>")
    for path, target in {"/own": "/a#L1", "/inherits": "/a", "/wrong": "/a#gone"}.items():
        redirect(site, path, target)
    assert audited()["listed"] == ({"missing_fragments": [link]} if is_missing else {})


def test_a_cdns_own_links_are_left_alone(site, audited):
    site.serve("/", links("/cdn-cgi/l/email-protection#1a") + "<img src=/cdn-cgi/image/w=1/a.png>")
    assert audited("--resources")["listed"] == {
        "broken": ["/cdn-cgi/image/w=1/a.png"],
        "excluded": ["/cdn-cgi/l/email-protection"],
    }


def test_a_wikis_red_link_is_broken_but_not_its_tab(site, audited):
    tab, lost, stale = (f"/w?title={name}&action=edit&redlink=1" for name in ("Talk", "Lost", "A"))
    site.serve("/", f"{links(tab)}<div class=mw-parser-output>{links(lost, stale)}")
    site.route("/w", lambda s: Reply("<p>", 200 if re.search("edit|=A", s.target) else 404))
    assert audited()["listed"] == {"broken": ["/w?title=Lost"]}


def test_frames_are_crawled_at_no_further_click(site, make_site, audited):
    other = make_site()
    site.serve("/", "<frameset><frame src=/menu></frameset>")
    site.serve("/menu", f"<iframe src=/in></iframe><iframe src={other.url()}></iframe><a href=/a>")
    site.serve("/in", links("/gone"))
    site.serve("/a", "<p>a")
    found = audited()
    assert (found["depths"], found["complete"], other.requests) == ([3, 1], True, [])
    assert [(link["url"], link["sources"]) for link in found["broken"]] == [("/gone", ["/in"])]


def test_lazy_images_and_style_sheets(site, audited):
    site.serve(
        "/",
        "<link rel=stylesheet href=/css/a.css>"
        "<img data-src=1.png data-srcset='2,x.png 1x, 3.png 2x'>"
        "<div data-bg='url(4.jpg)'></div><img data-src='{{ url }}.png' data-lazy=true>"
        "<div data-src=chart.main></div>",
    )
    site.serve("/css/a.css", body="@import 'b.css';/* url(no) */\na{b:url(5.png)}", type="text/css")
    site.serve("/css/b.css", body="@import url(a.css);a{b:url('../6.eot#x')}", type="text/css")
    assert audited()["listed"] == {}
    found = audited("--resources")
    dead = ["/1.png", "/2,x.png", "/3.png", "/4.jpg", "/6.eot", "/css/5.png"]
    assert found["listed"] == {"broken": dead}
    assert found["broken"][-1]["places"] == [{"url": "/css/a.css", "line": 2}]


def test_the_urls_of_any_style_sheet():
    noise = ["/* url(a) ' */", "a{content:'url(b)'}", '@namespace url("c");', "d{e:url(#f)}", "\n"]
    forms = ["url({})", "URL( '{}' )", 'url("{}")', "@import '{}';", "@import url({});"]
    chance = random.Random(1)
    for _ in range(100):
        css, wanted = "", []
        for n in range(5):
            css += "".join(chance.choices(noise, k=3))
            wanted.append((f"{n} (.png", css.count("\n") + 1))
            css += chance.choice(forms).format(rf"{n}\20 \(.png")
        assert list(css_urls(css)) == wanted


def answer_anything(site, answer):
    class Routes(dict):
        def get(self, target):
            return super().get(target, None if "robots" in target else answer)

    site.routes = Routes(site.routes)


@pytest.mark.parametrize(
    "answer",
    [
        lambda seen: Reply("<title>Shop</title><h1>Oops! Page not found.</h1>"),
        lambda seen: Reply(f"<title>Shop</title><p>Hakuna {seen.target} hapa, saa {seen.time}"),
        lambda seen: Reply("", 302, {"Location": "/"}),
        lambda seen: Reply("<title>Shop</title><p>Welcome" + links("/a", "/gone", "/index.html")),
    ],
    ids=["worded", "any-language", "sent-home", "home-again"],
)
def test_soft_404s_do_not_fail_an_audit(site, audited, answer):
    for path in ("/", "/index.html"):
        site.serve(path, "<title>Shop</title><p>Welcome" + links("/a", "/gone", "/index.html"))
    site.serve("/a", "<title>Shop</title><p>Oars")
    answer_anything(site, answer)
    found = audited()
    assert (found["status"], found["listed"]) == (0, {"soft_404s": ["/gone"]})


def test_a_folder_with_true_404s_has_no_look_alike_soft_ones(site, audited):
    site.serve("/", links("/gone", "/log?user=ann", "/log/bob"))
    for path in ("/log", "/log/bob", "/log/webquery-no-such-page"):
        site.serve(path, "<title>Log</title><p>The log has no entries")
    assert audited()["listed"] == {"broken": ["/gone"], "soft_404s": ["/log/bob"]}


def test_a_missing_id_that_leads_home_is_a_soft_404(site, audited):
    site.serve("/", links("/book/1", "/book/2", "/book/3", "/book/99", "/book/out", "/lang/2"))
    for path in ("/book/2", "/book/3"):
        site.serve(path, f"<title>{path}</title>")
    for path in ("/book/1", "/book/99", "/book/out", "/lang/2"):
        site.serve(path, status=302, headers={"Location": "/"})
    assert audited()["listed"] == {"soft_404s": ["/book/99"]}


def test_the_root_may_lead_where_unknown_urls_do(site, audited):
    site.serve("/en/", links("/", "/en", "/gone"))
    answer_anything(site, lambda seen: Reply("", 302, {"Location": "/en/"}))
    assert audited(start="/en/")["listed"] == {"soft_404s": ["/gone"]}


def test_a_page_about_404_is_none(site, audited):
    site.serve("/", links("/a", "/b", "/errors/404"))
    site.serve("/a", "<h1>Not found</h1><p>" + "This status tells a client. " * 30)
    site.serve("/b", "<h1>Why your page is not found</h1>")
    site.serve("/errors/404", "<h1>404 Not Found</h1>")
    assert audited()["listed"] == {}


def endless_list(seen):
    n = int(re.search(r"\d+", seen.target)[0])
    return Reply("<title>L</title>" + links(*(f"/list?sort={3 * n + k}" for k in (1, 2, 3))))


def test_the_rest_of_the_site_comes_before_a_trap(site, audited):
    site.serve("/", links("/list?sort=0", "/0"))
    site.route("/list", endless_list)
    for n in range(8):
        site.serve(f"/{n}", links(f"/{n + 1}", *(["/w?title=A&action=edit"] if n == 7 else [])))
    found = audited("--max-pages", "60")
    assert found["listed"] == {"broken": ["/8", "/w?title=A&action=edit"]}
    assert (found["complete"], found["duplicate_titles"]) == (False, [])
    (trap,) = found["traps"]
    found = audited("--max-pages", "60", "--exclude", trap["exclude"])
    assert (found["complete"], found["listed"]["excluded"]) == (True, ["/list?sort=0"])


def test_a_trap_is_followed_while_it_leads_to_new_pages(site, audited):
    def month(seen):
        number = int(seen.target.partition("=")[2])
        return Reply(f"<a href=?month={number + 1}>next</a><a href=/event-{number}>event</a>")

    def sorted_list(seen):
        return Reply("".join(f"<a href={seen.target}{n}>x</a>" for n in range(30)))

    site.serve("/", "<a href=/calendar?month=1>a</a><a href=/list?sort=>b</a>")
    site.route("/calendar", lambda seen: month(seen) if "=40" not in seen.target else Reply("end"))
    site.route("/list", sorted_list)
    found = audited("--max-pages", "2000")
    assert len(found["broken"]) == 39
    assert len(site.requested_paths) < 400


def test_a_trap_that_cannot_be_finished_is_given_up(site, audited):
    site.serve("/", links("/list?sort=0"))
    site.route("/list", lambda s: Reply(links(*(f"{s.target}-{n}" for n in range(30)))))
    found = audited("--max-pages", "1000")
    assert (found["status"], len(found["traps"])) == (3, 1)
    assert len(site.requests) < 300


def test_depths_are_the_fewest_clicks_also_through_what_was_put_off(site, audited):
    site.serve("/", links("/1", "/list?sort=a"))
    site.serve("/list", links("/3"))
    for n in range(1, 5):
        site.serve(f"/{n}", links(f"/{min(n + 1, 4)}"))
    assert audited()["depths"] == [1, 2, 2, 1]
    found = audited("--max-depth", "2")
    assert (found["depths"], found["listed"]) == ([1, 2, 2], {"excluded": ["/4"]})
    assert found["complete"]


def test_a_signed_in_audit_takes_no_action(site, audited):
    site.serve("/", links("/?action=delete") + "<img src=/vote?id=1><iframe src=/logout></iframe>")
    found = audited("--resources", "--header", "Cookie: a=b")
    assert len(found["excluded"]) == len(found["unchecked"]) == 3
    assert set(site.requested_paths) == {"/", "/robots.txt", "/sitemap.xml"}


def test_a_folder_on_a_host_that_drops_html(tmp_path, web, capsys):
    (tmp_path / "blog").mkdir()
    (tmp_path / "index.html").write_text(links("team#a", "/blog/", "/blog/v1.2", "gone"))
    for name in ("team", "blog", "blog/v1.2", "404"):
        (tmp_path / f"{name}.html").write_text("<p id=a>")
    found = web.audit(tmp_path)
    assert [link.url for link in found.broken] == [(tmp_path / "gone").as_uri()]
    assert (found.pages, found.orphans, found.missing_fragments) == (4, [], [])
    assert run(["audit", str(tmp_path), "--no-clean-urls"]) == 4
    assert capsys.readouterr().out.count('"broken"') == 4
