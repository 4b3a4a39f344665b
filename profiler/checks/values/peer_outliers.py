"""Judge each measure's typical value in the light of the rest of its partition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.baselines.peers import Conditional, condition
from profiler.baselines.series import Baseline
from profiler.checks.evidence import Evidence
from profiler.checks.values.measure import Measure
from profiler.model.partitions import Bools, Floats


def sharpened_sizes(measures: Sequence[Measure], rows: Baseline, evidence: Evidence) -> list[Baseline]:
    sizes = [measure.levels.size for measure in measures]
    if not 0 < len(measures) <= tuning.MOST_PEER_SERIES:
        return sizes
    own = [[rows.surprise, *_shape_surprises(measure)] for measure in measures]
    conditionals = condition(sizes, own, evidence.rhythm)
    # Where one measure is far out, its peers only seem to be.
    misses = np.nan_to_num(
        [np.abs(size.surprise - c.shift) / c.noise for size, c in zip(sizes, conditionals, strict=True)]
    )
    is_worst = misses >= misses.max(axis=0)
    is_worst &= ~np.any([size.flags != 0 for size in sizes], axis=0)
    # A fit says nothing about companions far outside its experience, as when one row is huge.
    is_worst &= ~(np.abs(own) > tuning.PEER_FAMILIAR).any(axis=1)
    return list(map(_sharpened, measures, sizes, conditionals, is_worst))


def sharpened_spread(measure: Measure) -> Baseline:
    """Some rows in a larger unit raise the spread and the average together, so each then needs less evidence."""
    _, spread, average = measure.levels
    limit = measure.limit - tuning.JOINT_RELIEF
    band = np.maximum(limit * spread.deviation, measure.min_size)
    of_largest = (np.log(measure.largest) - measure.size) ** 2 / np.maximum(measure.non_zero, 1)
    is_joint = (
        (spread.errors > band)
        & (average.surprise > limit)
        & (average.errors > tuning.JOINT_RISE * measure.min_size)
        & (of_largest < tuning.ONE_ROW_SHARE * (spread.values**2 - spread.expected**2))
        & (not measure.crosses_zero and not measure.is_mostly_zero)
    )
    upper = np.where(is_joint, np.minimum(spread.upper, spread.expected + band), spread.upper)
    return replace(spread, flags=np.where(is_joint, 1, spread.flags), upper=upper)


def _shape_surprises(measure: Measure) -> list[Floats]:
    """Changes in the mix of values, which move the typical one but which no change of scale would cause."""
    size, spread, average = measure.levels
    skew = (average.errors - size.errors) / average.deviation
    return [spread.surprise, skew * (not measure.crosses_zero)]


def _sharpened(measure: Measure, size: Baseline, peers: Conditional, is_worst: Bools) -> Baseline:
    errors = size.errors
    expected = size.expected + peers.shift * size.deviation
    reach = np.maximum(tuning.PEER_LIMIT * measure.size_limit * peers.noise, peers.tail)
    band = np.maximum(reach * size.deviation, measure.min_size)
    miss = size.values - expected
    is_lone = (
        is_worst
        & (np.abs(miss) > band)
        & (np.sign(miss) * size.surprise > tuning.PEER_OWN_SURPRISE)
        & (np.abs(errors) > measure.min_size)
    )
    is_shared = (size.flags != 0) & (np.abs(miss) < tuning.PEER_SHARED * band) & (size.margin < tuning.CLEAR_BANDS)
    is_used = is_lone | is_shared
    return replace(
        size,
        flags=np.where(is_lone, np.sign(miss), size.flags * ~is_shared).astype(np.int64),
        expected=np.where(is_used, expected, size.expected),
        lower=np.where(is_used, expected - band, size.lower),
        upper=np.where(is_used, expected + band, size.upper),
    )
