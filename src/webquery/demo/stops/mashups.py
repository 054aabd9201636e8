"""The tour stop on the country mashup."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from webquery.demo.stop import TourStop
from webquery.demo.web import DemoWeb
from webquery.settings.fields import Settings

_FILES = Path(__file__).parents[1] / "mashup"

STOPS = [
    TourStop(
        95,
        "Parts of four sites on one page",
        "One keyword goes to a list of links, a drop-down list, two search boxes and a query. This "
        "writes a snapshot; `webquery demo --serve` shows the page with its live map and chart.",
        ("mashup", "$TMP/countries.wacdl", "Tamaru", "-o", "$TMP/tamaru.html"),
    ),
]


def prepare(web: DemoWeb, folder: Path) -> None:
    """Write the mashup's files, with the addresses that the sites have this time."""
    for file in _FILES.iterdir():
        text = file.read_text("utf-8")
        for name, origin in web.origins.items():
            text = text.replace("{{" + name + "}}", origin)
        (folder / file.name).write_text(text, "utf-8")


@contextmanager
def serve(web: DemoWeb) -> Iterator[Mapping[str, str]]:
    from webquery.mashup.app import running

    with TemporaryDirectory(prefix="webquery-mashup-") as folder:
        prepare(web, Path(folder))
        description = Path(folder, "countries.wacdl")
        with running(description, Settings(), edit=True) as url:
            yield {"The country mashup": url, "Its WACDL file": str(description)}
