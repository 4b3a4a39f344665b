"""Bad writes: rows that were written with a column emptied, zeroed, negated or in another unit."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import sum_before
from profiler.checks.evidence import CheckResult, Evidence
from profiler.checks.writes.shares import raised_share
from profiler.checks.writes.sizes import other_units
from profiler.metrics.comparisons import DUE, DUE_MISSING
from profiler.metrics.numbers import FINITE, LOG_SUM, NEGATIVES, ZEROS
from profiler.metrics.parsing import NOT_JSON, NOT_NUMBER, NOT_TIME, OTHER_TYPE
from profiler.metrics.presence import PRESENT
from profiler.model.findings import Check, NotEvaluated, Symptom
from profiler.model.metric import READ, MetricKey
from profiler.model.profile import Profile

_UNREADABLE = dict.fromkeys((NOT_NUMBER, NOT_TIME, NOT_JSON), Symptom.UNPARSED) | {OTHER_TYPE: Symptom.RETYPED}


def check(evidence: Evidence, by_creation: Profile | None = None) -> CheckResult:
    shape, profile, result = evidence.shape, evidence.profile, CheckResult()
    rows = profile[READ]
    if not ((sum_before(rows) >= tuning.MANY) & (rows > 0)).any():
        reason = "too few rows were written before the newest"
        return CheckResult(not_evaluated=[NotEvaluated(check, (), reason) for check in (Check.VALUES, Check.NULLS)])
    due = {key.column: key.argument for key in profile.values if key.metric is DUE}
    for name in (name for name in profile.columns_with(PRESENT) if name not in shape.landing.own_columns):
        if name in due:
            missing, among = (profile[metric, name, due[name]] for metric in (DUE_MISSING, DUE))
            result.add(raised_share(evidence, name, Symptom.MISSING, missing, among))
        elif not shape.fills_in(name):
            missing = rows - profile[PRESENT, name]
            if by_creation and missing.any():
                missing = np.minimum(missing, _missing_since_it_began(by_creation, name))
            result.add(raised_share(evidence, name, Symptom.MISSING, missing, rows))
    for name in profile.columns_with(LOG_SUM):
        result.add(other_units(evidence, name))
        result.add(raised_share(evidence, name, Symptom.NEGATIVES, profile[NEGATIVES, name], profile[FINITE, name]))
        if not shape.moves(name):
            result.add(raised_share(evidence, name, Symptom.ZEROS, profile[ZEROS, name], profile[FINITE, name]))
    for metric, symptom in _UNREADABLE.items():
        for name in profile.columns_with(metric):
            result.add(raised_share(evidence, name, symptom, profile[metric, name], profile[PRESENT, name]))
    return result


def _missing_since_it_began(by_creation: Profile, name: str) -> float:
    """Rows from before a column was added lack it for good, whenever they are written."""
    present = by_creation.values.get(MetricKey(PRESENT, name))
    if present is None or not present.any() or not (began := int(np.argmax(present > 0))):
        return np.inf
    return float((by_creation[READ] - present)[began + 1 :].sum())
