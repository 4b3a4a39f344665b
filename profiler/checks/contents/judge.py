"""Run the checks on a table's contents, hold them to one budget, and tell each fault once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.checks import timing
from profiler.checks.contents import clock, copies, counts, mix, numbers, segment_rows, segment_values, texts
from profiler.checks.contents.segment import Segments
from profiler.checks.contents.spread import Spread
from profiler.checks.contents.suspect import Suspect, Watch
from profiler.checks.contents.telling import told_once
from profiler.checks.evidence import CheckResult, Evidence
from profiler.checks.writes.judge import has_no_steady_past
from profiler.infer import vocabulary
from profiler.infer.names import last_word
from profiler.metrics.sequence import FIRST_ID
from profiler.model.contents import Contents, SampledRows
from profiler.model.findings import Check, Finding, NotEvaluated, Severity
from profiler.model.profile import Profile
from profiler.model.table import Kind

# Their values give way to new ones as time passes.
_PASSING = vocabulary.CALENDAR_PARTS | vocabulary.RELEASES | vocabulary.TIME_WORDS


def has_steady_contents(evidence: Evidence) -> bool:
    return len(evidence.complete) > evidence.rhythm.warm_up and not has_no_steady_past(evidence)


def with_contents(judged: CheckResult, evidence: Evidence, daily: Profile, contents: Contents) -> CheckResult:
    """Hours hold too few rows, so at that grain the contents are judged by day."""
    by_day = evidence
    if daily is not evidence.profile:
        complete = timing.complete_partitions(daily, evidence.as_of, evidence.shape, starts_whole=False)
        by_day = replace(evidence, profile=daily, complete=complete)
    found = judge_contents(by_day, contents, judged.findings)
    days = daily.partitions.indices_of(evidence.partitions.edges[:-1])
    for key, it in found.series.items():
        lines = {name: getattr(it, name)[days] for name in ("observed", "expected", "lower", "upper")}
        found.series[key] = replace(it, **lines)
    judged.findings = []
    judged.add(found)
    return judged


def judge_contents(evidence: Evidence, contents: Contents, known: Sequence[Finding]) -> CheckResult:
    """The `known` findings, with what they do not already tell."""
    result = CheckResult(list(known))
    for name, complaint in contents.failed.items():
        result.not_evaluated.append(NotEvaluated(Check.VALUES, (name,), f"the engine could not sample it: {complaint}"))
    suspects = [it for it in _suspects(evidence, contents) if not evidence.rule(*_subject(it.finding)).ignore]
    for suspect in _within_budget(suspects, evidence):
        assert suspect.finding.series
        result.findings = told_once(result.findings, replace(suspect.finding, is_detail=True))
        if result.findings[-1].series is suspect.finding.series:
            result.series[suspect.finding.series] = suspect.series
    return result


def _subject(finding: Finding) -> tuple[Check, str]:
    return finding.check, "".join(finding.columns)


def _suspects(evidence: Evidence, contents: Contents) -> Iterator[Suspect]:
    sample, axis = contents.sample, evidence.shape.time
    assert axis
    series = len(sample.columns if sample else ()) + sum(1 + len(it.logs) for it in contents.splits) + 1
    yield from counts.missed_beats(Watch(evidence, "", series, Check.COMPLETENESS))
    yield from counts.at_a_limit(Watch(evidence, "", series, Check.ROW_COUNT))
    for name in evidence.profile.columns_with(FIRST_ID):
        yield from counts.holes(Watch(evidence, name, series, Check.ROW_COUNT))
    if axis.kind is not Kind.DATE:
        yield from clock.shifted(Watch(evidence, axis.column, series))
    for split in contents.splits:
        yield from _of_split(Segments(evidence, split, series))
    if sample:
        if sample.holds_copies:
            yield from copies.check(Watch(evidence, "", series, Check.ROW_COUNT), sample)
        counted = {split.column for split in contents.splits}
        for name in sample.columns:
            yield from _of_column(Watch(evidence, name, series), sample, name in counted)


def _of_split(segments: Segments) -> Iterator[Suspect]:
    split, rows, present = segments.split, segments.rows, segments.labelled[:, 0]
    yield from segment_rows.stops(segments)
    yield from segment_rows.drops(segments)
    for name in split.logs:
        yield from segment_values.moves(segments, name)
    for name in split.present:
        yield from segment_values.nulls(segments, name) if name != split.column else ()
    kinds = np.flatnonzero(rows.max(axis=0, initial=0) >= tuning.FEWEST_IN_A_SURGE)
    labels, varies = (
        [split.labels[kind] for kind in kinds.tolist()],
        mix.varies((rows > 0).sum(axis=1), present)[:, None],
    )
    yield from mix.surging_values(segments.watch(Check.VALUES), labels, rows[:, kinds], segments.total, present, varies)


def _of_column(watch: Watch, sample: SampledRows, is_counted: bool) -> Iterator[Suspect]:
    name, values = watch.column, sample.columns[watch.column]
    if sample.kinds[name].is_time:
        yield from clock.lost(watch, sample.places, values.codes)
    elif len(values.distinct) > 1 and (values.is_text or name not in sample.ids):
        spread = Spread(watch, sample.places, values)
        if name in watch.evidence.shape.measures:
            yield from numbers.check(spread)
            return
        varies = mix.varies(spread.distinct, spread.present) & (last_word(name) not in _PASSING)
        if values.is_text and sample.kinds[name] is not Kind.BOOLEAN:
            yield from texts.check(spread, varies[:, None])
        yield from mix.check(spread, varies[:, None], is_counted)


def _within_budget(suspects: Sequence[Suspect], evidence: Evidence) -> list[Suspect]:
    """Oldest and plainest first. In a table whose contents often jump, a borderline jump must outdo the earlier."""
    kept, past = [], dict[int, float]()
    memory = tuning.TAIL_WARM_UPS * evidence.rhythm.warm_up
    for suspect in sorted(suspects, key=lambda it: (it.run.start, -it.plainness)):
        start = suspect.run.start
        ranked = sorted((margin for then, margin in past.items() if start - memory <= then < start), reverse=True)
        ranked = [margin for margin in ranked if margin < tuning.CLEAR_BANDS]
        needed = ranked[tuning.TOLERATED_ALARMS] * tuning.ALARM_STEP if len(ranked) > tuning.TOLERATED_ALARMS else 0
        past[start] = max(past.get(start, 0), suspect.margin)
        if suspect.margin >= needed or suspect.finding.severity is Severity.ERROR:
            kept.append(suspect)
    return kept
