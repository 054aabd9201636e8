"""Ctrl-C stops a run at once, but not in the middle of a row."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self


class Interruption:
    """Ends its block quietly on Ctrl-C, whatever error an engine turns that into."""

    def __init__(self) -> None:
        self.happened = False
        self._holding = False

    def __enter__(self) -> Self:
        self._earlier = signal.signal(signal.SIGINT, self._arrive)
        return self

    def __exit__(self, *exception: object) -> bool:
        signal.signal(signal.SIGINT, self._earlier)
        return self.happened

    @contextmanager
    def held(self) -> Iterator[None]:
        """Let a block finish first. A second Ctrl-C does not wait, as a pipe may never drain."""
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        if self.happened:
            raise KeyboardInterrupt

    def _arrive(self, number: int, frame: object) -> None:
        waits = self._holding and not self.happened
        self.happened = True
        if not waits:
            raise KeyboardInterrupt
