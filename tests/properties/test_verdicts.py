"""No check is `ok` unless it read the newest data that it should have.

Each check has a fault that it cannot miss, which is planted in the newest partition that is due. However else the
table is broken, the check must then find it or say that it was not evaluated.
"""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import profiler
from tests.properties.tables import saved, seeded

PERIODS = {"D": 70, "W": 40, "M": 30, "Q": 24}


@dataclass
class Case:
    rows: pd.DataFrame  # `period` counts back from 0, the newest that is due
    now: pd.Timestamp

    def change(self, column, periods, new):
        self.rows[column] = self.rows[column].mask(self.rows.period < periods, new)


def healthy(rhythm, seed):
    """A stream of events by day, or a panel that is dated at the start of each longer period."""
    rng = np.random.default_rng(seed)
    periods = pd.period_range(
        end=pd.Timestamp("2026-01-05") + pd.Timedelta(days=seed), periods=PERIODS[rhythm], freq=rhythm
    )
    rows = pd.DataFrame(
        {"created_at": periods.start_time.repeat(80), "period": np.arange(len(periods))[::-1].repeat(80)}
    )
    if rhythm == "D":
        rows["created_at"] += pd.to_timedelta(rng.integers(86400, size=len(rows)), unit="s")
    rows["id"], rows["store_id"] = np.arange(len(rows)), rng.integers(1, 41, len(rows))
    rows["amount"] = rng.lognormal(3, 0.3, len(rows)).round(2)
    rows["weight"] = rng.lognormal(1, 0.3, len(rows)).round(2)
    following = periods[-1] + 1
    return Case(rows, (following.start_time + 0.6 * (following.end_time - following.start_time)).floor("s"))


def drop(case, mask):
    case.rows = case.rows[~mask].copy()


def duplicate(case):
    case.rows = pd.concat([case.rows, case.rows[case.rows.period == case.rows.period.min()].head(3)], ignore_index=True)


def as_epoch(case, periods):
    seconds = (case.rows.created_at - pd.Timestamp(0)) // pd.Timedelta(seconds=1)
    case.rows["created_at"] = seconds.mask(case.rows.period < periods, seconds * 1000).astype("Int64")


FAULTS = {
    "recency": lambda case: drop(case, case.rows.period < 3),
    "row_count": lambda case: drop(case, (case.rows.period == 0) & (case.rows.id % 8 > 0)),
    "completeness": lambda case: drop(case, case.rows.period == 1),
    "values": lambda case: case.change("amount", 1, case.rows.amount * 100),
    "nulls": lambda case: case.change("weight", 1, np.nan),
    "primary_key": duplicate,
    "relationships": lambda case: case.change("store_id", 1, case.rows.store_id.mask(case.rows.id % 9 == 0, 999)),
}
# Applied in this order, after the fault.
TROUBLES = {
    "young": lambda case, periods: drop(case, case.rows.period > periods % 8),
    "dead": lambda case, periods: drop(case, case.rows.period < periods + 4),
    "amounts emptied": lambda case, periods: case.change("amount", periods, np.nan),
    "amounts in another unit": lambda case, periods: case.change("amount", min(periods, 12), case.rows.amount * 1000),
    "ids emptied": lambda case, periods: case.change("id", periods, np.nan),
    "times emptied": lambda case, periods: case.change("created_at", periods, pd.NaT),
    "times in another unit": as_epoch,
}


def verdicts(case, form, folder):
    tables = {"events": case.rows.drop(columns="period"), "stores": pd.DataFrame({"id": range(1, 41)})}
    if form != "frame":
        saved(tables["events"], folder, form)
        tables["stores"].to_csv(folder / "stores.csv", index=False)
    report = json.loads(profiler.scan(tables if form == "frame" else folder, as_of=case.now).to_json())
    table = report["tables"][0]
    skipped = {name for entry in table["not_evaluated"] for name in entry["columns"]}
    # Other columns may have passed, so long as the report says that this one was not judged.
    faulty = {"values": "amount", "nulls": "weight"}
    return table["checks"] | {check: "not_evaluated" for check, name in faulty.items() if name in skipped}


@pytest.mark.parametrize("rhythm", PERIODS)
def test_a_healthy_table_passes_every_check(rhythm):
    assert set(verdicts(healthy(rhythm, 0), "frame", None).values()) == {"ok"}


@pytest.mark.parametrize("check", FAULTS)
@seeded(25)
@given(
    rhythm=st.sampled_from(list(PERIODS)),
    seed=st.integers(0, 400),
    troubles=st.dictionaries(st.sampled_from(list(TROUBLES)), st.sampled_from([1, 2, 5, 20, 100]), max_size=2),
    form=st.sampled_from(["frame", "frame", "csv", "parquet"]),
)
def test_a_check_finds_its_fault_or_does_not_pass(tmp_path_factory, check, rhythm, seed, troubles, form):
    case = healthy(rhythm, seed)
    if check == "completeness" and rhythm != "D":
        # The window is the last whole partition, so the one after the gap must still be running.
        case.now -= 0.62 * (case.now - case.rows.created_at.max())
    # Rows with neither an id nor a time repeat nothing, and belong to no partition.
    assume(check != "primary_key" or not {"ids emptied", "times emptied"} <= troubles.keys())
    if "dead" in troubles and check in ("primary_key", "relationships"):  # these judge what rows there are
        case.now += pd.Timedelta(days=400)
        troubles = {name: periods for name, periods in troubles.items() if name != "dead"}
    FAULTS[check](case)
    for name, trouble in TROUBLES.items():
        if name in troubles:
            trouble(case, troubles[name])
    found = verdicts(case, form, tmp_path_factory.mktemp("verdicts"))
    assert found[check] != "ok", found
