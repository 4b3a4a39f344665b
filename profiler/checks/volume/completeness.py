"""Partitions with no rows where the table normally has some."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import runs
from profiler.baselines.emptiness import Emptiness, empty_chances
from profiler.baselines.holidays import Holidays
from profiler.baselines.series import Baseline
from profiler.checks.evidence import CheckResult, Evidence, too_little
from profiler.checks.phrases import were_expected
from profiler.checks.volume import row_count
from profiler.checks.volume.clock_changes import is_skipped_hour
from profiler.model.calendar import Grain
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.metric import ROWS
from profiler.model.partitions import Bools, Floats


def emptiness_of(evidence: Evidence, baseline: Baseline) -> Emptiness:
    skipped = ~evidence.is_complete | evidence.holidays.on
    rows = evidence.profile[ROWS]
    expected = np.exp(baseline.expected) + (np.inf if evidence.schedule else 0)  # a scheduled load needs no luck
    return empty_chances(rows, expected, baseline.deviation, evidence.rhythm, skipped)


def gap_chance(evidence: Evidence, check: Check) -> float:
    """The chance below which an empty spell is reported. Few hours are ever near it, so hours do not share it."""
    return evidence.rule(check).budget * evidence.rhythm.per_day


def closures(evidence: Evidence, emptiness: Emptiness, holidays: Holidays) -> Bools:
    """Which of `holidays` explain an empty partition: the user says so, or the table often has no rows on such days."""
    usually_open, empty = evidence.is_complete & ~emptiness.closed, evidence.profile[ROWS] == 0

    def closes(days: Bools) -> bool:
        closed = empty[days & usually_open]
        return bool(closed.sum() >= 2 and closed.mean() >= 0.3)

    past = evidence.holidays
    return np.asarray(
        (holidays.on & (bool(evidence.settings.country) or closes(past.on))) | (holidays.near & closes(past.near))
    )


def check(evidence: Evidence, baseline: Baseline, emptiness: Emptiness) -> CheckResult:
    rows, expected = evidence.profile[ROWS], np.exp(baseline.expected)
    if np.isnan(expected[evidence.is_complete]).all():
        return CheckResult(not_evaluated=[too_little(evidence, Check.COMPLETENESS, "", rows > 0)])
    empty = (rows == 0) & evidence.is_complete
    excused = closures(evidence, emptiness, evidence.holidays)
    result = CheckResult()
    for run in runs(empty & (emptiness.chance < 1), rows == 0):
        chance = emptiness.run_chance(run)
        if chance >= gap_chance(evidence, Check.COMPLETENESS):
            continue
        is_one_hour = evidence.grain is Grain.HOUR and len(run) == 1
        if is_one_hour and is_skipped_hour(int(evidence.partitions.edges[run.start]), evidence.partitions.zone):
            continue
        missing = np.array([index for index in run if emptiness.chance[index] < 1 and empty[index]])
        result.findings.append(_finding(evidence, run, missing, expected, excused, emptiness))
    return result


def _finding(
    evidence: Evidence, run: range, missing: np.ndarray, expected: Floats, excused: Bools, emptiness: Emptiness
) -> Finding:
    lost = float(expected[missing].sum())
    message = f"no rows {evidence.when(run)}, {were_expected(lost)}"
    # Those who close for a holiday often stay closed for its long weekend.
    is_weekend = evidence.holidays.near & (evidence.partitions.weekdays >= 5)
    excused = excused | (is_weekend & (excused & evidence.holidays.on)[run.start : run.stop].any())
    if excused[missing].all() or _empty_last_year(evidence, missing):
        severity, message = Severity.INFO, message + evidence.excuse(np.array(run))
    elif excused[missing].mean() > 0.5:
        severity, message = Severity.WARN, message + evidence.excuse(np.array(run))
    else:
        is_sure = emptiness.chance[missing].min() < tuning.SURE_GAP_CHANCE
        is_sure |= expected[missing].max() >= tuning.SURE_GAP_ROWS
        recent = slice(max(run.start - tuning.LAPSE_DAYS * evidence.rhythm.per_day, 0), run.start)
        lapses = (evidence.profile[ROWS] == 0) & evidence.is_complete & ~emptiness.closed & ~excused
        is_sure |= not lapses[recent].any() or lost >= 3 * tuning.SURE_GAP_ROWS
        severity = Severity.ERROR if is_sure else Severity.WARN
    return evidence.finding(
        Check.COMPLETENESS, "", severity, Symptom.GAP, run, message, observed=0, expected=lost, series=row_count.SERIES
    )


def _empty_last_year(evidence: Evidence, missing: np.ndarray) -> bool:
    empty = (evidence.profile[ROWS] == 0) & evidence.is_complete
    unusual = empty & ~np.roll(empty, 4 * evidence.rhythm.week)

    def was_empty(index: int) -> bool:
        return any(echo.name == "year" and unusual[echo.earlier[0]] for echo in evidence.rhythm.echoes(index))

    return all(was_empty(int(index)) for index in missing)
