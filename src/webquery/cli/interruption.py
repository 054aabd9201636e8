"""Ctrl-C stops a run at once, but not in the middle of a row."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interruption:
    """Ends its block quietly on Ctrl-C, whatever error an engine turns that into."""

    def __init__(self, break_in: Callable[[], None]) -> None:
        """`break_in` stops DuckDB's threads, which it would else wait for after a signal."""
        self._break_in = break_in
        self._received: list[int] = []
        self._holding = False

    @property
    def happened(self) -> bool:
        return bool(self._received)

    def __enter__(self) -> Self:
        self._earlier = {number: signal.signal(number, self._arrive) for number in _SIGNALS}
        return self

    def __exit__(self, *exception: object) -> bool:
        for number, handler in self._earlier.items():
            signal.signal(number, handler)
        if signal.SIGTERM in self._received:
            signal.raise_signal(signal.SIGTERM)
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
        self._received.append(number)
        if self._holding and self._received == [signal.SIGINT]:
            return
        try:
            self._break_in()
        finally:
            raise KeyboardInterrupt
