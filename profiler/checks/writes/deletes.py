"""Many rows deleted at once."""

from __future__ import annotations

from datetime import tzinfo

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.checks.evidence import Evidence
from profiler.metrics.labels import LABEL
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.calendar import DAY, Grain, moment_at
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.metric import READ, ROWS, MetricKey
from profiler.model.profile import Aggregates, Profile
from profiler.model.shape import Shape


def mass_deletes(
    table: str, shape: Shape, deletes: Aggregates, clock: str, rows: float, days: float, zone: tzinfo
) -> list[Finding]:
    """`deletes` are by day, and `rows` is how many things the table has held in its `days`."""
    counts, findings = deletes.values[MetricKey(ROWS)], []
    is_by_load = shape.loaded_at is not None and clock == shape.loaded_at.column
    left = rows - sum_before(counts)
    # To delete as many as a day brings is to stop growing.
    least = np.minimum(tuning.MASS_DELETE * left, tuning.WHOLE_LOAD * rows / max(days, 1))
    for place in np.flatnonzero((counts >= tuning.GROSS_SCAN_ROWS) & (counts >= least)):
        second, count = int(deletes.slots[place]) * DAY, counts[place]
        # A purge that comes every month is no news, and nor are old deletes that a re-sync stamps again.
        usual = np.sort(np.append(counts[:place], [0, 0]))[-2]
        is_restamped = (
            is_by_load
            and shape.landing.first_load is not None
            and shape.landing.first_load // DAY == deletes.slots[place]
        )
        is_unproven = count < tuning.MASS_DELETE * left[place] and deletes.slots[place] - deletes.slots[0] < 7 < len(
            counts
        )
        if (
            is_unproven
            or count < tuning.ROUTINE_MARGIN * max(usual, np.median(counts) if len(counts) > 6 else 0)
            or is_restamped
        ):
            continue
        share, start, end = min(count / left[place], 1), moment_at(second, zone), moment_at(second + DAY, zone)
        before = f"on other days, {counts[:place].max():,.0f} at most" if place else "none had been before"
        message = (
            f"{wording.counted(count, 'row')} ({wording.percent(share)} of all) were deleted "
            f"{wording.span(start, end, Grain.DAY)}; {before}"
        )
        severity = Severity.ERROR if share >= tuning.GROSS_DELETE else Severity.WARN
        finding = Finding(
            table, Check.ROW_COUNT, (), severity, Symptom.DELETED, message, start, end, count, usual, clock=clock
        )
        findings.append(finding)
    return findings


def mass_flags(writes: Evidence, by_creation: Profile) -> list[Finding]:
    """A flag or a time of any name that was set on much of the table at once, and that new rows do not begin with."""
    profile, shape, findings = writes.profile, writes.shape, []
    rows, newest = profile[READ], slice(-writes.rhythm.week, None)
    for key, counts in profile.values.items():
        is_flag = key.metric is LABEL and len(shape.categories[key.column]) == 2
        is_time = key.metric is PRESENT and key.column in shape.later_times
        if not (is_flag or is_time) or key not in by_creation.values:
            continue
        if by_creation.values[key][newest].sum() > 0.75 * by_creation[READ][newest].sum():
            continue
        usual = ratio(sum_before(counts), sum_before(rows) * (sum_before(rows) >= tuning.MANY))
        is_mass = (counts >= max(tuning.GROSS_DELETE * rows.sum(), tuning.GROSS_SCAN_ROWS)) & (usual < 0.2)
        for place in np.flatnonzero(
            is_mass & (counts >= 0.6 * rows) & (rows < tuning.WHOLE_LOAD * rows.sum())
        ).tolist():
            run, share = range(place, place + 1), counts[place] / rows.sum()
            label = (
                f" to '{key.argument}'" if is_flag and shape.may_name(key.column, counts[place], key.argument) else ""
            )
            message = (
                f"{key.column} was set{label} in {wording.counted(counts[place], 'row')} "
                f"({wording.percent(share)} of all) {writes.when(run)}, "
                f"against {wording.percent(usual[place])} of the rows written before"
            )
            details = {"observed": float(counts[place] / rows[place]), "expected": float(usual[place])}
            findings.append(
                writes.finding(Check.VALUES, key.column, Severity.ERROR, Symptom.HIGH, run, message, **details)
            )
    return findings
