"""Puts the routes, the checks and the pool together."""

import socket
import sys
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from webquery.errors import Error
from webquery.server.console import routes as console
from webquery.server.listening import Server
from webquery.server.manual import routes as manual
from webquery.server.middleware.access_log import AccessLog
from webquery.server.middleware.delivery import Delivery
from webquery.server.middleware.origins import HostCheck, OriginCheck
from webquery.server.middleware.refusals import answer_with_problems
from webquery.server.middleware.sizes import SizeCheck
from webquery.server.middleware.tokens import TokenCheck
from webquery.server.routes import forms, select, sql
from webquery.server.routes.report_schema import describe_report
from webquery.server.routes.responses import OWN_HEADERS
from webquery.service.policy import Access, Limits, for_callers
from webquery.service.pool import WorkerPool
from webquery.settings.fields import Settings


def make_server(
    listener: socket.socket, settings: Settings, limits: Limits, access: Access
) -> Server:
    """Make the server. Callers reach only public addresses, unless `settings` allow more."""
    if sys.platform == "win32":
        raise Error(
            "the server needs the process limits of Linux or macOS",
            remedy="run it under WSL",
            code="unsupported-system",
        )
    pool = WorkerPool(for_callers(settings, limits), limits)
    app = _guarded(_routes(pool, access), limits, access)
    return Server(app, listener, grace=limits.grace, on_stop=pool.drain)


def _routes(pool: WorkerPool, access: Access) -> FastAPI:
    app = FastAPI(
        title="webquery",
        version=version("webquery"),
        summary="Query the web like a database, and learn what each result is missing.",
        # FastAPI's documentation pages load scripts from another host.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lambda app: pool.running(),
    )
    app.state.pool = pool
    answer_with_problems(app)
    for router in (select.router, sql.router, forms.router, console.router, manual.router):
        app.include_router(router)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", summary="Tell that the server is up", openapi_extra={"security": []})
    async def healthz() -> dict[str, str]:
        return {"status": "ok"}

    describe_report(app.openapi())
    if access.token:
        _describe_token(app.openapi())
    return app


def _describe_token(description: dict[str, Any]) -> None:
    scheme = {"token": {"type": "http", "scheme": "bearer"}}
    description.setdefault("components", {})["securitySchemes"] = scheme
    description["security"] = [{"token": []}]


def _guarded(app: ASGIApp, limits: Limits, access: Access) -> ASGIApp:
    """Wrap the application in its middleware. A request meets the last one first."""
    app = SizeCheck(app, limits.max_request)
    if access.token:
        app = TokenCheck(app, access.token)
    if access.origins:
        app = CORSMiddleware(
            app,
            allow_origins=sorted(access.origins),
            allow_methods=("GET", "POST"),
            allow_headers=("Authorization", "If-None-Match"),
            expose_headers=("ETag", "Retry-After", *OWN_HEADERS),
            allow_private_network=True,
        )
    app = OriginCheck(app, access.origins)
    app = HostCheck(app, access.hosts)
    return AccessLog(Delivery(app), access.token)
