"""Tour stops on link paths and the audit."""

from webquery.demo.stop import TourStop

STOPS = [
    TourStop(
        70,
        "A site is a table",
        "-> follows a link on the same server, and ->* any number of them. "
        "Rows come as they are found, and LIMIT ends the crawl.",
        (
            "sql",
            "SELECT d.depth, d.title, d.url\n    FROM Document d SUCH THAT '$SITE/' ->* d LIMIT 5",
        ),
    ),
    TourStop(
        80,
        "An audit checks every link of a site",
        "This library has a few faults. With --external and --resources it would find two more.",
        ("audit", "$SITE/"),
        status=4,
    ),
]
