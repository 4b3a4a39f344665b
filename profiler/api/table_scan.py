"""One table's way from its survey to its incidents."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import timedelta
from threading import Lock

from profiler.api.relations import Relations, within_table
from profiler.checks import segments, timing
from profiler.checks.contents.judge import has_contents_to_judge, with_contents
from profiler.checks.evidence import CheckResult, Evidence, stated_severity
from profiler.checks.exact import with_keys
from profiler.checks.history.untimed import by_commits
from profiler.checks.hourly_grain import judge_with_days
from profiler.checks.judge import judge
from profiler.checks.writes.deletes import mass_deletes
from profiler.checks.writes.judge import has_no_steady_past, judge_writes, merged, with_bad_writes, with_whole_loads
from profiler.config.spec import Spec, TableSettings
from profiler.incidents.causes import explained
from profiler.incidents.grouping import incidents_of
from profiler.measure.columns import ColumnPass, build_profile
from profiler.measure.consistency import check_pass
from profiler.measure.contents import start_reading
from profiler.measure.keys import TableKeys
from profiler.measure.segments import read_segments
from profiler.measure.survey import Survey, partitions_of
from profiler.measure.writes import Writes, read_deletes, read_writes
from profiler.metrics.numbers import FINITE
from profiler.metrics.parsing import NOT_JSON
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.calendar import Grain, moment_at
from profiler.model.description import Deferred, Description
from profiler.model.errors import TableError
from profiler.model.findings import Check, Finding, Incident, NotEvaluated, Severity, Symptom
from profiler.model.metric import READ, MetricKey
from profiler.model.partitions import Partitions
from profiler.model.profile import Aggregates
from profiler.model.result import TableResult
from profiler.sql.scope import Scope
from profiler.state.memory import Memory

_OLD_EXTRACT = timedelta(days=60)
# Scoring is thousands of tiny array steps. Threads that take turns at those spend longer on the turns.
_SCORING = Lock()


@dataclass(frozen=True, eq=False)
class Draft:
    """A table as judged before its keys are known."""

    result: TableResult
    checked: CheckResult
    columns: ColumnPass


def draft(survey: Survey, columns: ColumnPass, spec: Spec, pool: Executor | None) -> Draft:
    """An idle thread of `pool` may read the contents while the totals are judged."""
    partitions = partitions_of(survey)
    check_pass(survey, columns.aggregates)
    result = _with_totals(sketched(survey, spec), columns.aggregates)
    checked = CheckResult(notes=_notes(survey, columns.aggregates))
    for name, complaint in ((name, it) for name, it in columns.failed.items() if isinstance(name, str)):
        checks = (Check.NULLS, Check.VALUES) if name in survey.shape.measures else (Check.NULLS,)
        checked.not_evaluated += [
            NotEvaluated(check, (name,), f"the engine could not read it: {complaint}") for check in checks
        ]
    writes, deletes = read_writes(survey, spec), read_deletes(survey)
    if deletes:
        things = (survey.rows + survey.unjudged_rows) * survey.shape.landing.entity_share
        checked.findings += mass_deletes(
            survey.name, survey.shape, deletes.days, deletes.clock.column, things, len(survey.census.dates), spec.zone
        )
    if partitions is None or survey.census.span is None:
        checked.add(_with_writes(CheckResult(), None, writes, spec))
        return with_relations(Draft(result, checked, columns), within_table(survey, columns, None))

    evidence = _evidence(survey, partitions, columns.aggregates, spec)
    profile, complete, daily = evidence.profile, evidence.complete, evidence.profile
    if survey.grain is Grain.HOUR:
        days = Partitions.covering(partitions.edges[0], partitions.edges[-2], Grain.DAY, spec.zone)
        daily = build_profile(survey, days, columns.aggregates, survey.share)
    contents = start_reading(survey, daily, spec.history is not None, pool) if has_contents_to_judge(evidence) else None
    with _SCORING:
        if has_no_steady_past(evidence):
            judged = judge_writes(replace(evidence, complete=range(min(complete.start, 1), complete.stop)))
        elif survey.grain is Grain.HOUR:
            judged, evidence = judge_with_days(evidence, daily)
        else:
            judged, evidence = judge(evidence)
            judged = with_bad_writes(judged, evidence)
    read = contents() if contents else None
    with _SCORING:
        judged = with_contents(judged, evidence, daily, read) if read else judged
        judged = _with_writes(with_whole_loads(judged, evidence), evidence, writes, spec)
    checked.add(judged)
    parts = read_segments(survey, partitions)
    checked.add(segments.check(evidence, parts, judged.findings))
    result = replace(result, segment_names={alias: part.name for part in parts for alias in part.aliases})
    checked.notes += timing.unfinished_note(partitions, complete)
    silence = spec.as_of - partitions.start(len(partitions))
    is_old = silence > max(_OLD_EXTRACT, 6 * partitions.grain.length)
    result = replace(result, profile=profile, complete=complete, country=evidence.country, is_old_extract=is_old)
    return with_relations(Draft(result, checked, columns), within_table(survey, columns, evidence))


def with_relations(drafted: Draft, found: Relations) -> Draft:
    drafted.checked.add(found.checked)
    result = drafted.result
    return replace(drafted, result=replace(result, held=(*result.held, *found.held), families=tuple(found.families)))


def _evidence(survey: Survey, partitions: Partitions, columns: Aggregates, spec: Spec) -> Evidence:
    assert survey.census.span
    profile, country = build_profile(survey, partitions, columns, survey.share), survey.settings.country
    starts_whole = survey.census.span[0] < partitions.edges[0]
    complete = timing.complete_partitions(profile, spec.as_of, survey.shape, starts_whole)
    country = None if country == "none" else country
    return Evidence(survey.name, profile, survey.census, survey.shape, survey.settings, spec.as_of, complete, country)


def _with_writes(judged: CheckResult, by_axis: Evidence | None, writes: Writes | None, spec: Spec) -> CheckResult:
    partitions = writes and partitions_of(writes.survey)
    if not writes or not partitions:
        return judged
    evidence = _evidence(writes.survey, partitions, writes.columns, spec)
    evidence = replace(evidence, country=by_axis.country if by_axis else evidence.country)
    landing = evidence.shape.landing
    if landing.kind.repeats_ids:
        # By any other clock, old entities have more versions than new ones, which says nothing.
        judged = replace(judged, findings=[it for it in judged.findings if it.check is Check.COMPLETENESS])
    written = judge_writes(evidence, by_axis.profile if by_axis and landing.has_ages else None)
    return merged(judged, with_whole_loads(written, evidence), evidence, by_axis.partitions if by_axis else None)


def conclude(
    survey: Survey, drafted: Draft, keys: TableKeys, scopes: Mapping[str, Scope], spec: Spec, memory: Memory
) -> tuple[TableResult, list[Incident]]:
    if keys.error:
        raise TableError(keys.error)
    drafted.checked.not_evaluated += keys.not_evaluated
    result, findings = with_keys(drafted.result, drafted.checked, keys.checks, survey.census, survey.settings)
    result, findings = memory.review(survey, result, findings)
    result, findings = by_commits(result, findings, spec.as_of, survey.settings)
    findings = [_as_stated(finding, survey.settings) for finding in findings]
    # An earlier scan may say more of a fault that this one sees too.
    findings = list(
        {(f.check, f.columns, f.symptom) if f.symptom is Symptom.UNTIMED else f: f for f in findings}.values()
    )
    result = replace(result, deferred=_deferred(replace(survey, shape=result.shape), drafted.columns))
    return result, explained(incidents_of(result, findings), result, survey, scopes)


def _as_stated(finding: Finding, settings: TableSettings) -> Finding:
    """What is explained stays so, and a rule's own severity stands."""
    stated = {rule.name for rule in (*settings.rules, *settings.metrics) if rule.severity}
    severity = stated_severity(settings, finding.check, finding.columns)
    is_kept = severity is None or finding.severity is Severity.INFO or finding.rule in stated
    return finding if is_kept or severity is None else replace(finding, severity=severity)


