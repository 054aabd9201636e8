"""Walks over many hosts, in processes of this machine. `test_cluster` has more on the tasks."""

import pickle
import random
import subprocess
import sys
from dataclasses import replace
from functools import partial
from itertools import count
from urllib.parse import quote

import psutil
import pytest
from support.cluster import clients_of, kill_client, wait_until
from support.hosts import CRAWL_ALL, STARTS, serve_tree, take_requests
from support.site import Reply

from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.leases import Lender
from webquery.fetch.messages import Request
from webquery.pages.readers.shards import dividing, processes, rules
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings


@pytest.fixture
def sites(make_site):
    return [make_site() for _ in range(8)]


def crawlers():
    children = psutil.Process().children()
    return [each for each in children if "shards.child" in " ".join(each.cmdline())]


def test_processes_walk_the_hosts_and_one_may_die(answer, sites, monkeypatch):
    # As a `sitecustomize` may.
    monkeypatch.setattr(processes, "_PROGRAM", f"print('Hello', flush=True); {processes._PROGRAM}")
    starts = {"starts": [serve_tree(site, 12) for site in sites]}
    rows, report = answer(CRAWL_ALL, starts, workers=0)
    asked, walkers = take_requests(sites), set()

    def watch(site, seen):
        if seen.target == "/n?11":
            walkers.update(wait_until(lambda: clients_of(site, crawlers()), "a crawler", 30))

    for site in (sites[0], sites[-1]):
        serve_tree(site, 12, partial(watch, site))
    assert answer(CRAWL_ALL, starts, workers=2) == (rows, report)
    assert (take_requests(sites), len(walkers), crawlers()) == (asked, 2, [])

    served = count()

    def kill(seen):
        if next(served) == 6:
            kill_client(sites[0], crawlers())

    serve_tree(sites[-1], 12)  # `watch` would trip over the process that is killed.
    serve_tree(sites[0], 12, kill)
    got, its = answer(CRAWL_ALL, starts, workers=2, retries=0, max_pages=96)
    assert (got, its.complete) == (rows, True)
    assert its.notes == ("A process that crawled ended; the query took over its hosts.",)


@pytest.mark.parametrize("program", ["/no/such/python", "/bin/false"])
def test_processes_that_cannot_start_are_done_without(answer, sites, monkeypatch, program):
    monkeypatch.setattr(sys, "executable", program)
    rows, report = answer(CRAWL_ALL, {"starts": [serve_tree(s, 2) for s in sites]}, workers=2)
    assert (len(rows), report.complete, "crawl" in " ".join(report.notes)) == (16, True, True)


def test_a_limit_starts_no_process(answer, sites, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: pytest.fail("a process was started"))
    starts = {"starts": [serve_tree(site, 3) for site in sites]}
    assert len(answer(f"{CRAWL_ALL} LIMIT 9", starts)[0]) == 9


class Shuffling:
    """Workers that run each task here. They give the parts in any order, and lose some tasks."""

    is_remote = False

    def __init__(self, rng, losses=0.03):
        self._rng, self._losses, self._open, self.started = rng, losses, [], 0

    def capacity(self, backlog=1):
        return 2

    def start(self, task, listener):
        self.started += 1
        self._open.append((pickle.loads(pickle.dumps(task)).run(lambda: True), listener))

    def poll(self, seconds):
        parts, listener = chosen = self._rng.choice(self._open)
        is_lost = self._rng.random() < self._losses
        if not is_lost and (part := next(parts, None)):
            return listener.receive(part)
        self._open.remove(chosen)
        parts.close()
        return listener.end(is_lost=is_lost)

    def close(self):
        for parts, _ in self._open:
            parts.close()


@pytest.fixture
def workers(monkeypatch):
    workers = Shuffling(random.Random(0), losses=0)
    monkeypatch.setattr(rules, "pool_size", lambda *_: 2)
    monkeypatch.setattr(processes, "ProcessPool", lambda *_: workers)
    return workers


def test_a_host_that_another_redirects_to_is_walked_once(answer, make_site, workers):
    sites = [make_site() for _ in range(4)]
    starts = [serve_tree(site, 6) for site in sites[1:]]
    alias = sites[0].serve("/", status=301, headers={"Location": starts[0]})
    assert len(answer(CRAWL_ALL, {"starts": [alias, *starts]}, workers=0)[0]) == 24
    assert [sites[1].requested_paths.count(f"/n?{n}") for n in range(1, 6)] == [1] * 5


