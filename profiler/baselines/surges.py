"""Find where the share of some kind of row jumps, among many kinds at once.

Each jump is calibrated twice: by the past of its own kind, and by the largest jumps of all kinds like it.
Time runs along the first axis, and the kinds along the second.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from types import EllipsisType

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.baselines.rhythm import Rhythm
from profiler.baselines.tails import binomial_surprise
from profiler.model.arrays import cells_of
from profiler.model.partitions import Bools, Floats, Ints

_PRIOR_ROWS = 20  # that pull a short past towards the long one
_ROUNDING = 1e-6  # of a score, by which a bound on it is kept safe


def past_sums(values: Floats, rhythm: Rhythm, cells: tuple[Ints, Ints | int] | EllipsisType = ...) -> list[Floats]:
    """Over the last four weeks, the last one, the four before those, and four of the same weekday."""
    span = 2 * rhythm.warm_up
    padded = np.concatenate([np.zeros((2 * span, *values.shape[1:])), values])
    totals = sum_before(padded)

    def back(line: Floats, steps: int) -> Floats:
        return line[2 * span - steps : len(line) - steps][cells]

    now, then = back(totals, 0), back(totals, span)
    sums = [now - then, now - back(totals, rhythm.shift_length), then - back(totals, 2 * span)]
    weeks = [back(padded, steps) for steps in range(rhythm.week, span + 1, rhythm.week)] if rhythm.week > 1 else []
    return [*sums, sum(weeks[1:], weeks[0])] if weeks else sums


def past_high(values: Floats, places: Ints, kinds: Ints, window: int, seen: Bools) -> Floats:
    """For some cells, about the 95th percentile of their kind in the `window` before, so that faults widen nothing."""
    width = values.shape[1]
    back = (places * width + kinds)[:, None] - np.arange(width, (window + 1) * width, width)
    past = values.take(back, mode="clip")
    past[back < 0] = 0
    past.sort()
    rank = (sum_before(seen, window)[places] // tuning.PARTITIONS_A_RANK).astype(np.int64).clip(1, tuning.SURGE_RANK)
    return np.asarray(past[np.arange(len(places)), -rank])


def margins(scores: Floats, like: Floats, seen: Bools, limit: float, rhythm: Rhythm) -> Floats:
    """Scores over what it takes to stand out from the past scores `like` them; 0 where they do not."""
    places = np.flatnonzero((scores > limit).any(axis=1) & (sum_before(seen) >= rhythm.warm_up))
    found = np.zeros(scores.shape)
    if len(places):
        best = like.max(axis=1, keepdims=True)
        tail = past_high(best, places, places * 0, tuning.TAIL_WARM_UPS * rhythm.warm_up, seen)
        margin = scores[places] / np.maximum(tuning.SURGE_TAIL_MARGIN * tail, limit)[:, None]
        found[places] = margin * (margin > 1)
    return found


@dataclass(frozen=True)
class Surge:
    kind: int
    run: range
    margin: float
    observed: float
    usual: float
    is_learned: bool


@dataclass(frozen=True, eq=False)
class Shares:
    counts: Floats
    rows: Floats  # one column for all kinds, or one for each; 0 where there is nothing to judge
    rhythm: Rhythm

    @cached_property
    def observed(self) -> Floats:
        return ratio(self.counts, self.rows)

    @cached_property
    def _weight(self) -> Floats:
        """Rows come in bursts, so that beyond some hundreds more of them prove no more."""
        return np.minimum(1, tuning.TELLING_ROWS / np.maximum(self.rows, 1)) * (self.rows > 0)

    @cached_property
    def _trials(self) -> Floats:
        return self.rows * self._weight

    @cached_property
    def usual(self) -> Floats:
        """Over the last four weeks."""
        span = 2 * self.rhythm.warm_up
        counts, total = sum_before(self.counts * self._weight, span), sum_before(self._trials, span)
        unseen = 0.5 / (sum_before(self._trials, tuning.TAIL_WARM_UPS * self.rhythm.warm_up) + 1)
        recent = np.where(total > 0.5, counts / np.maximum(total, 0.5), 1)
        return np.asarray(np.minimum(np.maximum(recent, unseen), 1 - unseen))

    @cached_property
    def highest(self) -> Floats:
        """A jump must outdo every past, so that neither a weekend nor the end of a fault is one.

        Where a share is not above the usual one, the other pasts decide nothing and are left out.
        """
        places, kinds = cells = cells_of(self.observed > self.usual)
        counts = past_sums(self.counts * self._weight, self.rhythm, cells)[1:]
        totals = past_sums(self._trials, self.rhythm, self._of_rows(places, kinds))[1:]
        highest, usual = self.usual.copy(), self.usual[cells]
        shorter = ((own + _PRIOR_ROWS * usual) / (of + _PRIOR_ROWS) for own, of in zip(counts, totals, strict=True))
        highest[cells] = reduce(np.maximum, shorter, usual)
        return highest

    def may_surge(self, rise: float, limit: float) -> bool:
        """False only where no jump of this size can score above the limit, which the usual share alone shows.

        The other pasts and a kind's own swings only ever lower a score. Most shares are thus never scored.
        """
        is_many = self.counts >= tuning.FEWEST_IN_A_SURGE
        if not np.count_nonzero(is_many):
            return False
        places, kinds = cells_of(is_many & (self.observed - self.usual >= rise))
        if not len(places):
            return False
        is_far = self._surprise(places, kinds, self.usual) > limit - _ROUNDING
        return bool(
            np.count_nonzero(is_far) and np.count_nonzero(self.seen[: places[is_far][-1]]) >= self.rhythm.warm_up
        )

    def _of_rows(self, places: Ints, kinds: Ints) -> tuple[Ints, Ints | int]:
        return places, kinds if self.rows.shape[1] > 1 else 0

    def _surprise(self, places: Ints, kinds: Ints, past: Floats) -> Floats:
        rows = self._trials[self._of_rows(places, kinds)]
        return binomial_surprise(self.observed[places, kinds] * rows, rows, past[places, kinds])

    @cached_property
    def scores(self) -> Floats:
        """Standard deviations, fewer for a kind that has swung more than luck would have it."""
        places, kinds = cells_of(self.observed > self.highest)
        raw = np.zeros(self.counts.shape)
        raw[places, kinds] = self._surprise(places, kinds, self.highest)
        places, kinds = cells_of((raw > tuning.FAINT_SURGE) & (self.counts >= tuning.FEWEST_IN_A_SURGE))
        swing = past_high(raw, places, kinds, 4 * self.rhythm.warm_up, self.seen) / tuning.LUCKY_SWING
        scores = np.zeros(raw.shape)
        scores[places, kinds] = raw[places, kinds] / np.maximum(swing, 1)
        return scores

    @cached_property
    def seen(self) -> Bools:
        return np.asarray((self.rows > 0).any(axis=1))

    @cached_property
    def is_rare(self) -> Bools:
        return self.highest < tuning.NOTABLE_SHARE

    def rises_by(self, share: float, angle: float = 0) -> Bools:
        is_rise = self.observed - self.highest >= share
        if angle:
            seen, usual = (np.arcsin(np.sqrt(it[is_rise].clip(0, 1))) for it in (self.observed, self.highest))
            is_rise[is_rise] = seen - usual >= angle
        return np.asarray(is_rise)

    def surges(
        self, among: Bools, limit: float, longest: int | None, like: Bools | bool = True, caution: float = 1
    ) -> Iterator[Surge]:
        """The jumps `among` some cells. Each lasts while it keeps half its size, until `longest` makes it normal."""
        if not among.any():
            return
        found = margins(self.scores * among / caution, self.scores * like, self.seen, limit, self.rhythm)
        ends: dict[int, int] = {}
        for place, kind in np.transpose(cells_of(found > 0)).tolist():
            if place >= ends.get(kind, 0):
                line, usual = self.observed[:, kind], float(self.usual[place, kind])
                is_high = line >= (line[place] + self.highest[place, kind]) / 2
                run, is_learned = lasting(is_high, ~np.isnan(line), place, longest)
                ends[kind], observed = run.stop, float(np.nanmean(line[run.start : run.stop]))
                yield Surge(kind, run, float(found[place, kind]), observed, usual, is_learned)


def lasting(goes_on: Bools, judged: Bools, start: int, longest: int | None) -> tuple[range, bool]:
    """The run from `start`, and whether it was cut short at `longest` judged partitions."""
    places = np.flatnonzero(judged[start:]) + start
    length = int(np.argmin(np.append(goes_on[places], False)))
    is_learned = longest is not None and length >= longest
    return range(start, int(places[max(min(length, longest or length), 1) - 1]) + 1), is_learned
