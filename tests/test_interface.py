"""Pins what is public. A name here stays for good, and the manual must give it."""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import get_args

import click
import pytest

import webquery
from webquery.cli import status
from webquery.cli.main import COMMANDS
from webquery.cli.main import webquery as group
from webquery.demo.web import DemoWeb
from webquery.report.entries import Gap, GapKind
from webquery.server.app import _routes
from webquery.service.policy import Access, Limits
from webquery.settings.loading import PUBLIC_FIELDS
from webquery.sql.bind.columns import NAMED_COLUMNS, STAR_COLUMNS
from webquery.sql.bind.url_functions import URL_FUNCTIONS
from webquery.sql.bind.websql_compat import WEB_FUNCTIONS

ROOT = Path(__file__).parents[1]

FETCHING = """max-pages max-bytes timeout retries max-wait max-redirects per-host delay header
    header-for
    cookies user-agent proxy ca-file ignore-robots cache max-age record replay browser chromium
    grammar max-nesting max-query selector-timeout selector-memory sql-memory
    cache-size file-timeout file-memory"""
SEARCH = "index searxng opensearch max-hits"
JUDGING = "min-completeness baseline max-drift"
PROCESSES = "workers cluster"
SETTINGS = f"{FETCHING} {SEARCH} {JUDGING} strict {PROCESSES} exclude include content drop"
READING = "from encoding separator quote header-rows skip comment decimal dates"
READING += " sheet member pages table inside"
OUTPUT = "o output report allow-partial q quiet"
ROWS = f"{OUTPUT} format keep-formulas"
CALLS = """plugins allow-private max-time max-memory max-rows max-request processes max-queue
    max-queue-time grace"""
SERVER = f"host port token allow-origin allow-host {CALLS}"
AGENTS = "allow-post max-result"
FLAGS = {
    "get": f"search all details list like limit show-query {ROWS} {READING} {SETTINGS}",
    "sql": f"f file param param-json {ROWS} {SETTINGS}",
    "sync": f"""f file param param-json into table key ignore stop-at-known accept-query exit-code
        {ROWS} {SETTINGS}""",
    "changes": "table since as-of max-wait o output format keep-formulas",
    "audit": f"""external resources no-clean-urls baseline exclude include max-depth
        {ROWS} {FETCHING} {PROCESSES}""",
    "select": f"language ns explain no-round-trip format {OUTPUT} {READING} {FETCHING}",
    "convert": f"to no-round-trip keep-formulas {OUTPUT} {READING} {FETCHING}",
    "suggest": f"{READING} {FETCHING}",
    "completeness": f"schema annotate {ROWS} {READING} {FETCHING} {JUDGING}",
    "form": f"tokens html format {OUTPUT} {READING} {FETCHING}",
    "index": f"query param param-json name list remove max-depth {ROWS} {SETTINGS}",
    "mashup": f"port edit check schema {OUTPUT} {FETCHING} {SEARCH}",
    "serve": f"q quiet {SERVER} {FETCHING} {SEARCH} content drop",
    "mcp": f"{AGENTS} {CALLS} {FETCHING} {SEARCH} content drop",
    "demo": "serve tour no-tour port",
}
COLUMNS = {
    "Document": (
        "url title text type length modif depth",
        "status headers source markdown metadata headline author published language score",
    ),
    "Anchor": ("base href label kind", "rel raw line"),
    "Resource": ("base href tag", "raw line"),
    "Section": ("url heading level markdown", "base text"),
    "Condition": ("form attribute kind operators domain fields", "base"),
    "Record": ("", "base part"),
}
REPORT = "complete rows requests documents gaps broken excluded completeness filled notes"
REPORT += " verified verdict basis effect listings"
COUNTS = "elements missing_elements values missing_values"
DROPPED = "dropped_elements dropped_values"
AUDIT = """pages depths broken missing_fragments unchecked stale_sitemap_entries duplicate_titles
    orphans orphans_checked external_not_asked root soft_404s redirect_chains unread_sitemaps
    traps"""
