"""The query that returns an incident's offending rows."""

from __future__ import annotations

from collections.abc import Mapping

from profiler.checks.values.views import ALL_VIEWS
from profiler.model.calendar import wall_second
from profiler.model.findings import Check, Finding, Symptom
from profiler.model.result import TableResult
from profiler.sql import causes
from profiler.sql.scope import Scope


def offending_rows(lead: Finding, table: TableResult, scopes: Mapping[str, Scope]) -> str | None:
    """None where the fault is rows that are not there."""
    scope = scopes[table.name]
    if lead.check is Check.PRIMARY_KEY:
        return causes.duplicate_rows(scope, lead.columns)
    if lead.check is Check.RELATIONSHIPS:
        key = next(key for key in table.shape.foreign_keys if (key.columns, key.parent) == (lead.columns, lead.parent))
        return causes.orphan_rows(scope, key, scopes[key.parent]) if key.parent in scopes else None
    if lead.check not in (Check.ROW_COUNT, Check.NULLS, Check.VALUES) or any(
        name not in scope.table.kinds for name in lead.columns
    ):
        return None
    clock = scope.clock
    during = (
        [clock.between(*(wall_second(at, scope.zone) for at in (lead.start, lead.end)))]
        if clock and lead.start and lead.end
        else []
    )
    if lead.check is Check.NULLS:
        return causes.rows_where(scope, *during, scope.is_missing(lead.columns[0]))
    if clock and lead.symptom is Symptom.FUTURE_DATES:
        return causes.rows_where(scope, clock.since(clock.end))
    if clock and lead.symptom is Symptom.ANCIENT_DATES and table.first_time:
        return causes.rows_where(scope, clock.before(wall_second(table.first_time, scope.zone)))
    if not during or lead.symptom is Symptom.VANISHED_CATEGORY:
        return None
    if lead.check is Check.VALUES and (condition := offending_values(lead, scope)):
        return causes.rows_where(scope, *during, condition)
    if lead.check is Check.ROW_COUNT or lead.columns[0] not in table.shape.measures:
        return causes.rows_where(scope, *during)
    is_low = lead.symptom is Symptom.LOW if lead.observed is None else lead.observed < (lead.expected or 0)
    column = scope.column(lead.columns[0])
    return causes.rows_where(scope, *during, f"{column} IS NOT NULL", order=column if is_low else f"{column} DESC")


def offending_values(lead: Finding, scope: Scope) -> str | None:
    """The condition that picks out the bad values, where the symptom has one."""
    view = ALL_VIEWS.get(lead.series.view) if lead.series else None
    return view.offenders(scope, lead.columns[0]) if view else None
