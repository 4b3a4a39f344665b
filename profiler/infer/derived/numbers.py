"""Read sampled texts as numbers, just as `Dialect.as_number` will."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from profiler.infer.values import Values
from profiler.model.table import Kind, Numerals
from profiler.sql.dialects.base import INTEGER_PATTERN, NUMBER_PATTERN

_NUMBER, _INTEGER = re.compile(NUMBER_PATTERN), re.compile(INTEGER_PATTERN)
_UNIT = "[A-Z]{0,2}[$€£¥₹₩₽₺₪₫₱฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|BRL|INR|CNY|SEK|NOK|DKK|PLN|CZK|MXN|kr|zł|Kč"
_DRESSED = re.compile(rf"[-+]?((?:{_UNIT})\s?)?[-+]?[0-9.,][0-9.,'\s]*?(\s?(?:{_UNIT}|%))?")
# Decimal and group marks. Where several read a column equally well, the first is meant.
_MARKS = [(".", ""), (".", ","), (",", "."), *((d, g) for g in " \u00a0\u202f'" for d in ".,")]
_PADDED = re.compile(r"\s*(?:-?0[0-9]|\+[0-9 ]{8})")  # 007, or a phone number


def numerals_of(texts: Values) -> Numerals | None:
    """The spelling that reads most of a column. None if it has no numbers, or is of codes."""
    dressed = [match for text in texts.some() if (match := _DRESSED.fullmatch(text.strip(" ")) or _plain(text))]
    if not dressed or sum(bool(_PADDED.match(it[0])) for it in dressed) > len(dressed) / 100:
        return None
    units = Counter((it[1] or "", it[2] or "") if it.re is _DRESSED else ("", "") for it in dressed)
    prefix, suffix = max(sorted(units), key=units.__getitem__)
    some = [it[0] for it in dressed]
    options = [Numerals(d, g, prefix, suffix) for d, g in _MARKS if any(g in it or d in it for it in some) or not g]
    return max(options, key=lambda numerals: sum(_number(text, numerals, Kind.FLOAT) is not None for text in some))


def as_numbers(texts: Values, numerals: Numerals, kind: Kind = Kind.FLOAT) -> Values:
    return texts.mapped([_number(text, numerals, kind) for text in texts.distinct], is_text=False)


def are_integers(texts: Sequence[str]) -> bool:
    return all(map(_INTEGER.fullmatch, texts))


def _plain(text: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(text.strip(" "))


def _number(text: str, numerals: Numerals, kind: Kind) -> float | None:
    decimal, group, text = numerals.decimal, numerals.group, text.strip(" ")
    if group or numerals.prefix or numerals.suffix:
        text = text.replace(numerals.prefix, "").replace(numerals.suffix, "")
        if group and re.search(f"[{group}]..?([{decimal}]|$)|[{decimal}].*[{group}]", text):
            return None
        if "." in text and "." not in (decimal, group):
            return None
        text = text.replace(group, "").replace(decimal, ".")
    if kind is Kind.INTEGER:
        return int(text) if _INTEGER.fullmatch(text) else None
    return float(text) if _NUMBER.fullmatch(text) else None
