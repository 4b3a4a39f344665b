"""Nominate single columns as the primary key.

Being unique is not enough, since times and amounts often are by accident. A nominee is either named like a key,
or has far fewer repeats than values drawn at random from its range would have.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.keys.sampled_table import SampledTable
from profiler.infer.names import abbreviates, endings, is_identifier, roles, says, words
from profiler.infer.values import Values
from profiler.model.arrays import distinct
from profiler.model.partitions import Ints

# Where chance would give this many repeats, having none is no accident.
SURPRISING = 5.0
# Even a column of only 40 values may by chance repeat none in fewer rows: 21 * 20 / 2 / 40 repeats are SURPRISING.
_FEWEST_ROWS = 21
_VERSION_NAMES = ("version", "revision", "versionnumber", "rowversion")
_CODE = re.compile(r"(?![-+]?\d*[.,:]\d+$)\S{1,64}")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w-]{8,}")


class Claim(IntEnum):
    """Why a nominee should be a key. The better the claim, the more broken it may be and still count."""

    NAMED = 0  # `id`, or `order_id` in `orders`
    IDENTIFIER = 1  # `txn_ref`, or a column of hashes
    UNIQUE = 2  # only its lack of repeats speaks for it


@dataclass(frozen=True)
class Nominee:
    columns: tuple[str, ...]
    claim: Claim
    chance: float = 0.0  # the repeats that the whole table would have if it were no key
    is_in_order: bool = False  # it rises row by row with the time
    repeats: int = 0  # in the sample

    @property
    def repeats_as_by_chance(self) -> bool:
        return self.chance >= SURPRISING and self.repeats > self.chance / 2

    @property
    def may_be_luck(self) -> bool:
        """Sparse numbers, such as another table's ids, that a table this small would seldom repeat anyway."""
        return 0.01 < self.chance < SURPRISING


def single_nominees(table: SampledTable, other_nouns: Collection[str]) -> list[Nominee]:
    """Best first. `other_nouns` are what the rows of the other tables are."""
    ranked = []
    for name, values in table.discrete.items():
        if name in table.measures or table.is_bookkeeping(name) or table.shape.fills_in(name):
            continue
        repeats = _repeats(table, values)
        nominee = _nominee(table, name, values, other_nouns, len(repeats) / max(len(table.own_originals), 1))
        if nominee is None or not _is_plausible(table, nominee.claim, values, repeats):
            continue
        length = max(map(len, values.some(20)), default=0) if values.is_text else 0
        rank = (
            table.is_stamp(name),
            nominee.claim,
            not is_identifier(name),
            table.bare_name(name) != "id",
            set(table.noun).isdisjoint(table.stem(name)),
            len(repeats),
            -values.present,
            name in table.shape.personal,
            any(map(str.isdigit, words(name))),  # `code2` is an alternative to `code`
            length,
            name,
        )
        ranked.append((rank, replace(nominee, repeats=len(repeats))))
    return [nominee for _, nominee in sorted(ranked, key=lambda pair: pair[0])] + series(table)


def is_unproven(table: SampledTable, nominee: Nominee) -> bool:
    """The table has too few rows for a lack of repeats to tell, and nothing else ties the column to its rows."""
    [name] = nominee.columns
    rows = len(table.own_originals) * table.scale
    if rows >= _FEWEST_ROWS or nominee.claim is Claim.NAMED or name == table.axis:
        return False
    values, nouns, noun = table.sample.columns[name], table.stem(name), "".join(table.noun)
    if _chance(table, values) >= SURPRISING:
        return False
    thing = "".join(word for word in nouns if word not in vocabulary.ROW_LABELS)
    if thing in noun or abbreviates(thing, noun) or thing in roles(table.noun) & vocabulary.ENTITIES:
        return False
    if nominee.claim is Claim.IDENTIFIER:
        return not (vocabulary.THINGS | vocabulary.ENTITIES).isdisjoint(nouns[-1:])
    # A lookup table has nothing to its rows but a code, a caption and figures.
    described_by = [it for it in table.discrete if it not in table.measures and not table.is_bookkeeping(it)]
    return not values.is_text or len(described_by) > 2


def keeps_versions(table: SampledTable) -> bool:
    """A history table repeats its id on purpose."""
    return any(is_version(table, name) for name in table.table.kinds)


def is_version(table: SampledTable, name: str) -> bool:
    if name in table.shape.settles_after:  # a counter that is raised in place keeps no earlier version
        return False
    if table.table.by_name[name].holds_times:
        return says(name, vocabulary.VERSIONS) and not says(name, vocabulary.PLANNED_TIMES)
    return table.bare_name(name) in (*_VERSION_NAMES, "".join(table.noun) + "version")


