"""Sixty days of orders, to be landed as payloads or as text."""

import json

import numpy as np
import pandas as pd

import profiler

START, DAYS = pd.Timestamp("2026-03-02"), 60
END = START + pd.Timedelta(days=DAYS)


def orders(per_day=60, days=DAYS):
    random, rows = np.random.default_rng(5), per_day * days
    return pd.DataFrame(
        {
            "id": np.arange(1, rows + 1),
            "created_at": START + pd.to_timedelta(np.arange(rows) * 86400 // per_day, unit="s"),
            "amount": random.lognormal(3, 0.4, rows).round(2),
            "status": random.choice(["paid", "open", "failed"], rows),
        }
    )


def last(days, frame):
    return frame.created_at >= frame.created_at.max().ceil("D") - pd.Timedelta(days=days)


def records(frame):
    return json.loads(frame.to_json(orient="records", date_format="iso"))


def landed(rows, name="data"):
    return pd.DataFrame({name: [row if isinstance(row, str) else json.dumps(row) for row in rows]})


def edited(frame, chosen, edit):
    """Records, of which the chosen ones have been through `edit`."""
    return [edit(row) if is_chosen else row for row, is_chosen in zip(records(frame), chosen, strict=True)]


def without(key):
    return lambda row: {name: value for name, value in row.items() if name != key}


def scan(frame, **options):
    result = profiler.scan({"orders": frame}, **{"as_of": END, **options})
    assert result.tables[0].error is None
    return result


def alarms(result):
    return [it for it in result.findings if it.active and it.severity != "info"]


def summary(result):
    return {(it.check, *it.columns, it.symptom, it.severity) for it in alarms(result)}


def fields(result):
    return {column.name for column in result.tables[0].table.columns if column.path}
