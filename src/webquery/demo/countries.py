"""The made-up countries of the sample web, which four of its sites tell of."""

import csv
from pathlib import Path
from typing import NamedTuple


class Country(NamedTuple):
    name: str
    capital: str
    population: int
    language: str
    currency: str
    colours: list[str]
    summary: str
    places: list[str]
    """Besides the capital."""

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")


def _read() -> list[Country]:
    lines = Path(__file__).with_name("countries.csv").read_text("utf-8").splitlines()
    return [
        Country(
            name,
            capital,
            int(people),
            language,
            currency,
            flag.split("|"),
            summary,
            towns.split("|"),
        )
        for name, capital, people, language, currency, flag, summary, towns in csv.reader(lines[1:])
    ]


COUNTRIES = _read()


def named(name: str) -> Country | None:
    return next((c for c in COUNTRIES if name.lower() in (c.name.lower(), c.slug)), None)
