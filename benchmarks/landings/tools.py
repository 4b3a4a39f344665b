"""Loaders that people buy or install, with those tools' column names and types."""

from __future__ import annotations

import json

import pandas as pd

from benchmarks.landings.feeds import (
    HIDDEN,
    Loader,
    as_json,
    captured,
    epoch_ms,
    every,
    following,
    polled,
    stamped,
    utc,
    whole,
)
from benchmarks.landings.writes import Business, alive, digests, latest, uuids

FOREVER = pd.Timestamp("9999-12-31 23:59:59.999")


def fivetran(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    rows = latest(rows)
    return rows.assign(_fivetran_deleted=rows["op"] == "d", _fivetran_synced=rows["synced"])


def fivetran_history(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    end = following(rows, "at").astype("datetime64[ms]")
    return alive(
        rows.assign(
            _fivetran_start=rows["at"],
            _fivetran_end=(end - pd.Timedelta(milliseconds=1).as_unit("ms")).fillna(FOREVER),
            _fivetran_active=end.isna(),
            _fivetran_synced=following(rows, "synced").fillna(rows["synced"]),
        )
    )


def airbyte_id(position: pd.Series) -> dict[str, pd.Series]:
    return {"_airbyte_raw_id": uuids(position)}


def _with_overlap(rows: pd.DataFrame) -> pd.DataFrame:
    """Each sync begins at the last one's newest change, and so sends that row again."""
    rows = polled(alive(rows))
    again = rows.drop_duplicates("synced", keep="last").assign(synced=lambda last: last["synced"].shift(-1))
    return pd.concat([again.iloc[:-1], rows]).sort_values("synced", kind="stable").reset_index(drop=True)


def airbyte_append(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    rows = stamped(_with_overlap(rows), business)
    return rows.assign(_airbyte_extracted_at=rows["synced"])


def airbyte_raw(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    rows = stamped(_with_overlap(rows), business)
    return rows[HIDDEN].assign(_airbyte_extracted_at=rows["synced"], _airbyte_data=as_json(rows))


def _airbyte_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row has its own time of extraction, within a sync that takes a while."""
    syncs = rows.groupby("synced")
    return rows.assign(
        _airbyte_extracted_at=utc(rows["synced"] + pd.to_timedelta(syncs.cumcount() * 3, unit="ms")),
        _airbyte_meta=[json.dumps({"changes": [], "sync_id": 900 + sync}) for sync in syncs.ngroup()],
        _airbyte_generation_id=0,
    )


def airbyte_dedup(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    """A delete removes the row, so the delete marker is always null."""
    rows = alive(latest(_airbyte_columns(rows)))
    return rows.assign(
        _ab_cdc_lsn=(2e9 + 312.0 * rows.index.to_series()).where(rows["op"] != "r", 2e9),
        _ab_cdc_updated_at=captured(rows).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        _ab_cdc_deleted_at=pd.Series(dtype="string"),
    )


def airbyte_refresh(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    return _airbyte_columns(stamped(rows, business))


def debezium(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    """A delete carries the key alone, and the first load's rows share one position in the log."""
    content = rows.columns.difference([business.key, *HIDDEN])
    rows = rows.assign(**{name: rows[name].convert_dtypes().mask(rows["op"] == "d") for name in content})
    return rows.assign(
        __op=rows["op"],
        __source_ts_ms=epoch_ms(captured(rows)),
        __lsn=10**9 + (400 * rows.index + rows["entity"] % 397).where(rows["op"] != "r", 0),
        __deleted=(rows["op"] == "d").map({True: "true", False: "false"}),
    )


def stitch(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    """Replication by a change time, which never learns of a delete."""
    rows = stamped(latest(alive(rows)), business)
    extracted = rows["synced"] - pd.Timedelta(seconds=150)
    return rows.assign(
        _sdc_extracted_at=utc(extracted),
        _sdc_received_at=utc(rows["synced"] - pd.Timedelta(seconds=40)),
        _sdc_batched_at=utc(rows["synced"]),
        _sdc_sequence=epoch_ms(extracted) * 10**6 + rows.groupby("synced").cumcount(),
        _sdc_table_version=0,
    )


def meltano(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    rows = latest(rows)
    received = rows["synced"] + pd.to_timedelta(rows.groupby("synced").cumcount(), unit="ms")
    return rows.assign(
        _sdc_extracted_at=received - pd.Timedelta(milliseconds=20),
        _sdc_received_at=received,
        _sdc_batched_at=rows["synced"],
        _sdc_deleted_at=rows["at"].where(rows["op"] == "d"),
        _sdc_sequence=epoch_ms(received),
        _sdc_table_version=pd.Series(dtype="Int64"),
        _sdc_sync_started_at=epoch_ms(rows["synced"]) - 4000,
    )


def dlt_id(position: pd.Series) -> dict[str, pd.Series]:
    return {"_dlt_id": digests(position).str[:14]}


def _dlt_load_id(rows: pd.DataFrame) -> pd.Series:
    seconds = epoch_ms(rows["synced"]) // 1000
    return seconds.astype(str) + "." + (seconds % 999_983).astype(str)


def dlt_merge(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    return stamped(latest(alive(rows)), business).assign(_dlt_load_id=_dlt_load_id)


def dlt_scd2(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    rows = polled(rows)
    rows = rows.assign(_dlt_valid_from=utc(rows["synced"]), _dlt_valid_to=utc(following(rows, "synced")))
    return alive(rows).assign(_dlt_load_id=_dlt_load_id)


def dms(rows: pd.DataFrame, _: Business) -> pd.DataFrame:
    """The full load has no operation. The time is text, under a name that the user picks."""
    return rows.assign(
        Op=rows["op"].map({"c": "I", "u": "U", "d": "D"}),
        transact_ts=captured(rows).dt.strftime("%Y-%m-%d %H:%M:%S.%f"),
    )


def dbt_snapshot(rows: pd.DataFrame, business: Business) -> pd.DataFrame:
    """The timestamp strategy, which records no load time. A delete closes the row at the next run."""
    rows = polled(rows)
    rows = rows.assign(at=rows["at"].where(rows["op"] != "d", rows["synced"]))
    rows = stamped(rows, business).assign(
        dbt_scd_id=digests(rows[[business.key, "at"]]),
        dbt_updated_at=rows["at"],
        dbt_valid_from=rows["at"],
        dbt_valid_to=following(rows, "at"),
    )
    return alive(rows)


FIVETRAN = Loader("fivetran", "updated", every("1h"), fivetran, keeps_deletes=True, resyncs=True, backfills=True)
FIVETRAN_HISTORY = Loader(
    "fivetran-history", "log", every("6h"), fivetran_history, keeps_deletes=True, closes_versions=True, backfills=True
)
AIRBYTE_APPEND = Loader("airbyte-append", "log", every("1D"), airbyte_append, airbyte_id, backfills=True)
AIRBYTE_RAW = Loader("airbyte-raw", "log", every("1h"), airbyte_raw, airbyte_id, backfills=True)
AIRBYTE_DEDUP = Loader("airbyte-dedup", "updated", every("2h"), airbyte_dedup, airbyte_id, resyncs=True, backfills=True)
AIRBYTE_REFRESH = Loader(
    "airbyte-refresh", "snapshots", whole("D"), airbyte_refresh, airbyte_id, days=32, volume=0.11, keeps_deletes=True
)
DEBEZIUM = Loader("debezium", "log", every("1min"), debezium, keeps_deletes=True, resyncs=True, backfills=True)
STITCH = Loader("stitch", "updated", every("30min"), stitch, resyncs=True, backfills=True)
MELTANO = Loader("meltano", "updated", every("4h"), meltano, keeps_deletes=True, resyncs=True, backfills=True)
DLT_MERGE = Loader("dlt-merge", "updated", every("1D"), dlt_merge, dlt_id, resyncs=True, backfills=True)
DLT_SCD2 = Loader(
    "dlt-scd2", "log", every("1D"), dlt_scd2, dlt_id, keeps_deletes=True, closes_versions=True, backfills=True
)
DMS = Loader("dms", "log", every("1min"), dms, keeps_deletes=True, resyncs=True, backfills=True)
DBT_SNAPSHOT = Loader("dbt-snapshot", "log", every("1D"), dbt_snapshot, keeps_deletes=True, closes_versions=True)
