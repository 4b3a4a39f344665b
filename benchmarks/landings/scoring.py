"""Scan one case with no settings, and sum up the verdicts."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import profiler
from benchmarks.landings.cases import Case
from benchmarks.landings.feeds import Loader
from benchmarks.landings.writes import Business


@dataclass(frozen=True)
class Verdict:
    title: str
    case: Case
    kind: str | None
    right_kinds: set[str]
    alarms: list[dict[str, Any]]  # the active warnings and errors, with errors first

    @property
    def is_red(self) -> bool:
        """An incident counts only under a check that fits it."""
        checks = self.case.checks
        return any(alarm["severity"] == "error" and (not checks or alarm["check"] in checks) for alarm in self.alarms)

    @property
    def has_right_kind(self) -> bool:
        return self.kind in self.right_kinds

    @property
    def failure(self) -> str | None:
        if self.case.checks and not self.is_red:
            return "missed"
        if not self.case.checks and self.alarms:
            return "false alarm"
        return None if self.has_right_kind else "wrong kind"

    def __str__(self) -> str:
        kind = self.kind if self.has_right_kind else f"{self.kind}, not {' or '.join(sorted(self.right_kinds))}"
        found = [
            f"{it['severity']} {it['check']}({', '.join(it['columns'])}): {it['message']:.130}" for it in self.alarms
        ]
        return f"{self.title}: {self.failure or 'right'} [{kind}] {found[0] if found else 'no alarm'}"


def judge(loader: Loader, business: Business, case: Case, seed: int, folder: Path) -> Verdict:
    """Leaves the table in the folder, with the command that repeats its scan."""
    feed = case.feed(business, loader, seed)
    path, as_of = folder / f"{business.table}.parquet", case.as_of(feed).isoformat()
    folder.mkdir(parents=True, exist_ok=True)
    case.table(feed).to_parquet(path)
    (folder / "command.txt").write_text(shlex.join(["dqprofile", "scan", str(path), "--as-of", as_of]) + "\n")
    try:
        report = json.loads(profiler.scan(path, config=False, as_of=as_of).to_json())
        [table] = report["tables"]
    except Exception as error:  # one crash must not hide the other cases' results
        report, table = {"findings": []}, {"error": repr(error)}
    alarms = [finding for finding in report["findings"] if finding["active"] and finding["severity"] != "info"]
    if table["error"]:
        alarms = [{"severity": "error", "check": "scan", "columns": [], "message": table["error"]}]
    alarms.sort(key=lambda alarm: alarm["severity"] != "error")
    return Verdict(f"{loader.name} {business.table} {case.name}", case, table.get("kind"), feed.kinds, alarms)


def _share(flags: Sequence[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / len(flags):.0%})" if flags else "-"


def summary(verdicts: dict[str, list[Verdict]], heading: str) -> str:
    lines = [f"| {heading} | Healthy, red | Healthy, any alarm | Incidents, red | Kinds right |", "|---" * 5 + "|"]
    for name, its in verdicts.items():
        healthy = [verdict for verdict in its if not verdict.case.checks]
        columns = (
            [verdict.is_red for verdict in healthy],
            [bool(verdict.alarms) for verdict in healthy],
            [verdict.is_red for verdict in its if verdict.case.checks],
            [verdict.has_right_kind for verdict in its],
        )
        lines.append(f"| {name} | {' | '.join(map(_share, columns))} |")
    return "\n".join(lines)
