"""Detection on real tables gets no worse, and the benchmark that measures it keeps running."""

import json

import pandas as pd
import pytest

from benchmarks.detection import quick
from benchmarks.detection.__main__ import main
from benchmarks.detection.packages import nycflights


@pytest.mark.parametrize("name", quick.SLICES)
def test_alarms_and_misses_stay_within_the_recorded_counts(name):
    recorded, now = quick.recorded()[name], quick.counts(name)
    risen = [f"{it} rose from {recorded[it]} to {now[it]}" for it in now if now[it] > recorded[it] + quick.SLACK]
    assert not risen, "If the trade is meant, run `make record-detection`."


def test_the_benchmark_runs_on_a_folder_with_no_manifest(tmp_path, capsys):
    weather = nycflights("weather").query("month <= 6")[["origin", "time_hour", "temp"]]
    weather.assign(id=range(len(weather))).to_csv(tmp_path / "weather.csv", index=False)
    nycflights("airlines").to_parquet(tmp_path / "airlines.parquet")
    page = tmp_path / "page.md"
    page.write_text("# Method\n\n## Results\n\nStale.\n")

    main(["--data", str(tmp_path), "--into", str(page)])

    printed = capsys.readouterr()
    assert "Skipped airlines.parquet: it has no column of dates" in printed.err
    assert page.read_text() == f"# Method\n\n{printed.out}"
    rows = [line.strip("| ").split(" | ") for line in printed.out.splitlines()]
    [scaled] = [cells for cells in rows if cells[0] == "values x100"]
    assert scaled[2] == "100.0%"
    [rounded] = [cells for cells in rows if cells[0] == "decimals lost"]
    assert rounded[2] == "100.0%"
    [thresholds] = [cells for cells in rows if cells[0] == "**all**"]
    assert int(thresholds[1]) > 0


def test_a_known_key_that_is_not_inferred_counts_as_missed(tmp_path, capsys):
    (tmp_path / "shop").mkdir()
    pd.DataFrame({"customer_id": range(100)}).to_parquet(tmp_path / "shop/customers.parquet")
    orders = pd.DataFrame({"order_id": range(500), "customer_id": list(range(100)) * 5, "x": 7})
    orders.to_parquet(tmp_path / "shop/orders.parquet")
    link = {"table": "orders", "parent": "customers", "parent_columns": ["customer_id"]}
    keys = {
        "primary_keys": {"customers": ["customer_id"], "orders": ["order_id"]},
        "foreign_keys": [{**link, "columns": ["customer_id"]}, {**link, "columns": ["x"]}],
    }
    (tmp_path / "shop.json").write_text(json.dumps(keys))

    main(["--data", str(tmp_path)])

    printed = capsys.readouterr().out
    assert "| shop | 2 of 2 | 1 of 2 | 1 of 1 | 0 |" in printed
    assert "missed orders(x) to customers(customer_id)" in printed
