"""What a load time shows: the bulk loads, the usual lag, and how far the newest load has come."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from profiler.infer.landing.stamps import Stamp, bulk_loads, is_batched, outside, usual_most
from profiler.infer.time.axis import is_load_time
from profiler.infer.time.columns import TimeColumn
from profiler.infer.values import MOST
from profiler.model import wording
from profiler.model.calendar import DAY, HOUR, moment_at
from profiler.model.landing import Landing
from profiler.model.loaders import Role, role_of
from profiler.model.partitions import Bools

_FEWEST_DELAYS = 5
_RECENT_LOADS = 30


@dataclass(frozen=True, eq=False)
class Clocks:
    landing: Landing
    event: TimeColumn | None  # the time axis
    loaded: TimeColumn | None = None
    lag: timedelta | None = None
    stamp: Stamp | None = None  # where rows are overwritten and say when they were created
    notes: tuple[str, ...] = ()


def load_time(
    times: Mapping[str, TimeColumn], earlier: TimeColumn | None, told: str | None, moving: Collection[str] = ()
) -> TimeColumn | None:
    """The column that a loader stamps. Of several, the last stamp is the arrival."""
    if told:
        return times[told]
    delays: dict[TimeColumn, tuple[bool, float]] = {}
    for time in times.values():
        is_stamp = is_load_time(time.name) or (
            time.name in moving and earlier is not None and _follows_closely(time, earlier)
        )
        if earlier and time is not earlier and is_stamp and not time.doubt and time.values.filled_share >= MOST:
            delay = time.seconds - earlier.seconds
            if np.isfinite(delay).any() and (middle := float(np.nanmedian(delay))) >= -DAY:
                delays[time] = (role_of(time.name) is Role.LOADED, middle)
    return max(delays, key=delays.__getitem__, default=None)


def _follows_closely(time: TimeColumn, changed: TimeColumn) -> bool:
    """Under any name, a load time is shared by many rows, and ends when the changes do. A promised time runs on."""
    is_known = len(time.known) and len(changed.known)
    return bool(is_known and is_batched(time) and -HOUR < time.known[-1] - changed.quantile(0.999) < 3 * DAY)


def with_loads(
    landing: Landing,
    earlier: TimeColumn | None,
    loaded: TimeColumn | None,
    rows: Bools | bool = True,
    rewritten: Stamp | None = None,
) -> Clocks:
    """The lag is taken from these `rows`, or from the newest if every update has `rewritten` the load time."""
    if loaded is None or not len(loaded.known):
        return Clocks(landing, earlier, loaded)
    origin = None if earlier is loaded else earlier
    bulks = bulk_loads(loaded, origin)
    first_load = bulks[0][0] if bulks and bulks[0][0] <= loaded.known[0] else None
    landing = replace(landing, first_load=first_load)
    clocks = Clocks(landing, earlier, loaded, notes=tuple(bulk_note(span, loaded) for span in bulks))
    if origin is None:
        return clocks
    is_ordinary = rows & outside(bulks, loaded) & (loaded.seconds > loaded.known[0] + HOUR) & ~np.isnan(origin.seconds)
    delays = (loaded.seconds - origin.seconds)[is_ordinary]
    if len(delays) < _FEWEST_DELAYS:
        return clocks
    lag = max(rewritten.least_delay, 0) + rewritten.cadence if rewritten else usual_most(delays)
    gaps = np.diff(np.unique(loaded.known[-len(delays) :] // HOUR))[-_RECENT_LOADS:] * HOUR
    if is_batched(loaded) and len(gaps):
        # Of the lag, all but the wait for the next load.
        until = loaded.known[-1] - max(lag - np.median(gaps), 0) + min(HOUR, np.median(gaps) / 8)
        landing = replace(landing, loaded_until=int(until))
    return replace(clocks, landing=landing, lag=timedelta(minutes=np.ceil(lag / 60)))


def bulk_note(span: tuple[int, int], loaded: TimeColumn) -> str:
    share = ((loaded.seconds >= span[0]) & (loaded.seconds < span[1])).mean()
    is_first = span[0] <= loaded.known[0]
    what = "by the first load or a full re-sync, which is no fault" if is_first else "as by a re-sync or a backfill"
    when = wording.day(moment_at(span[0], loaded.scope.zone))
    return f"about {share:.0%} of the rows were stamped on {when} {what}"
