"""One mishap for each error class, and one that breaks a total. All take a table and today's midnight."""

from __future__ import annotations

import pandas as pd

DAY = pd.Timedelta(days=1)
UNLISTED_PRODUCT = 140


def _yesterday(times: pd.Series, today: pd.Timestamp) -> pd.Series:
    return times.dt.normalize() == today - DAY


def the_warehouse_feed_stops(shipments: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    return shipments[shipments["shipped_at"] < today - 3 * DAY]


def the_app_sends_no_sessions(sessions: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    return sessions[~(_yesterday(sessions["started_at"], today) & (sessions["platform"] == "app"))]


def a_stock_count_is_skipped(inventory: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    return inventory[inventory["counted_on"] != (today - 2 * DAY).date()]


def wallets_pay_in_cents(payments: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    in_cents = _yesterday(payments["paid_at"], today) & (payments["method"] == "wallet")
    return payments.assign(amount=payments["amount"].mask(in_cents, (payments["amount"] * 100).round()))


def a_batch_of_tickets_loads_twice(tickets: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    return pd.concat([tickets, tickets[_yesterday(tickets["opened_at"], today)].head(6)])


def the_app_drops_the_country(orders: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    dropped = _yesterday(orders["ordered_at"], today) & (orders["channel"] == "app")
    return orders.assign(shipping_country=orders["shipping_country"].mask(dropped))


def a_product_sells_before_it_is_listed(items: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    early = items.index.isin(items.index[_yesterday(items["created_at"], today)][:84:7])
    return items.assign(product_id=items["product_id"].mask(early, UNLISTED_PRODUCT))


def a_discount_misses_the_order_total(items: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    reduced = _yesterday(items["created_at"], today) & (items["order_id"] % 8 == 0)
    return items.assign(unit_price=items["unit_price"].mask(reduced, (items["unit_price"] * 0.9).round(2)))


FAULTS = {
    "recency": ("shipments", the_warehouse_feed_stops),
    "row_count": ("web_sessions", the_app_sends_no_sessions),
    "completeness": ("inventory", a_stock_count_is_skipped),
    "values": ("payments", wallets_pay_in_cents),
    "primary_key": ("support_tickets", a_batch_of_tickets_loads_twice),
    "nulls": ("orders", the_app_drops_the_country),
    "relationships": ("order_items", a_product_sells_before_it_is_listed),
    "reconciliation": ("order_items", a_discount_misses_the_order_total),
}
