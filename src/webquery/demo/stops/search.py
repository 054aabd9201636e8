"""The tour's stops on searching."""

from webquery.demo.tour import Stop

_INDEX = ("--index", "$TMP/library.index")
_SEARCH = """SELECT d.title, s.heading, s.url
FROM Document d SUCH THAT d MENTIONS 'whales',
     Section s SUCH THAT base = d
WHERE s.level > 0"""

STOPS = [
    Stop(
        70,
        "Index a site",
        "A second run would update what changed, and drop what is gone.",
        ("index", "$SITE/", *_INDEX),
    ),
    Stop(
        71,
        "Search it by words",
        "MENTIONS ranks the pages that have a word in any of its forms. Section splits them.",
        ("sql", _SEARCH, *_INDEX),
    ),
]
