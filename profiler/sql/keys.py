"""Exact counts of the rows that break a key. Each is one statement, so rows that arrive meanwhile break nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from profiler.model.calendar import FUTURE
from profiler.model.table import Column, Kind, Table
from profiler.sql.parsing import parsed_once
from profiler.sql.sample import sampled_value
from profiler.sql.scope import Scope

_WITHIN_64_BITS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")
ROWS_SEEN, WAITING = FUTURE + 1, FUTURE + 2


@dataclass(frozen=True)
class KeyRows:
    """The rows that a key check reads: those in scope that have a value in each of the key's columns."""

    scope: Scope
    columns: tuple[str, ...]
    slot_seconds: int
    since: int | None = None
    is_large: bool = False  # enough rows to repay a cleverer plan
    is_dense: bool = False  # one integer column whose values lie close together
    waiting: str | None = None  # a condition that a row is newer than its parent's last load

    def source(self, *conditions: str) -> str:
        return self.scope.rows(*map(self.scope.is_present, self.columns), *self.recent, *conditions)

    def candidates(self) -> str:
        """`source`, or a part of it that holds every repeated key."""
        narrowing = self.scope.dialect.may_repeat(self.values, self.source(), self.is_dense) if self.reads_twice else []
        return self.source(*narrowing)

    @property
    def reads_twice(self) -> bool:
        """A first pass that narrows the rows repays itself, unless it has to parse JSON."""
        return self.is_large and not any(self.scope.columns[name].path for name in self.columns)

    @property
    def recent(self) -> list[str]:
        clock = self.scope.clock
        return [clock.since(self.since)] if clock and self.since is not None else []

    @property
    def slot(self) -> str:
        clock = self.scope.clock
        slot = clock.slot_or_code(self.slot_seconds) if clock else str(FUTURE)
        return f"CASE WHEN {self.waiting} THEN {WAITING} ELSE {slot} END" if self.waiting else slot

    @property
    def values(self) -> list[str]:
        return [self.scope.exact(name) for name in self.columns]

    @property
    def aliases(self) -> str:
        return ", ".join(f"k{i}" for i in range(len(self.columns)))

    @property
    def selection(self) -> str:
        return ", ".join(f"{value} AS k{i}" for i, value in enumerate(self.values))


def duplicates_by_slot(key: KeyRows) -> str:
    """Rows of (slot, rows after the earliest with their key, keys that first repeat in this slot)."""
    rows = parsed_once(key.scope, f"SELECT {key.selection}, {key.slot} AS slot {key.candidates()}")
    nth = f"ROW_NUMBER() OVER (PARTITION BY {key.aliases} ORDER BY COALESCE(slot, {FUTURE}))"
    return (
        f"SELECT slot, COUNT(*), {key.scope.dialect.count_if('nth = 2')} "
        f"FROM (SELECT slot, {nth} AS nth FROM ({rows}) AS k) AS r WHERE nth > 1 GROUP BY slot"
    )


def with_rows_seen(key: KeyRows, violations: str, most: int) -> str:
    """Adds a row, with the slot ROWS_SEEN, that counts up to `most` of the table's rows as this statement saw them."""
    seen = f"SELECT 1 AS one {replace(key.scope, without=()).rows(*key.recent)} LIMIT {most}"
    return f"{violations} UNION ALL SELECT {ROWS_SEEN}, COUNT(*), 0 FROM ({seen}) AS seen"


def repeating_rows(key: KeyRows, names: Sequence[str], most: int) -> str:
    """Some columns of the rows that share their key with another, for the lowest keys."""
    shown = ", ".join(f"{sampled_value(key.scope, name)} AS v{i}" for i, name in enumerate(names))
    sharing = f"COUNT(*) OVER (PARTITION BY {', '.join(key.values)})"
    rows = parsed_once(key.scope, f"SELECT {key.selection}, {shown}, {sharing} AS sharing {key.candidates()}")
    outer = ", ".join(f"v{i}" for i in range(len(names)))
    return f"SELECT {outer} FROM ({rows}) AS r WHERE sharing > 1 ORDER BY {key.aliases} LIMIT {most}"


