"""What the operator decides: who may call, what a call may cost, and what it may reach."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from webquery.errors import flag_of
from webquery.settings.fields import Confinement, Settings, setting
from webquery.settings.loading import PUBLIC_FIELDS

# Credentials would go to any server that a caller names, and the others belong to one run.
_NOT_FOR_CALLERS = ("header", "header_for", "cookies", "record", "baseline", "cluster")


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """The time, memory and queueing that the operator allows to calls."""

    max_time: float = setting(120.0, "seconds", "Time for one call.", least=0.001)
    max_memory: int = setting(
        2_000_000_000, "size", "Memory of the process that serves a call.", least=150_000_000
    )
    max_rows: int = setting(1_000_000, "count", "Rows or items in one result.", least=1)
    max_request: int = setting(10_000_000, "size", "Size of a call's body or URL.", least=1)
    processes: int = setting(16, "count", "Calls served at a time, a process each.", least=1)
    max_queue: int = setting(128, "count", "Calls that may wait for a process.")
    max_queue_time: float = setting(30.0, "seconds", "How long they may wait.", least=0.001)
    grace: float = setting(5.0, "seconds", "Time that calls get to finish when the server stops.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """Who may call the server: its token, host names and allowed origins."""

    token: str | None = field(default=None, repr=False)
    hosts: frozenset[str] = frozenset()
    """Names under which the server is called, beside loopback's and its own address."""
    origins: frozenset[str] = frozenset()
    """Other origins whose pages may call it."""


def ignored_flags(settings: Settings) -> list[str]:
    return [flag_of(name) for name in _NOT_FOR_CALLERS if getattr(settings, name)]


def for_callers(settings: Settings, limits: Limits) -> Settings:
    """Give the settings under which strangers' queries run, in a folder of their own."""
    changes: dict[str, Any] = {
        name: str(Path(path).absolute())
        for name, public in PUBLIC_FIELDS.items()
        if public.metadata["kind"] == "path" and (path := getattr(settings, name))
        if name != "chromium" or "/" in path  # A bare name is looked up on PATH.
    }
    changes |= {name: PUBLIC_FIELDS[name].default for name in _NOT_FOR_CALLERS}
    return replace(
        settings,
        **changes,
        confinement=settings.confinement or Confinement(),
        workers=0,
        # DuckDB is to spill to disk well before its process is ended.
        sql_memory=min(settings.sql_memory, limits.max_memory // 2),
    )
