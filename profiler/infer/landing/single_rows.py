"""The kind and the clocks of a table that has one row for each id."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from profiler.config.spec import TableSettings
from profiler.infer import vocabulary
from profiler.infer.landing.loads import Clocks, load_time, with_loads
from profiler.infer.landing.markers import marked
from profiler.infer.landing.stamps import Stamp, is_batched, is_one_load
from profiler.infer.names import says
from profiler.infer.sample import Sample
from profiler.infer.time.axis import is_change_time, is_load_time
from profiler.infer.time.columns import TimeColumn
from profiler.infer.values import MOST
from profiler.model import wording
from profiler.model.calendar import DAY, moment_at
from profiler.model.landing import Landing, TableKind
from profiler.model.loaders import Role, role_of

_FEWEST_ROWS = 5
_LONG_LAG = 2 * DAY  # beyond which the time of an event cannot show soon enough that loads have stopped


@dataclass(frozen=True, eq=False)
class SingleRows:
    sample: Sample
    times: Mapping[str, TimeColumn]
    event: TimeColumn | None  # the axis, if rows are only added
    categories: Collection[str]
    settings: TableSettings

    def clocks(self, landing: Landing) -> Clocks:
        told, event = self.settings.kind, self.event
        if told is TableKind.STATIC and not self.settings.time_column:
            return Clocks(landing, None)
        if event and self.settings.time_column is None and self._is_later_stage(event):
            return replace(self, event=None).clocks(landing)
        stamp = None if told in (TableKind.APPEND, TableKind.STATIC) else self._rewritten_stamp()
        if stamp and not self.settings.time_column:
            stamp = self._from_creation(stamp)
            event = stamp.created
        created = stamp.created if stamp else event
        written = stamp.time if stamp else self._lone_stamp(landing)
        loaded = load_time(self.times, created, self.settings.loaded_at) or (
            written if written and self._is_load(written) else None
        )
        if stamp and not loaded:
            loaded = load_time(self.times, stamp.time, None, self.times.keys() - {stamp.created.name})
        whole = self._whole_load(created) if told in (None, TableKind.RELOADED) else None
        if whole:
            loaded, written = whole, None if written is whole else written
        clocks = with_loads(landing, created, None if whole else loaded, rewritten=stamp)
        if stamp and loaded and loaded is not stamp.time and not whole:
            clocks = with_loads(landing, stamp.time, loaded)
        is_soft = landing.deleted is not None and landing.deleted.column != landing.operation
        kind = TableKind.UPDATED if written or is_soft else TableKind.APPEND if event else TableKind.STATIC
        kind = told or (TableKind.RELOADED if whole else kind)
        if kind is TableKind.APPEND and clocks.lag and clocks.lag.total_seconds() > _LONG_LAG:
            written = loaded
        # A deleted row still counts where it was created, unless its delete has blanked it or moved it along the axis.
        is_deleted = marked(landing.deleted, self.sample, self.times)
        is_blank = created is not None and bool(np.isnan(created.seconds[is_deleted]).any())
        is_blank = is_blank or (written is not None and written is event)
        landing = replace(
            clocks.landing,
            kind=kind,
            changed_at=written.axis if written and written is not loaded else None,
            written_at=written.axis if written else None,
            unjudged=(landing.deleted,) if landing.deleted and is_blank else (),
            has_ages=stamp is not None,
            newest_load=int(whole.known[-1]) if whole else None,
        )
        notes = (
            (f"all rows were loaded on {wording.day(moment_at(whole.known[-1], whole.scope.zone))}",) if whole else ()
        )
        return replace(clocks, landing=landing, event=event, loaded=loaded, stamp=stamp, notes=clocks.notes + notes)

    def _is_later_stage(self, event: TimeColumn) -> bool:
        """Where no column says when a row began, the time of its last stage is missing until the last write."""
        for time in self.times.values():
            if time is not event and self._is_stamp(time) and len(time.known) >= MOST * self.sample.rows:
                lacks = np.isnan(event.seconds)
                new, old = lacks[time.seconds >= time.quantile(0.97)], lacks[time.seconds <= time.quantile(0.5)]
                if old.sum() >= _FEWEST_ROWS and 0.1 + 2 * old.mean() < new.mean() < 0.9:
                    return True
        return False

    def _is_stamp(self, time: TimeColumn) -> bool:
        return is_change_time(time.name) or self._is_load(time)

    def _rewritten_stamp(self) -> Stamp | None:
        """The change time if there is one, since a re-sync leaves that alone."""
        event, told = self.event, self.settings.changed_at
        if event is None:
            return None
        others = [time for time in self.times.values() if time is not event and not is_one_load(time)]
        stamps = [Stamp(self.sample, event, time) for time in others]
        # Two times whose names say nothing may have been taken the wrong way round, and so may a pinned one.
        stamps += [Stamp(self.sample, time, event) for time in others if time.usable_share >= 0.9][:3]
        if told:
            return next((stamp for stamp in stamps if stamp.time.name == told), None)

        def rank(stamp: Stamp) -> tuple[bool, bool, bool, bool, float]:
            name = stamp.time.name
            is_plain = role_of(name) is Role.CHANGED or says(name, vocabulary.CHANGE_TIMES - {"last", "latest"})
            is_load = self._is_load(stamp.time)
            # `last_order_at` is rewritten too, but not by every change.
            is_partial = is_change_time(name) and not is_plain
            return stamp.time is event, not is_plain or is_load, is_partial, is_load, -stamp.time.quantile(0.5)

        is_told = self.settings.kind is not None
        for stamp in sorted((stamp for stamp in stamps if self._may_be_rewritten(stamp)), key=rank):
            is_named = is_change_time(stamp.time.name) or is_load_time(stamp.time.name)
            if stamp.is_rewritten(self.categories) or (is_told and is_named):
                return stamp
        return None

    def _from_creation(self, stamp: Stamp) -> Stamp:
        """A row may tell of something that happened days before it was created, as a claim does of a loss."""
        for time in self.times.values():
            other, lead = Stamp(self.sample, time, stamp.time), time.seconds - stamp.created.seconds
            if self._is_stamp(time) or time is stamp.time or time.values.filled_share < 0.99 or time.doubt:
                continue
            is_between = (lead >= 0).mean() >= 0.98 and (lead > 2 * DAY).mean() >= 0.25 and other.is_plausible()
            if is_between and other.least_delay < DAY and other.touched.mean() > 0.5 * stamp.touched.mean():
                return other
        return stamp

    def _may_be_rewritten(self, stamp: Stamp) -> bool:
        name, origin = stamp.time.name, stamp.created.name
        is_other = says(name, vocabulary.PLANNED_TIMES | vocabulary.CREATION_TIMES | vocabulary.EVENT_TIMES)
        is_named = self._is_stamp(stamp.time)
        is_origin = stamp.created is self.event or not (
            says(origin, vocabulary.BIRTH_TIMES) or is_change_time(origin) or is_load_time(origin)
        )
        is_pinned = stamp.time is not self.event or is_named or not self.settings.time_column
        return (is_named or not is_other) and is_origin and is_pinned and stamp.is_plausible()

    def _lone_stamp(self, landing: Landing) -> TimeColumn | None:
        """A time of last change, in a table that has no other to hold it against."""
        if self.settings.changed_at:
            return self.times[self.settings.changed_at]
        if self.settings.kind in (TableKind.APPEND, TableKind.STATIC):
            return None
        is_sure = self.settings.kind is not None or (landing.deleted is not None and not landing.operation)
        for time in sorted(self.times.values(), key=lambda time: is_load_time(time.name)):
            if len(time.known) < MOST * self.sample.rows or not len(time.known) or is_one_load(time) or time.doubt:
                continue
            if self._is_stamp(time) and (is_sure or self.event is None or (time is self.event and _crowds(time))):
                return time
        return None

    def _is_load(self, time: TimeColumn) -> bool:
        if self.settings.loaded_at:
            return time.name == self.settings.loaded_at
        is_unnamed = not is_change_time(time.name) and role_of(time.name) is None and time is not self.event
        return is_load_time(time.name) or (is_unnamed and is_batched(time))

    def _whole_load(self, created: TimeColumn | None) -> TimeColumn | None:
        """One load time on all rows, of a table that is older than that load."""
        if created and (not len(created.known) or created.known[-1] - created.known[0] < 2 * DAY):
            return None
        for time in self.times.values():
            if time is not created and is_one_load(time) and not time.doubt:
                is_last = (
                    created
                    and not is_change_time(time.name)
                    and time.has_clock
                    and abs(time.known[-1] - created.quantile(0.999)) < 7 * DAY
                )
                if is_load_time(time.name) or time.name == self.settings.loaded_at or is_last:
                    return time
        return None


def _crowds(time: TimeColumn) -> bool:
    """Where rows are rewritten, the newest week holds far more of them than the weeks before."""
    weeks = np.bincount(((time.known[-1] - time.known) // (7 * DAY)).astype(np.int64).clip(max=9), minlength=10)
    return bool(weeks[1:9].all() and weeks[0] > 1.2 * np.median(weeks[4:9]) + 3 * np.sqrt(weeks[0]))
