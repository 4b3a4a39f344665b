"""A user's own rules and metrics."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, runs
from profiler.baselines.online_scoring import score_online
from profiler.baselines.series import Signal
from profiler.checks.evidence import CheckResult, Evidence, figures, unbanded
from profiler.checks.phrases import change, lasting
from profiler.metrics.presence import PRESENT
from profiler.model import wording
from profiler.model.families import Tally
from profiler.model.findings import Check, Finding, NotEvaluated, SeriesKey, Severity, Symptom
from profiler.model.invariants import Rule
from profiler.model.metric import READ
from profiler.model.partitions import Bools, Partitions
from profiler.model.result import Series
from profiler.model.shape import FEWEST_ROWS_BEHIND_A_FIGURE


def broken(
    table: str, rule: Rule, columns: tuple[str, ...], tally: Tally, partitions: Partitions | None
) -> CheckResult:
    """Rows that break a rule stay wrong until they are repaired, so their findings stay active."""
    result, key = CheckResult(), SeriesKey("rule", part=rule.name)
    if partitions:
        tally = tally.by(partitions)
        result.series[key] = unbanded(f"share that breaks {rule.name}", Check.RULE, "", ratio(tally.odd, tally.rows), 0)
    for run in runs(tally.odd > 0, tally.rows == 0):
        odd, rows = float(tally.odd[run].sum()), float(tally.rows[run].sum())
        start, end = (partitions.start(run.start), partitions.start(run.stop)) if partitions else (None, None)
        when = f" {wording.span(start, end, partitions.grain)}" if partitions and start and end else ""
        message = f"{rule.name} is broken in {wording.counted(odd, 'row')} ({wording.percent(odd / rows)}){when}"
        severity, chart = rule.severity or Severity.ERROR, key if partitions else None
        finding = Finding(table, Check.RULE, columns, severity, Symptom.BROKEN, message, start, end, odd, 0)
        result.findings.append(replace(finding, active=True, series=chart, among=rows, rule=rule.name))
    return result


def metric(evidence: Evidence, rule: Rule, columns: tuple[str, ...], tally: Tally) -> CheckResult:
    values, places = np.full(len(evidence.partitions), np.nan), evidence.partitions.indices_of(tally.seconds)
    inside = (places >= 0) & (places < len(values))
    values[places[inside]] = tally.total[inside]
    is_judged = np.all([evidence.settled(name) for name in columns or [""]], axis=0) & np.isfinite(values)
    if is_judged.sum() <= evidence.rhythm.warm_up:
        reason = f"only {wording.counted(is_judged.sum(), f'complete {evidence.grain}')} with a value"
        return CheckResult(not_evaluated=[NotEvaluated(Check.RULE, (rule.name,), reason)])
    # Like a logarithm at its usual size, but defined at zero and below.
    opening = np.abs(values[is_judged][: evidence.rhythm.warm_up])
    unit = float(opening.mean() or np.abs(values[is_judged]).mean() or 1) / 2
    own = evidence.rule(Check.RULE)
    limit, smallest = own.limit(len(evidence.settings.metrics)), np.log1p(own.smallest(tuning.MIN_VALUE_CHANGE)) * 0.9
    scaled = np.where(is_judged, np.arcsinh(values / unit), np.nan)
    [baseline] = score_online([Signal(scaled, limit, smallest, unlearned=evidence.is_holiday)], evidence.rhythm)
    bands = unit * np.sinh(np.clip([baseline.expected, baseline.lower, baseline.upper], -300, 300))
    may_quote = _may_quote(evidence, columns)
    shown = np.where(may_quote, [values, *bands], np.nan)
    key, series = SeriesKey("metric", part=rule.name), Series(rule.name, Check.RULE, None, *shown)
    result, flags = CheckResult(series={key: series}), own.allowed(baseline.flags)
    is_excused = baseline.seen_last_year | evidence.is_like_other_holidays(baseline)
    is_gross = (np.abs(baseline.errors) >= np.log(tuning.GROSS_RATIO)) & (baseline.margin >= tuning.FAR_BANDS)
    for side, excused in ((side, excused) for side in (1, -1) for excused in (False, True)):
        for run in runs((flags == side) & (is_excused == excused), ~is_judged):
            places = run.start + np.flatnonzero(is_judged[run])
            seen, usual, shift = values[places].mean(), bands[0][places].mean(), bool(baseline.shifts[run].any())
            message = f"{rule.name} is {wording.number(seen)} {evidence.when(run)}, "
            message += f"{change(seen, usual)} the usual {wording.number(usual)}{lasting(shift)}"
            if not may_quote[places].all():
                message = f"{rule.name} is unusually {'high' if side > 0 else 'low'} {evidence.when(run)}, "
                message += "in too few rows to give a figure"
            message += evidence.excuse(places) if excused else ""
            severity = rule.severity or (Severity.ERROR if is_gross[places].any() else Severity.WARN)
            symptom, worst = Symptom.HIGH if side > 0 else Symptom.LOW, int(places[baseline.margin[places].argmax()])
            details = {"shift": shift, "series": key, "rule": rule.name, **figures(series, worst)}
            severity = Severity.INFO if excused else severity
            result.findings.append(evidence.finding(Check.RULE, "", severity, symptom, run, message, **details))
    return result


def _may_quote(evidence: Evidence, columns: tuple[str, ...]) -> Bools:
    """Where enough values are behind a metric that it gives no row's away."""
    profile = evidence.profile
    filled = [profile[PRESENT, name] for name in columns if name in profile.columns_with(PRESENT)]
    counts = np.array([profile[READ], *filled])
    return np.asarray(((counts >= FEWEST_ROWS_BEHIND_A_FIGURE) | (counts == 0)).all(axis=0) | evidence.shape.is_series)
