"""Tell a series of readings, each an aggregate already, from a sparse table of records."""

from __future__ import annotations

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.names import full_name, is_identifier, says, table_words
from profiler.infer.sample import Sample
from profiler.model.metric import ROWS, MetricKey
from profiler.model.profile import Census
from profiler.model.shape import Shape

_FEWEST_PERIODS = 6
_STEADY = 0.85
_REGULAR = 0.7  # four in five of the gaps between working days are alike
_ROWS_PER_LABEL = 3


def is_series(table: str, shape: Shape, sample: Sample, census: Census) -> bool:
    """One row each period, or one for each store or sensor, and nothing that says whose the row is."""
    hours = census.timeline.slots
    if shape.time is None or shape.time.column not in sample.columns or len(hours) < _FEWEST_PERIODS:
        return False
    rows, gaps = census.timeline.values[MetricKey(ROWS)], np.diff(hours)
    is_steady = np.unique(rows, return_counts=True)[1].max() >= _STEADY * len(rows)
    is_regular = (np.abs(gaps / np.median(gaps) - 1) < 0.5).mean() >= _REGULAR
    if not (is_steady and is_regular) or not (vocabulary.PEOPLE | vocabulary.PAY).isdisjoint(table_words(table)[-1:]):
        return False
    key = [shape.time.column]
    for name, values in sample.columns.items():
        if name == shape.time.column:
            continue
        if name in shape.measures:
            if says(full_name(name), vocabulary.PAY) and not says(name, vocabulary.TALLIES):
                return False
        elif len(values.distinct) > 1:
            is_varied_text = values.is_text and len(values.distinct) * _ROWS_PER_LABEL > sample.rows
            is_thing = says(name, vocabulary.THINGS) and name in shape.dimensions
            if name in shape.personal or is_varied_text or (is_identifier(name) and not is_thing):
                return False
            key += [name] if is_thing else []
    return len(np.unique(sample.groups(key))) >= _STEADY * sample.rows
