"""Many small tables, as files and as pandas frames."""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks import bare_sql
from benchmarks.inputs import Inputs
from benchmarks.programs import (
    LOAD_FRAMES,
    WHOLE_TABLE_CLASSES,
    as_database,
    bare,
    missed,
    scan,
    soda_data_source,
)
from benchmarks.timing import PEERS, ROOT, Program
from benchmarks.wide.case import Case, Cases, Ratio
from benchmarks.workload import DUPLICATES

TABLE_ROWS = 5_000
# With no customers and no products beside them, no program has a relationship to check.
_PLANTED = set(WHOLE_TABLE_CLASSES) - {"relationships"}


def stores(count: int, inputs: Inputs) -> tuple[Path, Program]:
    """A folder that has each store's orders in a file, and a scan of it."""
    workload = inputs.workload(count * TABLE_ROWS, days=120)
    source = inputs.split(workload, count)
    return source, replace(scan(source, workload), verify=partial(missed_in_stores, count))


def missed_in_stores(count: int, output: str) -> str | None:
    report = json.loads(output)
    stale = {finding["table"] for finding in report["findings"] if finding["check"] == "recency"}
    if len(stale) != count:
        return f"found {len(stale)} of {count} tables stale"
    return missed((finding["check"] for finding in report["findings"]), _PLANTED)


def soda(source: Path, scratch: Path) -> Program:
    """The reference workload's contract for each table, less its relationships, all verified in one session."""
    yaml = YAML()
    contract = yaml.load(PEERS / "soda_contract.yml")
    for column in contract["columns"]:
        column["checks"] = [check for check in column["checks"] if "invalid" not in check]
    contracts = {scratch / f"{file.stem}.yml": f"shop/main/{file.stem}" for file in sorted(source.iterdir())}
    for file, dataset in contracts.items():
        contract["dataset"] = dataset
        yaml.dump(contract, file)
    data_source = soda_data_source(as_database(source, scratch), scratch)
    command = [ROOT / ".venv-soda/bin/python", PEERS / "soda_contracts.py", data_source, *contracts]
    return Program("Soda Core", command, partial(missed_in_stores, len(contracts)), exit_codes=(0,))


def many_tables(inputs: Inputs, scratch: Path) -> Case:
    source, ours = stores(300, inputs)
    tables = sorted(file.stem for file in source.iterdir())
    statements = [query(table) for table in tables for query in (bare_sql.per_partition, bare_sql.duplicates)]

    def verify(output: str) -> str | None:
        found = sum(result["rows"][0][0] for result in json.loads(output)[1::2])
        return None if found == DUPLICATES else f"counted {found} duplicates"

    programs = [ours, bare(source, statements, scratch, verify), soda(source, scratch)]
    ratios = [Ratio("Soda Core", 0.5), Ratio("bare SQL", 3)]
    return Case(f"300 tables of about {TABLE_ROWS * inputs.scale:,.0f} rows", programs, ratios=ratios)


def ten_times_the_tables(inputs: Inputs, scratch: Path) -> Case:
    many, few = (replace(stores(count, inputs)[1], name=f"{count:,} tables") for count in (3_000, 300))
    return Case("Ten times the tables", [many, few], ratios=[Ratio(few.name, 11)])


def small_frames(inputs: Inputs, scratch: Path) -> Case:
    source, ours = stores(count := 50, inputs)
    scanned = "json.loads(profiler.scan({}, history='all').to_json())['findings']"
    findings = {
        "one scan of all": scanned.format("frames"),
        "a scan of each": f"[it for name in frames for it in {scanned.format('{name: frames[name]}')}]",
    }
    programs = [
        Program(
            name,
            [
                sys.executable,
                "-c",
                f"{LOAD_FRAMES}; import json, profiler; print(json.dumps(dict(findings={it})))",
                source,
            ],
            ours.verify,
            (0,),
        )
        for name, it in findings.items()
    ]
    alone = Program("load alone", [sys.executable, "-c", LOAD_FRAMES, source], exit_codes=(0,))
    return Case(
        f"{count} pandas frames of about {TABLE_ROWS * inputs.scale:,.0f} rows, from Python", [*programs, alone]
    )


CASES: Cases = {"tables": many_tables, "small-frames": small_frames, "3000-tables": ten_times_the_tables}
