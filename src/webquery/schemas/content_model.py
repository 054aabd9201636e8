"""Which children an element must have, in the terms that DTDs and XML Schemas share."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


class Child(NamedTuple):
    name: str
    least: int
    most: int | None


class Group(NamedTuple):
    """A sequence of particles, or a choice among them."""

    is_choice: bool
    members: "tuple[Child | Group, ...]"
    least: int
    most: int | None


@dataclass(eq=False, slots=True)
class ElementType:
    is_leaf: bool = False
    has_default: bool = False
    content: Group = field(default=Group(False, (), 1, 1))
    children: dict[str, "ElementType"] = field(default_factory=dict)
    attributes: dict[str, bool] = field(default_factory=dict)
    """Whether each is required."""


def lacking(content: Group, present: Counter[str]) -> Counter[str]:
    """The children that are wanted and absent. An unmet choice has a name like `a|b`.

    Order is not judged: a child out of place is invalid, but it is not missing.
    """
    mentions = Counter(child.name for child in children_in(content))
    # A name that stands twice in the model does not tell which of its groups is in use.
    telling = Counter({name: n for name, n in present.items() if mentions[name] == 1})
    return _wanted(content, 1, present, telling) - present


def children_in(particle: Child | Group) -> Iterator[Child]:
    if isinstance(particle, Child):
        yield particle
    else:
        for member in particle.members:
            yield from children_in(member)


def _wanted(
    particle: Child | Group, times: int, present: Counter[str], telling: Counter[str]
) -> Counter[str]:
    if isinstance(particle, Child):
        return Counter({particle.name: particle.least * times})
    rounds = max(particle.least * times, _rounds(particle, telling))
    if particle.most is not None:
        rounds = min(rounds, particle.most * times)
    wanted: Counter[str] = Counter()
    if not rounds:
        return wanted
    if not particle.is_choice:
        for member in particle.members:
            wanted.update(_wanted(member, rounds, present, telling))
        return wanted
    names = dict.fromkeys(child.name for child in children_in(particle))
    found = sum(present[name] for name in names)
    if rounds == 1 and found:
        begun = [m for m in particle.members if any(present[c.name] for c in children_in(m))]
        options = [_wanted(member, 1, present, telling) for member in begun]
        return min(options, key=lambda option: (option - present).total())
    for member in particle.members:
        if used := _uses(member, telling):
            wanted.update(_wanted(member, used, present, telling))
    if found < rounds and names and not any(map(_may_be_empty, particle.members)):
        wanted["|".join(names)] += rounds - found
    return wanted


def _rounds(group: Group, telling: Counter[str]) -> int:
    """How often, at least, the group's content was begun."""
    uses = [_uses(member, telling) for member in group.members]
    return sum(uses) if group.is_choice else max(uses, default=0)


def _uses(particle: Child | Group, telling: Counter[str]) -> int:
    """How often, at least, the particle must stand to account for the children."""
    found = telling[particle.name] if isinstance(particle, Child) else _rounds(particle, telling)
    return -(-found // particle.most) if particle.most else min(found, 1)


def _may_be_empty(particle: Child | Group) -> bool:
    if isinstance(particle, Child) or not particle.least:
        return not particle.least
    return (any if particle.is_choice else all)(map(_may_be_empty, particle.members))
