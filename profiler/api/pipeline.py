"""Source -> shape -> profile -> findings -> incidents, for all tables at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import TypeVar, TypeVarTuple

from profiler.api.relations import with_parents
from profiler.api.table_scan import Draft, conclude, draft, with_relations
from profiler.api.workers import Workers
from profiler.checks.relations.borrowed import without_the_parents
from profiler.config.spec import Spec
from profiler.config.tables import absent_tables, check_usage, configured, settings_for, with_pseudo_columns
from profiler.incidents.grouping import ranked
from profiler.incidents.linking import linked
from profiler.infer.keys.targets import likely_parents
from profiler.measure.borrowing import lacks_a_time, lender, placed_in_time, with_time_of
from profiler.measure.families import read_family
from profiler.measure.keys import TableKeys
from profiler.measure.survey import Survey, partitions_of
from profiler.model.calendar import HOUR
from profiler.model.errors import TableError
from profiler.model.families import Family
from profiler.model.findings import Incident
from profiler.model.isolation import isolated
from profiler.model.limits import check_columns
from profiler.model.result import ScanResult, TableResult
from profiler.model.table import ForeignKey, Table
from profiler.sources.catalog import open_sources
from profiler.sources.engine import Listing
from profiler.state.memory import Memory

Progress = Callable[[int, int, str], None]
T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

DEFAULT_JOBS = 4
_STEPS_PER_TABLE = 4


@dataclass(frozen=True, eq=False)
class Run:
    result: ScanResult
    surveys: dict[str, Survey]
    listings: list[Listing]
    withheld: list[str]  # the SQL of a dry run


@contextmanager
def scanning(
    spec: Spec, memory: Memory | None = None, progress: Progress | None = None, borrows: bool = True
) -> Iterator[Run]:
    """Scan, and keep the sources open for as long as the caller needs them. A child `borrows` its parent's time."""
    with open_sources(spec) as listings:
        withheld: list[str] = []
        for listing in listings:
            listing.engine.withheld = withheld if spec.dry_run else None
        with Pipeline(spec, listings, memory or Memory(), progress) as pipeline:
            result = pipeline.run(borrows)
        yield Run(result, pipeline.surveys, listings, withheld)


