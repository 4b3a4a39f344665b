"""Keys stay as they were first inferred, and an incremental scan checks them on recent rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from profiler.checks.history.snapshot import KnownKey, Snapshot
from profiler.config.spec import TableSettings
from profiler.measure.keys import TableKeys
from profiler.measure.survey import Survey
from profiler.model.calendar import LATER
from profiler.model.errors import TableError
from profiler.model.loaders import loader_column
from profiler.model.profile import KeyCheck
from profiler.model.table import ForeignKey, Origin, PrimaryKey, Table
from profiler.sql import increments
from profiler.state.incremental import Unchanged


def with_known_keys(settings: TableSettings, table: Table, before: Snapshot) -> TableSettings:
    """A key that breaks badly enough would no longer be inferred, just when it matters most."""
    inferred = [
        key
        for known in before.keys
        for key in (known.primary, known.foreign)
        if key and key.origin is Origin.INFERRED and all(name in table.kinds for name in key.columns)
    ]
    if settings.primary_key is None and table.primary_key is None:
        key = next((known.primary for known in before.keys if known.primary), None)
        # Before kinds were inferred, a loader's own id could pass for the key. A replay renews those.
        is_loaders = key and before.landing is None and any(map(loader_column, key.columns))
        # That of a version follows from the kind, and would hide duplicates under any other.
        is_kept = key in inferred and not is_loaders and not (before.landing and before.landing.entity_key)
        settings = replace(settings, primary_key=key if is_kept else None)
    if settings.infer_foreign_keys:
        taken = {key.columns for key in (*settings.foreign_keys, *table.foreign_keys)}
        kept = [key for key in inferred if isinstance(key, ForeignKey) and key.columns not in taken]
        settings = replace(settings, foreign_keys=(*settings.foreign_keys, *kept))
    return settings


def known_keys(checks: Sequence[KeyCheck], settings: TableSettings, rows: Mapping[str, int]) -> tuple[KnownKey, ...]:
    """With any remembered key that this scan could not check, so that one failed query does not lose it."""
    checks = [check for check in checks if not check.is_of_current]
    checked = {(type(check.key), check.key.columns) for check in checks}
    has_primary = any(isinstance(check.key, PrimaryKey) for check in checks)
    unchecked = [
        KeyCheck(key, left_out="all")
        for key in (None if has_primary else settings.primary_key, *settings.foreign_keys)
        if key and key.origin is Origin.INFERRED and (type(key), key.columns) not in checked
    ]
    return tuple(
        KnownKey(
            check.key if isinstance(check.key, PrimaryKey) else None,
            check.key if isinstance(check.key, ForeignKey) else None,
            tuple(check.violations),
            tuple(check.violations.values()),
            check.distinct_values,
            rows.get(check.key.parent, 0) if isinstance(check.key, ForeignKey) else 0,
            is_partial=check.left_out is not None,
        )
        for check in (*checks, *unchecked)
    )


def narrowed(
    survey: Survey, before: Snapshot, since: int, rows: Mapping[str, int], old: Unchanged | None
) -> Survey | None:
    """The survey, set to check its known keys on recent rows only, or None where that could miss something.

    No older row has come or gone before `since`, a wall second.
    """
    size, shape, landing = survey.slot_seconds, survey.shape, survey.shape.landing
    primaries = [known for known in before.keys if known.primary]
    # An update may break an old row's key, and current versions are of any age.
    if landing.kind.overwrites or landing.superseded or len(primaries) > 1:
        return None
    if shape.primary_key and [known.primary for known in primaries] != [shape.primary_key]:
        return None
    # Whether duplicates are a loader's habit is told from all of them.
    if any(known.slots for known in primaries) and (shape.loaded_at or landing.written_at):
        return None
    since = since // size * size
    for known in before.keys:
        slots = [slot for slot in known.slots if slot is not None and slot != LATER]
        if known.is_partial or None in known.slots:
            return None
        if known.foreign and rows.get(known.foreign.parent, -1) < known.parent_rows:
            return None
        # Old orphans end when their parents arrive, so they are looked up again.
        since = min([since, *(slot * size for slot in slots if known.foreign)])
    primary = next(iter(primaries), None)
    if primary and primary.primary:
        repeated = [slot * size for slot in primary.slots if slot is not None and slot != LATER]
        if repeated and min(repeated) < since <= max(repeated):
            return None  # the two parts' numbers of distinct values cannot be told apart
        if _may_reuse_a_key(survey, primary.primary.columns, since, old):
            return None
    primary_key = primary.primary if primary else None
    foreign_keys = tuple(known.foreign for known in before.keys if known.foreign)
    return replace(
        survey,
        settings=replace(
            survey.settings, primary_key=primary_key or False, foreign_keys=foreign_keys, infer_foreign_keys=False
        ),
        shape=replace(survey.shape, primary_key=primary_key, foreign_keys=foreign_keys),
        plan=replace(survey.plan, keys_since=since),
    )


def _may_reuse_a_key(survey: Survey, columns: Sequence[str], since: int, old: Unchanged | None) -> bool:
    try:
        if old and isinstance(old.highest_id, int):
            # Ids that only count upwards settle it in one pass, and mostly without the old rows.
            assert survey.scope.clock
            others = [increments.outside(survey.scope.clock, old.start, old.end)] if old.end <= since else []
            [(lowest, highest)] = survey.engine.fetch(increments.key_frontier(survey.scope, columns[0], since, *others))
            older = [it for it in (highest, old.highest_id if others else None) if it is not None]
            if isinstance(lowest, int) and all(isinstance(it, int) and lowest > it for it in older):
                return False
        return bool(survey.engine.fetch(increments.reused_keys(survey.scope, columns, since))[0][0])
    except TableError:
        return True


def widened(recent: TableKeys, survey: Survey, before: Snapshot) -> TableKeys:
    """The checks of a `narrowed` survey, with the duplicates that were counted in older rows."""
    known = next((known for known in before.keys if known.primary), KnownKey())
    first_slot = (survey.keys_since or 0) // survey.slot_seconds
    older = {slot: count for slot, count in zip(known.slots, known.counts, strict=True) if (slot or 0) < first_slot}

    def whole(check: KeyCheck) -> KeyCheck:
        if not older or not isinstance(check.key, PrimaryKey):
            return replace(check, left_out=None)
        return KeyCheck(check.key, {**older, **check.violations}, known.distinct_values + check.distinct_values)

    return replace(recent, checks=tuple(map(whole, recent.checks)))
