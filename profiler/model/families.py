"""Counts by day for what must add up, and for a parent's children."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from profiler.model.invariants import Invariant
from profiler.model.partitions import Floats, Ints, Partitions
from profiler.model.table import ForeignKey


@dataclass(frozen=True, eq=False)
class Tally:
    """Some rows, how many of them are odd, and a sum over those, for each slot that has any."""

    seconds: Ints  # at which the slots begin
    rows: Floats
    odd: Floats
    total: Floats

    @classmethod
    def of(cls, seconds: Ints, *figures: Floats) -> Tally:
        return cls(seconds, *map(np.nan_to_num, figures))

    def by(self, partitions: Partitions) -> Tally:
        places = partitions.indices_of(self.seconds)
        inside, size = (places >= 0) & (places < len(partitions)), len(partitions)
        figures = (np.bincount(places[inside], it[inside], size) for it in (self.rows, self.odd, self.total))
        return Tally(partitions.edges[:-1], *(it.astype(np.float64) for it in figures))


@dataclass(frozen=True)
class Family:
    """How children follow their parents, as a sample of the parents shows it."""

    key: ForeignKey
    # Seconds after a parent by which its first child has come, and its last. None where that takes too long.
    first_wait: float | None
    last_wait: float | None
    coverage: float  # the share of parents that have children
    spread: float  # the standard deviation of their number, over its mean
    totals: tuple[Invariant, ...]


@dataclass(frozen=True, eq=False)
class FamilyCounts:
    """By the parents' time, and of those parents whose children are due."""

    family: Family
    partitions: Partitions | None
    parents: Tally  # the odd ones have no children
    children: Tally  # the parents that have children, and their children as the total
    totals: Mapping[Invariant, Tally]
