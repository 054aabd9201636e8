import json
import re
from urllib.parse import quote

import pytest
from support.site import Reply

import webquery
from webquery.cli.main import run
from webquery.navigation.acting_links import acting_entry
from webquery.pages.traps import find_traps

CRAWL = "SELECT d.url FROM Document d SUCH THAT $s ->* d"


def links(*targets):
    return "".join(f'<a href="{target}">more</a>' for target in targets)


def crawl(start, query=CRAWL, **settings):
    with webquery.connect(**settings) as web:
        result = web.sql(query, {"s": start})
        return list(result), result.report


@pytest.mark.parametrize(
    ("settings", "asked", "excluded"),
    [
        ({"exclude": "old"}, "/ /docs/a /news /moved", "/docs/old /moved"),
        ({"exclude": ["news", "/a$"]}, "/ /docs/old /moved", "/docs/a /news"),
        ({"include": "/docs/"}, "/ /docs/a /docs/old", "/news /moved"),
        ({"include": "/docs/", "exclude": "old"}, "/ /docs/a", "/docs/old /news /moved"),
        ({"exclude": "."}, "/", "/docs/a /docs/old /news /moved"),
    ],
)
def test_what_is_out_of_scope_is_listed_and_never_asked_for(site, settings, asked, excluded):
    for path in ("/", "/docs/a", "/docs/old", "/news"):
        site.serve(path, links("/docs/a", "/docs/old", "/news", "/moved"))
    site.serve("/moved", status=301, headers={"Location": "/docs/old"})
    _, report = crawl(site.url(), **settings)
    assert set(site.requested_paths) == {"/robots.txt", *asked.split()}
    assert [each.url for each in report.excluded] == list(map(site.url, excluded.split()))
    assert report.complete


@pytest.mark.parametrize("pattern", ["*.pdf", "(", ""])
def test_a_pattern_that_is_none_is_refused(pattern):
    with pytest.raises(webquery.UsageError, match="regular expression"):
        webquery.connect(exclude=[pattern])


def test_an_index_stops_at_max_depth(site, tmp_path):
    site.serve("/", links("/a"))
    site.serve("/a", links("/", "/b"))
    files = ["--index", str(tmp_path / "index"), "--report", str(tmp_path / "report")]
    assert run(["index", site.url(), "--max-depth", "1", *files]) == 0
    assert "/b" not in site.requested_paths
    excluded = json.loads((tmp_path / "report").read_text())["excluded"]
    assert excluded == [{"url": site.url("/b"), "reason": "past --max-depth"}]


def number(seen):
    return int("".join(re.findall(r"\d+", seen.target)[-1:]) or 0)


ENDLESS = {
    "calendar": ("/events?date=2030-1", lambda n, _: [f"/events?date=2030-{n % 90 + 1}"]),
    "sort links": ("/list?sort=1", lambda n, _: [f"/list?sort={n + 1}"]),
    "views": ("/list?oldid=1", lambda n, _: [f"/list?oldid={n + 1}"]),
    "session ids": ("/list?PHPSESSID=abcdef1", lambda n, _: [f"/list?PHPSESSID=abcdef{n + 1}"]),
    "filters": (
        "/shop?colour=1",
        lambda n, target: [f"{target}&{name}={n + 1}" for name in ("colour", "size", "brand")],
    ),
}


@pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")
@pytest.mark.parametrize("kind", ENDLESS)
def test_the_limit_names_the_trap_and_its_pattern_ends_it(site, kind):
    first, onward = ENDLESS[kind]
    site.serve("/", links(first, "/a?id=1"))
    site.serve("/a", "<p>a")
    site.route(first.partition("?")[0], lambda s: Reply(links(*onward(number(s), s.target))))
    (gap,) = crawl(site.url(), max_pages=25)[1].gaps
    (pattern,) = re.findall(rf"\({kind}\) ends with --exclude '(.*?)'", gap.detail)
    rows, report = crawl(site.url(), max_pages=25, exclude=pattern)
    assert report.complete
    assert (site.url("/a?id=1"),) in rows


