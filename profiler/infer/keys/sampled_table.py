"""What key inference knows of one table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.names import Words, is_identifier, own_name, says, shared_prefix, stem, table_words, unprefixed
from profiler.infer.sample import Sample
from profiler.infer.time.columns import decoded
from profiler.infer.values import Values, equal_pairs
from profiler.model.arrays import first_places
from profiler.model.calendar import DAY
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.shape import Shape
from profiler.model.table import Kind, Table

_MOST_COMPARED = 24
_BOOKKEEPING = vocabulary.LOAD_TIMES | vocabulary.LOADER_WORDS


@dataclass(frozen=True, eq=False)
class SampledTable:
    table: Table
    sample: Sample
    shape: Shape
    rows: int

    @cached_property
    def prefix(self) -> str:
        return shared_prefix(self.table.kinds)

    @cached_property
    def noun(self) -> Words:
        return table_words(self.table.name)

    @property
    def axis(self) -> str | None:
        return self.shape.time.column if self.shape.time else None

    @property
    def scale(self) -> float:
        """Rows of the table for each row of the sample."""
        return max(self.rows / max(self.sample.rows, 1), 1)

    def bare_name(self, name: str) -> str:
        """A column's name as another table might also spell it."""
        return "".join(unprefixed(name, self.prefix))

    def stem(self, name: str) -> Words:
        return stem(name, self.prefix)

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.sample.columns:
            found.setdefault("".join(self.stem(name)), []).append(name)
        return found

    def is_own_id(self, name: str) -> bool:
        """`id`, or `order_id` in `orders`."""
        is_named = is_identifier(name) and "".join(self.stem(name)) == "".join(self.noun)
        return is_named or self.bare_name(name) in vocabulary.ROW_IDS

    @cached_property
    def measures(self) -> frozenset[str]:
        return frozenset(self.shape.measures)

    @cached_property
    def discrete(self) -> dict[str, Values]:
        """Columns of texts or whole numbers, which alone can identify something."""
        return {
            name: values
            for name, values in self.sample.columns.items()
            if self.table.kinds[name] is not Kind.BOOLEAN
            and (is_identifier(name) or not (self.table.kinds[name].is_time or name == self.axis))
            and (values.is_text or values.is_whole)
        }

    def is_stamp(self, name: str) -> bool:
        return self.bare_name(name) in vocabulary.ROW_STAMPS

    def is_bookkeeping(self, name: str) -> bool:
        """Written by the loader, so it differs between two loads of the same row."""
        if name != self.axis and name in self.shape.landing.own_columns:
            return True
        if name == self.axis or self.bare_name(name) == "id" or not set(self.noun).isdisjoint(self.stem(name)):
            return False
        is_change_time = self.table.by_name[name].holds_times and says(name, vocabulary.CHANGE_TIMES)
        return is_change_time or own_name(name).startswith("_") or says(name, _BOOKKEEPING)

    @cached_property
    def varied_columns(self) -> list[str]:
        """The most varied columns: rows that agree on all of these are copies."""
        own = [name for name in self.sample.columns if not self.is_bookkeeping(name)]
        return sorted(own, key=lambda name: -len(self.sample.columns[name].distinct))[:_MOST_COMPARED]

    @cached_property
    def seconds(self) -> Floats:
        """When each sampled row happened; NaN where that is unknown."""
        if self.shape.time is None:
            return np.full(self.sample.rows, np.nan)
        values = self.sample.columns[self.shape.time.column]
        return values.by_row(decoded(values, self.shape.time))

    def are_bunched(self, rows: Bools | Ints) -> bool:
        """These rows fall on few of the table's days, as those of a fault do."""
        days = self.seconds // DAY
        theirs = len(np.unique(days[rows]))
        return theirs <= max(2, len(days[rows]) / 3) and theirs < len(np.unique(days)) / 4

    def match_rate(self, name: str) -> float:
        """The chance that two different rows agree on a column."""
        codes = self.sample.columns[name].codes[self.own_originals]
        return equal_pairs(codes) / max(len(codes) * (len(codes) - 1) / 2, 1)

    @cached_property
    def own_originals(self) -> Ints:
        return self.originals(self.sample)

    def originals(self, sample: Sample, also: Sequence[str] = ()) -> Ints:
        """One row of each set of copies."""
        fingerprints = np.zeros(sample.rows, dtype=np.int64)
        for name in (*self.varied_columns, *also):
            fingerprints = fingerprints * 1_000_003 + sample.columns[name].codes  # wraps around, as a hash may
        return first_places(fingerprints)
