"""JSON and JSON Lines text to values, within the limit on nesting, or an error with its line."""

import json
import re
from array import array
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NoReturn

from webquery.documents.nesting import too_deep
from webquery.documents.source import Source
from webquery.errors import LimitError, SourceError

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_DIGITS_TO_ZERO = bytes.maketrans(b"-123456789", b"0" * 10)
_TOO_MANY_DIGITS = b"0" * 4301
"""Python refuses to convert so many, as the cost is quadratic."""
_WRAPPER = re.compile(
    r"\s*+(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);|(?:/\*\*/ ?)?(?P<call>[A-Za-z_$][\w$.]{0,99}\())"
    r"(?=\s*+[\[{])"
)
_SPACE = re.compile(r"[ \t\r\n\x1e]*")  # RFC 7464 puts U+001E before each value.
_STRING_OR_CONSTANT = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|(NaN|-?Infinity)')


class _ConstantError(Exception):
    """NaN or Infinity, which Python's parser takes and JSON does not have."""


def json_values(source: Source, *, lines: bool = False, **hooks: Any) -> Iterator[Any]:
    """Yield the one value of JSON or, with `lines`, each value of JSON Lines.

    `hooks` are those of `json.JSONDecoder`, such as `parse_float`.
    """
    text = source.decoded if lines else _unwrapped(source.decoded)
    deepest = source.options.max_nesting
    if text.count("[") + text.count("{") > deepest and _nesting(text) > deepest:
        raise too_deep(source)
    options: dict[str, Any] = {"parse_constant": _refuse, **hooks}
    if _TOO_MANY_DIGITS in text.encode(errors="replace").translate(_DIGITS_TO_ZERO):
        options.setdefault("parse_int", _integer)
    decoder = json.JSONDecoder(**options)
    position = 0
    try:
        if not lines:
            yield decoder.decode(text)
            return
        while (position := _skip_space(text, position)) < len(text):
            value, position = decoder.raw_decode(text, position)
            yield value
    except json.JSONDecodeError as error:
        raise _not_json(source, located(error)) from None
    except _ConstantError:
        found = next(match for match in _STRING_OR_CONSTANT.finditer(text, position) if match[1])
        fault = json.JSONDecodeError(f"{found[1]} is no JSON value", text, found.start())
        raise _not_json(source, fault) from None
    except RecursionError:
        raise past_the_stack(source.url) from None


def _unwrapped(text: str) -> str:
    """Blank out a JSONP call, or the guard that keeps a browser from running the text."""
    if (opening := _WRAPPER.match(text)) is None:
        return text
    end = len(text)
    if opening["call"]:
        end = text.rfind(")")
        if end < opening.end() or text[end + 1 :].strip() not in ("", ";"):
            return text
    return re.sub(r"[^\n]", " ", opening[0]) + text[opening.end() : end]


def located(error: json.JSONDecodeError) -> json.JSONDecodeError:
    """Place a trailing comma's error after the comma, as Python did before 3.13."""
    if not error.msg.startswith("Illegal trailing comma"):
        return error
    return json.JSONDecodeError(error.msg, error.doc, _skip_space(error.doc, error.pos + 1))


def past_the_stack(what: str) -> LimitError:
    """The error for nesting that exceeds Python's recursion limit."""
    return LimitError(
        f"{what} is nested too deeply to follow, whatever --max-nesting allows",
        remedy="flatten it to a few hundred levels",
        code="max-nesting",
        setting="max_nesting",
    )


def _nesting(text: str) -> int:
    """How deep the brackets outside strings go, found without a loop in Python."""
    unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = unescaped.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(structure.split(b'"')[::2])
    return max(accumulate(array("b", brackets.translate(_STEPS))), default=0)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < len(_TOO_MANY_DIGITS) else digits


def _refuse(constant: str) -> NoReturn:
    raise _ConstantError(constant)


def _not_json(source: Source, error: json.JSONDecodeError) -> SourceError:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 30]
    cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
    remedy = "correct the source, or name its real format with --from"
    if not error.doc.strip():
        cause = "it is empty"
    elif not rest:
        cause, remedy = "it ends in the middle of a value", "fetch or save the whole of it again"
    elif rest[0] in "]}" and before.endswith(","):
        cause = f"a comma before the closing {rest[0]}"
    elif rest.startswith(("//", "/*", "#")):
        cause = "a comment, which JSON does not have"
    elif error.msg == "Extra data":
        cause, remedy = "more follows the first value", "if it is JSON Lines, say --from jsonl"
    elif error.msg.endswith("JSON value"):
        cause, remedy = error.msg, "write null, or a string, in its place"
    near = f", at {rest.splitlines()[0]!r}" if rest.strip() else ""
    return SourceError(
        f"{source.url} is not valid JSON: line {error.lineno}, column {error.colno}: {cause}{near}",
        remedy=remedy,
        code="invalid-json",
    )
