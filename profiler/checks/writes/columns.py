"""Bad writes: rows that were written with a column emptied, zeroed, negated or in another unit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.baselines.tails import binomial_surprise
from profiler.checks.evidence import CheckResult, Evidence, unbanded
from profiler.checks.values.units import named_factor
from profiler.checks.writes.spells import spells
from profiler.metrics.comparisons import DUE, DUE_MISSING
from profiler.metrics.labels import LABEL
from profiler.metrics.numbers import FINITE, LOG_SQUARES, LOG_SUM, MAX, MIN, NEGATIVES, ZEROS
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.findings import Check, NotEvaluated, SeriesKey, Severity, Symptom
from profiler.model.landing import TableKind
from profiler.model.metric import READ
from profiler.model.partitions import Bools, Floats

_SHARES = {Symptom.MISSING: "missing", Symptom.ZEROS: "zero", Symptom.NEGATIVES: "negative"}


def check(evidence: Evidence) -> CheckResult:
    profile, result = evidence.profile, CheckResult()
    if not ((sum_before(profile[READ]) >= tuning.MANY) & (profile[READ] > 0)).any():
        reason = "too few rows were written before the newest"
        return CheckResult(not_evaluated=[NotEvaluated(check, (), reason) for check in (Check.VALUES, Check.NULLS)])
    measures = set(profile.columns_with(LOG_SUM))
    due = {key.column: key.argument for key in profile.values if key.metric is DUE}
    for name in profile.columns_with(PRESENT):
        if name in evidence.shape.landing.own_columns:
            continue
        column = _Written(evidence, name, result)
        if name in due:
            column.share(Symptom.MISSING, profile[DUE_MISSING, name, due[name]], profile[DUE, name, due[name]], True)
        elif not column.moves:
            column.share(Symptom.MISSING, profile[READ] - profile[PRESENT, name], profile[READ])
        if name in measures:
            column.sizes()
            column.share(Symptom.NEGATIVES, profile[NEGATIVES, name], profile[FINITE, name])
            if not column.moves:
                column.share(Symptom.ZEROS, profile[ZEROS, name], profile[FINITE, name])
    return result


@dataclass(frozen=True)
class _Written:
    evidence: Evidence
    name: str
    result: CheckResult

    @property
    def moves(self) -> bool:
        return self.name in self.evidence.shape.settles_after or self.name in self.evidence.shape.landing.stages

    @cached_property
    def may_move(self) -> Bools:
        """Where nothing shows which columns differ between the rows that are still changing and the finished ones."""
        landing, partitions = self.evidence.shape.landing, self.evidence.partitions
        if landing.kind.repeats_ids:  # up to its first load, a log has only last changes
            return np.asarray(
                partitions.edges[:-1] <= (landing.first_load or -np.inf) + partitions.grain.length.total_seconds()
            )
        return np.full(len(partitions), not landing.has_ages)

    def share(self, symptom: Symptom, hits: Floats, rows: Floats, is_of_due_rows: bool = False) -> None:
        if not hits.any():
            return
        evidence, shares = self.evidence, np.nan_to_num(ratio(hits, rows))
        check = Check.NULLS if symptom is Symptom.MISSING else Check.VALUES
        gross = tuning.GROSS_NULL_RISE if check is Check.NULLS else tuning.GROSS_SHARE_RISE
        least = evidence.rule(check, self.name).smallest(tuning.MIN_SHARE_RISE)
        # A snapshot holds the whole table, so any clear rise in it is a great many rows spoiled at once.
        gross = least if evidence.shape.landing.kind is TableKind.SNAPSHOTS and not self.moves else gross

        def begins(usual: Floats) -> Bools:
            rise = shares - usual[0]
            is_large = (rise >= max(gross, least)) | ((usual[0] < tuning.NOTABLE_SHARE / 2) & (rise >= least))
            if (is_doubtful := self.may_move | (self.moves and not is_of_due_rows)).any():
                is_large = np.where(
                    is_doubtful, (rise >= tuning.NEARLY_ALL) & (self._unfamiliar() < rise / 2), is_large
                )
            surprise = binomial_surprise(hits, rows, np.nan_to_num(usual[0]).clip(0.002, 0.998))
            return np.asarray(is_large & (hits >= tuning.SEVERAL) & (surprise > tuning.WRITES_SURPRISE))

        def goes_on(usual: Floats, start: int) -> Bools:
            return np.asarray(shares - usual[0] >= min(shares[start] - usual[0], gross) / 2)

        for run, [usual] in spells(rows, hits[None], begins, goes_on):
            here = slice(run.start, run.stop)
            share, is_telling = hits[here].sum() / rows[here].sum(), rows[here] >= tuning.SEVERAL
            severity = Severity.ERROR if (shares[here][is_telling] - usual >= gross).any() else Severity.WARN
            is_lasting = shares[here][is_telling][-1] - usual >= (
                gross if symptom is Symptom.NEGATIVES else tuning.NEARLY_ALL
            )
            if not is_lasting and len(run) > evidence.rhythm.shift_length:
                run = run[: evidence.rhythm.shift_length]
            due = f" whose {evidence.shape.landing.due[self.name].column} calls for it" if is_of_due_rows else ""
            extent = "all" if share == 1 else f"{wording.percent(share)} of the"
            message = (
                f"{self.name} is {_SHARES[symptom]} in {extent} {rows[here].sum():,.0f} rows written "
                f"{evidence.when(run)}{due}; before, it {f'was in {wording.percent(usual)}' if usual else 'never was'}"
            )
            key = SeriesKey(f"written_{symptom}", self.name)
            title = f"{self.name}: share {_SHARES[symptom]} in the rows written"
            self.result.series[key] = unbanded(title, check, self.name, ratio(hits, rows), usual)
            self._report(
                check,
                severity,
                symptom,
                run,
                message,
                is_lasting,
                is_due=rows,
                series=key,
                observed=share,
                expected=usual,
            )

    def _unfamiliar(self) -> Floats:
        """The share of each partition's rows that hold a label which earlier rows seldom had."""
        profile, shares = self.evidence.profile, dict[str, Floats]()
        for key, counts in profile.values.items():
            if key.metric is LABEL and key.column != self.name:
                usual = ratio(sum_before(counts, tuning.WRITES_POOLED), sum_before(profile[READ], tuning.WRITES_POOLED))
                excess = np.nan_to_num(ratio(counts, profile[READ]) - 2 * usual).clip(0)
                shares[key.column] = shares.get(key.column, 0) + excess
        return np.asarray(np.max([np.zeros(len(profile[READ])), *shares.values()], axis=0))

    def sizes(self) -> None:
        """If a share p of the values is scaled by e^L, their logs gain pL in mean and pL^2 in mean square about it."""
        evidence, profile, name = self.evidence, self.evidence.profile, self.name
        count = profile[FINITE, name] - profile[ZEROS, name]
        sums = np.array([profile[LOG_SUM, name], profile[LOG_SQUARES, name]])
        size, squares = ratio(sums, count)
        directions = evidence.rule(Check.VALUES, name).allowed

        def moved(usual: Floats) -> tuple[Floats, Floats, Floats]:
            step, variance = size - usual[0], (usual[1] - usual[0] ** 2).clip(0)
            return step, squares - size**2 - variance + step**2, variance

        def begins(usual: Floats) -> Bools:
            step, excess, variance = moved(usual)
            share = ratio(step**2, np.fmax(excess, step**2))
            is_sure = (step**2 * count > tuning.WRITES_SURPRISE**2 * variance) & (share * count >= tuning.SEVERAL - 0.5)
            is_sure &= directions(np.sign(np.nan_to_num(step)).astype(np.int64)) != 0
            is_vast = (np.abs(step) >= np.log(tuning.BEYOND_DOUBT)) & (share >= 0.5)
            is_mixed = (np.abs(step) >= share * np.log(tuning.BEYOND_DOUBT)) & self._reaches_further(step)
            is_large = (np.abs(step) >= np.log(tuning.WRITES_FACTOR)) | is_mixed
            return np.asarray(is_sure & np.where(self.may_move | self.moves, is_vast, is_large))

        def goes_on(usual: Floats, start: int) -> Bools:
            step, excess, _ = moved(usual)
            return np.asarray((step / step[start] > 0.25) & (excess > excess[start] / 4))

        for run, usual in spells(count, sums, begins, goes_on):
            step, excess, _ = moved(usual)
            worst = run.start + int(
                np.argmax((np.nan_to_num(np.abs(step)) * (count >= tuning.SEVERAL))[run.start : run.stop])
            )
            share, when = step[worst] ** 2 / max(excess[worst], step[worst] ** 2), evidence.when(run)
            seen, was = np.exp(size[worst]), np.exp(usual[0])
            factor = named_factor(step[worst] / share, 0.25)
            if share > 0.9:
                symptom = Symptom.UNIT_CHANGE
                message = (
                    f"{name} is typically {wording.number(seen)} in the rows written {when}, against "
                    f"{wording.number(was)} before. This looks like a unit change ({factor})"
                )
            else:
                symptom = Symptom.MIXED_UNITS
                message = (
                    f"{name} looks to be in another unit ({factor}) in about {share:.0%} of the rows written {when}"
                )
            key, typical = SeriesKey("written_size", name), np.exp(np.where(count >= tuning.SEVERAL, size, np.nan))
            title = f"{name}: typical value in the rows written"
            self.result.series[key] = unbanded(title, Check.VALUES, name, typical, was, is_share=False)
            self._report(
                Check.VALUES,
                Severity.ERROR,
                symptom,
                run,
                message,
                True,
                is_due=count,
                series=key,
                observed=seen,
                expected=was,
            )

    def _reaches_further(self, step: Floats) -> Bools:
        """Beyond the extremes of the partitions just before, on the side to which the values moved."""
        profile = self.evidence.profile
        high, low = np.fmax(profile[MAX, self.name], -profile[MIN, self.name]), profile[MIN, self.name]

        def most_before(values: Floats) -> Floats:
            padded = np.concatenate([np.full(tuning.WRITES_POOLED, np.nan), values[:-1]])
            near = np.fmax.reduce(np.lib.stride_tricks.sliding_window_view(padded, tuning.WRITES_POOLED), axis=1)
            return np.asarray(np.where(np.isnan(near), np.fmax.accumulate(padded)[tuning.WRITES_POOLED - 1 :], near))

        is_lower = (low <= 0) | (low * tuning.FURTHER < -most_before(-low))
        return np.asarray(np.where(step > 0, high > tuning.FURTHER * most_before(high), is_lower))

    def _report(
        self,
        check: Check,
        severity: Severity,
        symptom: Symptom,
        run: range,
        message: str,
        is_lasting: bool,
        is_due: Floats,
        **details: object,
    ) -> None:
        evidence = self.evidence
        is_active = bool(is_lasting) and evidence.is_ongoing(run, is_due >= tuning.SEVERAL)
        severity = evidence.aged(severity, run)
        self.result.findings.append(
            evidence.finding(check, self.name, severity, symptom, run, message, active=is_active, **details)
        )
