"""A sample that holds every row of some ids, which shows how the rows of one id differ."""

from __future__ import annotations

from profiler.config.spec import Spec
from profiler.infer.sample import Sample
from profiler.measure.cost import WHOLE_TABLE_ROWS, billed_partitions
from profiler.model.errors import QueryError
from profiler.model.shape import TimeAxis
from profiler.sources.engine import Engine
from profiler.sql.landing import whole_groups
from profiler.sql.metrics import row_count
from profiler.sql.scope import Scope


def read_whole_groups(
    engine: Engine, scope: Scope, spread: Sample, spec: Spec, key: str, beyond_excerpt: bool
) -> Sample | None:
    """None where that would cost too much, or the engine refuses."""
    names, rows = list(spread.columns), scope.table.estimated_rows
    if scope.table.demands_time_filter or ((rows or 0) > WHOLE_TABLE_ROWS and not spec.full):
        return None
    recent = billed_partitions(scope, spec)
    rows = None if recent else rows
    if (excerpt := scope.table.excerpt) and not beyond_excerpt:
        clock = scope.clock_of(TimeAxis(excerpt.column, scope.table.kinds[excerpt.column]))
        rows, recent = excerpt.rows, [clock.since(excerpt.since)]
    try:
        rows = rows or sum(int(count) for (count,) in engine.query(row_count(scope, *recent)))
        share = min(spread.rows / max(rows, 1), 1)
        found = engine.query_columns(whole_groups(scope, names, key, share, 3 * spread.rows, *recent))
    except QueryError:
        return None
    return Sample.of(scope, names, found)
