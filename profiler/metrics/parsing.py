"""Values that are there, but are not what the rest of their text column or field are."""

from __future__ import annotations

from collections.abc import Callable

from profiler.metrics.presence import PRESENT
from profiler.model.metric import Metric, Operand
from profiler.model.shape import Shape
from profiler.model.table import Column


def _unparsed(it: Operand) -> str:
    assert it.column
    return f"{PRESENT.sql(it)} - COUNT({it.once(it.scope.parsed(it.column.name))})"


def _retyped(it: Operand) -> str:
    assert it.column
    return f"COUNT({it.once(f'CASE WHEN {it.scope.is_retyped(it.column.name)} THEN 1 END')})"


def _where(applies: Callable[[Column], object]) -> Callable[[Shape, Column], list[str]]:
    return lambda shape, column: [""] if applies(column) else []


def _of_text_times(shape: Shape, column: Column) -> list[str]:
    """The census counts those of the time axis."""
    return [""] if column.times and shape.time and column.name != shape.time.column else []


NOT_NUMBER = Metric("not_number", _unparsed, _where(lambda column: column.numerals))
NOT_TIME = Metric("not_time", _unparsed, _of_text_times)
NOT_JSON = Metric("not_json", _unparsed, _where(lambda column: column.is_json_text))
OTHER_TYPE = Metric("other_type", _retyped, _where(lambda column: column.json_type))

METRICS = [NOT_NUMBER, NOT_TIME, NOT_JSON, OTHER_TYPE]
