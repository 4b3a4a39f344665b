"""A label that no earlier write had, put on rows that were already there."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.checks.evidence import CheckResult, Evidence, unbanded
from profiler.metrics.labels import LABEL
from profiler.model import wording
from profiler.model.findings import Check, SeriesKey, Severity, Symptom
from profiler.model.metric import READ, MetricKey
from profiler.model.profile import Profile


def check(writes: Evidence, by_creation: Profile) -> CheckResult:
    """By creation time such a label looks as old as its rows. One that new rows bring shows there."""
    shape, rows, result = writes.shape, writes.profile[READ], CheckResult()
    for key, counts in writes.profile.values.items():
        if key.metric is not LABEL or key not in by_creation.values or not counts.any():
            continue
        first = int(np.argmax(counts > 0))
        is_clear = counts[first] >= max(tuning.GROSS_SCAN_ROWS, tuning.MIN_SHARE_RISE * rows[first])
        if not is_clear or sum_before(rows)[first] < tuning.NEVER_NULL_ROWS or not _is_on_old_rows(key, by_creation):
            continue
        run, share = range(first, first + 1), float(counts[first] / rows[first])
        name = f", '{key.argument}'," if shape.may_name(key.column, counts.sum(), key.argument) else ""
        message = (
            f"{key.column} has a new value{name} in {wording.percent(share)} of the rows written {writes.when(run)}"
        )
        message += shape.how_to_see(key.column, key.argument)
        chart = SeriesKey("written_new", key.column, str(shape.categories[key.column].index(key.argument)))
        title = f"{key.column}: share of the new value in the rows written"
        result.series[chart] = unbanded(title, Check.VALUES, key.column, ratio(counts, rows), np.nan)
        details = {"observed": share, "expected": 0.0, "series": chart}
        result.findings.append(
            writes.finding(Check.VALUES, key.column, Severity.WARN, Symptom.NEW_CATEGORY, run, message, **details)
        )
    return result


def _is_on_old_rows(key: MetricKey, by_creation: Profile) -> bool:
    """A stage that rows pass through is only ever in the latest writes too, but on rows of much the same age."""
    counts = np.cumsum(by_creation.values[key])
    first, last = np.searchsorted(counts, [0.05 * counts[-1], 0.95 * counts[-1]])
    is_live = by_creation.values[key][-1:].sum() > 0.75 * by_creation[READ][-1:].sum()
    return bool(last - first > 0.4 * (len(counts) - first) and first < len(counts) / 2 and not is_live)
