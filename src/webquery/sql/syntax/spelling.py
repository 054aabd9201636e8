"""Find the known words that a misspelt one may stand for."""

from collections.abc import Iterable, Sequence

_LONGEST_WORD = 64
_MOST_OFFERED = 3


def slips(word: str, meant: str) -> int | None:
    """Count the letters added, dropped, changed or swapped. None if they are too many for a typo.

    >>> slips("FORM", "from"), slips("Dcoumnet", "Document"), slips("FORM", "FOUND")
    (1, 2, None)
    """
    word, meant = word.lower(), meant.lower()
    most = 1 if len(meant) < 6 else 2
    if abs(len(word) - len(meant)) > most or len(set(word) ^ set(meant)) > 2 * most:
        return None
    # The optimal string alignment distance, one row at a time.
    earlier, row = [0], list(range(len(meant) + 1))
    for i, letter in enumerate(word):
        following = [i + 1]
        for j, other in enumerate(meant):
            count = min(row[j + 1] + 1, following[j] + 1, row[j] + (letter != other))
            if i and j and (word[i - 1], letter) == (other, meant[j - 1]):
                count = min(count, earlier[j - 1] + 1)
            following.append(count)
        earlier, row = row, following
    return row[-1] if row[-1] <= most else None


def closest(word: str, known: Iterable[str]) -> list[str]:
    """Give the names that the fewest slips turn into `word`, or else one that is much like it."""
    from difflib import get_close_matches

    word = word[:_LONGEST_WORD].lower()
    names = {name.lower(): name for name in known if name.lower() != word}
    # Any name of one letter is one slip from any other.
    counts = {name: n for name in names if (n := slips(word, name)) and n < len(word)}
    fewest = min(counts.values(), default=0)
    near = [name for name, count in counts.items() if count == fewest]
    return [names[name] for name in near or get_close_matches(word, names, 1, 0.75)][:_MOST_OFFERED]


def did_you_mean(meant: Sequence[str], otherwise: str = "") -> str:
    """Word a remedy: the question, if there is anything to offer, and then the usual advice."""
    if not meant:
        return otherwise
    question = f"did you mean {' or '.join(meant[:_MOST_OFFERED])}?"
    return f"{question} {otherwise[:1].upper()}{otherwise[1:]}".rstrip()
