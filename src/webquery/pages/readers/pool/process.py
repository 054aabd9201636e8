"""One worker process, as the run sees it."""

import fcntl
import os
import signal
import sys
import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import IO

from webquery.pages.body_store import Extent
from webquery.pages.readers.pool.child import SIZE, TASK, serve
from webquery.processes import ChildProcess, ForkedProcess, may_fork

_PROGRAM = "import gc; gc.disable(); from webquery.pages.readers.pool.child import main; main()"
_PIPE_BYTES = 2**20

Task = tuple[Extent, Extent, Extent]
"""Where the file of bodies holds the packed extractors, a page's URL and headers, and its body."""


class PoolWorker:
    """The handle on one worker process: tasks go to its standard input, results come by a pipe."""

    def __init__(self, file: int, first_extractors: Extent) -> None:
        read_end, write_end = os.pipe()
        self.results = os.fdopen(read_end, "rb", buffering=0)
        try:
            self._process = _started((file, write_end), first_extractors)
        except OSError:
            self.results.close()
            raise
        finally:
            os.close(write_end)
        self._received = bytearray()
        self.end = weakref.finalize(self, _end, self._process, self.results)
        if sys.platform == "linux":
            with suppress(OSError):  # With a small pipe, it only has to wait for us more often.
                fcntl.fcntl(read_end, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def send(self, tasks: Iterable[Task]) -> None:
        self._process.write(b"".join([TASK.pack(*a, *b, *c) for a, b, c in tasks]))

    def receive(self) -> list[bytes] | None:
        """Read the pipe, which must be readable. Give whole results, or None if it has ended."""
        if not (chunk := self.results.read(_PIPE_BYTES // 8)):
            return None
        received, results = self._received, []
        received += chunk
        while len(received) >= SIZE.size:
            end = SIZE.size + SIZE.unpack_from(received)[0]
            if len(received) < end:
                break
            results.append(bytes(received[SIZE.size : end]))
            del received[:end]
        return results

    def exit_reason(self) -> str:
        """Wait for it to end, and say how it did."""
        status = self._process.wait()
        return f"exit status {status}" if status >= 0 else str(signal.strsignal(-status)).lower()


def _started(descriptors: tuple[int, int], first: Extent) -> ChildProcess | ForkedProcess:
    if may_fork():
        return ForkedProcess(partial(serve, *descriptors, *first), descriptors)
    return ChildProcess(
        ["-c", _PROGRAM, *descriptors, *first],
        environment=os.environ,
        import_path=map(os.path.abspath, sys.path),
        descriptors=descriptors,
    )


def _end(process: ChildProcess | ForkedProcess, pipe: IO[bytes]) -> None:
    process.end()
    pipe.close()
