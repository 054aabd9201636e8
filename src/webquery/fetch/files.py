"""Folders and files as sources: a folder is read as a plain web server would serve it."""

import errno
import os
import stat
import time
from functools import cache
from pathlib import Path
from typing import BinaryIO

from webquery.fetch.http.content_coding import SMALL, holds_text, too_large
from webquery.fetch.messages import Failure, Outcome, Request, Response
from webquery.urls import file_path, file_url

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP)
_INDEX_NAMES = ("index.html", "index.htm", "index.xhtml")
# Types that Python's table lacks or gives otherwise in some versions.
_TYPES = {
    ".atom": "application/atom+xml",
    ".gz": "application/gzip",
    ".html": "text/html",
    ".js": "text/javascript",
    ".jsonl": "application/jsonl",
    ".md": "text/markdown",
    ".ndjson": "application/x-ndjson",
    ".rss": "application/rss+xml",
    ".webp": "image/webp",
    ".xhtml": "application/xhtml+xml",
    ".xml": "application/xml",
}


class Files:
    """Serves `file:` requests, from the folders of the query's starts only."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._roots: dict[str, tuple[str, str]] = {}
        """For each folder as it was named: its real path, and its URL. Paths end in a slash."""
        self._named: set[Path] = set()

    def trust(self, url: str) -> None:
        folder = path = file_path(url)
        if not path.is_dir():
            self._named.add(path)
            folder = path.parent
        self._roots[_slashed(folder)] = (_slashed(folder.resolve()), file_url(folder, folder=True))

    def read(self, request: Request) -> Outcome:
        path = file_path(request.url)
        roots = [root for root in self._roots if _slashed(path).startswith(root)]
        if not roots or not request.url.startswith("file:///"):
            return Failure(
                request,
                "excluded",
                "a local file outside the query's folders",
                code="outside-folder",
            )
        if request.method not in ("GET", "HEAD"):
            return Failure(
                request,
                "failed",
                f"a local file cannot take a {request.method}",
                code="unreadable-file",
            )
        try:
            return self._read(request, path, *self._roots[min(roots, key=len)])
        except (OSError, ValueError) as error:
            if isinstance(error, ValueError) or error.errno in _ABSENT:
                return Failure(request, "broken", "no such file", 404, code="no-such-file")
            return Failure(
                request,
                "failed",
                f"the file cannot be read: {error.strerror}",
                code="unreadable-file",
            )

    def _read(self, request: Request, path: Path, real_root: str, root: str) -> Outcome:
        location, mark, query = request.url.partition("?")
        if path.is_dir():
            index = next((path / name for name in _INDEX_NAMES if (path / name).exists()), None)
            if index is None:
                remedy = "name one of the folder's files"
                return Failure(
                    request,
                    "broken",
                    "a folder without index.html",
                    404,
                    remedy,
                    code="no-such-file",
                )
            path = index
        elif location.endswith("/"):
            raise OSError(errno.ENOTDIR, "a file is no folder")
        # What the user named may be a link to anywhere, or a pipe.
        named = path in self._named
        if not named and not os.path.realpath(path).startswith(real_root):
            return Failure(
                request,
                "excluded",
                "a symbolic link that leads out of the folder",
                code="outside-folder",
            )
        info = path.stat()
        regular = stat.S_ISREG(info.st_mode)
        if not (named or regular):
            return Failure(request, "excluded", "not a regular file", code="unreadable-file")
        headers = {"last-modified": _http_date(info.st_mtime)}
        if media_type := _media_type(path.suffix.lower()):
            headers["content-type"] = media_type
        with path.open("rb") as file:
            body: bytes | None = file.read(SMALL)
            if body is not None and len(body) == SMALL:
                if regular and not request.whole and not holds_text(location, media_type, body):
                    body = None
                elif info.st_size <= self._max_bytes:
                    body = self._read_on(file, body)
        size = max(info.st_size, len(body or b""))
        if body is not None and size > self._max_bytes:
            detail, remedy = too_large(self._max_bytes)
            return Failure(
                request, "limit", detail, remedy=remedy, code="max-bytes", setting="max_bytes"
            )
        headers["content-length"] = str(size)
        return Response(request, file_url(path) + mark + query, 200, headers, body, root)

    def _read_on(self, file: BinaryIO, opening: bytes) -> bytes:
        pieces, size = [opening], len(opening)
        while size <= self._max_bytes and (piece := file.read(16 * SMALL)):
            pieces.append(piece)
            size += len(piece)
        return b"".join(pieces)


def _slashed(path: Path) -> str:
    return str(path).rstrip("/") + "/"


def _http_date(seconds: float) -> str:
    # asctime's names, unlike strftime's, are English in every locale.
    weekday, month, day, clock, year = time.asctime(time.gmtime(seconds)).split()
    return f"{weekday}, {day:0>2} {month} {year} {clock} GMT"


@cache
def _media_type(suffix: str) -> str:
    if suffix in _TYPES:
        return _TYPES[suffix]
    from mimetypes import MimeTypes

    # Python's own table and not the machine's, so that every machine gives the same type.
    return MimeTypes().types_map[True].get(suffix, "")
