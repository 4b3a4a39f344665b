"""The tests proposed for one table: run the rules, name what they give, and drop what the user already has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from profiler.checks.evidence import stated_severity
from profiler.export.context import Context
from profiler.export.project.coverage import duplicates
from profiler.export.project.dbt_location import DbtLocation, fingerprint, slug
from profiler.export.rules.categories import category_tests
from profiler.export.rules.extras import extra_tests
from profiler.export.rules.families import family_tests
from profiler.export.rules.gaps import gap_tests
from profiler.export.rules.invariants import invariant_tests
from profiler.export.rules.keys import key_tests
from profiler.export.rules.nulls import null_tests
from profiler.export.rules.own import own_tests
from profiler.export.rules.parsing import parsing_tests
from profiler.export.rules.recency import recency_tests
from profiler.export.rules.row_count import row_count_tests
from profiler.export.rules.values import value_tests
from profiler.export.suggestion import Freshness, Omission, Suggestion
from profiler.model.findings import Check, Severity
from profiler.sources.dbt.nodes import OWN_PREFIX, DeclaredTest

Rule = Callable[[Context], Iterator[Suggestion | Omission | Freshness]]

RULES: tuple[Rule, ...] = (
    recency_tests,
    row_count_tests,
    gap_tests,
    value_tests,
    key_tests,
    invariant_tests,
    family_tests,
    own_tests,
    null_tests,
    parsing_tests,
    category_tests,
    extra_tests,
)
LONGEST_NAME = 63  # PostgreSQL's limit, which holds when dbt stores a test's failures


@dataclass(frozen=True, eq=False)
class Plan:
    context: Context
    location: DbtLocation
    tests: tuple[Suggestion, ...]
    omissions: tuple[Omission, ...]
    freshness: Freshness | None

    @property
    def name(self) -> str:
        return self.context.result.name

    @property
    def declared(self) -> Sequence[DeclaredTest]:
        return self.location.node.tests if self.location.node else ()


def plan_table(context: Context, locations: Mapping[str, DbtLocation]) -> Plan:
    location = locations[context.result.name]
    made = [item for rule in RULES for item in rule(context)]
    written = [test for test in (location.node.tests if location.node else ()) if not test.is_own]
    tests = [
        _as_stated(_pointed(test, locations), context)
        for test in made
        if isinstance(test, Suggestion)
        and not context.ignores(test.check, test.columns)
        and not any(duplicates(theirs, test) for theirs in written)
    ]
    freshness = next((item for item in made if isinstance(item, Freshness)), None)
    if location.source is None or context.ignores(Check.RECENCY):
        freshness = None
    omissions = tuple(item for item in made if isinstance(item, Omission))
    if own := tuple(name for name in context.table.kinds if name in context.landing.own_columns):
        omissions += (Omission(Check.NULLS, own, "no tests on a loader's own columns"),)
    return Plan(context, location, _named(tests, location), omissions, freshness)


def _as_stated(test: Suggestion, context: Context) -> Suggestion:
    stated = test.check is not Check.RULE and stated_severity(context.survey.settings, test.check, test.columns)
    severity = Severity.WARN if context.survey.settings.fail_on == "never" else stated or test.severity
    return replace(test, severity=Severity.WARN if severity is Severity.INFO else severity)


def _pointed(test: Suggestion, locations: Mapping[str, DbtLocation]) -> Suggestion:
    if test.check is not Check.RELATIONSHIPS or test.parent is None:
        return replace(test, purpose=slug(test.purpose))
    parent = locations[test.parent]
    return replace(test, purpose=f"in_{slug(parent.name)}", arguments={"to": parent.reference, **test.arguments})


def _named(tests: Sequence[Suggestion], location: DbtLocation) -> tuple[Suggestion, ...]:
    """A name holds no bound, so it stays the same when the bounds are refreshed."""

    def plain(test: Suggestion) -> str:
        table = "_".join(slug(part) for part in (location.source, location.name) if part)
        return f"{OWN_PREFIX}{table}__{'_'.join([*map(slug, test.columns), test.purpose])}"

    uses = Counter(map(plain, tests))

    def fitting(test: Suggestion) -> str:
        name = plain(test)
        if len(name) <= LONGEST_NAME and uses[name] == 1:
            return name
        ending = f"_{test.purpose[:20]}_{fingerprint(repr((name, test.columns, test.parent)))}"
        return name.removesuffix(f"_{test.purpose}")[: LONGEST_NAME - len(ending)] + ending

    return tuple(replace(test, name=fitting(test)) for test in tests)
