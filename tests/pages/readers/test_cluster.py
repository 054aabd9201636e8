"""--cluster, on a real scheduler with two worker processes."""

import os
import shutil
import socket
import threading
import time
from contextlib import closing
from itertools import count, pairwise

import psutil
import pytest
from support.cluster import Cluster, wait_until
from support.paged_apis import SHAPES, serve_api
from support.scale import CRAWL, QUERIES, open_web, process_id, read_all, serve_shop, title
from support.shop import PASSWORD, SEARCHES, Shop, three_pages_each
from support.site import Reply

import webquery
from webquery.fetch.messages import Request
from webquery.pages.readers.dask import network, reader
from webquery.pages.readers.dask.parcels import Held
from webquery.settings.fields import Confinement

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

TITLE = "SELECT d.title FROM Document d SUCH THAT $url = d"


@pytest.fixture(scope="module")
def lasting_cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(lasting_cluster):
    return lasting_cluster.staff(2)


def serve_list(site, answer, pages):
    site.route("/n", answer)
    return site.serve("/", "".join(f"<a href=/n?{number}>more</a>" for number in range(pages)))


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_answer_report_and_requests_equal_the_local_ones(answer, cluster, site, query):
    start = {"url": serve_shop(site)}
    rows, report = answer(query, start, workers=0)
    asked, site.requests = sorted(site.requested_paths), []
    assert len(rows) >= 40
    assert answer(query, start, cluster=cluster.address) == (rows, report)
    assert sorted(site.requested_paths) == asked


def test_both_workers_fetch_and_read_and_keep_the_pages(cluster, site):
    serve_shop(site)
    workers = {worker.pid for worker in cluster.workers}
    with closing(open_web(cluster=cluster.address)) as web:
        pages = read_all(web, [site.url(f"/p/{n}") for n in range(40)], (process_id,))
        assert {page.values[process_id] for page in pages} == workers
        assert all(isinstance(page.stored, Held) for page in pages)
        assert cluster.clients_of(site) == cluster.workers
        assert web.extract(pages[3], process_id, keep=False) == web.extract(pages[3], process_id)
        assert web.page(pages[7]).title == "Page 7 é"
    assert len(site.requests) == 41


def test_local_files_are_read_here(cluster, tmp_path):
    (tmp_path / "a.html").write_text("<title>A</title>")
    with closing(open_web(cluster=cluster.address)) as web:
        web.fetcher.trust(f"{tmp_path.as_uri()}/")
        (page,) = read_all(web, [(tmp_path / "a.html").as_uri()], (process_id, title))
    assert page.values == {process_id: os.getpid(), title: "A"}


def test_a_hosts_limit_and_delay_hold_across_workers(answer, cluster, site):
    at_once, counts = set(), []

    def slowly(seen):
        at_once.add(seen.target)
        counts.append(len(at_once))
        time.sleep(0.03)
        at_once.remove(seen.target)
        return Reply("<title>One</title>")

    start = {"url": serve_list(site, slowly, 30)}
    assert len(answer(CRAWL, start, cluster=cluster.address, per_host=5)[0]) == 31
    assert 1 < max(counts) <= 5
    site.requests.clear()
    rows, report = answer(CRAWL, start, cluster=cluster.address, delay=0.1, max_pages=4)
    assert (len(rows), [gap.kind for gap in report.gaps]) == (4, ["limit"])
    assert min(b.time - a.time for a, b in pairwise(site.requests)) >= 0.1


def test_a_login_and_its_searches_hold_across_workers(answer, cluster, site):
    values = {"shop": Shop(site).url, "password": PASSWORD, "words": ["ant", "bee"]}
    rows, report = answer(SEARCHES, values, cluster=cluster.address)
    assert (sorted(rows), report.complete) == (three_pages_each(values["words"]), True)


def test_cookies_set_and_removed_on_one_worker_hold_on_the_other(cluster, site):
    site.serve("/in", "", headers={"Set-Cookie": ["a=1", "b=2"]})
    site.serve("/out", "", headers={"Set-Cookie": "a=; Max-Age=0"})
    site.route("/n", lambda seen: Reply(f"<title>{seen.headers['Cookie']}</title>"))
    with closing(open_web(cluster=cluster.address)) as web:
        for path in ("/in", "/out"):
            read_all(web, [site.url(path)], ())
        pages = read_all(web, [site.url(f"/n?{n}") for n in range(20)], (title, process_id))
    assert {(page.values[title], page.values[process_id]) for page in pages} == {
        ("b=2", worker.pid) for worker in cluster.workers
    }


