"""Rows that grouping makes up: the one over no input, and the totals of ROLLUP.

A probe reads the rows before grouping, and so would miss an address that only these have.
"""

from webquery.errors import QueryError, Span
from webquery.sql import tree
from webquery.sql.database import Database
from webquery.sql.tree import Node


def may_aggregate(database: Database, select: Node) -> bool:
    """Macros count, as some of them are aggregates. The catalogue is slow to read: ask last."""
    called = {tree.function_name(node) for node in tree.walk(tree.later_clauses(select))} - {None}
    if tree.is_grouped(select) or not called:
        return tree.is_grouped(select)
    known = "SELECT function_name FROM duckdb_functions() WHERE function_type <> 'scalar'"
    return any(name in called for (name,) in database.execute(known).fetchall())


def refuse_address_of_totals(label: str, inputs: list[Node], span: Span | None) -> None:
    """A total has NULL for its keys. That is harmless only where the address is then NULL too."""
    nodes = list(filter(tree.is_expression, tree.walk(inputs)))
    if any(map(tree.column_path, nodes)) and not all(map(tree.passes_null_on, nodes)):
        raise QueryError(
            f"{label} cannot take a computed address beside ROLLUP, CUBE or GROUPING SETS",
            remedy="compute the address in a subquery or CTE, and use its column",
            span=span,
        )
