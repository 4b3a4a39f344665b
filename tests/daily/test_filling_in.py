"""Columns that fill in after their row has come, in tables that have no change time to show it."""

from datetime import timedelta

import pandas as pd
import pytest

from tests.daily.loaders import feed_of, replica_without, stopped, table_on
from tests.daily.stories import WEBHOOK, alarms, configure, morning, on, orders, scan

BARE, WITH_STATUS = replica_without("updated_at", "status"), replica_without("updated_at")


def waits(result):
    return result.tables[0].shape.settles_after


@pytest.mark.parametrize("incremental", [False, True])
def test_a_column_that_was_seen_filling_in_goes_quiet_and_alarms_again_when_it_stops(incremental, hook):
    configure(WEBHOOK)
    feed, heard = stopped(feed_of(BARE), 10, 18), []
    for day in range(21):
        result = scan(day, options={"incremental": incremental, "alert": True}, orders=table_on(day, feed))
        heard += [(day, it["event"], *it["findings"][0]["columns"]) for it in hook.received]
        hook.received.clear()
    assert sorted(heard) == [
        (0, "opened", "amount_paid"),
        (0, "opened", "tracking_number"),
        (3, "learned", "amount_paid"),
        (3, "learned", "tracking_number"),
        (13, "opened", "tracking_number"),
        (19, "resolved", "tracking_number"),
    ]
    assert result.tables[0].shape.landing.kind == "updated"
    assert waits(result)["tracking_number"] < timedelta(days=8)


def test_the_wait_that_a_status_shows_does_not_grow_while_nothing_ships():
    feed = stopped(feed_of(WITH_STATUS), 0)
    first = scan(0, orders=table_on(0, feed))
    later = scan(12, orders=table_on(12, feed))
    assert waits(scan(12, state=None, orders=table_on(12, feed)))["tracking_number"] > timedelta(days=12)
    assert waits(later) == waits(first)
    assert ("orders", "nulls", "missing", "error") in alarms(later)


def with_invoice(day, stopped_on=999):
    """Each order is invoiced 4 to 20 days after it was placed."""
    rows = orders(day)
    invoiced = rows.ordered_at + pd.to_timedelta(4 + rows.order_id % 17, unit="D")
    return rows.assign(invoice=("R" + rows.order_id.astype(str)).where(invoiced <= morning(min(day, stopped_on))))


def test_young_rows_are_held_against_those_that_were_as_young_and_the_stop_keeps_its_id():
    ids = set()
    for day in range(18):
        result = scan(day, orders=with_invoice(day, stopped_on=10))
        stalls = [it for it in result.findings if "at that age" in it.message]
        assert bool(alarms(result)) == (day < 3) or day > 10
        ids |= {it.id for it in stalls}
    assert ("orders", "nulls", "missing", "error") in alarms(result)
    assert len(ids) == 1


def test_a_repair_teaches_nothing_even_if_it_takes_two_days():
    def broken(day, first, last):
        rows = orders(day)
        return rows.assign(amount=rows.amount.mask(on(rows, first, last)))

    scan(0, orders=broken(0, -4, 0))
    scan(1, orders=broken(1, -2, -1))
    scan(2, orders=orders(2))
    result = scan(3, orders=broken(3, 2, 3))
    assert (waits(result), alarms(result)) == ({}, [("orders", "nulls", "missing", "error")])
