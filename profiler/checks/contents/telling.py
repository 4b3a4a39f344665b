"""Add a finding on a table's contents to the others, unless they already tell of its fault."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from profiler.checks.values.views.length import Length
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom

_OF_LOST_ROWS = (Symptom.HOLES, Symptom.HOURS_GAP, Symptom.LOW)


def told_once(findings: list[Finding], new: Finding) -> list[Finding]:
    """If `new` is kept, it comes last."""
    meanwhile = [it for it in findings if _overlap(it, new)]
    if new.symptom is Symptom.GAP and (gone := [it for it in meanwhile if _is_of_a_lost_label(it, new)]):
        is_sure = new.severity is Severity.ERROR
        return [replace(it, severity=Severity.ERROR) if is_sure and it in gone else it for it in findings]
    for it in meanwhile if new.symptom in (Symptom.FORMAT, Symptom.PLACEHOLDER) else ():
        if it.series == SeriesKey(Length.name, *new.columns) and (it.start, it.severity) == (new.start, Severity.WARN):
            others = [other for other in findings if other is not it]
            return [*others, replace(new, message=f"{new.message}. {it.message}")]
    return findings if any(_tells(it, new) for it in meanwhile) else [*findings, new]


def _overlap(one: Finding, other: Finding) -> bool:
    return bool(one.start and one.end and other.start and other.end and one.start < other.end and other.start < one.end)


def _is_of_a_lost_label(known: Finding, gap: Finding) -> bool:
    """The check of categories tells it on its own, or as the cause of a drop in rows."""
    column = known.columns[0] if known.symptom is Symptom.VANISHED_CATEGORY else known.lost_label
    return known.severity is not Severity.INFO and column == gap.columns[0]


def _tells(known: Finding, new: Finding) -> bool:
    assert known.start and new.start
    is_same = (known.columns, known.check) == (new.columns, new.check)
    if new.symptom is Symptom.CLOCK and known.check is Check.RECENCY:  # a day that was cut short has only early hours
        return known.start < new.start + timedelta(days=1)
    view = new.series and new.series.view
    if view == "repeats" and known.check is Check.ROW_COUNT and known.symptom in (Symptom.HIGH, Symptom.COPIES):
        return True
    if view == "copies" and not known.segment:  # rows look alike once a column has lost its values
        is_gone = known.severity is Severity.ERROR and known.symptom in (Symptom.MISSING, Symptom.ZEROS)
        return is_gone or known.symptom is Symptom.FROZEN
    if known.start > new.start or new.symptom in (Symptom.GAP, Symptom.COPIES):
        return False
    if known.severity is Severity.INFO:  # a holiday, or the same as last year
        return is_same and new.symptom is Symptom.MIX
    if new.symptom in _OF_LOST_ROWS and new.check is not Check.VALUES:
        is_of_rows = known.check in (Check.ROW_COUNT, Check.COMPLETENESS) and not known.columns
        return is_of_rows or (known.columns == new.columns and bool(new.columns))
    if known.severity.rank < new.severity.rank or (new.active and not known.active):
        return False
    if new.segment and not known.segment:
        return is_same and known.check is Check.NULLS
    return is_same or (known.columns == new.columns and bool(new.columns))
