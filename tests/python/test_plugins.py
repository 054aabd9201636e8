"""The manual's plug-in, installed by pip into a folder of its own."""

import json
import os
import shlex
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from docs.examples import blocks, commands

import webquery
from webquery import plugins
from webquery.cli.main import run

MANUAL = list(blocks((Path(__file__).parents[2] / "docs/guides/extending.md").read_text("utf-8")))
LINES = "SELECT line FROM Record r SUCH THAT base = ?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    for block in MANUAL:
        if name := block.marks.get("file"):
            (folder / name.strip()).parent.mkdir(exist_ok=True)
            (folder / name.strip()).write_text(block.text, "utf-8")
    offline = "--no-index --no-build-isolation --no-compile --disable-pip-version-check"
    install = f"-m pip install --quiet {offline} --target installed ./subtitles"
    subprocess.run([sys.executable, *install.split()], cwd=folder, check=True)
    return folder


@pytest.fixture
def install(monkeypatch):
    def put_on_path(path):
        monkeypatch.syspath_prepend(path)
        plugins._load.cache_clear()

    yield put_on_path
    plugins._load.cache_clear()


@pytest.fixture
def talk(folder, install):
    install(folder / "installed")
    return (folder / "talk.srt").read_bytes()


def test_the_manuals_example(folder, talk, monkeypatch, capsys):
    (block,) = [each for each in MANUAL if "pip install" in each.text]
    _, (_, command, expected) = commands(block)
    monkeypatch.chdir(folder)
    assert run(shlex.split(command)[1:]) == 0
    assert capsys.readouterr().out.splitlines() == expected.splitlines()
    assert run(["convert", "talk.srt", "--from", "srt", "--to", "json"]) == 0
    assert json.loads(capsys.readouterr().out)[1]["cue"] == 2


@pytest.mark.parametrize(
    ("path", "media_type"), [("/a.srt", "text/plain"), ("/a", "application/x-subrip")]
)
def test_it_is_known_by_its_extension_or_its_type(web, site, talk, path, media_type):
    url = site.serve(path, body=talk, type=media_type)
    assert list(web.sql(LINES, [url]))[-1] == ("Mind the gap.",)


def test_a_worker_process_reads_it(talk, site):
    from webquery.documents.options import ReadOptions
    from webquery.extractors.columns import Pick
    from webquery.pages.pickling import pack_extractors
    from webquery.processes import ChildProcess
    from webquery.settings.fields import Settings

    # A run reads for itself what a worker could not, so its rows alone would prove nothing.
    packed = pack_extractors((Pick("line", False, Settings()),), ReadOptions())
    program = f"""from webquery.pages.pickling import read_packed
print(read_packed({packed!r}, "http://a.example/a.srt", {talk!r}, {{}}))"""
    child = ChildProcess(["-c", program], environment=os.environ, pipe_output=True)
    assert b"Welcome to the harbour." in child.read_line()
    child.end()
    for number in range(20):
        site.serve(f"/{number}.srt", body=talk, type="text/plain")
    start = site.serve("/", "".join(f'<a href="{number}.srt">a</a>' for number in range(20)))
    query = """SELECT sum(srt_seconds(r.start)) FROM Document d SUCH THAT ? -> d,
        Record r SUCH THAT base = d COLUMNS (start TEXT)"""
    assert list(webquery.connect(workers=1).sql(query, [start])) == [(20 * 63,)]


def test_a_document_that_it_cannot_read(web, site, talk):
    with pytest.raises(webquery.SourceError, match="cannot be read as srt: ValueError"):
        list(web.sql(LINES, [site.serve("/a.srt", body="no subtitles", type="text/plain")]))


def test_a_broken_plug_in_is_named(web, install, tmp_path):
    (info := tmp_path / "broken-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[webquery.plugins]\nbad = no_such_module:register\n")
    install(tmp_path)
    with pytest.raises(webquery.UsageError, match="pip uninstall broken") as caught:
        web.sql("SELECT 1")
    assert caught.value.code == "bad-plugin"


@pytest.mark.parametrize("is_asked", [False, True])
def test_serve_loads_it_only_when_asked(folder, is_asked):
    command = "-v -m webquery serve --port 0 --processes 1" + " --plugins" * is_asked
    environment = {**os.environ, "PYTHONPATH": str(folder / "installed")}
    with (
        (log := folder / "serve.log").open("w") as errors,
        subprocess.Popen(
            [sys.executable, *command.split()],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as server,
    ):
        try:
            origin = server.stdout.readline().split()[2]
            body = json.dumps({"query": "SELECT srt_seconds('0:1:2')"}).encode()
            call = urllib.request.Request(
                f"{origin}sql", body, {"Content-Type": "application/json"}
            )
            try:
                answer = urllib.request.urlopen(call, timeout=60).read()
            except urllib.error.HTTPError as refusal:
                answer = refusal.read()
        finally:
            server.terminate()
    assert (b"[62.0]" if is_asked else b"unknown-function") in answer
    assert ("webquery_subtitles" in log.read_text()) == is_asked
