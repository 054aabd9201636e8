"""A loopback web site that records every request."""

import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    method: str
    target: str
    headers: Message
    body: bytes
    time: float


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/html; charset=utf-8"})


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in many tests."""


class Site:
    """Answers a target by its route, then by its path without the query, and else with 404."""

    def __init__(self, host="127.0.0.1"):
        self.routes = {}
        self.requests = []
        self._server = _Server((host, 0), self._handler())
        self.server = f"{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, target="/"):
        return f"http://{self.server}{target}"

    def serve(self, target, html=None, *, body=b"", type=None, status=200, headers=None):
        """Give a target a fixed answer, and return its address."""
        if html is not None:
            body, type = html, type or "text/html; charset=utf-8"
        reply = Reply(body, status, {**({"Content-Type": type} if type else {}), **(headers or {})})
        return self.route(target, lambda seen: reply)

    def route(self, target, answer):
        """Answer a target with `answer(seen)`, a Reply, and return its address."""
        self.routes[target] = answer
        return self.url(target)

    @property
    def requested_paths(self):
        return [seen.target for seen in self.requests]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _handler(site):
        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def answer(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                seen = Seen(self.command, self.path, self.headers, sent, time.monotonic())
                site.requests.append(seen)
                route = site.routes.get(self.path) or site.routes.get(self.path.partition("?")[0])
                reply = route(seen) if route else Reply("not found", 404)
                body = reply.body.encode() if isinstance(reply.body, str) else reply.body
                self.send_response(reply.status)
                for name, values in {"Content-Length": len(body), **reply.headers}.items():
                    for value in values if isinstance(values, list) else [values]:
                        self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(body)

            do_GET = do_HEAD = do_POST = answer

            def log_message(self, *arguments):
                """The requests are in `site.requests`."""

        return Handler
