"""The made-up countries of the sample web, which four of its sites tell of."""

from typing import NamedTuple


class Country(NamedTuple):
    name: str
    capital: str
    population: int
    language: str
    currency: str
    colours: tuple[str, str, str]
    summary: str
    places: tuple[str, str, str]
    """Besides the capital."""

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")


COUNTRIES = (
    Country(
        "Norvale",
        "Eldhavn",
        4_180_000,
        "Norvalian",
        "crown",
        ("#17456e", "#f4f1e8", "#d9a521"),
        "A long coast of fjords, where the ferries outnumber the trains.",
        ("Skarvik", "Tindal", "Frostmere"),
    ),
    Country(
        "Costa Brisa",
        "Puerto Alba",
        9_640_000,
        "Brisan",
        "real",
        ("#d1495b", "#fdf0d5", "#00798c"),
        "Terraced hills above a warm sea, known for lemons and late suppers.",
        ("Miramonte", "Las Salinas", "Cabo Verano"),
    ),
    Country(
        "Ostrania",
        "Velegrad",
        21_350_000,
        "Ostran",
        "florin",
        ("#2f6b3c", "#ffffff", "#8c2f39"),
        "Wheat plains and river ports, between two ranges of mountains.",
        ("Dubrava", "Zlatna", "Karsk"),
    ),
    Country(
        "Tamaru",
        "Port Kea",
        312_000,
        "Tamaruan",
        "shell",
        ("#0f8b8d", "#ffe9a8", "#143642"),
        "Forty islands round a lagoon, nine of them inhabited.",
        ("Motu Iti", "Halela", "Anse Noire"),
    ),
)


def named(name: str) -> Country | None:
    return next((c for c in COUNTRIES if name.lower() in (c.name.lower(), c.slug)), None)
