"""The program of a worker process. Each task names extents in the run's file of bodies."""

import gc
import os
import pickle
import struct
import sys

from webquery.pages.pickling import read_packed, unpack_extractors

TASK = struct.Struct("6Q")
"""Offset and length of the packed extractors, of the page's URL and headers, and of its body."""
SIZE = struct.Struct("Q")
"""Comes before each result. The first result is empty, and says that the worker is ready."""


def main() -> None:
    serve(*map(int, sys.argv[1:]))


def serve(file: int, results_descriptor: int, *first_extractors: int) -> None:
    """Take tasks from standard input, until it ends."""

    def load(offset: int, length: int) -> bytes:
        if sys.platform == "win32":
            raise NotImplementedError  # The pool is never started there.
        content = os.pread(file, length, offset)
        while len(content) < length:  # One call gives 2 GB at most.
            content += os.pread(file, length - len(content), offset + len(content))
        return content

    unpack_extractors(load(*first_extractors))  # This imports the extractors.
    gc.freeze()
    gc.enable()
    with os.fdopen(0, "rb") as tasks, os.fdopen(results_descriptor, "wb") as results:
        result = b""
        while True:
            results.write(SIZE.pack(len(result)) + result)
            results.flush()
            if not (task := tasks.read(TASK.size)):
                return
            extents = TASK.unpack(task)
            url, headers, root = pickle.loads(load(*extents[2:4]))
            result = read_packed(load(*extents[:2]), url, load(*extents[4:]), headers, root)
