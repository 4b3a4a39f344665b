"""Reference detectors that watch text, labels and distributions, written from published descriptions.

Each gives scores by day and column ("" for the table as a whole). Only their order matters.
They are told the time column and the measures.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from benchmarks.detection.hidden_faults import MOST_LABELS, is_text
from benchmarks.detection.tables import Table

Metrics = dict[tuple[str, str], pd.Series]


def per_value(values: pd.Series, measure: str) -> pd.Series:
    """The number of matches of a pattern in each text, worked out once for each distinct text."""
    codes, distinct = pd.factorize(values)
    counts = np.append(pd.Series(distinct, dtype="string").str.count(measure).to_numpy(float), np.nan)
    return pd.Series(counts[codes], values.index)


def label_counts(values: pd.Series, day: pd.Series) -> pd.DataFrame:
    return values.groupby(day).value_counts().unstack(fill_value=0).astype(float)


def framed(metrics: Metrics, table: Table) -> pd.DataFrame:
    return pd.DataFrame(metrics).reindex(table.days).astype(float)


def by_column(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.T.groupby(level=0).max().T


def elementary(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Its default column monitors on every column, and a dimension monitor on every category, by weekday."""
    day = rows[table.time_column].dt.normalize()
    metrics: Metrics = {("", "rows"): day.value_counts()}
    for column in rows.columns.drop(["id", table.time_column]):
        values = rows[column]
        metrics[column, "nulls"] = values.isna().groupby(day).mean()
        if column in table.measures:
            numbers = values.astype(float).groupby(day)
            metrics |= {(column, stat): numbers.agg(stat) for stat in ("min", "max", "mean", "std")}
            metrics[column, "zeros"] = values.eq(0).groupby(day).mean()
        elif is_text(values):
            lengths = per_value(values, "(?s).").groupby(day)
            metrics |= {(column, stat): lengths.agg(stat) for stat in ("min", "max", "mean")}
            if values.nunique() <= MOST_LABELS:
                metrics |= {(column, f"={label}"): n for label, n in label_counts(values, day).items()}
    frame = framed(metrics, table)
    is_count = np.array([name.startswith("=") for _, name in frame.columns])

    def one_weekday(days: pd.DataFrame) -> pd.DataFrame:
        past = days.shift().rolling(14, min_periods=5)
        usual = past.mean()
        # Elementary has no floor. Without one, a constant that moves once outranks every fault.
        floor = 0.02 * usual.abs() + 0.01 + is_count * np.sqrt(usual.abs() + 1)
        return ((days - usual).abs() / (past.std() + floor)).fillna(0)

    return by_column(pd.concat(one_weekday(d) for _, d in frame.groupby(frame.index.day_of_week)).sort_index())


def distance(counts: pd.DataFrame) -> pd.Series:
    """The largest change in one label's share, from the week before."""
    earlier = counts.shift().rolling(7, min_periods=3).sum()
    return (counts.div(counts.sum(axis=1), axis=0) - earlier.div(earlier.sum(axis=1), axis=0)).abs().max(axis=1)


def statistics(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    day = rows[table.time_column].dt.normalize()
    metrics: Metrics = {("", "rows"): np.log(day.value_counts())}
    metrics["", "hours"] = distance(label_counts(rows[table.time_column].dt.hour, day))
    for column in rows.columns.drop(["id", table.time_column]):
        values = rows[column]
        metrics[column, "complete"] = values.notna().groupby(day).mean()
        metrics[column, "distinct"] = values.groupby(day).nunique() / day.value_counts()
        metrics[column, "commonest"] = values.groupby(day).value_counts().groupby(level=0).max() / day.value_counts()
        if column in table.measures:
            numbers = values.astype(float).groupby(day)
            metrics |= {(column, stat): numbers.agg(stat) for stat in ("min", "max", "mean", "median", "std")}
        elif is_text(values):
            for pattern in ("(?s).", "[A-Z]", "[a-z]", r"\d", r"\W"):
                metrics[column, pattern] = per_value(values, pattern).groupby(day).mean()
            if values.nunique() <= 5 * MOST_LABELS:
                metrics[column, "labels"] = distance(label_counts(values, day))
    return framed(metrics, table)


def by_history(frame: pd.DataFrame) -> pd.DataFrame:
    """After Auto-Validate-by-History: many statistics and distances, each against its own last eight weeks."""
    past = frame.shift().rolling(56, min_periods=14)
    low, middle, high = (past.quantile(q) for q in (0.05, 0.5, 0.95))
    return by_column(((frame - middle).abs() / (high - low + 0.02 * middle.abs() + 0.01)).fillna(0))


def nearest_days(frame: pd.DataFrame) -> pd.DataFrame:
    """After Redyuk et al.: the mean distance to the five most alike earlier days. It need name no column."""
    filled = frame.dropna(subset=[("", "rows")])
    points, scores = filled.ffill().fillna(0).to_numpy(), np.zeros(len(filled))
    for today in range(14, len(points)):
        past = points[:today]
        scale = np.ptp(past, axis=0) + 0.02 * abs(past.mean(axis=0)) + 0.01
        scores[today] = np.sort(np.linalg.norm((past - points[today]) / scale, axis=1))[:5].mean()
    same = pd.Series(scores, filled.index).reindex(frame.index, fill_value=0)
    return pd.DataFrame(dict.fromkeys(frame.columns.unique(0), same))


def reference_scores(table: Table, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    frame = statistics(table, rows)
    return {
        "Every monitor (after Elementary)": elementary(table, rows),
        "Statistics by history (after Auto-Validate-by-History)": by_history(frame),
        "Nearest days (after Redyuk et al.)": nearest_days(frame),
    }
