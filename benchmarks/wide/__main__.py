"""Time inputs and commands beyond the reference workload, each beside bare SQL where that makes sense.

python -m benchmarks.wide                  every case but 100m and 3000-tables
python -m benchmarks.wide csv shuffled     only these
"""

from __future__ import annotations

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import Inputs
from benchmarks.timing import argument_parser, machine
from benchmarks.wide import commands, kinds, shapes, tables, texts

CASES = shapes.CASES | texts.CASES | kinds.CASES | tables.CASES | commands.CASES
ON_REQUEST = ("100m", "3000-tables")


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the rows, for a trial run")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no case {', '.join(sorted(unknown))}")
    inputs = Inputs(arguments.cache, arguments.scale)
    print(f"Medians of {arguments.repeats} runs on {machine()}")
    passed = []
    for name in arguments.cases or [name for name in CASES if name not in ON_REQUEST]:
        with TemporaryDirectory() as scratch:
            passed.append(CASES[name](inputs, Path(scratch)).run(arguments.repeats))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
