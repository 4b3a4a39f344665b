"""The share of a text column's or a field's values that are not what the rest are."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import runs, sum_before
from profiler.baselines.series import Signal
from profiler.checks.nulls.outages import first_nulls, is_no_accident
from profiler.checks.shares import Share
from profiler.checks.values.view import View, WatchedColumn
from profiler.metrics.parsing import NOT_JSON, NOT_NUMBER, NOT_TIME, OTHER_TYPE
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.findings import Check, Severity, Symptom
from profiler.model.partitions import Bools, Ints
from profiler.model.result import Series


class _Unparsed(View[WatchedColumn]):
    is_level, rank, symptom = False, -2, Symptom.UNPARSED

    @cached_property
    def share(self) -> Share:
        """A bad value is bad at once, so this waits for no column to fill in."""
        is_complete = self.column.evidence.is_complete
        return Share(self.column.stat(self.needs) * is_complete, self.column.stat(PRESENT) * is_complete)

    @cached_property
    def _limit(self) -> float:
        return self.column.rule.limit(len(self.column.evidence.profile.columns_with(self.needs)))

    @cached_property
    def _broken(self) -> Bools:
        """Grossly above the column's record. This is never learned as normal, since the values are lost to it."""
        share, broken = self.share, np.zeros(len(self.share.hits), dtype=bool)
        hits = trials = seen = highest = 0.0
        for at in np.flatnonzero(share.trials):
            usual, is_open = hits / max(trials, 1), at > 0 and broken[:at][share.trials[:at] > 0][-1:].any()
            is_gross = share.values[at] - usual >= tuning.GROSS_NULL_RISE and seen >= tuning.SEVERAL
            is_new = share.hits[at] >= tuning.SEVERAL and share.values[at] > 1.5 * highest
            broken[at] = is_gross and (is_open or is_new or (share.hits[at] > 1 and not hits))
            if not broken[at]:
                hits, trials, seen = hits + share.hits[at], trials + share.trials[at], seen + 1
                highest = max(highest, share.values[at] * (share.trials[at] >= tuning.SEVERAL))
        return broken

    def signal(self) -> Signal | None:
        if self.share.is_flat:
            return None
        angle = tuning.MIN_NULL_ANGLE * self.column.rule.size_factor
        return self.share.signal(self.column.evidence, self._limit, angle, self._broken)

    def series(self) -> Series:
        name = self.column.name
        return self.share.series(f"{name}: share {self.title}", Check.VALUES, name, self.baseline)

    def standing_flags(self) -> Ints:
        share, evidence, rule = self.share, self.column.evidence, self.column.rule
        raised = share.raised(evidence, self.baseline, self._limit, tuning.MIN_NULL_RISE * rule.size_factor)
        is_first = first_nulls(share, evidence.rhythm) & is_no_accident(share, evidence.rhythm, 1)
        return (raised | self._broken | (is_first & (share.values >= tuning.NOTABLE_SHARE))).astype(np.int64)

    def is_gross(self) -> Bools:
        gross = self._broken.copy()
        for run in runs(self._broken, self.share.trials == 0):
            gross[run.start : run.stop] &= self.column.evidence.aged(Severity.ERROR, run) is Severity.ERROR
        return gross

    def is_excused(self) -> Bools:
        return np.zeros(len(self.share.hits), dtype=bool)

    def describe(self, when: str, places: Ints) -> tuple[Symptom, str, View[WatchedColumn]]:
        hits, trials = self.share.hits[places].sum(), self.share.trials[places].sum()
        extent = f"{wording.percent(hits / trials)} of values ({hits:,.0f})"
        extent = extent if hits < trials else "its only value" if hits == 1 else f"all {hits:,.0f} values"
        earlier = sum_before(self.share.hits)[places[0]] / max(sum_before(self.share.trials)[places[0]], 1)
        usually = f"before, {wording.percent(earlier)} were" if earlier else "none were before"
        return self.symptom, f"{self.column.name} is {self.title} in {extent} {when}; {usually}", self


class NotNumber(_Unparsed):
    name, title, needs = "not_number", "not a number", NOT_NUMBER


class NotTime(_Unparsed):
    name, title, needs = "not_time", "not readable as a time", NOT_TIME


class NotJson(_Unparsed):
    name, title, needs = "not_json", "not valid JSON", NOT_JSON


class OtherType(_Unparsed):
    name, title, needs, rank, symptom = "other_type", "of another JSON type", OTHER_TYPE, -1, Symptom.RETYPED


VIEWS = [NotNumber, NotTime, NotJson, OtherType]
