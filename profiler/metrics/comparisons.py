"""What holds one column against another."""

from profiler.model.metric import Metric

# The rows in which a time is later than the column that the argument names.
AFTER = Metric(
    "after", lambda it: it.dialect.count_if(f"{it.once(it.value)} > {it.once(it.scope.column(it.argument))}")
)
# Of whole numbers, and exact where SUM would round.
CHECKSUM = Metric("checksum", lambda it: f"SUM({it.once(it.value)})")

METRICS: list[Metric] = []
