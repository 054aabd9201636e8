"""Path regular expressions (WebSQL, section 3), as values."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class LinkStep:
    """A step along a link: `#>`, `->` or `=>`."""

    kind: Literal["fragment", "local", "global"]


@dataclass(frozen=True, slots=True)
class DefinedLink:
    """A step along a link of a type that the query defines."""

    name: str


@dataclass(frozen=True, slots=True)
class Assignment:
    """One parameter of a `NEXT(...)`: set from the page by a selector, or counted on."""

    name: str
    selector: str | None = None
    increment: int = 0


@dataclass(frozen=True, slots=True)
class NextStep:
    """A step to a listing's next page: `NEXT(...)` or, with no assignments, `[next]`."""

    assignments: tuple[Assignment, ...] = ()


@dataclass(frozen=True, slots=True)
class Go:
    """A `GO` step: open the URL that a value gives."""

    slot: int


@dataclass(frozen=True, slots=True)
class Filling:
    """One condition of a SUBMIT. `slots` are the places of its values among the walk's."""

    caption: str | None
    operator: str
    slots: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Submit:
    """A `SUBMIT` step: fill a form in, and send it."""

    fillings: tuple[Filling, ...]
    area: str | None = None
    """A selector for the part of the page that holds the form."""
    splits: bool = False
    """True for `SUBMIT ALL`, which sends as many narrower searches as it takes."""


@dataclass(frozen=True, slots=True)
class Choose:
    """A `CHOOSE` step: follow the link or the option that a value names."""

    slot: int
    area: str | None = None


@dataclass(frozen=True, slots=True)
class Sequence:
    """Paths one after another. With no parts it is `=`, the path of length zero."""

    parts: tuple["Path", ...]


@dataclass(frozen=True, slots=True)
class Alternation:
    """A choice of paths, written with `|`."""

    parts: tuple["Path", ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    """A path taken from `least` to `most` times. None means no upper bound."""

    part: "Path"
    least: int
    most: int | None


Step = LinkStep | DefinedLink | NextStep | Go | Submit | Choose
Path = Step | Sequence | Alternation | Repeat
STAY = Sequence(())


def steps_of(path: Path) -> Iterator[Step]:
    if isinstance(path, Sequence | Alternation):
        for part in path.parts:
            yield from steps_of(part)
    elif isinstance(path, Repeat):
        yield from steps_of(path.part)
    else:
        yield path


def unrolled_size(path: Path) -> int:
    """Count the parts that the path has once its `{m,n}` are written out."""
    if isinstance(path, Sequence | Alternation):
        return sum(map(unrolled_size, path.parts)) or 1
    if isinstance(path, Repeat):
        return unrolled_size(path.part) * max(path.least, path.most or 1)
    return 1


def uses_forms(path: Path) -> bool:
    return any(isinstance(step, Submit | Choose) for step in steps_of(path))


def stays_on_host(path: Path) -> bool:
    """Tell whether a path leads to further pages, and only by `->` and the built-in `[next]`."""
    steps = set(steps_of(path)) - {LinkStep("fragment")}
    return bool(steps) and steps <= {LinkStep("local"), NextStep()}


def locality(path: Path) -> Literal["this server", "other servers", "unbounded"]:
    """Tell how far the path can reach, the measure of cost that the paper proposes."""
    if isinstance(path, Sequence | Alternation):
        reaches = {locality(part) for part in path.parts}
        if "unbounded" in reaches:
            return "unbounded"
        return "other servers" if "other servers" in reaches else "this server"
    if isinstance(path, Repeat):
        reach = locality(path.part)
        return "unbounded" if path.most is None and reach != "this server" else reach
    leaves = isinstance(path, DefinedLink | Go) or path == LinkStep("global")
    return "other servers" if leaves else "this server"