CONDITION = "attribute kind operators domain fields"
MEMBERS = {
    "package": """connect Connection Result Report Error UsageError QueryError SourceError
        LimitError IncompleteWarning AuthRequest Registry""",
    "connection": """sql(query,params=None,*,tables=None) forms(source) close()
        select(source,query,*,language=None,namespaces=None,**reading)
        get(url,*,search=None,all=False,details=False,list=None,like=None,limit=None,**reading)
        suggest(url,**reading) create_function(name,function,*,pure=False)
        sync(query,params=None,*,into,table,key,ignore=(),stop_at_known=None,accept_query=False,tables=None)
        changes(target,*,table,since=None) as_of(target,time,*,table)
        audit(start,*,external=False,resources=False,max_depth=None,clean_urls=True)""",
    "result": "columns types progress report batches() close()",
    "progress": "requests documents rows found total",
    "report": f"{REPORT} to_dict()",
    "gap": "kind url detail code setting column",
    "listing": "range start pages rows distinct stated stated_by ended",
    "broken": "url status detail",
    "excluded": "url reason",
    "completeness": f"{COUNTS} mc dc fields to_dict()",
    "field": f"{COUNTS} {DROPPED} pages",
    "selection": "language report to_json() to_text() to_xml(*,wrap=True)",
    "form": "conditions conflicts missing to_dict()",
    "condition": f"{CONDITION} to_dict()",
    "audit": f"{AUDIT} fails report to_dict()",
    "link": "url status detail sources places known to_dict()",
    "place": "url line",
    "title": "title urls",
}
KEYS = {
    "report": ("completeness", f"version {REPORT}"),
    "completeness": ("completeness", f"{COUNTS} {DROPPED} mc dc fields"),
    "audit": ("audit", f"version complete excluded {AUDIT}"),
    "link": ("audit", "url status detail sources places known"),
    "condition": ("forms", CONDITION),
}


def manual_page(name):
    (page,) = (ROOT / "docs").rglob(f"{name}.md")
    return page.read_text("utf-8")


def pinned(actual, names, page):
    expected = set(names.split() if isinstance(names, str) else names)
    assert set(actual) == expected
    manual = manual_page(page)
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", manual, re.DOTALL))
    words = {name.partition("(")[0] for name in expected}
    lacking = {word for word in words if not re.search(rf"(?<![\w-]){word}(?![\w-])", code)}
    assert not lacking, f"{page}.md lacks these"


def spelled(owner, name):
    member = getattr(owner, name)
    if not inspect.ismethod(member):
        return name
    parameters = inspect.signature(member).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return name + str(bare).replace(" ", "")


@pytest.fixture(scope="module")
def objects():
    with DemoWeb() as demo, webquery.connect() as web:
        site = demo.origins["library"]
        result = web.sql("FROM Record r SUCH THAT base = ?", [site + "/data/stock.csv"])
        audit, form = web.audit(site), web.forms(site + "/search")[0]
        yield {
            "package": webquery,
            "connection": web,
            "result": result,
            "progress": result.progress,
            "report": result.report,
            "gap": Gap("failed", None, "", code="timeout"),
            "listing": result.report.listings[0],
            "broken": audit.report.broken[0],
            "excluded": audit.report.excluded[0],
            "completeness": result.report.completeness["r"],
            "field": result.report.completeness["r"].fields["isbn"],
            "selection": web.select(site, "a"),
            "form": form,
            "condition": form.conditions[0],
            "audit": audit,
            "link": audit.broken[0],
            "place": audit.broken[0].places[0],
            "title": audit.duplicate_titles[0],
        }


@pytest.mark.parametrize("name", MEMBERS)
def test_python_members(objects, name):
    public = [each for each in dir(objects[name]) if each[0] != "_" and each not in dir(tuple)]
    pinned([spelled(objects[name], each) for each in public], MEMBERS[name], "python")


@pytest.mark.parametrize("name", KEYS)
def test_json_keys(objects, name):
    page, keys = KEYS[name]
    assert set(objects[name].to_dict()) == set(keys.split())
    manual = manual_page(page)
    assert [key for key in keys.split() if f"`{key}`" not in manual] == []


