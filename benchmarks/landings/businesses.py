"""The simulated applications."""

from __future__ import annotations

import numpy as np
import pandas as pd

from benchmarks.landings.writes import (
    DAY,
    OFFICE_HOURS,
    Business,
    Rng,
    after,
    arrivals,
    created,
    in_order,
    later,
    on_working_days,
    pick,
    uuids,
)


def orders(rng: Rng, end: pd.Timestamp, volume: float) -> pd.DataFrame:
    """Paid within two days and shipped within a week. Two columns are empty until then."""
    at = arrivals(rng, end, 150, 200 * volume)
    placed = created(at).assign(id=at.index + 10_001, created_at=at, status="placed")
    placed["customer_id"] = rng.integers(1, 6000, len(at))
    placed["country"] = pick(rng, placed, {"US": 0.5, "GB": 0.2, "DE": 0.12, "FR": 0.1, "CA": 0.08})
    placed["amount"] = rng.lognormal(4, 0.6, len(at)).round(2)
    paid = later(placed, rng, 0.98, (0.01, 2)).assign(status="paid", amount_paid=lambda rows: rows["amount"])
    shipped = later(paid, rng, 0.99, (1, 5))
    shipped = shipped.assign(status="shipped", tracking_number="1Z" + (shipped["id"] * 7919).astype(str))
    refunded = later(shipped, rng, 0.04, (3, 25)).assign(status="refunded")
    return in_order(placed, paid, shipped, refunded, later(placed.drop(paid.index), rng, 0.5, (3, 6), "d"))


def subscriptions(rng: Rng, end: pd.Timestamp, volume: float) -> pd.DataFrame:
    """Each is written again every 30 days until it is cancelled, so most writes are to old rows."""
    at = arrivals(rng, end, 330, 35 * volume)
    live = created(at).assign(id=at.index + 501, created=at, status="active")
    live["plan"] = pick(rng, live, {"basic": 0.6, "team": 0.3, "business": 0.1})
    live["price"] = live["plan"].map({"basic": 9.0, "team": 19.0, "business": 49.0}) * rng.integers(1, 4, len(at))
    writes = [live := live.assign(current_period_end=at + 30 * DAY)]
    for _ in range(11):
        due = later(live, rng, 1, (30, 30))
        leaves = rng.random(len(due)) < 0.08
        live = due[~leaves].assign(current_period_end=lambda rows: rows["at"] + 30 * DAY)
        writes += [live, due[leaves].assign(status="canceled", canceled_at=lambda rows: rows["at"])]
    return in_order(*writes)


