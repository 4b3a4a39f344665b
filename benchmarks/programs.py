"""How dqprofile and the bare SQL are run on a workload, and how we know that they found its faults."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile

import duckdb

from benchmarks.timing import DQPROFILE, Program
from benchmarks.workload import DUPLICATES, ORPHANS, Workload
from profiler.model.findings import ERROR_CLASSES

# What limits on a whole table can see: a thin or a missing day is beyond them.
WHOLE_TABLE_CLASSES = ("recency", "values", "primary_key", "nulls", "relationships")
LOAD_FRAMES = (
    "import pandas, pathlib, sys; "
    "frames = {f.stem: pandas.read_parquet(f) for f in pathlib.Path(sys.argv[1]).iterdir()}"
)


def missed(found: Iterable[str], planted: Iterable[str] = ERROR_CLASSES) -> str | None:
    missing = sorted(set(planted) - set(found))
    return f"missed {', '.join(missing)}" if missing else None


def holds(*texts: str) -> Callable[[str], str | None]:
    return lambda output: missed((text for text in texts if text in output), texts)


def scan(source: Path, workload: Workload, *flags: str, history: Sequence[str] = ("--history", "all")) -> Program:
    """A scan with no configuration, which has to place each fault on its day."""
    command = [DQPROFILE, "scan", source, *history, "--format", "json", *flags]
    return Program("dqprofile", command, partial(missed_by_scan, workload))


def missed_by_scan(workload: Workload, output: str, planted: Iterable[str] = ERROR_CLASSES) -> str | None:
    def is_planted(finding: dict[str, str]) -> bool:
        if finding["table"] != "orders" or finding["severity"] == "info" or not finding["start"]:
            return False
        check = finding["check"]
        return check == "recency" or finding["start"].startswith(str(workload.fault_day(check)))

    return missed((finding["check"] for finding in json.loads(output)["findings"] if is_planted(finding)), planted)


def views_over(folder: Path, kind: str = "VIEW") -> list[str]:
    """Statements that name each file of a folder as a table."""
    quoted = {file.stem: str(file).replace("'", "''") for file in sorted(folder.iterdir())}
    return [f"CREATE {kind} {name} AS FROM '{path}'" for name, path in quoted.items()]


def as_database(source: Path, scratch: Path) -> Path:
    """Soda Core and dbt read a folder of Parquet files through views."""
    if source.is_file():
        return source
    with duckdb.connect(scratch / "views.duckdb") as connection:
        connection.execute(";".join(views_over(source)))
    return scratch / "views.duckdb"


def soda_data_source(database: Path, scratch: Path) -> Path:
    connection = {"database": str(database), "read_only": True}
    (scratch / "soda.yml").write_text(json.dumps({"type": "duckdb", "name": "shop", "connection": connection}))
    return scratch / "soda.yml"


def bare(
    source: Path, statements: Sequence[str], scratch: Path, verify: Callable[[str], str | None] = lambda output: None
) -> Program:
    """`source` is a DuckDB file or a folder of files. Text files are parsed once, into memory."""
    if source.is_dir():
        statements = [*views_over(source, "VIEW" if any(source.glob("*.parquet")) else "TABLE"), *statements]
    with NamedTemporaryFile("w", dir=scratch, suffix=".sql", delete=False) as script:
        script.write(";\n".join(statements))
    command = [Path(__file__).with_name("bare_sql.py"), ":memory:" if source.is_dir() else source, script.name]
    return Program("bare SQL", [sys.executable, *command], verify, exit_codes=(0,))


def missed_by_bare_sql(workload: Workload, output: str) -> str | None:
    """The bare SQL judges nothing, so this reads each fault off its figures."""
    daily, duplicates, orphans, *_ = json.loads(output)
    days = {row[0]: dict(zip(daily["columns"], row, strict=True)) for row in daily["rows"]}
    thin, dear, unset = (days[str(workload.fault_day(check))] for check in ("row_count", "values", "nulls"))
    shown = {
        "recency": str(workload.end + timedelta(days=1)) > max(days),
        "completeness": str(workload.fault_day("completeness")) not in days,
        "row_count": thin["n"] < 0.7 * median(day["n"] for day in days.values()),
        "values": dear["amount_sum"] > 10 * median(day["amount_sum"] for day in days.values()),
        "nulls": unset["status_count"] < 0.8 * unset["n"],
        "primary_key": duplicates["rows"] == [[DUPLICATES]],
        "relationships": orphans["rows"] == [[ORPHANS]],
    }
    return missed(check for check, is_shown in shown.items() if is_shown)
