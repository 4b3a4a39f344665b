"""The census, and the query that measures metrics."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from profiler.model.calendar import HOUR
from profiler.model.metric import MetricKey, Operand, Term
from profiler.model.table import Kind
from profiler.sql.clock import Clock
from profiler.sql.parsing import parsed_once
from profiler.sql.scope import Scope


def row_count(scope: Scope) -> str:
    return f"SELECT COUNT(*) {scope.rows()}"


def census(scope: Scope, clock: Clock, *conditions: str) -> str:
    """Rows, oldest and newest wall second for each hour."""
    wall, extremes = clock.extremes("wall")
    values = [f"{clock.slot_or_code(HOUR)} AS slot", f"{wall} AS wall"]
    rows = parsed_once(scope, scope.dialect.computed_once(values, scope.rows(*conditions)))
    return f"SELECT slot, COUNT(*), {extremes} FROM {rows} AS r GROUP BY 1"


def aggregates(
    scope: Scope, keys: Sequence[MetricKey | Term], groups: Sequence[str], where: Sequence[str], share: float | None
) -> str:
    """The `groups`, then one value for each key."""
    aliases: dict[str, str] = {}

    def shared(value: str) -> str:
        return aliases.setdefault(value, f"v{len(aliases)}")

    selected = [*map(shared, groups), *(f"{_aggregate(scope, key, shared)} AS a{i}" for i, key in enumerate(keys))]
    relation = scope.dialect.sampled(scope.table, share) if share else None
    grouping = f" GROUP BY {', '.join(str(place + 1) for place in range(len(groups)))}" if groups else ""
    values = [f"{value} AS {alias}" for value, alias in aliases.items()] or ["1 AS one"]
    rows = parsed_once(scope, scope.dialect.computed_once(values, scope.rows(*where, relation=relation)), relation)
    return f"SELECT {', '.join(selected)} FROM {rows} AS r{grouping}"


def frequent_labels(scope: Scope, name: str, conditions: Sequence[str], most: int) -> str:
    rows = scope.rows(scope.is_present(name), *conditions)
    return parsed_once(scope, f"SELECT {scope.label(name)}, COUNT(*) {rows} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most}")


def _aggregate(scope: Scope, key: MetricKey | Term, once: Callable[[str], str]) -> str:
    if isinstance(key, Term):
        return key.metric.sql(Operand(scope.dialect, key.value, key.kind, "", once, scope))
    value, kind = (scope.column(key.column), scope.table.kinds[key.column]) if key.column else ("", Kind.OTHER)
    return key.metric.sql(Operand(scope.dialect, value, kind, key.argument, once, scope, scope.columns.get(key.column)))
