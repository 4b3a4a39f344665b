"""`profiler.accept`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, Unpack

from profiler.api.pipeline import Progress, scanning
from profiler.api.scan import reviewed
from profiler.config import values
from profiler.config.editing import editing, read_yaml_text, write_atomically
from profiler.config.emitting import setting
from profiler.config.file import FORMAT_VERSION, parse_config
from profiler.config.option_table import AcceptOptions
from profiler.config.options import spec_and_its_file
from profiler.config.spec import Spec
from profiler.config.splice import with_entries
from profiler.model.errors import UsageError
from profiler.model.findings import Check, Finding, Incident, Severity, Symptom
from profiler.model.privacy.secrets import masked_url
from profiler.model.result import ScanResult
from profiler.state.accepted import size


@dataclass(frozen=True)
class Accepted:
    path: Path
    findings: tuple[Finding, ...]


def accept(id: str, *sources: Any, progress: Progress | None = None, **options: Unpack[AcceptOptions]) -> Accepted:
    """Record a finding, or all of an incident's, as expected in dqprofile.yml. Other options are those of `scan`."""
    spec, path = spec_and_its_file(sources, AcceptOptions, options)
    until, last, new_normal = options.get("until"), spec.options["until"], spec.options["new_normal"]
    if last and new_normal:
        raise UsageError("Pass --until or --new-normal, not both.")
    findings = _look_up(masked_url(str(id)).strip().lower(), spec, progress)
    starts = [finding.start for finding in findings if finding.start]
    if last and values.in_zone(last, spec.zone) <= min(starts, default=spec.as_of):
        raise UsageError(f"--until {until} would accept nothing: it is over before the finding begins.")

    terms = {"until": _written(values.moment(until)) if until else None, "new_normal": new_normal or None}
    entries = _entries(findings, terms, " ".join(spec.options["reason"].split()))
    lines = [
        f"{'  ' if place else '- '}{key}: {setting(value)}"
        for entry in entries
        for place, (key, value) in enumerate(entry.items())
    ]
    ids = {entry["id"] for entry in entries}
    with editing(path):
        text = read_yaml_text(path) if path.exists() else f"version: {FORMAT_VERSION}\n"
        replaced = [place for place, old in enumerate(parse_config(text, path).accepted) if old.id in ids]
        text = with_entries(text, path, "accepted", lines, replaced)
        parse_config(text, path)
        write_atomically(path, text)
    return Accepted(path, tuple(findings))


def _look_up(id: str, spec: Spec, progress: Progress | None) -> list[Finding]:
    if spec.state:
        from profiler.state.scan_state import ScanState

        memory = ScanState(spec)
        with closing(memory.store):
            if found := _named(id, memory.incidents()):
                return found
    with scanning(replace(spec, dry_run=False), progress=progress) as run:
        if found := _named(id, _reported(id, run.result, spec)):
            return found
    failure = next((f" {table.error}" for table in run.result.tables if table.error), "")
    raise UsageError(f"No finding or incident has the id {id!r}. Pass the options of the scan that showed it.{failure}")


def _reported(id: str, result: ScanResult, spec: Spec) -> list[Incident]:
    """With an incident that several tables share, each finding as it is before any acceptance."""
    shared = {it.id for incident in reviewed(result, spec).incidents if incident.id == id for it in incident.findings}
    return [replace(it, id=id) if it.lead.id in shared else it for it in result.incidents]


def _named(id: str, incidents: Sequence[Incident]) -> list[Finding]:
    found = [finding for incident in incidents for finding in incident.findings if id in (finding.id, incident.id)]
    return [finding for finding in found if finding.severity is not Severity.INFO] or found


def _entries(findings: Sequence[Finding], terms: dict[str, Any], reason: str) -> list[dict[str, Any]]:
    """One for each kind of finding, so that orphans on a hundred scattered days are one entry."""
    kinds: dict[tuple[Any, ...], list[Finding]] = {}
    for finding in findings:
        kind = (finding.table, finding.check, finding.columns, finding.symptom, finding.segment, finding.parent)
        kinds.setdefault((*kind, finding.rule, not finding.start), []).append(finding)
    entries = []
    for alike in kinds.values():
        first = min(alike, key=lambda finding: finding.start.timestamp() if finding.start else 0)
        worst = max(alike, key=lambda finding: size(finding.check, finding.observed, finding.expected))
        end = max((finding.end for finding in alike if finding.end), default=None)
        # The size of a table with no time column is one fact, however many scans see it.
        has_no_end = (
            first.check is Check.ROW_COUNT and first.series is None and first.symptom in (Symptom.LOW, Symptom.HIGH)
        )
        entry = {
            "table": first.table,
            "check": first.check.value,
            "columns": list(first.columns) or None,
            "symptom": first.symptom,
            "segment": first.segment,
            "parent": first.parent,
            "rule": first.rule,
            "start": first.start and _written(first.start),
            "end": _written(end) if end and not has_no_end else None,
            **terms,
            "observed": _rounded(worst.observed),
            "expected": _rounded(worst.expected),
            "rows": _rounded(worst.among) if any(terms.values()) else None,
            "reason": reason,
            "id": first.id,
        }
        entries.append({key: value for key, value in entry.items() if value is not None})
    return entries


def _written(moment: datetime) -> date | str:
    return moment.date() if moment.tzinfo is None and moment.time() == time() else moment.isoformat()


def _rounded(value: float | None) -> float | None:
    if value is None or not abs(value) < float("inf"):
        return None
    return int(value) if value == int(value) and abs(value) < 1e15 else float(f"{value:.6g}")
