"""Inputs of other shapes than the reference workload, derived from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from benchmarks.programs import views_over
from benchmarks.workload import TABLES, Workload, building


@dataclass(frozen=True)
class Inputs:
    cache: Path
    scale: float = 1.0  # a share of each input's rows, for a trial run

    def workload(self, rows: int, days: int = 730) -> Workload:
        # Fewer rows would leave a day too few for its planted faults.
        return Workload(max(round(rows * self.scale), 100_000), days=days)

    def parquet(self, workload: Workload) -> Path:
        return workload.generate(self.cache) / "parquet"

    def derived(
        self,
        name: str,
        workload: Workload,
        tables: Mapping[str, str],
        suffix: str = "parquet",
        setup: Sequence[str] = (),
    ) -> Path:
        """A folder with a file for each query over the workload's tables, and over those that `setup` makes."""
        folder = workload.generate(self.cache) / name
        if not folder.exists():
            with building(folder) as draft, duckdb.connect() as connection:
                connection.execute(";".join([*views_over(self.parquet(workload)), *setup]))
                for table, query in tables.items():
                    connection.execute(f"COPY ({query}) TO ?", [str(draft / f"{table}.{suffix}")])
        return folder

    def split(self, workload: Workload, count: int) -> Path:
        """The orders, dealt out to `count` stores."""
        # Sorted by store, so that each file reads only its own rows.
        dealt = f"SELECT hash(order_id) % {count} AS store, * FROM orders ORDER BY store, ordered_at, order_id"
        tables = {f"store_{n}": f"SELECT * EXCLUDE (store) FROM dealt WHERE store = {n}" for n in range(count)}
        return self.derived(f"{count}-stores", workload, tables, setup=[f"CREATE TABLE dealt AS {dealt}"])

    def shop_with(self, name: str, workload: Workload, orders: str, suffix: str = "parquet") -> Path:
        return self.derived(name, workload, {table: f"FROM {table}" for table in TABLES} | {"orders": orders}, suffix)
