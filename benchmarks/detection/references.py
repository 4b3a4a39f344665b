"""Other tools' methods, reimplemented from their published descriptions. The tools themselves are not run.

Each maps a frame of daily metrics to scores, where above 1 is an alarm at its usual setting.
They are told the measures, which dqprofile has to infer.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from benchmarks.detection.tables import Table


def daily_metrics(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Row count, mean of each measure and null share of each column, keyed by (check, column)."""
    day = rows[table.time_column].dt.normalize()
    metrics = {
        "row_count": day.value_counts().reindex(table.days, fill_value=0).to_frame(""),
        "values": rows[table.measures].astype(float).groupby(day).mean(),
        "nulls": rows[table.rows.columns.drop(table.time_column)].isna().groupby(day).mean(),
    }
    return pd.concat(metrics, axis=1, sort=True).reindex(table.days).astype(float)


def _score(error: pd.DataFrame, half_band: pd.DataFrame) -> pd.DataFrame:
    return (error.abs().round(9) / half_band.clip(lower=1e-12)).fillna(0)


def _weekdays(metrics: pd.DataFrame) -> np.ndarray:
    return pd.DatetimeIndex(metrics.index).day_of_week.to_numpy()


def rolling_z(metrics: pd.DataFrame) -> pd.DataFrame:
    """Elementary's default: 14 points that include the judged one, 3 standard deviations."""
    window = metrics.rolling(14, min_periods=2)
    return _score(metrics - window.mean(), 3 * window.std())


def weekday_z(metrics: pd.DataFrame) -> pd.DataFrame:
    """Elementary with day-of-week seasonality, and the judged point left out of training."""

    def one_weekday(days: pd.DataFrame) -> pd.DataFrame:
        window = days.shift().rolling(14, min_periods=5)
        return _score(days - window.mean(), 3 * window.std())

    return pd.concat(one_weekday(days) for _, days in metrics.groupby(_weekdays(metrics))).sort_index()


def trend_and_weekday(metrics: pd.DataFrame) -> pd.DataFrame:
    """A stand-in for Soda 3's stiff Prophet: linear trend plus weekday, refitted daily, 99.9%."""
    design = np.column_stack([np.eye(7)[_weekdays(metrics)], np.arange(len(metrics)) / 365])
    values = metrics.ffill().bfill().fillna(0).to_numpy()
    forecast, spread = np.full((2, *values.shape), np.nan)
    for today in range(28, len(values)):
        fit = np.linalg.lstsq(design[:today], values[:today], rcond=None)[0]
        forecast[today] = design[today] @ fit
        spread[today] = (values[:today] - design[:today] @ fit).std(axis=0)
    half_band = np.maximum(3.29 * spread, 0.001 * abs(forecast))
    return _score(metrics - forecast, pd.DataFrame(half_band, metrics.index, metrics.columns))


def reference_scores(table: Table, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    metrics = daily_metrics(table, rows)
    return {
        "Rolling z-score (after Elementary's default)": rolling_z(metrics),
        "Weekday z-score (after Elementary, tuned)": weekday_z(metrics),
        "Trend and weekday (after Soda 3)": trend_and_weekday(metrics),
    }
