"""Public holidays, and which country's a table follows."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from profiler import tuning
from profiler.model.errors import UsageError
from profiler.model.partitions import Bools, Floats
from profiler.model.quiet import quietly

Days = NDArray[np.datetime64]

# Tried when no country is given, in order of preference where two match equally.
CANDIDATES = (
    "US", "GB-ENG", "DE", "FR", "CA", "CA-ON", "AU-NSW", "AU-VIC", "NL", "ES", "IT", "BR", "MX", "IN", "JP", "CN",
    "KR", "SG", "SE", "NO", "DK", "FI", "PL", "CH-ZH", "AT", "BE", "IE", "PT", "NZ", "ZA", "IL", "TR", "AR", "CZ",
)  # fmt: skip
_EXCHANGES = ("NYSE", "ECB")
_SHARES = np.array([[0.2], [0.5], [0.8]])


@dataclass(frozen=True, eq=False)
class Holidays:
    """The holidays among a table's partitions."""

    country: str | None
    names: list[str]  # "" for an ordinary partition
    nearby: list[str]  # for bridge days and the days around Christmas, the holiday that they adjoin

    @cached_property
    def on(self) -> Bools:
        return np.array([bool(name) for name in self.names], dtype=bool)

    @cached_property
    def near(self) -> Bools:
        return np.array([bool(name) for name in self.nearby], dtype=bool)

    @property
    def mask(self) -> Bools:
        return self.on | self.near


def holiday_names(country: str | None, days: Days) -> list[str]:
    """The name of each day's holiday, or "" on an ordinary day."""
    if country is None or not len(days):
        return [""] * len(days)
    dates = days.astype("datetime64[D]").tolist()
    calendar = _calendar(country, min(dates).year, max(dates).year)
    return [calendar.get(day, "") for day in dates]


def are_holidays(country: str, days: Days) -> Bools:
    listed = _listed_days(country, days.min().item().year, days.max().item().year)
    return np.asarray(np.append(listed, np.datetime64("NaT", "D"))[np.searchsorted(listed, days)] == days)


def holidays_among(country: str | None, days: Days) -> Holidays:
    names = holiday_names(country, days)
    if country is None:
        return Holidays(None, names, names)
    dates = days.tolist()
    calendar = _calendar(country, dates[0].year - 1, dates[-1].year + 1)

    def nearby(day: date) -> str:
        christmas = calendar.get(date(day.year - (day.month == 1), 12, 25), "")
        if christmas and not (1, 2) < (day.month, day.day) < (12, 24):
            return christmas
        # A working day between a holiday and the weekend, and the rest of a long weekend.
        steps = {0: (1,), 4: (-1,), 5: (-1, -2, 2), 6: (-2, -3, 1)}.get(day.weekday(), ())
        return next(filter(None, (calendar.get(date.fromordinal(day.toordinal() + step)) for step in steps)), "")

    return Holidays(country, names, ["" if name else nearby(day) for day, name in zip(dates, names, strict=True)])


def infer_country(days: Days, is_quiet: Bools, closes: bool = False) -> str | None:
    """The calendar whose holidays are the table's quiet spells far more often than luck would have it.

    An exchange's calendar suits only a table that `closes` altogether.
    """
    spells = np.cumsum(np.diff(days[is_quiet].astype(np.int64), prepend=-np.inf) > 3) - 1
    lengths = np.bincount(spells)
    if len(lengths) < max(tuning.HOLIDAY_MATCHES, len(days) / 150):
        return None
    best, best_odds = None, len(CANDIDATES) / tuning.COUNTRY_CHANCE
    countries, first = (*CANDIDATES, *(_EXCHANGES if closes else ())), days.min()
    weights = _nearness(countries, first, days.max())[:, (days - first).astype(np.int64)]
    matches = np.add.reduceat(weights[:, is_quiet], np.cumsum(lengths) - lengths, axis=1)
    for place in np.flatnonzero(np.count_nonzero(matches, axis=1) >= tuning.HOLIDAY_MATCHES).tolist():
        # The likelihood of the spells if some share of them is due to holidays, over that if none is.
        odds = np.prod(1 - _SHARES + _SHARES * matches[place] / lengths / weights[place].mean(), axis=1).mean()
        if odds > best_odds:
            best, best_odds = countries[place], odds
    return best


@lru_cache(maxsize=16)
def _nearness(countries: tuple[str, ...], first: np.datetime64, last: np.datetime64) -> Floats:
    """For each country and day, how much a holiday on it or beside it counts. Tables of one calendar share it."""
    days = np.arange(first - 1, last + 2)
    on = np.array([are_holidays(country, days) for country in countries])
    return np.asarray(np.maximum(on[:, 1:-1], tuning.BESIDE_A_HOLIDAY * (on[:, :-2] | on[:, 2:])))


@lru_cache(maxsize=256)
def _listed_days(country: str, first_year: int, last_year: int) -> Days:
    return np.array(sorted(_calendar(country, first_year, last_year)), dtype="datetime64[D]")


@lru_cache(maxsize=256)
def _calendar(country: str, first_year: int, last_year: int) -> dict[date, str]:
    code, _, region = country.upper().partition("-")
    # Most people in the United Kingdom keep England's bank holidays, which are more than the common ones.
    region = region or {"GB": "ENG", "UK": "ENG"}.get(code, "")
    years = range(first_year, last_year + 1)
    try:
        with quietly():  # it warns of years that a calendar does not reach
            import holidays

            listed = holidays.country_holidays(code, subdiv=region or None, years=years, language="en_US")
            return {day: name for day, name in listed.items() if name != "Sunday"}  # Sweden's law lists every one
    except NotImplementedError:
        raise UsageError(f"No holidays are known for {country!r}. Use a code such as US, GB-SCT or NYSE.") from None
