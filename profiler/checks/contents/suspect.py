"""What each of these checks hands over, before the table's budget has its say."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from profiler import tuning
from profiler.baselines.surges import Shares, Surge
from profiler.checks.evidence import Evidence, figures
from profiler.checks.phrases import lasting
from profiler.model import wording
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom
from profiler.model.partitions import Bools, Floats, Ints
from profiler.model.result import Series

_LEAST_RISE = min(tuning.MIN_NOVEL_SHARE, tuning.MIN_RARE_SHARE, tuning.MIN_SHARE_RISE)


@dataclass(frozen=True, eq=False)
class Suspect:
    finding: Finding
    series: Series
    run: range
    margin: float  # how many times over its limit
    plainness: float  # of several accounts of one fault, the highest is told


@dataclass(frozen=True, eq=False)
class Watch:
    """One column under one check, or whole rows if it has no name."""

    evidence: Evidence
    column: str
    series: int  # how many share the table's budget
    check: Check = Check.VALUES

    @property
    def limit(self) -> float:
        return self.evidence.rule(self.check, self.column).limit(tuning.CONTENT_PARTS * self.series)

    def smallest(self, default: float) -> float:
        return default * self.evidence.rule(self.check, self.column).size_factor

    def tally(self, places: Ints, codes: Ints, kinds: int) -> Floats:
        """Rows of each kind in each settled partition. Negative codes are of no kind."""
        size, kept = len(self.evidence.partitions), codes >= 0
        counts = np.bincount(places[kept] * kinds + codes[kept], minlength=size * kinds).reshape(size, kinds)
        return (counts * self.evidence.settled(self.column)[:, None]).astype(np.float64)

    def shares(self, counts: Floats, rows: Floats, rise: float = _LEAST_RISE, caution: float = 1) -> Shares | None:
        """None if no kind can have surged by the least `rise` and with the least `caution` that a check asks for."""
        shares = Shares(counts, rows.reshape(len(counts), -1), self.evidence.rhythm)
        return shares if shares.may_surge(self.smallest(rise), self.limit * caution) else None

    def novelties(
        self, shares: Shares, among: Bools | bool = True, like: Bools | bool = True, caution: float = 1
    ) -> list[Surge]:
        """Of kinds that were all but unknown."""
        among, like = among & shares.is_rare, like & shares.is_rare
        is_unknown = shares.highest < tuning.UNKNOWN_SHARE
        unknown = among & is_unknown & shares.rises_by(self.smallest(tuning.MIN_NOVEL_SHARE))
        rare = among & ~is_unknown & shares.rises_by(self.smallest(tuning.MIN_RARE_SHARE))
        return [
            *shares.surges(unknown, self.limit, self.patience(is_business=False), like, caution),
            *shares.surges(rare, self.limit, self.patience(is_business=True), like, caution),
        ]

    def swings(self, shares: Shares, among: Bools | bool = True, like: Bools | bool = True) -> list[Surge]:
        """Of kinds that were there before, which holidays and ordinary business move too."""
        is_large = shares.rises_by(self.smallest(tuning.MIN_SHARE_RISE), self.smallest(tuning.MIN_MIX_ANGLE))
        among = among & ~shares.is_rare & is_large & ~self.evidence.is_holiday[:, None]
        return list(shares.surges(among, self.limit, self.patience(is_business=True), like, tuning.MIX_CAUTION))

    def surges(self, shares: Shares, among: Bools | bool = True, like: Bools | bool = True) -> list[Surge]:
        return self.novelties(shares, among, like) + self.swings(shares, among, like)

    def bursts(self, shares: Shares, among: Bools, like: Bools | bool = True) -> list[Surge]:
        """Of kinds that one customer's or one batch's rows may all share."""
        return self.novelties(shares, among, like, tuning.BURST_CAUTION) + self.swings(shares, among, like)

    def is_pile(self, shares: Shares) -> Bools:
        """More than one customer's burst of rows is likely to be."""
        return shares.rises_by(self.smallest(tuning.MIN_PILE))

    def patience(self, is_business: bool) -> int:
        """Partitions until a change is the new normal: fewer where it may well be real."""
        length = self.evidence.rhythm.shift_length
        return max(length // 2, 2) if is_business else length

    def told(
        self, shares: Shares, surge: Surge, key: SeriesKey, symptom: Symptom, what: str, rank: float, **details: Any
    ) -> Suspect:
        """`what` completes "31% of ...". Of two surges of about one size, the higher `rank` says more."""
        usual = "almost none" if surge.usual < 0.001 else wording.percent(surge.usual)
        message = f"{wording.percent(surge.observed)} of {what} {self.evidence.when(surge.run)}, against {usual} before"
        return self.suspect(shares, surge, key, symptom, message, f"share of {what}", rank, **details)

    def suspect(
        self,
        shares: Shares,
        surge: Surge,
        key: SeriesKey,
        symptom: Symptom,
        message: str,
        title: str,
        rank: float,
        remark: str = "",
        is_outage: bool = False,
        **details: Any,
    ) -> Suspect:
        evidence, run, severity = self.evidence, surge.run, Severity.WARN
        line, usual = shares.observed[:, surge.kind], shares.usual[:, surge.kind].copy()
        usual[run.start : run.stop] = surge.usual
        usual[np.isnan(line) | (np.cumsum(shares.seen) <= evidence.rhythm.warm_up)] = np.nan
        rows = np.broadcast_to(shares.rows, shares.counts.shape)[:, surge.kind].clip(1, tuning.TELLING_ROWS)
        reach = np.arcsin(np.sqrt(usual)) + self.limit / (2 * np.sqrt(rows))
        upper = np.sin(reach.clip(max=np.pi / 2)) ** 2
        upper[run.start : run.stop] = np.fmin(upper, (usual + line[run.start]) / 2)[run.start : run.stop]
        series = Series(title, self.check, self.column or None, line, usual, usual * 0, upper, is_share=True)
        if is_outage:
            severity, details["active"] = evidence.aged(Severity.ERROR, run), evidence.is_ongoing(run, shares.seen)
        details |= figures(series, run.start) | {"observed": surge.observed, "shift": surge.is_learned, "series": key}
        message += lasting(surge.is_learned) + remark
        finding = evidence.finding(self.check, self.column, severity, symptom, run, message, **details)
        plainness = rank + np.log(max(line[run.start] - surge.usual, 1e-3)) + 10 * is_outage
        return Suspect(replace(finding, sampled=False), series, run, surge.margin, float(plainness))
