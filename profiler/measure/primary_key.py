"""Try a table's nominees on all of its rows, and tell a broken key from a column that is no key."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from profiler.infer.keys import composite
from profiler.infer.keys.primary import SURPRISING, Claim, Nominee, is_unproven, is_version, keeps_versions, series
from profiler.infer.keys.sampled_table import SampledTable
from profiler.infer.sample import SAMPLE_ROWS, Sample
from profiler.measure.survey import Survey
from profiler.measure.violations import broken_rows, count_duplicates, key_rows, longest_clean_share, rows_checked
from profiler.model.profile import KeyCheck
from profiler.model.table import Origin, PrimaryKey
from profiler.sql.keys import repeating_rows
from profiler.sql.sample import lowest_rows

_MOST_TRIED = 3  # of single columns, and again of combinations
_TELLING_ROWS = 100  # in fewer, any repeats leave a long clean stretch, and having none may be luck
_REPEATS_READ = 2_000
# Shares of rows that repeat a key.
_FEW = {Claim.NAMED: 0.25, Claim.IDENTIFIER: 0.005, Claim.UNIQUE: 0.001}
_A_FAULT_AT_MOST = 0.55
_NEARLY_ALL_ALONG = 0.98  # of the rows; chance repeats seldom keep to the rest


def find_primary_key(survey: Survey, table: SampledTable, singles: Sequence[Nominee]) -> KeyCheck | None:
    fallback = None
    for nominee in _nominees(survey, table, singles):
        check = count_duplicates(survey, PrimaryKey(nominee.columns))
        share = broken_rows(check) / rows_checked(survey, nominee.columns)
        is_history = nominee.claim is not Claim.UNIQUE and keeps_versions(table)
        is_rare = _is_rare(survey, nominee, check, share)
        broke_once = longest_clean_share(survey, check) >= 0.5
        if not share or (is_rare and not is_history and (broke_once or nominee.claim is not Claim.UNIQUE)):
            return check
        repeating = _repeating(survey, table, nominee.columns)
        if composite.copied_share(table, nominee.columns, repeating) >= 0.9:
            if nominee.claim is not Claim.UNIQUE or is_rare or _was_loaded_again(survey, nominee, check):
                return check
            continue
        # A key that breaks now and then, all along, may only lack a column.
        extra = composite.separator(table, nominee.columns, repeating, broken_rows(check) <= nominee.chance / 10)
        if extra and (is_version(table, extra) or not broke_once):
            longer = count_duplicates(survey, PrimaryKey((*nominee.columns, extra)))
            if broken_rows(longer) <= broken_rows(check) / 10 or is_version(table, extra):
                return _shortened(survey, longer)
        if is_rare:
            return check
        if nominee.claim is Claim.NAMED and share <= _A_FAULT_AT_MOST:
            fallback = fallback or check
    return fallback


def may_be_chance(survey: Survey, key: PrimaryKey) -> bool:
    """Only its having held on a few rows speaks for it, so the next ones may rightly repeat it."""
    if key.origin is not Origin.INFERRED or survey.rows >= _TELLING_ROWS:
        return False
    table = SampledTable(survey.scope.table, survey.sample, survey.shape, survey.rows)
    is_named = all(table.is_own_id(name) or name in survey.shape.landing.version_key for name in key.columns)
    is_regular = any(it.columns == key.columns and it.chance >= 3 * SURPRISING for it in series(table))
    return not (is_named or is_regular)


def _nominees(survey: Survey, table: SampledTable, singles: Sequence[Nominee]) -> Iterator[Nominee]:
    """Best first, and lazily, since looking for combinations costs queries."""
    named = [nominee for nominee in singles if nominee.claim is Claim.NAMED]
    others = [it for it in singles if it.claim is not Claim.NAMED and not is_unproven(table, it)]
    stamps = [it for it in others if table.is_stamp(it.columns[0])]
    others = [it for it in others if it not in stamps][:_MOST_TRIED]
    yield from named[:_MOST_TRIED]
    yield from composite.junction(table)
    sure = [nominee for nominee in others if not (nominee.may_be_luck or nominee.repeats_as_by_chance)]
    yield from (nominee for nominee in sure if nominee.claim is Claim.IDENTIFIER)
    yield from composite.periods(table)
    yield from (nominee for nominee in sure if nominee.claim is Claim.UNIQUE)
    lucky = [nominee for nominee in others if nominee.may_be_luck]
    yield from (nominee for nominee in lucky if nominee.is_in_order)
    yield from (nominee for nominee in others if nominee.repeats_as_by_chance)  # it may only lack a column
    groups: list[tuple[str | None, Sample]] = [(None, table.sample)]
    if not table.sample.is_whole:
        groups = [(anchor, _groups(survey, table, anchor)) for anchor in composite.anchors(table)]
    yield from composite.composite_nominees(table, groups)[:_MOST_TRIED]
    yield from (nominee for nominee in lucky if not nominee.is_in_order)
    yield from stamps[:1]


def _shortened(survey: Survey, check: KeyCheck) -> KeyCheck:
    """A key's newest column may do the work of an earlier one too."""
    columns = check.key.columns
    for needless in columns[1:-1] if len(columns) > 3 else ():
        shorter = count_duplicates(survey, PrimaryKey(tuple(name for name in columns if name != needless)))
        if broken_rows(shorter) <= broken_rows(check):
            return shorter
    return check


def _is_rare(survey: Survey, nominee: Nominee, check: KeyCheck, share: float) -> bool:
    """The repeats are few, or the key held for too long for that to be luck."""
    held = longest_clean_share(survey, check) if share <= _FEW[Claim.NAMED] else 0
    if nominee.claim is not Claim.UNIQUE:
        held_throughout = nominee.is_in_order and held >= _NEARLY_ALL_ALONG
        as_if_random = nominee.chance / 2 < broken_rows(check) < 4 * nominee.chance and not held_throughout
        return not as_if_random and (share <= _FEW[nominee.claim] or (held >= 0.5 and survey.rows >= _TELLING_ROWS))
    few = share <= _FEW[Claim.UNIQUE] and broken_rows(check) <= nominee.chance / 20
    return few or (held >= 0.2 and nominee.chance * held >= 3 * SURPRISING)


def _was_loaded_again(survey: Survey, nominee: Nominee, check: KeyCheck) -> bool:
    """Nearly every key of the table, or of a part of its history, came exactly twice or three times."""
    copies = broken_rows(check) / check.distinct_values
    affected = (broken_rows(check) + check.distinct_values) / rows_checked(survey, nominee.columns)
    whole = affected >= 0.97 * (1 - longest_clean_share(survey, check))
    return whole and copies < 2.5 and abs(copies - round(copies)) < 0.02


def _repeating(survey: Survey, table: SampledTable, key: Sequence[str]) -> Sample:
    names = sorted({*key, *table.varied_columns, *composite.members(table)})
    query = repeating_rows(key_rows(survey, key), names, _REPEATS_READ)
    return Sample.of(survey.scope, names, survey.engine.query_columns(query))


def _groups(survey: Survey, table: SampledTable, anchor: str) -> Sample:
    """The rows with the lowest values of the anchor. Rows that share a key hardly ever meet in a spread sample."""
    names = sorted({*table.varied_columns, *composite.members(table)})
    scope = survey.scope
    order = list(dict.fromkeys([anchor, *composite.most_varied_first(table)]))
    query = lowest_rows(scope, names, key_rows(survey, [anchor]).source(), order, SAMPLE_ROWS)
    return Sample.of(scope, names, survey.engine.query_columns(query))
