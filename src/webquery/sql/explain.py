"""EXPLAIN: the plan in words and, with ANALYZE, what each step cost and what it counted."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from webquery.navigation.paths import locality
from webquery.sql.engine import tree
from webquery.sql.engine.database import Database
from webquery.sql.engine.probes import Prober
from webquery.sql.engine.tree import Node
from webquery.sql.execute.steps import StepRunner, fetches
from webquery.sql.plan.compiler import Plan
from webquery.sql.plan.planner import Copy, Fill, Loop, Step
from webquery.sql.syntax.masking import masked_query

if TYPE_CHECKING:
    from webquery.sql.account.completeness import Accountant


class Explainer:
    """Writes the lines of EXPLAIN. For ANALYZE, set `measured` and `accountant` after the run."""

    def __init__(self, plan: Plan, database: Database, divided: bool) -> None:
        self.measured: StepRunner | None = None
        self.accountant: Accountant | None = None
        self._plan = plan
        self._database = database
        self._divided = divided
        self._text = masked_query(plan.text)

    def lines(self, rows: int | None) -> list[str]:
        if self._divided:
            summary = "Give rows a batch at a time, as they are found"
            if tree.modifiers(self._plan.query).limit:
                summary += "; stop fetching at the LIMIT"
        else:
            summary = "Give the result once, when all has been read"
        counted = [] if rows is None else [f"  rows: {rows:,}"]
        return [*self._steps(self._plan.steps), summary, *counted]

    def _steps(self, steps: Sequence[Step]) -> Iterator[str]:
        for step in steps:
            if isinstance(step, Loop):
                yield "Repeat until nothing is new"
                yield from (f"  {line}" for line in self._steps(step.steps))
            elif isinstance(step, Copy):
                if step is not self._plan.steps[-1] or self._divided:
                    yield "Store a subquery whose rows could change between readings"
            else:
                yield self._heading(step)
                yield from (f"  {line}" for line in self._details(step))

    def _heading(self, fill: Fill) -> str:
        written = self._text[fill.span.start : fill.span.end] if fill.span else ""
        if fill.url_choices:
            return (
                f"Look up {fill.label.removesuffix('()')}({self._as_written(fill.url_choices[0])})"
            )
        return " ".join(written.split())

    def _details(self, fill: Fill) -> Iterator[str]:
        table = fill.table
        yield f"locality: {_locality(fill)}"
        if not fill.url_choices:
            names = [column.name for column in table.columns] + [p.selector for p in table.picks]
            unknown = table.range.has_own_columns and not self.measured
            listed = "the source's own" if unknown else ", ".join(names) or "none"
            yield f"columns: {listed}"
        if math.isfinite(fill.max_depth):
            yield f"to depth: {max(0, fill.max_depth)}"
        if terms := Prober(self._database).usable_terms(fill.scope):
            yield f"only where: {' AND '.join(map(self._as_written, terms))}"
        if self.measured:
            cost, sources = self.measured.costs[table], self.measured.loaders[table].sources
            documents = "" if table.role == "status" else f", documents: {sources:,}"
            yield f"requests: {cost.requests:,}{documents}, time: {cost.seconds:.2f} s"
        if self.accountant and table.range.record:
            for operator, rows, c in self.accountant.stages(table):
                yield (
                    f"{operator + ':':9}{rows:,} rows, "
                    f"{c.missing_elements:,} of {c.elements:,} elements and "
                    f"{c.missing_values:,} of {c.values:,} values missing, "
                    f"MC {c.to_dict()['mc']:.3f}, DC {c.to_dict()['dc']:.3f}"
                )

    def _as_written(self, expression: Node) -> str:
        """Print an expression with its look-ups as the user wrote them."""
        shown = tree.copy_of(expression)
        for original, copied in list(zip(tree.walk(expression), tree.walk(shown), strict=True)):
            if lookup := self._plan.lookup_calls.get(id(original)):
                call = self._database.expression(f"{lookup.function}(__0)", lookup.url)
                tree.replace_node(copied, call)
        return masked_query(self._database.expression_text(shown).replace("$__wq_", "$"))


def _locality(fill: Fill) -> str:
    range_ = fill.table.range
    if not fetches(fill):
        return "no request"
    if range_.start == "index":
        return "other servers"
    reach = locality(range_.path)
    is_anywhere = range_.start == "computed" and fill.table.start_table is None
    return "other servers" if is_anywhere and reach == "this server" else reach
