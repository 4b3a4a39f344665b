"""The landings benchmark plants what it says it does. How well scans score on it is not tested here."""

import pandas as pd
import pytest

from benchmarks.landings.__main__ import main
from benchmarks.landings.businesses import INVOICES, SHIPMENTS, TICKETS
from benchmarks.landings.cases import CASES
from benchmarks.landings.groups import GROUPS
from benchmarks.landings.home_made import DAILY_SNAPSHOTS, ODD_UPSERT
from benchmarks.landings.tools import DLT_SCD2, FIVETRAN

PAIRS = [(loader, business) for group in GROUPS.values() for loader, its in group.items() for business in its]


@pytest.mark.parametrize(("loader", "business"), PAIRS, ids=[f"{it.name} {of.table}" for it, of in PAIRS])
def test_a_healthy_table_has_a_modest_size_and_nothing_from_the_future(loader, business):
    feed = CASES["healthy-7h"].feed(business, loader)
    sent = feed.sent()
    assert (sent["at"] <= sent["synced"]).all()
    assert sent["synced"].max() <= feed.now
    assert 5_000 <= len(feed.table(sent)) <= 60_000


@pytest.mark.parametrize(
    "case", [it for it in CASES.values() if it.checks and not it.days_later], ids=lambda it: it.name
)
def test_an_incident_changes_the_table(case):
    loader = next(loader for loader in (DLT_SCD2, DAILY_SNAPSHOTS) if case.applies(INVOICES, loader))
    feed = case.feed(INVOICES, loader)
    assert not case.table(feed).equals(feed.table())


@pytest.mark.parametrize("name", ["resynced", "backfilled"])
def test_a_harmless_event_changes_only_the_load_time(name):
    feed = CASES[name].feed(TICKETS, FIVETRAN)
    before, after = (
        table[~table["_fivetran_deleted"]].set_index(TICKETS.key).sort_index()
        for table in (feed.table(), CASES[name].table(feed))
    )
    assert (after.pop("_fivetran_synced") > before.pop("_fivetran_synced")).sum() > 1000
    pd.testing.assert_frame_equal(before, after)


def test_only_the_incident_leaves_two_current_versions():
    feed = CASES["two-current"].feed(SHIPMENTS, DLT_SCD2)
    healthy, faulty = feed.table(), CASES["two-current"].table(feed)
    assert healthy[healthy["_dlt_valid_to"].isna()][SHIPMENTS.key].is_unique
    assert not faulty[faulty["_dlt_valid_to"].isna()][SHIPMENTS.key].is_unique


def test_the_command_keeps_a_case_and_prints_the_totals(tmp_path, capsys):
    main(["--only", ODD_UPSERT.name, "--business", "tickets", "--case", "twice", "--keep", str(tmp_path)])
    assert "| second | - | - | 1 of 1 (100%) |" in capsys.readouterr().out
    assert (tmp_path / "odd-upsert/tickets/twice/tickets.parquet").exists()
