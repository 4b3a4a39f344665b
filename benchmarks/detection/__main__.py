"""Measure detection, key inference and dbt thresholds on real tables, and print the results as Markdown."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.detection import report
from benchmarks.detection.folder import folder_schemas, folder_tables
from benchmarks.detection.keys import Schema, score_keys
from benchmarks.detection.public_schemas import PUBLIC_SCHEMAS
from benchmarks.detection.public_tables import PUBLIC_TABLES, Origin
from benchmarks.detection.scoring import TRIALS, Scores, score_table
from benchmarks.detection.tables import Table
from benchmarks.detection.thresholds import replay

PARTS = (*TRIALS, "keys", "thresholds")


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.detection", description=__doc__)
    parser.add_argument(
        "--data", type=Path, metavar="FOLDER", help="Parquet and CSV files, instead of the public tables"
    )
    parser.add_argument("--only", nargs="+", metavar="NAME", help="only these tables and schemas")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=1, help="moves the faults")
    parser.add_argument(
        "--into", type=Path, metavar="PAGE", help=f"also replace this page's end, from {report.HEADING}"
    )
    options = parser.parse_args(arguments)
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if options.into and not (options.into.is_file() and f"\n{report.HEADING}\n" in options.into.read_text("utf-8")):
        parser.error(f"{options.into} is not a page with the heading {report.HEADING}")
    return options


def _inputs(options: argparse.Namespace) -> tuple[Iterable[Table], Iterable[Schema], dict[str, Origin]]:
    """Each is read only when its turn comes."""

    def is_wanted(name: str) -> bool:
        return not options.only or name in options.only

    if options.data:
        return folder_tables(options.data, is_wanted), folder_schemas(options.data, is_wanted), {}
    tables = [table for table in PUBLIC_TABLES if is_wanted(table.name)]
    schemas = [schema for schema in PUBLIC_SCHEMAS if is_wanted(schema.name)]
    origins = {it.name: it.origin for it in tables} | {it.name: it.origin for it in schemas}
    return (table.load() for table in tables), (schema.load() for schema in schemas), origins


def main(arguments: Sequence[str] | None = None) -> None:
    options = _options(arguments)
    tables, schemas, origins = _inputs(options)
    scores: dict[str, list[Scores]] = {part: [] for part in TRIALS if part in options.parts}
    tallies: dict[str, Counter[str]] = {}
    for table in tables if scores or "thresholds" in options.parts else ():
        print(f"{table.name}: {len(table.rows):,} rows, {len(table.days)} days", file=sys.stderr)
        for part, copies in scores.items():
            copies += score_table(table, TRIALS[part], options.seed)
        if "thresholds" in options.parts:
            tallies[table.name] = replay(table)
    keys = {schema.name: score_keys(schema) for schema in schemas} if "keys" in options.parts else {}
    if not (any(scores.values()) or tallies or keys):
        sys.exit("Nothing to measure: no table or schema fits the options.")

    blocks = [report.HEADING, f"Written by `make bench-detection`, with seed {options.seed}."]
    for part, copies in scores.items():
        blocks += report.detection_section(TRIALS[part], Scores.joined(copies), origins) if copies else ()
    blocks += report.keys_section(keys, origins) if keys else ()
    blocks += report.thresholds_section(tallies, origins) if tallies else ()
    blocks += report.data_section(origins) if origins else ()
    results = "\n\n".join(blocks)
    print(results)
    if options.into:
        method = options.into.read_text("utf-8").partition(f"\n{report.HEADING}\n")[0]
        options.into.write_text(f"{method}\n{results}\n", "utf-8")


if __name__ == "__main__":
    main()
