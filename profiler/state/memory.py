"""What a scan asks of earlier scans. The base class remembers nothing."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor

from profiler.config.spec import Spec, TableSettings
from profiler.measure.columns import ColumnPass, read_columns
from profiler.measure.keys import TableKeys, measure_keys
from profiler.measure.survey import Survey, survey_table
from profiler.model.findings import Finding
from profiler.model.result import TableResult
from profiler.model.table import Table
from profiler.sources.engine import Engine


class Memory:
    """The pipeline measures through these methods, from several threads."""

    remembers = False  # if so, a copy in another process will not do

    def survey(self, engine: Engine, table: Table, settings: TableSettings, spec: Spec, selected: bool) -> Survey:
        return survey_table(engine, table, settings, spec, selected)

    def columns(self, survey: Survey) -> ColumnPass:
        return read_columns(survey, survey.share)

    def keys(self, surveys: Sequence[Survey], pool: Executor) -> dict[str, TableKeys]:
        return measure_keys(surveys, pool)

    def review(self, survey: Survey, result: TableResult, found: list[Finding]) -> tuple[TableResult, list[Finding]]:
        """Add what only history shows, before findings get their ids and are grouped into incidents."""
        return result, found
