import hashlib

import duckdb
import numpy as np
import pandas as pd
import pytest

from profiler.model.calendar import LATER
from profiler.model.table import Origin, PrimaryKey
from tests.inference.tables import (
    AS_OF,
    START,
    dice,
    events,
    keys_of,
    measured,
    moments,
    numbered,
    on_day,
    panel,
    primary,
    slot,
    surveyed,
)

HASHES = [hashlib.sha1(bytes(str(number), "ascii")).hexdigest() for number in range(12_000)]


def key_of(frame, name="log"):
    check = primary(frame, name)
    return check and set(check.key.columns)


def keyed(kind, rows):
    """A table, its key, and its time column."""
    if kind == "composite":
        return (
            panel(store=[f"s{n}" for n in range(rows // 270)], product_id=[1, 2, 3]),
            {"day", "store", "product_id"},
            "day",
        )
    name, values = {
        "id": ("id", np.arange(rows)),
        "ref": ("txn_ref", np.arange(rows) * 3),
        "hash": ("h", HASHES[:rows]),
    }[kind]
    return events(rows, **{name: values}), {name}, "happened_at"


@pytest.mark.parametrize("rows", [1000, 12_000])
@pytest.mark.parametrize("kind", ["id", "ref", "hash", "composite"])
@pytest.mark.parametrize("fault", ["none", "load doubled", "table doubled", "load resent", "null keys"])
def test_a_key_is_recognised_when_it_is_what_is_broken(kind, fault, rows):
    frame, key, time = keyed(kind, rows)
    load = on_day(frame, 80, time)
    again = {"load doubled": frame[load], "table doubled": frame, "load resent": frame[load].copy()}.get(
        fault, frame[:0]
    )
    if fault == "load resent":
        again[again.select_dtypes(float).columns] += 1
    if fault == "null keys":
        frame[max(key)] = frame[max(key)].mask(load)
    check = primary(pd.concat([frame.assign(_loaded_at=AS_OF), again.assign(_loaded_at=AS_OF + pd.Timedelta(hours=1))]))
    assert set(check.key.columns) == key
    assert sum(check.violations.values()) == check.distinct_values == len(again)


def test_each_row_after_the_earliest_is_a_duplicate_in_its_own_slot():
    times = [START, START, START + pd.Timedelta(days=3), None, "2099-01-01", AS_OF + pd.Timedelta(days=1), START, START]
    frame = pd.DataFrame({"id": ["a"] * 6 + ["", ""], "happened_at": pd.to_datetime(times)})
    check = primary(frame, time_column="happened_at", primary_key=PrimaryKey(("id",), Origin.CONFIGURED))
    assert check.violations == {slot(0): 1, slot(3): 1, LATER: 1, None: 2}
    assert (check.distinct_values, check.key.origin) == (1, Origin.CONFIGURED)


@pytest.mark.parametrize("rows", [60, 1500, 12_000])
def test_a_table_whose_rows_rightly_repeat_gets_no_key(rows):
    random = dice(6)
    pages = [f"/p{number}" for number in range(30)]
    clicks = pd.DataFrame({"day": moments(rows).normalize(), "page": random.choice(pages, rows)})
    visits = events(rows, customer_id=random.integers(1, 10**6, rows), store_id=random.integers(1, 9, rows))
    readings = events(rows, sensor=random.choice(list("abc"), rows), level=random.integers(0, 10**7, rows))
    assert [key_of(frame) for frame in (clicks, visits, readings)] == [None] * 3


def test_a_regular_series_is_keyed_by_its_time():
    hours = pd.date_range(START, periods=900, freq="h")
    assert key_of(pd.DataFrame({"at": hours, "load": dice().random(900)})) == {"at"}


@pytest.mark.parametrize("orders", [300, 9000])
def test_lines_are_keyed_by_order_and_position_rather_than_by_luck(orders):
    sizes = dice().integers(1, 6, orders)
    lines = pd.DataFrame({"l_orderkey": np.repeat(np.arange(orders), sizes)})
    lines["l_linenumber"] = lines.groupby("l_orderkey").cumcount() + 1
    lines["l_partkey"] = dice(1).integers(1, 200_000, len(lines))
    lines["l_quantity"] = dice(2).integers(1, 50, len(lines))
    assert key_of(lines, "lineitem") == {"l_orderkey", "l_linenumber"}


@pytest.mark.parametrize(("heading", "line"), [("order_id", "line_number"), ("doc", "item")])
def test_lines_keep_their_key_in_a_table_so_large_that_neighbours_are_sampled(tmp_path, heading, line):
    duckdb.sql(f"""
        SELECT 'D' || (n // 3) AS {heading}, n % 3 + 1 AS {line}, hash(i) % 500000 AS buyer_id,
            hash(-i) % 90000 AS sku_id, TIMESTAMP '{START}' + to_seconds(n // 3 * 20 + hash(i) % 2) AS created_at
        FROM (SELECT i, i - (i > 1049950 AND i % 2 = 1)::INTEGER AS n FROM range(1050000) AS t(i))
    """).write_parquet(str(tmp_path / "orders.parquet"))
    [check] = keys_of(tmp_path / "orders.parquet")["orders"].checks
    assert (set(check.key.columns), sum(check.violations.values())) == ({heading, line}, 25)


def test_a_report_may_need_five_columns():
    frame = panel(30, campaign=list("abcd"), country=["de", "fr", "it"], device=["x", "y"], channel=["m", "n", "o"])
    assert key_of(frame.sample(frac=0.8, random_state=1)) == set(frame) - {"sales"}


@pytest.mark.parametrize("changed", [40, 1000])
def test_a_history_table_repeats_its_id_on_purpose(changed):
    first = numbered(1000, "customer_id", valid_from=moments(1000), tier="a")
    second = first[:changed].assign(valid_from=first.valid_from + pd.Timedelta(days=1), tier="b")
    assert key_of(pd.concat([first, second]), "customers") == {"customer_id", "valid_from"}


def test_a_failed_upsert_is_no_history():
    first = events(order_id=np.arange(2000), status="new", updated_at=START)
    again = first[::20].assign(status="paid", updated_at=AS_OF)
    check = primary(pd.concat([first, again]), "orders")
    assert (check.key.columns, sum(check.violations.values())) == (("order_id",), 100)


def test_a_lookup_table_is_keyed_by_its_code():
    frame = pd.DataFrame({"label": ["Euro zone", "US dollar", "Swiss franc"], "iso": ["EUR", "USD", "CHF"]})
    assert key_of(frame) == {"iso"}


def offers(rows, column):
    values = {"town": [f"Town{n}" for n in range(rows)], "warehouse_id": np.arange(rows) * 7 + 3}[column]
    return pd.DataFrame({column: values, "kind": "sale", "audience": "all", "price": np.arange(rows) + 0.5})


@pytest.mark.parametrize("column", ["town", "warehouse_id"])
def test_a_lack_of_repeats_is_weighed_by_the_number_of_rows(column):
    assert [key_of(offers(rows, column), "offers") for rows in (6, 200)] == [None, {column}]


@pytest.mark.parametrize(("table", "column"), [("departments", "dept_no"), ("plans", "name"), ("payments", "txn_ref")])
def test_a_name_speaks_for_a_key_however_few_the_rows(table, column):
    assert key_of(offers(4, "town").rename(columns={"town": column}), table) == {column}


def test_a_stamp_on_each_row_is_the_key_only_for_want_of_another():
    stock = panel(20, store=list("abcde")).assign(rowguid=HASHES[:100])
    assert [key_of(stock), key_of(events(100, rowguid=HASHES[:100]))] == [{"day", "store"}, {"rowguid"}]


@pytest.mark.parametrize(("table", "extra"), [("authorbooklet", {"note": "x"}), ("credits", {"_loaded_at": AS_OF})])
def test_a_table_of_pairs_is_known_by_a_glued_name_or_despite_bookkeeping(table, extra):
    pairs = pd.DataFrame({"authorid": [1, 1, 2, 3, 4], "bookletid": [1, 2, 2, 3, 4], **extra})
    assert key_of(pairs, table) == {"authorid", "bookletid"}


@pytest.mark.parametrize("table", ["sales_order_notes", "saleordernotes"])
def test_an_id_that_begins_the_tables_name_may_be_its_parents(table):
    orders = np.arange(30_000) * 5 // 6
    notes = pd.DataFrame({"sales_order_id": orders, "line": (np.diff(orders, prepend=-1) == 0) + 1})
    assert key_of(notes.assign(weight=dice().random(30_000)), table) == {"sales_order_id", "line"}


def test_a_history_of_spells_is_keyed_by_whose_they_are_and_their_start():
    starts = START + pd.to_timedelta([0, 0, 9, 20, 20, 31, 45, 60, 61, 80], unit="D")
    spells = pd.DataFrame({"employee_id": [1, 2, 3, 1, 4, 5, 2, 6, 7, 8], "start_date": starts})
    assert key_of(spells, "job_history") == {"employee_id", "start_date"}


def test_a_numbered_code_gives_way_to_the_plain_one():
    assert key_of(pd.DataFrame({"code": ["DEU", "FRA", "ITA"], "code2": ["DE", "FR", "IT"]})) == {"code"}


def test_settings_can_say_that_there_is_no_key():
    assert primary(numbered(50), primary_key=False) is None


@pytest.mark.parametrize("stores", [3, 6000])
def test_a_composite_key_is_found_whatever_the_rows_per_day(stores):
    assert key_of(panel(10, store=[f"s{number}" for number in range(stores)])) == {"day", "store"}


def test_a_column_that_is_rarely_needed_still_joins_the_key():
    sales = panel(store_id=np.arange(200)).assign(till_id=dice().integers(1, 50, 18_000))
    second_tills = sales.sample(60, random_state=1).assign(till_id=99)
    assert key_of(pd.concat([sales, second_tills])) == {"day", "store_id", "till_id"}


def test_a_dry_run_of_a_table_without_an_id_claims_no_key():
    with surveyed({"sales": panel(store_id=np.arange(200))}) as subjects:
        withheld = subjects["sales"].engine.withheld = []
        assert measured(subjects)["sales"].checks == ()
    assert len(withheld) == 2


def sparse_ids(repeated_row):
    """One shop's share of a chain's ids. Another table's ids, drawn from as many, would repeat about once."""
    ids = np.sort(dice(4).choice(2_000_000, 2000, replace=False))
    ids[repeated_row] = ids[repeated_row - 1]
    return ids


def test_sparse_ids_in_order_that_first_repeat_today_are_a_key():
    assert key_of(events(order_id=sparse_ids(1995)), "store_7") == {"order_id"}


def test_sparse_ids_that_repeat_as_by_chance_are_no_key():
    roughly = np.argsort(np.arange(2000) + dice(5).normal(0, 20, 2000))
    assert key_of(events(order_id=sparse_ids(1995)[roughly]), "refunds") is None
    assert key_of(events(transaction_id=sparse_ids(1200)), "alerts") is None


def test_sparse_ids_in_order_yield_to_a_surer_key():
    assert key_of(events(transaction_id=sparse_ids(1995), case_ref=HASHES[:2000]), "alerts") == {"case_ref"}


def test_sparse_ids_in_order_beat_a_reference_that_another_column_happens_to_complete():
    customers = dice(6).choice(100_000, 2000, replace=False)
    customers[1000::40] = customers[:1000:40]  # as often as chance would have it
    countries = np.where(np.arange(2000) < 1000, dice(7).choice(["DE", "FR"], 2000), dice(8).choice(["GB", "US"], 2000))
    assert key_of(events(order_id=sparse_ids(1995), customer_id=customers, country=countries), "store_7") == {
        "order_id"
    }
