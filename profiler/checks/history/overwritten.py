"""The past of a table whose rows are updated and deleted every day. Only a sweeping change is news there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio
from profiler.checks.evidence import rule_for
from profiler.checks.history.past_changes import Past
from profiler.checks.history.snapshot import Change
from profiler.metrics.numbers import FINITE, LOG_SUM, SUM, ZEROS
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.metric import READ, MetricKey
from profiler.model.partitions import Bools, Floats

_Figures = dict[MetricKey, Floats]
_ANOTHER_UNIT = 9
_WEEK, _LEEWAY = timedelta(weeks=1), 1.3


class _Level(NamedTuple):
    """A column's average, or the share of rows that have it."""

    sums: Floats
    rows: Floats

    @property
    def each(self) -> Floats:
        return ratio(self.sums, self.rows)

    def of(self, places: Bools) -> float:
        return float(np.nansum(self.sums[places]) / max(self.rows[places].sum(), 1))


class _Sweep(NamedTuple):
    is_wide: bool  # it shows in the table as a whole
    is_gross: bool
    is_whole: bool  # nearly every row was emptied, flipped or put in another unit
    moved: Bools
    spoiled: Bools  # the partitions that would be news on their own


@dataclass
class OverwrittenPast(Past):
    newly_deleted: float = 0  # rows that are marked so; negative where marked ones were purged
    _levels: dict[tuple[Check, tuple[str, ...]], _Level] = field(default_factory=dict)

    def shrinking(self) -> Iterator[Change]:
        lost, trimmed = self.was - self.now, self.trimmed
        # Soft deletes have their own check.
        is_left_out = self.survey.shape.landing.deleted in self.survey.scope.without
        excused = max(self.newly_deleted if is_left_out else -self.newly_deleted, 0)
        if self._rows_move:
            excused += sum(found.observed or 0 for found in self.last_findings if found.check is Check.PRIMARY_KEY)
            hit, is_emptied = self.was + self.now > 0, np.zeros(len(lost), dtype=bool)
        else:
            hit = self.may_shrink & (lost > 0) & ~(trimmed & self.is_retention)
            is_emptied = hit & (lost >= tuning.GROSS_PAST_LOSS * self.was) & (lost >= tuning.GROSS_SCAN_ROWS)
        share = (lost[hit].sum() - excused) / max(self.was.sum(), 1)
        hit = hit if share >= self.least(Check.ROW_COUNT) else is_emptied
        if lost[hit].sum() - excused < tuning.GROSS_SCAN_ROWS:
            return
        may_be_a_purge = not (hit & ~trimmed).any() and share < 0.5
        is_gross = (share >= tuning.GROSS_DELETE or is_emptied.any()) and not may_be_a_purge
        count, of_all = wording.counted(lost[hit].sum(), "row"), wording.percent(lost[hit].sum() / self.was.sum())
        what = f"{count} ({of_all} of all){'' if self._rows_move else f' {self.where(hit)}'} vanished"
        severity = Severity.ERROR if is_gross else Severity.WARN
        yield self.change((Check.ROW_COUNT, ()), severity, Symptom.SHRANK, what, hit, self.now, self.was)

    def growth(self) -> Iterator[Change]:
        return iter(()) if self._rows_move else super().growth()

    def rewrites(self, was: _Figures, now: _Figures) -> Iterator[Change]:
        for key in was:
            if key.metric is PRESENT:
                yield from self._rewrite(Check.NULLS, key, MetricKey(READ), was, now)
            elif key.metric is SUM and MetricKey(FINITE, key.column) in was:
                yield from self._rewrite(Check.VALUES, key, MetricKey(FINITE, key.column), was, now)

    def _rewrite(self, check: Check, key: MetricKey, rows: MetricKey, was: _Figures, now: _Figures) -> Iterator[Change]:
        name, old, new = key.column, _Level(was[key], was[rows]), _Level(now[key], now[rows])
        self._levels[check, (name,)] = new
        settled = self.settled(name) | self._rows_move
        if check is Check.VALUES and not self._rows_move:  # to change what a scan found fault with is to repair it
            settled &= ~self.reported(lambda it: _is_on(it, check, name) and it.symptom is not Symptom.REWRITTEN)
        if min(old.rows[settled].sum(), new.rows[settled].sum()) < tuning.GROSS_SCAN_ROWS:
            return
        if check is Check.NULLS:
            sweep = self._emptying(name, old, new, settled)
        else:
            sweep = self._rescaling(name, old, new, settled, *(_size(it, name, settled) for it in (was, now)))
        is_full = np.minimum(old.rows, new.rows) >= tuning.GROSS_SCAN_ROWS
        is_steady = not self._rows_move and name not in self.survey.shape.settles_after
        hit = settled & (sweep.moved | self._rows_move if sweep.is_wide else sweep.spoiled & is_full & is_steady)
        before, after = old.of(hit), new.of(hit)
        if not hit.any() or (check is Check.VALUES and self._is_repair(name, after - before, sweep.is_whole)):
            return
        where = "" if self._rows_move else f" {self.where(hit)}"
        what = f"the average of {name}{where} changed from {wording.number(before)} to {wording.number(after)}"
        if check is Check.NULLS:
            what = f"{name} was emptied in {wording.counted((before - after) * new.rows[hit].sum(), 'row')}{where}"
        severity = Severity.ERROR if sweep.is_wide and sweep.is_gross else Severity.WARN
        change = self.change((check, (name,)), severity, Symptom.REWRITTEN, what, hit, new.sums, old.sums)
        inside = self._inside(change.finding)
        yield replace(
            change,
            finding=replace(change.finding, observed=after, expected=before, written=self.before.as_of),
            size=abs(new.of(inside) - old.of(inside)),
            former_level=old.of(inside),
            is_partial=not sweep.is_whole,
        )

    def _emptying(self, name: str, old: _Level, new: _Level, settled: Bools) -> _Sweep:
        before, after = old.of(settled), new.of(settled)
        step = before - after - max(self.newly_deleted, 0) / max(self.was.sum(), 1)  # a delete may blank its row
        moves = name in self.survey.shape.settles_after
        least = tuning.GROSS_PAST_LOSS * before if moves else self.least(Check.NULLS, name)
        return _Sweep(
            is_wide=step >= least and step * new.rows[settled].sum() >= tuning.GROSS_SCAN_ROWS,
            is_gross=step >= tuning.GROSS_DELETE * before,
            is_whole=after <= before / _ANOTHER_UNIT,
            moved=new.each < old.each,
            # A column that most old rows lack may be one that is cleared in due course.
            spoiled=(old.each - new.each >= tuning.GROSS_PAST_LOSS) & (before >= 0.5),
        )

    def _rescaling(self, name: str, old: _Level, new: _Level, settled: Bools, size: float, new_size: float) -> _Sweep:
        before, after = old.of(settled), new.of(settled)
        least = rule_for(self.survey.settings, Check.VALUES, name).smallest(tuning.MIN_OVERWRITTEN_CHANGE)
        # Where values are mostly zero, or cancel, the average is no measure of their size.
        step = abs(after - before) / max(abs(before), size)
        is_telling, factors = abs(before) >= size / 2, ratio(new.each * np.sign(old.each), np.abs(old.each))
        return _Sweep(
            is_wide=step > (tuning.NEARLY_ALL if name in self.survey.shape.settles_after else least),
            is_gross=step >= tuning.GROSS_PAST_LOSS,
            is_whole=(is_telling and after / before <= 1 / _ANOTHER_UNIT) or new_size >= _ANOTHER_UNIT * size,
            moved=np.abs(new.each - old.each) > least * np.abs(old.each),
            spoiled=is_telling
            & (np.abs(old.each) >= size / 2)
            & ((factors <= 1 / _ANOTHER_UNIT) | (factors >= _ANOTHER_UNIT)),
        )

    def _is_repair(self, name: str, step: float, is_whole: bool) -> bool:
        """The rows that a bad write spoiled are of any age."""
        earlier = [it.finding for it in self.before.changes if not it.is_undone and not it.is_routine]
        steps = [(it.observed or 0) - (it.expected or 0) for it in earlier if _is_on(it, Check.VALUES, name)]
        is_written = any((it.clock or self._rows_move) and _is_on(it, Check.VALUES, name) for it in self.last_findings)
        return any(step * other < 0 for other in steps[-1:]) or (is_written and not is_whole)

    def undoes(self, change: Change) -> bool:
        found, inside = change.finding, self._inside(change.finding)
        if found.symptom is Symptom.SHRANK:
            return bool(change.rows_in_span - self.now[inside].sum() <= change.size / 4)
        level = self._levels.get((found.check, found.columns))
        if level is None:
            return False
        if change.former_level is None:  # from before the table showed its kind, so its figures are totals
            return bool(abs(np.nansum(level.sums[inside]) - (found.expected or 0)) <= change.size / 4)
        return abs(level.of(inside) - change.former_level) <= change.size / 4

    @property
    def _rows_move(self) -> bool:
        return self.survey.shape.is_by_last_write

    def _inside(self, finding: Finding) -> Bools:
        return self.during(finding) | self._rows_move


