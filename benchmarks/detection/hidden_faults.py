"""Faults that leave a table's daily count, averages and null shares nearly as they were."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.detection.faults import Copy, Fault, Rng, fault_days, new_ids, some, with_damage, with_keys
from benchmarks.detection.tables import DAY, Table

MIN_ROWS = 20
MIN_SEGMENT_ROWS = 15
MOST_LABELS = 200
TEXTS = ("string", "categorical")


def is_text(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.StringDtype)


@dataclass(frozen=True)
class Site:
    """One day of a table, and the four weeks before it."""

    table: Table
    day: pd.Timestamp
    rows: pd.DataFrame
    before: pd.DataFrame

    @property
    def time(self) -> str:
        return self.table.time_column

    @property
    def texts(self) -> list[str]:
        return [c for c in self.rows if is_text(self.rows[c]) and self.rows[c].notna().mean() > 0.8]

    @property
    def measures(self) -> list[str]:
        return [c for c in self.table.measures if self.rows[c].notna().mean() > 0.8]


@dataclass(frozen=True)
class Damage:
    rows: pd.DataFrame
    columns: tuple[str, ...] = ()  # a finding has to name one of these, if there are any


# A kind yields each way in which it could visibly damage a day, and one of them is drawn.
Way = Callable[[], Damage]
Kind = Callable[[Site, Rng], Iterator[Way]]


def edited(site: Site, where: pd.Index | np.ndarray, column: str, new: Callable[[pd.Series], object]) -> Way:
    def damage() -> Damage:
        rows = site.rows.copy()
        rows.loc[where, column] = new(rows.loc[where, column])
        return Damage(rows, (column,))

    return damage


def segments(site: Site, most: float = 0.15) -> Iterator[tuple[str, str, pd.Index]]:
    """Labels with a small share of the rows, which came on this day and on the same day of the last four weeks."""
    weeks = [site.before[site.before[site.time].dt.normalize() == site.day - 7 * k * DAY] for k in (1, 2, 3, 4)]
    for column in site.texts:
        shares = site.before[column].value_counts(normalize=True)
        if not 3 <= len(shares) <= MOST_LABELS:
            continue
        fewest = pd.concat([part[column].value_counts() for part in (site.rows, *weeks)], axis=1).fillna(0).min(axis=1)
        for label in shares.index[shares.between(0.02, most)]:
            where = site.rows.index[site.rows[column].eq(label).fillna(False)]
            if fewest.get(label, 0) >= MIN_SEGMENT_ROWS and len(where) <= 1.5 * most * len(site.rows):
                yield column, label, where


def segment_stops(site: Site, _: Rng) -> Iterator[Way]:
    for column, _label, where in segments(site):
        yield lambda c=column, w=where: Damage(site.rows.drop(w), ("", c))


def segment_tripled(site: Site, _: Rng) -> Iterator[Way]:
    for _column, _label, where in segments(site):
        for measure in site.measures:
            if site.rows.loc[where, measure].ne(0).fillna(False).mean() > 0.8:
                yield edited(site, where, measure, lambda values: values * 3)


def label_renamed(site: Site, _: Rng) -> Iterator[Way]:
    for column, label, where in segments(site, most=0.4):
        renamed = label[1:] + label[0] if len(set(label)) > 1 else label * 2
        yield edited(site, where, column, lambda _, v=renamed: v)


def rewritten(share: float, new: Callable[[pd.Series], pd.Series]) -> Kind:
    def kind(site: Site, rng: Rng) -> Iterator[Way]:
        for column in site.texts:
            values = site.rows[column].dropna()
            is_enough = share * len(values) >= 5
            if (
                is_enough
                and (~new(values).isin(site.before[column].dropna().unique()) & (new(values) != values)).mean() > 0.7
            ):
                yield edited(site, some(values.to_frame(), share, rng), column, new)

    return kind


def other_case(values: pd.Series) -> pd.Series:
    return values.str.lower() if (values == values.str.upper()).mean() > 0.5 else values.str.upper()


def cut_short(values: pd.Series) -> pd.Series:
    return values.str[: max(1, int(0.6 * values.str.len().median()))]


def placeholder(values: pd.Series) -> pd.Series:
    words = ("unknown", "null", "TBD", "undefined", "[object Object]")
    return pd.Series(words[len(str(values.name)) % len(words)], values.index, dtype="string")


def one_value_takes_over(site: Site, rng: Rng) -> Iterator[Way]:
    for column in site.texts:
        shares = site.before[column].value_counts(normalize=True)
        if len(shares) >= 20 and shares.iloc[0] < 0.15:
            ordinary = shares.index[len(shares) // 2]
            yield edited(site, some(site.rows, 0.3, rng), column, lambda _, v=ordinary: v)


def columns_swapped(site: Site, _: Rng) -> Iterator[Way]:
    rows = site.rows
    pairs = [(a, b) for a, b in combinations(site.texts, 2) if rows[a].isin(site.before[b].unique()).mean() < 0.2]
    for a, b in combinations(site.measures, 2):
        sizes = sorted(rows[[a, b]].abs().median())
        if rows[a].dtype == rows[b].dtype and sizes[1] > 1.5 * sizes[0]:
            pairs.append((a, b))
    for a, b in pairs:
        yield lambda a=a, b=b: Damage(rows.assign(**{a: rows[b], b: rows[a]}), (a, b))


def decimals_lost(site: Site, _: Rng) -> Iterator[Way]:
    for column in site.measures:
        if min((part[column].dropna() % 1 != 0).mean() for part in (site.rows, site.before)) > 0.5:
            yield edited(site, site.rows.index, column, lambda values: values.round())


def values_capped(site: Site, _: Rng) -> Iterator[Way]:
    for column in site.measures:
        cap = site.before[column].quantile(0.75, interpolation="lower")
        if (site.rows[column] > cap).mean() >= 0.15 and (site.before[column] == cap).mean() < 0.05:
            yield edited(site, site.rows.index, column, lambda values, c=cap: values.clip(upper=c))


def sentinel(site: Site, rng: Rng) -> Iterator[Way]:
    for column in site.measures:
        if site.before[column].min() >= 0:
            yield edited(site, some(site.rows, max(0.03, 3 / len(site.rows)), rng), column, lambda _: -1)


def hour_shares(times: pd.Series) -> pd.Series:
    return times.dt.hour.value_counts(normalize=True).reindex(range(24), fill_value=0)


def clock_shifted(site: Site, _: Rng) -> Iterator[Way]:
    usual = hour_shares(site.before[site.time]).to_numpy()
    if len(site.rows) >= 60 and usual.max() < 0.3 and abs(usual - np.roll(usual, 5)).sum() > 0.5:
        moved = site.day + (site.rows[site.time] - site.day + pd.Timedelta(hours=5)) % DAY
        yield lambda: Damage(site.rows.assign(**{site.time: moved}))


def time_of_day_lost(site: Site, _: Rng) -> Iterator[Way]:
    if hour_shares(site.before[site.time])[0] < 0.3:
        yield lambda: Damage(site.rows.assign(**{site.time: site.day}))


def yesterday_replayed(site: Site, rng: Rng) -> Iterator[Way]:
    old = site.before[site.before[site.time] >= site.day - DAY]
    if 0.85 < len(old) / len(site.rows) < 1.15:
        yield lambda: Damage(old.assign(id=new_ids(old, rng), **{site.time: old[site.time] + DAY}))


def resent_under_new_ids(site: Site, rng: Rng) -> Iterator[Way]:
    again = site.rows.loc[some(site.rows, 0.15, rng)]
    yield lambda: Damage(pd.concat([site.rows, again.assign(id=new_ids(again, rng))]))


KINDS: dict[str, Kind] = {
    "a small segment stops": segment_stops,
    "a small segment's values x3": segment_tripled,
    "a label renamed": label_renamed,
    "30% in another case": rewritten(0.3, other_case),
    "50% cut short": rewritten(0.5, cut_short),
    "30% padded with spaces": rewritten(0.3, lambda values: values + "  "),
    "30% with a new prefix": rewritten(0.3, lambda values: "v2:" + values),
    "25% a placeholder": rewritten(0.25, placeholder),
    "5% in another case": rewritten(0.05, other_case),
    "5% with a new prefix": rewritten(0.05, lambda values: "v2:" + values),
    "5% a placeholder": rewritten(0.05, placeholder),
    "30% one default value": one_value_takes_over,
    "two columns swapped": columns_swapped,
    "decimals lost": decimals_lost,
    "values capped": values_capped,
    "3% are -1": sentinel,
    "clock 5 hours off": clock_shifted,
    "time of day lost": time_of_day_lost,
    "yesterday replayed": yesterday_replayed,
    "15% resent under new ids": resent_under_new_ids,
}


def damaged_copies(table: Table, seed: int) -> Iterator[Copy]:
    """Up to as many as there are kinds, so that every kind that suits the table gets a turn in every period."""
    keyed, day_of = with_keys(table), table.day_of_row
    keyed = keyed.astype({name: "string" for name in keyed if pd.api.types.infer_dtype(keyed[name]) in TEXTS})
    for number in range(len(KINDS)):
        rng = np.random.default_rng([seed, number])
        faults, damaged = [], []
        for turn, day in enumerate(fault_days(table, rng)):
            name = list(KINDS)[(turn + number) % len(KINDS)]
            site = Site(table, day, keyed[day_of == day], keyed[day_of.between(day - 28 * DAY, day - DAY)])
            if day not in table.healthy_days or len(site.rows) < MIN_ROWS or len(site.before) < 14 * MIN_ROWS:
                continue
            if ways := list(KINDS[name](site, rng)):
                damage = ways[rng.integers(len(ways))]()
                faults.append(Fault(name, day, damage.columns))
                damaged.append(damage.rows)
        if faults:
            yield with_damage(table, keyed, faults, damaged)
