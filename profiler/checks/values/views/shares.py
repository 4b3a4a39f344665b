"""The shares of a measure's values that are zero, negative or not finite."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import sum_before
from profiler.baselines.series import Signal
from profiler.checks.shares import Share
from profiler.checks.values.measure import Measure
from profiler.checks.values.view import View, mean_at
from profiler.metrics.numbers import FINITE, MIN, NEGATIVES, ZEROS
from profiler.metrics.parsing import NOT_NUMBER
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.findings import Check, Symptom
from profiler.model.partitions import Bools, Ints
from profiler.model.result import Series

if TYPE_CHECKING:
    from profiler.sql.scope import Scope


class _ShareOfValues(View[Measure]):
    is_main = False
    gross_rise: ClassVar[float] = tuning.GROSS_SHARE_RISE

    @cached_property
    def share(self) -> Share:
        return Share(self.column.stat(self.needs) * self.column.settled, self.column.count)

    def signal(self) -> Signal | None:
        measure, angle = self.column, tuning.MIN_SHARE_ANGLE * self.column.rule.size_factor
        evidence = measure.evidence
        return None if self.share.is_flat else self.share.signal(evidence, measure.limit, angle, evidence.is_holiday)

    def series(self) -> Series:
        return self.share.series(
            f"{self.column.name}: share {self.title}", Check.VALUES, self.column.name, self.baseline
        )

    def standing_flags(self) -> Ints:
        measure, rise = self.column, tuning.MIN_SHARE_RISE * self.column.rule.size_factor
        return self.share.raised(measure.evidence, self.baseline, measure.limit, rise).astype(np.int64)

    def is_gross(self) -> Bools:
        return (self.share.rise(self.baseline) >= self.gross_rise) & (self.baseline.margin >= tuning.FAR_BANDS)

    def describe(self, when: str, places: Ints) -> tuple[Symptom, str, View[Measure]]:
        share, usual = mean_at(self.share.values, places), mean_at(self.series().expected, places)
        extent = "every row" if share == 1 else f"{wording.percent(share)} of values"
        usually = "usually none are" if usual < 0.001 else f"usually {wording.percent(usual)}"
        return Symptom(self.name), f"{self.column.name} is {self.title} in {extent} {when}; {usually}", self


class Zeros(_ShareOfValues):
    name, title, needs, is_level = "zeros", "zero", ZEROS, False

    def is_gross(self) -> Bools:
        """Not in what has mostly been zero, as snowfall has."""
        return super().is_gross() & (sum_before(self.column.non_zero) >= sum_before(self.column.count) / 2)

    def is_excused(self) -> Bools:
        """Closed shops do report zeros."""
        return self.column.is_ordinary_holiday(self.baseline) & (self.column.count < tuning.MANY)

    @staticmethod
    def offenders(scope: Scope, column: str) -> str:
        return f"{scope.column(column)} = 0"


class Negatives(_ShareOfValues):
    name, title, needs, gross_rise = "negatives", "negative", NEGATIVES, tuning.GROSS_NEGATIVES

    def is_gross(self) -> Bools:
        gross = super().is_gross()
        for index in np.flatnonzero(gross):
            gross[index] = not self.column.moves_as_one(int(index))  # as at a first frost
        return gross

    def describe(self, when: str, places: Ints) -> tuple[Symptom, str, View[Measure]]:
        symptom, message, _ = super().describe(when, places)
        if placeholder := self.column.placeholder(MIN, places):
            return Symptom.PLACEHOLDER, f"{message}. The lowest is {placeholder}, which looks like a placeholder", self
        return symptom, message, self

    @staticmethod
    def offenders(scope: Scope, column: str) -> str:
        return f"{scope.column(column)} < 0"


class NotFinite(_ShareOfValues):
    name, title, needs, is_level = "not_finite", "NaN or infinite", FINITE, False

    @cached_property
    def share(self) -> Share:
        present = self.column.stat(PRESENT) * self.column.settled
        is_text = self.column.name in self.column.evidence.profile.columns_with(NOT_NUMBER)  # which tells of these
        return Share((present - self.column.count) * (not is_text), present)

    def standing_flags(self) -> Ints:
        """One of these spoils every sum downstream, so the first always counts."""
        hits = self.share.hits
        return np.asarray(
            super().standing_flags() | ((hits > 0) & (self.baseline.errors > 0) & (sum_before(hits) == 0))
        )

    @staticmethod
    def offenders(scope: Scope, column: str) -> str:
        return f"{scope.is_present(column)} AND {scope.finite(column)} IS NULL"


VIEWS = [Zeros, Negatives, NotFinite]
