"""A rental business whose tables add up, and the ways in which they stop doing so."""

from datetime import datetime

import numpy as np
import pandas as pd

NOW = datetime(2026, 5, 12, 7)
DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)


def business(now=NOW, days=63):
    """Lines have no time. A booking's price is the sum of its lines, and is charged within half an hour."""
    random = np.random.default_rng(11)
    opened = pd.Timestamp(now).normalize() - days * DAY
    counts = (130 * random.lognormal(0, 0.2, days + 1)).astype(int)
    seconds = np.sort(np.repeat(np.arange(days + 1) * 86400, counts) + random.integers(0, 86400, counts.sum()))
    bookings = pd.DataFrame({"booked_at": opened + pd.to_timedelta(seconds, unit="s")}).query("booked_at < @now")
    bookings.insert(0, "booking_id", 5000 + bookings.index)
    bookings["returned_at"] = bookings["booked_at"] + pd.to_timedelta(random.integers(60, 3000, len(bookings)), "s")
    lines = bookings.loc[bookings.index.repeat(random.integers(1, 5, len(bookings))), ["booking_id"]]
    lines = lines.reset_index(drop=True)
    lines.insert(0, "line_id", 10**6 + random.permutation(len(lines)))
    lines["hours"] = random.integers(1, 5, len(lines))
    lines["rate"] = random.lognormal(2, 0.4, len(lines)).round(2)
    lines["cost"] = (lines["hours"] * lines["rate"]).round(2)
    bookings["price"] = lines.groupby("booking_id")["cost"].sum().round(2).to_numpy()
    charges = pd.DataFrame(
        {
            "charge_id": 10**7 + random.permutation(9 * len(bookings))[: len(bookings)],
            "booking_id": bookings["booking_id"],
            "charged_at": bookings["booked_at"] + pd.to_timedelta(random.integers(5, 1800, len(bookings)), "s"),
            "amount": bookings["price"],
        }
    ).query("charged_at < @now")
    entry = charges.drop(columns="booking_id").set_axis(["entry_id", "posted_at", "amount"], axis=1)
    entry["entry_id"] = 10**8 + entry.index
    ledger = pd.concat([entry.assign(account="bank"), entry.assign(account="sales", amount=-entry["amount"])])
    return {"bookings": bookings, "lines": lines, "charges": charges, "ledger": ledger.reset_index(drop=True)}


def is_recent(tables, name, now=NOW):
    """Rows of the bookings since the start of the day before yesterday."""
    rows, since = tables[name], pd.Timestamp(now).normalize() - 2 * DAY
    if name == "ledger":
        return rows["posted_at"] >= since
    return rows["booking_id"] >= tables["bookings"].query("booked_at >= @since")["booking_id"].min()


def _without(name, every=1, of="booking_id", also=lambda rows: True):
    return name, lambda rows, recent: rows[~(recent & (rows[of] % every == 0) & also(rows))]


def _changed(name, column, change, every=1):
    def fault(rows, recent):
        return rows.assign(
            **{column: rows[column].mask(recent & (rows["booking_id"] % every == 0), change(rows[column]))}
        )

    return name, fault


FAULTS = {
    "lines stop": _without("lines"),
    "lines lose a column": _changed("lines", "hours", lambda values: np.nan),
    "no charge": _without("charges", 7),
    "charges fall short": _changed("charges", "amount", lambda values: (values * 0.92).round(2)),
    "price is not its lines": _changed("bookings", "price", lambda values: (values * 1.05).round(2)),
    "rate is not in the cost": _changed("lines", "rate", lambda values: (values * 1.04).round(2)),
    "ends first": _changed("bookings", "returned_at", lambda values: values - 3 * HOUR, 9),
    "half an entry": _without("ledger", 16, "entry_id", lambda rows: rows["account"] == "sales"),
}


def broken(fault, now=NOW):
    tables, (name, change) = business(now), FAULTS[fault]
    return tables | {name: change(tables[name], is_recent(tables, name, now))}


def active(result):
    return [incident for incident in result.incidents if incident.active and incident.severity != "info"]
