"""Run tasks in processes of this machine."""

import os
import pickle
import sys
import threading
from contextlib import suppress
from queue import Empty, Queue

from webquery.pages.readers.shards.child import SIZE, read_message
from webquery.pages.readers.shards.workers import Task, TaskListener
from webquery.processes import ChildProcess
from webquery.report.ledger import Ledger

_PROGRAM = "import gc; gc.disable(); from webquery.pages.readers.shards.child import main; main()"
_PARTS_IN_MEMORY = 64
"""With so many unread, the processes wait for the run."""


class ProcessPool:
    """`Workers` that are child processes. Threads serve their pipes, as Windows cannot poll one."""

    streams = True

    def __init__(self, size: int, ledger: Ledger) -> None:
        self._size = size
        self._ledger = ledger
        self._processes: list[ChildProcess] = []
        self._listeners: dict[ChildProcess, TaskListener] = {}
        self._threads: list[threading.Thread] = []
        self._arrivals: Queue[tuple[ChildProcess, bytes | None]] = Queue(_PARTS_IN_MEMORY)

    def capacity(self, *, backlog: int = 1) -> int:
        return self._size

    def start(self, task: Task, listener: TaskListener) -> None:
        try:
            process = next((p for p in self._processes if p not in self._listeners), None)
            process = process or self._spawn()
        except OSError as error:
            self._ledger.add(f"A process for crawling could not be used ({error.strerror}).")
            return listener.end(is_lost=True)
        self._listeners[process] = listener
        thread = threading.Thread(
            target=self._serve, args=(process, pickle.dumps(task)), daemon=True
        )
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        return thread.start()

    def poll(self, seconds: float) -> None:
        arrivals = []
        with suppress(Empty):
            arrivals.append(self._arrivals.get(timeout=seconds))
            arrivals += [self._arrivals.get_nowait() for _ in range(self._arrivals.qsize())]
        for process, message in arrivals:
            if message:
                self._listeners[process].receive(message)
                continue
            if message is None:
                self._processes.remove(process)
                process.end()
                self._ledger.add("A process that crawled ended; the query took over its hosts.")
            self._listeners.pop(process).end(is_lost=message is None)

    def close(self) -> None:
        for process in self._processes:
            process.kill_group()
        for thread in self._threads:
            while thread.is_alive():
                with suppress(Empty):
                    self._arrivals.get(timeout=0.001)
        while self._processes:
            self._processes.pop().end()

    def _spawn(self) -> ChildProcess:
        process = ChildProcess(
            ["-c", _PROGRAM],
            environment=os.environ,
            import_path=map(os.path.abspath, sys.path),
            pipe_output=True,
        )
        self._processes.append(process)
        return process

    def _serve(self, process: ChildProcess, task: bytes) -> None:
        process.write(SIZE.pack(len(task)) + task)
        while True:
            self._arrivals.put((process, message := read_message(process.output)))
            if not message:
                return
