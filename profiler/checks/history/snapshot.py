"""All that is remembered of one table: names, types, counts and sums, and no row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import count, takewhile

import numpy as np

from profiler.metrics.labels import LABEL
from profiler.model.digest import digest
from profiler.model.findings import Finding, Incident
from profiler.model.landing import TableKind
from profiler.model.metric import MetricKey
from profiler.model.partitions import Floats, Ints
from profiler.model.profile import Aggregates
from profiler.model.table import Column, ForeignKey, KnownColumn, PrimaryKey, Table

_KEEP_CHANGES = timedelta(days=90)
_MOST_VISITS = 2500  # over three months of hourly scans


def metric_key(key: MetricKey) -> str:
    return digest(key.metric.name, key.column, key.argument)


def _label_key(column: str, rank: int) -> str:
    """Nothing of the label goes into it: a dictionary would reverse any hash of one."""
    return digest("label", column, rank)


@dataclass(frozen=True, eq=False)
class Packed:
    """Aggregates as they are stored."""

    slots: Ints
    values: Mapping[str, Floats]

    @classmethod
    def of(cls, aggregates: Aggregates) -> Packed:
        values: dict[str, Floats] = {}
        labels: dict[str, list[Floats]] = {}
        for key, own in aggregates.values.items():
            if key.metric is LABEL:
                labels.setdefault(key.column, []).append(own)
            else:
                values[metric_key(key)] = own
        for column, counts in labels.items():
            by_size = sorted(counts, key=lambda own: (-own.sum(), own.tobytes()))
            values |= {_label_key(column, rank): own for rank, own in enumerate(by_size)}
        return cls(aggregates.slots, values)

    def unpacked(self, metrics: list[MetricKey]) -> Aggregates:
        """Those of `metrics` that were measured, labels aside."""
        found = {key: self.values.get(metric_key(key)) for key in metrics if key.metric is not LABEL}
        return Aggregates(self.slots, {key: values for key, values in found.items() if values is not None})

    def label_counts(self, column: str) -> list[Floats]:
        """The rows per slot of each of a column's labels. Which label is which is not stored."""
        keys = takewhile(self.values.__contains__, (_label_key(column, rank) for rank in count()))
        return [self.values[key] for key in keys]

    def differs_from(self, other: Packed) -> bool:
        """In what both measured. A sum's last digits vary with the order in which an engine adds."""
        return not np.array_equal(self.slots, other.slots) or not all(
            np.allclose(self.values[key], other.values[key], rtol=1e-11, atol=1e-9, equal_nan=True)
            for key in self.values.keys() & other.values.keys()
        )


@dataclass(frozen=True)
class Visit:
    as_of: datetime
    rows: int
    has_changed: bool = False  # since the visit before
    lateness: float | None = None  # seconds; None when no rows had arrived
    loaded: int | None = None  # the wall second of a reloaded table's load


@dataclass(frozen=True)
class Change:
    """A difference between two scans, which a third would no longer see."""

    finding: Finding
    noticed: datetime
    size: float = 0.0
    former_type: str = ""  # of a retyped column
    rows_in_span: float = 0.0  # before a loss
    former_level: float | None = None  # a column's average or filled share in the span, before a rewrite
    since: datetime | None = None  # the scan before
    is_partial: bool = False  # a rewrite that spared many rows
    is_routine: bool = False
    is_undone: bool = False


@dataclass(frozen=True)
class KnownKey:
    primary: PrimaryKey | None = None
    foreign: ForeignKey | None = None
    slots: tuple[int | None, ...] = ()  # with violations
    counts: tuple[int, ...] = ()
    distinct_values: int = 0
    parent_rows: int = 0
    is_partial: bool = False


@dataclass(frozen=True)
class KnownLanding:
    """A `Landing` without its labels."""

    kind: TableKind
    premises: str = ""  # a digest of the settings and the loader's columns
    is_proven: bool = False  # else the table may yet turn out to be another kind
    loaded_at: str | None = None
    written_at: str | None = None
    entity_key: tuple[str, ...] = ()
    written_until: int | None = None  # a wall second that those clocks had reached
    deleted_rows: float = 0.0


@dataclass(frozen=True)
class Wait:
    """How long a column took to fill in, as one day's scans had it."""

    column: str
    day: int
    seconds: float
    was_watched: bool = False  # between two scans; else inferred from one


@dataclass(frozen=True)
class Curve:
    """The share of rows that had a column, by their age in days on the day of the newest."""

    column: str
    day: int
    shares: tuple[float | None, ...]  # None for a day with too few rows


@dataclass(frozen=True, eq=False)
class Snapshot:
    name: str
    as_of: datetime
    read_in_full: datetime
    lens: str = ""  # what else must be equal for two scans' counts to be comparable
    columns: tuple[Column, ...] = ()
    empty_columns: tuple[str, ...] = ()
    inferred_time: str | None = None
    landing: KnownLanding | None = None
    waits: tuple[Wait, ...] = ()
    curves: tuple[Curve, ...] = ()
    rows: int = 0
    off_axis: int = 0
    timeline: Packed | None = None
    aggregates: Packed | None = None
    slot_seconds: int = 0
    share: float | None = None
    delay: float = 0.0  # seconds for which rows arrive and fill in
    keys: tuple[KnownKey, ...] = ()
    key_settings: str = ""
    visits: tuple[Visit, ...] = ()
    changes: tuple[Change, ...] = ()
    incidents: tuple[Incident, ...] = field(default=(), repr=False)  # for `dqprofile accept`
    owner: str | None = None
    tags: tuple[str, ...] = ()
    gone_since: datetime | None = None
    filter: str | None = None  # a digest of `where`
    derived: tuple[KnownColumn, ...] = ()


def stored_columns(table: Table) -> tuple[Column, ...]:
    """Without the inside of an enum's or a struct's type, which spells out values or keys."""
    return tuple(
        replace(column, native_type=name.partition("(")[0] if "'" in name or "STRUCT(" in name.upper() else name)
        for column in table.stored_columns
        if not table.borrowed or column.name != table.borrowed.column
        for name in [column.native_type or column.kind.value]
    )


def merged(ours: Snapshot, stored: Snapshot | None) -> Snapshot:
    """The newer of two runs' snapshots, with the visits and changes that either saw."""
    older, newer = (ours, stored) if stored and stored.as_of > ours.as_of else (stored or ours, ours)
    visits = {visit.as_of: visit for visit in (*(older.visits if older.lens == newer.lens else ()), *newer.visits)}
    changes = {
        (finding.check, finding.columns, finding.symptom, finding.start, finding.expected): change
        for change in (*older.changes, *newer.changes)
        if newer.as_of - change.noticed < _KEEP_CHANGES
        for finding in [change.finding]
    }
    in_order = [visits[as_of] for as_of in sorted(visits)]
    return replace(newer, visits=tuple(in_order[-_MOST_VISITS:]), changes=tuple(changes.values()))
