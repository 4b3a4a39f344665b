"""Settle a table's kind, and with it the clocks and the key that it is judged by."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from profiler.config.spec import TableSettings
from profiler.infer import vocabulary
from profiler.infer.landing.histories import History, HistorySearch, ReadGroups
from profiler.infer.landing.markers import delete_marker, marked, operation_column, snapshot_reads
from profiler.infer.landing.stamps import Stamp, bulk_loads, is_batched, is_one_load, outside, usual_most
from profiler.infer.names import says
from profiler.infer.sample import Sample
from profiler.infer.time.axis import is_change_time, is_load_time
from profiler.infer.time.columns import TimeColumn
from profiler.infer.values import MOST
from profiler.model import wording
from profiler.model.calendar import DAY, HOUR, moment_at
from profiler.model.errors import TableError
from profiler.model.landing import Landing, Marker, Resent, RowSet, TableKind
from profiler.model.loaders import Role, loader_column, role_of
from profiler.sql.scope import Scope

_FEWEST_DELAYS = 5
_RECENT_LOADS = 30
_LONG_LAG = 2 * DAY  # beyond which the time of an event cannot show soon enough that loads have stopped


@dataclass(frozen=True, eq=False)
class Clocks:
    landing: Landing
    event: TimeColumn | None  # the time axis
    loaded: TimeColumn | None = None
    lag: timedelta | None = None
    stamp: Stamp | None = None  # where rows are overwritten and say when they were created
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class KindSearch:
    scope: Scope
    sample: Sample
    times: Mapping[str, TimeColumn]
    event: TimeColumn | None  # the axis, if rows are only added
    measures: tuple[str, ...]
    categories: Collection[str]
    settings: TableSettings

    def find(self, read_groups: ReadGroups) -> Clocks:
        sample, settings = self.sample, self.settings
        operation = operation_column(sample)
        deleted = delete_marker(self.scope.table, sample, self.times, operation, settings.delete_marker)
        own = {name: found[0] for name in self.scope.table.kinds if (found := loader_column(name))}
        landing = Landing(
            loader=next(iter(own.values()), None),
            own_columns=frozenset([*own, *filter(None, [operation])]),
            operation=operation,
            deleted=deleted,
        )
        history = HistorySearch(
            self.scope, sample, self.times, self.event, self.measures, deleted, bool(operation), settings, read_groups
        ).find()
        if history:
            clocks = self._of_history(
                landing, history, snapshot_reads(sample, operation, self.times[history.time.name])
            )
        elif settings.kind and settings.kind.repeats_ids and sample.rows:
            clocks = self._of_told_history(landing, settings.kind)
        else:
            clocks = self._of_single_rows(landing)
        return replace(clocks, event=None) if settings.time_column is False else clocks

    def _of_history(self, landing: Landing, history: History, reads: Marker | None) -> Clocks:
        versions, changed = history.versions, self.times[history.time.name]
        is_log = history.kind is TableKind.LOG
        end = versions.closing(history.time) if is_log else None
        superseded = versions.superseded(history.time) if is_log else None
        loaded = self._load_time(changed, [time.name for time in versions.clocks if not end or time is not end])
        bulks = bulk_loads(loaded, changed) if loaded and is_log else []
        # A loader stamps a version again when it closes it.
        clocks = self._timed(landing, changed, loaded, ~marked(superseded, self.sample, self.times))
        reads = None if marked(reads, self.sample, self.times).all() else reads
        unjudged: list[RowSet] = [marker for marker in (landing.deleted, reads) if marker and is_log]
        first_load = clocks.landing.first_load
        if is_log and loaded and not superseded:
            unjudged += _resyncs(loaded, changed, bulks, versions.entities / len(versions.rows))
        if is_log and first_load is None and not reads:
            first_load = _first_change(history)
        if is_log and versions.created and versions.created.name != changed.name:
            # Where versions are dated by their load, a backfill is a day with many old entities that are new to it.
            spans = bulk_loads(changed, self.times[versions.created.name])
            backfills = [span for span in spans if versions.are_first(history.time, *span)]
            notes = clocks.notes or tuple(_told_of(span, changed, self.scope) for span in backfills)
            clocks = replace(clocks, landing=replace(clocks.landing, backfills=tuple(backfills)), notes=notes)
        bookkeeping = [superseded and superseded.column, end and end.name, *history.key[len(versions.key) + 1 :]]
        landing = replace(
            clocks.landing,
            kind=history.kind,
            own_columns=landing.own_columns | {name for name in bookkeeping if name},
            changed_at=changed.axis if is_log else None,
            written_at=changed.axis,
            entity_key=versions.key,
            version_key=history.key[len(versions.key) :],
            entity_share=versions.entities / max(versions.sample.rows, 1),
            superseded=superseded,
            stages=versions.stages(history.time)
            - landing.own_columns
            - {*bookkeeping, changed.name, loaded and loaded.name},
            unjudged=tuple(unjudged),
            first_load=first_load if is_log else None,
        )
        return replace(clocks, landing=landing, event=self.event if self.settings.time_column else changed)

    def _of_told_history(self, landing: Landing, kind: TableKind) -> Clocks:
        """No id has repeated yet, so names have to do."""
        names = [name for name in self.times if is_change_time(name) or says(name, vocabulary.VERSIONS)]
        name = self.settings.changed_at or self.settings.time_column or next(iter(names), None)
        if not name:
            raise TableError(f"no id repeats in {self.scope.table.name}. For `kind: {kind}`, set `changed_at` as well.")
        changed, key = self.times[name], self.settings.entity_key or ()
        clocks = self._timed(landing, changed, self._load_time(changed, ()))
        landing = replace(clocks.landing, kind=kind, changed_at=changed.axis, written_at=changed.axis, entity_key=key)
        return replace(clocks, landing=replace(landing, version_key=(name,) if key else ()))

    def _of_single_rows(self, landing: Landing) -> Clocks:
        told, event = self.settings.kind, self.event
        if told is TableKind.STATIC and not self.settings.time_column:
            return Clocks(landing, None)
        if event and self.settings.time_column is None and self._is_later_stage(event):
            return replace(self, event=None)._of_single_rows(landing)
        stamp = None if told in (TableKind.APPEND, TableKind.STATIC) else self._rewritten_stamp()
        if stamp and event is stamp.time and not self.settings.time_column:
            event = stamp.created
        created = stamp.created if stamp else event
        written = stamp.time if stamp else self._lone_stamp(landing)
        loaded = self._load_time(created, ()) or (written if written and self._is_load(written) else None)
        whole = self._whole_load(created) if told in (None, TableKind.RELOADED) else None
        if whole:
            loaded, written = whole, None if written is whole else written
        clocks = self._timed(landing, created, None if whole else loaded, rewritten=stamp)
        if stamp and loaded and loaded is not stamp.time and not whole:
            clocks = self._timed(landing, stamp.time, loaded)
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
        return replace(clocks, landing=landing, event=event, loaded=loaded, stamp=stamp)

    def _is_later_stage(self, event: TimeColumn) -> bool:
        """Where no column says when a row began, the time of its last stage is missing until the last write."""
        for time in self.times.values():
            if time is not event and self._is_stamp(time) and len(time.known) >= MOST * self.sample.rows:
                is_new, lacks = time.seconds >= time.quantile(0.97), np.isnan(event.seconds)
                is_old = time.seconds <= time.quantile(0.5)
                if (lacks & is_old).sum() >= _FEWEST_DELAYS and 0.9 > lacks[is_new].mean() > 0.1 + 2 * lacks[
                    is_old
                ].mean():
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
            return (
                stamp.time is event,
                not is_plain or is_load,
                not is_load,
                not is_change_time(name),
                -stamp.time.quantile(0.5),
            )

        is_told = self.settings.kind is not None
        for stamp in sorted((stamp for stamp in stamps if self._may_be_rewritten(stamp)), key=rank):
            is_named = is_change_time(stamp.time.name) or is_load_time(stamp.time.name)
            if stamp.is_rewritten(self.categories) or (is_told and is_named):
                return stamp
        return None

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

    def _load_time(self, earlier: TimeColumn | None, moving: Collection[str]) -> TimeColumn | None:
        """The column that a loader stamps. Of several, the last stamp is the arrival."""
        if self.settings.loaded_at:
            return self.times[self.settings.loaded_at]
        delays: dict[TimeColumn, tuple[bool, float]] = {}
        for time in self.times.values():
            is_stamp = is_load_time(time.name) or (time.name in moving and is_batched(time))
            if earlier and time is not earlier and is_stamp and not time.doubt and time.values.filled_share >= MOST:
                delay = time.seconds - earlier.seconds
                if np.isfinite(delay).any() and (middle := float(np.nanmedian(delay))) >= -DAY:
                    delays[time] = (role_of(time.name) is Role.LOADED, middle)
        return max(delays, key=delays.__getitem__, default=None)

    def _whole_load(self, created: TimeColumn | None) -> TimeColumn | None:
        """One load time on all rows, of a table that is older than that load."""
        if created and (not len(created.known) or created.known[-1] - created.known[0] < 2 * DAY):
            return None
        for time in self.times.values():
            if time is not created and is_one_load(time) and not time.doubt:
                is_last = created and time.has_clock and abs(time.known[-1] - created.quantile(0.999)) < 7 * DAY
                if is_load_time(time.name) or time.name == self.settings.loaded_at or is_last:
                    return time
        return None

    def _timed(
        self,
        landing: Landing,
        earlier: TimeColumn | None,
        loaded: TimeColumn | None,
        rows: np.ndarray | bool = True,
        rewritten: Stamp | None = None,
    ) -> Clocks:
        """With what a load time shows: the bulk loads, the usual lag, and how far the newest load has come."""
        if loaded is None or not len(loaded.known):
            return Clocks(landing, earlier, loaded)
        earlier_ = None if earlier is loaded else earlier
        bulks = bulk_loads(loaded, earlier_)
        notes = tuple(_told_of(span, loaded, self.scope) for span in bulks)
        is_first = bool(bulks) and bulks[0][0] <= loaded.known[0]
        landing = replace(landing, bulk_loads=tuple(bulks), first_load=bulks[0][0] if is_first else None)
        if earlier_ is None:
            return Clocks(landing, earlier, loaded, notes=notes)
        # The first load brought in the whole past.
        delays = (loaded.seconds - earlier_.seconds)[
            rows & outside(bulks, loaded) & (loaded.seconds > loaded.known[0] + HOUR)
        ]
        delays = delays[~np.isnan(delays)]
        if len(delays) < _FEWEST_DELAYS:
            return Clocks(landing, earlier, loaded, notes=notes)
        lag = max(rewritten.least_delay, 0) + rewritten.cadence if rewritten else usual_most(delays)
        gaps = np.diff(np.unique(loaded.known[-len(delays) :] // HOUR))[-_RECENT_LOADS:] * HOUR
        if is_batched(loaded) and len(gaps):
            # Of the lag, all but the wait for the next load.
            until = loaded.known[-1] - max(lag - np.median(gaps), 0) + min(HOUR, np.median(gaps) / 8)
            landing = replace(landing, loaded_until=int(until))
        return Clocks(landing, earlier, loaded, timedelta(minutes=np.ceil(lag / 60)), notes=notes)


def _told_of(span: tuple[int, int], loaded: TimeColumn, scope: Scope) -> str:
    share = ((loaded.seconds >= span[0]) & (loaded.seconds < span[1])).mean()
    what = "the first load or a full re-sync" if span[0] <= loaded.known[0] else "a re-sync or a backfill"
    when = wording.day(moment_at(span[0], scope.zone))
    return f"about {share:.0%} of the rows were stamped on {when} by {what}, which is no fault"


def _resyncs(
    loaded: TimeColumn, changed: TimeColumn, bulks: list[tuple[int, int]], entity_share: float
) -> list[Resent]:
    """A re-sync sends every entity once. A replayed batch sends some, and a table loaded twice sends every version."""
    found = []
    for start, end in bulks:
        share = ((loaded.seconds >= start) & (loaded.seconds < end)).mean()
        before = loaded.known[loaded.known < start]
        if len(before) and 0.7 * entity_share <= share <= 1.25 * entity_share:
            last = before[-1] if start - before[-1] > 2 * HOUR else end
            found.append(Resent(loaded.axis, start, end, changed.axis, int(last)))
    return found


def _first_change(history: History) -> int | None:
    """A log that was seeded with the rows as they stood has no second version from before then."""
    later = history.versions.later_writes(history.time)
    is_seeded = len(later) and (history.time.known < later[0] - DAY).mean() > 0.05
    return int(later[0]) if is_seeded else None


def _crowds(time: TimeColumn) -> bool:
    """Where rows are rewritten, the newest week holds far more of them than the weeks before."""
    weeks = np.bincount(((time.known[-1] - time.known) // (7 * DAY)).astype(np.int64).clip(max=9), minlength=10)
    return bool(weeks[1:9].all() and weeks[0] > 1.2 * np.median(weeks[4:9]) + 3 * np.sqrt(weeks[0]))
