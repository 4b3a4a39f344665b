"""What the tests of all engines share."""

import numpy as np
import pandas as pd
import pytest

from profiler.model.metric import READ

AS_OF = "2026-04-20T00:00:00"
PERIODS = {"hour": "h", "day": "D", "week": "W-SUN", "month": "M"}


def events(rows=600, start="2026-02-20", days=50):
    random = np.random.default_rng(1)
    seconds = np.sort(random.integers(0, days * 86400, rows))
    amount = random.normal(20, 30, rows).round(2) * (random.random(rows) > 0.1)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "happened_at": pd.Timestamp(start) + pd.to_timedelta(seconds, unit="s"),
            "amount": np.where(random.random(rows) < 0.1, np.nan, amount),
        }
    )


def scanned(place, **options):
    [table] = place.scan(**{"as_of": AS_OF, "history": "all", "grain": "day", **options}).tables
    assert table.error is None, table.error
    return table


def filled(table, *key):
    """A key for each partition that has rows, by the wall time at which it starts."""
    profile = table.profile
    starts = pd.to_datetime(profile.partitions.edges[:-1], unit="s")
    return pd.Series(profile[key], starts)[profile[(READ,)] > 0].to_dict()


def by_partition(values, wall_times, grain="day"):
    return values.groupby(wall_times.dt.to_period(PERIODS[grain]).dt.start_time)


def total(table, *key):
    return table.profile[key].sum()


def on(*engines):
    return pytest.mark.parametrize("place", engines, indirect=True)
