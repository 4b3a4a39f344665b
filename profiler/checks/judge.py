"""Run the checks that need a baseline."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.baselines.emptiness import Emptiness
from profiler.baselines.holidays import infer_country
from profiler.baselines.online_scoring import score_online
from profiler.baselines.series import Baseline
from profiler.checks import early, slow
from profiler.checks.evidence import Baselines, CheckResult, Evidence
from profiler.checks.nulls.rates import NullCheck
from profiler.checks.values import categories, frozen
from profiler.checks.values.check import ValueCheck
from profiler.checks.volume import completeness, missing_hours, recency, row_count
from profiler.model.calendar import Grain
from profiler.model.metric import ROWS


def judge(evidence: Evidence, infer: bool = True) -> tuple[CheckResult, Evidence]:
    """What is wrong with one table or segment, and the evidence with any country that it turned out to follow."""
    nulls, values, baselines, emptiness = _learn(evidence)
    if infer and evidence.settings.country is None:
        country = _country(evidence, baselines[row_count.SERIES], emptiness) or _country_by_blanks(evidence, nulls)
        if country:
            evidence = replace(evidence, country=country)
            nulls, values, baselines, emptiness = _learn(evidence)
    rows = baselines[row_count.SERIES]
    result = row_count.check(evidence, rows, emptiness, completeness.closures(evidence, emptiness, evidence.holidays))
    result.add(completeness.check(evidence, rows, emptiness))
    result.add(values.check(baselines))
    result.add(nulls.check(baselines))
    if evidence.parts == 1:
        by_hour = missing_hours.Hours(evidence) if evidence.grain is Grain.DAY else None
        result.add(recency.check(evidence, rows, emptiness, by_hour))
        result.add(missing_hours.check(by_hour) if by_hour else CheckResult())
    if evidence.grain is not Grain.HOUR:
        result.add(categories.check(evidence) if evidence.parts == 1 else CheckResult())
        for measure in values.measures:
            result.add(frozen.check(measure))
    if evidence.grain is not Grain.HOUR and evidence.parts == 1:
        result.add(early.check(evidence, result))
        result.add(slow.check(evidence, baselines, values.measures))
    result.findings = recency.without_short_end(result.findings, evidence)
    result.findings = categories.told_with_drops(result.findings, evidence.grain.length)
    return result, evidence


def _learn(evidence: Evidence) -> tuple[NullCheck, ValueCheck, Baselines, Emptiness]:
    nulls, values = NullCheck(evidence), ValueCheck(evidence)
    signals = {row_count.SERIES: row_count.signal(evidence), **nulls.signals(), **values.signals}
    baselines = dict(zip(signals, score_online(list(signals.values()), evidence.rhythm), strict=True))
    return nulls, values, baselines, completeness.emptiness_of(evidence, baselines[row_count.SERIES])


def _country(evidence: Evidence, baseline: Baseline, emptiness: Emptiness) -> str | None:
    if evidence.rhythm.week == 1:
        return None
    rows, expected = evidence.profile[ROWS], np.exp(baseline.expected)
    judged = evidence.is_complete & (emptiness.chance < 0.05)
    days, day_of = np.unique(evidence.partitions.days, return_inverse=True)
    seen, due = (np.bincount(day_of, np.where(judged, count, 0)) for count in (rows, expected))
    is_low = np.bincount(day_of, judged & ((rows == 0) | (baseline.surprise < tuning.QUIET_SURPRISE))) > 0
    change = seen[due > 0] / due[due > 0] - 1
    closes = (change == -1).sum() >= tuning.HOLIDAY_MATCHES
    return infer_country(days[due > 0], is_low[due > 0] & (change < tuning.QUIET_DROP), bool(closes))


def _country_by_blanks(evidence: Evidence, nulls: NullCheck) -> str | None:
    """A series of rates has a row for every day, and leaves the holidays blank."""
    if evidence.grain is not Grain.DAY:
        return None
    seen = evidence.is_complete & (evidence.profile[ROWS] > 0)
    blank = max(nulls.blank_days(), key=np.count_nonzero, default=seen & False)[seen]
    if not 0 < blank.sum() < 0.1 * len(blank):
        return None
    return infer_country(evidence.partitions.days[seen], blank, closes=True)
