"""Tables of one connector that go stale together are one incident."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from profiler import tuning
from profiler.incidents.grouping import ranked
from profiler.model import wording
from profiler.model.findings import Incident, Severity, Symptom
from profiler.model.result import ScanResult


def with_connectors(result: ScanResult) -> ScanResult:
    """Call it after acceptances, which are each table's own. Tables with other owners or tags stay apart."""
    tables = {table.name: table for table in result.tables}
    outages: dict[object, list[list[Incident]]] = {}
    stale = [it for it in result.incidents if _is_stale(it)]
    borrowers = {table.name for table in result.tables if table.table and table.table.borrowed}
    for incident in sorted(stale, key=lambda it: (it.lead.start, it.table in borrowers, it.table)):
        table = tables[incident.table]
        borrowed = table.table and table.table.borrowed
        loaded_by = tables.get(borrowed.key.parent, table) if borrowed else table
        connector = (table.name.rpartition(".")[0], loaded_by.shape.landing.loader, table.owner, table.tags)
        groups = outages.setdefault(connector, [])
        first, start = groups[-1][0].lead.start if groups else None, incident.lead.start
        if first and start and start - first <= tuning.STALE_TOGETHER:
            groups[-1].append(incident)
        else:
            groups.append([incident])
    groups = [group for own in outages.values() for group in own]
    joined, ids = [_joined(group) for group in groups], {part.id: group[0].id for group in groups for part in group}
    rest = (it for it in result.incidents if it.id not in ids)
    relinked = (replace(it, related=tuple(dict.fromkeys(ids.get(other, other) for other in it.related))) for it in rest)
    return replace(result, incidents=ranked([*joined, *relinked]))


def _is_stale(incident: Incident) -> bool:
    lead = incident.lead
    return lead.symptom is Symptom.STALE and lead.active and lead.severity is not Severity.INFO and bool(lead.start)


def _joined(group: Sequence[Incident]) -> Incident:
    """Under the id of the table that stopped first."""
    first, *others = group
    if not others:
        return first
    findings = tuple(replace(finding, incident=first.id) for incident in group for finding in incident.findings)
    names = wording.listed([incident.table for incident in others], 8)
    return replace(first, findings=findings, summary=f"{first.summary}. Stale since about the same time: {names}")
