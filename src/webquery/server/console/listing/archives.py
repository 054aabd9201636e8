"""The pages that each reading of a listing fetched, kept for a while as a WARC file."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

_LONGEST_KEPT = 30 * 60
_MOST_BYTES = 500_000_000
_CHECK_SECONDS = 5


def archive_in(folder: Path, key: str) -> Path:
    """Give the file for a key, which the browser draws at random, so that no other can name it."""
    return folder / f"{sha256(key.encode(errors='replace')).hexdigest()}.warc"


@asynccontextmanager
async def archive_folder() -> AsyncIterator[Path]:
    """Give a private folder that is kept small, and removed at the end."""
    with TemporaryDirectory(prefix="webquery-pages-", ignore_cleanup_errors=True) as name:
        pruning = asyncio.create_task(_keep_pruning(Path(name)))
        try:
            yield Path(name)
        finally:
            pruning.cancel()


async def _keep_pruning(folder: Path) -> None:
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        with suppress(OSError):  # The system may have cleared its temporary files.
            prune(folder, time.time())


def prune(folder: Path, now: float) -> None:
    """Remove the archives that are too old, and the oldest of those that take too much room."""
    room = _MOST_BYTES
    found = [(each.stat(), each) for each in folder.iterdir()]
    for state, archive in sorted(found, key=lambda pair: -pair[0].st_mtime):
        room -= state.st_size
        if room < 0 or now - state.st_mtime > _LONGEST_KEPT:
            archive.unlink()
