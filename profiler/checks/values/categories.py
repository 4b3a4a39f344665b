"""A new or a vanished value in a column whose few values had been stable."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import last_before, ratio, runs, sum_before
from profiler.baselines.emptiness import often_absent
from profiler.checks.evidence import CheckResult, Evidence, unbanded
from profiler.checks.phrases import lasting
from profiler.metrics.labels import LABEL
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.arrays import or_zero
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.partitions import Bools, Floats


@dataclass(frozen=True, eq=False)
class _Value:
    column: str
    label: str | None  # None where it may not be shown, and for all those that the sample missed
    counts: Floats
    present: Floats  # the rows with any value
    chart: SeriesKey
    advice: str = ""  # on how to see the label


def check(evidence: Evidence) -> CheckResult:
    result = CheckResult()
    for column in evidence.profile.columns_with(LABEL):
        if evidence.rule(Check.VALUES, column).ignore:
            continue
        values = _values(evidence, column)
        firsts = [int(np.argmax(value.counts > 0)) for value in values if value.counts.any()]
        for value in values:
            vanished = _vanished(evidence, value, firsts) if value is not values[-1] else ()
            if found := [*_new(evidence, value, firsts), *vanished]:
                title, shares = f"{column}: share of {value.label or 'one value'}", ratio(value.counts, value.present)
                result.series[value.chart] = unbanded(title, Check.VALUES, column, shares, np.nan)
                result.findings += found
    return result


def told_with_drops(findings: list[Finding], step: timedelta) -> list[Finding]:
    """A value that vanishes as the row count drops is that drop's cause, not a second fault."""
    told = [finding for finding in findings if finding.symptom is not Symptom.VANISHED_CATEGORY]
    drops = [place for place, f in enumerate(told) if (f.check, f.symptom) == (Check.ROW_COUNT, Symptom.LOW)]
    for gone in (finding for finding in findings if finding.symptom is Symptom.VANISHED_CATEGORY):
        place = next((at for at in drops if _begins_during(gone, told[at], step)), None)
        if place is None:
            told.append(gone)
            continue
        drop = told[place]
        message = drop.message.removesuffix(lasting(gone.active))
        told[place] = replace(drop, message=f"{message}. {gone.message}", lost_label=gone.columns[0])
        assert gone.start and gone.end and drop.end
        if gone.end > drop.end:  # the count was learned, but the value is still gone
            is_error = drop.severity is Severity.ERROR and gone.end - gone.start <= tuning.DEAD_AFTER
            told.append(replace(gone, severity=Severity.ERROR) if is_error else gone)
    return told


def _begins_during(gone: Finding, drop: Finding, step: timedelta) -> bool:
    assert gone.start and drop.start and drop.end
    return drop.start - step <= gone.start < max(drop.end, drop.start + 2 * step)


def _values(evidence: Evidence, column: str) -> list[_Value]:
    settled = evidence.settled(column)
    present = evidence.profile[PRESENT, column] * settled
    values = []
    for place, label in enumerate(evidence.shape.categories[column]):
        counts = evidence.profile[LABEL, column, label] * settled
        is_named = evidence.shape.may_name(column, counts.sum(), label)
        chart, advice = SeriesKey("category", column, str(place)), evidence.shape.how_to_see(column, label)
        values.append(_Value(column, label if is_named else None, counts, present, chart, advice))
    others = np.round(present - sum(value.counts for value in values)).clip(0)
    return [*values, _Value(column, None, others, present, SeriesKey("category", column, "others"))]


def _stable_for(evidence: Evidence) -> int:
    return evidence.rhythm.warm_up * (2 if evidence.rhythm.week > 1 else 1)


