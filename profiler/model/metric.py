"""What a metric is. The metrics themselves are in `profiler.metrics`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from profiler.model.shape import Shape
from profiler.model.table import Column, Kind

if TYPE_CHECKING:
    from profiler.sql.dialects.base import Dialect
    from profiler.sql.scope import Scope


@dataclass(frozen=True)
class Operand:
    """The column that a metric's SQL is about."""

    dialect: Dialect
    value: str
    kind: Kind
    argument: str  # the key's
    once: Callable[[str], str]  # names an expression, so that it is computed once a row for all metrics
    scope: Scope
    column: Column | None = None  # None for any other SQL value


@dataclass(frozen=True, eq=False)
class Metric:
    name: str  # by which the state knows it
    sql: Callable[[Operand], str] = field(repr=False)  # an aggregate
    # For a column, the argument of each key that a scan takes: none where it does not apply, and mostly [""].
    arguments: Callable[[Shape, Column], list[str]] = field(default=lambda shape, column: [], repr=False)
    merge: np.ufunc = np.add  # how two slots make one

    def __post_init__(self) -> None:
        _BY_NAME[self.name] = self

    def __reduce__(self) -> tuple[Callable[[str], Metric], tuple[str]]:
        """Another process takes its own, as metrics are told apart by identity."""
        return _named, (self.name,)


_BY_NAME: dict[str, Metric] = {}


def _named(name: str) -> Metric:
    return _BY_NAME[name]


class MetricKey(NamedTuple):
    metric: Metric
    column: str = ""
    argument: str = ""  # such as a label


class Term(NamedTuple):
    """In place of a key: a metric of any SQL value."""

    metric: Metric
    value: str
    kind: Kind


# The census reads the time column alone, and is never sampled. FIRST and LAST are wall seconds.
ROWS = Metric("rows", lambda _: "COUNT(*)")
FIRST = Metric("first", lambda it: f"MIN({it.value})", merge=np.fmin)
LAST = Metric("last", lambda it: f"MAX({it.value})", merge=np.fmax)
# The rows that the column pass saw: the denominator of its shares.
READ = Metric("read", ROWS.sql)
