"""--cluster, on one real scheduler with two worker processes."""

import json
import os
import shutil
import socket
import sys
import threading
import time
from contextlib import closing
from itertools import count, pairwise
from types import SimpleNamespace

import psutil
import pytest
import trustme
from distributed import Client
from support.cluster import (
    FailingTask,
    clients_of,
    kill_client,
    local_cluster,
    slowly_read,
    wait_until,
    worker_processes,
)
from support.hosts import CRAWL_ALL, STARTS, serve_tree, take_requests
from support.nginx import serving
from support.paged_apis import SHAPES, serve_api
from support.scale import CRAWL, QUERIES, Crash, open_web, process_id, read_all, serve_shop, title
from support.shop import PASSWORD, SEARCHES, Shop, three_pages_each
from support.site import Reply

import webquery
from webquery import plugins
from webquery.cli.main import run
from webquery.fetch.messages import Failure
from webquery.pages.readers.dask import cluster as connection
from webquery.pages.readers.shards import dividing, reader
from webquery.report.ledger import Ledger
from webquery.settings.fields import Confinement, Settings

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

TITLE = "SELECT d.title FROM Document d SUCH THAT $url = d"


@pytest.fixture(scope="module")
def dask():
    with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def cluster(dask):
    """The scheduler's address, once both workers are there, also after one was killed."""
    wait_until(lambda: len(dask.run(os.getpid, on_error="ignore")) == 2, "the workers")
    return dask.scheduler.address


@pytest.fixture
def tasks(dask):
    """Give the kinds of the tasks that have run since the last call, as the dashboard has them."""
    dask.get_task_stream()
    since = time.time()

    def kinds():
        nonlocal since
        stream, since = dask.get_task_stream(start=since), time.time()
        return [each["key"].split("-")[1] for each in stream]

    return kinds


@pytest.fixture
def short_tasks(monkeypatch):
    """Have each host handed on from task to task many times."""
    monkeypatch.setattr(dividing, "_PAGES_A_HOST", 7)


@pytest.fixture
def sites(make_site):
    return [make_site() for _ in range(3)]


@pytest.fixture
def same(answer, cluster, sites):
    """Check that rows, report and requests are as without a cluster, and give the first two."""

    def check(query, parameters, **settings):
        expected = answer(query, parameters, workers=0, **settings)
        asked = take_requests(sites)
        assert answer(query, parameters, cluster=cluster, **settings) == expected
        assert take_requests(sites) == asked
        return expected

    return check


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_one_site_is_fetched_in_batches(same, sites, tasks, query):
    rows, _ = same(query, {"url": serve_shop(sites[0])})
    assert len(rows) >= 40
    assert set(tasks()) == {"fetch"}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_several_sites_are_walked_by_tasks(same, sites, tasks, query):
    query = query.replace("FROM Document d SUCH THAT $url", STARTS)
    rows, _ = same(query, {"starts": [serve_shop(site, 14) for site in sites]})
    assert len(rows) >= 42
    assert "walk" in tasks()


def test_a_walk_goes_on_from_task_to_task(answer, cluster, same, sites, tasks, short_tasks):
    starts = {"starts": [serve_tree(site, 15 * (n + 1)) for n, site in enumerate(sites)]}
    assert len(same(CRAWL_ALL, starts)[0]) == 90
    assert 7 <= len(tasks()) < 20
    assert len(same(f"{CRAWL_ALL} WHERE d.depth < 3", starts)[0]) == 39
    assert len(same(CRAWL_ALL.replace("->*", "->{2}"), starts, exclude=[r"n\?5"])[0]) == 27
    limited = f"{CRAWL_ALL} LIMIT 5", starts
    rows, report = answer(*limited, cluster=cluster)
    assert (rows, report.complete) == (answer(*limited, workers=0)[0], True)
    assert report.requests < 20


def test_listings_are_judged_as_here(same, sites, tasks, short_tasks):
    def listing(site, last, *, wraps=False, total=None):
        def page(seen):
            number = int(seen.target.partition("=")[2])
            shown = (number - 1) % last + 1 if wraps else min(number, last)
            items = "".join(f"<li><b>Thing {shown}.{n}</b>" for n in range(6))
            stated = f"<p>{total} results</p>" if total else ""
            return Reply(f"{stated}<ul>{items}</ul><a rel=next href=?page={number + 1}>Next</a>")

        return site.route("/list", page) + "?page=1"

    starts = [listing(sites[0], 9), listing(sites[1], 10, wraps=True, total=99)]
    starts.append(listing(sites[2], 12))
    sites[2].serve("/list?page=11", "gone", status=500)
    pages = f"{STARTS} [next]* d"
    records = f"SELECT r.* {pages}, Record r SUCH THAT base = d MATCHES 'li' COLUMNS (name 'b')"
    rows, report = same(records, {"starts": starts}, retries=0)
    assert (len(rows), len(report.listings), report.complete) == (6 * 29, 3, False)
    assert len(tasks()) < 10
    assert len(same(f"SELECT d.url {pages}", {"starts": starts}, retries=0)[0]) == 29


