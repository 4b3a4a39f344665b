"""What holds one column against another."""

from profiler.model.metric import Metric

# The rows in which a time is later than the column that the argument names.
AFTER = Metric(
    "after", lambda it: it.dialect.count_if(f"{it.once(it.value)} > {it.once(it.scope.column(it.argument))}")
)
# Of whole numbers, and exact where SUM would round.
CHECKSUM = Metric("checksum", lambda it: f"SUM({it.once(it.value)})")

# The rows that meet the argument, which is a SQL condition; and those of them that lack the column.
DUE = Metric("due", lambda it: f"SUM({it.once(f'CASE WHEN {it.argument} THEN 1 ELSE 0 END')})")
DUE_MISSING = Metric(
    "due_missing",
    lambda it: (
        f"SUM({it.once(f'CASE WHEN {it.argument} AND ({it.dialect.is_missing(it.value, it.kind)}) THEN 1 ELSE 0 END')})"
    ),
)

METRICS: list[Metric] = []
