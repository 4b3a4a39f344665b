"""A measure's values. All of these leave out NaN and infinity."""

from __future__ import annotations

import numpy as np

from profiler.metrics.presence import PRESENT
from profiler.model.metric import Metric, Operand
from profiler.model.shape import Shape
from profiler.model.table import Column


def _of_measures(shape: Shape, column: Column) -> list[str]:
    return [""] * (column.name in shape.measure_set)


def _number(it: Operand) -> str:
    return it.once(it.dialect.finite_float(it.value, it.kind))


def _log(it: Operand) -> str:
    return it.once(it.dialect.logarithm(it.value, it.kind))


FINITE = Metric("finite", lambda it: f"COUNT({_number(it)})", _of_measures)
SUM = Metric("sum", lambda it: f"SUM({_number(it)})", _of_measures)
MIN = Metric("min", lambda it: f"MIN({_number(it)})", _of_measures, np.fmin)
MAX = Metric("max", lambda it: f"MAX({_number(it)})", _of_measures, np.fmax)
ZEROS = Metric("zeros", lambda it: it.dialect.count_if(f"{_number(it)} = 0"), _of_measures)
NEGATIVES = Metric("negatives", lambda it: it.dialect.count_if(f"{_number(it)} < 0"), _of_measures)
LOG_SUM = Metric("log_sum", lambda it: f"SUM({_log(it)})", _of_measures)
LOG_SQUARES = Metric("log_squares", lambda it: f"SUM({_log(it)} * {_log(it)})", _of_measures)
MAGNITUDE = Metric("magnitude", lambda it: f"SUM(ABS({_number(it)}))")  # bounds the rounding error of SUM
NOT_FINITE = Metric("not_finite", lambda it: f"{PRESENT.sql(it)} - {FINITE.sql(it)}")

METRICS = [FINITE, SUM, MIN, MAX, ZEROS, NEGATIVES, LOG_SUM, LOG_SQUARES]