def _deferred(survey: Survey, columns: ColumnPass) -> Deferred:
    def describe() -> Description:
        from profiler.describe.columns import described_by_scan

        return described_by_scan(survey, columns)

    return Deferred(describe)


def _with_totals(table: TableResult, columns: Aggregates) -> TableResult:
    totals = {key: round(values.sum()) for key, values in columns.values.items() if key.metric in (READ, PRESENT)}
    present = {key.column: total for key, total in totals.items() if key.metric is PRESENT}
    return replace(table, present=present, rows_read=totals.get(MetricKey(READ), 0))


def sketched(survey: Survey, spec: Spec) -> TableResult:
    """What is known of a table before its columns are measured."""
    first, last = (
        (moment_at(second, spec.zone) for second in survey.census.span) if survey.census.span else (None, None)
    )
    window, window_start = timing.window_of(survey.grain, spec.as_of, survey.shape.lag, spec.window)
    return TableResult(
        survey.name,
        table=survey.scope.table,
        shape=survey.shape,
        rows=survey.rows + survey.unjudged_rows,
        grain=survey.grain,
        first_time=first,
        last_time=last,
        history=survey.plan.history,
        window=window,
        window_start=window_start,
        owner=survey.settings.owner,
        tags=survey.settings.tags,
        # The flag that gates nothing wins. Otherwise a table's own setting is the more particular.
        fail_on=None if spec.fail_on == "never" and "fail_on" not in spec.yielding else survey.settings.fail_on,
    )


def _notes(survey: Survey, columns: Aggregates) -> list[str]:
    notes = [*survey.scope.table.notes, *survey.shape.notes, *survey.plan.notes]
    if survey.share and survey.census.span:
        notes.append(
            f"values and nulls are from a {wording.percent(survey.share)} sample; counts, gaps and keys are exact"
        )
    for name in survey.shape.measures:
        if MetricKey(FINITE, name) in columns.values:
            odd = round((columns.values[MetricKey(PRESENT, name)] - columns.values[MetricKey(FINITE, name)]).sum())
            what = "unreadable value" if survey.scope.columns[name].source else "NaN or infinite value"
            notes += [f"{name} has {wording.counted(odd, what)}, left out of its totals"] if odd else []
    for key, counts in columns.values.items():
        if key.metric is NOT_JSON and counts.any():
            notes.append(
                f"{key.column} is not valid JSON in {wording.counted(counts.sum(), 'row')}, which had no fields"
            )
    return notes
