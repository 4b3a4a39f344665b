"""Add a finding on a table's contents to the others, unless they already tell of its fault."""

from __future__ import annotations

from dataclasses import replace

from profiler.checks.values.views.length import Length
from profiler.model.findings import Check, Finding, SeriesKey, Severity, Symptom

_OF_LOST_ROWS = (Symptom.HOLES, Symptom.HOURS_GAP, Symptom.LOW)


def told_once(findings: list[Finding], new: Finding) -> list[Finding]:
    """If `new` is kept, it comes last."""
    meanwhile = [it for it in findings if _overlap(it, new)]
    if new.symptom is Symptom.GAP and (gone := [it for it in meanwhile if _is_of_a_lost_label(it, new)]):
        is_sure = new.severity is Severity.ERROR
        return [replace(it, severity=Severity.ERROR) if is_sure and it in gone else it for it in findings]
    if new.symptom is Symptom.COPIES and (surplus := [it for it in meanwhile if _is_surplus(it)]):
        return [replace(it, message=f"{it.message}. {new.message}") if it is surplus[0] else it for it in findings]
    for it in meanwhile if new.symptom in (Symptom.FORMAT, Symptom.PLACEHOLDER) else ():
        if it.series == SeriesKey(Length.name, *new.columns) and (it.start, it.severity) == (new.start, Severity.WARN):
            others = [other for other in findings if other is not it]
            return [*others, replace(new, message=f"{new.message}. {it.message}")]
    return findings if any(_tells(it, new) for it in meanwhile) else [*findings, new]


def _overlap(one: Finding, other: Finding) -> bool:
    return bool(one.start and one.end and other.start and other.end and one.start < other.end and other.start < one.end)


def _is_surplus(known: Finding) -> bool:
    return (known.check, known.symptom) == (Check.ROW_COUNT, Symptom.HIGH) and known.severity is not Severity.INFO


def _is_of_a_lost_label(known: Finding, gap: Finding) -> bool:
    """The check of categories tells it on its own, or as the cause of a drop in rows."""
    return known.severity is not Severity.INFO and f"{gap.columns[0]} has no rows with " in known.message


def _tells(known: Finding, new: Finding) -> bool:
    assert known.start and new.start
    is_same = (known.columns, known.check) == (new.columns, new.check)
    if known.start > new.start or new.symptom is Symptom.GAP:
        return False
    if known.severity is Severity.INFO:  # a holiday, or the same as last year
        return is_same and new.symptom is Symptom.MIX
    if new.symptom in _OF_LOST_ROWS and new.check is not Check.VALUES:
        is_of_rows = known.check in (Check.ROW_COUNT, Check.COMPLETENESS) and not known.columns
        return is_of_rows or (known.columns == new.columns and bool(new.columns))
    if known.severity.rank < new.severity.rank or (new.active and not known.active):
        return False
    if new.segment and not known.segment:
        return is_same and (known.check is Check.NULLS or known.severity is Severity.ERROR or known.active)
    return is_same or (known.columns == new.columns and bool(new.columns))
