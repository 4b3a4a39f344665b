"""Hold a table against each of its parents: one query on a sample of them, and one on all."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.infer import families
from profiler.infer.keys.sampled_table import SampledTable
from profiler.measure.survey import Survey, open_columns
from profiler.model.calendar import DAY, FUTURE, HOUR, Grain, wall_second
from profiler.model.errors import QueryError
from profiler.model.families import Family, FamilyCounts, Tally
from profiler.model.invariants import Invariant
from profiler.model.metric import ROWS, MetricKey
from profiler.model.partitions import Partitions
from profiler.model.table import ForeignKey, find_name
from profiler.sql.families import Join

_SAMPLED_PARENTS = 1500
_STRETCHES = np.array([0.15, 0.35, 0.55])  # of the way through the parents, so that a fault is in one at most


def read_family(child: Survey, key: ForeignKey, parent: Survey) -> Family | None:
    """None where nothing can be said of them."""
    stated = stated_totals(child, key, parent)
    tables = [SampledTable(it.scope.table, it.sample, it.shape, it.rows) for it in (child, parent)]
    span = _span(child, parent)
    longest = families.longest_wait(span) if span else np.inf
    names = set(open_columns(child.scope.table, child.shape, child.settings))
    sums = families.sums_of(tables[0], [it for it in families.amounts_of(tables[0], key.columns) if it in names], key)
    amounts = families.amounts_of(tables[1], key.parent_columns) if sums else []
    if not stated and (
        child is parent
        or any(it.shape.landing.kind.repeats_ids for it in (child, parent))
        or not min(child.rows, parent.rows) >= tuning.MANY
        or child.rows > tuning.MOST_CHILDREN * parent.rows
        or (span and families.keeps_gaining_children(tables[0], key, tables[1], longest))
        or not (span or families.may_add_up(tables[0], sums, tables[1], amounts))
    ):
        return None
    try:
        sums = sums if amounts else []
        rows = child.engine.query(
            _join(child, key, parent).sample(_stretches(parent, span), _SAMPLED_PARENTS, amounts, sums)
        )
    except QueryError:
        rows = []
    figures = np.array(rows, dtype=np.float64).reshape(-1, 4 + len(amounts) + len(sums))
    figures[:, 2:4] *= span is not None
    family = families.family_of(key, figures, amounts, sums, longest, bool(stated))
    found = (it for it in family.totals if it.column not in {own.column for own in stated})
    return replace(family, totals=(*stated, *found))


def stated_totals(child: Survey, key: ForeignKey, parent: Survey) -> list[Invariant]:
    """With the parent's names as it spells them."""
    own = (it for it in child.settings.invariants if it.parent and find_name(it.parent, [key.parent]))
    return [replace(it, parent=key.parent, column=name) for it in own if (name := parent.scope.table.find(it.column))]


def read_counts(child: Survey, timed: Survey, family: Family, parent: Survey) -> FamilyCounts | None:
    """`timed` is the child with the time that it has borrowed, if any."""
    span, clock = _span(timed, parent), replace(parent.scope, alias="o").clock
    is_watched = span is not None and family.first_wait is not None
    is_watched &= timed.shape.time is not None or family.coverage >= tuning.BORN_WITH
    if not (is_watched or family.totals):
        return None
    where, recent, until, partitions = [], [], (FUTURE, FUTURE), None
    if span and clock:
        # Parents whose children are not due yet, or whose children's table has stopped, are left for later.
        reach = wall_second(child.scope.as_of, child.scope.zone) - _lag(timed)
        reach = min(reach, timed.census.span[1] + 1) if timed.census.span else reach
        if timed.scope.table.borrowed and timed.census.span and timed.census.span[1] % DAY == 0:
            reach -= 1  # a date does not say how much of its day has been loaded
        until = (reach - int(family.first_wait or 0), reach - int(family.last_wait or 0))
        where = [clock.between(span[0], clock.end)]
        recent = [child.scope.clock.since(span[0] - DAY)] if child.scope.clock and child.keys_since is not None else []
        grain = parent.grain if parent.grain and parent.grain.is_coarse else Grain.DAY
        partitions = Partitions.covering(*span, grain, parent.scope.zone)
    rows = child.engine.query(_join(child, family.key, parent).counts(where, recent, until, family.totals))
    days, *figures = np.array(rows, dtype=np.float64).reshape(-1, 5 + 3 * len(family.totals)).T
    seconds, none = np.nan_to_num(days).astype(np.int64) * DAY, np.zeros(len(days))
    parents = Tally.of(seconds, figures[0] * is_watched, figures[1] * is_watched, none)
    is_whole = is_watched and family.last_wait is not None
    children = Tally.of(seconds, figures[2] * is_whole, none, figures[3] * is_whole)
    totals = {it: Tally.of(seconds, *figures[4 + 3 * i : 7 + 3 * i]) for i, it in enumerate(family.totals)}
    return FamilyCounts(family, partitions, parents, children, totals)


def is_timed(parent: Survey) -> bool:
    """By a time that its rows keep."""
    return parent.census.span is not None and not parent.shape.is_by_last_write


def _lag(survey: Survey) -> int:
    return int(survey.shape.lag.total_seconds()) if survey.shape.lag else 0


def _join(child: Survey, key: ForeignKey, parent: Survey) -> Join:
    # A time that moves with each update says nothing of when a child came.
    own, theirs = (it.scope.live if is_timed(it) else replace(it.scope.live, time=None) for it in (child, parent))
    return Join(own, key, replace(theirs, alias="o"))


def _span(child: Survey, parent: Survey) -> tuple[int, int] | None:
    """Of the parents to look at. Older ones than the oldest child may have lost theirs to a retention rule."""
    if not is_timed(parent) or not parent.census.span:
        return None
    first, last = parent.census.span
    oldest = child.census.span[0] if child.census.span and is_timed(child) else None
    first = max(it for it in (first, parent.plan.since, child.keys_since, oldest) if it is not None)
    return (first, last) if first <= last else None


def _stretches(parent: Survey, span: tuple[int, int] | None) -> list[str]:
    """A condition for a few short stretches of the older parents."""
    if span is None:
        return []
    timeline, clock = parent.census.timeline, replace(parent.scope, alias="o").clock
    assert clock
    kept = timeline.slots >= span[0] // HOUR
    hours, rows = timeline.slots[kept], np.cumsum(timeline.values[MetricKey(ROWS)][kept])
    starts = _STRETCHES * rows[-1]
    firsts, lasts = (
        hours[np.searchsorted(rows, it)] for it in (starts, starts + min(_SAMPLED_PARENTS / 3, rows[-1] / 5))
    )
    spans = zip((firsts * HOUR).tolist(), (lasts * HOUR + HOUR).tolist(), strict=True)
    return [f"({' OR '.join(f'({clock.between(*it)})' for it in spans)})"]
