"""What an expert would write by hand: the aggregates and key queries, with no inference and no baselines.

    python benchmarks/bare_sql.py DATABASE SQL_FILE     prints the rows of each statement as JSON

Each key query is the fastest form found that holds for keys of any type. The file imports DuckDB and
nothing else of weight, because its start-up is timed too.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence

import duckdb

MEASURES = ("quantity", "amount", "shipping_cost")
COLUMNS = (
    *("order_id", "customer_id", "product_id", "ordered_at", *MEASURES),
    *("status", "channel", "country", "coupon_code", "is_gift"),
)


def per_partition(
    table: str = "orders",
    columns: Sequence[str] = COLUMNS,
    measures: Sequence[str] = MEASURES,
    grain: str = "day",
    time: str = "ordered_at",
) -> str:
    slot = f"{time}::DATE" if grain == "day" else f"date_trunc('{grain}', {time})"
    counts = [f"count({name}) AS {name}_count" for name in columns]
    totals = [f"{total}({name}) AS {name}_{total}" for name in measures for total in ("sum", "min", "max")]
    return f"SELECT {slot} AS slot, count(*) AS n, {', '.join(counts + totals)} FROM {table} GROUP BY 1"


def duplicates(table: str = "orders", key: str = "order_id") -> str:
    return f"SELECT count(*) AS n FROM (SELECT 1 FROM {table} QUALIFY row_number() OVER (PARTITION BY {key}) > 1)"


def orders_checks(key: str = "order_id", grain: str = "day") -> list[str]:
    return [
        per_partition(grain=grain),
        duplicates(key=key),
        "SELECT count(*) AS n FROM orders LEFT JOIN customers AS c USING (customer_id) WHERE c.customer_id IS NULL",
        "SELECT sum(n) AS n FROM (SELECT product_id, count(*) AS n FROM orders GROUP BY 1) "
        "ANTI JOIN products USING (product_id)",
    ]


def main(database: str, sql_file: str) -> None:
    connection = duckdb.connect(database, read_only=database != ":memory:")
    results = []
    with open(sql_file) as file:  # noqa: PTH123
        for statement in file.read().split(";\n"):
            rows = connection.execute(statement).fetchall()
            if statement.startswith("SELECT"):
                results.append({"columns": [column[0] for column in connection.description], "rows": rows})
    print(json.dumps(results, default=str))


if __name__ == "__main__":
    main(*sys.argv[1:])
