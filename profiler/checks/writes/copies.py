"""Each snapshot against the last. They are so alike that a loss shows early on, and long before it halves."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import runs
from profiler.checks.evidence import Evidence
from profiler.checks.phrases import change, lasting
from profiler.model import wording
from profiler.model.calendar import Grain
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.metric import ROWS


def partial_copies(evidence: Evidence, chart: SeriesKey) -> list[Finding]:
    rows, rule = evidence.profile[ROWS], evidence.rule(Check.ROW_COUNT)
    places = np.flatnonzero((rows > 0) & (np.arange(len(rows)) < evidence.complete.stop))
    sound, is_learned = np.zeros(len(rows)), np.zeros(len(rows), dtype=bool)
    level, short = rows[places[0]] if len(places) else 0, 0
    steps: list[float] = []
    for place in places[1:]:
        step, usual = np.log(rows[place] / level), np.sort(np.abs(steps[-tuning.RECENT_STEPS :]))[-2:]
        least = max(rule.smallest(tuning.MIN_COPY_LOSS), tuning.ROUTINE_MARGIN * usual[0]) if len(usual) else np.inf
        if step < -least and level - rows[place] >= tuning.GROSS_ROWS and rule.direction != "up":
            sound[place], short = level, short + 1
            is_learned[place] = short >= evidence.rhythm.shift_length
        elif step >= np.log(tuning.GROSS_RATIO) and not short:
            short = 1
            continue  # a copy that came twice does not make the next one short
        else:
            steps.append(step)
        if not sound[place] or is_learned[place]:
            level, short = rows[place], 0
    findings = []
    for run in runs(sound > 0, rows == 0):
        here, shift = slice(run.start, run.stop), bool(is_learned[run.stop - 1])
        size, whole = rows[here][sound[here] > 0].min(), sound[run.start]
        message = (
            f"the copy has {wording.counted(size, 'row')} {evidence.when(run)}, "
            f"{change(size, whole)} the {whole:,.0f} of the last whole one"
        )
        severity = Severity.ERROR if size <= (1 - tuning.GROSS_COPY_LOSS) * whole else Severity.WARN
        details = {"observed": float(size), "expected": float(whole), "shift": shift, "series": chart}
        findings.append(
            evidence.finding(Check.ROW_COUNT, "", severity, Symptom.LOW, run, message + lasting(shift), **details)
        )
    return findings


def missing_copies(evidence: Evidence) -> list[Finding]:
    """Before there is a baseline: a working day without a copy, after three in a row."""
    rows, found = evidence.profile[ROWS], []
    is_off = (evidence.partitions.weekdays >= 5) & (evidence.grain is Grain.DAY)
    for run in runs((rows == 0) & ~is_off & ~evidence.is_holiday, rows == 0):
        before = (rows > 0)[: run.start][~is_off[: run.start]]
        if len(before) >= 3 and before.all():
            message = f"no copy {evidence.when(run)}, where each {evidence.grain} before had one"
            found.append(
                evidence.finding(Check.COMPLETENESS, "", Severity.ERROR, Symptom.GAP, run, message, observed=0)
            )
    return found


def identical_copies(evidence: Evidence) -> list[Finding]:
    """Copies that go on being taken of a source that has stopped, in a table that had changed with every one."""
    profile = evidence.profile
    places = np.flatnonzero((profile[ROWS] > 0) & evidence.is_complete)
    own = evidence.shape.landing.own_columns
    sums = [
        values[places] for key, values in profile.values.items() if key.metric.merge is np.add and key.column not in own
    ]
    is_same = np.zeros(len(profile[ROWS]), dtype=bool)
    is_same[places[1:]] = np.all([np.isclose(it[1:], it[:-1], rtol=1e-12, atol=0) for it in sums], axis=0)
    found = []
    for run in runs(is_same, profile[ROWS] == 0):
        past = places[places < run.start]
        if len(run) > 1 and len(past) >= evidence.rhythm.warm_up and is_same[past].mean() <= tuning.MOST_REPEATS:
            message = f"every count and total is the same in the copies {evidence.when(run)}. Their source looks frozen"
            found.append(evidence.finding(Check.RECENCY, "", Severity.WARN, Symptom.FROZEN, run, message))
    return found
