"""Faster forms of numpy's functions, for those that a scan calls thousands of times."""

from __future__ import annotations

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from profiler.model.partitions import Bools, Floats, Ints

Number = TypeVar("Number", np.int64, np.float64)

_LARGEST = np.finfo(np.float64).max


def or_zero(values: Floats) -> Floats:
    """As `nan_to_num`."""
    is_finite = np.isfinite(values)
    if np.count_nonzero(is_finite) == is_finite.size:
        return values.copy()
    return np.asarray(np.minimum(np.maximum(np.where(np.isnan(values), 0.0, values), -_LARGEST), _LARGEST))


def cells_of(chosen: Bools) -> tuple[Ints, Ints]:
    """As `nonzero`, for two dimensions."""
    [flat] = chosen.ravel().nonzero()
    rows = flat // max(chosen.shape[1], 1)
    return rows, flat - rows * chosen.shape[1]


def distinct(values: NDArray[Number]) -> NDArray[Number]:
    """As `unique`, which hashes where a sort is ten times as fast. The values hold no NaN."""
    ordered = np.sort(values)
    return ordered[_are_first(ordered)]


def tallied(numbers: Ints) -> tuple[Ints, Ints]:
    """As `unique` with its counts, for numbers from zero up."""
    highest = numbers.max(initial=0)
    if highest < 2 * len(numbers):
        counts = np.bincount(numbers)
        [found] = (counts > 0).nonzero()
        return found, counts[found]
    ordered = np.sort(numbers.astype(np.min_scalar_type(max(highest, 2**31))))  # 32 bits sort twice as fast
    [starts] = _are_first(ordered).nonzero()
    return ordered[starts].astype(np.int64), np.append(starts[1:], len(ordered)) - starts


def _are_first(ordered: NDArray[np.number]) -> Bools:
    is_first = np.ones(len(ordered), dtype=bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return is_first


def first_places(numbers: Ints) -> Ints:
    """As `unique` with its index: where each number first comes, in the order of the numbers."""
    order = numbers.argsort()
    return np.minimum.reduceat(order, _are_first(numbers[order]).nonzero()[0])


def sorted_by(codes: Ints, rows: Ints) -> Ints:
    """The rows in the order of their codes, which are small, and in their own order where those tie."""
    shift = len(rows).bit_length()
    return np.asarray(rows[np.sort(codes << shift | np.arange(len(rows))) & ((1 << shift) - 1)])


def is_among(values: Ints, others: Ints) -> Bools:
    """As `isin`, for numbers that lie far apart. There is at least one of the others."""
    ordered, order, found = np.sort(others), values.argsort(), np.empty(len(values), dtype=bool)
    sought = values[order]  # a search in order stays within the cache
    found[order] = ordered.take(ordered.searchsorted(sought), mode="clip") == sought
    return found
