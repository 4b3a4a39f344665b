"""Columns that mark a row as deleted, or as read by a first load."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.names import is_identifier, says, words
from profiler.infer.sample import Sample
from profiler.infer.time.columns import TimeColumn, today
from profiler.infer.values import MISSING, Values
from profiler.model.calendar import HOUR
from profiler.model.errors import TableError
from profiler.model.landing import Marker
from profiler.model.loaders import Role, role_of
from profiler.model.partitions import Bools
from profiler.model.table import Kind, Table

_YES, _NO = frozenset({"true", "t", "yes", "y", "1"}), frozenset({"false", "f", "no", "n", "0"})
_INSERTS = frozenset({"c", "i", "ins", "insert", "inserted", "create", "created", "new", "add"})
_UPDATES = frozenset({"u", "upd", "update", "updated", "upsert", "chg", "mod", "update_preimage", "update_postimage"})
_DELETES = frozenset({"d", "del", "delete", "deleted"})
_READS = frozenset({"r", "read", "snapshot"})
_OPERATION_NAMES = frozenset({"op", "oper", "operation", "dml", "cdc", "change"})


def operation_column(sample: Sample) -> str | None:
    """One that says insert, update or delete. Single letters could be any code, so they need a name that agrees."""
    for name, values in sample.columns.items():
        if values.is_text and len(values.distinct) <= 5:
            labels = {label.lower() for label in values.distinct}
            is_known = bool(labels) and labels <= _INSERTS | _UPDATES | _DELETES | _READS
            is_telling = bool(labels & _INSERTS and labels & _UPDATES and labels & _DELETES)
            is_telling |= {"insert", "update"} <= labels
            is_named = says(name, _OPERATION_NAMES) and not labels.isdisjoint(_INSERTS - {"c"} | _UPDATES)
            if role_of(name) is Role.OPERATION or (is_known and (is_named or is_telling)):
                return name
    return None


def snapshot_reads(sample: Sample, operation: str | None, time: TimeColumn) -> Marker | None:
    """The rows of a first load or a re-sync. Some loaders give them no operation, and stamp them all at once."""
    if operation is None:
        return None
    values = sample.columns[operation]
    labels = [label for label in values.distinct if label.lower() in _READS]
    blank = time.seconds[~values.filled]
    labels += [""] * bool(len(blank) and len(np.unique(blank // HOUR)) <= len(blank) / 100)
    return Marker(operation, tuple(labels)) if labels else None


def delete_marker(
    table: Table, sample: Sample, times: Mapping[str, TimeColumn], operation: str | None, told: str | None
) -> Marker | None:
    def marker(name: str) -> Marker | None:
        values = sample.columns[name]
        if name == operation:
            return Marker(name, _deletes(values))
        if name in times:
            return Marker(name, time=times[name].axis)
        return flag(table, name, values, True)

    if told:
        if told in sample.columns and (found := marker(told)):
            return found
        raise TableError(f'"{told}" cannot mark deleted rows: it holds neither times, true and false, nor operations.')
    names = [name for name in sample.columns if role_of(name) is Role.DELETED]
    names += [operation] if operation else []
    names += [name for name in sample.columns if _says_deleted(name)]
    return next(filter(None, map(marker, names)), None)


def flag(table: Table, name: str, values: Values, is_set: bool) -> Marker | None:
    """The rows in which a column of yes and no is set, or is not. None if it is no such column."""
    if table.kinds[name] is Kind.BOOLEAN:
        return Marker(name, ("true" if is_set else "false",))
    labels = [str(label) for label in values.distinct[:3]]
    if not labels or len(labels) > 2 or not (_YES | _NO).issuperset(label.lower() for label in labels):
        return None
    wanted = _YES if is_set else _NO
    seen = [label for label in labels if label.lower() in wanted]
    return Marker(name, tuple(seen or _spelled_like(labels[0], wanted)))


def marked(marker: Marker | None, sample: Sample, times: Mapping[str, TimeColumn]) -> Bools:
    if marker is None:
        return np.zeros(sample.rows, dtype=bool)
    if marker.time:
        time = times[marker.column]
        return np.asarray(time.seconds < today(time.scope))
    values = sample.columns[marker.column]
    codes = [code for code, label in enumerate(values.distinct) if str(label) in marker.labels]
    return np.isin(values.codes, [*codes, *[MISSING] * ("" in marker.labels)])


def _says_deleted(name: str) -> bool:
    """`is_deleted` and `deleted_at`, but not `deleted_by` or `items_deleted`."""
    plain = vocabulary.TIME_ENDINGS | {
        "is",
        "was",
        "flag",
        "flg",
        "ind",
        "yn",
        "soft",
        "row",
        "record",
        "source",
        "utc",
    }
    rest = set(words(name)) - plain
    return not is_identifier(name) and len(rest) == 1 and rest <= vocabulary.DELETIONS


def _deletes(operations: Values) -> tuple[str, ...]:
    seen = [label for label in operations.distinct if label.lower() in _DELETES]
    return tuple(seen or _spelled_like(operations.distinct[0] if len(operations.distinct) else "", _DELETES))


def _spelled_like(label: str, meanings: frozenset[str]) -> list[str]:
    """Deletes are rare enough for a sample to miss. They will be written in the same case as the other labels."""
    spell = str.upper if label.isupper() else str.capitalize if label[:1].isupper() else str.lower
    return sorted(spell(word) for word in meanings if (len(word) == 1) == (len(label) == 1))
