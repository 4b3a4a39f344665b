"""A segment whose rows stop, or thin out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.baselines.emptiness import often_absent
from profiler.baselines.surges import lasting, margins
from profiler.checks.contents.segment import Segments
from profiler.checks.contents.suspect import Suspect
from profiler.checks.evidence import unbanded
from profiler.model import wording
from profiler.model.arrays import or_zero
from profiler.model.findings import Check, SeriesKey, Severity, Symptom
from profiler.model.partitions import Floats, Ints


def stops(segments: Segments) -> Iterator[Suspect]:
    """Of hidden values that stop together, which no name tells apart, the largest stands for all."""
    together: dict[object, list[Suspect]] = {}
    for it in sorted(_stops(segments), key=lambda it: (-it.finding.severity.rank, -it.run.stop, -it.plainness)):
        together.setdefault((it.finding.segment, it.run.start), []).append(it)
    for it, *others in together.values():
        more = f". {wording.counted(len(others), 'other value')} stopped with it" if others else ""
        yield replace(it, finding=replace(it.finding, message=it.finding.message + more))


def _stops(segments: Segments) -> Iterator[Suspect]:
    rows, seen, rhythm = segments.rows, segments.seen, segments.evidence.rhythm
    is_absent = (rows == 0) & seen[:, None] & (sum_before(rows) > 0)
    if not (is_absent & segments.is_dependable).any():
        return
    places, limit = np.arange(len(rows))[:, None], segments.watch(Check.COMPLETENESS).limit
    began = np.minimum(np.maximum.accumulate(np.where(rows > 0, places, -1), axis=0) + 1, len(rows) - 1)
    costs = _costs(segments, began) * is_absent
    earlier = sum_before(costs)
    earlier = (earlier - _at(earlier, began)).clip(0)
    scores = np.sqrt(2 * (earlier + costs)) * is_absent
    if not (scores > limit).any():
        return
    # An absence is an outage once it outdoes the first weeks of others. Until then only its start may be news.
    first = scores * (earlier < 1e-6)
    is_due = (costs > 0) / np.where((first > 0) | _at(segments.is_member, began), 1, tuning.BURST_CAUTION)
    # Each absence counts twice at most, so that one segment that left does not make leaving a habit.
    age, is_last = places - began, ~np.roll(is_absent, -1, axis=0)
    is_marked = (age < rhythm.shift_length) & (is_last | (age % max(rhythm.shift_length // 2, 1) == 0) & (age > 0))
    outages = margins(scores * is_due, scores * is_marked, seen, limit, rhythm)
    starts = margins(first, first, seen, limit, rhythm)
    ends: dict[int, int] = {}
    found: dict[tuple[int, int], Suspect] = {}
    for place, kind in np.argwhere(outages + starts).tolist():
        if place < ends.get(kind, 0):
            continue
        start = int(began[place, kind] + np.argmax(seen[began[place, kind] :]))
        lapse = scores[max(start - tuning.TAIL_WARM_UPS * rhythm.warm_up, 0) : start, kind].max()
        is_unproven = start < 2 * rhythm.warm_up and not rows[:start, kind][seen[:start]].all()
        is_optional = is_unproven or often_absent(rows[:, kind] == 0, seen, rhythm)[place]
        if is_optional or scores[place, kind] < tuning.SURGE_TAIL_MARGIN * lapse:
            continue
        absence, _ = lasting(is_absent[:, kind], seen, start, None)
        usual = float(segments.past_shares[0][start, kind])
        size = rows[max(start - rhythm.warm_up, 0) : start, kind].mean()
        is_small = usual < tuning.NOTABLE_SHARE * (1 + (size < tuning.FEW_FOR_A_SEGMENT))
        stop = _succeeded_at(segments, kind, absence)
        if size < tuning.SEVERAL and usual < tuning.MIN_SHARE_RISE:  # as one route of many, where others are opened
            stop = min(stop, max(_first_joined(segments), start + rhythm.shift_length))
        ends[kind] = absence.stop if outages[place, kind] or is_small else 0
        if (
            stop <= place
            or _is_renamed(segments, kind, absence, usual)
            or (is_small and _has_turnover(segments, start))
        ):
            continue
        # So small a member may simply have left, and is told of once.
        is_outage = bool(outages[place, kind]) and not is_small
        told = found.get((kind, start))
        run = range(told.run.start if told else place, stop if is_outage else place + 1)
        is_sure = is_outage and scores[stop - 1, kind] > tuning.SURE_STOP * max(
            limit, lapse, scores[place, kind] / outages[place, kind]
        )
        is_sure = is_sure and not _is_relabelled(segments, start, usual)
        margin = float(max(outages[place, kind], starts[place, kind]))
        found[kind, start] = _stopped(segments, kind, start, run, margin, bool(is_sure), run.stop < absence.stop)
    yield from found.values()


def _costs(segments: Segments, began: Ints) -> Floats:
    """Minus the log of the chance of no rows, by what was known of each segment when its absence `began`."""
    evidence, rows, rhythm = segments.evidence, segments.rows, segments.evidence.rhythm
    span, due = 4 * rhythm.warm_up, segments.lowest_share * segments.labelled
    swings = np.minimum(or_zero(ratio((rows - due) ** 2, due)), due + tuning.LUCKY_SWING**2)
    judged = sum_before(due > 0, span)
    dispersion = (sum_before(swings, span) + 1) / (judged + 1) + 1e-6
    # By the negative binomial. The same formula serves counts that are steadier than luck, as in a panel.
    weight = np.log(dispersion) / (dispersion - 1) * (judged >= rhythm.warm_up) * segments.is_dependable
    weekday = began + (np.arange(len(rows))[:, None] - began) % rhythm.week
    pasts = segments.past_shares
    held = [_at(np.fmin(*pasts[:2]), began), *(_at(it, np.minimum(weekday, len(rows) - 1)) for it in pasts[3:])]
    share = or_zero(np.fmin.reduce(held)) * ~evidence.is_holiday[:, None]
    return np.asarray(share * segments.labelled * _at(weight, began))


def _at(values: np.ndarray, places: Ints) -> np.ndarray:
    """For each partition and segment, the segment's value at another partition."""
    return np.asarray(values.take(places * values.shape[1] + np.arange(values.shape[1])))


