"""Count the rows that were added, removed and changed, and fetch a few of them on request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from typing import Any

import numpy as np

from profiler.compare.alignment import Aligned, Start
from profiler.compare.columns import ColumnPair, compared
from profiler.compare.result import Example, RowCounts
from profiler.model.calendar import EPOCH, HOUR
from profiler.model.metric import ROWS, MetricKey
from profiler.model.shape import Encoding
from profiler.model.table import Kind
from profiler.sources.duck import Duck
from profiler.sql.diff import CHANGES, Compared, RowDiff
from profiler.sql.keys import fits_bitmap
from profiler.sql.scope import Scope

MOST_SHOWN_COLUMNS = 30
SLICE_ROWS = 500_000
_MOST_SLICES = 16  # rows in no order are read again for each


def row_diff(aligned: Aligned, tolerance: float | None) -> RowDiff:
    a, b = aligned.a.scope, aligned.b.scope
    columns = [compared(pair, a, b, is_key=aligned.is_key(pair), tolerance=tolerance) for pair in aligned.pairs]
    slot = Compared(aligned.slot(aligned.a) or "0", aligned.slot(aligned.b) or "0")
    queries, engine = RowDiff(a.dialect, (a.rows(), b.rows()), columns, slot, (a, b)), aligned.a.engine
    if not isinstance(engine, Duck) or not (edges := _edges(aligned)):
        return queries
    # A statement for each slice: within one, DuckDB would keep every slice's hash table until the end.
    stored = engine.private_name("left_over")
    engine.fetch(f"CREATE TABLE {stored} AS {queries.left_over(queries.rows)} LIMIT 0")
    key = [pair for pair in aligned.pairs if aligned.is_key(pair)]
    has_integer_key = len(key) == 1 and fits_bitmap(a.table, [key[0].a.name]) and fits_bitmap(b.table, [key[0].b.name])
    for rows in zip(_slices(a, edges), _slices(b, edges), strict=True):
        can_join = has_integer_key and not engine.fetch(queries.repeats(rows))
        engine.fetch(f"INSERT INTO {stored} {queries.unmatched(rows) if can_join else queries.left_over(rows)}")
    return replace(queries, stored=stored)


def _edges(aligned: Aligned) -> list[int]:
    """Wall seconds that cut a large table into even spans, so that DuckDB holds only one span in memory at a time."""
    a, b = aligned.a.scope, aligned.b.scope
    spans = min(aligned.a.rows // SLICE_ROWS, _MOST_SLICES)
    is_plain = (
        a.time and b.time and a.time.kind is b.time.kind and a.time.encoding is b.time.encoding is Encoding.NATIVE
    )
    if not is_plain or a.table.is_view or b.table.is_view:
        return []
    timeline = aligned.a.census.timeline
    rows_until = np.cumsum(timeline.values[MetricKey(ROWS)])
    if spans < 2 or not len(rows_until):
        return []
    places = np.searchsorted(rows_until, rows_until[-1] * np.arange(1, spans) / spans)
    return [int(hour) * HOUR for hour in np.unique(timeline.slots[places])]


def _slices(scope: Scope, edges: Sequence[int]) -> list[str]:
    clock = scope.clock
    assert clock
    between = (clock.between(start, end) for start, end in pairwise(edges))
    conditions = [f"{clock.column} IS NULL", clock.before(edges[0]), *between, clock.since(edges[-1])]
    return [scope.rows(condition) for condition in conditions]


def count_rows(aligned: Aligned, queries: RowDiff) -> dict[Start, RowCounts]:
    """For each partition that has a differing row."""
    counted = {}
    for start, rows in aligned.by_partition(aligned.a.engine.query(queries.counts())).items():
        added, removed, changed, *per_column = (int(sum(figures)) for figures in zip(*rows, strict=True))
        if added or removed or changed:
            names = (pair.name for pair in aligned.pairs)
            columns = Counter(dict(zip(names, per_column, strict=True)) if changed else {})
            counted[start] = RowCounts(added, removed, changed, dict((+columns).most_common()))
    return counted


def summed(parts: Collection[RowCounts]) -> RowCounts:
    columns: Counter[str] = Counter()
    for part in parts:
        columns.update(part.columns)
    added, removed, changed = (sum(getattr(part, change) for part in parts) for change in CHANGES)
    return RowCounts(added, removed, changed, dict(sorted(columns.items(), key=lambda item: (-item[1], item[0]))))


def examples(aligned: Aligned, queries: RowDiff, counts: RowCounts, most: int) -> Iterator[Example]:
    """The first rows of each kind of change, in order of key."""
    pairs = aligned.pairs
    keys = [place for place, pair in enumerate(pairs) if aligned.is_key(pair)]
    others = [place for place, pair in enumerate(pairs) if not aligned.is_key(pair)]
    for change in CHANGES:
        if not getattr(counts, change):
            continue
        wanted = [place for place in others if change != "changed" or pairs[place].name in counts.columns]
        shown = [*keys, *wanted[:MOST_SHOWN_COLUMNS]]
        for row in aligned.a.engine.query(queries.examples(change, shown, most)):
            key, a, b = {}, {}, {}
            for place, old, new, differs in zip(shown, row[0::3], row[1::3], row[2::3], strict=True):
                pair = pairs[place]
                if place in keys:
                    key[pair.name] = _readable(old if change == "removed" else new, pair)
                elif change != "changed" or differs:
                    a[pair.name], b[pair.name] = _readable(old, pair), _readable(new, pair)
            yield Example(change, key, {} if change == "added" else a, {} if change == "removed" else b)


def _readable(value: Any, pair: ColumnPair) -> str | None:
    """Undo what made the two sides comparable."""
    if value is None:
        return None
    if pair.in_seconds:
        return str(EPOCH + timedelta(seconds=float(value)))
    return {"0": "false", "1": "true"}[value] if pair.kinds == {Kind.BOOLEAN} else str(value)
