"""Later times such as `shipped_at`, which show how long a row's columns keep changing."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.names import last_word, says
from profiler.infer.sample import Sample
from profiler.infer.time.axis import is_change_time, is_load_time
from profiler.infer.time.columns import TimeColumn, today
from profiler.infer.values import MOST, Values
from profiler.model.calendar import DAY
from profiler.model.partitions import Bools, Floats

_FEWEST_ROWS = 5


def settling(
    sample: Sample, event: TimeColumn, times: Sequence[TimeColumn], categories: Collection[str]
) -> dict[str, float]:
    """Seconds, for each later time, the columns that are filled in with it, and statuses."""
    waits: dict[str, float] = {}
    stages = []
    statuses = [name for name in categories if last_word(name) in vocabulary.STATUSES]
    for time in times:
        if time is event or not (wait := _wait(event, time)):
            continue
        unfilled = ~time.values.filled
        waits[time.name] = max(wait, waits.get(time.name, 0))
        if 0.5 <= time.values.filled_share < 1:  # one that no row lacks marks no stage
            stages.append(wait)
        if min(unfilled.sum(), time.values.present) >= _FEWEST_ROWS:
            for name, values in sample.columns.items():
                if name != event.name and _moves_with(values, unfilled, name in categories):
                    waits[name] = max(wait, waits.get(name, 0))
    for name in statuses:
        values = sample.columns[name]
        if values.is_text and values.text_share(lambda label: len(label) > 2):  # not a state such as CA
            waits[name] = max(waits.get(name, 0), *stages, 0)
    return {name: wait for name, wait in waits.items() if wait}


def _delays(event: TimeColumn, later: TimeColumn) -> Floats:
    delays = later.seconds - event.seconds
    return delays[~np.isnan(delays)]


def _wait(event: TimeColumn, time: TimeColumn) -> float:
    """How long after its event the column is filled in; 0 if it is known from the start."""
    if says(time.name, vocabulary.PLANNED_TIMES) or time.doubt:
        return 0
    if (is_load_time(time.name) or is_change_time(time.name)) and time.values.filled_share == 1:
        return 0
    delays = _delays(event, time)
    if len(delays) < _FEWEST_ROWS or (time.known > today(time.scope)).mean() > 0.02:
        return 0
    if not time.has_clock:
        delays = np.ceil(delays / DAY) * DAY
    if (delays >= 0).mean() < MOST or (delays > 0).mean() < 0.5:
        return 0
    return min(float(np.quantile(delays, 0.99)), _silence(event, time) / 2 or np.inf) + (0 if time.has_clock else DAY)


def _silence(event: TimeColumn, time: TimeColumn) -> float:
    """For how long no row has reached a later time, if that is far longer than ever before. Waiting would hide it."""
    newest, recent = event.quantile(0.999), time.known[time.known > time.known[-1] - 90 * DAY]
    silence, pause = newest - recent[-1], np.diff(recent).max(initial=DAY)
    return float(silence) if len(recent) >= 100 and silence > 2 * pause + 3 * DAY else 0


def _moves_with(values: Values, unfilled: Bools, is_category: bool) -> bool:
    """It is missing just when a later time is, or its label tells whether that time has come."""
    if values.filled[unfilled].mean() <= 1 - MOST:
        return bool(values.filled[~unfilled].mean() >= 0.8)
    if not is_category:
        return False
    before, after = (
        np.bincount(values.codes[rows] + 1, minlength=len(values.distinct) + 1) for rows in (unfilled, ~unfilled)
    )
    return bool(np.minimum(before / before.sum(), after / after.sum()).sum() < 0.1)
