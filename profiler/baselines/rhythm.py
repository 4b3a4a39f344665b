"""What the calendar says about each partition: its place in a cycle, and which earlier ones resemble it."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from profiler import tuning
from profiler.model.calendar import DAY, Grain
from profiler.model.partitions import Ints, Partitions

_WEEK = dict.fromkeys(Grain, 1) | {Grain.HOUR: 7 * 24, Grain.DAY: 7}


@dataclass(frozen=True)
class Echo:
    """Earlier partitions at the same point of a long cycle, and how many must agree to set an expectation."""

    name: str
    earlier: list[int]
    needed: int


@dataclass(frozen=True, eq=False)
class Rhythm:
    partitions: Partitions

    @cached_property
    def warm_up(self) -> int:
        return tuning.WARM_UP.get(self.partitions.grain, tuning.COARSE_WARM_UP)

    @cached_property
    def shift_length(self) -> int:
        return tuning.SHIFT_LENGTH.get(self.partitions.grain, tuning.COARSE_SHIFT_LENGTH)

    @cached_property
    def week(self) -> int:
        """Partitions from one to the next in the same place of the week."""
        return _WEEK[self.partitions.grain]

    @cached_property
    def per_day(self) -> int:
        return 24 if self.partitions.grain is Grain.HOUR else 1

    @cached_property
    def cycles(self) -> list[Ints]:
        """Each partition's place in each cycle that may shape a series. The first is no cycle at all."""
        parts = self.partitions
        flat = np.zeros(len(parts), dtype=np.int64)
        if parts.grain is Grain.HOUR:
            return [flat, parts.hours, parts.weekdays * 24 + parts.hours]
        if parts.grain is Grain.DAY:
            return [flat, parts.weekdays]
        if parts.grain is Grain.MONTH:
            return [flat, parts.days.astype("datetime64[M]").astype(np.int64) % 12]
        return [flat]

    @property
    def place_in_week(self) -> Ints:
        return self.cycles[-1] if self.week > 1 else self.cycles[0]

    @property
    def noise_class(self) -> Ints:
        """Partitions of one class are about equally noisy."""
        return self.cycles[1] if self.week > 1 else self.cycles[0]

    def echoes(self, index: int) -> list[Echo]:
        """Monthly, quarterly and yearly look-alikes of a partition, newest first."""
        edges, echoes = self._edges, []
        day, time_of_day = divmod(edges[index], DAY)
        for name, days in _days_like(day, self.partitions.grain):
            seconds = [it * DAY + time_of_day for it in days]
            earlier = [bisect_right(edges, second) - 1 for second in seconds if second >= edges[0]]
            needed = len(earlier) if name == "year" else 2
            if 0 < needed <= len(earlier):
                echoes.append(Echo(name, earlier, needed))
        return echoes

    @cached_property
    def _edges(self) -> list[int]:
        return list(self.partitions.edges.tolist())


@lru_cache(maxsize=4096)
def _days_like(number: int, grain: Grain) -> list[tuple[str, list[int]]]:
    """Days are counted from 1970. All hours of a day, and all tables, share the answer."""
    day = np.datetime64(number, "D")
    month = day.astype("datetime64[M]")
    found = []
    if _WEEK[grain] > 1:
        found += _in_months("month", day, month - np.arange(1, 4))
        found += _in_months("quarter", day, month - 3 * np.arange(1, 4))
    elif grain is Grain.MONTH:
        found.append(("quarter", (month - 3 * np.arange(1, 4)).astype("datetime64[D]")))
    if grain is not Grain.WEEK:
        found.append(("year", (month - 12 * np.arange(1, 3)).astype("datetime64[D]") + (day - month)))
    if grain is not Grain.MONTH:
        found += [("year", day - np.array(apart)) for apart in ([364, 728], [371, 735])]
    return [(name, days.astype(np.int64).tolist()) for name, days in found]


def _in_months(name: str, day: np.datetime64, months: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """The same day of other months: by date, by distance from the end, and by business days from either end."""
    month = day.astype("datetime64[M]")
    first, following = month.astype("datetime64[D]"), (month + 1).astype("datetime64[D]")
    firsts, followings = months.astype("datetime64[D]"), (months + 1).astype("datetime64[D]")
    days = [np.minimum(firsts + (day - first), followings - 1)]
    if (following - day).astype(int) <= 4:
        days.append(followings - (following - day))
    if np.is_busday(day):
        if (into := int(np.busday_count(first, day))) < 3:
            days.append(np.busday_offset(firsts, into, roll="forward"))
        if (left := int(np.busday_count(day, following))) <= 3:
            days.append(np.busday_offset(followings, -left, roll="forward"))
    return [(name, alike) for alike in days]
