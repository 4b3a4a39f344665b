"""Faults that leave counts, averages and null shares as they were."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from profiler import tuning
from tests.detection.hidden import DAYS, FAULTS, shop
from tests.detection.tables import DAY, alarms, day, on, scan, some, story

LAST = DAYS - 1


def offenders(incident, table):
    with duckdb.connect() as connection:
        connection.register("orders", table)
        return connection.execute(incident.query).df()


def without_tenant(table, first, days):
    return table[~(on(table, first, days) & (table.tenant_id == 103))].assign(order_id=lambda it: range(len(it)))


def test_a_healthy_table_is_quiet():
    assert alarms(scan(shop(), DAYS)) == []


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_one_incident_with_a_sentence_a_chart_and_its_rows(name):
    damage, words, share = FAULTS[name]
    healthy = shop()
    table = damage(healthy, on(healthy, LAST))
    result = scan(table, DAYS)
    [incident] = result.incidents
    assert incident.active
    assert words in incident.summary
    assert len(result.tables[0].series[incident.lead.series].observed) == DAYS
    assert len(offenders(incident, table)) / on(healthy, LAST).sum() == pytest.approx(share, rel=0.35)


@pytest.mark.parametrize("name", ["default", "placeholder", "segment tripled", "segment stops", "segment null"])
def test_no_output_names_a_value_that_is_not_known_to_be_safe(name):
    table = shop().assign(tenant_id=lambda it: it.tenant_id.where(it.tenant_id != 103, 7654321))
    result = scan(FAULTS[name][0](table, on(table, LAST), 7654321), DAYS)
    assert alarms(result)
    assert not any(value in result.to_json() for value in ("7654321", "@example", "undefined@"))


@pytest.mark.parametrize(("days", "severity"), [(2, "error"), (25, "error"), (40, "warn"), (130, "warn")])
def test_a_segment_that_stops_is_reported_for_as_long_as_it_lasts(days, severity, monkeypatch):
    monkeypatch.setattr(tuning, "SEGMENT_ROWS", 0)
    [incident] = scan(without_tenant(shop(DAYS + days), DAYS, days), DAYS + days).incidents
    assert (incident.active, incident.severity, incident.lead.check) == (True, severity, "completeness")


def test_a_column_that_turns_blank_is_never_learned():
    table = shop(DAYS + 130)
    [incident] = scan(table.assign(email=table.email.mask(on(table, DAYS, 130), " ")), DAYS + 130).incidents
    assert (incident.active, incident.start.date()) == (True, day(DAYS).date())


def test_a_new_format_is_learned_and_its_repair_is_no_fault():
    table = shop(70)
    result = scan(table.assign(ref=table.ref.mask(on(table, 45, 15), table.ref.str.lower())), 70)
    assert story(result) == [("values", "warn", 45, 7)]
    assert alarms(result)[0].shift


def test_a_renamed_segment_is_no_outage():
    table = shop(DAYS + 20)
    table["tenant_id"] = table.tenant_id.mask(on(table, DAYS, 20) & (table.tenant_id == 103), 203)
    [incident] = scan(table, DAYS + 20).incidents
    assert (incident.active, incident.severity) == (False, "warn")


def test_values_that_follow_the_calendar_or_count_up_are_no_fault():
    table = shop(70)
    table["ref"] = "INV-" + (table.order_id + 90_000).astype(str)
    table["month"], table["file"] = table.ordered_at.dt.month_name(), table.ordered_at.dt.strftime("f_%d_%b.csv")
    table["order_id"] += 50_000 * (table.ordered_at > day(60) + DAY / 2)
    assert alarms(scan(table, 70)) == []


def test_a_dead_member_of_a_panel():
    rows = pd.DataFrame({"day": pd.date_range(day(0), periods=60).repeat(30), "device": np.tile(range(30), 60)})
    rows = rows.assign(device="dev" + rows.device.astype(str), kwh=np.random.default_rng(0).normal(50, 2, len(rows)))
    [finding] = alarms(scan(rows[(rows.device != "dev7") | (rows.day < day(55))], 60))
    assert (finding.check, finding.columns, finding.active) == ("completeness", ("device",), True)


def test_a_missed_beat_but_not_a_late_one():
    at = pd.Series(pd.date_range(day(0), day(30), freq="5min", inclusive="left"))
    rows = pd.DataFrame({"ts": at, "mw": np.random.default_rng(0).normal(500, 10, len(at))})
    [finding] = alarms(scan(rows.drop([8300, 8301]), 30, hours=0))
    assert finding.message.startswith("2 rows missing")
    assert alarms(scan(rows.assign(ts=at.mask(at.index == 8303, at + pd.Timedelta(minutes=6))), 30, hours=0)) == []


def test_a_count_that_sticks_at_a_limit():
    counts = np.minimum(400, np.linspace(200, 520, 70) * np.random.default_rng(0).lognormal(0, 0.06, 70)).astype(int)
    rows = pd.DataFrame({"id": range(counts.sum()), "created_at": pd.date_range(day(0), periods=70).repeat(counts)})
    [finding] = alarms(scan(rows, 70))
    assert (finding.active, "exactly 400" in finding.message) == (True, True)


def test_an_ignored_column_stays_ignored(tmp_path):
    (config := tmp_path / "dqprofile.yml").write_text("version: 1\ntables: {orders: {columns: {ref: {ignore: true}}}}")
    table = shop()
    assert alarms(scan(FAULTS["case"][0](table, on(table, LAST)), DAYS, config=config)) == []


def test_an_accepted_drop_stays_accepted_when_its_segment_is_seen_too(tmp_path):
    table = shop().assign(tenant_id=lambda it: it.tenant_id.mask(some(it.amount > 0, 0.45), 103))
    table = without_tenant(table, LAST, 1)
    [incident] = scan(table, DAYS).incidents
    assert {finding.check for finding in incident.findings} >= {"row_count", "completeness"}
    entry = f"{{table: orders, check: row_count, start: {day(LAST).date()}, end: {day(DAYS).date()}, reason: moved}}"
    (config := tmp_path / "dqprofile.yml").write_text(f"version: 1\naccepted: [{entry}]")
    assert alarms(scan(table, DAYS, config=config)) == []


def test_segment_may_name_several_columns():
    table = shop()
    table = table[~(on(table, 40) & (table.region == "west")) & ~(on(table, LAST) & (table.tenant_id == 101))]
    found = alarms(scan(table, DAYS, segment=["region", "tenant_id"]))
    assert {finding.segment[:6] for finding in found if finding.segment} == {"region", "tenant"}
