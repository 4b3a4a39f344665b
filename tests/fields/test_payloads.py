"""Fields are columns like any other."""

import json

import duckdb
import pandas as pd
import pytest

import profiler
from profiler.metrics.text import LENGTH
from profiler.model.errors import UsageError
from tests.fields.tables import END, alarms, edited, fields, landed, last, orders, records, scan, summary, without

ORDERS = orders()


@pytest.mark.parametrize("parent", ["_airbyte_data", "loaded_record", "zzz"])
def test_a_field_is_read_by_its_own_name(parent):
    frame = landed(records(ORDERS), parent).assign(_extracted_at=ORDERS.created_at.dt.ceil("h"))
    result = scan(frame)
    [table] = result.tables
    assert (table.shape.time.column, table.shape.measures) == (f"{parent}.created_at", (f"{parent}.amount",))
    assert table.shape.primary_key.columns == (f"{parent}.id",)
    assert parent not in table.profile.columns_with(LENGTH)
    assert not alarms(result)


def test_the_dots_of_a_stored_column_part_nothing():
    born = ORDERS.created_at - pd.Timedelta(days=9000)
    frame = ORDERS.rename(columns={"created_at": "Ship.Stamp"}).assign(**{"Birth.Date": born})
    assert scan(frame).tables[0].shape.time.column == "Ship.Stamp"


def test_the_id_of_something_else_is_no_key_but_refers_to_it():
    rows = [without("id")(row) | {"customer": {"id": 1 + row["id"] % 3000}} for row in records(ORDERS)]
    customers = pd.DataFrame({"id": range(1, 3001)})
    result = profiler.scan({"orders": landed(rows), "customers": customers}, as_of=END)
    shape = result.tables[1].shape
    assert [(key.columns, key.parent) for key in shape.foreign_keys] == [(("data.customer.id",), "customers")]
    assert not alarms(result)


@pytest.mark.parametrize("form", ["jsonl", "csv", "parquet", "frame"])
def test_nested_values_of_files_and_frames(tmp_path, form):
    rows = [{"created_at": row.pop("created_at"), "properties": row} for row in records(ORDERS)]
    source = path = tmp_path / "orders.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    if form == "frame":
        source = pd.DataFrame(rows)
    elif form != "jsonl":
        source, value = path.with_suffix(f".{form}"), "properties" if form == "parquet" else "to_json(properties)"
        duckdb.sql(f"COPY (SELECT created_at, {value} AS properties FROM '{path}') TO '{source}'")
    assert profiler.scan(source, as_of=END).tables[0].shape.measures == ("properties.amount",)


@pytest.mark.parametrize("days", [2, 20])
def test_a_field_that_vanishes(days):
    result = scan(landed(edited(ORDERS, last(days, ORDERS), without("amount"))))
    assert summary(result) == {("nulls", "data.amount", "missing", "error")}


@pytest.mark.parametrize("every", [3, 10])
def test_a_field_of_some_rows_is_watched(every):
    def rows(chosen):
        return landed(edited(ORDERS, chosen & (ORDERS.id % every == 0), lambda row: row | {"zork": "x", "tip": 1.5}))

    healthy = scan(rows(True))
    assert {"data.zork", "data.tip"} <= fields(healthy)
    assert not alarms(healthy)
    assert {it.columns for it in alarms(scan(rows(~last(5, ORDERS))))} == {("data.zork",), ("data.tip",)}


@pytest.mark.parametrize("days", [2, 20])
@pytest.mark.parametrize(
    ("key", "edit", "symptom"),
    [
        ("amount", str, "retyped"),
        ("amount", lambda value: {"value": value}, "unparsed"),
        ("amount", "{} EUR?".format, "unparsed"),
        ("status", len, "retyped"),
        ("status", lambda value: [value], "retyped"),
    ],
)
def test_a_field_that_changes_type(days, key, edit, symptom):
    result = scan(landed(edited(ORDERS, last(days, ORDERS), lambda row: row | {key: edit(row[key])})))
    assert ("values", f"data.{key}", symptom, "error") in summary(result)
    assert result.tables[0].shape.measures[0] == "data.amount"
    assert {it.start.date() for it in alarms(result) if it.symptom == symptom} == {
        (END - pd.Timedelta(days=days)).date()
    }


@pytest.mark.parametrize("days", [2, 20])
def test_json_that_is_cut_short(days):
    rows = edited(ORDERS, last(days, ORDERS), lambda row: json.dumps(row)[:40])
    result = scan(landed(rows).assign(ts=ORDERS.created_at), time_column="ts")
    assert ("values", "data", "unparsed", "error") in summary(result)
    assert [it.lead.columns for it in result.incidents if it.lead.active] == [("data",)]


