"""Confirm nominated keys on whole tables, which also counts the rows that break them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeVar

from profiler.infer.keys.foreign import Link, Linker
from profiler.infer.keys.primary import Claim, Nominee, single_nominees
from profiler.infer.keys.sampled_table import SampledTable
from profiler.infer.keys.targets import Target
from profiler.infer.names import is_identifier
from profiler.measure.primary_key import find_primary_key, may_be_chance
from profiler.measure.resends import other_keys, with_arrivals
from profiler.measure.survey import Survey
from profiler.measure.violations import broken_rows, count_duplicates, count_orphans, longest_clean_share, rows_checked
from profiler.model.errors import QueryError, TableError
from profiler.model.findings import Check, NotEvaluated
from profiler.model.isolation import isolated
from profiler.model.profile import KeyCheck
from profiler.model.table import ForeignKey, Origin, PrimaryKey, find_name

KeyResult = KeyCheck | NotEvaluated | TableError | None
Item = TypeVar("Item")


@dataclass(frozen=True)
class TableKeys:
    checks: tuple[KeyCheck, ...] = ()  # the primary key first, if there is one
    not_evaluated: tuple[NotEvaluated, ...] = ()
    error: str | None = None  # the table failed


def measure_keys(surveys: Sequence[Survey], pool: Executor) -> dict[str, TableKeys]:
    """The keys of each selected table. Call it from outside `pool`, which runs its queries."""
    by_engine: dict[int, list[Survey]] = defaultdict(list)
    for survey in surveys:
        by_engine[id(survey.engine)].append(survey)
    databases = [_Database(together, pool) for together in by_engine.values()]
    outcomes = {name: futures for database in databases for name, futures in database.outcomes()}
    failures = {name: error for database in databases for name, error in database.failures.items()}
    return {
        name: _collected([failures.get(name), *(future.result() for future in futures)])
        for name, futures in outcomes.items()
    }


class _Database:
    """Tables that can be joined. Primary keys come first, as they are what foreign keys point to."""

    def __init__(self, surveys: Sequence[Survey], pool: Executor) -> None:
        self.pool = pool
        self.surveys = {survey.name: survey for survey in sorted(surveys, key=lambda survey: survey.name)}
        self.tables = {name: SampledTable(s.scope.table, s.sample, s.shape, s.rows) for name, s in self.surveys.items()}
        nouns = {"".join(table.noun) for table in self.tables.values()}
        self.singles: dict[str, list[Nominee]] = {}
        self.failures: dict[str, TableError] = {}
        self.primary: dict[str, Future[KeyResult]] = {}
        for name, survey in self.surveys.items():
            self.singles[name] = self._listed(name, partial(single_nominees, self.tables[name], nouns))
            if survey.selected:
                known = survey.shape.primary_key
                work = partial(self._primary_key_with_arrivals, survey)
                self.primary[name] = pool.submit(_attempt, work, Check.PRIMARY_KEY, known.columns if known else ())

    def outcomes(self) -> Iterator[tuple[str, list[Future[KeyResult]]]]:
        keys = {name: self._key_columns(name) for name in self.surveys}
        composites = {self.tables[name]: key for name, key in keys.items() if len(key) > 1}
        targets = (self._listed(name, partial(self._targets, name, key)) for name, key in keys.items())
        linker = Linker(chain.from_iterable(targets), composites)
        for name, primary in self.primary.items():
            survey = self.surveys[name]
            work: list[tuple[Callable[[], KeyResult], tuple[str, ...]]]
            work = [(partial(self._known, survey, key), key.columns) for key in survey.shape.foreign_keys]
            if survey.settings.infer_foreign_keys:
                taken = {column for key in survey.shape.foreign_keys for column in key.columns}
                for rivals in self._listed(
                    name, partial(linker.nominees, self.tables[name], survey.shape.landing.entity_key or keys[name])
                ):
                    if not taken.issuperset(rivals[0].key.columns):
                        work.append((partial(self._first_to_hold, survey, rivals), rivals[0].key.columns))
            work.sort(key=lambda pair: pair[1])
            others = (self.pool.submit(_attempt, job, Check.PRIMARY_KEY, ()) for job in other_keys(survey))
            yield (
                name,
                [primary, *others, *(self.pool.submit(_attempt, job, Check.RELATIONSHIPS, key) for job, key in work)],
            )

    def _listed(self, name: str, work: Callable[[], list[Item]]) -> list[Item]:
        """Nothing, if the work fails its table."""
        items = isolated(work)
        if isinstance(items, TableError):
            self.failures[name] = items
            return []
        return items

    def _primary_key_with_arrivals(self, survey: Survey) -> KeyCheck | None:
        check = self._primary_key(survey)
        if check and isinstance(check.key, PrimaryKey):
            check = replace(with_arrivals(survey, check), may_be_chance=may_be_chance(survey, check.key))
        return check

    def _primary_key(self, survey: Survey) -> KeyCheck | None:
        whole = replace(survey, plan=replace(survey.plan, keys_since=None)) if survey.plan.reads_whole_key else survey
        if survey.shape.primary_key:
            return count_duplicates(whole, survey.shape.primary_key)
        if survey.settings.primary_key is False:
            return None
        found = find_primary_key(survey, self.tables[survey.name], self.singles[survey.name])
        if found and whole is not survey:
            return count_duplicates(whole, PrimaryKey(found.key.columns))
        return found

    def _key_columns(self, name: str) -> tuple[str, ...]:
        """A table that serves only as a parent is taken at its sample's word."""
        if known := self.surveys[name].shape.primary_key:
            return known.columns
        if name not in self.primary:
            return next((nominee.columns for nominee in self.singles[name]), ())
        outcome = self.primary[name].result()
        return outcome.key.columns if isinstance(outcome, KeyCheck) else ()

    def _targets(self, name: str, key: tuple[str, ...]) -> list[Target]:
        table = self.tables[name]
        others = [
            nominee.columns[0]
            for nominee in self.singles[name]
            if nominee.claim is not Claim.UNIQUE or (table.axis is None and not is_identifier(nominee.columns[0]))
        ]
        key = table.shape.landing.entity_key or key  # what other tables refer to is the entity, in any version
        columns = dict.fromkeys([*(key if len(key) == 1 else ()), *others])
        return [Target(table, column, (column,) == key) for column in columns if column in table.discrete]

    def _known(self, survey: Survey, key: ForeignKey) -> KeyCheck | NotEvaluated | None:
        parent = self.surveys.get(find_name(key.parent, self.surveys) or "")
        columns = tuple(filter(None, map(parent.scope.table.find, key.parent_columns))) if parent else ()
        if parent and not key.parent_columns:
            columns = parent.shape.landing.entity_key or self._key_columns(parent.name)
        if parent and len(columns) == len(key.columns):
            return count_orphans(survey, replace(key, parent=parent.name, parent_columns=columns), parent)
        if key.origin is Origin.INFERRED:
            return None
        wanted = ", ".join(key.parent_columns) or "a primary key"
        if parent and key.origin is Origin.CONFIGURED:
            raise TableError(f"{', '.join(key.columns)} refers to {parent.name}, which lacks {wanted}.")
        reason = f"{key.parent} lacks {wanted}" if parent else f"{key.parent} could not be read from the same source"
        return NotEvaluated(Check.RELATIONSHIPS, key.columns, reason)

    def _first_to_hold(self, survey: Survey, rivals: Sequence[Link]) -> KeyCheck | None:
        for link in rivals:
            check = count_orphans(survey, link.key, self.surveys[link.key.parent])
            share = broken_rows(check) / rows_checked(survey, link.key.columns)
            broke_once = link.tolerance and share <= 0.25 and longest_clean_share(survey, check) >= 0.7
            if share <= link.tolerance or broke_once:
                return check
        return None


def _attempt(work: Callable[[], KeyResult], check: Check, columns: tuple[str, ...]) -> KeyResult:
    """A rejected query costs one check, and any other failure its table."""

    def checked() -> KeyResult:
        try:
            return work()
        except QueryError as error:
            return NotEvaluated(check, columns, str(error))

    return isolated(checked)


def _collected(outcomes: Sequence[KeyResult]) -> TableKeys:
    return TableKeys(
        tuple(outcome for outcome in outcomes if isinstance(outcome, KeyCheck)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, NotEvaluated)),
        next((str(outcome) for outcome in outcomes if isinstance(outcome, TableError)), None),
    )
