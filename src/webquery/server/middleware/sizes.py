"""Enforce --max-request."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from webquery.server.middleware.refusals import refusal
from webquery.service.problems import Problem


class SizeCheck:
    """Middleware that refuses a query string or a body of more than `limit` bytes."""

    def __init__(self, app: ASGIApp, limit: int) -> None:
        self._app = app
        self._limit = limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._limit:
                raise self._too_long(413, "body")
            return message

        handler = self._app
        if scope["type"] == "http":
            if len(scope["query_string"]) > self._limit:
                handler = refusal(self._too_long(414, "URL"))
            elif int(Headers(scope=scope).get("content-length", "0")) > self._limit:
                handler = refusal(self._too_long(413, "body"))
        await handler(scope, counting, send)

    def _too_long(self, status: int, part: str) -> Problem:
        return Problem(
            status,
            f"The request's {part} is longer than {self._limit:,} bytes",
            "name the data by its URL, or raise --max-request",
            code="max-request",
        )
