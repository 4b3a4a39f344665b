"""How a table's rows get there, and what becomes of them afterwards."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from profiler.model.shape import TimeAxis


class TableKind(StrEnum):
    APPEND = "append"
    UPDATED = "updated"  # rows change in place
    LOG = "log"  # a row for each change or version
    SNAPSHOTS = "snapshots"  # whole copies, stacked
    RELOADED = "reloaded"  # replaced on each load
    STATIC = "static"

    @property
    def overwrites(self) -> bool:
        return self in (TableKind.UPDATED, TableKind.RELOADED)

    @property
    def repeats_ids(self) -> bool:
        return self in (TableKind.LOG, TableKind.SNAPSHOTS)


@dataclass(frozen=True)
class Marker:
    """The rows that hold one of some labels in a column, or else a time that has come. A null reads as ''."""

    column: str
    labels: tuple[str, ...] = field(default=(), repr=False)
    time: TimeAxis | None = None


@dataclass(frozen=True)
class Resent:
    """The rows that a re-sync added to a log which already had them. Times are wall seconds."""

    loaded_at: TimeAxis
    start: int
    end: int
    changed_at: TimeAxis
    before: int


RowSet = Marker | Resent


@dataclass(frozen=True)
class Landing:
    kind: TableKind = TableKind.STATIC
    loader: str | None = None
    own_columns: frozenset[str] = frozenset()  # the loader's, which say nothing of the business
    changed_at: TimeAxis | None = None
    written_at: TimeAxis | None = None  # the clock on which writes are watched
    entity_key: tuple[str, ...] = ()  # where ids repeat
    version_key: tuple[str, ...] = ()  # with it, what tells one version or copy from another
    entity_share: float = 1.0  # entities for each row
    operation: str | None = None  # the column that says insert, update or delete
    deleted: Marker | None = None
    superseded: Marker | None = None  # the versions that are not current
    unjudged: tuple[RowSet, ...] = ()  # rows that are no events, so that no partition counts them
    has_ages: bool = False  # both the creation and the last write of each row are known
    backfills: tuple[tuple[int, int], ...] = ()  # of a log, in wall seconds of its change time
    first_load: int | None = None  # its wall second, if it brought in older rows
    loaded_until: int | None = None  # the wall second up to which the newest load has brought all rows
    newest_load: int | None = None  # of a table that is reloaded
    stages: frozenset[str] = frozenset()  # the columns that fill in or change from one version of an entity to the next
    filled_at_once: frozenset[str] = frozenset()  # the columns that move, but have a value from the start
    # Of columns that fill in later, the rows whose status says that they should have been.
    due: Mapping[str, Marker] = field(default_factory=dict)
