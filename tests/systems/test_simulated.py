"""The main jobs under the known differences of macOS and Windows. Neither system is really run."""

import json
import os
import shutil
from pathlib import Path, PureWindowsPath

import pytest
from support.hosts import CRAWL_ALL, serve_tree

from webquery import urls


@pytest.fixture(params=["darwin", "win32"])
def system(request):
    return request.param


@pytest.fixture
def command(cli, system, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("injected"), tmp_path / "injected")
    (folder / "SIMULATED_SYSTEM").write_text(system)
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return lambda *arguments: cli(*arguments, env=environment, cwd=tmp_path)


def test_the_tour(command):
    done = command("demo")
    assert done.returncode == 0, done.stderr


def test_a_cached_and_recorded_crawl(command, site, tmp_path):
    site.serve("/", "<title>A</title><a href=b>b</a>", headers={"Cache-Control": "max-age=600"})
    site.serve("/b", "<title>B</title>", headers={"Cache-Control": "max-age=600"})
    query = f"SELECT d.title FROM Document d SUCH THAT '{site.url()}' ->* d"
    for flags in (["--record", "a.warc", "--cache", "c"], ["--cache", "c"], ["--replay", "a.warc"]):
        done = command("sql", query, "-o", "rows.json", *flags)
        assert done.returncode == 0, done.stderr
        assert json.loads((tmp_path / "rows.json").read_text()) == [{"title": "A"}, {"title": "B"}]
    assert site.requested_paths.count("/b") == 1


@pytest.mark.parametrize(("system", "target"), [("darwin", "a.duckdb"), ("win32", "a.sqlite")])
def test_a_sync_tells_what_changed(command, site, target):
    query = f"SELECT * FROM Record r SUCH THAT base = '{site.url('/a.csv')}'"
    for price, change in ((1, "added"), (2, "changed")):
        site.serve("/a.csv", f"id,price\na,{price}\n", headers={"Content-Type": "text/csv"})
        done = command("sync", query, "--into", target, "--table", "prices", "--key", "id")
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["change"] == change


def test_a_walk_over_many_hosts(command, make_site):
    starts = [serve_tree(make_site(), 3) for _ in range(8)]
    done = command("sql", CRAWL_ALL.replace("$starts", str(starts)), "--workers", "1")
    assert (len(done.stdout.splitlines()), "note" in done.stderr) == (24, False)


def test_xpath_keeps_its_time_limit(command, tmp_path):
    (tmp_path / "a.xml").write_text("<a>1</a>")
    endless = "count(for $i in 1 to 2000000000, $j in 1 to 2000000000 return ($i * $j)[. lt 0])"
    done = command("select", "a.xml", endless, "--selector-timeout", "0.5")
    assert (done.returncode, "--selector-timeout" in done.stderr) == (1, True)


@pytest.mark.parametrize("system", ["win32"])
def test_the_server_says_that_it_cannot_run(command):
    done = command("serve", "--port", "0")
    assert (done.returncode, "WSL" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("path", "url"),
    [
        (r"C:\data\a b.csv", "file:///C:/data/a%20b.csv"),
        (r"\\server\share\a.csv", "file:////server/share/a.csv"),
    ],
)
def test_a_windows_path_survives_being_a_url(monkeypatch, path, url):
    assert urls.file_url(PureWindowsPath(path)) == url
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        again = urls.file_path(url)
    assert PureWindowsPath(str(again)) == PureWindowsPath(path)
