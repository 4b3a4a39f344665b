"""Point an incident at the trouble in its parent table that may explain it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from profiler.model.findings import Check, Finding, Incident, Severity, Symptom

_LOSSES = {
    Symptom.STALE: "is stale",
    Symptom.GAP: "has a gap",
    Symptom.LOW: "has too few rows",
    Symptom.EMPTY: "is empty",
}
_SLACK = timedelta(days=1)


def linked(incidents: Sequence[Incident]) -> list[Incident]:
    losses: dict[str, list[Incident]] = {}
    for incident in incidents:
        lead = incident.lead
        if lead.check is not Check.VALUES and lead.symptom in _LOSSES and lead.severity is not Severity.INFO:
            losses.setdefault(incident.table, []).append(incident)

    def link(incident: Incident) -> Incident:
        parent = incident.lead.parent
        if incident.lead.is_by_parent:
            theirs = (it for it in incidents if it.table == parent and _upsets_a_total(it.lead, incident.lead))
            return replace(incident, related=tuple(it.id for it in theirs))
        culprits = [loss for loss in losses.get(parent or "", []) if _may_explain(loss.lead, incident)]
        if not culprits or parent == incident.table:
            return incident
        cause = f"{parent} {_LOSSES[culprits[0].lead.symptom]} at that time, so these may be rows it has not received"
        return replace(incident, causes=(*incident.causes, cause), related=tuple(loss.id for loss in culprits))

    return [link(incident) for incident in incidents]


def _may_explain(loss: Finding, orphans: Incident) -> bool:
    """Orphans begin while their parent is losing rows, and may go on long after."""
    if loss.start is None or loss.end is None or orphans.start is None:
        return loss.active
    return loss.start - _SLACK <= orphans.start <= loss.end + _SLACK


def _upsets_a_total(theirs: Finding, own: Finding) -> bool:
    is_of_it = theirs.check is Check.VALUES and any(f"= {name} of " in (own.rule or "") for name in theirs.columns[:1])
    return bool(is_of_it and theirs.start and own.start and abs(theirs.start - own.start) <= _SLACK)
