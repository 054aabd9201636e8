"""The address and title of every page of two manuals, against Scrapy and Crawlee, and over TLS."""

import json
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
TARGETS = {"scrapy": {"postgresql": 6, "python": 5}, "crawlee": {"postgresql": 3, "python": 3}}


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


if __name__ == "__main__":
    for chosen in sys.argv[1:] or [*TARGETS, "tls"]:
        if chosen == "tls":
            over_tls()
        else:
            against(chosen)
