"""A loader that delivers at least once sends a few rows again with most loads. That is its habit, and no fault."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.model.landing import Landing
from profiler.model.partitions import Bools, Floats, Partitions


def trickle(
    repeats: Floats, resent: Floats, rows: Floats, partitions: Partitions, landing: Landing, may_tie: bool
) -> Floats:
    """Those of each partition's repeats that are routine: some of the `resent`, and in a log some of the rest."""
    first = 0 if landing.first_load is None else max(partitions.index_of(landing.first_load), 0)
    routine = resent * _is_routine(resent, rows, first, may_tie)
    tied = repeats - resent
    return np.asarray(routine + tied * _is_routine(tied, rows - routine, first, may_tie) if may_tie else routine)


def _is_routine(resent: Floats, rows: Floats, first: int, is_log: bool) -> Bools:
    """The partitions whose resent rows are no more than the early ones had, from the `first` that was loaded."""
    filled = first + np.flatnonzero(rows[first:] > 0)
    early = filled[: max(len(filled) // 3, 5)]
    if not len(early):
        return np.zeros(len(rows), dtype=bool)
    originals = np.maximum(rows - resent, 1)
    # With so few partitions, one replay could be most of them.
    middle = 0.5 if len(early) >= 5 else 0.25
    count, odds = (float(np.quantile(values[early], middle)) for values in (resent, resent / originals))
    if odds >= tuning.STEADY_RESENDS:
        return np.asarray(resent <= 1.5 * odds * originals) & (len(early) >= 5)
    is_habit = is_log or np.count_nonzero(resent) >= tuning.HABIT
    allowed = tuning.ROUTINE_MARGIN * np.maximum(count, odds * originals) + tuning.SEVERAL * is_habit
    return np.asarray(resent <= np.minimum(allowed, np.maximum(tuning.ROUTINE_MARGIN * count, originals / 2)))
