"""DuckDB's parse tree, as JSON. Its shape is no stable interface, so only this module knows it.

Nodes are changed in place, and a probe shares nodes with the query that it serves.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from webquery.errors import Span

Node = dict[str, Any]

_NOWHERE = 2**64 - 1
_CONTAINERS = (dict, list)
_QUERIES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE")


def walk(root: Any, enter: Callable[[Node], bool] = lambda _: True) -> Iterator[Node]:
    """Give each node before its children, but not those beneath a node that `enter` refuses."""
    waiting = [root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, list):
            waiting.extend(reversed(item))
        elif isinstance(item, dict):
            yield item
            if item is root or enter(item):
                waiting += [v for v in reversed(item.values()) if v and type(v) in _CONTAINERS]


def own_nodes(root: Any) -> Iterator[Node]:
    """Walk down to, and not into, nested queries."""
    return walk(root, lambda node: not is_query(node))


def replace_node(node: Node, other: Node) -> None:
    """Overwrite `node` with `other`, but keep its alias and its span in the user's text."""
    kept = {k: node[k] for k in ("alias", "query_location", "query_location_length") if k in node}
    other = dict(other)
    node.clear()
    node.update(other, **kept)


def copy_of(node: Node) -> Node:
    copied: Node = json.loads(json.dumps(node))
    return copied


def shallow_copy(node: Node) -> Node:
    """Copy a node, and share its children."""
    return dict(node)


def substitute(template: Node, parts: Sequence[Node]) -> Node:
    """Put each part where the template names a column or table `__0`, `__1` and so on."""
    named = {f"__{number}": part for number, part in enumerate(parts)}

    def part_for(item: Any) -> Any:
        if not isinstance(item, dict):
            return item
        return named.get(bare_name(item) or table_name(item) or "", item)

    holder = {"root": template}
    for node in list(walk(holder)):
        for key, value in node.items():
            node[key] = [*map(part_for, value)] if isinstance(value, list) else part_for(value)
    return holder["root"]


def as_statement(query: Node) -> str:
    return json.dumps({"error": False, "statements": [{"node": query}]}, check_circular=False)


def parameter_names(statement: str) -> set[str]:
    """Read the JSON, which is much quicker than a walk. Inside its strings, quotes are escaped."""
    return {json.loads(name) for name in re.findall(r'"identifier": ("[^"]*")', statement)}


def parse_error(statement: Node) -> tuple[str, str | None] | None:
    """Give the message and the location of the parser's error, if it had one."""
    return (statement["error_message"], statement.get("location")) if statement["error"] else None


def query_of(statement: Node) -> Node:
    query: Node = statement["statements"][0]["node"]
    return query


# Positions in the text


def relocate(root: Node, span_of: Callable[[int, int], Span] | None) -> None:
    """Turn spans of the parsed text into spans of the user's text, or forget them."""
    for node in walk(root):
        if old := span(node):
            new = span_of(old.start, old.end - old.start) if span_of else None
            node["query_location"] = new.start if new else _NOWHERE
            node["query_location_length"] = new.end - new.start if new else 0


def span(node: Node) -> Span | None:
    start = node.get("query_location", _NOWHERE)
    return None if start == _NOWHERE else Span(start, start + node["query_location_length"])


def signature(node: Node) -> object:
    """What stays the same of a node when its query is printed and parsed again."""
    return node.get("type"), column_path(node), function_name(node), table_name(node), literal(node)


# Expressions


def is_expression(node: Node) -> bool:
    return "class" in node


def alias(node: Node) -> str:
    return str(node.get("alias") or "")


def set_alias(node: Node, name: str) -> None:
    node["alias"] = name


def without_alias(node: Node) -> Node:
    return {**node, "alias": ""}


def column_path(node: Node) -> tuple[str, ...]:
    """Give the parts of a column's name in lower case; nothing for another node."""
    return tuple(name.lower() for name in spelled_path(node))


def column(*path: str) -> Node:
    return {"class": "COLUMN_REF", "type": "COLUMN_REF", "alias": "", "column_names": list(path)}


def spelled_path(node: Node) -> list[str]:
    return node["column_names"] if node.get("type") == "COLUMN_REF" else []


def bare_name(node: Node) -> str | None:
    path = column_path(node)
    return path[0] if len(path) == 1 else None


def function_name(node: Node) -> str | None:
    return node["function_name"].lower() if node.get("class") in ("FUNCTION", "WINDOW") else None


def arguments(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call["arguments"]]


def receiver(call: Node) -> list[str]:
    """Give the `a.href` of `a.href.doc()`."""
    path: list[str] = call["qualified_name"]["path"] if function_name(call) else []
    return path[:-1]


