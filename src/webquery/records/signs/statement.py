"""`StatedTotal`: what a site says of a listing's size."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class StatedTotal:
    """What one page states of its listing's size, and of its own place in the listing."""

    total: int | None
    """None where the page states only its range or the number of pages."""
    stated_by: str
    """A header's name, a path of keys, or the page's words."""
    exact: bool = True
    """False for `about 1,000` and `1,000+`."""
    at_least: bool = False
    """True for `1,000+` and `more than 1,000`."""
    first: int | None = None
    """The place of the page's first record in the listing, from 1."""
    last: int | None = None
    page: int | None = None
    pages: int | None = None
    sure: bool = True
    """False if it may count something else. It can then bear a listing out, but shows no loss."""

    @property
    def precision(self) -> Literal["exact", "about", "over"]:
        return "exact" if self.exact else "over" if self.at_least else "about"
