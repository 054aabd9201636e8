"""The manual's nginx configuration, in front of a real server."""

import json
import re
import socket
import ssl
from pathlib import Path

import trustme
from support import nginx
from support.api import client_of, serving

PAGE = Path(__file__).resolve().parents[2] / "docs/guides/deployment.md"
NAME = "query.example.org"


def configuration(port, upstream, folder):
    text = re.search(r"```nginx\n(.*?)```", PAGE.read_text("utf-8"), re.S)[1]
    for written, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8000": upstream,
        "/etc/webquery": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert written in text
        text = text.replace(written, here)
    # The helper takes directives for a server block of its own, so step out of that.
    return "}\n" + text.rstrip().removesuffix("}")


def test_the_api_works_behind_nginx(require, tmp_path, site, gate):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "chain.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    headers = {"Host": NAME, "Origin": f"https://{NAME}", "Authorization": "Bearer sesame"}
    start = site.serve("/", "<title>A</title><a href=gate></a>")
    with (
        serving(token="sesame", hosts=frozenset([NAME]), processes=1) as upstream,
        nginx.serving(tmp_path, require, directives=configuration(port, upstream, tmp_path)),
        client_of(f"https://127.0.0.1:{port}", verify=trust, headers=headers) as client,
    ):
        assert client.get("/openapi.json", headers={"Authorization": ""}).status_code == 401
        long = client.get("/select", params={"data": f"<a>{'hunter2' * 5000}</a>"})
        assert (long.status_code, long.headers["content-encoding"]) == (200, "br")
        query = f"SELECT d.title FROM Document d SUCH THAT '{start}' ->* d"
        with client.stream("POST", "/sql", json={"query": query}) as answer:
            lines = map(json.loads, answer.iter_lines())
            assert [next(lines), next(lines)] == [{"columns": ["title"]}, {"row": ["A"]}]
        # The gate is still shut, so the only process is free because the crawl has ended.
        assert client.get("/select?data=<a/>", timeout=20).status_code == 200
    log = (tmp_path / "webquery.log").read_text()
    assert "GET /select 200" in log
    assert "hunter2" not in log
