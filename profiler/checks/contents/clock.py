"""A time of day that is shifted by some hours, or lost."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio
from profiler.baselines.surges import lasting, margins, past_sums
from profiler.checks import phrases
from profiler.checks.contents.suspect import Suspect, Watch
from profiler.checks.contents.texts import as_outage
from profiler.checks.evidence import unbanded
from profiler.model.arrays import or_zero
from profiler.model.calendar import HOUR
from profiler.model.contents import PLACEHOLDER_TIME
from profiler.model.findings import SeriesKey, Severity, Symptom
from profiler.model.metric import ROWS, MetricKey
from profiler.model.partitions import Ints

_TURNS = (np.arange(24) + 11) % 24 - 11
_TURNED = (np.arange(24) - np.arange(24)[:, None]) % 24
_UNTURNED = (np.arange(24) + np.arange(24)[:, None]) % 24


def lost(watch: Watch, places: Ints, seconds: Ints) -> Iterator[Suspect]:
    counts = watch.tally(places, np.sign(seconds) + (seconds == PLACEHOLDER_TIME), 3)
    if shares := watch.shares(counts[:, 2:], counts.sum(axis=1)):
        for surge in watch.novelties(shares):
            key, outage = SeriesKey("stand_in", watch.column, str(surge.run.start)), as_outage(shares, surge)
            what = f"{watch.column} hold a placeholder date"
            yield watch.told(shares, outage or surge, key, Symptom.PLACEHOLDER, what, 1, is_outage=bool(outage))
    if shares := watch.shares(counts[:, :1], counts.sum(axis=1), tuning.MIN_PILE):
        for surge in watch.surges(shares, watch.is_pile(shares)):
            what = f"{watch.column} are at midnight exactly, with no time of day,"
            yield watch.told(shares, surge, SeriesKey("midnight", watch.column), Symptom.CLOCK, what, 1)


def shifted(watch: Watch) -> Iterator[Suspect]:
    """Whether the usual hours fit better when they are turned. A batch job that ran late has no daily round to turn."""
    evidence, timeline = watch.evidence, watch.evidence.census.timeline
    size, places = len(evidence.partitions), evidence.partitions.indices_of(timeline.slots * HOUR)
    inside = (places >= 0) & (places < size)
    cells = (places * 24 + timeline.slots % 24)[inside]
    hours = np.bincount(cells, timeline.values[MetricKey(ROWS)][inside], size * 24).reshape(size, 24)
    rows = hours.sum(axis=1) * evidence.is_complete
    hours = hours * (np.minimum(rows, tuning.TELLING_ROWS) / np.maximum(hours.sum(axis=1), 1))[:, None]
    pasts = [it + 0.01 * it.mean(axis=1, keepdims=True) + 0.5 for it in past_sums(hours, evidence.rhythm)]
    logs = [np.log(it / it.sum(axis=1, keepdims=True)) for it in pasts]
    counted = hours.sum(axis=1)
    exact = (hours * np.log(or_zero(ratio(hours, counted[:, None])) + 1e-12)).sum(axis=1)
    # No turn fits a day better than its own hours do.
    most = exact - np.max([(hours * it).sum(axis=1) for it in logs], axis=0)
    if not (2 * most > (tuning.MIX_CAUTION * watch.limit) ** 2).any():
        return
    # The log-likelihood of each turn, by whichever past fits it best.
    fits = (np.stack(logs, axis=1) @ hours.take(_UNTURNED, axis=1)).max(axis=1)
    is_far = np.abs(_TURNS) >= tuning.MIN_CLOCK_SHIFT
    best, gain = fits.argmax(axis=1), fits.max(axis=1) - fits[:, ~is_far].max(axis=1)
    # A day with a hole or a burst fits some turn better too, but still fits badly.
    is_turned = is_far[best] & (gain > exact - fits.max(axis=1) - 12) & (logs[0].max(axis=1) < np.log(0.35))
    scores = (np.sqrt(2 * gain) * is_turned * (gain > 0.05 * counted) * ~evidence.is_holiday)[:, None]
    found, end = margins(scores / tuning.MIX_CAUTION, scores, rows > 0, watch.limit, evidence.rhythm)[:, 0], 0
    for place in np.flatnonzero(found).tolist():
        if place < end:
            continue
        then = logs[0][place]
        goes_on = hours @ then[_TURNED[best[place]]] > hours @ then
        run, is_learned = lasting(goes_on, rows > 0, place, evidence.rhythm.shift_length)
        whole = hours[run[1:] or run].sum(axis=0)  # the first day is shifted only in part
        turn, end, key = int(_TURNS[(then[_TURNED] @ whole).argmax()]), run.stop, SeriesKey("clock", watch.column)
        moved = f"{abs(turn)} hours {'later' if turn > 0 else 'earlier'} in the day than usual"
        message = f"{watch.column} runs about {moved} {evidence.when(run)}, as if in another time zone"
        line = np.where(rows > 0, _TURNS[best] * is_turned, np.nan)
        line[run.start : run.stop] = turn
        series = unbanded(f"{watch.column}: hours off its usual day", watch.check, watch.column, line, 0, False)
        details = {"observed": float(turn), "expected": 0.0, "shift": is_learned, "series": key}
        message += phrases.lasting(is_learned)
        finding = evidence.finding(watch.check, watch.column, Severity.WARN, Symptom.CLOCK, run, message, **details)
        yield Suspect(finding, series, run, float(found[place]), -1)
