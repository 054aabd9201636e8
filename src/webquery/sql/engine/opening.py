"""Opens a run's DuckDB. A command has that done on another core while it imports the rest.

The engine imports `_duckdb`, the compiled module. The package `duckdb` around it would add a fifth
to the start of every query, and is needed only to exchange Arrow tables.
"""

import os
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import _duckdb as duckdb

from webquery.settings.fields import Settings

_CALLERS_SPILL = 4
"""How many times --sql-memory the query of a server's caller may write to disk."""


class _Opening(threading.Thread):
    connection: duckdb.DuckDBPyConnection | None = None

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    def run(self) -> None:
        with suppress(duckdb.Error):  # The run tries again, and reports it.
            self.connection = _connect(self.settings)


_ahead: list[_Opening] = []


def open_ahead(settings: Settings) -> None:
    """Begin to open the database of the next run with these settings."""
    opening = _Opening(settings)
    opening.start()
    _ahead.append(opening)


def open_connection(settings: Settings) -> duckdb.DuckDBPyConnection:
    if _ahead and _ahead[0].settings is settings:
        opening = _ahead.pop(0)
        opening.join()
        if opening.connection is not None:
            return opening.connection
    return _connect(settings)


def enable_arrow() -> None:
    """Give all connections `sql`, and let them `register` tables."""
    import_module("duckdb")


def _connect(settings: Settings) -> duckdb.DuckDBPyConnection:
    spill = Path(tempfile.gettempdir(), f"webquery-{os.urandom(8).hex()}")
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "errors_as_json": True,
        "memory_limit": f"{settings.sql_memory}B",
        "temp_directory": str(spill),
    }
    if settings.confinement:
        config |= {
            "allow_community_extensions": False,
            "allow_persistent_secrets": False,
            "secret_directory": str(spill),
            "max_temp_directory_size": f"{_CALLERS_SPILL * settings.sql_memory}B",
        }
    connection = duckdb.connect(config=config)
    # In Jupyter without ipywidgets there is no bar, and DuckDB refuses even to turn it off.
    with suppress(duckdb.Error):
        connection.execute("SET enable_progress_bar = false")
    return connection
