"""docs/reference/limits.md lists every limit, with the value that the code has."""

import re
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import pytest

from webquery.errors import flag_of
from webquery.service.policy import Limits
from webquery.settings.fields import Settings
from webquery.settings.loading import checked_values

PAGE = (Path(__file__).resolve().parents[2] / "docs/reference/limits.md").read_text("utf-8")
CELLS = dict(re.findall(r"^\| `?(.+?)`? \| (.+?) \|", PAGE, re.M))
NUMBERS_THAT_LIMIT_NOTHING = {"delay", "max_age", "workers"}
LIMITS = {
    field.name: field
    for field in (*fields(Settings), *fields(Limits))
    if field.metadata.get("kind") in ("count", "size", "seconds")
    if field.name not in NUMBERS_THAT_LIMIT_NOTHING
}
FIXED = {
    "Steps of a path": "sql.syntax.paths.MAX_PATH_SIZE",
    "Pseudo-classes": "selectors.uql._DEEPEST_PARENTHESES",
    "Levels of HTML": "documents.formats.html.tree.MAX_DEPTH",
    "Growth of XML": "documents.formats.xml.entities._GROWTH",
    "XML entities": "documents.formats.xml.entities._MAX_NESTED_ENTITIES",
    "Brackets within": "schemas.dtd._MAX_DEPTH",
    "Components": "forms.parsing.grammar.reader._LARGEST_BODY",
    "Levels of a source's": "records.shapes._DEEPEST",
    "Members": "records.shapes._MOST_MEMBERS",
    "Columns found": "records.auto.columns._MOST_COLUMNS",
    "Bytes of a robots.txt": "fetch.policy.robots_rules._MAX_PARSED",
    "Redirects of a robots.txt": "fetch.client._ROBOTS_REDIRECTS",
    "Connections": "fetch.transports.curl.connections._MOST_CONNECTIONS",
    "Seconds to wait": "index.store._LOCK_WAIT",
    "Rows of a query": "mashup.parts.part.MAX_ROWS",
    "Pictures": "mashup.parts.pictures._MAX_PICTURES",
    "Disk": "sql.engine.opening._CALLERS_SPILL",
    "Parameters": "server.routes.select_call._MOST_FIELDS",
    "Bytes in the head": "server.listening._LONGEST_HEAD",
    "Nodes": "server.console.outline._MOST_LINES",
}


def test_the_page_has_the_flag_of_every_limit_and_no_other():
    assert {name for name in CELLS if re.match(r"--\w", name)} == set(map(flag_of, LIMITS))


@pytest.mark.parametrize("name", [name for name in LIMITS if LIMITS[name].default is not None])
def test_the_page_has_the_default(name):
    stated = {name: CELLS[flag_of(name)].replace(",", "")}
    assert checked_values({name: LIMITS[name]}, stated) == {name: LIMITS[name].default}


@pytest.mark.parametrize(("words", "constant"), FIXED.items())
def test_the_page_has_the_fixed_limit(words, constant):
    module, _, name = constant.rpartition(".")
    [stated] = [value for what, value in CELLS.items() if what.startswith(words)]
    assert int(stated.split()[0].replace(",", "")) == getattr(
        import_module(f"webquery.{module}"), name
    )
