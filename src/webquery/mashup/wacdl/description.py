"""A mashup's description: the six items of WACDL (section 3.1 of its paper), and our own."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

InputType = Literal["InputBox", "OptionList", "LinkList"]
ContentKind = Literal["text", "image", "link", "object", "dynamic"]

COLUMNS = 12
"""The width of the page, in the units of `MashupTarget.width`."""


@dataclass(frozen=True, slots=True)
class Area:
    """A place in a page: a CSS selector, an XPath, or the paper's path."""

    path: str
    signature: str | None = None
    """What the element looked like when it was picked, to know it again if the path fails."""
    line: int | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Content:
    """What a target shows of one area: WACDL's ContentArea with its ContentType."""

    area: Area
    kind: ContentKind = "text"
    many: bool = False
    """Whether it is a list, the paper's continuous occurrence. Never true of `dynamic`."""

    @property
    def type(self) -> str:
        return f"{self.kind} list" if self.many else self.kind


@dataclass(frozen=True, slots=True)
class Search:
    """The keyword that a target was given."""

    keyword: str
    is_typed: bool
    """It went into a text box, and so may have no hits. Otherwise it named an option or a link."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PartBox:
    """A part's place on the page: across in columns, and down in CSS pixels."""

    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True, slots=True, kw_only=True)
class MashupTarget:
    """The description of one part: either a start page with its contents, or a query."""

    name: str
    title: str | None = None
    start_page: str | None = None
    input_type: InputType | None = None
    input_area: Area | None = None
    contents: tuple[Content, ...] = ()
    style: str | None = None
    """An XSLT file, relative to the description."""
    query: str | None = None
    browser: bool = False
    """Read its pages in Chromium at once, and not only where they turn out to need it."""
    width: int | None = None
    height: int | None = None
    """In CSS pixels."""
    left: int | None = None
    top: int | None = None
    """In columns and in CSS pixels. Without both, the part takes the first free place."""
    live_box: PartBox | None = None
    """The place of the second frame, where a target has static and dynamic contents."""
    comments: tuple[str, ...] = ()
    line: int | None = field(default=None, compare=False)

    def search_for(self, keyword: str) -> Search | None:
        return Search(keyword, self.input_type == "InputBox") if self.input_type else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Description:
    """A whole mashup, as one WACDL file describes it."""

    title: str = "Mashup"
    keyword: str | None = None
    """What the page shows until another keyword is given."""
    targets: tuple[MashupTarget, ...] = ()
    comments: tuple[str, ...] = ()
    folder: Path = field(default=Path(), compare=False)
    """Where the files that it names are looked for."""
