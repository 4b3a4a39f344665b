"""What the column pass measures for invariants, and for users' rules and metrics."""

from __future__ import annotations

from profiler.measure.survey import Survey
from profiler.metrics.rules import BROKEN, FAILING, OFF_BY, OWN, TRIED
from profiler.model.invariants import Form, Invariant, Rule
from profiler.model.metric import MetricKey
from profiler.model.table import Origin
from profiler.sql.expression import objection
from profiler.sql.invariants import row_gap

Subject = Invariant | Rule


def keys_of(survey: Survey, subject: Subject) -> list[MetricKey]:
    if isinstance(subject, Rule):
        return [MetricKey(OWN if subject.is_metric else FAILING, argument=subject.sql)]
    return [MetricKey(metric, argument=row_gap(survey.scope, subject)) for metric in (TRIED, BROKEN, OFF_BY)]


def subjects(survey: Survey) -> list[Subject]:
    """Those that single rows can show, and that are safe to run."""
    rules = [*survey.settings.rules, *(survey.settings.metrics if survey.grain else ())]
    invariants = [it for it in survey.shape.invariants if it.form in (Form.EQUALS, Form.FOLLOWS)]
    return [*invariants, *(it for it in rules if not objection(it.sql))]


def rides_along(survey: Survey, subject: Subject) -> bool:
    """A sample would pass rows that break what a user stated, and a user's aggregate cannot be rolled up from days."""
    if isinstance(subject, Invariant):
        return subject.origin is Origin.INFERRED or not survey.share
    return not survey.share and not (subject.is_metric and survey.grain and survey.grain.is_coarse)
