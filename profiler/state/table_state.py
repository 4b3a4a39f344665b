"""One table in one scan, seen against what is remembered of it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np

from profiler import tuning
from profiler.checks import whole_table
from profiler.checks.evidence import is_ignored
from profiler.checks.history import untimed
from profiler.checks.history.derived import schemas
from profiler.checks.history.maturing import stalled
from profiler.checks.history.ongoing import carried_over
from profiler.checks.history.overwritten import OverwrittenPast, with_echoes
from profiler.checks.history.past_changes import Past, earlier_changes, history_changes, is_by_first_version
from profiler.checks.history.schema import schema_changes
from profiler.checks.history.snapshot import Change, Packed, Snapshot, Visit, Wait, stored_columns
from profiler.config.spec import Spec, TableSettings
from profiler.config.tables import column_names
from profiler.measure.census import read_census
from profiler.measure.columns import ColumnPass, read_columns
from profiler.measure.survey import Survey, survey_table
from profiler.model import wording
from profiler.model.calendar import DAY, HOUR, moment_at, wall_second
from profiler.model.digest import digest
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.landing import Marker, TableKind
from profiler.model.partitions import Ints
from profiler.model.profile import Aggregates, Census
from profiler.model.result import TableResult
from profiler.model.shape import Shape
from profiler.model.table import Column, Kind, KnownColumn, PrimaryKey, Table
from profiler.sources.engine import Engine
from profiler.sql.scope import Scope
from profiler.state import incremental, keys, landing, waits
from profiler.state.lateness import lateness, usual_lag

_OF_ROWS = (Check.NULLS, Check.VALUES, Check.RULE)


class TableState:
    """Call `survey`, `columns` and `review` in that order. `after` is then what to remember."""

    def __init__(self, before: Snapshot | None, table: Table, settings: TableSettings, spec: Spec) -> None:
        self.before, self._spec = before, spec
        self.after: Snapshot | None = None
        self._timeline: Aggregates | None = None  # the last scan's, if it can be compared with this one's
        self._visits: tuple[Visit, ...] = ()
        self._lateness: float | None = None
        self._inferred_waits: list[Wait] = []
        self._reusable: tuple[Ints, int] | None = None  # the hours that have changed, and the cut
        self._pass: ColumnPass | None = None
        self._older_slots_read: int | None = None  # None when all were
        self._keys_since: int | None = None
        self._unchanged: incremental.Unchanged | None = None
        self._window = spec.window or tuning.DEFAULT_WINDOW
        stated = (settings.primary_key, settings.foreign_keys, table.primary_key, table.foreign_keys)
        self._key_settings = digest(*stated, settings.infer_foreign_keys)
        self._named = {name.lower() for name in (*column_names(settings), *settings.columns) if "." in name}
        self._infers_time = settings.time_column is None

    def survey(self, engine: Engine, table: Table, settings: TableSettings, selected: bool) -> Survey:
        before = self.before
        if before is None:
            survey = survey_table(engine, table, settings, self._spec, selected)
            self._inferred_waits = waits.inferred_waits(survey)
            return survey
        fields = [
            Column(it.name, Kind.OTHER) for it in before.derived if it.name != it.stored and it.stored in table.kinds
        ]
        settings = keys.with_known_keys(settings, replace(table, columns=(*table.columns, *fields)), before)
        infer = partial(landing.recalled_shape, before)
        survey = survey_table(engine, table, settings, self._spec, selected, self._count, infer, before.derived)
        self._inferred_waits = waits.inferred_waits(survey)
        if before.lens != _scope_digest(survey.scope):
            return survey
        survey = self._with_known_lag(before, waits.with_known_waits(survey, before.waits))
        self._reusable = self._what_to_reread(before, survey) if self._spec.incremental and selected else None
        return survey

    def _with_known_lag(self, before: Snapshot, survey: Survey) -> Survey:
        self._visits = tuple(visit for visit in before.visits if visit.as_of < self._spec.as_of)
        if before.timeline is None or survey.shape.time is None:
            return survey
        self._timeline = before.timeline.unpacked(incremental.TIMELINE)
        if is_by_first_version(survey.shape):
            return survey
        self._lateness = lateness(self._timeline, wall_second(before.as_of, self._spec.zone), survey.census.timeline)
        if self._lateness is None and before.as_of == self._spec.as_of:
            self._lateness = before.visits[-1].lateness
        learned = usual_lag([*self._visits, Visit(self._spec.as_of, survey.rows, lateness=self._lateness)])
        if survey.settings.lag is not None or learned is None or learned <= (survey.shape.lag or timedelta()):
            return survey
        note = f"earlier scans show that rows arrive up to {wording.duration(learned)} late, which is allowed for"
        return replace(survey, shape=replace(survey.shape, lag=learned, notes=(*survey.shape.notes, note)))

    def columns(self, survey: Survey) -> ColumnPass:
        before, reusable, reread = self.before, self._reusable, None
        if reusable and before and before.aggregates and before.share == survey.share:
            reread = incremental.reread_columns(survey, before.aggregates, *reusable)
        self._pass = reread.columns if reread else read_columns(survey, survey.share)
        self._older_slots_read = reread.older_slots if reread else None
        return self._pass

    def for_recent_keys(self, survey: Survey, rows: Mapping[str, int]) -> Survey | None:
        before, reusable = self.before, self._reusable
        if before is None or reusable is None or survey.keys_since is not None:
            return None
        if (before.key_settings, before.off_axis) != (self._key_settings, _off_axis(survey.census)):
            return None
        changed, cut = reusable
        narrowed = keys.narrowed(
            survey, before, min([cut, *(int(hour) * HOUR for hour in changed[:1])]), rows, self._unchanged
        )
        self._keys_since = narrowed.keys_since if narrowed else None
        return narrowed

    def review(
        self, survey: Survey, result: TableResult, judged: list[Finding], rows: Mapping[str, int]
    ) -> tuple[TableResult, list[Finding]]:
        assert self._pass
        before, now, axis = self.before, self._spec.as_of, survey.shape.time
        lost = self._lost_time(survey)
        aggregates = Packed.of(self._pass.aggregates)
        empty = tuple(name for name, present in result.present.items() if not present)
        changes = self._changes(survey, empty)
        is_partly_read = self._older_slots_read is not None or self._keys_since is not None
        has_changed, loaded = self._has_changed(survey, aggregates), survey.shape.landing.newest_load
        visits = (*self._visits, Visit(now, survey.rows, has_changed, self._lateness, loaded))
        keys_hold = not any(check.violations for check in result.keys if isinstance(check.key, PrimaryKey))
        stalls, curves = stalled(survey, self._pass.aggregates, before if self._timeline else None)
        self.after = Snapshot(
            name=survey.name,
            as_of=now,
            read_in_full=before.read_in_full if before and is_partly_read else now,
            lens=_scope_digest(survey.scope),
            columns=stored_columns(survey.scope.table),
            empty_columns=empty,
            inferred_time=lost or (axis.column if axis and self._infers_time else None),
            landing=landing.known_landing(survey, before, keys_hold, changes),
            waits=tuple(wait for wait in self._waits(survey) if wait.column.lower() not in self._named),
            curves=tuple(curve for curve in curves if curve.column.lower() not in self._named),
            rows=survey.rows,
            off_axis=_off_axis(survey.census),
            timeline=Packed.of(survey.census.timeline) if axis else None,
            aggregates=aggregates,
            slot_seconds=survey.slot_seconds,
            share=survey.share,
            delay=_delay(survey.shape),
            keys=keys.known_keys(result.keys, survey.settings, rows),
            key_settings=self._key_settings,
            visits=visits,
            changes=tuple(changes),
            owner=result.owner,
            tags=result.tags,
            filter=digest(survey.scope.where),
            derived=self._derived(survey),
        )
        found = with_echoes(judged, [(it, self._as_it_stands(it)) for it in changes if not it.is_routine])
        if before and before.lens == self.after.lens:
            found += carried_over((it for incident in before.incidents for it in incident.findings), result, judged)
        told = {it.columns for it in found if (it.check, it.severity, it.active) == (Check.NULLS, Severity.ERROR, True)}
        found += [stall for stall in stalls if stall.columns not in told]
        if lost and survey.rows:
            found.append(whole_table.lost_time(survey.name, lost, "no longer holds times", survey.rows, Severity.ERROR))
        if is_partly_read:
            result = replace(result, notes=(*result.notes, self._incremental_note(survey)))
        elif self._spec.incremental and axis and (reason := incremental.why_in_full(survey.shape)):
            result = replace(result, notes=(*result.notes, f"it was read in full, since {reason}"))
        if axis is None and survey.rows:
            result, seen = untimed.judged(result, visits, survey.settings)
            found += seen
        return result, [finding for finding in found if not is_ignored(finding, survey.settings)]

    def _derived(self, survey: Survey) -> tuple[KnownColumn, ...]:
        """Without those that the settings name: such a key may be data, to be shown only while they do."""
        if self.before and not survey.sample.rows:
            return tuple(it for it in self.before.derived if it.stored in survey.scope.table.kinds)
        return tuple(it for it in survey.scope.table.derived or () if it.name.lower() not in self._named)

    def _lost_time(self, survey: Survey) -> str | None:
        """The last scan's time column, if it is still there but holds no times."""
        name, axis = self.before.inferred_time if self.before and self._infers_time else None, survey.shape.time
        is_left = name in survey.scope.table.kinds and (axis is None or axis.column != name)
        return name if is_left and not landing.holds_times(survey.scope, survey.sample, survey.settings, name) else None

    def _waits(self, survey: Survey) -> tuple[Wait, ...]:
        before, seen = self.before, self._inferred_waits
        if before is None or self._timeline is None or self._pass is None:
            return waits.kept_waits(survey, seen)
        if before.share is None and survey.share is None and not survey.shape.landing.kind.repeats_ids:
            seen = [*seen, *waits.watched_waits(before, self._timeline, survey, self._pass.aggregates)]
        return waits.kept_waits(survey, [*before.waits, *seen])

    def _count(self, engine: Engine, scope: Scope, since: int | None) -> Census:
        before = self.before
        if self._spec.incremental and before and before.timeline and before.lens == _scope_digest(scope):
            recounted = incremental.recount(engine, scope, before, self._cut(before, before.delay), since)
            if recounted:
                census, self._unchanged = recounted
                return census
        return read_census(engine, scope, since)

    def _cut(self, before: Snapshot, delay: float) -> int:
        """The wall second from which rows count as recent: a window before the last scan's newest, and any delay."""
        newest = int(before.timeline.slots[-1]) * HOUR if before.timeline and len(before.timeline.slots) else 0
        # Rows that were found wanting may since have been repaired, or have filled in.
        faults = [it for incident in before.incidents for it in incident.findings if it.active and not it.clock]
        starts = [wall_second(it.start, self._spec.zone) for it in faults if it.start and it.check in _OF_ROWS]
        return int(min([newest - delay, *starts]) - self._window.total_seconds()) // DAY * DAY

    def _what_to_reread(self, before: Snapshot, survey: Survey) -> tuple[Ints, int] | None:
        """The hours that have changed and the cut, if this scan may build on the last."""
        shape, known, stamps = survey.shape, before.landing, incremental.stamps_of(survey.shape)
        if self._timeline is None or incremental.why_in_full(shape):
            return None
        if (before.slot_seconds, before.columns) != (survey.slot_seconds, stored_columns(survey.scope.table)):
            return None
        changed = incremental.changed_hours(self._timeline, survey.census.timeline)
        if stamps:
            clocks = tuple(axis and axis.column for axis in (shape.loaded_at, shape.landing.written_at))
            if known is None or known.written_until is None or (known.loaded_at, known.written_at) != clocks:
                return None
            # A write may come in long after its stamp.
            since = known.written_until - DAY - int((shape.lag or timedelta()).total_seconds())
            changed = np.union1d(changed, incremental.written_hours(survey, since))
        return changed, self._cut(before, _delay(shape))

    def _changes(self, survey: Survey, empty: Collection[str]) -> list[Change]:
        before = self.before
        if before is None or self._pass is None:
            return []
        # Another row filter may well have other fields.
        sampled = survey.sample.rows if before.filter in (None, digest(survey.scope.where)) else 0
        changes = schema_changes(*schemas(before, survey.scope.table, sampled), empty, self._spec.as_of)
        if self._timeline is None or not len(self._timeline.slots) or not survey.rows:  # an empty table says it all
            return changes + earlier_changes(before, survey.shape)
        sides = (before, survey, self._timeline, self._window)
        deleted = landing.deleted_rows(survey) - before.landing.deleted_rows if before.landing else 0
        past = OverwrittenPast(*sides, deleted) if survey.shape.landing.kind.overwrites else Past(*sides)
        is_exact = before.share is None and survey.share is None
        return changes + history_changes(past, self._pass.aggregates if is_exact else None)

    def _has_changed(self, survey: Survey, aggregates: Packed) -> bool:
        before = self.before
        if before is None or before.aggregates is None or before.lens != _scope_digest(survey.scope):
            return False
        was_scanned_just_now = before.as_of == self._spec.as_of and before.visits[-1].has_changed
        return was_scanned_just_now or before.rows != survey.rows or aggregates.differs_from(before.aggregates)

    def _as_it_stands(self, change: Change) -> Finding:
        finding, age, stands = change.finding, self._spec.as_of - change.noticed, not change.is_undone
        is_outage = (finding.symptom, finding.severity) == (Symptom.REWRITTEN, Severity.ERROR) and not change.is_partial
        is_recent = age < self._window or is_outage
        finding = replace(finding, severity=Severity.WARN) if is_outage and age > tuning.DEAD_AFTER else finding
        return replace(finding, active=stands and is_recent, shift=stands and not is_recent)

    def _incremental_note(self, survey: Survey) -> str:
        reusable, zone = self._reusable, self._spec.zone
        assert reusable and self.before
        cut = wording.day(moment_at(reusable[1], zone))
        parts = []
        if self._older_slots_read is not None:
            unit = "older hour" if survey.slot_seconds == HOUR else "older day"
            older = f" and in {wording.counted(self._older_slots_read, unit)}" if self._older_slots_read else ""
            parts.append(f"values and nulls were reread from {cut}{older}")
        if self._keys_since is not None:
            parts.append(f"keys were checked on rows from {wording.day(moment_at(self._keys_since, zone))}")
        shape, full = survey.shape, wording.day(self.before.read_in_full.astimezone(zone))
        if (
            (written := shape.landing.written_at)
            and written != shape.time
            and shape.landing.kind is not TableKind.APPEND
        ):
            parts.append(f"the checks by {written.column} read the whole table")
        stamps = [axis.column for axis in incremental.stamps_of(shape)]
        stamps += [shape.time.column] if shape.time and shape.is_by_last_write else []
        unless = f" unless they set {' or '.join(stamps)}" if stamps else ""
        return (
            f"incremental scan: {'; '.join(parts)}. Other rows were only counted, so updates to them since the "
            f"full scan of {full} would not show{unless}"
        )


def _delay(shape: Shape) -> float:
    """Stamps show which rows have filled in, however long that takes."""
    waits = () if shape.landing.has_ages else shape.settles_after.values()
    return ((shape.lag or timedelta()) + max(waits, default=timedelta())).total_seconds()


def _off_axis(census: Census) -> int:
    return census.untimed + census.ancient + census.future


def _scope_digest(scope: Scope) -> str:
    axis = scope.time
    left_out = [rows.column if isinstance(rows, Marker) else rows.start for rows in scope.without]
    return digest(scope.where, str(scope.zone), axis and (axis.column, axis.kind, axis.format), *left_out)
