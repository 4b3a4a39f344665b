"""In a table with one row for each id, the times that say when a row was last written."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.names import says
from profiler.infer.sample import Sample
from profiler.infer.time.axis import is_change_time, is_load_time
from profiler.infer.time.columns import TimeColumn, today
from profiler.infer.values import MOST, Values, joined
from profiler.model.calendar import DAY, HOUR
from profiler.model.loaders import Role, role_of
from profiler.model.partitions import Bools, Floats

_FEWEST_ROWS = 8
_NEWEST_ROWS = 40
_ONE_LOAD = 3 * HOUR
_BULK_SHARE, _BULK_FACTOR = 0.05, 4  # of all rows, and times the rows of an ordinary load


def is_one_load(time: TimeColumn) -> bool:
    return len(time.known) >= MOST * len(time.seconds) > 0 and time.quantile(0.99) - time.quantile(0.01) <= _ONE_LOAD


def is_batched(time: TimeColumn) -> bool:
    """Many rows share each value, as those of one load do."""
    return time.has_clock and 3 * len(time.values.distinct) <= time.values.present


def names_load(values: Values, loaded: TimeColumn) -> bool:
    """A file's name or a job's number, which goes one to one with a load time."""
    loads = len(loaded.values.distinct)
    is_alike = values is not loaded.values and len(values.distinct) == loads > 2 and is_batched(loaded)
    return is_alike and joined(values.codes, loaded.values.codes).max() <= loads


def bulk_loads(loaded: TimeColumn, earlier: TimeColumn | None) -> list[tuple[int, int]]:
    """The wall seconds at which each first load, re-sync or backfill began and ended."""
    days, day_of, rows = np.unique(loaded.seconds // DAY, return_inverse=True, return_counts=True, equal_nan=True)
    ages = loaded.seconds - earlier.seconds if earlier else np.zeros(len(day_of))
    spans = []
    for place in np.flatnonzero((rows >= max(_BULK_SHARE * len(day_of), _FEWEST_ROWS)) & ~np.isnan(days)):
        hours, counts = np.unique(loaded.seconds[day_of == place] // HOUR, return_counts=True)
        hours = hours[counts >= 0.1 * counts.max()]
        start, end = int(hours[0]) * HOUR, int(hours[-1] + 1) * HOUR
        inside = (loaded.seconds >= start) & (loaded.seconds < end)
        others = np.delete(rows, place)
        is_large = len(others) > 0 and inside.sum() >= _BULK_FACTOR * np.median(others)
        spread = np.ptp(np.nanquantile(ages[inside], [0.1, 0.9])) if np.isfinite(ages[inside]).any() else 0
        # The first load may have been mostly overwritten since, but what is left of it is still old.
        if (is_large or place == 0) and (spread > 7 * DAY or (is_large and earlier is None)):
            spans.append((start, end))
    return spans


def outside(spans: Sequence[tuple[int, int]], time: TimeColumn) -> Bools:
    inside = [(time.seconds >= start) & (time.seconds < end) for start, end in spans]
    return np.asarray(~np.any([np.isnan(time.seconds), *inside], axis=0))


@dataclass(frozen=True, eq=False)
class Stamp:
    """A time that may be rewritten with its row, beside the time of the row's creation."""

    sample: Sample
    created: TimeColumn
    time: TimeColumn

    @cached_property
    def bulks(self) -> list[tuple[int, int]]:
        return bulk_loads(self.time, self.created)

    @cached_property
    def delays(self) -> Floats:
        """NaN for the rows that a bulk load stamped, which say nothing."""
        kept = outside(self.bulks, self.time) & (self.time.seconds < today(self.time.scope))
        return np.where(kept, self.time.seconds - self.created.seconds, np.nan)

    @cached_property
    def known(self) -> Bools:
        return ~np.isnan(self.delays)

    @cached_property
    def least_delay(self) -> float:
        """Among the newest rows, some of which no update has yet reached."""
        rows = np.flatnonzero(self.known)
        newest = rows[np.argsort(self.created.seconds[rows])[-_NEWEST_ROWS:]]
        return float(np.quantile(self.delays[newest], 0.05)) if len(rows) else np.nan

    @cached_property
    def waits(self) -> Floats:
        """How long each recent row waited for the next load, had its first stamp been kept."""
        loads = self.time.known[self.time.known < today(self.time.scope)]
        ready = self.created.seconds + max(self.least_delay, 0)
        # A re-sync has overwritten the stamps of the loads before it, but for those on rows that were gone by then.
        resyncs = [span[0] for span in self.bulks if outside([span], self.time).mean() < 0.5]
        ready = ready[(ready > max(loads[0], loads[-1] - 28 * DAY, *resyncs)) & (ready <= loads[-1])]
        return np.asarray(loads[np.searchsorted(loads, ready)] - ready)

    @cached_property
    def cadence(self) -> float:
        return usual_most(self.waits) if len(self.waits) else 0.0

    @cached_property
    def untouched(self) -> Bools:
        """The rows that have been written once."""
        slack = self.cadence if is_batched(self.time) or not self.time.has_clock else 0
        slack += 60 if self.created.has_clock else DAY
        return np.asarray(self.delays <= max(self.least_delay, 0) + slack)

    @cached_property
    def touched(self) -> Bools:
        return np.asarray(self.known & ~self.untouched)

    def is_plausible(self) -> bool:
        """Every row has it, it has come, and it does not come before the row."""
        time, delays = self.time, self.time.seconds - self.created.seconds
        if time.doubt or len(time.known) < MOST * self.sample.rows or not np.isfinite(delays).any():
            return False
        is_named = is_change_time(time.name) or is_load_time(time.name)  # then times to come are a fault in it
        is_past = (time.known < today(time.scope)).mean() >= (0.5 if is_named else 0.99)
        return bool(is_past and (delays < -DAY).mean() <= 0.02 and self.known.any())

    def is_rewritten(self, categories: Collection[str]) -> bool:
        """Whether long delays are updates. Otherwise they are rows that arrive late, or a later event."""
        name, far = self.time.name, self.delays > max(self.least_delay, 0) + max(2 * self.cadence, DAY)
        if is_change_time(name) or role_of(name) is Role.CHANGED:
            return bool(self.touched.sum() >= max(0.01 * self.known.sum(), 3))
        if far.sum() < max(0.01 * self.known.sum(), _FEWEST_ROWS):
            return False
        if not is_load_time(name) and (self.least_delay > 2 * DAY or says(name, vocabulary.CLOSING_TIMES)):
            return False
        reach = float(np.median(self.delays[far]))
        created, written = _crowding(self.created.known, reach), _crowding(self.time.seconds[self.known], reach)
        is_flat = is_load_time(name) and far.sum() >= 0.3 * self.known.sum() and created >= 0.8
        return is_flat or (written >= 1.3 and created >= 0.7) or self._changes_rows(categories)

    def _changes_rows(self, categories: Collection[str]) -> bool:
        """Some label, or some value, is only ever found in the rows that were written again."""
        if min(self.untouched.sum(), self.touched.sum()) < _FEWEST_ROWS:
            return False
        for name, values in self.sample.columns.items():
            traits = [values.codes == code for code in range(len(values.distinct))] if name in categories else []
            for trait in [values.filled, *traits]:
                share = trait[self.touched].mean()
                if share * self.untouched.sum() >= _FEWEST_ROWS and trait[self.untouched].mean() <= share / 5:
                    return True
        return False


def usual_most(delays: Floats) -> float:
    """Nearly the longest, a pause or a backfill aside."""
    middle, late = np.quantile(delays, [0.5, 0.99])
    return float(max(min(late, 2.2 * middle), 0))


def _crowding(seconds: Floats, reach: float) -> float:
    """The rows of the newest stretch, against those of an ordinary one. It counts only where luck cannot explain it."""
    last, first = np.quantile(seconds, 0.999), np.quantile(seconds, 0.01)
    stretch = min(reach / 2, (last - first) / 6)
    stretch = 7 * DAY * round(stretch / (7 * DAY)) or max(DAY * round(stretch / DAY), DAY)
    step = max(stretch, 7 * DAY)  # the same weekdays
    counts = [((seconds > last - back * step - stretch) & (seconds <= last - back * step)).sum() for back in range(5)]
    usual = float(np.median(counts[2:]))
    return float(counts[0] / usual) if usual and abs(counts[0] - usual) > 3 * np.sqrt(usual) else 1.0
