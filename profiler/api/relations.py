"""Measure and judge what must add up in one table, and between it and its parents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from profiler.checks.evidence import CheckResult, Evidence, moved
from profiler.checks.relations import children, rules
from profiler.checks.relations.invariants import Trial
from profiler.measure.columns import ColumnPass
from profiler.measure.families import read_counts
from profiler.measure.survey import Survey
from profiler.measure.tallies import read_balances, read_tallies
from profiler.model.errors import QueryError
from profiler.model.families import Family, FamilyCounts, Tally
from profiler.model.findings import Check, NotEvaluated
from profiler.model.invariants import Form, Held, Invariant, Rule
from profiler.model.metric import READ, MetricKey
from profiler.model.partitions import Partitions
from profiler.model.profile import Profile
from profiler.model.result import TableResult
from profiler.model.shape import Shape
from profiler.model.table import Origin, find_name
from profiler.sql.expression import columns_in


@dataclass
class Relations:
    checked: CheckResult = field(default_factory=CheckResult)
    held: list[Held] = field(default_factory=list)
    families: list[FamilyCounts] = field(default_factory=list)

    def tried(self, survey: Survey, invariant: Invariant, tally: Tally, partitions: Partitions | None) -> CheckResult:
        held, result = Trial(survey.name, invariant, tally, partitions, survey.settings).judged()
        self.held += [held] if held else []
        return result

    def failed(self, subject: Invariant | Rule, reason: str) -> None:
        """One that was only nominated is dropped."""
        if isinstance(subject, Rule):
            kind = "metric" if subject.is_metric else "rule"
            self.held.append(Held(subject, error=f"{subject.place}: the {kind} {subject.name} cannot be run: {reason}"))
        elif subject.origin is not Origin.INFERRED:
            self.held.append(Held(subject, error=f"the invariant {subject.name} cannot be checked: {reason}"))


def within_table(survey: Survey, columns: ColumnPass, evidence: Evidence | None) -> Relations:
    partitions, found = evidence.partitions if evidence else None, Relations()
    tallies = read_tallies(survey, partitions, columns)
    for subject, reason in tallies.failed.items():
        found.failed(subject, reason)
    for subject, tally in tallies.counted.items():
        if isinstance(subject, Invariant):
            found.checked.add(found.tried(survey, subject, _when_settled(subject, tally, evidence), partitions))
            continue
        names = _columns_of(subject, survey)
        found.held.append(Held(subject, float(tally.rows.sum()), 0 if subject.is_metric else float(tally.odd.sum())))
        if not subject.is_metric:
            found.checked.add(rules.broken(survey.name, subject, names, tally, partitions))
        elif evidence:
            found.checked.add(rules.metric(evidence, subject, names, tally))
    for subject, tally in tallies.untimed.items():
        if isinstance(subject, Invariant):
            _, result = Trial(survey.name, subject, tally, None, survey.settings).judged()
        else:
            result = rules.broken(survey.name, subject, _columns_of(subject, survey), tally, None)
        found.checked.findings += [
            replace(it, message=f"{it.message} of those with no usable time") for it in result.findings
        ]
        odd = float(tally.odd.sum())
        found.held = [replace(it, broken=it.broken + odd) if it.subject == subject else it for it in found.held]
    for rule in (*survey.settings.rules, *survey.settings.metrics):
        if rule not in tallies.counted and rule not in tallies.failed:
            found.held.append(Held(rule))
            found.checked.not_evaluated.append(NotEvaluated(Check.RULE, (rule.name,), "no partitions to judge"))
    for invariant, entries in read_balances(survey, columns.aggregates):
        if isinstance(entries, str):
            found.failed(invariant, entries)
            continue
        found.checked.add(found.tried(survey, invariant, _when_settled(invariant, entries, evidence), partitions))
        if invariant.origin is Origin.INFERRED and found.held and found.held[-1].subject is invariant:
            break
    return found


def _columns_of(rule: Rule, survey: Survey) -> tuple[str, ...]:
    return tuple(column.name for column in columns_in(rule.sql, survey.scope.table))


def _when_settled(invariant: Invariant, tally: Tally, evidence: Evidence | None) -> Tally:
    """A row is wrong at once, unless one of its figures is yet to change. An entry may be loaded in parts."""
    if evidence is None:
        return tally
    tally, is_judged = tally.by(evidence.partitions), np.ones(len(evidence.partitions), dtype=bool)
    for name in invariant.columns:
        is_moving = name in evidence.shape.settles_after and not evidence.shape.fills_in(name)
        if invariant.form is Form.BALANCE or (is_moving and invariant.form is Form.EQUALS):
            is_judged &= evidence.settled(name)
    return Tally(tally.seconds, tally.rows * is_judged, tally.odd * is_judged, tally.total * is_judged)


def with_parents(
    own: Survey, table: TableResult, families: Sequence[Family], surveys: Mapping[str, Survey]
) -> Relations:
    """`own` is the child as it is stored, and `surveys` have it with any time that it has borrowed."""
    found, timed = Relations(), surveys[own.name]
    for family in families:
        try:
            counts = read_counts(own, timed, family, surveys[family.key.parent])
        except QueryError as error:
            reason = f"it could not be held against {family.key.parent}: {error}"
            found.checked.not_evaluated.append(NotEvaluated(Check.ROW_COUNT, family.key.columns, reason))
            continue
        if counts:
            found.families.append(counts)
            found.checked.add(_on_own_clock(_judged(found, timed, table, counts), counts.partitions, table))
    tried = {(it.subject.terms, it.subject.column.casefold()) for it in found.held if isinstance(it.subject, Invariant)}
    for invariant in own.settings.invariants:
        if (
            invariant.parent
            and (invariant.terms, invariant.column.casefold()) not in tried
            and own.engine.withheld is None
        ):
            parent = surveys.get(find_name(invariant.parent, list(surveys)) or "")
            is_misspelt = parent and not parent.scope.table.find(invariant.column)
            lacking = f"column {invariant.column!r}" if is_misspelt else f"foreign key from {own.name} that leads to it"
            found.failed(invariant, f"{invariant.parent} has no {lacking}")
    return found


def _judged(found: Relations, child: Survey, table: TableResult, counts: FamilyCounts) -> CheckResult:
    result, partitions = CheckResult(), counts.partitions
    for invariant, tally in counts.totals.items():
        if invariant.origin is not Origin.INFERRED and not tally.rows.any():
            reason = f"no row of {invariant.parent} is old enough to have all of its rows here"
            result.not_evaluated.append(NotEvaluated(Check.VALUES, invariant.columns, reason))
        result.add(found.tried(child, invariant, tally.by(partitions) if partitions else tally, partitions))
    if partitions:
        profile, complete = (
            Profile(partitions, {MetricKey(READ): counts.parents.by(partitions).rows}),
            range(1, len(partitions)),
        )
        as_of = child.scope.as_of
        evidence = Evidence(child.name, profile, child.census, Shape(), child.settings, as_of, complete, table.country)
        result.add(children.check(evidence, counts))
    return result


def _on_own_clock(result: CheckResult, source: Partitions | None, table: TableResult) -> CheckResult:
    """All of a table's charts share its partitions."""
    if source and table.profile:
        return replace(
            result, series={key: moved(it, source, table.profile.partitions) for key, it in result.series.items()}
        )
    return replace(result, findings=[replace(finding, series=None) for finding in result.findings], series={})
