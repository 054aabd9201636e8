"""What a run's gaps may have done to its answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

RowsEffect = Literal["exact", "may-lack", "may-be-wrong"]
ColumnEffect = Literal["exact", "at-least", "at-most", "unsure"]

_NAMED = 4
_ROWS = {
    "may-lack": "rows may be missing",
    "may-be-wrong": "rows may be missing, and some that are shown may not belong",
}
_COLUMNS = {
    "at-least": ("is at least what is shown", "are at least what is shown"),
    "at-most": ("is at most what is shown", "are at most what is shown"),
    "unsure": ("may be wrong or missing", "may be wrong or missing"),
}


@dataclass(frozen=True, slots=True)
class Effect:
    """How an answer may differ from the one that a run without gaps would give.

    A column's entry compares each row's true value with the one shown. A NULL bounds nothing.
    """

    rows: RowsEffect
    columns: Mapping[str, ColumnEffect]

    def to_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, "columns": dict(self.columns)}

    def __str__(self) -> str:
        """Say it in plain words, as a clause with no capital and no full stop."""
        clauses = []
        for effect, (one, many) in _COLUMNS.items():
            if names := [name for name, its in self.columns.items() if its == effect]:
                clauses.append(f"{_listed(names)} {many if names[1:] else one}")
        if self.rows == "exact":
            return "; ".join(clauses) or "the gaps do not change this result"
        if not clauses and self.columns and self.rows == "may-lack":
            return "rows may be missing; those shown are right"
        return "; ".join([_ROWS[self.rows], *clauses])


def assumed_effect(columns: Iterable[str], *, has_gaps: bool) -> Effect:
    """Give the effect where no plan was analysed: none without gaps, and any with them."""
    if has_gaps:
        return Effect("may-be-wrong", dict.fromkeys(columns, "unsure"))
    return Effect("exact", dict.fromkeys(columns, "exact"))


def cut_short(effect: Effect) -> Effect:
    """Give the effect on an answer of which only the first rows were delivered."""
    return replace(effect, rows="may-lack") if effect.rows == "exact" else effect


def _listed(names: list[str]) -> str:
    if len(names) > _NAMED:
        names = [*names[: _NAMED - 1], f"{len(names) - _NAMED + 1:,} more columns"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
