"""A loader that delivers at least once sends a few rows again with most loads. That is its habit, and no fault."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.model.landing import Landing
from profiler.model.partitions import Bools, Floats, Partitions
from profiler.model.profile import KeyCheck


def trickle(
    key: KeyCheck, repeats: Floats, resent: Floats, rows: Floats, partitions: Partitions, landing: Landing
) -> Floats:
    """Those of each partition's repeats that are routine: some of the `resent`, and in a log some of the rest."""
    first = 0 if landing.first_load is None else max(partitions.index_of(landing.first_load), 0)
    routine = resent * _is_routine(resent, rows, first, key.may_tie)
    # One load that repeats the whole table is steady too, by the rows' own time.
    routine *= routine.sum() <= _sent_bit_by_bit(key) + tuning.SEVERAL or _is_slight(routine, rows, key)
    tied = (repeats - resent) * key.may_tie
    is_rare = tied <= np.maximum(tuning.MOST_TIES * rows, tuning.SEVERAL)
    return np.asarray(routine + tied * (is_rare & _is_routine(tied, rows - routine, first, key.may_tie)))


def _sent_bit_by_bit(key: KeyCheck) -> float:
    """The duplicates that came on ordinary days, if many days brought some."""
    days = np.array([rows for day, rows in key.written.items() if day is not None])
    if len(days) < tuning.HABIT:
        return 0
    return float(days.clip(max=tuning.ROUTINE_MARGIN * np.median(days)).sum())


def _is_slight(routine: Floats, rows: Floats, key: KeyCheck) -> bool:
    """A log that is a day or two old has had no time to show a habit."""
    return key.may_tie and bool(routine.sum() <= tuning.NOTABLE_SHARE * rows.sum() and len(key.written) < tuning.HABIT)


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
        return np.asarray(resent <= 1.5 * odds * originals) & (len(early) >= 5 and is_log)
    is_habit = is_log or np.count_nonzero(resent) >= tuning.HABIT
    allowed = tuning.ROUTINE_MARGIN * np.maximum(count, odds * originals) + tuning.SEVERAL * is_habit
    return np.asarray(resent <= np.minimum(allowed, np.maximum(tuning.ROUTINE_MARGIN * count, originals / 2)))
