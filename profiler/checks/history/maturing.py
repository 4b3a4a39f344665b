"""Young rows, held against those that were as young in earlier scans."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from profiler import tuning
from profiler.checks.history.snapshot import Curve, Snapshot
from profiler.metrics.numbers import ZEROS
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.calendar import DAY, Grain
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.metric import READ, MetricKey
from profiler.model.partitions import Floats, Partitions
from profiler.model.profile import Aggregates, roll_up

if TYPE_CHECKING:
    from profiler.measure.survey import Survey

_KEPT, _FEWEST, _OLDEST_AGE = 14, 7, 60  # in days
_STALLED_DAYS = 3  # a weekend stops work for two


def filled_by_day(columns: Aggregates, slot_seconds: int, days: Partitions) -> tuple[Floats, dict[str, Floats]]:
    """The rows, and those that have each column. An amount that is yet to come is as often zero as missing."""
    wanted = {key: values for key, values in columns.values.items() if key.metric in (READ, PRESENT, ZEROS)}
    sums = roll_up(replace(columns, values=wanted), slot_seconds, days)
    filled = {
        key.column: sums[key] - sums.get(MetricKey(ZEROS, key.column), 0) for key in sums if key.metric is PRESENT
    }
    return sums.get(MetricKey(READ), np.zeros(len(days))), filled


def stalled(survey: Survey, columns: Aggregates, before: Snapshot | None) -> tuple[list[Finding], list[Curve]]:
    """Columns that have stopped filling in, long before their wait is over; and the curves to remember."""
    shape, span = survey.shape, survey.census.span
    if not span or not shape.settles_after or shape.landing.written_at:  # the writes show it then
        return [], []
    days = Partitions.covering(span[1] - _OLDEST_AGE * DAY, span[1], Grain.DAY, survey.scope.zone)
    (read, filled), today = filled_by_day(columns, survey.slot_seconds, days), span[1] // DAY
    findings, curves = [], []
    earlier, incidents = (before.curves, before.incidents) if before else ((), ())
    told = [it for incident in incidents for it in incident.findings if it.check is Check.NULLS and it.active]
    for name in sorted(shape.settles_after.keys() & filled.keys()):
        ages = min(shape.settles_after[name].days + 2, len(days))
        rows, hits = read[::-1][:ages], filled[name][::-1][:ages]
        own = [curve for curve in earlier if curve.column == name and curve.day <= today]
        usual = _usual([curve for curve in own if curve.day < today], today, ages)
        is_stalled = (usual * rows >= tuning.SEVERAL) & (hits <= usual * rows / 4)
        if is_stalled.sum() < _STALLED_DAYS or (usual * rows)[is_stalled].sum() < tuning.MANY:
            is_new = all(curve.day < today for curve in own)
            shares = tuple(
                round(hit / n, 3) if n >= tuning.SEVERAL else None for hit, n in zip(hits, rows, strict=True)
            )
            curves += [*own, *([Curve(name, today, shares)] if is_new else [])][-_KEPT:]
            continue
        # The scans just before this one saw the stop begin.
        curves += own[: max(_FEWEST, sum(curve.day <= today - int(is_stalled.sum()) for curve in own))]
        youngest, oldest = (len(days) - 1 - int(age) for age in np.flatnonzero(is_stalled)[[0, -1]])
        share, due = (counts[is_stalled].sum() / rows[is_stalled].sum() for counts in (hits, usual * rows))
        end = days.start(youngest + 1)
        message = (
            f"{name} has stopped being filled in: {wording.percent(share)} of the rows "
            f"{wording.span(days.start(oldest), end, Grain.DAY)} have it, against {wording.percent(due)} at that age"
        )
        severity = Severity.ERROR if is_stalled.sum() > _STALLED_DAYS else Severity.WARN
        # From where rows may have been left waiting. It keeps that start, and so its id.
        starts = (it.start for it in told if it.columns == (name,) and it.start and not it.series)
        start = next(starts, days.start(len(days) - ages)).astimezone(days.zone)
        found = Finding(survey.name, Check.NULLS, (name,), severity, Symptom.MISSING, message, start, end)
        findings.append(replace(found, observed=float(1 - share), expected=float(1 - due), active=True))
    return findings, sorted(curves, key=lambda curve: curve.day)


def _usual(curves: Sequence[Curve], today: int, ages: int) -> Floats:
    """The share that has the column at each age: the median, or less where that is this weekday's custom."""
    if len(curves) < _FEWEST:
        return np.zeros(ages)
    shares = np.array([[*curve.shares, *[None] * ages][:ages] for curve in curves], dtype=np.float64)
    known = np.isfinite(shares).sum(axis=0)
    median = np.sort(shares, axis=0)[(known - 1).clip(0) // 2, np.arange(ages)]
    alike = shares[[(today - curve.day) % 7 == 0 for curve in curves]]
    return np.asarray(np.nan_to_num(np.fmin(median, np.fmax.reduce(alike)) if len(alike) else median))
