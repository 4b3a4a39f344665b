"""The values of a column that splits a table, as their checks see them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import last_before, ratio, sum_before
from profiler.baselines.surges import past_sums
from profiler.checks.contents.suspect import Watch
from profiler.checks.evidence import Evidence
from profiler.model.arrays import or_zero
from profiler.model.contents import Split
from profiler.model.findings import Check
from profiler.model.partitions import Bools, Floats


@dataclass(frozen=True, eq=False)
class Segments:
    evidence: Evidence
    split: Split
    series: int

    def watch(self, check: Check, column: str = "") -> Watch:
        return Watch(self.evidence, column or self.split.column, self.series, check)

    def name(self, kind: int) -> tuple[str, str]:
        """What findings call a segment, and how to see its label."""
        shape, column, label = self.evidence.shape, self.split.column, self.split.labels[kind]
        is_named = shape.may_name(column, self.split.rows[:, kind].sum(), label)
        return f"{column} = {label}" if is_named else f"one value of {column}", shape.how_to_see(column, label)

    @cached_property
    def total(self) -> Floats:
        return self.split.total * self.evidence.settled(self.split.column)

    @cached_property
    def rows(self) -> Floats:
        return self.split.rows * (self.total > 0)[:, None]

    @cached_property
    def labelled(self) -> Floats:
        """Shares are of these rows, since a column that goes null has lost no segment."""
        return np.asarray(self.rows.sum(axis=1, keepdims=True))

    @cached_property
    def seen(self) -> Bools:
        return self.labelled[:, 0] > 0

    @cached_property
    def past_shares(self) -> list[Floats]:
        sums, totals = (past_sums(it, self.evidence.rhythm) for it in (self.rows, self.labelled))
        return [ratio(own, of) for own, of in zip(sums, totals, strict=True)]

    @cached_property
    def lowest_share(self) -> Floats:
        """Of the last month, the last week and the same weekday."""
        return np.asarray(or_zero(np.fmin.reduce([*self.past_shares[:2], *self.past_shares[3:]])))

    @cached_property
    def is_member(self) -> Bools:
        """Of a panel, in which it has the same number of rows each time."""
        is_same = (self.rows == self.rows[last_before(self.seen)]) & (self.rows > 0)
        return sum_before(is_same) > tuning.NEARLY_ALL * sum_before(self.seen)[:, None]

    @cached_property
    def is_dependable(self) -> Bools:
        span = 2 * self.evidence.rhythm.warm_up
        return sum_before(self.rows > 0, span) >= tuning.DEPENDABLE * sum_before(self.labelled > 0, span)
