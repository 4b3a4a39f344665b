"""Gross faults where no baseline judges: in a young table, and in the partition that is still filling.

Each is held against the extremes of earlier partitions. The first hours of a day are no fair sample of it, so they must
also hold more than any part of an earlier day could have.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, runs
from profiler.baselines.tails import poisson_surprise
from profiler.checks.evidence import CheckResult, Evidence
from profiler.checks.phrases import change, were_expected
from profiler.checks.values.views.levels import Average
from profiler.checks.volume import row_count
from profiler.metrics.numbers import FINITE, LOG_SQUARES, LOG_SUM, NEGATIVES, ZEROS
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.calendar import wall_second
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.metric import READ, ROWS
from profiler.model.partitions import Bools, Floats, Ints

_Test = Callable[[int, Ints], bool]  # of a partition, against earlier ones


def check(evidence: Evidence, told: CheckResult) -> CheckResult:
    """`told` is what the baselines found, which is neither said again nor taken for normal."""
    early, profile, landing = _Early(evidence, told), evidence.profile, evidence.shape.landing
    findings = [] if evidence.schedule else list(early.volume())
    # The newest rows of a table that is updated are immature, and are judged as writes.
    names = [] if landing.kind.overwrites else profile.columns_with(PRESENT)
    measures = profile.columns_with(LOG_SUM)
    for name in (name for name in names if name not in landing.own_columns and name not in landing.due):
        findings += early.share(
            Check.NULLS, name, Symptom.MISSING, profile[READ] - profile[PRESENT, name], profile[READ]
        )
        if name in measures:
            for symptom, metric in ((Symptom.ZEROS, ZEROS), (Symptom.NEGATIVES, NEGATIVES)):
                findings += early.share(Check.VALUES, name, symptom, profile[metric, name], profile[FINITE, name])
            findings += early.scale(name)
    return CheckResult([it if it.series in told.series else replace(it, series=None) for it in findings])


@dataclass(frozen=True, eq=False)
class _Early:
    evidence: Evidence
    told: CheckResult

    @cached_property
    def young(self) -> Bools:
        evidence = self.evidence
        age = np.arange(len(evidence.partitions)) - evidence.complete.start
        # Anything may be normal on a first weekend.
        is_first_weekend = self.is_weekend & (age < evidence.rhythm.week)
        return np.asarray(evidence.is_complete & (age < evidence.rhythm.warm_up) & ~is_first_weekend)

    @cached_property
    def filling(self) -> Bools:
        """A `lag` that the user gave says not to look yet."""
        evidence, partitions = self.evidence, self.evidence.partitions
        due = wall_second(evidence.as_of - (evidence.shape.lag or timedelta()), partitions.zone)
        age = np.arange(len(partitions)) - evidence.complete.start
        is_due = (age >= len(evidence.complete)) & (partitions.edges[:-1] < due) & (not evidence.settings.lag)
        return np.asarray(is_due & ~(self.is_weekend & (age < evidence.rhythm.week)))

    @cached_property
    def is_weekend(self) -> Bools:
        return (self.evidence.partitions.weekdays >= 5) & (self.evidence.rhythm.week > 1)

    def judged(self, name: str) -> Bools:
        is_final = name not in self.evidence.shape.settles_after
        return (self.young | self.filling) & is_final & ~self.evidence.is_holiday

    def volume(self) -> Iterator[Finding]:
        evidence, rows = self.evidence, self.evidence.profile[ROWS]
        rule = evidence.rule(Check.ROW_COUNT)
        factor = max(tuning.GROSS_RATIO, 1 + (rule.min_change or 0))

        def is_gross(index: int, past: Ints) -> bool:
            alike = rows[past[self.is_weekend[past] == self.is_weekend[index]]]
            # Only a table that has been steady shows so soon what is normal.
            if len(alike) < tuning.FEWEST_EARLIER or alike.max() > tuning.EARLY_STEADY * alike.min():
                return False
            is_high = rows[index] > factor * rows[past].max()
            is_low = rows[index] < alike.min() / factor and evidence.is_complete[index]
            if not (is_high or is_low):
                return False
            luck = poisson_surprise(rows[index], rows[past].max() if is_high else alike.min())
            return bool(rule.allowed(np.array(int(is_high) - int(is_low))) and abs(luck) > rule.limit())

        for run, past in self._runs(Check.ROW_COUNT, "", self.judged(""), rows > 0, is_gross):
            seen, usual = rows[run].mean(), np.median(rows[past[self.is_weekend[past] == self.is_weekend[run[0]]]])
            rate = "" if len(run) == 1 else f" a {evidence.grain}"
            kind, symptom = Check.ROW_COUNT, Symptom.HIGH if seen > usual else Symptom.LOW
            message = (
                f"{wording.counted(seen, 'row')}{rate} {self._when(run)}, {change(seen, usual)} the usual {usual:,.0f}"
            )
            if not seen:
                kind, symptom = Check.COMPLETENESS, Symptom.GAP
                message = f"no rows {self._when(run)}, {were_expected(usual * len(run))}"
            # A day of the week that has not been seen before may always be like this.
            is_known = run[-1] - evidence.rhythm.week >= evidence.complete.start
            severity = Severity.ERROR if is_known else Severity.WARN
            details = {"observed": float(seen), "expected": float(usual), "series": row_count.SERIES}
            yield evidence.finding(kind, "", severity, symptom, run, message, **details)

    def share(self, kind: Check, name: str, symptom: Symptom, hits: Floats, trials: Floats) -> Iterator[Finding]:
        if not np.count_nonzero(is_many := hits >= tuning.MANY):
            return
        shares = ratio(hits, trials)
        rise = tuning.GROSS_NEGATIVES if symptom is Symptom.NEGATIVES else tuning.GROSS_SHARE_RISE

        def is_gross(index: int, past: Ints) -> bool:
            return bool(shares[index] >= shares[past].max() + rise and hits[index] > 2 * hits[past].max())

        judged = self.judged(name) & is_many & (shares >= rise)
        for run, past in self._runs(kind, name, judged, trials > 0, is_gross):
            seen, usual = (float(hits[places].sum() / trials[places].sum()) for places in (run, past))
            state = {Symptom.MISSING: "missing", Symptom.ZEROS: "zero", Symptom.NEGATIVES: "negative"}[symptom]
            extent = f"{wording.percent(seen)} of rows {self._when(run)}"
            message = f"{name} is {state} in {extent}; usually {wording.percent(usual)}"
            key = SeriesKey("nulls" if kind is Check.NULLS else symptom, name)
            details = {"observed": seen, "expected": usual, "series": key}
            yield self.evidence.finding(kind, name, Severity.ERROR, symptom, run, message, **details)

    def scale(self, name: str) -> Iterator[Finding]:
        evidence, profile = self.evidence, self.evidence.profile
        count = profile[FINITE, name] - profile[ZEROS, name]
        size = ratio(profile[LOG_SUM, name], count)
        if not np.fmax.reduce(size) - np.fmin.reduce(size) >= np.log(tuning.BEYOND_DOUBT):
            return
        spread = np.sqrt((ratio(profile[LOG_SQUARES, name], count) - size**2).clip(0))

        def is_gross(index: int, past: Ints) -> bool:
            step = size[index] - np.clip(size[index], size[past].min(), size[past].max())
            if abs(step) < np.log(tuning.BEYOND_DOUBT):
                return False
            # A share p of some values lies at most sqrt((1 - p) / p) of their standard deviations from their mean.
            reach = (spread[past] * np.sqrt((count[past] / count[index] - 1).clip(0))).max()
            is_wanted = evidence.rule(Check.VALUES, name).allowed(np.sign(step))
            return bool(is_wanted and abs(step) > max(reach, np.ptp(size[past])))

        judged = self.judged(name) & (count >= tuning.ENOUGH_FOR_A_SPREAD)
        for run, past in self._runs(Check.VALUES, name, judged, count >= tuning.SEVERAL, is_gross, lasts=True):
            seen, usual = (float(np.exp(np.median(size[places]))) for places in (run, past))
            comparison = f"{change(seen, usual)} the usual {wording.number(usual)}"
            message = f"{name} is typically {wording.number(seen)} {self._when(run)}, {comparison}"
            symptom = Symptom.HIGH if seen > usual else Symptom.LOW
            details = {"observed": seen, "expected": usual, "series": SeriesKey(Average.name, name)}
            details["active"] = evidence.is_ongoing(run, (count >= tuning.SEVERAL) & evidence.is_complete)
            yield evidence.finding(
                Check.VALUES, name, evidence.aged(Severity.ERROR, run), symptom, run, message, **details
            )

    def _runs(
        self, kind: Check, name: str, judged: Bools, usable: Bools, is_gross: _Test, lasts: bool = False
    ) -> Iterator[tuple[range, Ints]]:
        """Each run of gross partitions, with the earlier ones that it was held against.

        One that `lasts` is followed beyond the warm-up, whose baseline has taken it for normal.
        """
        if not judged.any():
            return
        partitions, told = self.evidence.partitions, np.zeros(len(judged), dtype=bool)
        for it in self.told.findings:
            if (
                (it.check, it.columns, it.severity) == (kind, (name,) if name else (), Severity.ERROR)
                and it.start
                and it.end
            ):
                start, stop = (partitions.index_of(wall_second(at, partitions.zone)) for at in (it.start, it.end))
                told[start:stop] = True
        normal, flagged, pasts = usable & self.evidence.is_complete & ~told, np.zeros(len(judged), dtype=bool), {}
        for index in np.flatnonzero(judged & ~told).tolist():
            if flagged[index]:
                continue
            pasts[index] = np.flatnonzero(normal[:index])[-tuning.MOST_EARLIER :]
            flagged[index] = len(pasts[index]) >= tuning.FEWEST_EARLIER and is_gross(index, pasts[index])
            normal[index] &= not flagged[index]
            if lasts and flagged[index] and self.young[index]:
                later = np.flatnonzero(usable[index:]) + index
                goes_on = later[: np.argmin([*(is_gross(at, pasts[index]) for at in later.tolist()), False])]
                flagged[goes_on], normal[goes_on] = True, False
        yield from ((run, pasts[run.start]) for run in runs(flagged, ~usable & lasts) if not told[run.start - 1])

    def _when(self, run: range) -> str:
        return ("so far " if run.start >= self.evidence.complete.stop else "") + self.evidence.when(run)
