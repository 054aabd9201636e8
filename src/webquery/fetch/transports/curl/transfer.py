"""One libcurl handle, used for one exchange after another."""

import errno
import os
import re
from typing import TYPE_CHECKING, Any

import pycurl

from webquery.fetch.exchange import (
    HttpRequest,
    HttpResponse,
    TransportError,
    parse_head,
    wrong_scheme,
)
from webquery.fetch.http.content_coding import SMALL, holds_text, too_large
from webquery.fetch.http.header_values import parse_count
from webquery.settings.fields import Settings
from webquery.urls import host_and_port, server

if TYPE_CHECKING:
    import socket

_COOKIES_LEFT_OUT = (b"Restricted outgoing cookies", b"Included max number of cookies")
# What OpenSSL and its forks, GnuTLS and Schannel say when the first bytes are no TLS record.
_NOT_TLS = re.compile(
    r"wrong.version.number|packet.length.too.long|record layer failure|unexpected TLS packet"
    r"|SEC_E_INVALID_TOKEN",
    re.IGNORECASE,
)
_STOP = 0
_A_DAY = 86_400
# Codes of libcurl's that pycurl does not name.
_E_HTTP2_STREAM = 92
_E_PROXY = 97
_TRANSIENT = {
    pycurl.E_GOT_NOTHING: "the server closed the connection without a response",
    pycurl.E_RECV_ERROR: "the connection was reset",
    pycurl.E_SEND_ERROR: "the connection was reset",
    pycurl.E_PARTIAL_FILE: "the connection closed",
    pycurl.E_HTTP2: "the HTTP/2 connection broke",
    _E_HTTP2_STREAM: "the HTTP/2 stream was reset",
    pycurl.E_OPERATION_TIMEDOUT: "the connection timed out",
}


