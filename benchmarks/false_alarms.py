"""How often a scan of a healthy table raises an alarm: python -m benchmarks.false_alarms"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

import profiler

TARGET = 0.005
WORDS = ["Late", "box", "damaged", "URGENT", "call", "no.", "2nd", "floor", "café", "re-send", "(gift)", "ok!"]
PARTITIONS = {"hour": 42 * 24, "day": 365, "week": 156, "month": 72}
FREQUENCY = {"hour": "h", "day": "D", "week": "W-MON", "month": "MS"}
MOST_CELLS = 60_000_000  # larger tables get fewer partitions
FEWEST_PARTITIONS = {"hour": 21 * 24, "day": 60, "week": 40, "month": 30}


@dataclass(frozen=True)
class Case:
    grain: str
    columns: int
    rows: int  # a partition, on average

    @property
    def partitions(self) -> int:
        return min(PARTITIONS[self.grain], MOST_CELLS // (self.columns * self.rows))


def cases() -> Iterator[Case]:
    for grain in PARTITIONS:
        for columns, rows in ((5, 5), (300, 5), (30, 50), (300, 200), (10, 2_000), (5, 50_000), (2, 50_000)):
            case = Case(grain, columns, rows)
            if case.partitions >= FEWEST_PARTITIONS[grain] and (columns > 2 or grain == "hour"):
                yield case


def healthy_table(case: Case, seed: int) -> tuple[pd.DataFrame, datetime]:
    """Growth, a weekly and a daily swing, noise beyond Poisson's, heavy tails, stray nulls: but no fault."""
    rng = np.random.default_rng([seed, case.columns, case.rows])
    edges = pd.date_range("2020-01-06", periods=case.partitions + 1, freq=FREQUENCY[case.grain])
    level = np.linspace(0.8, 1.2, case.partitions) * rng.lognormal(0, 0.06, case.partitions)
    if case.grain in ("hour", "day"):
        level *= np.where(edges[:-1].day_of_week >= 5, 0.6, 1.16)
    if case.grain == "hour":
        level *= 1 + 0.7 * np.sin((edges[:-1].hour.to_numpy() - 9) * np.pi / 12)
    place = np.repeat(np.arange(case.partitions), rng.poisson(case.rows * level))
    count, starts = len(place), edges.to_numpy()
    columns = {"id": np.arange(count), "created_at": starts[place] + np.diff(starts)[place] * rng.random(count)}
    for number in range(case.columns - len(columns)):
        drift = rng.lognormal(0, 0.03, case.partitions)[place]
        name, values = _column((number + 3 * seed) % 11, count, drift, rng)
        missing = rng.random(count) < rng.choice([0, 0, 0.001, 0.02, 0.3])
        columns[f"{name}_{'abcdefghijklmnopqrstuvwxyz'[number % 26] * (1 + number // 26)}"] = pd.Series(values).mask(
            missing
        )
    return pd.DataFrame(columns), edges[-1].to_pydatetime()


def _column(kind: int, count: int, drift: np.ndarray, rng: np.random.Generator) -> tuple[str, object]:
    if kind == 0:
        return "amount", rng.lognormal(3, rng.uniform(0.3, 1.5), count) * drift
    if kind == 1:
        return "channel", pd.Categorical.from_codes(rng.choice(4, count, p=[0.6, 0.3, 0.09, 0.01]), list("abcd"))
    if kind == 2:
        return "quantity", rng.poisson(2 * drift)
    if kind == 3:
        return "profit", rng.normal(rng.uniform(0, 5), 10, count) * drift
    if kind == 4:
        return "discount", rng.pareto(2, count) * (rng.random(count) < 0.3)
    if kind == 5:
        return "ref", "ORD-" + pd.Series(rng.integers(10**7, 10**8, count)).astype(str)
    if kind == 6:
        sizes = 1 / np.arange(3, 33)
        return "tenant_id", rng.choice(np.arange(101, 131), count, p=sizes / sizes.sum())
    if kind == 7:
        return "note", _drawn([" ".join(rng.choice(WORDS, rng.integers(1, 6))) for _ in range(2000)], count, rng)
    if kind == 8:
        plans, sizes = rng.choice(["free", "pro", "team"], 5000), rng.lognormal(3, 0.6, 5000).round(2)
        documents = [json.dumps({"plan": plan, "revenue": size}) for plan, size in zip(plans, sizes, strict=True)]
        return "properties", np.array(documents, dtype=object)[rng.integers(5000, size=count)]
    if kind == 9:
        return "is_gift", rng.random(count) < 0.2 * drift
    return "weight", rng.normal(100, 15, count) * drift


def _drawn(values: list[str], count: int, rng: np.random.Generator) -> np.ndarray:
    """A few are common, and most are rare."""
    sizes = 1 / np.arange(5, len(values) + 5)
    return rng.choice(np.array(values, dtype=object), count, p=sizes / sizes.sum())


def alarms(case: Case, seed: int) -> int:
    """Partitions that a warn or an error covers."""
    table, end = healthy_table(case, seed)
    result = profiler.scan(table, grain=case.grain, history="all", as_of=end)
    edges = pd.date_range("2020-01-06", periods=case.partitions + 1, freq=FREQUENCY[case.grain], tz="UTC")
    covered = np.zeros(case.partitions, dtype=bool)
    for finding in result.findings:
        if finding.severity != "info":
            covered |= (edges[1:] > finding.start) & (edges[:-1] < finding.end) if finding.start else True
    return int(covered.sum())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args().seeds)
    raised, judged = Counter[str](), Counter[str]()
    for case in cases():
        count, partitions = sum(alarms(case, seed) for seed in seeds), case.partitions * len(seeds)
        raised[case.grain] += count
        judged[case.grain] += partitions
        print(f"{case.grain:>5} {case.columns:>4} columns {case.rows:>6,} rows: {count} of {partitions}", flush=True)
    rates = {grain: raised[grain] / judged[grain] for grain in judged}
    print(", ".join(f"{grain} {rate:.2%}" for grain, rate in rates.items()), f"(at most {TARGET:.1%})")
    return int(max(rates.values()) > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
