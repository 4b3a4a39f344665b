"""Time whole processes against each other, and check what each of them printed."""

from __future__ import annotations

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from rich import box
from rich.console import Console
from rich.table import Table

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "benchmarks" / "peers"
DQPROFILE = Path(sys.executable).with_name("dqprofile")
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "SODA_CORE_TELEMETRY_ENABLED": "false"}

# A child starts with its parent's peak memory on record, so a process that holds nothing has to start it.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
wall = time.perf_counter() - start
with open(sys.argv[1], "w") as figures:
    print(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=figures)
"""
_RSS_UNITS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]  # begins with the path of an executable
    verify: Callable[[str], str | None] = lambda output: None  # what is wrong with its standard output
    exit_codes: tuple[int, ...] = (0, 1)
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Timing:
    name: str
    wall: float  # seconds
    cpu: float
    peak_mb: float
    problem: str | None


def time_once(program: Program) -> Timing:
    # An empty working folder, so that no dqprofile.yml is picked up and nothing is left behind.
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder, "figures")
        process = subprocess.run(
            [sys.executable, "-S", "-c", _STOPWATCH, figures, *program.command],
            cwd=folder,
            env={**os.environ, **NO_TELEMETRY, **program.environment},
            capture_output=True,
            text=True,
        )
        if process.returncode:
            sys.exit(f"{program.name} did not start: {_last_line(process.stderr)}")
        wall, cpu, peak, code = map(float, figures.read_text().split())
    if code in program.exit_codes and "Traceback (most recent call last)" not in process.stderr:
        problem = program.verify(process.stdout)
    else:
        problem = f"exit code {code:.0f}: {_last_line(process.stderr or process.stdout)}"
    return Timing(program.name, wall, cpu, peak / _RSS_UNITS_PER_MB, problem)


def race(programs: Sequence[Program], repeats: int) -> list[Timing]:
    """Median times and the highest peak of each program, after one run that warms every cache.

    The programs take turns, so that a slow spell of the machine falls on all of them.
    """
    _, *rounds = ([time_once(program) for program in programs] for _ in range(1 + repeats))
    return [
        Timing(
            runs[0].name,
            median(run.wall for run in runs),
            median(run.cpu for run in runs),
            max(run.peak_mb for run in runs),
            next((run.problem for run in runs if run.problem), None),
        )
        for runs in zip(*rounds, strict=True)
    ]


def print_table(title: str, timings: Sequence[Timing]) -> None:
    """The ratio is the first program's wall time over each other's."""
    table = Table("Program", "Wall", "CPU", "Peak memory", "First / this", "Output", box=box.MARKDOWN)
    for timing in timings:
        ratio = "" if timing is timings[0] else f"{timings[0].wall / timing.wall:.2f}"
        figures = f"{timing.wall:.2f} s", f"{timing.cpu:.2f} s", f"{timing.peak_mb:,.0f} MB"
        table.add_row(timing.name, *figures, ratio, timing.problem or "ok")
    console = Console(markup=False, highlight=False, width=160)
    console.print(f"\n{title}", table)


def print_target(name: str, measured: float, limit: float, unit: str = "") -> None:
    print(f"{'met   ' if measured <= limit else 'MISSED'} {name}: {measured:,.2f}{unit}, at most {limit:,g}{unit}")


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each program (default: 5)")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "bench", help="where generated inputs are kept")
    return parser


def machine() -> str:
    return f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
