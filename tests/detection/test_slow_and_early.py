"""Faults that come too slowly to surprise a baseline, or too soon for there to be one."""

import numpy as np
import pandas as pd
import pytest

from tests.detection.tables import START, alarms, day, on, orders, scan, some, story, weekly

DAYS = 160


def age(table, since):
    return ((table.ordered_at - day(since)).dt.total_seconds() / 86400).clip(lower=0).to_numpy()


def creeping(kind, since=120):
    table = orders(weekly(DAYS, 500, 350))
    days = age(table, since)
    if kind == "row_count":
        return table[some(days >= 0, 0.985**days)]
    if kind == "nulls":
        return table.assign(amount=table.amount.mask(some(days > 0, 0.004 * days), np.nan))
    return table.assign(amount=table.amount * 1.012**days)


@pytest.mark.parametrize("kind", ["row_count", "nulls", "values"])
def test_a_creep_is_a_warning_with_its_start_and_size(kind):
    [finding] = [it for it in alarms(scan(creeping(kind), DAYS)) if "since about" in it.message]
    assert (finding.check, finding.severity, finding.active) == (kind, "warn", True)
    began = pd.Timestamp(finding.message.split("since about ")[1].split(",")[0])
    assert abs((began - day(120)).days) <= 7
    assert "%" in finding.message


def test_a_creep_keeps_its_id_from_day_to_day():
    table = creeping("row_count")
    ids = {alarms(scan(table[table.ordered_at < day(days)], days))[0].id for days in (DAYS - 5, DAYS)}
    assert len(ids) == 1


@pytest.mark.parametrize("shape", ["growth", "seasons", "step"])
def test_growth_seasons_and_steps_are_no_creep(shape):
    days = np.arange(600)
    level = {
        "growth": 1.003**days,
        "seasons": np.exp(0.5 * np.cos(days / 365 * 2 * np.pi)),
        "step": np.where(days < 570, 1, 0.5),
    }[shape]
    result = scan(orders(np.random.default_rng(0).poisson(100 * level)), 600, history="all")
    assert not [it for it in result.findings if "since about" in it.message]


SPOILED = {"nulls": np.nan, "zeros": 0, "cents": 100, "thousands": 0.001, "sign": -1}


def spoiled(table, fault, first):
    return table.assign(amount=table.amount.mask(on(table, first, 9), table.amount * SPOILED[fault]))


@pytest.mark.parametrize("fault", SPOILED)
@pytest.mark.parametrize("days", [4, 9, 58])
def test_a_gross_fault_since_midnight_is_an_error_today(fault, days):
    table = spoiled(orders(weekly(days + 1, 400, 300)), fault, days)
    [finding] = alarms(scan(table, days, hours=9, grain="day"))
    assert (finding.columns, finding.severity, finding.active) == (("amount",), "error", True)
    assert "so far" in finding.message


def test_todays_fault_is_the_same_finding_tomorrow():
    table = spoiled(orders(weekly(60, 400, 300)), "nulls", 58)
    [today], [tomorrow] = (alarms(scan(table, days, hours=9)) for days in (58, 59))
    assert today.id == tomorrow.id


def test_a_lag_keeps_today_from_being_judged():
    assert story(scan(spoiled(orders(weekly(59, 400, 300)), "nulls", 58), 58, hours=9, lag="6h")) == []


@pytest.mark.parametrize("fault", SPOILED)
def test_nights_that_always_differ_from_days_are_no_fault(fault):
    table = orders(weekly(59, 600, 500))
    table["amount"] = table.amount.mask(table.ordered_at.dt.hour < 6, table.amount * SPOILED[fault])
    assert story(scan(table, 58, hours=6)) == []


@pytest.mark.parametrize("fault", SPOILED)
def test_a_gross_fault_is_an_error_on_a_tables_fifth_day(fault):
    result = scan(spoiled(orders(weekly(5)), fault, 4), 5, hours=7)
    assert [told[1:] for told in story(result)] == [("error", 4, 1)]


@pytest.mark.parametrize(
    ("index", "factor", "told"),
    [(4, 0.2, ("row_count", "warn")), (9, 0.2, ("row_count", "error")), (9, 0, ("completeness", "error"))],
)
def test_lost_rows_in_a_young_table_are_an_error_once_that_weekday_is_known(index, factor, told):
    counts = weekly(11, 200, 20)
    counts[index] *= factor
    assert story(scan(orders(counts), 11, hours=7)) == [(*told, index, 1)]


@pytest.mark.parametrize("offset", range(7))
def test_a_young_table_may_rest_at_weekends_whenever_it_began(offset):
    table = orders(weekly(20, 300, 40)[offset : offset + 13], start=day(offset))
    table["amount"] = table.amount.mask((table.ordered_at - START).dt.days % 7 >= 5)
    assert story(scan(table, offset + 13, hours=7)) == []
