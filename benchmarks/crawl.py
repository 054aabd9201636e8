"""The URL and title of each page of two manuals: against other crawlers, by `[next]`, over TLS.

`crawl.py scrapy next` runs only those parts.
"""

import csv
import html
import json
import re
import socket
import sys
import tempfile
from functools import partial
from pathlib import Path

import trustme
from measure import PAIRS, ROOT, judge, paired, peer, sql
from support.nginx import DEBIAN_SITES, serving

TITLES = "SELECT d.url, d.title FROM Document d SUCH THAT $site ->* d"
MANUALS = {"postgresql": "PostgreSQL's manual", "python": "Python's manual"}
TARGETS = {"scrapy": {"postgresql": 9, "python": 7}, "crawlee": {"postgresql": 3, "python": 3}}
WGET2_TARGETS = {"postgresql": 3.5, "python": 2.4}
WGET2 = """--no-config --no-proxy --quiet --recursive --level=0 --max-threads=32 --no-directories
    --delete-after --ignore-tags=img,link,script,object,form,meta,iframe""".split()


def titles(output):
    rows = map(json.loads, output.splitlines())
    return {(row["url"].split("/", 3)[3], " ".join((row["title"] or "").split())) for row in rows}


def against(name):
    script = ROOT / "benchmarks" / "peers" / f"{name}_titles.py"
    for site, manual in MANUALS.items():
        with serving(DEBIAN_SITES[site]) as origin:
            start = f"{origin}/index.html"
            ratio = paired(
                f"{manual}: webquery and {name.title()}",
                partial(sql, TITLES, site=start),
                partial(peer, "python", script, start),
                titles,
                pairs=min(PAIRS, 3) if name == "crawlee" else PAIRS,
            )
        job = f"Titles of {manual}, against {name.title()}"
        judge(job, ratio, "times as fast", at_least=TARGETS[name][site])


def paths(output):
    return {path for path, _ in titles(output)}


def wget2(start):
    """Crawl, and give the pages that its statistics list, as rows with no title."""
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder, "pages.csv")
        options = (f"--directory-prefix={folder}", f"--stats-site=csv:{listed}")
        done = peer("wget2", *WGET2, *options, start, statuses=(0, 8))  # 8: it met a 404.
        rows = csv.DictReader(listed.read_text().splitlines())
        urls = (row["URL"].partition("#")[0] for row in rows if row["Status"] == "200")
    return done._replace(output="\n".join(json.dumps({"url": url, "title": ""}) for url in urls))


def against_wget2():
    for site, manual in MANUALS.items():
        with serving(DEBIAN_SITES[site]) as origin:
            start = f"{origin}/index.html"
            sides = partial(wget2, start), partial(sql, TITLES, site=start)
            ratio = paired(f"{manual}: wget2 and webquery", *sides, paths)
        job = f"Titles of {manual}, against wget2, which reads none"
        judge(job, ratio, "times as long", at_most=WGET2_TARGETS[site])


def spiders_titles(output):
    """It leaves character references as they are written."""
    return {(path, " ".join(html.unescape(title).split())) for path, title in titles(output)}


def spider(start, pages):
    """Now and then it ends with pages missing. Such a run is repeated, and does not count."""
    for _ in range(5):
        done = peer("node", ROOT / "benchmarks" / "peers" / "spider_titles.cjs", start)
        if len(paths(done.output)) >= pages:
            break
    return done


def against_spider():
    """It finds no link in a page that begins with `<?xml`, so both sides get copies without."""
    for site, manual in MANUALS.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder).chmod(0o755)
            for page in DEBIAN_SITES[site].rglob("*.html"):
                copy = folder / page.relative_to(DEBIAN_SITES[site])
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(re.sub(rb"\A<\?xml.*\n", b"", page.read_bytes()))
            with serving(folder) as origin:
                start = f"{origin}/index.html"
                ours = partial(sql, TITLES, site=start)
                sides = ours, partial(spider, start, len(paths(ours().output)))
                label = f"{manual}: webquery and spider-rs"
                paired(label, *sides, titles, spiders_titles, pairs=min(PAIRS, 3))


def by_next():
    def chapters(output):
        return {row for row in titles(output) if row[0] != "legalnotice.html"}  # No page's next.

    with serving(DEBIAN_SITES["postgresql"]) as origin:
        queries = TITLES, TITLES.replace("->*", "[next]*")
        sides = (partial(sql, query, site=f"{origin}/index.html") for query in queries)
        ratio = paired("PostgreSQL's manual: a crawl, and `[next]*`", *sides, chapters, by="CPU")
    job = "`[next]*` through PostgreSQL's manual, against a crawl of it"
    judge(job, ratio, "times the CPU", at_most=1.8)


def over_tls():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        authority, trusted, key = trustme.CA(), Path(folder, "ca.pem"), Path(folder, "key.pem")
        authority.cert_pem.write_to_path(trusted)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(key)
        tls = (
            f"listen 127.0.0.1:{port} ssl http2; ssl_certificate {key}; ssl_certificate_key {key};"
        )
        for site, manual in MANUALS.items():
            with serving(DEBIAN_SITES[site], directives=tls) as origin:
                secure = f"https://127.0.0.1:{port}/index.html"
                ratio = paired(
                    f"{manual}: plain HTTP, and TLS with HTTP/2",
                    partial(sql, TITLES, site=f"{origin}/index.html"),
                    partial(sql, TITLES, f"--ca-file={trusted}", site=secure),
                    titles,
                )
            job = f"Titles of {manual} over TLS and HTTP/2, against plain HTTP"
            judge(job, ratio, "times as long", at_most=1.3)


PARTS = {
    **{name: partial(against, name) for name in TARGETS},
    "wget2": against_wget2,
    "spider": against_spider,
    "next": by_next,
    "tls": over_tls,
}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
