"""Orders that are mostly text, and orders as JSON documents."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from benchmarks import bare_sql
from benchmarks.inputs import Inputs
from benchmarks.programs import bare, missed_by_bare_sql, scan
from benchmarks.wide.case import MODERATE_ROWS, Case, Cases

_WORDS = (
    "please leave the parcel at door with my neighbour call before delivery gift wrap no rush thanks fragile ring twice"
)
_WORD = f"{_WORDS.split()}[1 + (hash(order_id * 64 + n) % {len(_WORDS.split())})::INTEGER]"
_NOTE = f"list_transform(range(8 + (hash(order_id) % 40)::INTEGER), lambda n: {_WORD})"
TEXTS = {
    "contact": "'customer' || customer_id || '@example.com'",
    "session": "md5(order_id::VARCHAR)::UUID::VARCHAR",
    "landing_page": "'https://example.com/' || channel || '/products/' || product_id "
    "|| '?from=' || md5('page' || order_id)[:12]",
    "browser": "'Mozilla/5.0 (' || ['Windows NT 10.0', 'Macintosh', 'X11; Linux'][1 + customer_id % 3] "
    "|| ') Version/' || 90 + customer_id % 40",
    "street": "1 + customer_id % 200 || ' ' || ['Mill', 'Church', 'Station', 'Königs'][1 + customer_id % 4] "
    "|| ' Road, flat ' || customer_id % 31",
    "note": f"array_to_string({_NOTE}, ' ')",
}
DOCUMENT = (
    "struct_pack(customer_id, product_id, status, channel, coupon_code, "
    "totals := struct_pack(quantity, amount, shipping_cost), delivery := struct_pack(country, is_gift))"
)
_TYPES = {
    **dict.fromkeys(("customer_id", "product_id"), "BIGINT"),
    **dict.fromkeys(("status", "channel", "coupon_code"), "VARCHAR"),
    "totals": {"quantity": "BIGINT", "amount": "DOUBLE", "shipping_cost": "DOUBLE"},
    "delivery": {"country": "VARCHAR", "is_gift": "BOOLEAN"},
}


def text_heavy(inputs: Inputs, scratch: Path) -> Case:
    workload = inputs.workload(MODERATE_ROWS)
    orders = f"SELECT *, {', '.join(f'{value} AS {name}' for name, value in TEXTS.items())} FROM orders"
    source = inputs.shop_with("texts", workload, orders)
    lengths = f"SELECT ordered_at::DATE, {', '.join(f'sum(length({name}))' for name in TEXTS)} FROM orders GROUP BY 1"
    statements = [bare_sql.per_partition(columns=[*bare_sql.COLUMNS, *TEXTS]), *bare_sql.orders_checks()[1:], lengths]
    by_hand = bare(source, statements, scratch, partial(missed_by_bare_sql, workload))
    return Case(f"Six more columns of text, {workload.rows:,} orders", [scan(source, workload), by_hand])


def json_column(inputs: Inputs, scratch: Path) -> Case:
    orders = f"SELECT order_id, ordered_at, to_json({DOCUMENT}) AS payload FROM orders"
    fields = f"order_id, ordered_at, unnest(from_json(payload, '{json.dumps(_TYPES)}'), recursive := true)"
    return documents("A JSON column", "parquet", orders, fields, inputs, scratch)


def json_lines(inputs: Inputs, scratch: Path) -> Case:
    orders = f"SELECT order_id, ordered_at, unnest({DOCUMENT}) FROM orders"
    return documents("JSON Lines", "jsonl", orders, "*, unnest(totals), unnest(delivery)", inputs, scratch)


def documents(title: str, suffix: str, orders: str, fields: str, inputs: Inputs, scratch: Path) -> Case:
    """The bare SQL parses each document once, into the `fields` of a flat table."""
    workload = inputs.workload(MODERATE_ROWS)
    source = inputs.shop_with(f"documents-{suffix}", workload, orders, suffix)
    statements = [f"CREATE TEMP TABLE orders AS SELECT {fields} FROM orders", *bare_sql.orders_checks()]
    by_hand = bare(source, statements, scratch, partial(missed_by_bare_sql, workload))
    return Case(f"{title}, {workload.rows:,} orders", [scan(source, workload), by_hand])


CASES: Cases = {"text": text_heavy, "json-column": json_column, "json-lines": json_lines}
