"""Race dqprofile against bare SQL, Soda Core, pointblank and dbt test on the reference workload.

`make bench` installs the peers and runs this. The exit code is 1 if a program missed a planted fault.
"""

from __future__ import annotations

import json
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.bare_sql import orders_checks
from benchmarks.programs import (
    WHOLE_TABLE_CLASSES,
    as_database,
    bare,
    missed,
    missed_by_bare_sql,
    scan,
    soda_data_source,
)
from benchmarks.timing import PEERS, ROOT, Program, argument_parser, machine, print_table, print_target, race
from benchmarks.workload import REFERENCE_ROWS, Workload

DBT_TESTS = {"unique": "primary_key", "not_null": "nulls", "relationships": "relationships"}


def soda(database: Path, scratch: Path) -> Program:
    data_source = soda_data_source(database, scratch)
    return Program(
        "Soda Core",
        [ROOT / ".venv-soda/bin/soda", "contract", "verify", "-ds", data_source, "-c", PEERS / "soda_contract.yml"],
        lambda output: missed(re.findall(r"\| (\w+) +\|[^|\n]*\|[^|\n]*FAILED", output), WHOLE_TABLE_CLASSES),
    )


def pointblank(source: Path) -> Program:
    return Program(
        "pointblank",
        [ROOT / ".venv-pointblank/bin/python", PEERS / "pointblank_checks.py", source],
        lambda output: missed(json.loads(output), WHOLE_TABLE_CLASSES),
        exit_codes=(0,),
    )


def dbt(database: Path, scratch: Path) -> Program:
    def verify(output: str) -> str | None:
        failed = re.findall(rf"FAIL \d+ source_({'|'.join(DBT_TESTS)})_", output)
        return missed((DBT_TESTS[test] for test in failed), DBT_TESTS.values())

    project = ["--project-dir", PEERS / "dbt", "--profiles-dir", PEERS / "dbt"]
    outputs = ["--target-path", scratch / "target", "--log-path", scratch / "logs", "--no-use-colors"]
    command = [ROOT / ".venv-dbt/bin/dbt", "test", *project, *outputs]
    return Program("dbt test", command, verify, environment={"BENCH_DATABASE": str(database)})


def run(title: str, source: Path, workload: Workload, repeats: int, *, with_peers: bool) -> bool:
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        database = as_database(source, scratch)
        programs = [
            replace(scan(source, workload), name="dqprofile --history all"),
            replace(scan(source, workload, history=()), name="dqprofile, no flags"),
            bare(source, orders_checks(), scratch, partial(missed_by_bare_sql, workload)),
            *([soda(database, scratch), pointblank(source), dbt(database, scratch)] if with_peers else []),
        ]
        timings = ours, _, by_hand, *peers = race(programs, repeats)
    print_table(f"{title}, {workload.rows:,} orders", timings)
    if any(timing.problem for timing in timings):
        return False
    if peers:
        print_target("time against the fastest peer", ours.wall / min(peer.wall for peer in peers), 0.5, "x")
    print_target("time against bare SQL", ours.wall / by_hand.wall, 2, "x")
    print_target("peak memory", ours.peak_mb, 500, " MB")
    return True


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, default=REFERENCE_ROWS)
    parser.add_argument("--no-peers", action="store_true", help="race the bare SQL alone")
    arguments = parser.parse_args()
    workload = Workload(arguments.rows)
    folder = workload.generate(arguments.cache)
    print(f"Medians of {arguments.repeats} runs on {machine()}, DuckDB {duckdb.__version__}")
    found_all = [
        run(title, folder / name, workload, arguments.repeats, with_peers=not arguments.no_peers)
        for title, name in (("DuckDB", "shop.duckdb"), ("Parquet", "parquet"))
    ]
    return 0 if all(found_all) else 1


if __name__ == "__main__":
    sys.exit(main())
