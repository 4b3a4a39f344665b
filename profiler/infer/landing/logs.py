"""The clocks, keys and markers of a table that repeats its ids: a log, or a stack of snapshots."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from profiler.config.spec import TableSettings
from profiler.infer import vocabulary
from profiler.infer.landing.histories import History
from profiler.infer.landing.loads import Clocks, bulk_note, load_time, with_loads
from profiler.infer.landing.markers import marked, snapshot_reads
from profiler.infer.landing.stamps import bulk_loads
from profiler.infer.names import says
from profiler.infer.sample import Sample
from profiler.infer.time.axis import is_change_time
from profiler.infer.time.columns import TimeColumn
from profiler.model import wording
from profiler.model.calendar import DAY, HOUR
from profiler.model.errors import TableError
from profiler.model.landing import Landing, Resent, RowSet, TableKind


def history_clocks(
    landing: Landing, history: History, sample: Sample, times: Mapping[str, TimeColumn], loaded_at: str | None
) -> Clocks:
    versions, changed = history.versions, times[history.time.name]
    stages, filled_in = versions.stages(history.time)
    landing = replace(
        landing,
        kind=history.kind,
        written_at=changed.axis,
        entity_key=versions.key,
        version_key=history.key[len(versions.key) :],
        entity_share=versions.entities / max(versions.sample.rows, 1),
    )
    if history.kind is TableKind.LOG:
        clocks = _of_log(landing, history, sample, times, loaded_at)
    else:
        loaded = load_time(times, changed, loaded_at)
        clocks = with_loads(landing, changed, loaded)
        clocks = replace(clocks, landing=replace(clocks.landing, first_load=None))
    stages -= clocks.landing.own_columns | {changed.name, (clocks.loaded or changed).name}
    return replace(clocks, landing=replace(clocks.landing, stages=stages, filled_at_once=stages - filled_in))


def told_history_clocks(landing: Landing, times: Mapping[str, TimeColumn], settings: TableSettings) -> Clocks:
    """No id has repeated yet, so names have to do."""
    assert settings.kind
    names = [name for name in times if is_change_time(name) or says(name, vocabulary.VERSIONS)]
    name = settings.changed_at or settings.time_column or next(iter(names), None)
    if not name:
        raise TableError(f"no id repeats in this table. For `kind: {settings.kind}`, set `changed_at` as well.")
    changed, key = times[name], settings.entity_key or ()
    landing = replace(landing, kind=settings.kind, written_at=changed.axis)
    landing = replace(landing, changed_at=changed.axis if settings.kind is TableKind.LOG else None)
    landing = replace(landing, entity_key=key, version_key=(name,) if key else ())
    return with_loads(landing, changed, load_time(times, changed, settings.loaded_at))


def _of_log(
    landing: Landing, history: History, sample: Sample, times: Mapping[str, TimeColumn], loaded_at: str | None
) -> Clocks:
    versions, changed = history.versions, times[history.time.name]
    end, superseded = versions.closing(history.time), versions.superseded(history.time)
    loaded = load_time(times, changed, loaded_at, [time.name for time in versions.clocks if time is not end])
    # A loader stamps a version again when it closes it.
    clocks = with_loads(landing, changed, loaded, ~marked(superseded, sample, times))
    unjudged: list[RowSet] = [landing.deleted] if landing.deleted else []
    first_load, notes = clocks.landing.first_load, clocks.notes
    reads = snapshot_reads(sample, landing.operation, changed)
    if reads and (share := float(marked(reads, sample, times).mean())) < 1:
        unjudged.append(reads)
        notes = notes or (
            f"about {wording.percent(share)} of the rows were read by a first load or a re-sync, which is no fault",
        )
    elif first_load is None:
        first_load = _first_change(history)
    if loaded and not superseded:
        unjudged += _resyncs(loaded, changed, versions.entities / max(len(versions.rows), 1))
    backfills = []
    if versions.created and not reads:
        # Where versions are dated by their load, a backfill is a day with many old entities that are new to the log.
        spans = bulk_loads(changed, times[versions.created.name])
        backfills = [span for span in spans if versions.are_first(history.time, *span)]
    own = {*landing.version_key[1:], *([superseded.column] if superseded else ()), *([end.name] if end else ())}
    landing = replace(
        clocks.landing,
        own_columns=landing.own_columns | own,
        changed_at=changed.axis,
        superseded=superseded,
        unjudged=tuple(unjudged),
        first_load=first_load,
        backfills=tuple(backfills),
    )
    return replace(clocks, landing=landing, notes=notes or tuple(bulk_note(span, changed) for span in backfills))


def _resyncs(loaded: TimeColumn, changed: TimeColumn, entity_share: float) -> Iterator[Resent]:
    """A re-sync sends every entity once. A replayed batch sends some, and a table loaded twice sends every version."""
    for start, end in bulk_loads(loaded, changed):
        share = ((loaded.seconds >= start) & (loaded.seconds < end)).mean()
        before = loaded.known[loaded.known < start]
        if len(before) and 0.7 * entity_share <= share <= 1.25 * entity_share:
            last = before[-1] if start - before[-1] > 2 * HOUR else end
            yield Resent(loaded.axis, start, end, changed.axis, int(last))


def _first_change(history: History) -> int | None:
    """A log that was seeded with the rows as they stood has no second version from before then."""
    later = history.versions.later_writes(history.time)
    is_seeded = len(later) and (history.time.known < later[0] - DAY).mean() > 0.05
    return int(later[0]) if is_seeded else None
