import json
import signal
import subprocess
import sys
import threading
import time

import duckdb
import psutil
import pytest
from support.site import Reply

from webquery.cli.main import run

CRAWL = "SELECT d.title FROM Document d SUCH THAT $site ->* d"


@pytest.fixture
def sql(capsys):
    def call(*arguments):
        status = run(["sql", *map(str, arguments)])
        return status, *capsys.readouterr()

    return call


def started(*arguments):
    command = [sys.executable, "-m", "webquery", "sql", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_help_loads_no_engine():
    script = "import sys; from webquery.cli.main import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "Usage:" in loaded
    assert not {"duckdb", "pycurl", "turbohtml", "rich", "fastapi", "lxml"} & set(loaded)


def test_parameters_and_a_quiet_line(sql):
    answer = sql("SELECT $a AS a, $b AS b", "--param", "a=0=7", "--param-json", "b=[1, 2]")
    assert answer == (0, '{"a": "0=7", "b": [1, 2]}\n', "Complete: 1 row.\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_query_file_as_editors_save_it(sql, tmp_path, encoding):
    (tmp_path / "q.sql").write_bytes("-- note\r\nSELECT 'é' AS a;\r\n".encode(encoding))
    assert sql("-qf", tmp_path / "q.sql", "--format", "csv") == (0, "a\né\n", "")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["SELECT nothing", "--format", "csv"], 2, "nothing"),
        (["SELECT 1", "--max-pages", "none"], 2, "--max-pages"),
        (["SELECT 1", "--param", "a"], 2, "name=value"),
        (["SELECT $a", "--param-json", "a={"], 2, "JSON"),
        (["SELECT 1", "-o", "a.xlsx"], 2, "--format"),
        (["SELECT 1", "--format", "parquet"], 2, "-o"),
        (["SELECT 1", "--report", "absent/r.json"], 1, "no folder"),
        (["-f", "absent.sql"], 2, "absent.sql"),
        (["SELECT $password::INT", "--param", "password=hunter2"], None, "***"),
        (["SELECT error(chr(27) || '[2J')"], None, "\\u001b[2J"),
    ],
)
def test_a_failure_is_a_message(sql, arguments, status, cause):
    ended, out, err = sql(*arguments)
    assert ended in ([status] if status else [1, 2])
    assert (out, err[:7]) == ("", "Error: ")
    assert cause in err
    assert "hunter2" not in err


def test_gaps_set_the_status_and_fill_the_report(sql, site, tmp_path):
    start = "site=" + site.serve("/", "<title>Home</title><a href=/down>x</a>")
    site.serve("/down", status=503)
    status, out, err = sql(CRAWL, "--param", start, "--retries", 0, "--report", tmp_path / "r")
    assert (status, out) == (3, '{"title": "Home"}\n')
    assert site.url("/down") in err
    assert [gap["kind"] for gap in json.loads((tmp_path / "r").read_text())["gaps"]] == ["failed"]
    assert sql(CRAWL, "--param", start, "--retries", 0, "--allow-partial")[0] == 0


def test_files_take_the_format_of_their_extension(sql, tmp_path):
    for name in ("a.csv", "a.JSON", "a.ndjson", "a.parquet"):
        assert sql("SELECT 7 AS n, 'é' AS t", "-o", tmp_path / name)[:2] == (0, "")
        assert duckdb.connect().sql(f"FROM '{tmp_path / name}'").fetchall() == [(7, "é")]


def test_a_failed_query_spares_the_old_file(sql, site, tmp_path):
    (tmp_path / "a.csv").write_text("old")
    assert sql(CRAWL, "--param", f"site={site.url('/absent')}", "-o", tmp_path / "a.csv")[0] == 1
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.fixture
def stalling(site):
    """A site whose third page never answers. The event is set once it has been asked for."""
    asked, over = threading.Event(), threading.Event()
    site.serve("/", "<title>Home</title><a href=/next>x</a>")
    site.serve("/next", "<title>Next</title><a href=/stall>x</a>")

    def stall(seen):
        over.wait(1.5)  # The engine hands on its rows a few times a second.
        asked.set()
        over.wait(60)
        return Reply()

    site.route("/stall", stall)
    yield f"site={site.url()}", asked
    over.set()


def test_rows_come_as_found_and_ctrl_c_keeps_them(stalling):
    process = started(CRAWL, "--param", stalling[0], "--format", "json")
    first = process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert json.loads(first + process.stdout.read())[0] == {"title": "Home"}
    assert "interrupted" in process.communicate(timeout=20)[1]
    assert process.returncode == 130


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_ctrl_c_puts_the_rows_beside_the_old_file(stalling, tmp_path, extension):
    old, partial = tmp_path / f"a.{extension}", tmp_path / f"a.partial.{extension}"
    old.write_text("old")
    process = started(CRAWL, "--param", stalling[0], "-o", old)
    assert stalling[1].wait(60)
    process.send_signal(signal.SIGINT)
    assert partial.name in process.communicate(timeout=20)[1]
    assert (process.returncode, old.read_text()) == (130, "old")
    assert duckdb.connect().sql(f"FROM '{partial}'").fetchall() == [("Home",), ("Next",)]
    assert sorted(tmp_path.iterdir()) == sorted([old, partial])


def test_ctrl_c_stops_a_long_computation(site):
    query = "SELECT sum(hash(range, d.title)) FROM Document d SUCH THAT $u = d, range(1e12::BIGINT)"
    process = started(query, "--param", "u=" + site.serve("/", "<title>T</title>"))
    try:
        while "/" not in site.requested_paths and process.poll() is None:
            time.sleep(0.05)
        # Once the page is fetched, only the sum can use a second of CPU time.
        usage = psutil.Process(process.pid)
        fetched_at = usage.cpu_times().user
        while usage.cpu_times().user < fetched_at + 1 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
    finally:
        process.kill()
        process.communicate()


def test_a_query_may_begin_with_a_comment(sql):
    assert sql("-q", "-- one\nSELECT 1 AS a") == (0, '{"a": 1}\n', "")


def test_a_closed_pipe_ends_the_run_quietly():
    process = started("FROM range(1000000)")
    assert process.stdout.readline() == '{"range": 0}\n'
    process.stdout.close()
    assert (process.stderr.read(), process.wait(20)) == ("", 141)
