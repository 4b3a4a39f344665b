"""Nominate foreign keys from names, types and values together."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from heapq import nsmallest
from itertools import chain, takewhile

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.keys.composite_targets import CompositeTarget, composite_targets, is_history
from profiler.infer.keys.sampled_table import SampledTable
from profiler.infer.keys.targets import Target, Targets
from profiler.infer.measures import is_calendar_part, names_quantity
from profiler.infer.names import endings, glued_endings, is_identifier, last_word, says, singular, unprefixed, words
from profiler.infer.values import Values
from profiler.model.table import ForeignKey

# The share of orphans that a nominee may have and still be believed, by how plainly its name points to the parent.
_NAMED, _IN_ROLE, _HINTED, _GUESSED = 0.9, 0.5, 0.1, 0.01
_MOST_RIVALS = 3
_TELLING_ROWS = 20  # fewer are unique, or end at the same id, too easily


@dataclass(frozen=True)
class Link:
    key: ForeignKey
    tolerance: float


class Linker:
    def __init__(self, targets: Iterable[Target], composite_keys: Mapping[SampledTable, tuple[str, ...]]) -> None:
        singles = list(targets)
        self._targets = Targets(singles)
        # Each is filed under one column that a child must have.
        self._composites: dict[str, list[CompositeTarget]] = defaultdict(list)
        for target in composite_targets(composite_keys, singles):
            column = next(name for name in target.columns if name != target.own_id)
            self._composites["".join(target.table.stem(column))].append(target)

    def nominees(self, child: SampledTable, own_key: tuple[str, ...]) -> list[list[Link]]:
        """For each column or set of columns that may be a foreign key, its rival parents, best first."""
        singles = (self._single(child, name, values, own_key) for name, values in child.discrete.items())
        composites = list(self._composite(child, own_key))
        # With the year, `team_id` means the parent's `team_id`, though it also falls among the parent's row numbers.
        meant = {
            (link.key.parent, own): theirs
            for link in chain.from_iterable(composites)
            for own, theirs in zip(link.key.columns, link.key.parent_columns, strict=True)
        }

        def agrees(link: Link) -> bool:
            [own], [theirs] = link.key.columns, link.key.parent_columns
            return meant.get((link.key.parent, own), theirs) == theirs

        return [rivals for rivals in (*(list(filter(agrees, it)) for it in singles), *composites) if rivals]

    def _single(self, child: SampledTable, name: str, values: Values, own_key: tuple[str, ...]) -> list[Link]:
        is_own = own_key == (name,)
        if child.bare_name(name) in vocabulary.ROW_IDS or (name in child.measures and names_quantity(name)):
            return []
        if is_own and "".join(child.stem(name)) == "".join(child.noun):
            return []
        links: dict[Target, Link] = {}
        # A table's own key refers to another table only by that table's name, row for row.
        groups = self._by_table_name(child, name) if is_own else self._candidates(child, name, values)
        for targets, tolerance in groups:
            is_plain = tolerance >= (_NAMED if is_own else _IN_ROLE)
            tolerance = min(tolerance, _HINTED) if is_own else tolerance
            others = (t for t in targets if (t.table, t.column) != (child, name) and t not in links)
            others = (t for t in others if t.table is not child or not _is_second_id(name, values, t))
            nearest = nsmallest(2 * _MOST_RIVALS, others, key=lambda target: _distance(child, name, target))
            fits = {target: target.fit(values) for target in nearest}
            for target in sorted(nearest, key=lambda target: -round(fits[target] / _IN_ROLE)):
                key = ForeignKey((name,), target.table.table.name, (target.column,))
                if tolerance == _NAMED and not target.table.rows:
                    links[target] = Link(key, math.inf)  # an emptied parent makes orphans of all
                elif fits[target] >= 1 - max(tolerance, _IN_ROLE) and (is_plain or target.is_spanned_by(values)):
                    links[target] = Link(key, tolerance)
            if links and tolerance >= _IN_ROLE:
                break
        return list(links.values())[:_MOST_RIVALS]

    def _by_table_name(self, child: SampledTable, name: str) -> Iterator[tuple[list[Target], float]]:
        nouns, by_noun = child.stem(name), self._targets.by_noun
        if not nouns or (not is_identifier(name) and last_word(name) != singular(last_word(name))):
            return  # `orders` counts them
        sure = _NAMED if is_identifier(name) else _IN_ROLE if name not in child.measures else _HINTED
        for position, ending in enumerate(["".join(child.noun + nouns), *endings(nouns)]):
            if position < 2 or name not in child.measures:
                targets = [t for t in by_noun.get(ending, ()) if t.table is not child or position >= 2]
                yield targets, sure if position < 2 else min(sure, _IN_ROLE if is_identifier(name) else _HINTED)

    def _candidates(self, child: SampledTable, name: str, values: Values) -> Iterator[tuple[list[Target], float]]:
        """Groups of possible parents, from the plainest evidence to the faintest."""
        index, nouns = self._targets, child.stem(name)
        yield from self._by_table_name(child, name)
        if is_identifier(name) and nouns:
            yield [t for t in index.borrowed_ids("".join(nouns)) if t.table is not child], _GUESSED
        for position, bare_name in enumerate(endings(unprefixed(name, child.prefix))):
            namesakes = [t for t in index.by_name.get(bare_name, ()) if t.is_primary or not t.table.stem(t.column)]
            if position == 0 or name not in child.measures:
                # A table of events may have this key by coincidence: one payment for most orders.
                yield [t for t in namesakes if t.table is child or not t.table.axis], _IN_ROLE
                yield namesakes, _GUESSED
        is_reference = is_identifier(name) or last_word(name) in vocabulary.LINK_WORDS
        of_people = not vocabulary.PEOPLE.isdisjoint(child.noun[-1:])
        self_roles = vocabulary.SELF_ROLES | (vocabulary.PERSONAL_SELF_ROLES if of_people else frozenset())
        own_words = [word for word in nouns if word not in vocabulary.LINK_WORDS - {"parent"}]
        if own_words and own_words[-1] in self_roles:
            yield [t for t in index.of_table.get(child.table.name, ()) if t.is_primary], _IN_ROLE
        if is_reference or name not in child.measures:
            hints = [*endings(own_words)] if is_reference else ["".join(own_words)]
            yield [t for hint in hints for t in index.by_hint.get(hint, ()) if t.table is not child], _HINTED
            kindred = [t for role in (*own_words[-1:], *nouns[-1:]) for t in index.by_role.get(role, ())]
            # A user's `client_id` is another word for the row or its owner, where a `manager_id` is a role.
            is_synonym = any(kinds.issuperset(nouns[-1:]) for kinds, _ in vocabulary.KINDRED)
            yield [t for t in kindred if t.table is not child or not is_synonym or _says_link(name)], _HINTED
        if is_identifier(name) and nouns:
            glued = (t for ending in glued_endings(nouns[-1]) for t in index.by_noun.get(ending, ()))
            yield [t for t in glued if t.is_primary and t.table is not child], _GUESSED
        if is_identifier(name) or (values.is_text and name not in child.shape.personal):
            second_keys = [t for t in index.by_name.get(child.bare_name(name), ()) if t.table.rows >= _TELLING_ROWS]
            yield [t for t in second_keys if not t.table.axis], _HINTED
            yield second_keys, 0
        if len(values.distinct) > 1 and not is_calendar_part(name) and not says(name, vocabulary.TIME_WORDS):
            yield self._by_values(child, name, values), _HINTED
            is_unheard_of = (vocabulary.THINGS | vocabulary.ENTITIES).isdisjoint(nouns[-1:])
            if is_reference and is_unheard_of and not values.is_text:
                yield [t for t in self._by_range(values) if t.table is not child], _GUESSED

    def _by_values(self, child: SampledTable, name: str, values: Values) -> list[Target]:
        found = self._targets.by_value.holding(values, 10 if name in child.measures else 2)
        return [target for target, hits in found if target.is_beyond_chance(values, hits)]

    def _by_range(self, values: Values) -> list[Target]:
        """Many ids that end exactly where one table's do, unless that is a round number that anything might end at."""
        highest = values.numbers[-1]
        targets = self._targets.by_highest.get(highest, [])
        telling = len(values.distinct) >= _TELLING_ROWS and highest % 10 != 0 and len(targets) == 1
        return targets if telling else []

    def _composite(self, child: SampledTable, own_key: tuple[str, ...]) -> Iterator[list[Link]]:
        rivals: dict[frozenset[str], list[Link]] = defaultdict(list)
        taken: set[tuple[SampledTable, str]] = set()
        possible = [it for stem in child.by_stem for it in self._composites.get(stem, ())]
        for target in sorted(possible, key=lambda it: (not it.is_primary, it.table.table.name)):
            parent = target.table
            is_named = target.own_id is not None and parent.noun != child.noun and not is_history(parent)
            is_finer = child.rows >= 1.5 * parent.rows or set(parent.noun) < set(child.noun)
            for columns in target.spellings(child) if parent is not child else ():
                # Two tables at about the same grain are siblings, unless one names the other.
                if not is_named and (not is_finer or set(columns) == set(own_key)):
                    continue
                role = parent, columns[target.columns.index(target.own_id)] if target.own_id else ""
                if role not in taken:  # one of a parent's keys is enough
                    taken.add(role)
                    tolerance = _HINTED if is_named and parent.axis not in target.columns else _GUESSED
                    key = ForeignKey(columns, parent.table.name, target.columns)
                    rivals[frozenset(columns)].append(Link(key, tolerance))
        for links in rivals.values():
            yield sorted(links, key=lambda link: (-link.tolerance, -_kinship(child, link.key.parent)))[:_MOST_RIVALS]