def test_the_guard_and_the_size_limit_hold_on_workers(cluster, site, make_site):
    other = make_site()
    urls = [site.serve("/", "x" * 200), other.serve("/", "")]
    only_site = Confinement(private_hosts=frozenset([site.server]))
    with closing(open_web(cluster=cluster.address, confinement=only_site, max_bytes=99)) as web:
        large, private = read_all(web, urls, (title,))
    assert (large.kind, private.refused, other.requests) == ("limit", True, [])


def test_the_cache_and_archives_work(answer, cluster, site, tmp_path):
    fresh = {"Content-Type": "text/html", "Cache-Control": "max-age=600"}
    start = {"url": serve_list(site, lambda seen: Reply(f"<title>{seen.target}", 200, fresh), 5)}
    stores = {"cache": tmp_path / "cache", "record": tmp_path / "run.warc"}
    rows, _ = answer(CRAWL, start, cluster=cluster.address, **stores)
    site.requests.clear()
    assert len(rows) == 6
    assert answer(CRAWL, start, cluster=cluster.address, cache=stores["cache"])[0] == rows
    replayed, report = answer(CRAWL, start, cluster=cluster.address, replay=stores["record"])
    assert (replayed, site.requested_paths) == (rows, ["/robots.txt", "/"])
    assert "The cluster was not used" in report.notes[0]


def test_a_worker_killed_in_mid_crawl_loses_no_row_and_doubles_none(answer, cluster, site):
    served = count()

    def page(seen):
        if next(served) == 40:
            cluster.kill(cluster.workers[:1])
        time.sleep(0.01)
        return Reply(f"<title>{seen.target}</title><form>Name <input name=n></form>")

    # Conditions are read late, so also from pages that went down with the worker.
    query, start = QUERIES["read-later"], {"url": serve_list(site, page, 100)}
    rows, report = answer(query, start, cluster=cluster.address, retries=0)
    assert rows == [(site.url(f"/n?{number}"), "Name") for number in range(100)]
    assert report.complete
    assert ["was lost during the query" in note for note in report.notes] == [True]


def test_a_post_that_may_have_been_sent_is_reported_and_not_repeated(answer, cluster, site):
    shop = site.serve("/", "<form method=post action=/buy><button>Buy</button></form>")
    site.route("/buy", lambda seen: cluster.kill(cluster.clients_of(site)) or Reply())
    query = "SELECT d.title FROM Document d SUCH THAT $url SUBMIT() d"
    rows, report = answer(query, {"url": shop}, cluster=cluster.address)
    assert (rows, [seen.method for seen in site.requests].count("POST")) == ([], 1)
    (gap,) = report.gaps
    assert "the POST may have taken effect, so it was not sent again" in gap.detail


def test_what_is_lost_with_a_worker_is_asked_for_again_only_where_that_is_safe(cluster, site):
    served = count()
    url = site.route("/", lambda seen: Reply(f"<title>{next(served)}</title>"))
    with closing(open_web(cluster=cluster.address)) as web:
        session = web.fetcher.new_session(0)
        requests = [Request(url, "POST", b"x"), Request(url, session=session), Request(url)]
        posted, searched, plain = (web.wait(web.want(request)) for request in requests)
        cluster.kill(cluster.clients_of(site))
        titles = [web.extract(page, title) for page in (posted, searched, plain)]
    report = web.ledger.report()
    assert titles == ["0", None, "4"]
    assert "the site now responds with another page" in report.gaps[0].detail
    assert f"{url} was fetched twice, and had changed in between." in report.notes


def test_a_cluster_that_changes_and_fails_is_told_of(answer, site, tmp_path, capfd):
    start = {"url": site.serve("/", "<title>Home</title>")}
    (tmp_path / "webquery-9.9.dist-info").mkdir()
    (tmp_path / "webquery-9.9.dist-info/METADATA").write_text("Name: webquery\nVersion: 9.9\n")
    with Cluster() as cluster:
        with pytest.raises(webquery.Error, match=r"has had no worker for 2 s\n.*dask worker"):
            answer(TITLE, start, cluster=cluster.address, timeout=2)

        cluster.staff(1, first_on_path=tmp_path)
        with pytest.raises(webquery.Error, match=r"has webquery 9\.9, and this machine has"):
            answer(TITLE, start, cluster=cluster.address)
        assert not site.requests

        cluster.kill(cluster.workers)
        hiring = threading.Thread(target=cluster.staff, args=(1,))
        hiring.start()
        assert answer(TITLE, start, cluster=cluster.address, timeout=120)[0] == [("Home",)]
        hiring.join()

        def page(seen):
            cluster.kill([cluster.scheduler])
            time.sleep(0.2)
            return Reply()

        start = {"url": serve_list(site, page, 1000)}
        with pytest.raises(webquery.Error, match=r"scheduler at .* was lost during the query"):
            answer(CRAWL, start, cluster=cluster.address, per_host=1)
    assert capfd.readouterr().err == ""


