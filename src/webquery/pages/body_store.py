"""The bodies of a run's documents, kept so that nothing is fetched twice."""

import tempfile
from functools import cached_property
from typing import IO

from webquery.errors import Error

_MEMORY_BUDGET = 32 * 2**20

Extent = tuple[int, int]
"""An offset in the file, and a length."""
Stored = bytes | Extent


class BodyStore:
    """A store of bytes: the first ones in memory, and the rest in a temporary file."""

    def __init__(self) -> None:
        self._in_memory = 0

    @cached_property
    def file(self) -> IO[bytes]:
        return tempfile.TemporaryFile()

    def store(self, body: bytes) -> Stored:
        if self._in_memory + len(body) > _MEMORY_BUDGET:
            return self.write(body)
        self._in_memory += len(body)
        return body

    def write(self, content: bytes) -> Extent:
        """Put bytes in the file, where another process can read them at once."""
        try:
            offset = self.file.seek(0, 2)
            self.file.write(content)
            self.file.flush()
        except OSError as error:
            raise Error(
                f"Pages cannot be kept in a temporary file: {error.strerror}",
                remedy="free some space for it, or set TMPDIR to another folder",
                code="cannot-write",
            ) from error
        return offset, len(content)

    def load(self, stored: Stored) -> bytes:
        if isinstance(stored, bytes):
            return stored
        self.file.seek(stored[0])
        return self.file.read(stored[1])

    def close(self) -> None:
        if file := vars(self).get("file"):
            file.raw.close()  # What a full disk left in the buffer is of no use now.
