"""Derived columns from scan to scan."""

import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import profiler
from tests.fields.tables import END, edited, fields, landed, orders, records, without

ORDERS = orders(20)


@pytest.fixture
def rescan(tmp_path):
    """Scans each frame an hour after the one before, as the same table."""
    hours = iter(range(24))

    def run(frame, **options):
        frame.to_parquet(path := tmp_path / "orders.parquet")
        result = profiler.scan(
            path, as_of=END + pd.Timedelta(hours=next(hours)), state=tmp_path / "state.db", **options
        )
        assert result.tables[0].error is None
        return result

    return run


def schema(result):
    return [
        (it.severity, it.message.partition(" after")[0]) for it in result.findings if it.check == "schema" and it.active
    ]


def with_tips(every):
    return landed(edited(ORDERS, ORDERS.id % every == 0, lambda row: row | {"tip": 1.5}))


def test_a_state_that_knows_no_derived_columns_sees_no_change(rescan, tmp_path):
    frame = with_tips(3).assign(price=ORDERS.amount.astype(str))
    rescan(frame)
    with closing(sqlite3.connect(tmp_path / "state.db")) as state, state:
        [(place, text)] = state.execute("SELECT rowid, document FROM dqprofile_records WHERE kind = 'table'")
        document = json.loads(text)
        del document["derived"], document["filter"]
        document["columns"] = [{key: it[key] for key in ("name", "kind", "native_type")} for it in document["columns"]]
        state.execute("UPDATE dqprofile_records SET document = ? WHERE rowid = ?", (json.dumps(document), place))
    assert not rescan(frame).findings


def test_a_borderline_field_comes_and_goes_unreported(rescan):
    results = [rescan(with_tips(every)) for every in (70, 45, 70, 10**6, 45)]
    assert ["data.tip" in fields(result) for result in results] == [False, True, True, False, True]
    assert not [it for result in results for it in schema(result)]


def test_a_frequent_field_that_is_gone_is_reported_until_it_is_back(rescan):
    rescan(with_tips(10))
    for _ in range(2):
        assert schema(rescan(with_tips(10**6))) == [("error", "column data.tip was dropped")]
    assert schema(rescan(with_tips(10))) == []


def test_a_key_that_is_gone(rescan):
    rescan(landed(records(ORDERS)))
    assert schema(rescan(landed(map(without("id"), records(ORDERS))))) == [("error", "column data.id was dropped")]


def test_a_reload_in_another_type(rescan):
    def frame(amount, price):
        return landed(records(ORDERS.assign(amount=amount))).assign(price=price)

    healthy = frame(ORDERS.amount, ORDERS.amount.astype(str))
    rescan(healthy)
    assert sorted(schema(rescan(frame(ORDERS.amount.astype(str), "unknown")))) == [
        ("error", "column data.amount changed from JSON number to JSON string"),
        ("error", "column price changed from VARCHAR of numbers to VARCHAR"),
    ]
    assert schema(rescan(healthy)) == []


def test_a_column_that_is_mostly_broken_is_still_what_it_was(rescan):
    rescan(ORDERS.astype(str))
    result = rescan(ORDERS.astype(str).assign(amount=ORDERS.amount.astype(str).mask(ORDERS.id > 300, "oops")))
    assert result.tables[0].shape.measures == ("amount",)
    assert "unparsed" in {it.symptom for it in result.findings if it.active}


def test_another_filter_or_an_empty_table_drops_no_field(rescan, tmp_path):
    frame = with_tips(2).assign(n=ORDERS.id)
    rescan(frame)
    assert not schema(rescan(frame[:0].astype({"data": "string"})))
    (config := tmp_path / "dqprofile.yml").write_text("tables:\n  orders:\n    where: n % 2 = 1\n")
    assert not schema(rescan(frame, config=config))


def test_an_incremental_scan_reads_fields(rescan):
    rescan(landed(records(ORDERS)))
    result = rescan(landed(records(pd.concat([ORDERS, ORDERS[-20:]]))), incremental=True)
    assert any(note.startswith("incremental scan") for note in result.tables[0].notes)
    assert "duplicates" in {it.symptom for it in result.findings if it.active}
