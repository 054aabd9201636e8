"""Ready queries that ask only for `$url`, and perhaps `$keyword`."""

from typing import Literal, NamedTuple


class Template(NamedTuple):
    """A ready query, with the text of its button and the view in which its result opens."""

    title: str
    purpose: str
    query: str
    view: Literal["rows", "graph"] = "rows"


TEMPLATES = {
    "site-map": Template(
        "Site map",
        "Every page, by clicks from the start",
        """SELECT d.depth, d.title, d.url, d.type
FROM Document d SUCH THAT $url ->* d""",
    ),
    "broken-links": Template(
        "Broken links",
        "Broken links and missing fragments",
        """SELECT a.base AS page, a.href, a.label, link_status(a.href) AS status
FROM Document d SUCH THAT $url ->* d,
     Anchor a SUCH THAT base = d
WHERE link_status(a.href) IN ('broken', 'missing-fragment')""",
    ),
    "link-graph": Template(
        "Link graph",
        "A picture of how pages link",
        """SELECT a.base AS page, a.href, link_status(a.href) AS status
FROM Document d SUCH THAT $url ->* d,
     Anchor a SUCH THAT base = d
WHERE a.kind IN ('local', 'global')""",
        "graph",
    ),
    "listing": Template(
        "All rows",
        "A list's records, from every page",
        """SELECT r.*
FROM Document p SUCH THAT $url [next]* p,
     Record r SUCH THAT base = p MATCHES AUTO""",
    ),
    "table": Template(
        "Table to CSV",
        "The rows of a table, feed or file",
        "SELECT * FROM Record r SUCH THAT base = $url",
    ),
    "search": Template(
        "Search a form",
        "Use a site's search box, on every page",
        """SELECT a.label, a.href
FROM Document p SUCH THAT $url SUBMIT($keyword) [next]* p,
     Anchor a SUCH THAT base = p
-- Leave out the pager, and the menus that the first page has too.
WHERE split_part(a.href, '?', 1) <> split_part(p.url, '?', 1)
  AND a.href NOT IN (SELECT m.href FROM Anchor m SUCH THAT base = $url)""",
    ),
    "word": Template(
        "Find a word",
        "The pages of a site that say it",
        """SELECT d.title, d.url
FROM Document d SUCH THAT $url ->* d
WHERE d.text CONTAINS $keyword""",
    ),
}

FIRST = TEMPLATES["site-map"]
