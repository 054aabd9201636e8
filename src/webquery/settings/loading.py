"""Turn keywords, flags and environment variables into checked settings."""

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import Field, fields
from typing import Any

from webquery.errors import UsageError, flag_of
from webquery.settings.fields import Settings

PUBLIC_FIELDS = {field.name: field for field in fields(Settings) if field.metadata}

_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", start=1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_BOOLEANS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)
_QUANTITY = re.compile(r"([+-]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?) ?([a-z%]*)")
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+:[^\r\n\0]*", re.ASCII)
# Larger numbers overflow in the C libraries that they are handed to.
_MAXIMUM = {"count": 2**31 - 1, "size": 2**62, "seconds": 2**31 - 1, "share": 1}


def make_settings(**keywords: object) -> Settings:
    """Make settings from values or typed text. `WEBQUERY_<NAME>` gives those that are None."""
    for name in keywords.keys() - PUBLIC_FIELDS.keys():
        from difflib import get_close_matches

        nearest = get_close_matches(name, PUBLIC_FIELDS, n=1)
        raise UsageError(
            f"there is no setting {name}",
            remedy=f"did you mean {nearest[0]}?" if nearest else f"use {', '.join(PUBLIC_FIELDS)}",
            code="unknown-setting",
        )
    return Settings(**checked_values(PUBLIC_FIELDS, keywords))


def checked_values(
    known: Mapping[str, Field[Any]], keywords: Mapping[str, object]
) -> dict[str, Any]:
    """Check the values of any fields made by `setting`, and fill in from the environment."""
    values: dict[str, Any] = {}
    for name, field in known.items():
        variable = f"WEBQUERY_{name.upper()}"
        if keywords.get(name) is not None:
            values[name] = _checked(field, keywords[name], flag_of(name))
        elif text := os.environ.get(variable, "").strip():
            several = field.metadata["kind"] == "texts"
            values[name] = _checked(field, text.splitlines() if several else text, variable)
    return values


def _checked(field: Field[Any], given: object, origin: str) -> object:
    metadata = field.metadata
    kind = _SPECIAL_KINDS.get(field.name, metadata["kind"])
    read, wanted = _KINDS[kind]
    # Text may hold a password, so only other values are repeated to the user.
    is_huge = isinstance(given, int) and given.bit_length() > 128
    shown = "" if is_huge or kind in ("text", "texts", "headers", "patterns") else f" {given!r:.80}"
    try:
        value = read(given)
    except (ValueError, OverflowError):
        raise UsageError(
            f"{origin} cannot take the value{shown}",
            remedy=f"give {wanted}",
            code="bad-setting",
            setting=field.name,
        ) from None
    if (
        metadata["kind"] in _MAXIMUM
        and not metadata["least"] <= value <= _MAXIMUM[metadata["kind"]]
    ):
        raise UsageError(
            f"{origin} cannot take the value{shown}",
            remedy=f"give a value from {metadata['least']} to {_MAXIMUM[metadata['kind']]}",
            code="bad-setting",
            setting=field.name,
        )
    return value


def _number(given: object, units: Mapping[str, float]) -> float:
    if isinstance(given, int | float) and not isinstance(given, bool) and math.isfinite(given):
        return given
    if isinstance(given, str) and len(given) < 100:
        found = _QUANTITY.fullmatch(given.strip().lower())
        if found and found[2] in units:
            return float(found[1]) * units[found[2]]
    raise ValueError


def _count(given: object) -> int:
    number = _number(given, {"": 1})
    # 10.000 is ten to some and ten thousand to others.
    if number != int(number) or (isinstance(given, str) and "." in given):
        raise ValueError
    return int(number)


def _size(given: object) -> int:
    if isinstance(given, str) and given.strip()[-1:].isalpha():
        return round(_number(given, _BYTES))
    return _count(given)


def _flag(given: object) -> bool:
    truth = _BOOLEANS.get(str(given).strip().lower())
    if truth is None:
        raise ValueError
    return truth


def _text(given: object) -> str:
    if not isinstance(given, str) or re.search(r"[\r\n\0]", given):
        raise ValueError
    return given


def _path(given: object) -> str:
    text = _text(os.fspath(given) if isinstance(given, os.PathLike) else given)
    if not text:
        raise ValueError
    return os.path.expanduser(text)  # noqa: PTH111 (pathlib would turn ./a into a)


def _texts(given: object) -> tuple[str, ...]:
    return tuple(map(_text, given if isinstance(given, list | tuple) else [given]))


def _headers(given: object) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        given = [f"{name}: {value}" for name, value in given.items()]
    headers = tuple(header.strip() for header in _texts(given))
    if not all(map(_HEADER.fullmatch, headers)):
        raise ValueError
    return headers


def _selectors(given: object) -> tuple[str, ...]:
    from turbohtml import Element

    selectors = _texts(given)
    for selector in selectors:
        try:
            Element("p").matches(f"{selector}, p")
        except RecursionError:
            raise ValueError from None
    return selectors


def _patterns(given: object) -> tuple[str, ...]:
    patterns = _texts(given)
    try:
        if all(re.compile(pattern).pattern for pattern in patterns):
            return patterns
    except (re.error, RecursionError):
        pass
    raise ValueError


_SPECIAL_KINDS = {
    "header": "headers",
    "content": "selectors",
    "drop": "selectors",
    "exclude": "patterns",
    "include": "patterns",
}
_KINDS: dict[str, tuple[Callable[[object], Any], str]] = {
    "count": (_count, "a whole number without separators, such as 5000"),
    "size": (_size, "a size, such as 500000, 10MB or 1.5GiB"),
    "seconds": (lambda given: float(_number(given, _SECONDS)), "a time, such as 2.5, 500ms or 1h"),
    "share": (
        lambda given: float(_number(given, {"": 1, "%": 0.01})),
        "a share, such as 0.9 or 90%",
    ),
    "flag": (_flag, "true or false"),
    "text": (_text, "one line of text"),
    "path": (_path, "the path of a file or folder"),
    "texts": (_texts, "one line of text, or a list of them"),
    "selectors": (_selectors, "a CSS selector, such as 'article .body', or a list of them"),
    "patterns": (
        _patterns,
        r"a regular expression, such as '/calendar/' or '\.pdf$' (not '*.pdf')",
    ),
    "headers": (_headers, "each header on one line, as 'Name: value'"),
}
