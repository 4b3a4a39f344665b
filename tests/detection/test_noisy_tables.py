"""Plain faults in tables whose everyday swing is wide, and the false alarms that such tables invite."""

import numpy as np
import pandas as pd
import pytest

from tests.detection.tables import alarms, on, orders, scan, some, story, weekly

MEMORIAL_DAY, JULY_4, LABOR_DAY, COLUMBUS_DAY, THANKSGIVING = 140, 179, 238, 280, 325


def noisy(days, rows=300, noise=0.3, seed=0):
    return rows * np.random.default_rng(seed).lognormal(0, noise, days)


def us_counts():
    counts = weekly(340, 300, 300).astype(float)
    counts[[MEMORIAL_DAY, JULY_4, LABOR_DAY, THANKSGIVING]] *= 0.65
    return counts


@pytest.mark.parametrize("times", [2, 3])
def test_a_repeated_load_under_new_ids_is_an_error_within_the_daily_swing(times):
    counts = noisy(80, noise=0.4)
    counts[78] = 270
    table = orders(counts)
    table = pd.concat([table, *[table[on(table, 78)]] * (times - 1)]).sort_values("ordered_at")
    result = scan(table.assign(order_id=range(len(table))), 80)
    [finding] = [finding for finding in alarms(result) if f"multiples of {times}" in finding.message]
    assert (finding.check, finding.severity, finding.active) == ("row_count", "error", True)


def test_a_busy_day_in_a_ledger_of_pairs_is_no_repeated_load():
    counts = noisy(80, noise=0.4)
    counts[78] = 540
    table = orders(counts)
    ledger = pd.concat([table, table.assign(amount=-table.amount)]).sort_values("ordered_at")
    assert not [f for f in alarms(scan(ledger.assign(order_id=range(len(ledger))), 80)) if f.check == "row_count"]


@pytest.mark.parametrize("seed", range(4))
def test_two_gross_days_of_a_small_table_pool_into_one_error(seed):
    counts = np.random.default_rng(seed).poisson(noisy(60, 35, 0.15, seed))
    counts[58:] = 10
    assert ("row_count", "error", 58, 2) in story(scan(orders(counts, seed), 60))


def test_past_drops_do_not_hide_a_gross_one():
    counts = noisy(120, noise=0.15)
    counts[[30, 50, 72, 95]], counts[118] = 90, 140
    assert (118, 1) in [told[2:] for told in story(scan(orders(counts), 120))]


def test_a_wild_sunday_does_not_excuse_a_steady_weekday():
    counts = noisy(200, noise=np.where(np.arange(200) % 7 == 6, 0.8, 0.04))
    counts[198] = 190
    assert (198, 1) in [told[2:] for told in story(scan(orders(counts), 200))]


def test_a_country_is_inferred_from_the_few_holidays_that_a_business_keeps():
    result = scan(orders(us_counts()), 340)
    assert (result.table("orders").country, story(result)) == ("US", [])


def test_an_inferred_holiday_excuses_no_more_than_other_holidays_did():
    counts = us_counts()
    counts[COLUMBUS_DAY] = 60
    table = orders(counts)
    table.loc[on(table, LABOR_DAY), "amount"] *= 1.7
    assert {(told[0], told[2]) for told in story(scan(table, 340))} == {
        ("row_count", COLUMBUS_DAY),
        ("values", LABOR_DAY),
    }


def test_strays_on_a_day_off_are_missed_only_once():
    counts = weekly(100, 600, 14)
    counts[[55, 76, 97]] = 0
    assert [told[2] for told in story(scan(orders(counts), 100))] == [55]


def test_a_tenth_in_another_unit_shows_among_heavy_tails():
    table, rng = orders([400] * 90), np.random.default_rng(3)
    spread = np.repeat(rng.normal(1.7, 0.14, 90), 400)
    table["amount"] = np.exp(4 + spread * rng.normal(size=len(table))).round(2) + 0.01
    assert story(scan(table, 90)) == []
    table.loc[some(on(table, 88), 0.1), "amount"] *= 100
    assert [(told[0], told[2]) for told in story(scan(table, 90))] == [("values", 88)]


def test_a_few_even_counts_make_a_borderline_surplus_a_warning():
    counts = noisy(80, noise=0.3)
    counts[78] = 360
    table = orders(counts)[["ordered_at", "region"]]
    table = pd.concat([table, table[on(table, 78)]])
    result = scan(table.assign(ordered_at=table.ordered_at.dt.normalize()), 80)
    assert [finding.severity for finding in alarms(result) if "multiples of 2" in finding.message] == ["warn"]
