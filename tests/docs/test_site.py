"""The site that `make docs` builds."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page.relative_to(ROOT / "docs").as_posix() for page in ROOT.glob("docs/**/*.md")}


def test_the_menu_and_the_front_page_list_every_page():
    def named(file):
        return set(re.findall(r"[\w/-]+\.md", (ROOT / file).read_text("utf-8")))

    assert named("zensical.toml") == PAGES
    assert named("docs/index.md") == PAGES - {"index.md"}


def test_the_site_passes_an_audit_and_loads_nothing_from_elsewhere(tmp_path, cli, web):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    shutil.copy(ROOT / "zensical.toml", tmp_path)
    subprocess.run([sys.executable, "-m", "zensical", "build", "-s"], cwd=tmp_path, check=True)
    site = tmp_path / "build" / "manual"
    audit = cli("audit", site, "--resources", "--format", "table")
    assert audit.returncode == 0, audit.stdout + audit.stderr
    assert audit.stdout.startswith(f"{len(PAGES)} pages")
    loaded = web.sql(
        """SELECT DISTINCT protocol(s.href)
        FROM Document d SUCH THAT $site ->* d, Resource s SUCH THAT base = d""",
        {"site": str(site)},
    )
    assert list(loaded) == [("file",)]
    assert "A nightly sync" in (site / "search.json").read_text("utf-8")