def test_a_redirect_to_another_host_is_handed_on_and_headers_stay_behind(same, sites, cluster):
    old, new, other = sites
    moved = old.serve("/", status=301, headers={"Location": serve_tree(new, 10)})
    starts = [moved, serve_tree(other, 10)]
    other.serve("/n?4", status=302, headers={"Location": new.url("/elsewhere")})
    new.serve("/elsewhere", "<a href=/unasked>not followed</a>")
    assert len(same(CRAWL_ALL, {"starts": starts})[0]) == 20
    with webquery.connect(cluster=cluster, header=["X-Key: 123"]) as web:
        assert web.sql(CRAWL, {"url": moved}).report.complete
    keys = [{seen.headers["X-Key"] for seen in site.requests} for site in (old, new)]
    assert keys == [{"123"}, {None}]


@pytest.mark.parametrize("most", [1, 31, 48])
def test_max_pages_holds_for_all_tasks_together(answer, cluster, sites, most):
    starts = {"starts": [serve_tree(site, size) for site, size in zip(sites, (4, 22, 22))]}  # noqa: B905
    rows, report = answer(CRAWL_ALL, starts, cluster=cluster, max_pages=most, ignore_robots=True)
    asked = list(map(len, take_requests(sites)))
    assert len(rows) == sum(asked) == report.requests == most
    assert min(asked[1:]) >= most // 3
    assert [gap.code for gap in report.gaps] == ([] if most == 48 else ["max-pages"])


def test_a_hosts_pace_holds_from_task_to_task(answer, cluster, sites, monkeypatch):
    at_once, counts = set(), []

    def slowly(seen):
        at_once.add(seen.target)
        counts.append(len(at_once))
        time.sleep(0.02)
        at_once.remove(seen.target)

    starts = {"starts": [serve_tree(sites[0], 30, slowly), serve_tree(sites[1], 3)]}
    assert len(answer(CRAWL_ALL, starts, cluster=cluster, per_host=3)[0]) == 33
    assert 1 < max(counts) <= 3

    monkeypatch.setattr(dividing, "_PAGES_A_HOST", 2)
    take_requests(sites)
    sites[0].serve("/robots.txt", body="User-agent: *\nCrawl-delay: 0.2")
    starts = {"starts": [serve_tree(site, 5) for site in sites[:2]]}
    assert len(answer(CRAWL_ALL, starts, cluster=cluster, delay=0.1)[0]) == 10
    for site, delay in ((sites[0], 0.2), (sites[1], 0.1)):
        assert min(b.time - a.time for a, b in pairwise(site.requests)) >= delay


def test_costly_pages_of_one_host_are_shared_within_its_limit(cluster, site):
    at_once, counts, numbers = set(), [], count()

    def page(seen):
        at_once.add(seen.target)
        counts.append(len(at_once))
        time.sleep(0.002)
        at_once.remove(seen.target)
        return Reply("<title>One</title>")

    def readers():
        urls = [site.url(f"/n?{next(numbers)}") for _ in range(32)]
        return {each.values[slowly_read] for each in read_all(web, urls, (slowly_read,))}

    site.route("/n", page)
    with closing(open_web(cluster=cluster, per_host=2)) as web:
        wait_until(lambda: len(readers()) == 2, "both workers to read")
    assert max(counts) <= 2
    assert len(set(site.requested_paths)) == len(site.requests)


def test_the_runs_own_probe_gets_its_turn_on_a_lent_host(same, sites):
    def refuse(seen):
        is_probe = seen.headers["Cache-Control"] == "no-cache"
        return Reply("no", 403) if is_probe or int(seen.target[3:]) > 6 else None

    starts = {"starts": [serve_tree(sites[0], 20, refuse), serve_tree(sites[1], 20)]}
    assert {gap.code for gap in same(CRAWL_ALL, starts)[1].gaps} == {"host-refuses"}


