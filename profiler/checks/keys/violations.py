"""Duplicates and orphans: exact counts, placed in time."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import runs
from profiler.checks.evidence import CheckResult, unbanded
from profiler.checks.keys.trickle import trickle
from profiler.model import wording
from profiler.model.calendar import DAY, HOUR, LATER, moment_at, wall_second
from profiler.model.findings import Check, Finding, NotEvaluated, SeriesKey, Severity, Symptom
from profiler.model.landing import Landing
from profiler.model.metric import ROWS, MetricKey
from profiler.model.partitions import Floats, Partitions
from profiler.model.profile import Census, KeyCheck, Profile
from profiler.model.table import ForeignKey, Origin


@dataclass(frozen=True, eq=False)
class KeyEvidence:
    table: str
    census: Census
    profile: Profile | None
    window_start: datetime
    landing: Landing


def violations(evidence: KeyEvidence, key: KeyCheck) -> CheckResult:
    result = _in_runs(evidence, key)
    if result.findings and (day := _replayed_on(key, evidence)):
        result.findings[-1] = replace(result.findings[-1], severity=Severity.ERROR)
        result.findings = [replace(finding, written=day) for finding in result.findings]
    return result


def _in_runs(evidence: KeyEvidence, key: KeyCheck) -> CheckResult:
    """A finding for each run of partitions with violations."""
    columns, parent = key.key.columns, key.key.parent if isinstance(key.key, ForeignKey) else None
    check, symptom = (Check.RELATIONSHIPS, Symptom.ORPHANS) if parent else (Check.PRIMARY_KEY, Symptom.DUPLICATES)
    symptom = Symptom.TWO_CURRENT if key.is_of_current else symptom
    blank = Finding(evidence.table, check, columns, Severity.WARN, symptom, "", expected=0, active=True, parent=parent)
    result = CheckResult(notes=[f"the check for {symptom} left out {key.left_out}"] if key.left_out else [])
    if key.waiting:
        waiting, name = wording.counted(key.waiting, "row"), ", ".join(columns)
        result.notes.append(f"{name} is not in {parent} yet for {waiting}, newer than the last load of {parent}")
    if key.left_out and not parent:
        result.not_evaluated.append(NotEvaluated(check, (), f"a new row may repeat one of the {key.left_out}"))
    by_slot = {slot: count for slot, count in key.violations.items() if count and slot != LATER}
    untimed, is_certain = by_slot.pop(None, 0), key.key.origin is not Origin.INFERRED
    if evidence.profile is None:
        untimed, by_slot = untimed + sum(by_slot.values()), {}
    if untimed:
        where = "" if evidence.profile is None else ", in rows with no usable time"
        severity = Severity.ERROR if is_certain else Severity.WARN
        result.findings.append(
            replace(blank, severity=severity, message=counted(untimed, blank) + where, observed=untimed)
        )
    if not by_slot or evidence.profile is None:
        return result

    shown = evidence.profile.partitions
    seconds = np.array(list(by_slot)) * shown.grain.slot_seconds
    first, last = min(seconds.min(), shown.edges[0]), max(seconds.max(), shown.edges[-2])
    partitions = Partitions.covering(int(first), int(last), shown.grain, shown.zone)
    counts = _by_partition(partitions, seconds, np.array(list(by_slot.values()), dtype=np.float64))
    timeline = evidence.census.timeline
    rows = _by_partition(partitions, timeline.slots * HOUR, timeline.values[MetricKey(ROWS)])
    resent = _by_partition(partitions, seconds, np.array([key.resent.get(slot, 0.0) for slot in by_slot]))
    if (habitual := trickle(key, counts, resent, rows, partitions, evidence.landing)).any():
        counts -= habitual
        result.notes.append(f"its loader routinely repeats some rows ({habitual.sum():,.0f} so far), which is no fault")
    chart, title = SeriesKey(symptom, ",".join(columns)), f"{', '.join(columns)}: {symptom}"
    charted = counts[partitions.index_of(shown.edges[0]) :][: len(shown)]
    result.series[chart] = unbanded(title, check, columns[0], charted, 0.0, is_share=False)

    for lapses, run in enumerate(runs(counts > 0, rows == 0)):
        start, end = partitions.start(run.start), partitions.start(run.stop)
        count, among = float(counts[run.start : run.stop].sum()), float(rows[run.start : run.stop].sum())
        here, before, earlier = count / max(among, count), rows[: run.start].sum(), counts[: run.start]
        had_held = before > 0 and (lapses <= tuning.KEY_LAPSES or here > tuning.KEY_WORSENING * earlier.sum() / before)
        had_held &= bool((earlier > 0).sum() < 0.2 * (rows[: run.start] > 0).sum()) or here > 0.3
        had_held &= bool(before > among or len(run) <= 3)
        is_broken = had_held or (check is Check.PRIMARY_KEY and here >= tuning.ALL_TWICE)
        severity = Severity.ERROR if is_certain or (is_broken and end > evidence.window_start) else Severity.WARN
        message = f"{counted(count, blank)} {wording.span(start, end, partitions.grain)}"
        if count <= among:  # the census leaves out rows that are very old, or ahead
            message += f" ({wording.percent(here)} of the rows in that time)"
        finding = replace(blank, severity=severity, message=message, start=start, end=end, series=chart)
        result.findings.append(replace(finding, observed=count, among=among))
    return result


def _replayed_on(key: KeyCheck, evidence: KeyEvidence) -> datetime | None:
    """A batch of old rows that comes again is today's fault, however old the rows are."""
    zone = evidence.window_start.tzinfo
    assert zone is not None
    first = wall_second(evidence.window_start, zone) // DAY
    days = {day: rows for day, rows in key.written.items() if day is not None and day != LATER}
    recent = max((day for day in days if day >= first), key=days.__getitem__, default=None)
    earlier = sorted(rows for day, rows in days.items() if day < first)
    usual = earlier[-tuning.KEY_LAPSES - 1] if len(earlier) > tuning.KEY_LAPSES else 0
    routine = tuning.ROUTINE_MARGIN * usual + (tuning.SEVERAL if key.resent or key.may_tie else 0)
    return moment_at(recent * DAY, zone) if recent is not None and days[recent] > routine else None


def _by_partition(partitions: Partitions, seconds: np.ndarray, counts: Floats) -> Floats:
    places = partitions.indices_of(seconds)
    inside = (places >= 0) & (places < len(partitions))
    return np.bincount(places[inside], counts[inside], len(partitions)).astype(np.float64)


def counted(count: float, about: Finding) -> str:
    rows, key = wording.counted(count, "row"), ", ".join(about.columns)
    key = key if len(about.columns) == 1 else f"({key})"
    if about.symptom is Symptom.TWO_CURRENT:
        return f"{rows} {'is' if count == 1 else 'are'} current beside another version of the same {key}"
    if about.parent:
        return f"{key} is not found in {about.parent} for {rows}"
    return f"{rows} repeat{'s' if count == 1 else ''} an earlier {key}"
