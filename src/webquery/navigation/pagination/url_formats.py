"""What a URL says of the format that it asks for, which a listing keeps from page to page."""

import re
from urllib.parse import urlsplit

_FORMATS = "json|jsonl|ndjson|geojson|xml|rss2?|atom|csv|tsv|tab|xlsx?|pdf|ics|txt|print"
_NAMES = "_?(?:format|fmt|output|alt|feed|export|f|wt)"
_PARAMETER = re.compile(rf"(?:^|&)({_NAMES}=({_FORMATS}))(?:&|$)", re.IGNORECASE)
_AS_HTML = re.compile(rf"(?:^|&)({_NAMES}=)html(?:&|$)", re.IGNORECASE)
_EXTENSION = re.compile(rf"\.({_FORMATS})$", re.IGNORECASE)


def changes_format(url: str, target: str) -> bool:
    """Tell whether `target` asks for a format, such as a feed or an export, that `url` does not."""
    return (asked := _format(target)) is not None and asked != _format(url)


def in_format_of(url: str, target: str) -> str:
    """Give `target` with the format that `url` asks for, if it has that path and names none."""
    here, there = urlsplit(url), urlsplit(target)
    if _format(target) is not None or here.netloc != there.netloc:
        return target
    if (asked := _PARAMETER.search(here.query)) and here.path == there.path:
        return there._replace(query="&".join(filter(None, (there.query, asked[1])))).geturl()
    if _EXTENSION.sub("", here.path) == there.path:
        return there._replace(path=here.path).geturl()
    return target


def still_as_html(url: str, target: str) -> str:
    """Give `target` with the `f=html` of `url`, without which an API may answer in JSON."""
    here, there = urlsplit(url), urlsplit(target)
    asked = _AS_HTML.search(here.query)
    if not asked or here[:3] != there[:3] or f"&{asked[1]}" in f"&{there.query}":
        return target
    return there._replace(query=f"{there.query}&{asked[1]}html".lstrip("&")).geturl()


def _format(url: str) -> str | None:
    parts = urlsplit(url)
    found = _PARAMETER.search(parts.query) or _EXTENSION.search(parts.path)
    return found[found.re.groups].lower() if found else None
