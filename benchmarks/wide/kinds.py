"""The shop as loaders land it: a case for each kind of table whose rows change."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks import bare_sql
from benchmarks.inputs import Inputs
from benchmarks.programs import bare, missed, scan
from benchmarks.wide.case import MODERATE_ROWS, Case, Cases
from profiler.model.landing import TableKind

_ORDER = ", ".join(bare_sql.COLUMNS)
_NEWEST = "(SELECT max(ordered_at) FROM orders)"
_WAIT = "to_minutes(600 + (hash(order_id) % 4000)::BIGINT)"
_NEXT_HOUR = "date_trunc('hour', {}) + INTERVAL 1 HOUR"
# Each order is placed, and changed once a while later. Some of the last hour's rows are sent twice.
_VERSIONS = f"""
    SELECT * REPLACE (CASE WHEN step = 0 AND status IS NOT NULL THEN 'placed' ELSE status END AS status),
        ordered_at + step * {_WAIT} AS updated_at
    FROM orders, range(2) AS steps(step), range(2) AS copies(copy)
    WHERE updated_at <= {_NEWEST} AND (copy = 0 OR updated_at > {_NEWEST} - INTERVAL 1 HOUR)"""
_CHANGED = f"CASE WHEN ordered_at + {_WAIT} <= {_NEWEST} THEN ordered_at + {_WAIT} ELSE ordered_at END"


@dataclass(frozen=True)
class Landed:
    title: str
    kind: TableKind
    query: str
    rows: int  # of the workload that the query reads
    key: str
    clocks: Sequence[str]  # by which the bare SQL groups
    planted: Sequence[str] = ("recency", "values", "nulls", "primary_key")

    def case(self, name: str, inputs: Inputs, scratch: Path) -> Case:
        workload = inputs.workload(self.rows)
        source = inputs.derived(name, workload, {"orders": self.query})
        statements = [*(bare_sql.per_partition(time=clock) for clock in self.clocks), bare_sql.duplicates(key=self.key)]
        by_hand = bare(
            source,
            statements,
            scratch,
            lambda it: None if json.loads(it)[-1]["rows"][0][0] else "missed the duplicates",
        )
        ours = replace(scan(source, workload), verify=self.misjudged)
        return Case(f"{self.title}, from {workload.rows:,} orders", [ours, by_hand])

    def misjudged(self, output: str) -> str | None:
        report = json.loads(output)
        if (kind := report["tables"][0]["kind"]) != self.kind:
            return f"took it for {kind}"
        return missed((it["check"] for it in report["findings"] if it["severity"] != "info"), self.planted)


LANDED = {
    "updated": Landed(
        "Updated in place",
        TableKind.UPDATED,
        f"SELECT *, {_CHANGED} AS updated_at, {_NEXT_HOUR.format(_CHANGED)} AS _fivetran_synced FROM orders",
        2 * MODERATE_ROWS,
        "order_id",
        ("ordered_at", "updated_at"),
    ),
    "log": Landed(
        "A change log with two rows for each order",
        TableKind.LOG,
        f"SELECT {_ORDER}, ['c', 'u'][step + 1] AS __op, epoch_ms(updated_at) AS __source_ts_ms "
        f"FROM ({_VERSIONS}) ORDER BY updated_at",
        MODERATE_ROWS,
        "order_id, __source_ts_ms",
        ("epoch_ms(__source_ts_ms)",),
    ),
    "history": Landed(
        "A history with two versions of each order",
        TableKind.LOG,
        f"SELECT {_ORDER}, md5(order_id || '|' || updated_at) AS dbt_scd_id, updated_at AS dbt_valid_from, "
        f"nullif({_CHANGED}, updated_at) AS dbt_valid_to FROM ({_VERSIONS}) ORDER BY updated_at",
        MODERATE_ROWS,
        "order_id, dbt_valid_from",
        ("dbt_valid_from",),
    ),
    "snapshots": Landed(
        "Twenty daily snapshots",
        TableKind.SNAPSHOTS,
        f"SELECT {_NEWEST}::DATE - back::INTEGER AS snapshot_date, {_ORDER} FROM orders, range(20) AS copies(back) "
        "WHERE ordered_at::DATE <= snapshot_date ORDER BY snapshot_date, order_id",
        MODERATE_ROWS // 10,
        "snapshot_date, order_id",
        ("snapshot_date",),
        ("recency", "primary_key"),
    ),
    "reloaded": Landed(
        "Reloaded whole",
        TableKind.RELOADED,
        f"SELECT *, {_NEXT_HOUR.format(_NEWEST)} AS _loaded_at FROM orders",
        2 * MODERATE_ROWS,
        "order_id",
        ("ordered_at",),
    ),
}
CASES: Cases = {name: partial(landed.case, name) for name, landed in LANDED.items()}
