"""Faults that go on after the healthy past has left the table, as it does where only recent rows are kept."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.checks.evidence import aged
from profiler.checks.values.units import UNIT_SYMPTOMS
from profiler.model.findings import Check, Finding, Severity, Symptom
from profiler.model.result import TableResult

_GOES_ON = ". The newest rows still show it"


def still_shows(finding: Finding, table: TableResult) -> bool:
    """Whether the newest point of a finding's series is nearer to the fault than to what was then expected."""
    series = table.series.get(finding.series) if finding.series else None
    if series is None or finding.observed is None or (finding.expected is None and not series.is_share):
        return False
    points = series.observed[: table.complete.stop]
    if not np.isfinite(points).any():
        return False
    figures = np.array([points[np.isfinite(points)][-1], finding.observed, finding.expected or 0])
    newest, observed, expected = np.log(figures) if (figures > 0).all() and not series.is_share else figures
    return bool(abs(newest - observed) < abs(newest - expected))


def carried_over(earlier: Iterable[Finding], table: TableResult, found: Sequence[Finding]) -> Iterator[Finding]:
    """The last scan's outages and changes of unit that this one did not find, although they are not repaired."""
    seen = {(finding.check, finding.columns, finding.segment) for finding in found if finding.active}
    for old in earlier:
        is_outage = old.check is Check.NULLS and (old.observed or 0) >= tuning.NEARLY_ALL
        is_open = old.active and old.severity is not Severity.INFO and (old.check, old.columns, old.segment) not in seen
        if is_open and (is_outage or _is_of_a_unit(old)) and still_shows(old, table):
            assert table.profile and old.start
            end = table.profile.partitions.start(table.complete.stop)
            message = old.message.removesuffix(_GOES_ON) + _GOES_ON
            yield replace(old, end=end, message=message, severity=aged(old.severity, end - old.start))


def _is_of_a_unit(finding: Finding) -> bool:
    """With few healthy partitions left, a change of unit is only seen as a gross one of size."""
    is_of_size = finding.check is Check.VALUES and finding.symptom in (Symptom.HIGH, Symptom.LOW)
    factor = (finding.observed or 0) / (finding.expected or np.inf)
    return finding.symptom in UNIT_SYMPTOMS or (
        is_of_size and factor > 0 and max(factor, 1 / factor) > tuning.BEYOND_DOUBT
    )
