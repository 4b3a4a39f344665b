"""A column of quantities: what its metrics say of each partition."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, runs, sum_before
from profiler.baselines.series import Baseline
from profiler.checks.shares import shortfall
from profiler.checks.values.view import WatchedColumn
from profiler.metrics.numbers import FINITE, LOG_SQUARES, LOG_SUM, MAX, MIN, NEGATIVES, SUM, ZEROS
from profiler.model.arrays import or_zero
from profiler.model.metric import Metric
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.shape import FEWEST_ROWS_BEHIND_A_FIGURE

# Only these are ever quoted, since any other single value might be someone's own: -1, -100, -99, 999 and so on.
_PLACEHOLDER = re.compile(r"-1(00+)?|-99+|999+")


def is_placeholder(value: float) -> bool:
    return bool(value % 1 == 0 and _PLACEHOLDER.fullmatch(f"{value:.0f}"))


class Levels(NamedTuple):
    size: Baseline
    spread: Baseline
    average: Baseline


class Measure(WatchedColumn):
    levels: Levels  # set once they have been scored

    @cached_property
    def limit(self) -> float:
        return self.rule.limit(tuning.VIEW_PARTS * len(self.evidence.shape.measures))

    @cached_property
    def size_limit(self) -> float:
        return self.rule.limit(tuning.SIZE_PARTS * len(self.evidence.shape.measures))

    @cached_property
    def min_size(self) -> float:
        return float(np.log1p(self.rule.smallest(tuning.MIN_VALUE_CHANGE)))

    @cached_property
    def count(self) -> Floats:
        return self.stat(FINITE) * self.settled

    @cached_property
    def non_zero(self) -> Floats:
        return self.count - self.stat(ZEROS) * self.settled

    def may_quote(self, values: Floats | float) -> Bools:
        """Whether a figure of so many non-zero values gives no row's away. With none, there is none to give."""
        return np.asarray((values >= FEWEST_ROWS_BEHIND_A_FIGURE) | (values == 0) | self.evidence.shape.is_series)

    @cached_property
    def average(self) -> Floats:
        return ratio(self.stat(SUM), self.count)

    @cached_property
    def size(self) -> Floats:
        """The mean of ln |x|: the log of the typical value, which a few huge ones do not move."""
        return ratio(self.stat(LOG_SUM), self.non_zero)

    @property
    def log_squares(self) -> Floats:
        return self.stat(LOG_SQUARES) * self.settled

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation of ln |x|, which grows when some of the rows change unit."""
        variance = ratio(self.log_squares, np.where(self.non_zero >= tuning.SEVERAL, self.non_zero, 0)) - self.size**2
        return np.asarray(np.sqrt(variance.clip(0)))

    @cached_property
    def _opening(self) -> Ints:
        return np.flatnonzero(self.non_zero > 0)[: self.evidence.rhythm.warm_up]

    @property
    def is_mostly_zero(self) -> bool:
        """As rainfall or refunds are, which come in bursts of any size."""
        first = np.flatnonzero(self.count > 0)[: self.evidence.rhythm.warm_up]
        return bool(self.non_zero[first].sum() < self.count[first].sum() / 2)

    @property
    def has_had_both_signs(self) -> Bools:
        return (np.cumsum(self.stat(NEGATIVES)) > 0) & (np.cumsum(self.stat(MAX) > 0) > 0)

    @cached_property
    def crosses_zero(self) -> bool:
        negatives, count = self.stat(NEGATIVES)[self._opening].sum(), self.count[self._opening].sum()
        return bool(0.05 * count < negatives < 0.95 * count)

    @cached_property
    def unit(self) -> Floats:
        """Below about this size the average is judged as it is, and above it by its log.

        An average that crosses zero has no meaningful log, so its unit keeps up with the size of the values.
        """
        opening = np.median(self.size[self._opening]) if len(self._opening) else 0.0
        logs = np.full(len(self.size), opening)
        if self.crosses_zero:
            recent = self._recent(self.size + or_zero(self.spread**2).clip(max=2) / 2)
            logs = np.where(np.isnan(recent), opening, recent)
        return np.asarray(np.exp(logs))

    def _recent(self, values: Floats) -> Floats:
        window = 2 * self.evidence.rhythm.warm_up
        return ratio(sum_before(values, window), sum_before(~np.isnan(values), window))

    @cached_property
    def largest(self) -> Floats:
        return np.where(self.non_zero > 0, np.fmax(self.stat(MAX), -self.stat(MIN)), np.nan)

    @cached_property
    def reaches_further(self) -> Bools:
        """Where the largest value is several times the usual largest."""
        logs = np.log(self.largest)
        return np.asarray(logs - self._recent(logs) > np.log(tuning.FURTHER))

    def usual_step(self, index: int, values: Floats | None = None) -> float:
        """How far the average, or other `values`, has lately moved from one partition to the next."""
        past = (self.average if values is None else values)[:index][self.count[:index] > 0]
        steps = np.abs(np.diff(past[-2 * self.evidence.rhythm.warm_up :]))
        return float(np.quantile(steps, 0.8)) if len(steps) else 0.0

    def moves_as_one(self, index: int) -> bool:
        """Whether a partition's values have lately lain close together, for how far they move between partitions."""
        recent = np.flatnonzero(self.count[:index] > 0)[-self.evidence.rhythm.warm_up :]
        return bool(np.median((self.stat(MAX) - self.stat(MIN))[recent]) <= 2 * tuning.LEAP * self.usual_step(index))

    def drifts(self, flagged: Bools) -> Bools:
        """Where a measure that is close to zero, as a winter's temperature is, only moved as far as it often does.

        Ratios and signs mean nothing there. One leap holds for the rest of its run of `flagged` partitions.
        """
        drifts = np.zeros(len(flagged), dtype=bool)
        figures = (self.average, self.stat(MIN), self.stat(MAX))
        for run in runs(flagged, self.count == 0):
            steps = [tuning.LEAP * self.usual_step(run.start, values) for values in figures]
            if not self.moves_as_one(run.start):
                continue
            for index in run.start + np.flatnonzero(flagged[run.start : run.stop]):
                last = np.flatnonzero(self.count[:index] > 0)[-1]
                leaps = any(
                    abs(values[index] - values[last]) > step for values, step in zip(figures, steps, strict=True)
                )
                if leaps or (index == run.start and abs(self.average[last]) >= steps[0]):
                    break
                drifts[index] = True
        return drifts

    def one_row_explains(self, expected: Floats) -> Bools:
        """Where a single value makes most of the difference between the total and what `expected` averages give."""
        excess = self.stat(SUM) - self.count * expected
        extreme = np.where(excess > 0, self.stat(MAX), self.stat(MIN))
        return np.asarray((self.count >= tuning.SEVERAL) & (np.abs(extreme - expected) >= 0.5 * np.abs(excess)))

    @cached_property
    def usual_squares(self) -> Floats:
        return or_zero(self._recent(self.spread**2))

    @cached_property
    def extra_variance(self) -> Floats:
        """Of `size`, in partitions with fewer values than usual."""
        return self.usual_squares * shortfall(self.non_zero, self.evidence)

    def is_ordinary_holiday(self, baseline: Baseline) -> Bools:
        """Holidays, and days that were as odd a year before, change how much people do, but not units."""
        is_mixed = (self.levels.spread.flags > 0) & self.reaches_further
        is_modest = (np.abs(or_zero(self.levels.size.errors)) < np.log(tuning.BEYOND_DOUBT) / 2) & ~is_mixed
        return np.asarray((self.evidence.is_like_other_holidays(baseline) | baseline.seen_last_year) & is_modest)

    def placeholder(self, extreme: Metric, places: Ints) -> str | None:
        """A conventional stand-in for "unknown" that is now the column's extreme, and seldom was."""
        values = self.stat(extreme)
        value = values[places[0]]
        return f"{value:.0f}" if is_placeholder(value) and (values[: places[0]] == value).mean() <= 0.1 else None