def test_cancelling_stops_the_tasks(cluster, dask, sites, monkeypatch):
    monkeypatch.setattr(reader, "_TASK_SECONDS", 600)
    starts = [serve_tree(site, 10**9, lambda seen: time.sleep(0.05)) for site in sites]
    with webquery.connect(cluster=cluster, per_host=1) as web:
        result = web.sql(CRAWL_ALL, {"starts": starts})
        reading = threading.Thread(target=list, args=(result,))
        reading.start()
        wait_until(lambda: len(sites[0].requests) > 3, "the crawl")
        result.close()
        reading.join()
        assert [gap.code for gap in result.report.gaps] == ["stopped"]
    workers = worker_processes(dask.cluster)
    wait_until(lambda: not any(clients_of(site, workers) for site in sites), "the tasks to end", 30)


def test_cookies_pass_from_task_to_task(cluster, site):
    site.serve("/in", "", headers={"Set-Cookie": ["a=1", "b=2"]})
    site.serve("/out", "", headers={"Set-Cookie": "a=; Max-Age=0"})
    site.route("/n", lambda seen: Reply(f"<title>{seen.headers['Cookie']}</title>"))
    with closing(open_web(cluster=cluster)) as web:
        for path in ("/in", "/out"):
            read_all(web, [site.url(path)], ())
        (page,) = read_all(web, [site.url("/n")], (title, process_id))
    assert page.values[title] == "b=2"
    assert page.values[process_id] != os.getpid()


def test_files_stay_here_and_the_guard_holds_on_workers(cluster, sites, tmp_path):
    (tmp_path / "a.html").write_text("<title>A</title>")
    with closing(open_web(cluster=cluster)) as web:
        web.fetcher.trust(f"{tmp_path.as_uri()}/")
        (page,) = read_all(web, [(tmp_path / "a.html").as_uri()], (process_id, title))
    assert page.values == {process_id: os.getpid(), title: "A"}
    urls = [sites[0].serve("/", "x" * 200), sites[1].serve("/", "")]
    only_first = Confinement(private_hosts=frozenset([sites[0].server]))
    with closing(open_web(cluster=cluster, confinement=only_first, max_bytes=99)) as web:
        large, private = read_all(web, urls, (title,))
    assert (large.kind, private.refused, sites[1].requests) == ("limit", True, [])


def test_posts_and_sessions_are_sent_from_here_and_read_there(answer, cluster, dask, site, tasks):
    shop, senders = Shop(site).url, []

    def watched(route):
        def watch(seen):
            if seen.method == "POST":
                senders.extend(clients_of(site, worker_processes(dask.cluster)))
            return route(seen)

        return watch

    site.routes = {target: watched(route) for target, route in site.routes.items()}
    values = {"shop": shop, "password": PASSWORD, "words": ["ant", "bee"]}
    rows, report = answer(SEARCHES, values, cluster=cluster)
    assert (sorted(rows), report.complete) == (three_pages_each(values["words"]), True)
    assert (senders, set(tasks())) == ([], {"fetch", "read"})


@pytest.mark.parametrize(
    ("name", "start"), [("notion", "request($url, json := {})"), ("slack", "$url")]
)
def test_an_api_is_paged_as_it_is_here(same, sites, name, start):
    query = f"SELECT r.n FROM Document p SUCH THAT {start} [next]* p, Record r SUCH THAT base = p"
    assert len(same(query, {"url": serve_api(sites[0], SHAPES[name][0])})[0]) == 25


def test_the_cache_and_archives_work(answer, cluster, sites, tasks, tmp_path):
    starts = {"starts": [serve_tree(site, 5) for site in sites]}
    cache, archive = {"cache": tmp_path / "cache", "max_age": 600}, tmp_path / "run.warc"
    rows, _ = answer(CRAWL_ALL, starts, cluster=cluster, record=archive, **cache)
    assert (len(rows), set(tasks())) == (15, {"read"})
    take_requests(sites)
    assert answer(CRAWL_ALL, starts, cluster=cluster, **cache)[0] == rows
    replayed, report = answer(CRAWL_ALL, starts, cluster=cluster, replay=archive)
    assert replayed == rows
    assert not any(path.startswith("/n") for asked in take_requests(sites) for path in asked)
    assert "The cluster was not used" in report.notes[0]


def test_an_audit_is_as_here_and_the_ca_file_goes_along(cluster, site, tmp_path, require):
    def findings(**settings):
        with webquery.connect(**settings) as web:
            audit = web.audit(start)
        return audit.depths, audit.broken, audit.missing_fragments, audit.report.requests

    start = serve_shop(site, 6)
    assert findings(cluster=cluster) == findings(workers=0)

    authority, pem = trustme.CA(), tmp_path / "server.pem"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    secure = f"listen 127.0.0.1:{port} ssl; ssl_certificate {pem}; ssl_certificate_key {pem};"
    with (
        serving(tmp_path, require, directives=f"{secure} return 200 '<title>Safe</title>';"),
        closing(open_web(cluster=cluster, ca_file=str(tmp_path / "ca.pem"))) as web,
    ):
        (tmp_path / "ca.pem").unlink()
        (page,) = read_all(web, [f"https://127.0.0.1:{port}/"], ())
    assert page.length == 19