def _repeats(table: SampledTable, values: Values) -> Ints:
    """Sampled rows that repeat a value without being copies of a row."""
    rows = table.own_originals[values.filled[table.own_originals]]
    codes, places, first = values.codes[rows], np.arange(len(rows)), np.full(len(values.distinct), len(rows))
    np.minimum.at(first, codes, places)
    return np.asarray(rows[first[codes] != places])


def _nominee(
    table: SampledTable, name: str, values: Values, other_nouns: Collection[str], share: float
) -> Nominee | None:
    nouns = table.stem(name)
    thing, noun = "".join(nouns), "".join(table.noun)
    if table.is_own_id(name):
        return Nominee((name,), Claim.NAMED)
    if (says(name, vocabulary.ADDRESSING) or table.bare_name(name).endswith("postcode")) and thing not in noun:
        return None  # neighbours share postcodes and phones, if not yet in a small table
    chance = _chance(table, values)
    is_reference = thing != noun and any(ending in other_nouns for ending in endings(nouns))
    is_party = not vocabulary.ENTITIES.isdisjoint(nouns[-1:])
    if is_reference or (is_party and table.axis and not set(nouns) & set(table.noun)):
        # It is the key only of a table that extends another, row for row.
        chance = chance if table.axis else max(chance, SURPRISING)
    elif is_identifier(name):
        whole_words = {*table.noun, *accumulate(table.noun)}
        shortens = len(thing) >= 3 and noun.startswith(thing) and thing not in whole_words
        # The start of a glued name may as well be a parent's, whose repeats a sample mostly hides.
        named = (shortens and share * table.scale < 0.1) or (thing in endings(table.noun) and share < 0.1)
        return Nominee((name,), Claim.NAMED if named else Claim.IDENTIFIER, chance, _is_in_order(table, name))
    elif values.is_text and values.text_share(_OPAQUE.fullmatch) > 0.9 and len(set(map(len, values.some()))) == 1:
        return Nominee((name,), Claim.IDENTIFIER, chance)
    elif values.is_text and table.axis is None:
        is_code = len(values.distinct) >= 3 and values.text_share(_CODE.fullmatch) == 1
        is_code = is_code and (name not in table.shape.personal or says(name, frozenset({"email"})))
        chance = SURPRISING if is_code or thing == noun else 0
    return Nominee((name,), Claim.UNIQUE, chance) if chance >= SURPRISING else None


def _is_in_order(table: SampledTable, name: str) -> bool:
    """As a table's own ids are. So are a parent's, where rows bear their parent's time."""
    if name != table.shape.sequence:
        return False
    values = table.sample.columns[name]
    rows = np.flatnonzero(values.filled & ~np.isnan(table.seconds))
    steps = np.diff(table.seconds[rows[np.argsort(values.codes[rows])]])
    return bool((steps > 0).sum() >= max(_FEWEST_ROWS, 100 * (steps < 0).sum()))


def _chance(table: SampledTable, values: Values) -> float:
    if values.is_text or len(values.distinct) < 2:
        return 0.0
    room = (values.quantile(0.95) - values.quantile(0.05)) / 0.9 + 1
    return min(table.rows**2 / 2 / room, table.rows)


def _is_plausible(table: SampledTable, claim: Claim, values: Values, repeats: Ints) -> bool:
    if not table.sample.rows:
        return claim is Claim.NAMED
    share = len(repeats) / len(table.own_originals)
    if claim is Claim.NAMED:
        return values.filled_share >= 0.25 and (share <= 0.55 or keeps_versions(table))
    if values.filled_share < (0.9 if claim is Claim.IDENTIFIER else 0.98):
        return False
    if not values.is_text and values.numbers[-1] - values.numbers[0] < table.rows / 4 - 1:
        return False  # too few values to go round, even if the whole table came in three times
    # A sample shows a repeat only if it drew both rows, which it more often does within one faulty load.
    share *= 1 if table.are_bunched(repeats) else table.scale
    return len(repeats) < 3 or share <= (0.25 if claim is Claim.IDENTIFIER else 0.05)


def series(table: SampledTable) -> list[Nominee]:
    """One row for each tick of a regular clock."""
    gaps = np.diff(distinct(table.seconds[~np.isnan(table.seconds)]))
    if table.axis is None or len(gaps) < 2 * SURPRISING:
        return []
    room = float(np.minimum(gaps, 100 * np.median(gaps)).sum() / gaps.min())  # a stray date adds no room
    repeats = len(_repeats(table, table.sample.columns[table.axis]))
    repeats_often = repeats >= 3 and repeats / len(table.own_originals) * table.scale > 0.05
    if repeats_often or not table.rows / 4 <= room <= 5 * table.rows:
        return []
    return [Nominee((table.axis,), Claim.UNIQUE, min(table.rows**2 / 2 / room, table.rows))]
