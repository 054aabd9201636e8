"""Make a query's error name and point at the word that is wrong."""

import re
from itertools import pairwise

from webquery.errors import Error, QueryError, Span
from webquery.settings.fields import Settings
from webquery.sql.diagnose.keywords import Correction, KeywordSearch
from webquery.sql.diagnose.names import KnownNames, suggest_name
from webquery.sql.diagnose.selectors import move_into_query
from webquery.sql.engine.database import Database
from webquery.sql.engine.python_calls import catalog
from webquery.sql.syntax.arguments import Arguments
from webquery.sql.syntax.spelling import did_you_mean
from webquery.sql.syntax.statement import TokenPass
from webquery.sql.syntax.tokens import Token, loose_tokens

_LONGEST_TYPED = 50_000
_OF_NAMES = ("unknown-function", "unknown-column", "unknown-table", "unknown-name")
_NEAR = re.compile(r'^Syntax error at or near(?: ".*")?$', re.MULTILINE)


def pinpoint(
    error: QueryError, text: str, database: Database, settings: Settings, names: KnownNames
) -> None:
    """Improve, in place, the error that the query `text` raised."""
    if error.text is not None:
        if error.code == "bad-selector":
            move_into_query(error, loose_tokens(text), database.parameters)
        return
    is_unexpected = error.code == "syntax" and error.cause.startswith(("Syntax error", "Expected"))
    may_be_a_slip = is_unexpected or error.code in (*_OF_NAMES, "bad-argument")
    if not may_be_a_slip or len(text) > _LONGEST_TYPED or "did you mean" in (error.remedy or ""):
        return

    def parse(query: str) -> QueryError | None:
        try:
            rewriter = TokenPass(Arguments(database.parameters), settings, database.type_named)
            statement = rewriter.run(query)
            for sql in (*statement.links.values(), statement.query):
                database.parse(sql)
        except Error as failure:
            return failure if isinstance(failure, QueryError) else error
        return None

    tokens, search = loose_tokens(text), KeywordSearch(text, parse)
    if parse(text):
        _mend_syntax(error, tokens, search)
    elif error.code in _OF_NAMES and error.span:
        suggest_name(error, tokens, names, settings)
        _mend_alias(error, tokens, search)


def _mend_syntax(error: QueryError, tokens: list[Token], search: KeywordSearch) -> None:
    word = _word_at(error.span, tokens)
    if error.code != "syntax" and word is None:
        return
    is_reserved = word is not None and word.text.lower() in catalog().reserved
    if word and is_reserved and search.accepts_name(word):
        error.cause = f"Syntax error at {word.text}, which is a keyword"
        error.remedy = f'if it is a name, put it in double quotes: "{word.text}"'
    elif correction := search.find(error):
        _blame(error, correction)
    elif word:
        # DuckDB saw our rewriting of the word, if it is one of ours.
        error.cause = _NEAR.sub(f'Syntax error at or near "{word.text}"', error.cause)


def _mend_alias(error: QueryError, tokens: list[Token], search: KeywordSearch) -> None:
    """In `FROM books LEFF JOIN`, the slip is an alias, which hides the name `books`."""
    table = _word_at(error.span, tokens)
    if error.code != "unknown-table" or table is None:
        return
    for token, after in pairwise(tokens):
        is_alias = after.kind == "word" and after.text.lower() not in catalog().keywords
        fitting = search.fitting(after) if is_alias and token.key == table.key else []
        if meant := [each for each in fitting if each.lower() in catalog().reserved]:
            _blame(error, Correction(after, meant))
            return


def _blame(error: QueryError, correction: Correction) -> None:
    word, meant = correction
    if error.span == word.span and error.code != "syntax":  # It says already what the word is not.
        error.remedy = did_you_mean(meant, error.remedy or "")
        return
    error.cause, error.remedy = f'Syntax error at "{word.text}"', did_you_mean(meant)
    error.span, error.code = word.span, "syntax"


def _word_at(span: Span | None, tokens: list[Token]) -> Token | None:
    starts = (token for token in tokens if span and token.start == span.start)
    return next((token for token in starts if token.kind == "word"), None)
