"""What happens to a feed before it is scanned: nothing, a harmless event, or an incident."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from benchmarks.landings.feeds import THURSDAY, Feed, Loader, simulate
from benchmarks.landings.writes import DAY, Business, in_order, standing

Build = Callable[[Feed], pd.DataFrame]
Spoil = Callable[[pd.DataFrame, Business, pd.Series], pd.DataFrame]  # spoils the marked rows
FIRST_MORNING = pd.Timestamp("2026-06-01")
VOLUME = ("row_count", "completeness")
ANY = ("recency", *VOLUME, "values", "primary_key", "nulls")


@dataclass(frozen=True)
class Case:
    name: str
    table: Build
    checks: tuple[str, ...] = ()  # an incident needs an error from one of these; a healthy case has none
    applies: Callable[[Business, Loader], bool] = lambda business, loader: True
    hour: float = 7
    days_later: int = 0  # from the feed's last moment to the scan

    def feed(self, business: Business, loader: Loader, seed: int = 1) -> Feed:
        rng = np.random.default_rng([seed, *f"{loader.name} {business.table} {self.name}".encode()])
        day = FIRST_MORNING + int(rng.integers(140)) * DAY
        if self.checks and (business.weekdays_only or loader.weekly):  # the last days must have loads to spoil
            day += (THURSDAY - day.day_of_week) * DAY
        return simulate(business, loader, day + pd.Timedelta(hours=self.hour), rng)

    def as_of(self, feed: Feed) -> pd.Timestamp:
        return feed.now + self.days_later * DAY


def _yesterday_noon(feed: Feed) -> pd.Timestamp:
    return feed.today - 0.5 * DAY


def _since(feed: Feed, sent: pd.DataFrame, days: int) -> pd.Series:
    return sent["synced"] >= feed.today - days * DAY


def _tenths(rows: pd.DataFrame, tenths: int) -> pd.Series:
    return pd.util.hash_pandas_object(rows["entity"], index=False) % 10 < tenths


def _read_again(feed: Feed, sent: pd.DataFrame, writes: pd.DataFrame) -> pd.DataFrame:
    moment = _yesterday_noon(feed)
    # These rows are read at once, so their changes that still awaited a sync are not sent after them.
    is_overtaken = sent["entity"].isin(writes["entity"]) & (sent["at"] < moment) & (sent["synced"] > moment)
    return feed.table(pd.concat([sent[~is_overtaken], standing(writes, moment).assign(op="r", synced=moment)]))


def resynced(feed: Feed) -> pd.DataFrame:
    return _read_again(feed, feed.sent(), feed.writes)


def backfilled(feed: Feed) -> pd.DataFrame:
    """The oldest fifth of the rows had been left out."""
    last = feed.writes["entity"].max() // 5
    sent = feed.sent()
    is_left_out = (sent["entity"] <= last) & (sent["at"] < _yesterday_noon(feed))
    return _read_again(feed, sent[~is_left_out], feed.writes[feed.writes["entity"] <= last])


def newly_connected(feed: Feed) -> pd.DataFrame:
    return replace(feed, connected=feed.today - 5 * DAY).table()


def paused(feed: Feed) -> pd.DataFrame:
    sent = feed.sent()
    return feed.table(sent[~_since(feed, sent, 10 if feed.loader.weekly else 3)])


def partly_lost(feed: Feed) -> pd.DataFrame:
    sent = feed.sent()
    return feed.table(sent[~(_since(feed, sent, 2) & _tenths(sent, 7))])


def in_cents(rows: pd.DataFrame, business: Business, is_hit: pd.Series) -> pd.DataFrame:
    return rows.assign(**{business.measure: rows[business.measure].mask(is_hit, rows[business.measure] * 100)})


def emptied(rows: pd.DataFrame, business: Business, is_hit: pd.Series) -> pd.DataFrame:
    return rows.assign(**{business.always_filled: rows[business.always_filled].mask(is_hit)})


def bad_loads(spoil: Spoil, days: int) -> Build:
    def table(feed: Feed) -> pd.DataFrame:
        sent = feed.sent()
        return feed.table(spoil(sent, feed.business, _since(feed, sent, days)))

    return table


def bad_update(spoil: Spoil) -> Build:
    """One statement spoils a tenth of the rows that are over 30 days old, and they stay so."""

    def table(feed: Feed) -> pd.DataFrame:
        moment = _yesterday_noon(feed)
        rows = standing(feed.writes, moment)
        rows = rows[rows["entity"].isin(standing(feed.writes, moment - 30 * DAY)["entity"]) & _tenths(rows, 1)]
        writes = in_order(rows.assign(op="u", at=moment), feed.writes)
        is_hit = writes["entity"].isin(rows["entity"]) & (writes["at"] >= moment)
        return replace(feed, writes=spoil(writes, feed.business, is_hit)).table()

    return table


def landed_twice(feed: Feed) -> pd.DataFrame:
    landed = feed.landed(feed.sent())
    day = feed.today if feed.loader.weekly else feed.today - DAY
    return feed.stored(pd.concat([landed, landed[landed["synced"].dt.normalize() == day]]))


def half_deleted(feed: Feed) -> pd.DataFrame:
    moment, writes = _yesterday_noon(feed), feed.writes
    victims = standing(writes, moment).sample(frac=0.5, random_state=feed.rng)
    kept = writes[(writes["at"] < moment) | ~writes["entity"].isin(victims["entity"])]
    return replace(feed, writes=in_order(kept, victims.assign(op="d", at=moment))).table()


def stage_stopped(feed: Feed) -> pd.DataFrame:
    """For ten days no row has reached the later stage. All else goes on."""
    writes = feed.writes
    reached = writes["at"].where(writes[feed.business.later_stage].notna())
    is_held = reached.notna() & (reached.groupby(writes["entity"]).transform("min") >= feed.today - 10 * DAY)
    return replace(feed, writes=writes[~is_held]).table()


def copy_missing(feed: Feed) -> pd.DataFrame:
    sent = feed.sent()
    return feed.table(sent[sent["synced"].dt.normalize() != feed.today - DAY])


def left_open(feed: Feed) -> pd.DataFrame:
    """For two days the loader has taken some changed rows for new ones, and not closed their earlier versions."""
    sent = feed.sent()
    is_hit = _since(feed, sent, 2) & _tenths(sent, 3)
    return feed.table(sent.assign(entity=sent["entity"].mask(is_hit, -1 - sent["entity"])))


def _changes(business: Business, _: Loader) -> bool:
    return business.stamp is not None


_HEALTHY = (
    *(Case(f"healthy-{hour:g}h", Feed.table, hour=hour) for hour in (0.25, 7, 13, 19, 23.75)),
    Case("resynced", resynced, applies=lambda _, loader: loader.resyncs),
    Case("backfilled", backfilled, applies=lambda _, loader: loader.backfills),
    Case("newly-connected", newly_connected, applies=lambda _, loader: bool(loader.days) and not loader.weekly),
)
_INCIDENTS = (
    Case("paused", paused, ("recency",)),
    Case("paused-180d", Feed.table, ("recency",), days_later=180),
    Case("partly-lost", partly_lost, VOLUME),
    Case("x100", bad_loads(in_cents, 2), ("values",)),
    Case("x100-unfixed", bad_loads(in_cents, 20), ("values",)),
    Case("nulls", bad_loads(emptied, 2), ("nulls",)),
    Case("old-rows-x100", bad_update(in_cents), ("values",), _changes),
    Case("old-rows-nulls", bad_update(emptied), ("nulls",), _changes),
    Case("twice", landed_twice, ("primary_key",)),
    Case("half-deleted", half_deleted, ANY, lambda business, loader: bool(business.stamp) and loader.keeps_deletes),
    Case("stage-stopped", stage_stopped, ANY, lambda business, _: business.later_stage is not None),
    Case("copy-missing", copy_missing, VOLUME, lambda _, loader: loader.kind == "snapshots" and not loader.weekly),
    Case("two-current", left_open, ("primary_key",), lambda _, loader: loader.closes_versions),
)
CASES = {case.name: case for case in (*_HEALTHY, *_INCIDENTS)}
