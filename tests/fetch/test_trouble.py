import gzip
import socket
import struct
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.site import Reply

from webquery.fetch.http.content_coding import decode

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
CODINGS = [
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
]


@pytest.mark.parametrize(
    ("status", "kind", "detail", "tries"),
    [
        (404, "broken", "404 Not Found", 1),
        (403, "broken", "403 Forbidden", 1),
        (408, "failed", "408 Request Timeout after 3 tries", 3),
        (429, "failed", "429 Too Many Requests after 3 tries", 3),
        (503, "failed", "503 Service Unavailable after 3 tries", 3),
        (501, "failed", "501 Not Implemented", 1),
        (999, "failed", "status 999", 1),
        (206, "truncated", "206: the server sent only a part", 1),
    ],
)
def test_statuses(site, run, status, kind, detail, tries):
    fetcher = run()
    failure = fetcher.get(site.serve("/", "no", status=status))
    assert (failure.kind, failure.detail, failure.status) == (kind, detail, status)
    assert site.requested_paths.count("/") == tries
    assert fetcher.ledger.requests == len(site.requests)


def test_retry_after_is_waited_for(site, run):
    replies = iter([Reply("", 429, {"Retry-After": "1"}), Reply("ok")])
    assert run(max_wait=5).get(site.route("/", lambda seen: next(replies))).body == b"ok"
    assert site.requests[2].time - site.requests[1].time >= 1


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_costs_only_its_page(site, run, wait):
    fetcher = run()
    assert (
        "--max-wait"
        in fetcher.get(site.serve("/", status=503, headers={"Retry-After": wait})).detail
    )
    assert fetcher.get(site.serve("/next", "ok")).body == b"ok"


@pytest.mark.parametrize("ignore_robots", [False, True])
def test_nobody_there_is_broken(run, deaf_origin, ignore_robots):
    fetcher = run(ignore_robots=ignore_robots)
    # libcurl gives up on .onion by itself (RFC 7686), so no name server is asked.
    failures = [fetcher.get(f"{deaf_origin}/x"), fetcher.get("http://nowhere.onion/x")]
    assert [(f.kind, f.detail) for f in failures] == [
        ("broken", "connection refused"),
        ("broken", "no such host"),
    ]


def test_a_server_that_dies_during_the_run_leaves_gaps(raw, run):
    fetcher = run()
    url = raw.say("/", OK + b"Connection: close\r\n\r\nhome")
    assert fetcher.get(url).body == b"home"
    raw.close()
    failure = fetcher.get(f"{url}next")
    assert (failure.kind, failure.detail) == ("failed", "connection refused after 3 tries")


@pytest.mark.parametrize(
    ("said", "stall", "kind", "words"),
    [
        (b"", True, "failed", "timed out: no response within 0.3 s"),
        (OK + b"Content-Length: 99\r\n\r\nab", True, "failed", "did not end"),
        (b"", False, "failed", "without a response"),
        (b"SSH-2.0\r\n", False, "failed", "no valid response"),
        (OK + b"Content-Length: 99\r\n\r\nab", False, "truncated", "at byte 2"),
        (
            OK + b"Content-Length: 2\r\n\r\nabcdef",
            False,
            "truncated",
            "more than its Content-Length",
        ),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n", False, "truncated", "at byte 2"),
        (
            OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(b"ab")[:-9],
            False,
            "truncated",
            "breaks off",
        ),
        (OK + b"Content-Encoding: br\r\n\r\nnot at all brotli", False, "failed", "damaged"),
        (OK + b"Content-Length: 999999999999\r\n\r\nab", True, "limit", "--max-bytes"),
        (OK + b"\r\n" + b"a" * 1001, True, "limit", "--max-bytes (1,000)"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_bad_answer_costs_only_its_page(raw, run, said, stall, kind, words):
    bad = raw.say("/bad", said, then_stall=stall)
    good = raw.say("/good", b"HTTP/1.1 103 Early\r\nLink: x\r\n\r\n" + OK + b"\r\n" + b"a" * 1000)
    fetcher = run(
        timeout=0.3 if stall and kind == "failed" else 20,
        retries=0,
        max_bytes=1000,
        ignore_robots=True,
    )
    failure = fetcher.get(bad)
    assert failure.kind == kind
    assert words in failure.detail
    assert run(max_bytes=1000).get(good).headers == {"content-type": "text/html"}


def test_a_reset_is_tried_again(raw, run):
    def reset_once(connection):
        raw.say("/", OK + b"\r\nwhole")
        connection.sendall(OK + b"Content-Length: 99\r\n\r\npart")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    assert run().get(raw.route("/", reset_once)).body == b"whole"


@pytest.mark.parametrize("said", [b"", b"HTTP/1.1 503 Busy\r\n\r\n"])
def test_a_post_is_never_sent_twice(raw, run, said):
    failure = run().get(raw.say("/buy", said), method="POST", body=b"n=1")
    assert "may have taken effect" in failure.detail
    assert raw.request_lines == ["GET /robots.txt", "POST /buy"]


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
def test_compression_and_bombs(site, run, coding, compress):
    def serve(target, size):
        return site.serve(target, body=compress(b"a" * size), headers={"Content-Encoding": coding})

    fetcher = run(max_bytes=100_000)
    assert fetcher.get(serve("/fits", 100_000)).body == b"a" * 100_000
    assert fetcher.get(serve("/bomb", 10_000_000)).kind == "limit"
    assert len(decode(compress(b"a" * 10_000_000), coding, 100_000).content) < 300_000


@given(st.binary(min_size=1), st.sampled_from(CODINGS), st.integers(1, 8))
def test_a_cut_stream_is_never_taken_for_whole(data, coding, cut):
    name, compress = coding
    assert decode(compress(data), name, 10_000) == (data, True)
    if rest := compress(data)[:-cut]:
        assert not decode(rest, name, 10_000).finished


def test_gzip_members_in_a_row():
    assert decode(gzip.compress(b"a") + gzip.compress(b"b") + b"\n", "gzip", 9) == (b"ab", True)


@pytest.mark.parametrize(
    ("head", "opening"),
    [
        (b"Content-Type: video/mp4\r\n", b"words"),
        (b"Content-Type: application/octet-stream\r\n", b"\x7fELF\0\0"),
        (b"", b"PK\3\4"),
        (b"Content-Type: application/gzip\r\n", gzip.compress(b"tar\0\0")),
    ],
)
def test_a_big_binary_is_not_downloaded(raw, run, head, opening):
    said = b"HTTP/1.1 200 OK\r\nContent-Length: 5000000000\r\n" + head + b"\r\n" + opening
    response = run().get(raw.say("/big", said, then_stall=True), whole=False)
    assert (response.body, response.headers["content-length"]) == (None, "5000000000")


@pytest.mark.parametrize("type", [None, "application/octet-stream", "image/svg+xml"])
def test_big_text_is_read_whatever_its_label(site, run, type):
    body = b"<a href=x>x</a>" * 20_000
    assert run().get(site.serve("/big", body=body, type=type), whole=False).body == body
