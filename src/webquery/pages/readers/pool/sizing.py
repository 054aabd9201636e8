"""How many worker processes a run starts."""

import math
import os
from contextlib import suppress
from pathlib import Path

_MOST_WORKERS = 8
"""By then, fetching and SQL keep the run's own process busy."""
_FORK_SECONDS = 0.005
_START_SECONDS = 0.07


def workers_for(seconds: float, cores: int, *, forks: bool) -> int:
    """Give the workers that a run has earned by reading for so long while other pages waited.

    The first comes once that has cost as much as its start, and another each time it doubles.
    """
    starts = int(seconds / (_FORK_SECONDS if forks else _START_SECONDS))
    return min(starts.bit_length(), cores - 1, _MOST_WORKERS)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):  # Outside a container, or "max": there is no quota.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_bytes().split())
        return min(cores or 1, math.ceil(quota / period))
    return cores or 1
