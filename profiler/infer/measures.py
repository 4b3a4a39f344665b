"""Tell quantities from numbers that only name or place something."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.names import is_identifier, last_word, says, shared_prefix, table_words, words
from profiler.infer.sample import Sample
from profiler.infer.time.columns import TimeColumn
from profiler.infer.values import MOST, Values, joined
from profiler.model.calendar import DAY, HOUR
from profiler.model.table import Kind
from profiler.sql.scope import Scope

_PHONE_SIZED = 10**8
_MOST_TIMES = 3


def infer_measures(scope: Scope, sample: Sample, times: Mapping[str, TimeColumn]) -> tuple[str, ...]:
    prefix = shared_prefix(scope.table.kinds)
    captions: dict[int, list[Values]] = {}
    for values in sample.columns.values():
        if values.is_text and 2 < len(values.distinct) <= sample.rows / 5:
            captions.setdefault(len(values.distinct), []).append(values)

    def is_measure(name: str, values: Values) -> bool:
        own = "_".join(words(name)[1:]) if prefix else name
        if is_identifier(own) or is_calendar_part(own) or _is_coordinate(own, values):
            return False
        if names_quantity(own):
            return True
        if last_word(own) in vocabulary.RELEASES or _is_setting(values, times.values()):
            return False
        if not values.present or not values.is_whole:
            return bool(values.present) or not _names_label(scope, own)
        if "".join(words(own)) in vocabulary.NUMBER_WORDS - {"no"}:
            return values.quantile(0.5) <= 2  # a bare `number` counts things only if it is mostly small
        return not (
            _names_label(scope, own)
            or _is_flag(values)
            or _is_year(scope, values)
            or _is_clock_time(own, values)
            or _is_serial(values, sample.rows if sample.is_whole else scope.table.estimated_rows or 0)
            or _is_captioned(values, captions)
            or _is_numbered_in_blocks(values)
            or _restates_a_time(values, times.values())
        )

    numbers = {n: v for n, v in sample.columns.items() if scope.table.kinds[n].is_number and n not in times}
    return tuple(name for name, values in numbers.items() if is_measure(name, values))


def is_calendar_part(name: str) -> bool:
    """`year`, `order_month` and `day_of_week`, but not `sales_per_day` or `day_total`."""
    parts = words(name)
    if says(name, frozenset({"per", "last", "this", "next"})) or names_quantity(name):
        return False
    return last_word(name) in vocabulary.CALENDAR_PARTS or parts[:1] in (("year",), ("yr",))


def names_quantity(name: str) -> bool:
    """Its last word decides first: `price_tier` is a tier, and `store_sales` are sales."""
    if last_word(name) in vocabulary.THINGS | vocabulary.LINK_WORDS and not says(name, frozenset({"per", "of"})):
        return False
    return says(name, vocabulary.QUANTITIES) or (words(name)[:1] in (("num",), ("number",)) and len(words(name)) > 1)


def _names_label(scope: Scope, name: str) -> bool:
    last = last_word(name)
    return (
        last in vocabulary.NAMED_BY_NUMBER
        or says(name, vocabulary.DIALLED)
        or words(name)[:1] in (("is",), ("has",), ("unnamed",))
        or (last == "".join(table_words(scope.table.name)) and last not in ("t", "x"))
    )


def _is_coordinate(name: str, values: Values) -> bool:
    if last_word(name) in ("long", "lat"):  # also a trader's position, and a latency
        return not values.present or values.share(np.abs(values.numbers) <= 180) >= MOST
    return says(name, vocabulary.COORDINATES - {"long", "lat"})


def _is_flag(values: Values) -> bool:
    return len(values.distinct) > 1 and values.share(np.isin(values.numbers, (0, 1))) == 1


def _is_year(scope: Scope, values: Values) -> bool:
    return values.share((values.numbers >= 1900) & (values.numbers <= scope.as_of.year + 1)) >= 0.99


def _is_clock_time(name: str, values: Values) -> bool:
    """1345 for a quarter to two, or an hour of the day under a name like `time`."""
    numbers = values.numbers
    if words(name) == ("time",) and values.share((numbers >= 0) & (numbers <= 24)) >= MOST:
        return True
    on_dial = (numbers >= 0) & (numbers <= 2400) & (numbers % 100 < 60)
    telling = says(name, vocabulary.TIME_WORDS) or len(numbers) >= 100
    return telling and values.share(on_dial) >= 0.98 and values.quantile(0.9) - values.quantile(0.1) >= 200


def _is_serial(values: Values, table_rows: int) -> bool:
    """Row numbers, or numbers of one great length, as phones and accounts have."""
    distinct, low, high = len(values.distinct), values.quantile(0.02), values.quantile(0.98)
    if distinct < 20:
        return False
    if distinct >= MOST * values.present and 0.9 * table_rows <= high - low <= table_rows:
        return True
    if distinct >= 0.5 * values.present and high - low < low / 100 and high - low < 100 * table_rows:
        return True  # they begin at some large number, and count up from there
    return low >= 10 * _PHONE_SIZED and len(f"{low:.0f}") == len(f"{high:.0f}") and high > 2 * low


def _is_numbered_in_blocks(values: Values) -> bool:
    """Runs of consecutive numbers with wide gaps between, as in a fleet or a hotel. Amounts thin out gradually."""
    if len(values.distinct) < 30 or values.present < 2 * len(values.distinct):
        return False
    usual = values.numbers[values.counts > 1]
    gaps = np.diff(usual)
    if len(gaps) < 20 or np.median(gaps) > 2:
        return False
    # The numbers just beyond each wide gap are as closely packed as those before it.
    is_close = gaps <= 3
    breaks = [
        at
        for at in np.flatnonzero(gaps > 25)
        if at >= 5 and is_close[at - 5 : at].all() and is_close[at + 1 : at + 6].sum() == 5
    ]
    return len(breaks) >= 2


def _restates_a_time(values: Values, times: Iterable[TimeColumn]) -> bool:
    """The day of the month, the hour or the like of the row's own time, under any name and counted from 0 or 1."""
    if len(values.distinct) < 5 or not 0 <= values.numbers[0] <= values.numbers[-1] <= 366:
        return False
    numbers = values.by_row(values.numbers)
    for time in islice(times, _MOST_TIMES):
        rows = np.flatnonzero(~np.isnan(numbers + time.seconds))
        if len(rows) < 30:
            continue
        rows = rows[:: max(len(rows) // 60, 1)]
        offsets = np.arange(-12, 15) if time.axis.kind is Kind.INSTANT else np.zeros(1)  # it may be another zone's
        seconds = (time.seconds[rows] + HOUR * offsets[:, None]).astype(np.int64)
        days, months, years = (seconds.astype("datetime64[s]").astype(f"datetime64[{unit}]") for unit in "DMY")
        parts = [part.astype(np.int64) for part in (days - months, days - years, months - years, months + 1 - days - 1)]
        parts += [seconds % DAY // HOUR, seconds % HOUR // 60, (seconds // DAY + 3) % 7, (seconds // DAY + 4) % 7]
        if len(values.distinct) >= 8 and (np.abs(numbers[rows] - parts[1] // 7 - 1) <= 1).mean() >= 0.9:
            return True  # a week's number, by any rule
        if max((numbers[rows] - np.array(parts) == first).mean(axis=-1).max() for first in (0, 1)) >= 0.9:
            return True
    return False


def _is_setting(values: Values, times: Iterable[TimeColumn]) -> bool:
    """The same in all rows for days on end, and then another: a version, or the id of a process."""
    time = next(iter(times), None)
    if time is None or len(values.distinct) < 2 or len(values.distinct) * 10 > values.present or values.numbers[0] <= 0:
        return False
    logs = np.log10(values.by_row(values.numbers))
    rows = np.flatnonzero(~np.isnan(logs + time.seconds))
    steps = np.abs(np.diff(logs[rows[np.argsort(time.seconds[rows], kind="stable")]]))
    changes, days = steps[steps > 0.004], len(np.unique(time.seconds[rows] // DAY))
    is_rescaled = (np.abs(changes - changes.round()) < 1e-6).any()
    is_held = 0 < len(changes) <= days / 3 and len(values.distinct) <= 8 * len(changes)
    return bool(is_held and len(rows) >= 5 * days and not is_rescaled)


def _is_captioned(values: Values, captions: dict[int, list[Values]]) -> bool:
    """It goes one to one with a text column, as a region's number does with its name."""
    distinct = len(values.distinct)
    return any(joined(values.codes, text.codes).max() < distinct + 1 for text in captions.get(distinct, [])[:10])
