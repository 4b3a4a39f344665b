"""Rows that come again under new ids, on the same day or as the next one's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from profiler import tuning
from profiler.baselines.arrays import last_before
from profiler.checks.contents.suspect import Suspect, Watch
from profiler.model import wording
from profiler.model.arrays import distinct, first_places, is_among
from profiler.model.contents import SampledRows
from profiler.model.findings import SeriesKey, Symptom
from profiler.model.partitions import Ints

_MIXER = np.int64(0x2545F4914F6CDD1D)


def check(watch: Watch, sample: SampledRows) -> Iterator[Suspect]:
    places, size, grain = sample.places, len(watch.evidence.partitions), watch.evidence.grain
    content = _hashed(values.codes for name, values in sample.columns.items() if name not in sample.ids)
    if len(distinct(content)) == len(places) == len(content):
        return
    own = _hashed([content, places])
    rows = watch.tally(places, places * 0, 1)[:, 0]

    def different(keys: Ints) -> np.ndarray:
        return np.bincount(places[first_places(keys)], minlength=size)

    # Rows that share their ids too are for the key to report.
    with_ids = different(_hashed([own, *(sample.columns[it].codes for it in sample.ids)])) if sample.ids else rows
    replayed = is_among(_hashed([content, last_before(np.bincount(places, minlength=size) > 0)[places]]), own)
    counts = np.column_stack([with_ids - different(own), np.bincount(places, replayed, size)]) * (rows > 0)[:, None]
    if not (shares := watch.shares(counts, rows, 0)):
        return
    is_large = shares.observed >= [watch.smallest(tuning.MIN_COPIES), 0.5]
    for surge in shares.surges(
        is_large & (shares.observed > 2 * shares.highest), watch.limit, None, like=np.array([True, False])
    ):
        view, what = (("copies", "other rows"), ("replayed", f"the previous {grain}'s"))[surge.kind]
        here = places == surge.run.start
        renewed = [it for it in sample.ids if surge.kind or _differs(own[here], sample.columns[it].codes[here])]
        apart = f", apart from {wording.listed(renewed)}" if renewed else ""
        what = f"rows are copies of {what}{apart}{',' * bool(apart)}"
        yield watch.told(shares, surge, SeriesKey(view, part="\t".join(sample.ids)), Symptom.COPIES, what, 1)


def _differs(content: Ints, codes: Ints) -> bool:
    return len(distinct(_hashed([content, codes]))) > (len(distinct(content)) + len(content)) / 2


def _hashed(columns: Iterable[Ints]) -> Ints:
    mixed = np.zeros(1, dtype=np.int64)
    for column in columns:
        mixed = (mixed + column + 2) * _MIXER
        mixed ^= mixed >> 29
    return mixed
