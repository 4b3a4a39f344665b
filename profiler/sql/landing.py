"""Queries about the versions of an entity."""

from __future__ import annotations

from collections.abc import Sequence

from profiler.model.calendar import DAY
from profiler.model.landing import Marker
from profiler.sql.clock import Clock
from profiler.sql.parsing import parsed_once
from profiler.sql.sample import select_values
from profiler.sql.scope import Scope


def whole_groups(scope: Scope, names: Sequence[str], key: str, share: float, most: int, *conditions: str) -> str:
    """Every row of a share of the key's values."""
    chosen = scope.dialect.in_sample([scope.column(key)], share)
    rows = scope.rows(scope.is_present(key), chosen, *conditions)
    order = scope.dialect.bucket([scope.column(key)])
    return parsed_once(scope, f"{select_values(scope, names)} {rows} ORDER BY {order} LIMIT {most}")


def rows_by_day(scope: Scope, clock: Clock, *conditions: str) -> str:
    rows = parsed_once(scope, f"SELECT {clock.slot_or_code(DAY)} AS slot {scope.rows(*conditions)}")
    return f"SELECT slot, COUNT(*) FROM ({rows}) AS r GROUP BY 1"


def ended_by_day(scope: Scope, key: Sequence[str], superseded: Marker, clock: Clock, *conditions: str) -> str:
    """The entities that have no current version, by the day on which their last was closed."""
    values = [f"{scope.exact(name)} AS k{i}" for i, name in enumerate(key)]
    values += [
        f"{clock.slot_or_code(DAY)} AS slot",
        f"CASE WHEN {scope.matches(superseded)} THEN 1 ELSE 0 END AS closed",
    ]
    keys = ", ".join(f"k{i}" for i in range(len(key)))
    rows = parsed_once(scope, f"SELECT {', '.join(values)} {scope.rows(*conditions)}")
    ended = f"SELECT MAX(slot) AS slot FROM ({rows}) AS v GROUP BY {keys} HAVING MIN(closed) = 1"
    return f"SELECT slot, COUNT(*) FROM ({ended}) AS e GROUP BY 1"
