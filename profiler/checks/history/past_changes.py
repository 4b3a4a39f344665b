"""Past partitions that shrank, grew or were rewritten since the last scan."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from profiler import tuning
from profiler.checks.evidence import rule_for
from profiler.checks.history.snapshot import Change, Snapshot
from profiler.metrics.numbers import MAX, MIN, SUM
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.calendar import HOUR, Grain, wall_second
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.metric import FIRST, READ, ROWS, MetricKey
from profiler.model.partitions import Bools, Floats, Partitions
from profiler.model.profile import Aggregates, roll_up
from profiler.model.shape import Shape

if TYPE_CHECKING:
    from profiler.measure.survey import Survey

_Key = tuple[Check, tuple[str, ...]]  # a check and its columns


def history_changes(past: Past, columns: Aggregates | None) -> list[Change]:
    """The earlier changes to the past, each marked if it has been undone, and the new ones.

    `columns` is this scan's, where it can be compared with the last one's.
    """
    before, survey = past.before, past.survey
    earlier, keeps_growing = earlier_changes(before, survey.shape), is_by_first_version(survey.shape)
    new = [*past.shrinking(), *(() if keeps_growing else past.growth())]
    if columns and before.aggregates and not keeps_growing:
        keys = [key for key in columns.values if key.column not in survey.shape.landing.own_columns]
        was = roll_up(before.aggregates.unpacked(keys), before.slot_seconds, past.partitions)
        new += past.rewrites(was, roll_up(columns, survey.slot_seconds, past.partitions)) if was else ()
    scans = [visit.as_of for visit in before.visits[-tuning.ROUTINE_SCANS :]]
    recent = [change for change in earlier if change.noticed in scans]
    return [
        *(replace(change, is_undone=True) if past.undoes(change) else change for change in earlier),
        *(replace(change, is_routine=_is_routine(change, recent)) for change in new),
    ]


def earlier_changes(before: Snapshot, shape: Shape) -> list[Change]:
    """A scan that did not know the kind took ordinary updates for small changes to the past."""
    earlier = [change for change in before.changes if change.finding.check is not Check.SCHEMA]
    if before.landing or not (shape.landing.kind.overwrites or shape.landing.kind.repeats_ids):
        return earlier
    return [replace(it, is_routine=True) if it.finding.severity is Severity.WARN else it for it in earlier]


def is_by_first_version(shape: Shape) -> bool:
    """Whether each new version or copy joins its entity's old partition, as when `time_column` is its creation."""
    return shape.landing.kind.repeats_ids and shape.time != shape.landing.written_at


def _is_routine(change: Change, recent: Sequence[Change]) -> bool:
    """Where rows are deleted or corrected on most days, a change of the usual size is no news."""
    kind = (change.finding.check, change.finding.columns, change.finding.symptom)
    sizes = [old.size for old in recent if (old.finding.check, old.finding.columns, old.finding.symptom) == kind]
    is_gross = change.finding.severity is Severity.ERROR
    return len(sizes) >= 2 and not is_gross and change.size <= tuning.ROUTINE_MARGIN * median(sizes)


