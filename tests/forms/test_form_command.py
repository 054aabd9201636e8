import json

import pytest
import turbohtml

from webquery.cli.main import run

HOSTILE = "&lt;script&gt;alert(1)&lt;/script&gt; &quot;x"
PAGE = f"""<!doctype html><title>{HOSTILE}</title><form><h2>Catalogue</h2>
<p><label>Title <input name=t></label><p>Price <input name=lo> to <input name=hi>
<p><label>{HOSTILE} <select name="{HOSTILE}"><option>{HOSTILE}</select></label></form>"""


@pytest.fixture
def form(tmp_path, capsys):
    def call(*arguments, page=PAGE):
        path = tmp_path / "page.html"
        path.write_text(page)
        return run(["form", str(path), *arguments]), capsys.readouterr()

    return call


def test_json_has_conditions_conflicts_and_missing_elements(form):
    status, printed = form("--format", "json")
    [found] = json.loads(printed.out)["forms"]
    assert (status, found["conflicts"], found["missing"]) == (0, [], ['text "Catalogue"'])
    assert found["conditions"][1] == {
        "attribute": "Price",
        "kind": "range",
        "operators": [],
        "domain": [],
        "fields": ["lo", "hi"],
    }


def test_tokens_have_a_type_a_box_and_a_path(form):
    _, printed = form("--format", "json", "--tokens")
    heading, caption, box, *_ = json.loads(printed.out)["forms"][0]["tokens"]
    assert (box["type"], box["name"]) == ("textbox", "t")
    assert turbohtml.parse(PAGE).xpath_one(box["path"]).attr("name") == "t"
    assert heading["box"]["bottom"] <= caption["box"]["top"] == box["box"]["top"]
    assert caption["box"]["right"] <= box["box"]["left"]


def test_the_table_shows_conditions_and_tokens(form):
    _, printed = form("--format", "table", "--tokens")
    lines = [" ".join(line.split()) for line in printed.out.splitlines()]
    assert {"Form 1: 3 conditions", "Price range lo | hi", 'Missing: text "Catalogue"'} < set(lines)
    assert any(line.startswith("textbox lo ") for line in lines)


def test_the_picture_outlines_each_condition_and_keeps_text_as_text(form):
    _, printed = form("--html")
    picture = turbohtml.parse(printed.out)
    assert len(picture.select(".outline")) == 3
    assert picture.select("script, input, select, form") == []
    assert '<script>alert(1)</script> "x' in [token.text for token in picture.select(".token")]


def test_a_page_that_builds_its_form_by_script_is_a_gap(form):
    status, printed = form(page="<!doctype html><div id=root></div><script src=app.js></script>")
    assert (status, json.loads(printed.out)) == (3, {"forms": []})
    assert "--browser" in printed.err


def test_a_wrong_grammar_is_a_wrong_call(form, tmp_path):
    status, printed = form("--grammar", str(tmp_path / "absent"))
    assert (status, printed.out) == (2, "")
    assert "absent" in printed.err
