"""The tour: commands to run on the sample web, and what `--serve` adds to it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from webquery.demo import stops
from webquery.demo.stop import TourStop
from webquery.demo.web import DemoWeb, modules_of


def all_stops() -> list[TourStop]:
    return sorted(stop for module in modules_of(stops) for stop in getattr(module, "STOPS", ()))


def prepare(web: DemoWeb, folder: Path) -> None:
    """Run the `prepare` of each module of stops that has one, to put its files in `$TMP`."""
    for module in modules_of(stops):
        if hasattr(module, "prepare"):
            module.prepare(web, folder)


@contextmanager
def extra_servers(web: DemoWeb) -> Iterator[dict[str, str]]:
    """Run the `serve` of each module of stops that has one, and give their URLs by label."""
    with ExitStack() as stack:
        urls: dict[str, str] = {}
        for module in modules_of(stops):
            if hasattr(module, "serve"):
                urls |= stack.enter_context(module.serve(web))
        yield urls
