"""Missing values: a column gone null, the first nulls in a column that had none, or a raised rate."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import brief, nan_median, runs
from profiler.baselines.budget import within_budget
from profiler.baselines.emptiness import often_absent
from profiler.baselines.series import Baseline, Signal
from profiler.baselines.tails import binomial_surprise
from profiler.checks.evidence import Baselines, CheckResult, Evidence, Rule, figures, too_little
from profiler.checks.nulls.outages import first_nulls, is_no_accident, outage
from profiler.checks.phrases import lasting
from profiler.checks.shares import Share
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.metric import READ
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.result import Series


class NullCheck:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, profile = evidence, evidence.profile
        names = [name for name in profile.columns_with(PRESENT) if name not in evidence.shape.landing.own_columns]
        self._columns = []
        for name in names:
            missing = (profile[READ] - profile[PRESENT, name]).clip(0)
            if missing.any() and not (rule := evidence.rule(Check.NULLS, name)).ignore:
                settled = evidence.settled(name, Check.NULLS)
                share = Share(missing * settled, profile[READ] * settled)
                if not share.is_flat:
                    self._columns.append(_Column(evidence, name, share, rule, len(names)))

    def blank_days(self) -> Iterator[Bools]:
        """For each column, its brief lapses: they may be some country's holidays."""
        for column in self._columns:
            yield brief(column.share.values == 1, tuning.LONGEST_HOLIDAY_DAYS)

    def signals(self) -> dict[SeriesKey, Signal]:
        return {SeriesKey("nulls", column.name): column.signal() for column in self._columns}

    def check(self, baselines: Baselines) -> CheckResult:
        evidence, result = self.evidence, CheckResult()
        if evidence.is_complete.sum() <= evidence.rhythm.warm_up:
            result.not_evaluated.append(too_little(evidence, Check.NULLS, "", evidence.is_complete))
        pairs = [(column, baselines[SeriesKey("nulls", column.name)]) for column in self._columns]
        gross = [column.share.rise(baseline) >= tuning.GROSS_NULL_RISE for column, baseline in pairs]
        raised = within_budget([column.margins(baseline) for column, baseline in pairs], gross, evidence.rhythm)
        for (column, baseline), is_raised in zip(pairs, raised, strict=True):
            result.add(column.check(baseline, is_raised))
        return result