@pytest.mark.parametrize(
    ("shape", "kind"),
    [
        (lambda n: "/docs" + "/img/css" * (n + 3) + "/", "repeating path"),
        (lambda n: f"/agenda/{2000 + n}/05/", "calendar"),
        (lambda n: f"/a;jsessionid=ABCDEF{n}", "session ids"),
        (lambda n: f"/agenda/{2000 + n}/05/a-story", None),
        (lambda n: f"/topic?forum=1&thread={n}&page={n}", None),
        (lambda n: f"/story?sid={10**7 + n}", None),
        (lambda n: f"/{n}?sid=abcdef01", None),
    ],
)
def test_a_large_site_is_no_trap(shape, kind):
    met = [f"http://a{shape(n)}" for n in range(40)]
    traps = find_traps(met, met[30:])
    assert [trap.kind for trap in traps] == ([kind] if kind else [])
    for trap in traps:
        assert all(re.search(trap.exclude, url) for url in met)
        assert not re.search(trap.exclude, "http://a/agenda/2020/05/a-story")


ACTING = """/index.php?title=A&action=delete /index.php?title=A&action=watch /vote?id=1&how=up
/posts/7/delete /delete/7 /issues/7/watch /delete_post.php?id=1 /?add-to-cart=7 /x?do=deleteItem
/x?task=item.remove /post.php?post=1&_wpnonce=a /newsletter/unsubscribe /user/logout""".split()
READING = """/watch?v=1 /watch/7 /sql-delete.html /wiki/WikiDeletePage /blog/remove-stains /flag
/search?q=delete /index.php?title=A&action=history /list?page_token=a /posts/7/edit""".split()


@pytest.mark.parametrize("target", ACTING + READING)
def test_urls_that_act(target):
    assert bool(acting_entry(f"http://a{target}")) == (target in ACTING)


@pytest.mark.parametrize("login", ["header", "cookies", "url", None])
def test_a_signed_in_crawl_follows_no_link_that_acts(site, tmp_path, login):
    site.serve(
        "/",
        "<a href=/x?action=watch>More</a><a href=/y?id=1>Delete</a><a href=/z data-method=post>Z"
        "</a><a href=/delete.html>DELETE</a>",
    )
    site.serve("/delete.html", "<a href=/y?id=1><img src=bin.png></a>")
    (tmp_path / "jar").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tabcdef\n")
    settings = {"header": "X-Key: abcdef", "cookies": tmp_path / "jar"}
    start = site.url().replace("//", "//ann:secret@") if login == "url" else site.url()
    query = CRAWL.replace("d.url", "link_status(a.href)") + ", Anchor a SUCH THAT base = d"
    _, report = crawl(start, query, **{k: v for k, v in settings.items() if k == login})
    acting = {"/x?action=watch", "/y?id=1", "/z"}
    assert acting & set(site.requested_paths) == (set() if login else acting)
    assert {each.url for each in report.excluded} == set(map(site.url, acting if login else ()))
    assert "/delete.html" in site.requested_paths


@pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")
@pytest.mark.parametrize("job", ["crawl", "link_status", "audit"])
def test_a_signed_in_crawl_is_not_redirected_to_a_url_that_acts(site, job):
    site.serve("/", "<a href=/old>a</a><a href=/short>b</a>")
    site.serve("/old", status=302, headers={"Location": "/new"})
    site.serve("/short", status=302, headers={"Location": "/posts/7/delete"})
    site.serve("/new", "<p>New</p>")
    if job == "audit":
        with webquery.connect(header="X-Key: abcdef") as web:
            report = web.audit(site.url()).report
    else:
        links = f"SELECT link_status(a.href) FROM Anchor a SUCH THAT base = '{site.url()}'"
        with webquery.connect(header="X-Key: abcdef") as web:
            crawl_query = f"SELECT d.url FROM Document d SUCH THAT '{site.url()}' ->* d"
            result = web.sql(crawl_query if job == "crawl" else links)
            list(result)
            report = result.report
    assert "/new" in site.requested_paths and "/posts/7/delete" not in site.requested_paths
    assert [(gap.url, gap.code) for gap in report.gaps] == [(site.url("/short"), "acting-redirect")]


def test_a_page_that_links_to_itself_as_the_place_to_return_to_ends(site):
    target = "/book/7"
    for _ in range(6):
        onward = f"/login?next={quote(target, safe='/?')}"
        site.serve(target, f'<a href="{onward}">Guest</a>')
        target = onward
    with webquery.connect() as web:
        result = web.sql("SELECT d.url FROM Document d SUCH THAT ? ->* d", [site.url("/book/7")])
        assert [row.url for row in result] == [site.url("/book/7"), site.url("/login?next=/book/7")]
        assert web.audit(site.url("/book/7")).pages == 2
    assert (result.report.complete, len(result.report.excluded)) == (True, 1)
