"""Turn a user's words and a page's text into what SQLite's FTS5 takes."""

import re
import unicodedata

_TERM = re.compile(r'["“„]([^"“”]*)["”“]|([^\s"“”„]+)')
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
# FTS5 folds accents, but these letters are no accented ones to Unicode.
_FOLDED = {
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ı": "i",
    "\xad": "",
}
_FOLDABLE = re.compile("[ßæÆœŒøØłŁđĐı\xad]")


def searchable(text: str) -> str:
    """Fold what the tokenizer does not, and set apart the letters of scripts without spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
        text = _FOLDABLE.sub(lambda letter: _FOLDED[letter[0].lower()], text)
        text = _UNSPACED.sub(r" \g<0> ", text)
    return text.replace("\0", " ")


def match_expression(words: str) -> str:
    """Ask for every word, and for words in quotation marks as a phrase. Nothing is an operator."""
    terms = dict.fromkeys(searchable(phrase or word) for phrase, word in _TERM.findall(words))
    return " ".join('"' + term.replace('"', '""') + '"' for term in terms if term.strip())
