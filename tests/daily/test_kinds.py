"""What the state keeps of a table's kind, and what is normal for the past of each."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import profiler
from benchmarks.landings.businesses import ACCOUNTS, PLAYS, SUBSCRIPTIONS
from benchmarks.landings.cases import emptied, in_cents
from benchmarks.landings.home_made import DAILY_SNAPSHOTS, REBUILT, REPLICA
from benchmarks.landings.tools import AIRBYTE_APPEND, DEBEZIUM, DLT_MERGE, DLT_SCD2, FIVETRAN, MELTANO, STITCH
from tests.daily.loaders import badly_updated, deleted, feed_of, noon, paused, replica_without, resynced, table_on
from tests.daily.stories import WEBHOOK, alarms, configure, customers, midnight, morning, scan, verdicts
from tests.engines import servers

BY_LAST_WRITE = replace(replica_without("created_at"), name="by-last-write")


def name_of(value):
    return getattr(value, "name", None) or getattr(value, "table", None)


def scan_of(day, feed, state="state.db", **options):
    return scan(day, state, options, **{feed.business.table: table_on(day, feed)})


def kind(result):
    return result.tables[0].shape.landing.kind


def incidents(result):
    return [(it.lead.check, it.severity) for it in result.incidents if it.active and it.severity != "info"]


def test_a_merge_that_stays_broken_is_still_an_updated_table_with_duplicates():
    feed = feed_of(STITCH, days=45)
    scan_of(0, feed)
    sent = feed.sent()
    later = sent[sent.synced > noon(0)]
    broken = feed.table(pd.concat([sent[sent.synced <= noon(0)], later.assign(entity=-1 - later.index)]))
    assert kind(scan(45, state=None, orders=broken)) == "log"
    result = scan(45, orders=broken)
    assert kind(result) == "updated"
    assert ("orders", "primary_key", "duplicates", "error") in alarms(result)


def test_a_table_that_was_just_resynced_keeps_its_kind_clocks_and_waits():
    feed = resynced(feed_of(STITCH), 1)
    before = [scan_of(day, feed) for day in (0, 1)][-1].tables[0].shape
    moment = noon(1) + pd.Timedelta(minutes=1)
    rows = {"orders": feed.until(moment).table().drop(columns="updated_at")}
    assert kind(profiler.scan(rows, as_of=moment)) == "reloaded"
    for day in (0, 1):
        scan(day, "bare.db", orders=table_on(day, feed).drop(columns="updated_at"))
    result = profiler.scan(rows, as_of=moment, state="bare.db")
    shape = result.tables[0].shape
    assert (kind(result), shape.loaded_at, alarms(result)) == ("updated", before.loaded_at, [])
    assert shape.settles_after.keys() >= {"status", "tracking_number"}


@pytest.mark.parametrize("loader", [AIRBYTE_APPEND, DEBEZIUM, FIVETRAN], ids=name_of)
def test_a_first_load_does_not_settle_the_kind(loader):
    feed = replace(feed_of(loader), connected=pd.Timestamp(morning(0)) - pd.Timedelta(minutes=1))
    results = [scan_of(day, feed) for day in range(4)]
    assert (kind(results[-1]), alarms(results[-1])) == (loader.kind, [])


def test_a_table_whose_rows_were_only_added_may_show_that_they_change():
    feed = feed_of(REPLICA)
    as_created = replace(feed, writes=feed.writes[feed.writes.op == "c"])
    assert [kind(scan_of(day, as_created)) for day in (0, 1)] == ["append", "append"]
    assert kind(scan_of(2, feed)) == "updated"


def test_a_replay_that_looks_like_updates_is_forgotten_with_its_repair():
    feed = feed_of(STITCH, PLAYS)
    scan_of(0, feed)
    rows = table_on(1, feed)
    again = rows[rows.began.between(midnight(-40), midnight(-10))].assign(_sdc_batched_at=rows._sdc_batched_at.max())
    assert ("primary_key", "error") in incidents(scan(1, plays=pd.concat([rows, again.head(300)])))
    assert kind(scan_of(2, feed)) == "append"


def test_the_file_overrides_a_remembered_kind():
    feed = feed_of(FIVETRAN)
    scan_of(0, feed)
    configure("tables:\n  orders: {kind: append}\n")
    assert kind(scan_of(1, feed)) == "append"
    configure("tables: {}\n")
    assert kind(scan_of(2, feed)) == "updated"


def test_the_key_of_a_version_goes_with_the_kind():
    feed = feed_of(AIRBYTE_APPEND)
    assert scan_of(0, feed).tables[0].shape.primary_key.columns == ("id", "updated_at")
    configure("tables:\n  orders: {kind: updated}\n")
    assert scan(1, orders=table_on(1, feed).drop_duplicates("id", keep="last")).tables[0].shape.primary_key.columns == (
        "id",
    )


def test_an_accepted_pause_stays_accepted_when_the_other_clock_shows_it_too():
    feed = paused(feed_of(FIVETRAN), 1, 5)
    scan_of(0, feed)
    [stale] = [it for it in scan_of(2, feed).incidents if it.active]
    profiler.accept(
        stale.id, {"orders": table_on(2, feed)}, state="state.db", reason="Migration", until=midnight(6).date()
    )
    assert [alarms(scan_of(day, feed)) for day in range(3, 7)] == [[]] * 4


def test_an_accepted_update_stays_accepted_when_a_resync_wipes_its_stamps():
    feed = resynced(badly_updated(feed_of(FIVETRAN), 0, in_cents), 1)
    scan_of(0, feed)
    [update] = [it for it in scan_of(1, feed).incidents if it.active]
    profiler.accept(update.id, {"orders": table_on(1, feed)}, state="state.db", reason="Restated")
    assert [alarms(scan_of(day, feed)) for day in (1, 2, 3)] == [[]] * 3


def stored_tables():
    with closing(sqlite3.connect("state.db")) as state:
        return [json.loads(text) for (text,) in state.execute("SELECT document FROM dqprofile_records")]


@pytest.mark.parametrize("loader", [DEBEZIUM, DLT_SCD2, DAILY_SNAPSHOTS, FIVETRAN], ids=name_of)
def test_a_state_from_before_kinds_gets_the_load_checks_and_no_false_alarm(loader):
    feed = feed_of(loader)
    configure("tables:\n  orders: {kind: append}\n")
    for day in (-1, 0):
        assert scan_of(day, feed).tables[0].shape.time.column == "created_at"
    with closing(sqlite3.connect("state.db")) as state, state:
        state.execute("UPDATE dqprofile_records SET document = json_remove(document, '$.landing', '$.waits')")
    Path("dqprofile.yml").unlink()
    result, plain = scan_of(1, feed, incremental=True), scan_of(1, feed, state=None)
    assert (kind(result), alarms(result)) == (loader.kind, [])
    assert result.tables[0].keys == plain.tables[0].keys
    assert incidents(scan_of(5, paused(feed, 1, 9))) == [("recency", "error")]


@pytest.mark.parametrize("loader", [DEBEZIUM, DAILY_SNAPSHOTS], ids=name_of)
def test_a_file_that_pins_the_creation_time_of_a_history_learns_no_lag_from_its_versions(loader):
    feed = paused(feed_of(loader), 4, 20)
    configure("version: 1\ntables:\n  orders:\n    time_column: created_at\n    grain: day\n    measures: [amount]\n")
    for day in range(5):
        result = scan_of(day, feed, incremental=True)
        assert not alarms(result) and not any(it.symptom == "backfilled" for it in result.findings)
    assert incidents(scan_of(8, feed)) == [("recency", "error")]


@pytest.mark.parametrize("loader", [FIVETRAN, DEBEZIUM, DLT_SCD2, DAILY_SNAPSHOTS, REBUILT], ids=name_of)
def test_the_file_that_init_writes_changes_no_verdict(loader):
    feed = badly_updated(feed_of(loader), 1, in_cents)
    profiler.init({"orders": table_on(0, feed)}, as_of=morning(0), config="written.yml")
    for day in (0, 1, 3):
        told, inferred = scan_of(day, feed, "told.db", config="written.yml"), scan_of(day, feed)
        assert (kind(told), alarms(told)) == (loader.kind, alarms(inferred))
    assert incidents(told) == [("values", "error")]


@pytest.mark.parametrize(
    ("loader", "business"),
    [(REPLICA, ACCOUNTS), (REBUILT, ACCOUNTS), (MELTANO, SUBSCRIPTIONS), (DLT_MERGE, ACCOUNTS), (BY_LAST_WRITE, None)],
    ids=name_of,
)
def test_updates_deletes_and_resyncs_are_no_change_to_the_past(loader, business):
    feed = feed_of(loader, business, volume=1) if business else feed_of(loader)
    feed = resynced(feed, 1) if loader.resyncs else feed
    for day in (0, 1, 2, 9):
        assert not {it.symptom for it in scan_of(day, feed).findings} & {"shrank", "rewritten", "backfilled"}


@pytest.mark.parametrize("loader", [FIVETRAN, BY_LAST_WRITE, REBUILT], ids=name_of)
@pytest.mark.parametrize(("spoil", "check"), [(in_cents, "values"), (emptied, "nulls")])
def test_a_bad_update_is_one_incident_and_its_repair_resolves_it(loader, spoil, check, hook):
    configure(WEBHOOK)
    feed = badly_updated(feed_of(loader), 0, spoil, tenths=3, repaired=2)
    results = [scan_of(day, feed, alert=True) for day in range(4)]
    assert [incidents(result) for result in results] == [[], [(check, "error")], [(check, "error")], []]
    assert [alert["event"] for alert in hook.received] == ["opened", "resolved"]


def test_a_bad_update_stays_one_incident_when_a_resync_wipes_its_stamps(hook):
    configure(WEBHOOK + "    severity: warn\n")
    feed = resynced(badly_updated(feed_of(FIVETRAN), 0, in_cents), 1)
    for day in range(5):
        scan_of(day, feed, alert=True)
    assert [alert["event"] for alert in hook.received] == ["opened", "learned"]


def test_a_whole_column_in_another_unit_stays_an_error_although_no_sound_write_is_left():
    feed = feed_of(REPLICA)
    scan_of(0, feed)
    for day in (1, 6):
        rows = table_on(day, feed)
        rows = rows.assign(amount=rows.amount * 100, updated_at=rows.updated_at.clip(lower=noon(0)))
        assert incidents(scan(day, orders=rows)) == [("values", "error")]


@pytest.mark.parametrize("loader", [REPLICA, BY_LAST_WRITE, REBUILT], ids=name_of)
@pytest.mark.parametrize(("tenths", "severity"), [(1, "warn"), (4, "error")])
def test_a_mass_hard_delete_is_reported_until_the_rows_are_back(loader, tenths, severity):
    feed = feed_of(loader)
    scan_of(0, feed)
    assert alarms(scan_of(1, deleted(feed, 0, tenths))) == [("orders", "row_count", "shrank", severity)]
    assert alarms(scan_of(2, feed)) == []


def test_the_days_after_a_mass_delete_are_no_surplus():
    feed = feed_of(REPLICA)
    scan_of(0, feed)
    for day in (1, 3):
        rows = table_on(day, feed)
        result = scan(day, orders=rows[(rows.id % 2 == 0) | (rows.created_at > noon(0))])
        assert alarms(result) == [("orders", "row_count", "shrank", "error")]


def test_a_mass_soft_delete_is_one_incident_and_purging_those_rows_is_none():
    feed = deleted(feed_of(FIVETRAN), 0, 4)
    scan_of(0, feed)
    assert alarms(scan_of(1, feed)) == [("orders", "row_count", "deleted", "error")]
    assert alarms(scan(2, orders=table_on(2, feed).query("~_fivetran_deleted"))) == []


def test_a_reloaded_table_with_no_other_time_is_stale_when_its_loads_stop():
    def loaded(day):
        return customers().assign(_loaded_at=midnight(day))

    assert "recency" in {entry.check for entry in scan(0, customers=loaded(0)).tables[0].not_evaluated}
    for day in range(1, 9):
        result = scan(day, customers=loaded(day))
        assert (kind(result), alarms(result)) == ("reloaded", [])
    assert "recency" not in {entry.check for entry in result.tables[0].not_evaluated}
    assert alarms(scan(10, customers=loaded(8))) == []
    assert alarms(scan(11, customers=loaded(8))) == [("customers", "recency", "stale", "error")]
    assert alarms(scan(12, customers=loaded(12))) == []


def both_ways(feed, rows):
    scan_of(0, feed)
    shutil.copy("state.db", "copy.db")
    quick, full = (
        scan(1, state, {"incremental": state == "state.db"}, **{feed.business.table: rows})
        for state in ("state.db", "copy.db")
    )
    assert verdicts(quick) == verdicts(full)
    assert quick.tables[0].keys == full.tables[0].keys
    for key, values in full.tables[0].profile.values.items():
        if key.column not in full.tables[0].shape.landing.own_columns:
            assert quick.tables[0].profile.values[key] == pytest.approx(values, nan_ok=True), key
    return quick


@pytest.mark.parametrize("loader", [FIVETRAN, REPLICA, BY_LAST_WRITE, REBUILT, DLT_SCD2], ids=name_of)
def test_an_incremental_scan_sees_an_update_to_one_old_day(loader):
    feed = feed_of(loader)
    writes = feed.writes
    rows = writes[writes.created_at.between(midnight(-60), midnight(-59))].drop_duplicates("entity", keep="last")
    spoiled = rows[rows.op != "d"].assign(at=noon(0), amount=lambda rows: rows.amount * 100)
    after = replace(feed, writes=pd.concat([writes, spoiled]).sort_values("at", kind="stable", ignore_index=True))
    quick = both_ways(feed, table_on(1, after))
    assert incidents(quick)
    assert ("it was read in full" if loader is REBUILT else "incremental scan") in quick.tables[0].notes[-1]


@pytest.mark.parametrize("server", ["mariadb_url", "sqlite"])
def test_it_does_so_in_other_databases(server, request):
    url = "sqlite:///shop.sqlite" if server == "sqlite" else servers.new_database(request.getfixturevalue(server))
    feed, database = badly_updated(feed_of(REPLICA, volume=0.2), 0, emptied), servers.writer(url)
    for day in (0, 1):
        table_on(day, feed).to_sql("orders", database, index=False, method="multi", chunksize=2000, if_exists="replace")
        quick = profiler.scan(url, as_of=morning(day), state="state.db", incremental=True)
    assert "older days" in quick.tables[0].notes[-1]
    assert quick.tables[0].present == profiler.scan(url, as_of=morning(1)).tables[0].present


def test_the_note_of_an_incremental_scan_names_the_clock_that_shows_updates():
    feed = feed_of(FIVETRAN)
    note = both_ways(feed, table_on(1, feed)).tables[0].notes[-1]
    assert "the checks by _fivetran_synced read the whole table" in note and "keys were checked" not in note
    assert note.endswith("would not show unless they set _fivetran_synced")


def test_an_incremental_scan_sees_an_old_version_that_is_current_again():
    feed = feed_of(DLT_SCD2)
    rows = table_on(1, feed)
    rows.loc[rows.index[rows._dlt_valid_to.notna()][:8], "_dlt_valid_to"] = pd.NaT
    assert "two_current" in {alarm[2] for alarm in alarms(both_ways(feed, rows))}


@pytest.mark.parametrize(
    ("loader", "business"), [(DEBEZIUM, ACCOUNTS), (DAILY_SNAPSHOTS, ACCOUNTS), (REPLICA, PLAYS)], ids=name_of
)
def test_an_incremental_scan_sees_a_replayed_day_on_recent_keys(loader, business):
    feed = feed_of(loader, business, volume=1).until(pd.Timestamp(morning(1)))
    landed = feed.landed(feed.sent())
    quick = both_ways(feed, feed.stored(pd.concat([landed, landed[landed.synced >= midnight(0)]])))
    assert "keys were checked on rows from" in quick.tables[0].notes[-1]
    assert ("primary_key", "error") in incidents(quick)


def test_the_labels_that_call_for_a_column_stay_out_of_the_state():
    feed = feed_of(FIVETRAN)
    writes = feed.writes.assign(status="zq" + feed.writes.status)
    feed = replace(feed, writes=writes.assign(tracking_number=writes.tracking_number.mask(writes["at"] > noon(-1))))
    for day in (0, 1):
        result = scan_of(day, feed, no_values=True, incremental=True)
    assert "zqshipped" in result.tables[0].shape.landing.due["tracking_number"].labels
    assert incidents(result) == [("nulls", "error")]
    assert "zq" not in json.dumps([{**it, "aggregates": None, "timeline": None} for it in stored_tables()])
