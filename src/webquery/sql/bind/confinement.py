"""What a server's callers may not name, beyond the files that DuckDB itself keeps from them."""

from webquery.errors import RefusedError
from webquery.sql.engine import tree
from webquery.sql.engine.tree import Node
from webquery.sql.syntax.statement import RANGE_FUNCTION

# Others read files, take raw pointers, change the engine, show its paths, or run SQL from a string.
_TABLE_FUNCTIONS = (
    "range",
    "generate_series",
    "unnest",
    "repeat",
    "repeat_row",
    "json_each",
    "json_tree",
    "pg_timezone_names",
    "duckdb_functions",
    "duckdb_keywords",
    "duckdb_types",
)
_FUNCTIONS_REFUSED = ("current_setting", "json_serialize_plan")
_TABLES_REFUSED = ("pg_settings", "duckdb_logs")


def confine(query: Node) -> None:
    for node in tree.walk(query):
        if call := tree.table_call(node):
            name = tree.function_name(call)
            if name != RANGE_FUNCTION and name not in _TABLE_FUNCTIONS:
                raise RefusedError(
                    f"A server's callers may not use the table function {name}",
                    remedy="read a source with Record r SUCH THAT base = 'URL', "
                    f"or use one of {', '.join(_TABLE_FUNCTIONS)}",
                    code="refused-function",
                )
        elif (
            tree.function_name(node) in _FUNCTIONS_REFUSED
            or tree.table_name(node) in _TABLES_REFUSED
            or tree.is_show(node)
        ):
            raise RefusedError(
                "A server's callers may not read its settings",
                remedy="ask its operator; DESCRIBE gives a query's columns",
                code="refused-function",
            )
