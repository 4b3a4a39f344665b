"""What is read of the newest partitions beyond their totals. It holds values, so none of it outlives the scan."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from profiler.model.calendar import DAY
from profiler.model.partitions import Floats, Ints
from profiler.model.table import Kind

if TYPE_CHECKING:
    from profiler.infer.values import Values

PLACEHOLDER_TIME = DAY  # in place of the second of the day, for such as 1970-01-01 and 9999-12-31


@dataclass(frozen=True, eq=False, repr=False)
class SampledRows:
    """A bounded number of rows from each partition."""

    places: Ints  # each row's partition
    columns: Mapping[str, Values]  # times as their second of the day
    kinds: Mapping[str, Kind]
    ids: tuple[str, ...]  # the columns that a copy of a row would not share
    holds_copies: bool  # rows that differ only in those, or in their date, were taken together


class Moments(NamedTuple):
    non_zero: Floats
    logs: Floats  # the sum of ln |x|
    squares: Floats  # and of its square
    finite: Floats
    signs: Floats  # the positive values less the negative


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """Exact figures for each value of a column, with a row for each partition and a column for each label."""

    column: str
    labels: Sequence[str]  # ascending
    rows: Floats
    total: Floats  # with the rows that have no label; 0 where the partition was not read
    measures: Mapping[str, Moments]
    present: Mapping[str, Floats]  # for a column that has nulls


@dataclass(frozen=True, eq=False)
class Contents:
    sample: SampledRows | None = None
    splits: Sequence[Split] = ()
    failed: Mapping[str, str] = field(default_factory=dict)  # column -> the engine's complaint
