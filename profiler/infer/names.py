"""Read names as words, whatever their case, plural or glue."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from profiler.infer import vocabulary
from profiler.model.table import FieldName

Words = tuple[str, ...]

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_GLUED = re.compile(r"(.{3,}?)(uuid|id|key|code|number|num|date|time|name|year|month|status|type|flag|priority)")
_SHORTEST_INNER_WORD = 5  # shorter ones turn up by accident, as `port` does in `report`
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "indices": "index"}


def own_name(name: str) -> str:
    """A field's name without its parents: `id` for `_airbyte_data.id`. A stored column's name stays whole."""
    return name.own if isinstance(name, FieldName) else name


def full_name(name: str) -> str:
    """For privacy, a field's name with the parents that say whose it is: `customer.name` for `data.customer.name`."""
    if not isinstance(name, FieldName):
        return name
    *parents, last = name.split(".")
    return ".".join([*(it for it in parents if not vocabulary.ENVELOPES.issuperset(words(it))), last])


def words(name: str) -> Words:
    """`salesRepID`, `SALES_REP_ID`, `sales repid` and the field `payload.sales_rep_id` all read (sales, rep, id)."""
    return _words(own_name(name))


@lru_cache(maxsize=16384)
def _words(name: str) -> Words:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    found: list[str] = []
    for word in map(str.lower, _WORD.findall(plain)):
        glued = None if word.endswith(vocabulary.NOT_GLUED) else _GLUED.fullmatch(word)
        found += glued.groups() if glued else [word]
    return tuple(found)


def says(name: str, among: frozenset[str]) -> bool:
    return not among.isdisjoint(words(name))


def last_word(name: str) -> str:
    """The word that says what a column is. A counter such as the 2 of `phone_2` does not."""
    return _last_word(own_name(name))


@lru_cache(maxsize=16384)
def _last_word(name: str) -> str:
    return next((word for word in reversed(_words(name)) if not word.isdigit()), "")


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith(("sses", "xes", "ches", "shes", "tuses", "buses", "puses")):
        return word[:-2]
    if word.endswith("ies") and len(word) > 4:
        return word[:-1] if word.endswith(("movies", "cookies")) else word[:-3] + "y"
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 2 else word


def table_words(table: str) -> Words:
    """What one row is: `shop.raw_order_items` holds an (order, item)."""
    own = words(table.rpartition(".")[2])
    return tuple(singular(word) for word in [w for w in own if w not in vocabulary.TABLE_AFFIXES] or own)


def endings(phrase: Sequence[str]) -> list[str]:
    """The phrase, then ever shorter ends of it, each run together so that spacing does not matter."""
    return ["".join(phrase[start:]) for start in range(len(phrase))]


def short_names(noun: Words) -> set[str]:
    """Parts of a table's noun by which a column may hint at it: `customer` for `crm_customers`, or `cust`."""
    whole = "".join(noun)
    return {*endings(noun)[1:], *noun[1:], *(whole[:length] for length in range(3, len(whole)))}


def mentions(noun: Words, word: str) -> bool:
    """Also inside a name that lost its capitals, as `ProductVendor` does in PostgreSQL."""
    return word in noun or (len(word) >= _SHORTEST_INNER_WORD and any(word in part for part in noun))


def glued_endings(word: str) -> list[str]:
    """What a word might end in if it is several run together, the longest first: `currency` for `fromcurrency`."""
    return [word[start:] for start in range(2, len(word) - _SHORTEST_INNER_WORD + 1)]


def abbreviates(short: str, whole: str) -> bool:
    """Its letters come in the same order, from the same first one: `dept` for `department`."""
    letters = iter(whole)
    return short[:1] == whole[:1] and all(letter in letters for letter in short)


def roles(noun: Words) -> set[str]:
    """Other words for a table's rows: a customer is also a `buyer`."""
    return {role for kinds, others in vocabulary.KINDRED if not kinds.isdisjoint(noun[-1:]) for role in others}


def is_identifier(name: str) -> bool:
    """True for `customer_id`, `id_customer` and `invoiceNo`; false for `number_of_items` and `num_items`."""
    return _is_identifier(own_name(name))


@lru_cache(maxsize=16384)
def _is_identifier(name: str) -> bool:
    parts = [word for word in words(name) if not word.isdigit()]
    if not parts or "of" in parts:
        return False
    if last_word(name) in vocabulary.NUMBER_WORDS:
        return len(parts) > 1 and not says(name, vocabulary.TALLIES)
    return last_word(name) in vocabulary.ID_WORDS or parts[0] in vocabulary.LEADING_ID_WORDS


def shared_prefix(columns: Iterable[str]) -> str:
    """The short tag that some schemas put before each column of a table, like the `o` of `o_custkey`."""
    names = [words(name) for name in columns if not own_name(name).startswith("_")]
    tags = {parts[0] if len(parts) > 1 else "" for parts in names}
    return tag if len(names) > 1 and len(tags) == 1 and len(tag := tags.pop()) <= 3 else ""


def unprefixed(name: str, prefix: str) -> Words:
    parts = words(name)
    return parts[1:] if parts[:1] == (prefix,) else parts


def stem(name: str, prefix: str = "") -> Words:
    """The thing that a key column names: `billing_address_id` names a (billing, address)."""
    return _stem(unprefixed(name, prefix))


@lru_cache(maxsize=16384)
def _stem(parts: Words) -> Words:
    marks = vocabulary.ID_WORDS | vocabulary.NUMBER_WORDS
    return tuple(singular(word) for word in parts if word not in marks and not word.isdigit())


def names_row_time(table: str, name: str) -> bool:
    """Whether its name alone says that a column holds when each row happened: `created_at`, `date`, `order_ts`."""
    own = vocabulary.CREATION_TIMES | vocabulary.EVENT_TIMES - {"start"} | {*table_words(table), "utc"}
    is_time = last_word(name) in vocabulary.TIME_ENDINGS
    return is_time and not own_name(name).startswith("_") and set(words(name)) <= own | vocabulary.TIME_ENDINGS
