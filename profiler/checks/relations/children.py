"""The share of parents that have children, and the children of each. Both are far steadier than either count."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, runs
from profiler.baselines.online_scoring import score_online
from profiler.baselines.series import Baseline, Signal
from profiler.checks.evidence import CheckResult, Evidence, figures
from profiler.checks.phrases import change, lasting
from profiler.checks.shares import Share, shortfall
from profiler.model import wording
from profiler.model.families import FamilyCounts
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.partitions import Bools
from profiler.model.result import Series


def check(evidence: Evidence, counts: FamilyCounts) -> CheckResult:
    """`evidence` is the child's, but on its parent's partitions."""
    key, rule, result = counts.family.key, evidence.rule(Check.ROW_COUNT), CheckResult()
    parents, children = (it.by(evidence.partitions) for it in (counts.parents, counts.children))
    share, having = Share(parents.odd * evidence.is_complete, parents.rows * evidence.is_complete), children.rows
    having = having * evidence.is_complete
    is_one_each = share.is_flat and (children.total == children.rows).all()
    if is_one_each or np.count_nonzero(share.trials) <= evidence.rhythm.warm_up:
        return result
    limit, spread = rule.limit(tuning.VIEW_PARTS), max(counts.family.spread, 0.1)
    smallest = float(np.log1p(rule.smallest(tuning.MIN_CHILDREN_CHANGE)))
    each = ratio(children.total, having)
    signals = [
        share.signal(evidence, limit, tuning.MIN_NULL_ANGLE * rule.size_factor, evidence.is_holiday),
        Signal(np.log(each), limit, smallest, spread**2 * shortfall(having, evidence), evidence.is_holiday),
    ]
    childless, sizes = score_online(signals, evidence.rhythm)
    chart, name = ",".join(key.columns), f"of {key.parent}"

    series = share.series(f"share {name} with no row here", Check.ROW_COUNT, "", childless)
    flags = share.raised(evidence, childless, limit, rule.smallest(tuning.MIN_CHILDLESS_RISE)) & (
        rule.direction != "up"
    )
    flags &= share.hits >= tuning.SEVERAL
    is_gross = (share.rise(childless) >= tuning.GROSS_NULL_RISE) & (share.hits >= tuning.GROSS_ROWS)
    for run, finding in _findings(evidence, counts, SeriesKey("childless", chart), series, childless, flags, is_gross):
        lacking, usual = share.hits[run].sum(), float(np.nanmean(series.expected[run]))
        rows = f"{wording.counted(lacking, 'row')} {name} ({wording.percent(lacking / share.trials[run].sum())})"
        usually = "all have one" if usual < 0.001 else f"{wording.percent(usual)} have none"
        message = f"there is no row for {rows} {evidence.when(run)}; usually {usually}{lasting(finding.shift)}"
        result.add(_told(finding, Symptom.CHILDLESS, message, series))

    expected, lower, upper = np.exp([sizes.expected, sizes.lower, sizes.upper])
    series = Series(f"rows for each row {name}", Check.ROW_COUNT, None, each, expected, lower, upper)
    is_clear = np.abs(sizes.errors) * np.sqrt(having) > limit * spread
    sides = rule.allowed(sizes.flags) * is_clear * (having >= tuning.GROSS_ROWS) * ~evidence.is_holiday
    is_gross = np.abs(sizes.errors) >= np.log(tuning.GROSS_RATIO)
    for side in (-1, 1):
        for run, finding in _findings(
            evidence, counts, SeriesKey("children", chart), series, sizes, sides == side, is_gross
        ):
            seen, usual = children.total[run].sum() / having[run].sum(), float(np.nanmean(series.expected[run]))
            message = f"each row {name} has {seen:.3g} rows here {evidence.when(run)}, {change(seen, usual)} the usual "
            result.add(_told(finding, Symptom.PER_PARENT, f"{message}{usual:.3g}{lasting(finding.shift)}", series))
    return result


def _findings(
    evidence: Evidence,
    counts: FamilyCounts,
    key: SeriesKey,
    series: Series,
    baseline: Baseline,
    flags: Bools,
    gross: Bools,
) -> Iterator[tuple[range, Finding]]:
    foreign, gross = counts.family.key, gross & (baseline.margin >= tuning.CLEAR_BANDS)
    for run in runs(flags & ~baseline.seen_last_year, np.isnan(series.observed)):
        severity = Severity.ERROR if gross[run].any() else Severity.WARN
        worst = run.start + int(np.nanargmax(baseline.margin[run]))
        details = {"shift": bool(baseline.shifts[run].any()), "series": key, **figures(series, worst)}
        finding = evidence.finding(Check.ROW_COUNT, "", severity, Symptom.LOW, run, "", **details)
        yield run, replace(finding, columns=foreign.columns, parent=foreign.parent)


def _told(finding: Finding, symptom: Symptom, message: str, series: Series) -> CheckResult:
    assert finding.series
    return CheckResult([replace(finding, symptom=symptom, message=message)], {finding.series: series})
