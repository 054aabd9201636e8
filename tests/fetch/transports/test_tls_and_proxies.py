import socket
from types import SimpleNamespace

import pytest
import trustme
from support.nginx import serving


@pytest.fixture(scope="module")
def secure(require, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    pem = folder / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    directives = f"""
        listen 127.0.0.1:{port} ssl http2; ssl_certificate {pem}; ssl_certificate_key {pem};
        return 200 "$server_protocol $connection $request_method";
    """
    with serving(folder, require, directives=directives):
        yield SimpleNamespace(url=f"https://127.0.0.1:{port}/", ca_file=str(folder / "ca.pem"))


def test_http2_carries_many_requests_on_one_connection(secure, run):
    fetcher = run(ca_file=secure.ca_file, ignore_robots=True)
    (said,) = {response.body for response in fetcher.get_all(f"{secure.url}{n}" for n in range(50))}
    assert said.startswith(b"HTTP/2.0")
    for method in ("POST", "HEAD", "GET"):
        body = fetcher.get(secure.url, method=method).body
        assert body.endswith(method.encode()) if method != "HEAD" else body == b""


def test_certificates_are_verified(secure, run, monkeypatch):
    failure = run().get(secure.url)
    assert (failure.kind, "certificate" in failure.detail) == ("failed", True)
    assert "--ca-file" in failure.remedy
    misnamed = secure.url.replace("127.0.0.1", "localhost")
    assert "certificate" in run(ca_file=secure.ca_file).get(misnamed).detail
    monkeypatch.setenv("SSL_CERT_FILE", secure.ca_file)
    assert run().get(secure.url).status == 200


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_proxy_carries_the_requests(site, run, deaf_origin, monkeypatch, by_variable):
    site.serve(f"{deaf_origin}/x", "proxied")
    monkeypatch.setenv("no_proxy", "a.example")
    monkeypatch.delenv("NO_PROXY", raising=False)
    if by_variable:
        monkeypatch.setenv("http_proxy", site.url())
    assert run(proxy=None if by_variable else site.url()).get(f"{deaf_origin}/x").body == b"proxied"


def test_a_failing_proxy_makes_no_link_broken(site, secure, run, deaf_origin):
    for proxy, url in [(deaf_origin, site.url()), (site.url(), secure.url), ("a b", site.url())]:
        failure = run(proxy=proxy).get(url)
        assert (failure.kind, "the proxy failed" in failure.detail) == ("failed", True)


def test_a_failure_to_connect_is_not_blamed_on_robots_txt(site, secure, run, deaf_origin):
    for url, proxy, code, remedy in [
        (site.url().replace("http:", "https:"), None, "wrong-scheme", "with http://"),
        (secure.url.replace("https:", "http:"), None, "wrong-scheme", "with https://"),
        (deaf_origin.replace("http:", "https:"), None, "connection-refused", "with http://"),
        (secure.url, None, "untrusted-certificate", "--ca-file"),
        (site.url(), deaf_origin, "proxy-failed", "--proxy"),
    ]:
        failure = run(proxy=proxy, retries=0).get(url)
        assert (failure.code, remedy in failure.remedy) == (code, True)
        assert "robots" not in failure.detail + failure.remedy


def test_a_server_that_hangs_up_on_plain_http_may_want_https(raw, run):
    raw.say("/robots.txt", b"")
    failure = run(retries=0).get(raw.origin)
    assert failure.detail.startswith("the server closed the connection")
    assert "with https://" in failure.remedy