def literal(node: Node) -> str | None:
    return node["literal"]["text"] if node.get("class") == "CONSTANT" else None


def is_constant(root: Any) -> bool:
    """Tell whether expressions are made of literals and parameters, with no column or query."""
    return not any(column_path(node) or is_query(node) or receiver(node) for node in walk(root))


def is_null(node: Node) -> bool:
    return node.get("class") == "CONSTANT" and node["literal"]["kind"] == "NULL_LITERAL"


def parameter_name(node: Node) -> str | None:
    return node["identifier"] if node.get("class") == "PARAMETER" else None


def is_window(node: Node) -> bool:
    return node.get("class") == "WINDOW"


def propagates_null(node: Node) -> bool:
    """Tell whether this node, whatever its children, is sure to be NULL if one of them is."""
    plain = node["class"] in ("COLUMN_REF", "CONSTANT", "PARAMETER", "CAST", "TYPE")
    return plain or function_name(node) == "||"


def is_positional(node: Node) -> bool:
    return node.get("class") == "POSITIONAL_REFERENCE"


class Comparison(NamedTuple):
    """A comparison of two expressions. `operator` is `=`, `<>` or `other`."""

    operator: str
    left: Node
    right: Node


def comparison(node: Node) -> Comparison | None:
    if node.get("class") != "COMPARISON":
        return None
    operator = {"COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>"}.get(node["type"], "other")
    return Comparison(operator, node["left"], node["right"])


def upper_bounds(node: Node) -> list[tuple[Node, Node, bool]]:
    """Give each value that a condition bounds from above, the bound, and whether it is included."""
    if node.get("type") == "COMPARE_BETWEEN":
        return [(node["input"], node["upper"], True)]
    if not (compared := comparison(node)):
        return []
    _, left, right = compared
    return {
        "COMPARE_LESSTHAN": [(left, right, False)],
        "COMPARE_LESSTHANOREQUALTO": [(left, right, True)],
        "COMPARE_EQUAL": [(left, right, True), (right, left, True)],
        "COMPARE_GREATERTHANOREQUALTO": [(right, left, True)],
        "COMPARE_GREATERTHAN": [(right, left, False)],
    }.get(node["type"], [])


def compared_values(node: Node) -> list[Node]:
    """Give what stands on the right of a comparison, of LIKE, IN or BETWEEN."""
    if compared := comparison(node):
        return [compared.right]
    if node.get("class") == "BETWEEN":
        return [node["lower"], node["upper"]]
    if node.get("type") in ("COMPARE_IN", "COMPARE_NOT_IN"):
        return list(node["children"][1:])
    return arguments(node)[1:] if function_name(node) in ("~~", "!~~", "~~*", "!~~*") else []


def ilike(node: Node) -> bool | None:
    """Give True for ILIKE, False for NOT ILIKE, and None for anything else."""
    return {"~~*": True, "!~~*": False}.get(function_name(node) or "")


def null_tested(node: Node) -> Node | None:
    tests = node.get("type") in ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL")
    return node["children"][0] if tests else None


def field_access(node: Node) -> tuple[Node, str] | None:
    """Take `(struct).field` apart."""
    if node.get("type") != "STRUCT_EXTRACT":
        return None
    struct, name = node["children"]
    return struct, (literal(name) or "").lower()


def conjuncts(node: Node | None) -> list[Node]:
    if node is None:
        return []
    if node.get("type") != "CONJUNCTION_AND":
        return [node]
    return [term for child in node["children"] for term in conjuncts(child)]


def disjuncts(node: Node) -> list[Node]:
    return list(node["children"]) if node.get("type") == "CONJUNCTION_OR" else [node]


def case_branches(node: Node) -> list[tuple[Node | None, Node]]:
    """Give the WHEN and THEN of each branch; ELSE comes last and has no WHEN."""
    if node.get("class") != "CASE":
        return []
    branches = [(check["when_expr"], check["then_expr"]) for check in node["case_checks"]]
    return [*branches, (None, node["else_expr"])]


def lambda_variables(node: Node) -> set[str]:
    """Name a lambda's variables. The older `x -> y` is also JSON's arrow, and does not count."""
    if node.get("class") != "LAMBDA" or node["syntax_type"] != "LAMBDA_KEYWORD":
        return set()
    return {name for part in walk(node["lhs"]) if (name := bare_name(part))}


def children(node: Node) -> list[Node]:
    """Give the nearest expressions and queries beneath a node."""

    def is_child(other: Node) -> bool:
        return other is not node and (is_expression(other) or is_query(other))

    return list(filter(is_child, walk(node, lambda other: not is_child(other))))