def test_sync_keeps_the_rows_of_a_page_that_fails(cluster, sites, tmp_path, capsys):
    starts = [serve_tree(site, 5) for site in sites]
    query = f"SELECT d.url, d.title {STARTS.replace('$starts', str(starts))} ->* d"
    target = ["--into", str(tmp_path / "a.sqlite"), "--table", "t", "--key", "url"]
    command = ["sync", "-q", query, *target, "--cluster", cluster, "--retries", "0"]
    assert run(command) == 0
    assert len(capsys.readouterr().out.splitlines()) == 15
    sites[0].serve("/n?2", "down", status=500)
    serve_tree(sites[1], 4)
    run(command)
    changes = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    found = {each["change"]: each["key"]["url"] for each in changes}
    assert found == {"not-seen": sites[0].url("/n?2"), "removed": sites[1].url("/n?4")}


def test_functions_and_auth_stay_in_this_process(cluster, sites, tasks):
    lock, tokens = threading.Lock(), count()

    def auth(request):
        with lock:  # It cannot be pickled.
            return {"Authorization": f"Bearer token-number-{next(tokens)}"}

    def here(text: str) -> str:
        with lock:
            return f"{text} in {os.getpid()}"

    starts = [serve_tree(site, 4) for site in sites]
    query = f"SELECT here(r.t) {STARTS} ->* d, Record r SUCH THAT base = d "
    query += "MATCHES 'head' COLUMNS (t 'title')"
    for settings, kind in (({}, "walk"), ({"auth": auth, "header_for": starts}, "read")):
        take_requests(sites)
        with webquery.connect(cluster=cluster, **settings) as web:
            web.create_function("here", here)
            rows = sorted(text for (text,) in web.sql(query, {"starts": starts}))
        assert rows == [f"Page {n} in {os.getpid()}" for n in range(4) for _ in sites]
        assert set(tasks()) == {kind}
    assert len({seen.headers["Authorization"] for site in sites for seen in site.requests}) == 15


PLUGIN = """
import os

def register(registry):
    rows = lambda body: [{"word": word, "reader": os.getpid()} for word in body.decode().split()]
    registry.create_format("words", rows, extensions="words")
"""


def test_a_plugins_format_is_read_on_workers_that_have_it(answer, cluster, dask, site, tmp_path):
    def put_on_path(is_installed, folder=str(tmp_path)):
        (sys.path.append if is_installed else sys.path.remove)(folder)
        plugins._load.cache_clear()

    (tmp_path / "words_plugin.py").write_text(PLUGIN)
    (about := tmp_path / "words-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: words\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[webquery.plugins]\nwords = words_plugin:register\n")
    query = "SELECT r.word, r.reader FROM Record r SUCH THAT base = $url"
    given = {"url": site.serve("/a.words", body="ant bee", type="text/plain")}
    put_on_path(True)
    try:
        with pytest.raises(webquery.Error, match="differ in the plug-in for words"):
            answer(query, given, cluster=cluster)
        dask.run(put_on_path, True)
        rows, _ = answer(query, given, cluster=cluster)
    finally:
        put_on_path(False)
        dask.run(put_on_path, False, on_error="ignore")
    assert [word for word, _ in rows] == ["ant", "bee"]
    assert rows[0][1] in dask.run(os.getpid).values()


def test_a_worker_killed_in_mid_walk_loses_no_row_and_doubles_none(
    answer, cluster, dask, sites, short_tasks
):
    served = count()

    def kill(seen):
        if next(served) == 12:
            kill_client(sites[0], worker_processes(dask.cluster))

    starts = {"starts": [serve_tree(site, 30) for site in sites]}
    rows, report = answer(CRAWL_ALL, starts, workers=0)
    serve_tree(sites[0], 30, kill)
    got, its = answer(CRAWL_ALL, starts, cluster=cluster, retries=0, max_pages=90)
    assert (got, its.complete, its.requests) == (rows, True, report.requests)
    assert ["left during the query" in note for note in its.notes] == [True]