def test_a_stray_value_of_a_file_that_is_no_json_is_noted(tmp_path):
    rows = edited(ORDERS, ORDERS.id == 2, lambda row: '{"amount":\u00a01}')
    landed(rows).assign(ts=ORDERS.created_at).to_csv(tmp_path / "orders.csv", index=False)
    [table] = profiler.scan(tmp_path / "orders.csv", as_of=END, time_column="ts").tables
    assert "data is not valid JSON in 1 row, which had no fields" in table.notes


def test_fields_are_bounded_in_number_and_depth():
    wide = {f"{a}{b}_count": 1 for a in "abcdefghijk" for b in "abcdefghijk"}
    rows = [row | wide | {"info": {"info": {"info": {"info": {"price": 1}}}}} for row in records(orders(2))]
    result = scan(landed(rows), measure="data.kk_count")
    assert len(fields(result)) == 100
    assert {"data.kk_count", "data.id", "data.created_at", "data.status"} <= fields(result)
    notes = " ".join(result.tables[0].notes)
    assert "limit of 100 fields leaves out 26" in notes
    assert "limit of 4 keys" in notes


def test_the_first_fields_of_a_long_value():
    result = scan(landed([row | {"note": "x" * 40_000, "price": 1} for row in records(orders(1))]))
    assert fields(result) == {"data.id", "data.created_at", "data.amount", "data.status"}
    assert "only in the first 32,000 characters of data" in result.tables[0].notes[0]


def test_settings_name_fields(tmp_path):
    rows = edited(ORDERS, ORDERS.id % 200 == 0, lambda row: row | {"rare": 2})
    landed(rows).to_parquet(tmp_path / "orders.parquet")
    config = tmp_path / "dqprofile.yml"
    config.write_text(
        "tables:\n  orders:\n    time_column: DATA.created_at\n    primary_key: [data.id]\n    segment: data.status\n"
        "    measures: [data.rare]\n    columns:\n      data.am*: {ignore: true}\n"
    )
    [table] = profiler.scan(tmp_path / "orders.parquet", config=config, as_of=END).tables
    assert (table.error, table.shape.time.column, table.shape.measures) == (None, "data.created_at", ("data.rare",))
    assert (table.shape.primary_key.origin, len(set(table.segment_names.values()))) == ("configured", 3)

    config.write_text("tables:\n  orders:\n    measures: [data.amuont]\n")
    [table] = profiler.scan(tmp_path / "orders.parquet", config=config, as_of=END).tables
    assert "has no column 'data.amuont'. Did you mean 'data.amount'?" in table.error


def test_a_named_field_need_not_be_in_the_sample():
    frame = orders(400)
    table = landed(edited(frame, frame.id == 9, lambda row: row | {"rare": 2}))
    assert scan(table, measure="data.rare").tables[0].present["data.rare"] == 1
    assert summary(scan(table[:0].astype("string"), measure="data.rare")) == {("row_count", "empty", "error")}


def test_a_flag_holds_for_the_tables_that_have_the_field():
    tables = {"orders": landed(records(ORDERS)), "others": landed(map(without("amount"), records(ORDERS)))}
    result = profiler.scan(tables, as_of=END, measure="data.amount")
    assert [table.shape.measures for table in result.tables] == [("data.amount",), ()]
    with pytest.raises(UsageError, match=r"No table has a column 'data\.total'"):
        profiler.scan(tables, as_of=END, measure="data.total")


def test_what_init_writes_opens_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    landed(records(ORDERS)).to_parquet("orders.parquet")
    profiler.init("orders.parquet", as_of=END)
    assert "data.created_at" in (tmp_path / "dqprofile.yml").read_text()
    assert profiler.scan(as_of=END).tables[0].shape.time.column == "data.created_at"


def test_a_diff_pairs_rows_by_a_field_and_names_the_field_that_changed():
    after = edited(ORDERS, ORDERS.id <= 7, lambda row: row | {"amount": 1.5})
    for options in ({}, {"key": "data.id"}):
        [table] = profiler.diff(landed(records(ORDERS)), landed(after), **options).tables
        assert (table.key.columns, table.time_column, table.rows.changed) == (("data.id",), "data.created_at", 7)
        assert dict(table.rows.columns) == {"data": 7, "data.amount": 7}


def test_a_diff_compares_numbers_in_text_as_they_are_spelled():
    before = ORDERS.assign(amount="1.5")
    [table] = profiler.diff(before, before.assign(amount="1.50")).tables
    assert table.rows.changed == len(ORDERS)
