"""The average length of a text, which shows ids that lose a prefix and fields that are cut short or padded."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio
from profiler.baselines.series import Signal
from profiler.checks.phrases import change
from profiler.checks.shares import shortfall
from profiler.checks.values.view import View, WatchedColumn, mean_at
from profiler.infer.names import last_word
from profiler.infer.vocabulary import CALENDAR_PARTS
from profiler.metrics.text import LENGTH
from profiler.model import wording
from profiler.model.findings import Symptom
from profiler.model.partitions import Bools, Ints


class Length(View[WatchedColumn]):
    name, title, needs = "length", "average length", LENGTH

    def signal(self) -> Signal | None:
        column, evidence = self.column, self.column.evidence
        count = np.where(column.count >= tuning.ENOUGH_TEXTS, column.count, 0)
        if np.count_nonzero(count) <= evidence.rhythm.warm_up or last_word(column.name) in CALENDAR_PARTS:
            return None
        limit = column.rule.limit(tuning.VIEW_PARTS * len(evidence.profile.columns_with(LENGTH)))
        smallest = float(np.log1p(column.rule.smallest(tuning.MIN_VALUE_CHANGE)))
        logs = np.log(ratio(column.stat(LENGTH), count))
        return Signal(logs, limit, smallest, shortfall(count, evidence) / 4, evidence.is_holiday)

    def is_excused(self) -> Bools:
        return self.baseline.seen_last_year | self.column.evidence.is_holiday

    def describe(self, when: str, places: Ints) -> tuple[Symptom, str, View[WatchedColumn]]:
        series = self.series()
        seen, usual = mean_at(series.observed, places), mean_at(series.expected, places)
        length = f"{wording.number(seen)} characters {when}, {change(seen, usual)} the usual {wording.number(usual)}"
        return Symptom.HIGH if seen > usual else Symptom.LOW, f"{self.column.name} averages {length}", self


VIEWS = [Length]
