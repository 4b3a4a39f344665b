"""Columns that fill in or move on after their row has arrived, and how long that takes.

New rows that lack something look just like a fault in new rows. So each rule asks for what a fault would not show.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.landing.stamps import Stamp
from profiler.infer.names import last_word, says
from profiler.infer.sample import Sample
from profiler.infer.time.columns import TimeColumn, today
from profiler.infer.values import MOST, Values
from profiler.model.calendar import DAY
from profiler.model.landing import Marker
from profiler.model.partitions import Bools, Floats

_FEWEST_ROWS = 8
_NEWEST_ROWS = 30
_RECENT = 7 * DAY
_BY_LUCK = 4  # more of the newest rows than usual that may hold a label


@dataclass(frozen=True, eq=False)
class Maturity:
    sample: Sample
    created: TimeColumn
    stamp: Stamp | None
    categories: Collection[str]
    measures: Collection[str]
    known: Mapping[str, float]  # the waits that later times have shown, in seconds

    def waits(self) -> dict[str, float]:
        """Seconds, by column."""
        waits = dict(self._statuses)
        for name, values in self._columns():
            outcome = self._outcome(name, values)
            if due := self._explained(name, outcome):
                waits[name] = self.known.get(name) or min(self._delay(outcome) or np.inf, self._statuses[due.column])
            elif self._comes_with_updates(outcome):
                waits[name] = self._delay(outcome)
            elif name in self.measures and self._grows(values):
                waits[name] = self._delay(values.filled, share=0.99)
        return {name: wait for name, wait in waits.items() if wait}

    def fills_in(self, name: str) -> bool:
        """Whether a column that moves is missing at first. A status and a counter have a value from the start."""
        filled = self.sample.columns[name].filled
        if filled.all() or last_word(name) in vocabulary.STATUSES:
            return False
        is_shown = name in self.known and (name not in self.categories or not filled[self._old].all())
        return is_shown or self._explained(name, filled) is not None or self._comes_with_updates(filled)

    def due(self) -> dict[str, Marker]:
        found = {name: self._explained(name, values.filled) for name, values in self._columns()}
        return {name: marker for name, marker in found.items() if marker and marker.labels}

    def _columns(self) -> Iterator[tuple[str, Values]]:
        if self._statuses or self.stamp:
            clocks = (self.created.name, self.stamp and self.stamp.time.name)
            yield from ((name, values) for name, values in self.sample.columns.items() if name not in clocks)

    def _outcome(self, name: str, values: Values) -> Bools:
        """An amount that is yet to come is as often zero as missing."""
        if name in self.measures and not values.is_text:
            return np.asarray(np.nan_to_num(values.by_row(values.numbers)) != 0)
        return values.filled

    @cached_property
    def _age(self) -> Floats:
        seconds = np.where(self.created.seconds <= today(self.created.scope), self.created.seconds, np.nan)
        return np.asarray(np.nanmax(seconds, initial=-np.inf) - seconds)

    @cached_property
    def _span(self) -> float:
        return float(np.nanquantile(self._age, 0.99)) if np.isfinite(self._age).any() else 0.0

    @cached_property
    def _old(self) -> Bools:
        """Rows that a recent fault has not reached, by a bad update either."""
        is_old = np.asarray(self._age > self._span / 3)
        if self.stamp is None:
            return is_old
        is_sound = is_old & (self.stamp.time.seconds < np.nanmax(self.created.seconds + self._age) - _RECENT)
        return is_sound if is_sound.sum() >= max(0.1 * is_old.sum(), _NEWEST_ROWS) else is_old

    @cached_property
    def _newest(self) -> Bools:
        ages = np.sort(self._age)
        return np.asarray(self._age <= ages[min(_NEWEST_ROWS, len(ages) // 20)])

    @cached_property
    def _statuses(self) -> dict[str, float]:
        """The categories that move, with their waits."""
        if self._old.sum() < _FEWEST_ROWS:
            return {}
        waits = {name: self._status_wait(name, self.sample.columns[name]) for name in self.categories}
        return {name: wait for name, wait in waits.items() if wait}

    def _status_wait(self, name: str, values: Values) -> float:
        if self._begins_otherwise_now(values):
            return 0
        labels = [values.codes == code for code in range(len(values.distinct))]
        is_named = last_word(name) in vocabulary.STATUSES and values.is_text
        is_named = is_named and values.text_share(lambda label: len(label) > 2) > 0  # not a state such as CA
        is_filled = (
            self.stamp is not None and values.filled[self.stamp.untouched].sum() >= self.stamp.untouched.sum() / 2
        )
        is_left = is_named and is_filled and self._has_first_label(values)
        reached = [rows for rows in labels if is_filled and self._comes_with_updates(rows, is_left)]
        if reached:
            return max(self._delay(rows) for rows in reached)
        early = [
            rows
            for label, rows in zip(values.distinct, labels, strict=True)
            if (is_named and says(label, vocabulary.UNFINISHED)) or self._is_early(rows, name, is_named)
        ]
        waits = [self._lasts_for(rows) for rows in early]
        waits += [self._begins_after(rows) for rows in labels] if is_named else []
        waits += [self._still_reached_after(rows, values) for rows in labels]
        return max([*waits, self.known.get(name, 0)])

    def _begins_otherwise_now(self, values: Values) -> bool:
        """Old rows that were written once show how rows begin. New ones that begin otherwise are not just young."""
        if self.stamp is None:
            return False
        then, now = (values.codes[self.stamp.untouched & values.filled & rows] for rows in (self._old, self._newest))
        is_telling = len(then) >= 2 * _FEWEST_ROWS and len(now) >= _FEWEST_ROWS
        return bool(is_telling and np.isin(now, values.codes[self._old]).mean() < 0.5)

    def _has_first_label(self, values: Values) -> bool:
        """Whether rows leave the label that they begin with. All rows since some day holding a new one is a fault."""
        assert self.stamp
        code = int(np.argmax(np.bincount(values.codes[self.stamp.untouched & values.filled], minlength=1)))
        rows = (values.codes == code) & np.isfinite(self._age)
        if not rows.any() or says(values.distinct[code], vocabulary.UNFINISHED) or (rows & self._old).sum() >= 3:
            return True
        return bool((~rows & (self._age < np.quantile(self._age[rows], 0.9))).sum() >= 3)

    def _is_early(self, rows: Bools, name: str, is_named: bool) -> bool:
        """Common in the newest rows and rare in old ones. The old ones that stayed so lack what the new ones lack."""
        if _share(rows, self._newest) < max(0.2, 4 * _share(rows, self._old)):
            return False
        if (rows & self._old).sum() < 3:
            return is_named and self._fades(rows)
        others = (values.filled for other, values in self.sample.columns.items() if other != name)
        return (is_named and self._fades(rows)) or any(
            filled[rows].mean() < 1 - MOST and filled[self._old].mean() > 0.5 for filled in others
        )

    def _fades(self, rows: Bools) -> bool:
        """A label that was brought in on some day has the same share ever since. One that rows leave thins out."""
        # Without the rows that hold it at any age, after which every step would look like a slope.
        ages = self._age[
            rows & ~self._old & (self._age <= (self._lasts_for(rows) - DAY if rows[self._old].any() else np.inf))
        ]
        if len(ages) < 2 * _FEWEST_ROWS:
            return False
        middle, last = np.nanquantile(ages, [0.4, 0.98])
        younger, older = self._age <= middle, (self._age > (middle + last) / 2) & (self._age <= last)
        return bool(older.sum() >= _FEWEST_ROWS and rows[older].mean() < 0.55 * rows[younger].mean())

    def _lasts_for(self, rows: Bools) -> float:
        """The age up to which rows hold an early label, less those that hold it for good."""
        order = np.argsort(self._age)[: int(np.isfinite(self._age).sum())]
        surplus = np.cumsum(rows[order] - 1.5 * rows[self._old].mean() - 0.005)
        if not len(order) or surplus.max() <= min(_BY_LUCK, (rows & self._old).sum()):
            return 0
        age = float(self._age[order[np.argmax(surplus >= 0.99 * surplus.max())]])
        return age + DAY if age < self._span / 3 else 0

    def _begins_after(self, rows: Bools) -> float:
        """The age before which no row has a label, if it then comes on by degrees. One that was lost stops at once."""
        usual = _share(rows, self._old)
        if usual * np.count_nonzero(self._old) < 2 * _FEWEST_ROWS:
            return 0
        first = float(np.nanmin(self._age[rows]))
        after = (self._age >= first) & (self._age <= min(2 * first, self._span / 3))
        is_gradual = usual * after.sum() >= _FEWEST_ROWS and rows[after].mean() < 0.5 * usual
        is_late = usual * (self._age < first).sum() >= 3
        return 2 * first + DAY if is_gradual and is_late and not self._steps_up(rows, first) else 0

    def _steps_up(self, rows: Bools, first: float) -> bool:
        """Whether a label stays scarce right up to the age from which it has most of its usual share."""
        usual, order = rows[self._old].mean(), np.argsort(self._age)[: int(np.isfinite(self._age).sum())]
        turn = self._age[order[np.argmax(np.cumsum(0.6 * usual - rows[order]))]]
        before = (self._age > (first + turn) / 2) & (self._age <= turn)
        return bool(usual * before.sum() >= 2 * _FEWEST_ROWS and rows[before].mean() < 0.2 * usual)

    def _still_reached_after(self, rows: Bools, values: Values) -> float:
        """The age before which no row has a label, if no row ever had it sooner or it is a count."""
        first = float(np.fmin.reduce(self._age.compress(rows), initial=np.inf))
        if _share(rows, self._old) * np.count_nonzero(values.filled & (self._age < first)) < _FEWEST_ROWS:
            return 0
        is_reached = not values.is_text and first <= max(self.known.values(), default=0)
        if self.stamp:
            having, others = (self.stamp.delays[self.stamp.known & self._old & it] for it in (rows, ~rows))
            is_telling = min(len(having), len(others)) >= _FEWEST_ROWS
            is_reached |= is_telling and bool(np.quantile(others, 0.25) < 0.7 * first <= having.min())
        return 2 * first + DAY if is_reached else 0

    def _is_still_written(self, outcome: Bools, age: float) -> bool:
        """Whether updates have had it since the rows that lack it, up to this age, began to come."""
        assert self.stamp
        lately = self.stamp.touched & (self.stamp.time.seconds - self.created.seconds >= self._age - age / 2)
        return bool(outcome[lately].sum() >= max(2, 0.1 * outcome[self._old].mean() * lately.sum()))

    def _explained(self, name: str, outcome: Bools) -> Marker | None:
        """The labels of a status under which a column is filled, if under others it never is, as in the newest rows."""
        if outcome.all() or not outcome.any() or outcome[self._newest].mean() >= outcome[self._old].mean():
            return None
        for status in self._statuses:
            values = self.sample.columns[status]
            codes = values.codes[values.filled]
            shares = np.bincount(codes, outcome[values.filled], len(values.distinct)) / values.counts.clip(1)
            lacking = np.isin(values.codes, np.flatnonzero(shares <= 0.02))
            rest = self._old & ~lacking
            if status != name and lacking[self._newest].any() and rest.any() and outcome[rest].any():
                due = [
                    label for code, label in enumerate(values.distinct) if self._is_due(values.codes == code, outcome)
                ]
                return Marker(status, tuple(map(str, due)))
        return None

    def _is_due(self, rows: Bools, outcome: Bools) -> bool:
        """Judged on old rows, which a new fault has not reached. But those that kept an early label are odd ones."""
        is_early = rows[self._newest].mean() > 2 * rows[self._old].mean()
        judged = rows if is_early else rows & self._old
        return bool(judged.any() and outcome[judged].mean() >= (1 if is_early else MOST))

    def _comes_with_updates(self, outcome: Bools, is_named: bool = False) -> bool:
        """Rows that were written once lack it, and not merely because they are the newest."""
        stamp = self.stamp
        if stamp is None or outcome.all() or outcome[stamp.touched].sum() < _FEWEST_ROWS:
            return False
        share, fresh = outcome[stamp.touched].mean(), stamp.untouched
        if not fresh.any() or outcome[fresh].mean() > share / 3:
            return False
        if is_named:
            return True
        if share * (fresh & self._old).sum() >= 3 and outcome[fresh & self._old].mean() <= share / 3:
            return True
        having, lacking = (stamp.delays[stamp.known & self._old & rows] for rows in (outcome, ~outcome))
        if min(len(having), len(lacking)) >= _FEWEST_ROWS and np.quantile(lacking, 0.7) < np.quantile(having, 0.1):
            return True
        # A fault begins at some time of creation or of writing. This began at neither.
        overtaken = ~outcome & ~self._old & (self._age > np.nanquantile(self._age[outcome], 3 / outcome.sum()))
        is_written = self._is_still_written(outcome, float(np.nanquantile(self._age[fresh], 0.8)))
        is_exact = outcome[stamp.touched].mean() >= 0.995 and not (outcome & fresh).any()
        is_whole = share * fresh.sum() >= _FEWEST_ROWS and outcome[self._old].mean() >= 0.9
        return bool(is_whole and (is_exact or (is_written and overtaken.sum() >= _FEWEST_ROWS)))

    def _grows(self, values: Values) -> bool:
        """A counter or a balance is larger in the rows that have been written to for longer, however old they are."""
        if self.stamp is None or values.is_text:
            return False
        rows = self.stamp.known & self._old & values.filled
        if rows.sum() < _NEWEST_ROWS or np.ptp(values.codes[rows]) == 0:
            return False
        ranks = [
            np.searchsorted(np.sort(column), column).astype(np.float64)
            for column in (values.codes[rows], self.stamp.delays[rows])
        ]
        return bool(ranks[1].any() and abs(np.asarray(np.corrcoef(ranks))[0, 1]) > 0.15 + 3 / np.sqrt(rows.sum()))

    def _delay(self, outcome: Bools, share: float = 0.9) -> float:
        """The time in which nearly all such rows had their last write. A few are touched again much later."""
        delays = self.stamp.delays[self.stamp.known & outcome] if self.stamp else np.empty(0)
        if len(delays) < _FEWEST_ROWS:
            return 0
        most, nearly_all = np.quantile(delays, share), np.quantile(delays, 0.99)
        return min(float(max(min(nearly_all, 2 * most), 0)) + DAY, self._stopped_for(outcome) / 2 or np.inf)

    def _stopped_for(self, outcome: Bools) -> float:
        """The age below which no row has it, if rows always got it far sooner. Waiting would hide that."""
        assert self.stamp
        first = float(np.nanmin(self._age[outcome], initial=np.inf))
        quick = np.sort(self._age[outcome & (self.stamp.delays < first / 2) & (self._age < first + 60 * DAY)])
        is_steady = len(quick) >= _NEWEST_ROWS and np.diff(quick).max() < first / 2 < np.ptp(quick) / 4
        return first if is_steady and first > 5 * DAY else 0


def _share(rows: Bools, among: Bools) -> float:
    return int(np.count_nonzero(rows & among)) / (int(np.count_nonzero(among)) or np.nan)
