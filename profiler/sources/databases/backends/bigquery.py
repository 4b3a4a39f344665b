"""BigQuery, through Google's client. Its metadata calls are free, where INFORMATION_SCHEMA is billed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar
from uuid import uuid4

import sqlalchemy

from profiler.model.errors import TableError
from profiler.model.table import Column, Kind, Origin, PrimaryKey, Table
from profiler.sources.databases.backends.base import APPLICATION, Backend, Entry, Failure, Fault, Fetch
from profiler.sql.dialects.bigquery import BigQuery

_FAULTS = {
    **dict.fromkeys(("backendError", "internalError", "rateLimitExceeded"), Fault.CONNECTION),
    **dict.fromkeys(("accessDenied", "notFound", "quotaExceeded", "stopped", "timeout"), Fault.TABLE),
    **dict.fromkeys(("bytesBilledLimitExceeded", "billingNotEnabled"), Fault.TABLE),
    **dict.fromkeys(("resourcesExceeded", "responseTooLarge"), Fault.QUERY),
}
_ABOUT_THE_QUERY = ("Syntax error", "Unrecognized name", "No matching signature", "Function not found", "Cannot query")


class BigQueryBackend(Backend):
    dialect: BigQuery = BigQuery()
    driver = "bigquery"
    packages = "sqlalchemy-bigquery"
    kinds: ClassVar = {"timestamp": Kind.INSTANT}
    _client: Any

    def engine_options(self, connect_args: dict[str, Any]) -> dict[str, Any]:
        # Credentials are options of the dialect, which builds the client.
        return connect_args

    def create_engine(self) -> sqlalchemy.Engine:
        engine = super().create_engine()
        self._run = uuid4().hex

        @sqlalchemy.event.listens_for(engine, "do_connect")
        def keep_client(dialect: Any, record: Any, arguments: Any, parameters: dict[str, Any]) -> None:
            from google.cloud.bigquery import QueryJobConfig

            self._client = parameters["client"]
            config = self._client.default_query_job_config or QueryJobConfig()
            config.labels = {**config.labels, APPLICATION: self._run}
            if self.timeout:
                config.job_timeout_ms = round(1000 * self.timeout)
            self._client.default_query_job_config = config

        return engine

    def cancel(self, driver_connection: Any, sql: str, cursor: Any, pool: sqlalchemy.Engine) -> None:
        for state in ("pending", "running"):
            for job in self._client.list_jobs(state_filter=state):
                if job.labels.get(APPLICATION) == self._run and job.query == sql:
                    job.cancel()

    def explain(self, error: BaseException) -> Failure:
        cause = error.args[0] if error.args and isinstance(error.args[0], Exception) else error
        details: dict[str, str] = next(iter(getattr(cause, "errors", None) or ()), {})
        reason, message = details.get("reason", ""), details.get("message", "")
        if reason in _FAULTS or message.startswith(_ABOUT_THE_QUERY):
            return Failure(_FAULTS.get(reason, Fault.QUERY), message)
        return Failure.in_data(reason or type(cause).__name__)

    def default_schema(self, fetch: Fetch) -> str | None:
        return self.url.database

    def entries(self, database: str | None, schema: str, fetch: Fetch) -> list[Entry]:
        project = database or self.url.host or self._client.project
        listed = self._asked(lambda: list(self._client.list_tables(f"{project}.{schema}")))
        return [Entry(project, schema, item.table_id, item.table_type != "TABLE") for item in listed]

    def describe(self, table: Table, entry: Entry, fetch: Fetch) -> Table:
        found = self._asked(lambda: self._client.get_table(f"{entry.database}.{entry.schema}.{entry.name}"))
        types = {field.name: "ARRAY" if field.mode == "REPEATED" else field.field_type for field in found.schema}
        partitioning = found.time_partitioning or found.range_partitioning
        key = found.table_constraints and found.table_constraints.primary_key
        table = replace(
            table,
            columns=tuple(Column(name, self.kind_of(type_), type_) for name, type_ in types.items()),
            primary_key=PrimaryKey(tuple(key.columns), Origin.DECLARED) if key else None,
            estimated_rows=None if entry.is_view else found.num_rows or None,
            partition_columns=(partitioning.field or "_PARTITIONTIME",) if partitioning else (),
            demands_time_filter=bool(partitioning and found.require_partition_filter),
        )
        if not table.demands_time_filter:
            return table
        return replace(table, relation=self.dialect.with_demanded_filter(table), user_relation=table.relation)

    def reflected_as(self, entry: Entry, names: Any) -> tuple[str, str] | None:
        return None

    def _asked(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except Exception as error:  # from the API, the login or the network
            raise TableError(self.explain(error).message) from None
