"""Fields, and texts of numbers, as part of the schema. A sample finds them, so only a clear loss is a change."""

from __future__ import annotations

from dataclasses import replace

from profiler import tuning
from profiler.checks.history.snapshot import Snapshot, stored_columns
from profiler.model.table import Column, JsonType, Kind, KnownColumn, Table

_KINDS = {JsonType.NUMBER: Kind.FLOAT, JsonType.STRING: Kind.TEXT, JsonType.BOOLEAN: Kind.BOOLEAN}


def schemas(before: Snapshot, table: Table, sampled_rows: int) -> tuple[Snapshot, list[Column]]:
    """Both sides for `schema_changes`. They differ in a derived column only where a frequent one has changed."""
    old, new = ({it.name: it for it in side} for side in (before.columns, stored_columns(table)))
    frequent = [it for it in before.derived if it.share * sampled_rows >= tuning.MANY and it.stored in new]
    now = {it.name: _described(it, new[it.stored]) for it in table.derived or ()}
    unchanged = {name: column for name, column in now.items() if old.get(name) == new.get(name)}
    then = {it.name: _described(it, old[it.stored]) for it in frequent}
    return replace(before, columns=tuple((old | unchanged | then).values())), list((new | now).values())


def _described(known: KnownColumn, stored: Column) -> Column:
    if known.name == known.stored:
        return Column(known.name, Kind.FLOAT, f"{stored.native_type} of numbers")
    return Column(known.name, _KINDS.get(known.holds, Kind.OTHER), f"JSON {known.holds}")
