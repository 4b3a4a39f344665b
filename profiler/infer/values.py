"""One sampled column, in a form that does not depend on the engine or the file format."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from profiler.model.partitions import Bools, Floats, Ints

if TYPE_CHECKING:
    from profiler.sources.engine import Cells

MISSING = -1
# A verdict on a column rests on this share of its values, so that a fault in some rows cannot turn it.
MOST = 0.95
_TEXTS_TRIED = 200


@dataclass(frozen=True, eq=False)
class Values:
    distinct: Sequence[Any]  # ascending: all texts, or all finite numbers
    codes: Ints  # each row's place in `distinct`, or MISSING
    is_text: bool

    @classmethod
    def of(cls, column: Cells, is_text: bool) -> Values:
        if isinstance(column, np.ndarray):
            return cls.of(column.tolist(), is_text) if is_text else _of_array(column)
        seen = set(column) - {None, ""}
        wanted = {str} if is_text else {int, float, Decimal}
        if not wanted.issuperset(map(type, seen)):  # SQLite lets any column hold anything
            seen = {value for value in seen if type(value) in wanted}
        distinct = sorted(seen if is_text else filter(math.isfinite, seen))
        places = dict(zip(distinct, range(len(distinct)), strict=True))
        codes = np.fromiter(map(places.get, column, repeat(MISSING)), np.int64, len(column))
        return cls(_packed(distinct), codes, is_text)

    def mapped(self, values: Sequence[Any], is_text: bool) -> Values:
        """The same rows, with one of `values` in place of each distinct value."""
        new = Values.of(values, is_text)
        return Values(new.distinct, np.append(new.codes, MISSING)[self.codes], is_text)

    @cached_property
    def filled(self) -> Bools:
        return self.codes > MISSING

    @cached_property
    def counts(self) -> Ints:
        """Rows per distinct value."""
        return np.bincount(self.codes[self.filled], minlength=len(self.distinct))

    @cached_property
    def present(self) -> int:
        return int(self.counts.sum())

    @property
    def filled_share(self) -> float:
        return self.present / max(len(self.codes), 1)

    @cached_property
    def numbers(self) -> Floats:
        """The distinct values of a column of numbers."""
        return np.asarray(self.distinct, dtype=np.float64)

    @cached_property
    def is_whole(self) -> bool:
        """Holds whole numbers, whatever its type: a missing value makes pandas store ids as floats."""
        return not self.is_text and bool((self.numbers == np.floor(self.numbers.clip(-1e38, 1e38))).all())

    @cached_property
    def variety(self) -> float:
        """Ranks columns by their distinct values in the whole table, even if the sample is runs of neighbours."""
        runs = self.codes[np.diff(self.codes, prepend=MISSING) != 0]
        return len(runs) ** 2 / max(equal_pairs(runs), 0.01)

    def by_row(self, numbers: Floats) -> Floats:
        """Spread one number per distinct value over the rows, with NaN for the missing."""
        return np.append(numbers, np.nan)[self.codes]

    def share(self, chosen: Bools) -> float:
        """The share of filled rows that hold one of the chosen distinct values."""
        return float(self.counts[chosen].sum()) / max(self.present, 1)

    def quantile(self, share: float) -> float:
        return float(self.numbers[np.searchsorted(np.cumsum(self.counts), share * self.present)])

    def some(self, most: int = _TEXTS_TRIED) -> Sequence[Any]:
        """Distinct values from all over the range."""
        return self.distinct[:: -(-len(self.distinct) // most) or 1]

    def typical(self, most: int = _TEXTS_TRIED) -> list[Any]:
        """Values from all over the range, each about as often as rows hold it."""
        ranks = np.linspace(0, self.present - 1, min(most, self.present))
        return [self.distinct[place] for place in np.searchsorted(np.cumsum(self.counts), ranks, "right").tolist()]

    def text_share(self, test: Callable[[str], object]) -> float:
        """The share of distinct texts that pass."""
        texts = self.some()
        return sum(1 for text in texts if test(text)) / max(len(texts), 1)


def _of_array(column: np.ndarray) -> Values:
    numbers, codes = np.asarray(column), np.full(len(column), MISSING)
    is_finite = np.isfinite(numbers) & np.logical_not(getattr(column, "mask", False))
    distinct, codes[is_finite] = np.unique(numbers[is_finite], return_inverse=True)
    type_code = "d" if numbers.dtype.kind == "f" else "q"
    return Values(array(type_code, distinct.astype(type_code).tobytes()), codes, False)


def _packed(distinct: list[Any]) -> Sequence[Any]:
    """Every table's sample is kept until the keys are known, and a list takes four times the memory of an array."""
    types = set(map(type, distinct))
    if types == {int} and -(2**63) <= distinct[0] <= distinct[-1] < 2**63:
        return array("q", distinct)
    return array("d", distinct) if types == {float} else distinct


def joined(groups: Ints, codes: Ints) -> Ints:
    """Number the combinations of two columns' codes."""
    return np.unique((groups + 1) * (codes.max(initial=0) + 2) + codes + 1, return_inverse=True)[1]


def equal_pairs(groups: Ints) -> int:
    """Pairs of rows that share a code."""
    sizes = np.bincount(groups + 1)
    return int((sizes * (sizes - 1)).sum()) // 2
