"""Find the spells in which written rows are unlike those written before.

Grouped by last write, a table has no steady past to learn: the newest days hold the rows that are still changing,
and a re-sync wipes the rest. So the rows before a spell are pooled, and only gross differences count.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.checks.evidence import Evidence
from profiler.model.partitions import Bools, Floats

# Each takes the means to compare with: an array of them for each partition, or those before one spell.
Begins = Callable[[Floats], Bools]
GoesOn = Callable[[Floats, int], Bools]


def spells(rows: Floats, sums: Floats, begins: Begins, goes_on: GoesOn) -> Iterator[tuple[range, Floats]]:
    """Each spell, and the means of `sums` before it. A partition with few rows neither begins nor ends one."""
    sound, position = np.ones(len(rows), dtype=bool), 0
    is_telling = rows >= tuning.SEVERAL
    while True:
        usual = _pooled(rows * sound, sums * sound)
        onsets = np.flatnonzero((begins(usual) & is_telling & ~np.isnan(usual[0]))[position:])
        if not len(onsets):
            return
        start = position + int(onsets[0])
        shows = goes_on(usual[:, start], start)
        shows[start] = True
        stop = start + int(np.argmax(np.append((is_telling & ~shows)[start:], True)))
        position = stop
        sound[start:stop] = False
        yield range(start, int(np.flatnonzero((shows & (rows > 0))[:stop])[-1]) + 1), usual[:, start]


def is_unlike_its_past(evidence: Evidence) -> Bools:
    """Where nothing shows which columns differ between the rows that are still changing and the finished ones."""
    landing, partitions = evidence.shape.landing, evidence.partitions
    if not landing.kind.repeats_ids:
        return np.full(len(partitions), not landing.has_ages)
    # Up to its first load, a log has only last changes.
    first_load = -np.inf if landing.first_load is None else landing.first_load
    return np.asarray(partitions.edges[:-1] <= first_load + partitions.grain.length.total_seconds())


def _pooled(rows: Floats, sums: Floats) -> Floats:
    near, ever = sum_before(rows, tuning.WRITES_POOLED), sum_before(rows)
    means = [
        np.where(
            near >= tuning.ENOUGH_FOR_A_TAIL,
            ratio(sum_before(own, tuning.WRITES_POOLED), near),
            ratio(sum_before(own), ever * (ever >= tuning.MANY)),
        )
        for own in sums
    ]
    return np.array(means)
