"""Run the checks on a table's contents, hold them to one budget, and tell each fault once."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.checks import timing
from profiler.checks.contents import (
    clock,
    copies,
    counts,
    mix,
    numbers,
    segment_rows,
    segment_shares,
    segment_values,
    texts,
)
from profiler.checks.contents.habits import unexpected
from profiler.checks.contents.segment import Segments
from profiler.checks.contents.spread import Spread
from profiler.checks.contents.suspect import Suspect, Watch
from profiler.checks.contents.telling import told_once
from profiler.checks.evidence import CheckResult, Evidence
from profiler.infer import vocabulary
from profiler.infer.names import last_word
from profiler.metrics.sequence import FIRST_ID
from profiler.model.contents import Contents, SampledRows
from profiler.model.findings import Check, Finding, NotEvaluated, Symptom
from profiler.model.profile import Profile
from profiler.model.table import Kind

# Their values give way to new ones as time passes.
_PASSING = vocabulary.CALENDAR_PARTS | vocabulary.RELEASES | vocabulary.TIME_WORDS | {"campaign"}


def has_contents_to_judge(evidence: Evidence) -> bool:
    return len(evidence.complete) > evidence.rhythm.warm_up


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
    if evidence.shape.is_by_last_write:
        suspects = [it for it in suspects if it.finding.symptom in (Symptom.FORMAT, Symptom.PLACEHOLDER)]
        result.notes.append("segments and the mix of values are not watched, as updates move rows to later partitions")
    for suspect in unexpected(suspects, evidence):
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
    series = len(sample.columns if sample else ()) + sum(1 + len(it.measures) for it in contents.splits) + 1
    yield from counts.missed_beats(Watch(evidence, "", series, Check.COMPLETENESS))
    yield from counts.at_a_limit(Watch(evidence, "", series, Check.ROW_COUNT))
    for name in evidence.profile.columns_with(FIRST_ID):
        yield from counts.holes(Watch(evidence, name, series, Check.ROW_COUNT))
    if axis.kind is not Kind.DATE:
        yield from clock.shifted(Watch(evidence, axis.column, series))
    varied = {name for name, it in sample.columns.items() if len(it.distinct) > 3 * tuning.MANY} if sample else ()
    for split in contents.splits:
        yield from _of_split(Segments(evidence, split, series), varied)
    if sample:
        if sample.holds_copies:
            yield from copies.check(Watch(evidence, "", series, Check.ROW_COUNT), sample)
        counted = {split.column for split in contents.splits}
        for name in sample.columns:
            yield from _of_column(Watch(evidence, name, series), sample, name in counted)


def _of_split(segments: Segments, varied: Collection[str]) -> Iterator[Suspect]:
    split, rows, present = segments.split, segments.rows, segments.labelled[:, 0]
    yield from segment_rows.stops(segments)
    yield from segment_rows.drops(segments)
    for name in split.measures:
        yield from segment_values.moves(segments, name)
        yield from segment_shares.odd_values(segments, name, name in varied)
    for name in split.present:
        yield from segment_shares.nulls(segments, name) if name != split.column else ()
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
            yield from texts.check(spread, varies[:, None], is_counted)
        yield from mix.check(spread, varies[:, None], is_counted)
