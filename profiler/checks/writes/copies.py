"""The size of each snapshot. One is so like the last that a loss shows early on, and long before it halves."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import runs
from profiler.checks.evidence import Evidence
from profiler.checks.phrases import change, lasting
from profiler.model import wording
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