def tickets(rng: Rng, end: pd.Timestamp, volume: float) -> pd.DataFrame:
    """A German help desk. Only the quick ones among the newest tickets have a resolution time yet. Spam is deleted."""
    at = arrivals(rng, end, 140, 130 * volume, weekend=0.35)
    new = created(at).assign(vorgang_nr=at.index + 700_000, eingang=at, lage="neu")
    new["kanal"] = pick(rng, new, {"mail": 0.55, "telefon": 0.25, "chat": 0.2})
    new["dringlichkeit"] = pick(rng, new, {1: 0.1, 2: 0.3, 3: 0.6})
    new["warenwert"] = rng.gamma(3, 40, len(at)).round(2)
    taken = later(new, rng, 0.96, (0.005, 0.4))
    taken = taken.assign(lage="in_arbeit", bearbeiter=pd.array(rng.integers(100, 125, len(taken)), "Int64"))
    waiting = later(taken, rng, 0.3, (0.02, 1)).assign(lage="wartet_auf_kunde")
    unsolved = pd.concat([taken.drop(waiting.index), waiting]).sample(frac=0.98, random_state=rng)
    solved = after(unsolved, rng.lognormal(0, 1.1, len(unsolved)))
    minutes = ((solved["at"] - solved["eingang"]).dt.total_seconds() // 60).astype("Int64")
    solved = solved.assign(lage="erledigt", erledigt_am=solved["at"], dauer_min=minutes)
    rated = later(solved, rng, 0.3, (0.1, 4))
    rated["note"] = pd.array(pick(rng, rated, {1: 0.45, 2: 0.3, 3: 0.1, 4: 0.05, 5: 0.1}), "Int64")
    return in_order(new, taken, waiting, solved, rated, later(new.drop(taken.index), rng, 1, (0.01, 1), "d"))


def accounts(rng: Rng, end: pd.Timestamp, volume: float) -> pd.DataFrame:
    """Each visit rewrites the row and raises its counters. Most accounts come a few times, and a few come daily."""
    at = arrivals(rng, end, 240, 45 * volume, weekend=0.6)
    new = created(at).assign(account_uid=uuids(pd.Series(at.index + 10**9)), joined=at)
    new["region"] = pick(rng, new, {"amer": 0.45, "emea": 0.35, "apac": 0.2})
    new["credit_limit"] = rng.lognormal(6, 0.5, len(at)).round(-1)
    new = new.assign(visits=0, stored_mb=0.0, verified=False)
    days = 250
    per_day = np.minimum(0.012 * rng.pareto(1.3, len(at)), 1.5)
    habit = new.loc[new.index.repeat(rng.poisson(per_day * days))]
    visits = in_order(later(new, rng, 0.8, (0.001, 2)), after(habit, rng.uniform(0, days, len(habit))))
    visits = visits.drop_duplicates(["entity", "at"], ignore_index=True)
    uploads = pd.Series(rng.lognormal(1, 1.5, len(visits))).groupby(visits["entity"])
    visits = visits.assign(
        visits=uploads.cumcount() + 1, stored_mb=uploads.cumsum().round(1), verified=True, last_seen=visits["at"]
    )
    return in_order(new, visits, later(new[~new["entity"].isin(visits["entity"])], rng, 0.6, (30, 31), "d"))


def invoices(rng: Rng, end: pd.Timestamp, volume: float) -> pd.DataFrame:
    """An ERP's ledger: office hours, dates without times, a due date ahead, and payment weeks later."""
    at = arrivals(rng, end, 220, 110 * volume, weekend=0, hours=OFFICE_HOURS)
    number = "INV-" + at.dt.year.astype(str) + "-" + pd.Series(at.index + 4000).astype(str).str.zfill(6)
    issued = created(at).assign(DocNo=number, DocDate=at.dt.date, DueDate=(at + 30 * DAY).dt.date, DocState="O")
    issued["Debtor"] = [f"C{debtor:05}" for debtor in rng.zipf(1.3, len(at)) % 900]
    issued["Currency"] = pick(rng, issued, {"EUR": 0.8, "CHF": 0.12, "GBP": 0.08})
    issued["NetTotal"] = rng.lognormal(6.5, 0.8, len(at)).round(2)
    issued = issued.assign(Balance=issued["NetTotal"], DunningLevel=0)
    voided = issued.sample(frac=0.01, random_state=rng)
    valid = issued.drop(voided.index)
    wait = pd.Series(3 + rng.gamma(6, 4, len(valid)).round(), valid.index)
    is_late = wait > 42  # a weekend cannot then put the payment before the reminder
    reminded = on_working_days(after(valid[is_late], np.full(is_late.sum(), 35))).assign(DunningLevel=1)
    paid = on_working_days(after(valid, wait.to_numpy())).assign(DunningLevel=is_late.astype(int))
    paid = paid.assign(DocState="C", Balance=0.0, ClearedOn=paid["at"].dt.date).sample(frac=0.98, random_state=rng)
    return in_order(issued, reminded, paid, on_working_days(later(voided, rng, 1, (0.01, 0.05), "d")))


def shipments(rng: Rng, end: pd.Timestamp, volume: float) -> pd.DataFrame:
    """No status: each stage sets its own timestamp. Nothing moves on Sundays."""
    at = arrivals(rng, end, 120, 160 * volume, weekend=0.5)
    booked = created(at).assign(waybill=4_400_000_000 + at.index * 7 + rng.integers(7, size=len(at)), booked_ts=at)
    booked["carrier"] = pick(rng, booked, {"dhl": 0.4, "ups": 0.3, "gls": 0.2, "dpd": 0.1})
    booked["weight_kg"] = rng.lognormal(0.7, 0.7, len(at)).round(2)
    booked["promised_ts"] = at.dt.normalize() + 6.75 * DAY
    collected = on_working_days(later(booked, rng, 0.985, (0.1, 1.2)), 6)
    collected = collected.assign(collected_ts=collected["at"], freight=(4 + 1.1 * collected["weight_kg"]).round(2))
    found = collected.sample(frac=0.995, random_state=rng)
    delivered = on_working_days(after(found, 0.7 + rng.gamma(2, 0.9, len(found))), 6)
    delivered["handed_over_ts"] = delivered["at"]
    delivered["left_with"] = pick(rng, delivered, {"recipient": 0.7, "neighbour": 0.1, "locker": 0.2})
    return in_order(booked, collected, delivered, later(booked.drop(collected.index), rng, 1, (1, 3), "d"))


def plays(rng: Rng, end: pd.Timestamp, volume: float) -> pd.DataFrame:
    """Events that never change. Devices that were offline send theirs some hours late."""
    began = arrivals(rng, end, 110, 260 * volume, weekend=1.4)
    rows = created(began).assign(play_ref=uuids(pd.Series(began.index + 2 * 10**9)), began=began)
    rows["listener"] = rng.zipf(1.2, len(rows)) % 20_000
    rows["device"] = pick(rng, rows, {"ios": 0.4, "android": 0.35, "web": 0.2, "speaker": 0.05})
    rows["seconds_played"] = rng.gamma(2.5, 70, len(rows)).round(1)
    rows["playlist"] = pd.Series(rng.integers(1, 400, len(rows)), dtype="Int64").where(rng.random(len(rows)) < 0.6)
    return in_order(after(rows, rng.exponential(np.where(rng.random(len(rows)) < 0.05, 0.15, 0.001)), "c"))


ORDERS = Business("orders", orders, "amount", "country", later_stage="tracking_number")
SUBSCRIPTIONS = Business("subscriptions", subscriptions, "price", "plan")
TICKETS = Business("tickets", tickets, "warenwert", "kanal", "vorgang_nr", "stand", later_stage="erledigt_am")
ACCOUNTS = Business("accounts", accounts, "credit_limit", "region", "account_uid", "modified")
INVOICES = Business("invoices", invoices, "NetTotal", "Currency", "DocNo", "LastTouched", "ClearedOn", True)
SHIPMENTS = Business("shipments", shipments, "weight_kg", "carrier", "waybill", "mtime", later_stage="handed_over_ts")
PLAYS = Business("plays", plays, "seconds_played", "device", "play_ref", stamp=None)