def _new(evidence: Evidence, value: _Value, firsts: list[int]) -> Iterator[Finding]:
    first = int(np.argmax(value.counts > 0))
    latest = max((other for other in firsts if other < first), default=first)
    if first < _stable_for(evidence) or (value.present[latest:first] > 0).sum() < _stable_for(evidence) // 2:
        return
    memory = tuning.HABIT_WARM_UPS * evidence.rhythm.warm_up
    if len({other for other in firsts if max(first - memory, _stable_for(evidence)) <= other < first}) >= tuning.HABIT:
        return  # campaigns and releases keep bringing them
    # A value may start with a trickle, so its first week counts.
    week = slice(first, first + evidence.rhythm.week)
    shares = ratio(value.counts, value.present)[week]
    is_clear = (np.cumsum(value.counts[week]) >= tuning.SEVERAL) & (shares >= tuning.NOTABLE_SHARE)
    if is_clear.any():
        day = int(np.argmax(is_clear))
        run, name = range(first + day, first + day + 1), f", '{value.label}'," if value.label else ""
        message = f"{value.column} has a new value{name} in {wording.percent(shares[day])} of rows {evidence.when(run)}"
        message += value.advice
        details = {"observed": float(shares[day]), "expected": 0.0, "series": value.chart}
        yield evidence.finding(Check.VALUES, value.column, Severity.WARN, Symptom.NEW_CATEGORY, run, message, **details)


def _vanished(evidence: Evidence, value: _Value, firsts: list[int]) -> Iterator[Finding]:
    filled, window, patience = value.present > 0, _stable_for(evidence), evidence.rhythm.shift_length
    absent = filled & (value.counts == 0)
    if not np.count_nonzero(absent):
        return
    # A rare value is absent all the time, so only absences that cost many rows are looked at.
    began = last_before(value.counts > 0) + 1
    rows = np.concatenate([[0], value.present.cumsum()])
    usual = or_zero(ratio(sum_before(value.counts, window), sum_before(value.present, window)))
    is_costly = absent & (usual[began] * (rows[1:] - rows[began]) > -tuning.VANISHED_LOG_CHANCE)
    if not np.count_nonzero(is_costly):
        return
    flagged, learned = np.zeros((2, len(filled)), dtype=bool)
    for run in runs(absent, ~filled):
        if run.start >= window and is_costly[run.stop - 1] and usual[run.start] >= 2 * tuning.NOTABLE_SHARE:
            missed = _missed(evidence, value, run, absent & ~flagged, usual[run.start])
            # One that gave way to a new value was renamed or succeeded. Any other is an outage, and is never learned.
            is_replaced = any(-window < first - run.start < patience for first in firsts if first >= window // 2)
            flagged[run.start : run.stop] = missed & (np.cumsum(missed) <= patience if is_replaced else True)
            learned[run.start : run.stop] = is_replaced and missed.sum() >= patience
    for run in runs(flagged, ~filled):
        shift = bool(learned[run.start])
        name, share = f"'{value.label}'" if value.label else "one of its usual values", float(usual[run.start])
        when = evidence.when(run)
        message = f"{value.column} has no rows with {name} {when}; it had been {wording.percent(share)} of rows"
        message += lasting(shift) + value.advice
        details = {"observed": 0.0, "expected": share, "shift": shift, "series": value.chart}
        details["active"] = not shift and evidence.is_ongoing(run, filled)
        yield evidence.finding(
            Check.VALUES, value.column, Severity.WARN, Symptom.VANISHED_CATEGORY, run, message, **details
        )


def _missed(evidence: Evidence, value: _Value, run: range, absent: Bools, share: float) -> Bools:
    """The partitions of one absence in which it is clear."""
    here, past = slice(run.start, run.stop), np.arange(run.start - _stable_for(evidence), run.start)
    # Some values keep office hours, and some come and go as they please.
    lapses = past[(absent & ~evidence.is_holiday)[past] & (share * value.present[past] >= tuning.SEVERAL)]
    places = evidence.rhythm.place_in_week
    if len(np.unique(places[lapses])) > 2:
        return np.zeros(len(run), dtype=bool)
    is_optional = often_absent(value.counts == 0, value.present > 0, evidence.rhythm)
    due = absent[here] & ~is_optional[here] & ~evidence.is_holiday[here]
    # A value may be far rarer on some days of the week.
    seen, usual = np.zeros((2, places.max() + 1))
    np.add.at(seen, places[past], value.counts[past])
    np.add.at(usual, places[past], share * value.present[past])
    weight = or_zero(ratio(seen, usual)).clip(max=1)[places[here]]
    rows = np.cumsum(value.present[here] * due * weight)
    log_chance = -value.counts[past].sum() * np.log1p(rows / value.present[past].sum())
    is_clear = (log_chance < tuning.VANISHED_LOG_CHANCE) & (np.cumsum(due) >= (3 if len(lapses) else 1)) & absent[here]
    return np.asarray(is_clear)
