"""A scan's memory when it has a state: what it reads before, and saves after."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from profiler import tuning
from profiler.checks.evidence import rule_for
from profiler.checks.history import schema
from profiler.checks.history.snapshot import Snapshot, merged
from profiler.config.spec import Spec, TableSettings
from profiler.config.tables import configured
from profiler.incidents.grouping import incidents_of, ranked
from profiler.measure.columns import ColumnPass
from profiler.measure.keys import TableKeys, measure_keys
from profiler.measure.survey import Survey
from profiler.model import wording
from profiler.model.digest import digest
from profiler.model.findings import ERROR_CLASSES, Check, Finding, Incident, NotEvaluated
from profiler.model.result import ScanResult, TableResult
from profiler.model.shape import Shown
from profiler.model.table import Table
from profiler.sources.engine import Engine
from profiler.state.documents import from_document
from profiler.state.identity import format_1_key, source_key
from profiler.state.keys import widened
from profiler.state.labels import HIDDEN_SEGMENT, Naming, hidden_since, without_labels
from profiler.state.memory import Memory
from profiler.state.migration import values_among_names, without_names
from profiler.state.outbox import ROUTE, Outbox
from profiler.state.store import Store
from profiler.state.table_state import TableState

_KIND = "table"
_CLOCK_SLACK = timedelta(days=1)


class ScanState(Memory):
    remembers = True

    def __init__(self, spec: Spec) -> None:
        assert spec.state
        self._spec = spec
        self.store = Store(spec.state, source_key(spec))
        self.store.adopt(format_1_key(spec))
        with self.store.reading() as records:
            documents = records.all(_KIND).values()
        snapshots = [from_document(Snapshot, document) for document in documents]
        self._from_format_1 = {document["name"] for document in documents if "shown" not in document}
        self._misnamed: dict[str, set[str]] = {}
        self._before = {snapshot.name: snapshot for snapshot in snapshots}
        self._tables: dict[str, TableState] = {}
        self._rows: dict[str, int] = {}
        self._gone: list[Snapshot] = []
        self.outboxes = [Outbox(self.store, route, spec) for route in spec.routes if spec.alert]

    def incidents(self) -> list[Incident]:
        """Those of each table's last scan, but for any whose segment may no longer be named."""
        incidents = []
        with self.store.reading() as records:
            for document in records.all(_KIND).values():
                then = from_document(Naming, document["shown"]) if document.get("shown") else None
                may_hold_label = hidden_since(then, (then or Naming()).still(self._spec, document["name"]))
                incidents += [from_document(Incident, without_labels(i, may_hold_label)) for i in document["incidents"]]
        return [i for i in incidents if all(finding.segment != HIDDEN_SEGMENT for finding in i.findings)]

    def reason_to_skip(self) -> str | None:
        """Why a scan at this --as-of cannot take its place in the history."""
        as_of = self._spec.as_of
        if not self._spec.has_as_of:
            return None
        if as_of > datetime.now(UTC) + _CLOCK_SLACK:
            return "--as-of is in the future"
        latest = max((old.as_of for name, old in self._before.items() if self._spec.selects(name)), default=as_of)
        if latest > as_of:
            return f"--as-of is before its last scan, of {wording.day(latest.astimezone(as_of.tzinfo))}"
        return None

    def survey(self, engine: Engine, table: Table, settings: TableSettings, spec: Spec, selected: bool) -> Survey:
        before = self._before.get(table.name)
        if before and table.name in self._from_format_1 and (names := values_among_names(before, table)):
            before, self._misnamed[table.name] = None, names
        table_state = self._tables[table.name] = TableState(before, table, settings, spec)
        survey = table_state.survey(engine, table, settings, selected)
        self._rows[table.name] = survey.rows
        return survey

    def columns(self, survey: Survey) -> ColumnPass:
        return self._tables[survey.name].columns(survey)

    def keys(self, surveys: Sequence[Survey], pool: Executor) -> dict[str, TableKeys]:
        # A new table may be the parent of any other, so it takes a full search for keys.
        may_narrow = all(survey.name in self._before for survey in surveys if survey.selected)

        def narrow(survey: Survey) -> Survey | None:
            return self._tables[survey.name].for_recent_keys(survey, self._rows)

        narrowed = {it.name: it for it in pool.map(narrow, [it for it in surveys if may_narrow and it.selected]) if it}
        keys = measure_keys([narrowed.get(survey.name, survey) for survey in surveys], pool)
        return keys | {name: widened(keys[name], survey, self._before[name]) for name, survey in narrowed.items()}

    def review(self, survey: Survey, result: TableResult, found: list[Finding]) -> tuple[TableResult, list[Finding]]:
        return self._tables[survey.name].review(survey, result, found, self._rows)

    def with_absences(self, result: ScanResult, listed: Collection[str]) -> ScanResult:
        """Add the tables that the source no longer lists, for as long as that is news."""
        spec, tables, incidents = self._spec, list(result.tables), list(result.incidents)
        reported = {name.casefold() for name in (*listed, *(table.name for table in tables))}
        for name, before in self._before.items():
            if name.casefold() in reported or not spec.selects(name) or spec.select:
                continue
            since = (before.gone_since or spec.as_of).astimezone(spec.zone)
            self._gone.append(replace(before, gone_since=since))
            is_ignored = rule_for(configured(spec, name), Check.SCHEMA).ignore
            if spec.as_of - since < (spec.window or tuning.DEFAULT_WINDOW) and not is_ignored:
                skipped = tuple(NotEvaluated(check, (), "the table is gone") for check in ERROR_CLASSES)
                table = TableResult(name, rows=0, not_evaluated=skipped, owner=before.owner, tags=before.tags)
                tables.append(table)
                incidents += incidents_of(table, [replace(schema.gone(before, since), active=True)])
        first = (
            () if self._before else ("This is the state's first scan of this source. The next is compared with it.",)
        )
        by_name = tuple(sorted(tables, key=lambda table: table.name))
        return replace(result, tables=by_name, incidents=ranked(incidents), notes=(*result.notes, *first))

    def save(self, result: ScanResult, listed: Collection[str]) -> None:
        """The tables and the alerts that they cause, in one transaction."""
        scanned = [table.name for table in result.tables if not table.error and table.name in self._tables]
        snapshots = [*self._gone, *filter(None, (self._tables[name].after for name in scanned))]
        shown = {table.name: table.shape.shown for table in result.tables}
        parts = [part for incident in result.incidents for part in incident.by_table()]
        with self.store.writing() as records:
            for name in self._misnamed.keys() & scanned:
                records.delete(_KIND, digest(name))
                for id_, ledger in records.all(ROUTE).items():
                    records.put(ROUTE, id_, without_names(ledger, name, self._misnamed[name]))
            judged = []
            for snapshot in snapshots:
                document = records.get(_KIND, digest(snapshot.name))
                stored = from_document(Snapshot, document) if document else None
                snapshot = replace(
                    snapshot,
                    incidents=tuple(part for part in parts if part.table == snapshot.name),
                    keys=tuple(key for key in snapshot.keys if not key.foreign or key.foreign.parent in listed),
                )
                own = Naming.under(self._spec, snapshot.name, shown.get(snapshot.name, Shown()))
                naming = document.get("shown") if document and stored and stored.as_of > snapshot.as_of else own
                records.put(_KIND, digest(snapshot.name), vars(merged(snapshot, stored)) | {"shown": naming})
                # Where a later run has overtaken this one, its word stands.
                judged += [] if stored and stored.as_of > result.as_of else [snapshot.name]
            overtaken = {snapshot.name for snapshot in snapshots} - set(judged)
            news = replace(result, incidents=tuple(part for part in parts if part.table not in overtaken))
            for outbox in self.outboxes:
                outbox.post(records, news, lambda name: name in judged or self._is_retired(name, listed))

    def _is_retired(self, name: str, listed: Collection[str]) -> bool:
        """Nothing will report on it again, as when a mistyped entry is taken out of dqprofile.yml."""
        return name not in listed and name not in self._before and self._spec.selects(name) and not self._spec.select
