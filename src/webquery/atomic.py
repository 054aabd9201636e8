"""Write a file wholly or not at all, and take turns at a file with other processes."""

import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from webquery.errors import Error

_LOCKED_BYTE = 2**40
"""Windows bars reading where a file is locked, so the lock lies past any content."""


@dataclass(slots=True)
class AtomicFile:
    """A temporary file that replaces its target once it is written whole."""

    path: Path
    """Where to write."""
    target: Path
    """What the draft becomes; it may be changed until the block ends."""


@contextmanager
def replacing(target: str | Path) -> Iterator[AtomicFile]:
    """Give a draft that takes the target's place when the block ends without an error.

    A device or a pipe cannot be replaced, and is written to directly.
    """
    check_writable(target)
    named = Path(target)
    try:
        if named.exists() and not named.is_file():
            yield AtomicFile(named, named)
            return
        real = named.resolve()
        import socket  # Most commands write no file.

        prefix = f".webquery-{zlib.crc32(socket.gethostname().encode()):x}-"
        _remove_abandoned_drafts(real.parent, prefix)
        name = f"{prefix}{os.getpid()}-{os.urandom(4).hex()}{real.suffix[:20]}"
        draft = AtomicFile(real.with_name(name), real)
        draft.path.touch(exist_ok=False)
        try:
            if real.exists():
                draft.path.chmod(stat.S_IMODE(real.stat().st_mode))
            yield draft
            with draft.path.open("rb+") as written:
                os.fsync(written.fileno())
            draft.path.replace(draft.target)
        finally:
            draft.path.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _cannot_write(target, error.strerror or str(error)) from error


def _remove_abandoned_drafts(folder: Path, prefix: str) -> None:
    """Delete the drafts that killed processes of this machine left in a folder."""
    with suppress(OSError):
        for draft in folder.glob(f"{prefix}*"):
            from psutil import pid_exists

            owner = draft.name.removeprefix(prefix).partition("-")[0]
            if owner.isdecimal() and len(owner) < 10 and not pid_exists(int(owner)):
                draft.unlink()


@contextmanager
def locked(file: IO[Any]) -> Iterator[None]:
    """Hold an open file against other processes that do the same, waiting for its turn."""
    if sys.platform == "win32":
        import errno
        import msvcrt

        def lock(mode: int) -> None:
            position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
            os.lseek(file.fileno(), _LOCKED_BYTE, os.SEEK_SET)
            try:
                msvcrt.locking(file.fileno(), mode, 1)
            finally:
                os.lseek(file.fileno(), position, os.SEEK_SET)

        while True:
            try:
                lock(msvcrt.LK_LOCK)
                break
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # It gives up every ten seconds.
                    raise
        try:
            yield
        finally:
            lock(msvcrt.LK_UNLCK)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)


def check_writable(target: str | Path) -> None:
    """Refuse a file that cannot be written, before the work that is to fill it."""
    path = Path(target)
    if path.is_dir():
        raise _cannot_write(target, "it is a folder")
    if not path.parent.is_dir():
        raise _cannot_write(target, f"there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise _cannot_write(target, "permission denied")


def _cannot_write(target: str | Path, cause: str) -> Error:
    return Error(
        f"cannot write {target}: {cause}",
        remedy="name a file in a folder that exists, is writable and has room",
        code="cannot-write",
    )
