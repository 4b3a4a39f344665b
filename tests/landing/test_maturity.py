"""Columns that fill in and statuses that move."""

import numpy as np
import pytest

from benchmarks.landings import home_made, tools
from benchmarks.landings.businesses import ACCOUNTS, ORDERS, SHIPMENTS
from benchmarks.landings.cases import CASES
from tests.landing.feeds import DAY, TODAY, alarms, feed, scan

# What is left of the orders, of their status and their change time.
CLUES = {
    "both": lambda table: table,
    "status": lambda table: table.drop(columns="updated_at"),
    "change time": lambda table: table.drop(columns="status"),
    "foreign status": lambda table: table.drop(columns="updated_at").rename(columns={"status": "etape"}),
}


def orders(case="healthy-7h"):
    return CASES[case].table(feed(ORDERS, home_made.REPLICA))


@pytest.mark.parametrize("clues", CLUES)
def test_columns_that_fill_in_raise_no_alarm_and_blind_no_other(clues):
    result = scan(CLUES[clues](orders()))
    assert alarms(result) == []
    assert {*result.tables[0].shape.settles_after} - {"status", "etape"} == {"amount_paid", "tracking_number"}
    assert alarms(scan(CLUES[clues](orders("nulls")))) == [("error", "nulls", "country")]


@pytest.mark.parametrize("days", [1, 2, 4, 8])
@pytest.mark.parametrize("clues", CLUES)
def test_a_column_that_new_rows_lack_through_a_fault_is_not_taken_to_fill_in(clues, days):
    table = orders()
    table["country"] = table["country"].mask(table["created_at"] >= TODAY - days * DAY)
    assert ("error", "nulls", "country") in alarms(scan(CLUES[clues](table)))


def test_a_label_that_new_rows_lack_through_a_fault_is_not_taken_for_a_stage():
    table = orders()
    table = table[(table["country"] != "GB") | (table["created_at"] < TODAY - 3 * DAY)]
    assert any("no rows with 'GB'" in it.message for it in scan(table).findings if it.active)


@pytest.mark.parametrize("clues", ["both", "status"])
def test_a_status_moves_but_is_never_missing(clues):
    table = orders()
    table["status"] = table["status"].mask((table["updated_at"] >= TODAY - DAY) & (table["id"] % 3 > 0))
    assert ("error", "nulls", "status") in alarms(scan(CLUES[clues](table)))


def test_shipped_rows_without_a_tracking_number_show_at_once():
    table = orders()
    table["tracking_number"] = table["tracking_number"].mask(table["updated_at"] >= TODAY - DAY)
    result = scan(table)
    assert alarms(result) == [("error", "nulls", "tracking_number")]
    assert "whose status calls for it" in result.incidents[0].summary


@pytest.mark.parametrize("clues", ["both", "change time"])
def test_when_shipping_stops_that_is_caught(clues):
    assert ("error", "nulls", "tracking_number") in alarms(scan(CLUES[clues](orders("stage-stopped"))))


def test_a_later_time_shows_a_stop_without_any_change_time():
    table = CASES["stage-stopped"].table(feed(SHIPMENTS, home_made.REBUILT))
    assert [(severity, check) for severity, check, *_ in alarms(scan(table, "shipments"))] == [("error", "nulls")]


def test_counters_that_grow_with_a_rows_age_raise_no_alarm():
    result = scan(feed(ACCOUNTS, tools.FIVETRAN, volume=1).table(), "accounts")
    assert alarms(result) == []
    assert {"visits", "stored_mb"} <= {*result.tables[0].shape.settles_after} - {"credit_limit"}


def test_nulls_that_only_follow_the_mix_of_labels_are_blamed_on_none():
    table = orders().drop(columns=["updated_at", "status", "amount_paid", "tracking_number"])
    is_new = table["created_at"] >= TODAY - DAY
    table["channel"] = np.where(table["id"] % 10 < np.where(is_new, 8, 1), "store", "web")
    table["country"] = table["country"].mask(
        ((table["channel"] == "store") & (table["id"] % 7 > 0)) | (~is_new & (table["id"] % 50 == 9))
    )
    [incident] = [it for it in scan(table).incidents if it.lead.check == "nulls"]
    assert not any("web" in cause for cause in incident.causes)


def test_a_vast_bad_update_does_not_teach_that_shipped_rows_may_lack_a_number():
    table = orders()
    table.loc[(table["id"] % 5 < 2) & (table["status"] == "shipped"), ["tracking_number", "updated_at"]] = [None, TODAY]
    assert ("error", "nulls", "tracking_number") in alarms(scan(table))


def test_a_status_that_all_new_rows_begin_with_is_news_if_old_rows_began_otherwise():
    table = orders()
    table["status"] = table["status"].mask(table["created_at"] >= TODAY - 2 * DAY, "unknown")
    assert "status" in {name for it in scan(table).findings if it.active for name in it.columns}
