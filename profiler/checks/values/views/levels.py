"""A measure's typical value, spread and average. Each explains the others: a few huge rows move only the last two."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import sum_before
from profiler.baselines.series import Signal
from profiler.checks.phrases import change
from profiler.checks.shares import is_steady
from profiler.checks.values.luck import beats_luck, beats_records, log_variance, relative_variance
from profiler.checks.values.measure import Measure
from profiler.checks.values.view import View, mean_at
from profiler.metrics.numbers import LOG_SQUARES, LOG_SUM, MAX, MIN, SUM
from profiler.model import wording
from profiler.model.findings import Symptom
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.result import Series


class _Level(View[Measure]):
    def _signal(self, values: Floats, limit: float, sizes: float = 1) -> Signal:
        measure = self.column
        return Signal(values, limit, sizes * measure.min_size, measure.extra_variance, measure.evidence.is_holiday)

    def chart(self) -> Series:
        series = self.series()
        return replace(series, observed=np.where(self.column.may_quote(self.column.non_zero), series.observed, np.nan))

    def is_excused(self) -> Bools:
        return self.column.is_ordinary_holiday(self.baseline)

    def describe(self, when: str, places: Ints) -> tuple[Symptom, str, View[Measure]]:
        measure, name = self.column, self.column.name
        average = Average(measure)
        average.baseline = measure.levels.average
        series = average.series()
        observed, expected = mean_at(series.observed, places), mean_at(series.expected, places)
        comparison = f"{change(observed, expected)} the usual {wording.number(expected)}"
        shown = average if average.baseline.flags[places].any() else self
        is_high = observed > expected
        if isinstance(shown, Size):
            seen, usual = mean_at(self.series().observed, places), mean_at(self.series().expected, places)
            comparison = f"{change(seen, usual)} the usual {wording.number(usual)}"
            message = f"{name} is typically {wording.number(seen)} {when}, {comparison}"
            is_high = mean_at(self.baseline.errors, places) > 0
        elif isinstance(shown, Spread):
            message = f"{name} varies far more than usual {when}, and averages {wording.number(observed)}, {comparison}"
        elif (measure.count[places] == 1).all():
            message = (
                f"{name} {'is' if len(places) == 1 else 'averages'} {wording.number(observed)} {when}, {comparison}"
            )
        else:
            total = wording.number(float(measure.stat(SUM)[places].sum()) / measure.evidence.profile.sample_share)
            message = f"{name} averages {wording.number(observed)} (total {total}) {when}, {comparison}"
        if not measure.may_quote(measure.non_zero[places].sum()):
            message = f"{name} is unusually {'high' if is_high else 'low'} {when}, in too few rows to give a figure"

        if placeholder := measure.placeholder(MAX, places) or measure.placeholder(MIN, places):
            return Symptom.PLACEHOLDER, f"{message}. It reaches {placeholder}, which looks like a placeholder", shown
        is_one_row = measure.reaches_further & measure.one_row_explains(series.expected)
        if not isinstance(self, Size) and is_one_row[places].all():
            return Symptom.ONE_ROW, f"{message}. One row explains most of that", shown
        return Symptom.HIGH if is_high else Symptom.LOW, message, shown


class Size(_Level):
    name, title, needs, rank, is_main = "size", "typical value", LOG_SUM, 1, False

    def signal(self) -> Signal:
        return self._signal(self.column.size, self.column.size_limit)

    def standing_flags(self) -> Ints:
        measure, flags = self.column, self.baseline.flags
        # A few values that cross zero can all land near it by chance.
        is_near_zero = (flags < 0) & measure.crosses_zero & (measure.count < tuning.MANY)
        stands = beats_luck(measure, self.baseline, log_variance(measure), measure.non_zero, measure.size_limit)
        if measure.is_mostly_zero:  # its few other values may all be one party's
            stands &= (measure.non_zero >= tuning.SEVERAL) | (
                np.abs(self.baseline.errors) > np.log(tuning.BEYOND_DOUBT)
            )
        # A change of scale keeps the spread, and a bad batch takes the spread or the average out of its band.
        _, spread, average = measure.levels
        is_mix = (np.abs(spread.surprise) > tuning.MIX_SURPRISE) & (spread.flags == 0) & (average.flags == 0)
        could_be_units = (flags > 0) & (spread.errors > 0) & (average.errors > self.baseline.errors)
        is_mix &= (self.baseline.margin < tuning.FAR_BANDS) & ~could_be_units
        return measure.rule.allowed(flags * (stands & ~is_near_zero & ~is_mix))

    def is_gross(self) -> Bools:
        measure, baseline, size = self.column, self.baseline, np.abs(self.baseline.errors)
        is_clear = (size >= np.log(tuning.GROSS_RATIO)) & (baseline.margin >= tuning.FAR_BANDS) & ~baseline.habitual
        is_clear |= (size >= np.log(tuning.BEYOND_DOUBT)) & ((measure.count > 1) | ~baseline.habitual)
        # What is mostly zero, as snowfall is, comes in bursts of any size.
        is_burst = (sum_before(measure.non_zero) < sum_before(measure.count) / 2) & (measure.non_zero < tuning.MANY)
        return np.asarray(is_clear & ~is_burst)


class Spread(_Level):
    name, title, needs, rank, is_main = "spread", "spread, as a factor", LOG_SQUARES, 2, False

    def signal(self) -> Signal:
        return self._signal(self.column.spread, self.column.limit, sizes=2)

    def standing_flags(self) -> Ints:
        measure, baseline = self.column, self.baseline
        has_low_tail = (measure.count >= tuning.ENOUGH_FOR_A_TAIL) & (not measure.crosses_zero)
        is_telling = (measure.non_zero >= tuning.ENOUGH_FOR_A_SPREAD) & (measure.reaches_further | has_low_tail)
        return np.asarray(baseline.flags.clip(0) * is_telling)


class Average(_Level):
    name, title, needs, rank = "average", "average", SUM, 3

    def signal(self) -> Signal:
        measure = self.column
        signal = self._signal(np.arcsinh(measure.average / measure.unit), measure.limit)
        extra = (1 + measure.usual_squares) * measure.extra_variance
        return replace(signal, extra_variance=extra, burst_size=np.inf if measure.is_mostly_zero else 0.0)

    def series(self) -> Series:
        measure, baseline = self.column, self.baseline
        expected, lower, upper = measure.unit * np.sinh(
            np.clip([baseline.expected, baseline.lower, baseline.upper], -300, 300)
        )
        return replace(super().series(), observed=measure.average, expected=expected, lower=lower, upper=upper)

    def standing_flags(self) -> Ints:
        measure, baseline, flags = self.column, self.baseline, self.baseline.flags
        is_record = (np.abs(baseline.errors) > tuning.ONE_ROW_EFFECT * measure.min_size) & beats_records(measure)
        # A total that rises while the typical value does not is the work of a few rows.
        is_few_rows = measure.one_row_explains(measure.unit * np.sinh(baseline.expected)) | (
            (flags > 0) & measure.reaches_further & (measure.levels.size.surprise < 2)
        )
        is_no_luck = beats_luck(measure, baseline, relative_variance(measure), measure.count, measure.limit)
        # A panel holds the same things every time, so none of them is a rare large one.
        is_record |= (
            is_steady(measure.count, measure.evidence)
            & (baseline.margin >= tuning.FAR_BANDS)
            & (not measure.is_mostly_zero)
        )
        return measure.rule.allowed(flags * np.where(is_few_rows, is_record, is_no_luck))


VIEWS = [Size, Spread, Average]