def test_a_task_that_raises_is_tried_three_times(cluster, tmp_path):
    def result(runs):
        parts = []
        listener = SimpleNamespace(receive=parts.append, end=lambda is_lost: None)
        workers.start(FailingTask(tmp_path / str(runs), runs), listener)
        return wait_until(lambda: workers.poll(0.05) or parts, "the task")

    with closing(connection.Cluster(Settings(cluster=cluster), Ledger())) as workers:
        assert result(3) == [b"done"]
        with pytest.raises(webquery.Error, match="A task on the cluster failed: OSError: not yet"):
            result(4)


def test_a_wrong_address_version_or_installation_is_told(answer, cluster, site, monkeypatch):
    start = {"url": site.url()}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(webquery.Error, match="No Dask scheduler answers at"):
            answer(TITLE, start, cluster=f"127.0.0.1:{deaf.getsockname()[1]}", timeout=0.2)
    monkeypatch.setattr(connection, "version", lambda name: "9.9")
    with pytest.raises(webquery.Error, match=r"has webquery 0\.\S+, and this machine has 9\.9"):
        answer(TITLE, start, cluster=cluster)
    assert not site.requests
    for address in ("127.0.0.1:port", site.url()):
        with pytest.raises(webquery.UsageError, match="such as tcp://"):
            answer(TITLE, start, cluster=address, timeout=1)
    monkeypatch.setattr(connection, "find_spec", lambda name: None)
    with pytest.raises(webquery.Error, match=r"pip install 'webquery\[cluster\]'"):
        answer(TITLE, start, cluster=cluster)


def has_browser(processes):
    family = {each.pid for process in processes for each in process.children(recursive=True)}
    found = psutil.process_iter(["name"])
    return any(each.pid in family and "chrom" in each.info["name"] for each in found)


def test_workers_render_but_a_script_that_posts_runs_here(answer, cluster, dask, site, require):
    require(shutil.which("chromium"), "Chromium is not installed")
    asked = []

    def data(seen):
        asked.append((seen.method, has_browser(worker_processes(dask.cluster))))
        return Reply(seen.headers["Cookie"])

    def page(method, more=""):
        script = f"document.cookie = 'by=script'; fetch('/data', {{method: '{method}'}})"
        return f"<script>{script}.then(r => r.text()).then(t => document.title = t)</script>{more}"

    site.route("/data", data)
    site.serve("/posting", page("POST"))
    start = {"url": site.serve("/", page("GET", "<a href=/posting>on</a>"))}
    rows, report = answer(CRAWL, start, cluster=cluster, browser=True)
    assert ([row[1] for row in rows], report.complete) == (["by=script"] * 2, True)
    assert asked == [("GET", True), ("POST", False)]


def test_a_login_in_the_browser_is_made_here(answer, cluster, site, require):
    require(shutil.which("chromium"), "Chromium is not installed")
    values = {"shop": Shop(site).url, "password": PASSWORD, "words": ["ant"]}
    rows, report = answer(SEARCHES, values, cluster=cluster, browser=True)
    assert (sorted(rows), report.complete) == (three_pages_each(["ant"]), True)


# These come last: a nanny gives up a worker that is killed as it starts.
def test_a_page_that_kills_every_worker_is_the_only_loss(cluster, dask, site, monkeypatch):
    monkeypatch.setattr(dask.cluster.scheduler, "allowed_failures", 0)
    urls = [site.serve("/good", "<title>Good</title>"), site.serve("/", "<title>Fatal</title>")]
    crash = Crash(os.getpid())
    with closing(open_web(cluster=cluster, timeout=120)) as web:
        (fatal,) = read_all(web, urls[1:], (crash,))
        (good,) = read_all(web, urls[:1], (crash,))
    assert isinstance(fatal, Failure)
    assert (fatal.code, good.values[crash]) == ("worker-died", "Good")


def test_an_adaptive_cluster_starts_from_no_worker_and_its_loss_is_told(answer, site, capfd):
    start = {"url": site.serve("/", "<title>Home</title>")}
    with local_cluster(0) as cluster:
        address = cluster.scheduler_address
        with pytest.raises(webquery.Error, match=r"has had no worker for 1 s\n.*dask worker"):
            answer(TITLE, start, cluster=address, timeout=1)
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=1000)
        assert answer(TITLE, start, cluster=address, timeout=120)[0] == [("Home",)]

        def close(seen):
            if seen.target == "/n?1":
                threading.Thread(target=cluster.close).start()

        with pytest.raises(webquery.Error, match=r"scheduler at .* was lost during the query"):
            answer(CRAWL, {"url": serve_tree(site, 10**9, close)}, cluster=address, max_pages=10**9)
    assert "Traceback" not in capfd.readouterr().err
