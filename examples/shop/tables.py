"""The shop when nothing is wrong."""

from __future__ import annotations

import numpy as np
import pandas as pd

from examples.shop.changing import baskets, returns
from examples.shop.dice import Dice

COUNTRIES = {"GB": 46, "DE": 20, "FR": 14, "NL": 11, "IE": 9}
CATALOGUE = {
    "kitchen": {"mug": 12, "teapot": 34, "serving bowl": 28, "butter dish": 18},
    "living": {"vase": 39, "candle holder": 16, "table lamp": 64, "picture frame": 22},
    "garden": {"planter": 26, "watering can": 31, "lantern": 44, "bird feeder": 19},
}
COLOURS = ("White", "Sage", "Charcoal")
WAITING_LIST = pd.Timedelta(days=28)  # customers could sign up this long before the first order
TIME_COLUMNS = {
    "customers": "signed_up_at",
    "orders": "ordered_at",
    "order_items": "created_at",
    "payments": "paid_at",
    "shipments": "shipped_at",
    "support_tickets": "opened_at",
    "web_sessions": "started_at",
}


def healthy_tables(opened: pd.Timestamp, now: pd.Timestamp, seed: int) -> dict[str, pd.DataFrame]:
    dice = Dice(seed)
    days = pd.date_range(opened, now.normalize())
    products = _products()
    customers = _customers(dice, pd.date_range(opened - WAITING_LIST, now.normalize()))
    orders = _orders(dice, days, customers)
    items = _order_items(dice, orders, products)
    totals = (items["quantity"] * items["unit_price"]).groupby(items["order_id"]).sum()
    orders["total"] = totals.round(2).to_numpy()
    tables = {
        "baskets": baskets(dice, days, now),
        "customers": customers,
        "inventory": _inventory(dice, days[:-1], products),
        "order_items": items,
        "orders": orders,
        "payments": _payments(dice, orders),
        "products": products,
        "returns": returns(dice, days, now),
        "shipments": _shipments(dice, orders),
        "support_tickets": _support_tickets(dice, days, customers),
        "web_sessions": _web_sessions(dice, days),
    }
    for name, column in TIME_COLUMNS.items():
        tables[name] = tables[name][tables[name][column] <= now].reset_index(drop=True)
    return tables


def _products() -> pd.DataFrame:
    rows = [
        (f"{colour} {thing}", category, price - 0.05)
        for category, things in CATALOGUE.items()
        for thing, price in things.items()
        for colour in COLOURS
    ]
    products = pd.DataFrame(rows, columns=["title", "category", "list_price"])
    products.insert(0, "product_id", 101 + products.index)
    return products


def _customers(dice: Dice, days: pd.DatetimeIndex) -> pd.DataFrame:
    times = dice.times("sign-ups", days, (34, 32, 31, 31, 29, 25, 30))
    ids = 1 + np.arange(len(times))
    return pd.DataFrame(
        {
            "customer_id": ids,
            "email": [f"customer{number}@example.com" for number in ids],
            "country": dice.pick("home", len(times), COUNTRIES),
            "signed_up_at": times,
        }
    )


def _known_customers(dice: Dice, name: str, times: pd.DatetimeIndex, customers: pd.DataFrame) -> pd.DataFrame:
    """For each moment, a customer who had signed up by then."""
    return customers.iloc[dice.between(name, len(times), 0, customers["signed_up_at"].searchsorted(times))]


def _orders(dice: Dice, days: pd.DatetimeIndex, customers: pd.DataFrame) -> pd.DataFrame:
    times = dice.times("orders", days, (132, 124, 120, 118, 106, 84, 110))
    count = len(times)
    buyers = _known_customers(dice, "buyer", times, customers)
    is_collected = dice.uniform("click and collect", count) < 0.04
    return pd.DataFrame(
        {
            "order_id": 100_001 + np.arange(count),
            "customer_id": buyers["customer_id"].to_numpy(),
            "ordered_at": times,
            "channel": dice.pick("order channel", count, {"web": 48, "app": 44, "phone": 8}),
            "shipping_country": buyers["country"].mask(is_collected).to_numpy(),
        }
    )


