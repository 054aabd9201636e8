"""A real Dask scheduler and its worker processes, all on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

_ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_TESTS = Path(__file__).resolve().parents[1]


def wait_until(condition, what, seconds=120):
    until = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < until, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Cluster:
    def __init__(self):
        # The browser of a killed worker may still be clearing its own files away.
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._logs = {}
        self.workers = []

    def __enter__(self):
        file = Path(self._folder.name, "scheduler.json")
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        try:
            wait_until(lambda: file.exists() and file.read_text().endswith("}"), "the scheduler")
        except BaseException:
            self.__exit__()
            raise
        self.address = json.loads(file.read_text())["address"]
        return self

    def __exit__(self, *exception):
        for process in self._logs:
            process.kill()
            process.wait()
        self._folder.cleanup()

    def staff(self, count, *, first_on_path=None):
        """Start workers until there are this many."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = [self.address, "--no-nanny", "--nthreads", "1", "--memory-limit", "0"]
        while len(self.workers) < count:
            self.workers.append(self._start("worker", *options, first_on_path=first_on_path))
        logs = [self._logs[worker] for worker in self.workers]
        wait_until(lambda: all("Registered to" in log.read_text() for log in logs), "the workers")
        return self

    def clients_of(self, site):
        """Give the workers that have a connection to a site."""
        port = int(site.server.rpartition(":")[2])
        return [
            worker
            for worker in self.workers
            if worker.poll() is None
            and any(
                c.raddr and c.raddr.port == port
                for c in psutil.Process(worker.pid).net_connections()
            )
        ]

    def kill(self, processes):
        for process in processes:
            process.kill()
            process.wait()

    def _start(self, role, *arguments, first_on_path=None):
        log = Path(self._folder.name, f"{len(self._logs)}.log")
        path = os.pathsep.join(map(str, filter(None, [first_on_path, _TESTS])))
        inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.dask_{role}", *_ON_LOOPBACK, *arguments],
                cwd=self._folder.name,
                env=inherited | {"PYTHONPATH": path, "TMPDIR": self._folder.name},
                stdout=output,
                stderr=output,
            )
        self._logs[process] = log
        return process
