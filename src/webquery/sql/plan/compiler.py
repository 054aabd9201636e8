"""From a query's text to its plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from webquery.plugins import plugin_functions
from webquery.settings.fields import Settings
from webquery.sql.bind import websql_compat
from webquery.sql.bind.binder import Binder, find_ranges
from webquery.sql.bind.confinement import confine
from webquery.sql.bind.defined_links import LinkType, bind_link_type
from webquery.sql.bind.function_calls import FunctionCalls
from webquery.sql.bind.lookups import Lookup, Lookups
from webquery.sql.bind.tables import RangeTable
from webquery.sql.bind.url_functions import define_url_functions
from webquery.sql.engine import tree
from webquery.sql.engine.database import Database
from webquery.sql.engine.probes import Scope
from webquery.sql.engine.tree import Node
from webquery.sql.plan.planner import Fill, Planner, Step
from webquery.sql.syntax.arguments import Arguments
from webquery.sql.syntax.statement import Statement, TokenPass


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """A bound query, and the steps that fill its tables. It belongs to one `Database`.

    A run changes its tree in two ways only: a range without COLUMNS is bound once its sources are
    read, and a stored subquery is replaced by its table (`execute/copies.py`).
    """

    text: str
    statement: Statement
    query: Node
    ranges: Sequence[RangeTable]
    lookups: Sequence[RangeTable]
    lookup_calls: Mapping[int, Lookup]
    links: Mapping[str, LinkType]
    steps: Sequence[Step]
    scopes: Mapping[int, Scope]
    """What each SELECT and each range can see, by the `id` of its node."""
    divisible: frozenset[int]
    """The `id` of each table's node that can be processed in batches."""


def compile_query(
    database: Database,
    text: str,
    arguments: Arguments,
    frames: Mapping[str, Any],
    settings: Settings,
) -> Plan:
    statement = TokenPass(arguments, settings, database.type_named).run(text)
    query = database.parse(statement.query)
    predicates = {name: database.parse(sql) for name, sql in statement.links.items()}
    for name, frame in frames.items():
        database.add_table(name, frame)
    for parsed in (query, *predicates.values()):
        if settings.confinement:
            confine(parsed)
        websql_compat.standardize(database, parsed, statement.contains)
    define_url_functions(database, [query, *predicates.values()])
    functions = {**plugin_functions(), **settings.hooks.functions}
    calls = FunctionCalls(database, functions, [query, *predicates.values()])
    websql_compat.name_columns(database, query, statement.ranges, calls.used)
    websql_compat.name_parameters(database, query)
    websql_compat.freeze_now(database, query)

    ranges = find_ranges(query, statement.ranges, {name.lower() for name in frames})
    for table in ranges:
        table.is_result = table.range.has_own_columns and tree.selects_all_of(query, table.node)
    binder = Binder(database, settings, query, ranges)
    binder.read_references()
    calls.bind(ranges)
    lookups = Lookups(database, settings, len(ranges))
    lookups.rewrite(query)
    binder.install()

    planner = Planner(database, query, {id(t.node): t for t in ranges}, lookups.by_node)
    planner.plan_query(query, ())
    return Plan(
        text=text,
        statement=statement,
        query=query,
        ranges=sorted(ranges, key=lambda table: table.range.span),
        lookups=list(lookups.tables.values()),
        lookup_calls=lookups.by_node,
        links={
            name: bind_link_type(database, settings, tree.items(parsed)[0], text)
            for name, parsed in predicates.items()
        },
        steps=sorted(planner.steps, key=lambda step: not _gives_columns_first(step)),
        scopes=planner.scopes,
        divisible=frozenset(planner.divisible),
    )


def _gives_columns_first(step: Step) -> bool:
    """A source that names its own columns is read first, to bind the query before any crawl."""
    return isinstance(step, Fill) and step.table.range.has_own_columns and step.table.key is None
