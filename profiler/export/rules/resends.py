"""A key that a loader repeats by habit. No test of uniqueness would pass, so each day's resent rows are bounded."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from profiler.checks.keys.trickle import trickle
from profiler.export import tuning
from profiler.export.bounds.backtest import typical
from profiler.export.bounds.limits import rounded
from profiler.export.context import Context
from profiler.export.dbt_sql import verbatim
from profiler.export.suggestion import EXPECT, Omission, Suggestion
from profiler.metrics.presence import BLANKS, NULLS
from profiler.model import wording
from profiler.model.calendar import Grain
from profiler.model.findings import Check, Severity
from profiler.model.partitions import Floats, Partitions
from profiler.model.profile import KeyCheck
from profiler.tuning import ROUTINE_MARGIN, SEVERAL


def replay_test(context: Context, checked: KeyCheck) -> Suggestion | Omission | None:
    """None where the loader has no such habit."""
    survey, landing, columns = context.survey, context.landing, checked.key.columns
    if not any(checked.violations.values()) or checked.is_of_current or not survey.census.span:
        return None
    days = Partitions.covering(*survey.census.span, Grain.DAY, context.spec.zone)
    slots, counts = survey.rows_by_slot(survey.keys_since)
    rows = _by_day(zip(slots.tolist(), counts.tolist(), strict=True), survey.slot_seconds, days)
    repeated, resent = (_by_day(it.items(), survey.slot_seconds, days) for it in (checked.violations, checked.resent))
    habitual = trickle(checked, repeated, resent, rows, days, landing)
    if not habitual.any():
        return None
    # A day is held against a usual one at least, as one row is much of a day that has only begun.
    usual = max(rounded(typical((rows - repeated)[habitual > 0]), -1, loss=0.5), 1)
    originals = np.maximum(rows - repeated, usual)
    most = float((habitual / originals).max())
    limit = rounded(
        min(ROUTINE_MARGIN * most, most + tuning.RESEND_MARGIN * max(most, 1)) + SEVERAL / usual, 1, loss=0.2
    )
    if limit >= 1 + 2 * typical((habitual / originals)[habitual > 0]):
        return Omission(Check.PRIMARY_KEY, columns, "its loader resends so many rows that a replay would not stand out")

    dbt_sql = context.live_sql
    keys = f"count(distinct {dbt_sql.joined_sql(columns) if len(columns) > 1 else dbt_sql.text_sql(columns[0])})"
    lacking = [name for name in columns if context.facts.get(NULLS, name) or context.facts.get(BLANKS, name)]
    faults = [
        it for it in context.active([Check.PRIMARY_KEY]) if (it.columns, it.severity) == (columns, Severity.ERROR)
    ]
    is_over = repeated / originals > limit
    # A replay that is long past would keep the test red, and so hide the next.
    skipped = [] if faults else days.days[is_over].tolist()
    filled = (verbatim(dbt_sql.is_present_sql(name)) for name in lacking)
    return Suggestion(
        Check.PRIMARY_KEY,
        "no_replay",
        f"{EXPECT}expression_between",
        f"Few of a day's rows repeat {'their' if len(columns) > 1 else 'one'} {wording.listed(columns, most=9)}. "
        f"The loader sends some twice: up to {wording.percent(most)} more on a day so far. "
        f"{'It skips the dates listed. ' if skipped else ''}Catches a replay that adds over {wording.percent(limit)} "
        "to any day. Refresh it when the loader's schedule changes.",
        columns,
        arguments={
            "expression": verbatim(f"(count(*) - {keys}) * 1e0 / greatest({keys}, {usual})"),
            "max_value": limit,
            "group_by_columns": [verbatim(dbt_sql.day_sql)],
            "row_condition": dbt_sql.rows(*filled, context.recent_rows, dbt_sql.not_on(skipped, dbt_sql.day_sql)),
        },
        is_opaque=True,
        fails_now=faults[-1].message if faults and is_over.any() else None,
    )


def _by_day(by_slot: Iterable[tuple[int | None, float]], slot_seconds: int, days: Partitions) -> Floats:
    totals = np.zeros(len(days))
    for slot, count in by_slot:
        if slot is not None and days.edges[0] <= slot * slot_seconds < days.edges[-1]:
            totals[days.index_of(slot * slot_seconds)] += count
    return totals
