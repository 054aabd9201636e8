from pathlib import Path

import webquery

DOCS = Path(__file__).parents[2] / "docs"


def test_every_page_is_reached_and_no_link_or_picture_is_broken(api):
    with webquery.connect(include="/manual/|/console/") as web:
        audit = web.audit(f"{api.base_url}/manual", resources=True)
    assert audit.report.complete
    assert [link.url for link in (*audit.broken, *audit.missing_fragments)] == []
    assert audit.pages == len(list(DOCS.rglob("*.md")))


def test_only_the_manuals_files_are_served(api):
    assert "<table>" in api.get("/manual/concepts.md").text
    assert api.get("/manual/%2e%2e/README.md").status_code == 404
