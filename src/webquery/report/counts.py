"""Model and data completeness: expected and missing elements and values, by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_SUMMED = ("elements", "missing_elements", "values", "missing_values")
_DROPPED = ("dropped_elements", "dropped_values")


@dataclass(slots=True)
class FieldCounts:
    """Counts for one name. The `dropped_` ones are the part of `missing_` that a pattern cost."""

    elements: int = 0
    missing_elements: int = 0
    values: int = 0
    missing_values: int = 0
    dropped_elements: int = 0
    dropped_values: int = 0
    pages: list[str] = field(default_factory=list)
    """The first few pages at fault."""


@dataclass(frozen=True, slots=True)
class Completeness:
    """The counts of one document or one range, with their totals."""

    fields: Mapping[str, FieldCounts]

    def _total(self, name: str) -> int:
        return sum(getattr(counts, name) for counts in self.fields.values())

    @property
    def elements(self) -> int:
        return self._total("elements")

    @property
    def missing_elements(self) -> int:
        return self._total("missing_elements")

    @property
    def values(self) -> int:
        return self._total("values")

    @property
    def missing_values(self) -> int:
        return self._total("missing_values")

    @property
    def mc(self) -> float:
        """Model completeness; 1 where nothing is expected."""
        return 1 - self.missing_elements / (self.elements or 1)

    @property
    def dc(self) -> float:
        """Data completeness; 1 where nothing is expected."""
        return 1 - self.missing_values / (self.values or 1)

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: self._total(name) for name in _SUMMED},
            "mc": _rounded(self.mc),
            "dc": _rounded(self.dc),
            **{name: self._total(name) for name in _DROPPED},
            "fields": {
                name: {key: getattr(counts, key) for key in (*_SUMMED, *_DROPPED, "pages")}
                for name, counts in self.fields.items()
            },
        }


def _rounded(share: float) -> float:
    # One loss in a million must not read as none.
    return 1.0 if share == 1 else min(round(share, 3), 0.999)
