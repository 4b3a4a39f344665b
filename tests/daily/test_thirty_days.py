"""A month in the example shop, scanned each day: once in full, and once incrementally with alerts."""

from datetime import date, datetime, timedelta

import pandas as pd

import profiler
from examples.shop import make_shop
from examples.shop.tables import TIME_COLUMNS
from tests.daily.stories import configure, verdicts

FIRST = datetime(2026, 4, 6)
TABLES = ("customers", "orders", "payments", "products", "shipments", "support_tickets", "web_sessions")


def day(number):
    return FIRST + timedelta(days=number)


def during(times, first, last):
    return (times >= day(first)) & (times < day(last + 1))


def shop_on(today, whole):
    now = day(today) + timedelta(hours=14)
    shop = {name: whole[name] for name in TABLES}
    shop |= {name: shop[name][shop[name][TIME_COLUMNS[name]] <= now] for name in TABLES if name in TIME_COLUMNS}
    # An outage: the warehouse reports nothing for three days, and those rows never come.
    shop["shipments"] = shop["shipments"][~during(shop["shipments"].shipped_at, 3, 5)]
    # A late backfill: most of one day's payments arrive a week after it.
    payments = shop["payments"]
    if today < 17:
        shop["payments"] = payments[~(during(payments.paid_at, 10, 10) & (payments.payment_id % 4 > 0))]
    if today >= 19:
        shop["products"] = shop["products"].drop(columns="category")
    # A promotion: four days with three times the visitors.
    visitors = shop["web_sessions"][during(shop["web_sessions"].started_at, 22, 25)]
    more = [visitors.assign(session_id=visitors.session_id.map(lambda id_, n=n: _another(id_, n))) for n in (1, 2)]
    shop["web_sessions"] = pd.concat([shop["web_sessions"], *more])
    return shop, now


def _another(session_id, copy):
    return session_id + copy * 10**7 if isinstance(session_id, int) else f"{session_id[:-1]}{'xyz'[copy]}"


def test_each_incident_alerts_once_and_resolves_once_and_incremental_scans_agree(hook):
    configure("# The shop\nalerts:\n  - webhook: ${HOOK_URL}\n")
    whole = make_shop(day(31), faults=(), opened=date(2026, 1, 12))
    heard, exit_codes = [], []
    for today in range(30):
        shop, now = shop_on(today, whole)
        quick = profiler.scan(shop, as_of=now, state="quick.db", incremental=True, alert=True)
        full = profiler.scan(shop, as_of=now, state="full.db")
        assert verdicts(quick) == verdicts(full), f"day {today}"
        assert today == 0 or any("incremental scan" in note for note in quick.table("orders").notes)
        exit_codes.append(quick.exit_code())
        for alert in hook.received[len(heard) :]:
            heard.append((today, alert["event"], alert["table"], alert["findings"][0]["check"]))
            if (alert["event"], alert["table"]) == ("opened", "web_sessions"):
                profiler.accept(alert["incident"], shop, state="quick.db", reason="Spring sale", until=day(25).date())

    assert heard == [
        (4, "opened", "shipments", "recency"),
        (10, "opened", "payments", "row_count"),  # on the day itself, by the orders that lack one
        (11, "resolved", "shipments", "row_count"),  # orders wait two days for theirs, and are judged that much later
        (15, "resolved", "payments", "row_count"),
        (19, "opened", "products", "schema"),
        (22, "learned", "products", "schema"),
        (23, "opened", "web_sessions", "row_count"),
        (24, "resolved", "web_sessions", "row_count"),
    ]
    assert len({(alert["table"], alert["incident"]) for alert in hook.received}) == 4
    assert [today for today, code in enumerate(exit_codes) if code] == [*range(4, 15), 19, 20, 21, 23]
    history = {(finding.table, finding.symptom): finding.severity for finding in full.findings}
    assert history["payments", "backfilled"] == history["web_sessions", "high"] == "info"
    assert ("payments", "low") not in history
