"""A measure that moves in one segment alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.baselines.rhythm import Rhythm
from profiler.baselines.surges import lasting, margins, past_high, past_sums
from profiler.checks import phrases
from profiler.checks.contents.segment import Segments
from profiler.checks.contents.suspect import Suspect, Watch
from profiler.checks.evidence import unbanded
from profiler.model.arrays import cells_of, or_zero
from profiler.model.findings import Check, SeriesKey, Severity, Symptom
from profiler.model.partitions import Floats

_SIGN_SWING = 0.8  # in the mean sign, which runs from -1 to 1


def moves(segments: Segments, measure: str) -> Iterator[Suspect]:
    watch, rhythm, seen = segments.watch(Check.VALUES, measure), segments.evidence.rhythm, segments.seen
    counts, sums, squares = (it * seen[:, None] for it in segments.split.measures[measure][:3])
    is_many, span = counts >= tuning.ENOUGH_FOR_A_SEGMENT, 2 * rhythm.warm_up
    if not np.count_nonzero(is_watched := is_many | segments.is_member):
        return
    # Beyond some rows each partition counts alike, so that a large one does not become the past.
    weights, logs = np.minimum(counts, tuning.MANY), or_zero(ratio(sums, counts))
    weighed, smallest = sum_before(weights, span), watch.smallest(np.log(tuning.MIN_SEGMENT_FACTOR))
    before = ratio(sum_before(logs * weights, span), weighed)
    # No change counts for more than that from the usual, so most measures need no closer look.
    most = np.abs(logs - before)
    if not np.count_nonzero(is_watched := is_watched & (most > smallest)):
        return
    variances = np.maximum(or_zero(ratio(squares, counts)) - logs**2, 0)
    usual = or_zero(ratio(sum_before(variances * weights, span), weighed))
    noise = np.sqrt(np.maximum(variances, usual) / np.maximum(weights, 1) + tuning.SEGMENT_NOISE**2)
    # Few rows may all be one customer's.
    cautions = np.where(counts < tuning.MANY, tuning.BURST_CAUTION, 1)
    if not np.count_nonzero(is_watched & (most / noise / cautions > watch.limit)):
        return
    change = _changes(logs, weights, rhythm)
    is_large, raw = np.abs(change) > smallest, np.abs(change) / noise
    if not np.count_nonzero(is_watched & is_large & (raw / cautions > watch.limit)):
        return
    places, kinds = cells_of(is_large | ((raw > tuning.FAINT_SURGE) & (counts >= tuning.SEVERAL)))
    swing = past_high(raw, places, kinds, 2 * span, seen) / tuning.LUCKY_SWING
    scores = np.zeros(raw.shape)
    scores[places, kinds] = raw[places, kinds] / np.maximum(swing, 1)
    # Values that are scaled keep their spread, which a few odd rows do not.
    is_large &= variances <= tuning.SEGMENT_SPREAD * usual + tuning.SEGMENT_NOISE
    # They keep their signs too, which delays on a stormy day do not.
    signs = segments.split.measures[measure].signs * seen[:, None]
    is_large &= ~(np.abs(ratio(signs, counts) - ratio(sum_before(signs, span), sum_before(counts, span))) > _SIGN_SWING)
    is_many &= sum_before(is_many, span) >= tuning.DEPENDABLE * sum_before(seen, span)[:, None]
    # A member's single reading may be its own news.
    is_gross = is_large & (np.abs(change) > np.log(tuning.WRITES_FACTOR))
    ends: dict[int, int] = {}
    left: dict[int, float] = {}  # the level from which a segment last moved, to which a return is no news
    for like, among, caution in ((is_many, is_large, 1), (segments.is_member, is_gross, tuning.FAR_BANDS)):
        found = margins(scores * like * among / (caution * cautions), scores * like, seen, watch.limit, rhythm)
        for place, kind in np.argwhere(found).tolist():
            is_back = abs(logs[place, kind] - left.get(kind, np.inf)) < abs(change[place, kind]) / 2
            if place >= ends.get(kind, 0) and not is_back:
                left[kind] = before[place, kind]
                line = np.where(counts[:, kind] > 0, logs[:, kind] - before[place, kind], np.nan)
                is_unit = like is is_many and abs(line[place]) >= np.log(tuning.BEYOND_DOUBT)
                patience = None if is_unit else watch.patience(is_business=True)
                run, is_learned = lasting(line / line[place] > 0.5, ~np.isnan(line), place, patience)
                ends[kind], factors = run.stop, np.exp(line.clip(-99, 99))
                it = _moved(segments, watch, kind, run, factors, float(found[place, kind]), is_learned)
                is_active = bool(is_unit) and segments.evidence.is_ongoing(run, ~np.isnan(line))
                yield replace(it, finding=replace(it.finding, active=is_active))


def _changes(logs: Floats, weights: Floats, rhythm: Rhythm) -> Floats:
    """The least by which a logarithm differs from any past or from what the other segments did."""
    totals = past_sums(weights, rhythm)
    pasts = [ratio(own, of) for own, of in zip(past_sums(logs * weights, rhythm), totals, strict=True)]
    is_judged = (weights > 0) & (sum_before(weights > 0, 4 * rhythm.warm_up) >= rhythm.warm_up) & (totals[0] > 0)
    own, used = np.where(is_judged, logs - pasts[0], 0), weights * is_judged
    others = used.sum(axis=1, keepdims=True) - used
    common = or_zero(ratio((own * used).sum(axis=1, keepdims=True) - own * used, others))
    changes = [own - common, *(logs - past for past in pasts)]
    least = np.maximum(reduce(np.fmin, changes), 0) + np.minimum(reduce(np.fmax, changes), 0)
    return np.asarray(or_zero(least) * is_judged * (others > 0))


def _moved(
    segments: Segments, watch: Watch, kind: int, run: range, factors: Floats, margin: float, shift: bool
) -> Suspect:
    """As a factor, which gives away no figure however few the rows."""
    (name, advice), factor = segments.name(kind), float(np.nanmean(factors[run]))
    message = f"for {name}, {watch.column} is {phrases.change(factor, 1)} its usual size {watch.evidence.when(run)}"
    message += f", unlike the rest{phrases.lasting(shift)}{advice}"
    series = unbanded(f"{watch.column} over its usual size where {name}", watch.check, watch.column, factors, 1, False)
    key = SeriesKey("segment_size", watch.column, segments.split.column, f"{run.start}.{kind}")
    details = {"observed": factor, "expected": 1.0, "segment": name, "shift": shift, "series": key}
    symptom = Symptom.HIGH if factor > 1 else Symptom.LOW
    finding = watch.evidence.finding(watch.check, watch.column, Severity.WARN, symptom, run, message, **details)
    return Suspect(finding, series, run, margin, float(np.log(margin)))
