"""What can be said of a text without showing it: its classes of character, its marks, and how it begins and ends."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from profiler.model.findings import Symptom
from profiler.model.partitions import Bools, Ints

if TYPE_CHECKING:
    from profiler.sql.dialects.base import Dialect

PLACEHOLDERS = (
    "null", "none", "nil", "nan", "n/a", "na", "#n/a", "<na>", "\\n", "-", "--", "?", "undefined", "unknown", "tbd",
    "todo", "test", "default", "missing", "(null)", "(none)", "(not set)", "[object object]", "redacted", "xxx",
)  # fmt: skip
# What is left of text that was read in the wrong encoding.
_GARBLED = "\ufffdÃÂ"
_SPACES = " \t\n\r\xa0"
_UPPER, _LOWER, _DIGIT, _SPACE, _BROKEN, _FOREIGN, _OTHER = (1 << place for place in range(7))
_MARKS = {mark: 1 << place for place, mark in enumerate(string.punctuation, start=7)}
_FIRST, _LAST, _PLACEHOLDER = 40, 44, 1 << 48  # shifts of the four classes, for a text's ends
_ENDS = {"a capital": _UPPER, "a small letter": _LOWER, "a digit": _DIGIT}

Condition = Callable[["Dialect", str], str]


@dataclass(frozen=True)
class Trait:
    """It holds where a text's signature has some of the bits `any_of`, and none of `none_of`."""

    name: str
    phrase: str
    any_of: int
    none_of: int
    sql: Condition
    rank: float = 0.0
    symptom: Symptom = Symptom.FORMAT


def _bits(character: str) -> int:
    case = _UPPER * character.isupper() + _LOWER * character.islower()
    own = _MARKS.get(character, 0) + _DIGIT * (character in string.digits) + _SPACE * (character in _SPACES) + case
    return (own or _OTHER) + _BROKEN * (character in _GARBLED) + _FOREIGN * (not character.isascii())


_ASCII = np.array([_bits(chr(point)) for point in range(128)])
_CLASSES = bytes.maketrans((string.ascii_letters + string.digits).encode(), b"a" * 26 + b"A" * 26 + b"9" * 10)
_NOT_ASCII, _LONG_WORD = re.compile(r"[^\0-\x7f]"), re.compile("aaaa+")
_LONGEST_PLACEHOLDER = max(map(len, PLACEHOLDERS))
_TEXTS_AT_ONCE = 2000  # each character takes 20 bytes on the way


def read_texts(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """Each text's signature and length."""
    parts = [_read_some(texts[start : start + _TEXTS_AT_ONCE]) for start in range(0, len(texts), _TEXTS_AT_ONCE)]
    signatures, lengths = map(np.concatenate, zip(*parts, strict=True))
    return signatures, lengths


def _read_some(texts: Sequence[str]) -> tuple[Ints, Ints]:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    bits, foreign = _ASCII.take(points, mode="clip"), np.flatnonzero(points > 127)
    if len(foreign):
        distinct, which = np.unique(points[foreign], return_inverse=True)
        bits[foreign] = np.array([_bits(chr(point)) for point in distinct], dtype=np.int64)[which]
    ends = np.cumsum(lengths)
    starts = ends - lengths
    signatures = np.bitwise_or.reduceat(bits, starts) | (bits[starts] & 15) << _FIRST | (bits[ends - 1] & 15) << _LAST
    wordlike = np.flatnonzero((lengths <= _LONGEST_PLACEHOLDER) & (signatures & _DIGIT == 0))
    signatures[[place for place in wordlike.tolist() if texts[place].lower() in PLACEHOLDERS]] |= _PLACEHOLDER
    return signatures, lengths


def holding(signatures: Ints) -> Bools:
    """A row for each signature, and a column for each of TRAITS."""
    return np.asarray((signatures[:, None] & _ANY_OF != 0) & (signatures[:, None] & _NONE_OF == 0))


def pattern(text: str) -> str:
    """AAA-9999 for ORD-1234."""
    return _LONG_WORD.sub("aaa…", _NOT_ASCII.sub("a", text).encode().translate(_CLASSES).decode())


def _has(characters: str) -> Condition:
    def sql(dialect: Dialect, text: str) -> str:
        rest = reduce(lambda rest, one: f"REPLACE({rest}, {dialect.text(one)}, '')", characters, text)
        return f"{dialect.length_function}({rest}) < {dialect.length_function}({text})"

    return sql


def _is_among(texts: Sequence[str], function: str = "{0}") -> Condition:
    return lambda dialect, text: f"{function.format(text)} IN ({', '.join(map(dialect.text, texts))})"


def _has_case(other: str) -> Condition:
    return lambda _, text: f"{text} <> {other}({text})"


def _at(is_first: bool, test: Condition) -> Condition:
    return lambda it, text: test(it, f"SUBSTRING({text}, {1 if is_first else f'{it.length_function}({text})'}, 1)")


def _all(*tests: Condition) -> Condition:
    return lambda dialect, text: " AND ".join(f"({test(dialect, text)})" for test in tests)


def _not(test: Condition) -> Condition:
    return lambda dialect, text: f"NOT ({test(dialect, text)})"


def _traits() -> list[Trait]:
    anything = (1 << _FIRST) - 1
    upper, lower, digit = _has_case("LOWER"), _has_case("UPPER"), _has(string.digits)
    padded = _not(_all(*(_not(_at(is_first, _has(_SPACES))) for is_first in (True, False))))
    blank: Condition = lambda dialect, text: f"{dialect.length_function}(TRIM({text})) = 0"  # noqa: E731
    listed, empty = _is_among(PLACEHOLDERS, "LOWER({0})"), Symptom.PLACEHOLDER
    traits = [
        Trait("blank", "hold only spaces", _SPACE, anything - _SPACE - _FOREIGN, blank, 1.0, empty),
        Trait("placeholder", "hold a placeholder word", _PLACEHOLDER, 0, listed, 0.9, empty),
        Trait("garbled", "hold garbled characters", _BROKEN, 0, _has(_GARBLED), 0.8),
        Trait("padded", "are padded with spaces", _SPACE << _FIRST | _SPACE << _LAST, 0, padded, 0.8),
        Trait("upper", "are all in capitals", _UPPER, _LOWER, _all(upper, _not(lower)), 0.6),
        Trait("lower", "are all in small letters", _LOWER, _UPPER, _all(lower, _not(upper)), 0.6),
    ]
    contents = [("capitals", _UPPER, upper), ("small letters", _LOWER, lower), ("digits", _DIGIT, digit)]
    contents += [("spaces", _SPACE, _has(_SPACES)), *((f'"{it}"', bit, _has(it)) for it, bit in _MARKS.items())]
    for place, (what, bit, test) in enumerate(contents):
        traits.append(Trait(f"has_{place}", f"contain {what}", bit, 0, test, 0.2))
        traits.append(Trait(f"lacks_{place}", f"contain no {what}", anything, bit, _not(test), 0.15))
    for verb, shift in (("begin", _FIRST), ("end", _LAST)):
        for (what, bit), test in zip(_ENDS.items(), (upper, lower, digit), strict=True):
            there = _at(shift == _FIRST, test)
            traits.append(Trait(f"{verb}s_{bit}", f"{verb} with {what}", bit << shift, 0, there, 0.25))
            traits.append(
                Trait(f"{verb}s_not_{bit}", f"do not {verb} with {what}", anything, bit << shift, _not(there))
            )
    return traits


TRAITS = _traits()
_ANY_OF, _NONE_OF = np.array([(trait.any_of, trait.none_of) for trait in TRAITS]).T
