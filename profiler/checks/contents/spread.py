"""How often each sampled value of a column comes in each partition."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.checks.contents.suspect import Watch
from profiler.infer.values import Values
from profiler.model.arrays import distinct, tallied
from profiler.model.partitions import Bools, Floats, Ints


class Spread:
    """The sampled rows of one column, as the distinct pairs of a value and a partition, in that order."""

    def __init__(self, watch: Watch, places: Ints, values: Values) -> None:
        self.watch, self.values, self.size = watch, values, len(watch.evidence.partitions)
        settled = watch.evidence.settled(watch.column)
        pairs, self.counts = tallied((values.codes * self.size + places)[values.filled & settled[places]])
        self.codes = pairs // self.size
        self.places = pairs - self.codes * self.size
        self.rows = (np.bincount(places, minlength=self.size) * settled).astype(np.float64)
        self.present, self.distinct = self.total(self.counts), self.total(None)

    def total(self, weights: Ints | None) -> Floats:
        return np.bincount(self.places, weights, self.size).astype(np.float64)

    def by(self, numbers: Ints) -> tuple[Ints, Floats]:
        """Given a number for each value, the distinct numbers and their rows in each partition."""
        kinds = distinct(numbers)
        codes = np.searchsorted(kinds, numbers)
        counts = np.bincount(self.places * len(kinds) + codes[self.codes], self.counts, self.size * len(kinds))
        return kinds, counts.reshape(self.size, -1).astype(np.float64)

    def is_familiar(self, place: int) -> Bools:
        """For each value, whether several earlier partitions had it."""
        return np.bincount(self.codes[self.places < place], minlength=len(self.values.distinct)) >= tuning.HABIT

    def is_a_burst(self, place: int, holders: Bools) -> bool:
        """Whether these values' rows are mostly of one, and no more than passing values have often had.

        The lines of one order share its customer and its total, and are most of a quiet day.
        """
        counts = self.counts[(self.places == place) & holders[self.codes]]
        is_past = self.places < place
        is_passing = is_past & (np.bincount(self.codes[is_past], minlength=len(holders))[self.codes] <= tuning.HABIT)
        largest = np.zeros(self.size)
        np.maximum.at(largest, self.places[is_passing], self.counts[is_passing])
        usual = np.sort(largest[max(place - 2 * self.watch.evidence.rhythm.warm_up, 0) : place])[-tuning.HABIT :][:1]
        return bool(
            2 * counts.max(initial=0) > counts.sum() and (counts.sum() <= tuning.SURGE_TAIL_MARGIN * usual).any()
        )

    def frequent(self) -> tuple[Ints, Floats]:
        """The codes of the values that are ever more than strays, and their rows in each partition."""
        least = np.maximum(tuning.NOTABLE_SHARE * self.rows, tuning.FEWEST_IN_A_SURGE)
        is_frequent = np.zeros(len(self.values.distinct), dtype=bool)
        is_frequent[self.codes[self.counts >= least[self.places]]] = True
        codes, is_kept = np.flatnonzero(is_frequent), is_frequent[self.codes]
        counts = np.zeros((self.size, len(codes)))
        counts[self.places[is_kept], np.searchsorted(codes, self.codes[is_kept])] = self.counts[is_kept]
        return codes, counts