def is_star(node: Node) -> bool:
    return node.get("class") == "STAR"


def star_table(node: Node) -> str | None:
    """Give '' for `*`, 'd' for `d.*`, and None for anything else."""
    is_star = node.get("class") == "STAR" and node["expr"] is None
    return node["relation_name"].lower() if is_star else None


def columns_pattern(node: Node) -> Node | None:
    """Give the pattern of `COLUMNS('pattern')`."""
    pattern: Node | None = node["expr"] if node.get("class") == "STAR" else None
    return pattern if pattern and literal(pattern) is not None else None


def columns_listed(node: Node) -> list[str]:
    """Give the names of `COLUMNS(['a', 'b'])`, in lower case."""
    listed = node["expr"] if node.get("class") == "STAR" else None
    names = arguments(listed) if listed and function_name(listed) == "list_value" else []
    return [(literal(name) or "").lower() for name in names]


def excluded(star: Node) -> set[str]:
    names = [*star["exclude_list"], *(entry["column"] for entry in star["qualified_exclude_list"])]
    return {name.lower() for name in names}


def exclude_from_star(star: Node, table: str, columns: Sequence[str], instead_of: set[str]) -> None:
    kept = [
        entry
        for entry in star["qualified_exclude_list"]
        if entry["table"] != table or entry["column"] not in instead_of
    ]
    added = [{"catalog": "", "schema": "", "table": table, "column": name} for name in columns]
    star["qualified_exclude_list"] = kept + added


# Tables


class Join(NamedTuple):
    """A join of two tables of a FROM clause."""

    left: Node
    right: Node
    kind: str
    """INNER, LEFT, RIGHT, FULL, SEMI, ANTI, or POSITIONAL, ASOF and the like."""
    condition: Node | None
    using: list[str]
    natural: bool


def join(node: Node) -> Join | None:
    if node.get("type") != "JOIN":
        return None
    plain = node["ref_type"] in ("REGULAR", "CROSS", "NATURAL")
    return Join(
        node["left"],
        node["right"],
        node["join_type" if plain else "ref_type"],
        node["condition"],
        [name.lower() for name in node["using_columns"]],
        node["ref_type"] == "NATURAL",
    )


def joins(table: Node) -> list[Join]:
    top = join(table)
    return [*joins(top.left), *joins(top.right), top] if top else []


def leaves(table: Node) -> list[Node]:
    top = join(table)
    return [*leaves(top.left), *leaves(top.right)] if top else [table]


def table_name(node: Node) -> str | None:
    return node["table_name"].lower() if node.get("type") == "BASE_TABLE" else None


def visible_name(table: Node) -> str:
    return alias(table).lower() or table_name(table) or ""


def table_call(table: Node) -> Node | None:
    return table["function"] if table.get("type") == "TABLE_FUNCTION" else None


def is_show(table: Node) -> bool:
    """Tell SHOW, which may name a setting, from DESCRIBE and SUMMARIZE."""
    return table.get("type") == "SHOW_REF" and table["show_type"] not in ("DESCRIBE", "SUMMARY")


def reads_by_string(node: Node) -> bool:
    """Tell whether this is a call that may read any table without naming it in the tree."""
    return function_name(node) in ("query", "query_table")


def subquery(table: Node) -> Node | None:
    is_table = table.get("type") == "SUBQUERY" and not is_expression(table)
    return table["subquery"]["node"] if is_table else None


def set_subquery(table: Node, query: Node) -> None:
    table["subquery"]["node"] = query


def renames_columns(table: Node) -> bool:
    return bool(table.get("column_name_alias"))


def is_sampled(node: Node) -> bool:
    return node.get("sample") is not None


# Queries


def is_query(node: Node) -> bool:
    return node.get("type") in _QUERIES


def is_select(node: Node) -> bool:
    return node.get("type") == "SELECT_NODE"


class Cte(NamedTuple):
    """One definition of a WITH clause, with its name in lower case."""

    name: str
    query: Node
    entry: Node


def ctes(query: Node) -> list[Cte]:
    return [Cte(e["key"].lower(), e["value"]["query_node"], e) for e in query["cte_map"]["map"]]


def needed(definitions: Sequence[Cte], reader: Node) -> list[Cte]:
    """Keep the CTEs that a query reads, directly or through others."""
    names = {cte.name for cte in definitions}

    def read_by(query: Node) -> set[str | None]:
        nodes = list(walk(query))
        return {*names} if any(map(reads_by_string, nodes)) else set(map(table_name, nodes))

    wanted = read_by(reader) if definitions else set()
    kept = []
    for cte in reversed(definitions):
        if cte.name in wanted:
            kept.append(cte)
            wanted |= read_by(cte.query)
    return kept[::-1]


