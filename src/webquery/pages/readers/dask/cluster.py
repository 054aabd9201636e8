"""The run's connection to a Dask scheduler."""

import logging
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any
from uuid import uuid4

from webquery.errors import Error, UsageError
from webquery.pages.readers.shards.workers import Task, TaskListener
from webquery.plugins import formats_of, installed
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

_CONNECT_SECONDS = 10.0
_ROLL_CALL_SECONDS = 0.5
_SCHEDULER_SECONDS = 60.0
"""A scheduler that is silent for this long is taken for lost."""
_RETRIES = 2
"""Of a task that raised. Dask itself repeats one whose worker died."""


class Cluster:
    """`Workers` on a Dask cluster, which is connected to when first needed."""

    is_remote = True

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        if find_spec("distributed") is None:
            raise Error(
                "--cluster needs dask.distributed, which is not installed",
                remedy="on each machine, once it has webquery, run pip install 'webquery[cluster]'",
                code="missing-extra",
            )
        self._settings = settings
        self._ledger = ledger
        self._address = settings.cluster or ""
        self._run_name = f"webquery-{uuid4().hex}"
        self._open: dict[Any, TaskListener] = {}
        self._ended: SimpleQueue[Any] = SimpleQueue()
        self._threads: dict[str, int] = {}
        """Of each worker, at the last roll call."""
        self._left: list[str] = []
        self._heard_at = self._staffed_at = monotonic()
        self._closing = threading.Event()

    def capacity(self, *, backlog: int = 1) -> int:
        self._client  # noqa: B018 (it takes the first roll call)
        # An adaptive cluster with no worker starts one only for a task that waits.
        return backlog * max(1, sum(self._threads.values()))

    def start(self, task: Task, listener: TaskListener) -> None:
        self._check()
        if not self._open:
            self._staffed_at = monotonic()
        future = self._client.submit(
            self._runner,
            pickle.dumps(task),
            key=f"webquery-{task.name}-{uuid4().hex}",
            retries=_RETRIES,
        )
        self._open[future] = listener
        future.add_done_callback(self._ended.put)

    def poll(self, seconds: float) -> None:
        with suppress(Empty):
            while self._open:
                self._conclude(self._ended.get(timeout=seconds))
                seconds = 0
        self._check()

    def close(self) -> None:
        if "_client" not in vars(self) or self._closing.is_set():
            return
        self._closing.set()
        if self._is_connected:
            with suppress(OSError):
                self._is_running.clear()
                self._roll_call()
        for address in self._left:
            self._ledger.add(f"The cluster's worker at {address} left during the query.")
        # A client that is trying to connect again would log a traceback, beside our own error.
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            with suppress(OSError):
                self._client.close(timeout=_CONNECT_SECONDS)
        finally:
            log.disabled = was_disabled

    @cached_property
    def _client(self) -> Any:
        import distributed

        dask: Any = distributed
        try:
            client = dask.Client(
                self._address,
                timeout=min(self._settings.timeout, _CONNECT_SECONDS),
                set_as_default=False,
                name="webquery",
            )
        except (ValueError, TypeError) as error:
            raise UsageError(
                f"--cluster cannot use the address {self._address}: {error}",
                remedy="give the one that `dask scheduler` prints, such as tcp://10.0.0.5:8786",
                code="cluster-failed",
                setting="cluster",
            ) from error
        except OSError as error:
            raise Error(
                f"No Dask scheduler answers at {self._address}",
                remedy="start one with `dask scheduler`, and give the address that it prints",
                code="cluster-failed",
            ) from error
        vars(self)["_client"] = client
        # Dask cannot stop a task that runs, so ours watch this.
        self._is_running = dask.Event(self._run_name, client)
        self._is_running.set()
        self._roll_call()
        threading.Thread(target=self._watch, name="webquery-cluster", daemon=True).start()
        return client

    @cached_property
    def _runner(self) -> Callable[[bytes], Any]:
        formats = sorted(each.name for each in formats_of(installed()))
        return _make_runner(self._run_name, version("webquery"), formats)

    @property
    def _is_connected(self) -> bool:
        return bool(self._client.status == "running")

    def _watch(self) -> None:
        while not self._closing.wait(_ROLL_CALL_SECONDS):
            with suppress(Exception):  # `_check` notices the silence.
                self._roll_call()

    def _roll_call(self) -> None:
        before, self._threads = self._threads, self._client.nthreads()
        self._left += [address for address in before if address not in self._threads]
        self._heard_at = monotonic()
        if self._threads:
            self._staffed_at = self._heard_at

    def _check(self) -> None:
        if not self._is_connected or monotonic() - self._heard_at > _SCHEDULER_SECONDS:
            raise self._scheduler_lost()
        if self._open and self._heard_at - self._staffed_at > self._settings.timeout:
            raise Error(
                f"The cluster at {self._address} has had no worker for "
                f"{self._settings.timeout:g} s",
                remedy=f"start one with `dask worker {self._address}`, or raise --timeout",
                code="cluster-failed",
                setting="timeout",
            )

    def _scheduler_lost(self) -> Error:
        return Error(
            f"The Dask scheduler at {self._address} was lost during the query",
            remedy="start it again, and run the query again; --cache keeps pages between runs",
            code="cluster-failed",
        )

    def _conclude(self, future: Any) -> None:
        from distributed import KilledWorker

        try:
            result = future.result(timeout=_SCHEDULER_SECONDS)
        except KilledWorker:
            return self._open.pop(future).end(is_lost=True)
        except Exception as error:
            self._check()
            if isinstance(error, TimeoutError) and future.status != "error":
                # The result went down with its worker, and is being made again.
                future.add_done_callback(self._ended.put)
                return None
            raise Error(
                f"A task on the cluster failed: {type(error).__name__}: {error}",
                remedy="see the logs of its scheduler and workers",
                code="cluster-failed",
            ) from error
        listener = self._open.pop(future)
        future.release()
        if isinstance(result, tuple):
            cause, remedy, code = result
            raise Error(cause, remedy=remedy or None, code=code)
        for part in result:
            listener.receive(part)
        return listener.end(is_lost=False)


def _make_runner(run_name: str, own: str, formats: list[str]) -> Callable[[bytes], Any]:
    """Give the function of every task: its result's parts, or an error's cause, remedy and code.

    Dask sends an inner function whole. So the scheduler needs no webquery, and nothing of ours is
    unpickled before the worker is known to have the same.
    """

    def run_task(packed: bytes) -> list[bytes] | tuple[str, ...]:
        from importlib import metadata

        import distributed

        dask: Any = distributed
        worker = f"The cluster's worker at {dask.get_worker().address}"
        theirs = next((each.version for each in metadata.distributions(name="webquery")), None)
        if theirs != own:
            has = f"webquery {theirs}" if theirs else "no webquery"
            remedy = f"give each worker webquery {own} with the cluster extra, and restart it"
            return f"{worker} has {has}, and this machine has {own}", remedy, "cluster-failed"
        from webquery import errors, plugins

        try:
            present = sorted(each.name for each in plugins.formats_of(plugins.installed()))
            if present != formats:
                differing = ", ".join(sorted({*present} ^ {*formats}))
                cause = f"{worker} and this machine differ in the plug-in for {differing}"
                return cause, "install the same plug-ins on both, and restart it", "cluster-failed"
            is_running = dask.Event(run_name, dask.get_client()).is_set
            return list(pickle.loads(packed).run(is_running))
        except errors.Error as error:
            return f"{worker} says: {error.cause}", error.remedy or "", error.code

    return run_task
