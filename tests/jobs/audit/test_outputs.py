import json
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support.site import Reply

from webquery.cli.main import run

STORED = Path(__file__).parents[2] / "stored" / "audit-1.json"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    Path("out").mkdir()
    Path("out/index.html").write_text("<a href=a,b.html>a</a>\n<a href=gone%20.html>b</a>")
    Path("out/a,b.html").write_text("\n\n<a href=index.html#no>a</a>")
    return Path("out")


def test_ctrl_c_gives_the_findings_so_far_beside_the_old_file(site, tmp_path):
    asked, over = threading.Event(), threading.Event()

    def stall(seen):
        asked.set()
        over.wait(60)
        return Reply()

    site.serve("/", "<a href=/gone>a</a><a href=/next>b</a>")
    site.serve("/next", "<a href=/stall>c</a>")
    site.route("/stall", stall)
    (tmp_path / "a.json").write_text("old")
    command = [sys.executable, "-m", "webquery", "audit", site.url(), "-o", tmp_path / "a.json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        message = process.communicate(timeout=60)[1]
    over.set()
    assert (process.returncode, (tmp_path / "a.json").read_text()) == (130, "old")
    assert "a.partial.json" in message and site.url("/stall") in message
    found = json.loads((tmp_path / "a.partial.json").read_text())
    assert [link["url"] for link in found["broken"]] == [site.url("/gone")]
    assert (found["complete"], found["orphans_checked"], found["unchecked"]) == (False, False, [])


def test_annotations_name_the_file_and_line(folder, capsys):
    assert run(["audit", "out", "--format", "github"]) == 4
    assert capsys.readouterr().out.splitlines() == [
        "::error file=out/index.html,line=2,title=Broken::/gone%2520.html: no such file",
        "::error file=out/a%2Cb.html,line=3,title=Missing fragment::/index.html#no: "
        "the page has no such id",
    ]


def test_a_baseline_passes_what_it_has_also_in_another_folder(folder, capsys):
    assert run(["audit", "out", "-o", "known.json"]) == 4
    shutil.move(folder, "moved")
    assert run(["audit", "moved", "--baseline", "known.json"]) == 0
    Path("moved/a,b.html").write_text("<a href=gone%20.html>a</a><a href=new.html>b</a>")
    capsys.readouterr()
    assert run(["audit", "moved", "--baseline", "known.json", "--format", "github"]) == 4
    (line,) = capsys.readouterr().out.splitlines()
    assert "/new.html" in line


def test_rows_and_a_released_audit_serve_as_baselines(site, tmp_path, audited):
    site.serve("/", "<a href=/floor-plan.pdf>a</a>")
    assert run(["audit", site.url(), "-o", str(tmp_path / "rows.jsonl")]) == 4
    for baseline in (tmp_path / "rows.jsonl", STORED):
        found = audited("--baseline", str(baseline))
        assert (found["status"], found["broken"][0]["known"]) == (0, True)


@pytest.mark.parametrize("text", ["<html>", "[1]", json.dumps({"version": 1, "broken": []}), None])
def test_a_wrong_baseline_is_refused_before_the_crawl(site, tmp_path, capsys, text):
    if text:
        (tmp_path / "b").write_text(text)
    assert run(["audit", site.url(), "--baseline", str(tmp_path / "b")]) == 2
    assert "-o baseline.json" in capsys.readouterr().err
    assert site.requests == []


@pytest.fixture
def page(require):
    require(shutil.which("chromium"), "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def test_the_page_sorts_filters_and_keeps_text_as_text(site, tmp_path, page):
    title = "<title>&lt;img src=x onerror=alert(1)></title>"
    site.serve("/", f"{title}<a href=/a></a><a href=/b></a>" + "\n<a href=/c></a>" * 10)
    site.serve("/a", f"{title}<a href=/b></a>")
    assert run(["audit", site.url(), "-o", str(tmp_path / "report.html")]) == 4
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    first_cells = page.locator("#broken tr:visible td:first-child")
    for order in (["/b", "/c"], ["/c", "/b"]):
        page.get_by_role("button", name="Links").click()
        assert first_cells.all_inner_texts() == order
    assert page.inner_text("#duplicate_titles td") == "<img src=x onerror=alert(1)>"
    page.fill("input", "/c")
    assert first_cells.all_inner_texts() == ["/c"]
    assert len(requests) == 1
