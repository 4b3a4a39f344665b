"""What else a table's clocks and versions say about its duplicates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from profiler.measure.survey import Survey
from profiler.measure.violations import broken_rows, count_duplicates
from profiler.model.calendar import Grain
from profiler.model.landing import TableKind
from profiler.model.profile import KeyCheck
from profiler.model.table import Origin, PrimaryKey


def with_arrivals(survey: Survey, check: KeyCheck) -> KeyCheck:
    """When the duplicates were written, and which of them a loader sent again. A key that holds costs no query."""
    shape, landing = survey.shape, survey.shape.landing
    if not broken_rows(check):
        return check
    key, loaded = PrimaryKey(check.key.columns), shape.loaded_at
    clock = loaded if loaded and landing.kind is not TableKind.RELOADED else landing.written_at
    if clock and clock != shape.time:
        by_write = replace(survey, scope=replace(survey.scope, time=clock), grain=Grain.DAY)
        check = replace(check, written=count_duplicates(by_write, key).violations, written_by=clock.column)
    is_own = {*key.columns} >= {*landing.entity_key, *landing.version_key[:1]}
    is_inferred = landing.kind is TableKind.APPEND and check.key.origin is Origin.INFERRED
    check = replace(check, may_tie=landing.kind is TableKind.LOG and is_own)
    if not loaded or loaded.column in key.columns or not (check.may_tie or is_inferred):
        return check
    in_one_load = count_duplicates(survey, PrimaryKey((*key.columns, loaded.column))).violations
    copies = check.violations
    if is_inferred:  # an id that is used again for another event is no copy
        content = [*([shape.time.column] if shape.time else ()), *shape.measures]
        filled = [name for name in content if survey.sample.columns[name].filled.all() and name not in key.columns]
        copies = count_duplicates(survey, PrimaryKey((*key.columns, *filled[:3]))).violations
    return replace(check, resent={slot: max(rows - in_one_load.get(slot, 0), 0) for slot, rows in copies.items()})


def other_keys(survey: Survey) -> Iterator[Callable[[], KeyCheck]]:
    """The key of a version where another is stated, and one current version for each entity."""
    landing, stated = survey.shape.landing, survey.shape.primary_key
    if not landing.version_key or survey.settings.primary_key is False:
        return
    own = PrimaryKey(landing.entity_key + landing.version_key)
    if stated and not {*stated.columns} <= {*own.columns}:
        yield lambda: with_arrivals(survey, count_duplicates(survey, own))
    if landing.superseded:
        current = replace(survey, scope=replace(survey.scope, without=(*survey.scope.without, landing.superseded)))
        entity = PrimaryKey(landing.entity_key)
        yield lambda: replace(with_arrivals(current, count_duplicates(current, entity)), is_of_current=True)
