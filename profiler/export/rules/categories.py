"""Accepted values, for categories that have stopped gaining new ones."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from profiler.export import tuning
from profiler.export.context import Context
from profiler.export.dbt_sql import verbatim
from profiler.export.suggestion import Omission, Suggestion
from profiler.metrics.labels import LABEL
from profiler.metrics.presence import BLANKS, NULLS
from profiler.model import wording
from profiler.model.findings import Check, Severity
from profiler.model.landing import TableKind
from profiler.model.shape import FEWEST_ROWS_TO_NAME
from profiler.model.table import Kind


def category_tests(context: Context) -> Iterator[Suggestion | Omission]:
    context = context.by_arrival
    shape, facts = context.result.shape, context.facts
    untested = {*shape.measures, *context.key_columns, *shape.landing.own_columns}
    if context.is_costly:
        return
    for name, labels in shape.categories.items():
        is_plain = context.table.kinds[name] in (Kind.TEXT, Kind.INTEGER)
        if not (is_plain and 2 <= len(labels) <= tuning.MAX_ACCEPTED_VALUES) or name in untested:
            continue
        if name not in shape.shown:
            yield Omission(Check.VALUES, (name,), f"a list of accepted values would name them{shape.how_to_see(name)}")
            continue
        counts = [facts.get(LABEL, name, label) or 0 for label in labels]
        filled = facts.rows - (facts.get(NULLS, name) or 0) - (facts.get(BLANKS, name) or 0)
        if filled < tuning.MIN_ROWS_PER_VALUE * len(labels):
            continue
        # Values seen once are the best sign that others are still to come.
        if sum(counts) < filled or min(counts) < 2:
            yield Omission(Check.VALUES, (name,), "it has rare values, so a list of accepted ones would cry wolf")
        elif not shape.may_name(name, min(counts)):
            reason = f"a list of accepted values would name one that under {FEWEST_ROWS_TO_NAME} rows hold"
            yield Omission(Check.VALUES, (name,), reason)
        elif _has_newcomers(context, name):
            why = (
                "only new rows hold some of its values" if name in shape.settles_after else "it still gains new values"
            )
            yield Omission(Check.VALUES, (name,), f"{why}, so a list of them would cry wolf")
        else:
            yield _test(context, name, labels, filled)


def _can_replay(context: Context, name: str) -> bool:
    profile = context.result.profile
    return profile is not None and not context.thinness and name in profile.columns_with(LABEL)


def _has_newcomers(context: Context, name: str) -> bool:
    """The backtest: would the list from the older two thirds of the history have held for the rest?"""
    profile = context.result.profile
    if profile is None or not _can_replay(context, name):
        return False
    seen = np.cumsum([profile[LABEL, name, label] for label in context.result.shape.categories[name]], axis=1)
    first = context.result.complete.start if context.landing.kind is TableKind.LOG else 0  # after its first load
    return bool(((seen[:, (first + 2 * seen.shape[1]) // 3] == 0) & (seen[:, -1] > 0)).any())


def _test(context: Context, name: str, labels: tuple[str, ...], filled: float) -> Suggestion:
    dbt_sql, is_parsed = context.live_sql, context.table.by_name[name].numerals
    blank = [""] if context.facts.get(BLANKS, name) and not is_parsed else []
    if context.table.kinds[name] is Kind.INTEGER:
        arguments = {"values": [*map(dbt_sql.dialect.text, blank), *sorted(map(int, labels))], "quote": False}
    else:
        # dbt puts quotes around each value, and escapes nothing.
        arguments = {"values": [verbatim(dbt_sql.dialect.text(label)[1:-1]) for label in [*blank, *labels]]}
    replay = ", none of them new in the latest third of the history" if _can_replay(context, name) else ""
    return Suggestion(
        Check.VALUES,
        "accepted",
        "accepted_values",
        f"{name} holds known values. There are {len(labels)} in {wording.counted(filled, 'row')}{replay}. "
        "Catches a single new one. Refresh it when one is added on purpose.",
        (name,),
        dbt_sql.value_sql(name),
        arguments,
        where=dbt_sql.where_sql(),
        severity=Severity.WARN,
    )
