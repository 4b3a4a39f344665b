"""The columns that a foreign key could point to, indexed so that no child is compared with every table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from profiler.config.spec import TableSettings
from profiler.infer import vocabulary
from profiler.infer.keys.sampled_table import SampledTable
from profiler.infer.names import endings, is_identifier, roles, shared_prefix, short_names, stem, table_words
from profiler.infer.values import Values
from profiler.model.partitions import Ints
from profiler.model.table import Table

# A value that more keys than this hold says nothing about which of them is meant.
_MOST_HOLDERS = 8
_UNLIKELY = 1e-3


@dataclass(frozen=True, eq=False)
class Target:
    table: SampledTable
    column: str
    is_primary: bool

    @property
    def values(self) -> Values:
        return self.table.sample.columns[self.column]

    @cached_property
    def _texts(self) -> frozenset[str]:
        return frozenset(_as_text(self.values))

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The lowest and highest of its numbers."""
        values = self.values
        return None if values.is_text or not values.present else (values.numbers[0], values.numbers[-1])

    @property
    def is_dense(self) -> bool:
        """Nearly every integer in its range, so that any small number is among its values."""
        return self.span is not None and self.table.rows >= 0.9 * (self.span[1] - self.span[0])

    def fit(self, child: Values) -> float:
        """The most that the samples allow for the share of the child's rows that have a parent here."""
        if not child.present:
            return 1.0
        if self.table.sample.is_whole:
            if child.is_text or self.values.is_text:
                return child.share(np.array([text in self._texts for text in _as_text(child)]))
            return child.share(np.isin(child.numbers, self.values.numbers))
        if self.span and not child.is_text:
            slack = 0.5 * (self.span[1] - self.span[0])
            return child.share((child.numbers >= self.span[0] - slack) & (child.numbers <= self.span[1] + slack))
        texts = child if child.is_text else self.values
        return 1.0 if child.is_text == self.values.is_text else texts.text_share(str.isdigit)

    def same_row_share(self, other: Values) -> float:
        """Of the rows in which another column of this table is filled, the share where it equals this one."""
        own, theirs = (np.array([*_as_text(it), ""], dtype=object)[it.codes] for it in (self.values, other))
        return float((own == theirs)[other.filled].sum()) / max(other.present, 1)

    def is_spanned_by(self, child: Values) -> bool:
        """False for small numbers that merely fall inside these ids."""
        if self.span is None or child.is_text or not child.present:
            return bool(child.present)
        return bool(child.quantile(0.99) - self.span[0] + 1 >= 0.25 * (self.span[1] - self.span[0] + 1))

    def is_beyond_chance(self, child: Values, hits: int) -> bool:
        """Unrelated values would hardly land on these so often."""
        if self.span is None:
            lengths = sorted(map(len, child.some()))
            density = self.table.rows / 36 ** min(lengths[len(lengths) // 2], 12)
            return child.text_share(str.isdigit) < 0.5 and lengths[-1] > 1 and min(density, 1) ** hits < _UNLIKELY
        low, high = child.quantile(0.02), child.quantile(0.98)
        if high - low > 2**53 or high == low:
            return high > low
        step = np.gcd.reduce(np.diff(child.numbers).clip(max=2**53).astype(np.int64))
        within = ((self.values.numbers >= low) & (self.values.numbers <= high)).sum() * self.table.scale
        density = min(within / ((high - low) / step + 1), 1)
        return bool((density <= 0.5 or hits == len(child.distinct)) and density ** (hits - 1) < _UNLIKELY / 100)


class Targets:
    def __init__(self, targets: Iterable[Target]) -> None:
        self.by_noun: dict[str, list[Target]] = defaultdict(list)  # customer -> customers.id
        self.by_name: dict[str, list[Target]] = defaultdict(list)  # tailnum -> planes.tailnum
        self.by_hint: dict[str, list[Target]] = defaultdict(list)  # cust or customer -> crm_customers.id
        self.by_role: dict[str, list[Target]] = defaultdict(list)  # buyer -> customers.id
        self.by_highest: dict[float, list[Target]] = defaultdict(list)
        self.of_table: dict[str, list[Target]] = defaultdict(list)
        self._sparse: list[Target] = []  # whose values tell them from others
        for target in targets:
            self._add(target)
        self.by_value = ValueIndex(self._sparse)

    def borrowed_ids(self, noun: str) -> list[Target]:
        """Unique ids that the tables of this name have from a broader one, as `vendors` may have a `party_id`."""
        known = self.by_noun.get(noun, [])
        taken = {(it.table, it.column) for it in known}
        tables = [it.table for it in known if it.is_primary and not it.table.is_own_id(it.column)]
        return [
            Target(table, name, is_primary=False)
            for table in tables
            for name, values in table.discrete.items()
            if is_identifier(name) and "".join(table.stem(name)) in self.by_noun and (table, name) not in taken
            if values.filled_share == 1 and not table.match_rate(name)
        ]

    def _add(self, target: Target) -> None:
        table = target.table
        noun = "".join(table.noun)
        self.of_table[table.table.name].append(target)
        self.by_noun[noun].append(target)
        bare_name = table.bare_name(target.column)
        if bare_name not in vocabulary.ROW_IDS | vocabulary.COMMON_COLUMNS:
            self.by_name[bare_name].append(target)
        if not target.is_primary:
            return
        for hint in {*short_names(table.noun), "".join(table.stem(target.column))}:
            self.by_hint[hint].append(target)
        for role in roles(table.noun):
            self.by_role[role].append(target)
        if target.span and target.is_dense:
            self.by_highest[target.span[1]].append(target)
        else:
            self._sparse.append(target)


class ValueIndex:
    """In arrays, since the samples of thousands of keys would take gigabytes in a dictionary."""

    def __init__(self, targets: Sequence[Target]) -> None:
        self._targets = targets
        hashes = np.concatenate([np.zeros(0, np.int64), *(_hashes(it.values) for it in targets)])
        owners = np.repeat(np.arange(len(targets), dtype=np.int32), [len(it.values.distinct) for it in targets])
        order = np.argsort(hashes)
        self._hashes, self._owners = hashes[order], owners[order]
        # Of a parent that was sampled, only a share of the matches can be seen.
        self._enough = np.array([(0.8 if it.table.sample.is_whole else 0.4) / it.table.scale for it in targets])

    def holding(self, child: Values, fewest: int) -> list[tuple[Target, int]]:
        """Those that seem to have most of the child's distinct values, and how many of them their samples have."""
        hashes = np.sort(_hashes(child))
        starts = np.searchsorted(self._hashes, hashes)
        holders = np.searchsorted(self._hashes, hashes, "right") - starts
        holders[holders > _MOST_HOLDERS] = 0
        places = np.concatenate([starts[holders > nth] + nth for nth in range(_MOST_HOLDERS)])
        hits = np.bincount(self._owners[places], minlength=len(self._targets))
        found = np.flatnonzero(hits >= np.maximum(self._enough * len(hashes), fewest))
        return [(self._targets[place], int(hits[place])) for place in found.tolist()]


def _hashes(values: Values) -> Ints:
    return np.fromiter(map(hash, values.distinct), np.int64, len(values.distinct))


def _as_text(values: Values) -> Iterable[str]:
    return map(str.lower, values.distinct) if values.is_text else (str(int(value)) for value in values.distinct)


def likely_parents(table: Table, settings: TableSettings, names: Iterable[str]) -> list[str]:
    """Those of `names` that the table's known foreign keys point to, or that its columns are named after."""
    known = {key.parent.casefold() for key in (*settings.foreign_keys, *table.foreign_keys)}
    prefix = shared_prefix(table.kinds)
    columns = list(table.kinds) if settings.infer_foreign_keys else []
    mentioned = {noun for column in columns for noun in endings(stem(column, prefix))}
    referenced = {noun for column in columns if is_identifier(column) for noun in endings(stem(column, prefix))}

    def is_likely(name: str) -> bool:
        noun = table_words(name)
        return "".join(noun) in mentioned or not referenced.isdisjoint(short_names(noun) | roles(noun))

    return sorted(name for name in names if name != table.name and (name.casefold() in known or is_likely(name)))
