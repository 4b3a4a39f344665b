"""What must add up, and a user's own rules, on every engine."""

import json

import pytest

from tests.engines.helpers import on
from tests.relations.tables import DAY, HOUR, NOW, active, broken, business, is_recent

TOLD = {  # the table, a part of the sentence, and the share of some table's recent rows that the query finds
    "lines stop": ("lines", "the newest row", None),
    "lines lose a column": ("lines", "hours is missing in all", ("lines", 1)),
    "no charge": ("charges", "of bookings", ("bookings", 1 / 7)),
    "charges fall short": ("charges", "amount does not add up to bookings.price", ("bookings", 1)),
    "price is not its lines": ("lines", "cost does not add up to bookings.price", ("bookings", 1)),
    "rate is not in the cost": ("lines", "hours * rate", ("lines", 1)),
    "ends first": ("bookings", "returned_at is before booked_at", ("bookings", 1 / 9)),
    "half an entry": ("ledger", "entry_id", ("ledger", 1 / 32)),
}


def scan(place, tables, **options):
    for name, frame in tables.items():
        place.add(name, frame)
    return place.scan(as_of=NOW, **options)


def test_a_healthy_business_is_quiet_and_its_invariants_are_found(place):
    result = scan(place, business())
    assert [incident.summary for incident in active(result)] == []
    assert {table.name: [it.subject.name for it in table.held] for table in result.tables} == {
        "bookings": ["returned_at >= booked_at"],
        "charges": ["sum(amount) = price of bookings"],
        "ledger": ["sum(amount) = 0 per entry_id"],
        "lines": ["cost = hours * rate", "sum(cost) = price of bookings"],
    }
    [lines] = [table for table in json.loads(result.to_json())["tables"] if table["name"] == "lines"]
    assert set(lines["checks"].values()) == {"ok"}


@pytest.mark.parametrize("fault", TOLD)
def test_each_fault_is_told_with_its_rows(place, fault):
    table, words, rows = TOLD[fault]
    incidents = active(scan(place, broken(fault)))
    [incident] = [it for it in incidents if it.table == table]
    assert words in incident.summary
    assert len(incidents) == 1 + (fault == "price is not its lines")  # which its charge no longer matches either
    if rows:
        expected = is_recent(business(), rows[0]).sum() * rows[1]
        assert len(place.execute(incident.query)) == pytest.approx(expected, rel=0.2)


@on("duckdb", "postgres")
@pytest.mark.parametrize(("behind", "exit_code"), [(2 * HOUR, 0), (2 * DAY, 1)])
def test_children_wait_for_their_parent_until_it_is_overdue(place, behind, exit_code):
    tables = business()
    bookings = tables["bookings"][tables["bookings"]["booked_at"] < NOW - behind]
    assert scan(place, {"bookings": bookings, "charges": tables["charges"]}).exit_code() == exit_code


@on("duckdb", "postgres")
def test_a_nested_list_that_stops_is_an_error(place):
    tables = broken("lines stop")
    bookings, lines = tables["bookings"], tables["lines"]

    def scrambled(ids):
        return ids.map(lambda number: f"{number * 0x9E3779B97F4A7C15 % 16**14:014x}")

    items = lines[["hours", "rate"]].assign(
        _dlt_parent_id=scrambled(lines["booking_id"]),
        _dlt_list_idx=lines.groupby("booking_id").cumcount(),
        _dlt_id=scrambled(lines["line_id"]),
    )
    result = scan(
        place, {"bookings": bookings.assign(_dlt_id=scrambled(bookings["booking_id"])), "bookings__items": items}
    )
    assert [(it.table, it.severity) for it in active(result)] == [("bookings__items", "error")]


def configured(tmp_path, text):
    (tmp_path / "dqprofile.yml").write_text(f"tables:\n  charges:\n{text}")
    return {"config": tmp_path / "dqprofile.yml"}


def test_rules_and_metrics_are_judged_and_bad_sql_fails_alone(place, tmp_path):
    charges = business()["charges"]
    yesterday = charges["charged_at"].dt.date == (NOW - DAY).date()
    charges.loc[yesterday & (charges["charge_id"] % 2 == 0), "amount"] = 1.11
    amount = place.quote("amount")
    text = f"""    rules:
      - {{name: over_two, must: '{amount} > 2'}}
      - {{name: typo, must: 'no_such_column > 2'}}
    metrics:
      - {{name: small_share, sql: 'avg(case when {amount} < 20 then 1.0 else 0 end)'}}
"""
    result = scan(place, {"charges": charges}, **configured(tmp_path, text))
    found = {it.rule: it for it in result.findings if it.check == "rule"}
    assert (set(found), result.exit_code()) == ({"over_two", "small_share"}, 2)
    assert (found["over_two"].severity, found["over_two"].observed) == ("error", (charges["amount"] <= 2).sum())
    [failure] = [it.error for it in result.tables[0].rules if it.error]
    assert "line 5" in failure
    [incident] = [it for it in result.incidents if it.lead.rule == "over_two"]
    assert len(place.execute(incident.query)) == found["over_two"].observed


@on("duckdb", "sqlite", "postgres", "mariadb")
def test_a_rule_cannot_write(place, tmp_path):
    charges, relation = business()["charges"], place.relation("charges")
    attempts = [
        f"1 = 1) THEN 1 END) FROM {relation}; DELETE FROM {relation}; --",
        f"1 = 1; DROP TABLE {relation}",
        f"EXISTS (WITH gone AS (DELETE FROM {relation} RETURNING 1) SELECT 1 FROM gone)",
        "nextval('numbers') > 0",
    ]
    rules = [{"name": f"try_{number}", "must": sql} for number, sql in enumerate(attempts)]
    result = scan(place, {"charges": charges}, **configured(tmp_path, f"    rules: {json.dumps(rules)}"))
    assert [bool(it.error) for it in result.tables[0].rules] == [True] * 4
    assert (result.tables[0].error, result.exit_code()) == (None, 2)
    assert place.execute(f"SELECT COUNT(*) FROM {relation}")[0][0] == len(charges)
