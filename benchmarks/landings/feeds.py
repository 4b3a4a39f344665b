"""A business's writes on their way through a loader, and the parts from which loaders are built."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from benchmarks.landings.writes import DAY, Business, Rng, standing

Schedule = Callable[[pd.DataFrame, pd.Timestamp, pd.Timestamp], pd.DataFrame]
HIDDEN = ["entity", "at", "op", "synced"]  # the simulation's own columns, which no table shows
THURSDAY = 3


@dataclass(frozen=True)
class Loader:
    name: str
    kind: str
    sends: Schedule  # the writes that it sends between two moments, each with its time `synced`
    lands: Callable[[pd.DataFrame, Business], pd.DataFrame]  # those as a table, with the hidden columns still in it
    row_id: Callable[[pd.Series], dict[str, pd.Series]] | None = None  # columns made from each landed row's position
    days: int | None = 75  # since it was connected; None if the table cannot show that
    volume: float = 1  # of the business, so that stacked copies stay small
    weekly: bool = False
    keeps_deletes: bool = False
    closes_versions: bool = False
    resyncs: bool = False  # it can send every row again, and that is no fault
    backfills: bool = False  # it can send old rows that it had left out, with a load time that shows it


@dataclass(frozen=True)
class Feed:
    business: Business
    loader: Loader
    writes: pd.DataFrame
    connected: pd.Timestamp
    now: pd.Timestamp
    rng: Rng

    @property
    def today(self) -> pd.Timestamp:
        return self.now.normalize()

    @property
    def kinds(self) -> set[str]:
        """The right names for the table's kind. A log of rows that never change is also a plain append."""
        if self.business.stamp or self.loader.kind not in ("updated", "log"):
            return {self.loader.kind}
        return {"append", "log"} if self.loader.kind == "log" else {"append"}

    def until(self, moment: pd.Timestamp) -> Feed:
        return replace(self, now=moment)

    def sent(self) -> pd.DataFrame:
        return self.loader.sends(self.writes, self.connected, self.now)

    def landed(self, sent: pd.DataFrame) -> pd.DataFrame:
        return self.loader.lands(sent.sort_values("synced", kind="stable").reset_index(drop=True), self.business)

    def stored(self, landed: pd.DataFrame) -> pd.DataFrame:
        rows = landed.drop(columns=HIDDEN).reset_index(drop=True)
        return rows.assign(**self.loader.row_id(rows.index.to_series())) if self.loader.row_id else rows

    def table(self, sent: pd.DataFrame | None = None) -> pd.DataFrame:
        """What a scan sees."""
        return self.stored(self.landed(self.sent() if sent is None else sent))


def simulate(business: Business, loader: Loader, now: pd.Timestamp, seed: int | Rng = 1) -> Feed:
    rng = np.random.default_rng(seed)
    writes = business.writes(rng, now, loader.volume)
    connected = now.normalize() - loader.days * DAY if loader.days else writes["at"].min().normalize()
    return Feed(business, loader, writes, connected, now, rng)


def every(interval: str) -> Schedule:
    """A first load of the rows as they then stood, with the operation r, and then each write at the next sync."""

    def sends(writes: pd.DataFrame, start: pd.Timestamp, now: pd.Timestamp) -> pd.DataFrame:
        rest = writes[writes["at"] >= start]
        rest = rest.assign(synced=rest["at"].dt.ceil(interval) + pd.Timedelta(minutes=3))
        first = standing(writes, start).assign(op="r", synced=start)
        return pd.concat([first, rest[rest["synced"] <= now]], ignore_index=True)

    return sends


def at_once(writes: pd.DataFrame, start: pd.Timestamp, now: pd.Timestamp) -> pd.DataFrame:
    return writes[writes["at"].between(start, now)].assign(synced=lambda rows: rows["at"])


def whole(frequency: str) -> Schedule:
    """A copy of the whole table, at two in the morning."""

    def sends(writes: pd.DataFrame, start: pd.Timestamp, now: pd.Timestamp) -> pd.DataFrame:
        nights = pd.date_range(start, now, freq=frequency) + pd.Timedelta(hours=2)
        copies = [standing(writes, night).assign(synced=night) for night in nights if night <= now]
        return pd.concat(copies, ignore_index=True)

    return sends


def polled(rows: pd.DataFrame) -> pd.DataFrame:
    """A loader that queries the table sees only the last of a row's writes since its previous sync."""
    return rows.drop_duplicates(["entity", "synced"], keep="last")


def stamped(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    return rows.assign(**{business.stamp: rows["at"]}) if business.stamp else rows


def following(rows: pd.DataFrame, clock: str) -> pd.Series:
    """When each version was replaced or deleted."""
    return rows.groupby("entity")[clock].shift(-1)


def captured(rows: pd.DataFrame) -> pd.Series:
    """A change log gives the time of each commit, but for rows that it read from the table, the time of reading."""
    return rows["at"].where(rows["op"] != "r", rows["synced"])


def epoch_ms(times: pd.Series) -> pd.Series:
    return times.astype("datetime64[ms]").astype("int64")


def utc(times: pd.Series) -> pd.Series:
    return times.dt.tz_localize("UTC")


def as_json(rows: pd.DataFrame) -> list[str]:
    return (
        rows.drop(columns=HIDDEN).to_json(orient="records", lines=True, date_format="iso", date_unit="s").splitlines()
    )
