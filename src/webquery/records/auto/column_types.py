"""Chooses a column's type from sample values. A type must read them all, and lose no words."""

import re
import unicodedata
from collections.abc import Sequence

from webquery.documents.options import ReadOptions
from webquery.records.fields import Field
from webquery.records.spec import ColumnSpec
from webquery.records.types.dates import read_temporal
from webquery.records.types.interpretations import UnreadableError
from webquery.records.types.typed_column import TypedColumn

_AMOUNT = re.compile(r"(\D{0,5}?)\s?(-?\d(?:[\d.,'\s]*\d)?)(?:[.,]-)?\s?(\D{0,20})")
_CURRENCY = re.compile(
    r"USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|BRL|kr\.?|zł|Kč|руб\.?|[元円원]"
)
_CLOCK = re.compile(r"\d:\d\d")
_ZONE = re.compile(r"\d(?:Z|\s?[-+]\d\d:?\d\d)$")
_DAY = re.compile(r"\d{4}|\d\d?[-/.]\d\d?[-/.]\d\d")
_SAMPLED = 8


def type_for(texts: Sequence[str], options: ReadOptions) -> str:
    """Give the narrowest type that reads each of these values in just one way."""
    if not texts or any(len(text) > 40 for text in texts):
        return "VARCHAR"
    for kind in _number_types(texts) or _time_types(texts):
        column = TypedColumn("", ColumnSpec(name="", type=kind), options)
        column.add("", Field("", list(texts)))
        column.take()
        if all(isinstance(finding, str) for finding in column.findings()):
            return kind
    return "VARCHAR"


def unit_of(texts: Sequence[str]) -> str:
    """Give the word that follows each of these numbers, such as `comments`, if they share one."""
    found = [_AMOUNT.fullmatch(text) for text in texts]
    units = {each[3].strip().lower() if each and not each[1] else "" for each in found}
    return max(units, key=len) if len({unit.removesuffix("s") for unit in units}) == 1 else ""


def is_money(texts: Sequence[str]) -> bool:
    """Tell whether most of these are amounts with a currency."""
    found = (_AMOUNT.fullmatch(text) for text in texts[:_SAMPLED])
    marked = sum(bool(each and _names_currency(each[1] + each[3])) for each in found)
    return marked > 0.7 * len(texts[:_SAMPLED])


def looks_like_dates(texts: Sequence[str]) -> bool:
    return sum(map(_is_date, texts[:_SAMPLED])) > 0.7 * len(texts[:_SAMPLED])


def without_label(texts: Sequence[str]) -> Sequence[str]:
    labels = {text.rpartition(": ")[0] for text in texts}
    return [text.rpartition(": ")[2] for text in texts] if len(labels) == 1 else texts


def _is_date(text: str) -> bool:
    if len(text) > 40 or not _DAY.search(text) or text.isdecimal():
        return False
    try:
        read_temporal(text, "DATE", None)
    except UnreadableError:
        return False
    return True


def _names_currency(text: str) -> bool:
    has_sign = any(unicodedata.category(character) == "Sc" for character in text)
    return (has_sign and len(text.strip()) < 6) or bool(_CURRENCY.fullmatch(text.strip()))


def _number_types(texts: Sequence[str]) -> list[str]:
    texts = without_label(texts)
    found = list(filter(None, map(_AMOUNT.fullmatch, texts)))
    if len(found) < len(texts):
        return []
    # A leading zero or a long run of digits marks a code, and not a quantity.
    if any(re.match(r"0\d|\d{16}", each[2]) for each in found):
        return []
    if all(_names_currency(each[1] + each[3]) for each in found):
        return ["DECIMAL"]
    unit = unit_of(texts)
    if any(each[1] or (each[3] and not unit) for each in found) or " " in unit:
        return []
    if all(re.fullmatch(r"-?\d+|-?\d{1,3}(?:[,'\s]\d{3})+", each[2]) for each in found):
        return ["INTEGER" if all(len(each[2]) < 8 for each in found) else "BIGINT"]
    # `1.10` beside `1.9` is a version.
    places = {len(each[2].rpartition(".")[2]) for each in found if "." in each[2]}
    is_version = len(places) > 1 and any(re.search(r"\.\d+0$", each[2]) for each in found)
    return [] if is_version else ["DECIMAL" if max(places, default=0) <= 6 else "DOUBLE"]


def _time_types(texts: Sequence[str]) -> list[str]:
    if not all(_DAY.search(text) and not text.isdecimal() for text in texts):
        return []
    if any(map(_CLOCK.search, texts)):
        return ["TIMESTAMPTZ" if all(map(_ZONE.search, texts)) else "TIMESTAMP"]
    return [] if any(len(text.split()) > 5 for text in texts) else ["DATE"]
