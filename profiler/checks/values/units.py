"""A change of unit or of sign. No baseline learns one, so it takes more evidence than a move of the right size."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import nan_median, ratio
from profiler.baselines.series import Baseline
from profiler.checks.values.measure import Measure
from profiler.metrics.numbers import MAX, MIN, NEGATIVES, SUM
from profiler.model.findings import Symptom
from profiler.model.partitions import Bools, Floats, Ints

UNIT_SYMPTOMS = (Symptom.UNIT_CHANGE, Symptom.MIXED_UNITS, Symptom.FLIPPED_SIGN)

_FACTORS = np.array([10, 60, 100, 1000, 3600, 1e6, 1e9])
_FEWEST_PAST = 6


@dataclass(frozen=True)
class UnitChange:
    measure: Measure
    symptom: Symptom
    remark: str
    run: range  # until the values are as they were

    def includes(self, run: range) -> bool:
        """A later run of flags that is only another view learning the same change."""
        return run.start < min(self.run.stop - 1, self.run.start + 2 * self.measure.evidence.rhythm.shift_length)

    def is_undone_by(self, run: range) -> bool:
        return run.start >= self.run.stop - 1 and not self.measure.non_zero[self.run.stop : run.start].any()


def unit_change(measure: Measure, run: range) -> UnitChange | None:
    """What a run of flagged partitions shows, if the measure was steady, stepped at once, and kept its shape."""
    # A quiet weekend's few values say little either way.
    fewest = min(tuning.ENOUGH_FOR_A_SPREAD, np.quantile(measure.non_zero[: run.stop], 0.75) / 10)
    rhythm, has_values = measure.evidence.rhythm, measure.non_zero > fewest
    places = run.start + np.flatnonzero(has_values[run.start : run.stop])[: rhythm.shift_length]
    past = np.flatnonzero(has_values[: run.start])[-6 * rhythm.warm_up :]
    if not len(places) or len(past) < _FEWEST_PAST:
        return None
    # The change may have come in the middle of the first partition, and the repair in the middle of the last.
    inner = places[1:-1] if len(places) > 2 else places[-1:]
    for core in (inner, places[:1], places[1:2] if len(places) > 1 else inner):
        step = _Step(measure, measure.levels.size, measure.levels.spread, past, core)
        is_whole = core is inner or len(places) == 2
        if found := (is_whole and (step.flipped() or step.rescaled())) or step.mixed():
            symptom, remark, goes_on = found
            ended = np.flatnonzero((has_values & ~goes_on)[core[0] :])
            stop = core[0] + ended[0] if len(ended) else len(goes_on)
            last = np.flatnonzero((has_values if len(ended) else measure.non_zero)[:stop])[-1]
            return UnitChange(measure, symptom, remark, range(run.start, max(int(last) + 1, run.start + 1)))
    return None


def named_factor(step: float, slack: float) -> str:
    """A step in the logarithm as "x100", if it is that close to a known factor, or else as "about /37"."""
    factor = _FACTORS[np.argmin(np.abs(np.log(_FACTORS) - abs(step)))]
    is_known = abs(abs(step) - np.log(factor)) < slack
    return f"{'' if is_known else 'about '}{'x' if step > 0 else '/'}{factor if is_known else np.exp(abs(step)):,.0f}"


_Found = tuple[Symptom, str, Bools] | None  # the symptom, a sentence, and the partitions that show it


@dataclass(frozen=True, eq=False)
class _Step:
    measure: Measure
    size: Baseline
    spread: Baseline
    past: Ints
    core: Ints

    def error(self, baseline: Baseline) -> float:
        return float(np.nan_to_num(nan_median(baseline.errors[self.core])))

    def noise(self, baseline: Baseline) -> float:
        return float(np.nan_to_num(baseline.deviation[self.core[0]]))

    def swing(self, values: Floats) -> float:
        """The range in which most of the recent past lay."""
        return float(np.ptp(np.nanquantile(values[self.past], [0.1, 0.9])))

    def flipped(self) -> _Found:
        measure = self.measure
        negative = ratio(measure.stat(NEGATIVES), measure.non_zero)
        was, now = (float(np.median(negative[places])) for places in (self.past, self.core))
        is_whole, following = abs(was + now - 1) < 0.1, int(self.past[-1]) + 1
        is_step = abs(now - was) >= max(0.2, 3 * self.swing(negative)) and (
            is_whole or measure.count[self.core].min() >= 20
        )
        # A temperature or a balance comes close to zero before it crosses.
        is_near_zero = abs(np.median(measure.average[self.past[-3:]])) <= tuning.LEAP * measure.usual_step(following)
        keeps_size = abs(self.error(self.size)) <= max(2 * measure.min_size, 3 * self.noise(self.size))
        if not (is_step and keeps_size and self._keeps_shape) or (
            (is_near_zero or not is_whole) and measure.moves_as_one(following)
        ):
            return None
        remark = "Its sign looks flipped" if is_whole else "The sign of some rows looks flipped"
        return Symptom.FLIPPED_SIGN, remark, np.abs(negative - now) < np.abs(negative - was)

    def rescaled(self) -> _Found:
        measure, step, noise = self.measure, self.error(self.size), self.noise(self.size)
        size = abs(step)
        factor = _FACTORS[np.argmin(np.abs(np.log(_FACTORS) - size))]
        is_known = abs(size - np.log(factor)) < min(0.25, 0.05 + 3 * noise)
        if not is_known and (size < np.log(tuning.BEYOND_DOUBT) or measure.count[self.core].sum() < 3):
            return None
        progress = (measure.size - self.size.expected[self.core[0]]) / step
        year = progress[max(self.core[0] - 26 * measure.evidence.rhythm.warm_up, 0) : self.past[-1] + 1]
        is_step = (
            self.swing(measure.size) < size / 3
            and ((year > 1 / 3) & (year < 3 / 4)).sum() <= 0.03 * (~np.isnan(year)).sum()
            and np.ptp(self.size.errors[self.core]) < max(0.3, 5 * noise)
            and self._keeps_shape
        )
        # A count can leap by any factor, and is still a count.
        enough = tuning.SEVERAL if factor > 10 else tuning.MANY
        is_exact = is_known and (factor >= 1000 or measure.count[self.core].min() >= enough)
        if not is_step or (self._still_counts and not is_exact):
            return None
        by = named_factor(step, min(0.25, 0.05 + 3 * noise))
        return Symptom.UNIT_CHANGE, f"This looks like a unit change ({by})", progress > 0.5

    @property
    def _keeps_shape(self) -> bool:
        """The values vary as much as they did, which a placeholder does not."""
        spread = self.spread
        has_collapsed = (spread.values[self.core] < spread.expected[self.core] / 4).any()
        return not has_collapsed and abs(self.error(self.spread)) < max(0.5, 3 * self.noise(self.spread))

    @property
    def _still_counts(self) -> bool:
        """Whole numbers before and after, and not the round ones that multiplying would give."""
        figures = np.array([self.measure.stat(stat) for stat in (MIN, MAX, SUM)])
        is_whole = (figures[:, [*self.past, *self.core]] % 1 == 0).all()
        return bool(is_whole and (figures[:, self.core] % 10 != 0).any())

    def mixed(self) -> _Found:
        """If a share p of the values is scaled by e^L, their logs gain pL in mean and p(1 - p)L^2 in variance."""
        measure, spread, first = self.measure, self.spread, self.core[0]
        is_wider = (spread.flags > 0) & (measure.reaches_further | (measure.count >= tuning.ENOUGH_FOR_A_TAIL))
        step = self.error(self.size)
        if (
            not is_wider[self.core].any()
            or self.error(self.spread) < max(0.5, 2 * self.swing(measure.spread))
            or abs(step) < 0.1
        ):
            return None
        moved = measure.size - self.size.expected[first]
        excess = measure.spread**2 - spread.expected[first] ** 2 + moved**2  # pL^2
        usual_excess = float(nan_median(excess[self.core]))
        if usual_excess / abs(step) < np.log(tuning.BEYOND_DOUBT):
            return None
        # A partition with few rows may have none of those in the other unit.
        is_telling = step**2 / usual_excess * measure.non_zero >= 2 * tuning.SEVERAL
        shows = excess > usual_excess / 4
        if is_telling[self.past[-measure.evidence.rhythm.week :]].any():
            shows |= ~is_telling
        return Symptom.MIXED_UNITS, "Some of the rows look to be in another unit", shows
