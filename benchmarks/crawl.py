"""The address and title of every page of two manuals, against Scrapy and Crawlee, and over TLS."""

import json
import socket
import sys
import tempfile
from functools import partial
from pathlib import Path

import trustme
from measure import ROOT, compare, peer, sql
from support.nginx import DEBIAN_SITES, serving

TITLES = "SELECT d.url, d.title FROM Document d SUCH THAT $site ->* d"


def titles(output):
    rows = map(json.loads, output.splitlines())
    return {(row["url"].split("/", 3)[3], " ".join((row["title"] or "").split())) for row in rows}


def against_peers(names):
    for site in ("postgresql", "python"):
        with serving(DEBIAN_SITES[site]) as origin:
            start = f"{origin}/index.html"
            for name in names:
                script = ROOT / "benchmarks" / "peers" / f"{name}_titles.py"
                ours, theirs = (
                    partial(sql, TITLES, site=start),
                    partial(peer, "python", script, start),
                )
                compare(f"{site}: webquery against {name}", ours, theirs, titles)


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
        for site in ("postgresql", "python"):
            with serving(DEBIAN_SITES[site], directives=tls) as origin:
                secure = f"https://127.0.0.1:{port}/index.html"
                compare(
                    f"{site}: plain HTTP against TLS and HTTP/2",
                    partial(sql, TITLES, site=f"{origin}/index.html"),
                    partial(sql, TITLES, f"--ca-file={trusted}", site=secure),
                    titles,
                )


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["scrapy", "crawlee", "tls"]
    against_peers([name for name in chosen if name != "tls"])
    if "tls" in chosen:
        over_tls()
