"""How far the luck of a few rows, or a heavy tail, can move a measure."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.baselines.series import Baseline
from profiler.checks.shares import is_steady
from profiler.checks.values.measure import Measure
from profiler.model.arrays import or_zero
from profiler.model.partitions import Bools, Floats


def log_variance(measure: Measure) -> Floats:
    """Of one value's log around its partition's mean, pooled over the recent past."""
    freedom = (measure.non_zero - 1).clip(0)
    squares = (measure.log_squares - or_zero(measure.size) ** 2 * measure.non_zero).clip(0) * (freedom > 0)
    window = 6 * measure.evidence.rhythm.warm_up
    return or_zero(ratio(sum_before(squares, window), sum_before(freedom, window)))


def relative_variance(measure: Measure) -> Floats:
    """Of one value, in units of the average: as for log-normal values among some zeros."""
    filled = ratio(sum_before(measure.non_zero), sum_before(measure.count))
    return ratio(np.exp(log_variance(measure).clip(max=5)), filled) - 1


def beats_luck(measure: Measure, baseline: Baseline, variance: Floats, count: Floats, limit: float) -> Bools:
    """Whether the change is more than drawing `count` values afresh would give.

    A panel, which holds the same things every time, is not drawn afresh and is held to its own steadiness.
    """
    noise = np.sqrt(ratio(variance, count))
    is_panel = is_steady(measure.count, measure.evidence) & ((baseline.deviation < noise) | (noise == 0))
    skew = 1 + 0.5 / np.sqrt(np.maximum(count, 1))
    is_known = (sum_before(measure.non_zero) >= tuning.MANY) & (count >= 2)
    return np.asarray(is_panel | (is_known & (np.abs(baseline.errors) > limit * skew * noise)))


def beats_records(measure: Measure) -> Bools:
    """The third largest value sets the bar, so that two past outliers hide no later one."""
    factor = tuning.RECORD * np.sqrt(len(measure.evidence.shape.measures))
    rest = largest = or_zero(measure.largest)
    for _ in range(3):
        record = np.concatenate([[0], np.maximum.accumulate(rest)[:-1]])
        rest = np.minimum(rest, record)
    return np.asarray((record > 0) & (largest > factor * record))
