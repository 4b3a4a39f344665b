"""Real dbt runs the tests of what must add up, and of a user's own rules."""

from datetime import UTC, datetime, timedelta

import profiler
from tests.dbt.projects import add_packages, dbt, schema_errors, write_project
from tests.dbt.test_real_dbt import declared, warehouse  # noqa: F401
from tests.relations.tables import FAULTS, business, is_recent

SETTINGS = """
tables:
  charges:
    rules: [{name: above_one, must: amount > 1}]
    metrics: [{name: dear_share, sql: "avg(case when amount > 30 then 1.0 else 0 end)"}]
"""
ENDINGS = (
    "adds_up_to_bookings_price",
    "adds_up",
    "in_order",
    "balances",
    "cover_bookings",
    "rows_per_bookings",
    "above_one",
    "dear_share",
)


def test_they_pass_a_week_later_and_each_fails_on_its_fault(warehouse, tmp_path):  # noqa: F811
    now = datetime.now(UTC).replace(tzinfo=None)
    tables = business(now + timedelta(minutes=20))
    warehouse.store(**tables)
    project = write_project(tmp_path, declared(*tables), warehouse.output, dqprofile_yml=SETTINGS)
    add_packages(project)
    made = profiler.suggest(project, as_of=now - timedelta(weeks=1), merge=True, config=project / "dqprofile.yml")
    names = [test.name for test in made.tests if test.name.endswith(ENDINGS)]
    assert all(any(name.endswith(ending) for name in names) for ending in ENDINGS)
    assert schema_errors((project / "models/sources.yml").read_text()) == []
    assert dbt(project, "test", "--select", *names) == dict.fromkeys(names, "pass")

    recent = {name: is_recent(tables, name, now - timedelta(days=2)) for name in tables}
    for fault in ("no charge", "rate is not in the cost", "ends first", "half an entry"):
        name, change = FAULTS[fault]
        tables[name] = change(tables[name], recent[name])
    lines, charges = tables["lines"], tables["charges"]
    tables["lines"] = lines[~(recent["lines"] & (lines.duplicated("booking_id") | (lines["booking_id"] % 4 == 0)))]
    tables["charges"] = charges.assign(amount=charges["amount"].mask(recent["charges"], 0.5))
    warehouse.run(*(f"DROP TABLE raw.{name}" for name in tables))
    warehouse.store(**tables)
    assert [name for name, status in dbt(project, "test", "--select", *names).items() if status == "pass"] == []
