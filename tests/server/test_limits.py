import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from support.api import calling, client_of, command, eventually, sql_lines

RUNAWAY = "SELECT count(*) FROM range(1e15::BIGINT) t(n) WHERE hash(n) = 9"
TITLE = "SELECT d.title FROM Document d SUCH THAT $url = d"


def is_served(client):
    return client.get("/select?data=<a>x</a>&query=a&output=text").text == "x\n"


@pytest.fixture
def threads():
    with ThreadPoolExecutor(8) as executor:
        yield executor


@pytest.fixture(scope="module")
def strict():
    limits = {"max_rows": 3, "max_request": 50_000, "max_memory": 400_000_000, "processes": 2}
    with calling(selector_timeout=0.3, max_bytes=100_000, max_pages=2, **limits) as client:
        yield client


def test_too_many_rows_are_a_gap_and_too_many_items_an_error(strict):
    assert sql_lines(strict, "FROM range(3)")[-1]["report"]["complete"]
    _, *rows, last = sql_lines(strict, "FROM range(10000)")
    assert rows == [{"row": [n]} for n in range(3)]
    assert (last["report"]["rows"], last["report"]["complete"]) == (3, False)
    assert "--max-rows" in last["report"]["gaps"][0]["detail"]
    items = strict.get("/select", params={"data": '{"a": [1, 2, 3, 4]}', "query": "a"})
    assert "--max-rows" in items.json()["remedy"]


def test_too_many_pages_are_a_gap(strict, site):
    for name in "abc":
        site.serve(f"/{name}", "<a href=b></a><a href=c></a>")
    crawl = "SELECT d.url FROM Document d SUCH THAT $url ->* d"
    report = sql_lines(strict, crawl, {"url": site.url("/a")})[-1]["report"]
    assert [gap["kind"] for gap in report["gaps"]] == ["limit"]


def test_a_long_request_is_refused(strict):
    answers = [
        strict.post("/sql", content=b" " * 50_001),
        strict.post("/select", content=iter([b" " * 30_000] * 2)),
        strict.get("/select?data=" + "x" * 50_001),
    ]
    assert [answer.status_code for answer in answers] == [413, 413, 414]
    assert all("--max-request" in answer.json()["remedy"] for answer in answers)


def test_a_large_row_is_refused(strict):
    assert "--max-bytes" in sql_lines(strict, "SELECT repeat('x', 200000)")[-1]["error"]["remedy"]


def test_memory_that_duckdb_does_not_count_is_limited_too(strict):
    lines = sql_lines(strict, "SELECT length(repeat('x', n + 1000000000)) FROM range(2) t(n)")
    assert "--max-memory" in lines[-1]["error"]["remedy"]
    assert is_served(strict)


def test_a_runaway_xquery_is_stopped(strict):
    query = "count(for $a in 1 to 999999, $b in 1 to 999999 where $a * $b = -1 return 1)"
    answer = strict.get("/select", params={"data": "<a/>", "query": query})
    assert answer.status_code == 422
    assert "--selector-timeout" in answer.json()["remedy"]
    assert is_served(strict)


def test_a_runaway_css_selector_is_stopped():
    query = ",".join(f'br[x="{n}"] ~ br' for n in range(20_000))
    with calling(selector_timeout=0.01, processes=1) as client:
        answer = client.post("/select", data={"data": "<br>" * 300_000, "query": query})
    assert "--selector-timeout" in answer.json()["remedy"]


def test_a_runaway_query_leaves_others_served_and_is_stopped():
    with calling(max_time=3, processes=2) as client:
        with client.stream("POST", "/sql", json={"query": RUNAWAY}) as answer:
            lines = map(json.loads, answer.iter_lines())
            assert "columns" in next(lines)
            assert is_served(client)
            assert "--max-time" in next(lines)["error"]["remedy"]
        assert is_served(client)


def test_overload_is_refused_and_passes(gate, threads):
    with calling(processes=1, max_queue=1) as client:
        calls = [threads.submit(client.get, "/select", params={"data": gate.url})]
        eventually(lambda: gate.arrivals)
        calls += [threads.submit(client.get, "/select?data=<a/>") for _ in range(2)]
        refused = eventually(lambda: [call.result() for call in calls if call.done()])[0]
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert "--max-queue" in refused.json()["remedy"]
        assert client.get("/healthz").status_code == 200
        gate.opened.set()
        assert sorted(call.result().status_code for call in calls) == [200, 200, 503]


def test_a_long_wait_is_refused(gate, threads):
    with calling(processes=1, max_queue_time=0.3) as client:
        eventually(lambda: is_served(client))
        threads.submit(client.get, "/select", params={"data": gate.url})
        eventually(lambda: gate.arrivals)
        assert "--max-queue-time" in client.get("/select?data=<a/>").json()["remedy"]
        gate.opened.set()


def test_crawls_leave_a_process_for_short_calls(api, gate, threads):
    crawls = [threads.submit(sql_lines, api, TITLE, {"url": gate.url}) for _ in range(4)]
    eventually(lambda: gate.arrivals == 3)
    assert is_served(api)
    assert gate.arrivals == 3
    gate.opened.set()
    assert [crawl.result()[1] for crawl in crawls] == [{"row": ["Gate"]}] * 4


def test_a_killed_worker_fails_only_its_own_call(gate, threads):
    with command("--allow-private", "--processes", 2) as (origin, server), client_of(origin) as api:
        ask = {"params": {"data": gate.url}}
        calls = [threads.submit(api.get, "/select", **ask) for _ in range(2)]
        eventually(lambda: gate.arrivals == 2)
        psutil.Process(server.pid).children()[0].kill()
        eventually(lambda: any(call.done() for call in calls))
        assert is_served(api)
        gate.opened.set()
        assert sorted(call.result().status_code for call in calls) == [200, 503]


def test_shutdown_lets_calls_finish_and_leaves_nothing_behind(gate, threads, tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path), "WEBQUERY_TOKEN": "the-token"}
    with (
        command("--allow-private", "--grace", 2, env=environment) as (origin, server),
        client_of(origin, auth=("", "the-token")) as client,
        client.stream("POST", "/sql", json={"query": RUNAWAY}) as runaway,
    ):
        client.get("/the-token%0Aforged")
        asked = {"data": gate.url.replace("//", "//me:hunter2@"), "query": "p"}
        short = threads.submit(client.get, "/select", params=asked)
        eventually(lambda: gate.arrivals)
        workers = psutil.Process(server.pid).children()
        assert not any("the-token" in str(worker.environ()) for worker in workers)
        server.send_signal(signal.SIGTERM)
        gate.opened.set()
        assert "through" in short.result().text
        assert "shutting down" in json.loads(runaway.read().splitlines()[-1])["error"]["detail"]
        log = server.communicate()[1]
    assert server.returncode == 0
    assert [line.split()[2:5] for line in log.splitlines()] == [
        ["GET", "/***%0Aforged", "404"],
        ["GET", "/select", "200"],
        ["POST", "/sql", "200"],
    ]
    assert "hunter2" not in log
    assert not any(worker.is_running() for worker in workers)
    assert not list(tmp_path.iterdir())


def test_workers_do_not_outlive_a_killed_server():
    with (
        command() as (origin, server),
        client_of(origin) as client,
        client.stream("POST", "/sql", json={"query": RUNAWAY}),
    ):
        workers = psutil.Process(server.pid).children()
        folders = [Path(worker.cwd()) for worker in workers]
        server.kill()
        server.communicate(
            timeout=60
        )  # The workers hold its standard error for as long as they live.
    assert not any(folder.exists() for folder in folders)
