"""Columns that sort rows into groups."""

from __future__ import annotations

from collections.abc import Collection

from profiler.infer import vocabulary
from profiler.infer.measures import is_calendar_part
from profiler.infer.names import last_word, stem
from profiler.infer.sample import Sample
from profiler.infer.values import Values
from profiler.model.table import Kind, Table

MOST_LABELS = 12
# A few rare labels on top may be the very fault to report, so they do not disqualify a column.
_MOST_RARE_LABELS = 4
_RARE = 0.01
_ROWS_PER_LABEL = 5
_LONGEST_LABEL = 60
_MOST_SEGMENTS = 200
_MOST_DIMENSIONS = 8


def grouping_columns(
    table: Table, sample: Sample, excluded: Collection[str], most: int = _MOST_SEGMENTS
) -> dict[str, Values]:
    """Short labels that repeat. Parts of the calendar are none: each month would be news."""
    return {
        name: values
        for name, values in sample.columns.items()
        if name not in excluded
        and table.kinds[name] in (Kind.TEXT, Kind.BOOLEAN, Kind.INTEGER)
        and 0 < len(values.distinct) <= min(most, values.present / _ROWS_PER_LABEL)
        and all(len(str(label)) <= _LONGEST_LABEL for label in values.distinct)
        and (values.is_text or values.is_whole)
        and not is_calendar_part(name)
        and last_word(name) not in vocabulary.TIME_WORDS
    }


def categories_among(groupings: dict[str, Values]) -> dict[str, tuple[str, ...]]:
    return {
        name: tuple(sorted(str(label) for label in values.distinct))
        for name, values in groupings.items()
        if len(values.distinct) <= MOST_LABELS + _MOST_RARE_LABELS
        and (values.counts > _RARE * values.present).sum() <= MOST_LABELS
    }


def dimensions_among(groupings: dict[str, Values], most: int = _MOST_DIMENSIONS) -> tuple[str, ...]:
    """Feeds break by place or by source, so those come first; then words before numbers, and few values before many."""

    def rank(name: str) -> tuple[bool, bool, bool, int, str]:
        values = groupings[name]
        is_source = not vocabulary.SOURCES.isdisjoint(stem(name))
        return not is_source, values.filled_share < 0.5, not values.is_text, len(values.distinct), name

    varied = [name for name, values in groupings.items() if len(values.distinct) > 1]
    return tuple(sorted(varied, key=rank)[:most])
