"""A small homeware shop, with a switchable fault for each of the seven error classes and one in its totals."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, datetime, timedelta

import pandas as pd

from examples.shop.faults import FAULTS
from examples.shop.tables import healthy_tables

ALL = tuple(FAULTS)
OPENED = date(2025, 9, 1)


def make_shop(
    as_of: datetime | str, faults: Iterable[str] = ALL, seed: int = 0, opened: date = OPENED
) -> dict[str, pd.DataFrame]:
    """The shop's tables as they stand at `as_of`. Times are in UTC and carry no zone.

    Faults are named as in `FAULTS`, and lie in the last days before `as_of`.
    Apart from them, the same `seed` and `opened` give the same rows whatever `as_of` is, but for the
    updates to `returns`.
    """
    now = pd.Timestamp(as_of)
    now = now.tz_convert(None) if now.tzinfo else now
    if now.date() <= opened:
        raise ValueError(f"the shop opens on {opened}; pass an earlier `opened` to see it on {now.date()}")
    tables = healthy_tables(pd.Timestamp(opened), now, seed)
    for name in faults:
        table, plant = FAULTS[name]
        tables[table] = plant(tables[table], now.normalize()).reset_index(drop=True)
    return tables


def recent_opening(as_of: datetime) -> date:
    """A Monday about five months back, which keeps the shop small in any year."""
    return as_of.date() - timedelta(weeks=20, days=as_of.weekday())