def test_what_the_callers_own_code_is_given():
    registry = webquery.Registry()
    methods = """create_function(name,function,*,pure=False)
        create_format(name,read,*,extensions=(),media_types=(),sniff=None)"""
    pinned([spelled(registry, n) for n in dir(registry) if n[0] != "_"], methods, "extending")
    members = [field.name for field in dataclasses.fields(webquery.AuthRequest)]
    pinned(members, "method url headers body rejected", "extending")


def test_errors():
    for kind in (webquery.UsageError, webquery.SourceError, webquery.LimitError):
        assert issubclass(kind, webquery.Error)
    assert issubclass(webquery.IncompleteWarning, Warning)
    with pytest.raises(webquery.QueryError) as caught:
        webquery.connect().sql("SELEC 1")
    assert isinstance(caught.value, webquery.UsageError)
    pinned(
        [name for name in vars(caught.value) if name[0] != "_"],
        "cause remedy code setting span text",
        "python",
    )


def test_commands():
    assert set(COMMANDS) == set(FLAGS)


@pytest.mark.parametrize("name", FLAGS)
def test_flags(name):
    options = [p for p in group.get_command(None, name).params if isinstance(p, click.Option)]
    expected = [("-" if len(flag) == 1 else "--") + flag for flag in FLAGS[name].split()]
    pinned([flag for p in options for flag in p.opts + p.secondary_opts], expected, "command-line")


def test_keywords_and_variables():
    """Each setting is a keyword and a variable by its name; the source spells out the others."""
    assert set(PUBLIC_FIELDS) == set(SETTINGS.replace("-", "_").split())
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    variables = {name.lower() for name in re.findall(r"\bWEBQUERY_([A-Z_]+)", source)}
    variables |= {field.name for field in dataclasses.fields(Limits)}
    flags = f"{SERVER} {AGENTS}"
    assert variables - set(PUBLIC_FIELDS) == {"traceback", *flags.replace("-", "_").split()}
    assert "WEBQUERY_TRACEBACK" in (ROOT / "docs/reference/command-line.md").read_text("utf-8")


def test_columns():
    assert {*STAR_COLUMNS, *NAMED_COLUMNS} == set(COLUMNS)
    for kind, (star, named) in COLUMNS.items():
        assert list(STAR_COLUMNS.get(kind, ())) == star.split()
        actual = {kind, "position", *STAR_COLUMNS.get(kind, ()), *NAMED_COLUMNS[kind]}
        pinned(actual, f"{kind} position {star} {named}", "sql")


def test_functions():
    names = "protocol server path filename fragment doc link_status pick pick_all completeness"
    pinned([*URL_FUNCTIONS, *WEB_FUNCTIONS], names, "sql")


def test_gap_kinds():
    kinds = """failed limit truncated empty-column no-records bad-value short-of-total
        needs-browser below-threshold drift blocked shifted unverified"""
    pinned(get_args(GapKind), kinds, "completeness")


def test_exit_statuses():
    statuses = {name: value for name, value in vars(status).items() if name.isupper()}
    assert statuses == {
        "COMPLETE": 0,
        "FAILED": 1,
        "WRONG_CALL": 2,
        "GAPS": 3,
        "BROKEN_LINKS": 4,
        "CHANGED": 5,
        "INTERRUPTED": 130,
        "CLOSED_PIPE": 141,
    }
    manual = (ROOT / "docs/reference/command-line.md").read_text("utf-8")
    assert set(map(int, re.findall(r"^\| (\d+) \|", manual, re.MULTILINE))) == {*statuses.values()}


def test_routes():
    """The console's own routes are private, and the API's description leaves them out."""
    app = _routes(None, Access())
    paths = app.openapi()["paths"]
    assert {path: sorted(methods) for path, methods in paths.items()} == {
        "/select": ["get", "post"],
        "/processor.xq": ["get", "post"],
        "/sql": ["post"],
        "/forms": ["get"],
        "/healthz": ["get"],
    }
    routes = "/select /processor.xq /sql /forms /healthz /openapi.json"
    pinned([*paths, app.openapi_url], routes, "server")
