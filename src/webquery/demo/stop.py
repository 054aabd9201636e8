"""One stop of the tour."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class TourStop(NamedTuple):
    """One step of the tour: a `webquery` command and the text that introduces it."""

    order: int
    title: str
    text: str
    arguments: tuple[str, ...]
    """The command's arguments. `$SITE` and the like stand for origins, `$TMP` for a folder."""
    status: int = 0
    """The exit status that the command is meant to have."""
    first: tuple[str, ...] = ()
    """The arguments of a command that prepares for it, and must succeed."""


def filled(arguments: Iterable[str], variables: Mapping[str, str]) -> list[str]:
    for name in sorted(variables, key=len, reverse=True):
        arguments = [text.replace(f"${name}", variables[name]) for text in arguments]
    return list(arguments)
