"""What reading pages on more cores gains: the default against --workers 0, whole processes."""

from functools import partial

from measure import WEBQUERY, paired, run
from support.nginx import DEBIAN_SITES, serving

CRAWL = "FROM Document d SUCH THAT $start ->* d"
JOBS = [
    ("one page", "python", "SELECT d.title FROM Document d SUCH THAT $start = d"),
    ("url and title", "python", f"SELECT d.url, d.title {CRAWL}"),
    ("url and title", "postgresql", f"SELECT d.url, d.title {CRAWL}"),
    (
        "records",
        "postgresql",
        f"SELECT r.* {CRAWL}, Record r SUCH THAT base = d "
        "MATCHES 'p' COLUMNS (code 'code' OPTIONAL, link 'a::attr(href)' OPTIONAL)",
    ),
]


def compare(label, site, query):
    with serving(DEBIAN_SITES[site]) as origin:
        command = [*WEBQUERY, "sql", query, f"--param=start={origin}/index.html"]
        paired(
            f"{label} of the {site} manual: by default, and with --workers 0",
            partial(run, command),
            partial(run, [*command, "--workers", "0"]),
            lambda output: set(enumerate(output.splitlines())),
        )


if __name__ == "__main__":
    for job in JOBS:
        compare(*job)