class Transfer:
    """A libcurl easy handle and the exchange that it is running.

    Setting an option costs time, so only those that differ from the last exchange's are set.
    """

    request: HttpRequest
    deadline: float

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._options: tuple[object, ...] | None = None
        self._share: pycurl.CurlShare | None = None
        self._lines: list[bytes] = []
        self._chunks: list[bytes] = []
        self.handle = handle = pycurl.Curl()
        handle.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        handle.setopt(pycurl.NOSIGNAL, True)
        handle.setopt(pycurl.CONNECTTIMEOUT, _A_DAY)  # The network keeps the time itself.
        handle.setopt(pycurl.HEADERFUNCTION, self._lines.append)
        handle.setopt(pycurl.WRITEFUNCTION, self._write)
        handle.setopt(pycurl.DEBUGFUNCTION, self._watch_log)
        handle.setopt(pycurl.VERBOSE, True)
        if settings.proxy is not None:
            handle.setopt(pycurl.PROXY, settings.proxy)
            handle.setopt(pycurl.NOPROXY, "")
        if settings.confinement and not settings.confinement.allow_all_private:
            handle.setopt(pycurl.PROXY, "")  # Behind a proxy we would judge only its address.
            handle.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)

    def begin(self, request: HttpRequest) -> None:
        self.request = request
        self._head: HttpResponse | None = None
        self._size = 0
        self._next_check = 0
        self._early_result: HttpResponse | TransportError | None = None
        self._refused = self._overran = self._lacks_cookies = False
        self.handle.setopt(pycurl.URL, request.url)
        if self._share is not request.session.share:
            self.leave_session()
            self._share = request.session.share
            self.handle.setopt(pycurl.SHARE, self._share)
            self.handle.setopt(pycurl.COOKIEFILE, "")
        secure = request.url.startswith("https:")
        sent = (request.method, request.body, request.headers, request.credentials)
        options = (secure, request.is_repeatable, sent)
        if options != self._options:
            self._set_options(secure)
            self._options = options

    def leave_session(self) -> None:
        if self._share is not None:
            self.handle.unsetopt(pycurl.SHARE)
            self._share = None

    def _set_options(self, secure: bool) -> None:
        request, handle = self.request, self.handle
        handle.setopt(pycurl.PIPEWAIT, secure)
        if secure:
            handle.setopt(pycurl.CAINFO, os.fsencode(_trusted_certificates(self._settings)))
        safe = request.method in ("GET", "HEAD")
        handle.setopt(pycurl.NOBODY, request.method == "HEAD")
        handle.setopt(pycurl.CUSTOMREQUEST, request.method)
        if request.method == "GET":
            handle.setopt(pycurl.HTTPGET, True)
        elif not safe:
            handle.setopt(pycurl.POSTFIELDS, request.body or b"")
        # libcurl silently sends a request again when a reused connection closes on it.
        handle.setopt(pycurl.FRESH_CONNECT, not request.is_repeatable)
        fields = {
            name.lower(): (name, value) for name, value in request.headers + request.credentials
        }
        # As an option, it joins the session's cookies in one header.
        cookie = fields.pop("cookie", ("", ""))[1]
        handle.setopt(pycurl.COOKIE, cookie.encode() if cookie and cookie.isprintable() else None)
        lines = [f"{name}: {value}" if value else f"{name};" for name, value in fields.values()]
        encoded = filter(None, map(_header_line, lines))
        handle.setopt(pycurl.HTTPHEADER, [*encoded, b"Expect:"])

    def _open_socket(self, purpose: int, target: Any) -> "socket.socket | int":
        # A kept connection skips this, but serves only the host and port that it was judged for.
        import socket

        from webquery.fetch.policy.guard import permits

        confinement = self._settings.confinement
        assert confinement is not None
        if not permits(confinement, *host_and_port(self.request.url), target.addr[0]):
            self._refused = True
            return pycurl.SOCKET_BAD
        try:
            return socket.socket(target.family, target.socktype, target.protocol)
        except OSError:
            return pycurl.SOCKET_BAD

    def _write(self, chunk: bytes) -> int | None:
        self._chunks.append(chunk)
        self._size += len(chunk)
        if self._size > self._next_check:
            self._early_result = self._check_body()
            if self._early_result is not None:
                return _STOP
        return None

    def _watch_log(self, kind: int, text: bytes) -> None:
        # Only its log tells that libcurl cut a body off at a Content-Length that was too small,
        # or that it left cookies out.
        if kind == pycurl.INFOTYPE_TEXT:
            self._overran |= text.startswith(b"Excess found")
            self._lacks_cookies |= text.startswith(_COOKIES_LEFT_OUT)

    def _check_body(self) -> HttpResponse | TransportError | None:
        """Decide whether to read on: at the first bytes, past SMALL, and past the limit."""
        request = self.request
        head = self._head = self._head or parse_head(b"".join(self._lines))
        size = max(self._size, parse_count(head.headers.get("content-length")) or 0)
        small = min(SMALL, request.max_bytes)
        if size > small and not self._is_wanted(head):
            return head
        if size > request.max_bytes and (self._size > request.max_bytes or size > SMALL):
            return TransportError(
                "limit",
                *too_large(request.max_bytes),
                sent=True,
                code="max-bytes",
                setting="max_bytes",
            )
        self._next_check = small if self._size <= small else request.max_bytes
        return None

    def _is_wanted(self, head: HttpResponse) -> bool:
        if self.request.wanted != "any" and not 200 <= head.status < 300:
            return False
        return self.request.wanted != "text" or holds_text(
            self.request.url,
            head.headers.get("content-type", ""),
            b"".join(self._chunks),
            head.headers.get("content-encoding", ""),
        )

    def end(self, code: int = pycurl.E_OK, message: str = "") -> HttpResponse | TransportError:
        """Give what came of the exchange, which ended with this libcurl error code."""
        result = self._early_result
        if result is None and code == pycurl.E_OK:
            result = self._head or parse_head(b"".join(self._lines))
            result.body = b"".join(self._chunks)
            if self._overran and result.status == 200 and self.request.method != "HEAD":
                detail = f"the server sent more than its Content-Length of {self._size:,} bytes"
                result = TransportError("truncated", detail, sent=True, code="cut-body")
        elif result is None:
            result = self._error(code, message)
        if isinstance(result, HttpResponse):
            result.lacks_cookies = self._lacks_cookies
        self.clear_buffers()
        return result

    def time_out(self, seconds: float) -> TransportError:
        what = "the response did not end" if self._lines else "no response"
        sent = self._may_have_sent()
        self.clear_buffers()
        detail = f"timed out: {what} within {seconds:g} s"
        return TransportError(
            "failed",
            detail,
            "raise --timeout",
            transient=True,
            sent=sent,
            code="timeout",
            setting="timeout",
        )

    def clear_buffers(self) -> None:
        self._lines.clear()
        self._chunks.clear()

    def _may_have_sent(self) -> bool:
        return bool(self._lines or self.handle.getinfo(pycurl.REQUEST_SIZE))

    def _error(self, code: int, message: str) -> TransportError:
        sent = self._may_have_sent()
        if code in _TRANSIENT and self._size:
            detail = f"the response broke off at byte {self._size:,}: {_TRANSIENT[code]}"
            return TransportError("truncated", detail, transient=True, sent=True, code="cut-body")
        if code in _TRANSIENT and not self._proxy_declined():
            remedy = f"try later; {self._other_scheme()}" if self._met_silence() else None
            return TransportError(
                "failed", _TRANSIENT[code], remedy, True, sent, code="connection-failed"
            )
        if code == pycurl.E_COULDNT_CONNECT and self._refused:
            host = server(self.request.url)
            return TransportError(
                "refused",
                f"{host} is not a public address, and --allow-private does not name it",
                f"start the server with --allow-private {host}",
                code="private-address",
            )
        if code in (pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CACERT_BADFILE):
            remedy = "give --ca-file a PEM file with the certificate of the site's authority"
            return TransportError(
                "failed",
                f"the certificate is not trusted ({message})",
                remedy,
                code="untrusted-certificate",
                setting="ca_file",
            )
        if self._proxy_declined() or code in (pycurl.E_COULDNT_RESOLVE_PROXY, _E_PROXY):
            return self._proxy_error(message)
        if code in (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_COULDNT_CONNECT):
            return self._connection_error(code, message)
        is_tls = code == pycurl.E_SSL_CONNECT_ERROR
        if is_tls and _NOT_TLS.search(message):
            return wrong_scheme(self.request.url)
        return TransportError(
            "failed",
            f"{'the TLS handshake failed' if is_tls else 'no valid response'} ({message})",
            f"check the port; {self._other_scheme()}" if self._met_silence() else None,
            transient=is_tls,
            sent=sent,
            code="connection-failed",
        )

    def _met_silence(self) -> bool:
        """Tell whether the connection is a new one, on which no line of HTTP has arrived."""
        return not self._lines and bool(self.handle.getinfo(pycurl.NUM_CONNECTS))

    def _other_scheme(self) -> str:
        if self.request.url.startswith("https:"):
            return "if the site has no HTTPS, begin the URL with http://"
        return "if the site has only HTTPS, begin the URL with https://"

    def _proxy_declined(self) -> bool:
        return bool(self.handle.getinfo(pycurl.HTTP_CONNECTCODE) >= 300)

    def _proxy_error(self, message: str) -> TransportError:
        remedy = "check --proxy, or the http_proxy, https_proxy and all_proxy variables"
        return TransportError(
            "failed",
            f"the proxy failed ({message})",
            remedy,
            transient=True,
            code="proxy-failed",
            setting="proxy",
        )

    def _connection_error(self, code: int, message: str) -> TransportError:
        if self.handle.getinfo(pycurl.USED_PROXY) or " proxy " in message:
            return self._proxy_error(message)
        if code == pycurl.E_COULDNT_RESOLVE_HOST:
            return TransportError(
                "unreachable",
                "no such host",
                "check the URL, and the network",
                code="no-such-host",
            )
        number = self.handle.getinfo(pycurl.OS_ERRNO)
        if number == errno.ECONNREFUSED:
            return TransportError(
                "unreachable",
                "connection refused",
                f"check that the server is running; {self._other_scheme()}",
                code="connection-refused",
            )
        cause = os.strerror(number) if number else message
        return TransportError(
            "failed",
            f"could not connect ({cause})",
            "check the URL, and the network",
            transient=True,
            code="connection-failed",
        )


def _trusted_certificates(settings: Settings) -> str:
    import certifi

    chosen = settings.ca_file or os.environ.get("SSL_CERT_FILE") or certifi.where()
    return os.path.expanduser(chosen)  # noqa: PTH111


def _header_line(line: str) -> bytes | None:
    """Give a header's bytes, or None if it holds a control character."""
    if line.startswith("If-None-Match:"):
        # The server's own bytes, which were read as Latin-1.
        return None if re.search(r"[\0-\x1f]", line) else line.encode("latin-1", "replace")
    return line.encode(errors="replace") if line.isprintable() else None
