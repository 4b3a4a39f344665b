"""Values that go missing, turn to zero, change sign or freeze in one segment alone."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import last_before, ratio, sum_before
from profiler.checks.contents.segment import Segments
from profiler.checks.contents.suspect import Suspect, Watch
from profiler.checks.contents.texts import as_outage
from profiler.model.findings import Check, SeriesKey, Symptom
from profiler.model.partitions import Floats

_ROUNDING = 1e-9  # of a variance that is worked out from sums
_STATES = {
    Symptom.MISSING: ("segment_nulls", "are missing"),
    Symptom.ZEROS: ("segment_zeros", "are zero"),
    Symptom.NEGATIVES: ("segment_negatives", "are negative"),
    Symptom.FROZEN: ("segment_frozen", "are frozen"),
}


def nulls(segments: Segments, column: str) -> Iterator[Suspect]:
    missing = segments.rows - segments.split.present[column] * (segments.rows > 0)
    yield from _raised(segments, segments.watch(Check.NULLS, column), Symptom.MISSING, missing, segments.rows)


def odd_values(segments: Segments, measure: str, is_varied: bool) -> Iterator[Suspect]:
    watch, seen = segments.watch(Check.VALUES, measure), segments.seen[:, None]
    non_zero, logs, squares, finite, signs = (it * seen for it in segments.split.measures[measure])
    odd = {Symptom.ZEROS: finite - non_zero, Symptom.NEGATIVES: (non_zero - signs) / 2}
    # One partition's rows may all be one order's, and a price list or a small count is often all one value.
    if is_varied:
        means = ratio(logs, non_zero)
        is_still = (non_zero >= tuning.ENOUGH_FOR_A_SEGMENT) & (ratio(squares, non_zero) - means**2 < _ROUNDING)
        if np.count_nonzero(is_still):
            is_still &= np.abs(means - means[last_before(segments.seen)]) < _ROUNDING
            is_habit = sum_before(is_still & ~np.roll(is_still, 1, axis=0)).sum(axis=1) > 1
            odd[Symptom.FROZEN] = non_zero * is_still * ~is_habit[:, None]
    for symptom, hits in odd.items():
        for it in _raised(segments, watch, symptom, hits, finite):
            # Where the rest have them too, a segment may well have a day of nothing else.
            is_rare = sum_before(hits.sum(axis=1)) <= tuning.RARE_IN_SEGMENTS * sum_before(finite.sum(axis=1))
            if is_rare[it.run.start] and (it.finding.observed or 0) >= tuning.NEARLY_ALL:
                yield it


def _raised(segments: Segments, watch: Watch, symptom: Symptom, hits: Floats, rows: Floats) -> Iterator[Suspect]:
    is_several = hits >= tuning.SEVERAL
    if not np.count_nonzero(is_several):
        return
    kinds, evidence = np.flatnonzero(is_several.any(axis=0)), segments.evidence
    if not (shares := watch.shares(hits[:, kinds], rows[:, kinds], tuning.GROSS_NULL_RISE, tuning.MIX_CAUTION)):
        return
    rest = ratio(hits.sum(axis=1, keepdims=True) - shares.counts, rows.sum(axis=1, keepdims=True) - shares.rows)
    among = shares.rises_by(watch.smallest(tuning.GROSS_NULL_RISE)) & (shares.observed > 2 * rest)
    among &= segments.is_dependable[:, kinds]
    is_optional = sum_before(hits.sum(axis=1)) > tuning.NOTABLE_SHARE * sum_before(segments.total)
    for surge in shares.surges(among, watch.limit, evidence.rhythm.shift_length, caution=tuning.MIX_CAUTION):
        judged = shares.rows[:, surge.kind] > 0
        if is_optional[surge.run.start] and np.count_nonzero(judged[surge.run]) < tuning.HABIT:
            continue  # the rows of one customer, who has no such value
        (name, advice), (view, state) = segments.name(kinds[surge.kind]), _STATES[symptom]
        key = SeriesKey(view, watch.column, segments.split.column, f"{surge.run.start}.{surge.kind}")
        outage = as_outage(shares, surge)
        details = {"segment": name, "active": bool(outage and evidence.is_ongoing(outage.run, judged))}
        what = f"{watch.column} {state} for {name}"
        yield watch.told(shares, outage or surge, key, symptom, what, 0.6, remark=advice, **details)
