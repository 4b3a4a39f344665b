"""Score each untouched day and each planted fault, for dqprofile and the references."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from benchmarks.detection import faults, hidden_faults, hidden_references, references
from benchmarks.detection.faults import ACCOUNTS, KEY_CHECKS, Copy, Fault, free_key_names
from benchmarks.detection.scanning import Record, scan
from benchmarks.detection.tables import DAY, Table

PRODUCT = "dqprofile"
ALARM = 1.0  # any method's score is an alarm above this
WARN, ERROR = 2.0, 3.0  # dqprofile's scores
MOST_COLUMNS = 4  # an alarm that names more has not found the column


@dataclass(frozen=True)
class Trial:
    title: str
    kinds: Sequence[str]
    copies: Callable[[Table, int], Iterator[Copy]]
    references: Callable[[Table, pd.DataFrame], dict[str, pd.DataFrame]]


TRIALS = {
    "detection": Trial(
        "Plain faults", [kind.name for kind in faults.KINDS], faults.damaged_copies, references.reference_scores
    ),
    "hidden": Trial(
        "Faults that totals hide",
        list(hidden_faults.KINDS),
        hidden_faults.damaged_copies,
        hidden_references.reference_scores,
    ),
}


@dataclass(frozen=True, eq=False)
class Scores:
    """Both frames have a column `table`, and a column of scores for each method."""

    days: pd.DataFrame  # a row for each untouched day of each copy
    faults: pd.DataFrame  # a row for each fault, with its `kind`, `is_gross`, `is_key` and, if replayed, `live` score

    @classmethod
    def joined(cls, parts: Sequence[Scores]) -> Self:
        return cls(pd.concat(part.days for part in parts), pd.concat(part.faults for part in parts))

    def of_tables(self, names: Sequence[str]) -> Scores:
        return Scores(self.days[self.days["table"].isin(names)], self.faults[self.faults["table"].isin(names)])

    @property
    def baseline_faults(self) -> pd.DataFrame:
        """Those that only a baseline can show. The references check no keys."""
        return self.faults[~self.faults["is_key"]]

    def alarm_rate(self, method: str = PRODUCT) -> float:
        return float((self.days[method] > ALARM).mean())

    def matched_limit(self, method: str) -> float:
        """The score above which a method alarms as often as dqprofile does."""
        return ALARM if method == PRODUCT else float(self.days[method].quantile(1 - self.alarm_rate()))

    def caught(self, method: str = PRODUCT) -> float:
        """The share of the baseline faults, at dqprofile's alarm rate."""
        return float((self.baseline_faults[method] > self.matched_limit(method)).mean())

    @property
    def references(self) -> list[str]:
        return list(self.days.columns.drop(["table", PRODUCT]))

    @property
    def best_reference(self) -> str:
        return max(self.references, key=self.caught)


def score_table(table: Table, trial: Trial, seed: int) -> list[Scores]:
    """For each copy."""
    table = free_key_names(table)
    parts = []
    for number, copy in enumerate(trial.copies(table, seed)):
        scores = score_copy(table, copy)
        _add_references(scores, trial.references(table, copy.rows), copy)
        _add_live(scores, table, copy, number)
        parts.append(scores)
    return parts


def score_copy(table: Table, copy: Copy) -> Scores:
    """dqprofile's scores alone."""
    alarms = _alarms(table, copy.rows, table.days[-1] + DAY)
    untouched = table.healthy_days.difference(pd.DatetimeIndex([fault.day for fault in copy.faults]))
    days = {"table": table.name, PRODUCT: [_worst(alarms, day) for day in untouched]}
    planted = {
        "table": table.name,
        "kind": [fault.kind for fault in copy.faults],
        "is_gross": np.array([fault.is_gross for fault in copy.faults], dtype=bool),
        "is_key": np.array([fault.check in KEY_CHECKS for fault in copy.faults], dtype=bool),
        PRODUCT: [_verdict(alarms, fault) for fault in copy.faults],
        "live": np.nan,
    }
    return Scores(pd.DataFrame(days, index=untouched), pd.DataFrame(planted))


def _add_references(scores: Scores, results: dict[str, pd.DataFrame], copy: Copy) -> None:
    def score(day: pd.Series, fault: Fault) -> float:
        if fault.check is None:
            return float(day[list(fault.columns) or day.index].max())
        check = "row_count" if fault.check == "completeness" else fault.check
        return np.nan if check in KEY_CHECKS else float(day[check, "".join(fault.columns)])

    for name, result in results.items():
        scores.days[name] = result.max(axis=1)
        scores.faults[name] = [score(result.loc[fault.day], fault) for fault in copy.faults]


def _add_live(scores: Scores, table: Table, copy: Copy, number: int) -> None:
    """Judge one fault again at noon on the day after, when later days do not exist yet."""
    # A table that ends on a missing day is late, which is another check's finding.
    places = [place for place, fault in enumerate(copy.faults) if fault.check not in (*KEY_CHECKS, "completeness")]
    if places:
        place = places[number % len(places)]
        fault = copy.faults[place]
        so_far = copy.rows[copy.rows[table.time_column] < fault.day + DAY]
        scores.faults.loc[place, "live"] = _verdict(_alarms(table, so_far, fault.day + 1.5 * DAY), fault)


def _alarms(table: Table, rows: pd.DataFrame, as_of: pd.Timestamp) -> list[Record]:
    tables = {"events": rows, "accounts": ACCOUNTS}
    findings = scan(tables, time_column=table.time_column, grain="day", as_of=as_of.isoformat())["findings"]
    return [it for it in findings if it["table"] == "events" and it["severity"] != "info" and it["start"]]


def _worst(alarms: Sequence[Record], day: pd.Timestamp) -> float:
    date = f"{day:%Y-%m-%d}"
    covering = (alarm for alarm in alarms if alarm["start"][:10] <= date < alarm["end"][:10])
    return max((ERROR if alarm["severity"] == "error" else WARN for alarm in covering), default=0.0)


def _verdict(alarms: Sequence[Record], fault: Fault) -> float:
    right = [it for it in alarms if fault.check in (None, it["check"]) and len(it["columns"]) <= MOST_COLUMNS]
    return _worst([it for it in right if not fault.columns or {*fault.columns} & {*(it["columns"] or [""])}], fault.day)
