"""Invariants, and users' rules and metrics. Each key's argument is SQL."""

import numpy as np

from profiler.model.metric import Metric

# Of a value that is 0 in the rows that hold, and null in those that say nothing.
TRIED = Metric("tried", lambda it: f"COUNT({it.once(it.argument)})")
BROKEN = Metric("broken", lambda it: it.dialect.count_if(f"{it.once(it.argument)} <> 0"))
OFF_BY = Metric("off_by", lambda it: f"SUM({it.once(it.argument)})")

# These two name columns as a user does. The first is any aggregate, so it is always read by whole partitions.
OWN = Metric("own", lambda it: it.dialect.as_float(f"({it.argument})"), merge=np.fmax)
FAILING = Metric("failing", lambda it: it.dialect.count_if(f"NOT ({it.argument})"))

METRICS: list[Metric] = []
