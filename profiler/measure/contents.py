"""Two queries on the newest partitions: a sample of each, and exact figures for each segment."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from itertools import product
from typing import TypeVar

import numpy as np

from profiler import tuning
from profiler.infer.contents import MOST_SEGMENTS, row_ids, splitting_columns, watched_columns
from profiler.infer.sample import Sample
from profiler.infer.time.columns import decoded
from profiler.infer.values import Values, equal_pairs, joined
from profiler.measure.ahead import ahead
from profiler.measure.survey import Survey
from profiler.metrics.numbers import FINITE, LOG_SQUARES, LOG_SUM, NEGATIVES, ZEROS
from profiler.metrics.presence import PRESENT
from profiler.model.calendar import DAY
from profiler.model.contents import PLACEHOLDER_TIME, Contents, Moments, SampledRows, Split
from profiler.model.errors import QueryError
from profiler.model.metric import READ, ROWS, MetricKey
from profiler.model.partitions import Floats, Ints
from profiler.model.profile import Profile
from profiler.sources.engine import Cells, as_floats
from profiler.sql import contents as sql
from profiler.sql.sample import reads_as_text

T = TypeVar("T")

_MOST_HASHED = 4  # columns
_COLUMNS_AT_ONCE = 150  # where more queries cost little; the rows of thousands at once take gigabytes
_MOST_COPIES = 3  # of a row in its day, up to which a sample by content is fair
_FEW_COPIES = 0.01
_MOST_FIGURES, _FIGURES = 6, 1500  # measures, and columns with nulls: for each segment, and for all together
_ROWS_A_LABEL = 20  # that the engine reads in the time that it takes to fetch one label's figures
_TO_JUDGE = 28  # partitions from the start of what was read
_SOME = 0.02  # of the whole table
_MOST_COMBINATIONS = 2000
_EARLIEST, _LATEST = (np.datetime64(year, "s").astype(np.int64) for year in ("1901", "2900"))
_MOST_LABELS = 2 * MOST_SEGMENTS  # in a day


def start_reading(survey: Survey, profile: Profile, reads_all: bool, pool: Executor | None) -> Callable[[], Contents]:
    """`profile` is by day or coarser."""
    table, rows = survey.scope.table, profile[ROWS]
    newest = np.flatnonzero(rows)[0 if reads_all else -tuning.CONTENT_PARTITIONS :]
    if not len(newest):
        return Contents
    measured = set(profile.columns_with(PRESENT))
    names = [name for name in watched_columns(table, survey.sample, survey.shape) if name in measured]
    columns = splitting_columns(table, survey.sample, survey.shape, float(np.median(rows[newest])))
    columns = [name for name in columns if name in measured and name not in survey.settings.segment]
    columns = [] if survey.shape.is_by_last_write else columns
    first, oldest, failed = int(newest[0]), int(np.argmax(rows > 0)), dict[str, str]()

    def sample() -> SampledRows | None:
        found = _sample(survey, profile, names, first)
        reaches_back = found and first > oldest and _lost_its_values(found, survey, first)
        return _sample(survey, profile, names, oldest) if reaches_back else found

    def splits() -> list[Split]:
        found = _splits(survey, profile, columns, names, first) if columns else []
        if gone := [it.column for it in found if not it.total[oldest] and _lost_a_segment(it, survey)]:
            return [it for it in found if it.column not in gone] + _splits(survey, profile, gone, names, oldest)
        return found

    def awaited(result: Callable[[], T], subjects: Sequence[str]) -> T | None:
        try:
            return result()
        except QueryError as error:
            failed.update(dict.fromkeys(subjects, str(error)))
            return None

    sampled, split = ahead(pool, sample), ahead(pool, splits)
    return lambda: Contents(awaited(sampled, names), awaited(split, columns) or [], failed)


def _lost_its_values(sample: SampledRows, survey: Survey, first: int) -> bool:
    """Whether a column had already come down to one value when the sample begins. Such a fault is never learned."""

    def commonest(codes: Ints) -> float:
        return float(np.bincount(codes + 1)[1:].max(initial=0) / max(len(codes), 1))

    is_late, whole = sample.places >= first + _TO_JUDGE, survey.sample.columns
    return any(
        commonest(values.codes[is_late]) > max(tuning.NEARLY_ALL, commonest(whole[name].codes) + 2 * _SOME)
        for name, values in sample.columns.items()
        if not sample.kinds[name].is_time and len(whole[name].distinct) > 2
    )


def _lost_a_segment(split: Split, survey: Survey) -> bool:
    """The same for a segment, which the sample of the whole table still has."""
    values, late = survey.sample.columns[split.column], split.rows[np.argmax(split.total > 0) + _TO_JUDGE :]
    still_there = {label.removesuffix(".0") for label, rows in zip(split.labels, late.sum(axis=0), strict=True) if rows}
    large = (values.distinct[code] for code in np.flatnonzero(values.counts >= _SOME / 2 * values.present).tolist())
    return any(str(label).removesuffix(".0") not in still_there for label in large)


def _since(survey: Survey, profile: Profile, first: int) -> str:
    clock, edges = survey.scope.clock, profile.partitions.edges
    assert clock
    return clock.between(int(edges[first]), min(int(edges[-1]), clock.end))


def _sample(survey: Survey, profile: Profile, names: Sequence[str], first: int) -> SampledRows | None:
    scope, partitions = survey.scope, profile.partitions
    names = names[: scope.dialect.max_result_columns - 3]
    most = int(np.clip(tuning.SAMPLED_CELLS // max(len(names), 1), *tuning.SAMPLED_ROWS))
    ids = row_ids(scope.table, survey.sample, [name for name in names if name not in survey.shape.measures])
    hashed, shares = _varied(survey.sample, [n for n in names if n not in ids and not scope.table.kinds[n].is_time]), {}
    assert scope.time
    # A copy may have been given a new time too, which shows only where rows differ in their content alone.
    holds_copies, by_time = True, _chance_copies(survey, hashed, by_time=False) > _FEW_COPIES
    if profile[ROWS][first:].max() > most:
        shares = _shares(survey, profile, first, most)
        holds_copies = not by_time or _chance_copies(survey, hashed, by_time=True) <= _MOST_COPIES
        hashed = hashed if holds_copies else [*ids[:1], *hashed]
        if not (holds_copies or ids):  # rows so alike are labels alone, which segments count exactly
            return None
    ids = ids if by_time else (*ids, scope.time.column)
    kinds = {scope.time.column: scope.time.kind} | {name: scope.table.kinds[name] for name in names}
    columns, since = dict[str, Values](), _since(survey, profile, first)
    width = _COLUMNS_AT_ONCE if scope.dialect.fastest_width else len(names) + 1
    for start in range(0, max(len(names), 1), width):
        wanted = names[start : start + width]
        found = survey.engine.query_columns(
            sql.partition_sample(scope, names, wanted, hashed, by_time, shares, most, since)
        )
        if not found:
            return None
        days, *cells = found
        for name, column in zip([scope.time.column, *wanted], cells, strict=True):
            kind = kinds[name]
            columns[name] = _seconds_of_day(column) if kind.is_time else Values.of(column, reads_as_text(kind))
    return SampledRows(partitions.indices_of(np.array(days, dtype=np.int64) * DAY), columns, kinds, ids, holds_copies)


def _seconds_of_day(column: Cells) -> Values:
    seconds = as_floats(column)
    is_placeholder = (np.abs(seconds) < DAY) | (seconds < _EARLIEST) | (seconds > _LATEST)
    codes = np.where(is_placeholder, PLACEHOLDER_TIME, np.nan_to_num(seconds % DAY, nan=-1)).astype(np.int64)
    return Values(range(DAY + 1), codes, is_text=False)


def _varied(sample: Sample, names: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: equal_pairs(sample.columns[name].codes))[:_MOST_HASHED]


def _chance_copies(survey: Survey, hashed: Sequence[str], by_time: bool) -> float:
    """How many others of its day share these columns with a row, and if asked, its time."""
    sample, axis = survey.sample, survey.shape.time
    assert axis
    groups, times = sample.groups(hashed), sample.columns.get(axis.column)
    if times is None:
        return np.inf
    days = np.unique(times.by_row(decoded(times, axis)) // DAY, return_inverse=True)[1]
    same_day = max(sample.rows**2 / 2 / len(survey.census.dates), 1)
    rows_a_day = survey.census.timeline.values[MetricKey(ROWS)].sum() / len(survey.census.dates)
    return float(equal_pairs(joined(groups, times.codes if by_time else days)) / same_day * rows_a_day)


def _shares(survey: Survey, profile: Profile, first: int, most: int) -> dict[int, float]:
    """For each day, the least of a few shares that gives its partition enough rows."""
    days = survey.census.dates
    days = days[days * DAY >= profile.partitions.edges[first]]
    rows = profile[ROWS][profile.partitions.indices_of(days * DAY)]
    shares = np.minimum(2 ** (np.ceil(2 * np.log2(most / rows)) / 2), 1)
    return dict(zip(days.tolist(), shares.tolist(), strict=True))


def _splits(survey: Survey, profile: Profile, columns: Sequence[str], names: Sequence[str], first: int) -> list[Split]:
    labels = sum(len(survey.sample.columns[name].distinct) for name in columns)
    most = int(np.clip(_FIGURES // labels, 1, _MOST_FIGURES))
    # A segment that is gone stays news, so these reach further back where that is cheap.
    costs = np.maximum(profile[ROWS], _ROWS_A_LABEL * labels)
    first = min(first, int((np.cumsum(costs[::-1]) > tuning.SEGMENT_ROWS).sum()))
    steady = [name for name in names if name not in survey.shape.settles_after]
    measures = [name for name in survey.shape.measures if name in steady][:most]
    # The column pass has shown which columns have nulls at all. Those that have them lately come first.
    newest_null = {
        name: gaps[-1]
        for name in steady
        if profile[PRESENT, name].any() and len(gaps := np.flatnonzero(profile[PRESENT, name] < profile[READ]))
    }
    nullable = sorted(newest_null, key=lambda name: -newest_null[name])[:most]
    groups = _in_passes(columns, survey.sample)
    columns = [name for group in groups for name in group]
    keys = _keys(survey, profile, measures, nullable, first)
    query = sql.segment_figures(survey.scope, groups, keys, _MOST_LABELS, _since(survey, profile, first))
    found = survey.engine.query_columns(query)
    if not found:
        return []
    parts, days, *figures = (np.nan_to_num(as_floats(cells)) for cells in (*found[:2], *found[3:]))
    texts, splits = np.array(found[2], dtype=object), []
    for part in np.unique(parts):
        own = parts == part
        by_key = {key: figure[own] for key, figure in zip(keys, figures, strict=True)}
        values = Values.of(texts[own].tolist(), is_text=True)
        splits.append(_split(columns[int(part)], days[own].astype(np.int64), values, by_key, profile))
    return splits


def _keys(survey: Survey, profile: Profile, measures: list[str], nullable: list[str], first: int) -> list[MetricKey]:
    """Without the counts that the column pass has shown to be of no row, or of all."""
    plain = {FINITE: profile[READ], ZEROS: 0, NEGATIVES: 0}
    keys = [MetricKey(READ), *(MetricKey(metric, name) for name in measures for metric in (LOG_SUM, LOG_SQUARES))]
    for name, metric in product(measures, plain):
        keys += (
            [MetricKey(metric, name)] if survey.share or (profile[metric, name] != plain[metric])[first:].any() else []
        )
    return keys + [MetricKey(PRESENT, name) for name in nullable]


def _in_passes(columns: Sequence[str], sample: Sample) -> list[list[str]]:
    groups: list[list[str]] = []
    combinations = _MOST_COMBINATIONS
    for labels, name in sorted((len(sample.columns[name].distinct) + 1, name) for name in columns):
        if combinations * labels > _MOST_COMBINATIONS:
            groups.append([])
            combinations = 1
        groups[-1].append(name)
        combinations *= labels
    return groups


def _split(column: str, days: Ints, labels: Values, figures: Mapping[MetricKey, Floats], profile: Profile) -> Split:
    places = profile.partitions.indices_of(days * DAY)
    size = len(profile.partitions)
    is_whole = np.bincount(places, np.bincount(days - days.min())[days - days.min()] >= _MOST_LABELS, size) == 0
    totals = np.bincount(labels.codes + 1, figures[MetricKey(READ)], len(labels.distinct) + 1)[1:]
    kept: Ints = np.sort(np.argsort(-totals, kind="stable")[:_MOST_LABELS])
    place_of = np.full(len(totals) + 1, len(kept))
    place_of[kept] = np.arange(len(kept))
    cell = places * (len(kept) + 1) + place_of[labels.codes]

    def table(figure: Floats) -> Floats:
        return np.asarray(np.bincount(cell, figure, size * (len(kept) + 1)).reshape(size, -1) * is_whole[:, None])

    counts = table(figures[MetricKey(READ)])
    rows, own = counts[:, :-1], {key: table(figure)[:, :-1] for key, figure in figures.items() if key.column}

    def moments(name: str) -> Moments:
        finite = own.get(MetricKey(FINITE, name), rows)
        non_zero = finite - own.get(MetricKey(ZEROS, name), 0)
        logs, squares = (own[MetricKey(metric, name)] for metric in (LOG_SUM, LOG_SQUARES))
        return Moments(non_zero, logs, squares, finite, non_zero - 2 * own.get(MetricKey(NEGATIVES, name), 0))

    measures = {key.column: moments(key.column) for key in own if key.metric is LOG_SUM}
    present = {key.column: filled for key, filled in own.items() if key.metric is PRESENT}
    return Split(column, [labels.distinct[it] for it in kept], rows, counts.sum(axis=1), measures, present)
