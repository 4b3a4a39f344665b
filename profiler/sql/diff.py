"""Queries that compare two tables.

To compare rows, both are stacked and grouped by all of their columns, counting A's rows as -1 and B's as +1, so that
identical rows cancel out. Grouping treats nulls as equal and needs no unique key, and unlike FULL JOIN it runs on
every engine. Only what is left over is then paired by key.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from profiler.sql.dialects.base import Dialect
from profiler.sql.parsing import parsed_once
from profiler.sql.scope import Scope

CHANGES: tuple[Literal["added", "removed", "changed"], ...] = ("added", "removed", "changed")
Slice = tuple[str, str]  # FROM and WHERE for A and for B, such that identical rows are both in or both out


@dataclass(frozen=True)
class Compared:
    """A column, as an expression for each side. The two have one type, which can be grouped and ordered."""

    a: str
    b: str
    is_key: bool = False
    tolerance: float = 0.0  # relative


@dataclass(frozen=True)
class RowDiff:
    dialect: Dialect
    rows: Slice
    columns: Sequence[Compared]
    slot: Compared
    scopes: tuple[Scope, Scope]
    stored: str | None = None  # a table that already holds the rows that do not cancel out

    def left_over(self, rows: Slice) -> str:
        """The rows that do not cancel out."""
        a, b = self._sides(rows)
        names = ", ".join(f"c{i}" for i in range(len(self.columns)))
        return (
            f"SELECT {names}, MAX(slot) AS slot, SUM(side) AS surplus FROM ({a} UNION ALL {b}) AS stacked "
            f"GROUP BY {names} HAVING SUM(side) <> 0"
        )

    def unmatched(self, rows: Slice) -> str:
        """The same as `left_over` in half the time, but only where no row repeats, and not on every engine."""
        a, b = self._sides(rows)
        names = [f"c{i}" for i in range(len(self.columns))]
        same = " AND ".join(f"a.{name} IS NOT DISTINCT FROM b.{name}" for name in names)
        either = ", ".join(f"COALESCE(a.{name}, b.{name}) AS {name}" for name in (*names, "slot"))
        return (
            f"SELECT {either}, CAST(COALESCE(a.side, b.side) AS BIGINT) AS surplus "
            f"FROM ({a}) AS a FULL JOIN ({b}) AS b ON {same} WHERE a.side IS NULL OR b.side IS NULL"
        )

    def repeats(self, rows: Slice) -> str:
        """For a key of one integer: it returns a row if any row could have a twin on its own side."""
        [key] = (f"c{i}" for i in self._places(pairing=True))
        a, b = (
            f"SELECT 1 FROM ({side}) WHERE {key} IS NULL OR {self.dialect.may_repeat([key], f'FROM ({side})', True)[0]}"
            for side in self._sides(rows)
        )
        return f"{a} UNION ALL {b} LIMIT 1"

    def counts(self) -> str:
        """For each slot: rows added, removed and changed, then changed rows for each column."""
        totals = [*map(self._count, CHANGES), *(f"d{i} * paired" for i in range(len(self.columns)))]
        return f"SELECT slot, {', '.join(f'SUM({total})' for total in totals)} {self._judged([])} GROUP BY slot"

    def examples(self, change: str, shown: Sequence[int], most: int) -> str:
        """For each of the `shown` columns: its value in A and in B as text, and whether they differ."""
        text = self.dialect.as_text
        values = ", ".join(f"{text(f'a{i}')} AS old{i}, {text(f'b{i}')} AS new{i}, d{i}" for i in shown)
        order = ", ".join(f"{'a' if change == 'removed' else 'b'}{i}" for i in shown)
        return f"SELECT {values} {self._judged(shown)} WHERE {self._count(change)} > 0 ORDER BY {order} LIMIT {most}"

    def _count(self, change: str) -> str:
        """How many of a pair's rows this change befell. Without a key, a changed row is one removed and one added."""
        changed = f"CASE WHEN {_sum([f'd{i}' for i in self._places(pairing=False)])} > 0 THEN paired ELSE 0 END"
        if change == "changed":
            return changed if self._has_key else "0"
        unpaired = f"{'in_b' if change == 'added' else 'in_a'} - paired"
        return unpaired if self._has_key else f"{unpaired} + {changed}"

    def _judged(self, kept: Sequence[int]) -> str:
        """FROM the pairs, with a 1 for each column that differs, and the values of the `kept` ones."""
        selected = [*(f"{self._differs(i)} AS d{i}" for i in range(len(self.columns))), *(f"a{i}, b{i}" for i in kept)]
        return (
            f"FROM (SELECT slot, in_a, in_b, paired, {', '.join(selected)} FROM ({self._pairs()}) AS pairs) AS judged"
        )

    def _differs(self, place: int) -> str:
        a, b, tolerance = f"a{place}", f"b{place}", self.columns[place].tolerance
        same = f"{a} = {b} OR {a} IS NULL AND {b} IS NULL"
        if tolerance:
            x, y, is_finite = self.dialect.as_float(a), self.dialect.as_float(b), self.dialect.is_finite
            # Guarded so that nothing overflows or underflows, which some engines take for an error.
            can_divide = f"{is_finite(x)} AND {is_finite(y)} AND SIGN({x}) * SIGN({y}) > 0"
            gap = f"ABS({x} - {y}) / ABS(CASE WHEN ABS({x}) > ABS({y}) THEN {x} ELSE {y} END)"
            same += f" OR CASE WHEN {can_divide} THEN {gap} END <= {tolerance:e}"
        return f"CASE WHEN {same} THEN 0 ELSE 1 END"

    def _pairs(self) -> str:
        """Left-over rows side by side. Where a key repeats, its first row in A meets its first in B, and so on."""
        pairing, others = ([f"c{i}" for i in self._places(pairing=is_pairing)] for is_pairing in (True, False))
        window = f"PARTITION BY {', '.join([*pairing, 'SIGN(surplus)'])} ORDER BY {', '.join(others or ['surplus'])}"
        left_over = self.stored or f"({self.left_over(self.rows)})"
        ranked = f"SELECT left_over.*, ROW_NUMBER() OVER ({window}) AS turn FROM {left_over} AS left_over"
        in_a, in_b = (
            "SUM(CASE WHEN surplus < 0 THEN -surplus ELSE 0 END)",
            "SUM(CASE WHEN surplus > 0 THEN surplus ELSE 0 END)",
        )
        selected = [
            f"{in_a} AS in_a, {in_b} AS in_b, CASE WHEN {in_a} < {in_b} THEN {in_a} ELSE {in_b} END AS paired",
            # A row whose time changed counts where it is now.
            f"CASE WHEN {in_b} > 0 THEN {_of('b', 'slot')} ELSE {_of('a', 'slot')} END AS slot",
            *(f"{_of(side, f'c{i}')} AS {side}{i}" for i in range(len(self.columns)) for side in "ab"),
        ]
        return f"SELECT {', '.join(selected)} FROM ({ranked}) AS ranked GROUP BY {', '.join([*pairing, 'turn'])}"

    def _sides(self, rows: Slice) -> tuple[str, str]:
        def side(sign: int, slot: str, values: Sequence[str], source: str) -> str:
            named = ", ".join(f"{value} AS c{i}" for i, value in enumerate(values))
            return f"SELECT {sign} AS side, {slot} AS slot, {named} {source}"

        return (
            parsed_once(self.scopes[0], side(-1, self.slot.a, [column.a for column in self.columns], rows[0])),
            parsed_once(self.scopes[1], side(1, self.slot.b, [column.b for column in self.columns], rows[1])),
        )

    def _places(self, *, pairing: bool) -> list[int]:
        """Without a key, rows pair by all that is compared exactly, so that the rest can be given its tolerance."""
        pairs = [column.is_key if self._has_key else not column.tolerance for column in self.columns]
        return [place for place, it_pairs in enumerate(pairs) if it_pairs == pairing]

    @property
    def _has_key(self) -> bool:
        return any(column.is_key for column in self.columns)


def _of(side: str, value: str) -> str:
    return f"MAX(CASE WHEN surplus {'<' if side == 'a' else '>'} 0 THEN {value} END)"


def _sum(terms: Sequence[str]) -> str:
    """As a balanced tree: a chain of a thousand terms is deeper than parsers go."""
    if len(terms) < 2:
        return terms[0] if terms else "0"
    half = len(terms) // 2
    return f"({_sum(terms[:half])} + {_sum(terms[half:])})"
