"""Plant one-day faults in copies of a real table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.detection.tables import MIN_ROWS, WARM_UP_DAYS, Table

SPACING_DAYS = 23  # coprime with 7, so faults visit every weekday
ACCOUNTS = pd.DataFrame({"id": range(1, 401)})  # the parent of each copy's `account_id`
KEY_CHECKS = ("primary_key", "relationships")

Rng = np.random.Generator
Edit = Callable[[pd.DataFrame, str, Rng], pd.DataFrame]


@dataclass(frozen=True)
class Kind:
    name: str
    check: str  # the one that should report it
    edit: Edit
    is_gross: bool = False  # it should be an `error`


@dataclass(frozen=True)
class Fault:
    kind: str
    day: pd.Timestamp
    columns: tuple[str, ...]  # an alarm must name one of these, if there are any; "" stands for whole rows
    check: str | None = None  # and be of this check
    is_gross: bool = False


@dataclass(frozen=True, eq=False)
class Copy:
    rows: pd.DataFrame  # the table's, plus a primary key `id` and a foreign key `account_id`
    faults: list[Fault]


def some(rows: pd.DataFrame, share: float, rng: Rng) -> np.ndarray:
    return rng.choice(rows.index.to_numpy(), max(1, round(share * len(rows))), replace=False)


def new_ids(rows: pd.DataFrame, rng: Rng) -> np.ndarray:
    """Random, since a sequence would give every lost or added row away."""
    return rng.integers(10**15, size=len(rows))


def _lose(share: float) -> Edit:
    return lambda rows, _, rng: rows.drop(some(rows, share, rng))


def _repeat(share: float, with_new_ids: bool) -> Edit:
    def edit(rows: pd.DataFrame, _: str, rng: Rng) -> pd.DataFrame:
        extra = rows.loc[some(rows, share, rng)]
        return pd.concat([rows, extra.assign(id=new_ids(extra, rng)) if with_new_ids else extra])

    return edit


def _change(share: float, new: Callable[[Any], Any]) -> Edit:
    def edit(rows: pd.DataFrame, column: str, rng: Rng) -> pd.DataFrame:
        rows, hit = rows.copy(), some(rows, share, rng)
        rows.loc[hit, column] = new(rows.loc[hit, column])
        return rows

    return edit


def _scale(share: float, factor: float) -> Edit:
    return _change(share, lambda values: (values * factor).round() if values.dtype.kind == "i" else values * factor)


def _blank(share: float) -> Edit:
    return _change(share, lambda _: None)


KINDS = (
    Kind("35% of rows lost", "row_count", _lose(0.35)),
    Kind("75% of rows lost", "row_count", _lose(0.75)),
    Kind("rows doubled", "row_count", _repeat(1, with_new_ids=True)),
    Kind("day missing", "completeness", _lose(1), is_gross=True),
    Kind("values x100", "values", _scale(1, 100), is_gross=True),
    Kind("10% of values x100", "values", _scale(0.1, 100)),
    Kind("values x1.6", "values", _scale(1, 1.6)),
    Kind("30% of values zeroed", "values", _scale(0.3, 0)),
    Kind("column all null", "nulls", _blank(1), is_gross=True),
    Kind("40% null", "nulls", _blank(0.4)),
    Kind("10% null", "nulls", _blank(0.1)),
    Kind("1% of rows loaded twice", "primary_key", _repeat(0.01, with_new_ids=False)),
    Kind("2% orphans", "relationships", _change(0.02, lambda ids: ids + 10 * len(ACCOUNTS))),
)


def free_key_names(table: Table) -> Table:
    """Rename the table's own `id` and `account_id`, since its copies get columns of those names."""
    names = {name: f"own_{name}" for name in table.rows if str(name).lower() in ("id", "account_id")}
    measures = [names.get(name, name) for name in table.measures]
    return Table(table.name, table.rows.rename(columns=names), table.time_column, measures, table.days)


def with_keys(table: Table) -> pd.DataFrame:
    keyed = table.rows.copy()
    keyed.insert(0, "id", new_ids(keyed, np.random.default_rng(0)))
    # From the content, so that rows which were alike stay alike.
    content = pd.util.hash_pandas_object(table.rows, index=False)
    keyed.insert(1, "account_id", (content % len(ACCOUNTS) + 1).astype("int64"))
    return keyed


def with_damage(table: Table, keyed: pd.DataFrame, faults: list[Fault], damaged: list[pd.DataFrame]) -> Copy:
    """`damaged` are the rows of each fault's day."""
    rows = pd.concat([keyed[~table.day_of_row.isin([fault.day for fault in faults])], *damaged])
    return Copy(rows.sort_values(table.time_column, kind="stable", ignore_index=True), faults)


def fault_days(table: Table, rng: Rng) -> pd.DatetimeIndex:
    return table.days[WARM_UP_DAYS + int(rng.integers(SPACING_DAYS)) : -1 : SPACING_DAYS]


def damaged_copies(table: Table, seed: int) -> Iterator[Copy]:
    """As many copies as there are kinds, so that every kind gets a turn in every period."""
    keyed, count = with_keys(table), table.rows_per_day
    usual = count.groupby(table.days.day_of_week).transform(lambda counts: counts.shift().rolling(8).median())
    eligible = table.healthy_days.intersection(table.days[(usual >= MIN_ROWS) & (count > 0)])
    for number in range(len(KINDS)):
        rng = np.random.default_rng([seed, number])
        faults, damaged = [], []
        for turn, day in enumerate(fault_days(table, rng)):
            kind, rows = KINDS[(turn + number) % len(KINDS)], keyed[table.day_of_row == day]
            if day in eligible and (columns := _targets(table, kind, rows)):
                column = str(rng.choice(columns))
                faults.append(Fault(kind.name, day, (column,) if column else (), kind.check, kind.is_gross))
                damaged.append(kind.edit(rows, column, rng))
        yield with_damage(table, keyed, faults, damaged)


def _targets(table: Table, kind: Kind, rows: pd.DataFrame) -> list[str]:
    """The columns that this kind of fault can visibly damage in a day's rows."""
    if kind.check == "relationships":
        return ["account_id"]
    if kind.check not in ("values", "nulls"):
        return [""]
    pool = table.measures if kind.check == "values" else list(table.rows.columns)
    return [name for name in pool if name != table.time_column and rows[name].notna().mean() > 0.5]
