"""How children follow their parents in time, and which of their sums a parent holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from profiler import tuning
from profiler.infer.invariants import tolerance_of
from profiler.infer.keys.sampled_table import SampledTable
from profiler.infer.names import says
from profiler.model.calendar import DAY
from profiler.model.families import Family
from profiler.model.invariants import Form, Invariant, Product
from profiler.model.partitions import Floats
from profiler.model.table import ForeignKey

_MOST_MEASURES = 6
_QUANTITIES = frozenset({"quantity", "qty"})
_MOST_UNITS = 5  # by which a sum of unrounded lines may miss a rounded total


def longest_wait(span: tuple[int, int]) -> float:
    """Children that take longer would leave too little of the table to judge."""
    return float(np.clip((span[1] - span[0]) / 6, DAY, tuning.DEAD_AFTER.total_seconds()))


def keeps_gaining_children(child: SampledTable, key: ForeignKey, parent: SampledTable, longest: float) -> bool:
    """As a customer does orders. The two samples often show it, which saves a query."""
    own, theirs = child.sample.columns.get(key.columns[0]), parent.sample.columns.get(key.parent_columns[0])
    if len(key.columns) > 1 or own is None or theirs is None or child.axis is None:
        return False
    born = np.full(len(theirs.distinct) + 1, np.nan)
    born[theirs.codes] = parent.seconds
    known = dict(zip(theirs.distinct, born.tolist(), strict=False))
    delays = child.seconds - own.by_row(np.array([known.get(value, np.nan) for value in own.distinct]))
    delays = delays[~np.isnan(delays)]
    return bool(len(delays) >= tuning.ENOUGH_FOR_A_SPREAD and np.median(delays) > longest)


def amounts_of(table: SampledTable, keys: Sequence[str]) -> list[str]:
    names = (it for it in table.shape.measures if it not in keys and it in table.sample.columns)
    return [it for it in names if not table.sample.columns[it].is_text][:_MOST_MEASURES]


def sums_of(child: SampledTable, names: Sequence[str], key: ForeignKey) -> list[Invariant]:
    """Each measure, then each count times a price. They lack the parent's column."""
    columns = child.sample.columns
    pairs = [(a, b) for a, b in combinations(names, 2) if columns[a].is_whole or columns[b].is_whole]
    formulas = [(Product((name,)),) for name in names] + [(Product(pair),) for pair in pairs[:_MOST_MEASURES]]
    # Where every quantity so far is 1, the price alone adds up as well, until someone buys two.
    formulas.sort(key=lambda it: not any(says(name, _QUANTITIES) for name in it[0].factors))
    return [Invariant(Form.TOTAL, "", terms, key.parent) for terms in formulas]


def may_add_up(child: SampledTable, sums: Sequence[Invariant], parent: SampledTable, amounts: Sequence[str]) -> bool:
    """Whether any of their grand totals are near each other, as far as the samples tell."""

    def total(table: SampledTable, factors: Sequence[str]) -> float:
        columns = (table.sample.columns[name] for name in factors)
        return float(np.nansum(np.prod([it.by_row(it.numbers) for it in columns], axis=0))) * table.scale

    with np.errstate(over="ignore", invalid="ignore"):
        own, theirs = [total(child, it.terms[0].factors) for it in sums], [total(parent, [it]) for it in amounts]
    return any(abs(one) / 2.5 < abs(other) < abs(one) * 2.5 for one in own for other in theirs)


def family_of(
    key: ForeignKey, rows: Floats, amounts: Sequence[str], sums: Sequence[Invariant], longest: float, is_told: bool
) -> Family:
    """`rows` are those of `Join.sample`, with times of 0 for a child that has none.

    `is_told` of a total by the user, it waits for the last child however long that takes.
    """
    born, children, first, last = rows[:, :4].T
    has_any = children > 0
    if has_any.sum() < tuning.MANY:
        return Family(key, None, None, 0, 0, ())

    def wait(times: Floats, most: float = longest) -> float | None:
        delays = np.where(times == 0, 0, np.nan_to_num(times - born))[has_any]
        seconds = tuning.WAIT_MARGIN * max(float(np.quantile(delays, 0.995)), 0)
        return seconds if seconds <= most else None

    totals, figures = [], rows[has_any, 4:].T
    for name, values in zip(amounts, figures, strict=False) if wait(last) is not None else ():
        tried = (
            (it, tolerance_of(values, own, _MOST_UNITS)) for it, own in zip(sums, figures[len(amounts) :], strict=True)
        )
        totals += [replace(it, column=name, tolerance=slack) for it, slack in tried if slack is not None][:1]
    spread = float(children[has_any].std() / children[has_any].mean())
    # A past outage must not lower it.
    coverage = np.median([part.mean() for part in np.array_split(has_any[np.argsort(born, kind="stable")], 5)])
    last_wait = wait(last, np.inf if is_told else longest)
    return Family(key, wait(first), last_wait, float(coverage), spread, tuple(totals))
