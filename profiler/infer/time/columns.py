"""Find the columns that hold times, in any encoding."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import islice

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.names import is_identifier, last_word, names_row_time, says, words
from profiler.infer.values import MOST, Values
from profiler.model.calendar import DAY, EPOCH, NEAR_ZERO, wall_second
from profiler.model.errors import TableError
from profiler.model.loaders import Role, role_of
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.shape import Encoding, TimeAxis
from profiler.model.table import Kind, TextTimes
from profiler.model.time_formats import ISO, Spelling, ambiguity, digits_of, is_time, moment_of, spellings_of
from profiler.model.time_words import END_OF_DAY, Words
from profiler.sql.clock import EXCEL_DAY_OF_EPOCH, TICKS_PER_SECOND
from profiler.sql.dialects.base import Dialect
from profiler.sql.scope import Scope

_YEAR = 365 * DAY
# Smaller numbers are more often durations or amounts than epochs and Excel days.
_OLDEST_COUNTED = 20 * _YEAR
_OLD_TIMES = 5  # so many different ones are no placeholders
_LONG_DIGITS = ["%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"]
_PERIODS = frozenset({"month", "period", "yyyymm", "yearmonth", "hour"})
_TEXTS_SPELLED = 400
_SETTLED_UNIT = 30 * DAY  # a new unit that has lasted this long is the column's own
_END_OF_DAY = re.compile("|".join(text for text, _ in END_OF_DAY))
_FEW_READ = 0.2  # of a text column that is named as the time of its rows


@dataclass(frozen=True, eq=False)
class TimeColumn:
    axis: TimeAxis
    values: Values
    scope: Scope
    doubt: str | None = None  # why it cannot be read without the user's help
    misread: float = 0.0  # the share of its values that a fault has put in another unit or spelling

    @property
    def name(self) -> str:
        return self.axis.column

    @cached_property
    def seconds(self) -> Floats:
        """Each sampled row's wall second, give or take a clock change; NaN where it is missing or a placeholder."""
        seconds = decoded(self.values, self.axis)
        is_placeholder = (seconds <= self.axis.earliest) | ((seconds >= 0) & (seconds < NEAR_ZERO))
        seconds = np.where(is_placeholder, np.nan, seconds)
        if self.misread and not self.values.is_text:
            seconds = np.where(_fits(seconds, self.axis, today(self.scope)), seconds, np.nan)
        if self.axis.kind is Kind.INSTANT:
            seconds += wall_second(self.scope.as_of, self.scope.zone) - wall_second(self.scope.as_of, UTC)
        return self.values.by_row(seconds)

    @cached_property
    def ranks(self) -> Ints:
        """Of each row's second among the distinct ones. The missing come last."""
        return np.unique(self.seconds, return_inverse=True)[1]

    @cached_property
    def known(self) -> Floats:
        """The seconds that are there, in ascending order."""
        return np.sort(self.seconds[~np.isnan(self.seconds)])

    @property
    def usable_share(self) -> float:
        """Of its rows, with those that a fault has put in another unit."""
        plausible = (self.known < today(self.scope) + 50 * _YEAR).sum()
        return float(plausible and (plausible + self.misread * self.values.present) / len(self.seconds))

    @property
    def has_clock(self) -> bool:
        return bool((self.known % DAY).any())

    def quantile(self, share: float) -> float:
        return float(self.known[round(share * (len(self.known) - 1))])


def today(scope: Scope) -> int:
    """The wall second after which a time has yet to come. Rows after --as-of are not odd."""
    return wall_second(max(scope.as_of, datetime.now(UTC)), scope.zone) + 2 * DAY


def time_column(scope: Scope, name: str, values: Values, date_format: str | None, told: bool) -> TimeColumn | None:
    """How a column holds times, if it does. With `told`, the user has said that it does."""
    time = _read(scope, name, values, date_format, told)
    if time is None or time.axis.encoding in TICKS_PER_SECOND or not values.present:
        return time
    historic = replace(time.axis, is_historic=True)
    seconds = decoded(Values.of(values.some(_OLD_TIMES * 10), values.is_text), time.axis)
    is_old = (seconds > historic.earliest) & (seconds < time.axis.earliest)
    return replace(time, axis=historic) if is_old.sum() >= _OLD_TIMES else time


def _read(scope: Scope, name: str, values: Values, date_format: str | None, told: bool) -> TimeColumn | None:
    kind = scope.table.kinds[name]
    if kind.is_time:
        return TimeColumn(TimeAxis(name, kind), values, scope)
    if kind is Kind.TEXT:
        return _spelled(scope, name, values, date_format, told)
    if not kind.is_number or not values.present:
        return None
    return _in_digits(scope, name, values, date_format, told) or _counted(scope, name, values, told)


