"""The pages that wait for a task, by server."""

from dataclasses import dataclass, field
from itertools import chain, islice

from webquery.fetch.messages import Request
from webquery.pages.readers.shards.messages import PageOrder


def page_name(request: Request) -> str:
    """Tell apart the plain GETs of a run."""
    return f"{request.url}#{request.view}" if request.view else request.url


@dataclass(slots=True, eq=False)
class HostQueue:
    """The work that is left on one server. Orders go by their `page_name`."""

    name: str
    asked: dict[str, PageOrder] = field(default_factory=dict)
    """What the run waits for, and no task was given."""
    ahead: dict[str, PageOrder] = field(default_factory=dict)
    """What tasks have found, and the run will ask for."""
    known: set[int] = field(default_factory=set)
    """The checksums of the URLs met so far, which no route is to lead to again."""
    tasks: int = 0
    is_sharded: bool = False
    """A walk of it was given to tasks."""
    is_walked: bool = False
    """Some of its orders have a route, so one task at a time has all of it."""
    stays_here: bool = False
    """Its pages go to no more tasks."""

    def __len__(self) -> int:
        return len(self.asked) + len(self.ahead)

    @property
    def first(self) -> PageOrder:
        return next(chain(self.asked.values(), self.ahead.values()))

    def take(self, most: int) -> list[PageOrder]:
        taken = list(islice(chain(self.asked.items(), self.ahead.items()), most))
        for name, _ in taken:
            self.discard(name)
        return [order for _, order in taken]

    def discard(self, name: str) -> None:
        self.asked.pop(name, None)
        self.ahead.pop(name, None)
