"""Each fault, on the clock and key of each kind."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import profiler
from benchmarks.landings import home_made, tools
from benchmarks.landings.businesses import ACCOUNTS, ORDERS, PLAYS, SHIPMENTS, SUBSCRIPTIONS, TICKETS
from benchmarks.landings.cases import CASES
from tests.landing.feeds import DAY, NOW, TODAY, alarms, feed, scan, settings

YESTERDAY = pd.Timestamp(TODAY - DAY, tz="UTC")
KINDS = {
    "updated": (SUBSCRIPTIONS, tools.FIVETRAN),
    "log": (ORDERS, tools.DEBEZIUM),
    "versions": (ORDERS, tools.FIVETRAN_HISTORY),
    "snapshots": (SUBSCRIPTIONS, home_made.DAILY_SNAPSHOTS),
    "reloaded": (ORDERS, home_made.RELOADED_AS_TEXT),
}
RUNS = [(kind, case) for kind, pair in KINDS.items() for case in CASES.values() if case.applies(*pair)]


def named(it):
    return getattr(it, "name", it)


@pytest.mark.parametrize(("kind", "case"), [run for run in RUNS if run[1].checks], ids=named)
def test_a_fault_is_one_error_of_the_right_check(kind, case):
    fed = feed(*KINDS[kind], volume=1)
    [(severity, check, *_)] = alarms(scan(case.table(fed), fed.business.table, case.as_of(fed)))
    assert severity == "error" and check in case.checks


@pytest.mark.parametrize(("kind", "case"), [run for run in RUNS if not run[1].checks and run[1].hour == 7], ids=named)
def test_a_first_load_a_resync_and_a_backfill_are_no_fault(kind, case):
    fed = feed(*KINDS[kind], volume=1)
    assert alarms(scan(case.table(fed), fed.business.table)) == []


def test_a_bad_update_to_old_rows_is_dated_by_its_write_and_its_query_finds_it(tmp_path):
    table = CASES["old-rows-nulls"].table(feed(ORDERS, tools.FIVETRAN))
    table.to_parquet(tmp_path / "orders.parquet")
    [incident] = [
        it for it in profiler.scan(tmp_path / "orders.parquet", as_of=NOW, config=False).incidents if it.active
    ]
    assert (incident.start, incident.lead.clock) == (YESTERDAY, "_fivetran_synced")
    written = table["_fivetran_synced"].between(TODAY - DAY, TODAY, inclusive="left")
    assert len(duckdb.sql(incident.query).fetchall()) == (table["country"].isna() & written).sum()


def test_a_bad_update_shows_on_its_own_day_and_just_after_a_resync():
    table = CASES["resynced"].table(feed(ORDERS, tools.FIVETRAN))
    is_hit = table["id"] % 20 == 0
    table.loc[is_hit, ["amount", "_fivetran_synced"]] = table.assign(amount=table["amount"] * 100, _fivetran_synced=NOW)
    result = scan(table)
    assert alarms(result) == [("error", "values", "amount")]
    assert "(x100)" in result.incidents[0].summary


def test_a_mass_delete_says_how_many_rows_and_its_query_finds_them(tmp_path):
    table = CASES["half-deleted"].table(feed(ORDERS, tools.FIVETRAN))
    table.to_parquet(tmp_path / "orders.parquet")
    incident = profiler.scan(tmp_path / "orders.parquet", as_of=NOW, config=False).incidents[0]
    assert "(50% of all) were deleted on Wed 15 Jul 2026" in incident.summary
    assert len(duckdb.sql(incident.query).fetchall()) == incident.lead.observed


def test_a_mass_delete_under_an_unknown_flag_is_still_an_error():
    table = CASES["half-deleted"].table(feed(TICKETS, home_made.ODD_UPSERT))
    assert ("error", "values", "gone_yn") in alarms(scan(table, "tickets"))


def test_a_replay_under_new_loader_ids_stands_out_from_the_trickle():
    fed = feed(ORDERS, tools.AIRBYTE_RAW)
    assert any("routinely repeats" in note for note in scan(fed.table()).tables[0].notes)
    replayed = CASES["twice"].table(fed)
    assert replayed["_airbyte_raw_id"].is_unique
    assert alarms(scan(replayed)) == [("error", "primary_key", "_airbyte_data.id", "_airbyte_data.updated_at")]


def test_a_replay_of_last_months_changes_is_todays_error():
    table = feed(ORDERS, tools.AIRBYTE_APPEND).table()
    again = table[table["updated_at"].dt.normalize() == TODAY - 30 * DAY].assign(_airbyte_extracted_at=TODAY)
    result = scan(pd.concat([table, again]))
    assert alarms(result) == [("error", "primary_key", "id", "updated_at")]
    assert result.incidents[0].summary.endswith("written on Thu 16 Jul 2026")


def test_events_may_be_resent_by_a_later_load_but_not_repeated_within_one():
    table = feed(PLAYS, tools.STITCH).table()
    some = table[table["_sdc_batched_at"] > table["_sdc_batched_at"].min()].iloc[:-200:60]
    resent = some.assign(_sdc_batched_at=some["_sdc_batched_at"] + pd.Timedelta(minutes=30))
    assert alarms(scan(pd.concat([table, resent]), "plays")) == []
    assert [check for _, check, *_ in alarms(scan(pd.concat([table, some]), "plays"))] == ["primary_key"]


def test_a_log_that_is_sent_again_whole_by_a_resync_has_no_duplicates():
    assert alarms(scan(CASES["resynced"].table(feed(SUBSCRIPTIONS, tools.AIRBYTE_APPEND)), "subscriptions")) == []


@pytest.mark.parametrize("copies", [5, 30])
def test_a_snapshot_that_lacks_a_sixth_of_its_rows_is_an_error_at_once(copies):
    table = feed(SUBSCRIPTIONS, home_made.DAILY_SNAPSHOTS, volume=1).table()
    table = table[table["snapshot_date"] > (TODAY - copies * DAY).date()]
    assert alarms(scan(table, "subscriptions")) == []
    partial = table[(table["snapshot_date"] < TODAY.date()) | (table["id"] % 6 > 0)]
    assert alarms(scan(partial, "subscriptions")) == [("error", "row_count")]


def test_updates_that_go_on_do_not_hide_that_new_rows_have_stopped():
    table = feed(SUBSCRIPTIONS, tools.FIVETRAN).table()
    result = scan(table[table["created"] < TODAY - 5 * DAY], "subscriptions")
    assert alarms(result) == [("error", "recency", "created")]
    assert "Older rows were still being written on Thu 16 Jul 2026" in result.incidents[0].summary


@pytest.mark.parametrize("loader", [tools.FIVETRAN, home_made.REPLICA], ids=named)
@pytest.mark.parametrize(("business", "created"), [(ORDERS, "created_at"), (TICKETS, "eingang"), (ACCOUNTS, "joined")])
def test_a_table_with_no_creation_time_is_judged_by_its_writes(business, created, loader):
    def found(case):
        return [check for _, check, *_ in alarms(scan(CASES[case].table(fed).drop(columns=created), business.table))]

    fed = feed(business, loader)
    if business is TICKETS and loader is home_made.REPLICA:
        fed = feed(business, tools.MELTANO)  # nothing but a creation time could show what `stand` is
    assert [found(case) for case in ("healthy-7h", "paused", "x100", "twice")] == [
        [],
        ["recency"],
        ["values"],
        ["primary_key"],
    ]


@pytest.mark.parametrize(
    ("loader", "pinned"),
    [
        (tools.AIRBYTE_APPEND, "time_column: created_at, grain: day, primary_key: [_airbyte_raw_id]"),
        (tools.FIVETRAN, "time_column: _fivetran_synced, grain: day, primary_key: [id]"),
        (home_made.REPLICA, "time_column: none"),
        (home_made.DAILY_SNAPSHOTS, "time_column: created_at, grain: day"),
    ],
    ids=named,
)
def test_a_pinned_time_column_or_key_still_gets_the_load_checks(loader, pinned, tmp_path):
    def found(case):
        result = scan(CASES[case].table(feed(ORDERS, loader)), config=settings(tmp_path, pinned))
        return {check for severity, check, *_ in alarms(result) if severity == "error" or case.startswith("healthy")}

    assert found("healthy-7h") == set()
    assert "recency" in found("paused")
    assert "values" in found("x100")
    assert "primary_key" in found("twice")


def test_a_date_of_birth_or_a_due_date_is_not_a_change_time():
    table = feed(SHIPMENTS, home_made.REBUILT).table().drop(columns="wh_cut")
    table["born"] = table["booked_ts"] - pd.to_timedelta(np.arange(len(table)) % 9000 + 7000, unit="D")
    shape = scan(table, "shipments").tables[0].shape
    assert (shape.time.column, shape.landing.written_at) == ("booked_ts", None)


@pytest.mark.parametrize("operation", ["d", "r"])
def test_a_diff_sees_the_rows_that_no_partition_of_a_scan_counts(operation):
    log = feed(ORDERS, tools.DEBEZIUM).table()
    is_lost = log["__op"] == operation
    [table] = profiler.diff(log, log[~is_lost], config=False).tables
    assert (table.rows.added, table.rows.removed) == (0, is_lost.sum())


@pytest.mark.parametrize("sent", ["today", "with each next load", "with other content"])
def test_repeats_that_are_steady_by_their_own_time_need_not_be_a_trickle(sent):
    table = feed(PLAYS, tools.STITCH).table()
    again = table.assign(_sdc_batched_at=table["_sdc_batched_at"] + pd.Timedelta(minutes=30))
    if sent == "today":
        again = again.iloc[::20].assign(_sdc_batched_at=again["_sdc_batched_at"].max())
    elif sent == "with other content":
        again = again.iloc[1::30].assign(play_ref=table["play_ref"].iloc[:-1:30].to_numpy())
    assert "primary_key" in [check for _, check, *_ in alarms(scan(pd.concat([table, again]), "plays"))]


def test_a_log_with_no_load_time_that_came_twice_has_duplicates():
    table = feed(ORDERS, tools.DEBEZIUM).table()
    assert ("error", "primary_key") in [alarm[:2] for alarm in alarms(scan(pd.concat([table, table])))]


def test_a_label_that_a_bad_update_puts_on_old_rows_is_new():
    table = feed(ORDERS, home_made.REPLICA).table()
    table.loc[table["id"] % 20 == 0, ["status", "updated_at"]] = ["ERR", TODAY - DAY]
    assert ("warn", "values", "status") in alarms(scan(table))


def test_writing_to_rows_that_predate_a_column_is_no_fault():
    table = feed(ORDERS, home_made.REPLICA).table()
    is_early = table["created_at"] < TODAY - 90 * DAY
    table["country"] = table["country"].mask(is_early)
    table.loc[is_early & (table["id"] % 5 == 0), "updated_at"] = TODAY - DAY
    assert alarms(scan(table)) == []


def test_a_change_time_in_the_future_is_reported():
    table = feed(ORDERS, home_made.REPLICA).table()
    table["updated_at"] += (table["updated_at"] >= TODAY - 2 * DAY) * 36500 * DAY
    assert ("warn", "values", "updated_at") in alarms(scan(table))


def test_a_young_stack_misses_a_copy_and_an_old_one_freezes():
    table = feed(SUBSCRIPTIONS, home_made.DAILY_SNAPSHOTS, volume=1).table()
    age = (TODAY - pd.to_datetime(table["snapshot_date"])).dt.days
    assert alarms(scan(table[(age < 8) & (age != 1)], "subscriptions")) == [("error", "completeness")]
    same = [table[age == 3].assign(snapshot_date=(TODAY - back * DAY).date()) for back in range(3)]
    assert alarms(scan(pd.concat([table[age >= 3], *same]), "subscriptions")) == [("warn", "recency")]