@dataclass
class Past:
    before: Snapshot
    survey: Survey
    timeline: Aggregates  # the last scan's
    window: timedelta

    def __post_init__(self) -> None:
        survey = self.survey
        assert survey.grain
        grain = Grain.DAY if survey.grain is Grain.HOUR else survey.grain
        first, last = (int(hour) * HOUR for hour in self.timeline.slots[[0, -1]])
        if survey.shape.is_by_last_write and survey.census.span:  # the rows that were updated have moved on
            last = max(last, survey.census.span[1])
        first = min(max(first, survey.plan.since or first), last)
        self.partitions = Partitions.covering(first, last, grain, survey.scope.zone)
        self.was, self.now = (
            roll_up(timeline, HOUR, self.partitions)[MetricKey(ROWS)]
            for timeline in (self.timeline, self.survey.census.timeline)
        )
        self._healed: dict[_Key, Bools] = {}

    def shrinking(self) -> Iterator[Change]:
        lost, trimmed = self.was - self.now, self.trimmed
        hit = self.may_shrink & (lost >= tuning.SEVERAL) & (lost >= self.least(Check.ROW_COUNT) * self.was)
        hit &= ~(trimmed & self.is_retention)
        if not hit.any():
            return
        is_gross = (hit & (lost >= tuning.GROSS_PAST_LOSS * self.was) & (lost >= tuning.GROSS_SCAN_ROWS)).any()
        may_be_a_purge = not (hit & ~trimmed).any() and lost.sum() < self.was.sum() / 2
        share = lost[hit].sum() / self.was[hit].sum()
        what = f"{wording.counted(lost[hit].sum(), 'row')} ({wording.percent(share)}) {self.where(hit)} vanished"
        severity = Severity.ERROR if is_gross and not may_be_a_purge else Severity.WARN
        yield self.change((Check.ROW_COUNT, ()), severity, Symptom.SHRANK, what, hit, self.now, self.was)

    def growth(self) -> Iterator[Change]:
        gained = self.now - self.was
        hit = self.settled("") & (gained >= tuning.SEVERAL) & (gained >= tuning.MIN_BACKFILL * self.was)
        if hit.any():
            what = f"{wording.counted(gained[hit].sum(), 'row')} {self.where(hit)} arrived late"
            yield self.change((Check.ROW_COUNT, ()), Severity.INFO, Symptom.BACKFILLED, what, hit, self.now, self.was)

    def rewrites(self, was: dict[MetricKey, Floats], now: dict[MetricKey, Floats]) -> Iterator[Change]:
        read = MetricKey(READ)
        same_rows = (was[read] >= tuning.SEVERAL) & (np.abs(now[read] - was[read]) <= 0.01 * was[read])
        for key in was:
            if key.metric is PRESENT:
                emptied = was[key] - now[key] - np.abs(now[read] - was[read])
                least = self.least(Check.NULLS, key.column) * was[read]
                moved = same_rows & (emptied >= np.maximum(tuning.SEVERAL, least))
                refilled = now[key] > was[key]
                yield from self._rewritten(Check.NULLS, key.column, moved, refilled, now[key], was[key])
            elif key.metric is SUM:
                present = MetricKey(PRESENT, key.column)
                moved = same_rows & (was[present] == now[present]) & self._moved_total(was, now, key.column)
                yield from self._rewritten(Check.VALUES, key.column, moved, moved, now[key], was[key])

    def _rewritten(
        self, check: Check, name: str, moved: Bools, healed: Bools, now: Floats, was: Floats
    ) -> Iterator[Change]:
        self._healed[check, (name,)] = healed
        hit = moved & self.settled(name)
        # To change what the last scan found fault with is to repair it.
        if hit.any():
            hit &= ~self.reported(lambda found: found.check is check and name in found.columns)
        if hit.any():
            old, new = was[hit].sum(), now[hit].sum()
            what = f"the total of {name} {self.where(hit)} changed from {wording.number(old)} to {wording.number(new)}"
            if check is Check.NULLS:
                what = f"{name} was emptied in {wording.counted(old - new, 'row')} {self.where(hit)}"
            # A column that is emptied throughout, or put in another unit or sign, has no past left to show it.
            is_whole = hit.sum() >= 0.9 * (self.settled(name) & (np.nan_to_num(was) != 0)).sum()
            severity = Severity.ERROR if is_whole and not (old and 1 / 9 < new / old < 9) else Severity.WARN
            yield self.change((check, (name,)), severity, Symptom.REWRITTEN, what, hit, now, was)

    def undoes(self, change: Change) -> bool:
        """Call it after `rewrites`, which finds the partitions that were repaired."""
        found = change.finding
        inside = self.during(found)
        if found.symptom is Symptom.SHRANK:
            return bool(change.rows_in_span - self.now[inside].sum() <= tuning.MIN_PAST_CHANGE * change.size)
        return bool((self._healed.get((found.check, found.columns), False) & inside).any())

    def _moved_total(self, was: dict[MetricKey, Floats], now: dict[MetricKey, Floats], name: str) -> Bools:
        total = MetricKey(SUM, name)
        with np.errstate(invalid="ignore", over="ignore"):
            # Where values of both signs cancel, the total is no measure of their size.
            spread = np.fmin(np.abs(was[MetricKey(MIN, name)]), np.abs(was[MetricKey(MAX, name)]))
            scale = np.fmax(np.abs(was[total]), spread)
            return np.asarray(np.abs(now[total] - was[total]) > self.least(Check.VALUES, name) * scale)

    @property
    def may_shrink(self) -> Bools:
        """Rows that leave the window's partitions are the row count's business, and removing duplicates is a repair."""
        repairs = self.reported(lambda found: found.check is Check.PRIMARY_KEY or found.symptom is Symptom.HIGH)
        return self._ended(self.survey.scope.as_of - self.window) & ~repairs

    @cached_property
    def trimmed(self) -> Bools:
        """A retention rule eats whole partitions from the old end, and part of one more."""
        span = self.survey.census.span
        is_oldest_gone = span is None or span[0] > self.timeline.values[MetricKey(FIRST)][0]
        return np.asarray((np.arange(len(self.now)) <= np.argmax(np.append(self.now, 1) > 0)) & is_oldest_gone)

    @property
    def is_retention(self) -> bool:
        elapsed = (self.survey.scope.as_of - self.before.as_of) / self.partitions.grain.length
        return bool(self.trimmed.sum() <= 2 * elapsed + 2)

    @property
    def last_findings(self) -> list[Finding]:
        return [finding for incident in self.before.incidents for finding in incident.findings if not finding.is_detail]

    def least(self, check: Check, column: str = "") -> float:
        return rule_for(self.survey.settings, check, column).smallest(tuning.MIN_PAST_CHANGE)

    def _ended(self, moment: datetime) -> Bools:
        return self.partitions.edges[1:] <= wall_second(moment, self.partitions.zone)

    def settled(self, column: str) -> Bools:
        """The partitions that were already expected to stay as they were at the last scan."""
        shape = self.survey.shape
        delay = (shape.lag or timedelta(0)) + shape.settles_after.get(column, timedelta(0))
        return self._ended(self.before.as_of - max(delay, self.window))

    def during(self, finding: Finding) -> Bools:
        if finding.start is None or finding.end is None:
            return np.zeros(len(self.partitions), dtype=bool)
        return ~self._ended(finding.start) & (
            self.partitions.edges[:-1] < wall_second(finding.end, self.partitions.zone)
        )

    def reported(self, is_relevant: Callable[[Finding], bool]) -> Bools:
        """The partitions in which the last scan had such a finding."""
        spans = [self.during(finding) for finding in self.last_findings if is_relevant(finding)]
        return np.asarray(np.any([np.zeros(len(self.partitions), dtype=bool), *spans], axis=0))

    def _span(self, hit: Bools) -> slice:
        places = np.flatnonzero(hit)
        return slice(int(places[0]), int(places[-1]) + 1)

    def where(self, hit: Bools) -> str:
        span, grain = self._span(hit), self.partitions.grain
        when = wording.span(self.partitions.start(span.start), self.partitions.start(span.stop), grain)
        return when if hit[span].all() else f"in {wording.counted(hit.sum(), grain)} {when}"

    def change(
        self, key: _Key, severity: Severity, symptom: Symptom, what: str, hit: Bools, now: Floats, was: Floats
    ) -> Change:
        span, partitions = self._span(hit), self.partitions
        message = f"{what} after the scan of {wording.day(self.before.as_of.astimezone(partitions.zone))}"
        start, end = partitions.start(span.start), partitions.start(span.stop)
        new, old = float(now[hit].sum()), float(was[hit].sum())
        finding = Finding(self.survey.name, *key, severity, symptom, message, start, end, observed=new, expected=old)
        rows = float(self.was[span].sum())
        return Change(finding, self.survey.scope.as_of, abs(new - old), rows_in_span=rows, since=self.before.as_of)
