"""Keys that are data are never shown."""

import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing

import pandas as pd
import pytest

import profiler
from tests.fields.tables import END, fields, landed, orders, records, scan

ORDERS = orders(10)
DATA = {
    "emails": ["ann@example.com", "bo@example.com", "cy@example.com"],
    "uuids": [str(uuid.UUID(int=0xABCDEF << 104 | n)) for n in range(3)],
    "ids": ["cus_NffrFeUfNV2Hib", "U024BE7LH", "user_48213"],
    "dates": ["2026-01-31", "Feb 2026", "d20260301"],
    "names": ["Maria Garcia", "okonkwo", "Nakamura"],
    "handles": ["jsmith", "akhan", "xq_zed"],
    "suffixed": ["jsmith_score", "akhan_score", "okonkwo_score"],
}
ARRANGEMENTS = {
    "a map": lambda keys, row: {"scores": dict.fromkeys(keys, 1)},
    "a map of one": lambda keys, row: {"scores": {keys[row % 3]: 1}},
    "a map of records": lambda keys, row: {"scores": {key: {"price": 2} for key in keys}},
    "a map with a total": lambda keys, row: {"scores": dict.fromkeys([*keys, "total"], 1)},
    "among fields": lambda keys, row: {keys[row % 3]: 1},
}


def payloads(keys, arrangement):
    return [row | ARRANGEMENTS[arrangement](keys, row["id"]) for row in records(ORDERS)]


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@pytest.mark.parametrize("keys", DATA)
def test_they_are_no_fields(keys, arrangement):
    found = fields(scan(landed(payloads(DATA[keys], arrangement)), show_values=True))
    assert found - {"data.scores", "data.scores.total"} == {"data.id", "data.created_at", "data.amount", "data.status"}


@pytest.mark.parametrize("as_struct", [False, True])
def test_no_output_holds_them(tmp_path, monkeypatch, as_struct):
    monkeypatch.chdir(tmp_path)
    keys = ["ann@example.com", "jsmith", "akhan"]
    rows = payloads(keys, "a map of one")
    (pd.DataFrame({"data": rows}) if as_struct else landed(rows)).to_parquet("orders.parquet")
    common = ["orders.parquet", "--as-of", str(END.date())]
    printed = []
    for command in (
        ["scan", "--state", "state.db", "--format", "html"],
        ["scan", "--format", "json"],
        ["scan", "--dry-run"],
        ["suggest", "--all"],
        ["init"],
    ):
        run = subprocess.run([sys.executable, "-m", "profiler", *command, *common], capture_output=True, text=True)
        assert run.returncode == 0
        printed += [run.stdout, run.stderr]
    with closing(sqlite3.connect("state.db")) as state:
        stored = "".join(state.iterdump())
    shown = "".join([*printed, stored, (tmp_path / "dqprofile.yml").read_text()])
    assert "data.amount" in shown
    assert not [key for key in keys if key in shown]


def test_one_that_the_settings_name_is_watched_for_as_long_as_they_do(tmp_path):
    path = tmp_path / "orders.parquet"
    landed(payloads(DATA["handles"], "a map")).to_parquet(path)
    options = {"as_of": END, "state": tmp_path / "state.db"}
    assert "data.scores.jsmith" in fields(profiler.scan(path, measure="data.scores.jsmith", **options))
    assert "jsmith" not in profiler.scan(path, **options).to_json()


def test_unknown_words_among_the_fields_of_a_record_are_fields():
    rows = [row | {"frobnication": 2, "Zone d'or": 1, "utm_foo": "a"} for row in records(ORDERS)]
    assert {"data.frobnication", "data.utm_foo"} <= fields(scan(landed(rows)))


def test_a_field_is_as_private_as_its_parents_make_it():
    nested = {"customer": {"name": "acme"}, "product": {"name": "saw"}, "therapy": {"status": "open"}}
    rows = [row | nested | {"salary": {"amount": row["amount"]}} for row in records(ORDERS)]
    shape = scan(landed(rows, "_airbyte_data")).tables[0].shape
    assert {"_airbyte_data.customer.name", "_airbyte_data.product.name"} & shape.personal == {
        "_airbyte_data.customer.name"
    }
    assert set(shape.shown) == {"_airbyte_data.amount", "_airbyte_data.status"}