def with_ctes(query: Node, definitions: Sequence[Cte]) -> Node:
    return {**query, "cte_map": {"map": [cte.entry for cte in definitions]}}


def body(query: Node) -> Node:
    """Give a query without its WITH clause."""
    return with_ctes(query, [])


def branches(query: Node) -> list[Node]:
    """Give the two sides of a recursive CTE, or the operands of a set operation."""
    return [query["left"], query["right"]] if is_recursive(query) else query.get("children", [])


def is_recursive(query: Node) -> bool:
    return query.get("type") == "RECURSIVE_CTE_NODE"


def adds_rounds(recursion: Node) -> bool:
    """Tell whether a recursive CTE only adds rows, as one with USING KEY does not."""
    return not recursion.get("key_targets")


def keeps_repeats(recursion: Node) -> bool:
    return bool(recursion["union_all"])


def items(select: Node) -> list[Node]:
    listed: list[Node] = select["select_list"]
    return listed


def with_items(select: Node, listed: list[Node]) -> Node:
    return {**select, "select_list": listed}


def source(select: Node) -> Node:
    table: Node = select["from_table"]
    return table


def has_source(select: Node) -> bool:
    return bool(source(select)["type"] != "EMPTY")


def where(select: Node) -> Node | None:
    condition: Node | None = select["where_clause"]
    return condition


def later_clauses(query: Node) -> list[Node]:
    """Give the expressions of all clauses but WITH, FROM and WHERE."""
    names = ("select_list", "group_expressions", "having", "qualify", "modifiers")
    return children({name: query.get(name) for name in names})


def is_grouped(select: Node) -> bool:
    by_all = select["aggregate_handling"] != "STANDARD_HANDLING"
    return bool(by_all or select["group_sets"] or select["having"])


def selects_all_of(query: Node, table: Node) -> bool:
    """Tell `SELECT * FROM table`, with no other clause and nothing taken from the star."""
    if not is_select(query) or source(query) is not table or len(later_clauses(query)) != 1:
        return False
    star = items(query)[0]
    if star_table(star) not in ("", alias(table).lower()) or star["columns"] or alias(star):
        return False
    changes = (excluded(star), star["replace_list"], star["rename_list"])
    clauses = (query["modifiers"], where(query), is_grouped(query), is_sampled(query))
    return not any((*changes, *clauses))


def has_totals(select: Node) -> bool:
    return len(select["group_sets"]) > 1


class Modifiers(NamedTuple):
    """The DISTINCT, ORDER BY, LIMIT and OFFSET of a query."""

    distinct: bool = False
    distinct_on: bool = False
    ordered: bool = False
    limit: Node | None = None
    offset: Node | None = None
    percentage: bool = False


def modifiers(query: Node) -> Modifiers:
    result = Modifiers()
    for modifier in query["modifiers"]:
        if modifier["type"] == "DISTINCT_MODIFIER":
            on = bool(modifier["distinct_on_targets"])
            result = result._replace(distinct=not on, distinct_on=on)
        elif modifier["type"] == "ORDER_MODIFIER":
            result = result._replace(ordered=True)
        else:
            result = result._replace(
                limit=modifier["limit"],
                offset=modifier["offset"],
                percentage=modifier.get("limit_type") != "ROW_COUNT",
            )
    return result


def unstack(query: Node, enclose: Callable[[Node], Node]) -> None:
    """Turn `(SELECT ... LIMIT 3) ORDER BY x` into a query over a subquery, as it means."""
    ranks = {"DISTINCT_MODIFIER": 0, "ORDER_MODIFIER": 1}
    order = [ranks.get(modifier["type"], 2) for modifier in query["modifiers"]]
    if cuts := [at for at in range(1, len(order)) if order[at] <= order[at - 1]]:
        inner = {**body(query), "modifiers": query["modifiers"][: cuts[-1]]}
        outer = {**enclose(inner), "modifiers": query["modifiers"][cuts[-1] :]}
        replace_node(query, with_ctes(outer, ctes(query)))


def without_modifiers(query: Node) -> Node:
    return {**query, "modifiers": []}


def grouping(select: Node) -> list[Node]:
    return [*select["group_expressions"], *filter(None, [select["having"]])]


def order_by_all(query: Node) -> Node | None:
    """Give the star that ORDER BY ALL is parsed as. It means the output's columns."""
    orders = [order for modifier in query["modifiers"] for order in modifier.get("orders", ())]
    only: Node | None = orders[0]["expression"] if len(orders) == 1 else None
    return only if only and star_table(only) == "" and only["columns"] else None