@dataclass(frozen=True, eq=False)
class _Column:
    evidence: Evidence
    name: str
    share: Share
    rule: Rule
    among: int  # the columns that share the budget

    @cached_property
    def outage(self) -> Bools:
        return outage(self.share, self.evidence.rhythm, self.rule.budget / self.among)

    @property
    def limit(self) -> float:
        return self.rule.limit(max(self.among // 2, 1))  # only a rise is an alarm

    def signal(self) -> Signal:
        angle = min(self.rule.smallest(tuning.MIN_NULL_ANGLE), tuning.MIN_NULL_ANGLE * self.rule.size_factor)
        return self.share.signal(self.evidence, self.limit, angle, self.outage)

    def margins(self, baseline: Baseline) -> Floats:
        raised = self.share.raised(self.evidence, baseline, self.limit, self.rule.smallest(tuning.MIN_NULL_RISE))
        return np.where(raised, baseline.margin, 0)

    def check(self, baseline: Baseline, raised: Bools) -> CheckResult:
        share, flagged, first = self.share, self.outage | raised, first_nulls(self.share, self.evidence.rhythm)
        if self.evidence.shape.wait(Check.NULLS, self.name):  # a few rows always take longer
            first, flagged = first & False, flagged & (self.outage | (share.hits >= tuning.SEVERAL))
        if first.any():
            is_sizeable = share.values >= self.rule.smallest(tuning.NOTABLE_SHARE)
            flagged |= first & is_sizeable & is_no_accident(share, self.evidence.rhythm, self.among)
        series = share.series(f"{self.name}: share missing", Check.NULLS, self.name, baseline)
        findings = []
        for run in runs(flagged, share.trials == 0):
            places = run.start + np.flatnonzero(flagged[run.start : run.stop])
            finding = self._finding(baseline, series, flagged, run)
            if self._is_blank_on_holidays[places].all():
                message = finding.message + self.evidence.excuse(places)
                findings.append(replace(finding, severity=Severity.INFO, message=message, active=False))
            elif not self._is_blank_on_such_days[places].all():
                findings.append(finding)
        for run in runs(first & ~flagged):
            findings.append(replace(self._finding(baseline, series, first, run), severity=Severity.INFO))
        return CheckResult(findings, {SeriesKey("nulls", self.name): series})

    @cached_property
    def _is_high(self) -> Bools:
        """Blank, or clearly blanker than usual."""
        values, usual = self.share.values, nan_median(self.share.values)
        surprise = binomial_surprise(self.share.hits, self.share.trials, np.full(len(values), max(usual, 1e-3)))
        return np.asarray((values >= usual + self.rule.smallest(tuning.MIN_NULL_RISE)) & (surprise > 3))

    @cached_property
    def _is_blank_on_holidays(self) -> Bools:
        """The holidays, if the column is blank on most of them."""
        holidays, seen = self.evidence.holidays.on, self.share.trials > 0
        blank = self._is_high[holidays & seen]
        is_custom = blank.sum() >= 2 * self.evidence.rhythm.per_day and blank.mean() > 0.5
        return np.asarray(holidays & (is_custom and self._is_high[~holidays & seen].mean() < 0.25))

    @cached_property
    def _is_blank_on_such_days(self) -> Bools:
        is_gross = self.share.values >= nan_median(self.share.values) + tuning.GROSS_NULL_RISE
        return often_absent(self._is_high & is_gross, self.share.trials > 0, self.evidence.rhythm)

    def _finding(self, baseline: Baseline, series: Series, flagged: Bools, run: range) -> Finding:
        evidence, share = self.evidence, self.share
        places = run.start + np.flatnonzero(flagged[run.start : run.stop])
        is_outage = bool(self.outage[places].any())
        usual = self._usual_before(run) if is_outage else float(np.nan_to_num(series.expected[places]).mean())
        is_clear = self.outage[places] | ((baseline.margin[places] >= tuning.CLEAR_BANDS) & (share.hits[places] >= 3))
        is_gross = (is_clear & (share.values[places] - usual >= tuning.GROSS_NULL_RISE)).any()
        is_gross |= self._has_climbed(places)
        severity = Severity.ERROR if is_gross and not self._is_habit(run) else Severity.WARN
        severity = evidence.aged(severity, run) if is_outage else severity

        extent = _extent(share.hits[places].sum(), share.trials[places].sum())
        usually = (
            f"usually {wording.percent(usual)}" if share.hits[: run.start].any() else "it was never missing before"
        )
        shift = not is_outage and bool(baseline.shifts[run.start : run.stop].any())
        message = f"{self.name} is missing in {extent} {evidence.when(run)}; {usually}{lasting(shift)}"
        worst = int(places[np.argmax(share.values[places])])
        details = {"shift": shift, "series": SeriesKey("nulls", self.name), **figures(series, worst)}
        is_active = is_outage and evidence.is_ongoing(run, share.trials > 0)
        return evidence.finding(
            Check.NULLS, self.name, severity, Symptom.MISSING, run, message, active=is_active, **details
        )

    def _has_climbed(self, places: Ints) -> bool:
        """Far above anything until lately, although the baseline has learned the first steps."""
        share, until = self.share, places[0] - self.evidence.rhythm.warm_up
        is_many = share.hits[places] >= tuning.MANY
        highest = np.fmax.reduce(share.values[: max(until, 0)], initial=np.nan)
        return bool((is_many & (share.values[places] >= highest + tuning.GROSS_SHARE_RISE)).any())

    def _usual_before(self, run: range) -> float:
        before = slice(max(run.start - 2 * self.evidence.rhythm.warm_up, 0), run.start)
        ordinary = ~self.outage[before]
        return float(self.share.hits[before][ordinary].sum() / max(self.share.trials[before][ordinary].sum(), 1))

    def _is_habit(self, run: range) -> bool:
        """A column that keeps dropping out is worth a warning, but should not keep stopping a pipeline."""
        past = self.share.values[max(run.start - tuning.HABIT_WARM_UPS * self.evidence.rhythm.warm_up, 0) : run.start]
        lapses = runs(past >= nan_median(past) + tuning.GROSS_NULL_RISE, np.isnan(past)) if len(past) else []
        return len(lapses) > tuning.HABIT


def _extent(missing: float, rows: float) -> str:
    if missing < rows:
        return f"{wording.percent(missing / rows)} of rows ({missing:,.0f})"
    return "the only row" if rows == 1 else f"all {rows:,.0f} rows"
