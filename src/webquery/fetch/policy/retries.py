"""Classify an exchange's result: a response, a broken link, a gap, or a reason to retry."""

import re
import time
from http import HTTPStatus
from typing import NamedTuple

from webquery.fetch.exchange import HttpResponse, TransportError, wrong_scheme
from webquery.fetch.http.content_coding import decode, too_large
from webquery.fetch.http.header_values import parse_count, parse_date
from webquery.fetch.messages import Failure, FailureKind, Outcome, Request, Response
from webquery.fetch.policy.job import FetchJob
from webquery.fetch.policy.quota import stated_quota
from webquery.settings.fields import Settings

_TRANSIENT_STATUSES = frozenset((408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524))
_FAILURE_KINDS: dict[str, FailureKind] = {
    "unreachable": "broken",
    "truncated": "truncated",
    "limit": "limit",
}
_OF_CONNECTING = (
    "connection-failed",
    "proxy-failed",
    "timeout",
    "untrusted-certificate",
    "wrong-scheme",
)
# How nginx, Apache, Go and Tomcat answer plain HTTP on a port for HTTPS.
_WANTS_TLS = re.compile(rb"plain HTTP|HTTP request to an HTTPS server|requires TLS")
_MAY_CHALLENGE = (401, 403, 405)
_LONGEST_CHALLENGE = 200_000
_FIRST_BACK_OFF = 0.25
_LONGEST_REASON = 600
_LOGIN_REMEDY = "if the page needs a login, give --header or --cookies"


class Retry(NamedTuple):
    """The decision to send a request again after a pause."""

    seconds: float


class Rest(NamedTuple):
    """A server's wish to be left alone for a while."""

    seconds: float
    is_about_us: bool
    """It said that we ask too often. Otherwise only one page may be out of service."""


def judge(
    job: FetchJob, result: HttpResponse | TransportError, max_bytes: int, settings: Settings
) -> Outcome | Retry:
    if isinstance(result, TransportError):
        return _judge_error(job, result, settings)
    if 200 <= result.status < 300:
        return _response(job, result, max_bytes)
    decision = _judge_status(job, result, settings)
    if isinstance(decision, Failure) and result.status in _MAY_CHALLENGE:
        answer = _response(job, result, min(max_bytes, _LONGEST_CHALLENGE))
        decision.answer = answer if isinstance(answer, Response) else None
    if job.request.follow or isinstance(decision, Retry):
        return decision
    return _response(job, result, max_bytes)


def _response(job: FetchJob, response: HttpResponse, max_bytes: int) -> Outcome:
    body, finished = response.body, True
    if body and "content-encoding" in response.headers:
        try:
            body, finished = decode(body, response.headers["content-encoding"], max_bytes)
        except ValueError as error:
            return Failure(
                job.request, "failed", str(error), response.status, code="bad-content-coding"
            )
    if body and len(body) > max_bytes:
        detail, remedy = too_large(max_bytes)
        return Failure(
            job.request,
            "limit",
            detail,
            response.status,
            remedy,
            code="max-bytes",
            setting="max_bytes",
        )
    if not finished:
        return Failure(
            job.request,
            "truncated",
            "its compressed body breaks off",
            response.status,
            code="cut-body",
        )
    if response.status == 206 and job.request.follow:
        return Failure(
            job.request, "truncated", "206: the server sent only a part", 206, code="cut-body"
        )
    return Response(job.request, job.url, response.status, response.headers, body)


def _judge_error(job: FetchJob, error: TransportError, settings: Settings) -> Failure | Retry:
    detail = error.detail
    if error.sent and not job.repeatable:
        detail += _not_repeated(job)
    elif error.transient and _may_retry(job, settings):
        return Retry(_back_off(job, settings))
    else:
        detail += _tries(job)
    return Failure(
        job.request,
        _FAILURE_KINDS.get(error.kind, "failed"),
        detail,
        remedy=error.remedy,
        refused=error.kind == "refused",
        code=error.code,
        setting=error.setting,
        connected=error.sent or error.code not in _OF_CONNECTING,
    )


