"""Judge each column by all of its views, and tell each run of flagged partitions once."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from profiler.baselines.arrays import runs
from profiler.baselines.budget import within_budget
from profiler.baselines.series import Signal
from profiler.checks.evidence import Baselines, CheckResult, Evidence, figures, too_little
from profiler.checks.phrases import lasting
from profiler.checks.values.measure import Levels, Measure
from profiler.checks.values.peer_outliers import sharpened_sizes, sharpened_spread
from profiler.checks.values.units import UnitChange, unit_change
from profiler.checks.values.view import View, WatchedColumn
from profiler.checks.values.views import ALL_VIEWS
from profiler.checks.values.views.levels import Average, Size, Spread
from profiler.checks.volume import row_count
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.findings import Check, SeriesKey, Severity, Symptom
from profiler.model.partitions import Bools, Floats


class ValueCheck:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.views: dict[WatchedColumn, list[View[Any]]] = {}
        self.signals: dict[SeriesKey, Signal] = {}
        measured = {view: set(evidence.profile.columns_with(view.needs)) for view in ALL_VIEWS.values()}
        for name in evidence.profile.columns_with(PRESENT):
            column = (Measure if name in measured[Average] else WatchedColumn)(evidence, name)
            for view in (view(column) for view, names in measured.items() if name in names and not column.rule.ignore):
                if signal := view.signal():
                    self.signals[view.key] = signal
                    self.views.setdefault(column, []).append(view)
        self.measures = [column for column in self.views if isinstance(column, Measure)]

    def check(self, baselines: Baselines) -> CheckResult:
        evidence, result = self.evidence, CheckResult()
        for measure in self.measures:
            measure.levels = Levels(
                *(baselines[SeriesKey(view.name, measure.name)] for view in (Size, Spread, Average))
            )
        sizes = sharpened_sizes(self.measures, baselines[row_count.SERIES], evidence)
        for measure, size in zip(self.measures, sizes, strict=True):
            measure.levels = measure.levels._replace(size=size, spread=sharpened_spread(measure))
            baselines[SeriesKey(Spread.name, measure.name)] = measure.levels.spread
            baselines[SeriesKey(Size.name, measure.name)] = size
        judged = [_Judged(column, views, baselines) for column, views in self.views.items()]
        margins, gross = [each.margins * ~evidence.is_holiday for each in judged], [each.gross for each in judged]
        for each, stands in zip(judged, within_budget(margins, gross, evidence.rhythm), strict=True):
            main = [view for view in self.views[each.column] if view.is_main]
            result.series |= {view.key: view.chart() for view in main}
            if all(np.isnan(view.baseline.surprise).all() for view in main):
                result.not_evaluated.append(too_little(evidence, Check.VALUES, each.column.name, each.column.count > 0))
            elif (flagged := (each.margins > 0) & (stands | evidence.is_holiday)).any():
                result.add(each.findings(flagged))
        return result


class _Judged:
    def __init__(self, column: WatchedColumn, views: list[View[Any]], baselines: Baselines) -> None:
        self.column, self.views = column, views
        for view in views:
            view.baseline = baselines[view.key]
        # Most views of most columns have no flag to look into.
        flags = {view: view.standing_flags() for view in views if view.baseline.flags.any() or not view.is_level}
        self.drifts = np.zeros(len(column.count), dtype=bool)
        if isinstance(column, Measure) and (levels := [view for view in flags if view.is_level]):
            self.drifts = column.drifts(np.any([flags[view] for view in levels], axis=0))
            flags |= {view: flags[view] * ~(self.drifts & column.has_had_both_signs) for view in levels}
        self.flags = {view: own != 0 for view, own in flags.items() if own.any()}

    @cached_property
    def margins(self) -> Floats:
        """How many bands out the furthest flagged view is, or 0."""
        margins = [np.where(flags, view.baseline.margin, 0) for view, flags in self.flags.items()]
        return np.asarray(np.fmax.reduce([np.zeros(len(self.drifts)), *margins]))

    @cached_property
    def gross(self) -> Bools:
        return np.asarray(
            np.any([flags & view.is_gross() for view, flags in self.flags.items()], axis=0) & ~self.drifts
        )

    def findings(self, flagged: Bools) -> CheckResult:
        column, result = self.column, CheckResult()
        alarming = flagged & np.any([flags & ~view.is_excused() for view, flags in self.flags.items()], axis=0)
        change: UnitChange | None = None
        for run in runs(alarming, column.count == 0):
            if change and change.includes(run):
                continue
            if change and change.is_undone_by(run):
                result.add(self._restored(run, alarming, change))
                continue
            found = unit_change(column, run) if isinstance(column, Measure) else None
            is_gross = self.gross[run.start : run.stop].any() or (found and found.symptom is not Symptom.MIXED_UNITS)
            result.add(self._finding(run, alarming, Severity.ERROR if is_gross else Severity.WARN, found))
            change = found or change
        for run in runs(flagged & ~alarming, column.count == 0):
            result.add(self._finding(run, flagged & ~alarming, Severity.INFO))
        return result

    def _restored(self, run: range, flagged: Bools, change: UnitChange) -> CheckResult:
        """The end of a change that the baselines had learned. It is a fault only to those who accepted the change."""
        evidence, result = self.column.evidence, self._finding(run, flagged, Severity.INFO)
        since = wording.day(evidence.partitions.start(change.run.start))
        message = f"{self.column.name} is back as it was before {since}, {evidence.when(run[:1])}"
        result.findings[0] = replace(result.findings[0], symptom=Symptom.UNIT_RESTORED, message=message, shift=False)
        return result

    def _finding(self, run: range, flagged: Bools, severity: Severity, change: UnitChange | None = None) -> CheckResult:
        """Named after the view that showed it first."""
        evidence = self.column.evidence
        view = next(view for view, flags in self.flags.items() if flags[run.start])
        errors = view.baseline.errors
        places = np.array([run.start, *(at for at in run[1:] if flagged[at] and errors[at] * errors[run.start] > 0)])
        symptom, message, shown = view.describe(evidence.when(run), places)
        shift, is_active = any(view.baseline.shifts[run.start : run.stop].any() for view in self.views), False
        if change and symptom is not Symptom.PLACEHOLDER:
            run = max(run, change.run, key=len)
            message = f"{view.describe(evidence.when(run), places)[1]}. {change.remark}"
            symptom, shift, severity = change.symptom, False, evidence.aged(severity, run)
            is_active = evidence.is_ongoing(run, change.measure.non_zero > 0)
        message += (evidence.excuse(places) if severity is Severity.INFO else "") + lasting(shift)
        series, worst = shown.chart(), int(places[np.argmax(np.abs(errors[places]))])
        details = {"shift": shift, "active": is_active, "series": shown.key, **figures(series, worst)}
        finding = evidence.finding(Check.VALUES, self.column.name, severity, symptom, run, message, **details)
        return CheckResult([finding], {shown.key: series})
