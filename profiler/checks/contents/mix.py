"""How a column's rows are spread over its values: one that surges, many that are new, and how much they repeat."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.baselines.surges import Surge
from profiler.checks.contents.spread import Spread
from profiler.checks.contents.suspect import Suspect, Watch
from profiler.checks.contents.texts import as_outage
from profiler.model.findings import SeriesKey, Symptom
from profiler.model.metric import READ
from profiler.model.partitions import Bools, Floats

_STEADY = 0.95


def varies(distinct: Floats, present: Floats) -> Bools:
    """Not where each partition has its one value, as with the name of a file or of a weekday."""
    is_single = (distinct == 1) & (present > 1)
    if not np.count_nonzero(is_single):
        return np.asarray(~is_single)
    return np.asarray(~(is_single & (sum_before(is_single) >= _STEADY * sum_before(present > 1))))


def check(spread: Spread, varies: Bools, is_counted: bool) -> Iterator[Suspect]:
    """For a column that is no measure. If its values were counted exactly, their surges are judged on those counts."""
    watch, name = spread.watch, spread.watch.column
    if not is_counted:
        codes, counts = spread.frequent()
        labels = [spread.values.distinct[code] for code in codes]
        yield from surging_values(watch, labels, counts, spread.rows, spread.present, varies)
    codes, places, memory = spread.codes, spread.places, tuning.TAIL_WARM_UPS * watch.evidence.rhythm.warm_up
    is_new = np.ones(len(codes), dtype=bool)
    is_new[1:] = (codes[1:] != codes[:-1]) | (places[1:] - places[:-1] > memory)
    new = spread.total(spread.counts * is_new)
    shares = watch.shares(np.column_stack([new, spread.present - spread.distinct]), spread.present, tuning.MIN_PILE)
    if not shares:
        return
    # A larger partition repeats more of its values by luck alone.
    is_usual_size = spread.present <= 1.2 * ratio(sum_before(spread.present**2), sum_before(spread.present))
    among = varies & np.column_stack([spread.present > 0, is_usual_size]) & watch.is_pile(shares)
    for surge in watch.surges(shares, among):
        view, what = (("unseen", "hold values not seen before"), ("repeats", "repeat another row's value"))[surge.kind]
        yield watch.told(shares, surge, SeriesKey(view, name), Symptom.MIX, f"{name} {what}", -0.2)


def surging_values(
    watch: Watch, labels: Sequence[Any], counts: Floats, rows: Floats, present: Floats, among: Bools
) -> Iterator[Suspect]:
    """Shares are of all rows, so that nulls which turn into a default show."""
    shape, name, shares = (
        watch.evidence.shape,
        watch.column,
        watch.shares(counts, rows, caution=min(tuning.BURST_CAUTION, tuning.MIX_CAUTION)),
    )
    if not shares:
        return
    span = 2 * watch.evidence.rhythm.warm_up
    # Where values come and go, or come in bursts, only a pile is news.
    is_new = sum_before(counts) == 0
    strays = present - (counts * ~is_new).sum(axis=1)
    had_any = sum_before(present) > 0
    is_closed = sum_before(strays * had_any > 0, 2 * span) <= tuning.TOLERATED_ALARMS
    is_calm = sum_before(shares.scores.max(axis=1, initial=0) > 0, 2 * span) <= tuning.TOLERATED_ALARMS
    among = among & (watch.is_pile(shares) | (is_closed[:, None] & (is_new | is_calm[:, None])))
    for surge in watch.bursts(shares, among):
        start, past = surge.run.start, slice(max(surge.run.start - span, 0), surge.run.start)
        if not _gains_on_the_rest(surge, counts, present, past) or _has_come_near(surge, counts, rows, 3 * span):
            continue
        label = labels[surge.kind] if isinstance(labels[surge.kind], str) else f"{labels[surge.kind]:.0f}"
        is_named = shape.may_name(name, surge.observed * watch.evidence.profile[READ][start], label)
        what = f"rows have {'a new' if is_new[start, surge.kind] else 'the same'} value of {name}"
        what = f"rows have {name} = '{label}'" if is_named else what
        # Among a few labels, one that takes over may be a release or a new plan. Among many it is a default.
        is_varied = counts[past].sum(axis=0).max() <= 2 * (1 - tuning.NEARLY_ALL) * present[past].sum()
        outage = as_outage(shares, surge) if is_varied else None
        key, remark = SeriesKey("surge", name, str(start)), shape.how_to_see(name, label)
        yield watch.told(shares, outage or surge, key, Symptom.MIX, what, 0.5, remark=remark, is_outage=bool(outage))


def _gains_on_the_rest(surge: Surge, counts: Floats, present: Floats, past: slice) -> bool:
    """All values rise together when a column is filled more often."""
    filled, before = present[surge.run.start], present[past].sum()
    usual = counts[past, surge.kind].sum() / max(before, 1)
    gain = counts[surge.run.start, surge.kind] - usual * filled
    return bool(before >= tuning.MANY and gain > tuning.LUCKY_SWING * np.sqrt(filled * usual * (1 - usual)))


def _has_come_near(surge: Surge, counts: Floats, rows: Floats, span: int) -> bool:
    """As one label often does on the days that another takes off."""
    past = slice(max(surge.run.start - span, 0), surge.run.start)
    shares = ratio(counts[past, surge.kind], rows[past])[rows[past] >= tuning.MANY]
    return bool((shares > (surge.usual + surge.observed) / 2).sum() >= tuning.HABIT)
