"""Numbers and times that are stored as text."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import profiler
from profiler.sources.duck import Duck
from tests.fields.tables import END, alarms, landed, last, orders, records, scan, summary

ORDERS = orders()
TEXTS = ORDERS.astype("string")


def test_a_table_of_texts_is_judged_as_the_typed_one_is():
    assert not scan(TEXTS).findings
    in_cents = ORDERS.assign(amount=ORDERS.amount.mask(last(2, ORDERS), ORDERS.amount * 100))
    assert summary(scan(in_cents.astype("string"))) == summary(scan(in_cents)) != set()


@pytest.mark.parametrize(
    ("name", "spelled", "kind"),
    [
        ("quantity", lambda n: str(n % 9), "float"),
        ("whatever", lambda n: str(n * 7 % 500), "float"),
        ("_dlt_load_id", lambda n: f"{1772400000 + n // 60 * 86400}.123456", "float"),
        ("share", lambda n: f"{n % 90}.5%", "float"),
        ("agent", lambda n: f"{n % 900:03d}", "text"),
        ("amount", lambda n: f"{n % 900:03d}", "text"),
        ("postcode", lambda n: str(10000 + n * 7), "text"),
        ("naics", lambda n: str(541000 + n * 7 % 900), "text"),
        ("customer_id", lambda n: str(n % 900), "text"),
        ("customer_id", lambda n: f"{n % 900}.0", "text"),
        ("contact", lambda n: f"+4917{n:08d}", "text"),
        ("http_status", lambda n: ("200", "404", "500")[n % 3], "text"),
        ("fit", lambda n: ("38", "40", "42", "M", "L")[n % 5], "text"),
        ("app_version", lambda n: ("1.2", "1.10", "1.2.3")[n % 3], "text"),
    ],
)
def test_what_becomes_a_number(name, spelled, kind):
    assert scan(ORDERS.assign(**{name: ORDERS.id.map(spelled)})).tables[0].table.kinds[name] == kind


def test_a_key_with_decimals_keeps_its_spelling():
    frame = ORDERS.assign(id=[f"{n // 2}.1{'0' * (n % 2)}" for n in ORDERS.id])
    assert not alarms(scan(frame, key="id"))


@pytest.mark.parametrize("days", [1, 20])
@pytest.mark.parametrize(
    ("name", "broken"),
    [("amount", "n/a"), ("amount", "12,50"), ("amount", "$12.50"), ("zork", "x"), ("paid_at", "1772400000")],
)
def test_values_that_stop_parsing(days, name, broken):
    frame = TEXTS.assign(zork=(ORDERS.id * 7 % 500).astype("string"), paid_at=TEXTS.created_at)
    result = scan(frame.assign(**{name: frame[name].mask(last(days, ORDERS), broken)}), time_column="created_at")
    [finding] = [it for it in alarms(result) if it.severity == "error"]
    assert (finding.check, finding.columns, finding.symptom) == ("values", (name,), "unparsed")
    assert finding.start.date() == (END - pd.Timedelta(days=days)).date()
    assert f"in all {60 * days:,} values" in finding.message
    assert {it.check for it in alarms(result)} == {"values"}
    assert result.tables[0].shape.measures == ("amount", "zork")


def test_a_bad_update_of_old_rows_is_placed_on_the_day_that_it_was_written():
    random = np.random.default_rng(0)
    changed = ORDERS.created_at + (END - ORDERS.created_at) * random.random(len(ORDERS)) * (ORDERS.id % 2)
    is_hit = (ORDERS.id < 1500) & (ORDERS.id % 5 == 0)
    changed = changed.mask(is_hit, END - pd.Timedelta(hours=10))
    frame = ORDERS.assign(updated_at=changed, amount=TEXTS.amount.mask(is_hit, "12,50"))
    result = scan(frame)
    with duckdb.connect() as connection:
        assert len(connection.register("orders", frame).sql(result.incidents[0].query).fetchall()) == is_hit.sum()
    [finding] = [it for it in alarms(result) if it.symptom == "unparsed"]
    assert (finding.severity, finding.start.date()) == ("error", (END - pd.Timedelta(days=1)).date())


def test_a_few_are_a_warning():
    frame = TEXTS.assign(amount=TEXTS.amount.mask(last(1, ORDERS) & (ORDERS.id % 10 == 0), "?"))
    assert summary(scan(frame)) == {("values", "amount", "unparsed", "warn")}


@pytest.mark.parametrize("share", [0.002, 0.05, 0.3, 0.7])
@pytest.mark.parametrize("per_day", [6, 60])
def test_a_steady_share_of_placeholders_is_normal(share, per_day):
    frame = orders(per_day).astype("string")
    result = scan(frame.assign(amount=frame.amount.mask(np.random.default_rng(0).random(len(frame)) < share, "N/A")))
    assert result.tables[0].shape.measures == ("amount",)
    assert not [it for it in result.findings if it.symptom == "unparsed"]


def test_only_fields_cost_a_query(monkeypatch):
    queries, run = [], Duck._run
    monkeypatch.setattr(Duck, "_run", lambda duck, sql, take: queries.append(sql) or run(duck, sql, take))
    counts = []
    for frame in (ORDERS, TEXTS, landed(records(ORDERS))):
        queries.clear()
        scan(frame, key="data.id" if "data" in frame else "id")
        counts.append(len(queries))
    assert counts == [counts[0], counts[0], counts[0] + 1]
    assert max(sql.count("AS JSON") for sql in queries) == 1


@pytest.mark.parametrize("frame", [TEXTS, landed(records(ORDERS)).assign(ts=ORDERS.created_at)], ids=["text", "json"])
def test_suggest_makes_do(tmp_path, frame):
    frame.to_parquet(tmp_path / "orders.parquet")
    assert not profiler.suggest(tmp_path / "orders.parquet", as_of=END, all=True).failures
