"""Children whose parents are late, partial or dated, and rows that no partition holds."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import profiler
from tests.daily.stories import configure, run
from tests.relations.tables import DAY, HOUR, NOW, active, broken, business


def scan(**tables):
    return profiler.scan(tables, as_of=NOW)


def told(result):
    return sorted((it.table, it.lead.check.value, it.severity.value) for it in active(result))


def lines_of(bookings, lines):
    return lines[lines["booking_id"].isin(bookings["booking_id"])]


@pytest.mark.parametrize("lacking", ["an old outage", "one in seven"])
def test_lines_that_stop_are_seen_though_older_bookings_lack_some(lacking):
    tables = broken("lines stop")
    bookings = tables["bookings"]
    is_in_outage = bookings["booked_at"].between(NOW - 42 * DAY, NOW - 38 * DAY)
    having = bookings[~is_in_outage if lacking == "an old outage" else bookings["booking_id"] % 7 > 0]
    assert told(scan(bookings=bookings, lines=lines_of(having, tables["lines"]))) == [("lines", "recency", "error")]


def test_a_quiet_day_or_hour_of_the_parent_is_told_of_the_parent_alone():
    tables = business()
    at, day = tables["bookings"]["booked_at"], pd.Timestamp(NOW).normalize() - DAY
    bookings = tables["bookings"][~at.between(day, day + DAY) | (at.index % 5 == 0)]
    bookings = bookings[~bookings["booked_at"].between(day - 9 * DAY + 5 * HOUR, day - 9 * DAY + 8 * HOUR)]
    result = scan(bookings=bookings, lines=lines_of(bookings, tables["lines"]))
    assert {it.table for it in result.findings if it.severity != "info"} == {"bookings"}


def test_a_stale_parent_is_not_blamed_on_its_child():
    tables = business()
    result = scan(bookings=tables["bookings"][tables["bookings"]["booked_at"] < NOW - 20 * HOUR], lines=tables["lines"])
    assert {it.table for it in result.findings if it.active} == {"bookings"}
    assert "until bookings catches up" in result.to_json()


def test_lines_a_few_hours_behind_a_dated_parent_are_quiet():
    tables = business()
    bookings = tables["bookings"].drop(columns="returned_at")
    lines = lines_of(bookings[bookings["booked_at"] < NOW - 4 * HOUR], tables["lines"])
    assert told(scan(bookings=bookings.assign(booked_at=bookings["booked_at"].dt.date), lines=lines)) == []


@pytest.mark.parametrize(("lost", "alarms"), [(0, 0), (200, 1)])
def test_lines_wait_for_as_many_parents_with_random_ids_as_are_due(lost, alarms):
    tables = {
        name: rows.assign(booking_id=rows["booking_id"].map(lambda it: f"{it * 0x9E3779B97F4A7C15 % 16**12:012x}"))
        for name, rows in business().items()
        if name in ("bookings", "lines")
    }
    bookings = tables["bookings"][tables["bookings"]["booked_at"] < NOW - 5 * HOUR]
    bookings = bookings.drop(bookings.index[::20][:lost])
    assert [it[1] for it in told(scan(bookings=bookings, lines=tables["lines"]))] == ["relationships"] * alarms


def test_lines_without_a_booking_are_reported():
    tables = business()
    lines = tables["lines"].astype({"booking_id": "Int64"})
    loose = lines.tail(200).assign(line_id=lambda rows: rows["line_id"] + 10**6, booking_id=pd.NA)
    [incident] = active(scan(bookings=tables["bookings"], lines=pd.concat([lines, loose.astype(lines.dtypes)])))
    assert (incident.lead.check, incident.lead.observed) == ("nulls", 200)


@pytest.mark.parametrize("time", [pd.NaT, pd.Timestamp("2071-01-01"), pd.Timestamp("1900-01-01")])
def test_what_a_user_states_holds_for_rows_of_no_partition(time):
    bookings = business()["bookings"].assign(net=lambda rows: rows["price"] - 1, fee=1.0)
    bookings.loc[50, ["booked_at", "price"]] = time, -3
    configure("tables:\n  bookings:\n    rules: [{name: paid, must: price > 0}]\n    invariants: [price = net + fee]")
    broken_once = {it.rule: it.observed for it in scan(bookings=bookings).findings if it.severity == "error"}
    assert broken_once == {"paid": 1, "price = net + fee": 1}


def test_a_stated_total_waits_for_the_last_instalment():
    tables = business()
    first = tables["charges"].assign(amount=lambda rows: (rows["amount"] / 4).round(2))
    rest = tables["charges"].assign(amount=lambda rows: rows["amount"] - first["amount"])
    rest = rest.assign(charge_id=rest["charge_id"] + 10**6, charged_at=rest["charged_at"] + 14 * DAY)
    configure("tables:\n  charges:\n    invariants: [sum(amount) = price of bookings]")
    result = scan(bookings=tables["bookings"], charges=pd.concat([first, rest[rest["charged_at"] < NOW]]))
    assert [(it.broken, it.rows > 1000) for it in result.tables[1].held] == [(0, True)]


def test_a_metric_of_one_value_a_day_gives_no_figure():
    bookings = business()["bookings"]
    firsts = bookings.groupby(bookings["booked_at"].dt.date).head(1).index
    bookings.loc[firsts, "deposit"] = np.random.default_rng(1).normal(500, 9, len(firsts)).round()
    bookings.loc[firsts[-2], "deposit"] = 8642
    configure("tables:\n  bookings:\n    metrics: [{name: held, sql: avg(deposit)}]")
    result = scan(bookings=bookings)
    assert "held is unusually high" in result.to_json()
    assert "8642" not in result.to_json().replace(",", "")


def test_a_dry_run_and_the_offending_rows_on_files_with_local_dates(tmp_path):
    (tmp_path / "data").mkdir()
    for name, rows in broken("charges fall short").items():
        rows.to_csv(f"data/{name}.csv", index=False, date_format="%d.%m.%Y %H:%M")
    [incident] = active(profiler.scan("data", as_of=NOW))
    assert len(duckdb.sql(incident.query).fetchall()) >= incident.lead.observed > 100
    profiler.init("data", as_of=NOW - 5 * DAY)
    assert run("scan", "--dry-run").returncode == 0
