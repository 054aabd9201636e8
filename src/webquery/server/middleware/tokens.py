"""--token. Programs send it as a bearer token, and browsers as the password or the user.

A cookie would also go to every other port of the host; a browser keeps a password for one origin.
"""

import hmac
from base64 import b64decode

from starlette.datastructures import Headers
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from webquery.server.middleware.refusals import refusal
from webquery.service.problems import Problem

_OPEN_TO_ALL = ("/healthz",)
# A browser's own dialog shows no words of ours. This page comes up when it is closed.
_SIGN_IN_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>webquery: sign in</title>
<h1>This server needs its token</h1>
<p>The token is what <code>webquery serve</code> was given as <code>--token</code> or
<code>WEBQUERY_TOKEN</code>. When the browser asks for a user name and a password, paste the token
into either box.</p>
<p><a href="">Sign in</a></p>
"""


class TokenCheck:
    """Middleware that refuses a request without the token, except to /healthz."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app
        if scope["type"] == "http" and scope["path"] not in _OPEN_TO_ALL:
            headers = Headers(scope=scope)
            offered = _offered(headers.get("authorization", ""))
            if not any(hmac.compare_digest(each.strip(), self._token) for each in offered):
                handler = _challenge(is_for_a_reader="text/html" in headers.get("accept", ""))
        await handler(scope, receive, send)


def _offered(authorization: str) -> tuple[bytes, ...]:
    scheme, _, value = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() == b"bearer":
        return (value,)
    try:
        return b64decode(value).partition(b":")[::2] if scheme.lower() == b"basic" else ()
    except ValueError:
        return ()


def _challenge(*, is_for_a_reader: bool) -> ASGIApp:
    remedy = "send 'Authorization: Bearer TOKEN'; in a browser, give the token as the password"
    problem = Problem(401, "The server's --token is missing or wrong", remedy, code="bad-token")
    response = HTMLResponse(_SIGN_IN_PAGE, 401) if is_for_a_reader else refusal(problem)
    for scheme in ("Bearer", "Basic"):
        response.headers.append("WWW-Authenticate", f'{scheme} realm="webquery"')
    return response
