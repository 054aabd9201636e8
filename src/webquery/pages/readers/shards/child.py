"""The program of a process that runs tasks. Each message is its size and its bytes."""

import gc
import os
import pickle
import struct
from typing import IO

SIZE = struct.Struct("Q")
RESULT_BEGINS = b"\0result\n"
"""Whatever Python printed as it started, from a `sitecustomize` say, comes before this."""


def read_message(pipe: IO[bytes]) -> bytes | None:
    """Give None if the other side has gone."""
    if len(head := pipe.read(SIZE.size)) < SIZE.size:
        return None
    (size,) = SIZE.unpack(head)
    message = pipe.read(size)
    return message if len(message) == size else None


def main() -> None:
    results = os.dup(1)
    os.dup2(2, 1)  # A plug-in may print.
    serve(results)


def serve(descriptor: int) -> None:
    """Run each task on standard input. An empty message follows the last part of its result."""
    tasks, results = os.fdopen(0, "rb"), os.fdopen(descriptor, "wb")
    while (message := read_message(tasks)) is not None:
        task = pickle.loads(message)
        gc.freeze()
        gc.set_threshold(100_000)
        gc.enable()
        results.write(RESULT_BEGINS)
        for part in task.run(lambda: True):
            results.write(SIZE.pack(len(part)) + part)
            results.flush()
        results.write(SIZE.pack(0))
        results.flush()