def test_a_task_passes_by_a_page_that_returns_to_itself(answer, make_site, workers):
    sites = [make_site() for _ in range(2)]
    for site in sites:
        site.route("/help", lambda seen: Reply(f"<a href=/help?next={quote(seen.target)}>Help</a>"))
    starts = {"starts": [site.url("/help") for site in sites]}
    rows, _ = answer(CRAWL_ALL, starts, workers=0, max_pages=40)
    assert sum(len(site.requested_paths) - 1 for site in sites) == len(rows) == 4


def test_a_task_turns_the_pages_of_a_listing_by_itself(answer, make_site, workers):
    sites = [make_site() for _ in range(2)]
    for site in sites:
        for n in range(1, 13):
            site.serve(f"/?page={n}", f"item {n} " + f"<a rel=next href=?page={n + 1}>" * (n < 12))
    starts = {"starts": [site.url("/?page=1") for site in sites]}
    rows, _ = answer(f"SELECT d.url {STARTS} [next]* d", starts, workers=0)
    assert len(rows) == 24
    assert workers.started < 12


@pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")
@pytest.mark.parametrize("seed", range(6))
def test_a_random_web_gives_the_same_rows_and_report(answer, make_site, monkeypatch, seed):
    rng, sites = random.Random(seed), [make_site() for _ in range(3)]
    for site in sites:
        site.serve("/robots.txt", body="User-agent: *\nDisallow: /9")
        for number in range(12):
            links = "".join(f"<a href=/{rng.randrange(14)}>more</a>" for _ in range(4))
            site.serve(f"/{number}", f"<title>{number}</title>{links}")
        for number in rng.sample(range(6), 2):
            target = rng.choice(sites).url(f"/{rng.randrange(6, 14)}")
            site.serve(f"/{number}", status=302, headers={"Location": target})
    path = rng.choice(["->*", "->{2,3}", "->+", "-> ->*"])
    query = f"SELECT s.url, d.url, d.depth {STARTS} {path} d"
    starts = {"starts": [site.url(f"/{n}") for site in sites for n in rng.sample(range(6), 2)]}
    rows, report = answer(query, starts, workers=0)

    monkeypatch.setattr(rules, "pool_size", lambda *_: 2)
    monkeypatch.setattr(processes, "ProcessPool", lambda *_: Shuffling(rng))
    monkeypatch.setattr(dividing, "_PAGES_A_HOST", rng.choice([1, 3, 100]))
    got, its = answer(query, starts, workers=0)
    # Whether a redirect's target is asked for twice depends on which response comes first.
    assert (got, replace(its, requests=0)) == (rows, replace(report, requests=0))
    assert len(rows) > 10

    most = report.documents // 2
    _, cut = answer(query, starts, workers=0, max_pages=most)
    assert 0 < cut.documents <= most
    assert {gap.code for gap in cut.gaps} - {gap.code for gap in report.gaps} == {"max-pages"}


@pytest.mark.parametrize(("rule", "parts"), [("", 4), ("Crawl-delay: 5", 1)])
def test_tasks_share_no_host_with_a_delay_though_no_page_was_allowed_yet(site, rule, parts):
    site.serve("/robots.txt", body=f"User-agent: *\nDisallow: /private\n{rule}")
    with DirectFetcher(Settings(per_host=4), ledger := Ledger()) as fetcher:
        assert fetcher.fetch(Request(site.url("/private"))).code == "robots"
        assert Lender(fetcher, ledger).most_parts(site.url()) == parts


@pytest.mark.parametrize(
    ("cores", "hosts", "settings", "size"),
    [
        (2, 8, {}, 2),
        (64, 200, {}, 8),
        (1, 200, {}, 0),
        (4, 7, {}, 0),
        (4, 200, {"workers": 0}, 0),
        (1, 200, {"workers": 3}, 3),
        (4, 200, {"cache": "folder"}, 0),
        (4, 200, {"replay": "a.warc"}, 0),
    ],
)
def test_the_number_of_processes(monkeypatch, cores, hosts, settings, size):
    monkeypatch.setattr(rules, "usable_cores", lambda: cores)
    assert rules.pool_size(Settings(**settings), hosts) == size
