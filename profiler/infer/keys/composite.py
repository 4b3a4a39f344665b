"""Nominate combinations of columns as the primary key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.keys.primary import SURPRISING, Claim, Nominee, is_version
from profiler.infer.keys.sampled_table import SampledTable
from profiler.infer.measures import names_quantity
from profiler.infer.names import is_identifier, mentions, says
from profiler.infer.sample import Sample
from profiler.infer.values import equal_pairs, joined
from profiler.model.partitions import Ints

_MOST_MEMBERS = 9
_MOST_COLUMNS = 5
_TELLING_GROUPS = 20
_BEAM = 12  # combinations that are extended at each size


def members(table: SampledTable) -> list[str]:
    """Columns that could be part of a key, the likeliest first."""
    columns = table.sample.columns
    versions = [name for name in columns if is_version(table, name)]

    def fits(name: str) -> bool:
        return (
            len(columns[name].distinct) > 1
            and _is_always_filled(table, name)
            and not table.is_bookkeeping(name)
            and not table.is_stamp(name)
            and not says(name, vocabulary.FREE_TEXT)
            and not (name in table.measures and names_quantity(name))
        )

    def rank(name: str) -> tuple[float, int, str]:
        distinct = len(columns[name].distinct)
        if name == table.axis or name in versions or _is_named(name):
            return -(name == table.axis), -distinct, name
        return 1 + (name in table.measures) - says(name, vocabulary.THINGS) / 2, distinct, name

    names = {*table.discrete, *versions, *filter(None, [table.axis])}
    return sorted(filter(fits, names), key=rank)[:_MOST_MEMBERS]


def anchors(table: SampledTable) -> list[str]:
    """Columns of which a composite key most likely has one: the time, the most varied ids, and a varied label."""
    names = most_varied_first(table)
    varied = sorted(names, key=lambda name: not is_identifier(name))
    others = [name for name in varied if name != table.axis and name not in table.measures]
    chosen = [name for name in names if name == table.axis] + others[:2]
    # Such as a document's code, which is repeated on each of its lines.
    heading = next((name for name in names if name in others), None)
    if heading and heading not in chosen and len(table.sample.columns[heading].distinct) < 0.9 * table.sample.rows:
        chosen.append(heading)
    return chosen if len(names) > 1 else []


def most_varied_first(table: SampledTable) -> list[str]:
    return sorted(members(table), key=lambda name: -table.sample.columns[name].variety)


def junction(table: SampledTable) -> list[Nominee]:
    """The two ids of a table that only pairs things up, such as `film_actor`."""
    ids = [name for name in table.discrete if is_identifier(name) and table.stem(name)]
    named = [name for name in ids if mentions(table.noun, table.stem(name)[-1])]
    own = {it.name for it in table.table.columns if not (table.is_bookkeeping(it.name) or table.is_stamp(it.name))}
    pair = [name for name in ids if name in own] if len(own) == 2 else named
    if len(pair) != 2 or table.axis or any(table.stem(name) == table.noun for name in pair):
        return []
    return [Nominee(tuple(pair), Claim.UNIQUE, max(SURPRISING, table.rows / 10))]


def periods(table: SampledTable) -> list[Nominee]:
    """In a history of spells, such as `job_history`, one thing starts one at a time."""
    if not (table.axis and says(table.axis, vocabulary.PERIOD_STARTS) and mentions(table.noun, "history")):
        return []
    ids = [name for name in most_varied_first(table) if is_identifier(name) and name != table.axis]
    repeated = [name for name in ids[:1] if table.match_rate(name)]
    return [Nominee((name, table.axis), Claim.UNIQUE, SURPRISING) for name in repeated]


def composite_nominees(table: SampledTable, groups: Sequence[tuple[str | None, Sample]]) -> list[Nominee]:
    """Best first. Each sample holds every row with some values of its anchor, or with None, the whole table."""
    match_rate = {name: table.match_rate(name) for name in members(table)}
    for anchor, sample in groups:
        if anchor and len(sample.columns[anchor].distinct) >= _TELLING_GROUPS:
            # A sample of neighbouring rows overstates it for an order's id or time. Whole groups do not.
            others_alike = 2 * equal_pairs(sample.columns[anchor].codes) / sample.rows
            match_rate[anchor] = min(match_rate[anchor], others_alike / table.rows)
    ranked = [pair for anchor, sample in groups for pair in _search(table, sample, anchor, match_rate)]
    best = [nominee for _, nominee in sorted(ranked, key=lambda pair: pair[0])]
    return list({frozenset(nominee.columns): nominee for nominee in reversed(best)}.values())[::-1]


def copied_share(table: SampledTable, key: Sequence[str], repeating: Sample) -> float:
    """Of the rows that repeat a key, the share that are copies of another row."""
    repeats = repeating.rows - len(np.unique(repeating.groups(key)))
    return (repeating.rows - len(table.originals(repeating, key))) / max(repeats, 1)


def separator(table: SampledTable, key: Sequence[str], repeating: Sample, is_nearly_key: bool) -> str | None:
    """A version or a label that tells apart all the rows that share a key, and not by luck."""
    originals = table.originals(repeating, key)
    pairs = equal_pairs(repeating.groups(key)[originals])
    for name in sorted(members(table), key=lambda name: not is_version(table, name)):
        is_no_luck = pairs * table.match_rate(name) >= SURPRISING or (is_nearly_key and is_identifier(name))
        is_telling = is_version(table, name) or (is_no_luck and name not in table.measures)
        if is_telling and name not in key and not equal_pairs(repeating.groups([*key, name])[originals]):
            return name
    return None


def _is_always_filled(table: SampledTable, name: str) -> bool:
    """Gaps on a day or two are a fault in a key; gaps all along make the column optional."""
    values = table.sample.columns[name]
    if table.axis is None or values.filled_share < 0.9:
        return values.filled_share >= 0.98
    return values.filled_share == 1 or table.are_bunched(~values.filled)


def _is_named(name: str) -> bool:
    return is_identifier(name) or says(name, vocabulary.ORDINALS)


def _name_weight(name: str) -> int:
    """A line number exists only to complete a key, so it outweighs an id that happens to do the same."""
    if says(name, vocabulary.ORDINALS):
        return 3
    return 2 if is_identifier(name) else says(name, vocabulary.THINGS)


def _search(
    table: SampledTable, sample: Sample, anchor: str | None, match_rate: Mapping[str, float]
) -> list[tuple[tuple[object, ...], Nominee]]:
    names = members(table)
    originals = table.originals(sample, names)
    rows = len(originals)
    if rows < 2:
        return []
    scale = max(table.rows / sample.rows, 1)

    @cache
    def groups(key: tuple[str, ...]) -> Ints:
        codes = sample.columns[key[-1]].codes[originals]
        return joined(groups(key[:-1]), codes) if len(key) > 1 else codes

    @cache
    def pairs(key: tuple[str, ...]) -> int:
        return equal_pairs(groups(key))

    def chance(key: tuple[str, ...]) -> float:
        """Repeats to expect if the least needed column were independent of the rest."""
        rests = zip(reversed(key), combinations(key, len(key) - 1), strict=True)
        return min(pairs(rest) * match_rate[name] for name, rest in rests if name != anchor)

    found: list[tuple[tuple[object, ...], Nominee]] = []
    partial: list[tuple[str, ...]] = [(name,) for name in names if anchor in (None, name)]
    for size in range(2, _MOST_COLUMNS + 1):
        longer = {
            tuple(n for n in names if n in key or n == name) for key in partial for name in names if name not in key
        }
        partial = []
        for key in sorted(longer):
            loose = sum(name in table.measures for name in key)
            needed = SURPRISING * (1 + 2 * loose) / min(scale, 3)  # the whole table will have the last word
            if pairs(key) <= 0.05 * rows and (expected := chance(key)) >= max(needed, 10 * pairs(key)):
                gaps = round(sum(1 - sample.columns[name].filled_share for name in key), 2)
                named = sum(map(_name_weight, key))
                rank = (loose, pairs(key) > 0, gaps, size, -named, -round(expected), key)
                found.append((rank, Nominee(key, Claim.UNIQUE, min(expected * scale, table.rows))))
            elif pairs(key) >= SURPRISING:
                partial.append(key)
        if any(rank[:3] == (0, False, 0) for rank, _ in found):
            break
        partial = sorted(partial, key=lambda key: (sum(n in table.measures for n in key), pairs(key)))[:_BEAM]
    return found
