"""A real Dask cluster on loopback: a scheduler in this process, and workers in their own."""

import logging
import os
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import dask
import distributed
import psutil

# An idle cluster should cost next to nothing.
_QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.allowed-failures": 1,
}


def slowly_read(page):
    time.sleep(0.03)
    return os.getpid()


@dataclass(frozen=True)
class FailingTask:
    """Raises until it has been run so often."""

    log: Path
    runs: int
    name = "failing"

    def run(self, is_wanted):
        with self.log.open("a") as log:
            log.write(".")
        if self.log.stat().st_size < self.runs:
            raise OSError("not yet")
        yield b"done"


def wait_until(condition, what, seconds=120):
    until = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < until, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


@contextmanager
def local_cluster(workers, *, dashboard=False):
    """A worker that is killed is started again by its nanny."""
    with (
        dask.config.set(_QUIET),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": dashboard},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


def worker_processes(cluster):
    return [psutil.Process(nanny.pid) for nanny in cluster.workers.values() if nanny.pid]


def clients_of(site, processes):
    """Give those of the processes that have a connection to a site."""
    port = int(site.server.rpartition(":")[2])
    return [
        process
        for process in processes
        if any(each.raddr and each.raddr.port == port for each in process.net_connections())
    ]


def kill_client(site, processes):
    # A list of connections that is read while others come and go may lack one.
    wait_until(lambda: clients_of(site, processes), "the site's client")[0].kill()
