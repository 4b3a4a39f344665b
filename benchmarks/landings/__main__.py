"""Score scans with no settings on simulated tables whose rows change. Prints each failing case, then the totals."""

from __future__ import annotations

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.landings.cases import CASES
from benchmarks.landings.groups import GROUPS, Group
from benchmarks.landings.scoring import Verdict, judge, summary


def main(arguments: Sequence[str] | None = None, groups: Mapping[str, Group] = GROUPS) -> None:
    pairs = [(name, loader, it) for name, group in groups.items() for loader, its in group.items() for it in its]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.landings", description=__doc__)
    for flag, metavar, names in (
        ("--group", "GROUP", list(groups)),
        ("--only", "LOADER", sorted({loader.name for _, loader, _ in pairs})),
        ("--business", "BUSINESS", sorted({business.table for _, _, business in pairs})),
        ("--case", "CASE", list(CASES)),
    ):
        parser.add_argument(flag, nargs="+", metavar=metavar, choices=names, default=names, help="any of %(choices)s")
    parser.add_argument("--seed", type=int, default=1, help="changes the rows and the day of each scan")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave each case's table and command here")
    options = parser.parse_args(arguments)
    runs = [
        (group, loader, business, case)
        for group, loader, business in pairs
        if group in options.group and loader.name in options.only and business.table in options.business
        for case in CASES.values()
        if case.name in options.case and case.applies(business, loader)
    ]
    if not runs:
        parser.error("no case fits these options together")

    totals: dict[str, dict[str, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch:
        for group, loader, business, case in runs:
            folder = options.keep / loader.name / business.table / case.name if options.keep else Path(scratch)
            verdict = judge(loader, business, case, options.seed, folder)
            if verdict.failure:
                print(verdict, flush=True)
            for heading, name in (("Case", case.name), ("Loader", loader.name), ("Group", group)):
                totals[heading][name].append(verdict)
    for heading, verdicts in totals.items():
        print(f"\n{summary(verdicts, heading)}")


if __name__ == "__main__":
    main()
