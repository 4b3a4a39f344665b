"""Relations and rules through state, alerts and `accept`."""

import json

import pytest

import profiler
from tests.daily.stories import WEBHOOK, configure, run, verdicts
from tests.relations.tables import DAY, NOW, active, broken, business

RULE = "tables:\n  charges:\n    rules: [{name: above_one, must: amount > 1%s}]\n"


def until(tables, moment):
    bookings = tables["bookings"].query("booked_at < @moment")
    return {
        "bookings": bookings,
        "lines": tables["lines"][tables["lines"]["booking_id"].isin(bookings["booking_id"])],
        "charges": tables["charges"].query("charged_at < @moment"),
    }


def with_free_charges(*places):
    charges = business()["charges"].copy()
    charges.iloc[list(places), charges.columns.get_loc("amount")] = 0.5
    return {"charges": charges}


@pytest.mark.parametrize("fault", ["lines lose a column", "no charge", "rate is not in the cost"])
@pytest.mark.parametrize("incremental", [False, True])
def test_daily_runs_alert_once(hook, fault, incremental):
    configure(WEBHOOK + "    severity: warn\n")
    tables = broken(fault)
    for back in range(4, -1, -1):
        moment = NOW - back * DAY
        result = profiler.scan(until(tables, moment), as_of=moment, state="s.db", incremental=incremental, alert=True)
    assert [alert["event"] for alert in hook.received if alert["event"] != "worsened"] == ["opened"]
    fresh = profiler.scan(until(tables, NOW), as_of=NOW)
    assert [it.summary for it in active(result)] == [it.summary for it in active(fresh)]


def test_tables_that_stop_together_are_one_incident_and_one_alert(hook):
    configure(WEBHOOK)
    tables = until(business(), NOW - 2 * DAY)
    for day in range(2):
        result = profiler.scan(tables, as_of=NOW + day * DAY, state="state.db", alert=True)
    [incident] = active(result)
    assert all(name in f"{incident.table} {incident.summary} {incident.causes}" for name in tables)
    assert len(hook.received) == 1
    assert [table["checks"]["recency"] for table in json.loads(result.to_json())["tables"]] == ["error"] * 3


def test_a_broken_rule_stays_an_error_until_it_is_accepted_and_another_row_alarms_again():
    configure(RULE % "")
    tables = with_free_charges(100)
    [incident] = active(profiler.scan(tables, as_of=NOW))
    assert (incident.severity, incident.lead.check) == ("error", "rule")
    profiler.accept(incident.id, tables, as_of=NOW, reason="A gift")
    assert active(profiler.scan(tables, as_of=NOW)) == []
    assert len(active(profiler.scan(with_free_charges(100, -200), as_of=NOW))) == 1


@pytest.mark.parametrize(
    ("text", "severity", "exit_code"),
    [
        (RULE % "", "error", 1),
        (RULE % ", severity: warn", "warn", 0),
        (RULE % ", severity: warn" + "    fail_on: warn", "warn", 1),
        (RULE % "" + "    fail_on: never", "error", 0),
    ],
)
def test_a_rule_has_its_severity_and_a_table_its_gate(text, severity, exit_code):
    configure(text)
    with_free_charges(100)["charges"].to_parquet("charges.parquet")
    ran = run("scan", "charges.parquet", "--as-of", NOW.isoformat())
    assert ran.returncode == exit_code
    assert f"{severity} charges" in " ".join(ran.stdout.lower().split("active incidents")[1].split())


@pytest.mark.parametrize("setting", ["checks: {values: {severity: error}}", "columns: {amount: {severity: error}}"])
def test_a_check_or_a_column_has_its_severity(setting):
    tables = broken("charges fall short")
    configure(f"tables:\n  charges:\n    {setting.replace('error', 'warn')}")
    assert profiler.scan(tables, as_of=NOW).exit_code() == 0
    configure(f"tables:\n  charges:\n    {setting}")
    assert profiler.scan(tables, as_of=NOW).exit_code() == 1


def test_a_rule_that_holds_changes_no_verdict():
    tables = broken("no charge")
    before = profiler.scan(tables, as_of=NOW)
    configure(RULE % "")
    assert verdicts(profiler.scan(tables, as_of=NOW)) == verdicts(before)
