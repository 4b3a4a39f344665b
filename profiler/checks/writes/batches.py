"""In a log, one batch of writes moves the row count and the mix of stages as well. It is told as one fault."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.checks.evidence import Evidence
from profiler.checks.values.units import UNIT_SYMPTOMS
from profiler.model.calendar import wall_second
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.metric import ROWS

_CATCH_UP = 1.5  # times the rows missed, as the gap's days may have been busier ones


def told_once(findings: Sequence[Finding], evidence: Evidence) -> list[Finding]:
    stages = evidence.shape.landing.stages
    told = [_excused(finding, evidence) for finding in findings]

    def is_of_stage(finding: Finding) -> bool:
        return finding.check in (Check.VALUES, Check.NULLS) and finding.columns[0] in stages

    def is_cause(finding: Finding) -> bool:
        is_stop = finding.symptom in (Symptom.MISSING, Symptom.VANISHED_CATEGORY) or not is_of_stage(finding)
        return finding.check in (Check.VALUES, Check.NULLS) and finding.severity is Severity.ERROR and is_stop

    surpluses = [it for it in told if (it.check, it.symptom) == (Check.ROW_COUNT, Symptom.HIGH)]
    for cause in sorted([*filter(is_cause, told), *surpluses], key=lambda it: (it in surpluses, is_of_stage(it))):
        if cause not in told:
            continue
        during = [it for it in told if it is not cause and _begins_during(it, cause, evidence)]
        effects = [it for it in during if is_of_stage(it) and it.symptom not in UNIT_SYMPTOMS]
        counts = [it for it in during if it.check is Check.ROW_COUNT and (it in surpluses) != is_of_stage(cause)]
        counts = [it for it in counts if it.symptom is not Symptom.DELETED and it.severity is not Severity.INFO]
        message = ". ".join([cause.message, *(f"In all there were {it.message}" for it in counts[:1])])
        told = [replace(it, message=message) if it is cause else it for it in told if it not in (*effects, *counts)]
    for batch in (it for it in surpluses if it not in told):
        repair = next((it for it in told if it in surpluses and _is_as_large(it, batch)), None)
        told = [_as_repair(it) if it is repair else it for it in told]
    return told


def _is_as_large(later: Finding, batch: Finding) -> bool:
    extra, spoiled = ((it.observed or 0) - (it.expected or 0) for it in (later, batch))
    is_soon = later.start and batch.end and batch.end <= later.start <= batch.end + tuning.DEAD_AFTER
    return bool(is_soon) and abs(extra - spoiled) <= spoiled / 4


def _as_repair(finding: Finding) -> Finding:
    message = f"{finding.message}: as many as the bad batch before, as in its repair"
    return replace(finding, severity=Severity.INFO, message=message)


def _begins_during(effect: Finding, cause: Finding, evidence: Evidence) -> bool:
    if not (effect.start and effect.end and cause.start and cause.end):
        return False
    return (
        cause.start - evidence.grain.length <= effect.start < cause.end
        and effect.end <= cause.end + evidence.grain.length
    )


def _excused(finding: Finding, evidence: Evidence) -> Finding:
    """A surplus that is a re-sync, a backfill, or a loader catching up."""
    landing = evidence.shape.landing
    if (finding.check, finding.symptom) != (Check.ROW_COUNT, Symptom.HIGH) or not (finding.start and finding.end):
        return finding
    start, end = (wall_second(moment, evidence.partitions.zone) for moment in (finding.start, finding.end))
    extra, ids = (finding.observed or 0) - (finding.expected or 0), ", ".join(landing.entity_key)
    if any(first < end and start < last for first, last in landing.backfills):
        reason = "they are old entities that the log lacked, as in a backfill"
    elif ids and extra >= tuning.WHOLE_LOAD * landing.entity_share * evidence.census.rows:
        reason = f"nearly every {ids} was written, as in a re-sync"
    elif 0 < extra <= _CATCH_UP * _empty_before(start, evidence) * (finding.expected or 0):
        reason = "they make up for the gap just before"
    else:
        return finding
    return replace(finding, severity=Severity.INFO, message=f"{finding.message}: {reason}")


def _empty_before(second: int, evidence: Evidence) -> int:
    """The partitions just before that have no rows, although they had a week earlier."""
    rows, place, week = evidence.profile[ROWS], evidence.partitions.index_of(second), evidence.rhythm.week
    filled = np.flatnonzero(rows[:place])
    gap = np.arange(filled[-1] + 1 if len(filled) else place, place)
    return int(np.count_nonzero(rows[(gap[:1] - week + np.arange(len(gap)) % week).clip(0)]))
