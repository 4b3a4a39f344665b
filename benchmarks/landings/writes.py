"""An application's table as a list of writes, and the parts from which businesses are built.

A write is the whole content of the row `entity` at the moment `at`. Its `op` is c, u or d: created, updated or deleted.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd

Rng = np.random.Generator
DAY = pd.Timedelta(days=1)
BUSY_HOURS = (1, 1, 1, 1, 1, 2, 3, 5, 8, 10, 11, 11, 11, 11, 10, 10, 9, 9, 9, 8, 7, 5, 3, 2)
OFFICE_HOURS = (0, 0, 0, 0, 0, 0, 0, 1, 6, 10, 11, 10, 5, 8, 10, 9, 6, 2, 0, 0, 0, 0, 0, 0)


@dataclass(frozen=True)
class Business:
    table: str
    writes: Callable[[Rng, pd.Timestamp, float], pd.DataFrame]  # to that day and some way past it, at this volume
    measure: str  # set from the start
    always_filled: str
    key: str = "id"
    stamp: str | None = "updated_at"  # the application's name for a row's change time; None if rows never change
    later_stage: str | None = None  # a column that nearly every row gains, days after its creation
    weekdays_only: bool = False


def arrivals(
    rng: Rng, end: pd.Timestamp, days: int, per_day: float, weekend: float = 0.75, hours: tuple[int, ...] = BUSY_HOURS
) -> pd.Series:
    dates = pd.date_range(end=end.normalize(), periods=days)
    rate = per_day * np.linspace(0.85, 1, days) * np.where(dates.day_of_week > 4, weekend, 1)
    day = dates.repeat(rng.poisson(rate * rng.lognormal(0, 0.04, days)))
    hour = rng.choice(24, len(day), p=np.divide(hours, sum(hours))) + rng.random(len(day))
    return pd.Series((day + pd.to_timedelta(hour, unit="h")).floor("s").sort_values())


def created(at: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"entity": at.index, "at": at, "op": "c"})


def pick(rng: Rng, rows: pd.DataFrame, shares: Mapping[object, float]) -> np.ndarray:
    return rng.choice(list(shares), len(rows), p=list(shares.values()))


def after(rows: pd.DataFrame, days: npt.ArrayLike, op: str = "u") -> pd.DataFrame:
    """The next write to each of these rows."""
    return rows.assign(op=op, at=rows["at"] + pd.to_timedelta(days, unit="D").ceil("s"))


def later(rows: pd.DataFrame, rng: Rng, share: float, days: tuple[float, float], op: str = "u") -> pd.DataFrame:
    """The next write to a share of these rows, some days on."""
    rows = rows[rng.random(len(rows)) < share]
    return after(rows, rng.uniform(*days, len(rows)), op)


def on_working_days(rows: pd.DataFrame, days_a_week: int = 5) -> pd.DataFrame:
    """What falls due on a day off is done on Monday."""
    weekday = rows["at"].dt.day_of_week
    return rows.assign(at=rows["at"] + pd.to_timedelta((7 - weekday).where(weekday >= days_a_week, 0), unit="D"))


def in_order(*writes: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(writes).sort_values("at", kind="stable").reset_index(drop=True)


def latest(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop_duplicates("entity", keep="last")


def alive(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["op"] != "d"]


def standing(writes: pd.DataFrame, moment: pd.Timestamp) -> pd.DataFrame:
    """The application's table at that moment."""
    return alive(latest(writes[writes["at"] < moment]))


def digests(values: pd.Series | pd.DataFrame) -> pd.Series:
    """32 hexadecimal digits that depend on the values alone."""
    high = pd.util.hash_pandas_object(values, index=False)
    low = pd.util.hash_pandas_object(high, index=False)
    return pd.Series([f"{a:016x}{b:016x}" for a, b in zip(high, low, strict=True)], values.index, dtype="str")


def uuids(values: pd.Series) -> pd.Series:
    return digests(values).str.replace(r"(.{8})(.{4})(.{4})(.{4})(.{12})", r"\1-\2-\3-\4-\5", regex=True)