def _in_digits(scope: Scope, name: str, values: Values, date_format: str | None, told: bool) -> TimeColumn | None:
    """Calendar fields run together, as in 2026013115: in the user's format, or in one that the name bears out."""
    is_dated = told or (says(name, vocabulary.TIME_WORDS | _PERIODS) and not is_identifier(name))
    is_plain = not is_identifier(name) and not says(name, vocabulary.QUANTITIES)
    patterns = [date_format] if digits_of(date_format) and (is_dated or is_plain) else []
    patterns += _LONG_DIGITS if (is_dated and is_plain) or told else []
    patterns += ["%Y%m"] if told or (vocabulary.MONTHLY.issuperset(words(name)) and is_dated) else []
    patterns += ["%Y"] if told or (last_word(name) in vocabulary.YEARS and _counts_years(values)) else []
    for pattern in filter(None, patterns) if values.is_whole or values.is_text else ():
        kind = Kind.TIMESTAMP if "%H" in pattern else Kind.DATE
        axis = TimeAxis(name, kind, Encoding.FORMATTED_TEXT if values.is_text else Encoding.YYYYMMDD, pattern)
        some = Values.of(values.typical(_TEXTS_SPELLED // 10), values.is_text)
        seconds = decoded(some, axis)
        # 1780012800 is an epoch of 2026 rather than an hour of 1780.
        oldest = replace(axis, is_historic=pattern not in _LONG_DIGITS).earliest
        if some.share((seconds > oldest) & (seconds < today(scope) + 50 * _YEAR)) >= 0.9:
            return TimeColumn(axis, values, scope)
    return None


def _counts_years(values: Values) -> bool:
    """One row a year. Where years repeat, they are as often a car's or a film's."""
    return not values.is_text and 5 <= len(values.distinct) == values.present == np.ptp(values.numbers) + 1


def _counted(scope: Scope, name: str, values: Values, told: bool) -> TimeColumn | None:
    dated = told or (says(name, vocabulary.DATE_WORDS) and not says(name, vocabulary.QUANTITIES - {"ms", "seconds"}))
    timed = dated or (says(name, vocabulary.TIME_WORDS) and not is_identifier(name))
    unnamed = not timed and not is_identifier(name) and not says(name, vocabulary.QUANTITIES | vocabulary.PERSONAL)
    unnamed &= role_of(name) not in (Role.POSITION, Role.OTHER)  # a loader's counters often start from the clock
    real = values.numbers != 0
    if not (timed or unnamed) or not real.any() or values.numbers[-1] < EXCEL_DAY_OF_EPOCH:
        return None
    now, enough = today(scope), (0.5 if told else MOST) * values.share(real)
    lately = wall_second(scope.as_of, scope.zone) - 30 * DAY
    # With a format, the number is first made an integer: the text of a float ends in .0.
    pattern = None if scope.table.kinds[name] is Kind.INTEGER else "%Y%m%d"
    options = [TimeAxis(name, Kind.DATE, Encoding.YYYYMMDD, pattern)] if values.is_whole else []
    options += [TimeAxis(name, Kind.INSTANT, encoding) for encoding in TICKS_PER_SECOND]
    if told or (dated and last_word(name) != "day"):
        options.append(TimeAxis(name, Kind.DATE if values.is_whole else Kind.TIMESTAMP, Encoding.EXCEL_DAYS))
    readings = {axis: decoded(values, axis) for axis in options}
    fits = {axis: _fits(seconds, axis, now) for axis, seconds in readings.items()}
    spans = {axis: readings[axis][fits[axis]][[0, -1]] for axis in options if fits[axis].any()}
    for axis, (first, last) in spans.items():
        # Without a name to go by: dates that skip the ends of months, or times that run up to the present.
        is_spelled = axis.encoding is Encoding.YYYYMMDD
        telling = (is_spelled and last - first > 31 * DAY) or (last - first > DAY and lately < last < now)
        if values.share(fits[axis]) >= MOST * values.share(real) and (timed or (unnamed and telling)):
            return TimeColumn(axis, values, scope)
    # A column whose unit changed is still the time. The rows in the other unit are reported as being off its axis.
    if not timed or not spans or values.share(np.any([*fits.values()], axis=0)) < enough:
        return None
    in_order = sorted(spans, key=lambda axis: spans[axis][1])
    common = [axis for axis in in_order if values.share(fits[axis]) > 1 - MOST]
    settled = [axis for axis in common if np.ptp(spans[axis]) > _SETTLED_UNIT]
    axis = settled[-1] if settled else min(common or in_order, key=lambda axis: spans[axis][0])
    return TimeColumn(axis, values, scope, misread=values.share(real) - values.share(fits[axis]))


def _fits(seconds: Floats, axis: TimeAxis, now: int) -> Bools:
    if axis.encoding is Encoding.YYYYMMDD:
        return ~np.isnan(seconds)
    return (seconds > _OLDEST_COUNTED) & (seconds < now + 5 * _YEAR)


def _spelled(scope: Scope, name: str, values: Values, date_format: str | None, told: bool) -> TimeColumn | None:
    is_named = says(name, vocabulary.TIME_WORDS)
    if not told and not is_named and not any(is_time(text, date_format) for text in values.some(5)):
        return None
    spellings = spellings_of(telling_texts(values, values.some(_TEXTS_SPELLED)), date_format, scope.zone)
    if len(spellings) > 1:
        spellings = spellings_of(values.distinct, date_format, scope.zone)
    enough = _FEW_READ if told or names_row_time(scope.table.name, name) else 0.9
    if not spellings or (spellings[0].share < enough and not scope.columns[name].times):
        if (told or says(name, vocabulary.DATE_WORDS)) and values.text_share(_is_compact_date) >= MOST:
            return TimeColumn(TimeAxis(name, Kind.DATE, Encoding.FORMATTED_TEXT, "%Y%m%d"), values, scope)
        return _in_digits(scope, name, values, None, told) if values.present else None
    times = text_times(spellings[0], scope.dialect)
    if times is None and not told:
        return None
    doubt = ambiguity(name, spellings) if len(spellings) > 1 else None
    if times is None:
        doubt = (
            f'This engine cannot read times like those of "{name}" ({spellings[0].formats[0]}). Convert them in a view.'
        )
    axis = TimeAxis.of_text(name, times or TextTimes(spellings[0].kind))
    return TimeColumn(axis, values, scope, doubt, misread=1 - spellings[0].share if spellings[0].share < 0.9 else 0)


def telling_texts(values: Values, some: Sequence[str]) -> list[str]:
    """With one that says 24:00, which an even spread over the hours can miss every time."""
    return [*some, *islice((text for text in values.distinct if _END_OF_DAY.search(text)), 1)]


def text_times(spelling: Spelling, dialect: Dialect) -> TextTimes | None:
    """None if the engine has no notation for it."""
    pattern = None if spelling.formats[0] == ISO else spelling.formats[0]
    try:
        dialect.parse_formatted("", pattern or "%Y", spelling.kind)
    except TableError:
        return None
    return TextTimes(spelling.kind, pattern, spelling.words)


def _is_compact_date(text: str) -> bool:
    return len(text) == len("20260131") and not np.isnan(_parsed(text, "%Y%m%d"))


def decoded(values: Values, axis: TimeAxis) -> Floats:
    """Epoch seconds for each distinct value; NaN where it is no time."""
    if values.is_text:
        return np.array([_parsed(text, axis.format, axis.words) for text in values.distinct], dtype=np.float64)
    if not axis.is_plain_date and axis.encoding is Encoding.YYYYMMDD:
        width = digits_of(axis.format)
        return np.array([_parsed(f"{number:0{width}.0f}", axis.format) for number in values.numbers])
    if axis.encoding is Encoding.YYYYMMDD:
        return _calendar_seconds(values.numbers)
    if axis.encoding is Encoding.EXCEL_DAYS:
        return (np.clip(values.numbers, -1e9, 1e9) - EXCEL_DAY_OF_EPOCH) * DAY
    return values.numbers / TICKS_PER_SECOND.get(axis.encoding, 1)


def _calendar_seconds(numbers: Floats) -> Floats:
    if not len(numbers) or numbers.max() < 1900_00_00:
        return np.full(len(numbers), np.nan)
    digits = np.clip(numbers, 0, 99_999_999).astype(np.int64)
    year, month, day = digits // 10_000, digits // 100 % 100, digits % 100
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + day - 1
    valid = (year >= 1900) & (year <= 2100) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(valid, days.astype(np.int64) * float(DAY), np.nan)


def _parsed(text: str, pattern: str | None, words: Words = ()) -> float:
    moment = moment_of(text, pattern, words)
    if moment is None or digits_of(pattern) not in (0, len(text.strip())):
        return np.nan
    return (moment.replace(tzinfo=None) - EPOCH - (moment.utcoffset() or timedelta())).total_seconds()
