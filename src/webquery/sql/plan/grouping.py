"""The rows that grouping adds: the one row over no input, and the totals of ROLLUP.

A probe reads the rows before grouping, and so would miss a URL that only these have.
"""

from webquery.errors import QueryError, Span
from webquery.sql.engine import tree
from webquery.sql.engine.database import Database
from webquery.sql.engine.probes import OWN_COLUMN, Level, Prober, Scope, with_own_column
from webquery.sql.engine.tree import Node


def may_aggregate(database: Database, select: Node, scope: Scope) -> bool:
    """Tell whether a SELECT may aggregate, by testing whether a plain column binds in it."""
    if tree.is_grouped(select):
        return True
    tables = (tree.source(select),) if tree.has_source(select) else ()
    scope = (*scope[:-1], Level(scope[-1].ctes, tables))
    outputs = [*tree.items(select), tree.column(OWN_COLUMN)]
    return Prober(database).find(outputs, with_own_column(database, scope)) is None


def refuse_url_of_totals(label: str, inputs: list[Node], span: Span | None) -> None:
    """Refuse a URL that could be other than NULL in a row of totals, whose keys are NULL."""
    nodes = list(filter(tree.is_expression, tree.walk(inputs)))
    if any(map(tree.column_path, nodes)) and not all(map(tree.propagates_null, nodes)):
        raise QueryError(
            f"{label} cannot take a computed URL beside ROLLUP, CUBE or GROUPING SETS",
            remedy="compute the URL in a subquery or CTE, and use its column",
            span=span,
        )
