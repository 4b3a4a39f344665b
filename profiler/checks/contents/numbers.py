"""A measure that loses its decimals, meets a cap, or gains a stand-in for missing values."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import sum_before
from profiler.checks.contents.spread import Spread
from profiler.checks.contents.suspect import Suspect
from profiler.checks.values.measure import is_placeholder
from profiler.model.findings import SeriesKey, Symptom
from profiler.model.shape import FEWEST_ROWS_TO_NAME


def check(spread: Spread) -> Iterator[Suspect]:
    watch, name, numbers = spread.watch, spread.watch.column, spread.values.numbers
    own, evidence = numbers[spread.codes], watch.evidence
    if not spread.values.is_whole:
        # Zeros have a check of their own.
        non_zero = spread.counts * (own != 0)
        whole, others = spread.total(non_zero * (own == own.round())), spread.total(non_zero)
        if shares := watch.shares(whole[:, None], others, tuning.MIN_PILE):
            for surge in watch.surges(shares, watch.is_pile(shares)):
                what = f"{name} are whole numbers"
                yield watch.told(shares, surge, SeriesKey("whole", name), Symptom.ROUNDED, what, 0.5)

    codes, counts = spread.frequent()
    if not (shares := watch.shares(counts, spread.present)):
        return
    piles, (low, high) = numbers[codes], np.full((2, spread.size), np.nan)
    np.fmin.at(low, spread.places, own)
    np.fmax.at(high, spread.places, own)
    is_top, is_bottom = piles == high[:, None], piles == low[:, None]
    # A cap takes away the values above it, and a stand-in lies beyond nearly all that there were.
    span, limit = 2 * evidence.rhythm.warm_up, tuning.UNKNOWN_SHARE
    above, below = (_share_beyond(spread, piles, is_end, sign, span) for is_end, sign in ((is_top, 1), (is_bottom, -1)))
    is_cap, is_stand_in = (
        is_top & (above >= tuning.MIN_SHARE_RISE),
        ((above < limit) | (below < limit)) & shares.is_rare,
    )
    is_pile = shares.rises_by(watch.smallest(tuning.GROSS_SHARE_RISE)) & ~is_cap & ~is_stand_in
    is_judged = (piles != 0) & (spread.distinct > 1)[:, None]  # one value alone is a frozen feed
    for among, like, symptom, what in (
        (is_cap, is_cap, Symptom.CAPPED, "stop at {}, as if capped"),
        (is_stand_in, is_stand_in, Symptom.PLACEHOLDER, "hold {}, at the edge of its range"),
        (is_pile, piles != 0, Symptom.MIX, "hold {}"),
    ):
        for surge in watch.surges(shares, among & is_judged, like):
            pile = piles[surge.kind]
            is_luck = spread.is_a_burst(surge.run.start, numbers == pile)
            if symptom is Symptom.PLACEHOLDER and counts[surge.run, surge.kind].sum() < tuning.ENOUGH_FOR_A_SPREAD:
                is_luck |= _adjoins(pile, own[spread.places == surge.run.start])
            if is_luck and not is_placeholder(pile):
                continue
            is_named = counts[surge.run.start : surge.run.stop, surge.kind].sum() >= FEWEST_ROWS_TO_NAME
            is_named &= not evidence.shape.shown.is_off and name not in evidence.shape.personal
            value = f"{pile:,.10g}" if is_named else "one value"
            key = SeriesKey("stand_in" if is_placeholder(pile) else "surge", name, str(surge.run.start))
            yield watch.told(shares, surge, key, symptom, f"{name} {what.format(value)}", 0.4)


def _adjoins(pile: float, values: np.ndarray) -> bool:
    """As the coldest hours of a cold day do the rest. A stand-in lies apart from them, or across zero."""
    others = values[values != pile]
    nearest = others[np.argmin(np.abs(others - pile))]
    return bool(abs(nearest - pile) < np.ptp(others) / 2 and not pile < 0 <= others.min())


def _share_beyond(spread: Spread, piles: np.ndarray, is_end: np.ndarray, sign: int, span: int) -> np.ndarray:
    """Of the values in the partitions before, those beyond a pile that is now at one end; NaN for other piles."""
    beyond, ends = np.full(is_end.shape, np.nan), np.flatnonzero(is_end.any(axis=0))[::sign]
    steps = np.searchsorted(sign * piles[ends], sign * spread.values.numbers[spread.codes])
    width = len(ends) + 1
    counts = np.bincount(spread.places * width + steps, spread.counts, spread.size * width).reshape(-1, width)
    further = sum_before(np.cumsum(counts[:, ::-1], axis=1, dtype=np.float64)[:, ::-1], span)
    beyond[:, ends] = further[:, 1:] / np.maximum(further[:, :1], 1)
    return np.where(is_end, beyond, np.nan)
