"""A bank of exponential smoothers for many series at once, blended by how well each has been forecasting."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import nan_median
from profiler.baselines.rhythm import Rhythm
from profiler.model.arrays import or_zero
from profiler.model.partitions import Bools, Floats

_REBLEND_EVERY = 4
# numpy converts a plain number anew at each use, which takes as long as a step's own arithmetic.
_DAMPING, _LOSS_RATE = np.array(tuning.TREND_DAMPING), np.array(tuning.LOSS_RATE)


class Smoothers:
    """Arrays are indexed by (smoother, series). There is a smoother for each pace under each cycle."""

    def __init__(self, rhythm: Rhythm, opening: Floats, opening_index: np.ndarray, floor: Floats) -> None:
        """`opening` holds each series' warm-up values, which lie at `opening_index`."""
        cycles, count = rhythm.cycles, opening.shape[1]
        paces = np.tile(tuning.PACES, (len(cycles), 1))
        cycle_of = np.repeat(np.arange(len(cycles)), len(tuning.PACES))
        # Small arrays of one shape combine in half the time of those that must be broadcast.
        self._level_rate, self._trend_rate = np.repeat(paces.T[..., None], count, axis=2)
        self._season_share = (cycle_of > 0)[:, None] * (1 - 0.7 * paces[:, :1])
        slope = _opening_slope(opening, rhythm.week)
        opening = opening + slope * np.arange(len(opening))[::-1, None]  # as it would be at the warm-up's end
        centre = or_zero(nan_median(opening))
        self._level = np.tile(centre, (len(paces), 1))
        self._trend = slope * (self._trend_rate > 0)
        seasons = [_opening_effects(opening - centre, cycle[opening_index], int(cycle.max()) + 1) for cycle in cycles]
        starts = np.cumsum([0, *(len(seasons[cycle]) for cycle in cycle_of)])
        self._effects = np.concatenate([seasons[cycle] for cycle in cycle_of])
        self._rows = np.column_stack([cycles[cycle] for cycle in cycle_of]) + starts[:-1]
        # A place in a cycle learns faster while it has been seen only a few times.
        visits = np.column_stack([_earlier_visits(cycle) for cycle in cycles])[:, cycle_of, None]
        self._season_rates = self._season_share * np.maximum(tuning.SEASON_RATE, 1 / (visits.clip(2) + 0.5))
        self._reblend_every = _REBLEND_EVERY * (6 if rhythm.per_day > 1 else 1)
        losses = [_opening_loss(opening, cycle[opening_index]) for cycle in cycles]
        self._floor = floor
        self._loss = np.array([losses[cycle] for cycle in cycle_of]) + floor
        self.opening_variance: Floats = self._loss.min(axis=0)
        # Forecasts start from the level of the warm-up's last week.
        last = slice(-max(rhythm.week, 3), None)
        for number, cycle in enumerate(cycles):
            effects = seasons[number][cycle[opening_index[last]], np.arange(count)]
            self._level[cycle_of == number] += or_zero(nan_median(opening[last] - centre - effects))
        self._blend()

    def forecast(self, index: int) -> Floats:
        self._row = self._rows[index]
        self._effect = self._effects.take(self._row, axis=0)
        self._level += self._trend
        self._forecasts = self._level + self._effect
        return np.add.reduce(self._weights * self._forecasts)  # type: ignore[no-any-return]

    def learn(self, index: int, values: Floats, weight: Floats) -> None:
        """Take in the values of the partition last forecast; a weight of 0 skips a series."""
        errors = (values - self._forecasts) * weight
        self._level += self._level_rate * errors
        self._trend *= _DAMPING
        self._trend += self._trend_rate * errors
        self._effects[self._row] = self._effect + self._season_rates[index] * errors
        self._loss += _LOSS_RATE * (errors * errors - self._loss * weight)
        if index % self._reblend_every == 0:
            self._blend()

    def is_plausible(self, values: Floats, deviation: Floats) -> Bools:
        """Whether some smoother that does nearly as well as the best would not be surprised.

        Losses are pooled over the week, so a noisy Sunday would excuse a Monday but for that day's own `deviation`.
        """
        loss = self._loss + self._floor
        worse = loss / np.minimum.reduce(loss)
        is_near = (values - self._forecasts) ** 2 < tuning.ORDINARY**2 * np.minimum(loss, worse * deviation**2)
        return np.asarray(np.logical_or.reduce((worse < tuning.CREDIBLE_LOSS) & is_near))

    def move(self, series: np.ndarray, by: Floats) -> None:
        self._level[:, series] += by

    def settle_place(self, series: np.ndarray, values: Floats) -> None:
        """Expect `values` at this place in the cycle from now on, and trust the smoothers that missed them less."""
        errors = values - self._forecasts[:, series]
        self._effect[:, series] += errors * (self._season_share > 0)
        self._loss[:, series] += tuning.LOSS_RATE * errors**2

    def _blend(self) -> None:
        loss = self._loss + self._floor
        weights = (np.minimum.reduce(loss) / loss) ** tuning.BLEND_SHARPNESS
        self._weights = weights / np.add.reduce(weights)
        # How much of each step is carried into the next: near 1 for a random walk.
        self.wander: Floats = np.add.reduce(self._weights * self._level_rate) ** 2


def _earlier_visits(places: np.ndarray) -> np.ndarray:
    order = np.argsort(places, kind="stable")
    visits = np.empty(len(places), dtype=np.int64)
    visits[order] = np.arange(len(places)) - np.searchsorted(places[order], places[order])
    return visits


def _opening_slope(opening: Floats, week: int) -> Floats:
    """Growth per partition, where the warm-up's steps from week to week clearly agree on it."""
    steps = opening[week:] - opening[:-week]
    usual = nan_median(steps)
    is_clear = (np.abs(usual) > 3 * nan_median(np.abs(steps - usual))) & ((~np.isnan(steps)).sum(axis=0) >= 5)
    return np.where(is_clear & (np.abs(usual / week) < tuning.LASTING_GROWTH), usual / week, 0.0)


def _opening_effects(deviations: Floats, places: np.ndarray, size: int) -> Floats:
    """The median deviation at each place, with one vote for no effect, so that one early fault sets none."""
    count = deviations.shape[1]
    if size == 1:
        return np.zeros((1, count))
    rows, series = np.nonzero(~np.isnan(deviations))
    groups = places[rows, series] * count + series
    visits = _earlier_visits(groups)
    votes = np.full((visits.max(initial=0) + 2, size * count), np.nan)
    votes[visits, groups], votes[-1] = deviations[rows, series], 0
    return nan_median(votes).reshape(size, count)


def _opening_loss(opening: Floats, places: np.ndarray) -> Floats:
    """The squared error of repeating the value last seen at the same place, clipped so that a fault adds little."""
    again = np.flatnonzero(places[1:, 0] == places[0, 0])
    lag = int(again[0]) + 1 if len(again) else 1
    steps = np.abs(opening[lag:] - opening[:-lag])
    # One fault makes two large steps. A weekend makes more, and those must count.
    steps = np.minimum(steps, np.fmax(5 * nan_median(steps), np.sort(or_zero(steps), axis=0)[-3:][0]))
    seen = ~np.isnan(steps)
    return np.asarray(0.75 * np.where(seen, steps**2, 0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1))