class Pipeline:
    """Use it in a `with`, which stops its queries if the run is broken off."""

    def __init__(self, spec: Spec, listings: list[Listing], memory: Memory, progress: Progress | None) -> None:
        self.spec, self.listings, self.memory, self.progress = spec, listings, memory, progress
        self.pool = ThreadPoolExecutor(spec.jobs or DEFAULT_JOBS)
        self.selected = [listing for listing in listings if listing.selected]
        # A dry run has nothing to judge.
        self.workers = Workers(0 if spec.dry_run else len(self.selected), spec.jobs or DEFAULT_JOBS)
        self._sourceless = replace(spec, sources=())  # which a worker can be sent
        self.surveys: dict[str, Survey] = {}
        self.keys: dict[str, TableKeys] = {}
        self.families: dict[str, list[Family]] = {}
        self.errors: dict[str, str] = {}
        self._steps_done = 0
        self._lock = Lock()

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            self.pool.shutdown(wait=False, cancel_futures=True)
            self.workers.stop()
            for engine in {id(listing.engine): listing.engine for listing in self.listings}.values():
                engine.cancel()
        try:
            self.pool.shutdown()
        finally:
            self.workers.close()

    def survey_selected(self) -> None:
        self.errors |= absent_tables(self.spec, [listing.name for listing in self.listings])
        tables = self._load(self.selected)
        if len(tables) == len(self.selected):
            check_usage(self.spec, [table for _, table in tables])
        self._survey(tables)
        if len(self.surveys) == len(self.selected):  # again, now that their fields are known
            check_usage(self.spec, [survey.scope.table for survey in self.surveys.values()])

    def find_keys(self) -> None:
        self._survey(self._load(self._parents()))
        self.keys = self.memory.keys(list(self.surveys.values()), self.pool)

    def failures(self) -> list[TableResult]:
        unselected = {listing.name for listing in self.listings if not listing.selected}
        return [self._failed(name) for name in self.errors.keys() - unselected]

    def run(self, borrows: bool) -> ScanResult:
        self.survey_selected()
        # Scoring one table overlaps with the key queries of all.
        own = dict(self.surveys)
        timeless = [name for name, survey in own.items() if borrows and len(self.listings) > 1 and lacks_a_time(survey)]
        drafts = {name: self._draft(name) for name in own if name not in timeless}
        self.find_keys()
        self._lend_times(timeless)
        drafts |= {name: self._draft(name) for name in timeless if name not in self.errors}
        scopes = {name: survey.scope for name, survey in self.surveys.items()}
        drafted = {name: it for name, future in drafts.items() if (it := future.result())}

        def finish(name: str) -> tuple[TableResult, list[Incident]]:
            families = self.families[name] if name in self.families else self._families(name)
            found = with_parents(own[name], drafted[name].result, families, self.surveys)
            judged = with_relations(self._less_its_lender(self.surveys[name], drafted[name], families), found)
            return conclude(self.surveys[name], judged, self.keys[name], scopes, self.spec, self.memory)

        finished = self.pool.map(lambda name: self.step(name, finish, name), drafted)
        scanned = [table for table in finished if table]
        unselected = {listing.name for listing in self.listings if not listing.selected}
        results = [table for table, _ in scanned] + self.failures()
        lineages = {listing.name: listing.lineage for listing in self.listings}
        results = [replace(table, lineage=lineages.get(table.name)) for table in results]
        incidents = linked([incident for _, incidents in scanned for incident in incidents])
        notes = [
            f"{name} could not be read as a parent: {self.errors[name]}" for name in self.errors if name in unselected
        ]
        return ScanResult(
            self.spec.as_of, tuple(sorted(results, key=lambda table: table.name)), ranked(incidents), tuple(notes)
        )

    def _draft(self, name: str) -> Future[Draft | None]:
        def drafted(survey: Survey) -> Draft:
            partitions_of(survey)  # too many are refused before the columns are read
            columns, pool = self.memory.columns(survey), None if self.workers else self.pool
            return self.workers.run(survey.engine, draft, survey, columns, self._sourceless, pool)

        return self.pool.submit(self.step, name, drafted, self.surveys[name])

    def _less_its_lender(self, child: Survey, drafted: Draft, families: Sequence[Family]) -> Draft:
        """What a child only inherits is told of its parent, if that is scanned too."""
        borrowed = child.scope.table.borrowed
        if not (borrowed and (parent := self.surveys[borrowed.key.parent]).selected):
            return drafted
        family, own = next(it for it in families if it.key == borrowed.key), child.census
        check = next(it for it in self.keys[child.name].checks if it.key == borrowed.key)
        is_level = bool(own.span and parent.census.span and own.span[1] + HOUR > parent.census.span[1])
        is_ahead = is_level and check.waiting > 0
        return replace(drafted, checked=without_the_parents(drafted.checked, own, parent.census, family, is_ahead))

    def _foreign_keys(self, name: str) -> list[ForeignKey]:
        keys = (check.key for check in self.keys[name].checks)
        return [key for key in keys if isinstance(key, ForeignKey) and key.parent in self.surveys]

    def _families(self, name: str) -> list[Family]:
        found = (read_family(self.surveys[name], key, self.surveys[key.parent]) for key in self._foreign_keys(name))
        return [family for family in found if family]

    def _lend_times(self, names: Sequence[str]) -> None:
        """Parents first, so that a list within a list has a time to borrow."""
        while names:
            ready = [
                it for it in names if all(key.parent == it or key.parent not in names for key in self._foreign_keys(it))
            ]
            ready = ready or list(names)
            list(self.pool.map(lambda name: self.step(name, self._lend_time, name), ready))
            names = [name for name in names if name not in ready]

    def _lend_time(self, name: str) -> None:
        child, families = self.surveys[name], self.families.setdefault(name, self._families(name))
        if key := lender(child, families, self.surveys):
            table, settings = with_time_of(child, self.keys[name], key, self.surveys[key.parent])
            self.surveys[name] = self.memory.survey(child.engine, table, settings, self.spec, True)
            self.keys[name] = placed_in_time(self.keys[name], self.surveys[name], self.surveys)

    def _load(self, listings: Sequence[Listing]) -> list[tuple[Listing, Table]]:
        def load(listing: Listing) -> Table:
            table = with_pseudo_columns(self.spec, listing.load(), listing.declared)
            check_columns(table.name, len(table.columns))
            return table

        loaded = self.pool.map(lambda listing: self.step(listing.name, load, listing), listings)
        return [(listing, table) for listing, table in zip(listings, loaded, strict=True) if table]

    def _survey(self, tables: Sequence[tuple[Listing, Table]]) -> None:
        def survey(listing: Listing, table: Table) -> Survey:
            settings = settings_for(self.spec, table, listing.declared)
            work = partial(self.memory.survey, listing.engine, table, settings, self._sourceless, listing.selected)
            return work() if self.memory.remembers else self.workers.run(listing.engine, work)

        surveyed = self.pool.map(lambda pair: self.step(pair[0].name, survey, *pair), tables)
        self.surveys |= {survey.name: survey for survey in surveyed if survey}

    def _parents(self) -> list[Listing]:
        """Tables left out by --table that the chosen ones may refer to."""
        others = {listing.name: listing for listing in self.listings if not listing.selected}
        if not others:
            return []
        names = {
            name
            for survey in self.surveys.values()
            for name in likely_parents(survey.scope.table, survey.settings, list(others))
        }
        return [listing for name, listing in others.items() if name in names]

    def step(self, name: str, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T | None:
        """Run one table's step, so that a failure is that table's alone."""
        outcome = isolated(lambda: work(*arguments))
        if self.progress:
            with self._lock:
                total = _STEPS_PER_TABLE * len(self.selected)
                self._steps_done = min(self._steps_done + 1, total)
                self.progress(self._steps_done, total, name)
        if isinstance(outcome, TableError):
            self.errors[name] = str(outcome)
            return None
        return outcome

    def _failed(self, name: str) -> TableResult:
        own = configured(self.spec, name)
        declared = next((listing.declared for listing in self.listings if listing.name == name), own)
        return TableResult(name, self.errors[name], owner=own.owner or declared.owner, tags=own.tags or declared.tags)
