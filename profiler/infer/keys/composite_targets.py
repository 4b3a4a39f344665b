"""The sets of columns that a foreign key could point to, and a child's columns that spell them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from profiler.infer import vocabulary
from profiler.infer.keys.composite import members
from profiler.infer.keys.primary import SURPRISING, keeps_versions
from profiler.infer.keys.sampled_table import SampledTable
from profiler.infer.keys.targets import Target
from profiler.infer.measures import is_calendar_part
from profiler.infer.names import endings, is_identifier
from profiler.infer.values import equal_pairs


@dataclass(frozen=True, eq=False)
class CompositeTarget:
    table: SampledTable
    columns: tuple[str, ...]
    is_primary: bool = False

    @cached_property
    def own_id(self) -> str | None:
        """The column that names the table's rows, as `team_id` does in the key (team_id, year) of `teams`."""
        return next(filter(self.table.is_own_id, self.columns), None)

    def spellings(self, child: SampledTable) -> Iterator[tuple[str, ...]]:
        """The child's columns for these, once for each role that it gives the parent: home team, away team."""
        others = {name: self._namesake(child, name) for name in self.columns if name != self.own_id}
        if not all(others.values()):
            return
        for reference in self._references(child) if self.own_id else [""]:
            columns = tuple(others.get(name, reference) for name in self.columns)
            if len(set(columns)) == len(columns):
                yield columns

    def _namesake(self, child: SampledTable, name: str) -> str:
        """`year_id` is also spelled `year_key` or `year`. Empty if the child has no such column."""
        stem = "".join(self.table.stem(name))
        alike = child.by_stem.get(stem, [])
        exact = (other for other in alike if child.bare_name(other) == self.table.bare_name(name))
        # The numbers tell `address_1` from `address_2`, and a stem drops them.
        loose = (other for other in alike if other in child.discrete and not any(map(str.isdigit, name + other)))
        return next(exact, "") or (next(loose, "") if stem and name in self.table.discrete else "")

    def _references(self, child: SampledTable) -> list[str]:
        noun = "".join(self.table.noun)
        plain = [name for name in child.by_stem.get(noun, []) if name in child.discrete and name not in child.measures]
        in_roles = [name for name in child.discrete if is_identifier(name) and noun in endings(child.stem(name))[1:]]
        return plain + in_roles


def composite_targets(keys: Mapping[SampledTable, tuple[str, ...]], singles: Sequence[Target]) -> list[CompositeTarget]:
    """Each table's composite primary key, and then its natural keys."""
    keyed = {it.table: (it.column,) for it in singles if it.is_primary} | dict(keys)
    found = [CompositeTarget(table, key, is_primary=True) for table, key in keys.items()]
    for table, key in keyed.items():
        found += (CompositeTarget(table, pair) for pair in _natural_keys(table, key) if set(pair) != set(key))
    return found


def is_history(table: SampledTable) -> bool:
    """Others refer to its ids in any version, and a `version` of theirs is their own."""
    return bool(table.shape.landing.entity_key) or keeps_versions(table)


def _natural_keys(table: SampledTable, key: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """An id of the table's own that comes again each year or for each tenant, with the column that says which."""
    if is_history(table):
        return
    sample, rows = table.sample, table.own_originals
    for own in filter(table.is_own_id, table.discrete):
        repeats = equal_pairs(sample.columns[own].codes[rows])
        is_optional = sample.columns[own].filled_share < 0.98
        if key == (own,) or is_optional or repeats < len(rows) / 4 or table.bare_name(own) in vocabulary.ROW_IDS:
            continue
        for other in members(table):
            needed = 1 if is_calendar_part(other) or other in key else SURPRISING
            is_telling = other not in table.measures and repeats * table.match_rate(other) >= needed
            if is_telling and not equal_pairs(sample.groups([own, other])[rows]):
                yield own, other
