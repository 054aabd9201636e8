"""Finds the error that a JSON response states: many APIs send one with status 200."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from webquery.records.shapes import as_json

_ERROR_KEY = re.compile(r"errors?|errormessages?|errormsg|errmsg|errordescription|fault")
_VERDICT_KEY = re.compile(r"success|succeeded|issuccess|ok")
_STATE_KEY = re.compile(r"stat(?:us)?|result|object")
_CODE_KEY = re.compile(r"(?:status|http|error|err)?code|status|errno|cod")
_MESSAGE_KEY = re.compile(r"(?:status)?(?:message|msg)|details?|reason|note|information")
# What an error carries beside its message, in RFC 9457, JSON:API, GraphQL and common frameworks.
_COMPANION_KEY = re.compile(
    r"error\w*|title|type|instance|description|info|hint|help|(?:documentation|docs?|moreinfo)(?:url)?"
    r"|(?:request|trace|correlation)id|timestamp|path|retry(?:after|in)\w*|locations|extensions"
    r"|source|field|domain|servedby|needed|provided|"
)
_FAILED = re.compile(r"err(?:or)?|fail(?:ed|ure)?|denied|\w+_(?:denied|limit|error)", re.IGNORECASE)
_NO_ERROR = re.compile(
    r"|0+|200|ok(?:ay)?|none|null|false|success(?:ful)?|no errors?", re.IGNORECASE
)
_TROUBLE = re.compile(
    r"rate.?limit|limit (?:was |is )?(?:exceeded|reached)|quota|too many|throttl|try again"
    r"|slow down|denied|unauthori[sz]ed|forbidden|not (?:found|allowed|provided|authori)|invalid"
    r"|expired|bad (?:credentials|request|gateway)|unavailable|maintenance|\berror\b|timed? ?out"
    r"|(?:requires|required?) (?:authentication|login)"
    r"|(?:authentication|login|key|token) (?:is )?req",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def may_state_error(key: str) -> bool:
    """Tell whether a response with this key at its top is worth a closer look."""
    patterns = (_ERROR_KEY, _VERDICT_KEY, _STATE_KEY, _CODE_KEY, _MESSAGE_KEY)
    return any(pattern.fullmatch(_simple(key)) for pattern in patterns)


def stated_error(document: dict[str, Any], content: Collection[str]) -> str | None:
    """Give the error that a response states, in its own words.

    `content` are its keys that belong to no envelope. With one that belongs to no error either, the
    response is a record, such as that of a job which failed.
    """
    if not all(map(_is_of_errors, content)):
        return None
    members = {_simple(key): value for key, value in document.items()}
    said = [v for key, v in members.items() if _MESSAGE_KEY.fullmatch(key) and isinstance(v, str)]
    for key, value in members.items():
        if _ERROR_KEY.fullmatch(key) and _is_error(value) and (value is not True or said):
            return as_json(said[0] if value is True else value)[:200]
    for key, value in members.items():
        if _is_failure(key, value):
            return as_json(said[0] if said else {key: value})[:200]
    is_bare = not any(isinstance(value, list | dict) and value for value in members.values())
    return next((as_json(text)[:200] for text in said if is_bare and _TROUBLE.search(text)), None)


def are_errors(key: str, items: Any) -> bool:
    """Tell a list of what went wrong with the request from records that are about errors."""
    if not _ERROR_KEY.fullmatch(_simple(key)) or not isinstance(items, list):
        return False
    return all(not isinstance(item, dict) or all(map(_is_of_errors, item)) for item in items)


def _simple(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


def _is_of_errors(key: str) -> bool:
    return may_state_error(key) or _COMPANION_KEY.fullmatch(_simple(key)) is not None


def _is_error(value: Any) -> bool:
    """Tell an error from its empty slot, such as `{"code": 0, "message": "OK"}`."""
    if isinstance(value, list):
        return any(map(_is_error, value))
    if isinstance(value, dict):
        codes = [
            v for key, v in value.items() if _CODE_KEY.fullmatch(_simple(key)) and v is not None
        ]
        return (
            any(_is_error(str(code)) for code in codes)
            if codes
            else any(map(_is_error, value.values()))
        )
    return value is True or (isinstance(value, str) and not _NO_ERROR.fullmatch(value.strip()))


def _is_failure(key: str, value: Any) -> bool:
    if _VERDICT_KEY.fullmatch(key):
        return value is False or value == "false"
    if _CODE_KEY.fullmatch(key) and re.fullmatch(r"[45]\d\d", str(value)[:4]):
        return True
    return bool(_STATE_KEY.fullmatch(key) and isinstance(value, str) and _FAILED.fullmatch(value))
