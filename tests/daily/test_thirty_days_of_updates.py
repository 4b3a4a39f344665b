"""A month of a table whose rows change, through a pause, a re-sync and a bad update to old rows."""

from contextlib import closing

import duckdb
import pytest

import profiler
from benchmarks.landings.cases import in_cents
from benchmarks.landings.home_made import DAILY_SNAPSHOTS, REPLICA
from benchmarks.landings.tools import DEBEZIUM, DLT_SCD2, FIVETRAN
from tests.daily.loaders import badly_updated, feed_of, paused, resynced, table_on
from tests.daily.stories import WEBHOOK, configure, morning, verdicts
from tests.engines import servers


def month_of(loader):
    feed = paused(badly_updated(feed_of(loader), 21, in_cents), 3, 6)
    return resynced(feed, 13) if loader.resyncs else feed


def alerts_over_the_month(feed, source, land, hook):
    """Those of a full scan each morning. An incremental one, with a state of its own, must say just the same."""
    configure(WEBHOOK)
    heard = {False: [], True: []}
    for today in range(30):
        land(table_on(today, feed))
        results = []
        for incremental, alerts in heard.items():
            options = {"state": f"{incremental}.db", "incremental": incremental, "alert": True}
            results.append(profiler.scan(source, as_of=morning(today), **options))
            alerts += [(today, it["event"], it["findings"][0]["check"], it["incident"]) for it in hook.received]
            hook.received.clear()
        full, quick = results
        assert verdicts(quick) == verdicts(full), f"day {today}"
        assert full.table("orders").shape.landing.kind == feed.loader.kind
        assert today != 2 or "incremental scan" in quick.table("orders").notes[-1]
    assert heard[True] == heard[False]
    incidents = [alert[3] for alert in heard[False]]
    assert incidents[::2] == incidents[1::2] or len(incidents) % 2
    return [alert[:3] for alert in heard[False]]


@pytest.mark.parametrize(("loader", "stale"), [(FIVETRAN, 5), (REPLICA, 4)], ids=["fivetran", "replica"])
def test_an_upserted_table_in_postgres_alerts_once_for_each_fault(loader, stale, postgres_url, hook):
    url = servers.new_database(postgres_url)
    database, feed = servers.writer(url), month_of(loader)
    stored = table_on(0, feed).head(0)
    stored.to_sql("orders", database, index=False)

    def upsert(rows):
        nonlocal stored
        kept = stored.merge(rows).id
        with closing(database.raw_connection()) as connection, connection.cursor() as cursor:
            cursor.execute("DELETE FROM orders WHERE id = ANY(%s)", [stored.id[~stored.id.isin(kept)].tolist()])
            with cursor.copy("COPY orders FROM STDIN (FORMAT csv)") as copy:
                copy.write(rows[~rows.id.isin(kept)].to_csv(index=False, header=False))
        stored = rows

    alerts = alerts_over_the_month(feed, url, upsert, hook)
    assert [alert[1:] for alert in alerts] == [
        ("opened", "recency"),
        ("resolved", "recency"),
        ("opened", "values"),
        ("learned", "values"),
    ]
    assert [alert[0] for alert in alerts[:3]] == [stale, 7, 22]


@pytest.mark.parametrize("loader", [DEBEZIUM, DLT_SCD2, DAILY_SNAPSHOTS], ids=lambda loader: loader.name)
def test_logs_and_snapshots_in_duckdb_alert_once_for_each_fault(loader, hook):
    def load(rows):
        with duckdb.connect("warehouse.duckdb") as connection:
            connection.register("landed", rows).execute("CREATE OR REPLACE TABLE orders AS FROM landed")

    alerts = alerts_over_the_month(month_of(loader), "warehouse.duckdb", load, hook)
    [pause, update] = [alert for alert in alerts if alert[1] not in ("resolved", "learned")]
    assert pause[0] in (4, 5, 6) and pause[1:] == ("opened", "recency")
    assert update[0] in (22, 23) and update[1:] == ("opened", "values")
