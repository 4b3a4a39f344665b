"""What no baseline may learn, and what only looks like it."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import profiler
from tests.detection.tables import START, alarms, day, on, orders, scan, some, weekly

CHANGES = {
    "cents": ("unit_change", lambda table: table.amount * 100),
    "thousands": ("unit_change", lambda table: table.amount / 1000),
    "yen": ("unit_change", lambda table: table.amount * 157),
    "sign": ("flipped_sign", lambda table: -table.amount),
    "one region in cents": (
        "mixed_units",
        lambda table: table.amount.mask(table.region == "south", table.amount * 100),
    ),
}


def changed(change, days, since=60, until=10_000):
    table = orders(weekly(days))
    during = (table.ordered_at >= day(since) + timedelta(hours=14)) & (table.ordered_at < day(until))
    return table.assign(amount=table.amount.mask(during, CHANGES[change][1](table)))


def active(result):
    return [(finding.symptom, finding.severity) for finding in alarms(result) if finding.active and not finding.segment]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_of_unit_or_sign_lasts_until_it_is_repaired(change):
    symptom, table = CHANGES[change][0], changed(change, 140, until=130)
    assert [active(scan(table, days)) for days in (65, 72, 89)] == [[(symptom, "error")]] * 3
    assert active(scan(table, 125)) == [(symptom, "warn")]
    repaired = scan(table, 135)
    assert not any(finding.active for finding in alarms(repaired))
    ends = {(finding.end, finding.shift) for finding in alarms(repaired)}
    assert ends == {(day(130).tz_localize("UTC"), False)}


def test_debits_that_turn_positive_are_flipped_too():
    table = changed("sign", 80)
    assert active(scan(table.assign(amount=-table.amount), 80)) == [("flipped_sign", "error")]


def test_any_other_shift_is_learned():
    table = orders(weekly(80))
    result = scan(table.assign(amount=table.amount.mask(on(table, 60, 20), table.amount * 3)), 80)
    assert [(finding.active, finding.shift) for finding in alarms(result)] == [(False, True)]


def test_an_accepted_unit_is_the_new_normal_and_going_back_is_a_fault(tmp_path):
    table, config = changed("cents", 140, until=130), tmp_path / "dqprofile.yml"
    [incident] = scan(table, 70).incidents
    profiler.accept(incident.id, {"orders": table}, reason="Cents now", new_normal=True, as_of=day(70), config=config)
    assert [scan(table, days, config=config).exit_code() for days in (85, 125, 132)] == [0, 0, 1]


@pytest.mark.parametrize("fault", ["unit", "nulls", "label"])
def test_an_outage_is_active_while_the_newest_rows_show_it_whatever_the_window(fault):
    table = orders(weekly(75))
    late = on(table, 60, 15)
    broken = {
        "unit": {"amount": table.amount.mask(late, table.amount * 100)},
        "nulls": {"amount": table.amount.mask(late)},
        "label": {"region": table.region.mask(late & (table.region == "east"), "north")},
    }
    assert active(scan(table.assign(**broken[fault]), 75, window="1h"))


def test_a_label_that_gave_way_to_a_new_one_is_learned():
    table = orders(weekly(80))
    renamed = table.region.mask(on(table, 60, 20) & (table.region == "east"), "central")
    assert active(scan(table.assign(region=renamed), 80)) == []


def test_a_fault_in_a_column_that_fills_in_later_is_active_once_it_is_judged():
    table = orders(weekly(80))
    shipped = table.ordered_at + pd.to_timedelta(np.random.default_rng(0).uniform(1, 6, len(table)), unit="D")
    table["shipped_at"] = shipped.where((shipped < day(80)) & ~some(on(table, 72), 0.6))
    assert active(scan(table, 80)) == [("missing", "error")]


def readings(values, freq="D"):
    times = pd.date_range(START, periods=len(values), freq=freq)
    return profiler.scan(
        {"readings": pd.DataFrame({"date": times, "level": values})}, as_of=times[-1] + timedelta(days=1)
    )


def weather(rng, length, memory, step):
    values = np.zeros(length)
    for index in range(1, length):
        values[index] = memory * values[index - 1] + rng.normal(0, step)
    return values


def natural_series(kind, seed):
    rng, days = np.random.default_rng(seed), np.arange(700)
    season = np.cos((days - 40 * seed) / 365 * 2 * np.pi)
    if kind == "temperature":
        return readings((7 + 13 * season + weather(rng, 700, 0.75, 2.5)).round(1))
    if kind == "hourly temperature":
        hours = np.arange(400 * 24)
        swing = 13 * np.cos((hours / 24 - 40 * seed) / 365 * 2 * np.pi) + 3 * np.cos(hours / 24 * 2 * np.pi)
        return readings((7 + swing + weather(rng, len(hours), 0.985, 0.75)).round(1), "h")
    if kind == "snowfall":
        return readings(np.where((season < -0.3) & (rng.random(700) < 0.4), rng.lognormal(0.5, 1.5, 700), 0).round(1))
    return readings(np.r_[rng.poisson(30, 30), 310 + 100 * seed + 37 * np.arange(10) ** 2], "MS")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["temperature", "hourly temperature", "snowfall", "waiting list"])
def test_nature_changes_neither_unit_nor_sign(kind, seed):
    found = alarms(natural_series(kind, seed))
    assert not [finding.message for finding in found if "unit" in finding.message or "flipped" in finding.message]
    assert kind == "waiting list" or not [finding.message for finding in found if finding.severity == "error"]


def _rolled_out(table):
    return (table.amount * 100).where((table.ordered_at >= day(62)) | (table.order_id % 2 == 0), table.amount)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lambda table: table.amount, _rolled_out),
        (lambda table: table.amount**4, lambda table: -table.amount),
        (lambda table: table.amount.where(table.order_id % 8 > 0, -table.amount), lambda table: -table.amount),
        (lambda table: table.amount, lambda table: table.amount.where(table.region != "north", -table.amount)),
        (lambda table: (table.amount * 10).round(), lambda table: (table.amount / 10).round()),
        (lambda table: table.amount, lambda table: table.amount.where(table.order_id % 30 == 0)),
    ],
    ids=["rolled out", "heavy tail", "refunds", "one region's sign", "whole numbers", "nearly all null"],
)
def test_untidy_faults_last_too(before, after):
    table = orders(weekly(80))
    table = table.assign(amount=before(table))
    assert active(scan(table.assign(amount=table.amount.mask(on(table, 60, 20), after(table))), 80))


def test_a_few_rows_in_another_unit_last_through_quiet_weekends():
    table = orders(weekly(85, 300, 5, seed=1), seed=1)
    table["amount"] = table.amount.mask(some(on(table, 61, 40), 0.05), table.amount * 100)
    assert "mixed_units" in dict(active(scan(table, 85)))


@pytest.mark.parametrize("seed", range(6))
def test_a_first_frost_at_several_stations_is_no_flipped_sign(seed):
    rng, dates = np.random.default_rng(seed), pd.date_range("2023-12-31", periods=400)
    temperatures = 6 - 12 * np.cos((dates.day_of_year - 20) / 365 * 2 * np.pi) + weather(rng, 400, 0.75, 2.6)
    readings = (np.repeat(temperatures, 10) + rng.normal(0, 1, 4000)).round(1)
    found = alarms(
        profiler.scan({"weather": pd.DataFrame({"date": dates.repeat(10), "temp": readings})}, as_of=dates[-1])
    )
    assert not [finding for finding in found if finding.severity == "error" or "flipped" in finding.message]
