"""A load that ran twice. Its surplus may be within a noisy table's swing, but it leaves every count even."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import sum_before
from profiler.baselines.series import Baseline
from profiler.checks.evidence import Evidence
from profiler.metrics.labels import LABEL
from profiler.metrics.numbers import NEGATIVES, ZEROS
from profiler.metrics.presence import PRESENT
from profiler.metrics.text import LENGTH
from profiler.model.calendar import HOUR
from profiler.model.findings import Check
from profiler.model.metric import ROWS, MetricKey
from profiler.model.partitions import Bools, Ints


def times_loaded(evidence: Evidence, baseline: Baseline) -> tuple[Ints, Bools]:
    """For each partition, how many times over it seems to hold its rows, and whether its counts alone prove that."""
    profile, timeline = evidence.profile, evidence.census.timeline
    times = np.ones(len(baseline.errors), dtype=np.int64)
    is_sure, budget = times > 1, evidence.rule(Check.ROW_COUNT).budget
    if evidence.parts > 1:  # the census is the whole table's
        return times, is_sure
    keys = [key for key in profile.values if key.metric in (PRESENT, LABEL, ZEROS, NEGATIVES, LENGTH)]
    keys = [MetricKey(ROWS), *(keys if profile.sample_share == 1 else ())]
    counts = np.column_stack([profile.values[key] for key in keys]).astype(np.int64)
    place = evidence.partitions.indices_of(timeline.slots * HOUR)
    inside = (place >= 0) & (place < len(times))
    place, hours = place[inside], timeline.values[MetricKey(ROWS)][inside].astype(np.int64)
    factors = np.gcd.reduce(counts, axis=1)
    np.gcd.at(factors, place, hours)
    earlier = sum_before(factors > 1) / sum_before(factors > 0).clip(1)
    is_nearer = baseline.errors > np.log(factors.clip(1)) / 2  # to so many loads than to one
    for index in np.flatnonzero((factors > 1) & is_nearer):
        luck = float(factors[index]) ** -np.count_nonzero(np.unique([*counts[index], *hours[place == index]]))
        # A ledger's rows always come in pairs, and a panel's in fixed numbers.
        if earlier[index] > tuning.MOST_REPEATS + 3 * luck:
            continue
        surplus = max(NormalDist().cdf(-baseline.surprise[index]), tuning.SURPLUS_CHANCE)
        if surplus * luck < budget:
            times[index], is_sure[index] = factors[index], luck < budget
    return times, is_sure
