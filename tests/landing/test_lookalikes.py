"""Healthy tables that resemble another kind, or a fault."""

from benchmarks.landings.businesses import SUBSCRIPTIONS, TICKETS
from benchmarks.landings.cases import in_cents
from benchmarks.landings.tools import DEBEZIUM, DLT_SCD2, MELTANO, STITCH
from tests.daily.loaders import badly_updated, feed_of, paused, resynced, table_on
from tests.daily.stories import alarms, orders, scan


def test_the_same_few_prices_on_every_day_are_no_snapshots():
    result = scan(0, state=None, subscriptions=table_on(0, feed_of(MELTANO, SUBSCRIPTIONS, volume=1)))
    assert (result.tables[0].shape.landing.kind, alarms(result)) == ("updated", [])


def test_a_status_that_is_as_often_open_in_old_rows_as_in_new_ones_does_not_move():
    rows = orders(0).tail(4000)
    rows = rows.assign(status=(rows.order_id.rank(ascending=False) % 6 // 2).map({0: "open", 1: "paid", 2: "failed"}))
    assert scan(0, state=None, orders=rows).tables[0].shape.landing.kind == "append"


def test_the_load_that_catches_up_after_a_pause_is_no_second_fault():
    result = scan(7, state=None, orders=table_on(7, paused(feed_of(DLT_SCD2), 3, 6)))
    assert alarms(result) == [("orders", "completeness", "gap", "error")]
    assert any("make up for the gap" in finding.message for finding in result.findings)


def test_the_stragglers_that_a_resync_left_behind_do_not_make_a_weekly_loader():
    feed = resynced(badly_updated(feed_of(STITCH, TICKETS), 12, in_cents), 9)
    [finding] = [it for it in scan(13, state=None, tickets=table_on(13, feed)).findings if it.active]
    assert "of the rows written on Sat 14 Mar 2026" in finding.message


def test_the_repair_of_a_bad_update_is_no_surplus_in_a_log():
    result = scan(8, state=None, orders=table_on(8, badly_updated(feed_of(DEBEZIUM), 1, in_cents, repaired=6)))
    assert alarms(result) == []
    assert any("as in its repair" in finding.message for finding in result.findings)
