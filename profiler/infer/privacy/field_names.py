"""Tell the keys of an object that name fields from those that are data. Names are shown, so in doubt a key is data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from profiler.infer import vocabulary
from profiler.infer.names import last_word, singular, words
from profiler.infer.privacy.field_words import FIELD_WORDS
from profiler.sources.files.text.labels import is_identifying, name_fields, people_among

_SPELLING = re.compile(r"[$@_]{0,3}[^\W\d_][\w -]{0,62}")
# Three digits in a row, digits in two places or amid letters, or the capitals of a random token.
_ID_LIKE = re.compile(r"\d{3}|\d\D+\d|\d[A-Za-z]{3}|[a-z][A-Z]{2,}[a-z]{1,2}[A-Z]|(?:[A-Z][a-z]{1,2}){4}")
_TYPE_ENDINGS = vocabulary.ID_WORDS | vocabulary.TIME_ENDINGS
_ALWAYS, _MOSTLY = 0.95, 0.6


@dataclass(frozen=True)
class Key:
    rows: tuple[int, ...]  # the objects that have it, by any numbers
    holds: Hashable  # what sort of value it usually has; None if it is always null


def field_keys(keys: Mapping[str, Key], objects: int) -> set[str]:
    """Those keys of some objects that a programmer chose.

    A key that ends in a known word is one. Any other has to be among values of several sorts, since those of a map
    are all alike, and must not come and go as one of a crowd.
    """
    plain = {key for key in keys if _SPELLING.fullmatch(key) and not is_identifying(key)}
    plain -= people_among(plain - FIELD_WORDS)
    known = {key for key in plain if _is_known(key)}
    endings = {key: last_word(key) for key in known if not _is_all_known(key)}
    shared = {word for word, count in Counter(endings.values()).items() if count > 1} - _TYPE_ENDINGS
    known -= {key for key, word in endings.items() if word in shared}  # jsmith_score and akhan_score
    others = keys.keys() - known
    sorts = {key.holds for key in keys.values()} - {None}
    crowds: dict[Hashable, set[tuple[int, ...]]] = {}
    for key in others:
        if len(keys[key].rows) < _ALWAYS * objects:
            crowds.setdefault(keys[key].holds, set()).add(keys[key].rows)  # keys that come together count as one

    def is_field(name: str) -> bool:
        key = keys[name]
        share, rivals = len(key.rows) / objects, len(crowds.get(key.holds, ()))
        if name in known:  # among surnames there is a Price and a Page
            return len(known) >= len(keys) / 4 or share >= _ALWAYS or (len(sorts) > 1 and name[0].islower())
        is_alone = share >= _ALWAYS or rivals == 1 or (rivals == 2 and share >= _MOSTLY)  # two are a renamed field
        return bool(known) and len(sorts) > 1 and is_alone and not _ID_LIKE.search(name)

    return set(filter(is_field, plain))


def _is_known(key: str) -> bool:
    last = last_word(key)
    is_named = _is_word(last) or words(key)[:1] in (("is",), ("has",), ("num",))
    return is_named and not re.search(r"\d{3}|\d\D+\d", key)


def _is_all_known(key: str) -> bool:
    return all(_is_word(word) for word in words(key) if not word.isdigit())


def _is_word(word: str) -> bool:
    return word in FIELD_WORDS or singular(word) in FIELD_WORDS or name_fields([word])
