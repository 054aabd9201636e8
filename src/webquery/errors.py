"""Every error and warning that webquery raises."""

from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of the user's own text, in characters, the end excluded."""

    start: int
    end: int


class Error(Exception):
    """Something failed. `cause` says what, and `remedy` what the user can do about it."""

    def __init__(self, cause: str, *, remedy: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\nRemedy: {self.remedy}" if self.remedy else self.cause


class UsageError(Error):
    """The call is wrong: a setting, an argument or a file that describes the job."""


class QueryError(UsageError):
    """A query or selector is wrong. `span` is the place at fault in `text`, where known."""

    def __init__(
        self,
        cause: str,
        *,
        remedy: str | None = None,
        span: Span | None = None,
        text: str | None = None,
    ) -> None:
        super().__init__(cause, remedy=remedy)
        self.span = span
        self.text = text

    def __str__(self) -> str:
        remedy = f"Remedy: {self.remedy}" if self.remedy else ""
        return "\n".join(filter(None, [self.cause, self._excerpt(), remedy]))

    def _excerpt(self) -> str:
        if self.span is None or self.text is None:
            return ""
        start = min(self.span.start, len(self.text))
        line_start = self.text.rfind("\n", 0, start) + 1
        shown_from = max(line_start, start - 60)
        line = self.text[shown_from : start + 60].partition("\n")[0].replace("\t", " ")
        column = start - shown_from
        number = self.text.count("\n", 0, start) + 1
        label = f"  line {number}: "
        carets = "^" * max(1, min(self.span.end - start, len(line) - column))
        return f"{label}{line}\n{' ' * (len(label) + column)}{carets}"


class SourceError(Error):
    """A source that the user named cannot be had or cannot be read."""


class RefusedError(SourceError):
    """A server's caller named what is kept from callers: a file, or a private address."""


class LimitError(Error):
    """Input or work went past a limit. The remedy names the setting."""


class IncompleteWarning(UserWarning):
    """An answer has gaps; its report lists them."""
