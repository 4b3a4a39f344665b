"""Which columns number a table's rows, and which split them into segments."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from profiler import tuning
from profiler.infer import vocabulary
from profiler.infer.labels import dimensions_among, grouping_columns
from profiler.infer.names import is_identifier, last_word
from profiler.infer.sample import Sample
from profiler.infer.values import MOST, Values, equal_pairs, joined
from profiler.model.partitions import Floats
from profiler.model.shape import Shape
from profiler.model.table import Kind, Table

MOST_SEGMENTS = 500
_MOST_SPLITS = 8
_ALIKE = 0.8  # of the pairs of rows that agree in either column, those that agree in both
_FEWEST_IDS = 50


def watched_columns(table: Table, sample: Sample, shape: Shape) -> list[str]:
    """Without clocks, the loader's own columns, and documents and times in text, whose parsing is watched."""
    landing = shape.landing
    clocks = (shape.time, shape.loaded_at, landing.written_at, landing.changed_at)
    markers = (landing.deleted, landing.superseded)
    others = {*landing.own_columns, *(it.column for it in (*clocks, *markers) if it)}
    return [
        it.name
        for it in table.columns
        if it.name in sample.columns and it.name not in others
        if it.kind is not Kind.OTHER and not it.is_json_text and not it.times
    ]


def row_ids(table: Table, sample: Sample, names: Collection[str]) -> tuple[str, ...]:
    def is_id(name: str, values: Values) -> bool:
        if table.kinds[name].is_time or not values.present or not (values.is_text or values.is_whole):
            return False
        return len(values.distinct) >= (MOST if is_identifier(name) else 1) * values.present

    return tuple(name for name in names if is_id(name, sample.columns[name]))


def sequence(table: Table, sample: Sample, shape: Shape, seconds: Floats) -> str | None:
    """A whole number that is given out in the order of time."""
    numbers = [it for it in watched_columns(table, sample, shape) if table.kinds[it].is_number]
    for name in row_ids(table, sample, [it for it in numbers if it not in shape.measures]):
        values = sample.columns[name]
        rows = np.flatnonzero(values.filled & ~np.isnan(seconds))
        times = seconds[rows[np.argsort(values.codes[rows])]]
        if len(rows) >= max(_FEWEST_IDS, MOST * sample.rows) and values.numbers[-1] < 2**53:
            step = max(len(rows) // _FEWEST_IDS, 1)
            if (times[step:] >= times[:-step]).mean() >= MOST:
                return name
    return None


def splitting_columns(table: Table, sample: Sample, shape: Shape, rows_a_partition: float) -> list[str]:
    """Those with a value that is large enough to be missed, or whose values are the members of a panel."""
    assert shape.time
    watched = {it for it in watched_columns(table, sample, shape) if last_word(it) not in vocabulary.RELEASES}
    excluded = {*shape.measures, *shape.settles_after, *(sample.columns.keys() - watched)}
    times = sample.columns.get(shape.time.column)

    def has_segments(values: Values) -> bool:
        # A fault may have added any number of rare values.
        if np.sort(values.counts)[-MOST_SEGMENTS:].sum() < MOST * values.present:
            return False
        largest = values.counts.max() / sample.rows
        if largest * rows_a_partition >= (tuning.SEVERAL if largest >= 2 * tuning.NOTABLE_SHARE else tuning.MANY):
            return True
        if times is None:
            return False
        by_luck = equal_pairs(times.codes) / len(values.distinct)
        return equal_pairs(joined(times.codes, values.codes)) < by_luck / 3 - 1

    groupings = grouping_columns(table, sample, excluded, 2 * MOST_SEGMENTS)
    chosen: dict[str, Values] = {}
    for name in dimensions_among({n: it for n, it in groupings.items() if has_segments(it)}, 2 * _MOST_SPLITS):
        if not any(_are_alike(groupings[name], other) for other in chosen.values()):
            chosen[name] = groupings[name]
    return list(chosen)[:_MOST_SPLITS]


def _are_alike(one: Values, other: Values) -> bool:
    """As a thing's name and its number are."""
    return equal_pairs(joined(one.codes, other.codes)) >= _ALIKE * max(map(equal_pairs, (one.codes, other.codes)))
