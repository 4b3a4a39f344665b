"""A series to be judged, and the verdict on it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from profiler.model.partitions import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Signal:
    """A series on a scale where its noise is roughly even, and what it takes to flag it."""

    values: Floats  # NaN where there is nothing to judge
    limit: float  # standard deviations
    min_size: float
    extra_variance: Floats | None = None  # of partitions with fewer rows than usual
    unlearned: Bools | None = None  # judged but never learned from: outages and holidays
    burst_size: float = 0.0  # how far recurring bursts may widen the band of a series that is otherwise still
    deepest_tail: float = np.inf  # how far past drops may widen the band


@dataclass(frozen=True, eq=False)
class Baseline:
    """What was expected of one signal, on the signal's scale. NaN during its warm-up."""

    values: Floats
    expected: Floats
    deviation: Floats
    lower: Floats
    upper: Floats
    flags: Ints  # -1 below the band, 1 above
    shifts: Bools  # where a run of flags became the new normal
    seen_last_year: Bools  # flagged, but much the same happened a year before
    habitual: Bools  # flagged, but the series has often gone as far

    @cached_property
    def errors(self) -> Floats:
        return self.values - self.expected

    @property
    def surprise(self) -> Floats:
        return self.errors / self.deviation

    @property
    def margin(self) -> Floats:
        """How many bands a value lies from what was expected."""
        return np.asarray(self.errors / (np.where(self.errors > 0, self.upper, self.lower) - self.expected))
