"""Turn a document's bytes into text, by turbohtml's implementation of the Encoding Standard."""

import codecs
import re
from functools import lru_cache

from turbohtml.detect import Detection, detect

from webquery.errors import UsageError

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
}
_XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["'](?!(?i:utf-16))([\w.:-]+)""")
_FOREIGN_WORD = re.compile(r"\w{0,12}[^\x00-\x7f]\w{0,12}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_COUNTRY = re.compile(r"https?://[^/]*\.(?!eu)([a-z]{2}|xn--[a-z0-9-]+)(?::\d+)?/")
# With no hint the detector reads the £ or ½ of a Western file as a Central European letter.
_WESTERN_DOMAIN = "uk"


def stated_encoding(content: bytes, chosen: str | None, charset: str | None) -> str | None:
    """Give what a byte order mark says, else the user, else the Content-Type header."""
    if chosen and not is_label(chosen) and not _is_codec(chosen):
        raise UsageError(
            f"{chosen!r} is no known encoding",
            remedy="name one such as utf-8, utf-16le, windows-1252 or shift_jis",
            code="invalid-option",
        )
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    return chosen or (charset if charset and is_label(charset) else None)


def is_mislabelled(content: bytes, charset: str | None, media_type: str) -> bool:
    """Tell UTF-8 data under a server's default charset, or JSON under any (RFC 8259, 11)."""
    is_default = (charset or "").lower() in ("iso-8859-1", "us-ascii")
    is_json = media_type.endswith("json") and (charset or "").lower() != "utf-8"
    if not (is_default or is_json) or content.isascii() or b"\0" in content[:4]:
        return False
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def xml_encoding(content: bytes) -> str | None:
    """Give the encoding in an `<?xml` prologue."""
    declared = _XML_DECLARATION.match(content, 0, 1024)
    return declared[1].decode() if declared and is_label(declared[1].decode()) else None


def detected_encoding(content: bytes, url: str) -> str:
    """Guess the encoding from the bytes and the server's country."""
    if content.isascii() and b"\x1b" not in content:
        return "UTF-8"
    country = _COUNTRY.match(url)
    # A <meta> in data, as in a feed's entry, says nothing about the file.
    data = content[:1024].replace(b"<", b" ") + content[1024:]
    return (
        detect(data, Detection(tld=country[1] if country else _WESTERN_DOMAIN)).encoding or "UTF-8"
    )


def foreign_words(text: str) -> list[str]:
    """Give the first three words with letters beyond ASCII, which show a wrong encoding."""
    first = _NOT_ASCII.search(text)
    if first is None:
        return []
    words = _FOREIGN_WORD.findall(text, max(0, first.start() - 12), first.end() + 5000)
    return list(dict.fromkeys(words))[:3]


def decode(content: bytes, encoding: str) -> str:
    """Decode by the Encoding Standard, or by a codec that only Python has, such as cp850."""
    codec = f"whatwg-{encoding}" if is_label(encoding) else encoding
    return content.decode(codec, "replace").removeprefix("\ufeff")


def is_misread(content: bytes, text: str) -> bool:
    """Tell whether bytes did not fit the encoding, or are UTF-16 without its mark."""
    is_lossy = "\ufffd" in text and "\ufffd".encode() not in content
    return is_lossy or text.count("\0", 0, 100) > len(text[:100]) // 3


def _is_codec(name: str) -> bool:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return False
    return True


@lru_cache(maxsize=64)
def is_label(label: str) -> bool:
    """Tell whether the Encoding Standard knows this name."""
    try:
        codecs.lookup(f"whatwg-{label}")
    except (LookupError, ValueError):
        return False
    return True
