"""Segments that come and go, faults that last, and what a table's own past makes routine."""

import numpy as np
import pandas as pd
import pytest

import profiler
from tests.detection.hidden import DAYS, FAULTS, shop
from tests.detection.tables import DAY, alarms, day, on, scan, some


def renumbered(table):
    return table.assign(order_id=range(len(table)))


def active(result):
    return [(it.lead.check, it.severity) for it in result.incidents if it.active and it.severity != "info"]


def test_a_stop_is_an_error_although_other_tenants_join():
    table = shop(80)
    for tenant, joins in zip(range(110, 121), range(20, 80, 5), strict=False):
        table = table[(table.tenant_id != tenant) | (table.ordered_at >= day(joins))]
    table = table[~(on(table, 62, 18) & (table.tenant_id == 106))]
    assert ("completeness", "error") in active(scan(renumbered(table), 80))


def test_a_stop_is_an_error_although_a_larger_tenant_left_before():
    table = shop(100)
    table = table[~(on(table, 45, 55) & (table.tenant_id == 102)) & ~(on(table, 85, 15) & (table.tenant_id == 105))]
    assert active(scan(renumbered(table), 100)) == [("completeness", "error"), ("completeness", "warn")]


def test_a_tenant_with_rows_every_day_stops_in_a_young_table():
    table = shop(25)
    assert active(scan(renumbered(table[~(on(table, 20, 5) & (table.tenant_id == 102))]), 25)) == [
        ("completeness", "error")
    ]


@pytest.mark.parametrize(
    ("new", "words"),
    [(lambda it: 0.0, "are zero"), (lambda it: 100.37, "are frozen"), (lambda it: it * 100, "its usual size")],
)
def test_one_tenants_values_stay_wrong_for_as_long_as_they_are(new, words):
    table = shop(DAYS + 12)
    table["weight"] = table.weight.mask(on(table, DAYS, 12) & (table.tenant_id == 109), new(table.weight))
    [incident] = scan(table, DAYS + 12).incidents
    assert incident.active
    assert words in incident.summary


def test_a_unit_that_changes_in_the_warm_up_is_never_learned():
    table = shop(30)
    assert active(scan(table.assign(amount=table.amount.mask(on(table, 9, 21), 100 * table.amount)), 30)) == [
        ("values", "error")
    ]


def test_growth_does_not_excuse_a_leak():
    days = np.arange(200)
    rows = (250 * 1.005 ** np.minimum(days, 140) * (1 - (days - 140).clip(0) / 100)).astype(int)
    table = pd.DataFrame({"created_at": pd.date_range(day(0), periods=200).repeat(rows), "kind": "a"})
    assert "fallen steadily" in alarms(scan(table, 200))[-1].message


def test_a_billing_run_on_the_first_is_expected_from_its_third_month():
    table = shop(115)
    is_billed = some(table.ordered_at.dt.day == 1, 0.6)
    table["amount"] = table.amount.mask(is_billed, table.amount.round())
    firsts = table.ordered_at[is_billed].dt.normalize().unique()
    assert not [it for it in alarms(scan(table, 115)) if it.start.date() >= firsts[2].date()]


def test_ids_that_sort_by_time_or_gain_a_digit_before_their_suffix_are_no_fault():
    table = shop(60)
    table["ref"] = "INV-" + (table.order_id + 82_000).astype(str) + "-A"
    table["token"] = np.where(table.ordered_at < day(50), "clz", "cm0") + table.order_id.map("{:06}q7x".format)
    assert alarms(scan(table, 60)) == []


def test_texts_are_watched_in_a_table_that_is_timed_by_its_last_write():
    table = shop()
    table = FAULTS["case"][0](table, on(table, DAYS - 1)).rename(columns={"ordered_at": "updated_at"})
    result = scan(table.assign(_fivetran_synced=table.updated_at.dt.ceil("h"), _fivetran_deleted=False), DAYS, hours=0)
    assert result.tables[0].shape.is_by_last_write
    assert [it.symptom for it in alarms(result)] == ["format"]


def test_a_new_normal_covers_no_later_fault_of_the_same_column(tmp_path):
    table, config = shop(70), tmp_path / "dqprofile.yml"
    table["ref"] = table.ref.mask(on(table, 50, 20), "EU-" + table.ref)
    then = {"orders": table[table.ordered_at < day(52)]}
    [incident] = profiler.scan(then, as_of=day(52) + DAY / 4).incidents
    profiler.accept(incident.id, then, as_of=day(52) + DAY / 4, config=config, reason="meant", new_normal=True)
    table["ref"] = table.ref.mask(on(table, 69), table.ref + "Ã©")
    assert active(scan(table, 70, config=config)) == [("values", "warn")]


def test_a_fault_that_was_accepted_at_noon_stays_accepted_once_its_day_is_over(tmp_path):
    table, config = shop(), tmp_path / "dqprofile.yml"
    table["amount"] = table.amount.mask(on(table, DAYS - 2, 2), 100 * table.amount)
    noon = day(DAYS - 2) + 0.6 * DAY
    then = {"orders": table[table.ordered_at < noon]}
    [incident] = profiler.scan(then, as_of=noon).incidents
    profiler.accept(incident.id, then, as_of=noon, config=config, reason="cents", new_normal=True)
    assert active(scan(table, DAYS, config=config)) == []


def test_a_stop_ends_when_longer_labels_take_its_place():
    table = shop(70).assign(cause=lambda it: "cause " + it.tenant_id.astype(str)).drop(columns="tenant_id")
    table = table[~(on(table, 45, 8) & (table.cause == "cause 103"))].copy()
    table["cause"] = table.cause.mask(on(table, 53, 17) & (table.cause == "cause 103"), "cause 103 - weather")
    assert active(scan(renumbered(table), 70)) == []
