"""The seam between tasks and whatever runs them."""

from collections.abc import Callable, Iterator
from typing import Protocol


class Task(Protocol):
    """Work that can be pickled, keeps nothing on its worker, and is harmless to repeat."""

    @property
    def name(self) -> str:
        """Its kind, for a dashboard."""

    def run(self, is_wanted: Callable[[], bool]) -> Iterator[bytes]:
        """Give the result in parts. A long task asks now and then whether it is still wanted."""


class TaskListener(Protocol):
    """Takes the result of one task, on the thread that polls."""

    def receive(self, part: bytes) -> None: ...

    def end(self, *, is_lost: bool) -> None:
        """Follows the last part. A lost task ended its workers, and is not tried again."""


class Workers(Protocol):
    """Other processes, which run tasks."""

    is_remote: bool
    """Whether a task's result crosses a network at its end. Else its parts arrive as it runs."""

    def capacity(self, *, backlog: int = 1) -> int:
        """Tell how many tasks to have open. `backlog` times as many may win more workers."""

    def start(self, task: Task, listener: TaskListener) -> None: ...

    def poll(self, seconds: float) -> None:
        """Tell the listeners what has arrived, waiting at most this long for something."""

    def close(self) -> None:
        """Stop the tasks under way."""
