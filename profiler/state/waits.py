"""How long a column takes to fill in, from what scans have seen of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from statistics import median_low

import numpy as np

from profiler import tuning
from profiler.checks.history.maturing import filled_by_day
from profiler.checks.history.snapshot import Snapshot, Wait
from profiler.measure.survey import Survey
from profiler.model.calendar import DAY, HOUR, Grain, wall_second
from profiler.model.landing import TableKind
from profiler.model.metric import LAST, MetricKey
from profiler.model.partitions import Partitions
from profiler.model.profile import Aggregates

_KEPT_DAYS = 60
_WATCHED_DAYS, _INFERRED_DAYS = 7, 3  # the oldest, which set the wait, so that a fault cannot stretch it
_STRAGGLERS = 0.02


def with_known_waits(survey: Survey, known: Sequence[Wait]) -> Survey:
    shape, landing = survey.shape, survey.shape.landing
    if shape.time is None or landing.kind.repeats_ids:
        return survey
    waits, is_seen_changing = dict(shape.settles_after), False
    for name in sorted({wait.column for wait in known} & survey.scope.table.kinds.keys()):
        own = [wait for wait in known if wait.column == name]
        inferred = [wait.seconds for wait in own if not wait.was_watched][:_INFERRED_DAYS]
        watched = [wait.seconds for wait in own if wait.was_watched][:_WATCHED_DAYS]
        seconds = waits.get(name, timedelta()).total_seconds()
        if inferred and (seconds or len(inferred) > 1):
            # Only a write time tells a longer wait from a stage that has stopped.
            seconds = max(median_low(inferred), seconds if landing.has_ages else 0)
        if len(watched) > 1:  # once is a repair
            seconds = max(seconds, *(it for it in watched if it <= 2 * median_low(watched)))
            is_seen_changing = True
        waits |= {name: timedelta(hours=math.ceil(seconds / HOUR))} if seconds else {}
    if is_seen_changing and landing.kind is TableKind.APPEND and survey.settings.kind is None:
        landing = replace(landing, kind=TableKind.UPDATED)
    return replace(survey, shape=replace(shape, settles_after=waits, landing=landing))


def inferred_waits(survey: Survey) -> list[Wait]:
    """But for those that a young table has yet to show in full."""
    first, last = survey.census.span or (0, 0)
    return [
        Wait(name, _today(survey), wait.total_seconds())
        for name, wait in survey.shape.settles_after.items()
        if survey.shape.landing.has_ages or wait.total_seconds() < (last - first) / 3
    ]


def watched_waits(before: Snapshot, timeline: Aggregates, survey: Survey, columns: Aggregates) -> Iterator[Wait]:
    """For each column that rows have gained since the last scan, while the newest rows lack it in their turn."""
    shape, span = survey.shape, survey.census.span
    if not (span and before.aggregates and len(timeline.slots)) or shape.is_by_last_write:
        return
    newest = timeline.values[MetricKey(LAST)][-1]
    days = Partitions.covering(
        min(max(span[0], survey.plan.since or span[0]), span[1]), span[1], Grain.DAY, survey.scope.zone
    )
    was_read, was = filled_by_day(before.aggregates.unpacked(list(columns.values)), before.slot_seconds, days)
    read, now = filled_by_day(columns, survey.slot_seconds, days)
    is_new = np.cumsum(read[::-1])[::-1] - read < tuning.MANY
    for name in sorted((was.keys() & now.keys()) - shape.landing.own_columns):
        gained = (now[name] - was[name] - (read - was_read).clip(0)).clip(0)
        if gained.sum() < tuning.SEVERAL:
            continue
        oldest = int(np.searchsorted(np.cumsum(gained), _STRAGGLERS * gained.sum(), "right"))
        seconds = float(newest - days.edges[oldest])
        is_lacking = now[name][is_new].sum() / read[is_new].sum() < 0.8 * now[name][oldest] / read[oldest]
        if is_lacking and 0 < seconds < (span[1] - span[0]) / 2:
            yield Wait(name, _today(survey), seconds, was_watched=True)


def kept_waits(survey: Survey, waits: Sequence[Wait]) -> tuple[Wait, ...]:
    """The longest of each day, oldest first."""
    by_day = {(wait.day, wait.column, wait.was_watched): wait for wait in sorted(waits, key=lambda wait: wait.seconds)}
    return tuple(by_day[key] for key in sorted(by_day) if key[0] > _today(survey) - _KEPT_DAYS)


def _today(survey: Survey) -> int:
    return wall_second(survey.scope.as_of, survey.scope.zone) // DAY
