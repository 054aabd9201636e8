"""Which of a page's requests are worth waiting for."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

_FRUITLESS = 2
_POLLING_PAUSE = 0.05


class Activity:
    """A path that is asked for again and again while the page does not grow is being polled."""

    def __init__(self) -> None:
        self.started = 0
        """How many requests have begun, polls aside."""
        self._open = 0
        self._last = monotonic()
        self._fruitless: Counter[str] = Counter()
        self._ended: dict[str, tuple[str, float]] = {}

    @property
    def quiet_seconds(self) -> float:
        return 0.0 if self._open else monotonic() - self._last

    def stir(self, *, grew: bool) -> None:
        self._last = monotonic()
        if grew:
            self._fruitless.clear()

    @contextmanager
    def request(self, url: str) -> Iterator[None]:
        path = url.partition("?")[0]
        if path in self._ended:
            last_url, ended = self._ended[path]
            # Pages of data that are fetched back to back, and shown at the end, are no polls.
            if url == last_url or (monotonic() - ended > _POLLING_PAUSE and not self._open):
                self._fruitless[path] += 1
        counts = self._fruitless[path] < _FRUITLESS
        self._open += counts
        self.started += counts
        try:
            yield
        finally:
            self._open -= counts
            self._ended[path] = url, monotonic()
            if counts:
                self.stir(grew=False)