def _judge_status(job: FetchJob, response: HttpResponse, settings: Settings) -> Failure | Retry:
    status, request = response.status, job.request
    detail, code = status_text(status), f"http-{status}"
    if status == 407:
        return Failure(
            request,
            "failed",
            detail,
            status,
            "put the proxy's login into --proxy",
            code=code,
            setting="proxy",
        )
    if status == 400 and job.url.startswith("http:") and _WANTS_TLS.search(response.body or b""):
        error = wrong_scheme(job.url)
        return Failure(request, "failed", error.detail, status, error.remedy, code=error.code)
    quota = stated_quota(response.headers) if status in (403, 429) else None
    until_renewed = quota.seconds if quota and not quota.remaining else None
    # GitHub refuses with 403 once its allowance is spent.
    is_transient = status in _TRANSIENT_STATUSES or until_renewed is not None
    if request.explicit or status == 400:
        detail += _stated_reason(response)
    if 400 <= status < 500 and not is_transient:
        remedy, setting = (_LOGIN_REMEDY, "header") if status in (401, 403) else (None, None)
        if request.explicit:
            remedy, setting = "check the arguments of the request", None
        # A request that the query wrote out is no link, and so its refusal is no dead link.
        is_dead = not request.explicit or (job.method == "GET" and status in (404, 410))
        kind: FailureKind = "broken" if is_dead or status in (401, 403) else "failed"
        return Failure(request, kind, detail, status, remedy, code=code, setting=setting)
    if not job.repeatable:
        return Failure(request, "failed", detail + _not_repeated(job), status, code=code)
    if is_transient and _may_retry(job, settings):
        retry_after = _retry_after(response.headers)
        if retry_after is None and until_renewed is not None:
            if until_renewed > settings.max_wait:
                return out_of_quota(request, until_renewed, status)
            retry_after = until_renewed
        if retry_after is None:
            return Retry(_back_off(job, settings))
        if retry_after <= settings.max_wait:
            return Retry(max(retry_after, _back_off(job, settings)))
        detail += f"; Retry-After asks for {retry_after:,.0f} s, more than --max-wait"
        return Failure(
            request,
            "failed",
            detail,
            status,
            "try later, or raise --max-wait",
            code="max-wait",
            setting="max_wait",
        )
    remedy = setting = None
    if status == 429:
        remedy, setting = "ask more slowly, with --delay or --per-host", "delay"
    elif job.tries > 1:
        remedy, setting = "try later, or raise --retries", "retries"
    detail += _tries(job)
    return Failure(request, "failed", detail, status, remedy, code=code, setting=setting)


def asked_rest(job: FetchJob, response: HttpResponse, settings: Settings) -> Rest | None:
    """Tell what pause a response asks of all requests to its host, retried or not."""
    if response.status not in _TRANSIENT_STATUSES:
        return None
    seconds, is_about_us = _retry_after(response.headers), response.status == 429
    if seconds is None and is_about_us:
        seconds = min(4 * _back_off(job, settings), settings.max_wait)
    return None if seconds is None else Rest(seconds, is_about_us)


def out_of_quota(request: Request, seconds: float, status: int | None = None) -> Failure:
    """Give the failure of a request that would have to wait too long for the server's allowance."""
    detail = f"the server's rate limit is spent for {seconds:,.0f} s, more than --max-wait"
    remedy = "try later, or raise --max-wait"
    return Failure(request, "failed", detail, status, remedy, code="max-wait", setting="max_wait")


def _stated_reason(response: HttpResponse) -> str:
    """Quote a short JSON body, in which an API says what it did not accept."""
    if "json" not in response.headers.get("content-type", ""):
        return ""
    try:
        coding = response.headers.get("content-encoding", "")
        body = decode(response.body or b"", coding, _LONGEST_REASON).content
    except ValueError:
        return ""
    # Never a part: it could end within a secret, which would then not be masked.
    words = body.decode(errors="replace").split() if len(body) <= _LONGEST_REASON else []
    return f": {' '.join(words)}" if words else ""


def status_text(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return f"status {status}"


def _may_retry(job: FetchJob, settings: Settings) -> bool:
    return job.request.page and job.tries <= settings.retries


def _back_off(job: FetchJob, settings: Settings) -> float:
    return min(_FIRST_BACK_OFF * 2.0 ** min(job.tries - 1, 20), settings.max_wait)


def _retry_after(headers: dict[str, str]) -> float | None:
    text = headers.get("retry-after")
    if text is None:
        return None
    if (seconds := parse_count(text.partition(".")[0])) is not None:
        return seconds + 1 if "." in text else seconds
    moment = parse_date(text)
    # By the server's own clock, which may differ from ours.
    return moment and moment - (parse_date(headers.get("date")) or time.time())


def _tries(job: FetchJob) -> str:
    return f" after {job.tries} tries" if job.tries > 1 else ""


def _not_repeated(job: FetchJob) -> str:
    hint = " (a search may be marked repeatable := true)" if job.request.explicit else ""
    return f"; the {job.method} may have taken effect, so it was not sent again{hint}"
