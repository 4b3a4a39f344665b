"""Writes that have stopped or thinned out. By last write the newest days are the fullest, so none is too full."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from profiler.baselines.online_scoring import score_online
from profiler.checks.evidence import CheckResult, Evidence
from profiler.checks.volume import completeness, missing_hours, recency, row_count
from profiler.model.calendar import Grain, wall_second
from profiler.model.findings import Check, Finding, NotEvaluated, SeriesKey, Severity, Symptom
from profiler.model.result import Series

SERIES = SeriesKey("written_rows")


def check(evidence: Evidence) -> CheckResult:
    [baseline] = score_online([row_count.signal(evidence)], evidence.rhythm)
    emptiness = completeness.emptiness_of(evidence, baseline)
    closures = completeness.closures(evidence, emptiness, evidence.holidays)
    counted = row_count.check(evidence, baseline, emptiness, closures, " written")
    series = counted.series[row_count.SERIES]
    hours = missing_hours.Hours(evidence) if evidence.grain is Grain.DAY else None
    result = recency.check(evidence, baseline, emptiness, hours)
    result.findings += [found for found in counted.findings if _is_loss(found, series, evidence)]
    result.findings = [replace(it, series=SERIES) for it in recency.without_short_end(result.findings, evidence)]
    result.series[SERIES] = replace(series, title="rows last written", upper=np.fmax(series.upper, series.observed))
    result.not_evaluated += counted.not_evaluated
    if evidence.shape.landing.kind.repeats_ids:
        result.not_evaluated.append(NotEvaluated(Check.COMPLETENESS, (), "too few partitions since its first load"))
    else:
        result.not_evaluated.append(NotEvaluated(Check.COMPLETENESS, (), "rows leave their partition when updated"))
    return result


def _is_loss(finding: Finding, series: Series, evidence: Evidence) -> bool:
    """Rows that were written late, or written again, turn up in the partitions that follow."""
    assert finding.start and finding.end
    start, stop = (
        evidence.partitions.index_of(wall_second(at, evidence.partitions.zone)) for at in (finding.start, finding.end)
    )
    excess = np.nan_to_num(series.observed - series.expected)
    is_clear = finding.severity is Severity.ERROR or (finding.severity is Severity.WARN and stop - start > 1)
    return finding.symptom is Symptom.LOW and is_clear and excess[stop:].max(initial=0) < -excess[start:stop].sum() / 2
