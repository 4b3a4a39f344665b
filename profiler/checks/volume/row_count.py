"""Too many or too few rows in a partition."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import lagged, runs, sum_before
from profiler.baselines.emptiness import Emptiness
from profiler.baselines.series import Baseline, Signal
from profiler.baselines.tails import poisson_surprise
from profiler.checks.evidence import CheckResult, Evidence, Rule, figures, too_little
from profiler.checks.phrases import change, lasting
from profiler.checks.shares import is_steady
from profiler.checks.volume.clock_changes import is_repeated_hour
from profiler.checks.volume.repeats import times_loaded
from profiler.model import wording
from profiler.model.calendar import HOUR, Grain
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.metric import ROWS
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.result import Series

SERIES = SeriesKey("rows")


def signal(evidence: Evidence) -> Signal:
    rows, rule = evidence.profile[ROWS], evidence.rule(Check.ROW_COUNT)
    counts = np.where(evidence.is_complete & (rows > 0), rows / _exposure(evidence), np.nan)
    gross = float(np.log(tuning.GROSS_RATIO))
    return Signal(np.log(counts), rule.limit(), _smallest(rule), unlearned=evidence.is_holiday, deepest_tail=gross)


def check(evidence: Evidence, baseline: Baseline, emptiness: Emptiness, closures: Bools, verb: str = "") -> CheckResult:
    """`closures` are the holidays on which the table may be empty."""
    rows, scale = evidence.profile[ROWS], _exposure(evidence)
    is_closed = emptiness.closed & (rows == 0)
    expected, lower, upper = np.exp([baseline.expected, baseline.lower, baseline.upper]) * scale * ~is_closed
    series = Series("rows", Check.ROW_COUNT, None, rows, expected, lower, upper)
    result = CheckResult(series={SERIES: series})
    if np.isnan(baseline.surprise).all():
        result.not_evaluated.append(too_little(evidence, Check.ROW_COUNT, "", rows > 0))
    flags = _flags(evidence, baseline, series)
    is_routine = (emptiness.closed & (flags < 0)) | _is_an_ordinary_day_off(evidence, baseline)
    flags[is_routine] = 0  # where none are usual, a few are not too few
    excused = baseline.seen_last_year | _holiday_explains(evidence, baseline) | (closures & (baseline.errors < 0))
    times, is_sure = times_loaded(evidence, baseline)
    excused &= ~is_sure
    pairs = _gross_pairs(evidence, baseline, series, ~excused & ~emptiness.closed & ~is_routine)
    flags = evidence.rule(Check.ROW_COUNT).allowed(np.select([times > 1, pairs != 0], [1, pairs], flags))
    gross = (_is_large(baseline, series) & (baseline.margin >= tuning.CLEAR_BANDS)) | (pairs != 0) | is_sure
    for flagged in ((flags == side) & kind for side in (-1, 1) for kind in (excused, ~excused)):
        for run in runs(flagged, is_closed):
            places = run.start + np.flatnonzero(flagged[run.start : run.stop])
            severity = Severity.INFO if excused[run.start] else Severity.ERROR if gross[places].any() else Severity.WARN
            finding = _finding(evidence, baseline, series, run, places, severity, verb)
            if (most := times[places].max()) > 1:
                remark = f"Its counts are all multiples of {most}, as when a load is repeated"
                finding = replace(finding, message=f"{finding.message}. {remark}")
            result.findings.append(finding)
    return result


def _smallest(rule: Rule) -> float:
    return -float(np.log1p(-min(rule.smallest(tuning.MIN_ROWS_CHANGE), 0.99)))


def _is_an_ordinary_day_off(evidence: Evidence, baseline: Baseline) -> Bools:
    """Like the last three of a quiet weekday. A baseline is slow to learn one that began by being empty."""
    rows, week = evidence.profile[ROWS], evidence.rhythm.week
    if evidence.grain is not Grain.DAY:
        return np.zeros(len(rows), dtype=bool)
    usual = np.median([lagged(rows, week * back) for back in (1, 2, 3)], axis=0)
    is_quiet = (usual < tuning.QUIET_WEEKDAY * sum_before(rows, week) / week) & (np.arange(len(rows)) >= 3 * week)
    slack = 1 - tuning.MIN_ROWS_CHANGE
    return np.asarray(is_quiet & np.where(baseline.errors < 0, rows >= slack * usual, slack * rows <= usual))


def _is_large(baseline: Baseline, series: Series) -> Bools:
    errors = baseline.errors
    is_burst = (errors > 0) & (baseline.habitual | (series.expected < tuning.GROSS_ROWS))
    is_large = np.abs(errors) >= np.log(tuning.GROSS_RATIO)
    return np.asarray(is_large & (np.abs(series.observed - series.expected) >= tuning.GROSS_ROWS) & ~is_burst)


def _gross_pairs(evidence: Evidence, baseline: Baseline, series: Series, judged: Bools) -> Ints:
    """The side on which neighbours are both off by a gross ratio, and clearly so once their evidence is pooled."""
    rule = evidence.rule(Check.ROW_COUNT)
    is_large = _is_large(baseline, series) & (np.abs(baseline.errors) >= _smallest(rule))
    sides = np.where(is_large & judged, np.sign(baseline.errors), 0)
    margins, lucks = baseline.margin, np.abs(poisson_surprise(series.observed, series.expected)) / rule.limit()
    margin, luck = ((each[1:] + each[:-1]) / np.sqrt(2) for each in (margins, lucks))
    is_pair = (sides[1:] == sides[:-1]) & (margin >= tuning.CLEAR_BANDS) & (luck > 1)
    return np.asarray(sides * (np.append(is_pair, False) | np.append(False, is_pair)), dtype=np.int64)


def _exposure(evidence: Evidence) -> Floats:
    """How many usual loads each partition holds: 2 for the hour that a clock change repeats, if recorded twice."""
    rows = evidence.profile[ROWS]
    if evidence.schedule:
        return evidence.schedule.loads(evidence.partitions).clip(1)
    if evidence.grain is not Grain.HOUR:
        return np.ones(len(rows))
    previous = np.concatenate([[np.inf], rows[:-1]])
    is_doubled = rows > 1.4 * previous
    scale = np.where(is_doubled & (evidence.partitions.durations > HOUR), 2.0, 1.0)
    for index in np.flatnonzero(is_doubled & (evidence.partitions.weekdays == 6) & (evidence.partitions.hours < 4)):
        scale[index] = 2.0 if is_repeated_hour(int(evidence.partitions.edges[index])) else scale[index]
    return scale


def _flags(evidence: Evidence, baseline: Baseline, series: Series) -> Ints:
    """The baseline's flags, less those that the luck of small counts explains."""
    rule = evidence.rule(Check.ROW_COUNT)
    is_still = baseline.deviation**2 * series.expected < tuning.SCHEDULED_VARIANCE
    dispersion = np.where(is_steady(series.observed, evidence) & is_still, tuning.SCHEDULED_VARIANCE, 1.0)
    surprise = np.abs(poisson_surprise(series.observed, series.expected)) / np.sqrt(dispersion)
    return rule.allowed(baseline.flags * (surprise > rule.limit()))


