"""What a response's headers and URL say about its format."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    from email.message import Message

_PLAIN_TYPE = re.compile(r"(?:([\w.+-]+/[\w.+-]+)(?:; ?charset=([\w-]+))?)?", re.ASCII)


@lru_cache(maxsize=256)
def parse_content_type(header: str) -> tuple[str, str | None]:
    """Give the media type in lower case, or '', and the charset."""
    if header.isascii() and (plain := _PLAIN_TYPE.fullmatch(header.lower())):
        return plain[1] or "", plain[2]
    # Of a repeated header a browser takes the last (Fetch, "extract a MIME type").
    last = re.split(r",\s*(?=[\w.+-]+/)", header)[-1]
    media_type = last.partition(";")[0].strip().lower()
    charset = _message("Content-Type", last).get_content_charset()
    return media_type if "/" in media_type else "", charset


@lru_cache(maxsize=512)
def extension(url: str, disposition: str | None = None) -> str:
    """Give the extension of a download's name, or else of the URL, without any `.gz`."""
    name = _message("Content-Disposition", disposition).get_filename() if disposition else None
    name = name or unquote(url.partition("?")[0].rpartition("/")[2])
    _, dot, ending = name.lower().removesuffix(".gz").rpartition(".")
    return ending if dot else ""


def _message(name: str, value: str) -> "Message":
    from email.message import Message  # Slow to import, and most headers are plain.

    message = Message()
    message[name] = value
    return message
