"""The bounded sample that inference reads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from profiler.infer.values import Values, joined
from profiler.model.partitions import Ints
from profiler.model.table import Column, Kind
from profiler.sources.bisection import bisected
from profiler.sources.engine import Cells, Engine, by_column
from profiler.sql.metrics import row_count
from profiler.sql.sample import first_rows, hashed_rows, reads_as_text
from profiler.sql.scope import Scope

SAMPLE_ROWS = 5_000
_FEWEST_ROWS = 300
_SAMPLE_CELLS = 300_000
_MOST_ROWS_HASHED = 1_000_000
# A Parquet reader holds a page of each column that a query touches.
_MOST_COLUMNS_READ = 200
_MOST_COLUMNS_HASHED = 50
# A sample this many times smaller than was asked for is drawn again.
_SHORTFALL = 5
_AMPLE = 2  # times the rows that are wanted, to choose them from


@dataclass(frozen=True, eq=False)
class Sample:
    columns: Mapping[
        str, Values
    ]  # by name; times as epoch seconds; without unreadable ones, and once fields are derived, OTHER
    rows: int
    is_whole: bool

    @classmethod
    def of(cls, scope: Scope, names: Sequence[str], columns: Sequence[Cells], is_whole: bool = False) -> Sample:
        values = {
            name: Values.of(column, reads_as_text(scope.table.kinds[name]))
            for name, column in zip(names, columns or [()] * len(names), strict=True)
        }
        return cls(values, _length(columns), is_whole)

    def groups(self, names: Iterable[str]) -> Ints:
        """A number for each row, shared by those that agree on these columns."""
        return reduce(joined, (self.columns[name].codes for name in names), np.zeros(self.rows, dtype=np.int64))


def read_sample(engine: Engine, scope: Scope, recent: Sequence[str] = ()) -> Sample:
    """If it takes a query, that keeps to the `recent` rows, so long as there are any."""
    if excerpt := scope.table.excerpt:
        drawn = replace(scope.table, relation=excerpt.sample, estimated_rows=None, excerpt=None, storage=None)
        return replace(read_sample(engine, replace(scope, table=drawn)), is_whole=False)

    def has_fields(column: Column) -> bool:
        return not scope.table.is_derived and scope.dialect.has_fields(column)

    names = sorted(it.name for it in scope.table.columns if it.kind is not Kind.OTHER or has_fields(it))
    if not names:
        return Sample({}, 0, False)
    size = max(_FEWEST_ROWS, min(SAMPLE_ROWS, _SAMPLE_CELLS // len(names)))
    attempts = bisected(names, lambda some: _draw(engine, scope, some, size, recent))
    _, whole = next(attempts)
    if isinstance(whole, Sample):
        return whole
    engine.fetch(first_rows(scope, [], 1))  # raises if the fault is the table's, or its filter's
    if readable := [name for some, it in attempts if isinstance(it, Sample) for name in some]:
        return _draw(engine, scope, readable, size, recent)
    raise whole


def _draw(engine: Engine, scope: Scope, names: list[str], size: int, recent: Sequence[str]) -> Sample:
    def fetch(query: Callable[[list[str]], str]) -> Sample:
        width = min(scope.dialect.max_result_columns, _MOST_COLUMNS_READ)
        parts = [engine.fetch_columns(query(names[start : start + width])) for start in range(0, len(names), width)]
        rows = min(map(_length, parts))
        return Sample.of(scope, names, [column[:rows] for part in parts for column in part] if rows else [])

    table_rows, columns = scope.table.estimated_rows, [scope.columns[name] for name in names]
    is_as_stored = not (scope.where or scope.table.is_derived)
    if is_as_stored and (listed := engine.listed_rows(scope.table, columns, size)) is not None:
        return Sample.of(scope, names, by_column(listed), is_whole=len(listed) == table_rows)
    hashed = sorted(names, key=lambda name: not scope.table.kinds[name].is_time)[:_MOST_COLUMNS_HASHED]
    if scope.dialect.bills_by_bytes:  # so it takes one query, whatever the filter leaves
        blocks = None if recent else scope.dialect.many_blocks(scope.table, table_rows or 0)
        drawn = fetch(lambda some: hashed_rows(scope, some, hashed, size + 1, recent, blocks))
        if recent and not drawn.rows and engine.withheld is None:
            return _draw(engine, scope, names, size, ())
        return replace(drawn, is_whole=drawn.rows <= size and not (recent or blocks))
    if scope.dialect.fast_hash and size < (table_rows or _MOST_ROWS_HASHED) <= _MOST_ROWS_HASHED:
        share = _AMPLE * size / table_rows if table_rows and not scope.where else 1
        drawn = fetch(lambda some: hashed_rows(scope, some, hashed, size + 1, share=share))
        if share < 1 and drawn.rows <= size:  # copies share their hash
            drawn = fetch(lambda some: hashed_rows(scope, some, hashed, size + 1))
        if drawn.rows > size and _is_mostly_copies(drawn, size):
            drawn = fetch(lambda some: hashed_rows(scope, some, hashed, size + 1, part_copies=True))
        return replace(drawn, is_whole=drawn.rows <= size)

    def spread(share_of: int, wanted: int) -> Sample:
        # The limit only guards against a stale estimate: reaching it would favour the first rows.
        relation = scope.dialect.spread_sample(scope.table, wanted, share_of)
        return fetch(lambda some: first_rows(scope, some, 4 * size, relation))

    if table_rows and table_rows > size:
        drawn = spread(table_rows, size)
        wider = size * size // max(drawn.rows, 1)
        if drawn.rows * _SHORTFALL < size and wider < table_rows:
            drawn = spread(table_rows, wider)
        if drawn.rows * _SHORTFALL >= size:
            return drawn
    first = fetch(lambda some: first_rows(scope, some, size + 1))
    if first.rows > size and table_rows is None:
        for (count,) in engine.query(row_count(scope)):
            if (drawn := spread(count, size)).rows:
                return drawn
    return replace(first, is_whole=first.rows <= size)


def _is_mostly_copies(sample: Sample, size: int) -> bool:
    has_few = all(_SHORTFALL * len(values.distinct) < size for values in sample.columns.values())
    return has_few and _SHORTFALL * (int(sample.groups(sample.columns).max()) + 1) < size


def _length(columns: Sequence[Cells]) -> int:
    return len(columns[0]) if columns else 0
