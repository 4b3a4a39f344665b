"""Nominate what adds up, from the older half of a sample, which a fault has not reached."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations

import numpy as np

from profiler import tuning
from profiler.infer import vocabulary
from profiler.infer.names import is_identifier, last_word, says
from profiler.infer.sample import Sample
from profiler.infer.time.axis import is_change_time, is_load_time
from profiler.infer.time.columns import decoded, time_column
from profiler.model.invariants import CREDITS, DEBITS, RELATIVE_SLACK, Form, Invariant, Product
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.shape import Shape
from profiler.sql.scope import Scope

_MOST_NUMBERS, _MOST_TIMES, _MOST_KEPT = 14, 8, 8
_SCREENED_ROWS = 9
_MOST_DECIMALS = 4
_BY_CHANCE = 0.8  # of rows in order, once one of the times is shuffled: more, and their ranges alone order them
_IMPLIED = 0.995
_TOTALS = frozenset({"total", "gross", "net", "sum", "due"})

# A formula's terms, each a sign and the places of its factors.
_Formula = tuple[tuple[int, tuple[int, ...]], ...]


def row_invariants(scope: Scope, sample: Sample, shape: Shape, names: Sequence[str]) -> list[Invariant]:
    """Among the columns `names`."""
    rows = np.arange(sample.rows)
    if shape.time and shape.time.column in sample.columns:
        times = sample.columns[shape.time.column]
        seconds = times.by_row(decoded(times, shape.time))
        rows = np.argsort(seconds, kind="stable")[: max(times.present // 2, min(times.present, 2 * tuning.MANY))]
    if len(rows) < tuning.MANY:
        return []
    numbers = {name: _numbers(sample, name)[rows] for name in names if name in shape.measures}
    found = _equations(dict(list(numbers.items())[:_MOST_NUMBERS])), _orders(scope, sample, shape, names, rows)
    return [invariant for kind in found for invariant in list(kind)[:_MOST_KEPT]]


def tolerance_of(own: Floats, other: Floats, most_units: int = 1) -> float | None:
    """The least rounding within which two figures nearly always agree, or None if they do not or do so by chance."""
    known = ~np.isnan(own + other)
    own, gaps = own[known], np.abs(own - other)[known]
    if np.count_nonzero(own) < tuning.MANY or len(np.unique(own)) < tuning.ENOUGH_FOR_A_SPREAD:
        return None
    gaps -= RELATIVE_SLACK * np.abs(own)
    decimals = (places for places in range(_MOST_DECIMALS + 1) if np.allclose(own, own.round(places), 1e-7, 0))
    unit, size = 10.0 ** -next(decimals, np.inf), np.median(np.abs(own[own != 0]))
    allowed = [it for it in (0, unit, most_units * unit) if it <= tuning.MOST_ROUNDING * size]
    shares = [(gaps <= it).mean() for it in allowed]
    if max(shares) < tuning.NEARLY_ALL:
        return None
    # Where any row needs the rounding, a later one may too.
    return float(allowed[shares.index(max(shares))])


def _numbers(sample: Sample, name: str) -> Floats:
    values = sample.columns.get(name)
    return np.full(sample.rows, np.nan) if values is None or values.is_text else values.by_row(values.numbers)


@cache
def _formulas(count: int) -> tuple[list[_Formula], Ints, Ints]:
    """Simplest first. Then their signs and factors as arrays, in which the place `count` stands for a 1."""
    pairs, others = list(combinations(range(count), 2)), range(count)
    found: list[_Formula] = [((1, pair),) for pair in pairs]
    found += [tuple((1, (it,)) for it in some) for size in (2, 3) for some in combinations(others, size)]
    found += [((1, (whole,)), (sign, pair)) for pair in pairs for whole in pair for sign in (1, -1)]
    for pair in pairs:
        for third in (it for it in others if it not in pair):
            found.append(((1, pair[:1]), (1, pair[1:]), (-1, (third,))))
            found += [((1, pair), (sign, rest)) for sign in (1, -1) for rest in ((third,), (*pair, third))]
    signs, factors = np.zeros((len(found), 3), dtype=np.int64), np.full((len(found), 3, 3), count)
    for row, formula in enumerate(found):
        for place, (sign, own) in enumerate(formula):
            signs[row, place], factors[row, place, : len(own)] = sign, own
    return found, signs, factors


def _equations(numbers: Mapping[str, Floats]) -> Iterator[Invariant]:
    # A copy of a column would give each equation twice.
    distinct = {
        it.tobytes(): name for name, it in [*numbers.items()][::-1] if (np.nan_to_num(it) != 0).sum() >= tuning.MANY
    }
    names = sorted(distinct.values(), key=lambda name: (not says(name, _TOTALS), -list(numbers).index(name)))
    if len(names) < 3:
        return
    table = np.array([numbers[name] for name in names])
    formulas, signs, factors = _formulas(len(names))
    # The fullest rows, from all over the sample, rule out nearly all formulas at once.
    filled = (np.nan_to_num(table) != 0).sum(axis=0)
    fullest = np.flatnonzero(filled >= np.sort(filled)[-tuning.MANY])
    screened = table[:, fullest[:: len(fullest) // _SCREENED_ROWS][:_SCREENED_ROWS]]
    with np.errstate(over="ignore", invalid="ignore"):
        results = np.einsum("ft,ftr->fr", signs, np.vstack([screened, np.ones(_SCREENED_ROWS)])[factors].prod(axis=2))
        is_near = np.abs(results[:, None] - screened) <= tuning.MOST_ROUNDING * np.abs(screened)
        candidates = np.argwhere(is_near.sum(axis=2) > _SCREENED_ROWS // 2).tolist()
        kept: list[set[int]] = []
        for row, target in sorted(candidates, key=lambda it: (len(set(factors[it[0]].ravel())), it[1], it[0])):
            used = {place for _, own in formulas[row] for place in own}
            # What follows from those before would be broken with them.
            if target in used or {target, *used} <= set().union(*kept):
                continue
            if (tolerance := _holds(table, target, formulas[row], used)) is not None:
                kept.append({target, *used})
                order = list(numbers).index
                terms = [
                    Product(tuple(sorted((names[it] for it in own), key=order)), sign) for sign, own in formulas[row]
                ]
                terms.sort(key=lambda it: (-it.sign, order(it.factors[0]), len(it.factors)))
                yield Invariant(Form.EQUALS, names[target], tuple(terms), tolerance=tolerance)


def _holds(table: Floats, target: int, formula: _Formula, used: set[int]) -> float | None:
    def result(values: Floats) -> Floats:
        return np.asarray(sum(sign * values[list(own)].prod(axis=0) for sign, own in formula))

    tolerance = tolerance_of(table[target], result(table))
    if tolerance is None:
        return None

    def agrees(values: Floats) -> Bools:
        return np.asarray(np.abs(table[target] - result(values)) <= tolerance + RELATIVE_SLACK * np.abs(table[target]))

    # Each column must matter in many rows: a factor that is always 1, or a part that is always 0, proves nothing.
    for place in used:
        shuffled = table.copy()
        shuffled[place] = np.roll(table[place], table.shape[1] // 2)
        if (agrees(table) & ~agrees(shuffled) & ~np.isnan(shuffled[place])).sum() < tuning.ENOUGH_TEXTS:
            return None
    return tolerance


def _orders(scope: Scope, sample: Sample, shape: Shape, names: Sequence[str], rows: Ints) -> Iterator[Invariant]:
    """Stamps are left out, as two machines' clocks may set them."""
    stamps = [it.column for it in (shape.loaded_at, shape.landing.changed_at) if it]
    own = [it for it in names if scope.columns[it].holds_times and not (is_change_time(it) or is_load_time(it))]
    own = [it for it in own if it in sample.columns and it not in stamps][:_MOST_TIMES]
    read = (time_column(scope, name, sample.columns[name], None, False) for name in own if len(own) > 1)
    times = {it.name: it for it in read if it and not it.doubt}
    pairs = {
        (later, earlier)
        for later, earlier in permutations(times, 2)
        if times[later].axis.kind is times[earlier].axis.kind
        and _is_after(times[later].seconds[rows], times[earlier].seconds[rows])
    }
    for later, earlier in sorted(pairs):
        filled = times[later].values.filled & times[earlier].values.filled
        between = (it for it in times if (later, it) in pairs and (it, earlier) in pairs)
        # An order that follows from two others goes unsaid, if the time between them is there and in its place.
        first, last = times[earlier].seconds[filled], times[later].seconds[filled]
        middles = (times[it].seconds[filled] for it in between)
        if not any(((first <= it) & (it <= last)).mean() > _IMPLIED for it in middles):
            yield Invariant(Form.FOLLOWS, later, (Product((earlier,)),))


