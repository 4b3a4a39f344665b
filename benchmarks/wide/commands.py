"""The commands other than a plain scan, and the Python API."""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import bare_sql
from benchmarks.inputs import Inputs
from benchmarks.programs import LOAD_FRAMES, bare, holds, missed_by_scan, scan
from benchmarks.timing import DQPROFILE, Program
from benchmarks.wide.case import MODERATE_ROWS, Case, Cases
from benchmarks.workload import DUPLICATES, REFERENCE_ROWS


def help_text(inputs: Inputs, scratch: Path) -> Case:
    programs = [Program("dqprofile --help", [DQPROFILE, "--help"], holds("scan", "suggest", "diff"), exit_codes=(0,))]
    return Case("--help", programs, seconds=0.3)


def frames(inputs: Inputs, scratch: Path) -> Case:
    workload = inputs.workload(REFERENCE_ROWS)
    source = inputs.parquet(workload)
    scan_them = "import profiler; print(profiler.scan(frames, history='all').to_json())"
    programs = [
        Program(
            "load and scan",
            [sys.executable, "-c", f"{LOAD_FRAMES}; {scan_them}", source],
            partial(missed_by_scan, workload),
        ),
        Program("load alone", [sys.executable, "-c", LOAD_FRAMES, source]),
    ]
    return Case(f"pandas frames through the Python API, {workload.rows:,} orders", programs)


def beside_a_scan(name: str, command: list[str], expected: tuple[str, ...], inputs: Inputs, scratch: Path) -> Case:
    workload = inputs.workload(REFERENCE_ROWS)
    source = inputs.parquet(workload)
    ours = Program(name, [DQPROFILE, *command, source, "--history", "all"], holds(*expected))
    return Case(f"{name}, {workload.rows:,} orders", [ours, replace(scan(source, workload), name="scan")])


def diff(inputs: Inputs, scratch: Path) -> Case:
    workload = inputs.workload(REFERENCE_ROWS)
    before = inputs.parquet(workload) / "orders.parquet"
    edited = "SELECT * REPLACE (amount + (order_id % 1000 = 1)::INTEGER AS amount) FROM orders WHERE order_id > 100"
    after = inputs.derived("edited", workload, {"orders": edited}) / "orders.parquet"

    def verify(output: str) -> str | None:
        rows = json.loads(output)["tables"][0]["rows"]
        return None if rows["removed"] == 100 and rows["changed"] and not rows["added"] else f"counted {rows}"

    both = inputs.derived("both", workload, {"a": "FROM orders", "b": edited})
    changes = ", ".join(f"count_if(a.{name} IS DISTINCT FROM b.{name})" for name in bare_sql.COLUMNS)
    statements = [*map(bare_sql.per_partition, "ab"), f"SELECT {changes} FROM a FULL JOIN b USING (order_id)"]
    ours = Program("dqprofile diff", [DQPROFILE, "diff", before, after, "--format", "json"], verify, exit_codes=(1,))
    return Case(f"diff of two files of {workload.rows:,} orders", [ours, bare(both, statements, scratch)])


def profile(inputs: Inputs, scratch: Path) -> Case:
    workload = inputs.workload(2 * MODERATE_ROWS)
    source = inputs.parquet(workload)
    ids = workload.rows - DUPLICATES

    def verify(output: str) -> str | None:
        [table] = json.loads(output)["tables"]
        distinct = {column["name"]: column["distinct"] for column in table["columns"]}
        return None if distinct["order_id"] == ids else f"counted {distinct['order_id']:,} ids of {ids:,}"

    ours = Program(
        "dqprofile profile", [DQPROFILE, "profile", source / "orders.parquet", "--format", "json"], verify, (0,)
    )
    distinct = ", ".join(f"count(DISTINCT {name})" for name in bare_sql.COLUMNS)
    statements = [bare_sql.per_partition(), f"SELECT {distinct} FROM orders"]
    return Case(f"profile, {workload.rows:,} orders", [ours, bare(source, statements, scratch, holds(f"[[{ids}, "))])


CASES: Cases = {
    "help": help_text,
    "frames": frames,
    "suggest": partial(beside_a_scan, "suggest", ["suggest"], ("dbt_expectations", "relationships", "unique")),
    "html": partial(beside_a_scan, "HTML report", ["scan", "--format", "html"], ("</html>", "orders")),
    "diff": diff,
    "profile": profile,
}
