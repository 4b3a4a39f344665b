"""Slow faults: rows that leak away, and nulls or a measure that creep."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.drift import Drift, drifts
from profiler.baselines.scales import share_of
from profiler.checks.evidence import Baselines, CheckResult, Evidence
from profiler.checks.phrases import change
from profiler.checks.values.measure import Measure
from profiler.checks.values.views.levels import Average, Size
from profiler.checks.volume import row_count
from profiler.model import wording
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom

_SMALLEST = {
    Check.ROW_COUNT: tuning.MIN_ROWS_DRIFT,
    Check.NULLS: tuning.MIN_NULL_DRIFT,
    Check.VALUES: tuning.MIN_VALUE_DRIFT,
}


def check(evidence: Evidence, baselines: Baselines, measures: list[Measure]) -> CheckResult:
    watched = {key: Check.NULLS for key in baselines if key.view == "nulls"}
    watched |= {SeriesKey(Size.name, measure.name): Check.VALUES for measure in measures if _has_a_level(measure)}
    # Where rows go on changing, the newer ones differ from the older by their age alone.
    shape = evidence.shape
    watched = {
        k: v for k, v in watched.items() if not (shape.landing.kind.overwrites or k.column in shape.settles_after)
    }
    watched[row_count.SERIES] = Check.ROW_COUNT
    keys, rules = list(watched), [evidence.rule(kind, key.column) for key, kind in watched.items()]
    values, noise = [], []
    # Most rows have come within the lag, but the stragglers leave a slope for as long again.
    behind = shape.lag // evidence.grain.length if shape.lag else 0
    is_arriving = np.arange(len(evidence.partitions)) >= evidence.complete.stop - behind
    for key, rule in zip(keys, rules, strict=True):
        baseline = baselines[key]
        is_odd = evidence.is_holiday | ((baseline.flags != 0) & ~np.isnan(baseline.values))
        line = np.where(is_odd & evidence.is_complete, baseline.expected, baseline.values)
        values.append(np.where(is_arriving & (key == row_count.SERIES), np.nan, line))
        noise.append(baseline.deviation * rule.limit(len(keys)))
    smallest = np.array(
        [_SMALLEST[kind] * rule.size_factor for kind, rule in zip(watched.values(), rules, strict=True)]
    )
    result = CheckResult()
    for drift in drifts(np.column_stack(values), np.column_stack(noise), smallest, evidence.rhythm):
        key = keys[drift.series]
        result.findings += filter(None, [_finding(evidence, watched[key], key, drift)])
    return result


def _has_a_level(measure: Measure) -> bool:
    """Ratios mean nothing near zero, and a running total is meant to rise."""
    steps = np.diff(measure.size[measure.non_zero > 0])
    is_total = np.count_nonzero(steps < 0) < 0.2 * np.count_nonzero(steps > 0)
    return not (is_total or measure.crosses_zero or measure.is_mostly_zero)


def _finding(evidence: Evidence, kind: Check, key: SeriesKey, drift: Drift) -> Finding | None:
    rule, rises = evidence.rule(kind, key.column), drift.after > drift.before
    ends = np.array([drift.before, drift.after])
    before, after = share_of(ends) if kind is Check.NULLS else np.exp(ends)
    size = after - before if kind is Check.NULLS else abs(after / before - 1)
    is_wanted = {Check.ROW_COUNT: not rises, Check.NULLS: rises, Check.VALUES: rule.direction != "down" or not rises}
    if not is_wanted[kind] or (rule.direction == "up" and not rises) or size < (rule.min_change or 0):
        return None
    since = f"since about {wording.day(evidence.partitions.start(drift.began))}"
    until = f"by {wording.day(evidence.partitions.start(drift.run[-1]))}"
    symptom = Symptom.HIGH if rises else Symptom.LOW
    if kind is Check.ROW_COUNT:
        rate = f"{after:,.0f} a {evidence.grain} {until}, {change(after, before)} the earlier {before:,.0f}"
        message = f"rows have fallen steadily {since}, to {rate}"
    elif kind is Check.NULLS:
        shares = f"from {wording.percent(before)} to {wording.percent(after)} of rows {until}"
        symptom, message = Symptom.MISSING, f"{key.column} has been missing more and more {since}, {shares}"
    else:
        key, level = SeriesKey(Average.name, key.column), f"{change(after, before)} its earlier level {until}"
        message = f"{key.column} has {'risen' if rises else 'fallen'} steadily {since}, to {level}"
    figures = {} if kind is Check.VALUES else {"observed": float(after), "expected": float(before)}
    return evidence.finding(kind, key.column, Severity.WARN, symptom, drift.run, message, series=key, **figures)
