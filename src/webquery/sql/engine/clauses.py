"""The finer parts of DuckDB's parse tree, which only the account of an answer reads.

Beside `tree`, this is the one module that knows the tree's shape.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import _duckdb as duckdb

from webquery.sql.engine import tree
from webquery.sql.engine.database import Database
from webquery.sql.engine.tree import Node
from webquery.sql_quoting import quote_name

_COMPARISONS = {
    "COMPARE_EQUAL": "=",
    "COMPARE_NOTEQUAL": "<>",
    "COMPARE_LESSTHAN": "<",
    "COMPARE_LESSTHANOREQUALTO": "<=",
    "COMPARE_GREATERTHAN": ">",
    "COMPARE_GREATERTHANOREQUALTO": ">=",
}
_OPERATORS = _COMPARISONS | {
    "CONJUNCTION_AND": "and",
    "CONJUNCTION_OR": "or",
    "OPERATOR_NOT": "not",
    "OPERATOR_IS_NULL": "is null",
    "OPERATOR_IS_NOT_NULL": "is not null",
    "OPERATOR_COALESCE": "coalesce",
    "OPERATOR_UNPACK": "unpack",
    "COMPARE_IN": "in",
    "COMPARE_NOT_IN": "not in",
    "COMPARE_BETWEEN": "between",
}
_AGGREGATE_MACROS = """json_group_array json_group_object json_group_structure variant_group_array
    weighted_avg wavg geomean geometric_mean""".split()


def operator(node: Node) -> str | None:
    """Name an operator as SQL writes it, or a function. `tree.children` are its operands."""
    return _OPERATORS.get(node.get("type", "")) or tree.function_name(node)


def literal_kind(node: Node) -> str | None:
    """Give INTEGER, STRING, BOOLEAN and the like for a constant."""
    return node["literal"]["kind"] if node.get("class") == "CONSTANT" else None


def cast(node: Node) -> tuple[Node, str] | None:
    """Give a cast's operand and the name of its type. TRY_CAST does not count."""
    if node.get("class") != "CAST" or node["try_cast"]:
        return None
    return node["child"], node["type_expr"].get("type_name", "").upper()


class Subquery(NamedTuple):
    """A subquery in an expression. `kind` is SCALAR, EXISTS or ANY; IN is `= ANY`."""

    kind: str
    query: Node
    operand: Node | None
    operator: str | None


def subquery_test(node: Node) -> Subquery | None:
    if node.get("class") != "SUBQUERY":
        return None
    compared = _COMPARISONS.get(node["comparison_type"])
    return Subquery(node["subquery_type"], node["subquery"]["node"], node.get("child"), compared)


@cache
def aggregate_names() -> frozenset[str]:
    listed = "SELECT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'"
    with duckdb.connect() as connection:
        rows = connection.execute(listed).fetchall()
    return frozenset([*(name for (name,) in rows), *_AGGREGATE_MACROS])


def call_filter(call: Node) -> Node | None:
    return call.get("filter") or call.get("filter_expr")


def call_order(call: Node) -> list[Node]:
    """Give the keys of an ORDER BY among a call's arguments."""
    return tree.children({name: call.get(name) for name in ("order_bys", "arg_orders")})


def is_distinct_call(call: Node) -> bool:
    return bool(call["distinct"])


def window_keys(window: Node) -> list[Node]:
    """Give what decides which rows are in a window's frame."""
    parts = ("partitions", "orders", "start_expr", "end_expr")
    return tree.children({name: window.get(name) for name in parts})


def has_frame_by_value(window: Node) -> bool:
    """Tell whether a row's place in the frame depends on its keys, and not on the other rows."""
    edges = (window["start"], window["end"])
    return all(edge.startswith("UNBOUNDED") or edge.endswith("RANGE") for edge in edges)


def group_keys(select: Node) -> list[Node]:
    return list(select["group_expressions"])


def groups_by_all(select: Node) -> bool:
    return bool(select["aggregate_handling"] == "FORCE_AGGREGATES")


def having(select: Node) -> Node | None:
    return select.get("having")


def qualify(select: Node) -> Node | None:
    return select.get("qualify")


def sort_keys(query: Node) -> list[Node]:
    """Give the expressions of ORDER BY and DISTINCT ON."""
    parts = [(each.get("orders"), each.get("distinct_on_targets")) for each in query["modifiers"]]
    return tree.children({"keys": [part for pair in parts for part in pair if part]})


def set_operation(query: Node) -> tuple[str, bool]:
    """Give UNION, UNION_BY_NAME, INTERSECT or EXCEPT, and whether it is ALL."""
    if tree.is_recursive(query):
        return "UNION", query["union_all"]
    return query["setop_type"], query["setop_all"]


def has_recursion_key(query: Node) -> bool:
    return bool(query.get("key_targets"))


def column_aliases(table: Node) -> list[str]:
    """Give the `x, y` of `t(x, y)`."""
    return list(table.get("column_name_alias") or ())


def cte_aliases(cte: tree.Cte) -> list[str]:
    return list(cte.entry["value"]["aliases"])


def pivot_source(table: Node) -> Node | None:
    return table["source"] if table.get("type") == "PIVOT" else None


def is_columns(node: Node) -> bool:
    """Tell `COLUMNS(...)` from a plain star."""
    return tree.is_star(node) and bool(node["columns"])


def star_covers(star: Node, table: str, name: str) -> bool:
    """Tell whether a column is of the star's table, and not in its EXCLUDE."""
    star = next((node for node in tree.walk(star) if tree.star_table(node) is not None), star)
    left_out = [("", each) for each in star["exclude_list"]]
    left_out += [(each["table"], each["column"]) for each in star["qualified_exclude_list"]]
    return star["relation_name"].lower() in ("", table) and not any(
        its_table.lower() in ("", table) and its_name.lower() == name
        for its_table, its_name in left_out
    )


def star_replacements(star: Node) -> dict[str, Node]:
    return {entry["key"].lower(): entry["value"] for entry in star["replace_list"]}


def star_renames(star: Node) -> dict[str, str]:
    return {entry["key"]["column"].lower(): entry["value"] for entry in star["rename_list"]}


def plain_star(star: Node) -> Node:
    """Give a star that stands for the same columns, under their own names and values."""
    return {**star, "alias": "", "replace_list": [], "rename_list": []}


def star_matches(database: Database, star: Node, names: Sequence[str]) -> list[str]:
    """Keep the names that the pattern, list or lambda of `COLUMNS` picks, in its order."""
    if star["expr"] is None or not names:
        return list(names)
    listed = ", ".join(f"NULL AS {quote_name(name)}" for name in dict.fromkeys(names))
    query = database.query(f"SELECT COLUMNS('') FROM (SELECT {listed})")
    picker = tree.items(query)[0]["expr"] = tree.copy_of(star["expr"])
    for inner in filter(tree.is_star, tree.walk(picker)):  # A lambda is a filter over a star.
        inner.update(relation_name="", exclude_list=[], qualified_exclude_list=[])
    return [column.name for column in database.describe(query)] if database.binds(query) else []


def is_no_table(table: Node) -> bool:
    """Tell whether this is the source of a SELECT that has no FROM."""
    return table.get("type") == "EMPTY"


def with_source(select: Node, table: Node) -> Node:
    return {**select, "from_table": table}


def with_sides(join: Node, left: Node, right: Node) -> Node:
    return {**join, "left": left, "right": right}


def with_branches(operation: Node, branches: list[Node]) -> Node:
    return {**operation, "children": branches}


def with_column_aliases(table: Node, names: list[str]) -> Node:
    return {**table, "column_name_alias": names}
