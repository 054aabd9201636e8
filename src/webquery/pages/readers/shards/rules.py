"""When requests may go to tasks, and when tasks are worth processes of this machine."""

import sys
from typing import TYPE_CHECKING, cast

from webquery.pages.readers.pool.sizing import usable_cores
from webquery.pages.readers.protocol import Reader
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.fetch.fetcher import DirectFetcher
    from webquery.pages.readers.shards.reader import ShardingReader

_LEAST_HOSTS = 8
_MOST_PROCESSES = 8
"""By then, the walk and SQL keep the run's own process busy."""


def must_fetch_here(settings: Settings) -> bool:
    """Tell whether each request needs what only the run has: its files, its login or its code."""
    has_files = settings.cache or settings.record or settings.replay
    return bool(has_files or settings.cookies or settings.hooks.auth)


def open_pool(
    inner: Reader, settings: Settings, ledger: Ledger, hosts: int
) -> "ShardingReader | None":
    """Put processes of this machine beside a reader, if a walk over so many hosts gains by it."""
    if not (size := pool_size(settings, hosts)):
        return None
    from webquery.fetch.leases import Lender
    from webquery.pages.readers.shards.processes import ProcessPool
    from webquery.pages.readers.shards.reader import ShardingReader

    lender = Lender(cast("DirectFetcher", inner.fetcher), ledger)
    workers = ProcessPool(size, ledger)
    return ShardingReader(inner, lender, workers, settings, ledger, only_walks=True)


def pool_size(settings: Settings, hosts: int) -> int:
    """Give the number of processes for a walk that starts on so many hosts."""
    # A frozen application has no interpreter to start, only itself.
    is_possible = not (must_fetch_here(settings) or settings.browser or hasattr(sys, "frozen"))
    if hosts < _LEAST_HOSTS or not is_possible:
        return 0
    if settings.workers is not None:
        return settings.workers
    return min(cores, _MOST_PROCESSES) if (cores := usable_cores()) > 1 else 0
