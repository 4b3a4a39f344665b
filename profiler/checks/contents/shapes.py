"""What texts look like, too coarsely to tell what any of them says."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from profiler.checks.contents.traits import pattern
from profiler.infer.values import Values
from profiler.model.shape import FEWEST_ROWS_TO_NAME

_FEW = 16
_LONGEST = 36


def has_shapes(values: Values) -> bool:
    """Among a few labels, a shape would tell which is which."""
    return values.is_text and len(values.distinct) > _FEW


def shares_by_shape(texts: Sequence[str], rows: float) -> dict[str, float]:
    """Of texts that stand for so many rows, commonest first. A rare shape is left out, as a rare label is."""
    counts = Counter[str]()
    for own, count in Counter(map(pattern, texts)).items():
        counts[_shape(own)] += count
    shares = ((shape, count / len(texts)) for shape, count in counts.most_common())
    return {shape: share for shape, share in shares if share * rows >= FEWEST_ROWS_TO_NAME}


def _shape(own: str) -> str:
    """Of a pattern. A word's length could name it, so Aa stands for Jo and for Joanna."""
    shape = re.sub("a+…?", "a", own)
    shape = re.sub("A{4,}" if "9" in shape else "A{2,}", "AA…", shape)
    shape = re.sub(r"(?<![^ ])([Aa…]+)(?: \1){2,}(?![^ ])", r"\1 \1 …", shape)
    shape = re.sub("^ +| +$", lambda spaces: "␣" * len(spaces[0]), shape)
    return shape if len(shape) <= _LONGEST else f"{shape[:_LONGEST]}…"
