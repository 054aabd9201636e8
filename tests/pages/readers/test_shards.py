"""Walks over many hosts, in processes of this machine. `test_cluster` has more on the tasks."""

import subprocess
import sys
from functools import partial
from itertools import count

import psutil
import pytest
from support.cluster import clients_of, kill_client, wait_until
from support.hosts import CRAWL_ALL, serve_tree, take_requests

from webquery.pages.readers.shards import rules
from webquery.settings.fields import Settings


@pytest.fixture
def sites(make_site):
    return [make_site() for _ in range(8)]


def crawlers():
    children = psutil.Process().children()
    return [each for each in children if "shards.child" in " ".join(each.cmdline())]


def test_processes_walk_the_hosts_and_one_may_die(answer, sites):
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
