"""Say which function, column, table or type a name that DuckDB does not know may stand for."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from webquery.errors import QueryError
from webquery.plugins import plugin_functions
from webquery.settings.fields import Settings
from webquery.sql.bind.columns import NAMED_COLUMNS, STAR_COLUMNS
from webquery.sql.bind.tables import NO_TYPE, RangeTable
from webquery.sql.bind.url_functions import URL_FUNCTIONS
from webquery.sql.bind.websql_compat import WEB_FUNCTIONS
from webquery.sql.engine.errors import candidates_in, without_candidates
from webquery.sql.engine.python_calls import catalog
from webquery.sql.syntax.ranges import RANGE_KINDS
from webquery.sql.syntax.spelling import closest, did_you_mean
from webquery.sql.syntax.tokens import Token

_MOST_LISTED = 40
# Keywords that stand where a column may, or before one, which then becomes their alias.
_LIKE_COLUMNS = ("TRUE", "FALSE", "NULL", "DISTINCT", "ALL", "NOT", "CURRENT_DATE", "INTERVAL")
_LIKE_FUNCTIONS = ("EXISTS", "COLUMNS", "ROLLUP", "CUBE", "ANY", "NOT", "DISTINCT", "VALUES")


class KnownNames(NamedTuple):
    """A query's ranges, once they are bound, and the names of the user's own tables."""

    ranges: Sequence[RangeTable]
    tables: Collection[str]


def suggest_name(
    error: QueryError, tokens: list[Token], names: KnownNames, settings: Settings
) -> None:
    """Put into an error of an unknown name the known ones that are close to it."""
    assert error.span is not None
    start, end = error.span
    inside = [token for token in tokens if start <= token.start < end]
    path = [token for token in inside if token.is_name]
    if not path:
        return
    if error.code == "unknown-function":
        _function(error, inside, [*settings.hooks.functions, *plugin_functions()])
    elif error.code == "unknown-column":
        _column(error, path, tokens, names)
    elif error.code == "unknown-table":
        known = [*names.tables, *RANGE_KINDS.values(), *_defined_names(tokens)]
        if meant := closest(path[0].value, [*known, *candidates_in(error.cause)]):
            error.span = path[0].span
        _offer(error, meant)
    elif named := re.search(r"^Type with name (\w+)", error.cause):
        _offer(error, closest(named[1], sorted(map(str.upper, catalog().types))))


def _function(error: QueryError, call: list[Token], own: list[str]) -> None:
    called = [token for token, after in pairwise(call) if token.is_name and after.key == "("]
    ours = [*own, *WEB_FUNCTIONS, *URL_FUNCTIONS, "request", "graphql"]
    known = [*ours, *sorted(catalog().functions), *_LIKE_FUNCTIONS]
    if word := next((token for token in called if token.value.lower() not in known), None):
        error.span, error.cause = word.span, f"There is no function {word.value}"
        error.remedy = did_you_mean(closest(word.value, known)) or "check the name's spelling"


def _column(error: QueryError, path: list[Token], tokens: list[Token], names: KnownNames) -> None:
    name, variable = path[-1].value, path[0].value.lower()
    owners = [table for table in names.ranges if table.range.variable.lower() == variable]
    if len(path) == 2 and len(owners) == 1:
        owner, columns = owners[0].range, _columns_of(owners[0])
        error.cause = f"{owner.kind} {owner.variable} has no column {name}"
        error.remedy = did_you_mean(closest(name, columns), f"its columns are {_listed(columns)}")
        return
    known = candidates_in(error.cause)
    if len(path) == 1:
        known += [column for table in names.ranges for column in _columns_of(table)]
        known += [*_LIKE_COLUMNS, *_defined_names(tokens)]
    if meant := closest(name, known):
        _offer(error, meant)
    elif len(path) == 1 and (records := [t for t in names.ranges if t.range.kind == "Record"]):
        # The user cannot look these up in the manual, as the source names them.
        listed = (f"{each.range.variable} has {_listed(_columns_of(each))}" for each in records)
        error.cause, error.remedy = f"There is no column {name}", "; ".join(listed)


def _listed(columns: list[str]) -> str:
    return ", ".join(columns[:_MOST_LISTED]) + (", ..." if len(columns) > _MOST_LISTED else "")


def _columns_of(table: RangeTable) -> list[str]:
    own = [column.name for column in table.columns if column.type != NO_TYPE]
    kind = table.range.kind
    return list(dict.fromkeys([*STAR_COLUMNS[kind], *own, *NAMED_COLUMNS[kind]]))


def _defined_names(tokens: list[Token]) -> Iterable[str]:
    """Give the aliases, the variables of ranges and the names of CTEs."""
    for token, after in pairwise(tokens):
        if after.is_name and (token.key == "AS" or token.key in RANGE_KINDS):
            yield after.value
    for token, after, third in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.is_name and (after.key, third.key) == ("AS", "("):
            yield token.value


def _offer(error: QueryError, meant: list[str]) -> None:
    """DuckDB always offers its best guess, however far off."""
    error.cause = without_candidates(error.cause)
    error.remedy = did_you_mean(meant) or error.remedy
