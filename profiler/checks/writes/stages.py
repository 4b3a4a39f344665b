"""A stage that rows have stopped reaching, as when orders still come but none ships."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import last_before, runs
from profiler.checks.evidence import CheckResult, Evidence, unbanded
from profiler.metrics.labels import LABEL
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.findings import Check, SeriesKey, Severity, Symptom
from profiler.model.landing import TableKind
from profiler.model.metric import READ, MetricKey
from profiler.model.partitions import Floats

_WEEKS = 4


def check(evidence: Evidence) -> CheckResult:
    shape, result = evidence.shape, CheckResult()
    keys = [key for key in evidence.profile.values if key.metric in (PRESENT, LABEL) and shape.moves(key.column)]
    told: set[int] = set()
    # A status that is no longer reached is the same news as the column that came with it.
    for key in sorted(keys, key=lambda key: key.metric is LABEL):
        counts = _reached(evidence, key)
        for run, due in _stops(evidence, counts):
            if key.metric is PRESENT or told.isdisjoint(run):
                told.update(run)
                result.add(_stopped(evidence, key, run, due))
    return result


def _reached(evidence: Evidence, key: MetricKey) -> Floats:
    """The rows written with a label or a value. A snapshot holds all that ever had it, so there it is their gain."""
    counts = evidence.profile.values[key]
    if evidence.shape.landing.kind is not TableKind.SNAPSHOTS:
        return counts
    earlier = last_before(evidence.profile[READ] > 0)
    return np.asarray(np.where(earlier >= 0, counts - counts[earlier], 0).clip(0))


def _stops(evidence: Evidence, counts: Floats) -> Iterator[tuple[range, Floats]]:
    """Older writes have been partly overwritten, so what is left of them is the least that is due."""
    week, rows = evidence.rhythm.week, evidence.profile[READ]
    judged = evidence.is_complete & (rows > 0) & ~evidence.is_holiday
    earlier = np.concatenate([np.full(_WEEKS * week, np.nan), np.where(evidence.is_complete, counts, np.nan)])
    past = np.array([earlier[back * week :][: len(counts)] for back in range(_WEEKS)])
    due = np.nan_to_num(np.sort(past, axis=0)[1]) * (np.isfinite(past).sum(axis=0) >= _WEEKS - 1)
    is_due = judged & (due >= tuning.SEVERAL)
    stop = 0
    for run in runs(is_due & (counts <= due / 10), ~is_due):
        if run.start < stop:
            continue
        # The weeks that follow are held to the last sound ones.
        kept = due.copy()
        kept[run.start :] = np.resize(due[run.start : run.start + week], len(due) - run.start)
        is_missed = judged & (kept >= tuning.SEVERAL) & (counts <= kept / 10)
        is_missed[: run.start] = False
        whole = runs(is_missed, ~judged | (kept < tuning.SEVERAL))[0]
        stop, missed = whole.stop, (kept * is_missed)[whole.start : whole.stop]
        if np.count_nonzero(missed) >= 2 and missed.sum() >= tuning.MANY:
            yield whole, kept * judged


def _stopped(evidence: Evidence, key: MetricKey, run: range, due: Floats) -> CheckResult:
    name, counts, here = key.column, _reached(evidence, key), slice(run.start, run.stop)
    check, symptom, what = Check.NULLS, Symptom.MISSING, "has stopped being filled in: it is in"
    chart = SeriesKey("written_filled", name)
    if key.metric is LABEL:
        is_named = evidence.shape.may_name(name, counts.sum(), key.argument)
        label = f"'{key.argument}'" if is_named else "one of its usual values"
        check, symptom, what = Check.VALUES, Symptom.VANISHED_CATEGORY, f"has stopped reaching {label}, which is in"
        chart = SeriesKey("written_category", name, str(evidence.shape.categories[name].index(key.argument)))
    seen, expected = float(counts[here].sum()), float(due[here].sum())
    message = (
        f"{name} {what} {f'{seen:,.0f}' if seen else 'none'} of the rows written {evidence.when(run)}, "
        f"where at least {wording.number(round(expected))} were expected"
    )
    # A long weekend stops work for two days.
    severity = Severity.ERROR if (due[here] >= tuning.SEVERAL).sum() > 2 else Severity.WARN
    details = {"observed": seen, "expected": expected, "active": evidence.is_ongoing(run, due >= tuning.SEVERAL)}
    finding = evidence.finding(
        check, name, evidence.aged(severity, run), symptom, run, message, series=chart, **details
    )
    series = unbanded(f"{name}: rows written that have reached it", check, name, counts, np.nan, is_share=False)
    return CheckResult([finding], {chart: series})
