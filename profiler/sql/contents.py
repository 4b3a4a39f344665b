"""Queries for a sample of each partition, and for the figures of segments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count

from profiler.model.calendar import DAY
from profiler.model.metric import MetricKey
from profiler.model.table import Kind
from profiler.sql.dialects.base import HASH_BUCKETS, Dialect
from profiler.sql.metrics import aggregates
from profiler.sql.parsing import parsed_once
from profiler.sql.sample import hashed_value, sampled_value
from profiler.sql.scope import Scope

_TIE_BREAKERS = 20  # columns
_THIN_DAYS = 3  # such as the first, the last and one of an outage


def partition_sample(
    scope: Scope,
    names: Sequence[str],
    wanted: Sequence[str],
    hashed: Sequence[str],
    by_time: bool,
    shares: Mapping[int, float],
    most: int,
    where: str,
) -> str:
    """Each row's day and second of that day, then its `wanted` values, for a day's `most` rows with the lowest hashes.

    The hash is of `hashed` and, if `by_time`, that second. `shares` says how much of each day to rank, else all.
    Whichever of `names` are wanted, the rows are the same and in the same order.
    """
    dialect, clock = scope.dialect, scope.clock
    assert clock
    wall, slot = clock.seconds(), clock.slot(DAY)
    aliases = {name: f"v{place}" for place, name in enumerate(names)}
    read = {*wanted, *names[:_TIE_BREAKERS]}
    values = [f"{wall} AS wall", f"{slot} AS slot"]
    values += [f"{sampled_value(scope, name)} AS {aliases[name]}" for name in names if name in read]
    selected = ", ".join(["slot", "wall", *(aliases[name] for name in wanted)])
    # Ties are broken by the values, so that the same data gives the same sample.
    ties, is_part = ", ".join(["wall", *(aliases[name] for name in names[:_TIE_BREAKERS])]), len(wanted) < len(names)
    ties = f"{dialect.fast_hash}({ties})" if dialect.fast_hash else ties
    if not shares:
        return f"SELECT {selected} FROM {_rows(scope, values, where)} AS r" + f" ORDER BY {ties}" * is_part
    first = min(shares)  # counted from, since a day's number may be a 32-bit integer
    is_timed = by_time and clock.axis.kind is not Kind.DATE
    second = [(f"{wall} - ({first * DAY}) - ({slot} - ({first})) * {DAY}", Kind.INTEGER)] if is_timed else []
    bucket = dialect.typed_bucket([*second, *(hashed_value(scope, name) for name in hashed)])
    rows = _rows(scope, [*values, f"{bucket} AS bucket"], where, *_roughly(bucket, slot, shares))
    ranked = f"SELECT {selected}, ROW_NUMBER() OVER (PARTITION BY slot ORDER BY bucket, {ties}) AS place"
    ranked += f" FROM {rows} AS r WHERE bucket < {_limit(dialect, shares)}"
    return f"SELECT {selected} FROM ({ranked}) AS s WHERE place <= {most}" + " ORDER BY slot, place" * is_part


def _limit(dialect: Dialect, shares: Mapping[int, float]) -> str:
    days: dict[int, list[str]] = {}
    for day, share in shares.items():
        days.setdefault(round(share * HASH_BUCKETS), []).append(str(day))
    usual = max(days, key=lambda limit: len(days[limit]))
    cases = [
        f"WHEN {dialect.among_numbers.format('slot', ', '.join(days[it]))} THEN {it}" for it in days if it != usual
    ]
    return f"CASE {' '.join(cases)} ELSE {usual} END" if cases else str(usual)


def _roughly(bucket: str, slot: str, shares: Mapping[int, float]) -> list[str]:
    """A cheap condition that spares most rows the looking up of their day's share."""
    ample = sorted(shares.values())[-_THIN_DAYS - 1 :][0]
    thin = [f" OR {slot} = {day}" for day, share in shares.items() if share > ample]
    return [f"({bucket} < {round(ample * HASH_BUCKETS)}{''.join(thin)})"] if ample < 1 else []


def segment_figures(
    scope: Scope, groups: Sequence[Sequence[str]], keys: Sequence[MetricKey], most: int, where: str
) -> str:
    """A column's place, a day and a label, then a sum for each key, of which the first counts rows.

    The columns of one group are counted by their combinations first, which takes one pass for all of them.
    """
    assert scope.clock
    figures = [f"a{i}" for i in range(len(keys))]
    # A sum of counts is a 128-bit integer or a decimal, which drivers are slow to hand over.
    summed = ", ".join(f"SUM({scope.dialect.as_float(f'g.{it}')}) AS {it}" for it in figures)
    passes, places = [], count()
    for columns in groups:
        parts = {next(places): f"g.v{i}" for i in range(1, len(columns) + 1)}
        combinations = aggregates(scope, keys, [scope.clock.slot(DAY), *map(scope.label, columns)], [where], None)
        label = f"CASE p.part {' '.join(f'WHEN {part} THEN {alias}' for part, alias in parts.items())} END"
        numbers = " UNION ALL ".join(f"SELECT {part} AS part" for part in parts)
        passes.append(
            f"SELECT p.part, g.v0 AS slot, {label} AS label, {summed} "
            f"FROM ({combinations}) AS g CROSS JOIN ({numbers}) AS p GROUP BY 1, 2, 3"
        )
    selected = ", ".join(["part", "slot", "label", *figures])
    ranked = f"SELECT {selected}, ROW_NUMBER() OVER (PARTITION BY part, slot ORDER BY a0 DESC) AS place"
    return f"SELECT {selected} FROM ({ranked} FROM ({' UNION ALL '.join(passes)}) AS u) AS s WHERE place <= {most}"


def _rows(scope: Scope, values: Sequence[str], *where: str) -> str:
    return parsed_once(scope, scope.dialect.computed_once(values, scope.rows(*where)))
