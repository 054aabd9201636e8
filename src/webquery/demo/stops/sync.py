"""The tour stop on keeping a table up to date."""

from pathlib import Path

from webquery.demo.stop import TourStop
from webquery.demo.web import DemoWeb

_SYNC = tuple("sync -f $TMP/books.sql --into $TMP/shop.sqlite --table books --key isbn".split())

STOPS = [
    TourStop(
        60,
        "A failed page does not pass for deleted rows",
        "sync keeps a table up to date, here from a JSON API. The second run is cut short, and "
        "the books that it did not see stay in the table.",
        (*_SYNC, "--max-pages", "2", "--format", "diff"),
        status=3,
        first=(*_SYNC, "-o", "$TMP/added.csv"),
    ),
]


def prepare(web: DemoWeb, folder: Path) -> None:
    (folder / "books.sql").write_text(
        f"""SELECT r.isbn, r.title
        FROM Document p SUCH THAT '{web.variables["SITE"]}/api/books' [next]* p,
             Record r SUCH THAT base = p""",
        "utf-8",
    )
