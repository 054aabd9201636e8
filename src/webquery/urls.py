"""URLs, parsed by the browser's rules (the WHATWG URL Standard)."""

import codecs
import os
import re
import sys
from pathlib import Path, PurePath
from urllib.parse import quote, unquote_to_bytes

from ada_url import join_url, normalize_url

from webquery.errors import RefusedError, SourceError, UsageError
from webquery.report.secrets import Secrets

_AUTHORITY = re.compile(r"([a-z][a-z0-9+.-]*)://(?:[^/?#]*@)?([^/?#]*)")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_QUERY = re.compile(r"^([^?#]*\?)([^#]*)")
_HOST_LIKE = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?([/?#].*)?")
_FILE_ENDINGS = (".html", ".htm", ".xml", ".json", ".jsonl", ".csv", ".tsv", ".txt", ".gz")
# The Encoding Standard's names that Python lacks, or takes for a narrower encoding.
_CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}


def resolve(raw: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """Give the absolute URL that a link means, or None where a browser would refuse it.

    The page's `encoding` shapes only the query; a path is always UTF-8.
    """
    if not raw.isascii():
        raw = _QUERY.sub(lambda found: found[1] + _encode_query(found[2], encoding), raw)
    try:
        return normalize_url(raw) if base is None else join_url(base, raw)
    except ValueError:
        return None


def python_codec(encoding: str) -> str:
    """Name the codec in which a page of this encoding writes queries and form data."""
    name = encoding.lower().removeprefix("whatwg-")
    try:
        codec = codecs.lookup(_CODECS.get(name, name)).name
    except LookupError:
        return "utf-8"
    return "utf-8" if codec.startswith("utf") else codec


def _encode_query(query: str, encoding: str) -> str:
    codec = python_codec(encoding)
    if codec == "utf-8":
        return query

    def escape(found: re.Match[str]) -> str:
        return quote(found[0].encode(codec, "xmlcharrefreplace"), safe="!$()*+,/:=?@[\\]^`{|}")

    return _NON_ASCII.sub(escape, query)


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def server(url: str) -> str:
    """Give a resolved URL's host, and its port unless that is the default; else ''."""
    found = _AUTHORITY.match(url)
    return found[2] if found else ""


def origin(url: str) -> str:
    """Give a resolved URL's scheme and server, as in `https://shop.example`; else ''."""
    found = _AUTHORITY.match(url)
    return f"{found[1]}://{found[2]}" if found else ""


def host_and_port(url: str) -> tuple[str, int]:
    """Split a resolved HTTP URL's server. An IPv6 host comes without its brackets."""
    name = server(url)
    host, colon, port = name.rpartition(":")
    if not colon or name.endswith("]"):
        return name.strip("[]"), 443 if url.startswith("https:") else 80
    return host.strip("[]"), int(port)


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def same_server(a: str, b: str) -> bool:
    """Tell whether a link from `a` to `b` is local. Ports 80 and 443 count as one."""
    if is_web(a) and is_web(b):
        return _server_without_web_port(a) == _server_without_web_port(b)
    return a.startswith("file:") and b.startswith("file:")


def _server_without_web_port(url: str) -> str:
    return server(url).removesuffix(":80").removesuffix(":443")


def file_url(path: PurePath, *, folder: bool = False) -> str:
    """Spell an absolute path as a link to it would resolve."""
    # On Windows, C:\a becomes /C:/a, and \\server\share becomes //server/share.
    spelled = path.as_posix() if path.as_posix().startswith("/") else f"/{path.as_posix()}"
    url = normalize_url("file://" + quote(os.fsencode(spelled), safe="/!$&'()*+,:;=@[]|"))
    return url + "/" if folder and not url.endswith("/") else url


def file_path(url: str) -> Path:
    """Give the path that a resolved file URL names."""
    escaped = without_fragment(url).partition("?")[0].removeprefix("file://")
    return Path(
        os.path.normpath(_without_slash_before_drive(os.fsdecode(unquote_to_bytes(escaped))))
    )


def _without_slash_before_drive(path: str) -> str:
    return path[1:] if sys.platform == "win32" and re.match(r"/[A-Za-z]:", path) else path


def start_url(text: str, *, allow_files: bool) -> str:
    """Turn what a user typed (a URL, a file or a folder) into a URL without a fragment."""
    typed = text.strip()
    shown = Secrets().mask(typed[:200])
    if not typed:
        raise UsageError(
            "The URL is empty", remedy="give one, as in https://example.org/", code="bad-url"
        )
    if re.match(r"(?i)https?:|file:|[a-z][a-z0-9+.-]+://", typed):
        url = resolve(typed)
        if url is None:
            raise UsageError(
                f"{shown!r} is not a valid URL",
                remedy="check its host and port",
                code="bad-url",
            )
        if is_web(url):
            return without_fragment(url)
        if not url.startswith("file:///"):
            raise UsageError(
                f"{shown!r} cannot be read: webquery reads HTTP, HTTPS and local files",
                remedy="give a URL that begins with http:// or https://",
                code="bad-url",
            )
        path = file_path(url)
    else:
        path = Path(os.path.abspath(os.path.expanduser(typed)))  # noqa: PTH100, PTH111
    if not allow_files:
        raise RefusedError(
            f"{shown!r} is not an HTTP or HTTPS URL, and no local file may be read here",
            remedy="give a URL that begins with http:// or https://",
            code="local-file",
        )
    # Unlike Path.exists, this is simply false for a name that is too long or holds a NUL.
    if not os.path.exists(path):  # noqa: PTH110
        remedy = "check the path; a URL begins with http:// or https://"
        if _HOST_LIKE.fullmatch(typed) and not typed.partition("/")[0].endswith(_FILE_ENDINGS):
            remedy = f"for a URL, write its scheme: https://{shown}"
        raise SourceError(
            f"There is no file or folder {shown!r}", remedy=remedy, code="no-such-file"
        )
    return file_url(path, folder=path.is_dir())
