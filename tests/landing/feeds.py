"""Simulated feeds, and what a scan says of them."""

from dataclasses import replace
from functools import cache

import pandas as pd

import profiler
from benchmarks.landings.feeds import simulate

NOW = pd.Timestamp("2026-07-16 07:00")  # a Thursday
TODAY = NOW.normalize()
DAY = pd.Timedelta(days=1)


@cache
def feed(business, loader, volume=0.5):
    return simulate(business, replace(loader, volume=loader.volume * volume), NOW)


def scan(table, name="orders", as_of=NOW, **options):
    result = profiler.scan({name: table}, as_of=as_of.isoformat(), **{"config": False, **options})
    assert result.tables[0].error is None
    return result


def alarms(result):
    """Each active incident's severity, check and columns."""
    incidents = [incident for incident in result.incidents if incident.active and incident.severity != "info"]
    return [(incident.severity, incident.lead.check, *incident.lead.columns) for incident in incidents]


def landing(result):
    return result.tables[0].shape.landing


def settings(folder, text, table="orders"):
    (folder / "dqprofile.yml").write_text(f"tables:\n  {table}: {{{text}}}\n")
    return folder / "dqprofile.yml"
