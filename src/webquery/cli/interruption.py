"""Ctrl-C stops a run, with the rows of what has arrived, and never in the middle of a row."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interruption:
    """A context that catches Ctrl-C and ends quietly, whatever error an engine turns that into."""

    def __init__(self, wrap_up: Callable[[], bool], cancel: Callable[[], None]) -> None:
        """The first Ctrl-C calls `wrap_up`, which tells whether the run will now end by itself.

        `cancel` must stop DuckDB's threads, or DuckDB waits for them after the signal.
        """
        self._wrap_up = wrap_up
        self._cancel = cancel
        self._is_wrapping_up = False
        self._received: list[int] = []
        self._deferring = False

    @property
    def happened(self) -> bool:
        return bool(self._received)

    def __enter__(self) -> Self:
        self._previous_handlers = {
            number: signal.signal(number, self._on_signal) for number in _SIGNALS
        }
        return self

    def __exit__(self, *exception: object) -> bool:
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)
        if signal.SIGTERM in self._received:
            signal.raise_signal(signal.SIGTERM)
        return self.happened

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Let a block finish first. A second Ctrl-C does not wait, as a pipe may never drain."""
        self._deferring = True
        try:
            yield
        finally:
            self._deferring = False
        if self.happened and not self._is_wrapping_up:
            raise KeyboardInterrupt

    def _on_signal(self, number: int, frame: object) -> None:
        self._received.append(number)
        if self._received == [signal.SIGINT]:
            self._is_wrapping_up = self._wrap_up()
            if self._is_wrapping_up or self._deferring:
                return
        try:
            self._cancel()
        finally:
            raise KeyboardInterrupt
