"""Aggregates per partition: all that is kept of a table's rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from profiler.model.arrays import distinct
from profiler.model.calendar import HOUR
from profiler.model.metric import FIRST, LAST, ROWS, Metric, MetricKey
from profiler.model.partitions import Floats, Ints, Partitions
from profiler.model.schedule import Schedule
from profiler.model.table import ForeignKey, PrimaryKey


@dataclass(frozen=True, eq=False)
class Aggregates:
    """Metrics for the slots that have rows, as an engine returns them. NaN stands for SQL's NULL."""

    slots: Ints  # ascending
    values: Mapping[MetricKey, Floats]


@dataclass(frozen=True, eq=False)
class Census:
    """When a table's rows happened."""

    rows: int
    timeline: Aggregates  # ROWS, FIRST and LAST by hour, whatever the grain
    untimed: int = 0  # time is null or unreadable
    ancient: int = 0  # placeholders such as 1900-01-01, and strays long before the rest
    future: int = 0
    later: int = 0  # after --as-of, yet not in the future

    @cached_property
    def dates(self) -> Ints:
        """The days that have rows, counted from 1970."""
        return distinct(self.timeline.slots // 24)

    def hours(self, start: float, end: float = np.inf) -> tuple[Ints, Floats]:
        """The number and the rows of each hour that begins from one wall second until before another."""
        slots = self.timeline.slots
        kept = (slots * HOUR >= start) & (slots * HOUR < end)
        return slots[kept], self.timeline.values[MetricKey(ROWS)][kept]

    @cached_property
    def schedule(self) -> Schedule | None:
        return Schedule.of(self.dates)

    @property
    def span(self) -> tuple[int, int] | None:
        """Wall seconds of the oldest and the newest row on the axis."""
        if not len(self.timeline.slots):
            return None
        return int(self.timeline.values[MetricKey(FIRST)][0]), int(self.timeline.values[MetricKey(LAST)][-1])


@dataclass(frozen=True, eq=False)
class Profile:
    """Metrics for every partition from the first row read to the newest. Empty ones count 0, with NaN extremes."""

    partitions: Partitions
    values: Mapping[MetricKey, Floats] = field(repr=False)  # its keys hold labels
    sample_share: float = 1.0

    def __getitem__(self, key: Metric | tuple[Metric, str] | tuple[Metric, str, str]) -> Floats:
        return self.values[MetricKey(key) if isinstance(key, Metric) else MetricKey(*key)]

    def columns_with(self, stat: Metric) -> list[str]:
        return list(self._columns.get(stat, ()))

    @cached_property
    def _columns(self) -> dict[Metric, dict[str, None]]:
        found: dict[Metric, dict[str, None]] = {}
        for key in self.values:
            found.setdefault(key.metric, {})[key.column] = None
        return found


@dataclass(frozen=True)
class KeyCheck:
    """Exact counts of the rows that break a key. Rows with a null in the key break nothing.

    A duplicate is each row after the earliest with its key, counted in its own slot.
    Slots are hours at hourly grain and days otherwise, with None for rows that are off the time axis.
    """

    key: PrimaryKey | ForeignKey
    violations: Mapping[int | None, int] = field(default_factory=dict)
    distinct_values: int = 0  # key values among the violations
    left_out: str | None = None  # what the check did not read, in words, when it was not the whole table
    resent: Mapping[int | None, int] = field(default_factory=dict)  # those of the duplicates that a loader sent again
    may_tie: bool = False  # two changes to one entity may be given the same time
    written: Mapping[int | None, int] = field(default_factory=dict)  # the duplicates, by the day of `written_by`
    written_by: str | None = None
    is_of_current: bool = False  # only the current versions were read
    may_be_chance: bool = False  # only its having held on a few rows speaks for it
    waiting: int = 0  # rows whose parent may come with its next load, which are no violations
    waiting_since: int | None = None  # the wall second from which rows may be


@dataclass(frozen=True, eq=False)
class Segment:
    name: str  # safe to show
    column: str
    advice: str  # on how to see its label, if the name leaves that out
    profile: Profile
    aliases: tuple[str, ...] = field(repr=False)  # what an `accepted` entry may call it; not safe to show
    label: str | None = None  # where it may be named


def roll_up(aggregates: Aggregates, slot_seconds: int, partitions: Partitions) -> dict[MetricKey, Floats]:
    place = partitions.indices_of(aggregates.slots * slot_seconds)
    inside = (place >= 0) & (place < len(partitions))
    filled, starts = np.unique(place[inside], return_index=True)
    rolled = {}
    for key, by_slot in aggregates.values.items():
        extreme, values = key.metric.merge is not np.add, by_slot[inside]
        rolled[key] = np.full(len(partitions), np.nan if extreme else 0.0)
        if len(filled):
            values = values if extreme else np.where(np.isnan(values), 0.0, values)
            with np.errstate(over="ignore", invalid="ignore"):
                rolled[key][filled] = key.metric.merge.reduceat(values, starts)
    return rolled
