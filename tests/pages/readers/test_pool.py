"""--workers."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from support.scale import (
    QUERIES,
    Crash,
    busy_process_id,
    open_web,
    process_id,
    read_all,
    refusal,
    serve_shop,
    slow_process_id,
    title,
)
from support.site import Reply

from webquery import QueryError
from webquery.fetch.messages import Failure, Request
from webquery.pages.readers.pool import reader
from webquery.pages.readers.pool.process import PoolWorker
from webquery.pages.readers.pool.sizing import workers_for

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

numbers = count()


@pytest.fixture
def pages(site):
    site.route("/n", lambda seen: Reply(f"<title>{seen.target}</title>"))
    return lambda how_many: [site.url(f"/n?{next(numbers)}") for _ in range(how_many)]


@pytest.fixture
def web(site, pages):
    """A run that hands every page to its one worker: the worker is ready, and a fetch is open."""
    over = threading.Event()

    def held(seen):
        over.wait(120)
        return Reply("")

    with closing(open_web(workers=1)) as web:
        web.want(Request(site.route("/held", held)), ())
        readers_until(lambda seen: seen - {os.getpid()}, web, pages)
        yield web
        over.set()


@pytest.fixture
def results(site, monkeypatch):
    """What workers have sent. The site answers once a worker has sent that it is ready."""
    received, is_ready, receive = [], threading.Event(), PoolWorker.receive

    def recording(worker):
        messages = receive(worker)
        received.extend(filter(None, messages or ()))
        is_ready.set()
        return messages

    def start(seen):
        is_ready.wait(20)
        return Reply("<a href=/>Shop</a>")

    monkeypatch.setattr(PoolWorker, "receive", recording)
    site.route("/start", start)
    return received


def readers_until(enough, web, pages, extractor=slow_process_id):
    seen, until = set(), time.monotonic() + 60
    while not enough(seen) and time.monotonic() < until:
        seen |= {page.values[extractor] for page in read_all(web, pages(30), (extractor,))}
    return seen


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_workers_give_the_same_answer_and_report(answer, site, results, query):
    serve_shop(site)
    start = {"url": site.url("/start")}
    with_workers = answer(query, start, workers=1)
    assert results
    rows, report = answer(query, start, workers=0)
    assert len(rows) >= 40
    assert with_workers == (rows, report)


def test_the_commands_forked_worker_gives_the_same_rows_and_summary(cli, site):
    query = ("sql", QUERIES["records"], f"--param=url={serve_shop(site)}")
    forked, alone = (cli(*query, f"--workers={workers}") for workers in (1, 0))
    assert len(alone.stdout.splitlines()) == 120
    assert (forked.returncode, forked.stdout, forked.stderr) == (3, alone.stdout, alone.stderr)


def test_pages_are_shared_and_no_process_is_left(pages):
    with closing(open_web(workers=2)) as web:
        workers = readers_until(lambda seen: len(seen) == 3, web, pages) - {os.getpid()}
        assert len(workers) == 2
    assert not any(map(is_alive, workers))


@pytest.mark.parametrize("workers", [0, None])
def test_a_small_job_starts_no_process(pages, monkeypatch, workers):
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: pytest.fail("a process was started"))
    with closing(open_web(workers=workers)) as web:
        assert len(read_all(web, pages(50), (title,))) == 50


def test_costly_pages_turn_workers_on(pages, monkeypatch):
    monkeypatch.setattr(reader, "usable_cores", lambda: 2)
    with closing(open_web()) as web:
        assert len(readers_until(lambda seen: len(seen) == 2, web, pages, busy_process_id)) == 2


def test_pages_that_come_one_by_one_turn_no_worker_on(pages, monkeypatch):
    monkeypatch.setattr(reader, "usable_cores", lambda: 2)
    monkeypatch.setattr(reader, "workers_for", lambda *a, **k: pytest.fail("it counted as behind"))
    with closing(open_web()) as web:
        for url in pages(5):
            read_all(web, [url], (busy_process_id,))


@pytest.mark.parametrize(
    ("seconds", "cores", "forks", "workers"),
    [
        (0.01, 8, False, 0),
        (0.01, 8, True, 2),
        (0.1, 8, False, 1),
        (9, 1, True, 0),
        (99, 64, True, 8),
    ],
)
def test_workers_are_earned_by_reading(seconds, cores, forks, workers):
    assert workers_for(seconds, cores, forks=forks) == workers


def test_a_page_that_kills_its_worker_is_the_only_loss(web, site, pages):
    urls = [*pages(10), site.serve("/fatal", "<title>Fatal</title>"), *pages(10)]
    crash = Crash(os.getpid())
    outcomes = read_all(web, urls, (crash,))
    documents = [web.use(outcome) for outcome in outcomes]
    assert [isinstance(outcome, Failure) for outcome in outcomes] == [n == 10 for n in range(21)]
    assert all(page.url.endswith(page.values[crash]) for page in documents if page)
    (gap,) = web.ledger.report().gaps
    assert (gap.kind, gap.url) == ("failed", urls[10])
    assert "the process that read it ended (killed" in gap.detail


def test_a_worker_that_is_killed_once_costs_nothing(web, site, tmp_path):
    crash = Crash(os.getpid(), tmp_path / "crashed")
    (page,) = read_all(web, [site.serve("/", "<title>Fatal</title>")], (crash,))
    assert page.values[crash] == "Fatal"
    assert "A process that read pages ended" in web.ledger.report().notes[0]


def test_later_facts_and_errors_are_the_runs_own(web, pages):
    (page,) = read_all(web, pages(1), (process_id,))
    assert page.values[process_id] != os.getpid()
    assert page.url.endswith(web.extract(page, title))
    with pytest.raises(QueryError, match=f"refused in {os.getpid()}"):
        read_all(web, pages(1), (refusal,))


@pytest.mark.parametrize("program", ["/no/such/python", "/bin/false"])
def test_workers_that_cannot_start_are_done_without(pages, monkeypatch, program):
    monkeypatch.setattr(sys, "executable", program)
    with closing(open_web(workers=2)) as web:
        readers = readers_until(lambda seen: seen and web.ledger.report().notes, web, pages)
    assert readers == {os.getpid()}
    assert "could not be used" in web.ledger.report().notes[0]


SCRIPT = """
import os, sys, threading, time
from support.scale import open_web, read_all, slow_process_id
from webquery.processes import allow_forks

