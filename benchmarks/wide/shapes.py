"""The orders in other sizes, formats and orders, with other keys, and with many more columns."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import bare_sql
from benchmarks.inputs import Inputs
from benchmarks.programs import bare, missed_by_bare_sql, missed_by_scan, scan
from benchmarks.wide.case import Case, Cases, Ratio
from benchmarks.workload import REFERENCE_ROWS, Workload
from profiler.model.findings import ERROR_CLASSES


def beside_bare_sql(title: str, source: Path, workload: Workload, scratch: Path, key: str = "order_id") -> Case:
    by_hand = bare(source, bare_sql.orders_checks(key), scratch, partial(missed_by_bare_sql, workload))
    return Case(f"{title}, {workload.rows:,} orders", [scan(source, workload), by_hand])


def reshaped(title: str, name: str, orders: str, inputs: Inputs, scratch: Path, key: str = "order_id") -> Case:
    workload = inputs.workload(REFERENCE_ROWS)
    source = inputs.shop_with(name, workload, orders, "csv" if name == "csv" else "parquet")
    return beside_bare_sql(title, source, workload, scratch, key)


def hourly(inputs: Inputs, scratch: Path) -> Case:
    workload = inputs.workload(REFERENCE_ROWS, days=1095)
    source = inputs.parquet(workload)
    by_hand = bare(source, bare_sql.orders_checks(grain="hour"), scratch)
    title = f"Hourly grain over three years, {workload.rows:,} orders"
    return Case(title, [scan(source, workload, "--grain", "hour"), by_hand])


def many_columns(inputs: Inputs, scratch: Path) -> Case:
    forms = ("round(hash(order_id + {0}) % 9973 / 7, 2)", "'kind ' || hash(order_id + {0}) % 5")
    extra = {f"{('reading', 'label')[n % 2]}_{n}": forms[n % 2].format(n * 1_000_003) for n in range(988)}
    orders = f"SELECT *, {', '.join(f'{value} AS {name}' for name, value in extra.items())} FROM orders"
    workload = inputs.workload(100_000)
    source = inputs.shop_with("columns", workload, orders)
    measures = [*bare_sql.MEASURES, *(name for name in extra if name.startswith("reading"))]
    statements = [
        bare_sql.per_partition("orders", [*bare_sql.COLUMNS, *extra], measures),
        *bare_sql.orders_checks()[1:],
    ]
    by_hand = bare(source, statements, scratch, partial(missed_by_bare_sql, workload))
    return Case(f"1,000 columns, {workload.rows:,} orders", [scan(source, workload), by_hand])


def one_file(rows: int, seconds: float, inputs: Inputs, scratch: Path) -> Case:
    workload = Workload(rows)
    verify = partial(missed_by_scan, workload, planted=set(ERROR_CLASSES) - {"relationships"})
    files = {
        "CSV": inputs.shop_with("csv", workload, "FROM orders", "csv") / "orders.csv",
        "Parquet": inputs.parquet(workload) / "orders.parquet",
    }
    programs = [replace(scan(file, workload), name=name, verify=verify) for name, file in files.items()]
    return Case(f"One file of {rows:,} rows", programs, seconds=seconds)


def hundred_million(inputs: Inputs, scratch: Path) -> Case:
    workloads = [inputs.workload(rows) for rows in (10 * REFERENCE_ROWS, REFERENCE_ROWS)]
    large, small = (replace(scan(inputs.parquet(each), each), name=f"{each.rows:,} orders") for each in workloads)
    capped = replace(large, command=["/bin/sh", "-c", 'ulimit -v 2000000 && exec "$@"', "sh", *large.command])
    return Case(
        "Ten times the rows, with 2 GB of address space", [capped, small], peak_mb=2000, ratios=[Ratio(small.name, 12)]
    )


STRING_KEYS = "SELECT * REPLACE (md5(order_id::VARCHAR) AS order_id) FROM orders"
COMPOSITE_KEYS = "SELECT order_id // 3 AS order_id, order_id % 3 + 1 AS line_number, * EXCLUDE (order_id) FROM orders"
CASES: Cases = {
    "100k": partial(one_file, 100_000, 1.5),
    "300k": partial(one_file, 300_000, 2),
    "csv": partial(reshaped, "CSV", "csv", "FROM orders"),
    "string-key": partial(reshaped, "A string key", "string-key", STRING_KEYS),
    "composite-key": partial(reshaped, "A composite key", "composite-key", COMPOSITE_KEYS, key="order_id, line_number"),
    "shuffled": partial(reshaped, "Shuffled rows", "shuffled", "FROM orders ORDER BY hash(order_id, ordered_at)"),
    "hourly": hourly,
    "columns": many_columns,
    "100m": hundred_million,
}
