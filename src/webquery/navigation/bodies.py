"""The bodies of a run's documents, kept so that nothing is fetched twice."""

import tempfile
from typing import IO

from webquery.errors import Error

_MEMORY_BUDGET = 64 * 2**20

Stored = bytes | tuple[int, int]


class Bodies:
    """Holds the first bodies in memory, and the rest in a temporary file."""

    def __init__(self) -> None:
        self._in_memory = 0
        self._file: IO[bytes] | None = None

    def store(self, body: bytes) -> Stored:
        if self._in_memory + len(body) <= _MEMORY_BUDGET:
            self._in_memory += len(body)
            return body
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            offset = self._file.seek(0, 2)
            self._file.write(body)
        except OSError as error:
            raise Error(
                f"Pages cannot be kept in {tempfile.gettempdir()}: {error.strerror}",
                remedy="free some space there, or set TMPDIR to another folder",
            ) from error
        return offset, len(body)

    def load(self, stored: Stored) -> bytes:
        if isinstance(stored, bytes):
            return stored
        assert self._file is not None
        self._file.seek(stored[0])
        return self._file.read(stored[1])

    def close(self) -> None:
        if self._file:
            self._file.close()
