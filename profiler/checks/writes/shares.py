"""More of the rows written lack a value, or hold a zero or a negative, than those before them did."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio, sum_before
from profiler.baselines.tails import binomial_surprise
from profiler.checks.evidence import CheckResult, Evidence, unbanded
from profiler.checks.phrases import lasting
from profiler.checks.writes.spells import is_unlike_its_past, spells
from profiler.metrics.labels import LABEL
from profiler.model import wording
from profiler.model.findings import Check, SeriesKey, Severity, Symptom
from profiler.model.landing import TableKind
from profiler.model.metric import READ
from profiler.model.partitions import Bools, Floats
from profiler.model.profile import Profile

_STATES = {Symptom.MISSING: "missing", Symptom.ZEROS: "zero", Symptom.NEGATIVES: "negative"}
_UNREADABLE = {Symptom.UNPARSED: "unreadable", Symptom.RETYPED: "of another JSON type"}
_STATES |= _UNREADABLE


def raised_share(evidence: Evidence, name: str, symptom: Symptom, hits: Floats, rows: Floats) -> CheckResult:
    result, landing = CheckResult(), evidence.shape.landing
    if not hits.any():
        return result
    check = Check.NULLS if symptom is Symptom.MISSING else Check.VALUES
    shares, is_telling = np.nan_to_num(ratio(hits, rows)), rows >= tuning.SEVERAL
    least = evidence.rule(check, name).smallest(tuning.MIN_SHARE_RISE)
    gross = tuning.GROSS_NULL_RISE if check is Check.NULLS else tuning.GROSS_SHARE_RISE
    is_doubtful = is_unlike_its_past(evidence) | (check is Check.VALUES and evidence.shape.moves(name))
    if symptom in _UNREADABLE:  # no stage of a row's life explains these
        gross, is_doubtful = tuning.GROSS_NULL_RISE, np.zeros(len(rows), dtype=bool)
    if landing.kind is TableKind.SNAPSHOTS:
        gross = least  # it holds the whole table, so any clear rise is a great many rows spoiled at once

    def begins(usual: Floats) -> Bools:
        rise = shares - usual[0]
        is_large = (rise >= max(gross, least)) | ((usual[0] < tuning.NOTABLE_SHARE / 2) & (rise >= least))
        if (is_large & is_doubtful).any():
            is_total = (rise >= tuning.NEARLY_ALL) & (_unfamiliar(evidence.profile, name) < rise / 2)
            is_large = np.where(is_doubtful, is_total, is_large)
        surprise = binomial_surprise(hits, rows, np.nan_to_num(usual[0]).clip(0.002, 0.998))
        return np.asarray(is_large & (hits >= tuning.SEVERAL) & (surprise > tuning.WRITES_SURPRISE))

    def goes_on(usual: Floats, start: int) -> Bools:
        return np.asarray(shares - usual[0] >= min(shares[start] - usual[0], gross) / 2)

    for run, [usual] in spells(rows, hits[None], begins, goes_on):
        rises = (shares - usual)[run.start : run.stop][is_telling[run.start : run.stop]]
        # An outage and a change of sign are never the new normal. Any other rise is, after a while.
        is_lasting = rises[-1] >= (gross if symptom in (Symptom.NEGATIVES, *_UNREADABLE) else tuning.NEARLY_ALL - usual)
        shift = not is_lasting and len(run) > evidence.rhythm.shift_length
        run = run[: evidence.rhythm.shift_length] if shift else run
        among = rows[run.start : run.stop].sum()
        share = float(hits[run.start : run.stop].sum() / among)
        due = f" whose {landing.due[name].column} calls for it" if name in landing.due and check is Check.NULLS else ""
        extent = "all" if share == 1 else f"{wording.percent(share)} of the"
        before = f"was in {wording.percent(usual)}" if usual else "never was"
        message = f"{name} is {_STATES[symptom]} in {extent} {among:,.0f} rows written {evidence.when(run)}"
        message += f"{due}; before, it {before}{lasting(shift)}"
        chart, title = SeriesKey(f"written_{symptom}", name), f"{name}: share {_STATES[symptom]} in the rows written"
        result.series[chart] = unbanded(title, check, name, ratio(hits, rows), usual)
        severity = evidence.aged(Severity.ERROR if rises.max() >= gross else Severity.WARN, run)
        details = {"series": chart, "observed": share, "expected": float(usual), "shift": shift}
        is_active = bool(is_lasting) and evidence.is_ongoing(run, is_telling)
        result.findings.append(
            evidence.finding(check, name, severity, symptom, run, message, active=is_active, **details)
        )
    return result


def _unfamiliar(profile: Profile, name: str) -> Floats:
    """The share of each partition's rows that hold, in some other column, a label which earlier rows seldom had."""
    rows, shares = profile[READ], dict[str, Floats]()
    for key, counts in profile.values.items():
        if key.metric is LABEL and key.column != name:
            usual = ratio(sum_before(counts, tuning.WRITES_POOLED), sum_before(rows, tuning.WRITES_POOLED))
            shares[key.column] = shares.get(key.column, 0) + np.nan_to_num(ratio(counts, rows) - 2 * usual).clip(0)
    return np.asarray(np.max([np.zeros(len(rows)), *shares.values()], axis=0))
