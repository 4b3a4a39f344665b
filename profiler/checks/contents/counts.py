"""Lost rows that a row count's band would hide: holes in a run of ids, a missed beat, and a count at a limit."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import last_before, runs, sum_before
from profiler.baselines.surges import past_high
from profiler.checks.contents.suspect import Suspect, Watch
from profiler.checks.evidence import unbanded
from profiler.checks.volume.clock_changes import is_skipped_hour
from profiler.metrics.sequence import FIRST_ID, LAST_ID
from profiler.model import wording
from profiler.model.arrays import or_zero
from profiler.model.calendar import HOUR, Grain, moment_at
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.metric import ROWS, MetricKey

_LUCK_OF_A_TIE = 0.3  # over the standard deviation: about the chance that two counts are equal


def holes(watch: Watch) -> Iterator[Suspect]:
    evidence, name = watch.evidence, watch.column
    rows, first, last = evidence.profile[ROWS], evidence.profile[FIRST_ID, name], evidence.profile[LAST_ID, name]
    ids = or_zero(last - first + 1) * evidence.is_complete
    if not (ids - rows >= tuning.FEWEST_IN_A_SURGE).any():
        return
    # A sequence that jumps ahead, or one stray id, stretches the run without any row being lost.
    places = np.arange(len(ids))
    largest = past_high(rows[:, None], places, places * 0, 4 * evidence.rhythm.warm_up, rows < 0)
    ids *= ids <= 1.5 * np.maximum(largest, rows)
    shares = watch.shares((ids - rows).clip(0)[:, None], ids, tuning.MIN_SHARE_RISE)
    if not shares:
        return
    is_dense = (shares.highest < tuning.MOST_HOLES) & (sum_before(ids > 0) > 0.8 * sum_before(rows > 0))[:, None]
    among = is_dense & shares.rises_by(watch.smallest(tuning.MIN_SHARE_RISE))
    for surge in shares.surges(among, watch.limit, evidence.rhythm.shift_length):
        what = f"the numbers in the sequence of {name} have no row"
        yield watch.told(shares, surge, SeriesKey("holes", name), Symptom.HOLES, what, 0)


def missed_beats(watch: Watch) -> Iterator[Suspect]:
    """Hours with fewer rows than the very same number that every hour had."""
    evidence, timeline = watch.evidence, watch.evidence.census.timeline
    if evidence.grain is not Grain.DAY or len(timeline.slots) < (steady := tuning.WARM_UP["hour"]):
        return
    first, zone = int(timeline.slots[0]), evidence.partitions.zone
    rows = np.bincount(timeline.slots - first, timeline.values[MetricKey(ROWS)])
    previous = np.roll(rows, 1)
    is_short = (rows < previous) & (sum_before(rows != previous, steady) == 0)
    is_short[-1:] = False
    for hour in np.flatnonzero(is_short).tolist():
        second, beat = (first + hour) * HOUR, previous[hour]
        place = evidence.partitions.index_of(second)
        length = int(np.argmin(np.append(rows[hour:-1] < beat, False)))
        # A reading that came a moment late is in the next hour, and a lasting change is the row count's to tell.
        missing = beat * (length + 1) - rows[hour : hour + length + 1].sum() if hour + length + 1 < len(rows) else 0
        if missing > 0 and length < 24 and place in evidence.complete and not is_skipped_hour(second, zone):
            start, end = moment_at(second, zone), moment_at(second + length * HOUR, zone)
            when = wording.span(start, end, Grain.HOUR)
            message = f"{wording.counted(missing, 'row')} missing {when}; every hour had had exactly {beat:,.0f}"
            figures = (beat * length - missing, beat * length)
            finding = Finding(
                evidence.table, Check.COMPLETENESS, (), Severity.WARN, Symptom.HOURS_GAP, message, start, end, *figures,
                series=SeriesKey("beats"),
            )  # fmt: skip
            series = unbanded("rows a day", Check.COMPLETENESS, "", evidence.profile[ROWS], 24 * beat, False)
            yield Suspect(finding, series, range(place, place + 1), tuning.FAR_BANDS, 0)


def at_a_limit(watch: Watch) -> Iterator[Suspect]:
    """A count that had varied, and now keeps coming to the same highest number."""
    evidence, span = watch.evidence, 2 * watch.evidence.rhythm.warm_up
    rows = evidence.profile[ROWS] * evidence.is_complete
    seen, flagged = rows > 0, np.zeros(len(rows), dtype=bool)
    values, times = np.unique(rows[rows >= tuning.MANY], return_counts=True)
    for limit in values[times >= tuning.FEWEST_IN_A_SURGE]:
        at = np.flatnonzero(rows == limit)
        if rows[at[0] : at[2]].max() > limit:
            continue
        past = rows[: at[0]][seen[: at[0]]][-span:]
        steps = np.abs(np.diff(past))
        if len(past) < span // 2 or (steps == 0).mean() > 0.1:
            continue
        at = at[at < at[0] + np.argmax(np.append(rows[at[0] :] > limit, True))]
        near = sum_before(rows == limit, span)[at] - 1
        chance = near * np.log(min(_LUCK_OF_A_TIE * evidence.rhythm.shift_length / max(np.median(steps), 1), 1))
        flagged[at[chance < -(watch.limit**2) / 2]] = True
    # Quieter days in between do not end it.
    is_between = np.arange(len(rows)) - last_before(flagged) < evidence.rhythm.shift_length
    for run in runs(flagged, is_between | ~seen):
        limit, key = float(rows[run.start]), SeriesKey("limit")
        message = f"the row count stops at exactly {limit:,.0f} {evidence.when(run)}, where it had varied. "
        message += "A limit may be cutting loads short"
        finding = evidence.finding(
            watch.check, "", Severity.WARN, Symptom.CAPPED, run, message, observed=limit, series=key
        )
        series = unbanded("rows", watch.check, "", np.where(seen, rows, np.nan), np.nan, False)
        yield Suspect(finding, series, run, tuning.FAR_BANDS, 0)
