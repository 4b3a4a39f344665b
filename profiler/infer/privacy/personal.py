"""Which labels may be named, and which columns look personal: --show-values and key inference pass over those."""

from __future__ import annotations

import re

from profiler.config.spec import Spec, TableSettings
from profiler.infer import vocabulary
from profiler.infer.names import full_name, is_identifier, last_word, says, singular, stem, table_words, words
from profiler.infer.privacy.operational import is_operational_amount, operational_labels
from profiler.infer.sample import Sample
from profiler.infer.values import Values
from profiler.model.privacy.person_names import GIVEN_NAMES, is_like_full_name
from profiler.model.shape import Shown
from profiler.model.table import Table

_MOST_LABELS = 300
_RECOGNISED = 0.6  # of its labels, for a column's values to bear out its name
_CONTACT = re.compile(
    r"@\w"  # an email address or a handle
    r"|\d(?:[ ().+-]{0,2}\d){6}"  # a phone, card, account or national number
    r"|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[0-9a-f]{1,4}(?:::?[0-9a-f]{1,4}){2,}\b"  # a network address
    r"|\b\d+\w? .*\b(?:street|st|road|rd|avenue|ave|lane|drive|way|blvd|rue)\b"
    r"|(?:stra(?:ss|ß)e|str\.|weg|allee|gasse|straat|laan|gatan|vej) \d|\b(?:calle|rua|via|avenida) .*\d",
    re.IGNORECASE,
)
_TICKER = re.compile(r"[A-Z0-9.]{1,5}")


def personal_columns(table: Table, sample: Sample, times: frozenset[str]) -> frozenset[str]:
    def is_personal(name: str) -> bool:
        values, name, is_time = sample.columns.get(name), full_name(name), name in times
        if is_time:
            return says(name, vocabulary.BIRTH_TIMES)
        texts = values if values and values.is_text else None
        if values and not texts and says(name, vocabulary.TALLIES | vocabulary.QUANTITIES - {"salary"}):
            return False
        return _named_personal(table, name, texts) or (texts is not None and _holds_personal(name, texts))

    return frozenset(filter(is_personal, table.kinds))


def shown_columns(table: Table, sample: Sample, personal: frozenset[str], settings: TableSettings, spec: Spec) -> Shown:
    told = {name: own.show_values for name, own in settings.columns.items() if own.show_values is not None}
    columns = {name for name in table.kinds if told.get(name, spec.show_values and name not in personal)}
    recognised = {}
    for name, values in sample.columns.items():
        if name in told or name in columns:
            continue
        if table.kinds[name].is_number and name not in personal and is_operational_amount(full_name(name)):
            columns.add(name)
        if name in columns or not 0 < len(values.distinct) <= _MOST_LABELS:
            continue
        labels = operational_labels(full_name(name), map(str, values.distinct))
        if len(labels) >= _RECOGNISED * len(values.distinct):
            recognised[name] = labels
        if len(labels) == len(values.distinct):
            columns.add(name)
    return Shown(frozenset(columns), recognised, is_off=spec.show_values is False)


def _named_personal(table: Table, name: str, texts: Values | None) -> bool:
    last, nouns = singular(last_word(name)), tuple(word for word in stem(name) if word != "to")
    if last in vocabulary.CLASSIFIERS and not says(name, vocabulary.SENSITIVE):
        return False  # address_type, customer_segment
    if says(name, vocabulary.PERSONAL | vocabulary.SENSITIVE | vocabulary.FREE_TEXT | vocabulary.BIRTH_TIMES):
        return True
    if last == "name":
        owner = nouns[:-1] or table_words(table.name)
        if not vocabulary.THINGS.isdisjoint(owner[-1:]):
            return False
        return len(nouns) > 1 or texts is None or texts.text_share(_TICKER.fullmatch) < 1
    if is_identifier(name) and says(name, frozenset({"card", "account", "tax", "national", "device"})):
        return True
    about = nouns[-1:] or table_words(table.name)[-1:]
    return last in vocabulary.COORDINATES or not vocabulary.PEOPLE.isdisjoint(about)


def _holds_personal(name: str, texts: Values) -> bool:
    if texts.text_share(_CONTACT.search) > 0:
        return True
    of_things = not vocabulary.THINGS.isdisjoint(map(singular, words(name)))
    if texts.text_share(_has_given_name) >= (0.4 if of_things else 0.1):
        return True
    return not of_things and texts.text_share(is_like_full_name) >= 0.5


def _has_given_name(text: str) -> bool:
    return len(parts := words(text)) <= 4 and not GIVEN_NAMES.isdisjoint(parts)
