"""Array helpers. Time runs along the first axis, and NaN marks a missing value."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from profiler.model.partitions import Bools, Floats, Ints

_WIDE = 200  # columns, from which adding row to row beats numpy's way down each column


def nan_median(values: Floats) -> Floats:
    """Like numpy's, but quiet about columns with no values and several times faster on short ones."""
    ordered = np.sort(values, axis=0)
    count = np.add.reduce(~np.isnan(values))
    columns = np.indices(count.shape, sparse=True)
    return np.asarray((ordered[(count - 1) // 2, *columns] + ordered[count // 2, *columns]) / 2)


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.nan))


def sum_before(values: Floats | Bools, window: int | None = None) -> Floats:
    """For each partition, the sum over the `window` before it, or over all before it."""
    sums = np.zeros(values.shape)
    sums[1:] = values[:-1]
    if values.dtype.kind == "f":
        sums[~np.isfinite(sums)] = 0
    if sums[:1].size < _WIDE:
        np.add.accumulate(sums, out=sums)
    else:
        for earlier, row in pairwise(sums):
            row += earlier
    if window is not None and window < len(sums):
        sums[window:] = sums[window:] - sums[:-window]
    return sums


def lagged(values: Floats, steps: int, fill: float = 0) -> Floats:
    """For each partition, the value so many before it."""
    moved = np.empty(values.shape)
    moved[:steps], moved[steps:] = fill, values[: max(len(values) - steps, 0)]
    return moved


def last_before(present: Bools) -> Ints:
    """For each partition, the index of the latest earlier one that is `present`, or -1."""
    latest = np.maximum.accumulate(np.where(present, np.arange(len(present)), -1))
    return np.concatenate([[-1], latest[:-1]]).astype(np.int64)


def runs(flagged: Bools, bridge: Bools | None = None) -> list[range]:
    """Runs of flagged partitions. Those in `bridge`, such as closed days, join two runs but start or end none."""
    [places] = flagged.nonzero()
    if not len(places):
        return []
    breaks = (~flagged if bridge is None else ~(flagged | bridge)).cumsum()[places]
    is_cut = breaks[1:] != breaks[:-1]
    starts, lasts = [int(places[0]), *places[1:][is_cut].tolist()], [*places[:-1][is_cut].tolist(), int(places[-1])]
    return [range(start, last + 1) for start, last in zip(starts, lasts, strict=True)]


def brief(flagged: Bools, longest: int, bridge: Bools | None = None) -> Bools:
    """The flagged partitions whose run is at most this long."""
    kept = flagged.copy()
    for run in runs(flagged, bridge):
        kept[run.start : run.stop] &= len(run) <= longest
    return kept
