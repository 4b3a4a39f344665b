"""A business whose rows change, as a loader has landed it by each morning."""

from dataclasses import replace

import pandas as pd

from benchmarks.landings.businesses import ORDERS
from benchmarks.landings.feeds import simulate
from benchmarks.landings.home_made import REPLICA
from benchmarks.landings.writes import in_order, standing
from tests.daily.stories import midnight, morning


def noon(day):
    return pd.Timestamp(midnight(day)) + pd.Timedelta(hours=12)


def feed_of(loader, business=ORDERS, days=30, volume=0.4, seed=1):
    """Small, and connected as long before day 0 as the loader says."""
    loader = replace(loader, volume=volume * loader.volume, days=loader.days and loader.days + days)
    return simulate(business, loader, pd.Timestamp(morning(days)), seed)


def replica_without(*columns):
    return replace(REPLICA, lands=lambda rows, business: REPLICA.lands(rows, business).drop(columns=list(columns)))


def table_on(day, feed):
    return feed.until(pd.Timestamp(morning(day))).table()


def _sending(feed, changed):
    def sends(writes, start, now):
        sent = changed(feed.loader.sends(writes, start, now), writes)
        return sent[sent["synced"] <= now]

    return replace(feed, loader=replace(feed.loader, sends=sends))


def paused(feed, first, last):
    """From noon to noon. The changes then come at once, but a copy that was missed stays so."""

    def held_back(sent, _):
        is_held = sent["synced"].between(noon(first), noon(last))
        if feed.loader.kind == "snapshots":
            return sent[~is_held]
        return sent.assign(synced=sent["synced"].mask(is_held, noon(last)))

    return _sending(feed, held_back)


def resynced(feed, day):
    def again(sent, writes):
        is_overtaken = (sent["at"] < noon(day)) & (sent["synced"] > noon(day)) & (sent["op"] != "d")
        return pd.concat([sent[~is_overtaken], standing(writes, noon(day)).assign(op="r", synced=noon(day))])

    return _sending(feed, again)


def _old_rows(feed, day, tenths):
    rows = standing(feed.writes, noon(day))
    return rows[rows["entity"].isin(standing(feed.writes, noon(day - 30))["entity"]) & (rows["entity"] % 10 < tenths)]


def badly_updated(feed, day, spoil, tenths=1, repaired=None):
    """One statement spoils some of the rows that are over 30 days old, and another may put them right."""
    rows = _old_rows(feed, day, tenths)
    again = standing(feed.writes, noon(repaired)) if repaired else rows.head(0)
    again = again[again["entity"].isin(rows["entity"])].assign(op="u", at=noon(repaired or day))
    writes = in_order(rows.assign(op="u", at=noon(day)), again, feed.writes)
    is_hit = writes["entity"].isin(rows["entity"]) & writes["at"].between(noon(day), noon(repaired or 999), "left")
    return replace(feed, writes=spoil(writes, feed.business, is_hit))


def deleted(feed, day, tenths):
    rows, writes = _old_rows(feed, day, tenths), feed.writes
    kept = writes[(writes["at"] < noon(day)) | ~writes["entity"].isin(rows["entity"])]
    return replace(feed, writes=in_order(kept, rows.assign(op="d", at=noon(day))))


def stopped(feed, first, last=999):
    """No row reaches the later stage between two noons. Those that were due then do so at the second."""
    writes = feed.writes
    is_held = writes[feed.business.later_stage].notna() & writes["at"].between(noon(first), noon(last))
    return replace(feed, writes=in_order(writes.assign(at=writes["at"].mask(is_held, noon(last)))))
