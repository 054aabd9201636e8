import re

import pytest
from docs.help_page import MARK, PAGE, reference

ROOT = PAGE.parents[2]


def test_the_reference_is_the_help_of_today():
    assert PAGE.read_text("utf-8").partition(MARK)[2] == reference(), "run `make reference`"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.stem
)
def test_links_lead_to_files_of_the_project(page):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1|`[^`\n]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
