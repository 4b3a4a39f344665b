"""Walk through time once for all of a table's series, judging each value before learning from it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from profiler import tuning
from profiler.baselines.precedents import foretold
from profiler.baselines.rhythm import Rhythm
from profiler.baselines.series import Baseline, Signal
from profiler.baselines.smoothers import Smoothers
from profiler.model.arrays import or_zero
from profiler.model.partitions import Bools, Floats, Ints

_CLIP_LOSS = np.array(1.05)  # restores the variance that clipping takes from normal noise
# numpy converts a plain number anew at each use, which takes as long as a step's own arithmetic.
_ZERO, _HALF, _ONE, _LEAST_PULL = map(np.array, (0.0, 0.5, 1.0, -4.0))
_ORDINARY, _MOST_PULL, _CLASS_RATE = map(np.array, (tuning.ORDINARY, tuning.ORDINARY**2, tuning.NOISE_CLASS_RATE))


def score_online(signals: Sequence[Signal], rhythm: Rhythm) -> list[Baseline]:
    walk = _Walk(signals, rhythm)
    for index in range(int(walk.starts.min()), len(rhythm.partitions)):
        walk.step(index)
    return walk.baselines()


class _Walk:
    """Arrays are indexed by (partition, series) or by series."""

    def __init__(self, signals: Sequence[Signal], rhythm: Rhythm) -> None:
        self.rhythm = rhythm
        self.values = np.column_stack([signal.values for signal in signals])
        self.values[~np.isfinite(self.values)] = np.nan
        length, count = self.values.shape
        nothing = np.zeros(length)
        extras = [nothing if signal.extra_variance is None else signal.extra_variance for signal in signals]
        self.extra = or_zero(np.column_stack(extras))
        unlearned = np.column_stack([nothing > 0 if s.unlearned is None else s.unlearned for s in signals])
        self.limit, self.min_size, self.burst_size = np.array([(s.limit, s.min_size, s.burst_size) for s in signals]).T
        self.least_reach = self.min_size / 2
        self.floor = (self.min_size / 50) ** 2 + 1e-12

        usable = ~np.isnan(self.values) & ~unlearned
        self.starts, opening_index = _warm_ups(usable, rhythm.warm_up)
        opening = np.take_along_axis(np.where(usable, self.values, np.nan), opening_index, axis=0)
        self.smoothers = Smoothers(rhythm, opening, opening_index, self.floor)
        self.started = np.arange(length)[:, None] >= self.starts
        self.judged = (self.started & ~np.isnan(self.values)).astype(np.float64)
        self.learnable = self.started & usable
        self.weights = self.learnable.astype(np.float64)
        self.filled = or_zero(self.values)

        # An estimate from few values is itself uncertain: this is Student's correction, to first order.
        seen = tuning.OPENING_DEGREES * rhythm.per_day + np.cumsum(self.learnable, axis=0) - self.learnable
        self.rate = np.maximum(tuning.VARIANCE_RATE / rhythm.per_day**0.5, 1 / (seen + 1))
        self.limits = self.limit * (1 + (self.limit**2 + 1) / (4 * np.minimum(seen, 2 / self.rate)))
        self.variance = self.smoothers.opening_variance
        ratios = list(np.ones((int(rhythm.noise_class.max()) + 1, count)))
        self.class_ratio = [ratios[noise_class] for noise_class in rhythm.noise_class]
        self.learned_at = self.starts - 1
        idle = np.arange(tuning.LONGEST_IDLE + 1)
        self.drift = idle * (1 + idle / 2)  # how a wandering series' variance grows while nothing is learned

        self.tails = np.zeros((2, tuning.TAIL_RANK, count))  # the largest past errors below and above, ascending
        self.tail_caps = np.array([(signal.deepest_tail, np.inf) for signal in signals]).T
        self.tail_time = 0
        self.tail_bands = {0: np.zeros((2, count))}  # by the partition from which they hold
        self.was_far = np.zeros(count, dtype=bool)
        self.run = np.zeros((3, count))  # length, mean error and sum of squared errors of the values held out
        self.in_run = False
        self.undo = np.zeros(count)  # the way back to the level before the last shift
        self.undo_until, self.last_undo = np.full(count, -1), -1

        self.expected, self.deviation, self.errors = np.full((3, length, count), np.nan)
        self.flags = np.zeros((length, count), dtype=np.int8)
        self.shifts, self.seen_last_year, self.habitual = np.zeros((3, length, count), dtype=bool)

    def step(self, index: int) -> None:
        expected = self.expected[index] = self.smoothers.forecast(index)
        class_ratio, extra = self.class_ratio[index], self.extra[index]
        usual = self.variance * class_ratio + self.floor
        drift = self.drift.take(index - 1 - self.learned_at, mode="clip")
        variance = usual * (_ONE + self.smoothers.wander * drift) + extra
        deviation = np.sqrt(variance, self.deviation[index])
        errors = self.errors[index] = (self.filled[index] - expected) * self.judged[index]

        reach = np.maximum(_ORDINARY * deviation, self.least_reach)
        kept = np.minimum(np.maximum(errors, -reach), reach)
        far, learn, weight = kept != errors, self.learnable[index], self.weights[index]
        held = self._judge(index, errors, deviation, far) if self.in_run or np.count_nonzero(far) else None
        if held is not None:
            learn = learn & ~held
            weight = learn.astype(np.float64)

        self.smoothers.learn(index, expected + kept, weight * usual / (usual + extra))
        excess = (kept * kept * _CLIP_LOSS / variance - _ONE) * weight
        self.variance = np.maximum(self.variance + self.rate[index] * excess * usual / class_ratio, _ZERO)
        pull = np.minimum(excess, _MOST_PULL) - _HALF * (class_ratio - _ONE) * weight
        if held is not None:
            # A lone flag still counts against its day of the week, or a wild day would never get a wider band.
            pull[self.learnable[index] & (self.flags[index] != 0) & ~self.was_far] += _MOST_PULL
        class_ratio *= _ONE + _CLASS_RATE * np.maximum(pull, _LEAST_PULL)
        self.was_far = far
        self.learned_at[learn] = index

    def _band(self, limits: Floats, deviation: Floats, tail: Floats) -> Floats:
        widest_tail = np.maximum(tuning.TAIL_CAP * self.limit * deviation, self.burst_size)
        return np.asarray(np.maximum(np.maximum(limits * deviation, self.min_size), np.minimum(tail, widest_tail)))

    def _judge(self, index: int, errors: Floats, deviation: Floats, far: Bools) -> Bools | None:
        """Flag the values outside their band. Returns which series must not learn from this partition, if any."""
        size, may_return = np.abs(errors), index <= self.last_undo
        is_new = far & self.learnable[index] & ~self.was_far
        if not (
            self.in_run
            or may_return
            or np.count_nonzero(size > np.maximum(self.limits[index] * deviation, self.min_size))
        ):
            self._remember_tails(index, errors, is_new)
            return None
        tails = next(reversed(self.tail_bands.values()))
        tail = np.where(errors > _ZERO, tails[1], tails[0])
        band = self._band(self.limits[index], deviation, tail)
        outside = size > band
        if np.count_nonzero(outside):
            outside &= ~self.smoothers.is_plausible(self.filled[index], deviation)
        if self.in_run:
            length, mean, _ = self.run
            is_off = size > np.maximum(tuning.STAY * deviation, self.min_size)
            stays = (length > 0) & (errors * mean > mean**2 / 2) & is_off
            outside |= stays & ((self.smoothers.wander < tuning.STEADY_WANDER) | (size > tuning.TAIL_CAP * band))
        explained = returned = far & (index <= self.undo_until)
        if np.count_nonzero(returned):
            slack = np.maximum(self.limit * deviation, self.least_reach)
            returned &= np.abs(errors - self.undo) < np.minimum(slack, size)
            if np.count_nonzero(returned):
                self._return(index, np.flatnonzero(returned))
                outside &= ~returned
        [flagged] = outside.nonzero()
        if len(flagged):
            explained = returned | self._explain(index, flagged, band)
            self.flags[index] = np.sign(errors) * (outside & ~explained)
            self.habitual[index] = size < tail
        self._remember_tails(index, errors, is_new & ~explained)
        if self.in_run or len(flagged):
            self._follow_runs(index, errors, outside)
        return np.asarray(outside | returned)

    def _return(self, index: int, series: Ints) -> None:
        undo = self.undo[series]
        self.smoothers.move(series, undo)
        self.expected[index, series] += undo
        self.errors[index, series] -= undo
        self.undo_until[series] = -1
        self.shifts[max(index - self.rhythm.shift_length, 0) : index, series] = False  # it did not last

    def _explain(self, index: int, series: Ints, band: Floats) -> Bools:
        known = foretold(self.errors, series, index, band[series], self.rhythm)
        self.expected[index][series] += known.size
        if len(weekly := series[known.is_weekly]):
            self.smoothers.settle_place(weekly, self.expected[index, weekly])
        self.seen_last_year[index][series] = known.last_year
        explained = np.zeros(len(band), dtype=bool)
        explained[series] = known.size != 0
        return explained

    def _remember_tails(self, index: int, errors: Floats, new: Bools) -> None:
        [series] = new.nonzero()
        if not len(series):
            return
        self.tails *= 0.5 ** ((index - self.tail_time) / (tuning.TAIL_HALF_LIFE_DAYS * self.rhythm.per_day))
        self.tail_time = index
        own = errors[series]
        cells = (own > _ZERO).astype(np.intp), slice(None), series
        tails = self.tails[cells]
        tails[:, 0] = np.maximum(tails[:, 0], np.abs(own))
        tails.sort()
        self.tails[cells] = tails
        self.tail_bands[index + 1] = np.minimum(tuning.TAIL_MARGIN * self.tails[:, 0], self.tail_caps)

    def _follow_runs(self, index: int, errors: Floats, outside: Bools) -> None:
        """Values that stay outside on one side for long enough, flagged or foretold, become the level."""
        length, mean, _ = self.run
        self.run[:, self.learnable[index] & ~(outside & (errors * mean > 0))] = 0
        [growing] = (outside & self.learnable[index]).nonzero()
        if len(growing):
            self._grow_runs(index, growing, errors[growing])
        self.in_run = bool(np.count_nonzero(length))

    def _grow_runs(self, index: int, growing: Ints, errors: Floats) -> None:
        length, mean, squares = self.run
        length[growing] += 1
        mean[growing] += (errors - mean[growing]) / np.minimum(length[growing], 4)
        squares[growing] += (errors - mean[growing]) ** 2
        is_mild = np.abs(mean[growing]) < tuning.MILD_SHIFT * self.min_size[growing]
        shifted = growing[length[growing] >= self.rhythm.shift_length * np.where(is_mild, 0.55, 1)]
        if len(shifted):
            self.smoothers.move(shifted, mean[shifted])
            self.variance[shifted] = np.maximum(self.variance[shifted], squares[shifted] / length[shifted])
            self.undo[shifted] = -mean[shifted]
            self.undo_until[shifted] = self.last_undo = index + tuning.UNDO_FOR * self.rhythm.shift_length
            self.shifts[index, shifted] = True
            self.learned_at[shifted] = index
            self.run[:, shifted] = 0

    def baselines(self) -> list[Baseline]:
        expected = np.where(self.started, self.expected, np.nan)
        spans = np.diff([*self.tail_bands, len(expected)])
        tails = np.repeat(list(self.tail_bands.values()), spans, axis=0)
        below, above = (self._band(self.limits, self.deviation, tails[:, side]) for side in (0, 1))
        arrays = (self.values, expected, self.deviation, expected - below, expected + above)
        marks = (self.flags, self.shifts, self.seen_last_year, self.habitual)
        by_series = [np.ascontiguousarray(array.T) for array in (*arrays, *marks)]
        return [Baseline(*fields) for fields in zip(*by_series, strict=True)]


def _warm_ups(usable: Bools, warm_up: int) -> tuple[Ints, Ints]:
    """Where each series is first judged, and the partitions just before that.

    A warm-up spans `warm_up` partitions from the series' first value, and longer until it has seen a few.
    """
    seen = np.cumsum(usable, axis=0)
    first, enough = (seen < 1).sum(axis=0), (seen < min(warm_up, 4)).sum(axis=0) + 1
    starts = np.maximum(first + warm_up, enough)
    return starts, np.clip(starts + np.arange(-warm_up, 0)[:, None], 0, len(usable) - 1)
