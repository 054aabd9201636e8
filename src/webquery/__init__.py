"""Query the web like a database, and learn what each answer is missing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webquery.errors import (
    Error,
    IncompleteWarning,
    LimitError,
    QueryError,
    SourceError,
    UsageError,
)

if TYPE_CHECKING:
    from webquery.connection import Connection, connect
    from webquery.report.report import Report
    from webquery.result import Result

__all__ = [
    "Connection",
    "Error",
    "IncompleteWarning",
    "LimitError",
    "QueryError",
    "Report",
    "Result",
    "SourceError",
    "UsageError",
    "connect",
]

# Loaded on first use, so that `webquery --help` starts no engine.
_HOMES = {
    "Connection": "connection",
    "connect": "connection",
    "Report": "report.report",
    "Result": "result",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'webquery' has no attribute {name!r}")
    return getattr(import_module(f"webquery.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
