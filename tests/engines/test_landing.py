"""Tables whose rows change get the same verdicts wherever they are stored."""

import pytest

from benchmarks.landings import home_made, tools
from benchmarks.landings.businesses import ORDERS, SUBSCRIPTIONS
from benchmarks.landings.cases import CASES
from tests.landing.feeds import NOW, alarms, feed, scan

RUNS = [
    (ORDERS, tools.FIVETRAN, "old-rows-nulls"),
    (ORDERS, tools.FIVETRAN, "half-deleted"),
    (ORDERS, tools.DEBEZIUM, "twice"),
    (ORDERS, tools.AIRBYTE_APPEND, "resynced"),
    (ORDERS, tools.DBT_SNAPSHOT, "two-current"),
    (ORDERS, tools.FIVETRAN_HISTORY, "half-deleted"),
    (SUBSCRIPTIONS, home_made.DAILY_SNAPSHOTS, "partly-lost"),
]


@pytest.mark.parametrize(("business", "loader", "case"), RUNS, ids=[f"{it[1].name}-{it[2]}" for it in RUNS])
def test_a_feed_gets_the_same_kind_and_alarms(place, business, loader, case):
    table = CASES[case].table(feed(business, loader, volume=0.2))
    place.add(business.table, table)
    result, expected = place.scan(as_of=NOW.isoformat()), scan(table, business.table)
    assert (result.tables[0].error, result.tables[0].shape.landing.kind) == (None, loader.kind)
    assert alarms(result) == alarms(expected)
    assert bool(alarms(result)) == bool(CASES[case].checks)
