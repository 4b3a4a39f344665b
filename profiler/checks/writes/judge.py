"""Judge a table by its writes, and tell each fault once although two clocks may show it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from profiler.checks.evidence import CheckResult, Evidence, moved
from profiler.checks.values.units import UNIT_SYMPTOMS
from profiler.checks.volume import row_count
from profiler.checks.writes import batches, columns, copies, deletes, labels, stages, volume
from profiler.model import wording
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.landing import TableKind
from profiler.model.metric import ROWS
from profiler.model.partitions import Partitions
from profiler.model.profile import Profile


def judge_writes(evidence: Evidence, by_creation: Profile | None = None) -> CheckResult:
    result = volume.check(evidence)
    if evidence.shape.landing.kind is TableKind.APPEND:  # of rows that come late, only whether they still do
        return CheckResult([finding for finding in result.findings if finding.check is Check.RECENCY], result.series)
    result.add(columns.check(evidence, by_creation))
    result.add(stages.check(evidence))
    if by_creation:
        flags = deletes.mass_flags(evidence, by_creation)
        result.add(labels.check(evidence, by_creation))
        result.findings = [*flags, *(it for it in result.findings if all(it.columns != flag.columns for flag in flags))]
    return result


def with_bad_writes(judged: CheckResult, evidence: Evidence) -> CheckResult:
    """For a table that has no second clock: what its baselines are too young, or too easily led, to show."""
    landing = evidence.shape.landing
    if landing.kind.repeats_ids and evidence.shape.time == landing.written_at:
        direct = columns.check(evidence)
        direct.add(stages.check(evidence))
    elif landing.kind.overwrites and not landing.written_at:
        direct = columns.check(evidence)
        direct.findings = [finding for finding in direct.findings if finding.symptom in UNIT_SYMPTOMS]
    else:
        return judged
    for finding in direct.findings:
        alike = [it for it in judged.findings if it.check in (Check.VALUES, Check.NULLS) and _overlap(it, finding)]
        alike = [it for it in alike if it.columns == finding.columns or it.symptom is Symptom.VANISHED_CATEGORY]
        errors = [it for it in alike if it.severity is Severity.ERROR]
        is_longer = all(it.end and finding.end and it.end < finding.end for it in errors)
        if not errors or (finding.severity is Severity.ERROR and is_longer):
            assert finding.series
            judged.findings = [finding, *(it for it in judged.findings if it not in alike)]
            judged.series[finding.series] = direct.series[finding.series]
    return judged


def has_no_steady_past(evidence: Evidence) -> bool:
    """Whether the partitions of the time axis itself must be judged as writes are."""
    is_young = evidence.shape.landing.kind.repeats_ids and len(evidence.complete) <= evidence.rhythm.warm_up
    return evidence.shape.is_by_last_write or is_young


def with_whole_loads(judged: CheckResult, evidence: Evidence) -> CheckResult:
    """What it means for a log or a snapshot when a partition holds every entity, or does not."""
    landing, findings = evidence.shape.landing, judged.findings
    if evidence.shape.time != landing.written_at or not landing.kind.repeats_ids:
        return judged
    if landing.kind is TableKind.LOG:
        return replace(judged, findings=batches.told_once(findings, evidence))
    short = copies.partial_copies(evidence, row_count.SERIES if row_count.SERIES in judged.series else volume.SERIES)
    findings = [*short, *(it for it in findings if not any(_is_same(it, other) for other in short))]
    # One measure's total may be the same as in the last copy by chance. It takes all of them.
    findings = [it for it in findings if it.symptom is not Symptom.FROZEN] + copies.identical_copies(evidence)
    findings += copies.missing_copies(evidence) if has_no_steady_past(evidence) else []
    is_sized = np.count_nonzero(evidence.profile[ROWS][: evidence.complete.stop]) >= 3
    not_evaluated = [entry for entry in judged.not_evaluated if entry.check is not Check.ROW_COUNT or not is_sized]
    return replace(judged, findings=findings, not_evaluated=not_evaluated)


def merged(judged: CheckResult, written: CheckResult, writes: Evidence, partitions: Partitions | None) -> CheckResult:
    """`judged` is by the time axis, whose `partitions` the charts share."""
    assert writes.shape.time
    charts = written.series if partitions and partitions.grain is writes.grain else {}
    series = {key: moved(it, writes.partitions, partitions) for key, it in charts.items() if partitions}
    # Young rows have yet to reach their later labels. Whether any row still does, the writes show.
    moving = writes.shape.settles_after
    findings = [
        it for it in judged.findings if it.symptom is not Symptom.VANISHED_CATEGORY or it.columns[0] not in moving
    ]
    for finding in written.findings:
        finding = replace(finding, clock=writes.shape.time.column, series=finding.series if charts else None)
        findings = _with(finding, findings)
    if count := writes.census.future:
        name = writes.shape.time.column
        message = f"{name} is in the future in {wording.counted(count, 'row')}, whose writes cannot be judged"
        ahead = Finding(
            writes.table, Check.VALUES, (name,), Severity.WARN, Symptom.FUTURE_DATES, message, observed=count
        )
        findings.append(replace(ahead, active=True, clock=name))
    findings = [_with_newest_write(finding, writes, written.findings) for finding in findings]
    # What one clock could judge was judged.
    unjudged = {entry.check for entry in written.not_evaluated} | {Check.PRIMARY_KEY, Check.RELATIONSHIPS}
    if writes.shape.landing.kind is TableKind.APPEND:
        unjudged = set(Check)
    not_evaluated = [entry for entry in judged.not_evaluated if entry.columns or entry.check in unjudged]
    return CheckResult(
        findings, judged.series | series, not_evaluated if partitions else written.not_evaluated, judged.notes
    )


def _with(written: Finding, findings: Sequence[Finding]) -> list[Finding]:
    if written.check in (Check.RECENCY, Check.ROW_COUNT):
        alike = [it for it in findings if _is_same(it, written) and it.severity is not Severity.INFO]
        if not alike:
            is_excused = any(_is_same(it, written) for it in findings)
            return list(findings) if is_excused else [*findings, written]
        severity = max((written.severity, *(it.severity for it in alike)), key=lambda severity: severity.rank)
        if written.check is Check.RECENCY and written.start and alike[0].start and written.start < alike[0].start:
            return [replace(written, severity=severity), *(it for it in findings if it is not alike[0])]
        return [replace(it, severity=severity) if it is alike[-1] else it for it in findings]
    # A bad update spoils rows of any age, and so shows all along the time axis.
    echoes = [
        it
        for it in findings
        if (it.check, it.columns, it.clock) == (written.check, written.columns, None)
        and it.start
        and written.end
        and it.start < written.end
    ]
    if any(it.severity.rank > written.severity.rank and _overlap(it, written) for it in echoes):
        return list(findings)
    return [written, *(it for it in findings if it not in echoes)]


def _with_newest_write(finding: Finding, writes: Evidence, written: Sequence[Finding]) -> Finding:
    """Say whether the feed has stopped, or only its new rows."""
    if finding.check is not Check.RECENCY or finding.clock or finding.start is None or not writes.census.span:
        return finding
    newest = writes.partitions.start(len(writes.partitions) - 1)
    if any(it.check is Check.RECENCY for it in written) or newest <= finding.start + 2 * writes.grain.length:
        return finding
    return replace(finding, message=f"{finding.message}. Older rows were still being written on {wording.day(newest)}")


def _is_same(one: Finding, other: Finding) -> bool:
    kinds = [(it.check, it.symptom, it.segment) for it in (one, other)]
    return kinds[0] == kinds[1] and one.check in (Check.RECENCY, Check.ROW_COUNT) and _overlap(one, other)


def _overlap(one: Finding, other: Finding) -> bool:
    return bool(
        one.start and one.end and other.start and other.end and one.start <= other.end and other.start <= one.end
    )
