"""Translate DuckDB's errors into ours, each with a code and a remedy."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from webquery.errors import Error, LimitError, QueryError, SourceError, Span

_HIDDEN_CANDIDATE = re.compile(r'(?:, )?"[^"\s]*__wq\w*"')
_CANDIDATES = re.compile(r"\n(?:Candidate \w+:|Did you mean) (.*)")
_UNKNOWN_COLUMN = re.compile(r'Referenced column "?(.+?)"? not found in FROM')
# The first pattern that DuckDB's message matches gives the error's code.
_CODES = (
    (r"^(\w+ )?(function|macro) with name .* does not exist", "unknown-function"),
    (r"^table with name .* does not exist", "unknown-table"),
    (r"with name .* does not exist", "unknown-name"),
    (r"^referenced table", "unknown-table"),
    (r"^referenced column|not have a column|side of join|not found in from", "unknown-column"),
    (r"^ambiguous reference", "ambiguous-column"),
    (r"^only select statements", "not-select"),
    (r"^no function matches|^cannot (compare|mix)", "type-mismatch"),
    (r"disabled by configuration", "refused-function"),
)
_CODES_BY_KIND = {"Parser": "syntax", "Conversion": "bad-value"}
UNKNOWN_NAME_CODES = ("unknown-function", "unknown-table", "unknown-name")
"""The codes of errors that no column of a source can put right."""
_REMEDIES = (
    (
        r"csv error on line|when sniffing file|csv parser|invalid unicode.*csv",
        "this is DuckDB's strict reader; Record r SUCH THAT base = 'name.csv' reads such files",
    ),
    (
        "only select statements",
        "run a SELECT; PIVOT needs its values listed with IN (...), and -o writes a file",
    ),
    ("syntax error", "check the SQL here; a range reads Document d SUCH THAT start path d"),
    ("combining join type", "join a range that uses a column on its left by comma or LEFT JOIN"),
    (
        "in lateral join conditions|with a scalar subquery|BoundSubquery|cannot contain subq",
        "doc(), link_status() and pick() run as subqueries: call them in a CTE, or in WHERE",
    ),
    (
        "correlated|lambda expr|unnest not|lateral join cannot",
        "compute the URL in a subquery or CTE, and use its column",
    ),
    ("ambiguous", "put the table's name before the column"),
    (
        "not found in from|not have a column|referenced table|side of join",
        "check the name's spelling",
    ),
    ("group by", "add the column to GROUP BY, or wrap it in any_value()"),
    ("extension", "fetch with Record r SUCH THAT base = 'URL'; DuckDB never uses the network"),
    ("disabled by configuration", "a server's callers read the web alone: use a Record range"),
    ("with name .* does not exist", "check the name's spelling; a file's name goes in quotes"),
    ("could not convert|conversion", "use TRY_CAST, or give the column its type in COLUMNS"),
    ("no function matches|cannot compare|cannot mix", "cast the value, as in x::VARCHAR"),
)


@dataclass(frozen=True, slots=True)
class DuckDBError:
    """An error as DuckDB reported it. `error` translates it."""

    kind: str
    message: str
    location: str | None
    errno: int | None = None

    @classmethod
    def of_exception(cls, error: Exception) -> Self:
        text = str(error)
        try:
            details, _ = json.JSONDecoder().raw_decode(text, max(text.find("{"), 0))
            message, number = details["exception_message"], details.get("errno")
            if '{"exception_type"' in message:  # A background write wraps its own failure.
                return cls.of_exception(Exception(message))
            return cls(
                details["exception_type"], message, details.get("location"), number and int(number)
            )
        except (ValueError, KeyError, TypeError):  # The Python binding's own errors are plain.
            return cls(type(error).__name__, text, None)

    @property
    def code(self) -> str:
        first_line = self.message.partition("\n")[0]
        codes = (code for pattern, code in _CODES if re.search(pattern, first_line, re.I))
        return next(codes, _CODES_BY_KIND.get(self.kind, QueryError.code))

    @property
    def unknown_column(self) -> str | None:
        """The unqualified name that no table of the FROM clause has, if that is the error."""
        match = _UNKNOWN_COLUMN.search(self.message)
        return match[1] if match else None

    def error(self, span_of: Callable[[int, int], Span | None] | None) -> Error:
        lines = _HIDDEN_CANDIDATE.sub("", self.message).replace(": :", ":").replace(": ,", ":")
        lines = lines.replace("Values list ", "Table ")
        lines = re.sub(r"\s*Candidate \w+:\s*$", "", lines)
        first, *more = [line.strip() for line in lines.splitlines() if line.strip()] or [""]
        if self.kind.replace(" ", "").startswith("OutofMemory"):
            return LimitError(
                f"The query ran out of memory: {first}",
                remedy="raise --sql-memory",
                code="sql-memory",
                setting="sql_memory",
            )
        if "only select statements" in first.lower():
            cause = "This is no SELECT that can be planned before it runs"
        elif "extension" in lines.lower() and re.search(r"\b(httpfs|azure)\b", lines):
            cause = "DuckDB's file functions read local files only"
        else:
            cause = "\n".join([first[:1].upper() + first[1:], *more[:6]])
        remedy = next(
            (remedy for pattern, remedy in _REMEDIES if re.search(pattern, lines, re.I)),
            "correct the query; DuckDB's manual describes its SQL",
        )
        if self.kind == "IO":
            return SourceError(cause, remedy="check the file's name, and the space on its disk")
        span = span_of(*json.loads(self.location)) if span_of and self.location else None
        return QueryError(cause, remedy=remedy, span=span, code=self.code)


def candidates_in(cause: str) -> list[str]:
    """Give the names that DuckDB offered in place of an unknown one, without their tables."""
    quoted = re.findall(r'"([^"]*)"', " ".join(_CANDIDATES.findall(cause)))
    return [name.rpartition(".")[2] for name in quoted]


def without_candidates(cause: str) -> str:
    return _CANDIDATES.sub("", cause)


def is_interruption(error: RuntimeError) -> bool:
    """Tell whether DuckDB's Python binding is reporting that its query was interrupted."""
    return "interrupted" in str(error).lower()
