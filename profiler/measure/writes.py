"""A second look at a table whose rows change: by when they were written, and when they were deleted."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from profiler.config.spec import Spec
from profiler.infer.time.grain import infer_grain
from profiler.measure.census import read_census
from profiler.measure.columns import metrics_of, read_groups
from profiler.measure.cost import affordable_census, reading_plan
from profiler.measure.survey import Survey
from profiler.metrics.comparisons import DUE, DUE_MISSING
from profiler.metrics.text import LENGTH
from profiler.model.calendar import ANCIENT, LATER, Grain
from profiler.model.landing import TableKind
from profiler.model.metric import ROWS, MetricKey
from profiler.model.profile import Aggregates
from profiler.model.shape import TimeAxis
from profiler.sql import landing as sql


@dataclass(frozen=True, eq=False)
class Writes:
    survey: Survey  # with the write time as its axis
    columns: Aggregates


def read_writes(survey: Survey, spec: Spec) -> Writes | None:
    """None where the table has no write time, or is partitioned by it anyway."""
    shape, axis = survey.shape, survey.shape.landing.written_at
    if axis is None or axis == shape.time or not survey.rows:
        return None
    scope = replace(survey.scope.live, time=axis)
    census, counted_since = affordable_census(partial(read_census, survey.engine, scope), scope, spec, None)
    # A re-sync leaves only stragglers in the days before it, which say nothing of the loader's rhythm.
    is_daily = survey.grain is Grain.DAY and len(census.dates) > 2 and census.dates[-1] - census.dates[-3] <= 4
    grain = Grain.DAY if is_daily else infer_grain(census)
    # A load time has no lag of its own.
    shape = replace(shape, time=axis, lag=None if axis == shape.loaded_at else shape.lag)
    plan = reading_plan(scope, spec, grain, census, counted_since)
    own = replace(survey, scope=scope, shape=shape, census=census, grain=grain, plan=plan)
    if shape.landing.kind is TableKind.APPEND:
        return Writes(own, Aggregates(np.empty(0, dtype=np.int64), {}))
    parts, _ = read_groups(own, None, survey.share, (), _wanted(own))
    return Writes(own, parts.get(None) or Aggregates(np.empty(0, dtype=np.int64), {}))


def _wanted(survey: Survey) -> dict[str, list[MetricKey]]:
    shape = survey.shape
    wanted = {
        name: [key for key in keys if key.metric is not LENGTH]
        for name, keys in metrics_of(survey).items()
        if name not in shape.landing.own_columns
    }
    for name, marker in shape.landing.due.items() if survey.engine.withheld is None else ():
        if name in wanted:
            due = survey.scope.matches(marker)
            wanted[name] += [MetricKey(DUE, name, due), MetricKey(DUE_MISSING, name, due)]
    return wanted


@dataclass(frozen=True, eq=False)
class Deletes:
    clock: TimeAxis
    days: Aggregates  # ROWS


def read_deletes(survey: Survey) -> Deletes | None:
    """Those that a marker shows, or else the entities whose last version was closed."""
    shape, landing = survey.shape, survey.shape.landing
    scope = replace(survey.scope, without=())
    marker = landing.deleted or landing.superseded
    clock = marker and (marker.time or (landing.written_at if landing.kind.repeats_ids and landing.deleted else None))
    clock = clock or shape.loaded_at or landing.written_at
    if not marker or not clock or not survey.rows or landing.kind is TableKind.SNAPSHOTS:
        return None
    if landing.deleted and not marker.time and landing.kind is TableKind.LOG and shape.loaded_at:
        clock = shape.loaded_at  # a delete may carry the change time of the version that it ends
    recent = [scope.clock.since(survey.keys_since)] if scope.clock and survey.keys_since is not None else []
    if landing.deleted:
        query = sql.rows_by_day(scope, scope.clock_of(clock), scope.matches(marker), *recent)
    else:
        query = sql.ended_by_day(scope, landing.entity_key, marker, scope.clock_of(clock), *recent)
    found = sorted((day, rows) for day, rows in survey.engine.query(query) if day is not None and ANCIENT < day < LATER)
    days, rows = np.array(found, dtype=np.float64).reshape(-1, 2).T
    return Deletes(clock, Aggregates(days.astype(np.int64), {MetricKey(ROWS): rows}))
