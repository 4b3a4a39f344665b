"""How likely each partition was to be empty, and which empty ones are gaps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import brief, last_before, nan_median, ratio, sum_before
from profiler.baselines.rhythm import Rhythm
from profiler.baselines.tails import binomial_surprise
from profiler.model.partitions import Bools, Floats

_CERTAIN = 1e-6
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(15)


@dataclass(frozen=True, eq=False)
class Emptiness:
    chance: Floats  # of being empty; 1 during the warm-up
    closed: Bools  # normally empty at this place in the week or the month

    def run_chance(self, run: range) -> float:
        """Empty spells cluster, so each partition after the least likely one counts for half."""
        logs = np.sort(np.log(self.chance[run.start : run.stop]))
        return float(np.exp(logs[0] + 0.5 * logs[1:].sum()))


def empty_chances(rows: Floats, expected: Floats, deviation: Floats, rhythm: Rhythm, skipped: Bools) -> Emptiness:
    """`expected` rows when there are any, with the `deviation` of their log. Nothing is learned from `skipped`."""
    empty = (rows == 0) & ~skipped
    in_outage = np.arange(len(rows)) - last_before(rows > 0) > tuning.LONGEST_CLOSURE_DAYS * rhythm.per_day
    counts = ~skipped & ~(empty & in_outage & (np.arange(len(rows)) >= rhythm.warm_up))
    # A few strays on a table's day off come or not as they please.
    busy = ratio(sum_before(rows**2 * counts, rhythm.warm_up), sum_before(rows * counts, rhythm.warm_up))
    closed = _closed(empty, counts, expected < np.minimum(tuning.MANY, tuning.OFF_DAY * busy), rhythm)

    known = ~np.isnan(expected)
    expected, deviation = np.where(known, expected, 0.0), np.where(known, deviation, 0.0)
    # Poisson counts around a level that itself varies, by half of the noise that exceeds Poisson's:
    # tables swing between busy and slow far more readily than they stop.
    swing = 0.5 * np.sqrt(np.maximum(deviation**2 - 1 / np.maximum(expected, 1), 0)).clip(max=2)
    by_luck = np.exp(-expected[:, None] * np.exp(swing[:, None] * _NODES)) @ _NODE_WEIGHTS / _NODE_WEIGHTS.sum()
    usable = counts & ~closed
    # A feed that never fails to send, where luck would often have had it so, does not depend on luck.
    window = 2 * tuning.LAPSE_DAYS * rhythm.per_day
    lapses = sum_before(empty & usable, window)
    is_unfailing = sum_before(by_luck * (usable & known), window) >= tuning.UNFAILING * (1 + lapses)
    by_luck[(_is_regular(rows, rhythm) | is_unfailing) & known] = 0
    starts = empty & usable & ~np.concatenate([[False], empty[:-1]])
    by_record = np.zeros(len(rows))
    for members in _groups(rhythm.partitions.hours):
        spells = sum_before(starts[members], tuning.LAPSE_DAYS)
        by_record[members] = np.maximum(spells - 2, 0) / np.maximum(sum_before(usable[members], tuning.LAPSE_DAYS), 1)
    chance = np.maximum(by_luck, np.where(expected < tuning.MANY, by_record, 0))
    return Emptiness(np.where(closed | ~known, 1.0, chance.clip(_CERTAIN, 1)), closed)


def often_absent(absent: Bools, seen: Bools, rhythm: Rhythm) -> Bools:
    """The days of the week on which something is often briefly absent, though it seldom is on the others."""
    if rhythm.week == 1:
        return np.zeros(len(absent), dtype=bool)
    weekdays = rhythm.partitions.weekdays
    lapses = np.bincount(weekdays, brief(absent & seen, tuning.LONGEST_CLOSURE_DAYS * rhythm.per_day, ~seen), 7)
    rates = ratio(lapses.astype(np.float64), np.bincount(weekdays, seen, 7).astype(np.float64))
    is_often = (lapses >= 2 * rhythm.per_day) & (rates >= 0.1) & (rates > 3 * nan_median(rates))
    hits, trials = np.array([[lapses[is_often].sum()], [lapses.sum()]]) / rhythm.per_day
    is_often &= binomial_surprise(hits, trials, np.array(is_often.sum() / (rates >= 0).sum())) > tuning.WEEKDAY_SURPRISE
    return np.asarray(is_often[weekdays])


def _closed(empty: Bools, counts: Bools, is_off: Bools, rhythm: Rhythm) -> Bools:
    closed = np.zeros(len(empty), dtype=bool)
    if rhythm.week > 1:
        for members in _groups(rhythm.place_in_week):
            visits = members[counts[members]]
            seen = np.searchsorted(visits, members)
            empties = np.concatenate([[0], np.cumsum(empty[visits])])
            recent = empties[seen] - empties[np.maximum(seen - tuning.CLOSURE_VISITS, 0)]
            is_often = recent >= np.where(is_off[members], 1, 3)
            closed[members] = (seen == 0) | is_often | (2 * recent > np.minimum(seen, tuning.CLOSURE_VISITS))
    unusual = empty & counts & ~closed
    for index in np.flatnonzero(unusual):
        echoes = rhythm.echoes(int(index))
        closed[index] = any(unusual[echo.earlier].sum() >= max(echo.needed, 2) for echo in echoes)
    return closed


def _is_regular(rows: Floats, rhythm: Rhythm) -> Bools:
    """Where the table has been getting the same number of rows every time, as from a scheduled job."""
    previous = last_before(rows > 0)
    both = (rows > 0) & (previous >= 0)
    window = tuning.LAPSE_DAYS * rhythm.per_day
    same = ratio(sum_before(both & (rows == rows[previous]), window), sum_before(both, window))
    return np.asarray(same >= 0.85)


def _groups(places: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(places, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(places[order])) + 1)