def _holiday_explains(evidence: Evidence, baseline: Baseline) -> Bools:
    """On a holiday that the user named, or where other holidays moved the same way."""
    surprise = baseline.surprise
    explained = evidence.holidays.on & bool(evidence.settings.country)
    for side, days in product((-1, 1), (evidence.holidays.on, evidence.is_holiday)):
        moved = side * surprise[days & ~np.isnan(surprise)] > 2
        if moved.sum() >= 3 and moved.mean() >= 0.2:
            explained |= evidence.is_like_other_holidays(baseline) & (side * surprise > 0)
    return explained


def _finding(
    evidence: Evidence, baseline: Baseline, series: Series, run: range, places: Ints, severity: Severity, verb: str
) -> Finding:
    errors = baseline.errors[places]
    worst = int(places[np.argmax(np.abs(errors))])
    observed, expected = series.observed[places].mean(), series.expected[places].mean()
    rate = "" if len(run) == 1 else " an hour" if evidence.grain is Grain.HOUR else f" a {evidence.grain}"
    message = (
        f"{wording.counted(observed, 'row')}{verb}{rate} {evidence.when(run)}, "
        f"{change(round(observed), max(round(expected), 1))} the {expected:,.0f} expected"
    )
    if len(run) == 1 and evidence.grain is Grain.DAY:
        message += f" for a {evidence.partitions.start(worst):%A}"
    if severity is Severity.INFO:
        message += evidence.excuse(places)
    shift = bool(baseline.shifts[run.start : run.stop].any())
    symptom = Symptom.HIGH if errors[0] > 0 else Symptom.LOW
    details = {"shift": shift, "series": SERIES, **figures(series, worst)}
    return evidence.finding(Check.ROW_COUNT, "", severity, symptom, run, message + lasting(shift), **details)