def _order_items(dice: Dice, orders: pd.DataFrame, products: pd.DataFrame) -> pd.DataFrame:
    parents = orders.loc[orders.index.repeat(dice.pick("basket", len(orders), {1: 55, 2: 32, 3: 13}))]
    count = len(parents)
    bought = products.iloc[dice.between("product", count, 0, len(products))]
    return pd.DataFrame(
        {
            "order_item_id": 500_001 + np.arange(count),
            "order_id": parents["order_id"].to_numpy(),
            "product_id": bought["product_id"].to_numpy(),
            "quantity": dice.pick("quantity", count, {1: 72, 2: 21, 3: 7}),
            "unit_price": bought["list_price"].to_numpy(),
            "created_at": parents["ordered_at"].to_numpy(),
        }
    )


def _payments(dice: Dice, orders: pd.DataFrame) -> pd.DataFrame:
    count = len(orders)
    return pd.DataFrame(
        {
            "payment_id": 900_001 + np.arange(count),
            "order_id": orders["order_id"],
            "paid_at": orders["ordered_at"] + pd.to_timedelta(dice.between("checkout", count, 5, 180), unit="s"),
            "method": dice.pick("method", count, {"card": 56, "wallet": 34, "voucher": 10}),
            "amount": orders["total"],
        }
    )


def _shipments(dice: Dice, orders: pd.DataFrame) -> pd.DataFrame:
    """Orders leave on the next day, while the warehouse is open."""
    posted = orders[orders["shipping_country"].notna()]
    count = len(posted)
    after_midnight = pd.to_timedelta(dice.between("dispatch", count, 7 * 3600, 19 * 3600), unit="s")
    shipments = pd.DataFrame(
        {
            "order_id": posted["order_id"],
            "shipped_at": posted["ordered_at"].dt.normalize() + pd.Timedelta(days=1) + after_midnight,
            "service": dice.pick("service", count, {"standard": 70, "express": 22, "locker": 8}),
            "weight_kg": dice.stream("weight").lognormal(0.3, 0.4, count).round(2),
        }
    ).sort_values(["shipped_at", "order_id"])
    shipments.insert(0, "shipment_id", [f"SH{number:07}" for number in range(1, count + 1)])
    return shipments


def _support_tickets(dice: Dice, days: pd.DatetimeIndex, customers: pd.DataFrame) -> pd.DataFrame:
    times = dice.times("tickets", days, (62, 56, 52, 50, 47, 33, 36))
    count = len(times)
    return pd.DataFrame(
        {
            "ticket_id": 70_001 + np.arange(count),
            "customer_id": _known_customers(dice, "asker", times, customers)["customer_id"].to_numpy(),
            "opened_at": times,
            "topic": dice.pick("topic", count, {"delivery": 42, "returns": 27, "product": 19, "billing": 12}),
        }
    )


def _web_sessions(dice: Dice, days: pd.DatetimeIndex) -> pd.DataFrame:
    times = dice.times("sessions", days, (300, 290, 280, 275, 255, 240, 295))
    count = len(times)
    return pd.DataFrame(
        {
            "session_id": [f"{number:013x}" for number in dice.between("session", count, 0, 16**13)],
            "started_at": times,
            "platform": dice.pick("platform", count, {"app": 62, "desktop": 26, "tablet": 12}),
            "pages_viewed": dice.stream("pages").geometric(0.25, count),
        }
    )


def _inventory(dice: Dice, days: pd.DatetimeIndex, products: pd.DataFrame) -> pd.DataFrame:
    """Stock is counted at the end of each day, so the newest count is yesterday's."""
    count = len(days) * len(products)
    return pd.DataFrame(
        {
            "counted_on": days.repeat(len(products)).date,
            "product_id": np.tile(products["product_id"], len(days)),
            "units_in_stock": dice.between("stock", count, 60, 180),
        }
    )
