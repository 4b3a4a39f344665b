"""Slow, steady moves, which a smoother follows without ever being surprised."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import lagged, ratio, sum_before
from profiler.baselines.rhythm import Rhythm
from profiler.model.partitions import Floats


@dataclass(frozen=True)
class Drift:
    series: int
    began: int
    run: range  # from when it was clear until it stopped getting worse
    before: float
    after: float


def drifts(values: Floats, noise: Floats, smallest: Floats, rhythm: Rhythm) -> Iterator[Drift]:
    """`values`, and the most that one strays by `noise`, are by partition and series.

    A drift is four steps the same way, none of them slight, in a series that had never moved far in as long.
    """
    week, length = rhythm.week, len(values)
    spans = np.zeros(values.shape, dtype=np.int64)
    recent = _trailing_mean(values, week)
    index = np.arange(length)[:, None]
    first = np.argmax(~np.isnan(values), axis=0)
    for step in (week * weeks for weeks in reversed(tuning.DRIFT_STEPS)):
        level, span = _trailing_mean(values, step), 4 * step
        marks = [_earlier(level, step * back) for back in range(5)]
        total = marks[0] - marks[4]
        is_drift = np.abs(total) > np.maximum(noise * np.sqrt(2 / step), smallest)
        is_drift &= (recent - marks[4]) * total > total**2 / 2  # and not a spike that has passed
        if not np.count_nonzero(is_drift):
            continue
        whole = first + step - 1
        since = np.take_along_axis(level, np.maximum(index - span, whole).clip(max=length - 1), axis=0)
        move = np.where(index >= whole, level - since, np.nan)
        rises, falls = (_earlier(np.fmax.accumulate(side * move).clip(0), span) for side in (1, -1))
        # A fall may give back what a season brought, but growth does not excuse one to below where it began.
        lowest = _earlier(np.fmin.accumulate(np.where(index >= whole, level, np.nan)), span)
        has_only_grown = (falls < smallest / 2) & (marks[0] < lowest)
        usual = np.where(has_only_grown, falls, np.maximum(rises, falls))
        past = index - span - whole
        is_drift &= (np.abs(total) > tuning.DRIFT_MARGIN * usual) & (usual < smallest)
        is_drift &= past >= max(span, tuning.DRIFT_PAST * week)
        for later, earlier in pairwise(marks):
            is_drift &= (later - earlier) * total > tuning.DRIFT_EVENNESS * total**2
        spans[is_drift] = span
    for series in np.flatnonzero(spans.any(axis=0)):
        yield from _runs(int(series), values[:, series], spans[:, series], week)


def _runs(series: int, values: Floats, spans: np.ndarray, week: int) -> Iterator[Drift]:
    stop, recent = 0, _trailing_mean(values, week)
    for start in np.flatnonzero(spans):
        if start < stop:
            continue
        span = int(spans[start])
        level = _trailing_mean(values, span // 4)
        before, total = level[start - span], level[start] - level[start - span]
        goes_on = ((level - _earlier(level, span // 2)) / total > tuning.DRIFT_EVENNESS) | (spans > 0)
        goes_on = (goes_on & ((recent - before) / total > 0.5)) | np.isnan(recent)
        stop = int(start + np.argmin(np.append(goes_on[start:], False)))
        last = np.flatnonzero(~np.isnan(values[:stop]))[-1]
        began = np.flatnonzero((level[:start] - before) / total < tuning.DRIFT_EVENNESS)[-1] - span // 8
        yield Drift(series, int(began), range(int(start), max(int(last), int(start)) + 1), before, recent[last])


def _trailing_mean(values: Floats, window: int) -> Floats:
    padded = np.concatenate([values, values[:1]])
    return ratio(sum_before(padded, window), sum_before(~np.isnan(padded), window))[1:]


def _earlier(values: Floats, by: int) -> Floats:
    return lagged(values, by, np.nan)
