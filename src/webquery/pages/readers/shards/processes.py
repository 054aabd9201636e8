"""Run tasks in processes of this machine."""

import os
import pickle
import sys
import threading
from contextlib import suppress
from functools import partial
from queue import Empty, Queue
from typing import IO, NamedTuple

from webquery.pages.readers.shards.child import RESULT_BEGINS, SIZE, read_message, serve
from webquery.pages.readers.shards.workers import Task, TaskListener
from webquery.processes import ChildProcess, ForkedProcess, may_fork
from webquery.report.ledger import Ledger

_PROGRAM = "import gc; gc.disable(); from webquery.pages.readers.shards.child import main; main()"
_PARTS_IN_MEMORY = 64
"""With so many unread, the processes wait for the run."""


class _Child(NamedTuple):
    process: ChildProcess | ForkedProcess
    results: IO[bytes]


class ProcessPool:
    """`Workers` that are child processes. Threads serve their pipes, as Windows cannot poll one."""

    is_remote = False

    def __init__(self, size: int, ledger: Ledger) -> None:
        self._size = size
        self._ledger = ledger
        self._children: list[_Child] = []
        self._listeners: dict[_Child, TaskListener] = {}
        self._threads: list[threading.Thread] = []
        self._arrivals: Queue[tuple[_Child, bytes | None]] = Queue(_PARTS_IN_MEMORY)

    def capacity(self, *, backlog: int = 1) -> int:
        return self._size

    def start(self, task: Task, listener: TaskListener) -> None:
        try:
            # All at once, since no fork is safe after the first thread.
            while len(self._children) < self._size:
                self._children.append(_fork() if may_fork() else _spawn())
        except OSError as error:
            self._ledger.add(f"A process for crawling could not be used ({error.strerror}).")
            return listener.end(is_lost=True)
        child = next(each for each in self._children if each not in self._listeners)
        self._listeners[child] = listener
        thread = threading.Thread(target=self._serve, args=(child, pickle.dumps(task)), daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        return thread.start()

    def poll(self, seconds: float) -> None:
        """Take one part only, so that its pages are walked before they would be spilled."""
        try:
            child, message = self._arrivals.get(timeout=seconds)
        except Empty:
            return None
        if message:
            return self._listeners[child].receive(message)
        if message is None:
            self._children.remove(child)
            child.process.end()
            child.results.close()
            self._ledger.add("A process that crawled ended; the query took over its hosts.")
        return self._listeners.pop(child).end(is_lost=message is None)

    def close(self) -> None:
        children, self._children = self._children, []
        for child in children:
            child.process.kill_group()
        for thread in self._threads:
            while thread.is_alive():
                with suppress(Empty):
                    self._arrivals.get(timeout=0.001)
        for child in children:
            child.process.end()
            child.results.close()

    def _serve(self, child: _Child, task: bytes) -> None:
        with suppress(OSError):  # Windows has its own error for a pipe whose reader has gone.
            child.process.write(SIZE.pack(len(task)) + task)
        while (line := child.results.readline()) and not line.endswith(RESULT_BEGINS):
            pass
        while True:
            self._arrivals.put((child, message := read_message(child.results)))
            if not message:
                return


def _spawn() -> _Child:
    process = ChildProcess(
        ["-c", _PROGRAM],
        environment=os.environ,
        import_path=map(os.path.abspath, sys.path),
        pipe_output=True,
    )
    _widen(process.output)
    return _Child(process, process.output)


def _fork() -> _Child:
    read_end, write_end = os.pipe()
    results = os.fdopen(read_end, "rb")
    try:
        _widen(results)
        return _Child(ForkedProcess(partial(serve, write_end), (write_end,)), results)
    finally:
        os.close(write_end)


def _widen(pipe: IO[bytes]) -> None:
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # With a small pipe, the child waits for us more often.
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)
