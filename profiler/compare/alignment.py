"""Survey two tables so that they agree on their columns, time column, grain and key."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from profiler.compare.columns import ColumnPair
from profiler.compare.fields import derived_table, field_pairs, shows_json
from profiler.config.spec import Spec, TableSettings
from profiler.config.tables import column_names
from profiler.measure.keys import measure_keys
from profiler.measure.survey import Survey, survey_table
from profiler.model.calendar import ANCIENT, LATER, Grain
from profiler.model.errors import QueryError, TableError
from profiler.model.landing import TableKind
from profiler.model.partitions import partition_number, partition_start
from profiler.model.profile import KeyCheck
from profiler.model.table import Origin, PrimaryKey, Table
from profiler.sources.engine import Engine, Row

# The wall second at which a partition starts. Rows that are off the time axis sort last.
Start = float
OFF_AXIS = math.inf


@dataclass(frozen=True)
class Side:
    engine: Engine
    table: Table
    settings: TableSettings


@dataclass(frozen=True, eq=False)
class Aligned:
    a: Survey
    b: Survey
    pairs: Sequence[ColumnPair]
    key: PrimaryKey | None  # as A spells it
    duplicates: tuple[int | None, int | None]

    @cached_property
    def grain(self) -> Grain | None:
        return (self.a if self.a.rows else self.b).grain

    @cached_property
    def is_series(self) -> bool:
        return all(it.shape.is_series for it in (self.a, self.b) if it.rows)

    def is_key(self, pair: ColumnPair) -> bool:
        return self.key is not None and pair.name in self.key.columns

    def slot(self, survey: Survey) -> str | None:
        clock = survey.scope.clock
        return clock.slot_or_code(self.grain.slot_seconds) if clock and self.grain else None

    def by_partition(self, rows: Iterable[Row]) -> dict[Start, list[Row]]:
        """Each row begins with its slot, which is dropped."""
        grouped: dict[Start, list[Row]] = {}
        for row in rows:
            start = OFF_AXIS
            if self.grain and row[0] is not None and ANCIENT < row[0] < LATER:
                second = np.array([int(row[0]) * self.grain.slot_seconds])
                start = float(partition_start(partition_number(second, self.grain), self.grain)[0])
            grouped.setdefault(start, []).append(row[1:])
        return grouped


def align(a: Side, b: Side, pairs: Sequence[ColumnPair], spec: Spec, pool: Executor) -> Aligned:
    """What is said of either side, or inferred from it, holds for both. A has the first word."""
    where = a.settings.where or b.settings.where

    def surveyed(pairs: Sequence[ColumnPair]) -> list[Survey]:
        sides = [
            _narrowed(a, replace(a.table, columns=tuple(pair.a for pair in pairs)), b.settings, where),
            _narrowed(b, replace(b.table, columns=tuple(pair.b for pair in pairs)), a.settings, where),
        ]
        return _surveyed(sides, spec, pool)

    named = [name for side in (a, b) for name in _named(side.settings) if not side.table.find(name)]
    has_fields = named or any(a.engine.dialect.has_fields(pair.a) for pair in pairs)
    surveys = [] if has_fields else surveyed(pairs)
    if has_fields or all(shows_json(survey.sample) for survey in surveys):
        tables = [derived_table(it.engine, it.table, replace(it.settings, where=where), spec) for it in (a, b)]
        fields = [field for pair in pairs for field in field_pairs(pair, *tables)]
        pairs = [*pairs, *(field for field in fields if not a.table.find(field.name))]
        for name in named:
            replace(a.table, columns=tuple(pair.a for pair in pairs)).require(name)
        surveys = surveyed(pairs) if fields or not surveys else surveys
    key, checks = _key(surveys, pool)
    first, second = (sum(check.violations.values()) if check else None for check in checks)
    return Aligned(surveys[0], surveys[1], pairs, key, (first, second))


def _named(settings: TableSettings) -> list[str]:
    return column_names(TableSettings(time_column=settings.time_column, primary_key=settings.primary_key))


def _narrowed(side: Side, table: Table, other: TableSettings, where: str | None) -> Side:
    """Only the compared columns, and only the settings that bear on a diff."""
    own = side.settings
    time = other.time_column if own.time_column is None else own.time_column
    key = other.primary_key if own.primary_key is None else own.primary_key
    settings = TableSettings(
        time_column=time and table.find(time),
        date_format=own.date_format or other.date_format,
        grain=own.grain or other.grain,
        where=where,
        primary_key=key and _spelled(key, table),
        infer_foreign_keys=False,
    )
    declared = table.primary_key and _spelled(table.primary_key, table)
    return Side(side.engine, replace(table, primary_key=declared, foreign_keys=(), derived=()), settings)


def _spelled(key: PrimaryKey, table: Table) -> PrimaryKey | None:
    found = tuple(filter(None, map(table.find, key.columns)))
    return replace(key, columns=found) if len(found) == len(key.columns) else None


def _surveyed(sides: Sequence[Side], spec: Spec, pool: Executor) -> list[Survey]:
    def by(side: Side, time_column: str | None) -> Survey:
        return survey_table(side.engine, side.table, replace(_every_row(side), time_column=time_column or False), spec)

    def as_told(side: Side) -> Survey:
        try:
            return survey_table(side.engine, side.table, _every_row(side), spec)
        except TableError as error:
            # Dates that can be read two ways only cost the partitions.
            if side.settings.time_column or isinstance(error, QueryError):
                raise
            return by(side, None)

    surveys = list(pool.map(as_told, sides))
    times = [survey.shape.time and survey.shape.time.column for survey in surveys]
    wanted = [side.table.find(times[0] or times[1] or "") for side in sides]
    try:
        return [
            survey if time == name else by(side, name)
            for side, survey, time, name in zip(sides, surveys, times, wanted, strict=True)
        ]
    except TableError:  # on one side the column holds no times
        return [by(side, None) for side in sides]


def _key(surveys: Sequence[Survey], pool: Executor) -> tuple[PrimaryKey | None, list[KeyCheck | None]]:
    """The key that was named, declared or inferred, in that order, and its duplicates on each side."""

    def measured(survey: Survey, key: PrimaryKey | None) -> KeyCheck | None:
        if key and (own := _spelled(key, survey.scope.table)):
            own = replace(own, origin=Origin.CONFIGURED)
            shape, settings = replace(survey.shape, primary_key=own), replace(survey.settings, primary_key=own)
            survey = replace(survey, shape=shape, settings=settings)
        checks = measure_keys([survey], pool)[survey.name].checks
        return next((check for check in checks if isinstance(check.key, PrimaryKey)), None)

    key = surveys[0].shape.primary_key or surveys[1].shape.primary_key
    checks: list[KeyCheck | None] = []
    for survey in surveys:
        checks.append(check := measured(survey, key))
        if key is None and check and isinstance(check.key, PrimaryKey):
            key = check.key
    if key and checks[0] is None:
        checks[0] = measured(surveys[0], key)
    return key and _spelled(key, surveys[0].scope.table), checks


def _every_row(side: Side) -> TableSettings:
    """A scan leaves the deletes and first loads of a log out of its partitions. To a diff they are rows like any."""
    return replace(side.settings, kind=TableKind.APPEND, delete_marker=None)
