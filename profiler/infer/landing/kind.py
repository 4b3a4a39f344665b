"""Settle a table's kind, and with it the clocks and the key that it is judged by."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from profiler.config.spec import TableSettings
from profiler.infer.landing.histories import HistorySearch, ReadGroups
from profiler.infer.landing.loads import Clocks
from profiler.infer.landing.logs import history_clocks, told_history_clocks
from profiler.infer.landing.markers import delete_marker, operation_column
from profiler.infer.landing.single_rows import SingleRows
from profiler.infer.landing.stamps import names_load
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
    operation = operation_column(sample)
    deleted = delete_marker(scope.table, sample, times, operation, settings.delete_marker)
    if settings.kind in (TableKind.APPEND, TableKind.STATIC) and not settings.delete_marker:
        deleted = None
    loaders = {name: found[0] for name in scope.table.kinds if (found := loader_column(name))}
    own = frozenset([*loaders, *filter(None, [operation])])
    landing = Landing(loader=next(iter(loaders.values()), None), own_columns=own, operation=operation, deleted=deleted)
    search = HistorySearch(scope, sample, times, event, shape.measures, deleted, bool(operation), settings, read_groups)
    if history := search.find():
        clocks = history_clocks(landing, history, sample, times, settings.loaded_at)
    elif settings.kind and settings.kind.repeats_ids and sample.rows:
        clocks = told_history_clocks(landing, times, settings)
    else:
        clocks = SingleRows(sample, times, event, shape.categories, settings).clocks(landing)
    if clocks.loaded:
        batches = {
            name for name, values in sample.columns.items() if name not in times and names_load(values, clocks.loaded)
        }
        clocks = replace(clocks, landing=replace(clocks.landing, own_columns=clocks.landing.own_columns | batches))
    return clocks if settings.time_column is None else replace(clocks, event=event)