def test_a_wrong_address_is_told(answer, site):
    start = {"url": site.url()}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(webquery.Error, match="No Dask scheduler answers at"):
            answer(TITLE, start, cluster=f"127.0.0.1:{deaf.getsockname()[1]}", timeout=0.2)
    for address in ("127.0.0.1:port", site.url()):
        with pytest.raises(webquery.UsageError, match="such as tcp://"):
            answer(TITLE, start, cluster=address, timeout=1)


def test_without_the_extra_the_message_says_what_to_install(answer, site, monkeypatch):
    monkeypatch.setattr(reader, "find_spec", lambda name: None)
    with pytest.raises(webquery.Error, match=r"pip install 'webquery\[cluster\]'"):
        answer(TITLE, {"url": site.url()}, cluster=site.server)


@pytest.fixture
def rendering(cluster, require):
    require(shutil.which("chromium"), "Chromium is not installed")
    return {"cluster": cluster.address, "browser": True}


def browsers(processes):
    families = (psutil.Process(process).children(recursive=True) for process in processes)
    descendants = {each.pid for family in families for each in family}
    found = psutil.process_iter(["name"])
    return [each for each in found if each.pid in descendants and "chrom" in each.info["name"]]


def test_workers_render_as_this_machine_does(answer, cluster, rendering, site, monkeypatch):
    monkeypatch.setattr(network, "_TRIPS_A_WORKER", 1)  # Pages must not crowd out their scripts.
    rendered_by_workers = []

    def data(seen):
        rendered_by_workers.append(bool(browsers(worker.pid for worker in cluster.workers)))
        return Reply(seen.headers["Cookie"])

    site.route("/data", data)
    script = "document.cookie = 'by=script'; fetch('/data').then(r => r.text())"
    page = Reply(f"<script>{script}.then(text => document.title = text)</script>")
    start = {"url": serve_list(site, lambda seen: page, 3)}
    rows, report = answer(CRAWL, start, **rendering)
    assert [row[1] for row in rows] == [None, *["by=script"] * 3]
    assert rendered_by_workers == [True] * 3
    wait_until(lambda: not browsers(w.pid for w in cluster.workers), "the browsers to end")
    assert answer(CRAWL, start, browser=True) == (rows, report)


def test_a_login_in_the_browser_stays_with_its_worker(answer, rendering, site):
    values = {"shop": Shop(site).url, "password": PASSWORD, "words": ["ant"]}
    rows, report = answer(SEARCHES, values, **rendering)
    assert (sorted(rows), report.complete) == (three_pages_each(["ant"]), True)


@pytest.mark.parametrize(("method", "titles"), [("get", ["Sold"]), ("post", [])])
def test_a_lost_browser_repeats_only_what_is_safe(answer, cluster, rendering, site, method, titles):
    def buy(seen):
        if len(purchases()) == 1:
            cluster.kill([worker for worker in cluster.workers if browsers([worker.pid])])
        return Reply("<title>Sold</title>")

    def purchases():
        return [path for path in site.requested_paths if path.startswith("/buy")]

    site.route("/buy", buy)
    shop = site.serve("/", f"<form method={method} action=/buy><button>Buy</button></form>")
    query = "SELECT d.title FROM Document d SUCH THAT $url SUBMIT() d"
    rows, report = answer(query, {"url": shop}, **rendering)
    assert ([title for (title,) in rows], len(purchases()) > 1) == (titles, method == "get")
    assert report.complete == bool(titles)


@pytest.mark.parametrize(
    ("name", "start"), [("notion", "request($url, json := {})"), ("slack", "$url")]
)
def test_an_api_is_paged_as_it_is_here(answer, cluster, site, name, start):
    query = f"SELECT r.n FROM Document p SUCH THAT {start} [next]* p, Record r SUCH THAT base = p"
    given = {"url": serve_api(site, SHAPES[name][0])}
    rows, report = answer(query, given, workers=0)
    assert len(rows) == 25
    assert answer(query, given, cluster=cluster.address) == (rows, report)
