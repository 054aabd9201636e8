"""A document's bytes and their decoding, before any parser has seen them."""

import io
import zlib
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, Self, TypeVar, cast

from webquery.documents import encodings
from webquery.documents.headers import extension, parse_content_type
from webquery.documents.options import ReadOptions
from webquery.errors import LimitError, SourceError
from webquery.lazy import cached_property
from webquery.report.entries import Gap, GapKind

Value = TypeVar("Value")

OPENING = 8192
"""How many bytes format detection looks at."""
NO_HEADERS: Mapping[str, str] = MappingProxyType({})
DETECT_ALL = ReadOptions()

_GZIP = b"\x1f\x8b\x08"


class Source:
    """What a parser takes: a document's URL, bytes, headers and reading options.

    `headers` have lower-case names. Nothing is unpacked or decoded until it is asked for.
    """

    def __init__(
        self,
        url: str,
        body: bytes,
        headers: Mapping[str, str] = NO_HEADERS,
        *,
        options: ReadOptions = DETECT_ALL,
    ) -> None:
        self.url = url
        self.body = body
        self.headers = headers
        self.options = options
        self.media_type, self._charset = parse_content_type(headers.get("content-type", ""))
        self._gaps: dict[Gap, None] = {}
        self._read: dict[object, Any] = {}

    @property
    def extension(self) -> str:
        """The extension of the download's name, in lower case and without a dot."""
        return extension(self.url, self.headers.get("content-disposition"))

    @cached_property
    def content(self) -> bytes:
        """The body, unpacked if it is a gzip file."""
        limit = self.options.max_bytes
        content = self._unpack(limit + 1) if self.body.startswith(_GZIP) else self.body
        if content is not self.body and len(content) > limit:
            raise LimitError(
                f"{self.url} unpacks to more than {limit:,} bytes",
                remedy="raise --max-bytes",
                code="max-bytes",
                setting="max_bytes",
            )
        return content

    @cached_property
    def opening(self) -> bytes:
        """The start of `content`, found without unpacking the rest."""
        return self._unpack(OPENING) if self.body.startswith(_GZIP) else self.body[:OPENING]

    @cached_property
    def opening_text(self) -> str:
        """`opening` as text, without the white space before it."""
        return encodings.decode(self.opening, self.stated_encoding or "UTF-8").lstrip()

    @cached_property
    def stated_encoding(self) -> str | None:
        """The encoding that a byte order mark, the user or the Content-Type header names."""
        return encodings.stated_encoding(self.opening, self.options.encoding, self._charset)

    @cached_property
    def data_encoding(self) -> str:
        """The encoding of any text but HTML, which may name its own in a `<meta>`."""
        is_label_only = self._charset and not self.options.encoding
        if is_label_only and encodings.is_mislabelled(self.content, self._charset, self.media_type):
            return "UTF-8"
        return (
            self.stated_encoding
            or encodings.xml_encoding(self.content)
            or encodings.detected_encoding(self.content, self.url)
        )

    @cached_property
    def decoded(self) -> str:
        """`content` as text. Lost characters are noted as a gap."""
        if encodings.is_misread(self.content, self.decoded_unchecked):
            detail = (
                f"it is not all {self.data_encoding}, and characters were lost; give its --encoding"
            )
            self.note("bad-value", detail, code="bad-encoding")
        return self.decoded_unchecked

    @cached_property
    def decoded_unchecked(self) -> str:
        """`decoded`, with no gap for lost characters."""
        return encodings.decode(self.content, self.data_encoding)

    def encoding_notes(self) -> Iterator[str]:
        """Say so if the encoding was guessed: a short file does not reveal its code page."""
        encoding = self.data_encoding
        if encoding.upper() == "UTF-8" or self.stated_encoding:
            return
        if encodings.xml_encoding(self.content):
            return
        if words := encodings.foreign_words(self.decoded):
            yield (
                f"it states no encoding, and was read as {encoding}; if the letters are wrong in "
                f"{', '.join(map(repr, words))}, set encoding"
            )

    @property
    def gaps(self) -> list[Gap]:
        """The gaps found in as much of the document as has been read."""
        return list(self._gaps)

    def note(self, kind: GapKind, detail: str, *, code: str, setting: str | None = None) -> None:
        """Record a gap. The same gap counts once."""
        self._gaps[Gap(kind, self.url, detail, code=code, setting=setting)] = None

    def share_gaps(self, outer: "Source") -> None:
        """Have this source's gaps count as those of the one that it was taken from."""
        self._gaps = outer._gaps

    def once(self, read: Callable[[Self], Value]) -> Value:
        """Give `read(self)`, which is kept for the next call."""
        if read not in self._read:
            self._read[read] = read(self)
        return cast("Value", self._read[read])

    def _unpack(self, count: int) -> bytes:
        import gzip

        content = io.BytesIO()
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(self.body)) as packed:
                # In pieces, as `read` first sets aside as much memory as it is asked for.
                while piece := packed.read(min(count - content.tell(), 1 << 20)):
                    content.write(piece)
        except (OSError, EOFError, zlib.error) as error:
            raise SourceError(
                f"{self.url} is a damaged gzip file: {error}",
                remedy="get a whole copy of it",
                code="damaged-file",
            ) from error
        return content.getvalue()
