"""Count a table's rows by hour, setting apart those whose time is missing or absurd."""

from __future__ import annotations

from datetime import datetime, timedelta

import numpy as np

from profiler.model.calendar import ANCIENT, EPOCH, FUTURE, HOUR, LATER, NEAR_ZERO
from profiler.model.metric import FIRST, LAST, ROWS, MetricKey
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.profile import Aggregates, Census
from profiler.sources.engine import Engine, as_floats
from profiler.sql import metrics
from profiler.sql.scope import Scope

_STATS = (ROWS, FIRST, LAST)
_YEAR_IN_HOURS = 365 * 24
# Where zero lands in Unix, Mac Excel and GPS time.
_PLACEHOLDER_HOURS = [
    (day - EPOCH) // timedelta(hours=1) for day in (EPOCH, datetime(1904, 1, 1), datetime(1980, 1, 6))
]


def read_census(engine: Engine, scope: Scope, since: int | None = None) -> Census:
    """With `since`, a wall second, older rows are neither read nor counted."""
    clock = scope.clock
    if clock is None:
        counted = engine.query(metrics.row_count(scope))
        return Census(int(counted[0][0]) if counted else 0, _timeline(np.empty((0, 4))))
    found = engine.query_columns(metrics.census(scope, clock, *([] if since is None else [clock.since(since)])))
    return census_of(np.array([*map(as_floats, found)]).T.reshape(-1, 4))


def census_of(table: Floats) -> Census:
    """`table` has the census query's four columns."""
    slots, counts = table[:, 0], table[:, 1]
    on_axis = table[(slots > ANCIENT) & (slots < LATER)]
    on_axis = on_axis[np.argsort(on_axis[:, 0])]
    strays = _strays(on_axis[:, 0].astype(np.int64), on_axis[:, 1])
    return Census(
        rows=int(counts.sum()),
        timeline=_timeline(on_axis[~strays]),
        untimed=int(counts[np.isnan(slots)].sum()),
        ancient=int(counts[slots == ANCIENT].sum() + on_axis[strays, 1].sum()),
        future=int(counts[slots == FUTURE].sum()),
        later=int(counts[slots == LATER].sum()),
    )


def _timeline(table: Floats) -> Aggregates:
    return Aggregates(table[:, 0].astype(np.int64), {MetricKey(stat): table[:, i + 1] for i, stat in enumerate(_STATS)})


def _strays(hours: Ints, counts: Floats) -> Bools:
    """Rows that come years before the rest, and are either few or on a placeholder date."""
    strays = np.zeros(len(hours), dtype=bool)
    if len(hours) < 2:
        return strays
    gaps = np.diff(hours)
    is_placeholder = (np.abs(hours[:, None] - _PLACEHOLDER_HOURS) <= 24).any(axis=1)
    is_placeholder |= (hours >= 0) & (hours < NEAR_ZERO // HOUR)
    share_before = np.cumsum(np.where(is_placeholder, 0, counts))[:-1] / counts.sum()
    cuts = np.flatnonzero((gaps > max(_YEAR_IN_HOURS, 20 * np.median(gaps))) & (share_before < 0.01))
    if len(cuts):
        strays[: cuts[-1] + 1] = True
    return strays