def orphans_by_slot(key: KeyRows, parent: Scope, parent_columns: Sequence[str]) -> str:
    """Rows of (slot, rows without a parent, keys that first lack one in this slot)."""
    rows = f"SELECT {key.selection}, {key.slot} AS slot {key.source(_lacks_parent(key, parent, parent_columns))}"
    rows = parsed_once(key.scope, rows)
    grouped = f"SELECT {key.aliases}, slot, COUNT(*) AS n FROM ({rows}) AS k GROUP BY {key.aliases}, slot"
    nth = f"ROW_NUMBER() OVER (PARTITION BY {key.aliases} ORDER BY slot)"
    return (
        f"SELECT slot, SUM(n), {key.scope.dialect.count_if('nth = 1')} "
        f"FROM (SELECT slot, n, {nth} AS nth FROM ({grouped}) AS g) AS r GROUP BY slot"
    )


def is_just_past(child: Scope, column: str, parent: Scope, parent_column: str, reach: int) -> str:
    """A condition that a key is among the next so many that its parent would give out."""
    parent = replace(parent, where=None, without=(), alias="p")
    highest = f"(SELECT MAX({parent.column(parent_column)}) {parent.rows()})"
    return f"{child.column(column)} > {highest} AND {child.column(column)} - {reach} <= {highest}"


def comparable(child: Scope, column: str, parent: Scope, parent_column: str) -> tuple[str, str]:
    """A foreign key's column and its parent's, in a type that they share."""
    pair = child.columns[column].as_key, parent.columns[parent_column].as_key
    kinds, types = {it.kind for it in pair}, [it.native_type for it in pair]

    def convert(scope: Scope, own: Column) -> str:
        value, kind, dialect = scope.value(own), own.kind, scope.dialect
        if digest := dialect.digest(value, types):
            return digest
        if kinds == {Kind.TEXT} and not dialect.joins_by_collation:
            return dialect.exact(value, kind)
        if len(kinds) == 1 or all(each.is_number for each in kinds):
            return value
        if all(each.is_time for each in kinds):
            return dialect.epoch(value, kind)
        if kind in (Kind.FLOAT, Kind.DECIMAL):
            whole = dialect.floor_divide(value, 1)  # 7.0 reads '7'
            return f"CASE WHEN {value} = {whole} THEN {dialect.as_text(whole)} ELSE {dialect.as_text(value)} END"
        if Kind.UUID in kinds:
            return f"LOWER({dialect.as_text(value)})"
        return value if kind is Kind.TEXT else dialect.as_text(value)

    return convert(child, pair[0]), convert(parent, pair[1])


def fits_bitmap(table: Table, names: Sequence[str]) -> bool:
    types = [column.native_type.upper() for column in table.columns if column.name in names]
    return len(types) == 1 and types[0] in _WITHIN_64_BITS


def _lacks_parent(key: KeyRows, parent: Scope, parent_columns: Sequence[str]) -> str:
    # A parent that its own filter hides, such as a soft-deleted customer, still exists.
    parent = replace(parent, where=None, without=(), alias="p")
    pairs = [
        comparable(key.scope, own, parent, theirs) for own, theirs in zip(key.columns, parent_columns, strict=True)
    ]
    own, theirs = (", ".join(side) for side in zip(*pairs, strict=True))
    listed = parent.rows(*(f"{value} IS NOT NULL" for _, value in pairs))  # one NULL would hide every orphan
    is_dense = key.is_dense and fits_bitmap(parent.table, parent_columns)
    if key.reads_twice and (condition := parent.dialect.is_left_over(own, key.source(), theirs, listed, is_dense)):
        return condition
    if parent.dialect.prefers_not_in:
        return f"({own}) NOT IN (SELECT {theirs} {listed})"
    return f"NOT EXISTS (SELECT 1 {parent.rows(*(f'{value} = {mine}' for mine, value in pairs))})"
