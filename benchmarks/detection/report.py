"""The results, as the Markdown that ends docs/benchmarks.md."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

from benchmarks.detection.keys import KeyScore
from benchmarks.detection.public_tables import Origin
from benchmarks.detection.scoring import ALARM, ERROR, PRODUCT, Scores, Trial
from benchmarks.detection.thresholds import FAULTS

HEADING = "## Results"

Origins = Mapping[str, Origin]  # of the public tables and schemas, by name


def detection_section(trial: Trial, scores: Scores, origins: Origins) -> Iterator[str]:
    names = list(scores.days["table"].unique())
    groups = {label: scores.of_tables(members) for label, members in _groups(names, origins).items()}
    yield f"### {trial.title}"
    heads = ["tables", "faults", "untouched days", "alarms", "caught", "misses", "errors", "gross", "keys", "live"]
    yield _table(heads, ([label, *_headline(group)] for label, group in groups.items()))

    yield "Each method at its own setting, then at dqprofile's alarm rate on each group of tables:"
    yield _table(
        ["method", "alarms", "caught", *(f"matched: {label}" for label in groups)],
        (
            [method, _rate(scores.days[method] > ALARM), _rate(scores.baseline_faults[method] > ALARM)]
            + [_percent(group.caught(method)) for group in groups.values()]
            for method in (PRODUCT, *scores.references)
        ),
    )

    best = scores.best_reference
    limit = scores.matched_limit(best)

    def caught(faults: pd.DataFrame) -> list[str]:
        return [str(len(faults)), _rate(faults[PRODUCT] > ALARM), _rate(faults[best].dropna() > limit)]

    yield f"By fault and by table. The reference is the best one, {best}, at dqprofile's alarm rate over all tables."
    yield _table(
        ["fault", "planted", "caught", "reference caught"],
        ([kind, *caught(scores.faults[scores.faults["kind"] == kind])] for kind in trial.kinds),
    )
    tables = {name: scores.of_tables([name]) for name in names}
    yield _table(
        ["table", "planted", "caught", "reference caught", "alarms", "reference alarms", "errors"],
        (
            [
                _label(name, origins),
                *caught(its.baseline_faults),
                _percent(its.alarm_rate()),
                _rate(its.days[best] > limit),
                _rate(its.days[PRODUCT] == ERROR, 2),
            ]
            for name, its in tables.items()
        ),
    )


def _headline(scores: Scores) -> list[str]:
    faults = scores.faults
    replayed = faults.dropna(subset="live")
    their_misses = 1 - scores.caught(scores.best_reference)
    return [
        f"{len(scores.baseline_faults):,}",
        f"{len(scores.days):,}",
        _percent(scores.alarm_rate()),
        _percent(scores.caught()),
        f"{(1 - scores.caught()) / their_misses:.2f}x" if their_misses > 0 else "-",
        _rate(scores.days[PRODUCT] == ERROR, 2),
        _rate(faults[PRODUCT][faults["is_gross"]] == ERROR),
        _rate(faults[PRODUCT][faults["is_key"]] > ALARM),
        _rate((replayed["live"] > ALARM) == (replayed[PRODUCT] > ALARM)),
    ]


def keys_section(scores: Mapping[str, KeyScore], origins: Origins) -> Iterator[str]:
    def cells(counts: Counter[str]) -> list[str]:
        pairs = (("primary_keys_right", "primary_keys"), ("both", "known"), ("both", "found"))
        return [*(f"{counts[part]} of {counts[whole]}" for part, whole in pairs), str(counts["unfounded"])]

    yield "### Inferred keys"
    heads = [
        "schema",
        "primary keys right",
        "known foreign keys found",
        "inferred foreign keys right",
        "unfounded errors",
    ]
    tallies = _with_totals({name: score.counts for name, score in scores.items()}, origins)
    yield _table(heads, ([label, *cells(counts)] for label, counts in tallies.items()))
    if mistakes := [f"- {name}: {mistake}" for name, score in scores.items() for mistake in score.mistakes]:
        yield "<details><summary>Each mistake</summary>\n\n" + "\n".join(mistakes) + "\n\n</details>"


def thresholds_section(tallies: Mapping[str, Counter[str]], origins: Origins) -> Iterator[str]:
    def cells(tally: Counter[str]) -> list[str]:
        return [
            str(tally["tests"]),
            _share(tally["alarms"], tally["partitions"], 2),
            _share(tally["quiet_tests"], tally["tests"], 0),
            *(_share(tally[fault], tally[f"{fault} planted"]) for fault in FAULTS),
            _share(tally["kept"], tally["promises"]),
        ]

    yield "### dbt thresholds"
    heads = ["table", "threshold tests", "untouched partitions failed", "tests within 1%", *FAULTS, "change described"]
    yield _table(heads, ([label, *cells(tally)] for label, tally in _with_totals(tallies, origins).items()))
    total = sum(tallies.values(), Counter[str]())
    missing, lost = (_share(total[it], total[f"{it} planted"] + total[f"{it} untested"]) for it in FAULTS[:2])
    yield f"If a table with no test counts as a miss, {missing} of missing days and {lost} of lost rows are caught."


def data_section(origins: Origins) -> Iterator[str]:
    yield "### Data and credits"
    yield _table(
        ["name", "content", "PyPI package", "licence", "credit"],
        ([_label(name, origins), it.content, it.source, it.licence, it.credit] for name, it in origins.items()),
    )


def _group(origin: Origin) -> str:
    return "tuned on" if origin.is_tuned_on else "new"


def _label(name: str, origins: Origins) -> str:
    return f"{name} ({_group(origins[name])})" if name in origins else name


def _groups(names: Sequence[str], origins: Origins) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        if name in origins:
            groups.setdefault(_group(origins[name]), []).append(name)
    return {**(groups if len(groups) > 1 else {}), "all": list(names)}


def _with_totals(tallies: Mapping[str, Counter[str]], origins: Origins) -> dict[str, Counter[str]]:
    groups = _groups(list(tallies), origins)
    totals = {f"**{label}**": sum((tallies[name] for name in names), Counter[str]()) for label, names in groups.items()}
    return {_label(name, origins): tally for name, tally in tallies.items()} | totals


def _percent(share: float, digits: int = 1) -> str:
    return "-" if pd.isna(share) else f"{share:.{digits}%}"


def _share(part: int, whole: int, digits: int = 1) -> str:
    return _percent(part / whole, digits) if whole else "-"


def _rate(hits: pd.Series[bool], digits: int = 1) -> str:
    return _share(int(hits.sum()), len(hits), digits)


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])
