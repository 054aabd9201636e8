"""Answer every failure of an application as `application/problem+json`."""

import json

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from webquery.errors import Error
from webquery.service.problems import Problem, problem_of

MEDIA_TYPE = "application/problem+json"


def refusal(problem: Problem, **members: object) -> Response:
    body = json.dumps(problem.to_dict() | members) + "\n"
    return Response(body, problem.status, problem.headers, MEDIA_TYPE)


def answer_with_problems(app: FastAPI) -> None:
    """Let routes raise a Problem or any of our errors."""
    expected = (Problem, Error, HTTPException, RequestValidationError, ValidationError)
    for kind in (*expected, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _handle)


async def _handle(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException(status_code=404):
            problem = Problem(404, "There is no such route", "check the URL")
        case HTTPException():
            problem = Problem(error.status_code, error.detail, headers=error.headers or {})
        case RequestValidationError() | ValidationError():
            # The values are left out, as one may be a password.
            mistakes = (
                f"{'.'.join(map(str, mistake['loc'][:2]))[:80] or 'body'}: {mistake['msg']}"
                for mistake in error.errors()[:5]
            )
            problem = Problem(
                400,
                "; ".join(mistakes),
                "/openapi.json describes each parameter",
                code="bad-argument",
            )
        case ClientDisconnect():
            problem = Problem(400, "The request broke off")
        case _:
            problem = problem_of(error)
    return refusal(problem)
