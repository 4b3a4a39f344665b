"""Find the columns that hold times, in any encoding."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np

from profiler.infer import vocabulary
from profiler.infer.names import is_identifier, last_word, names_row_time, says
from profiler.infer.values import MOST, Values
from profiler.model.calendar import DAY, EARLIEST, EPOCH, NEAR_ZERO, wall_second
from profiler.model.partitions import Bools, Floats
from profiler.model.shape import Encoding, TimeAxis
from profiler.model.table import Kind
from profiler.model.time_formats import ISO, ambiguity, is_time, spellings_of
from profiler.sql.clock import EXCEL_DAY_OF_EPOCH, TICKS_PER_SECOND
from profiler.sql.scope import Scope

_YEAR = 365 * DAY
# Smaller numbers are more often durations or amounts than epochs and Excel days.
_OLDEST_COUNTED = 20 * _YEAR
_TEXTS_SPELLED = 400
_SETTLED_UNIT = 30 * DAY  # a new unit that has lasted this long is the column's own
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
        is_placeholder = (seconds <= (EARLIEST - EPOCH).total_seconds()) | ((seconds >= 0) & (seconds < NEAR_ZERO))
        seconds = np.where(is_placeholder, np.nan, seconds)
        if self.misread and not self.values.is_text:
            seconds = np.where(_fits(seconds, self.axis, today(self.scope)), seconds, np.nan)
        if self.axis.kind is Kind.INSTANT:
            seconds += wall_second(self.scope.as_of, self.scope.zone) - wall_second(self.scope.as_of, UTC)
        return self.values.by_row(seconds)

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
    kind = scope.table.kinds[name]
    if kind.is_time:
        return TimeColumn(TimeAxis(name, kind), values, scope)
    if kind is Kind.TEXT:
        return _spelled(scope, name, values, date_format, told)
    if not kind.is_number or not values.present:
        return None
    return _counted(scope, name, values, told)


def _counted(scope: Scope, name: str, values: Values, told: bool) -> TimeColumn | None:
    dated = told or (says(name, vocabulary.DATE_WORDS) and not says(name, vocabulary.QUANTITIES - {"ms", "seconds"}))
    timed = dated or (says(name, vocabulary.TIME_WORDS) and not is_identifier(name))
    unnamed = not timed and not is_identifier(name) and not says(name, vocabulary.QUANTITIES | vocabulary.PERSONAL)
    real = values.numbers != 0
    if not real.any() or values.numbers[-1] < EXCEL_DAY_OF_EPOCH:
        return None
    now, enough = today(scope), (0.5 if told else MOST) * values.share(real)
    lately = wall_second(scope.as_of, scope.zone) - 30 * DAY
    options = [TimeAxis(name, Kind.DATE, Encoding.YYYYMMDD)] if values.is_whole else []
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
    in_nanoseconds = _fits(values.numbers / 1e9, options[1], now)
    if not timed or not spans or values.share(np.any([in_nanoseconds, *fits.values()], axis=0)) < enough:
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
    if not told and not any(is_time(text) for text in values.some(5)) and not says(name, vocabulary.TIME_WORDS):
        return None
    spellings = spellings_of(values.some(_TEXTS_SPELLED), date_format)
    if len(spellings) > 1:
        spellings = spellings_of(values.distinct, date_format)
    enough = _FEW_READ if told or names_row_time(scope.table.name, name) else 0.9
    if not spellings or (spellings[0].share < enough and not scope.columns[name].times):
        if (told or says(name, vocabulary.DATE_WORDS)) and values.text_share(_is_compact_date) >= MOST:
            return TimeColumn(TimeAxis(name, Kind.DATE, Encoding.FORMATTED_TEXT, "%Y%m%d"), values, scope)
        return None
    kind, pattern = spellings[0].kind, spellings[0].formats[0]
    axis = TimeAxis(name, kind, *((Encoding.ISO_TEXT,) if pattern == ISO else (Encoding.FORMATTED_TEXT, pattern)))
    doubt = ambiguity(name, spellings) if len(spellings) > 1 else None
    return TimeColumn(axis, values, scope, doubt, misread=1 - spellings[0].share if spellings[0].share < 0.9 else 0)


def _is_compact_date(text: str) -> bool:
    return len(text) == len("20260131") and not np.isnan(_parsed(text, "%Y%m%d"))


def decoded(values: Values, axis: TimeAxis) -> Floats:
    """Epoch seconds for each distinct value; NaN where it is no time."""
    if values.is_text:
        return np.array([_parsed(text, axis.format) for text in values.distinct], dtype=np.float64)
    if axis.encoding is Encoding.YYYYMMDD:
        return _calendar_seconds(values.numbers)
    if axis.encoding is Encoding.EXCEL_DAYS:
        return (np.clip(values.numbers, -1e9, 1e9) - EXCEL_DAY_OF_EPOCH) * DAY
    return values.numbers / TICKS_PER_SECOND.get(axis.encoding, 1)


def _calendar_seconds(numbers: Floats) -> Floats:
    digits = np.clip(numbers, 0, 99_999_999).astype(np.int64)
    year, month, day = digits // 10_000, digits // 100 % 100, digits % 100
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + day - 1
    valid = (year >= 1900) & (year <= 2100) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(valid, days.astype(np.int64) * float(DAY), np.nan)


def _parsed(text: str, pattern: str | None) -> float:
    try:
        moment = datetime.strptime(text.strip(), pattern) if pattern else datetime.fromisoformat(text.strip())
    except ValueError:
        return np.nan
    return (moment.replace(tzinfo=None) - EPOCH - (moment.utcoffset() or timedelta())).total_seconds()