def _is_after(later: Floats, earlier: Floats) -> bool:
    known = ~np.isnan(later + earlier)
    later, earlier = later[known], earlier[known]
    if len(later) < tuning.MANY or (later > earlier).mean() < 0.5 or (later < earlier).mean() > 1 - tuning.NEARLY_ALL:
        return False
    return bool(np.searchsorted(np.sort(earlier), later, "right").mean() / len(later) < _BY_CHANCE)


def balances(sample: Sample, shape: Shape, names: Sequence[str], sums: Mapping[str, Floats]) -> Iterator[Invariant]:
    """Ledgers, by each id that may number their entries. `sums` are each measure's, in each slot."""
    ids = [it for it in names if is_identifier(it) or last_word(it) in vocabulary.ENTRIES]
    ids = [it for it in ids if it in sample.columns and it.lower() not in vocabulary.ROW_IDS and it not in sums]
    ids = sorted(ids, key=lambda name: -len(sample.columns[name].distinct))
    ids = [it for it in ids if len(sample.columns[it].distinct) >= tuning.MANY][:3]
    for amount in _amounts_that_cancel(sample, shape, {it: sums[it] for it in names if it in sums}) if ids else ():
        yield from (replace(amount, column=name) for name in ids)


def _amounts_that_cancel(sample: Sample, shape: Shape, sums: Mapping[str, Floats]) -> Iterator[Invariant]:
    sizes = {name: np.nan_to_num(_numbers(sample, name)) for name in list(sums)[:_MOST_NUMBERS]}
    sizes = {name: it for name, it in sizes.items() if len(np.unique(np.abs(it))) >= tuning.ENOUGH_FOR_A_SPREAD}

    def cancels(totals: Floats, name: str) -> bool:
        return bool((np.abs(totals) < 1e-3 * np.abs(sizes[name]).mean()).mean() >= 0.5)

    for name, values in sizes.items():
        if (values < 0).mean() > 0.1 and cancels(sums[name], name):
            yield Invariant(Form.BALANCE, "", (Product((name,)),))
    for debit, credit in combinations(sizes, 2):
        if not (sizes[debit] * sizes[credit]).any() and cancels(
            np.nan_to_num(sums[debit]) - np.nan_to_num(sums[credit]), debit
        ):
            yield Invariant(Form.BALANCE, "", (Product((debit,)), Product((credit,), -1)))
    for side, labels in shape.categories.items():
        if len(labels) == 2 and all(any(it.lower() in words for it in labels) for words in (DEBITS, CREDITS)):
            unsigned = [name for name, values in sizes.items() if values.min() >= 0][:1]
            yield from (Invariant(Form.BALANCE, "", (Product((name,)),), side=side) for name in unsigned)
