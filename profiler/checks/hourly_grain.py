"""At hourly grain whole days are judged too: a slow slide, or a thin loss in every hour, shows only there."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from profiler.checks import timing
from profiler.checks.evidence import CheckResult, Evidence
from profiler.checks.judge import judge
from profiler.checks.values.views.levels import Average
from profiler.model.findings import Check, Finding, SeriesKey
from profiler.model.profile import Profile

_TELLING_SHARE = 0.1


def judge_with_days(hours: Evidence, daily: Profile) -> tuple[CheckResult, Evidence]:
    complete = timing.complete_partitions(daily, hours.as_of, hours.shape, starts_whole=False)
    by_day, days = judge(replace(hours, profile=daily, complete=complete))
    result, hours = judge(replace(hours, country=days.country), infer=False)
    # Hourly rows are often loaded once a day. Only a user who asks for hours expects them by the hour.
    if hours.settings.grain is None:
        result.findings = [finding for finding in result.findings if finding.check is not Check.RECENCY]
    hourly = list(result.findings)
    for finding in by_day.findings:
        if finding.check is not Check.COMPLETENESS and not _is_told(finding, hourly):
            charts = (finding.series, SeriesKey(Average.name, "".join(finding.columns)))
            chart = next((key for key in charts if key in result.series), None)
            result.findings.append(replace(finding, series=chart))
    return result, hours


def _is_told(daily: Finding, hourly: list[Finding]) -> bool:
    """Whether the hours already say it. One odd hour does not stand for three odd days."""
    assert daily.start and daily.end
    if daily.check is Check.RECENCY:
        return any(finding.check is Check.RECENCY for finding in hourly)
    told = timedelta()
    for finding in hourly:
        is_loss = daily.check is Check.ROW_COUNT and finding.check is Check.COMPLETENESS
        is_same = (finding.check, finding.columns) == (daily.check, daily.columns) or is_loss
        if is_same and finding.start and finding.end and finding.severity.rank >= daily.severity.rank:
            told += max(min(finding.end, daily.end) - max(finding.start, daily.start), timedelta())
    return told >= _TELLING_SHARE * (daily.end - daily.start)
