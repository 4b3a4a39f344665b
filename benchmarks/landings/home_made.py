"""Loaders that a team writes for itself. Most have column names that only behaviour can explain."""

from __future__ import annotations

import numpy as np
import pandas as pd

from benchmarks.landings.feeds import HIDDEN, Loader, at_once, every, following, stamped, whole
from benchmarks.landings.writes import Business, alive, latest


def replica(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    return stamped(alive(latest(rows)), business)


def daily_snapshots(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    return rows.assign(snapshot_date=rows["synced"].dt.date)


def reloaded_as_text(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    table = replica(rows, business)
    return table.astype(dict.fromkeys(table.columns.difference(HIDDEN), "string")).assign(
        _loaded_at=rows["synced"].max()
    )


def audit_trigger(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    """It has no first load, so older rows begin with an update."""
    return rows.assign(
        aud_verb=rows["op"].map({"c": "NEW", "u": "CHG", "d": "DEL"}),
        aud_when=rows["at"],
        aud_who=np.where(rows["entity"] % 9 == 0, "backoffice", "app_rw"),
    )


def audit_serial(position: pd.Series) -> dict[str, pd.Series]:
    return {"aud_no": position + 1}


def odd_upsert(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    rows = latest(rows)
    return rows.assign(dwh_pulse=rows["synced"], gone_yn=np.where(rows["op"] == "d", "Y", "N"))


def numbered_versions(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    rows = alive(rows)
    return rows.assign(
        rev=rows.groupby(business.key).cumcount() + 1,
        rev_made=rows["at"],
        tip=following(rows, "at").isna().astype(int),
    )


def weekly_dumps(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    return rows.assign(abzug=rows["synced"].dt.date)


def rebuilt(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    return alive(latest(rows)).assign(wh_cut=rows["synced"].max())


REPLICA = Loader("replica", "updated", at_once, replica, days=None)
DAILY_SNAPSHOTS = Loader(
    "daily-snapshots", "snapshots", whole("D"), daily_snapshots, days=35, volume=0.17, keeps_deletes=True
)
RELOADED_AS_TEXT = Loader("reloaded-as-text", "reloaded", every("1D"), reloaded_as_text, days=None)
AUDIT_TRIGGER = Loader("audit-trigger", "log", at_once, audit_trigger, audit_serial, keeps_deletes=True)
ODD_UPSERT = Loader("odd-upsert", "updated", every("3h"), odd_upsert, keeps_deletes=True, resyncs=True, backfills=True)
NUMBERED_VERSIONS = Loader("numbered-versions", "log", every("15min"), numbered_versions, closes_versions=True)
WEEKLY_DUMPS = Loader(
    "weekly-dumps", "snapshots", whole("W-THU"), weekly_dumps, days=112, volume=0.28, weekly=True, keeps_deletes=True
)
REBUILT = Loader("rebuilt", "reloaded", every("1D"), rebuilt, days=None)
