"""Count the rows that break one key, and tell how they lie in time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from profiler import tuning
from profiler.measure.consistency import LEAST_SHARE_SEEN, changed_during_scan
from profiler.measure.survey import Survey
from profiler.model import wording
from profiler.model.calendar import ANCIENT, DAY, FUTURE, LATER, moment_at, wall_second
from profiler.model.profile import KeyCheck
from profiler.model.table import ForeignKey, Kind, PrimaryKey
from profiler.sql.keys import (
    ROWS_SEEN,
    WAITING,
    KeyRows,
    duplicates_by_slot,
    fits_bitmap,
    is_just_past,
    orphans_by_slot,
    with_rows_seen,
)

LARGE_TABLE = 100_000
_MOST_ROWS_RECOUNTED = 10_000
_RANGE_PER_ROW = 16  # up to here a bitmap is smaller than a table of the values


def key_rows(survey: Survey, columns: Sequence[str]) -> KeyRows:
    values = survey.sample.columns.get(columns[0])
    is_dense = (
        fits_bitmap(survey.scope.table, columns)
        and values is not None
        and values.present > 0
        and values.quantile(0.99) - values.quantile(0.01) <= _RANGE_PER_ROW * survey.rows
    )
    is_large = _rows_in_reach(survey) >= LARGE_TABLE
    return KeyRows(survey.scope.live, tuple(columns), survey.slot_seconds, survey.keys_since, is_large, is_dense)


def count_duplicates(survey: Survey, key: PrimaryKey) -> KeyCheck:
    rows = key_rows(survey, key.columns)
    return _check(survey, key, rows, duplicates_by_slot(rows))


def count_orphans(survey: Survey, key: ForeignKey, parent: Survey) -> KeyCheck:
    since, condition = _last_load(parent) if parent is not survey else None, None
    if since is not None and survey.scope.clock:
        condition = survey.scope.clock.since(since)
    elif since is not None and key.parent_columns == (parent.shape.sequence,):
        # Without a time, a child shows that it is new by its parent's number.
        reach = 3 * int(parent.rows_by_slot(since - 2 * DAY)[1].sum())
        if survey.scope.table.kinds[key.columns[0]].is_number:
            condition = is_just_past(survey.scope, key.columns[0], parent.scope, key.parent_columns[0], reach)
    rows = replace(key_rows(survey, key.columns), waiting=condition)
    check = _check(survey, key, rows, orphans_by_slot(rows, parent.scope, key.parent_columns))
    if since is not None and condition is None and _are_about_due(check, parent, since):
        return replace(check, violations={}, distinct_values=0, waiting=broken_rows(check))
    return replace(check, waiting_since=since) if check.waiting else check


def _are_about_due(check: KeyCheck, parent: Survey, since: int) -> bool:
    """Children with no time and no numbered parent can only be counted: are as many parents missing as are to come?"""
    seconds = wall_second(parent.scope.as_of, parent.scope.zone) - since
    due = parent.rows_by_slot(since - 7 * DAY)[1].sum() * seconds / (7 * DAY)
    return bool(due >= tuning.SEVERAL and due / 3 <= check.distinct_values <= due * 2)


def _last_load(parent: Survey) -> int | None:
    """The wall second up to which it has its rows. None if that is unknown, or if its next load is overdue."""
    shape, now = parent.shape, wall_second(parent.scope.as_of, parent.scope.zone)
    if not (shape.time and parent.census.span):
        return None
    newest = max(parent.census.span[1], shape.landing.loaded_until or 0) + 1
    newest += DAY - 1 if shape.time.kind is Kind.DATE and newest + DAY <= now else 0
    return newest if timedelta(seconds=now - newest) <= tuning.PARENT_OVERDUE + (shape.lag or timedelta()) else None


def broken_rows(check: KeyCheck) -> int:
    return sum(check.violations.values())


def rows_checked(survey: Survey, columns: Sequence[str]) -> float:
    """About how many rows a check of these columns read."""
    return max(_rows_in_reach(survey) * min(survey.sample.columns[name].filled_share for name in columns), 1)


def _rows_in_reach(survey: Survey) -> float:
    return survey.rows if survey.keys_since is None else float(survey.rows_by_slot(survey.keys_since)[1].sum())


def longest_clean_share(survey: Survey, check: KeyCheck) -> float:
    """The share of rows in the longest stretch of time in which the key held."""
    slots, rows = survey.rows_by_slot(survey.keys_since)
    broken = np.array(sorted(slot for slot in check.violations if slot is not None), dtype=np.int64)
    if not rows.any() or not len(broken):
        return 0.0
    stretches = np.bincount(np.searchsorted(broken, slots), np.where(np.isin(slots, broken), 0, rows))
    return float(stretches.max() / rows.sum())


def _check(survey: Survey, key: PrimaryKey | ForeignKey, rows: KeyRows, sql: str) -> KeyCheck:
    wanted = min(math.ceil(_rows_in_reach(survey) * LEAST_SHARE_SEEN), _MOST_ROWS_RECOUNTED)
    found = survey.engine.query(with_rows_seen(rows, sql, _MOST_ROWS_RECOUNTED))
    if any(slot == ROWS_SEEN and count < wanted for slot, count, _ in found):
        raise changed_during_scan(survey.name)
    # Zone-less times from further east run ahead of the clock. Only a scan of the past leaves later rows out.
    now = wall_second(survey.scope.as_of, survey.scope.zone) // survey.slot_seconds
    places = {None: None, ANCIENT: None, FUTURE: None, LATER: now if survey.is_live else LATER}
    waiting, found = sum(count for slot, count, _ in found if slot == WAITING), [it for it in found if it[0] != WAITING]
    violations: dict[int | None, int] = {}
    for slot, count, _ in sorted(found, key=lambda row: FUTURE if row[0] is None else row[0]):
        if slot != ROWS_SEEN:
            place = places[slot] if slot in places else int(slot)
            violations[place] = violations.get(place, 0) + int(count)
    left_out = None
    if survey.keys_since is not None and survey.scope.time:
        left_out = f"rows before {wording.day(moment_at(survey.keys_since, survey.scope.zone))} (--full reads it all)"
    return KeyCheck(key, violations, sum(int(values) for _, _, values in found), left_out, waiting=int(waiting))
