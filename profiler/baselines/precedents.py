"""Surprises that the calendar foretold: the same one came at this point of earlier weeks, months or years."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import nan_median
from profiler.baselines.rhythm import Echo, Rhythm
from profiler.model.partitions import Bools, Floats


@dataclass(frozen=True, eq=False)
class Foretold:
    """For each series asked about."""

    size: Floats  # the error that was to be expected, or 0
    is_weekly: Bools
    last_year: Bools  # one precedent: an excuse, but no expectation


def foretold(past_errors: Floats, series: np.ndarray, index: int, band: Floats, rhythm: Rhythm) -> Foretold:
    """`past_errors` is by partition and series, and already holds those at `index`."""
    errors, week, echoes = past_errors[index, series], rhythm.week, rhythm.echoes(index)
    size, (is_weekly, last_year) = np.zeros(len(series)), np.zeros((2, len(series)), dtype=bool)
    if week > 1 and index >= tuning.WEEKLY_PRECEDENTS * week:
        weeks = [index - week * back for back in range(1, tuning.WEEKLY_PRECEDENTS + 1)]
        echoes = [Echo("week", weeks, len(weeks)), *echoes]
    if not echoes:
        return Foretold(size, is_weekly, last_year)
    past = past_errors.take([place for echo in echoes for place in echo.earlier], axis=0).take(series, axis=1)
    is_single = np.array([[echo.needed == 1] for echo in echoes for _ in echo.earlier])
    # A single precedent must itself have stood out.
    least = np.where(is_single, np.maximum(0.8 * band, np.abs(errors) / 2), 0.5 * band)
    alike = (past * errors > 0) & (np.abs(past) > least)
    *starts, _ = edges = [0, *accumulate(len(echo.earlier) for echo in echoes)]
    is_enough = np.add.reduceat(alike, starts, dtype=np.int64) >= [[echo.needed] for echo in echoes]
    for which in np.logical_or.reduce(is_enough, axis=1).nonzero()[0].tolist():
        own = slice(edges[which], edges[which + 1])
        usual = nan_median(np.where(alike[own], past[own], np.nan))
        is_echo = (size == 0) & is_enough[which]
        is_echo &= np.abs(errors - usual) < np.maximum(2**0.5 * band, 0.3 * np.abs(usual))
        if echoes[which].name == "week":
            # If the middle of the week was off too, it is the level that moved.
            is_weekly = is_echo = is_echo & ~(past_errors[index - week // 2, series] / errors > 0.5)
        if echoes[which].needed == 1:
            last_year |= is_echo
        else:
            size[is_echo] = usual[is_echo]
    return Foretold(size, is_weekly, last_year)
