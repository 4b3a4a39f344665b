"""Jumps in a table's contents that its own past makes no surprise."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from profiler import tuning
from profiler.checks.contents.suspect import Suspect
from profiler.checks.evidence import Evidence
from profiler.model.findings import Finding, Severity, Symptom


def unexpected(suspects: Sequence[Suspect], evidence: Evidence) -> list[Suspect]:
    """Oldest and plainest first."""
    ordered = sorted(suspects, key=lambda it: (it.run.start, -it.plainness))
    ordered = [it for it in ordered if not _comes_each_month(it, evidence)]
    starts, memory = [it.run.start for it in ordered], tuning.TAIL_WARM_UPS * evidence.rhythm.warm_up
    firsts, lasts = (np.searchsorted(starts, np.subtract(starts, back)).tolist() for back in (memory, 0))
    return [
        it
        for it, first, last in zip(ordered, firsts, lasts, strict=True)
        if it.finding.severity is Severity.ERROR or _outdoes(it, ordered[first:last])
    ]


def _outdoes(suspect: Suspect, earlier: Sequence[Suspect]) -> bool:
    finding = suspect.finding
    if finding.symptom is Symptom.MIX:  # a column whose mix keeps changing for good follows releases or seasons
        changes = {it.run.start for it in earlier if it.finding.shift and it.finding.columns == finding.columns}
        if len(changes) >= tuning.TOLERATED_ALARMS:
            return False
    borderline = [margin for margin in _by_partition(earlier) if margin < tuning.CLEAR_BANDS]
    bursts = _by_partition(it for it in earlier if _may_be_a_burst(it.finding)) if _may_be_a_burst(finding) else []
    return all(
        suspect.margin >= ranked[tuning.TOLERATED_ALARMS] * step
        for ranked, step in ((borderline, tuning.ALARM_STEP), (bursts, tuning.TAIL_MARGIN))
        if len(ranked) > tuning.TOLERATED_ALARMS
    )


def _by_partition(suspects: Iterable[Suspect]) -> list[float]:
    """The largest margin of each, largest first."""
    return sorted({it.run.start: it.margin for it in sorted(suspects, key=lambda it: it.margin)}.values(), reverse=True)


def _may_be_a_burst(finding: Finding) -> bool:
    """Many rows with one value are what a group booking or a bulk order leaves too."""
    return finding.series is not None and finding.series.view == "surge"


def _comes_each_month(suspect: Suspect, evidence: Evidence) -> bool:
    """Or each quarter, as a billing run does."""
    start, series = suspect.run.start, suspect.series
    if len(suspect.run) > tuning.LONGEST_CLOSURE_DAYS or np.isnan(series.expected[start]):
        return False
    is_alike = np.abs(series.observed - series.observed[start]) < np.abs(series.observed - series.expected[start])
    return any(is_alike[echo.earlier].sum() >= max(echo.needed, 2) for echo in evidence.rhythm.echoes(start))
