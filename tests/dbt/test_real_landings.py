"""Real dbt runs the tests of tables as loaders land them. One project holds them all, so that dbt runs seldom."""

from datetime import UTC

import pandas as pd
import pytest

import profiler
from benchmarks.landings import home_made, tools
from benchmarks.landings.businesses import ORDERS, SUBSCRIPTIONS, TICKETS
from benchmarks.landings.cases import CASES
from benchmarks.landings.feeds import simulate
from benchmarks.landings.groups import GROUPS
from benchmarks.landings.writes import DAY
from profiler.model.findings import Check
from tests.dbt.projects import add_packages, dbt, packages_folder, schema_errors, write_project
from tests.dbt.test_real_dbt import Warehouse, declared

EVERY_FEED = [(loader, it) for group in GROUPS.values() for loader, businesses in group.items() for it in businesses]
ON_POSTGRES = [
    (tools.FIVETRAN, ORDERS),
    (tools.AIRBYTE_RAW, SUBSCRIPTIONS),
    (tools.DEBEZIUM, SUBSCRIPTIONS),
    (tools.DLT_SCD2, TICKETS),
    (home_made.RELOADED_AS_TEXT, SUBSCRIPTIONS),
]


def paused(feed):
    """For three days, or for longer where those could be days off."""
    if feed.loader.weekly or feed.business.weekdays_only:
        return feed.until(feed.now - (15 if feed.loader.weekly else 8) * DAY).table()
    return CASES["paused"].table(feed)


def replayed(feed):
    last_load = feed.sent()["synced"].max()
    return CASES["twice"].table(feed.until(last_load))


def land(warehouse, feeds, build):
    warehouse.run(*(f"DROP TABLE IF EXISTS raw.{name}" for name in feeds))
    warehouse.store(**{name: build(feed) for name, feed in feeds.items()})
    payloads = [name for name, feed in feeds.items() if warehouse.url and feed.loader is tools.AIRBYTE_RAW]
    warehouse.run(
        *(f"ALTER TABLE raw.{it} ALTER _airbyte_data TYPE jsonb USING _airbyte_data::jsonb" for it in payloads)
    )


@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
def test_tests_from_two_weeks_ago_pass_today_and_fail_on_a_pause_or_a_replay(engine, request, tmp_path):
    packages_folder()
    warehouse = Warehouse(tmp_path, request.getfixturevalue("postgres_url") if engine == "postgres" else None)
    now = pd.Timestamp.now(UTC).tz_localize(None).floor("s")
    feeds = {
        f"{loader.name.replace('-', '_')}_{business.table}": simulate(business, loader, now)
        for loader, business in (ON_POSTGRES if warehouse.url else EVERY_FEED)
    }
    project = write_project(tmp_path, declared(*feeds), warehouse.output)
    add_packages(project)
    (project / "dqprofile.yml").write_text("tables: {'*': {foreign_keys: none}}")  # they share ids by chance
    land(warehouse, feeds, lambda feed: feed.until(now - 14 * DAY).table())
    made = profiler.suggest(project, as_of=now - 14 * DAY, merge=True, config=project / "dqprofile.yml")
    assert made.failures == ()
    assert schema_errors((project / "models/sources.yml").read_text()) == []

    land(warehouse, feeds, lambda feed: feed.until(now + DAY / 24).table())  # so that it stays live while dbt runs
    assert dbt(project, "test") == {test.name: "pass" for test in made.tests}
    assert dbt(project, "source", "freshness") == dict.fromkeys(feeds, "pass")

    land(warehouse, feeds, paused)
    recent = [test.name for test in made.tests if test.check is Check.RECENCY]
    assert len(recent) == len(feeds)
    assert dbt(project, "test", "--select", *recent) == dict.fromkeys(recent, "fail")
    assert dbt(project, "source", "freshness") == dict.fromkeys(feeds, "error")

    feeds = {name: feed for name, feed in feeds.items() if not feed.business.weekdays_only}
    land(warehouse, feeds, replayed)
    keys = {plan.name: [it.name for it in plan.tests if it.check is Check.PRIMARY_KEY] for plan in made.plans}
    statuses = dbt(project, "test", "--select", *(name for table in feeds for name in keys[table]))
    assert [table for table in feeds if "fail" not in map(statuses.get, keys[table])] == []
