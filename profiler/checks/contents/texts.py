"""Texts that change their shape, their length or their prefix."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from profiler import tuning
from profiler.baselines.surges import Shares, Surge, lasting
from profiler.checks.contents.shapes import has_shapes, shares_by_shape
from profiler.checks.contents.spread import Spread
from profiler.checks.contents.suspect import Suspect
from profiler.checks.contents.traits import TRAITS, holding, pattern, read_texts
from profiler.model import wording
from profiler.model.findings import SeriesKey, Symptom
from profiler.model.partitions import Bools, Ints

_PATTERNS_TRIED, _LONGEST_PATTERN = 50, 40
_SHAPES_TRIED = 300
_PREFIX = re.compile(r"\D*[-_:/#.]|\D+(?=\d+$)|")  # up to a mark, or to a number. Ids that sort by time have none


def check(spread: Spread, varies: Bools, is_label: bool) -> Iterator[Suspect]:
    """Lengths and prefixes are judged only in the partitions where the column `varies` from row to row."""
    signatures, lengths = read_texts(spread.values.distinct)
    yield from _traits(spread, signatures)
    if not is_label:  # a new one of these is told as that, whatever its length
        yield from _lengths(spread, lengths, varies)
        yield from _prefixes(spread, varies)


def _traits(spread: Spread, signatures: Ints) -> Iterator[Suspect]:
    watch, (kinds, counts) = spread.watch, spread.by(signatures)
    has = holding(kinds)
    varied = np.flatnonzero(has.any(axis=0) & ~has.all(axis=0))
    if not (shares := watch.shares(counts @ has[:, varied], spread.present)):
        return
    for surge in watch.novelties(shares) + watch.swings(shares, watch.is_pile(shares)):
        trait, holders = TRAITS[varied[surge.kind]], np.isin(signatures, kinds[has[:, varied[surge.kind]]])
        key, is_empty = SeriesKey("trait", watch.column, trait.name), trait.symptom is Symptom.PLACEHOLDER
        if is_empty and (outage := as_outage(shares, surge)):
            yield watch.told(shares, outage, key, trait.symptom, f"{watch.column} {trait.phrase}", 1, is_outage=True)
        elif is_empty or _is_strange(spread, surge, holders):
            yield _told(spread, shares, surge, key, trait.phrase, trait.rank, trait.symptom)


def _lengths(spread: Spread, lengths: Ints, varies: Bools) -> Iterator[Suspect]:
    watch, values, (kinds, counts) = spread.watch, spread.values, spread.by(lengths)
    if not (shares := watch.shares(counts, spread.present)):
        return
    # A number that counts up gains a digit sooner or later.
    is_next = kinds == kinds[shares.usual.argmax(axis=1)][:, None] + 1
    is_number = values.text_share(lambda text: any(map(str.isdigit, text))) > tuning.NEARLY_ALL
    among = varies & ~(is_next & is_number)
    for surge in watch.bursts(shares, among & (watch.is_pile(shares) | _had_one_kind(shares))):
        length = int(kinds[surge.kind])
        if _is_strange(spread, surge, lengths == length):
            key = SeriesKey("text_length", watch.column, str(length))
            yield _told(spread, shares, surge, key, f"are {wording.counted(length, 'character')} long", 0.1)


def _prefixes(spread: Spread, varies: Bools) -> Iterator[Suspect]:
    watch, texts, size = spread.watch, spread.values.distinct, _prefix_length(spread)
    if texts[0][:size] == texts[-1][:size]:  # and so are all between them
        return
    prefixes = np.unique([text[:size] for text in texts], return_inverse=True)[1]
    kinds, counts = spread.by(prefixes)
    if shares := watch.shares(counts, spread.present):
        for surge in watch.novelties(shares, varies & _had_one_kind(shares)):
            if _is_strange(spread, surge, prefixes == kinds[surge.kind]):
                key = SeriesKey("prefix", watch.column, str(size), str(surge.run.start))
                yield _told(spread, shares, surge, key, "have a new prefix", 0.05)


def _prefix_length(spread: Spread) -> int:
    """Of the one that nearly all of the first texts had."""
    is_first = spread.places <= np.flatnonzero(spread.present)[: spread.watch.evidence.rhythm.warm_up].max(initial=0)
    codes = np.flatnonzero(np.bincount(spread.codes[is_first]))
    if len(codes) < tuning.MANY:
        return 0
    matches = (_PREFIX.match(spread.values.distinct[code]) for code in codes[:: len(codes) // _PATTERNS_TRIED + 1])
    prefixes = Counter(it[0] for it in matches if it)
    [(usual, count)] = prefixes.most_common(1)
    return len(usual) * (count >= tuning.NEARLY_ALL * prefixes.total())


def _is_strange(spread: Spread, surge: Surge, holders: Bools) -> bool:
    """More of a value that is well known is a change in the mix, whatever that value looks like."""
    here = (spread.places == surge.run.start) & holders[spread.codes]
    is_familiar = spread.is_familiar(surge.run.start)[spread.codes[here]]
    is_new = np.average(is_familiar, weights=spread.counts[here]) < 0.5
    return bool(is_new) and not spread.is_a_burst(surge.run.start, holders)


def _told(
    spread: Spread,
    shares: Shares,
    surge: Surge,
    key: SeriesKey,
    what: str,
    rank: float,
    symptom: Symptom = Symptom.FORMAT,
) -> Suspect:
    lost = _lost_pattern(spread, surge)
    what = f"no longer look like {lost}, and {what}," if lost else what
    suspect = spread.watch.told(shares, surge, key, symptom, f"{key.column} {what}", rank)
    if not has_shapes(spread.values):
        return suspect
    is_before = spread.places < surge.run.start
    periods = (is_before, ~is_before & (spread.places < surge.run.stop))
    before, during = (shares_by_shape(_some(spread, it, _SHAPES_TRIED), spread.counts[it].sum()) for it in periods)
    return replace(suspect, series=replace(suspect.series, shapes=(before, during)))


def _some(spread: Spread, chosen: Bools, most: int) -> list[str]:
    """Texts of the chosen rows, each about as often as they hold it."""
    codes = np.repeat(spread.codes[chosen], spread.counts[chosen])
    return [spread.values.distinct[code] for code in codes[:: len(codes) // most + 1]]


def _had_one_kind(shares: Shares) -> Bools:
    return np.asarray(shares.usual.max(axis=1, keepdims=True, initial=0) >= 1 - tuning.NOTABLE_SHARE)


def as_outage(shares: Shares, surge: Surge) -> Surge | None:
    """The same with no end set, if it takes nearly all rows where it had few. A first partition may be partly hit."""
    line, rows = shares.observed[:, surge.kind], np.broadcast_to(shares.rows, shares.counts.shape)[:, surge.kind]
    is_full = (line >= tuning.NEARLY_ALL) & (rows >= tuning.SEVERAL)
    if surge.usual > 2 * (1 - tuning.NEARLY_ALL) or not is_full[surge.run.start : surge.run.stop].any():
        return None
    run, _ = lasting(line >= min(line[surge.run.start], 0.5), rows > 0, surge.run.start, None)
    return replace(surge, run=run, observed=float(np.nanmean(line[run.start : run.stop])), is_learned=False)


def _lost_pattern(spread: Spread, surge: Surge) -> str | None:
    """The one pattern that the texts had, if those that surged have lost it."""

    def patterns(chosen: Bools) -> Counter[str]:
        return Counter(map(pattern, _some(spread, chosen, _PATTERNS_TRIED)))

    before = patterns(spread.places < surge.run.start)
    [(usual, count)] = before.most_common(1)
    # Marks and letters alone could give away a label.
    if count < tuning.NEARLY_ALL * before.total() or len(usual) > _LONGEST_PATTERN or "9" not in usual or "…" in usual:
        return None
    during = patterns(spread.places == surge.run.start)
    return usual if 1 - during[usual] / during.total() >= surge.observed / 2 else None
