"""A table keeps the kind and the clocks that it has shown, whatever a fault or a re-sync makes it look like."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from profiler.checks.history.snapshot import Change, KnownLanding, Snapshot
from profiler.config.spec import Spec, TableSettings
from profiler.infer.landing.histories import ReadGroups
from profiler.infer.landing.markers import marked
from profiler.infer.sample import Sample
from profiler.infer.shape import infer_shape
from profiler.infer.time.columns import TimeColumn, time_column
from profiler.measure.survey import Survey
from profiler.model.calendar import DAY, wall_second
from profiler.model.digest import digest
from profiler.model.errors import TableError
from profiler.model.findings import Symptom
from profiler.model.landing import TableKind
from profiler.model.loaders import role_of
from profiler.model.shape import Shape, TimeAxis
from profiler.model.table import Table
from profiler.sql.scope import Scope

_UNCHANGING = (TableKind.APPEND, TableKind.STATIC)


def recalled_shape(
    before: Snapshot, scope: Scope, sample: Sample, settings: TableSettings, spec: Spec, read_groups: ReadGroups
) -> Shape:
    """As a scan without state infers it, unless that contradicts what is known."""

    def infer(settings: TableSettings, last_time: str | None = before.inferred_time) -> Shape:
        return infer_shape(scope, sample, settings, spec, read_groups, last_time)

    def usable(name: str | None) -> str | None:
        return name if holds_times(scope, sample, settings, name) else None

    shape, known = infer(settings), _still_valid(before, scope.table, settings)
    if known is None:
        # The time column was chosen as if rows were only added.
        if before.landing is None and usable(before.inferred_time):
            with suppress(TableError):
                free = infer(settings, None)
                return free if free.time and free.landing.kind not in _UNCHANGING else shape
        return shape
    if known.kind is TableKind.UPDATED and not known.written_at:  # it has no clock to be held to
        is_updated = known.is_proven and shape.landing.kind is TableKind.APPEND
        return replace(shape, landing=replace(shape.landing, kind=TableKind.UPDATED)) if is_updated else shape
    if _has_shown_more(known, shape.landing.kind):
        return shape
    clocks = (usable(known.loaded_at), usable(known.written_at) if known.kind not in _UNCHANGING else None)
    seen = (_name(shape.loaded_at), _name(shape.landing.written_at))
    is_alike = all(old in (None, new) for old, new in zip(clocks, seen, strict=True))
    if is_alike and known.kind is shape.landing.kind and known.entity_key in ((), shape.landing.entity_key):
        return shape
    told = replace(
        settings,
        kind=known.kind,
        time_column=False if settings.time_column is None and before.timeline is None else settings.time_column,
        loaded_at=settings.loaded_at or clocks[0],
        changed_at=settings.changed_at or clocks[1],
        entity_key=settings.entity_key or known.entity_key or None,
    )
    with suppress(TableError):
        return infer(told)
    return shape


def _still_valid(before: Snapshot, table: Table, settings: TableSettings) -> KnownLanding | None:
    known = before.landing
    is_valid = known and known.premises == _premises(table, settings) and table.kinds.keys() >= {*known.entity_key}
    return known if is_valid else None


def _premises(table: Table, settings: TableSettings) -> str:
    """Other settings, or another loader's columns, have everything inferred again."""
    told = (settings.kind, settings.time_column, settings.loaded_at, settings.changed_at, settings.entity_key)
    return digest(*told, sorted(column.name for column in table.stored_columns if role_of(column.name)))


def _has_shown_more(known: KnownLanding, kind: TableKind) -> bool:
    """Whether a table may become this kind. Just after its first load, a log looks like any other."""
    if kind is known.kind or known.is_proven:
        return False
    is_resync = kind is TableKind.RELOADED and known.loaded_at is not None
    return not is_resync and not (kind is TableKind.STATIC and known.written_at)


def known_landing(
    survey: Survey, before: Snapshot | None, keys_hold: bool, changes: Sequence[Change]
) -> KnownLanding | None:
    shape, landing, table = survey.shape, survey.shape.landing, survey.scope.table
    if not survey.sample.rows:
        return before.landing if before else None
    known = _still_valid(before, table, survey.settings) if before else None
    known = (
        known if known and (known.kind, bool(known.written_at)) == (landing.kind, bool(landing.written_at)) else None
    )
    now = wall_second(survey.scope.as_of, survey.scope.zone)
    clocks = [_sampled(survey, axis) for axis in (shape.loaded_at, landing.written_at) if axis]
    stamps = [seconds for time in clocks if len(seconds := time.known[time.known <= now])]
    since = known.written_until if known else None
    kind, is_proven = landing.kind, landing.kind.repeats_ids
    is_often_rewritten = any(it.is_routine and it.finding.symptom is Symptom.REWRITTEN for it in changes)
    if kind is TableKind.APPEND and is_often_rewritten and survey.settings.kind is None:
        return KnownLanding(TableKind.UPDATED, _premises(table, survey.settings), is_proven=True)
    if kind is TableKind.UPDATED and not landing.written_at:
        is_proven = known is not None and before is not None and before.rows != survey.rows
    elif kind is TableKind.RELOADED and stamps and since:
        is_proven = stamps[0][len(stamps[0]) // 10] > since
    elif kind is TableKind.UPDATED and stamps and (landing.has_ages or shape.is_by_last_write):
        has_had_loads = shape.loaded_at is not None and stamps[0][-1] - stamps[0][0] > 2 * DAY
        is_proven = keys_hold and (has_had_loads or (since is not None and stamps[-1][-1] > since + DAY / 2))
    return KnownLanding(
        kind=kind,
        premises=_premises(table, survey.settings),
        is_proven=bool(is_proven or (known and known.is_proven)),
        loaded_at=_name(shape.loaded_at),
        written_at=_name(landing.written_at),
        entity_key=landing.entity_key if landing.version_key else (),
        written_until=min((int(seconds[-1]) for seconds in stamps), default=None),
        deleted_rows=deleted_rows(survey),
    )


def deleted_rows(survey: Survey) -> float:
    """About how many are marked as deleted."""
    marker = survey.shape.landing.deleted
    if marker is None or marker in survey.scope.without or not survey.sample.rows:
        return survey.unjudged_rows
    times = {marker.column: _sampled(survey, marker.time)} if marker.time else {}
    return float(marked(marker, survey.sample, times).mean() * survey.rows)


def holds_times(scope: Scope, sample: Sample, settings: TableSettings, name: str | None) -> bool:
    if name is None or name not in sample.columns:
        return False
    time = time_column(scope, name, sample.columns[name], settings.date_format, True)
    return time is not None and not time.doubt and (time.usable_share > 0 or not sample.rows)


def _sampled(survey: Survey, axis: TimeAxis) -> TimeColumn:
    return TimeColumn(axis, survey.sample.columns[axis.column], survey.scope)


def _name(axis: TimeAxis | None) -> str | None:
    return axis.column if axis else None
