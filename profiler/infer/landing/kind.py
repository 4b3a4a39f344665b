"""Settle a table's kind, and with it the clocks and the key that it is judged by."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from profiler.config.spec import TableSettings
from profiler.infer import vocabulary
from profiler.infer.landing.histories import HistorySearch, ReadGroups
from profiler.infer.landing.loads import Clocks
from profiler.infer.landing.logs import history_clocks, told_history_clocks
from profiler.infer.landing.markers import delete_marker, operation_column
from profiler.infer.landing.single_rows import SingleRows
from profiler.infer.landing.stamps import names_load
from profiler.infer.names import says, words
from profiler.infer.sample import Sample
from profiler.infer.time.columns import TimeColumn
from profiler.model.landing import Landing, TableKind
from profiler.model.loaders import loader_column
from profiler.model.shape import Shape
from profiler.sql.scope import Scope


def infer_clocks(
    scope: Scope,
    sample: Sample,
    times: Mapping[str, TimeColumn],
    event: TimeColumn | None,
    shape: Shape,
    settings: TableSettings,
    read_groups: ReadGroups,
) -> Clocks:
    """`event` is the time axis that the table would have if its rows were only added."""
    loaders = {name: found[0] for name in scope.table.kinds if (found := loader_column(name))}
    landing = Landing(loader=next(iter(loaders.values()), None), own_columns=frozenset(loaders))
    if not sample.rows:
        return Clocks(replace(landing, kind=settings.kind or (TableKind.APPEND if event else TableKind.STATIC)), event)

    def with_markers(operation: str | None) -> Landing:
        is_plain = settings.kind in (TableKind.APPEND, TableKind.STATIC) and not settings.delete_marker
        deleted = None if is_plain else delete_marker(scope.table, sample, times, operation, settings.delete_marker)
        own = landing.own_columns | {operation} if operation else landing.own_columns
        return replace(landing, own_columns=own, operation=operation, deleted=deleted)

    operation = operation_column(sample)
    as_log = with_markers(operation)
    if history := HistorySearch(scope, sample, times, event, shape.measures, as_log, settings, read_groups).find():
        clocks = history_clocks(as_log, history, sample, times, settings.loaded_at)
    elif settings.kind and settings.kind.repeats_ids:
        clocks = told_history_clocks(as_log, times, settings)
    elif event and settings.kind is None and _dates_copies(event):
        clocks = told_history_clocks(landing, times, replace(settings, kind=TableKind.SNAPSHOTS, changed_at=event.name))
    else:
        # Outside a log, `create` and `delete` may be what the table's events are about.
        is_loaders = operation and (
            operation in loaders or operation == settings.delete_marker or words(operation) == ("op",)
        )
        single = SingleRows(sample, times, event, shape.categories, settings)
        clocks = single.clocks(as_log if is_loaders else with_markers(None))
    if clocks.loaded:
        batches = {
            name for name, values in sample.columns.items() if name not in times and names_load(values, clocks.loaded)
        }
        clocks = replace(clocks, landing=replace(clocks.landing, own_columns=clocks.landing.own_columns | batches))
    return clocks if settings.time_column is None else replace(clocks, event=event)


def _dates_copies(event: TimeColumn) -> bool:
    """Where no one id runs through the copies, as in stock by product and store, the date's name has to do."""
    return says(event.name, vocabulary.SNAPSHOTS) and 20 * len(event.values.distinct) <= event.values.present