def with_echoes(written: Sequence[Finding], changes: Sequence[tuple[Change, Finding]]) -> list[Finding]:
    """A bad write also rewrites the past. It is told once, and stays unrepaired for as long as the past shows it.

    `changes` come with their findings as they now stand.
    """
    findings, own = list(written), []
    for change, echo in changes:
        findings = [_beside_a_loss(finding, change) for finding in findings]
        places = [place for place, finding in enumerate(findings) if _caused(finding, change)]
        for place in places:
            cause = findings[place]
            is_active = cause.active or echo.active
            severity = max(cause.severity, echo.severity, key=lambda severity: severity.rank)
            findings[place] = replace(cause, severity=severity, active=is_active, shift=echo.shift and not is_active)
        own += [] if places else [echo]
    return [*findings, *own]


def _beside_a_loss(finding: Finding, change: Change) -> Finding:
    """After a delete has thinned the recent weeks, ordinary days stand out from them."""
    loss = change.finding
    if (finding.check, finding.symptom, loss.symptom) != (
        Check.ROW_COUNT,
        Symptom.HIGH,
        Symptom.SHRANK,
    ) or change.is_undone:
        return finding
    if not (finding.start and finding.observed and finding.expected and loss.start and loss.end):
        return finding
    is_just_before = loss.start + 2 * _WEEK <= finding.start <= loss.end + _WEEK
    left = 1 - change.size / change.rows_in_span
    if not is_just_before or not 0 < finding.observed * left <= _LEEWAY * finding.expected:
        return finding
    return replace(finding, severity=Severity.INFO, message=f"{finding.message}: the days before have lost rows")


def _caused(finding: Finding, change: Change) -> bool:
    echo = change.finding
    is_alike = echo.symptom is Symptom.REWRITTEN and (finding.check, finding.columns) == (echo.check, echo.columns)
    if not (is_alike and finding.start and finding.end and change.since) or finding.severity is Severity.INFO:
        return False
    return change.former_level is not None and finding.start <= change.noticed and change.since <= finding.end


def _is_on(finding: Finding, check: Check, name: str) -> bool:
    return finding.check is check and name in finding.columns and finding.severity is not Severity.INFO


def _size(figures: _Figures, name: str, places: Bools) -> float:
    """The typical one, of the values that are not zero."""
    logs, finite, zeros = (figures.get(MetricKey(metric, name)) for metric in (LOG_SUM, FINITE, ZEROS))
    return (
        1.0
        if logs is None or finite is None or zeros is None
        else float(np.exp(_Level(logs, finite - zeros).of(places)))
    )
