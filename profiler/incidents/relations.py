"""The query for the rows behind a broken rule or invariant, or for the parents behind a finding on their children."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from profiler.model.calendar import wall_second
from profiler.model.findings import Finding, Symptom
from profiler.model.invariants import Invariant, Rule
from profiler.model.result import TableResult
from profiler.sql import invariants
from profiler.sql.causes import rows_where
from profiler.sql.expression import with_fields
from profiler.sql.families import Join
from profiler.sql.scope import Scope


def offending_relation(lead: Finding, table: TableResult, scopes: Mapping[str, Scope]) -> str:
    scope = scopes[table.name].live
    subject = next((it.subject for it in table.held if it.subject.name == lead.rule), None)
    if lead.parent:
        key = next(it.family.key for it in table.families if _is_of(lead, it.family.key.parent, it.family.key.columns))
        parent = scopes[lead.parent].live
        return _parents(lead, Join(replace(scope, alias="d"), key, parent), subject)
    if isinstance(subject, Rule):
        if subject.is_metric:
            return rows_where(scope, *_during(lead, scope))
        return rows_where(scope, f"NOT ({with_fields(subject.sql, scope.table, scope.column)})")
    assert subject
    return rows_where(scope, *_during(lead, scope), invariants.breaks(scope, subject))


def _is_of(lead: Finding, parent: str, columns: tuple[str, ...]) -> bool:
    return parent == lead.parent and (lead.rule is not None or columns == lead.columns)


def _parents(lead: Finding, join: Join, total: Invariant | Rule | None) -> str:
    parent, during = join.parent, _during(lead, join.parent)
    if isinstance(total, Invariant):
        own = join.children_of_parent(f"SUM({invariants.formula_for_user(join.child, total)})")
        return rows_where(parent, *during, invariants.differs(parent.column(total.column), own, total.tolerance))
    if lead.symptom is Symptom.CHILDLESS:
        return rows_where(parent, *during, f"NOT EXISTS {join.children_of_parent('1')}")
    is_low = (lead.observed or 0) < (lead.expected or 0)
    return rows_where(parent, *during, order=join.children_of_parent("COUNT(*)") + ("" if is_low else " DESC"))


def _during(lead: Finding, scope: Scope) -> list[str]:
    if not (scope.clock and lead.start and lead.end):
        return []
    return [scope.clock.between(wall_second(lead.start, scope.zone), wall_second(lead.end, scope.zone))]
