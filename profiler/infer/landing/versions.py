"""Tell a log and a stack of copies from a table with one row for each id, by how the rows of one id differ."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from profiler import tuning
from profiler.infer import vocabulary
from profiler.infer.landing.markers import flag, marked
from profiler.infer.landing.stamps import names_load
from profiler.infer.names import is_identifier, says
from profiler.infer.sample import Sample
from profiler.infer.time.axis import is_change_time, is_load_time
from profiler.infer.time.columns import TimeColumn, today
from profiler.infer.values import MOST, equal_pairs
from profiler.model.arrays import distinct, sorted_by
from profiler.model.calendar import DAY, HOUR
from profiler.model.landing import Marker
from profiler.model.loaders import Role, role_of
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.table import Kind, Table

FEWEST_PAIRS = 8
_MOST_COMPARED = 40
_MANY_VALUES = 20


@dataclass(frozen=True, eq=False)
class Versions:
    """The sampled rows that share an entity key, as pairs."""

    table: Table
    sample: Sample
    times: Mapping[str, TimeColumn]
    key: tuple[str, ...]
    live: Bools  # a delete may carry nothing but its key
    operation: str | None

    @cached_property
    def entity(self) -> Ints:
        return self.sample.groups(self.key) if len(self.key) > 1 else self.sample.columns[self.key[0]].codes

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.live & np.all([self.sample.columns[name].filled for name in self.key], axis=0))

    @cached_property
    def entities(self) -> int:
        return int(np.count_nonzero(np.bincount(self.entity[self.rows])))

    def pairs(self, time: TimeColumn | None = None) -> tuple[Ints, Ints]:
        """Each row and the next of its entity, in the order of a time."""
        if time not in self._pairs:
            rows = self.rows if self.repeats else self.rows[:0]
            rows = sorted_by(time.ranks[rows], rows) if time else rows
            rows = sorted_by(self.entity[rows], rows)
            is_same = np.diff(self.entity[rows]) == 0
            self._pairs[time] = rows[:-1][is_same], rows[1:][is_same]
        return self._pairs[time]

    @cached_property
    def _pairs(self) -> dict[TimeColumn | None, tuple[Ints, Ints]]:
        return {}

    @cached_property
    def _differs(self) -> dict[str, Bools]:
        one, other = self.pairs()
        return {name: values.codes[one] != values.codes[other] for name, values in self.sample.columns.items()}

    @cached_property
    def repeats(self) -> int:
        return len(self.rows) - self.entities

    @cached_property
    def _is_no_copy(self) -> Bools:
        """A load that ran twice must not change what the table is taken for."""
        clocks = [differs for name, differs in self._differs.items() if name in self.times]
        return np.asarray(np.any([np.zeros(self.repeats, dtype=bool), *clocks], axis=0))

    def varies(self, name: str) -> float:
        """The share of pairs that differ in a column."""
        return float(self._differs[name][self._is_no_copy].sum() / max(self._is_no_copy.sum(), 1))

    def changes(self, name: str) -> float:
        """The same, of the pairs that both have a value: to fill a column in is not to change it."""
        one, other = self.pairs()
        both = self._is_no_copy & self.sample.columns[name].filled[one] & self.sample.columns[name].filled[other]
        return float(self._differs[name][both].sum() / max(both.sum(), 1))

    @cached_property
    def clocks(self) -> list[TimeColumn]:
        """The times that move on from one row of an entity to the next, as far as they say when that was written."""
        if self.repeats < FEWEST_PAIRS or self._is_no_copy.sum() < FEWEST_PAIRS:
            return []
        moving = [time for time in self.times.values() if self.varies(time.name) >= 0.5 and self._is_stamp(time)]
        return sorted(moving, key=lambda time: float(np.nanmean(time.seconds[self.rows])))

    def _is_stamp(self, time: TimeColumn) -> bool:
        seconds = time.seconds[self.rows]
        is_plan = says(time.name, vocabulary.PLANNED_TIMES) or role_of(time.name) is Role.ENDED
        return not (is_plan or time.doubt) and (seconds < today(time.scope)).mean() >= MOST

    @cached_property
    def created(self) -> TimeColumn | None:
        """A time that stays as it is through all versions of an entity, and comes before them."""
        fixed = [
            time
            for time in self.times.values()
            if self.varies(time.name) < 1 - MOST and self._is_stamp(time) and len(time.values.distinct) > FEWEST_PAIRS
        ]
        first = np.fmin.reduce([np.full(self.sample.rows, np.nan), *(time.seconds for time in self.clocks)])[self.rows]
        earlier = [time for time in fixed if (time.seconds[self.rows] > first + DAY).mean() <= 0.02]
        return max(earlier, key=lambda time: float(np.nanmean(time.seconds[self.rows])), default=None)

    @cached_property
    def _content(self) -> list[str]:
        """The business's own columns in which two rows seldom agree by luck."""
        names = [name for name in self.sample.columns if name not in self.key and role_of(name) is None]
        return [
            name
            for name in names[:_MOST_COMPARED]
            if not any(names_load(self.sample.columns[name], time) for time in self.clocks)
            if name not in self.times and equal_pairs(self.sample.columns[name].codes) < 0.3 * self.sample.rows**2
        ]

    @cached_property
    def keeps_content(self) -> bool:
        """Versions of one thing have most columns in common. The orders of one customer do not."""
        content = [name for name in self._content if not self._is_row_id(name)]
        kept = sum(self.changes(name) < 0.1 for name in content) + (self.created is not None)
        return kept > 0 and kept >= len(content) * (1 / 3 if self.created else 1 / 2)

    @property
    def are_parts(self) -> bool:
        """Rows that share an id but never another, as the lines of one order name different products."""
        columns = self.sample.columns
        names = [name for name in self._content if is_identifier(name) or columns[name].is_text]
        others = [name for name in names if len(columns[name].distinct) > _MANY_VALUES and not self._is_row_id(name)]
        return not self.keeps_most and any(self.changes(name) >= MOST for name in others)

    @property
    def keeps_most(self) -> bool:
        content = [name for name in self._content if not self._is_row_id(name)]
        return 2 * sum(self.changes(name) < 0.1 for name in content) > len(content)

    @property
    def has_row_id(self) -> bool:
        return any(self._is_row_id(name) for name in self._content)

    def _is_row_id(self, name: str) -> bool:
        return len(self.sample.columns[name].distinct) >= 0.98 * self.sample.rows

    def unchanged_share(self, time: TimeColumn) -> float:
        """Of the rows that follow another of their entity, those that say nothing new."""
        one, other = self.pairs(time)
        codes = [self.sample.columns[name].codes for name in self._content if not self._is_row_id(name)]
        return float(np.all([column[one] == column[other] for column in codes], axis=0).mean()) if codes else 0.0

    def are_copies(self, time: TimeColumn, fewest: int) -> bool:
        """Whether each of at least so many dates holds nearly the same entities as the one before."""
        rows = self.rows[~np.isnan(time.seconds[self.rows])]
        stamps, copy = np.unique(time.seconds[rows] // self._step(time), return_inverse=True)
        if len(stamps) < fewest:
            return False
        cells = distinct(self.entity[rows] * (len(stamps) + 1) + copy)
        if len(rows) > 3 * len(cells) and self.has_row_id:
            return False  # a label, such as a price, that many different rows share every day
        places = cells % (len(stamps) + 1)
        stays = np.bincount(places[:-1], np.diff(cells) == 1, len(stamps))[:-1]
        return bool(np.median(stays / np.bincount(places)[:-1]) >= 0.7)

    def _step(self, time: TimeColumn) -> int:
        """Copies are taken by the day, or where one day holds several, by the hour."""
        one, other = self.pairs(time)
        gaps = time.seconds[other] - time.seconds[one]
        return HOUR if (gaps > 0).any() and np.median(gaps[gaps > 0]) < 0.6 * DAY else DAY

    def change_time(self) -> TimeColumn | None:
        """Of the moving times, the one that a loader or its name vouches for, or else the first."""

        def rank(time: TimeColumn) -> tuple[bool, ...]:
            name = time.name
            return (
                role_of(name) is not Role.CHANGED,
                self.closing(time) is None,
                bool(np.isnan(time.seconds[self.rows]).mean() > 0.005),
                role_of(name) is not None or is_load_time(name),
                not is_change_time(name),
                self.varies(name) < 0.8,
            )

        return min(self.clocks, key=rank, default=None)

    def later_writes(self, time: TimeColumn) -> Floats:
        """When the versions after each entity's first were written."""
        one, other = self.pairs(time)
        return np.sort(time.seconds[other][time.seconds[other] > time.seconds[one]])

    def have_always_repeated(self, time: TimeColumn, since: float) -> bool:
        """Ids that began to repeat lately are a merge that broke."""
        later = self.later_writes(time)
        if len(later) < FEWEST_PAIRS:
            return False
        first, last = np.quantile(later, [0.02, 0.98])
        newest = np.nanquantile(time.seconds[self.rows], 0.98)
        return bool(last - first >= np.clip(0.5 * (newest - since), DAY / 2, tuning.DEAD_AFTER.total_seconds()))

    def closing(self, start: TimeColumn) -> TimeColumn | None:
        """The time that ends each version just as the next begins."""
        one, other = self.pairs(start)
        is_later = start.seconds[other] > start.seconds[one]
        one, other = one[is_later], other[is_later]
        for time in self.times.values():
            slack = DAY if Kind.DATE in (time.axis.kind, start.axis.kind) else 1
            meets = np.abs(time.seconds[one] - start.seconds[other]) <= slack
            has_come = (time.seconds[self.rows] < today(time.scope)).sum()
            is_open_last = has_come <= self.repeats + 0.7 * self.entities
            if time is not start and len(one) and meets.mean() >= 0.9 and is_open_last and self._opens(time, start):
                return time
        return None

    def _opens(self, end: TimeColumn, start: TimeColumn) -> bool:
        """An open version has no end, or one that is far off. A subscription's period ends a month from now."""
        pending = end.seconds[self.rows] > np.nanmax(start.seconds) + DAY
        return bool((pending & (end.seconds[self.rows] < today(end.scope) + 3650 * DAY)).mean() < 0.01)

    def superseded(self, start: TimeColumn) -> Marker | None:
        """By a flag that only an entity's last version carries, or by its closing time."""
        one, other = self.pairs(start)
        earlier = one[start.seconds[other] > start.seconds[one]]
        last = np.setdiff1d(self.rows, one)
        only = np.setdiff1d(last, other)
        for name, values in self.sample.columns.items():
            if len(values.distinct) == 2 and (marker := flag(self.table, name, values, False)):
                is_off = marked(marker, self.sample, self.times)
                is_named = role_of(name) is Role.CURRENT or says(name, vocabulary.CURRENT_MARKS)
                # A flag of the business, such as `paid`, is not set on the entities that have only just begun.
                is_exact = len(only) >= FEWEST_PAIRS and max(is_off[last].mean(), is_off[only].mean()) < 0.02
                is_on_last = is_off[last].mean() < 0.7 if is_named else is_exact
                if len(earlier) and is_off[earlier].mean() >= 0.9 and is_on_last:
                    return marker
        end = self.closing(start)
        return Marker(end.name, time=end.axis) if end else None

    def stages(self, time: TimeColumn) -> tuple[frozenset[str], frozenset[str]]:
        """The columns that later versions fill in or change all along, and those of them that are filled in."""
        one, other = self.pairs(time)
        days = time.seconds[other] // DAY

        def is_usual(pairs: Bools) -> bool:
            """Not only in one bad batch."""
            return bool(pairs.sum() >= FEWEST_PAIRS and days[pairs].min() <= np.nanquantile(days, 0.2))

        filled_in, changed = set(), set()
        for name, values in self.sample.columns.items():
            was, now = values.filled[one], values.filled[other]
            filled_in |= {name} if is_usual(now & ~was) else set()
            changed |= {name} if is_usual(was & now & (values.codes[one] != values.codes[other])) else set()
        return frozenset(filled_in | changed), frozenset(filled_in)

    def is_counted(self, time: TimeColumn) -> bool:
        """Whether some column counts the versions. An order's lines are numbered too."""
        (one, other), are_parts = self.pairs(time), self.are_parts
        numbers = (
            values.by_row(values.numbers)
            for name, values in self.sample.columns.items()
            if values.is_whole and name not in self.times and values.present and values.numbers[0] in (0, 1)
            if not are_parts or says(name, vocabulary.VERSIONS)
        )
        return len(one) >= FEWEST_PAIRS and any((it[other] - it[one] == 1).mean() >= MOST for it in numbers)

    def are_first(self, time: TimeColumn, start: int, end: int) -> bool:
        """Whether most of the rows from a span of time are the first of their entities."""
        inside = self.rows[(time.seconds[self.rows] >= start) & (time.seconds[self.rows] < end)]
        return bool(len(inside) and np.isin(inside, self.pairs(time)[1]).mean() < 0.3)

    def tie_breaker(self, time: TimeColumn) -> tuple[str, ...]:
        """A position in the source's log, or a counter, for the versions that share their time."""
        for name, values in self.sample.columns.items():
            if role_of(name) is Role.POSITION and values.filled[self.rows].mean() >= MOST:
                return (name,)
        is_tied = ~self._differs[time.name]
        counters = [
            name
            for name, values in self.sample.columns.items()
            if not values.is_text and values.is_whole and name not in self.times and not self._is_row_id(name)
            if self.varies(name) >= MOST and self._differs[name][is_tied].any()
        ]
        # Some change feeds give an update two rows: before and after.
        is_paired = self.operation and (is_tied & self._differs[self.operation]).sum() > 0.1 * self.repeats
        return (self.operation,) if self.operation and is_paired else tuple(counters[:1])

    def tied_share(self, names: tuple[str, ...]) -> float:
        """The rows that share these columns with another of their entity, and differ from it in content."""
        codes = self.sample.groups([*self.key, *names])[self.rows]
        whole = self.sample.groups([*self.key, *names, *(n for n in self._content if not self._is_row_id(n))])
        return (len(distinct(whole[self.rows])) - len(distinct(codes))) / max(len(self.rows), 1)