def _says_link(name: str) -> bool:
    return says(name, vocabulary.LINK_WORDS | vocabulary.SELF_ROLES | vocabulary.PERSONAL_SELF_ROLES)


def _is_second_id(name: str, values: Values, own: Target) -> bool:
    """Another system's id for the same row, such as `legacy_customer_id`, whose values may well overlap the key's."""
    table = own.table
    codes = values.codes[table.own_originals[values.filled[table.own_originals]]]
    if _says_link(name) or not len(codes) or len(np.unique(codes)) < 0.98 * len(codes):
        return False
    # A few rows that each point to a different one are no numbering; nor are codes that could not match by chance.
    is_numbering = values.filled_share >= 0.98 or (own.is_dense and values.filled_share >= 0.25)
    return is_numbering or own.same_row_share(values) >= 0.5


def _kinship(child: SampledTable, parent: str) -> int:
    """The leading words that two tables' names share, such as their schema."""
    pairs = zip(words(child.table.name), words(parent)[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _distance(child: SampledTable, name: str, target: Target) -> tuple[int, bool, bool, int, str, str]:
    """Parents in the child's own schema or family come first, then keys spelled like the column."""
    parent = target.table.table.name
    return (
        -_kinship(child, parent),
        not child.bare_name(name).endswith(target.table.bare_name(target.column)),
        not target.is_primary,
        target.table.rows,
        parent,
        target.column,
    )
