"""Measures how much of what a list's records say is in its columns."""

import re
from collections import Counter

from webquery.documents.text import visible_text
from webquery.records.auto.columns import PageList
from webquery.records.page_records import read_records
from webquery.records.spec import RecordSpec
from webquery.settings.fields import Settings

_SAMPLED = 30
_FEWEST_WORDS = 6
_LEAST_SHARE = 0.25


def loses_text(shown: PageList, spec: RecordSpec, settings: Settings) -> bool:
    """Tell whether the columns lack most of the words in which the records differ."""
    own = [_words(" ".join(map(visible_text, record))) for record in shown.records[:_SAMPLED]]
    uses = Counter(word for words in own for word in words)
    telling = {word for word, count in uses.items() if count <= len(own) / 2}
    if len(telling) < _FEWEST_WORDS:
        return False
    fields = read_records(shown.page, spec, settings).fields
    read = " ".join(str(value) for each in fields for value in each.to_list()[: 2 * _SAMPLED])
    read = read.casefold()
    return sum(word in read for word in telling) < _LEAST_SHARE * len(telling)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text.casefold()))
