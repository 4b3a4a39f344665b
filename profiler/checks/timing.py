"""Which partitions are finished, and how far back a finding stays active."""

from __future__ import annotations

from datetime import datetime, timedelta

import numpy as np

from profiler import tuning
from profiler.model.calendar import HOUR, Grain, moment_at, wall_second
from profiler.model.landing import TableKind
from profiler.model.metric import FIRST, LAST, ROWS
from profiler.model.partitions import Partitions, partition_number, partition_start
from profiler.model.profile import Profile
from profiler.model.shape import Shape


def load_grace(grain: Grain) -> int:
    """Seconds after a partition's end in which its load may still be on the way."""
    return max(int(grain.length.total_seconds()) // 4, 3600)


def complete_partitions(profile: Profile, as_of: datetime, shape: Shape, starts_whole: bool) -> range:
    """All but a first partition that the table began in, and the last ones that may still be filling."""
    partitions, landing = profile.partitions, shape.landing
    due = wall_second(as_of - (shape.lag or timedelta()), partitions.zone)
    if landing.loaded_until is not None:
        due = max(due, min(landing.loaded_until, wall_second(as_of, partitions.zone)))
    stop = min(max(partitions.index_of(due), 0), len(partitions))
    if stop == len(partitions) > 8 and due - partitions.edges[-1] < load_grace(partitions.grain):
        # Rows that stop much earlier than usual may await their last load.
        reached = profile[LAST][-8:] - partitions.edges[-9:-1]
        usual = np.sort(np.nan_to_num(reached[:-1]))[2]
        stop -= int(reached[-1] < usual - 0.2 * partitions.grain.length.total_seconds())
    if landing.kind is TableKind.SNAPSHOTS and shape.time == landing.written_at:
        stop = len(partitions) if _has_last_copy(profile, wall_second(as_of, partitions.zone)) else stop
        starts_whole = True
    first = 0 if starts_whole else 1
    if landing.kind is TableKind.LOG and landing.first_load is not None and shape.time == landing.written_at:
        # Of the time before, a log has only each entity's last change.
        first = max(first, partitions.index_of(landing.first_load) + 1)
    return range(first, max(stop, first))


def _has_last_copy(profile: Profile, now: int) -> bool:
    """A partition that takes one copy is finished as soon as that has been written."""
    spans = (profile[LAST] - profile[FIRST])[profile[ROWS] > 0]
    is_single = len(spans) > 1 and np.median(spans[:-1]) < profile.partitions.grain.length.total_seconds() / 4
    return bool(is_single and (not spans[-1] or now - profile[LAST][-1] > HOUR))


def window_of(
    grain: Grain | None, as_of: datetime, lag: timedelta | None, window: timedelta | None
) -> tuple[timedelta, datetime]:
    """The window's length and start. It counts back from the end of the last day, or partition, that is due."""
    zone = as_of.tzinfo
    assert zone is not None
    unit = grain if grain and grain.is_coarse else Grain.DAY
    due = np.array([wall_second(as_of - (lag or timedelta()), zone)])
    current = partition_number(due, unit)
    if window is None and unit is not Grain.DAY:
        start, end = partition_start(np.concatenate([current - 1, current]), unit)
        return timedelta(seconds=int(end - start)), moment_at(start, zone)
    window = window or tuning.DEFAULT_WINDOW
    is_whole_days = window % timedelta(days=1) == timedelta()
    end = partition_start(partition_number(due, Grain.DAY), Grain.DAY)[0] if is_whole_days else due[0]
    return window, moment_at(end - window.total_seconds(), zone)


def unfinished_note(partitions: Partitions, complete: range) -> list[str]:
    unfinished = len(partitions) - complete.stop
    if unfinished <= 0:
        return []
    grain = partitions.grain
    return [
        f"the newest {grain} is unfinished, so only a gross fault in it is reported"
        if unfinished == 1
        else f"the newest {unfinished} {grain}s may still be filling, so only a gross fault in them is reported"
    ]