def _succeeded_at(segments: Segments, kind: int, absence: range) -> int:
    """Where a new label appears that spells it out, as `late - weather` does `late`; else the absence's end."""
    labels, rows = segments.split.labels, segments.rows
    longer = re.compile(rf"\s*{re.escape(labels[kind])}(?![^\W_])", re.IGNORECASE)
    new = [it for it in np.flatnonzero(~rows[: absence.start].any(axis=0)).tolist() if longer.match(labels[it])]
    return absence.start + int(np.argmax(np.append(rows[absence][:, new].any(axis=1), True)))


def _is_renamed(segments: Segments, kind: int, absence: range, share: float) -> bool:
    """Whether new labels gained its rows just as it lost them. Where new ones are common, one must match closely."""
    rhythm, start, rows = segments.evidence.rhythm, absence.start, segments.rows
    before, after = np.flatnonzero(segments.seen[:start])[-2:][0], absence[: rhythm.shift_length]
    then, now = (rows[at].sum(axis=0) / segments.labelled[at].sum() for at in ([before], after))
    has_faded = then[kind] < share / 2  # as one release does while the next is rolled out
    handover = 2 * rhythm.warm_up if has_faded else rhythm.shift_length
    oldest, lately = (max(start - back, 1) for back in (4 * rhythm.warm_up, handover))
    is_new = ~rows[oldest - 1 : lately].any(axis=0) & rows[: start + 2].any(axis=0)
    joined = ~rows[: max(oldest, rhythm.shift_length)].any(axis=0) & rows[:lately].any(axis=0)
    if (joined & (now >= tuning.NOTABLE_SHARE / 2)).sum() >= tuning.HABIT:
        is_new &= (np.abs(now - share) < share / 4) | has_faded
    return bool(now[is_new].sum() > share / 2 and (has_faded or (now - then)[is_new].sum() >= then[kind] / 2))


def _is_relabelled(segments: Segments, start: int, share: float) -> bool:
    """Whether a segment so large that the table would feel its loss left no rows missing."""
    totals, week = segments.labelled[:, 0], segments.evidence.rhythm.week
    before = totals[start % week : start : week][-4:]
    return bool(share > tuning.MIN_ROWS_CHANGE and totals[start] > (1 - share / 2) * np.median(before))


