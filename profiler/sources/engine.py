"""What every source offers the later stages."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import NoneType
from typing import Any

import numpy as np

from profiler.config.spec import TableSettings
from profiler.model.lineage import Lineage
from profiler.model.partitions import Floats
from profiler.model.table import Column, Table
from profiler.sql.dialects.base import Dialect

Row = tuple[Any, ...]
Cells = Sequence[Any] | np.ndarray  # of one column, in which an array has NaN or a mask for null
TablePath = tuple[str | None, str | None, str]  # database, schema and identifier; None stands for the default


def by_column(rows: Sequence[Row]) -> list[Cells]:
    return [_packed(cells) for cells in zip(*rows, strict=True)]


def _packed(cells: Sequence[Any]) -> Cells:
    """As an array, if one holds these values exactly."""
    types = set(map(type, cells))
    if types <= {float, NoneType} and float in types:
        return np.array(cells, dtype=np.float64)
    if types == {int} and -(2**63) <= min(cells) <= max(cells) < 2**63:
        return np.array(cells, dtype=np.int64)
    return cells


def as_floats(cells: Cells) -> Floats:
    """With NaN for null."""
    return np.where(getattr(cells, "mask", False), np.nan, np.asarray(cells, dtype=np.float64))


class Statement(str):
    """SQL that a dry run did not run, with the bytes that it would be billed for."""

    estimated_bytes: int | None = None


class Engine(ABC):
    """A place that runs SQL. Any thread may call it."""

    dialect: Dialect
    # Under --dry-run, the queries that were not run.
    withheld: list[str] | None = None

    def query(self, sql: str) -> list[Row]:
        """Run a query that may read a whole table. A dry run notes it and gets no rows."""
        if self.withheld is None:
            return self.fetch(sql)
        self.withheld.append(sql)
        return []

    @abstractmethod
    def fetch(self, sql: str) -> list[Row]:
        """Run a query, even in a dry run unless it is billed. Raises QueryError if it is rejected, else TableError."""

    def query_columns(self, sql: str) -> list[Cells]:
        return self.fetch_columns(sql) if self.withheld is None else by_column(self.query(sql))

    def fetch_columns(self, sql: str) -> list[Cells]:
        """For a long result, which some engines hand over faster so. There are no columns if there are no rows."""
        return by_column(self.fetch(sql))

    def listed_rows(self, table: Table, columns: Sequence[Column], size: int) -> list[Row] | None:
        """Up to `size` rows from all over a table, as `sampled_value` gives them, where a query would cost more."""
        return None

    @abstractmethod
    def table(self, name: str, path: TablePath) -> Table:
        """The table or view at `path`, to be known as `name`. Raises TableError if it cannot be read."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop the running queries and refuse new ones."""

    @abstractmethod
    def close(self) -> None: ...


@dataclass(frozen=True)
class Listing:
    """A table that has been found but not yet read."""

    name: str
    engine: Engine
    load: Callable[[], Table]  # raises TableError
    declared: TableSettings = field(default_factory=TableSettings)
    selected: bool = True  # else it is read only if a selected table refers to it
    lineage: Lineage | None = None
    is_whole_source: bool = False  # the SOURCE names this table, not a place that holds tables
