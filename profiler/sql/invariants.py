"""By how much a row, a ledger's entry or a parent's children break what must add up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from profiler.model.calendar import DAY
from profiler.model.invariants import DEBITS, RELATIVE_SLACK, Form, Invariant
from profiler.model.table import Kind
from profiler.sql.parsing import parsed_once
from profiler.sql.scope import Scope


def gap(own: str, other: str, tolerance: float, size: str | None = None) -> str:
    """0 where two figures agree, and null where either is."""
    slack = f"{tolerance:e} + {RELATIVE_SLACK:e} * {size or f'ABS({own})'}"
    return f"CASE WHEN ABS({own} - ({other})) <= {slack} THEN 0 ELSE {own} - ({other}) END"


def differs(own: str, other: str, tolerance: float, size: str | None = None) -> str:
    """Where `gap` is not 0, in the plainer SQL that a user gets to read."""
    relative = f"{RELATIVE_SLACK:g} * {size or f'ABS({own})'}"
    return f"ABS({own} - ({other})) > {f'{tolerance:g} + ' if tolerance else ''}{relative}"


def formula_for_user(scope: Scope, invariant: Invariant) -> str:
    """Two whole numbers may overflow their type when multiplied."""
    are_whole = len(invariant.operands) > 1 and all(scope.table.kinds[it] is Kind.INTEGER for it in invariant.operands)
    return invariant.formula(scope.finite if are_whole else scope.column)


def breaks(scope: Scope, invariant: Invariant) -> str:
    """For a user to run."""
    if invariant.form is Form.EQUALS:
        return differs(scope.column(invariant.column), formula_for_user(scope, invariant), invariant.tolerance)
    if invariant.form is Form.FOLLOWS:
        return "{} < {}".format(*_later_and_earlier(scope, invariant))
    inner = replace(scope, alias="d")
    key, amount = inner.exact(invariant.column), entry_amount(inner, invariant)
    is_off = differs(f"SUM({amount})", "0", invariant.tolerance, f"MAX(ABS({amount}))")
    entries = f"SELECT {key} {inner.rows(relation=scope.table.user_relation)} GROUP BY {key} HAVING {is_off}"
    return f"{scope.exact(invariant.column)} IN ({entries})"


def row_gap(scope: Scope, invariant: Invariant) -> str:
    if invariant.form is Form.EQUALS:
        value = gap(scope.finite(invariant.column), invariant.formula(scope.finite), invariant.tolerance)
    else:
        later, earlier = _later_and_earlier(scope, invariant)
        value = f"CASE WHEN {later} < {earlier} THEN 1 WHEN {later} >= {earlier} THEN 0 END"
    return f"CASE WHEN {scope.matches(scope.deleted)} THEN NULL ELSE {value} END" if scope.deleted else value


def _later_and_earlier(scope: Scope, invariant: Invariant) -> tuple[str, str]:
    later, earlier = (_comparable(scope, name) for name in invariant.columns)
    kinds = [_kind(scope, name) for name in invariant.columns]
    slack = invariant.tolerance + (DAY - 1) * (kinds[0] is Kind.DATE and kinds[1] is not Kind.DATE)
    return f"{later} + {slack:e}" if slack else later, earlier


def _kind(scope: Scope, name: str) -> Kind:
    column = scope.columns[name]
    return column.times.kind if column.times else column.kind


def _comparable(scope: Scope, name: str) -> str:
    kind = scope.table.kinds[name]
    return scope.dialect.epoch(scope.column(name), kind) if kind.is_time else scope.parsed(name)


def entry_amount(scope: Scope, invariant: Invariant) -> str:
    """A row's part in its entry. Of a debit and a credit column, one is mostly left empty."""
    amount = invariant.formula(lambda name: f"COALESCE({scope.finite(name)}, 0)")
    if invariant.side is None:
        return amount
    debits = ", ".join(map(scope.dialect.text, DEBITS))
    return f"CASE WHEN LOWER({scope.label(invariant.side)}) IN ({debits}) THEN {amount} ELSE -({amount}) END"


def entries_by_slot(scope: Scope, invariant: Invariant, slot_seconds: int, where: Sequence[str]) -> str:
    """Rows of (slot, entries, those that do not balance, by how much). An entry is in the slot of its last row."""
    slot = scope.clock.slot(slot_seconds) if scope.clock else "0"
    values = f"{scope.exact(invariant.column)} AS k, {slot} AS slot, {entry_amount(scope, invariant)} AS v"
    rows = parsed_once(scope, f"SELECT {values} {scope.rows(scope.is_present(invariant.column), *where)}")
    off = gap("SUM(v)", "0", invariant.tolerance, "MAX(ABS(v))")
    entries = f"SELECT MAX(slot) AS slot, {off} AS off_by FROM ({rows}) AS r GROUP BY k"
    unbalanced = scope.dialect.count_if("off_by <> 0")
    return f"SELECT slot, COUNT(*), {unbalanced}, SUM(off_by) FROM ({entries}) AS e GROUP BY slot"