def _first_joined(segments: Segments) -> int:
    """The partition by which a segment that was not there at first had come to stay; past the end if none has."""
    is_there, rhythm = segments.rows > 0, segments.evidence.rhythm
    is_new = ~is_there[np.flatnonzero(segments.seen)[: rhythm.warm_up]].any(axis=0)
    has_stayed = (sum_before(is_there[:, is_new], rhythm.warm_up) >= rhythm.shift_length).any(axis=1)
    return int(np.argmax(np.append(has_stayed, True)))


def _has_turnover(segments: Segments, place: int) -> bool:
    """Whether segments had joined or left before."""
    is_there, length = segments.rows[:place][segments.seen[:place]] > 0, segments.evidence.rhythm.shift_length
    is_lasting = is_there.sum(axis=0) >= length
    return bool((is_lasting & ~(is_there[:length].any(axis=0) & is_there[-length:].any(axis=0))).any())


def _stopped(
    segments: Segments, kind: int, start: int, run: range, margin: float, is_sure: bool, is_learned: bool
) -> Suspect:
    evidence, column, (name, advice) = segments.evidence, segments.split.column, segments.name(kind)
    usual, key = float(segments.past_shares[0][start, kind]), SeriesKey("segment_gap", column, f"{start}.{kind}")
    message = f"no rows with {name} {evidence.when(range(start, run.stop))}; "
    ending = ". Its absence after that is taken as the new normal" * is_learned
    message += f"it had been {wording.percent(usual)} of rows{ending}{advice}"
    # An acceptance goes by this name, and must not cover the next hidden value to stop.
    since = wording.day(evidence.partitions.start(start))
    segment = name if name.startswith(f"{column} = ") else f"{name}, gone since {since}"
    shares = ratio(segments.rows[:, kind], segments.labelled[:, 0])
    details: dict[str, Any] = {
        "observed": 0.0,
        "expected": usual,
        "segment": segment,
        "shift": is_learned,
        "series": key,
    }
    details["active"] = not is_learned and evidence.is_ongoing(run, segments.seen)
    severity = evidence.aged(Severity.ERROR, run) if is_sure else Severity.WARN
    finding = evidence.finding(Check.COMPLETENESS, column, severity, Symptom.GAP, run, message, **details)
    series = unbanded(f"share of {name}", Check.COMPLETENESS, column, shares, usual)
    return Suspect(finding, series, run, margin, 10 + np.log(usual))


def drops(segments: Segments) -> Iterator[Suspect]:
    """A drop in a segment's share is a surge in that of all the others."""
    watch = segments.watch(Check.ROW_COUNT)
    kinds = np.flatnonzero(segments.lowest_share.max(axis=0) >= tuning.MIN_SHARE_RISE)
    rows = segments.rows[:, kinds]
    shares = watch.shares(segments.labelled - rows, segments.labelled, tuning.MIN_SHARE_RISE, tuning.MIX_CAUTION)
    if not shares:
        return
    is_low = (rows > 0) & ((1 - shares.observed) * tuning.MIN_SEGMENT_FACTOR < 1 - shares.highest)
    for surge in watch.swings(shares, is_low & segments.is_dependable[:, kinds]):
        if len(surge.run) > 1 and not rows[surge.run[1:], surge.kind].any():
            continue  # the day on which it stopped
        (name, advice), seen, usual = segments.name(kinds[surge.kind]), 1 - surge.observed, 1 - surge.usual
        key = SeriesKey("segment_drop", watch.column, f"{surge.run.start}.{surge.kind}")
        message = f"{name} has {wording.percent(seen)} of rows {watch.evidence.when(surge.run)}, "
        message += f"against {wording.percent(usual)} before"
        it = watch.suspect(shares, surge, key, Symptom.LOW, message, f"share of {name}", 0, advice, segment=name)
        rest = it.series
        series = replace(
            rest, observed=1 - rest.observed, expected=1 - rest.expected, lower=1 - rest.upper, upper=1 - rest.lower
        )
        lower = float(series.lower[surge.run.start])
        yield replace(
            it, series=series, finding=replace(it.finding, observed=seen, expected=usual, lower=lower, upper=1.0)
        )
