"""A child with no time of its own takes its parent's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from profiler import tuning
from profiler.config.spec import TableSettings
from profiler.measure.families import is_timed
from profiler.measure.keys import TableKeys
from profiler.measure.survey import Survey
from profiler.measure.violations import broken_rows, count_duplicates, count_orphans
from profiler.model.families import Family
from profiler.model.landing import TableKind
from profiler.model.loaders import nested_list_keys
from profiler.model.profile import KeyCheck
from profiler.model.table import Borrowed, Column, ForeignKey, PrimaryKey, Table
from profiler.sql.families import Join


def lacks_a_time(survey: Survey) -> bool:
    """And neither a fault nor the user's word is why."""
    settings, shape = survey.settings, survey.shape
    is_free = settings.time_column is None and settings.kind in (None, TableKind.APPEND, TableKind.UPDATED)
    return is_free and survey.selected and not (shape.time or shape.landing.written_at or shape.lost_times)


def lender(child: Survey, families: Sequence[Family], surveys: Mapping[str, Survey]) -> ForeignKey | None:
    """The largest parent whose rows mostly have children. A nested list needs no such proof."""
    lists = [key.columns for key in nested_list_keys(child.scope.table)[1]]
    keys = [it.key for it in families if it.coverage >= tuning.BORN_WITH or it.key.columns in lists]
    keys = [key for key in keys if is_timed(surveys[key.parent])]
    return max(keys, key=lambda key: surveys[key.parent].rows, default=None)


def with_time_of(child: Survey, keys: TableKeys, key: ForeignKey, parent: Survey) -> tuple[Table, TableSettings]:
    """The table and the settings by which to survey it again."""
    table, axis, join = child.scope.table, parent.shape.time, Join(child.scope, key, parent.scope)
    assert axis
    source = parent.scope.table.borrowed
    name = source.column if source else f"{parent.name.rpartition('.')[2]}_{axis.column}".replace(".", "_")
    while table.find(name):
        name += "_"
    time = parent.scope.columns[axis.column]
    table = replace(
        table,
        relation=join.with_time(name, is_for_user=False),
        user_relation=join.with_time(name, is_for_user=True),
        columns=(*table.stored_columns, Column(name, time.kind, "" if time.source else time.native_type)),
        is_view=True,
        row_number=None,
        derived=None,
        borrowed=Borrowed(name, key, source.source if source else f"{parent.name}.{axis.column}"),
    )
    own = [check.key for check in keys.checks]
    settings = replace(
        child.settings,
        time_column=name,
        date_format=axis.format or child.settings.date_format,
        kind=child.settings.kind or (TableKind.UPDATED if parent.shape.landing.kind.overwrites else TableKind.APPEND),
        grain=child.settings.grain or parent.settings.grain,
        lag=child.settings.lag or parent.shape.lag,
        primary_key=next((it for it in own if isinstance(it, PrimaryKey)), child.settings.primary_key),
    )
    return table, settings


def placed_in_time(keys: TableKeys, timed: Survey, surveys: Mapping[str, Survey]) -> TableKeys:
    """Duplicates, and the orphans of other parents, now have a time."""
    assert timed.scope.table.borrowed
    lent = timed.scope.table.borrowed.key

    def placed(check: KeyCheck) -> KeyCheck:
        if not broken_rows(check) or check.key == lent:
            return check
        if isinstance(check.key, PrimaryKey):
            return count_duplicates(timed, check.key)
        return count_orphans(timed, check.key, surveys[check.key.parent])

    return replace(keys, checks=tuple(map(placed, keys.checks)))
