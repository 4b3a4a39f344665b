"""Programs that are timed side by side, and what the first of them has to reach."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.timing import Program, print_table, print_target, race

MODERATE_ROWS = 1_000_000


@dataclass(frozen=True)
class Ratio:
    """The most that the first program's time may be, as a multiple of another's."""

    program: str
    most: float


@dataclass(frozen=True)
class Case:
    title: str
    programs: list[Program]
    seconds: float | None = None  # for each program
    peak_mb: float | None = None
    ratios: Sequence[Ratio] = ()

    def run(self, repeats: int) -> bool:
        """Whether every program printed what it should."""
        timings = race(self.programs, repeats)
        print_table(self.title, timings)
        if any(timing.problem for timing in timings):
            return False
        walls = {timing.name: timing.wall for timing in timings}
        if self.seconds:
            print_target("the slowest", max(walls.values()), self.seconds, " s")
        if self.peak_mb:
            print_target("peak memory", timings[0].peak_mb, self.peak_mb, " MB")
        for ratio in self.ratios:
            print_target(f"time against {ratio.program}", timings[0].wall / walls[ratio.program], ratio.most, "x")
        return True


Cases = dict[str, Callable[[Inputs, Path], Case]]  # by name; each takes a scratch folder
