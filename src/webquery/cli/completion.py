"""What Tab offers at the prompt."""

import re
from collections.abc import Collection, Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

RANGE_COLUMNS = {
    "Document": "url title text type length modif depth status headers source markdown metadata "
    "score",
    "Anchor": "base href label kind rel raw line",
    "Resource": "base href tag raw line",
    "Section": "url heading level markdown base text",
    "Condition": "form attribute kind operators domain fields",
    "Record": "base",
}
_KEYWORDS = (
    "SELECT,DISTINCT,FROM,WHERE,GROUP BY,HAVING,ORDER BY,LIMIT,OFFSET,JOIN,LEFT JOIN,UNION,WITH,"
    "EXPLAIN,ANALYZE,BETWEEN,SUCH THAT,MATCHES,COLUMNS,CONFORMS TO,EXPECT,MENTIONS,CONTAINS,"
    "OPTIONAL,REQUIRED,DEFINE LINK,SUBMIT(,CHOOSE(,protocol(,server(,path(,filename(,fragment(,"
    "doc(,link_status(,pick(,pick_all(,completeness(,count(,read_csv(,read_parquet("
)
_RANGE = re.compile(rf"\b({'|'.join(RANGE_COLUMNS)})\s+(\w+)\s+SUCH\b", re.I)


class QueryCompleter(Completer):
    def __init__(self, commands: Collection[str], parameters: Collection[str]) -> None:
        self._commands = commands
        self._parameters = parameters

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        before = document.text_before_cursor
        if before.count("'") % 2:
            return
        typed = re.split(r"[^\w.$]", before[-100:])[-1]
        for word in self._words(document.text, typed):
            if word.lower().startswith(typed.lower()):
                yield Completion(word, -len(typed))

    def _words(self, text: str, typed: str) -> list[str]:
        if typed.startswith("."):
            return list(self._commands)
        if typed.startswith("$"):
            return [f"${name}" for name in self._parameters]
        variable, dot, _ = typed.partition(".")
        if not dot:
            return [*RANGE_COLUMNS, *_KEYWORDS.split(",")]
        # The SELECT list is typed before the FROM clause that says what its variables are.
        kinds = [kind.title() for kind, name in _RANGE.findall(text) if name == variable]
        columns = " ".join([*(RANGE_COLUMNS[kind] for kind in kinds or RANGE_COLUMNS), "position"])
        return [f"{variable}.{column}" for column in dict.fromkeys(columns.split())]
