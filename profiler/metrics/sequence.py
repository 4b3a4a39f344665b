"""The ends of each partition's run of ids."""

from __future__ import annotations

import numpy as np

from profiler.metrics.numbers import MAX, MIN
from profiler.model.metric import Metric
from profiler.model.shape import Shape
from profiler.model.table import Column


def _of_the_sequence(shape: Shape, column: Column) -> list[str]:
    return [""] * (column.name == shape.sequence)


FIRST_ID = Metric("first_id", MIN.sql, _of_the_sequence, np.fmin)
LAST_ID = Metric("last_id", MAX.sql, _of_the_sequence, np.fmax)

METRICS = [FIRST_ID, LAST_ID]