print("script", flush=True)

def crawl():
    web, seen, round = open_web(workers=1), {os.getpid()}, 0
    while len(seen) < 2:
        round += 1
        urls = [f"{sys.argv[1]}?{round}-{n}" for n in range(20)]
        seen |= {page.values[slow_process_id] for page in read_all(web, urls, (slow_process_id,))}
    print(*seen - {os.getpid()}, flush=True)
    time.sleep(60)

allow_forks()
crawl() if sys.argv[2] == "alone" else threading.Thread(target=crawl).start()
"""


@pytest.mark.parametrize("where", ["alone", "in-a-thread"])
def test_a_script_needs_no_guard_and_its_death_ends_its_workers(pages, site, tmp_path, where):
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py", site.url("/n"), where],
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
    ) as script:
        first, worker = script.stdout.readline(), int(script.stdout.readline())
        assert is_alive(worker)
        is_fork = b"script.py" in Path(f"/proc/{worker}/cmdline").read_bytes()
        assert is_fork == (where == "alone")
        assert not any("socket" in str(n.readlink()) for n in Path(f"/proc/{worker}/fd").iterdir())
        script.send_signal(signal.SIGKILL)
        assert first + script.stdout.read() == b"script\n"
    until = time.monotonic() + 30
    while is_alive(worker) and time.monotonic() < until:
        time.sleep(0.01)
    assert not is_alive(worker)
