"""Some or all of the rows written hold a measure in another unit than those before them did."""

from __future__ import annotations

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import ratio
from profiler.checks.evidence import CheckResult, Evidence, unbanded
from profiler.checks.values.units import named_factor
from profiler.checks.writes.spells import is_unlike_its_past, spells
from profiler.metrics.numbers import FINITE, LOG_SQUARES, LOG_SUM, MAX, MIN, ZEROS
from profiler.model import wording
from profiler.model.findings import Check, SeriesKey, Severity, Symptom
from profiler.model.landing import TableKind
from profiler.model.partitions import Bools, Floats
from profiler.model.profile import Profile


def other_units(evidence: Evidence, name: str) -> CheckResult:
    """If a share p of the values is scaled by e^L, their logs gain pL in mean, and pL^2 in mean square about it."""
    profile, result = evidence.profile, CheckResult()
    count = profile[FINITE, name] - profile[ZEROS, name]
    sums = np.array([profile[LOG_SUM, name], profile[LOG_SQUARES, name]])
    size, squares = ratio(sums, count)
    is_telling, is_doubtful = count >= tuning.SEVERAL, is_unlike_its_past(evidence)
    is_doubtful |= evidence.shape.moves(name) and evidence.shape.landing.kind is not TableKind.SNAPSHOTS

    def moved(usual: Floats) -> tuple[Floats, Floats, Floats]:
        """pL, p, and the variance before."""
        step, variance = size - usual[0], (usual[1] - usual[0] ** 2).clip(0)
        return step, ratio(step**2, np.fmax(squares - size**2 - variance, 0) + step**2), variance

    def begins(usual: Floats) -> Bools:
        step, share, variance = moved(usual)
        is_sure = (step**2 * count > tuning.WRITES_SURPRISE**2 * variance) & (share * count >= tuning.SEVERAL - 0.5)
        is_sure &= evidence.rule(Check.VALUES, name).allowed(np.sign(np.nan_to_num(step)).astype(np.int64)) != 0
        is_vast = (np.abs(step) >= np.log(tuning.BEYOND_DOUBT)) & (share >= 0.5)
        is_mixed = (np.abs(step) >= share * np.log(tuning.BEYOND_DOUBT)) & _reaches_further(profile, name, step)
        is_large = (np.abs(step) >= np.log(tuning.WRITES_FACTOR)) | is_mixed
        return np.asarray(is_sure & np.where(is_doubtful, is_vast, is_large))

    def goes_on(usual: Floats, start: int) -> Bools:
        step, share, _ = moved(usual)
        excess = ratio(step**2, share)
        return np.asarray((step / step[start] > 0.25) & (excess > excess[start] / 4))

    for run, usual in spells(count, sums, begins, goes_on):
        step, share, _ = moved(usual)
        worst = max(run, key=lambda place: abs(step[place]) if is_telling[place] else 0)
        seen, was, when = float(np.exp(size[worst])), float(np.exp(usual[0])), evidence.when(run)
        factor, symptom = named_factor(step[worst] / share[worst], 0.25), Symptom.MIXED_UNITS
        message = (
            f"{name} looks to be in another unit ({factor}) in about {share[worst]:.0%} of the rows written {when}"
        )
        if share[worst] > 0.9:
            symptom = Symptom.UNIT_CHANGE
            message = (
                f"{name} is typically {wording.number(seen)} in the rows written {when}, against "
                f"{wording.number(was)} before. This looks like a unit change ({factor})"
            )
        chart, title = SeriesKey("written_size", name), f"{name}: typical value in the rows written"
        typical = np.exp(np.where(is_telling, size, np.nan))
        result.series[chart] = unbanded(title, Check.VALUES, name, typical, was, is_share=False)
        details = {"series": chart, "observed": seen, "expected": was, "active": evidence.is_ongoing(run, is_telling)}
        severity = evidence.aged(Severity.ERROR, run)
        result.findings.append(evidence.finding(Check.VALUES, name, severity, symptom, run, message, **details))
    return result


def _reaches_further(profile: Profile, name: str, step: Floats) -> Bools:
    """Beyond the extremes of the partitions just before, on the side to which the values moved."""
    high, low = np.fmax(profile[MAX, name], -profile[MIN, name]), profile[MIN, name]
    is_lower = (low <= 0) | (low * tuning.FURTHER < -_most_before(-low))
    return np.asarray(np.where(step > 0, high > tuning.FURTHER * _most_before(high), is_lower))


def _most_before(values: Floats) -> Floats:
    padded = np.concatenate([np.full(tuning.WRITES_POOLED, np.nan), values[:-1]])
    near = np.fmax.reduce(np.lib.stride_tricks.sliding_window_view(padded, tuning.WRITES_POOLED), axis=1)
    return np.asarray(np.where(np.isnan(near), np.fmax.accumulate(padded)[tuning.WRITES_POOLED - 1 :], near))
