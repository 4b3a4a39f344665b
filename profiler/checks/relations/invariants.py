"""Whether an invariant has held, and where it broke."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, runs
from profiler.baselines.tails import binomial_surprise
from profiler.checks.evidence import CheckResult, aged, rule_for, unbanded
from profiler.config.spec import TableSettings
from profiler.model import wording
from profiler.model.families import Tally
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.invariants import Form, Held, Invariant
from profiler.model.partitions import Partitions
from profiler.model.shape import FEWEST_ROWS_BEHIND_A_FIGURE
from profiler.model.table import Origin


@dataclass(frozen=True, eq=False)
class Trial:
    table: str
    invariant: Invariant
    tally: Tally  # by partition, if there are any
    partitions: Partitions | None
    settings: TableSettings

    def judged(self) -> tuple[Held | None, CheckResult]:
        """Nothing, for one that was only nominated and has not held."""
        tally, is_stated = self.tally, self.invariant.origin is not Origin.INFERRED
        strays = 0 if is_stated else self._strays()
        if strays is None:
            return None, CheckResult()
        held = Held(self.invariant, float(tally.rows.sum()), float(tally.odd.sum()), strays > 0)
        if self.partitions is None:
            wholes = [range(len(tally.rows))] if held.broken else []
            return held, CheckResult([replace(self._finding(it, Severity.ERROR), active=True) for it in wholes])
        name, shares = self.invariant.name, ratio(tally.odd, tally.rows)
        chart = unbanded(f"share that breaks {name}", Check.VALUES, self.invariant.columns[0], shares, strays)
        result, due = CheckResult(), strays * tally.rows
        for run in runs(tally.odd > due + 3 * np.sqrt(due), tally.rows == 0):
            if is_stated or self._is_beyond_luck(run, strays):
                is_gross = ((shares >= tuning.GROSS_BREAK) & (tally.odd >= tuning.GROSS_ROWS))[run].any()
                severity = Severity.ERROR if is_gross or is_stated else Severity.WARN
                result.findings.append(self._finding(run, severity))
                result.series[SeriesKey("broken", part=name)] = chart
        return held, result

    def _strays(self) -> float | None:
        """The share of the older rows that break it outside a few past faults; None if it has not held there."""
        rows, odd = self.tally.rows, self.tally.odd
        if self.partitions is None:
            return 0 if rows.sum() >= tuning.MANY and not odd.any() else None
        is_older = np.cumsum(rows) - rows < max(rows.sum() / 2, tuning.MANY)
        is_clean = is_older & (odd <= tuning.STRAY_PARTITION * rows)
        lapses, clean = runs(is_older & ~is_clean, rows == 0), rows[is_clean].sum()
        if clean < max(tuning.MANY, 0.8 * rows[is_older].sum()) or len(lapses) > tuning.HABIT:
            return None
        # In a sparse table, each stray row is a lapse of its own.
        strays = (odd[is_clean].sum() + sum(it for run in lapses if (it := odd[run].sum()) < tuning.HABIT)) / clean
        return float(strays) if strays <= tuning.MOST_STRAYS else None

    def _is_beyond_luck(self, run: range, strays: float) -> bool:
        odd, rows = self.tally.odd[run].sum(), self.tally.rows[run].sum()
        rule = rule_for(self.settings, Check.VALUES, self.invariant.columns[0])
        usual = max(strays, 1 / max(self.tally.rows.sum(), 2))
        is_enough = odd >= tuning.FEWEST_IN_A_SURGE and odd / rows >= rule.smallest(tuning.MOST_STRAYS)
        return bool(is_enough and binomial_surprise(odd, rows, np.array(usual)) > rule.limit(tuning.SIZE_PARTS))

    def _finding(self, run: range, severity: Severity) -> Finding:
        invariant, tally, partitions = self.invariant, self.tally, self.partitions
        odd, rows, off = (float(it[run].sum()) for it in (tally.odd, tally.rows, tally.total))
        start, end = (partitions.start(run.start), partitions.start(run.stop)) if partitions else (None, None)
        when = f" {wording.span(start, end, partitions.grain)}" if partitions and start and end else ""
        message = f"{_breach(invariant, odd)} ({wording.percent(odd / rows)}){when}"
        if invariant.form is not Form.FOLLOWS and odd >= FEWEST_ROWS_BEHIND_A_FIGURE and off:
            message += f"; in all it is {wording.number(abs(off))} {'over' if off > 0 else 'short'}"
        severity = aged(severity, end - start if start and end and len(run) > 1 else timedelta())
        return Finding(
            self.table, Check.VALUES, invariant.columns, severity, Symptom.BROKEN, message, start, end, odd, 0,
            parent=invariant.parent, series=SeriesKey("broken", part=invariant.name) if partitions else None,
            among=rows, rule=invariant.name,
        )  # fmt: skip


def _breach(invariant: Invariant, count: float) -> str:
    column, formula, rows = invariant.column, invariant.formula(), wording.counted(count, "row")
    return {
        Form.EQUALS: f"{column} is not {formula} in {rows}",
        Form.FOLLOWS: f"{column} is before {formula} in {rows}",
        Form.TOTAL: f"{formula} does not add up to {invariant.parent}.{column} for {rows} of {invariant.parent}",
        Form.BALANCE: f"{formula} does not balance for {wording.counted(count, 'value')} of {column}",
    }[invariant.form]
