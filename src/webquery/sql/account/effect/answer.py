"""From a run's gaps to their effect on its answer."""

from webquery.pages.store import PageStore
from webquery.report.effect import Effect, RowsEffect, assumed_effect, cut_short
from webquery.report.entries import Gap
from webquery.sql.account.effect.damage import Damage
from webquery.sql.account.effect.queries import Queries
from webquery.sql.account.effect.relations import RowChange, TableChange, UnprovableError
from webquery.sql.account.effect.scope import Names
from webquery.sql.bind.tables import RangeTable
from webquery.sql.engine import tree
from webquery.sql.engine.database import Database
from webquery.sql.execute.output import ResultBuilder
from webquery.sql.execute.record_loader import RecordLoader
from webquery.sql.execute.steps import StepRunner
from webquery.sql.plan.compiler import Plan

_ROWS: dict[RowChange, RowsEffect] = {RowChange.SAME: "exact", RowChange.LACKING: "may-lack"}


def effect_of(
    plan: Plan, database: Database, builder: ResultBuilder, runner: StepRunner, pages: PageStore
) -> Effect:
    """Work out the effect of the gaps that a run has met, once it has ended or was stopped."""
    names = [column.name for column in builder.columns]
    gaps = [gap for gap in pages.ledger.gaps if gap.url or gap.code != "stopped"]
    was_stopped = len(gaps) < len(pages.ledger.gaps)
    damage = {
        table: _undamaged(table, database, runner, pages) for table in (*plan.ranges, *plan.lookups)
    }
    loaded = {page.url for page in pages.documents}
    for gap in gaps:
        _spread(gap, damage, pages, is_loaded=gap.url in loaded)
    for each in damage.values() if was_stopped else ():
        # Values that could not be typed are reported only at the end.
        types = dict(each.table.columns)
        each.fill(name for name in each.with_nulls if types[name] != "VARCHAR")
    effect = assumed_effect(names, has_gaps=False)
    if any(damage.values()):
        in_doubt = any(gap.url in loaded for gap in gaps)
        limits = not _keeps_first_rows(plan, builder, damage)
        try:
            answer = answer_under(plan, database, runner, damage, in_doubt=in_doubt, limits=limits)
        except (UnprovableError, RecursionError):
            return assumed_effect(names, has_gaps=True)
        columns = zip(names, answer.spread(len(names)), strict=True)
        rows = _ROWS.get(answer.rows, "may-be-wrong")
        effect = Effect(rows, {name: value.effect() for name, value in columns})
    return cut_short(effect) if was_stopped else effect


def answer_under(
    plan: Plan,
    database: Database,
    runner: StepRunner,
    damage: dict[RangeTable, Damage],
    *,
    in_doubt: bool = False,
    limits: bool = True,
) -> TableChange:
    """Give how the answer may differ, if its tables have this damage."""
    ranges = {table: damage[table].relation(_visible_names(table)) for table in plan.ranges}
    lookups = {
        node: (call.url, damage[call.table].looked_up(any_page_in_doubt=in_doubt))
        for node, call in plan.lookup_calls.items()
    }
    queries = Queries(database, runner.copies, ranges, lookups)
    return queries.query(plan.query, Names(), limits=limits)


def _undamaged(
    table: RangeTable, database: Database, runner: StepRunner, pages: PageStore
) -> Damage:
    loader = runner.loaders.get(table)
    column = "__wq_source" if isinstance(loader, RecordLoader) else "__wq_doc"
    found = database.execute(f"SELECT DISTINCT {column} FROM {table.name}").fetchall()
    numbers = [number for (number,) in found if number is not None]
    if not isinstance(loader, RecordLoader):
        return Damage(table, {pages.documents[number].url for number in numbers})
    with_nulls = [c.name for n, c in enumerate(table.columns) if n in loader.incomplete_columns]
    return Damage(table, set(map(loader.page_of, numbers)), with_nulls)


def _spread(
    gap: Gap, damage: dict[RangeTable, Damage], pages: PageStore, *, is_loaded: bool
) -> None:
    readers = pages.ledger.blame.readers(gap)
    # Where a selector finds records on the other pages, the page without any is at fault.
    is_stand_in = gap.code == "no-records" and any(
        each.pages for table, each in damage.items() if table in readers and table.range.record
    )
    for table, each in damage.items():
        each.add(gap, readers, is_loaded=is_loaded)
        if is_stand_in and gap.url in each.pages:
            each.doubt_page(gap, is_own=table in readers)
        # A listing that is short of records may be short of pages too.
        if table in readers and table.range.record and table.start_table and gap.column is None:
            damage[table.start_table].lose(
                RowChange.ANY if gap.kind == "shifted" else RowChange.LACKING
            )


def _visible_names(table: RangeTable) -> list[str]:
    shown = tree.subquery(table.node)
    assert shown is not None
    return [tree.alias(item) for item in tree.items(shown)]


def _keeps_first_rows(plan: Plan, builder: ResultBuilder, damage: dict[RangeTable, Damage]) -> bool:
    """Tell whether the rows come in the order of a listing that lost only its end.

    Whatever LIMIT and OFFSET then take, the full answer has in the same place.
    """
    if not builder.streams or builder.traced != list(plan.ranges):
        return False
    first, source = damage[plan.ranges[0]], tree.source(plan.query)
    return (
        tree.leaves(source)[0] is first.table.node
        and first.table.key is None
        and first.lost_only_last_pages
        and not (first.content or first.columns)
        and not any(each for each in damage.values() if each is not first)
        and all(join.kind in ("INNER", "LEFT") for join in tree.joins(source))
    )
