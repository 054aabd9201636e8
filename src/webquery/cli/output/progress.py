"""One line on a terminal that shows a run going on."""

import itertools
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from webquery.cli.output.terminal import count_of
from webquery.processes import PROGRESS_THREAD
from webquery.report.ledger import Progress

_QUIET_SECONDS = 0.3
_TICK_SECONDS = 0.1
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ERASE = "\r\x1b[K"


class ProgressLine:
    """A spinner with a run's counts, on standard error. Off a terminal it does nothing."""

    def __init__(self, *, enabled: bool = True) -> None:
        self._progress: Callable[[], Progress] | None = None
        self.between_draws: Callable[[], None] | None = None
        """Called on each tick, with the line off the screen."""
        self._enabled = enabled and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._drawn = False
        self._lock = threading.Lock()
        self._done = threading.Event()

    def __enter__(self) -> Self:
        if self._enabled:
            threading.Thread(target=self._draw, name=PROGRESS_THREAD, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self.hidden():
            self._done.set()

    def watch(self, progress: Callable[[], Progress]) -> None:
        self._progress = progress

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Keep the line off the screen while something else is written there."""
        with self._lock:
            if self._drawn:
                print(_ERASE, end="", file=sys.stderr, flush=True)
                self._drawn = False
            yield

    def _draw(self) -> None:
        began = time.monotonic()
        self._done.wait(_QUIET_SECONDS)
        for mark in itertools.cycle(_SPINNER):
            with self.hidden():
                if self._done.is_set():
                    return
                if self.between_draws:
                    self.between_draws()
                line = f"{mark} {', '.join([*self._counts(), f'{time.monotonic() - began:.0f} s'])}"
                line = line[: shutil.get_terminal_size().columns - 1]
                print(line, end="", file=sys.stderr, flush=True)
                self._drawn = True
            self._done.wait(_TICK_SECONDS)

    def _counts(self) -> list[str]:
        if self._progress is None:
            return []
        now = self._progress()
        counts = {"row": now.rows, "document": now.documents, "request": now.requests}
        shown = [count_of(number, noun) for noun, number in counts.items() if number]
        if now.total:
            shown[: bool(now.rows)] = [f"{now.found:,} of {count_of(now.total, 'row')}"]
        elif now.found and not now.rows:
            shown.insert(0, f"{count_of(now.found, 'row')} found")
        return shown
