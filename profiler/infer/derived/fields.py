"""Find the frequent fields in a sample of JSON objects."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from profiler.infer.privacy.field_names import Key, field_keys
from profiler.infer.values import Values
from profiler.model.limits import MAX_FIELD_DEPTH, MAX_SAMPLED_JSON
from profiler.model.table import JsonType
from profiler.sql.sample import LONGEST_TEXT

FREQUENT = 0.02  # of the rows that have an object
_FEWEST_ROWS = 5
UNQUOTABLE = frozenset("\"'\\*")
_MEMBER = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
_UNSENDABLE = re.compile("[\0\ud800-\udfff]")  # in the text of a query
_VALUES_TYPED = 200
_KEYS_WEIGHED = 2_000


class _Number(str):
    """As it was written, so that a long id keeps its digits."""


_DECODER = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number)
_TYPES = {str: JsonType.STRING, _Number: JsonType.NUMBER, bool: JsonType.BOOLEAN, dict: JsonType.OBJECT}
Found = Mapping[int, Any]  # values, by the place of their document among the sample's distinct ones


@dataclass(frozen=True, eq=False)
class Field:
    path: tuple[str, ...]
    documents: Values
    found: Found  # without nulls
    rows: int

    def types(self) -> Counter[JsonType]:
        """The rows that have a value of each."""
        types: Counter[JsonType] = Counter()
        counts = self.documents.counts.tolist()
        for place, value in self.found.items():
            types[_type(value)] += counts[place] * (value != "")
        return types

    def texts(self, of_type: JsonType | None = None) -> Values:
        """Each row's value as the engines give it, or only those of one type."""
        texts: list[str | None] = [None] * len(self.documents.distinct)
        for place, value in self.found.items():
            texts[place] = _text(value) if of_type in (None, _type(value)) else None
        return self.documents.mapped(texts, is_text=True)


@dataclass
class Fields:
    """What one column's objects hold."""

    documents: Values
    named: Collection[str]  # paths that are wanted however rare, in lower case and joined by dots
    found: list[Field] = field(default_factory=list)
    has_hidden_keys: bool = False  # frequent ones that may be data
    is_too_deep: bool = False
    too_long: int = 0  # rows

    def search(self) -> Fields:
        objects = {place: it for place, text in enumerate(self.documents.distinct) if (it := as_object(text))}
        self.too_long = self._rows([i for i, it in enumerate(self.documents.distinct) if len(it) >= MAX_SAMPLED_JSON])
        rows = self._rows(objects)
        self.found = list(self._within(objects, (), max(FREQUENT * rows, min(_FEWEST_ROWS, rows / 2))))
        return self

    def _rows(self, places: Collection[int]) -> int:
        return sum(map(self._counts.__getitem__, places))

    @cached_property
    def _counts(self) -> list[int]:
        return list(self.documents.counts.tolist())

    def _within(self, objects: Found, parents: tuple[str, ...], fewest: float, is_open: bool = True) -> Iterator[Field]:
        by_key: dict[str, dict[int, Any]] = {}
        for place, record in objects.items():
            for key, value in record.items():
                by_key.setdefault(key, {})[place] = value
        if len(by_key) > _KEYS_WEIGHED:  # a map, whose rarest keys say nothing more
            wanted = {part for name in self.named for part in name.split(".")}
            commonest = sorted(by_key, key=lambda key: (key.lower() not in wanted, -len(by_key[key])))
            by_key = {key: by_key[key] for key in commonest[:_KEYS_WEIGHED]}
        keys = {key: Key(tuple(values), _sort(values)) for key, values in by_key.items()}
        safe = field_keys(keys, len(objects)) if is_open else set()
        for key, values in sorted(by_key.items()):
            path = (*parents, key)
            name = ".".join(path).lower()
            is_named, leads_on = name in self.named, any(it.startswith(f"{name}.") for it in self.named)
            found = {place: value for place, value in values.items() if value is not None}
            rows = self._rows(found)
            is_frequent = is_open and rows >= fewest
            self.has_hidden_keys |= is_frequent and key not in safe and not is_named
            is_shown = is_frequent and key in safe
            if not found or not (is_shown or is_named or leads_on) or not UNQUOTABLE.isdisjoint(key):
                continue
            inner = {place: value for place, value in found.items() if isinstance(value, dict) and value}
            is_nested = self._rows(inner) >= fewest
            self.is_too_deep |= is_shown and is_nested and len(path) >= MAX_FIELD_DEPTH
            goes_on = is_shown and is_nested and len(path) < MAX_FIELD_DEPTH
            children = list(self._within(inner, path, fewest, goes_on)) if goes_on or leads_on else []
            if is_named or (is_shown and (not children or len(inner) < len(found) / 2)):
                yield Field(path, self.documents, found, rows)
            yield from children


def as_object(text: str) -> dict[str, Any] | None:
    try:
        value = _DECODER.decode(text) if len(text) < MAX_SAMPLED_JSON else _first_members(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _first_members(text: str) -> dict[str, Any] | None:
    """Of an object that the sample has cut short."""
    members, end = dict[str, Any](), 0
    with suppress(ValueError):
        while key := _MEMBER.match(text, end):
            value, end = _DECODER.raw_decode(text, key.end())
            members |= {_DECODER.decode(key[1]): value} if end < len(text) else {}
    return members if text.lstrip().startswith("{") else None


def holds_objects(texts: Values) -> bool:
    """Half of its values will do: the rest may be the fault."""
    tried = texts.typical(_VALUES_TYPED)
    opening = [text for text in tried if text.lstrip().startswith("{")]
    return 0 < len(tried) <= 2 * sum(as_object(text) is not None for text in opening)


def _type(value: Any) -> JsonType:
    return _TYPES.get(type(value), JsonType.LIST)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return _UNSENDABLE.sub("?", value[:LONGEST_TEXT])
    return str(value).lower() if isinstance(value, bool) else f"<{_type(value)}>"


def _sort(values: Found) -> tuple[JsonType, bool] | None:
    """The usual type, and for a string whether it begins with a digit, as times and quoted numbers do."""
    some = list(values.values())[:: len(values) // _VALUES_TYPED + 1]
    sorts = Counter((_type(it), type(it) is str and it[:1].isdigit()) for it in some if it is not None)
    return max(sorted(sorts), key=sorts.__getitem__, default=None)
